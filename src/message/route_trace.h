#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "message/parts.h"
#include "message/pcf.h"

// Trace-route messages, and the activities that are recorded for them and for messages with MQRO_ACTIVITY.
namespace tenace {

// Parameters in the order of PCF: a group, then its members.
using PcfItems = std::vector<PcfParameter>;
using PcfSpan = std::span<const PcfParameter>;

// Each of `members` is one parameter, or one whole group.
PcfItems pcf_group(int32_t selector, const std::vector<PcfItems>& members);
// Those of the outermost groups that have this selector, each with all that it holds.
std::vector<PcfSpan> pcf_groups(PcfSpan parameters, int32_t selector);
// Of the first parameter with that selector, at any depth.
int32_t pcf_number(PcfSpan parameters, int32_t selector, int32_t if_absent = 0);
std::string pcf_string(PcfSpan parameters, int32_t selector);

// The PCF of a trace-route message, of its reply or of an activity report.
struct RouteTrace {
  PcfMessage pcf;
  // If not, `pcf` has only what could be read, or lies behind other headers.
  bool can_be_rewritten = false;
  std::optional<Content> user_data;  // What follows an MQEPH.

  // None if the message is none of those. It looks at the format first, and so is quick for all others.
  static std::optional<RouteTrace> read(const MQMD& md, const SharedBytes& body);
  // As MQADMIN, or with user data as MQHEPCF.
  Content write() const;

  bool is_request() const { return pcf.type == MQCFT_TRACE_ROUTE; }
  // The message's own TraceRoute group; empty if it has none.
  PcfSpan controls() const;
  // Adds one to that counter of controls(), if it is there.
  void count(int32_t selector);
};

PcfParameter pcf_name(int32_t selector, std::string name);  // Padded as an object's name.

// One step of an activity, such as a get or a send.
struct Operation {
  int32_t type = MQOPER_UNKNOWN;
  PcfItems details;  // No groups.
};

struct RouteActivity {
  std::string application;
  int32_t application_type = MQAT_QMGR;
  std::string description;
  std::string queue_manager;
  int64_t wall_ms = 0;
  std::vector<Operation> operations;
};

// An Activity group. `controls` is the TraceRoute group as it stands afterwards, or empty.
PcfItems activity_group(const RouteActivity& activity, const MQMD& md, size_t length, PcfSpan controls);

}  // namespace tenace
