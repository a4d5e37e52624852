#include "engine/reports.h"

#include <fmt/core.h>

#include "auth/recorded_principal.h"
#include "base/text.h"
#include "engine/delivery.h"
#include "engine/handles.h"
#include "engine/messages.h"
#include "engine/put_rules.h"
#include "engine/replies.h"
#include "message/report.h"
#include "message/transmission.h"

namespace tenace::core {
namespace {

// A report on a message that waits on a transmission queue is about the message behind the MQXQH.
std::optional<Report> report_on(const Message& original, int32_t feedback) {
  if (bytes_of(original.md().Format) == MQFMT_XMIT_Q_HEADER && feedback == MQFB_EXPIRATION) {
    const Result<Transmission> inner = decode_transmission(original.body());
    if (inner.ok()) return make_report(inner->md, inner->body, feedback);
  }
  return make_report(original.md(), original.body(), feedback);
}

}  // namespace

void add_report(State& state, const Message& original, int32_t feedback, UnitOfWork& work) {
  if (original.md().Report == MQRO_NONE) return;
  std::optional<Report> report = report_on(original, feedback);
  if (!report) return;
  if (is_none(to_id(report->md.MsgId))) set_id(report->md.MsgId, new_id(state));
  set_field(report->md.ReplyToQMgr, state.catalog.name());
  set_queue_manager_origin(state, report->md);
  const std::string_view reply_queue = field_text(original.md().ReplyToQ);
  const std::string_view reply_queue_manager = field_text(original.md().ReplyToQMgr);
  const Message message(report->md, original.persistence(), report->body, original.put_by());
  // A report carries its sender's data, so it goes only where the sender could put.
  const Route route = resolve(state.catalog, reply_queue, reply_queue_manager);
  const Status allowed =
      route.status.ok() ? authorize_open(state, recorded_principal(original.put_by()), MQOO_OUTPUT, route)
                        : Status();
  const Status sent =
      allowed.ok() ? deliver_or_dead_letter(state, reply_queue, reply_queue_manager, message, work)
                   : dead_letter(state, allowed.error(), reply_queue, reply_queue_manager, message, work);
  if (!sent.ok()) {
    log_refusal(state, "TEN2005",
                fmt::format("A report for {} was dropped: {}", reply_queue, sent.error().text));
  }
}

}  // namespace tenace::core
