#include "mqi/verbs.h"

namespace tenace {

CallResult mq_sub(MQHCONN, void*, MQHOBJ*, MQHOBJ*) { return Error{MQRC_FUNCTION_NOT_SUPPORTED}; }
CallResult mq_subrq(MQHCONN, MQHOBJ, MQLONG, void*) { return Error{MQRC_FUNCTION_NOT_SUPPORTED}; }

CallResult mq_crtmh(MQHCONN, const void*, MQHMSG*) { return Error{MQRC_FUNCTION_NOT_SUPPORTED}; }
CallResult mq_dltmh(MQHCONN, MQHMSG*, const void*) { return Error{MQRC_FUNCTION_NOT_SUPPORTED}; }
CallResult mq_setmp(MQHCONN, MQHMSG, const void*, const void*, void*, MQLONG, MQLONG, const void*) {
  return Error{MQRC_FUNCTION_NOT_SUPPORTED};
}
CallResult mq_inqmp(MQHCONN, MQHMSG, void*, const void*, void*, MQLONG*, MQLONG, void*, MQLONG*) {
  return Error{MQRC_FUNCTION_NOT_SUPPORTED};
}
CallResult mq_dltmp(MQHCONN, MQHMSG, const void*, const void*) { return Error{MQRC_FUNCTION_NOT_SUPPORTED}; }
CallResult mq_bufmh(MQHCONN, MQHMSG, const void*, void*, MQLONG, void*, MQLONG*) {
  return Error{MQRC_FUNCTION_NOT_SUPPORTED};
}
CallResult mq_mhbuf(MQHCONN, MQHMSG, const void*, const void*, void*, MQLONG, void*, MQLONG*) {
  return Error{MQRC_FUNCTION_NOT_SUPPORTED};
}

}  // namespace tenace
