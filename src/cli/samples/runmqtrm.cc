#include <sys/wait.h>

#include <cstdio>
#include <cstdlib>

#include "base/clock.h"
#include "base/reason.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages/dead_letters.h"
#include "cli/support/output.h"
#include "message/dead_letter.h"
#include "mqi/connection/client.h"

namespace tenace {
namespace {

constexpr int kMonitorInterruptedExit = 10;
constexpr int kMonitorNotRunExit = 20;

std::string quoted_for_shell(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c == '\0' ? ' ' : c);
  return quoted + "'";
}

// APPLICID and ENVRDATA are the administrator's shell text. The MQTMC2 between them is always one argument.
std::string trigger_command(const MQTM& trigger, const std::string& queue_manager) {
  MQTMC2 argument = {MQTMC2_DEFAULT};
  set_field(argument.QName, field_text(trigger.QName));
  set_field(argument.ProcessName, field_text(trigger.ProcessName));
  set_field(argument.TriggerData, field_text(trigger.TriggerData));
  set_field(argument.ApplId, field_text(trigger.ApplId));
  set_field(argument.EnvData, field_text(trigger.EnvData));
  set_field(argument.UserData, field_text(trigger.UserData));
  set_field(argument.QMgrName, queue_manager);
  return std::string(field_text(trigger.ApplId)) + " " + quoted_for_shell(bytes_of(argument)) + " " +
         std::string(field_text(trigger.EnvData));
}

// The reason of a failure is the MQFB_* value for the dead-letter header.
Status start_triggered_program(const GetCall& message, const std::string& queue_manager) {
  MQTM trigger;
  ByteReader in(message.data.view());
  in.copy_to(&trigger, sizeof trigger);
  if (!in.ok() || bytes_of(trigger.StrucId) != MQTM_STRUC_ID || trigger.Version != MQTM_VERSION_1) {
    return Error{MQFB_TM_ERROR, "The message is not a trigger message."};
  }
  if (trigger.ApplType != MQAT_UNIX) {
    return Error{MQFB_APPL_TYPE_ERROR, "The process is not of APPLTYPE(UNIX)."};
  }
  const std::string command = trigger_command(trigger, queue_manager);
  print_line(printable(command));
  std::fflush(stdout);
  const int status = std::system(command.c_str());
  if (status != 0) {
    return Error{MQFB_APPL_CANNOT_BE_STARTED,
                 "The program ended with status " +
                     std::to_string(WIFEXITED(status) ? WEXITSTATUS(status) : status) + "."};
  }
  print_line("End of application trigger.");
  return {};
}

Status dead_letter_trigger(Client& client, const std::string& queue, const GetCall& message, Reason reason) {
  TENACE_ASSIGN(const std::string dead_letter_queue, inquire_dead_letter_queue(client));
  const WrappedDeadLetter wrapped = wrap_dead_letter(
      {reason, queue, client.queue_manager(), "RUNMQTRM", MQAT_UNIX, message.md, message.data},
      system_clock().wall_ms());
  Put1Call put;
  set_field(put.object.od.ObjectName, dead_letter_queue);
  put.md = wrapped.md;
  put.md.Report = MQRO_NONE;  // Its reports would be put with this monitor's rights.
  put.pmo.Options = MQPMO_SYNCPOINT;
  put.data = wrapped.body;
  return client.call(put);
}

Status monitor_triggers(Client& client, const std::string& queue, MQHOBJ handle) {
  for (;;) {
    print_line("Waiting for a trigger message");
    std::fflush(stdout);
    GetCall get;
    get.handle = handle;
    get.gmo.Options = MQGMO_WAIT | MQGMO_SYNCPOINT_IF_PERSISTENT | MQGMO_FAIL_IF_QUIESCING | MQGMO_CONVERT;
    get.gmo.WaitInterval = MQWI_UNLIMITED;
    get.length = client.max_message_bytes();
    TENACE_TRY(client.call(get));
    const Status started = start_triggered_program(get, client.queue_manager());
    if (!started.ok()) {
      const Status kept = dead_letter_trigger(client, queue, get, started.reason());
      if (!kept.ok() && get.md.Persistence == MQPER_PERSISTENT) {
        print_error(started.error().text +
                    " The message is persistent, and stays on the queue: " + kept.error().text);
        return kept;
      }
      print_error(started.error().text + (kept.ok() ? " The message is on the dead-letter queue."
                                                    : " The message is dropped: " + kept.error().text));
    }
    TENACE_TRY(client.commit());
  }
}

}  // namespace

int run_runmqtrm(Arguments& arguments) {
  ConnectTarget target;
  std::string queue = "SYSTEM.DEFAULT.INITIATION.QUEUE";
  arguments.option("-m", "QMGR", target.queue_manager, "The queue manager, if not the default one");
  arguments.option("-q", "QUEUE", queue, "The initiation queue, if not " + queue);
  arguments.footer(
      "For each trigger message, runs the process's APPLICID in a shell, with an MQTMC2 as its argument and\n"
      "ENVRDATA after it, and waits for it. An ENVRDATA of '&' runs it in the background.");
  if (const auto exit_code = arguments.parse()) return *exit_code;

  Result<Client> client = Client::connect(target);
  const Result<MQHOBJ> handle =
      client.ok() ? client->open(queue, MQOO_INPUT_AS_Q_DEF | MQOO_FAIL_IF_QUIESCING) : client.error();
  if (!handle.ok()) {
    print_error("runmqtrm: " + describe_reason(handle.reason()) + ": " + handle.error().text);
    return kMonitorNotRunExit;
  }
  print_line("Trigger monitor started.");
  const Status ended = monitor_triggers(*client, queue, *handle);
  print_line("Trigger monitor ended: " + describe_reason(ended.reason()));
  return ended.reason() == MQRC_Q_MGR_QUIESCING ? 0 : kMonitorInterruptedExit;
}

}  // namespace tenace
