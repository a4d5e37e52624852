#include "server/door/client_channels.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "admin/control.h"
#include "catalog/attributes.h"
#include "channel/channel_events.h"
#include "channel/status.h"
#include "channel/tls_rules.h"
#include "engine/engine.h"
#include "server/door/conversation.h"
#include "server/services.h"

namespace tenace {
namespace {

// A stopped channel stays stopped over restarts, by this key in the engine's channel state. No channel's
// name has a colon.
std::string stopped_key(const std::string& channel) { return "stopped:" + channel; }

bool is_stopped(const Engine& engine, const std::string& channel) {
  return engine.channel_state().contains(stopped_key(channel));
}

bool is_instance(const SocketSession& session, const std::string& channel) {
  return session.admitted() && session.terms().channel == channel;
}

std::optional<Dismissal> refuse_if_full(const SocketSession& session, const Object& channel) {
  const auto most = static_cast<size_t>(channel.number(MQIACH_MAX_INSTANCES));
  const auto most_from_one = static_cast<size_t>(channel.number(MQIACH_MAX_INSTS_PER_CLIENT));
  const std::list<SocketSession>& sessions = session.doors().sessions();
  if (sessions.size() <= std::min(most, most_from_one)) return std::nullopt;
  size_t instances = 0;
  size_t from_this_one = 0;
  for (const SocketSession& other : sessions) {
    if (&other == &session || !other.in_use() || !is_instance(other, channel.name())) continue;
    ++instances;
    if (other.peer().remote.host == session.peer().remote.host) ++from_this_one;
  }
  if (instances >= most) {
    return Dismissal{StatusCode::kChannelUnavailable, "AMQ9489",
                     fmt::format("the channel already has its MAXINST of {} instances", most)};
  }
  if (from_this_one >= most_from_one) {
    return Dismissal{
        StatusCode::kChannelUnavailable, "AMQ9490",
        fmt::format("this address already has the channel's MAXINSTC of {} instances", most_from_one)};
  }
  return std::nullopt;
}

ChannelStatus instance_status(const SocketSession& session) {
  const SessionTraffic& traffic = session.traffic();
  ChannelStatus status{.name = session.terms().channel,
                       .type = MQCHT_SVRCONN,
                       .status = traffic.calls == 0 ? MQCHS_BINDING : MQCHS_RUNNING,
                       .substate = MQCHSSTATE_RECEIVING,
                       .stop_requested = session.quiescing(),
                       .remote_product = session.proposal().product,
                       .started_wall_ms = traffic.started_wall_ms,
                       .last_message_wall_ms = traffic.last_call_wall_ms,
                       .messages = traffic.calls,
                       .bytes_sent = traffic.bytes_sent,
                       .bytes_received = traffic.bytes_received,
                       .buffers_sent = traffic.segments_sent,
                       .buffers_received = traffic.segments_received,
                       .heartbeat_s = static_cast<int32_t>(session.terms().heartbeat_s),
                       .max_message_length = static_cast<int32_t>(session.terms().max_message_bytes),
                       .compression = static_cast<int32_t>(session.terms().compression()),
                       .max_conversations = static_cast<int32_t>(session.terms().conversations)};
  mca::describe_connection(session.peer(), session.compression(), status);
  if (session.quiescing()) status.status = MQCHS_STOPPING;
  for (const auto& [id, conversation] : session.conversations()) {
    if (!conversation->connected()) continue;
    ++status.conversations;
    status.remote_application = conversation->attachment().application();
    status.user = conversation->attachment().user();
    if (conversation->getting()) status.substate = MQCHSSTATE_IN_MQGET;
  }
  return status;
}

// START, STOP and DISPLAY CHSTATUS for SVRCONN channels.
class ClientChannels final : public Service, private ChannelControl {
 public:
  ClientChannels(Doors& doors, Engine& engine, Logger& logger, Controls& controls)
      : doors_(doors), engine_(engine), logger_(logger) {
    controls.client_channels = this;
    engine_.on_catalog_change([this](ObjectType type, const std::string& name) {
      const bool deleted = type == ObjectType::kChannel && engine_.catalog().find(type, name) == nullptr;
      if (deleted && is_stopped(engine_, name)) save_stopped(name, false, [](const Status&) {});
    });
  }
  using Service::start;
  using Service::stop;

 private:
  void start(const Object& channel, Completion done) override {
    if (!is_stopped(engine_, channel.name())) return done({});
    logger_.info("AMQ9002", fmt::format("Channel '{}' accepts clients again.", channel.name()));
    save_stopped(channel.name(), false, std::move(done));
  }

  void stop(const Object& channel, const StopChannelRequest& request, Completion done) override {
    const size_t instances = stop_instances(channel.name(), request);
    const bool whole = request.connection_name.empty() && request.queue_manager.empty();
    const bool stay_stopped = request.status == MQCHS_STOPPED;
    if (instances > 0 || (whole && stay_stopped && !is_stopped(engine_, channel.name())))
      mca::report_stopped_by_user(engine_, {channel.name(), request.connection_name});
    if (whole && stay_stopped != is_stopped(engine_, channel.name())) {
      logger_.info("AMQ9528", fmt::format("Channel '{}' was stopped by an operator.", channel.name()));
      return save_stopped(channel.name(), stay_stopped, std::move(done));
    }
    if (instances > 0) return done({});
    done(Error{MQRCCF_CHANNEL_NOT_ACTIVE,
               fmt::format("Channel '{}' has no such instance to stop.", channel.name())});
  }

  size_t stop_instances(const std::string& channel, const StopChannelRequest& request) {
    size_t count = 0;
    for (SocketSession& session : doors_.sessions()) {
      const bool chosen =
          request.connection_name.empty() || request.connection_name == session.peer().remote.host;
      if (!is_instance(session, channel) || !chosen || !request.queue_manager.empty()) continue;
      ++count;
      if (request.mode == MQMODE_QUIESCE) {
        session.quiesce();
      } else {
        session.end({StatusCode::kClosedByUser, "AMQ9528", "an operator stopped the channel"});
      }
    }
    return count;
  }

  std::vector<ChannelStatus> statuses() const override {
    std::vector<ChannelStatus> all;
    std::set<std::string> active;
    for (const SocketSession& session : doors_.sessions()) {
      if (!session.admitted() || !session.in_use() || session.peer().local) continue;
      all.push_back(instance_status(session));
      active.insert(session.terms().channel);
    }
    for (const auto& [name, channel] : engine_.catalog().all(ObjectType::kChannel)) {
      if (channel.subtype() != MQCHT_SVRCONN || active.contains(name) || !is_stopped(engine_, name)) continue;
      all.push_back({.name = name, .type = MQCHT_SVRCONN, .status = MQCHS_STOPPED});
    }
    return all;
  }

  void save_stopped(const std::string& channel, bool stopped, Completion done) {
    const auto value = stopped ? std::optional<std::string>("yes") : std::nullopt;
    engine_.save_channel_state(
        {stopped_key(channel), value}, [done = std::move(done)](const Outcome& outcome) {
          done(outcome.failed() ? Status(Error{outcome.reason, outcome.text}) : Status());
        });
  }

  Doors& doors_;
  Engine& engine_;
  Logger& logger_;
};

}  // namespace

std::optional<Dismissal> refuse_instance(const SocketSession& session) {
  const Engine& engine = session.services().engine;
  const Object* channel = engine.catalog().find(ObjectType::kChannel, session.proposal().channel);
  if (channel == nullptr) {
    return Dismissal{StatusCode::kNoSuchChannel, "AMQ9519",
                     "there is no channel of that name. Names are case-sensitive; DEFINE CHANNEL with "
                     "CHLTYPE(SVRCONN) makes one"};
  }
  if (channel->subtype() != MQCHT_SVRCONN) {
    return Dismissal{StatusCode::kWrongChannelType, "AMQ9502", "clients need a channel of CHLTYPE(SVRCONN)"};
  }
  if (const auto refusal = mca::judge_tls(*channel, session.peer())) {
    return Dismissal{refusal->code, refusal->id, refusal->text};
  }
  if (const Status enforceable = check_enforceable(*channel); !enforceable.ok()) {
    return Dismissal{StatusCode::kSecurityFailure, "TEN4006", enforceable.error().text};
  }
  if (is_stopped(engine, channel->name())) {
    return Dismissal{StatusCode::kChannelUnavailable, "AMQ9534",
                     "the channel is stopped; START CHANNEL opens it"};
  }
  return refuse_if_full(session, *channel);
}

std::unique_ptr<Service> make_client_channels(Doors& doors, Engine& engine, Logger& logger,
                                              Controls& controls) {
  return std::make_unique<ClientChannels>(doors, engine, logger, controls);
}

}  // namespace tenace
