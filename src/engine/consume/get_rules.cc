#include "engine/consume/get_rules.h"

#include "engine/common/options.h"

namespace tenace::core {
namespace {

constexpr int32_t kGetSyncpoint = MQGMO_SYNCPOINT | MQGMO_NO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT;
constexpr int32_t kGetMarking = MQGMO_MARK_BROWSE_HANDLE | MQGMO_MARK_BROWSE_CO_OP |
                                MQGMO_UNMARK_BROWSE_HANDLE | MQGMO_UNMARK_BROWSE_CO_OP;
constexpr int32_t kGetProperties = MQGMO_PROPERTIES_FORCE_MQRFH2 | MQGMO_NO_PROPERTIES |
                                   MQGMO_PROPERTIES_IN_HANDLE | MQGMO_PROPERTIES_COMPATIBILITY;
constexpr int32_t kGetKnown = kGetSyncpoint | kGetMarking | kGetProperties | kBrowseOptions | MQGMO_WAIT |
                              MQGMO_FAIL_IF_QUIESCING | MQGMO_MSG_UNDER_CURSOR | MQGMO_LOCK | MQGMO_UNLOCK |
                              MQGMO_ACCEPT_TRUNCATED_MSG | MQGMO_CONVERT | MQGMO_LOGICAL_ORDER |
                              MQGMO_COMPLETE_MSG | MQGMO_ALL_MSGS_AVAILABLE | MQGMO_ALL_SEGMENTS_AVAILABLE |
                              MQGMO_UNMARKED_BROWSE_MSG;
constexpr int32_t kMatchKnown = MQMO_MATCH_MSG_ID | MQMO_MATCH_CORREL_ID | MQMO_MATCH_GROUP_ID |
                                MQMO_MATCH_MSG_SEQ_NUMBER | MQMO_MATCH_OFFSET | MQMO_MATCH_MSG_TOKEN;

const char* get_option_fault(int32_t options, int32_t open_options) {
  const auto has = [&](int32_t set) { return (options & set) != 0; };
  const bool browses = has(kBrowseOptions);
  if ((options & ~kGetKnown) != 0) return "an unknown option is set, or one that only z/OS has";
  if (has_several(options, kGetSyncpoint)) return "only one syncpoint option can be given";
  if (has_several(options, kBrowseOptions | MQGMO_MSG_UNDER_CURSOR))
    return "only one browse or cursor option can be given";
  if (has_several(options, kGetProperties)) return "only one properties option can be given";
  if (has_several(options, kGetMarking)) return "only one option that marks or unmarks can be given";
  if (browses && has(MQGMO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT)) {
    return "a browse cannot be under syncpoint";
  }
  if (!browses && has(MQGMO_LOCK | kGetMarking | MQGMO_UNMARKED_BROWSE_MSG)) {
    return "locking and marking need a browse option";
  }
  if (has(MQGMO_UNLOCK) && (options & ~(MQGMO_UNLOCK | MQGMO_NO_SYNCPOINT | kGetProperties)) != 0) {
    return "MQGMO_UNLOCK stands alone";
  }
  if (has(MQGMO_MARK_BROWSE_CO_OP | MQGMO_UNMARK_BROWSE_CO_OP) && (open_options & MQOO_CO_OP) == 0) {
    return "a cooperative mark needs MQOO_CO_OP at the open";
  }
  return nullptr;
}

}  // namespace

Status check_get_options(int32_t open_options, const GetRequest& request) {
  const int32_t options = request.options;
  if (const char* fault = get_option_fault(options, open_options)) {
    return Error{MQRC_OPTIONS_ERROR, std::string("the get options are not valid: ") + fault};
  }
  if ((request.match_options & ~kMatchKnown) != 0) {
    return Error{MQRC_MATCH_OPTIONS_ERROR, "MatchOptions holds a value that is not an MQMO_* option"};
  }
  if ((options & MQGMO_WAIT) != 0 && request.wait_ms < MQWI_UNLIMITED) {
    return Error{MQRC_WAIT_INTERVAL_ERROR, "WaitInterval is negative, and not MQWI_UNLIMITED"};
  }
  const bool only_looks = (options & (kBrowseOptions | MQGMO_UNLOCK)) != 0;
  if ((only_looks || (options & MQGMO_MSG_UNDER_CURSOR) != 0) && (open_options & MQOO_BROWSE) == 0) {
    return Error{MQRC_NOT_OPEN_FOR_BROWSE, "the queue was not opened with MQOO_BROWSE"};
  }
  if (!only_looks && (open_options & kInputOptions) == 0) {
    return Error{MQRC_NOT_OPEN_FOR_INPUT, "the queue was not opened with an MQOO_INPUT_* option"};
  }
  return {};
}

Status check_logical_get(const GroupProgress& progress, int32_t options) {
  const GroupProgress::Call* last = progress.last();
  if ((options & MQGMO_LOGICAL_ORDER) == 0 || last == nullptr) return {};
  if ((options & MQGMO_COMPLETE_MSG) != 0 && !last->place.ends_message()) {
    return Error{MQRC_INCOMPLETE_MSG, "the handle is part way through a segmented message"};
  }
  if ((options & (kBrowseOptions | MQGMO_SYNCPOINT_IF_PERSISTENT)) == 0 &&
      last->syncpoint != ((options & MQGMO_SYNCPOINT) != 0)) {
    return Error{MQRC_INCONSISTENT_UOW, "all of a group is got under syncpoint, or none of it"};
  }
  return {};
}

}  // namespace tenace::core
