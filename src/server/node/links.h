#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "base/executor.h"
#include "base/logger.h"
#include "net/acceptor.h"
#include "net/dialer.h"
#include "net/key_repository.h"
#include "server/node/link_frames.h"
#include "server/node/qm_ini.h"

namespace tenace {

// A member that leaves this much unread loses its link, and catches up over the next.
inline constexpr size_t kMaxUnsentLinkBytes = size_t{128} << 20;
// Connections that have not yet said who they are. A newcomer displaces the oldest.
inline constexpr size_t kMaxStrangers = 16;

// Called from the loop, never inside a call of Links. Each link_up is followed by one link_down.
class LinkObserver {
 public:
  virtual ~LinkObserver() = default;
  virtual uint64_t group_id() const = 0;
  virtual bool expects_silence() const = 0;
  virtual void link_up(const std::string& member) = 0;
  virtual void link_down(const std::string& member) = 0;
  // `payload` lasts for this call only.
  virtual void receive(const std::string& member, FrameKind kind, std::string_view payload) = 0;
};

// What the links need from files. Reading it can wait for a disk.
struct LinkSettings {
  GroupSettings group;
  TlsContext keys;  // Null for plain links.
};
Result<LinkSettings> with_keys(GroupSettings group);

// One TCP connection to each other member, kept up for as long as this lives. Of two members, the one whose
// name sorts first calls. Frames arrive in order, and are lost only with their link.
class Links {
 public:
  // `reread` runs on the executor while a link is down, so that a new address or key counts without a
  // restart.
  Links(EventLoop& loop, Executor& executor, Logger& logger, LinkObserver& observer,
        std::string queue_manager, LinkSettings settings, std::function<Result<LinkSettings>()> reread);
  ~Links();

  // Fails if it cannot listen.
  Status start();
  // Does nothing while the link is down.
  void send(const std::string& member, FrameKind kind, std::string_view payload);
  void send_to_all(FrameKind kind, std::string_view payload);
  // Tells the others that this member ends on purpose. The observer hears nothing more.
  void leave();

  bool is_up(const std::string& member) const;
  size_t unsent_bytes(const std::string& member) const;
  const GroupSettings& group() const { return settings_.group; }

 private:
  class Connection;
  struct Partner {
    std::unique_ptr<Dialer> dialer;
    std::unique_ptr<Connection> connection;  // Up once it has been greeted.
    int64_t ms_until_call = 0;
    std::string last_trouble;  // So that a lasting one is logged once.
    bool ended = false;        // It said goodbye, so calls that fail are no news.
  };

  void tick();
  void call(const std::string& member);
  Result<std::unique_ptr<Stream>> secure(Result<std::unique_ptr<Stream>> stream) const;
  void answer(std::unique_ptr<Stream> stream);
  Hello hello_to(const std::string& member) const;
  Status check_credentials(const Peer& peer, const std::string& member) const;
  Status greet(Connection& connection, std::string_view payload);
  void admit(Connection& stranger);
  void bring_up(Connection& connection);
  // Whether the connection is still there.
  bool take_frame(Connection& connection, FrameKind kind, std::string_view payload);
  // Destroys it. `why` is empty if the other end said goodbye.
  void drop(Connection& connection, const std::string& why);
  void refuse(Connection& connection, const Error& error);
  void log_trouble(const std::string& member, const std::string& text);
  void reread_settings();
  void adopt(Result<LinkSettings> fresh);

  EventLoop& loop_;
  Executor& executor_;
  Logger& logger_;
  LinkObserver& observer_;
  const std::string queue_manager_;
  LinkSettings settings_;
  const std::function<Result<LinkSettings>()> reread_;
  std::map<std::string, Partner> partners_;
  std::list<std::unique_ptr<Connection>> strangers_;  // The oldest first.
  std::unique_ptr<Acceptor> acceptor_;
  Timer ticker_;
  int64_t ms_until_reread_ = 0;
  int64_t ms_until_stranger_log_ = 0;
  bool rereading_ = false;
  std::string last_settings_trouble_;
};

}  // namespace tenace
