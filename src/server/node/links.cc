#include "server/node/links.h"

#include <unistd.h>

#include <algorithm>

#include <fmt/core.h>

#include "base/byte_io.h"
#include "base/peer_name.h"
#include "net/cipher_spec.h"
#include "net/tls_stream.h"
#include "server/node/socket_owner.h"

namespace tenace {
namespace {

constexpr int64_t kLongestLinkTickMs = 100;
constexpr int64_t kLinkRereadMs = 2000;
constexpr int64_t kCallAfterRefusalMs = 1000;
constexpr int64_t kStrangerLogMs = 10'000;
// Elections deal with silence. Closing the link only spares it TCP's long back-off once a partition heals.
constexpr int64_t kTimeoutsOfSilence = 3;

// A member reads and writes every message, so without keys only the user who owns the store can be one.
Status check_plain_link(const Peer& peer) {
  if (!peer.loopback) return Error{MQRC_NOT_AUTHORIZED, "a link beyond loopback needs a KeyRepository"};
  const Result<uint32_t> user = loopback_peer_user(peer);
  if (user.ok() && *user == geteuid()) return {};
  return Error{MQRC_NOT_AUTHORIZED,
               (user.ok() ? "the two ends belong to different users" : user.error().text) +
                   ". Run all instances as one user, or set KeyRepository in each qm.ini"};
}

}  // namespace

class Links::Connection final : StreamHandler {
 public:
  Connection(Links& links, std::unique_ptr<Stream> stream, std::string member)
      : member(std::move(member)), stream(std::move(stream)), links_(links) {
    this->stream->start(*this);
  }

  void write(FrameKind kind, std::string_view payload) {
    overrun = overrun || stream->unsent_bytes() + payload.size() > kMaxUnsentLinkBytes;
    if (overrun) return;
    stream->write_in_place(kFrameHeaderBytes + payload.size(),
                           [&](std::string& out) { append_frame(out, kind, payload); });
  }

  std::string member;  // Empty for a stranger.
  std::string caller;  // The member that a stranger has proved to be.
  const std::unique_ptr<Stream> stream;
  FrameSplitter splitter;
  bool up = false;
  bool overrun = false;
  int64_t silent_ms = 0;  // Counted in ticks, so that a pause of this process is not held against the peer.

 private:
  void on_data(std::string_view bytes) override {
    if (up) silent_ms = 0;
    const Status status = splitter.feed(bytes, [this](FrameKind kind, std::string_view payload) {
      return links_.take_frame(*this, kind, payload);
    });
    if (!status.ok()) links_.refuse(*this, status.error());
  }

  void on_closed(const Status& status) override {
    links_.drop(*this, status.ok() ? "it closed the connection" : status.error().text);
  }

  Links& links_;
};

Result<LinkSettings> with_keys(GroupSettings group) {
  if (group.key_repository.empty()) return LinkSettings{std::move(group)};
  TENACE_ASSIGN(TlsContext keys, KeyRepository().load(group.key_repository, group.key_password));
  if (!has_own_certificate(keys)) {
    return Error{MQRC_KEY_REPOSITORY_ERROR,
                 "the KeyRepository of qm.ini, " + group.key_repository + ", holds no private key"};
  }
  return LinkSettings{std::move(group), std::move(keys)};
}

Links::Links(EventLoop& loop, Executor& executor, Logger& logger, LinkObserver& observer,
             std::string queue_manager, LinkSettings settings, std::function<Result<LinkSettings>()> reread)
    : loop_(loop),
      executor_(executor),
      logger_(logger),
      observer_(observer),
      queue_manager_(std::move(queue_manager)),
      settings_(std::move(settings)),
      reread_(std::move(reread)),
      ticker_(loop) {
  for (const MemberSettings& member : group().members) {
    if (member.name != group().instance) partners_[member.name];
  }
}

Links::~Links() = default;

Status Links::start() {
  auto acceptor = listen_tcp(loop_, group().local_address, 0,
                             {[this](std::unique_ptr<Stream> stream) { answer(std::move(stream)); },
                              [](const Error&) { return std::string(); }});
  if (!acceptor.ok()) {
    return Error{MQRC_UNEXPECTED_ERROR, "Replication cannot start: " + acceptor.error().text +
                                            ". Check this instance's ReplicationAddress in qm.ini"};
  }
  acceptor_ = std::move(*acceptor);
  ticker_.start(0, [this] { tick(); });
  return {};
}

bool Links::is_up(const std::string& member) const {
  const auto found = partners_.find(member);
  return found != partners_.end() && found->second.connection && found->second.connection->up;
}

size_t Links::unsent_bytes(const std::string& member) const {
  return is_up(member) ? partners_.at(member).connection->stream->unsent_bytes() : 0;
}

void Links::send(const std::string& member, FrameKind kind, std::string_view payload) {
  if (is_up(member)) partners_.at(member).connection->write(kind, payload);
}

void Links::send_to_all(FrameKind kind, std::string_view payload) {
  for (const auto& [member, partner] : partners_) send(member, kind, payload);
}

void Links::leave() {
  send_to_all(FrameKind::kGoodbye, "");
  for (auto& [member, partner] : partners_) {
    if (partner.connection) partner.connection->stream->finish();
    partner = {};
  }
  strangers_.clear();
  acceptor_.reset();
  ticker_.cancel();
}

void Links::tick() {
  const int64_t step_ms = std::min({group().heartbeat_ms, group().retry_ms, kLongestLinkTickMs});
  ticker_.start(step_ms, [this] { tick(); });
  const auto is_silent = [&](Connection& connection) {
    if (!observer_.expects_silence()) connection.silent_ms += step_ms;
    return connection.silent_ms > kTimeoutsOfSilence * group().heartbeat_timeout_ms;
  };
  std::erase_if(strangers_, [&](const auto& stranger) { return is_silent(*stranger); });
  ms_until_stranger_log_ -= step_ms;

  std::string ping;
  ByteWriter(ping).u64(observer_.group_id());
  bool all_up = true;
  for (auto& [member, partner] : partners_) {
    if (partner.connection && partner.connection->overrun) {
      drop(*partner.connection, "it fell too far behind in reading");
    } else if (partner.connection && is_silent(*partner.connection)) {
      drop(*partner.connection, "it fell silent");
    }
    send(member, FrameKind::kPing, ping);
    all_up = all_up && is_up(member);
    if (partner.connection || partner.dialer || member < group().instance) continue;
    if ((partner.ms_until_call -= step_ms) <= 0) call(member);
  }
  if (!all_up && (ms_until_reread_ -= step_ms) <= 0) reread_settings();
}

void Links::call(const std::string& member) {
  Partner& partner = partners_.at(member);
  partner.ms_until_call = group().retry_ms;
  const auto connected = [this, member, &partner](Result<std::unique_ptr<Stream>> dialled) {
    auto stream = secure(std::move(dialled));
    if (stream.ok()) {
      partner.connection = std::make_unique<Connection>(*this, std::move(*stream), member);
      partner.connection->write(FrameKind::kHello, encode_hello(hello_to(member)));
    } else {
      log_trouble(member, stream.error().text);
    }
    partner.dialer.reset();
  };
  partner.dialer = dial(loop_, group().find(member)->address, group().heartbeat_timeout_ms, connected);
}

Result<std::unique_ptr<Stream>> Links::secure(Result<std::unique_ptr<Stream>> stream) const {
  if (!stream.ok() || !settings_.keys) return stream;
  TENACE_ASSIGN(TlsSession session, TlsSession::call(settings_.keys, {group().cipher_spec}));
  return call_over_tls(std::move(*stream), std::move(session));
}

void Links::answer(std::unique_ptr<Stream> stream) {
  stream = answer_with_optional_tls(std::move(stream), [this]() -> Result<TlsSession> {
    if (settings_.keys) return TlsSession::answer(settings_.keys);
    return Error{MQRC_KEY_REPOSITORY_ERROR, "it uses TLS, and this instance's qm.ini has no KeyRepository"};
  });
  if (strangers_.size() == kMaxStrangers) strangers_.pop_front();
  strangers_.push_back(std::make_unique<Connection>(*this, std::move(stream), ""));
}

Hello Links::hello_to(const std::string& member) const {
  return {.group_id = observer_.group_id(),
          .queue_manager = queue_manager_,
          .from = group().instance,
          .to = member,
          .members = group().names()};
}

// An authority signs for more than this group, so being trusted does not make a certificate a member's.
Status Links::check_credentials(const Peer& peer, const std::string& member) const {
  const auto refusal = [](const std::string& text) { return Error{MQRC_NOT_AUTHORIZED, text}; };
  if (!settings_.keys) return check_plain_link(peer);
  if (!peer.tls || peer.tls->subject.empty())
    return refusal("the link needs TLS with a certificate at both ends. Set KeyRepository in each qm.ini");
  if (!cipher_spec_allows(group().cipher_spec, peer.tls->cipher))
    return refusal("the cipher " + peer.tls->cipher + " does not fit CipherSpec in qm.ini");
  const std::string& subject = peer.tls->subject;
  const MemberSettings* settings = group().find(member);
  const auto named = [&](const std::string& name) {
    return peer_name_matches(format_peer_name({{"CN", name}}), subject);
  };
  const bool fits = settings != nullptr && !settings->peer_name.empty()
                        ? peer_name_matches(settings->peer_name, subject)
                        : peer_name_matches(own_subject(settings_.keys), subject) ||
                              (settings != nullptr && (named(member) || named(settings->address.host)));
  if (fits) return {};
  return refusal(
      fmt::format("the certificate '{}' is not that of {}. Its CN must be the instance's name or host, "
                  "or all members must share one subject, or it must match the stanza's PeerName",
                  subject, member));
}

Status Links::greet(Connection& connection, std::string_view payload) {
  TENACE_ASSIGN(const Hello other, decode_hello(payload));
  const bool answering = connection.member.empty();
  const std::string member = answering ? other.from : connection.member;
  TENACE_TRY(check_credentials(connection.stream->peer(), member));
  TENACE_TRY(check_hello(hello_to(member), other));
  if (!partners_.contains(member)) return Error{MQRC_NOT_AUTHORIZED, "no other member is named " + member};

  connection.splitter.trust();
  if (answering) {
    connection.caller = member;
    connection.write(FrameKind::kHello, encode_hello(hello_to(member)));
  } else {
    connection.write(FrameKind::kPing, "");
    bring_up(connection);
  }
  return {};
}

// The caller has accepted this end too.
void Links::admit(Connection& stranger) {
  Partner& partner = partners_.at(stranger.caller);
  if (partner.connection) drop(*partner.connection, "it connected anew");
  const auto place = std::ranges::find(strangers_, &stranger, &std::unique_ptr<Connection>::get);
  partner.connection = std::move(*place);
  strangers_.erase(place);
  stranger.member = stranger.caller;
  bring_up(stranger);
}

void Links::bring_up(Connection& connection) {
  connection.up = true;
  partners_.at(connection.member).last_trouble.clear();
  const auto& tls = connection.stream->peer().tls;
  logger_.info("TEN9001",
               "Linked to instance " + connection.member + (tls ? ", with " + tls->cipher + "." : "."));
  observer_.link_up(connection.member);
}

bool Links::take_frame(Connection& connection, FrameKind kind, std::string_view payload) {
  if (kind == FrameKind::kRefusal || (connection.up && kind == FrameKind::kGoodbye)) {
    if (!connection.member.empty()) partners_.at(connection.member).ms_until_call = kCallAfterRefusalMs;
    drop(connection,
         kind == FrameKind::kGoodbye ? "" : "it refused: " + std::string(payload.substr(0, kMaxHelloBytes)));
    return false;
  }
  if (!connection.up && !connection.caller.empty()) admit(connection);
  Status status;
  if (!connection.up) {
    status = greet(connection, kind == FrameKind::kHello ? payload : "");
  } else if (kind != FrameKind::kPing) {
    observer_.receive(connection.member, kind, payload);
  } else if (const uint64_t id = ByteReader(payload).u64(); id != 0 && id != observer_.group_id()) {
    // One of the two was blank when they met.
    const Hello own = hello_to(connection.member);
    Hello other = own;
    other.group_id = id;
    std::swap(other.from, other.to);
    status = check_hello(own, other);
  }
  if (!status.ok()) refuse(connection, status.error());
  return status.ok();
}

void Links::refuse(Connection& connection, const Error& error) {
  connection.write(FrameKind::kRefusal, error.text.substr(0, kMaxHelloBytes));
  connection.stream->finish();
  if (!connection.member.empty()) partners_.at(connection.member).ms_until_call = kCallAfterRefusalMs;
  drop(connection, error.text);
}

void Links::drop(Connection& connection, const std::string& why) {
  const std::string member = connection.member;
  if (member.empty()) {
    if (ms_until_stranger_log_ <= 0) {
      ms_until_stranger_log_ = kStrangerLogMs;
      logger_.warning("TEN9003", fmt::format("A replication connection from {} came to nothing: {}.",
                                             connection.stream->peer().text(), why));
    }
    std::erase_if(strangers_, [&](const auto& stranger) { return stranger.get() == &connection; });
    return;
  }
  const bool was_up = connection.up;
  Partner& partner = partners_.at(member);
  partner.connection.reset();
  if (why.empty()) {
    logger_.info("TEN9001", "Instance " + member + " has ended.");
    partner.ended = true;
    partner.ms_until_call = 0;
  } else {
    partner.ended = false;
    log_trouble(member, why);
  }
  if (was_up) observer_.link_down(member);
}

void Links::log_trouble(const std::string& member, const std::string& text) {
  Partner& partner = partners_.at(member);
  if (partner.ended || std::exchange(partner.last_trouble, text) == text) return;
  logger_.warning("TEN9002", "There is no link to instance " + member + ": " + text + ".");
}

void Links::reread_settings() {
  ms_until_reread_ = kLinkRereadMs;
  if (std::exchange(rereading_, true)) return;
  const auto fresh = std::make_shared<std::optional<Result<LinkSettings>>>();
  executor_.run(
      Lane::kAccounts, [fresh, reread = reread_] { *fresh = reread(); },
      [this, fresh] { adopt(std::move(**fresh)); });
}

void Links::adopt(Result<LinkSettings> fresh) {
  rereading_ = false;
  std::string trouble = fresh.ok() ? "" : fresh.error().text;
  if (fresh.ok() && (fresh->group.instance != group().instance || fresh->group.names() != group().names()))
    trouble = "the names in qm.ini have changed";
  if (std::exchange(last_settings_trouble_, trouble) != trouble && !trouble.empty())
    logger_.warning("TEN9004", "The links keep their settings: " + trouble + ".");
  if (!trouble.empty()) return;
  settings_.group.members = std::move(fresh->group.members);
  if (fresh->keys) settings_.keys = std::move(fresh->keys);
}

}  // namespace tenace
