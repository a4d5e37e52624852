#pragma once

#include "admin/handlers.h"
#include "engine/status.h"

// What DISPLAY QSTATUS TYPE(HANDLE) and DISPLAY CONN both say about an application.
namespace tenace::admin {

inline constexpr Word kApplicationRoles[] = {{"USER", MQAT_USER}, {"SYSTEM", MQAT_QMGR}};
inline constexpr Word kHandleStates[] = {{"INACTIVE", MQHSTATE_INACTIVE}, {"ACTIVE", MQHSTATE_ACTIVE}};

inline void add_application_fields(RecordBuilder& record, const ConnectRequest& application) {
  record.add(MQCACF_APPL_TAG, application.application);
  record.add(MQIA_APPL_TYPE, application.internal ? MQAT_QMGR : MQAT_USER);
  record.add(MQCACH_CHANNEL_NAME, application.channel);
  record.add(MQCACH_CONNECTION_NAME, application.address);
  record.add(MQIACF_PROCESS_ID, application.process_id);
  record.add(MQCACF_USER_IDENTIFIER, application.principal.user);
}

// Fills the listing with a call of `add` for each connection that there is now.
Scan list_connections(const Request& request, Listing listing,
                      void (*add)(const Request&, const ConnectionStatus&, Listing&), Error if_empty);

}  // namespace tenace::admin
