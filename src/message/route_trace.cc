#include "message/route_trace.h"

#include <algorithm>
#include <cstddef>

#include "base/byte_io.h"
#include "base/clock.h"
#include "base/text.h"

namespace tenace {
namespace {

constexpr size_t kEmbeddedPcfOffset = offsetof(MQEPH, PCFHeader);

// The first parameter, with all that it holds.
PcfSpan first_item(PcfSpan parameters) {
  size_t length = 0;
  for (uint64_t left = 1; left > 0 && length < parameters.size(); --left, ++length) {
    if (parameters[length].type == MQCFT_GROUP)
      left += static_cast<uint32_t>(parameters[length].numbers.front());
  }
  return parameters.first(length);
}

bool tells_of_route(const PcfMessage& pcf) {
  return pcf.type == MQCFT_TRACE_ROUTE || pcf.command == MQCMD_TRACE_ROUTE ||
         pcf.command == MQCMD_ACTIVITY_MSG;
}

PcfItems descriptor_group(const MQMD& md) {
  const auto number = [](int32_t selector, int32_t value) {
    return PcfItems{PcfParameter::integer(selector, value)};
  };
  const auto text = [](int32_t selector, std::string_view value) {
    return PcfItems{PcfParameter::text(selector, std::string(value))};
  };
  const auto id = [](int32_t selector, std::string_view value) {
    return PcfItems{PcfParameter{MQCFT_BYTE_STRING, selector, {}, {std::string(value)}}};
  };
  return pcf_group(
      MQGACF_MQMD,
      {number(MQIACF_REPORT, md.Report), number(MQIACF_MSG_TYPE, md.MsgType),
       number(MQIACF_EXPIRY, md.Expiry), number(MQIACF_FEEDBACK, md.Feedback),
       number(MQIACF_ENCODING, md.Encoding), number(MQIA_CODED_CHAR_SET_ID, md.CodedCharSetId),
       text(MQCACH_FORMAT_NAME, bytes_of(md.Format)), number(MQIACF_PRIORITY, md.Priority),
       number(MQIACF_PERSISTENCE, md.Persistence), id(MQBACF_MSG_ID, bytes_of(md.MsgId)),
       id(MQBACF_CORREL_ID, bytes_of(md.CorrelId)), text(MQCACF_REPLY_TO_Q, bytes_of(md.ReplyToQ)),
       text(MQCACF_REPLY_TO_Q_MGR, bytes_of(md.ReplyToQMgr))});
}

}  // namespace

PcfItems pcf_group(int32_t selector, const std::vector<PcfItems>& members) {
  PcfItems group{PcfParameter{MQCFT_GROUP, selector, {std::ssize(members)}}};
  for (const PcfItems& member : members) group.insert(group.end(), member.begin(), member.end());
  return group;
}

std::vector<PcfSpan> pcf_groups(PcfSpan parameters, int32_t selector) {
  std::vector<PcfSpan> groups;
  while (!parameters.empty()) {
    const PcfSpan item = first_item(parameters);
    if (item.front().type == MQCFT_GROUP && item.front().selector == selector) groups.push_back(item);
    parameters = parameters.subspan(item.size());
  }
  return groups;
}

int32_t pcf_number(PcfSpan parameters, int32_t selector, int32_t if_absent) {
  const auto found = std::ranges::find(parameters, selector, &PcfParameter::selector);
  return found != parameters.end() && found->type == MQCFT_INTEGER
             ? static_cast<int32_t>(found->numbers.front())
             : if_absent;
}

std::string pcf_string(PcfSpan parameters, int32_t selector) {
  const auto found = std::ranges::find(parameters, selector, &PcfParameter::selector);
  return found != parameters.end() && found->type == MQCFT_STRING
             ? std::string(unpadded(found->strings.front()))
             : "";
}

PcfParameter pcf_name(int32_t selector, std::string name) {
  return PcfParameter::text(selector, std::move(name), MQ_OBJECT_NAME_LENGTH);
}

std::optional<RouteTrace> RouteTrace::read(const MQMD& md, const SharedBytes& body) {
  const std::string_view format = bytes_of(md.Format);
  if (format != MQFMT_ADMIN && format != MQFMT_EMBEDDED_PCF && format != MQFMT_RF_HEADER_2)
    return std::nullopt;
  Content content{format_of(md), body};
  while (content.format.name == unpadded(MQFMT_RF_HEADER_2)) {
    const std::optional<ChainedHeader> header = first_header(content.format, content.data.view());
    if (!header) return std::nullopt;
    content = {header->next, content.data.slice(header->length)};
  }
  RouteTrace trace;
  if (content.format.name == unpadded(MQFMT_EMBEDDED_PCF)) {
    const std::optional<ChainedHeader> header = first_header(content.format, content.data.view());
    if (!header || header->length < sizeof(MQEPH)) return std::nullopt;
    trace.user_data = {header->next, content.data.slice(header->length)};
    content.data = content.data.slice(kEmbeddedPcfOffset, header->length - kEmbeddedPcfOffset);
  } else if (content.format.name != unpadded(MQFMT_ADMIN)) {
    return std::nullopt;
  }
  const Charset charset{content.format.ccsid, content.format.encoding};
  (void)decode_pcf(content.data.view().substr(0, sizeof(MQCFH)), charset, trace.pcf);
  if (!tells_of_route(trace.pcf)) return std::nullopt;
  trace.can_be_rewritten = decode_pcf(content.data.view(), charset, trace.pcf).ok() &&
                           format != MQFMT_RF_HEADER_2 &&
                           (md.MsgFlags & (MQMF_SEGMENT | MQMF_LAST_SEGMENT)) == 0;
  return trace;
}

Content RouteTrace::write() const {
  std::string bytes = encode_pcf(pcf);
  if (!user_data)
    return {{std::string(unpadded(MQFMT_ADMIN)), MQENC_NATIVE, kUtf8Ccsid}, SharedBytes(std::move(bytes))};
  std::string whole;
  ByteWriter out(whole, byte_order_of(MQENC_NATIVE));
  out.bytes(MQEPH_STRUC_ID);
  out.i32(MQEPH_VERSION_1);
  out.u32(static_cast<uint32_t>(kEmbeddedPcfOffset + bytes.size()));
  out.i32(user_data->format.encoding);
  out.i32(user_data->format.ccsid);
  out.padded(user_data->format.name, MQ_FORMAT_LENGTH);
  out.i32(MQEPH_NONE);
  out.bytes(bytes);
  out.bytes(user_data->data.view());
  return {{std::string(unpadded(MQFMT_EMBEDDED_PCF)), MQENC_NATIVE, kUtf8Ccsid},
          SharedBytes(std::move(whole))};
}

PcfSpan RouteTrace::controls() const {
  const std::vector<PcfSpan> groups = pcf_groups(pcf.parameters, MQGACF_TRACE_ROUTE);
  return groups.empty() ? PcfSpan() : groups.front();
}

void RouteTrace::count(int32_t selector) {
  for (const PcfParameter& parameter : controls()) {
    if (parameter.selector == selector && parameter.type == MQCFT_INTEGER &&
        parameter.numbers.front() < INT32_MAX)
      ++pcf.parameters[&parameter - pcf.parameters.data()].numbers.front();
  }
}

PcfItems activity_group(const RouteActivity& activity, const MQMD& md, size_t length, PcfSpan controls) {
  std::vector<PcfItems> members{
      {PcfParameter::text(MQCACF_APPL_NAME, activity.application, MQ_APPL_NAME_LENGTH)},
      {PcfParameter::integer(MQIA_APPL_TYPE, activity.application_type)},
      {PcfParameter::text(MQCACF_ACTIVITY_DESC, activity.description)}};
  for (const Operation& operation : activity.operations) {
    std::vector<PcfItems> parts{
        {PcfParameter::integer(MQIACF_OPERATION_TYPE, operation.type)},
        {PcfParameter::text(MQCACF_OPERATION_DATE, format_utc(activity.wall_ms, "%Y-%m-%d"), MQ_DATE_LENGTH)},
        {PcfParameter::text(MQCACF_OPERATION_TIME, format_utc(activity.wall_ms, "%H.%M.%S"), MQ_TIME_LENGTH)},
        pcf_group(MQGACF_MESSAGE, {{PcfParameter::integer(MQIACF_MSG_LENGTH, static_cast<int32_t>(length))},
                                   descriptor_group(md)}),
        {PcfParameter::text(MQCA_Q_MGR_NAME, activity.queue_manager, MQ_Q_MGR_NAME_LENGTH)}};
    for (const PcfParameter& detail : operation.details) parts.push_back({detail});
    members.push_back(pcf_group(MQGACF_OPERATION, parts));
  }
  if (!controls.empty()) members.emplace_back(controls.begin(), controls.end());
  return pcf_group(MQGACF_ACTIVITY, members);
}

}  // namespace tenace
