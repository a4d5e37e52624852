#include <cstdio>

#include <fmt/core.h>

#include "admin/mqsc/mqsc_values.h"
#include "cli/administration/mqsc_link.h"
#include "cli/commands.h"

namespace tenace {
namespace {

constexpr int kDumpFailed = 20;

// The OBJTYPE list for dmpmqcfg's -t and -x.
std::string dumped_types(const std::string& type, const std::string& records) {
  std::string named = to_upper(type == "q" ? "queue" : type == "chl" ? "channel" : type);
  if (records == "all") return named;
  if (records != "object") return to_upper(records);
  return type == "all"
             ? "QMGR,QUEUE,CHANNEL,CLNTCONN,LISTENER,TOPIC,NAMELIST,PROCESS,SERVICE,AUTHINFO,COMMINFO"
             : named;
}

}  // namespace

int run_dmpmqcfg(Arguments& arguments) {
  MqscTarget target;
  std::string client, name = "*", type = "all", records = "all", format = "mqsc";
  bool defaults = false, quiet = false, portable = false;
  arguments.option("-m,-M", "QMGR", target.queue_manager, "The queue manager; without it, the default one");
  arguments.flag("-a", defaults, "Write every attribute, also those at their default");
  arguments.option("-n", "NAME", name, "Only objects of this name, which may end in *");
  arguments.option("-t", "TYPE", type, "Only objects of this type")
      .one_of({"all", "authinfo", "channel", "chl", "clntconn", "comminfo", "listener", "namelist", "process",
               "q", "queue", "qmgr", "service", "topic"});
  arguments.option("-x", "RECORDS", records, "Only this kind of record")
      .one_of({"all", "object", "authrec", "chlauth", "sub", "policy"});
  arguments.option("-o", "FORMAT", format, "An attribute a line, or a command a line")
      .one_of({"mqsc", "1line", "2line"});
  arguments.flag("-z", quiet, "Print no error messages");
  arguments.flag("--portable,--ibm", portable,
                 "Leave out Tenace's own attributes, so that IBM MQ takes the script");
  arguments.option("-c", "default", client, "Connect as a client, through MQSERVER or a channel table")
      .one_of({"default"});
  target.declare_options(arguments);
  arguments.footer(
      "Example: dmpmqcfg -m QM1 -a | runmqsc QM2\nPasswords are never written. Exits with 0, or 20 on an "
      "error.");
  if (const auto exit_code = arguments.parse()) return *exit_code;

  target.client = !client.empty();
  if (!target.client) target.via = target.queue_manager;
  const auto fail = [&](std::string_view why) {
    if (!quiet) print_error(trim(why));
    return kDumpFailed;
  };
  Result<MqscLink> link = MqscLink::connect(target);
  if (!link.ok()) return fail(describe_link_error(link.error()));
  const Result<admin::MqscAnswer> answer = link->run(
      fmt::format("DISPLAY CONFIG({}) OBJTYPE({}) FORMAT({}) DEFAULTS({}) OWNATTRS({})", quote_mqsc(name),
                  dumped_types(type, records), format, defaults ? "YES" : "NO", portable ? "NO" : "YES"));
  if (!answer.ok()) return fail(describe_link_error(answer.error()));
  if (answer->reason != MQRC_NONE) return fail(answer->output);
  print(answer->output);
  if (std::fflush(stdout) != 0 || std::ferror(stdout))
    return fail("TEN3004E: The dump could not be written in full.");
  return 0;
}

}  // namespace tenace
