#include "sim/simulation.h"

#include <cstring>

#include "base/text.h"
#include "log/log_directory.h"

namespace tenace::sim {
namespace {

constexpr size_t kSimulatedCacheBytes = 12 << 10;
constexpr int64_t kTickMs = 1000;
constexpr int kMaxStepsToSettle = 1'000'000;

std::string queue_name(size_t queue) { return "Q" + std::to_string(queue); }

std::vector<Object> simulated_objects() {
  std::vector<Object> objects = {{ObjectType::kQueueManager, 0, "SIM"}};
  for (size_t queue = 0; queue < kQueueCount; ++queue) {
    Object& object = objects.emplace_back(ObjectType::kQueue, MQQT_LOCAL, queue_name(queue));
    if (queue == kKeepingQueue) object.set(MQIA_NPM_CLASS, MQNPM_CLASS_HIGH);
  }
  return objects;
}

// A stretch of noise that differs for each message.
std::string_view body_of(MessageId id, size_t size) {
  constexpr size_t kNoiseBytes = 64 << 10;
  static const std::string noise = SeededRandom(1).bytes(2 * kNoiseBytes);
  TENACE_CHECK(size <= kNoiseBytes);
  return std::string_view(noise).substr(id % kNoiseBytes, size);
}

MQMD descriptor_of(MessageId id) {
  MQMD md = default_descriptor();
  std::memcpy(md.MsgId, &id, sizeof id);
  std::memcpy(md.CorrelId, &id, sizeof id);
  return md;
}

}  // namespace

Simulation::Simulation(uint64_t seed, Bug bug)
    : bug_(bug), random_(seed), disk_(std::make_unique<SimulatedDisk>()) {
  check(create_store(*disk_, kStoreDirectory, random_, kMinSegmentBytes));
}

Simulation::Simulation(const Simulation& prepared, uint64_t seed)
    : bug_(prepared.bug_),
      random_(seed),
      disk_(prepared.disk_->clone()),
      model_(prepared.model_),
      violation_(prepared.violation_) {
  TENACE_CHECK(!prepared.node_);
}

Simulation::~Simulation() = default;

void Simulation::object(const std::string& text) { check(Error{.text = text}); }

void Simulation::check(const Status& status) {
  if (violation_.ok()) violation_ = status;
}

void Simulation::expect_success(const Outcome& outcome, const char* call) {
  if (outcome.completion != MQCC_OK)
    object(call + (" gave " + std::to_string(outcome.reason)) + ": " + outcome.text);
}

void Simulation::start() {
  const Status status = try_start();
  if (!status.ok() && !disk_->fault_struck()) object("it did not start: " + status.error().text);
}

Status Simulation::try_start() {
  TENACE_CHECK(!node_);
  if (!violation_.ok()) return {};
  logger_ = {};
  clients_ = {};
  disk_->set_cache_warm(random_.one_in(2));
  node_ = std::make_unique<Node>();
  const auto on_fatal = [this](const Error& error) {
    node_->failed = true;
    if (!disk_->fault_struck()) object("the store failed with no fault: " + error.text);
  };
  node_->store =
      open_store(*files_, kStoreDirectory, node_->executor, logger_, {kSimulatedCacheBytes, on_fatal});
  node_->planted = plant_in_store(bug_, *node_->store, *files_, node_->executor);
  node_->engine.emplace(*node_->planted, clock_, random_, logger_);
  static const std::vector<Object> objects = simulated_objects();
  const Status status = node_->engine->recover(objects).status();
  if (status.ok()) {
    for (Client& client : clients_) connect(client);
    compare_with_model();
  } else {
    node_->failed = true;
  }
  if (!up()) model_.start_failed();
  return status;
}

void Simulation::connect(Client& client) {
  client.connection = *node_->engine->connect({.principal = {.user = "sim", .owner = true}});
  for (size_t queue = 0; queue < kQueueCount; ++queue) {
    node_->engine->open(client.connection,
                        {.name = queue_name(queue), .options = MQOO_INPUT_SHARED | MQOO_OUTPUT | MQOO_BROWSE},
                        [this, &client, queue](const OpenReply& reply) {
                          expect_success(reply.outcome, "open");
                          client.handles[queue] = reply.handle;
                        });
  }
}

void Simulation::compare_with_model() {
  settle();
  Found found{.state = node_->engine->channel_state()};
  for (size_t queue = 0; queue < kQueueCount; ++queue) found.queues[queue] = browse(queue);
  if (!up()) return;
  found.kept_reported_lost = logger_.contains("TEN1005");
  for (size_t queue = 0; queue < kQueueCount && logger_.contains("TEN2001"); ++queue) {
    for (const MessageId id : model_.queued(queue)) {
      if (logger_.contains(to_hex(bytes_of(descriptor_of(id).MsgId)))) found.reported_lost.insert(id);
    }
  }
  check(model_.started(found));
}

std::vector<Seen> Simulation::browse(size_t queue) {
  std::vector<Seen> seen;
  for (auto more = std::make_shared<bool>(true); *more && up();) {
    *more = false;
    node_->engine->get(clients_[0].connection, clients_[0].handles[queue], {.options = MQGMO_BROWSE_NEXT},
                       [this, &seen, more](const GetReply& reply) {
                         *more = reply.message.has_value();
                         if (*more) return seen.push_back(see(*reply.message));
                         if (reply.outcome.reason != MQRC_NO_MSG_AVAILABLE)
                           expect_success(reply.outcome, "browse");
                       });
    settle();
  }
  return seen;
}

Seen Simulation::see(const Message& message) const {
  Seen seen{.persistent = message.persistence().persistent(),
            .backout_count = static_cast<uint32_t>(message.md().BackoutCount)};
  std::memcpy(&seen.id, message.md().MsgId, sizeof seen.id);
  const Model::Put* put = model_.find(seen.id);
  seen.intact = bytes_of(message.md().CorrelId) == bytes_of(descriptor_of(seen.id).CorrelId) &&
                (put == nullptr || message.body().view() == body_of(seen.id, put->size));
  return seen;
}

void Simulation::stop_cleanly() {
  settle();
  for (size_t client = 0; client < kClientCount; ++client) backout(client);
  settle();
  if (!up()) return;
  for (const Client& client : clients_) node_->engine->abandon(client.connection);
  settle();
  if (!up()) return;
  model_.stop_asked();
  const Status status = node_->engine->close();
  node_.reset();
  if (status.ok()) return model_.stop_answered();
  if (!disk_->fault_struck() && !shortage_expected_) object("the clean stop failed: " + status.error().text);
}

void Simulation::cut_power() {
  node_.reset();
  disk_->restart(random_);
}

void Simulation::kill() {
  node_.reset();
  disk_->restart_process();
}

bool Simulation::may_call(size_t client) {
  if (!up()) return false;
  TENACE_CHECK(!std::exchange(clients_[client].waiting, true));
  return true;
}

UnitId Simulation::unit_of(Client& client) {
  if (!client.unit) client.unit = model_.begin();
  return *client.unit;
}

void Simulation::put(size_t index, Model::Put put, bool syncpoint) {
  if (!may_call(index)) return;
  Client& client = clients_[index];
  const UnitId unit = syncpoint ? unit_of(client) : model_.begin();
  const MessageId id = model_.put_asked(unit, put);
  if (!syncpoint) model_.commit_asked(unit);
  PutRequest request{descriptor_of(id), syncpoint ? MQPMO_SYNCPOINT : MQPMO_NO_SYNCPOINT};
  request.md.Persistence = put.persistent ? MQPER_PERSISTENT : MQPER_NOT_PERSISTENT;
  request.body = SharedBytes(std::string(body_of(id, put.size)));
  node_->engine->put(client.connection, client.handles[put.queue], std::move(request),
                     [this, &client, id, unit, syncpoint](const PutReply& reply) {
                       client.waiting = false;
                       model_.put_answered(id, !reply.outcome.failed());
                       if (!syncpoint) model_.commit_answered(unit);
                       const bool excused = shortage_expected_ || disk_->fault_struck();
                       if (excused && reply.outcome.reason == MQRC_Q_SPACE_NOT_AVAILABLE) {
                         ++refused_puts_;
                       } else {
                         expect_success(reply.outcome, "put");
                       }
                     });
}

void Simulation::get(size_t index, size_t queue, bool syncpoint, std::optional<MessageId> wanted) {
  if (!may_call(index)) return;
  Client& client = clients_[index];
  const std::optional<UnitId> unit = syncpoint ? std::optional(unit_of(client)) : std::nullopt;
  model_.get_asked(unit, queue);
  const GetRequest request{descriptor_of(wanted.value_or(0)),
                           syncpoint ? MQGMO_SYNCPOINT : MQGMO_NO_SYNCPOINT, MQMO_MATCH_CORREL_ID};
  node_->engine->get(client.connection, client.handles[queue], request,
                     [this, &client, unit, queue](const GetReply& reply) {
                       client.waiting = false;
                       if (reply.outcome.reason != MQRC_NO_MSG_AVAILABLE)
                         expect_success(reply.outcome, "get");
                       check(model_.get_answered(
                           unit, queue, reply.message ? std::optional(see(*reply.message)) : std::nullopt));
                     });
}

void Simulation::commit(size_t index, bool with_state) {
  if (!may_call(index)) return;
  Client& client = clients_[index];
  const UnitId unit = unit_of(client);
  client.unit.reset();
  model_.commit_asked(unit);
  const Done done = [this, &client, unit](const Outcome& outcome) {
    client.waiting = false;
    expect_success(outcome, "commit");
    model_.commit_answered(unit);
  };
  if (!with_state) return node_->engine->commit(client.connection, done);
  // As a channel commits a batch together with its sequence number. Some are long enough to span records.
  const std::string key = "channel " + std::to_string(index);
  const std::string value = std::to_string(unit) + std::string(unit % 5 == 0 ? 5000 : 0, '.');
  model_.set_state(unit, key, value);
  node_->engine->commit(client.connection, {key, value}, done);
}

void Simulation::backout(size_t index) {
  if (!may_call(index)) return;
  Client& client = clients_[index];
  const std::vector<MessageId> restored = model_.backout_asked(unit_of(client));
  client.unit.reset();
  node_->engine->backout(client.connection, [this, &client, restored](const Outcome& outcome) {
    client.waiting = false;
    expect_success(outcome, "backout");
    model_.backout_answered(restored);
  });
}

bool Simulation::step() {
  if (!up()) return false;
  const bool stepped = node_->executor.step(random_);
  if (!up()) return false;
  node_->engine->poll();
  return stepped || !node_->executor.idle() || node_->engine->next_deadline_ms() <= clock_.steady_ms();
}

void Simulation::settle() {
  for (int steps = 0; step(); ++steps) {
    if (steps == kMaxStepsToSettle) object("the store never comes to rest");
  }
  if (up() && node_->engine->busy()) object("a call waits, and nothing is under way to answer it");
}

void Simulation::tick() {
  if (!up()) return;
  clock_.advance_ms(kTickMs);
  node_->engine->poll();
}

}  // namespace tenace::sim
