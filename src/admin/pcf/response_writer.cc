#include "admin/pcf/response_writer.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "auth/recorded_principal.h"
#include "base/reason.h"
#include "catalog/resolve.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

constexpr int64_t kResponsesPerBatch = 100;
constexpr int64_t kLookForRoomMs = 10;

MQMD response_descriptor(const MQMD& request, bool persistent) {
  const auto asks = [&](int32_t option) { return (request.Report & option) != 0; };
  MQMD md = default_descriptor();
  md.MsgType = MQMT_REPLY;
  set_field(md.Format, MQFMT_ADMIN);
  md.CodedCharSetId = kUtf8Ccsid;
  md.Priority = request.Priority;
  md.Persistence = persistent ? MQPER_PERSISTENT : MQPER_NOT_PERSISTENT;
  md.Expiry = request.Expiry;
  md.Report = asks(MQRO_PASS_DISCARD_AND_EXPIRY) ? request.Report & MQRO_DISCARD_MSG : MQRO_NONE;
  std::memcpy(md.CorrelId, asks(MQRO_PASS_CORREL_ID) ? request.CorrelId : request.MsgId, sizeof md.CorrelId);
  if (asks(MQRO_PASS_MSG_ID)) std::memcpy(md.MsgId, request.MsgId, sizeof md.MsgId);
  return md;
}

// Of the local or transmission queue that the responses go to.
std::optional<QueueStatus> reply_queue_status(const Engine& engine, const OpenRequest& target) {
  const Route route = resolve(engine.catalog(), target.name, target.queue_manager);
  const bool is_local = route.status.ok() && route.last().is_queue(MQQT_LOCAL);
  return is_local ? engine.queue_status(route.last().name()) : std::nullopt;
}

}  // namespace

ResponseWriter::ResponseWriter(const QueueManager& manager, ConnectionId connection, const Message& request,
                               PcfResponses responses, std::function<void()> on_end)
    : manager_(manager),
      connection_(connection),
      request_(request.md()),
      put_by_(request.put_by()),
      target_{.name = std::string(field_text(request_.ReplyToQ)),
              .queue_manager = std::string(field_text(request_.ReplyToQMgr))},
      responses_(std::move(responses)),
      last_progress_ms_(manager.clock.steady_ms()),
      on_end_(std::move(on_end)),
      alarm_(manager.alarms.make_alarm()) {
  TENACE_CHECK(!responses_.messages.empty());
  // A temporary queue takes no persistent message, and its reader would wait in vain.
  const std::optional<QueueStatus> queue = reply_queue_status(manager.engine, target_);
  md_ = response_descriptor(request_, request.persistence().persistent() && !(queue && queue->temporary));
  put_next();
}

ResponseWriter::~ResponseWriter() { manager_.engine.abandon(connection_); }

int64_t ResponseWriter::room() const {
  const std::optional<QueueStatus> queue = reply_queue_status(manager_.engine, target_);
  if (!queue) return INT32_MAX;  // The put will say what is wrong.
  const int64_t most =
      manager_.engine.catalog().find(ObjectType::kQueue, queue->name)->number(MQIA_MAX_Q_DEPTH);
  return most - static_cast<int64_t>(queue->persistent_depth + queue->non_persistent_depth);
}

void ResponseWriter::put_next() {
  const auto left = static_cast<int64_t>(responses_.messages.size() - written_);
  const int64_t free = room();
  const int64_t count = std::min(left <= free ? left : free - 1, kResponsesPerBatch);
  if (count > 0) return put_batch(static_cast<size_t>(count));
  if (manager_.clock.steady_ms() - last_progress_ms_ >= kResponsePatienceMs)
    return give_up(
        Error{MQRC_Q_FULL, fmt::format("Nothing was read from it for {} s.", kResponsePatienceMs / 1000)});
  alarm_->start(kLookForRoomMs, [this] { put_next(); });
}

// A batch is a unit of work, so that one put that fails leaves no gap in the set.
void ResponseWriter::put_batch(size_t count) {
  const auto failure = std::make_shared<Outcome>();
  for (size_t i = 0; i < count; ++i) {
    const PutRequest put{.md = md_, .options = MQPMO_SYNCPOINT, .body = responses_.messages[written_ + i]};
    manager_.engine.put1(
        connection_, target_, put, [this, failure, count, last = i + 1 == count](const PutReply& reply) {
          if (reply.outcome.failed() && !failure->failed()) *failure = reply.outcome;
          if (!last) return;
          if (failure->failed()) return end_batch(count, *failure);
          manager_.engine.commit(connection_,
                                 [this, count](const Outcome& outcome) { end_batch(count, outcome); });
        });
  }
}

void ResponseWriter::end_batch(size_t count, const Outcome& outcome) {
  if (outcome.reason != MQRC_NONE) {
    return manager_.engine.backout(connection_, [this, outcome](const Outcome&) { give_up(outcome); });
  }
  for (; count > 0; --count) responses_.messages[written_++] = {};
  last_progress_ms_ = manager_.clock.steady_ms();
  if (written_ == responses_.messages.size()) return end();
  alarm_->start(0, [this] { put_next(); });
}

void ResponseWriter::give_up(const Outcome& cause) {
  const size_t left = responses_.messages.size() - written_;
  manager_.logger.error(
      "AMQ8506",
      fmt::format("The command server could not put {} of its {} responses to {} on {}: reason {}. {}", left,
                  responses_.messages.size(), field_text(request_.PutApplName), target_.name,
                  describe_reason(cause.reason), cause.text));
  // A lone response tells what became of the command, so it is kept as it is.
  const bool lone = responses_.messages.size() == 1;
  const SharedBytes last =
      lone ? responses_.messages.front() : ending_response(responses_.command, written_ + 1, cause.reason);
  const PutRequest put{.md = md_, .options = MQPMO_NO_SYNCPOINT, .body = last};
  manager_.engine.put1(connection_, target_, put, [this, last](const PutReply& reply) {
    if (reply.outcome.failed() && md_.Persistence == MQPER_PERSISTENT) {
      set_aside(manager_,
                {.reason = reply.outcome.reason,
                 .queue = target_.name,
                 .queue_manager = target_.queue_manager,
                 .md = md_,
                 .body = last},
                put_by_);
    }
    end();
  });
}

void ResponseWriter::end() { alarm_->start(0, std::move(on_end_)); }

void set_aside(const QueueManager& manager, DeadLetter letter, const std::string& put_by) {
  Engine& engine = manager.engine;
  const Principal originator = recorded_principal(put_by);
  const std::string queue = engine.catalog().queue_manager().text(MQCA_DEAD_LETTER_Q_NAME);
  const auto log =
      [&logger = manager.logger,
       what = fmt::format(
           "The command server could not deal with 1 persistent message for {}, of user '{}': reason {}.",
           letter.queue, printable(originator.user), describe_reason(letter.reason))](
          const std::string& fate) { logger.warning("TEN3010", what + " " + fate); };
  if ((letter.md.Report & MQRO_DISCARD_MSG) != 0) return log("It was discarded, as it asked.");
  if (queue.empty()) return log("It was dropped, as there is no dead-letter queue (ALTER QMGR DEADQ).");
  const Result<ConnectionId> connection =
      engine.connect(command_server_as({.user = "tenace", .owner = true}));
  if (!connection.ok()) return log("It was dropped: " + connection.error().text);
  letter.application = "tenace command server";
  const WrappedDeadLetter wrapped = wrap_dead_letter(letter, manager.clock.wall_ms());
  const PutRequest put{.md = wrapped.md,
                       .options = MQPMO_NO_SYNCPOINT | MQPMO_SET_ALL_CONTEXT,
                       .body = wrapped.body,
                       .originator = originator};
  engine.put1(*connection, {.name = queue}, put,
              [&engine, id = *connection, log, queue](const PutReply& reply) {
                log(reply.outcome.failed()
                        ? fmt::format("It was dropped, as the dead-letter queue refused it with {}.",
                                      describe_reason(reply.outcome.reason))
                        : "It is on the dead-letter queue " + queue + ".");
                engine.abandon(id);
              });
}

ConnectRequest command_server_as(Principal principal) {
  return {.principal = std::move(principal),
          .application = "tenace command server",
          .application_type = MQAT_QMGR,
          .internal = true};
}

}  // namespace tenace::admin
