#include "channel/supervisor.h"

#include <algorithm>

#include <fmt/core.h>

#include "channel/cluster/senders.h"
#include "channel/receiver.h"
#include "channel/sender.h"
#include "channel/status.h"

namespace tenace::mca {
namespace {

// A connection that lasted this long, or moved a batch, shows that the channel works.
constexpr int64_t kProvenAfterMs = 5'000;

bool only_answers(const Object& channel) {
  return channel.subtype() == MQCHT_RECEIVER || is_cluster_receiver(channel);
}

// Cluster senders share theirs.
const Object* own_transmission_queue(const Catalog& catalog, const Object& channel) {
  return is_cluster_sender(channel) ? nullptr : transmission_queue(catalog, channel);
}

bool makes_calls(const Object& channel) {
  return !only_answers(channel) &&
         (channel.subtype() != MQCHT_SERVER || !channel.text(MQCACH_CONNECTION_NAME).empty());
}

bool matches_stop(const Session& session, const StopChannelRequest& request) {
  const Endpoint& remote = session.line().peer().remote;
  return (request.queue_manager.empty() || request.queue_manager == session.agreement().partner) &&
         (request.connection_name.empty() || request.connection_name == remote.host ||
          request.connection_name == remote.text());
}

}  // namespace

Supervisor::Supervisor(const ChannelServices& services, Retirement& retirement, std::string name)
    : services_(services),
      retirement_(retirement),
      name_(std::move(name)),
      retry_alarm_(services.host.make_alarm()) {}

Status Supervisor::start(const Object& channel) {
  if (has_session() && !only_answers(channel)) {
    return Error{MQRCCF_CHANNEL_IN_USE, fmt::format("Channel '{}' is already running.", name_)};
  }
  if (is_sending_end(channel)) unlock_queue(channel);
  resume(channel);
  return {};
}

void Supervisor::resume(const Object& channel, bool was_running) {
  set_mode(makes_calls(channel) ? ChannelMode::kStarted : ChannelMode::kInactive);
  if (!makes_calls(channel)) return;
  hang_up();
  last_failure_.clear();
  started_wall_ms_ = services_.clock.wall_ms();
  cause_.clear();
  renew_retries(channel);
  has_run_ = was_running;
  early_retry_ms_ = was_running ? kLeastRetryMs : 0;
  services_.logger.info("AMQ9002", fmt::format("Channel '{}' is starting.", name_));
  call();
}

void Supervisor::stop(const Object& channel, const StopChannelRequest& request, Completion done) {
  std::vector<Session*> chosen;
  for (const auto& [partner, session] : sessions_) {
    if (matches_stop(*session, request)) chosen.push_back(session.get());
  }
  const bool filtered = !request.queue_manager.empty() || !request.connection_name.empty();
  const bool to_stopped = request.status == MQCHS_STOPPED;
  const ChannelMode target = to_stopped ? ChannelMode::kStopped : ChannelMode::kInactive;
  if (chosen.empty() && (filtered ? has_session() || !is_active() : !is_active() && mode() == target)) {
    return done(
        Error{MQRCCF_CHANNEL_NOT_ACTIVE, fmt::format("Channel '{}' is not currently active.", name_)});
  }
  hang_up();
  if (is_sending_end(channel) && !to_stopped && mode() == ChannelMode::kStopped) unlock_queue(channel);
  set_mode(target);
  cause_ = "An operator stopped it.";
  services_.logger.info("AMQ9528", fmt::format("An operator asked channel '{}' to stop.", name_));
  report_stopped_by_user(services_.engine,
                         {name_, channel.text(MQCACH_CONNECTION_NAME), channel.text(MQCACH_XMIT_Q_NAME)});
  stops_.push_back(std::move(done));
  for (Session* session : chosen) {
    if (request.mode == MQMODE_QUIESCE) {
      session->wind_down(StatusCode::kClosedByUser);
    } else {
      session->abort(StatusCode::kClosedByUser);
    }
  }
  if (is_sending_end(channel) && to_stopped) lock_queue(channel);
  complete_stops();
}

void Supervisor::complete_stops() {
  if (std::ranges::any_of(sessions_, [](const auto& entry) { return entry.second->stop_requested(); }))
    return;
  for (Completion& done : std::exchange(stops_, {})) {
    services_.engine.when_durable([done = std::move(done)] { done({}); });
  }
}

void Supervisor::attach(const Object& channel, Contact contact) {
  const std::string partner = contact.agreement.partner;
  if (const auto old = sessions_.find(partner); old != sessions_.end()) {
    services_.logger.info("TEN6002", fmt::format("Channel '{}': {} has connected again, so its earlier "
                                                 "connection is replaced.",
                                                 name_, partner));
    old->second->abort(StatusCode::kChannelUnavailable);
  }
  if (!caller_)
    services_.logger.info("AMQ9002", fmt::format("Channel '{}' is starting for {}.", name_, partner));
  SessionSetup setup{channel, std::move(contact.agreement), std::move(contact.principal),
                     std::move(contact.line)};
  hang_up();
  std::unique_ptr<Session>& session = sessions_[partner];
  if (is_sending_end(setup.definition)) {
    session = std::make_unique<Sender>(services_, std::move(setup));
  } else {
    session = std::make_unique<Receiver>(services_, std::move(setup));
  }
  report_started(services_.engine, session->ends());
  session->begin([this, partner](const Ending& ending) { on_session_end(partner, ending); });
}

void Supervisor::shut_down(bool at_once) {
  shutting_down_ = true;
  hang_up();
  std::vector<Session*> running;
  for (const auto& [partner, session] : sessions_) running.push_back(session.get());
  for (Session* session : running) {
    if (at_once) {
      session->abort(StatusCode::kQueueManagerEnding);
    } else {
      session->wind_down(StatusCode::kQueueManagerEnding);
    }
  }
}

bool Supervisor::has_other_partner(const std::string& partner) const {
  return sessions_.size() > sessions_.count(partner);
}

void Supervisor::call() {
  const std::optional<Object> channel = definition();
  if (!channel) return hang_up();
  const Purpose purpose = is_sending_end(*channel) ? Purpose::kSend : Purpose::kRequest;
  caller_ = std::make_unique<Caller>(services_, *channel, purpose);
  caller_->begin({
      .on_contact =
          [this](Contact contact) {
            if (contact.line) return attach(caller_->definition(), std::move(contact));
            // A sender has taken the request, and from here on does its own calling and retrying.
            hang_up();
            set_mode(ChannelMode::kInactive);
          },
      .on_failure =
          [this](const Caller::Failure& failure) {
            report_failure(services_.engine, {name_, caller_->definition().text(MQCACH_CONNECTION_NAME)},
                           failure.id);
            hang_up();
            log_failure(failure.id, fmt::format("Channel '{}' could not start: {}.", name_, failure.text));
            retry_later();
          },
  });
}

void Supervisor::hang_up() {
  retrying_ = false;
  retry_alarm_->cancel();
  if (caller_) caller_->give_up();
  retirement_.add(std::move(caller_));
}

void Supervisor::on_session_end(const std::string& partner, const Ending& ending) {
  const std::shared_ptr<Session> session = std::move(sessions_.extract(partner).mapped());
  retirement_.add(session);
  const SessionProgress& progress = session->progress();
  const bool proven =
      progress.batches > 0 || services_.clock.wall_ms() - progress.start_wall_ms >= kProvenAfterMs;
  if (proven) last_failure_.clear();
  if (ending.kind == Ending::kNormal) {
    services_.logger.info("AMQ9001", fmt::format("Channel '{}' ended normally{}{}.", name_,
                                                 ending.text.empty() ? "" : ": ", ending.text));
  } else {
    if (ending.kind == Ending::kNeedsOperator) last_failure_.clear();
    log_failure(ending.id,
                fmt::format("Channel '{}' with {} ended abnormally: {}.", name_, partner, ending.text));
  }
  report_end(*session, ending);
  collect(*session);
  complete_stops();
  if (shutting_down_ || session->stop_requested() || has_session()) return;
  if (ending.kind == Ending::kNeedsOperator && is_sending_end(session->definition())) {
    // Gets stay allowed, so that the operator can look at the queue and take a message off.
    services_.logger.error("AMQ9999", fmt::format("Channel '{}' is stopped until START CHANNEL.", name_));
    return set_mode(ChannelMode::kStopped);
  }
  if (mode() != ChannelMode::kStarted) return;
  // A message that came while it was closing has asked for it in vain.
  if (ending.kind == Ending::kNormal && is_cluster_sender(session->definition()) &&
      services_.engine.waiting_for_channel(name_) > 0)
    return resume(session->definition(), true);
  if (ending.kind == Ending::kNormal) return set_mode(ChannelMode::kInactive);
  if (proven) renew_retries(session->definition());
  const bool first_run = progress.state != MQCHS_BINDING && !std::exchange(has_run_, true);
  if (proven || first_run) early_retry_ms_ = kLeastRetryMs;
  retry_later();
}

void Supervisor::report_end(const Session& session, const Ending& ending) {
  const bool sends = is_sending_end(session.definition());
  const bool retries = mode() == ChannelMode::kStarted && !shutting_down_ && !session.stop_requested();
  int32_t qualifier = retries ? MQRQ_CHANNEL_STOPPED_RETRY : MQRQ_CHANNEL_STOPPED_ERROR;
  if (ending.kind == Ending::kNormal) qualifier = MQRQ_CHANNEL_STOPPED_OK;
  if (ending.kind == Ending::kNeedsOperator && sends) qualifier = MQRQ_CHANNEL_STOPPED_DISABLED;
  report_stopped(services_.engine, session.ends(), qualifier,
                 ending.kind == Ending::kNormal ? "" : ending.id);
}

void Supervisor::collect(Session& session) {
  const ChannelTally tally = session.take_tally();
  const std::string& partner = session.agreement().partner;
  if (tally == ChannelTally{} ||
      (unreported_.size() >= kMaxReportedPartners && !unreported_.contains(partner)))
    return;
  unreported_.try_emplace(partner, ChannelReport{session.ends(), session.definition().subtype()})
      .first->second.tally += tally;
}

void Supervisor::take_reports(std::vector<ChannelReport>& reports) {
  for (const auto& [partner, session] : sessions_) collect(*session);
  const std::optional<Object> channel = definition();
  for (auto& [partner, report] : std::exchange(unreported_, {})) {
    if (channel && is_collected(services_.engine.catalog(), *channel, MQIA_STATISTICS_CHANNEL))
      reports.push_back(std::move(report));
  }
}

void Supervisor::retry_later() {
  const std::optional<Object> channel = definition();
  if (!channel) return hang_up();
  const std::optional<int64_t> delay_ms = is_sending_end(*channel) ? take_retry(*channel) : kRequesterRetryMs;
  if (!delay_ms) {
    services_.logger.error("AMQ9999",
                           fmt::format("Channel '{}' has used up its retries, and is stopped until "
                                       "START CHANNEL.",
                                       name_));
    cause_ = "It has used up its retries. " + cause_;
    set_mode(ChannelMode::kStopped);
    return lock_queue(*channel);
  }
  retrying_ = true;
  set_health(ChannelHealth::kRetrying);
  next_try_wall_ms_ = services_.clock.wall_ms() + *delay_ms;
  retry_alarm_->start(std::max(*delay_ms, kLeastRetryMs), [this] { call(); });
}

std::optional<int64_t> Supervisor::take_retry(const Object& channel) {
  if (short_retries_left_ > 0) {
    const int64_t interval_ms = int64_t{channel.number(MQIACH_SHORT_TIMER)} * 1000;
    if (early_retry_ms_ > 0 && early_retry_ms_ < interval_ms)
      return std::exchange(early_retry_ms_, early_retry_ms_ * 2);
    --short_retries_left_;
    return interval_ms;
  }
  if (long_retries_left_ <= 0) return std::nullopt;
  --long_retries_left_;
  return int64_t{channel.number(MQIACH_LONG_TIMER)} * 1000;
}

void Supervisor::renew_retries(const Object& channel) {
  short_retries_left_ = channel.number(MQIACH_SHORT_RETRY);
  long_retries_left_ = channel.number(MQIACH_LONG_RETRY);
}

void Supervisor::log_failure(std::string_view id, const std::string& text) {
  cause_ = text;
  if (std::exchange(last_failure_, text) != text) services_.logger.error(id, text);
}

std::optional<Object> Supervisor::definition() const { return running_definition(services_.engine, name_); }

void Supervisor::set_health(ChannelHealth health) {
  const Object* defined = services_.engine.catalog().find(ObjectType::kChannel, name_);
  if (defined == nullptr || is_cluster_sender(*defined))
    services_.engine.set_cluster_channel_health(name_, health);
}

void Supervisor::set_mode(ChannelMode mode) {
  ControlRecord record = control_record(services_.engine, name_);
  if (mode != ChannelMode::kStarted)
    set_health(mode == ChannelMode::kStopped ? ChannelHealth::kStopped : ChannelHealth::kReady);
  record.mode = mode;
  save_control_record(services_.engine, name_, record);
}

// A stopped channel's transmission queue has GET(DISABLED) and NOTRIGGER until the channel is started.
void Supervisor::lock_queue(const Object& channel) {
  const Object* queue = own_transmission_queue(services_.engine.catalog(), channel);
  if (queue == nullptr) return;
  ControlRecord record = control_record(services_.engine, name_);
  record.restore_trigger = record.restore_trigger || queue->number(MQIA_TRIGGER_CONTROL) == MQTC_ON;
  save_control_record(services_.engine, name_, record);
  alter_queue(*queue, MQQA_GET_INHIBITED, MQTC_OFF);
}

void Supervisor::unlock_queue(const Object& channel) {
  ControlRecord record = control_record(services_.engine, name_);
  if (const Object* queue = own_transmission_queue(services_.engine.catalog(), channel)) {
    alter_queue(*queue, MQQA_GET_ALLOWED,
                record.restore_trigger ? MQTC_ON : queue->number(MQIA_TRIGGER_CONTROL));
  }
  record.restore_trigger = false;
  save_control_record(services_.engine, name_, record);
}

void Supervisor::alter_queue(const Object& queue, int32_t inhibit_get, int32_t trigger_control) {
  Object altered = queue;
  altered.set(MQIA_INHIBIT_GET, inhibit_get);
  altered.set(MQIA_TRIGGER_CONTROL, trigger_control);
  if (altered == queue) return;
  if (const Status status = services_.engine.define(std::move(altered)); !status.ok()) {
    services_.logger.warning("TEN6007", fmt::format("Channel '{}' could not alter its transmission queue: {}",
                                                    name_, status.error().text));
  }
}

void Supervisor::add_statuses(const Object& channel, std::vector<ChannelStatus>& statuses) const {
  const auto add = [&](ChannelStatus status) {
    status.short_retries_left = short_retries_left_;
    status.long_retries_left = long_retries_left_;
    if (status.started_wall_ms == 0) status.started_wall_ms = started_wall_ms_;
    statuses.push_back(std::move(status));
  };
  for (const auto& [partner, session] : sessions_) add(session_status(services_.engine, *session));
  const int32_t calling = is_sending_end(channel) ? MQCHS_BINDING : MQCHS_REQUESTING;
  if (has_session()) return;
  add(idle_status(services_.engine, channel, retrying_ ? MQCHS_RETRYING : calling));
  statuses.back().cause = cause_;
  statuses.back().next_try_wall_ms = retrying_ ? next_try_wall_ms_ : 0;
}

}  // namespace tenace::mca
