#include "message/report.h"

#include <cstring>

#include "base/text.h"
#include "message/parts.h"

namespace tenace {
namespace {

constexpr size_t kReportDataBytes = 100;

struct ReportOptions {
  int32_t plain;
  int32_t with_data;
  int32_t with_full_data;
};

ReportOptions options_for(int32_t feedback) {
  switch (feedback) {
    case MQFB_COA:
      return {MQRO_COA, MQRO_COA_WITH_DATA, MQRO_COA_WITH_FULL_DATA};
    case MQFB_COD:
      return {MQRO_COD, MQRO_COD_WITH_DATA, MQRO_COD_WITH_FULL_DATA};
    case MQFB_EXPIRATION:
      return {MQRO_EXPIRATION, MQRO_EXPIRATION_WITH_DATA, MQRO_EXPIRATION_WITH_FULL_DATA};
    default:
      return {MQRO_EXCEPTION, MQRO_EXCEPTION_WITH_DATA, MQRO_EXCEPTION_WITH_FULL_DATA};
  }
}

}  // namespace

std::optional<Report> make_report(const MQMD& original, const SharedBytes& body, int32_t feedback) {
  const ReportOptions options = options_for(feedback);
  const auto asks = [&](int32_t option) { return (original.Report & option) == option; };
  if (!asks(options.plain) || field_text(original.ReplyToQ).empty()) return std::nullopt;

  Report report{original, {}};
  MQMD& md = report.md;
  const bool passes_on = asks(MQRO_PASS_DISCARD_AND_EXPIRY);
  md.Report = passes_on ? original.Report & MQRO_DISCARD_MSG : MQRO_NONE;
  md.MsgType = MQMT_REPORT;
  md.Feedback = feedback;
  md.BackoutCount = 0;
  // An expired message has no time left to pass on, so its report gets a minute.
  md.Expiry = !passes_on ? MQEI_UNLIMITED : feedback == MQFB_EXPIRATION ? 600 : original.Expiry;
  if (!asks(MQRO_PASS_CORREL_ID)) std::memcpy(md.CorrelId, original.MsgId, sizeof md.CorrelId);
  if (!asks(MQRO_PASS_MSG_ID)) std::memset(md.MsgId, 0, sizeof md.MsgId);
  set_field(md.ReplyToQ, "");
  set_field(md.ReplyToQMgr, "");
  const Content data = MessageParts({format_of(original), body}).data();
  if (md.OriginalLength == MQOL_UNDEFINED) md.OriginalLength = static_cast<int32_t>(data.data.size());
  if (asks(options.with_full_data)) {
    report.body = body;
  } else if (asks(options.with_data)) {
    report.body = body.slice(0, headers_length(format_of(original), body.view()) + kReportDataBytes);
  } else {
    // A format must not announce a header that is not there.
    set_format(md, data.format);
    if (starts_with_header(md)) set_field(md.Format, MQFMT_NONE);
  }
  return report;
}

}  // namespace tenace
