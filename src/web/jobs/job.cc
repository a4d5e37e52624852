#include "web/jobs/job.h"

#include <algorithm>

#include <fmt/core.h>

#include "admin/command_trail.h"
#include "admin/dead_letters.h"
#include "catalog/resolve.h"
#include "engine/engine.h"
#include "web/http/failure.h"
#include "web/limits.h"

namespace tenace::web {
namespace {

GetRequest under_cursor(int32_t options) { return {.options = options, .match_options = MQMO_NONE}; }

bool is_absent(Reason reason) {
  return reason == MQRC_NO_MSG_AVAILABLE || reason == MQRC_NO_MSG_UNDER_CURSOR;
}

Status check_route(const Catalog& catalog, const Order& order) {
  const Route from = resolve(catalog, order.queue, "", {Resolving::kLocalOnly});
  if (!from.status.ok()) return {};  // The open says why, to those who may know.
  if (from.last().is_queue(MQQT_MODEL))
    return Error{MQRC_Q_TYPE_ERROR, order.queue + " is a model queue, which holds no messages."};
  if (order.to.empty()) return {};
  if (from.last().name() == kDelayQueue)
    return bad_request("A delayed message can be carried only once it has arrived. Deleting it cancels it.");
  const Route to = resolve(catalog, order.to, order.to_queue_manager);
  if (!to.status.ok()) return {};
  if (order.removes() && !to.topic_string.empty()) {
    return bad_request(order.to +
                       " leads to a topic, where a message that nobody subscribes to is lost. "
                       "Name a queue, or copy the messages there.");
  }
  if (&to.last() != &from.last()) return {};
  return bad_request("The destination leads to " + from.last().name() + " itself. Name another queue.");
}

}  // namespace

Job::Job(const admin::QueueManager& manager, Principal principal, Order order, std::function<void()> on_end)
    : manager_(manager),
      principal_(std::move(principal)),
      order_(std::move(order)),
      criteria_(std::make_shared<Criteria>(order_.criteria)),
      on_end_(std::move(on_end)),
      pause_(manager.alarms.make_alarm()) {}

Job::~Job() {
  if (connection_ != 0) manager_.engine.abandon(connection_);
}

Status Job::start() {
  Engine& engine = manager_.engine;
  TENACE_TRY(check_route(engine.catalog(), order_));
  const auto on_ended = [weak = weak_from_this()] {
    if (const auto self = weak.lock(); self && self->report_.state == JobReport::kRunning) {
      self->report_.problem = Error{MQRC_CONNECTION_BROKEN, "An administrator ended its connection."};
      self->end(JobReport::kFailed);
    }
  };
  TENACE_ASSIGN(connection_, engine.connect({.principal = principal_,
                                             .application = "Tenace console",
                                             .address = principal_.place,
                                             .internal = true,
                                             .on_ended = on_ended}));
  open(handle_, order_.removes() ? MQOO_INPUT_SHARED : 0, order_.apart ? &Job::seek : &Job::open_for_groups);
  return {};
}

void Job::open(HandleId& handle, int32_t options, Then then) {
  manager_.engine.open(connection_, {.name = order_.queue, .options = MQOO_BROWSE | options},
                       [this, &handle, then](const OpenReply& opened) {
                         if (opened.outcome.failed())
                           return stop({opened.outcome.reason, opened.outcome.text});
                         handle = opened.handle;
                         if (const auto status = manager_.engine.queue_status(opened.resolved_queue))
                           report_.depth = status->persistent_depth + status->non_persistent_depth;
                         (this->*then)();
                       });
}

// Only to browse: a NOSHARE queue allows one handle for input.
void Job::open_for_groups() { open(members_, 0, &Job::seek); }

void Job::get(HandleId handle, GetRequest request, std::function<void(const GetReply&)> then,
              std::function<void()> if_none) {
  manager_.engine.get(connection_, handle, std::move(request),
                      [this, then = std::move(then), if_none = std::move(if_none)](const GetReply& got) {
                        const Reason reason = got.outcome.reason;
                        if (is_absent(reason)) return if_none();
                        got.outcome.failed() ? stop({reason, got.outcome.text}) : then(got);
                      });
}

void Job::seek() {
  if (order_.after.empty()) return next();
  const uint64_t token = order_.after.back();
  order_.after.pop_back();
  get(
      handle_, {.options = MQGMO_BROWSE_FIRST, .match_options = MQMO_MATCH_MSG_TOKEN, .token = token},
      [this](const GetReply&) { next(); }, [this] { seek(); });
}

void Job::next() {
  const auto finish = [this](JobReport::State state) { commit([this, state] { end(state); }); };
  if (report_.done.messages + uncommitted_.messages >= order_.limit ||
      (order_.chosen && next_chosen_ == order_.chosen->size()))
    return finish(JobReport::kDone);
  if (cancelled_) return finish(JobReport::kCancelled);
  if (uncommitted_.messages >= kMessagesPerCommit || uncommitted_bytes_ >= kBytesPerCommit)
    return commit([this] { next(); });

  const auto found = [this](const GetReply& got) { consider(got); };
  GetRequest browse{.options = order_.chosen ? MQGMO_BROWSE_FIRST : MQGMO_BROWSE_NEXT};
  if (!order_.chosen) {
    criteria_->narrow(browse);
    return get(handle_, std::move(browse), found, [finish] { finish(JobReport::kDone); });
  }
  const Order::Chosen& chosen = (*order_.chosen)[next_chosen_++];
  std::ranges::copy(chosen.message_id, browse.md.MsgId);
  browse.match_options |= MQMO_MATCH_MSG_TOKEN;
  browse.token = chosen.token;
  get(handle_, std::move(browse), found, [this] {
    // It may have gone with its group.
    report_.gone += order_.removes() && report_.groups > 0 ? 0 : 1;
    carry_on();
  });
}

void Job::consider(const GetReply& got) {
  ++report_.looked_at;
  if (!order_.covers(got.token)) return carry_on();
  const size_t steps = got.message->body().size() / kBytesPerStep;
  steps_ += steps;
  const auto judged = [this](const GetReply& message, bool matches) {
    if (!matches) return carry_on();
    if (order_.skip == 0) return on_match(message);
    --order_.skip;
    carry_on();
  };
  if (steps <= Slices::kStepsPerSlice || !criteria_->reads_data())
    return judged(got, criteria_->matches(order_.queue, *got.message));
  manager_.slices.compute(
      steps,
      [criteria = criteria_, queue = order_.queue, got] { return criteria->matches(queue, *got.message); },
      [weak = weak_from_this(), judged, got](bool matches) {
        if (const auto self = weak.lock(); self && self->report_.state == JobReport::kRunning)
          judged(got, matches);
      });
}

void Job::on_match(const GetReply& got) {
  const MQMD& md = got.message->md();
  if (order_.apart || (md.MsgFlags & (MQMF_MSG_IN_GROUP | MQMF_SEGMENT)) == 0) return act(got);
  std::string group(bytes_of(md.GroupId));
  if (groups_met_.contains(group)) return carry_on();
  if (groups_met_.size() >= kMaxGroupsInJob)
    return stop(bad_request(fmt::format("These are more than {} groups. Choose fewer.", kMaxGroupsInJob)));
  groups_met_.insert(group);
  // If the group has to be backed out, nothing else is.
  commit([this, group = std::move(group)] { begin_group(group); });
}

// The rest of an incomplete group may be uncommitted, or on its way.
void Job::begin_group(const std::string& group) {
  GetRequest whole{.options = MQGMO_BROWSE_FIRST | MQGMO_ALL_MSGS_AVAILABLE,
                   .match_options = MQMO_MATCH_GROUP_ID,
                   .credit = 0};
  std::ranges::copy(group, whole.md.GroupId);
  const auto begin = [this, group](const GetReply&) {
    ++report_.groups;
    group_ = group;
    group_size_ = 0;
    next_member();
  };
  get(members_, std::move(whole), begin, [this] {
    ++report_.incomplete_groups;
    carry_on();
  });
}

void Job::next_member() {
  GetRequest browse{.options = group_size_ == 0 ? MQGMO_BROWSE_FIRST : MQGMO_BROWSE_NEXT,
                    .match_options = MQMO_MATCH_GROUP_ID};
  std::ranges::copy(group_, browse.md.GroupId);
  const auto found = [this](const GetReply& got) {
    if (++group_size_ > kMaxMessagesInGroup) {
      return stop(bad_request(
          fmt::format("A group has more than {} messages. Take its messages apart.", kMaxMessagesInGroup)));
    }
    steps_ += got.message->body().size() / kBytesPerStep;
    member_token_ = got.token;
    order_.covers(got.token) ? act(got) : carry_on();
  };
  get(members_, std::move(browse), found, [this] {
    group_.clear();
    carry_on();
  });
}

void Job::act(const GetReply& got) {
  if (!order_.changes()) {
    const Status noted = report_.note(order_, got);
    return noted.ok() ? carry_on() : stop(noted.error());
  }
  if (order_.action == Order::kDelete) return take(*got.message, false);
  if (order_.action == Order::kCopy || !group_.empty()) return send(*got.message);
  // The put comes before the get, so that a refusal raises no backout count. The lock keeps others away.
  // A group has none, and is backed out if another takes a member.
  get(
      handle_, under_cursor(MQGMO_BROWSE_MSG_UNDER_CURSOR | MQGMO_LOCK),
      [this](const GetReply& locked) { send(*locked.message); },
      [this] {
        ++report_.gone;
        carry_on();
      });
}

void Job::send(const Message& message) {
  const auto refused = [this](const Error& error) {
    if (order_.action != Order::kRetry) return stop(error);
    if (report_.refused++ == 0) report_.problem = error;
    carry_on();
  };
  const admin::Forwarding to{order_.to, order_.to_queue_manager, order_.action != Order::kRetry};
  const Result<admin::Resending> resending = admin::plan_resending(manager_.engine.catalog(), message, to);
  if (!resending.ok()) return refused(resending.error());
  manager_.engine.put1(
      connection_, resending->target, resending->put,
      [this, refused, message, own = !resending->put.originator_needs_authority](const PutReply& reply) {
        Error error{reply.outcome.reason, reply.outcome.text};
        if (error.reason == MQRC_NOT_AUTHORIZED && !own) {
          error.text +=
              ". A retry needs the rights of the message's sender as well as yours. To "
              "deliver it on your own authority, name the queue";
        }
        if (reply.outcome.failed()) return refused(error);
        order_.removes() ? take(message, true) : note_changed(message);
      });
}

void Job::take(const Message& message, bool was_sent) {
  const GetRequest member{
      .options = MQGMO_SYNCPOINT, .match_options = MQMO_MATCH_MSG_TOKEN, .token = member_token_};
  manager_.engine.get(connection_, handle_,
                      group_.empty() ? under_cursor(MQGMO_MSG_UNDER_CURSOR | MQGMO_SYNCPOINT) : member,
                      [this, message, was_sent](const GetReply& got) {
                        if (!got.outcome.failed()) return note_changed(message);
                        if (was_sent || !is_absent(got.outcome.reason))
                          return stop({got.outcome.reason, got.outcome.text}, was_sent);
                        ++report_.gone;
                        carry_on();
                      });
}

void Job::note_changed(const Message& message) {
  uncommitted_.add(MessageCount::of(message));
  uncommitted_bytes_ += message.body().size();
  carry_on();
}

void Job::carry_on() {
  const Then then = group_.empty() ? &Job::next : &Job::next_member;
  if (++steps_ < kJobStepsPerTurn) return (this->*then)();
  steps_ = 0;
  pause_->start(0, [this, then] { (this->*then)(); });
}

void Job::commit(std::function<void()> then) {
  if (uncommitted_.messages == 0) return then();
  // The entry is in the log before the commit, so no crash can leave a job off the record.
  if (recorded_.messages == 0) record(uncommitted_);
  manager_.engine.commit(connection_, [this, then = std::move(then)](const Outcome& outcome) {
    const MessageCount count = std::exchange(uncommitted_, {});
    uncommitted_bytes_ = 0;
    if (outcome.reason != MQRC_NONE) return stop({outcome.reason, outcome.text});
    report_.done.add(count);
    if (order_.action == Order::kDelete) {
      manager_.logger.warning(
          "TEN8010", fmt::format("User '{}' at {} deleted {} message{} from queue {} ({} persistent).",
                                 principal_.user, principal_.place, count.messages,
                                 count.messages == 1 ? "" : "s", order_.queue, count.persistent));
    }
    then();
  });
}

void Job::record(const MessageCount& count) {
  std::string command = fmt::format("{} {} {}message{}", order_.verb(), count.messages,
                                    recorded_.messages > 0 ? "more " : "", count.messages == 1 ? "" : "s");
  // A kill leaves only the first entry, so that one says how many may have followed.
  const uint64_t most = order_.chosen && !order_.agreed ? order_.chosen->size() : order_.limit;
  if (recorded_.messages == 0 && most > count.messages)
    command += fmt::format(", the first of up to {},", most);
  command += " from " + order_.queue;
  if (!order_.to.empty())
    command += " to " + order_.to + (order_.to_queue_manager.empty() ? "" : "@" + order_.to_queue_manager);
  const MessageCount dropped = order_.action == Order::kDelete ? count : MessageCount();
  manager_.engine.record(admin::actor_for(principal_, std::move(command)),
                         {.type = ObjectType::kQueue,
                          .name = order_.queue,
                          .dropped = dropped.messages,
                          .dropped_persistent = dropped.persistent});
  recorded_.add(count);
}

void Job::stop(const Error& error, bool is_half_done) {
  report_.problem = error;
  if (!is_half_done && group_.empty()) return commit([this] { end(JobReport::kFailed); });
  manager_.engine.backout(connection_, [this](const Outcome&) { end(JobReport::kFailed); });
}

void Job::end(JobReport::State state) {
  TENACE_CHECK(report_.state == JobReport::kRunning);
  const MessageCount& done = report_.done;
  if (order_.changes() && done.messages > recorded_.messages)
    record({done.messages - recorded_.messages, done.persistent - recorded_.persistent});
  report_.state = state;
  pause_->cancel();
  groups_met_.clear();
  manager_.engine.abandon(std::exchange(connection_, 0));
  on_end_();
}

}  // namespace tenace::web
