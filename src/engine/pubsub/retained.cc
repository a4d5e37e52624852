#include "engine/pubsub/retained.h"

#include <bit>

namespace tenace::core {
namespace {

constexpr std::string_view kRetainedQueue = "SYSTEM.RETAINED.PUB.QUEUE";

// It is stored, so it must never change.
Id topic_id(std::string_view topic) {
  std::array<uint64_t, 3> words{1, 2, 3};
  for (const char byte : topic) {
    for (uint64_t& word : words) word = SeededRandom(word ^ static_cast<uint8_t>(byte)).next();
  }
  return std::bit_cast<Id>(words);
}

}  // namespace

void Retained::load() {
  Queue* queue = queues_.find(kRetainedQueue);
  if (queue == nullptr) return;
  std::vector<Slot> superseded;
  queue->messages.for_each([&](Slot slot) {
    if (!messages_.entry(slot).available()) return;
    const Id id = messages_.entry(slot).message_id;
    unnamed_.insert(id);
    Topic& topic = topics_[id];
    MessageRef older = messages_.ref(slot);
    if (older.number > topic.newest.number) std::swap(older, topic.newest);
    topic.current.message = topic.newest;
    if (older.slot != kNoSlot) superseded.push_back(older.slot);
  });
  if (!superseded.empty())
    definitions_.remove_messages(*queue, superseded, "later retained publications on their topics");
}

Status Retained::retain(const Publication& publication, UnitOfWork& work) {
  const std::string& name = publication.topic().topic_string;
  Draft stored = publication.draft();
  set_id(stored.md.MsgId, topic_id(name));
  stored.is_indivisible = stored.is_stream_copy = true;
  std::string front;
  ByteWriter out(front);
  out.counted(name);
  // Reports are about the subscribers' copies, not this one.
  out.i32(std::exchange(stored.md.Report, MQRO_NONE));
  stored.headers.insert(0, front);

  if (queues_.find(kRetainedQueue) == nullptr) {
    return Error{MQRC_PUT_NOT_RETAINED,
                 "there is no local queue " + std::string(kRetainedQueue) + ". Define it"};
  }
  TENACE_TRY(producer_.send({kRetainedQueue}, Producer::Chosen::kByDefinition, stored, work));
  // Its report or stream copy would come after it, and it has neither.
  replace_at_commit(name, work.puts.back(), work);
  return {};
}

void Retained::restore_prepared(Slot slot, UnitOfWork& work) {
  if (messages_.queue_of(slot).name == kRetainedQueue) replace_at_commit("", slot, work);
}

void Retained::replace_at_commit(const std::string& name, Slot slot, UnitOfWork& work) {
  const Id id = messages_.entry(slot).message_id;
  const Current made{messages_.ref(slot), name.empty() ? 0 : ++last_sequence_};
  work.before_commit.emplace_back(
      [this, id, name, made](UnitOfWork& ending) { begin_replacing(id, name, made.message, ending); });
  work.after_end.emplace_back([this, id, made](bool committed) {
    const auto topic = topics_.find(id);
    if (!committed || topic == topics_.end()) return;
    topic->second.current = made;
    if (topic->second.name.empty()) unnamed_.insert(id);
  });
}

// What it replaces is chosen only now, and leaves in the same transaction.
void Retained::begin_replacing(const Id& id, const std::string& name, MessageRef message, UnitOfWork& work) {
  const auto topic = topics_.try_emplace(id).first;
  if (topic->second.name.empty() && !name.empty()) name_topic(topic, name);
  const MessageRef old = std::exchange(topic->second.newest, message);
  if (!messages_.holds(old)) return;
  const Entry& entry = messages_.entry(old.slot);
  if (entry.staged && !entry.is_staged_by(work.id)) work.must_wait_turn = true;
  if (entry.taken) return;
  messages_.take(old.slot);
  work.gets.push_back(old.slot);
}

void Retained::on_available(Queue& queue, Slot slot) {
  if (topics_.empty() || queue.name != kRetainedQueue) return;
  const auto topic = topics_.find(messages_.entry(slot).message_id);
  const MessageRef message = messages_.ref(slot);
  if (topic == topics_.end() || message.number == topic->second.newest.number) return;
  // It was hidden by something else when its successor came, as by a get from the queue itself.
  completions_.add(0, [this, message] {
    if (messages_.holds(message) && messages_.entry(message.slot).available())
      messages_.discard({&message.slot, 1});
  });
}

bool Retained::has_current(Topics::iterator topic) {
  if (topic == topics_.end()) return false;
  if (messages_.holds(topic->second.current.message)) return true;
  if (messages_.holds(topic->second.newest)) return false;
  names_.erase(topic->second.name);
  unnamed_.erase(topic->first);
  topics_.erase(topic);
  return false;
}

std::optional<Retained::Current> Retained::current(std::string_view name) {
  const auto topic = topics_.find(topic_id(name));
  if (!has_current(topic) || messages_.queue_of(topic->second.current.message.slot).deleted())
    return std::nullopt;
  return topic->second.current;
}

bool Retained::clear(std::string_view name, std::string_view cause) {
  const std::optional<Current> found = current(name);
  if (!found) return false;
  // One that is hidden is on its way out already.
  const Slot slot = found->message.slot;
  if (!messages_.entry(slot).taken) definitions_.remove_messages(messages_.queue_of(slot), {&slot, 1}, cause);
  has_current(topics_.find(topic_id(name)));
  return true;
}

std::optional<std::string> Retained::next_topic(std::string_view after, bool inclusive) const {
  const auto next = inclusive ? names_.lower_bound(after) : names_.upper_bound(after);
  return next == names_.end() ? std::nullopt : std::optional(*next);
}

std::optional<MessageRef> Retained::first_unnamed() {
  while (!unnamed_.empty()) {
    const auto topic = topics_.find(*unnamed_.begin());
    TENACE_CHECK(topic != topics_.end());
    if (has_current(topic)) return topic->second.current.message;
  }
  return std::nullopt;
}

void Retained::learn(MessageRef message, const Result<Message>& read) {
  if (!messages_.holds(message)) return;
  const auto topic = topics_.find(messages_.entry(message.slot).message_id);
  if (topic == topics_.end() || unnamed_.erase(topic->first) == 0) return;
  std::optional<Stored> stored = read.ok() ? decode(*read) : std::nullopt;
  if (stored && topic_id(stored->topic) == topic->first) name_topic(topic, std::move(stored->topic));
  if (!read.ok() && messages_.entry(message.slot).available())
    messages_.set_aside(message.slot, read.error());
}

void Retained::name_topic(Topics::iterator topic, std::string name) {
  unnamed_.erase(topic->first);
  names_.insert(name);
  topic->second.name = std::move(name);
}

std::optional<Retained::Stored> Retained::decode(const Message& message) {
  ByteReader in(message.body().view());
  Stored stored{std::string(in.counted()), Draft::of(message)};
  stored.draft.md.Report = in.i32();
  stored.draft.data = message.body().slice(in.position());
  return in.ok() ? std::optional(std::move(stored)) : std::nullopt;
}

}  // namespace tenace::core
