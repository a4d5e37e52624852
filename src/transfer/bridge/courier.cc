#include "transfer/bridge/courier.h"

#include <fmt/core.h>

#include "base/clock.h"
#include "base/text.h"
#include "catalog/bridges.h"
#include "message/dead_letter.h"
#include "message/report.h"

namespace tenace::bridge {
namespace {

constexpr size_t kMaxOpenTargets = 32;

}  // namespace

void Courier::close_queues() {
  for (auto& [names, queue] : open_) connection_.close(queue);
  open_.clear();
}

Result<const MqiConnection::Queue*> Courier::queue_for(const Transmission& message) {
  const std::pair names(message.queue, message.queue_manager);
  if (const auto found = open_.find(names); found != open_.end()) return &found->second;
  if (open_.size() == kMaxOpenTargets) close_queues();
  TENACE_ASSIGN(MqiConnection::Queue queue,
                connection_.open(message.queue, MQOO_OUTPUT | MQOO_SET_ALL_CONTEXT, message.queue_manager));
  if (!is_bridge_name(queue.resolved_name)) return &(open_[names] = std::move(queue));
  connection_.close(queue);
  return Error{MQRC_NOT_AUTHORIZED, queue.resolved_name + " is for a bridge's own records"};
}

bool Courier::leads_to(const std::string& target, const std::string& queue,
                       const std::string& queue_manager) {
  const Result<const MqiConnection::Queue*> opened = queue_for({target});
  return opened.ok() && (*opened)->resolved_name == queue &&
         (*opened)->resolved_queue_manager == queue_manager && queue_manager != connection_.name();
}

Status Courier::deliver(const Transmission& message) {
  const auto put = [&]() -> Status {
    TENACE_ASSIGN(const MqiConnection::Queue* queue, queue_for(message));
    return connection_.put(*queue, {message.md, message.body}, MQPMO_SET_ALL_CONTEXT).status();
  };
  Status status = put();
  if (status.reason() != MQRC_OBJECT_CHANGED && status.reason() != MQRC_Q_DELETED) return status;
  close_queues();
  return put();
}

Status Courier::dead_letter(const Transmission& message, Reason cause) {
  TENACE_ASSIGN(const std::string queue, connection_.own_name(MQCA_DEAD_LETTER_Q_NAME));
  if (queue.empty()) {
    return Error{MQRC_UNKNOWN_OBJECT_NAME,
                 fmt::format("{} has no dead-letter queue (ALTER QMGR DEADQ)", connection_.name())};
  }
  const WrappedDeadLetter wrapped =
      wrap_dead_letter({cause, message.queue, message.queue_manager, std::string(kBridgeApplication),
                        MQAT_UNIX, message.md, message.body},
                       system_clock().wall_ms());
  return deliver({queue, "", wrapped.md, wrapped.body});
}

Status Courier::report_exception(const Transmission& message, Reason cause) {
  std::optional<Report> report = make_report(message.md, message.body, cause);
  if (!report) return {};
  MQMD& md = report->md;
  md.PutApplType = MQAT_UNIX;
  set_field(md.PutApplName, kBridgeApplication);
  set_field(md.ApplOriginData, "");
  stamp_time(md.PutDate, md.PutTime, system_clock().wall_ms());
  set_field(md.ReplyToQMgr, connection_.name());
  const Transmission reply{std::string(field_text(message.md.ReplyToQ)),
                           std::string(field_text(message.md.ReplyToQMgr)), md, report->body};
  const Status sent = deliver(reply);
  return sent.ok() || is_outage(sent.reason()) ? sent : dead_letter(reply, sent.reason());
}

Result<std::string> Courier::dispose(const Transmission& message, Reason cause) {
  const bool discards = (message.md.Report & MQRO_DISCARD_MSG) != 0;
  if (!discards) TENACE_TRY(dead_letter(message, cause));
  const Status reported = report_exception(message, cause);
  // The report may be all that is left of a discarded message, so then it has to get somewhere.
  if (!reported.ok() && (discards || is_outage(reported.reason()))) return reported.error();
  if (discards) return std::string("It was discarded, as it asked");
  return fmt::format("It is on the dead-letter queue of {}{}", connection_.name(),
                     reported.ok() ? "" : ". Its report was dropped: " + reported.error().text);
}

}  // namespace tenace::bridge
