#pragma once

#include "mqi/call_result.h"

// The MQI, with a CallResult in place of the last two parameters. exports/ gives these their C and COBOL
// names.
namespace tenace {

CallResult mq_conn(const char* queue_manager, MQHCONN* connection);
CallResult mq_connx(const char* queue_manager, void* options, MQHCONN* connection);
CallResult mq_disc(MQHCONN* connection);
CallResult mq_begin(MQHCONN connection, const void* options);
CallResult mq_cmit(MQHCONN connection);
CallResult mq_back(MQHCONN connection);
CallResult mq_stat(MQHCONN connection, MQLONG type, void* status);

CallResult mq_open(MQHCONN connection, void* descriptor, MQLONG options, MQHOBJ* object);
CallResult mq_close(MQHCONN connection, MQHOBJ* object, MQLONG options);
CallResult mq_inq(MQHCONN connection, MQHOBJ object, MQLONG selector_count, const MQLONG* selectors,
                  MQLONG integer_count, MQLONG* integers, MQLONG character_count, char* characters);
CallResult mq_set(MQHCONN connection, MQHOBJ object, MQLONG selector_count, const MQLONG* selectors,
                  MQLONG integer_count, const MQLONG* integers, MQLONG character_count,
                  const char* characters);

CallResult mq_put(MQHCONN connection, MQHOBJ object, void* md, void* pmo, MQLONG length, const void* buffer);
CallResult mq_put1(MQHCONN connection, void* od, void* md, void* pmo, MQLONG length, const void* buffer);
CallResult mq_get(MQHCONN connection, MQHOBJ object, void* md, void* gmo, MQLONG room, void* buffer,
                  MQLONG* length);

CallResult mq_cb(MQHCONN connection, MQLONG operation, const void* cbd, MQHOBJ object, const void* md,
                 const void* gmo);
CallResult mq_ctl(MQHCONN connection, MQLONG operation, const void* options);

CallResult mq_sub(MQHCONN connection, void* sd, MQHOBJ* object, MQHOBJ* subscription);
CallResult mq_subrq(MQHCONN connection, MQHOBJ subscription, MQLONG action, void* options);

CallResult mq_crtmh(MQHCONN connection, const void* options, MQHMSG* message);
CallResult mq_dltmh(MQHCONN connection, MQHMSG* message, const void* options);
CallResult mq_setmp(MQHCONN connection, MQHMSG message, const void* options, const void* name, void* pd,
                    MQLONG type, MQLONG length, const void* value);
CallResult mq_inqmp(MQHCONN connection, MQHMSG message, void* options, const void* name, void* pd,
                    MQLONG* type, MQLONG room, void* value, MQLONG* length);
CallResult mq_dltmp(MQHCONN connection, MQHMSG message, const void* options, const void* name);
CallResult mq_bufmh(MQHCONN connection, MQHMSG message, const void* options, void* md, MQLONG length,
                    void* buffer, MQLONG* data_length);
CallResult mq_mhbuf(MQHCONN connection, MQHMSG message, const void* options, const void* name, void* md,
                    MQLONG room, void* buffer, MQLONG* data_length);

}  // namespace tenace
