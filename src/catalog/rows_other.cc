#include "catalog/attribute_rows.h"

namespace tenace::rows {
namespace {

constexpr Kinds kCreated = kQmgr | kQlocal | kQmodel | kSub;

constexpr Word kApplicationTypes[] = {{"UNIX", MQAT_UNIX},
                                      {"DEF", MQAT_DEFAULT},
                                      {"CICS", MQAT_CICS},
                                      {"DOS", MQAT_DOS},
                                      {"IMS", MQAT_IMS},
                                      {"MVS", MQAT_MVS},
                                      {"NOTESAGENT", MQAT_NOTES_AGENT},
                                      {"NSK", MQAT_NSK},
                                      {"OS2", MQAT_OS2},
                                      {"OS400", MQAT_OS400},
                                      {"VMS", MQAT_VMS},
                                      {"WLM", MQAT_WLM},
                                      {"WINDOWS", MQAT_WINDOWS},
                                      {"WINDOWSNT", MQAT_WINDOWS_NT}};
constexpr Word kServiceTypes[] = {{"COMMAND", MQSVC_TYPE_COMMAND}, {"SERVER", MQSVC_TYPE_SERVER}};

constexpr Row kOtherRows[] = {
    text("ALTDATE", MQCA_ALTERATION_DATE, ~(kPolicy | kAuthrec | kUser), MQ_DATE_LENGTH).read_only(),
    text("ALTTIME", MQCA_ALTERATION_TIME, ~(kPolicy | kAuthrec | kUser), MQ_TIME_LENGTH).read_only(),
    text("CRDATE", MQCA_CREATION_DATE, kCreated, MQ_DATE_LENGTH).read_only(),
    text("CRTIME", MQCA_CREATION_TIME, kCreated, MQ_TIME_LENGTH).read_only(),
    text("CUSTOM", MQCA_CUSTOM, kQmgr | kChlauth, 128).no_effect(),
    text("CUSTOM", MQCA_CUSTOM, kQueues | kTopic, 128),  // It can hold CAPEXPRY.

    object_name("NAMELIST", MQCA_NAMELIST_NAME, kNamelist).is_name(),
    text("DESCR", MQCA_NAMELIST_DESC, kNamelist, 64),
    count("NAMCOUNT", MQIA_NAME_COUNT, kNamelist).read_only(),
    object_name("NAMES", MQCA_NAMES, kNamelist).list_of(MQNC_MAX_NAMELIST_NAME_COUNT),

    object_name("PROCESS", MQCA_PROCESS_NAME, kProcess).is_name(),
    text("APPLICID", MQCA_APPL_ID, kProcess, 256),
    count("APPLTYPE", MQIA_APPL_TYPE, kProcess, MQAT_UNIX).or_words(kApplicationTypes),
    text("DESCR", MQCA_PROCESS_DESC, kProcess, 64),
    text("ENVRDATA", MQCA_ENV_DATA, kProcess, 128),
    text("USERDATA", MQCA_USER_DATA, kProcess, 128),

    object_name("SERVICE", MQCA_SERVICE_NAME, kService).is_name(),
    choice("CONTROL", MQIA_SERVICE_CONTROL, kService, kStartControl),
    text("DESCR", MQCA_SERVICE_DESC, kService, 64),
    choice("SERVTYPE", MQIA_SERVICE_TYPE, kService, kServiceTypes),
    text("STARTARG", MQCA_SERVICE_START_ARGS, kService, 255),
    text("STARTCMD", MQCA_SERVICE_START_COMMAND, kService, 255),
    text("STDERR", MQCA_STDERR_DESTINATION, kService, 255),
    text("STDOUT", MQCA_STDOUT_DESTINATION, kService, 255),
    text("STOPARG", MQCA_SERVICE_STOP_ARGS, kService, 255),
    text("STOPCMD", MQCA_SERVICE_STOP_COMMAND, kService, 255),
};

}  // namespace

std::span<const Row> other_rows() { return kOtherRows; }

}  // namespace tenace::rows
