#include "group/ledger.h"

#include "base/byte_io.h"
#include "support/manual_executor.h"

namespace tenace::group_sim {
namespace {

constexpr const char* kLastTransactionKey = "last";
constexpr size_t kMaxCommitsUnderWay = 8;
constexpr uint64_t kLastTerm = UINT64_MAX;

uint64_t digest_of(uint64_t first, uint64_t second, std::string_view text) {
  return SeededRandom(SeededRandom(first).next() + second).next() ^ std::hash<std::string_view>()(text);
}

// A summary says what the payload is.
std::string payload_of(std::string_view summary) {
  ByteReader in(summary);
  const uint32_t size = in.u32();
  std::string payload(size, static_cast<char>(in.u8() | 1));
  for (size_t at = 0; at + summary.size() + 1 <= payload.size(); at += 1000) {
    summary.copy(&payload[at + 1], summary.size());
    payload[at] = static_cast<char>(at / 1000);
  }
  return payload;
}

}  // namespace

// One engine's worth of work.
class Ledger::Clerk final : public Service, RecoveryVisitor {
 public:
  // Without a machine, the store is a lone one.
  Clerk(Ledger& ledger, Machine* machine, Store& store, uint64_t term)
      : allowance(ledger.first_allowance_),
        ledger_(ledger),
        timeline_(ledger.timeline_),
        machine_(machine),
        store_(store),
        term_(term) {
    ledger_.clerks_.push_back(this);
    const Status status = store_.recover(*this);
    if (!status.ok()) timeline_.object("a store did not recover: " + status.error().text);
    ledger_.check_start(last_, digest_, term_);
  }
  ~Clerk() override { std::erase(ledger_.clerks_, this); }

  void poll() override {
    if (ledger_.settings_.acknowledges_early) acknowledge_early();
    while (wants_to_call() && machine_->steady_ms() >= next_call_ms_) {
      call();
      if (timeline_.chance(50))
        next_call_ms_ = machine_->steady_ms() + timeline_.between(1, ledger_.settings_.most_rest_ms);
    }
    store_.flush();
  }
  int64_t next_deadline_ms() const override { return wants_to_call() ? next_call_ms_ : INT64_MAX; }
  void wake() {
    if (machine_ != nullptr) machine_->request_poll();
  }

  void call() {
    --allowance;
    if (store_.congested()) {
      congested_ = true;
      return store_.when_drained([this] { congested_ = false; });
    }
    const int64_t roll = timeline_.between(0, 99);
    if (roll < 45) stage();
    if (roll >= 25 && roll < 85) commit();
    if (roll >= 85 && roll < 89 && !staged_.empty()) store_.release(take_any(staged_).slot);
    if (roll >= 89 && roll < 93) pass_non_persistent();
    if (roll >= 93 && !live_.empty()) read(live_[timeline_.random.below(live_.size())]);
  }
  void read_all() {
    for (const Message& message : live_) read(message);
  }

  uint64_t allowance;

 private:
  struct Message {
    Slot slot = kNoSlot;
    MessageNumber number = 0;
    std::string summary;
    uint32_t backouts = 0;

    uint64_t digest() const { return digest_of(number, backouts, summary); }
  };

  Status state(StateKind, std::string_view key, std::string_view value) override {
    if (key == kLastTransactionKey) last_ = ByteReader(value).u64();
    set_state(std::string(key), std::string(value));
    return {};
  }
  Status message(const RecoveredMessage& found) override {
    live_.push_back({found.slot, store_.number(found.slot), std::string(found.summary), found.backout_count});
    digest_ += live_.back().digest();
    highest_ = std::max(highest_, live_.back().number);
    return {};
  }
  void set_state(const std::string& key, const std::optional<std::string>& value) {
    uint64_t& part = state_digests_[key];
    digest_ -= part;
    part = value ? digest_of(std::hash<std::string>()(key), 0, *value) : 0;
    digest_ += part;
  }

  bool wants_to_call() const {
    return allowance > 0 && !congested_ && under_way_.size() < kMaxCommitsUnderWay;
  }

  Message take_any(std::vector<Message>& messages) {
    std::swap(messages[timeline_.random.below(messages.size())], messages.back());
    Message message = std::move(messages.back());
    messages.pop_back();
    return message;
  }

  std::optional<Message> add(Persistence persistence) {
    Message message;
    ByteWriter out(message.summary);
    const bool large = timeline_.chance(ledger_.settings_.large_percent);
    out.u32(static_cast<uint32_t>(timeline_.between(0, large ? 30'000 : 1500)));
    out.u64(timeline_.random.next());
    SharedBytes payload(payload_of(message.summary));
    const Result<Slot> slot = persistence == Persistence::kPersistent && timeline_.chance(5)
                                  ? store_.add_from_reserve(message.summary, std::move(payload))
                                  : store_.add(persistence, message.summary, std::move(payload));
    if (!slot.ok()) {
      ++ledger_.refused_puts_;
      return std::nullopt;
    }
    message.slot = *slot;
    message.number = store_.number(*slot);
    const bool repeats = machine_ != nullptr && !ledger_.numbers_.insert(message.number).second;
    if (std::exchange(highest_, message.number) >= message.number || repeats) {
      timeline_.object(fmt::format("message number {} is out of order, or was used before", message.number));
    }
    return message;
  }

  void stage() {
    if (std::optional<Message> message = add(Persistence::kPersistent))
      staged_.push_back(std::move(*message));
  }

  void pass_non_persistent() {
    if (!non_persistent_.empty() && timeline_.chance(40)) return release(take_any(non_persistent_).slot);
    if (std::optional<Message> message = add(Persistence::kNotPersistent)) {
      read(non_persistent_.emplace_back(std::move(*message)));
    }
  }

  void read(const Message& message) {
    ++reads_[message.slot].count;
    store_.read(message.slot, [this, message](const Result<SharedBytes>& payload) {
      if (!payload.ok() || payload->view() != payload_of(message.summary)) {
        const bool excused = !payload.ok() && machine_ != nullptr && machine_->disk().fault_struck();
        if (!excused) {
          timeline_.object(fmt::format("message {} cannot be read: {}", message.number,
                                       payload.ok() ? "its bytes differ" : payload.error().text));
        }
      }
      const auto found = reads_.find(message.slot);
      if (--found->second.count > 0) return;
      if (found->second.release_after) unreleased_.push_back(message.slot);
      reads_.erase(found);
    });
  }

  void release(Slot slot) {
    const auto found = reads_.find(slot);
    found == reads_.end() ? store_.release(slot) : void(found->second.release_after = true);
  }

  void commit() {
    for (const Slot slot : std::exchange(unreleased_, {})) store_.release(slot);
    Transaction transaction;
    if (!live_.empty() && timeline_.chance(15)) {
      Message& message = live_[timeline_.random.below(live_.size())];
      digest_ -= message.digest();
      ++message.backouts;
      digest_ += message.digest();
      transaction.backouts.push_back(message.slot);
    }
    while (!live_.empty() && timeline_.chance(live_.size() > ledger_.settings_.usual_depth ? 65 : 15)) {
      const Message message = take_any(live_);
      digest_ -= message.digest();
      transaction.removes.push_back(message.slot);
    }
    while (!staged_.empty() && timeline_.chance(75)) {
      live_.push_back(take_any(staged_));
      digest_ += live_.back().digest();
      transaction.adds.push_back(live_.back().slot);
    }
    const Name name = ledger_.steps_.size();
    transaction.changes.push_back({StateKind::kObject, kLastTransactionKey, std::string(bytes_of(name))});
    if (timeline_.chance(15)) {
      StateChange& change = transaction.changes.emplace_back(StateKind::kChannel, std::to_string(name % 5));
      if (timeline_.chance(70))
        change.value = timeline_.random.bytes(ledger_.large_changes_ && timeline_.chance(3) ? 40'000 : 20);
    }
    for (const StateChange& change : transaction.changes) set_state(change.key, change.value);
    ledger_.steps_.push_back({last_, ledger_.steps_[last_].depth + 1, digest_});
    last_ = name;
    under_way_.push_back(name);
    std::function<void()> durable = [this, name, removes = transaction.removes] {
      if (under_way_.front() != name) timeline_.object("commits were answered out of order");
      under_way_.pop_front();
      ledger_.confirm(name, term_);
      ++ledger_.acknowledged_;
      for (const Slot slot : removes) release(slot);
    };
    store_.commit(std::move(transaction), std::move(durable));
    if (timeline_.chance(10)) store_.commit({}, [this, name] { ledger_.confirm(name, term_); });
  }

  void acknowledge_early() {
    const ReplicaStatus status = machine_->replica()->status();
    if (!under_way_.empty() && status.synced_index > status.applied_index)
      ledger_.confirm(under_way_.front(), term_);
  }

  struct Reads {
    int count = 0;
    bool release_after = false;
  };

  Ledger& ledger_;
  Timeline& timeline_;
  Machine* const machine_;
  Store& store_;
  const uint64_t term_;
  Name last_ = 0;
  uint64_t digest_ = 0;
  MessageNumber highest_ = 0;
  std::map<std::string, uint64_t> state_digests_;
  std::vector<Message> live_;
  std::vector<Message> staged_;
  std::vector<Message> non_persistent_;
  std::map<Slot, Reads> reads_;
  std::vector<Slot> unreleased_;
  std::deque<Name> under_way_;
  int64_t next_call_ms_ = 0;
  bool congested_ = false;
};

std::unique_ptr<Service> Ledger::serve(Machine& machine, DiskStore& store) {
  ++promotions_;
  return std::make_unique<Clerk>(*this, &machine, store, first_term_ + machine.replica()->status().term);
}

void Ledger::allow(uint64_t calls) {
  for (Clerk* clerk : clerks_) {
    clerk->allowance = calls;
    clerk->wake();
  }
}

void Ledger::confirm(Name name, uint64_t term) {
  const size_t depth = steps_[name].depth;
  const size_t known = path_.size();
  path_.resize(std::max(known, depth + 1));
  for (; steps_[name].depth >= known; name = steps_[name].parent) path_[steps_[name].depth] = name;
  if (path_[steps_[name].depth] != name) {
    timeline_.object(fmt::format("an acknowledged transaction is lost: term {} has {} where another had {}",
                                 term, name, path_[steps_[name].depth]));
  }
  depth_by_term_[term] = std::max(depth_by_term_[term], depth);
}

void Ledger::check_start(Name name, uint64_t digest, uint64_t term) {
  if (name >= steps_.size() || steps_[name].digest != digest) {
    return timeline_.object(fmt::format("a store's contents are not what transaction {} leaves", name));
  }
  for (const auto& [earlier, depth] : depth_by_term_) {
    if (earlier <= term && depth > steps_[name].depth) {
      return timeline_.object(
          fmt::format("an acknowledged transaction is lost: term {} starts without {}", term, path_[depth]));
    }
  }
  confirm(name, term);
}

void Ledger::check_copy(SimulatedDisk& original) {
  const std::unique_ptr<SimulatedDisk> disk = original.clone();
  RecordingLogger logger;
  if (const Status status = make_lone(*disk, kStoreFolder, logger); !status.ok()) {
    return timeline_.object("a member's store cannot stand alone: " + status.error().text);
  }
  ManualExecutor executor;
  const std::unique_ptr<DiskStore> store = open_store(*disk, kStoreFolder, executor, logger);
  Clerk clerk(*this, nullptr, *store, kLastTerm);
  depth_by_term_.erase(kLastTerm);
  if (timeline_.ok()) clerk.read_all();
  executor.run_all();
}

void Ledger::work_alone(SimulatedDisk& disk, int calls) {
  RecordingLogger logger;
  if (*is_member_store(disk, kStoreFolder)) TENACE_CHECK(make_lone(disk, kStoreFolder, logger).ok());
  ManualExecutor executor;
  const std::unique_ptr<DiskStore> store = open_store(disk, kStoreFolder, executor, logger);
  Clerk clerk(*this, nullptr, *store, first_term_);
  for (; calls > 0; --calls) {
    clerk.call();
    for (store->flush(); !executor.idle(); store->flush()) executor.run_all();
  }
}

}  // namespace tenace::group_sim
