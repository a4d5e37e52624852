#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "auth/rights.h"
#include "catalog/attributes.h"

// Rights and object types as MQSC, PCF and setmqaut name them.
namespace tenace {

// With MQAUTH_* values, in the order of display.
inline constexpr Word kAuthorityWords[] = {{"ALTUSR", MQAUTH_ALT_USER_AUTHORITY},
                                           {"BROWSE", MQAUTH_BROWSE},
                                           {"CHG", MQAUTH_CHANGE},
                                           {"CLR", MQAUTH_CLEAR},
                                           {"CONNECT", MQAUTH_CONNECT},
                                           {"CRT", MQAUTH_CREATE},
                                           {"DLT", MQAUTH_DELETE},
                                           {"DSP", MQAUTH_DISPLAY},
                                           {"GET", MQAUTH_INPUT},
                                           {"INQ", MQAUTH_INQUIRE},
                                           {"PUT", MQAUTH_OUTPUT},
                                           {"PASSALL", MQAUTH_PASS_ALL_CONTEXT},
                                           {"PASSID", MQAUTH_PASS_IDENTITY_CONTEXT},
                                           {"SET", MQAUTH_SET},
                                           {"SETALL", MQAUTH_SET_ALL_CONTEXT},
                                           {"SETID", MQAUTH_SET_IDENTITY_CONTEXT},
                                           {"CTRL", MQAUTH_CONTROL},
                                           {"CTRLX", MQAUTH_CONTROL_EXTENDED},
                                           {"PUB", MQAUTH_PUBLISH},
                                           {"SUB", MQAUTH_SUBSCRIBE},
                                           {"RESUME", MQAUTH_RESUME},
                                           {"SYSTEM", MQAUTH_SYSTEM},
                                           {"NONE", MQAUTH_NONE},
                                           {"ALL", MQAUTH_ALL},
                                           {"ALLADM", MQAUTH_ALL_ADMIN},
                                           {"ALLMQI", MQAUTH_ALL_MQI}};

// With MQOT_* values.
inline constexpr Word kAuthorityObjectTypes[] = {
    {"AUTHINFO", MQOT_AUTH_INFO},        {"CHANNEL", MQOT_CHANNEL},   {"CLNTCONN", MQOT_CLNTCONN_CHANNEL},
    {"COMMINFO", MQOT_COMM_INFO},        {"LISTENER", MQOT_LISTENER}, {"NAMELIST", MQOT_NAMELIST},
    {"PROCESS", MQOT_PROCESS},           {"QUEUE", MQOT_Q},           {"QMGR", MQOT_Q_MGR},
    {"RQMNAME", MQOT_REMOTE_Q_MGR_NAME}, {"SERVICE", MQOT_SERVICE},   {"TOPIC", MQOT_TOPIC}};

// MQOT_NONE for a type that has no authority records of its own.
int32_t authority_type_of(ObjectType type);
std::string_view authority_type_word(int32_t authority_type);

// The Right bits for MQAUTH_* values. ALL, ALLADM and ALLMQI give those that the type has, CRT aside. Fails
// with 3171 for a single right that it does not have.
Result<uint32_t> rights_from(const std::vector<int32_t>& authorities, int32_t authority_type);
// MQAUTH_* values; MQAUTH_NONE for no rights.
std::vector<int32_t> authorities_from(uint32_t rights);
// "GET,PUT".
std::string rights_text(uint32_t rights);

}  // namespace tenace
