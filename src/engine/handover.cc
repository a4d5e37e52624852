#include "engine/handover.h"

#include "engine/depth_events.h"
#include "engine/gets.h"
#include "engine/groups.h"
#include "engine/messages.h"
#include "engine/replies.h"
#include "engine/reports.h"
#include "engine/triggers.h"
#include "engine/work.h"
#include "message/convert.h"

namespace tenace::core {
namespace {

Message reassemble(std::span<const Message> parts) {
  const Message& first = parts.front();
  std::string body;
  for (const Message& part : parts) body += part.body().view();
  MQMD md = first.md();
  md.MsgFlags |= parts.back().md().MsgFlags;
  md.OriginalLength = static_cast<int32_t>(body.size());
  return {md, first.persistence(), SharedBytes(std::move(body)), first.put_by()};
}

// A message that cannot be converted is returned as it is, with a warning.
Outcome convert_for(const State& state, const MQMD& wanted, Message& message) {
  const int32_t ccsid = wanted.CodedCharSetId > 0
                            ? wanted.CodedCharSetId
                            : state.catalog.queue_manager().number(MQIA_CODED_CHAR_SET_ID);
  const Result<Content> converted =
      convert_content({format_of(message.md()), message.body()}, {ccsid, wanted.Encoding});
  if (!converted.ok()) return Outcome::warning(converted.reason());
  if (converted->data.size() > kMaxMessageBytes) return Outcome::warning(MQRC_CONVERTED_MSG_TOO_BIG);
  MQMD md = message.md();
  set_format(md, converted->format);
  message = Message(md, message.persistence(), converted->data, message.put_by());
  return {};
}

bool fits_buffer(const GetRequest& request, const Message& message) {
  return (request.visible_length ? request.visible_length(message) : message.body().size()) <=
         request.buffer_length;
}

void update_marks(State& state, Handle& handle, const Getter& getter, Slot slot) {
  LocalQueue& queue = *handle.queue;
  if (getter.has(MQGMO_MARK_BROWSE_HANDLE)) handle.marked.insert(slot);
  if (getter.has(MQGMO_UNMARK_BROWSE_HANDLE)) handle.marked.erase(slot);
  if (getter.has(MQGMO_MARK_BROWSE_CO_OP)) {
    const int32_t lifetime_ms = state.catalog.queue_manager().number(MQIA_MSG_MARK_BROWSE_INTERVAL);
    queue.co_op_marks[slot] = lifetime_ms < 0 ? INT64_MAX : state.clock.steady_ms() + lifetime_ms;
  }
  if (getter.has(MQGMO_UNMARK_BROWSE_CO_OP) && queue.co_op_marks.erase(slot) > 0) stir(state, queue);
}

void finish_browse(State& state, Handle& handle, const Getter& getter, Slot slot, const GroupPlace& place) {
  if (!getter.has(MQGMO_BROWSE_MSG_UNDER_CURSOR)) {
    // In logical order the cursor stays at the head of a group, and the next group is sought from there.
    const bool continues_group = getter.has(MQGMO_LOGICAL_ORDER) && handle.browsing.last;
    if (!continues_group) handle.cursor = {true, static_cast<int>(state.entry(slot).priority), slot};
    handle.cursor.under = slot;
    advance(handle, handle.browsing, place, {{}, getter.has(MQGMO_LOGICAL_ORDER)});
  }
  unlock_message(state, handle);
  if (getter.has(MQGMO_LOCK)) {
    handle.locked = slot;
    handle.queue->messages.set_locked(slot, true);
  }
  update_marks(state, handle, getter, slot);
  handle.saved_context.reset();
}

void take_into(State& state, Handle& handle, std::span<const Slot> slots, std::span<const Message> parts,
               UnitOfWork& work) {
  LocalQueue& queue = *handle.queue;
  for (const Slot slot : slots) {
    if (handle.locked == slot) unlock_message(state, handle);
    work.gets.push_back(slot);
  }
  for (const Message& part : parts) add_report(state, part, MQFB_COD, work);
  if (handle.options & MQOO_SAVE_ALL_CONTEXT) handle.saved_context = parts.front().md();
  ++queue.gets;
  check_depth_event(state, queue, MQRC_Q_DEPTH_LOW);
  queue.last_get_wall_ms = state.clock.wall_ms();
}

}  // namespace

void hand_over(State& state, Connection& connection, Handle& handle, Getter& getter,
               std::span<const Slot> slots, std::span<const Message> parts) {
  retire(state, handle, getter);
  GetReply reply{{}, {}, handle.queue->name, state.store.number(slots.front())};
  if (parts.size() == 1) {
    reply.message = parts.front();
  } else {
    reply.message = reassemble(parts);
  }
  const GroupPlace place = place_of(reply.message->md(), reply.message->body().size());
  const Persistence persistence = reply.message->persistence().value;
  const bool browses = getter.has(kBrowseOptions);
  const bool syncpoint = getter.has(MQGMO_SYNCPOINT) || (getter.has(MQGMO_SYNCPOINT_IF_PERSISTENT) &&
                                                         persistence == Persistence::kPersistent);
  const GetRequest& request = getter.request;
  if (getter.has(MQGMO_CONVERT)) reply.outcome = convert_for(state, request.md, *reply.message);
  if (!fits_buffer(request, *reply.message)) {
    reply.outcome = Outcome::warning(getter.has(MQGMO_ACCEPT_TRUNCATED_MSG) ? MQRC_TRUNCATED_MSG_ACCEPTED
                                                                            : MQRC_TRUNCATED_MSG_FAILED);
  }
  if (const Status room = check_work_room(state, connection); syncpoint && !room.ok()) reply = {room};

  if (reply.outcome.failed() || reply.outcome.reason == MQRC_TRUNCATED_MSG_FAILED) {
    // The cursor does not advance, but a get under it with a larger buffer finds this message.
    if (browses) handle.cursor.under = slots.front();
    for (size_t i = 0; !browses && i < slots.size(); ++i) restore_message(state, slots[i]);
  } else if (browses) {
    finish_browse(state, handle, getter, slots.front(), place);
  } else {
    advance(handle, handle.getting, place, {{}, getter.has(MQGMO_LOGICAL_ORDER), syncpoint, persistence});
    UnitOfWork own_work;
    take_into(state, handle, slots, parts, syncpoint ? connection.work : own_work);
    if (!syncpoint && !commit_if_unlogged(state, own_work)) {
      return commit_work(
          state, std::move(own_work),
          [&state, id = connection.id, done = std::move(getter.done), reply = std::move(reply)]() mutable {
            answer_if_connected(state, id, std::move(done), std::move(reply));
          });
    }
  }
  answer(state, connection.id, std::move(getter.done), std::move(reply));
}

bool hand_over_if_plain(State& state, Handle& handle, const Getter& getter, Slot slot, GetReply& reply) {
  const Entry& entry = state.entry(slot);
  const SharedBytes* payload = entry.persistent || entry.grouped ? nullptr : state.store.find_in_memory(slot);
  if (payload == nullptr) return false;
  Result<Message> message = open_payload(state, slot, *payload);
  if (!message.ok() || message->persistence().persistent() || message->md().Report != MQRO_NONE ||
      !fits_buffer(getter.request, *message)) {
    return false;
  }
  reply.token = state.store.number(slot);
  handle.queue->messages.set_taken(slot, true);
  UnitOfWork own_work;
  take_into(state, handle, {&slot, 1}, {&*message, 1}, own_work);
  TENACE_CHECK(commit_if_unlogged(state, own_work));
  reply.message = std::move(*message);
  return true;
}

}  // namespace tenace::core
