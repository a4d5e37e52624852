#include "rig.h"

#include "message/properties.h"

namespace tenace {

PutRequest persistent_put(const std::string& text, int32_t options) {
  PutRequest request = plain_put(text, options);
  request.md.Persistence = MQPER_PERSISTENT;
  return request;
}

PutRequest plain_put(const std::string& text, int32_t options) {
  PutRequest request;
  request.md.Persistence = MQPER_NOT_PERSISTENT;
  request.options = options;
  request.body = SharedBytes(text);
  return request;
}

GetRequest get_with(int32_t options) {
  GetRequest request;
  request.options = options;
  return request;
}

std::string text_of(const GetReply& reply) {
  if (!reply.message) return std::to_string(reply.outcome.reason);
  return std::string(
      split_properties({format_of(reply.message->md()), reply.message->body()})->rest.data.view());
}

Rig::Rig() {
  TENACE_CHECK(create_store(disk, "/store", random, 64 << 10).ok());
  boot();
}

void Rig::boot() {
  executor = std::make_unique<ManualExecutor>();
  store_ = open_store(disk, "/store", *executor, logger, {0, [](const Error&) {}});
  engine_ = std::make_unique<Engine>(*store_, clock, random, logger);
  TENACE_CHECK(engine_->recover(default_objects("QM1", clock.wall_ms())).ok());
  settle();
}

void Rig::settle() {
  do {
    engine_->poll();
  } while (executor->step() || engine_->next_deadline_ms() <= clock.steady_ms());
}

void Rig::power_cut() {
  executor.reset();
  engine_.reset();
  store_.reset();
  disk.restart(random);
  boot();
}

void Rig::fill_disk() {
  define_queue("FILLER");
  const ConnectionId connection = connect();
  const HandleId handle = open(connection, "FILLER");
  disk.set_capacity(disk.used_bytes());
  while (!put(connection, handle, persistent_put(std::string(10'000, 'f'))).outcome.failed()) {
  }
}

void Rig::clean_restart() {
  for (const ConnectionStatus& connection : engine_->connections()) engine_->abandon(connection.id);
  settle();
  TENACE_CHECK(engine_->close().ok());
  power_cut();
}

template <typename Reply, typename Call>
Reply Rig::await(Call call) {
  const auto reply = std::make_shared<Reply>(Reply{Error{MQRC_CONNECTION_BROKEN, "no answer"}});
  call([reply](Reply answer) { *reply = std::move(answer); });
  settle();
  return *reply;
}

void Rig::define(Object object, const Settings& settings) {
  for (const auto& [selector, value] : settings) object.set(selector, value);
  TENACE_CHECK(engine_->define(std::move(object)).ok());
  settle();
}

void Rig::define_queue(const std::string& name, const Settings& settings, int32_t type) {
  define(Object(ObjectType::kQueue, type, name), settings);
}

ConnectionId Rig::connect() { return *engine_->connect({{"owner", {}, true}, "test"}); }

OpenReply Rig::open(ConnectionId connection, const OpenRequest& request) {
  return await<OpenReply>([&](auto done) { engine_->open(connection, request, done); });
}

HandleId Rig::open(ConnectionId connection, const std::string& name, int32_t options) {
  OpenRequest request;
  request.name = name;
  request.options = options;
  return open(connection, request).handle;
}

PutReply Rig::put(ConnectionId connection, HandleId handle, const PutRequest& request) {
  return await<PutReply>([&](auto done) { engine_->put(connection, handle, request, done); });
}

GetReply Rig::get(ConnectionId connection, HandleId handle, const GetRequest& request) {
  return await<GetReply>([&](auto done) { engine_->get(connection, handle, request, done); });
}

SubscribeReply Rig::subscribe(ConnectionId connection, const SubscribeRequest& request) {
  return await<SubscribeReply>([&](auto done) { engine_->subscribe(connection, request, done); });
}

Outcome Rig::commit(ConnectionId connection) {
  return await<Outcome>([&](const Done& done) { engine_->commit(connection, done); });
}

Outcome Rig::backout(ConnectionId connection) {
  return await<Outcome>([&](const Done& done) { engine_->backout(connection, done); });
}

Texts Rig::drain(ConnectionId connection, HandleId handle, int32_t options) {
  Texts texts;
  for (GetReply reply; (reply = get(connection, handle, get_with(options))).message;)
    texts.push_back(text_of(reply));
  return texts;
}

Texts Rig::drain(const std::string& queue) {
  const ConnectionId connection = connect();
  Texts texts = drain(connection, open(connection, queue));
  engine_->abandon(connection);
  return texts;
}

}  // namespace tenace
