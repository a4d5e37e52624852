#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "channel/cluster/notes.h"
#include "channel/host.h"
#include "channel/line.h"

namespace tenace::mca {

// How many names a repository follows for one member, and how many of its questions may wait.
inline constexpr size_t kMaxFollowedNames = 200'000;

// One cluster's records on their way over one link. It holds keys, so a record that changes often goes once.
struct Feed {
  bool everything = false;
  std::optional<ClusterKey> scanned_to = ClusterDirectory::first_key();  // None once all has been looked at.
  std::set<ClusterKey> changed;
  // To be sent, or at the repository to be answered. They wait for the records.
  std::deque<std::pair<std::string, uint64_t>> questions;

  // At the repository.
  ClusterDirectory::Names followed;
  bool hears_from_others = false;

  // At the member.
  std::map<std::string, uint64_t, std::less<>> awaited;
  bool accepted = false;
  bool sure = false;  // The repository hears from the others.

  bool is_drained() const { return !scanned_to && changed.empty() && questions.empty(); }
};

// The repositories' share of a cluster channel's connection. The end that dialled is the member: it sends its
// own records and its questions. The other is the repository, and sends what the member follows. Nothing goes
// out before it is durable.
class ClusterLink {
 public:
  struct Partner {
    std::string name;
    std::string id;
    std::string subject;  // Of its certificate, if it showed one.
  };

  ClusterLink(const ChannelServices& services, Line& line, std::string channel, Partner partner,
              bool dialled);

  const std::string& channel() const { return channel_; }
  const Partner& partner() const { return partner_; }
  bool dialled() const { return dialled_; }
  const std::string& address() const { return line_.peer().remote.host; }
  size_t backlog_bytes() const { return unsent_.size(); }

  std::map<std::string, Feed, std::less<>>& feeds() { return feeds_; }
  Feed* feed(std::string_view cluster);
  // Each of these sends soon.
  Feed& open_feed(const std::string& cluster, bool everything);
  void on_change(const ClusterRecord& record);
  void ask(Feed& feed, const std::string& name);
  void tell(const ClusterNote& note);
  void send_soon();

  // The last refusal that was logged, and when to join again.
  std::string refusal;
  int64_t pause_ms = 0;
  int64_t paused_until_ms = 0;

 private:
  bool wants(const Feed& feed, const ClusterRecord& record) const;
  void send();
  // Adds the next piece to `unsent_`. False if there is none.
  bool step(const std::string& cluster, Feed& feed);
  void answer(const std::string& cluster, Feed& feed, const std::string& name, uint64_t serial);
  void add(Feed& feed, const ClusterRecord& record);
  void add_named(const std::string& cluster, Feed& feed, const ClusterDirectory::Found& records);

  Engine& engine_;
  const ClusterDirectory& directory_;
  Line& line_;
  const std::string channel_;
  const Partner partner_;
  const bool dialled_;
  std::map<std::string, Feed, std::less<>> feeds_;
  std::string unsent_;
  bool sending_ = false;
  uint64_t last_serial_ = 0;
  std::unique_ptr<Alarm> alarm_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace tenace::mca
