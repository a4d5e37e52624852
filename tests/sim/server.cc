#include "sim/server.h"

#include <unistd.h>

#include <algorithm>

#include "server/access/accounts.h"
#include "server/access/passwords.h"
#include "server/access/tokens.h"
#include "server/door/admission.h"
#include "server/door/session.h"
#include "sim/history_check.h"
namespace tenace::sim {
namespace {

uint64_t next_life() {
  static uint64_t lives = 0;
  return ++lives;
}

}  // namespace

class Server::CountingStore final : public Store, RecoveryVisitor {
 public:
  explicit CountingStore(Store& store) : store_(store) {}

  const Effort& effort() const { return effort_; }
  uint64_t slots() const { return slots_; }

  Result<Slot> add(Persistence persistence, std::string_view summary, SharedBytes payload) override {
    return count(store_.add(persistence, summary, std::move(payload)));
  }
  Result<Slot> add_from_reserve(std::string_view summary, SharedBytes payload) override {
    return count(store_.add_from_reserve(summary, std::move(payload)));
  }
  MessageNumber number(Slot slot) const override {
    ++effort_.store_calls;
    return store_.number(slot);
  }
  size_t stored_bytes(Slot slot) const override {
    ++effort_.store_calls;
    return store_.stored_bytes(slot);
  }
  void read(Slot slot, std::function<void(Result<SharedBytes>)> done) override {
    ++effort_.store_calls;
    ++effort_.reads;
    store_.read(slot, std::move(done));
  }
  const SharedBytes* find_in_memory(Slot slot) const override {
    const SharedBytes* payload = store_.find_in_memory(slot);
    ++effort_.store_calls;
    if (payload != nullptr) ++effort_.reads;
    return payload;
  }
  void release(Slot slot) override {
    ++effort_.store_calls;
    --slots_;
    store_.release(slot);
  }

  Status recover(RecoveryVisitor& visitor) override {
    visitor_ = &visitor;
    return store_.recover(*this);
  }
  void commit(Transaction transaction, std::function<void()> durable) override {
    store_.commit(std::move(transaction), std::move(durable));
  }
  Status check_room() override { return store_.check_room(); }
  void flush() override { store_.flush(); }
  void tick() override { store_.tick(); }
  bool congested() const override { return store_.congested(); }
  void when_drained(std::function<void()> drained) override { store_.when_drained(std::move(drained)); }
  bool busy() const override { return store_.busy(); }
  Status close(const std::vector<KeptMessage>& keep) override { return store_.close(keep); }

 private:
  Result<Slot> count(Result<Slot> added) {
    ++effort_.store_calls;
    if (added.ok()) ++slots_;
    return added;
  }
  Status state(StateKind kind, std::string_view key, std::string_view value) override {
    return visitor_->state(kind, key, value);
  }
  Status message(const RecoveredMessage& message) override {
    ++slots_;
    return visitor_->message(message);
  }

  Store& store_;
  RecoveryVisitor* visitor_ = nullptr;
  uint64_t slots_ = 0;
  mutable Effort effort_;
};

struct Server::AlarmSetting {
  int64_t due_ms = INT64_MAX;
  std::function<void()> task;
};

// A dial that is under way is just an alarm.
class Server::SimulatedAlarm final : public Alarm, public Dialer {
 public:
  explicit SimulatedAlarm(Server& server) : clock_(server.surroundings_.clock) {
    server.alarms_.push_back(setting_);
  }
  void start(int64_t delay_ms, std::function<void()> task) override {
    *setting_ = {clock_.steady_ms() + delay_ms, std::move(task)};
  }
  void cancel() override { *setting_ = {}; }

 private:
  const Clock& clock_;
  std::shared_ptr<AlarmSetting> setting_ = std::make_shared<AlarmSetting>();
};

// Does what the listener does: reads the first segment, then hands the connection over.
class Server::Doorway final : StreamHandler {
 public:
  Doorway(mca::ChannelManager& channels, std::unique_ptr<Stream> stream)
      : channels_(channels), stream_(std::move(stream)) {
    stream_->start(*this);
  }

 private:
  void on_data(std::string_view bytes) override {
    const auto segment = reader_.next(bytes);
    if (*segment) channels_.accept(std::move(stream_), *read_initial_data(**segment));
  }
  void on_closed(const Status&) override { stream_.reset(); }

  mca::ChannelManager& channels_;
  std::unique_ptr<Stream> stream_;
  SegmentReader reader_;
};

struct Server::ClientDoor {
  explicit ClientDoor(Server& server)
      : trouble(server.surroundings_.logger, server),
        accounts(server.engine_, server.executor_),
        passwords(server.engine_, server.executor_, server, server.surroundings_.random, trouble),
        tokens({}, "", server.executor_, server.surroundings_.clock),
        admission(server.engine_, accounts, passwords, tokens, trouble),
        doors({server.engine_, admission, verbs, trouble, server, server.surroundings_.clock,
               server.surroundings_.random},
              {.sockets = 1000}) {}

  ControlVerbs verbs;
  TroubleLog trouble;
  Accounts accounts;
  Passwords passwords;
  Tokens tokens;
  Admission admission;
  Doors doors;
};

Server::Server(Store& store, Surroundings surroundings)
    : surroundings_(std::move(surroundings)),
      life_(next_life()),
      store_(std::make_unique<CountingStore>(store)),
      executor_(surroundings_.executor),
      engine_(*store_, surroundings_.clock, surroundings_.random, surroundings_.logger),
      manager_{engine_, controls_, surroundings_.clock, surroundings_.logger, *this, slices_} {}

Server::~Server() { executor_.cancel(); }

Status Server::start(const std::vector<Object>& initial) {
  TENACE_TRY(engine_.recover(initial));
  TENACE_TRY(check_history(engine_));
  channels_ = std::make_unique<mca::ChannelManager>(
      mca::ChannelServices{engine_, *this, surroundings_.clock, surroundings_.random, surroundings_.logger});
  controls_.message_channels = channels_.get();
  channels_->resume();
  return {};
}

void Server::run_mqsc(std::string_view command, std::function<void(admin::MqscAnswer)> done) {
  admin::run_mqsc(manager_, {.user = "sim", .owner = true}, command, std::move(done));
}

void Server::accept_channel(std::unique_ptr<Stream> stream) {
  doorways_.emplace_back(*channels_, std::move(stream));
}

std::unique_ptr<Stream> Server::connect_application() {
  if (!client_door_) client_door_ = std::make_unique<ClientDoor>(*this);
  SimulatedNetwork::Ends ends =
      applications_.connect({.local = true, .user_id = geteuid(), .group_id = getegid()});
  client_door_->doors.accept(std::move(ends.answerer));
  return std::move(ends.caller);
}

int64_t Server::add_actions(std::vector<SimulatedNetwork::Action>& actions) {
  applications_.add_actions(actions, surroundings_.random);
  int64_t next_ms = engine_.next_deadline_ms();
  std::erase_if(alarms_, [](const auto& alarm) { return alarm.expired(); });
  for (const auto& alarm : alarms_) {
    const int64_t due_ms = alarm.lock()->due_ms;
    next_ms = std::min(next_ms, due_ms);
    if (due_ms <= surroundings_.clock.steady_ms())
      actions.emplace_back([alarm] { std::exchange(*alarm.lock(), {}).task(); });
  }
  return next_ms;
}

Effort Server::effort() const {
  Effort effort = store_->effort();
  effort.steps = engine_.counters().steps;
  return effort;
}

uint64_t Server::stored_messages() const { return store_->slots(); }

std::unique_ptr<Alarm> Server::make_alarm() { return std::make_unique<SimulatedAlarm>(*this); }

std::unique_ptr<Dialer> Server::dial(const Object& /*channel*/, const Endpoint& endpoint, Dialer::Done done) {
  auto alarm = std::make_unique<SimulatedAlarm>(*this);
  alarm->start(0, [this, endpoint, done = std::move(done)] {
    std::unique_ptr<Stream> stream = surroundings_.call(endpoint.host);
    if (!stream) return done(Error{MQRC_HOST_NOT_AVAILABLE, "no such host"});
    done(std::move(stream));
  });
  return alarm;
}

Result<Principal> Server::admit(const Object& /*channel*/, const mca::PartnerIdentity& /*partner*/) {
  return Principal{"mqm", {}, true};
}

}  // namespace tenace::sim
