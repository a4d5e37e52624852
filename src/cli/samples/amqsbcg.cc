#include <cstring>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/samples/sample_support.h"

namespace tenace {
namespace {

// By the number of the third argument.
constexpr MQLONG kPropertyChoices[] = {MQGMO_PROPERTIES_AS_Q_DEF, MQGMO_PROPERTIES_IN_HANDLE,
                                       MQGMO_NO_PROPERTIES, MQGMO_PROPERTIES_FORCE_MQRFH2,
                                       MQGMO_PROPERTIES_COMPATIBILITY};

template <size_t Width>
std::string shown_field(const char (&field)[Width]) {
  return printable({field, strnlen(field, Width)});
}

std::string shown_bytes(std::string_view bytes) { return to_upper(to_hex(bytes)); }

void print_descriptor(const MQMD& md) {
  print("****Message descriptor****\n\n");
  print(fmt::format("  StrucId  : '{}'  Version : {}\n", shown_field(md.StrucId), md.Version));
  print(fmt::format("  Report   : {}  MsgType : {}\n", md.Report, md.MsgType));
  print(fmt::format("  Expiry   : {}  Feedback : {}\n", md.Expiry, md.Feedback));
  print(fmt::format("  Encoding : {}  CodedCharSetId : {}\n", md.Encoding, md.CodedCharSetId));
  print(fmt::format("  Format : '{}'\n", shown_field(md.Format)));
  print(fmt::format("  Priority : {}  Persistence : {}\n", md.Priority, md.Persistence));
  print(fmt::format("  MsgId : X'{}'\n", shown_bytes(bytes_of(md.MsgId))));
  print(fmt::format("  CorrelId : X'{}'\n", shown_bytes(bytes_of(md.CorrelId))));
  print(fmt::format("  BackoutCount : {}\n", md.BackoutCount));
  print(fmt::format("  ReplyToQ       : '{}'\n", shown_field(md.ReplyToQ)));
  print(fmt::format("  ReplyToQMgr    : '{}'\n", shown_field(md.ReplyToQMgr)));
  print(fmt::format("  ** Identity Context\n  UserIdentifier : '{}'\n", shown_field(md.UserIdentifier)));
  print(fmt::format("  AccountingToken : \n   X'{}'\n", shown_bytes(bytes_of(md.AccountingToken))));
  print(fmt::format("  ApplIdentityData : '{}'\n", shown_field(md.ApplIdentityData)));
  print(fmt::format("  ** Origin Context\n  PutApplType    : '{}'\n", md.PutApplType));
  print(fmt::format("  PutApplName    : '{}'\n", shown_field(md.PutApplName)));
  print(fmt::format("  PutDate  : '{}'    PutTime  : '{}'\n", shown_field(md.PutDate),
                    shown_field(md.PutTime)));
  print(fmt::format("  ApplOriginData : '{}'\n\n", shown_field(md.ApplOriginData)));
  print(fmt::format("  GroupId : X'{}'\n", shown_bytes(bytes_of(md.GroupId))));
  print(fmt::format("  MsgSeqNumber   : '{}'\n  Offset         : '{}'\n", md.MsgSeqNumber, md.Offset));
  print(fmt::format("  MsgFlags       : '{}'\n  OriginalLength : '{}'\n", md.MsgFlags, md.OriginalLength));
}

void print_properties(MQHCONN connection, MQHMSG message) {
  print(" \n****Message properties****\n\n");
  std::string name(MQ_MAX_PROPERTY_NAME_LENGTH, '\0');
  std::string value;
  MQIMPO impo = {MQIMPO_DEFAULT};
  impo.ReturnedName.VSPtr = name.data();
  impo.ReturnedName.VSBufSize = MQ_MAX_PROPERTY_NAME_LENGTH;
  const MQCHARV every = {MQPROP_INQUIRE_ALL};
  MQPD pd = {MQPD_DEFAULT};
  const auto inquire = [&](MQLONG options, MQLONG& type, MQLONG& length) {
    impo.Options = options | MQIMPO_CONVERT_TYPE;
    return mq_inqmp(connection, message, &impo, &every, &pd, &type, static_cast<MQLONG>(value.size()),
                    value.data(), &length);
  };
  MQLONG type = MQTYPE_AS_SET, length = 0;
  size_t count = 0;
  for (; inquire(MQIMPO_QUERY_LENGTH | (count == 0 ? MQIMPO_INQ_FIRST : MQIMPO_INQ_NEXT), type, length).ok();
       ++count) {
    constexpr size_t kLongestNumberText = 32;
    const MQLONG own_type = type;
    if (type != MQTYPE_BYTE_STRING && type != MQTYPE_NULL) type = MQTYPE_STRING;
    value.resize(static_cast<size_t>(length) + kLongestNumberText);
    const std::string text =
        inquire(MQIMPO_INQ_PROP_UNDER_CURSOR, type, length).ok() ? value.substr(0, length) : "";
    const std::string shown = own_type == MQTYPE_STRING        ? "'" + printable(text) + "'"
                              : own_type == MQTYPE_BYTE_STRING ? "X'" + shown_bytes(text) + "'"
                              : own_type == MQTYPE_NULL        ? "NULL"
                                                               : to_upper(text);
    print_line("  " + printable(name.substr(0, impo.ReturnedName.VSLength)) + " : " + shown);
    type = MQTYPE_AS_SET;
  }
  if (count == 0) print_line("  None");
}

void print_dump(std::string_view data, MQLONG length) {
  constexpr size_t kRowBytes = 16;
  print(fmt::format(" \n****   Message      ****\n \n length - {} of {} bytes\n \n", data.size(), length));
  for (size_t offset = 0; offset < data.size(); offset += kRowBytes) {
    const std::string_view row = data.substr(offset, kRowBytes);
    std::string digits, text;
    for (size_t i = 0; i < row.size(); i += 2) digits += shown_bytes(row.substr(i, 2)) + " ";
    for (const char byte : row) text += byte >= ' ' && byte <= '~' ? byte : '.';
    print(fmt::format("{:08X}:  {:<50}'{:<16}'\n", offset, digits, text));
  }
}

CallResult report_browser(const std::string& verb, CallResult completion) {
  if (completion.ok()) return completion;
  print(fmt::format(" {} failed with CompCode:{}, Reason:{}\n", verb, completion.code, completion.reason));
  if (!completion.text.empty()) print_error(completion.text);
  return completion;
}

CallResult dump_messages(MQHCONN connection, MQHOBJ queue, MQLONG property_option) {
  constexpr MQLONG kBufferBytes = 65536;
  MQGMO gmo = {MQGMO_DEFAULT};
  gmo.Version = MQGMO_VERSION_4;
  gmo.MatchOptions = MQMO_NONE;
  gmo.Options = MQGMO_BROWSE_NEXT | MQGMO_ACCEPT_TRUNCATED_MSG | MQGMO_FAIL_IF_QUIESCING | property_option;
  if (property_option == MQGMO_PROPERTIES_IN_HANDLE) {
    const MQCMHO cmho = {MQCMHO_DEFAULT};
    TENACE_TRY(report_browser("MQCRTMH", mq_crtmh(connection, &cmho, &gmo.MsgHandle)));
  }
  std::string buffer(kBufferBytes, '\0');
  for (int64_t number = 1;; ++number) {
    MQMD md = default_descriptor();
    MQLONG length = 0;
    const CallResult got = mq_get(connection, queue, &md, &gmo, kBufferBytes, buffer.data(), &length);
    if (got.reason == MQRC_NO_MSG_AVAILABLE) break;
    TENACE_TRY(report_browser("MQGET " + std::to_string(number) + ",", got));
    print(fmt::format(" \n \n MQGET of message number {}, CompCode:{} Reason:{}\n", number, got.code,
                      got.reason));
    print_descriptor(md);
    if (gmo.MsgHandle != MQHM_NONE) print_properties(connection, gmo.MsgHandle);
    print_dump(std::string_view(buffer).substr(0, static_cast<size_t>(gmo.ReturnedLength)), length);
  }
  print(" \n \n \n No more messages \n");
  return {};
}

}  // namespace

int run_amqsbcg(Arguments& arguments) {
  constexpr int kUsageExit = 4;
  SampleArguments given;
  const auto exit_code = given.parse(
      arguments, "Properties: 0 as the queue says, 1 listed, 2 none, 3 in an MQRFH2, 4 compatibility",
      kUsageExit);
  if (exit_code) return *exit_code;
  const auto choice = static_cast<size_t>(given.number(0, "", 0));
  if (choice >= std::size(kPropertyChoices))
    return arguments.reject("the property option is a number from 0 to 4");
  print("\nAMQSBCG0 - starts here\n**********************\n");
  MQHCONN connection = MQHC_UNUSABLE_HCONN;
  if (!report_browser("MQCONNX", connect_sample(arguments, given.queue_manager, connection)).ok())
    return MQCC_FAILED;

  MQOD od = {MQOD_DEFAULT};
  set_field(od.ObjectName, given.object);
  print(" \n MQOPEN - '" + given.object + "'\n");
  MQHOBJ queue = MQHO_UNUSABLE_HOBJ;
  CallResult outcome =
      report_browser("MQOPEN", mq_open(connection, &od, MQOO_BROWSE | MQOO_FAIL_IF_QUIESCING, &queue));
  if (outcome.ok()) {
    outcome = dump_messages(connection, queue, kPropertyChoices[choice]);
    print_line(" MQCLOSE");
    report_browser("MQCLOSE", mq_close(connection, &queue, MQCO_NONE));
  }
  print_line(" MQDISC");
  report_browser("MQDISC", mq_disc(&connection));
  return outcome.ok() ? 0 : MQCC_FAILED;
}

}  // namespace tenace
