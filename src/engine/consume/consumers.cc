#include "engine/consume/consumers.h"

#include <algorithm>

#include "engine/consume/get_rules.h"

namespace tenace::core {
namespace {

using State = Consumer::State;

// No character set takes more than this many times the bytes of another.
constexpr size_t kMostShrinkage = 4;

size_t bytes_worth_joining(const GetRequest& request) {
  const size_t factor = (request.options & MQGMO_CONVERT) != 0 ? kMostShrinkage : 1;
  return std::min(request.buffer_length, SIZE_MAX / 2 / factor) * factor;
}

void add_to_waiters(Consumer& consumer) {
  const Filter& filter = consumer.filter;
  // The message that completes a group, or continues one, need not have the id that the get names.
  const bool wants_group = consumer.has(kWholenessOptions | MQGMO_LOGICAL_ORDER);
  const bool names_id = !wants_group && (!is_none(filter.message_id) || !is_none(filter.correlation_id));
  const Waiters::Kind kind = consumer.browses()                                ? Waiters::kBrowser
                             : names_id                                        ? Waiters::kNamed
                             : consumer.reader.selector || !filter.takes_any() ? Waiters::kFiltered
                             : consumer.credit == 0                            ? Waiters::kWatching
                                                                               : Waiters::kPlain;
  consumer.reader.audience.waiters.add(consumer, kind, names_id ? filter.message_id : Id{},
                                       names_id ? filter.correlation_id : Id{});
}

// One that only watches, or that has had some of its credit, is no failed MQGET.
void count_if_failed(const Consumer& consumer, const Outcome& outcome) {
  const bool is_truncated = outcome.reason == MQRC_TRUNCATED_MSG_FAILED;
  if (!(outcome.failed() || is_truncated) || consumer.credit == 0 ||
      consumer.credit < consumer.request.credit)
    return;
  consumer.reader.queue.count(consumer.browses() ? counts::kFailedBrowses : counts::kFailedGets,
                              is_truncated                              ? counts::kTruncated
                              : outcome.reason == MQRC_NO_MSG_AVAILABLE ? counts::kNoMessage
                                                                        : counts::kOtherFailure);
}

}  // namespace

std::unique_ptr<Reader> Consumers::open(OpenRoute& route, WorkOwner& owner, int32_t open_options,
                                        MessageSelector selector) {
  Queue& queue = *route.queue();
  // NOLINTNEXTLINE(modernize-make-unique): its members are made in place.
  return std::unique_ptr<Reader>(new Reader{queue, audiences_.join(queue, open_options), route, owner,
                                            open_options, std::move(selector), Marks(messages_)});
}

void Consumers::close(std::unique_ptr<Reader> reader) {
  fail_all(*reader, {MQRC_HOBJ_ERROR, "the handle was closed during the get"});
  audiences_.unlock(*reader);
  audiences_.leave(*reader);
}

void Consumers::get(Reader& reader, GetRequest&& request, GetDone&& done) {
  const ConnectionId connection = reader.owner.connection;
  if (reader.consumers.size() >= kMaxGetsPerHandle) {
    return completions_.answer(
        connection, std::move(done),
        GetReply{Error{MQRC_CALL_IN_PROGRESS, "too many gets are under way on this handle"}});
  }
  if (request.options & MQGMO_UNLOCK) {
    return completions_.answer(
        connection, std::move(done),
        GetReply{audiences_.unlock(reader) ? Outcome() : Outcome::warning(MQRC_NO_MSG_LOCKED)});
  }
  // After a stall, this call can come before the timer that is overdue.
  if (request.options & MQGMO_UNMARKED_BROWSE_MSG) audiences_.lapse_marks(reader.queue);
  if (request.options & MQGMO_BROWSE_FIRST) {
    Cursor& cursor = reader.cursor;
    ++cursor.journey;
    cursor.number = 0;
    cursor.priority = kMaxPriority;
    cursor.bookmark.clear();
    cursor.under = {};
    reader.browsing.reset();
  }

  const Pointer consumer = std::make_shared<Consumer>(reader, std::move(request), std::move(done));
  consumer->filter = filter_of(consumer->request, reader);
  if (const int32_t wait_ms = consumer->request.wait_ms; consumer->has(MQGMO_WAIT) && wait_ms != 0) {
    // One more, because the clock counts whole milliseconds and a wait must never end early.
    consumer->deadline_ms = wait_ms == MQWI_UNLIMITED ? INT64_MAX : clock_.steady_ms() + wait_ms + 1;
  }
  reader.consumers.push_back(consumer);
  budget_.allow_call();
  advance(consumer);
}

void Consumers::cancel(Reader& reader) {
  for (const Pointer& consumer : std::vector(reader.consumers)) {
    // One that is still searching has not yet shown that there is no message, so it only loses its wait.
    consumer->deadline_ms = INT64_MIN;
    if (consumer->state == State::kWaiting)
      finish(*consumer, {Error{MQRC_NO_MSG_AVAILABLE, "the wait was cancelled"}});
  }
}

void Consumers::fail_all(Reader& reader, const Error& error) {
  while (!reader.consumers.empty()) finish(*Pointer(reader.consumers.front()), {error});
}

void Consumers::serve() {
  while (!budget_.exhausted()) {
    Consumer* woken = audiences_.next_woken();
    if (woken == nullptr) return;
    budget_.spend_on_message();
    advance(woken->shared_from_this());
  }
}

void Consumers::advance(const Pointer& consumer) {
  TENACE_CHECK(consumer->state != State::kEnded && !consumer->waiting);
  consumer->state = State::kRunning;
  if (const Status allowed = check(*consumer); !allowed.ok()) return finish(*consumer, {allowed});
  while (consumer->state == State::kRunning) {
    if (consumer->parts.empty()) {
      search_next(consumer);
    } else {
      read_next(consumer);
    }
  }
}

Status Consumers::check(Consumer& consumer) {
  Reader& reader = consumer.reader;
  TENACE_TRY(guard_.check_not_quiescing(consumer.has(MQGMO_FAIL_IF_QUIESCING)));
  TENACE_TRY(reader.route.refresh());
  TENACE_TRY(check_not_inhibited(reader.route.route(), MQIA_INHIBIT_GET));
  if (consumer.has(MQGMO_SYNCPOINT)) TENACE_TRY(work_.check_room(reader.owner));
  return check_logical_get(consumer.browses() ? reader.browsing : reader.getting, consumer.request.options);
}

void Consumers::search_next(const Pointer& consumer) {
  const Found found = search(*consumer, messages_, budget_, clock_);
  if (!found.expired.empty()) handover_.report_expired(found.expired);
  switch (found.kind) {
    case Found::kNothing:
      return on_nothing(consumer);
    case Found::kMessage:
    case Found::kUnjudged:
      return on_found(*consumer, found.slot, found.kind == Found::kUnjudged);
    case Found::kMismatch:
      return finish(*consumer,
                    {Error{MQRC_MATCH_OPTIONS_ERROR,
                           "the next message of the group does not have the ids that the get names. "
                           "Use MQMO_NONE inside a group, or reset MsgId and CorrelId"}});
    case Found::kSuspended:
      return suspend(consumer);
  }
}

void Consumers::on_nothing(const Pointer& consumer) {
  if (consumer->has(kCursorOptions)) {
    return finish(*consumer, {Error{MQRC_NO_MSG_UNDER_CURSOR, "no message is under the browse cursor"}});
  }
  if (consumer->deadline_ms == INT64_MIN || consumer->deadline_ms <= clock_.steady_ms()) {
    if (consumer->browses()) audiences_.unlock(consumer->reader);
    return finish(*consumer, {Error{MQRC_NO_MSG_AVAILABLE, "no message"}});
  }
  consumer->state = State::kWaiting;
  add_to_waiters(*consumer);
  if (consumer->timeout || consumer->deadline_ms == INT64_MAX) return;
  const auto time_out = [this, waiter = consumer.get()] {
    if (!waiter->waiting) return;
    waiter->reader.audience.waiters.remove(*waiter);
    advance(waiter->shared_from_this());
  };
  consumer->timeout.emplace(timers_, time_out).set_steady(consumer->deadline_ms);
}

void Consumers::suspend(const Pointer& consumer) {
  consumer->state = State::kSuspended;
  timers_.start([this, weak = std::weak_ptr(consumer)] {
    if (const Pointer resumed = weak.lock(); resumed && resumed->state == State::kSuspended) advance(resumed);
    return true;
  });
}

void Consumers::on_found(Consumer& consumer, Slot slot, bool judging) {
  const GetRequest& request = consumer.request;
  if (!judging && (consumer.credit == 0 || (request.may_take && !request.may_take())))
    return finish(consumer, {});
  // The door that said yes expects an answer now.
  if (!judging && request.may_take) consumer.deadline_ms = INT64_MIN;

  consumer.judging = judging;
  MessageList& list = consumer.reader.queue.messages;
  if (!judging && consumer.has(MQGMO_COMPLETE_MSG) && messages_.entry(slot).grouped) {
    for (const Slot segment : list.groups().segments_from(slot))
      consumer.parts.push_back({messages_.ref(segment)});
  } else {
    consumer.parts.push_back({messages_.ref(slot)});
  }

  if (request.make_room) {
    size_t bytes = 0;
    for (size_t i = 0; i < consumer.parts.size() && bytes <= bytes_worth_joining(request); ++i) {
      bytes += messages_.stored_bytes(consumer.parts[i].message.slot);
    }
    if (const Status room = request.make_room(bytes); !room.ok()) return finish(consumer, {room});
  }
  if (judging || consumer.browses()) return;
  for (Consumer::Part& part : consumer.parts) {
    // Nobody else can see the connection's own put, and its commit must find it as it is.
    part.taken = !messages_.entry(part.message.slot).staged;
    if (part.taken) messages_.take(part.message.slot);
  }
}

// Returns whether the message is in `just_read` already. Otherwise the read advances the consumer.
bool Consumers::fetch(const Pointer& consumer, Slot slot) {
  if (messages_.find_in_memory(slot, consumer->just_read)) return true;
  messages_.read(slot, [this, weak = std::weak_ptr(consumer)](Result<Message> message) {
    const Pointer reading = weak.lock();
    if (!reading || reading->state == State::kEnded) return;
    reading->just_read = std::move(message);
    if (reading->state == State::kReading) advance(reading);
  });
  if (!consumer->just_read) consumer->state = State::kReading;
  return consumer->just_read.has_value();
}

void Consumers::read_next(const Pointer& pointer) {
  Consumer& consumer = *pointer;
  const MessageRef part = consumer.parts[consumer.parts_read].message;
  // What is not hidden can leave during a read.
  if (!messages_.holds(part)) return put_parts_back(consumer);
  if (!consumer.just_read && !fetch(pointer, part.slot)) return;
  if (!consumer.just_read->ok()) return on_unreadable(consumer, Error(consumer.just_read->error()));
  Message& message = **consumer.just_read;
  budget_.spend_on_message(message.body().size());

  if (consumer.judging) {
    Scan& scan = *consumer.scan;
    scan.judged = part.number;
    scan.judged_backouts = static_cast<uint32_t>(message.md().BackoutCount);
    scan.is_selected = consumer.reader.selector(message);
    if (consumer.request.make_room) static_cast<void>(consumer.request.make_room(0));
    return put_parts_back(consumer);
  }

  GetReply reply;
  if (consumer.parts.size() == 1) {
    reply.message = std::move(message);
    return deliver(pointer, std::move(reply));
  }
  const MessageList& list = consumer.reader.queue.messages;
  if (!consumer.assembly) {
    consumer.assembly =
        std::make_unique<Assembly>(message, list.place(part.slot), bytes_worth_joining(consumer.request));
  } else if (const Reason mismatch = consumer.assembly->add(message, list.place(part.slot));
             mismatch != MQRC_NONE) {
    reply.outcome = Outcome::warning(mismatch);
    put_parts_back(consumer, consumer.parts_read--);
  }
  consumer.just_read.reset();
  if (++consumer.parts_read < consumer.parts.size() && !consumer.assembly->is_full()) {
    if (budget_.exhausted()) suspend(pointer);
    return;
  }
  for (; consumer.parts_read < consumer.parts.size(); ++consumer.parts_read) {
    const MessageRef unread = consumer.parts[consumer.parts_read].message;
    if (messages_.holds(unread)) consumer.assembly->skip(list.place(unread.slot));
  }
  reply.message = consumer.assembly->finish();
  reply.omitted_bytes = consumer.assembly->omitted_bytes();
  deliver(pointer, std::move(reply));
}

// Whether the parts that were not hidden are still there for it. Unless it browses, it then hides them too.
bool Consumers::claim_parts(Consumer& consumer) {
  for (const auto& [message, taken] : consumer.parts) {
    if (!taken && !(messages_.holds(message) && is_obtainable(consumer, message.slot, messages_)))
      return false;
  }
  for (Consumer::Part& part : consumer.parts) {
    if (!consumer.browses() && !std::exchange(part.taken, true)) messages_.take(part.message.slot);
  }
  return true;
}

void Consumers::put_parts_back(Consumer& consumer, size_t keep) {
  for (size_t i = keep; i < consumer.parts.size(); ++i) {
    if (consumer.parts[i].taken) messages_.put_back(consumer.parts[i].message.slot);
  }
  consumer.parts.resize(keep);
  if (keep > 0) return;
  consumer.parts_read = 0;
  consumer.just_read.reset();
  consumer.assembly.reset();
}

void Consumers::on_unreadable(Consumer& consumer, const Error& damage) {
  Consumer::Part& part = consumer.parts[consumer.parts_read];
  const Entry& entry = messages_.entry(part.message.slot);
  if (entry.staged) return finish(consumer, {damage});
  // If another get has it, that one will find the same.
  if (std::exchange(part.taken, false) || !entry.taken) messages_.set_aside(part.message.slot, damage);
  put_parts_back(consumer);
}

void Consumers::deliver(const Pointer& pointer, GetReply&& reply) {
  Consumer& consumer = *pointer;
  if (!claim_parts(consumer)) return put_parts_back(consumer);
  UnitOfWork* ending = handover_.hand_over(consumer, reply);
  const bool was_handed_over = consumer.parts.empty();
  if (ending != nullptr) {
    const ConnectionId connection = consumer.reader.owner.connection;
    ending->done = [this, connection, done = end(consumer), reply = std::move(reply)]() mutable {
      completions_.answer_late(connection, std::move(done), std::move(reply));
    };
  } else if (was_handed_over && !reply.held && --consumer.credit > 0) {
    answer_and_go_on(pointer, std::move(reply));
  } else {
    finish(consumer, std::move(reply));
  }
}

void Consumers::answer_and_go_on(const Pointer& consumer, GetReply&& reply) {
  put_parts_back(*consumer);
  consumer->deadline_ms = INT64_MIN;
  consumer->state = State::kAnswering;
  reply.more = true;
  if (consumer->answers_directly && completions_.all_changes_durable()) {
    consumer->done(reply);
    if (consumer->state != State::kAnswering) return;
    consumer->state = State::kRunning;
    budget_.allow_call();
    return;
  }
  const auto answer = [this, weak = std::weak_ptr(consumer), done = consumer->done](const GetReply& queued) {
    done(queued);
    const Pointer resumed = weak.lock();
    if (!resumed || resumed->state != State::kAnswering) return;
    budget_.allow_call();
    resumed->answers_directly = true;
    advance(resumed);
    resumed->answers_directly = false;
  };
  completions_.add(consumer->reader.owner.connection, answer, std::move(reply));
}

GetDone Consumers::end(Consumer& consumer) {
  TENACE_CHECK(consumer.state != State::kEnded);
  consumer.state = State::kEnded;
  Reader& reader = consumer.reader;
  if (consumer.waiting) reader.audience.waiters.remove(consumer);
  consumer.timeout.reset();
  put_parts_back(consumer);
  if (consumer.scan) reader.scan = std::move(consumer.scan);
  // It may be running now, if it answers directly.
  GetDone done = consumer.answers_directly ? consumer.done : std::move(consumer.done);
  std::erase_if(reader.consumers, [&](const Pointer& other) { return other.get() == &consumer; });
  return done;
}

void Consumers::finish(Consumer& consumer, GetReply&& reply) {
  count_if_failed(consumer, reply.outcome);
  const ConnectionId connection = consumer.reader.owner.connection;
  completions_.answer(connection, end(consumer), std::move(reply));
}

}  // namespace tenace::core
