#include "engine/delivery.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "engine/depth_events.h"
#include "engine/expiry.h"
#include "engine/handles.h"
#include "engine/messages.h"
#include "engine/put_rules.h"
#include "engine/reports.h"
#include "engine/triggers.h"
#include "engine/work.h"
#include "message/dead_letter.h"
#include "message/transmission.h"

namespace tenace::core {
namespace {

// MQ cuts segments at multiples of this, so that no cut falls inside a character or a number.
constexpr size_t kSegmentAlignment = 16;

Message behind_transmission_header(State& state, const Route& route, const Message& message) {
  MQMD outer = message.md();
  // Arrival on a transmission queue, and leaving it, are not the arrival and delivery that a report means.
  outer.Report &= ~MQRO_ACCEPT_UNSUP_IF_XMIT_MASK;
  outer.Encoding = MQENC_NATIVE;
  outer.CodedCharSetId = state.catalog.queue_manager().number(MQIA_CODED_CHAR_SET_ID);
  set_field(outer.Format, MQFMT_XMIT_Q_HEADER);
  set_id(outer.CorrelId, to_id(outer.MsgId));
  set_id(outer.MsgId, new_id(state));
  set_queue_manager_origin(state, outer);
  constexpr size_t kVersion2Start = MQMD_LENGTH_1;
  const MQMD plain = default_descriptor();
  std::memcpy(reinterpret_cast<char*>(&outer) + kVersion2Start, bytes_of(plain).data() + kVersion2Start,
              sizeof outer - kVersion2Start);
  return {outer, message.persistence(),
          SharedBytes(encode_transmission({route.queue, route.queue_manager, message.md(), message.body()})),
          message.put_by()};
}

size_t header_length(const Route& route, const MQMD& md) {
  return route.remote ? sizeof(MQXQH) + (needs_version_2(md) ? sizeof(MQMDE) : 0) : 0;
}

Status check_limit(size_t length, bool has_header, const Object& owner) {
  const auto limit = static_cast<size_t>(owner.number(MQIA_MAX_MSG_LENGTH));
  if (length <= limit) return {};
  const bool is_queue = owner.type() == ObjectType::kQueue;
  return Error{is_queue ? MQRC_MSG_TOO_BIG_FOR_Q : MQRC_MSG_TOO_BIG_FOR_Q_MGR,
               fmt::format("a message of {} bytes{} exceeds MAXMSGL({}) of {} {}. Raise that limit", length,
                           has_header ? " with its transmission header" : "", limit,
                           is_queue ? "queue" : "queue manager", owner.name())};
}

Status check_length(const State& state, const Route& route, const Message& message) {
  const size_t length = message.body().size() + header_length(route, message.md());
  TENACE_TRY(check_limit(length, route.remote, state.catalog.queue_manager()));
  return check_limit(length, route.remote, route.last());
}

Status check_depth(State& state, LocalQueue& queue, const Object& definition) {
  const auto limit = static_cast<uint64_t>(definition.number(MQIA_MAX_Q_DEPTH));
  if (queue.messages.depth() >= limit) sweep_expired(state, queue);
  if (queue.messages.depth() < limit) return {};
  check_depth_event(state, queue, MQRC_Q_FULL);
  return Error{MQRC_Q_FULL, fmt::format("queue {} holds MAXDEPTH({}) messages. Get some, or raise the limit",
                                        queue.name, limit)};
}

Status enqueue(State& state, const Route& route, LocalQueue& queue, const Message& message,
               UnitOfWork& work) {
  TENACE_ASSIGN(const Slot slot,
                route.remote
                    ? stage_message(state, queue, behind_transmission_header(state, route, message), work)
                    : stage_message(state, queue, message, work));
  trigger_on_put(state, queue, state.entry(slot).priority, work);
  check_depth_event(state, queue, MQRC_Q_DEPTH_HIGH);
  const bool has_arrived = !route.remote && bytes_of(message.md().Format) != MQFMT_DEAD_LETTER_HEADER;
  if (has_arrived) add_report(state, message, MQFB_COA, work);
  return {};
}

// 0 if the message may not be cut, or no piece of it would fit.
size_t segment_length(const State& state, const Route& route, const MQMD& md) {
  if ((md.MsgFlags & MQMF_SEGMENTATION_ALLOWED) == 0) return 0;
  const auto limit = static_cast<size_t>(std::min(route.last().number(MQIA_MAX_MSG_LENGTH),
                                                  state.catalog.queue_manager().number(MQIA_MAX_MSG_LENGTH)));
  return (limit - std::min(limit, header_length(route, md))) / kSegmentAlignment * kSegmentAlignment;
}

Status enqueue_segments(State& state, const Route& route, LocalQueue& queue, const Message& message,
                        size_t length, UnitOfWork& work) {
  const bool ends_message = place_of(message.md(), 0).ends_message();
  for (size_t start = 0; start < message.body().size(); start += length) {
    const SharedBytes piece = message.body().slice(start, length);
    MQMD md = message.md();
    md.Offset += static_cast<int32_t>(start);
    md.OriginalLength = static_cast<int32_t>(piece.size());
    md.MsgFlags = (md.MsgFlags & ~MQMF_LAST_SEGMENT) | MQMF_SEGMENT;
    if (ends_message && start + length >= message.body().size()) md.MsgFlags |= MQMF_LAST_SEGMENT;
    TENACE_TRY(enqueue(state, route, queue, {md, message.persistence(), piece, message.put_by()}, work));
  }
  return {};
}

}  // namespace

Status check_queue_manager_length(const State& state, size_t length) {
  return check_limit(length, false, state.catalog.queue_manager());
}

Status deliver(State& state, const Route& route, const Message& message, UnitOfWork& work) {
  TENACE_TRY(check_not_inhibited(route, MQIA_INHIBIT_PUT));
  LocalQueue& queue = *state.find_queue(route.last().name());
  if (queue.temporary && !queue.managed && message.persistence().persistent()) {
    return Error{MQRC_PERSISTENT_NOT_ALLOWED,
                 fmt::format("the message is persistent ({}), and temporary queue {} does not survive a "
                             "restart. Use a model with DEFTYPE(PERMDYN), or a non-persistent message",
                             describe_source(message.persistence()), queue.name)};
  }
  Status fits = check_length(state, route, message);
  const size_t cut = fits.ok() ? 0 : segment_length(state, route, message.md());
  if (!fits.ok() && cut == 0) return fits;
  TENACE_TRY(check_depth(state, queue, route.last()));
  const size_t puts_before = work.puts.size();
  Status status = fits.ok() ? enqueue(state, route, queue, message, work)
                            : enqueue_segments(state, route, queue, message, cut, work);
  if (!status.ok()) unstage_puts(state, work, puts_before);
  return status;
}

Status deliver_to(State& state, std::string_view queue, std::string_view queue_manager,
                  const Message& message, UnitOfWork& work) {
  const Route route = resolve(state.catalog, queue, queue_manager);
  TENACE_TRY(route.status);
  if (!route.last().is_queue(MQQT_LOCAL)) {
    return Error{MQRC_Q_TYPE_ERROR, fmt::format("{} does not lead to a queue that holds messages", queue)};
  }
  return deliver(state, route, message, work);
}

Status deliver_or_dead_letter(State& state, std::string_view queue, std::string_view queue_manager,
                              const Message& message, UnitOfWork& work) {
  Status delivered = deliver_to(state, queue, queue_manager, message, work);
  return delivered.ok() ? delivered
                        : dead_letter(state, delivered.error(), queue, queue_manager, message, work);
}

Status dead_letter(State& state, const Error& cause, std::string_view queue, std::string_view queue_manager,
                   const Message& message, UnitOfWork& work) {
  const std::string& dead_letter_queue = state.catalog.queue_manager().text(MQCA_DEAD_LETTER_Q_NAME);
  if (dead_letter_queue.empty()) return Error{cause.reason, cause.text + "; and no DEADQ is set"};
  const std::string& here = state.catalog.name();
  const WrappedDeadLetter wrapped = wrap_dead_letter(
      {cause.reason, std::string(queue), queue_manager.empty() ? here : std::string(queue_manager), here,
       MQAT_QMGR, message.md(), message.body()},
      state.clock.wall_ms());
  const Status kept = deliver_to(state, dead_letter_queue, "",
                                 {wrapped.md, message.persistence(), wrapped.body, message.put_by()}, work);
  if (kept.ok()) return {};
  return Error{cause.reason, cause.text + "; and the dead-letter queue failed too: " + kept.error().text};
}

}  // namespace tenace::core
