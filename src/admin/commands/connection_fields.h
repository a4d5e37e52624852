#pragma once

#include "admin/handlers.h"
#include "engine/status.h"

// What DISPLAY QSTATUS TYPE(HANDLE) and DISPLAY CONN both say about an application.
namespace tenace::admin {

inline constexpr Word kApplicationRoles[] = {{"USER", MQAT_USER}, {"SYSTEM", MQAT_QMGR}};
inline constexpr Word kHandleStates[] = {{"INACTIVE", MQHSTATE_INACTIVE}, {"ACTIVE", MQHSTATE_ACTIVE}};
inline constexpr Word kWorkTypes[] = {{"QMGR", MQUOWT_Q_MGR}, {"XA", MQUOWT_XA}};
// Callbacks run in the client library, so the queue manager does not know their state.
inline constexpr Word kAsynchronousStates[] = {{"NONE", MQAS_NONE}};

// MQSC shows these two as text, and PCF as bytes.
inline constexpr Selector kExternalUnitText = -4;
inline constexpr Selector kOwnUnitText = -5;

// With the ids of its unit of work.
void add_application_fields(RecordBuilder& record, const ConnectionStatus& connection);

// Fills the listing with a call of `add` for each connection that there is now.
Scan list_connections(const Request& request, Listing listing,
                      void (*add)(const Request&, const ConnectionStatus&, Listing&), Error if_empty);

}  // namespace tenace::admin
