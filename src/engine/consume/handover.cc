#include "engine/consume/handover.h"

#include "message/convert.h"

namespace tenace::core {
namespace {

bool fits_buffer(const GetRequest& request, const GetReply& reply) {
  const Message& message = *reply.message;
  return reply.omitted_bytes == 0 &&
         (request.visible_length ? request.visible_length(message) : message.body().size()) <=
             request.buffer_length;
}

}  // namespace

void Handover::report_expired(std::span<const Slot> slots) {
  for (DeliveryObserver* observer : observers_) observer->on_expired(slots);
}

// A message that cannot be converted is returned as it is, with a warning.
Outcome Handover::convert(const MQMD& wanted, Message& message) const {
  const int32_t ccsid = wanted.CodedCharSetId > 0 ? wanted.CodedCharSetId
                                                  : catalog_.queue_manager().number(MQIA_CODED_CHAR_SET_ID);
  const Result<Content> converted =
      convert_content({format_of(message.md()), message.body()}, {ccsid, wanted.Encoding});
  if (!converted.ok()) return Outcome::warning(converted.reason());
  if (converted->data.size() > kMaxMessageBytes) return Outcome::warning(MQRC_CONVERTED_MSG_TOO_BIG);
  MQMD md = message.md();
  set_format(md, converted->format);
  message = Message(md, message.persistence(), converted->data, message.put_by());
  return {};
}

UnitOfWork* Handover::hand_over(Consumer& consumer, GetReply& reply) {
  Reader& reader = consumer.reader;
  const MessageRef first = consumer.parts.front().message;
  const GroupPlace place = reader.queue.messages.place(consumer.parts.back().message.slot);
  reply.resolved_queue = reader.queue.name;
  reply.token = first.number;

  // A report tells of the message as it was put.
  std::optional<Message> unconverted;
  if (consumer.has(MQGMO_CONVERT)) {
    unconverted = reply.message;
    if (Outcome outcome = convert(consumer.request.md, *reply.message); reply.outcome.reason == MQRC_NONE) {
      reply.outcome = std::move(outcome);
    }
  }
  if (!fits_buffer(consumer.request, reply)) {
    const bool accepts = consumer.has(MQGMO_ACCEPT_TRUNCATED_MSG);
    reply.outcome = Outcome::warning(accepts ? MQRC_TRUNCATED_MSG_ACCEPTED : MQRC_TRUNCATED_MSG_FAILED);
    // The cursor does not advance, but a get under it with a larger buffer finds this message.
    if (!accepts && consumer.browses()) reader.cursor.under = first;
    if (!accepts) return nullptr;
  }
  if (!consumer.browses())
    return finish_get(consumer, unconverted ? *unconverted : *reply.message, place, reply);
  const bool persistent = reply.message->persistence().persistent();
  reader.queue.count(counts::kBrowses, persistent);
  reader.queue.count(counts::kBrowseBytes, persistent, reply.message->body().size());
  finish_browse(consumer, place);
  return nullptr;
}

void Handover::finish_browse(Consumer& consumer, const GroupPlace& place) {
  Reader& reader = consumer.reader;
  const MessageRef message = consumer.parts.front().message;
  consumer.parts.clear();
  if (!consumer.has(MQGMO_BROWSE_MSG_UNDER_CURSOR)) {
    Cursor& cursor = reader.cursor;
    // In logical order the cursor stays at the head of a group, and the next group is sought from there.
    if (!consumer.has(MQGMO_LOGICAL_ORDER) || reader.browsing.last() == nullptr) {
      cursor.number = message.number;
      cursor.priority = static_cast<int>(messages_.entry(message.slot).priority);
      cursor.bookmark.set(reader.queue.messages, message.slot);
    }
    cursor.under = message;
    reader.browsing.advance({place, consumer.has(MQGMO_LOGICAL_ORDER)}, nullptr);
  }
  audiences_.unlock(reader);
  if (consumer.has(MQGMO_LOCK)) audiences_.lock(reader, message.slot);
  audiences_.update_marks(reader, consumer.request.options, message.slot);
  reader.saved_context.reset();
}

UnitOfWork* Handover::finish_get(Consumer& consumer, const Message& stored, const GroupPlace& place,
                                 GetReply& reply) {
  Reader& reader = consumer.reader;
  WorkOwner& owner = reader.owner;
  const Persistence persistence = stored.persistence().value;
  const bool syncpoint = consumer.has(MQGMO_SYNCPOINT) || (consumer.has(MQGMO_SYNCPOINT_IF_PERSISTENT) &&
                                                           persistence == Persistence::kPersistent);
  UnitOfWork own_work;
  Status joined = syncpoint ? work_.check_room(owner) : Status();
  UnitOfWork& work = syncpoint && joined.ok() ? work_.current(owner) : own_work;
  if (joined.ok()) joined = join(consumer, stored, work);
  if (!joined.ok()) {
    reply = {joined};
    return nullptr;
  }

  if (syncpoint && persistence == Persistence::kPersistent && !owner.unlimited) work_.harden_soon(work);
  reply.held =
      !syncpoint && owner.held == nullptr && reply.message->body().size() > consumer.request.hold_above;
  if (reply.held) owner.held = &work_.enlist(std::move(own_work));
  reader.getting.advance({place, consumer.has(MQGMO_LOGICAL_ORDER), syncpoint, persistence}, syncpoint ? &work
                                                                                             : reply.held
                                                                                                 ? owner.held
                                                                                                 : nullptr);
  return syncpoint || reply.held ? nullptr : work_.commit(own_work);
}

Status Handover::join(Consumer& consumer, const Message& stored, UnitOfWork& work) {
  Reader& reader = consumer.reader;
  const Savepoint savepoint(work);
  for (DeliveryObserver* observer : observers_) {
    if (Status told = observer->on_delivery(reader.queue, stored, work); !told.ok()) {
      work_.roll_back(work, savepoint);
      return told;
    }
  }
  for (const Consumer::Part& part : consumer.parts) {
    TENACE_CHECK(part.taken);
    if (reader.locked.slot == part.message.slot) audiences_.unlock(reader);
    work.gets.push_back(part.message.slot);
  }
  reader.queue.count_get(stored.persistence().persistent(), stored.body().size(),
                         messages_.entry(consumer.parts.front().message.slot).put_wall_ms(),
                         clock_.wall_ms());
  consumer.parts.clear();
  if (reader.open_options & MQOO_SAVE_ALL_CONTEXT) reader.saved_context = stored.md();
  return {};
}

}  // namespace tenace::core
