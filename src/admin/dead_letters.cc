#include "admin/dead_letters.h"

#include <algorithm>

#include <fmt/core.h>

#include "admin/command_trail.h"
#include "auth/recorded_principal.h"
#include "catalog/bridges.h"
#include "catalog/resolve.h"
#include "engine/engine.h"
#include "message/dead_letter.h"

namespace tenace::admin {
namespace {

// In a get it would match any message.
Error no_token() { return {MQRC_MSG_TOKEN_ERROR, "0 is no message's token"}; }

// A connection with a dead-letter queue open. The callback of the engine's call under way keeps it alive.
class DeadLetterWork : public std::enable_shared_from_this<DeadLetterWork> {
 public:
  using Ended = std::function<void(Result<size_t>)>;

  DeadLetterWork(Engine& engine, std::string queue, Ended ended)
      : engine_(engine), queue_(std::move(queue)), ended_(std::move(ended)) {}

  void open(const Principal& principal, std::function<void()> then) {
    const auto on_ended = [weak = weak_from_this()] {
      if (const auto self = weak.lock())
        self->end(Error{MQRC_CONNECTION_BROKEN, "an operator ended the connection"});
    };
    const Result<ConnectionId> connection = engine_.connect(
        {.principal = principal, .application = "tenace dlq", .internal = true, .on_ended = on_ended});
    if (!connection.ok()) return end(connection.error());
    connection_ = *connection;
    engine_.open(connection_, {.name = queue_, .options = MQOO_INPUT_SHARED},
                 [this, self = shared_from_this(), then = std::move(then)](const OpenReply& opened) {
                   handle_ = opened.handle;
                   resolved_queue_ = opened.resolved_queue;
                   if (!failed(opened.outcome)) then();
                 });
  }

  void retry(uint64_t token, const Forwarding& to) {
    engine_.get(connection_, handle_, get_of(token),
                [this, self = shared_from_this(), to](const GetReply& got) {
                  if (got.outcome.reason == MQRC_NO_MSG_AVAILABLE)
                    return end(Error{MQRC_NO_MSG_AVAILABLE, "The message is no longer on " + queue_ + "."});
                  if (!failed(got.outcome)) resend(*got.message, to);
                });
  }

  void discard(std::vector<uint64_t> tokens) {
    if (tokens.empty()) return commit();
    GetRequest get = get_of(tokens.back());
    tokens.pop_back();
    engine_.get(connection_, handle_, std::move(get),
                [this, self = shared_from_this(), tokens = std::move(tokens)](const GetReply& got) mutable {
                  if (got.outcome.reason != MQRC_NO_MSG_AVAILABLE && failed(got.outcome)) return;
                  count_ += got.outcome.failed() ? 0 : 1;
                  discard(std::move(tokens));
                });
  }

 private:
  static GetRequest get_of(uint64_t token) {
    return {.options = MQGMO_SYNCPOINT, .match_options = MQMO_MATCH_MSG_TOKEN, .token = token};
  }

  void resend(const Message& message, const Forwarding& to) {
    const Result<Resending> resending = plan_resending(engine_.catalog(), message, to);
    if (!resending.ok()) return end(resending.error());
    const auto& [target, put] = *resending;
    engine_.put1(connection_, target, put,
                 [this, self = shared_from_this(), to,
                  chosen = !put.originator_needs_authority](const PutReply& reply) {
                   Outcome outcome = reply.outcome;
                   if (!outcome.failed() && !reply.remote && to.keeps_header &&
                       reply.resolved_queue == resolved_queue_)
                     outcome = Error{MQRC_Q_TYPE_ERROR, "it would come back to this queue for ever"};
                   if (outcome.reason == MQRC_NOT_AUTHORIZED && !chosen) {
                     outcome.text +=
                         ". A retry needs the rights of the message's sender as well as yours. To deliver it "
                         "on your own authority, name the queue: tenace dlq retry --to QUEUE";
                   }
                   if (failed(outcome)) return;
                   ++count_;
                   commit();
                 });
  }

  void commit() {
    engine_.commit(connection_, [this, self = shared_from_this()](const Outcome& outcome) {
      end(outcome.reason == MQRC_NONE ? Result<size_t>(count_) : Error{outcome.reason, outcome.text});
    });
  }

  bool failed(const Outcome& outcome) {
    if (!outcome.failed()) return false;
    // The message must be back on its queue before the caller can try again.
    engine_.backout(connection_, [this, self = shared_from_this(), outcome](const Outcome&) {
      end(Error{outcome.reason, outcome.text});
    });
    return true;
  }

  void end(Result<size_t> result) {
    if (connection_ != 0) engine_.abandon(std::exchange(connection_, 0));
    if (ended_) std::exchange(ended_, {})(std::move(result));
  }

  Engine& engine_;
  const std::string queue_;
  std::string resolved_queue_;
  Ended ended_;
  ConnectionId connection_ = 0;
  HandleId handle_ = 0;
  size_t count_ = 0;
};

}  // namespace

Status check_can_travel(const Catalog& catalog, const OpenRequest& target, const MQMD& md) {
  const Route route = resolve(catalog, target.name, target.queue_manager);
  if (!route.status.ok() || route.remote) return {};
  if (is_bridge_name(route.last().name()))
    return Error{MQRC_Q_TYPE_ERROR, fmt::format("{} is for a bridge's own records", route.last().name())};
  if (bytes_of(md.Format) == MQFMT_XMIT_Q_HEADER || route.last().number(MQIA_USAGE) != MQUS_TRANSMISSION)
    return {};
  return Error{MQRC_XQH_ERROR,
               fmt::format("{} is a transmission queue, and this message does not say where it "
                           "is going. Send it to a remote queue instead",
                           route.last().name())};
}

Result<Resending> plan_resending(const Catalog& catalog, const Message& message, const Forwarding& to) {
  Resending resending{{.name = to.queue, .queue_manager = to.queue_manager},
                      {.md = message.md(),
                       .options = MQPMO_SYNCPOINT | MQPMO_SET_ALL_CONTEXT,
                       .body = message.body(),
                       .decided = message.persistence(),
                       .originator = recorded_principal(message.put_by()),
                       .originator_needs_authority = to.queue.empty() || to.needs_sender_authority,
                       .may_take_turns = true}};
  if (to.queue.empty() || !to.keeps_header) {
    TENACE_ASSIGN(const UnwrappedDeadLetter dead, unwrap_dead_letter(message.md(), message.body()));
    const DeadLetter& letter = dead.letter;
    if (to.queue.empty()) resending.target = {.name = letter.queue, .queue_manager = letter.queue_manager};
    if (!to.keeps_header) std::tie(resending.put.md, resending.put.body) = std::tie(letter.md, letter.body);
  }
  TENACE_TRY(check_can_travel(catalog, resending.target, resending.put.md));
  return resending;
}

void retry_dead_letter(const QueueManager& manager, const Principal& principal, const std::string& queue,
                       uint64_t token, const Forwarding& to, Completion done) {
  if (token == 0) return done(no_token());
  const auto work = std::make_shared<DeadLetterWork>(
      manager.engine, queue, [done = std::move(done)](const Result<size_t>& moved) { done(moved.status()); });
  work->open(principal, [work, token, to] { work->retry(token, to); });
}

void discard_dead_letters(const QueueManager& manager, const Principal& principal, const std::string& queue,
                          std::vector<uint64_t> tokens, std::function<void(Result<size_t>)> done) {
  if (std::ranges::count(tokens, 0) > 0) return done(no_token());
  if (tokens.size() > kMaxDiscardedAtOnce)
    return done(Error{MQRC_SYNCPOINT_LIMIT_REACHED,
                      fmt::format("at most {} messages can be discarded at once", kMaxDiscardedAtOnce)});
  const auto log = [&manager, queue, actor = actor_for(principal, "tenace dlq discard, or runmqdlq"),
                    done = std::move(done)](const Result<size_t>& count) {
    if (count.ok() && *count > 0) {
      manager.engine.record(actor, {.type = ObjectType::kQueue, .name = queue, .dropped = *count});
      manager.logger.warning(
          "TEN3011", fmt::format("User '{}' discarded {} messages from {} with tenace dlq or runmqdlq.",
                                 actor.user, *count, queue));
    }
    manager.engine.when_durable([done, count] { done(count); });
  };
  const auto work = std::make_shared<DeadLetterWork>(manager.engine, queue, log);
  work->open(principal, [work, tokens = std::move(tokens)] { work->discard(tokens); });
}

}  // namespace tenace::admin
