#include "channel/manager.h"

#include <algorithm>

#include <fmt/core.h>

#include "channel/cluster/senders.h"
#include "channel/status.h"

namespace tenace::mca {
namespace {

// The channel that a transmission queue's trigger starts: the one in TRIGDATA, else the one in the USERDATA
// of its process, else the first that serves the queue.
const Object* triggered_channel(const Catalog& catalog, const Object& queue) {
  std::string name = queue.text(MQCA_TRIGGER_DATA);
  const Object* process = catalog.find(ObjectType::kProcess, queue.text(MQCA_PROCESS_NAME));
  if (name.empty() && process != nullptr) name = process->text(MQCA_USER_DATA);
  if (!name.empty()) return catalog.find(ObjectType::kChannel, name);
  for (const auto& [channel_name, channel] : catalog.all(ObjectType::kChannel)) {
    if (is_sending_end(channel) && channel.text(MQCACH_XMIT_Q_NAME) == queue.name()) return &channel;
  }
  return nullptr;
}

Error ending_error() { return {MQRC_Q_MGR_QUIESCING, "The queue manager is ending."}; }

}  // namespace

ChannelManager::ChannelManager(const ChannelServices& services)
    : services_{services.engine, services.host,   services.clock,
                services.random, services.logger, &repository_},
      repository_(
          services_, [this] { review_cluster_senders(); },
          [this](const std::string& name) { return needs_cluster_sender(name); }),
      cluster_alarm_(services.host.make_alarm()),
      retirement_(services.host) {
  note_stopped_cluster_senders();
  services_.engine.on_cluster_demand([this](const std::string& channel) { start_cluster_sender(channel); });
  services_.engine.on_channel_trigger([this](const std::string& queue) { on_trigger(queue); });
  services_.engine.on_statistics_interval([this](const Interval& interval) {
    std::vector<ChannelReport> reports;
    for (const auto& [name, supervisor] : supervisors_) supervisor->take_reports(reports);
    report_statistics(services_.engine, interval, reports);
  });
  services_.engine.on_catalog_change([this](ObjectType type, const std::string& name) {
    if (type == ObjectType::kChannel && services_.engine.catalog().find(type, name) == nullptr)
      on_channel_deleted(name);
    repository_.on_definition(type, name);
  });
}

ChannelManager::~ChannelManager() = default;

void ChannelManager::resume() {
  resumed_ = true;
  for (const auto& [name, channel] : services_.engine.catalog().all(ObjectType::kChannel)) {
    if (control_record(services_.engine, name).mode == ChannelMode::kStarted)
      supervisor(name).resume(channel, true);
  }
  review_cluster_senders();
}

void ChannelManager::shut_down(bool at_once) {
  shutting_down_ = true;
  for (const auto& [name, supervisor] : supervisors_) supervisor->shut_down(at_once);
}

bool ChannelManager::has_sessions() const {
  return std::ranges::any_of(supervisors_, [](const auto& entry) { return entry.second->has_session(); });
}

void ChannelManager::start(const Object& channel, Completion done) {
  if (shutting_down_) return done(ending_error());
  // Starting alters the catalog, in which the definition lies.
  const Status status = supervisor(channel.name()).start(Object(channel));
  if (!status.ok()) return done(status);
  complete_when_durable(std::move(done));
}

void ChannelManager::stop(const Object& channel, const StopChannelRequest& request, Completion done) {
  supervisor(channel.name()).stop(Object(channel), request, std::move(done));
}

std::optional<Object> ChannelManager::definition(const std::string& channel) const {
  return running_definition(services_.engine, channel);
}

std::vector<ChannelStatus> ChannelManager::statuses() const {
  const Catalog& catalog = services_.engine.catalog();
  std::vector<ChannelStatus> statuses;
  for (const auto& [name, channel] : catalog.all(ObjectType::kChannel)) {
    if (!is_sending_end(channel) && !is_receiving_end(channel)) continue;
    add_statuses(is_cluster_sender(channel) ? definition(name).value_or(channel) : channel, statuses);
  }
  for (const auto& [name, supervisor] : supervisors_) {
    if (catalog.find(ObjectType::kChannel, name) != nullptr) continue;
    if (const std::optional<Object> automatic = definition(name)) add_statuses(*automatic, statuses);
  }
  return statuses;
}

void ChannelManager::add_statuses(const Object& channel, std::vector<ChannelStatus>& statuses) const {
  const Engine& engine = services_.engine;
  const auto found = supervisors_.find(channel.name());
  if (found != supervisors_.end() && found->second->is_active()) {
    found->second->add_statuses(channel, statuses);
  } else if (control_record(engine, channel.name()).mode == ChannelMode::kStopped) {
    statuses.push_back(idle_status(engine, channel, MQCHS_STOPPED));
    if (found != supervisors_.end()) statuses.back().cause = found->second->cause();
  } else {
    for (const SyncRecord& record : sync_records(engine, channel.name())) {
      if (!record.partner.empty()) statuses.push_back(saved_status(engine, channel, record));
    }
  }
}

void ChannelManager::ping(const Object& channel, int32_t data_length, Completion done) {
  if (shutting_down_) return done(ending_error());
  if (supervisor(channel.name()).has_session()) {
    return done(Error{MQRCCF_CHANNEL_IN_USE, fmt::format("Channel '{}' is in use.", channel.name())});
  }
  // A ping fits one segment.
  const size_t length =
      std::min<size_t>(std::max(data_length, 0), kTransmissionBytes - kMinTransmissionBytes);
  const auto caller =
      std::make_shared<Caller>(services_, channel, Purpose::kPing, services_.random.bytes(length));
  pings_[caller.get()] = caller;
  const auto finish = [this, key = caller.get(), done = std::move(done)](const Status& status) {
    retirement_.add(std::move(pings_.extract(key).mapped()));
    done(status);
  };
  caller->begin({[finish](Contact) { finish({}); },
                 [finish](const Caller::Failure& failure) {
                   finish(Error{failure.reason, "The ping failed: " + failure.text + "."});
                 }});
}

void ChannelManager::reset(const Object& channel, int32_t sequence, Completion done) {
  const int32_t wrap = channel.number(MQIACH_SEQUENCE_NUMBER_WRAP);
  if (sequence < 1 || sequence > wrap) {
    return done(
        Error{MQRCCF_MSG_SEQ_NUMBER_ERROR, fmt::format("SEQNUM must be from 1 to SEQWRAP, {}.", wrap)});
  }
  std::vector<SyncRecord> records = sync_records(services_.engine, channel.name());
  if (records.empty()) records.push_back({channel.name()});
  for (SyncRecord& record : records) {
    record.reset_to = sequence;
    services_.engine.save_channel_state(change_to(record), [](const Outcome&) {});
  }
  services_.logger.info("TEN6008",
                        fmt::format("An operator reset channel '{}' to sequence number {}, from its "
                                    "next start.",
                                    channel.name(), sequence));
  complete_when_durable(std::move(done));
}

int32_t ChannelManager::pending_reset(const std::string& channel) const {
  for (const SyncRecord& record : sync_records(services_.engine, channel)) {
    if (record.reset_to != 0) return record.reset_to;
  }
  return 0;
}

void ChannelManager::resolve(const Object& channel, bool commit, const std::string& user, Completion done) {
  if (supervisor(channel.name()).has_session()) {
    return done(
        Error{MQRCCF_CHANNEL_IN_USE, fmt::format("Channel '{}' is in use: stop it first.", channel.name())});
  }
  const std::optional<SyncRecord> record = find_in_doubt(services_.engine, channel.name());
  if (!record) return done({});
  services_.logger.warning(
      "TEN6009",
      fmt::format("User '{}' {} the batch of channel '{}' that was in doubt with {}: {} messages on {}, up "
                  "to sequence number {}.",
                  user, commit ? "committed" : "backed out", channel.name(), record->partner,
                  services_.engine.in_doubt(channel.name()).value_or(0), channel.text(MQCACH_XMIT_Q_NAME),
                  record->in_doubt->sequence));
  settle_doubt(services_.engine, *record, commit, [done = std::move(done)](const Outcome& outcome) {
    done(outcome.failed() ? Status(Error{outcome.reason, outcome.text}) : Status());
  });
}

Supervisor& ChannelManager::supervisor(const std::string& name) {
  std::unique_ptr<Supervisor>& supervisor = supervisors_[name];
  if (!supervisor) supervisor = std::make_unique<Supervisor>(services_, retirement_, name);
  return *supervisor;
}

void ChannelManager::on_trigger(const std::string& queue_name) {
  const Catalog& catalog = services_.engine.catalog();
  const Object* queue = catalog.find(ObjectType::kQueue, queue_name);
  if (!resumed_ || shutting_down_ || queue == nullptr || queue->text(MQCA_INITIATION_Q_NAME).empty()) return;
  const Object* channel = triggered_channel(catalog, *queue);
  if (channel == nullptr || !is_sending_end(*channel)) {
    return services_.logger.error("AMQ9519",
                                  fmt::format("Transmission queue '{}' triggered, but its TRIGDATA "
                                              "names no sender or server channel.",
                                              queue_name));
  }
  Supervisor& triggered = supervisor(channel->name());
  if (!triggered.is_active() && triggered.mode() != ChannelMode::kStopped) triggered.resume(*channel);
}

void ChannelManager::retire_supervisor(const std::string& name) {
  if (auto node = supervisors_.extract(name)) {
    node.mapped()->shut_down(true);
    retirement_.add(std::move(node.mapped()));
  }
}

void ChannelManager::on_channel_deleted(const std::string& name) {
  retire_supervisor(name);
  services_.engine.set_cluster_channel_health(name, ChannelHealth::kReady);
  // Messages in doubt can only be settled by a channel of this name, so its records outlast the definition.
  if (!find_in_doubt(services_.engine, name)) erase_records(services_.engine, name);
}

void ChannelManager::complete_when_durable(Completion done) {
  services_.engine.when_durable([done = std::move(done)] { done({}); });
}

}  // namespace tenace::mca
