#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "group/machine.h"
#include "log/log_directory.h"
#include "replica/frames.h"

namespace tenace::group_sim {

struct GroupSettings {
  int members = 3;
  std::string prefix;  // Of the members' names.
  ReplicaOptions replica{.segment_bytes = kMinSegmentBytes};
};

// How frames travel at present.
struct Weather {
  int64_t most_delay_ms = 2;
  int lost_percent = 0;
  // So many are held up for as long as a few elections, or come twice. Others overtake them, and they outlast
  // their link.
  int stray_percent = 0;
};

// All of a store's state and every persistent message, as text; or else why they cannot be read.
std::string contents_of(SimulatedDisk& disk, const std::string& folder = kStoreFolder);

// Machines and the links between them. It objects if a member's frame is refused, or if a member votes twice
// in a term, or two lead in one. It tallies a failover when one member is promoted after another.
class SimulatedGroup {
 public:
  // It may change a frame on its way.
  using Tamperer = std::function<void(group::RaftFrame&)>;

  // The stores are blank, and the machines down.
  SimulatedGroup(Timeline& timeline, const GroupSettings& settings, const ServiceFactory& serve);
  ~SimulatedGroup();  // It cancels all of the timeline's events.

  int size() const { return static_cast<int>(machines_.size()); }
  Machine& operator[](int member) { return machines_[member]; }
  // Of the serving members, the one with the latest term; -1 if there is none.
  int active();
  bool in_sync(int member);
  // With the same entries applied, and one of them serving.
  bool all_agree();
  bool frames_under_way() const { return under_way_ > 0; }
  std::string describe();

  void start(int member);  // Unless it is up.
  void start_all();
  // One way, and without a word to either end.
  void block(int from, int to) { route(from, to).blocked = true; }
  // Both ends are told, and the link comes back soon.
  void reset_link(int one, int other);
  void heal();
  // A member whose store is lost or damaged may have voted in any term, in elections that nobody can win.
  void forget_votes(int member);
  // Gives that member a stopped store, as the seed of this group. All members are down.
  void grow_from(std::unique_ptr<SimulatedDisk> disk, int member);
  // For a new group on the same machines.
  void forget_terms() {
    votes_.clear();
    leaders_.clear();
  }

  Weather weather;
  Tamperer tamperer;
  std::function<void(int member)> on_vote;

 private:
  class Port final : public ReplicaLinks {
   public:
    Port(SimulatedGroup& group, int member) : group_(group), member_(member) {}
    void send(const std::string& to, std::string frame) override {
      group_.send(member_, number_of(to), std::move(frame));
    }
    size_t unsent_bytes(const std::string&) const override { return 0; }

   private:
    static int number_of(const std::string& name) { return name.back() - 'a'; }

    SimulatedGroup& group_;
    const int member_;
  };
  struct Route {
    uint64_t link = 0;  // Zero while the sender's end is down.
    bool blocked = false;
    int64_t last_arrival_ms = 0;
  };

  Route& route(int from, int to) { return routes_[from * size() + to]; }
  void count_promotion(int member);
  void connect(int one, int other);
  void tell_down(int member, int lost, int64_t after_ms);
  void send(int from, int to, std::string frame);
  void deliver(int from, int to, int64_t after_ms, uint64_t link, std::string frame);
  void inspect(int from, int to, std::string& bytes);

  Timeline& timeline_;
  std::deque<Port> ports_;
  std::vector<Route> routes_;
  uint64_t links_ = 0;
  size_t under_way_ = 0;
  int promoted_last_ = -1;
  std::map<std::pair<int, uint64_t>, int> votes_;  // By voter and term.
  std::map<uint64_t, int> leaders_;                // By term.
  std::deque<Machine> machines_;
};

}  // namespace tenace::group_sim
