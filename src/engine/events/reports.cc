#include "engine/events/reports.h"

#include <fmt/core.h>

#include "message/report.h"
#include "message/transmission.h"

namespace tenace::core {
namespace {

// Passing through a transmission queue, or lying on a dead-letter queue, is not what the sender asked about.
bool is_at_destination(const Queue& queue, const MQMD& md) {
  const std::string_view format = bytes_of(md.Format);
  return !queue.is_transmission() && format != MQFMT_XMIT_Q_HEADER && format != MQFMT_DEAD_LETTER_HEADER;
}

// A report on a message that waits on a transmission queue is about the message behind the MQXQH.
std::optional<Report> report_on(const Message& original, int32_t feedback) {
  if (bytes_of(original.md().Format) == MQFMT_XMIT_Q_HEADER) {
    const Result<Transmission> inner = decode_transmission(original.body());
    if (inner.ok()) return make_report(inner->md, inner->body, feedback);
  }
  return make_report(original.md(), original.body(), feedback);
}

}  // namespace

Status Reports::on_arrival(Queue& queue, Slot, const Draft& draft, UnitOfWork& work) {
  if ((draft.md.Report & MQRO_COA) == 0 || !is_at_destination(queue, draft.md)) return {};
  return add(draft.message(), MQFB_COA, work);
}

Status Reports::on_delivery(Queue& queue, const Message& message, UnitOfWork& work) {
  if ((message.md().Report & MQRO_COD) == 0 || !is_at_destination(queue, message.md())) return {};
  return add(message, MQFB_COD, work);
}

Status Reports::add(const Message& original, int32_t feedback, UnitOfWork& work) {
  std::optional<Report> made = report_on(original, feedback);
  if (!made) return {};
  Draft report{made->md, original.persistence(), {}, made->body, original.put_by()};
  report.replaces_a_message = feedback != MQFB_COA;
  if (is_none(to_id(report.md.MsgId))) origin_.give_id(report.md.MsgId);
  set_field(report.md.ReplyToQMgr, definitions_.catalog().name());
  origin_.stamp_as_queue_manager(report.md);

  // A report carries its sender's data, so it goes only where the sender could put.
  const Producer::Address address{field_text(original.md().ReplyToQ), field_text(original.md().ReplyToQMgr)};
  const Status sent = producer_.send_or_dead_letter(address, Producer::Chosen::kBySender, report, work);
  if (sent.ok()) return {};
  if (report.persistence.persistent()) return hold(sent.error(), address, report, work);
  log_.note("TEN2005",
            fmt::format("A non-persistent report for {} was dropped: {}", address.queue, sent.error().text));
  return {};
}

Status Reports::hold(const Error& cause, const Producer::Address& address, const Draft& report,
                     UnitOfWork& work) {
  Status held = cause;
  if (cause.reason != MQRC_Q_SPACE_NOT_AVAILABLE) {
    if (definitions_.catalog().find(ObjectType::kQueue, kHeldReportQueue) == nullptr) {
      Object queue(ObjectType::kQueue, MQQT_LOCAL, std::string(kHeldReportQueue));
      queue.set(MQCA_Q_DESC, "Persistent reports that cannot be delivered yet");
      queue.set(MQIA_MAX_Q_DEPTH, 999'999'999);
      queue.set(MQIA_MAX_MSG_LENGTH, static_cast<int32_t>(kMaxMessageBytes));
      stamp_object(queue, clock_.wall_ms());
      definitions_.save(std::move(queue));
    }
    held = producer_.keep(kHeldReportQueue, producer_.as_dead_letter(cause.reason, address, report), work);
  }
  if (!held.ok()) {
    return Error{held.reason(), fmt::format("the message asks for a report to {}, which cannot be stored: {}",
                                            address.queue, held.error().text)};
  }
  log_.note("TEN2009", fmt::format("A report for {} waits on {}, and is tried again: {}", address.queue,
                                   kHeldReportQueue, cause.text));
  return {};
}

}  // namespace tenace::core
