// A trace-route message as a channel meets it. The first byte chooses between MQADMIN and MQHEPCF.
#include "base/text.h"
#include "fuzz/targets.h"
#include "message/route_trace.h"

namespace tenace::fuzz {

void fuzz_route_trace(std::string_view input) {
  if (input.empty()) return;
  MQMD md = default_descriptor();
  md.CodedCharSetId = kUtf8Ccsid;
  set_field(md.Format, input.front() == 'E' ? MQFMT_EMBEDDED_PCF : MQFMT_ADMIN);
  std::optional<RouteTrace> trace = RouteTrace::read(md, SharedBytes(std::string(input.substr(1))));
  if (!trace) return;
  trace->count(MQIACF_RECORDED_ACTIVITIES);
  const PcfItems activity =
      activity_group({.operations = {{MQOPER_GET}}}, md, input.size(), trace->controls());
  TENACE_CHECK(pcf_groups(activity, MQGACF_ACTIVITY).size() == 1);
  if (!trace->can_be_rewritten) return;
  const Content written = trace->write();
  set_format(md, written.format);
  const std::optional<RouteTrace> again = RouteTrace::read(md, written.data);
  TENACE_CHECK(again && again->pcf.parameters.size() == trace->pcf.parameters.size());
}

std::vector<std::string> route_trace_seeds() {
  RouteTrace trace{
      .pcf = {.type = MQCFT_TRACE_ROUTE,
              .parameters =
                  pcf_group(MQGACF_TRACE_ROUTE, {{PcfParameter::integer(MQIACF_RECORDED_ACTIVITIES, 1)}})}};
  const std::string plain = "A" + std::string(trace.write().data.view());
  trace.user_data = Content{{"MQSTR"}, SharedBytes(std::string("text"))};
  return {plain, "E" + std::string(trace.write().data.view())};
}

}  // namespace tenace::fuzz
