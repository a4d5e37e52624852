// amqsphac and amqsghac, which show a client riding out a restart or a failover.
#include <cstdio>

#include <fmt/core.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/samples/sample_support.h"
#include "cli/support/stop_signal.h"

namespace tenace {
namespace {

void print_connection_event(MQHCONN, MQMD*, MQGMO*, void*, const MQCBC* event) {
  const std::string what =
      event->Reason == MQRC_RECONNECTING  ? fmt::format("Connection Reconnecting (Reason: {}, Delay: {}ms)",
                                                        event->Reason, event->ReconnectDelay)
      : event->Reason == MQRC_RECONNECTED ? "Connection Reconnected"
      : event->Reason == MQRC_RECONNECT_FAILED ? "Reconnection failed"
                                               : fmt::format("Reason({})", event->Reason);
  print_line(format_utc(system_clock().wall_ms(), "%H:%M:%S") + " : EVENT : " + what);
  std::fflush(stdout);
}

// MQHO_UNUSABLE_HOBJ after a failure, which it has reported.
MQHOBJ open_with_events(MQHCONN connection, const std::string& queue, MQLONG options) {
  MQCBD handler = {MQCBD_DEFAULT};
  handler.CallbackType = MQCBT_EVENT_HANDLER;
  handler.CallbackFunction = reinterpret_cast<MQPTR>(print_connection_event);
  report_sample("MQCB", mq_cb(connection, MQOP_REGISTER, &handler, MQHO_NONE, nullptr, nullptr));
  MQOD od = {MQOD_DEFAULT};
  set_field(od.ObjectName, queue);
  MQHOBJ handle = MQHO_UNUSABLE_HOBJ;
  report_sample("MQOPEN", mq_open(connection, &od, options | MQOO_FAIL_IF_QUIESCING, &handle));
  return handle;
}

void put_numbered_messages(MQHCONN connection, MQHOBJ queue) {
  constexpr int64_t kIntervalMs = 2000;
  for (int64_t number = 1; std::fflush(stdout) == 0;) {
    const std::string text = "Message " + std::to_string(number);
    MQMD md = {MQMD_DEFAULT};
    set_field(md.Format, MQFMT_STRING);
    md.Persistence = MQPER_PERSISTENT;
    MQPMO pmo = {MQPMO_DEFAULT};
    pmo.Options = MQPMO_SYNCPOINT;
    CallResult put = report_sample(
        "MQPUT", mq_put(connection, queue, &md, &pmo, static_cast<MQLONG>(text.size()), text.data()));
    if (put.ok()) put = report_sample("MQCMIT", mq_cmit(connection));
    if (was_cut_by_reconnection(put) && mq_back(connection).ok()) continue;
    if (!put.ok()) return;
    print_line("message <" + text + ">");
    ++number;
    std::fflush(stdout);
    pause_unless_stopped(kIntervalMs);
  }
}

}  // namespace

int run_amqsphac(Arguments& arguments) {
  arguments.footer("As a client that reconnects, puts a numbered, persistent message every 2 seconds.");
  return run_sample(arguments, {.title = "AMQSPHAC", .connect_options = MQCNO_RECONNECT},
                    [](MQHCONN connection, SampleArguments& given) {
                      print_line("target queue is " + given.object);
                      const MQHOBJ queue = open_with_events(connection, given.object, MQOO_OUTPUT);
                      if (queue != MQHO_UNUSABLE_HOBJ) put_numbered_messages(connection, queue);
                    });
}

int run_amqsghac(Arguments& arguments) {
  arguments.footer("As a client that reconnects, takes messages off the queue and prints them.");
  return run_sample(arguments, {.title = "AMQSGHAC", .connect_options = MQCNO_RECONNECT},
                    [](MQHCONN connection, SampleArguments& given) {
                      const MQHOBJ queue = open_with_events(connection, given.object, MQOO_INPUT_AS_Q_DEF);
                      if (queue != MQHO_UNUSABLE_HOBJ) get_sample_messages(connection, queue, MQWI_UNLIMITED);
                    });
}

}  // namespace tenace
