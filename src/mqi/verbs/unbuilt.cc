#include "mqi/verbs.h"

namespace tenace {

Completion mq_sub(MQHCONN, void*, MQHOBJ*, MQHOBJ*) { return Error{MQRC_FUNCTION_NOT_SUPPORTED}; }
Completion mq_subrq(MQHCONN, MQHOBJ, MQLONG, void*) { return Error{MQRC_FUNCTION_NOT_SUPPORTED}; }

Completion mq_crtmh(MQHCONN, const void*, MQHMSG*) { return Error{MQRC_FUNCTION_NOT_SUPPORTED}; }
Completion mq_dltmh(MQHCONN, MQHMSG*, const void*) { return Error{MQRC_FUNCTION_NOT_SUPPORTED}; }
Completion mq_setmp(MQHCONN, MQHMSG, const void*, const void*, void*, MQLONG, MQLONG, const void*) {
  return Error{MQRC_FUNCTION_NOT_SUPPORTED};
}
Completion mq_inqmp(MQHCONN, MQHMSG, void*, const void*, void*, MQLONG*, MQLONG, void*, MQLONG*) {
  return Error{MQRC_FUNCTION_NOT_SUPPORTED};
}
Completion mq_dltmp(MQHCONN, MQHMSG, const void*, const void*) { return Error{MQRC_FUNCTION_NOT_SUPPORTED}; }
Completion mq_bufmh(MQHCONN, MQHMSG, const void*, void*, MQLONG, void*, MQLONG*) {
  return Error{MQRC_FUNCTION_NOT_SUPPORTED};
}
Completion mq_mhbuf(MQHCONN, MQHMSG, const void*, const void*, void*, MQLONG, void*, MQLONG*) {
  return Error{MQRC_FUNCTION_NOT_SUPPORTED};
}

}  // namespace tenace
