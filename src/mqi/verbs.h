#pragma once

#include "mqi/completion.h"

// The MQI, with a Completion in place of the last two parameters. exports/ gives these their C and COBOL
// names.
namespace tenace {

Completion mq_conn(const char* queue_manager, MQHCONN* connection);
Completion mq_connx(const char* queue_manager, void* options, MQHCONN* connection);
Completion mq_disc(MQHCONN* connection);
Completion mq_begin(MQHCONN connection, const void* options);
Completion mq_cmit(MQHCONN connection);
Completion mq_back(MQHCONN connection);
Completion mq_stat(MQHCONN connection, MQLONG type, void* status);

Completion mq_open(MQHCONN connection, void* descriptor, MQLONG options, MQHOBJ* object);
Completion mq_close(MQHCONN connection, MQHOBJ* object, MQLONG options);
Completion mq_inq(MQHCONN connection, MQHOBJ object, MQLONG selector_count, const MQLONG* selectors,
                  MQLONG integer_count, MQLONG* integers, MQLONG character_count, char* characters);
Completion mq_set(MQHCONN connection, MQHOBJ object, MQLONG selector_count, const MQLONG* selectors,
                  MQLONG integer_count, const MQLONG* integers, MQLONG character_count,
                  const char* characters);

Completion mq_put(MQHCONN connection, MQHOBJ object, void* md, void* pmo, MQLONG length, const void* buffer);
Completion mq_put1(MQHCONN connection, void* od, void* md, void* pmo, MQLONG length, const void* buffer);
Completion mq_get(MQHCONN connection, MQHOBJ object, void* md, void* gmo, MQLONG room, void* buffer,
                  MQLONG* length);

Completion mq_cb(MQHCONN connection, MQLONG operation, const void* cbd, MQHOBJ object, const void* md,
                 const void* gmo);
Completion mq_ctl(MQHCONN connection, MQLONG operation, const void* options);

Completion mq_sub(MQHCONN connection, void* sd, MQHOBJ* object, MQHOBJ* subscription);
Completion mq_subrq(MQHCONN connection, MQHOBJ subscription, MQLONG action, void* options);

Completion mq_crtmh(MQHCONN connection, const void* options, MQHMSG* message);
Completion mq_dltmh(MQHCONN connection, MQHMSG* message, const void* options);
Completion mq_setmp(MQHCONN connection, MQHMSG message, const void* options, const void* name, void* pd,
                    MQLONG type, MQLONG length, const void* value);
Completion mq_inqmp(MQHCONN connection, MQHMSG message, void* options, const void* name, void* pd,
                    MQLONG* type, MQLONG room, void* value, MQLONG* length);
Completion mq_dltmp(MQHCONN connection, MQHMSG message, const void* options, const void* name);
Completion mq_bufmh(MQHCONN connection, MQHMSG message, const void* options, void* md, MQLONG length,
                    void* buffer, MQLONG* data_length);
Completion mq_mhbuf(MQHCONN connection, MQHMSG message, const void* options, const void* name, void* md,
                    MQLONG room, void* buffer, MQLONG* data_length);

}  // namespace tenace
