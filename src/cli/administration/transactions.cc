// dspmqtrn and rsvmqtrn.
#include "admin/transactions.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/support/control_support.h"
#include "mqi/connection/client.h"

namespace tenace {
namespace {

constexpr int kExitNotResolved = 32;
constexpr int kExitUnknownResourceManager = 34;
constexpr int kExitUnknownTransaction = 85;
constexpr int kExitNoTransactions = 102;
constexpr size_t kMostQueuesOfTransaction = 100;

Result<std::vector<std::string>> ask_about_transactions(const std::string& queue_manager, const char* verb,
                                                        std::vector<std::string> args) {
  TENACE_ASSIGN(Client client, Client::connect_for_control(queue_manager));
  TENACE_ASSIGN(ControlAnswer answer, client.control(verb, std::move(args)));
  if (answer.reason != MQRC_NONE) return Error{answer.reason, answer.text};
  return std::move(answer.values);
}

Result<Json> fetch_transactions(const std::string& queue_manager, bool with_active) {
  TENACE_ASSIGN(const auto values, ask_about_transactions(queue_manager, admin::kListTransactionsVerb,
                                                          {with_active ? "all" : ""}));
  return Json::parse(values.empty() ? "" : values.front());
}

int report_transaction_error(const Error& error) {
  const int exit_code = report_control_error(error);
  return exit_code == kExitUnknownQueueManager ? kExitBadName : exit_code;
}

xa::Xid xid_of(const Json& branch) {
  return {static_cast<int32_t>(branch["format_id"].integer()), from_hex(branch["gtrid"].text()).value_or(""),
          from_hex(branch["bqual"].text()).value_or("")};
}

void print_briefly(const Json& branch) {
  const std::string& state = branch["state"].text();
  const xa::Xid xid = xid_of(branch);
  print_line(fmt::format(
      "AMQ7056I: Transaction number {} is {}.", branch["number"].text(),
      state == "in doubt" ? "in-doubt" : "heuristically " + state.substr(0, state.find(" by hand"))));
  print_line(fmt::format(
      "   XID: formatID {}, gtrid_length {}, bqual_length {}\n       gtrid [{}]\n       bqual [{}]",
      xid.format, xid.transaction.size(), xid.branch.size(), to_hex(xid.transaction), to_hex(xid.branch)));
}

// In the keywords of DISPLAY CONN.
void print_in_full(const Json& branch, bool with_queues) {
  const auto field = [](std::string_view keyword, const std::string& value) {
    print_line(fmt::format("   {}({})", keyword, value.empty() ? " " : printable(value)));
  };
  const auto moment = [&](const std::string& stem, const Json& wall_ms) {
    field(stem + "DA", wall_ms.is_null() ? "" : format_utc(wall_ms.integer(), "%Y-%m-%d"));
    field(stem + "TI", wall_ms.is_null() ? "" : format_utc(wall_ms.integer(), "%H.%M.%S"));
  };
  const std::string& state = branch["state"].text();
  print_line("TranNum(" + branch["number"].text() + ")");
  field("TRANSTATE", state == "active"              ? "ACTIVE"
                     : state == "in doubt"          ? "PREPARED"
                     : state == "committed by hand" ? "HEURCOMMIT"
                                                    : "HEURBACKOUT");
  moment("UOWST", branch["started_ms"]);
  moment("UOWLOG", branch["prepared_ms"]);
  field("EXTURID", admin::external_unit_id(xid_of(branch)));
  field("QMURID", admin::own_unit_id(branch["number"].text()));
  field("USERID", branch["user"].text());
  field("APPLTAG", branch["application"].text());
  for (const Json& connection : branch["connections"].items()) field("CONN", connection.text());
  const std::vector<Json>& queues = branch["queues"].items();
  for (size_t i = 0; with_queues && i < std::min(queues.size(), kMostQueuesOfTransaction); ++i) {
    print_line(fmt::format("   OBJECT({}) PUTS({}) GETS({})", queues[i]["name"].text(),
                           queues[i]["puts"].integer(), queues[i]["gets"].integer()));
  }
}

}  // namespace

int run_dspmqtrn(Arguments& arguments) {
  std::string queue_manager;
  bool external = false, internal = false, heuristic = false, all = false, with_queues = false,
       as_json = false;
  arguments.option("-m", "QMGR", queue_manager, "The queue manager, if not the default one");
  arguments.flag("-e", external, "Those in doubt. This is the default");
  arguments.flag("-h", heuristic, "Those that rsvmqtrn has ended, and that are not yet forgotten");
  arguments.flag("-i", internal, "Those that the queue manager coordinates: in Tenace, none");
  arguments.flag("-a", all, "Every XA transaction, with its times, user and connections");
  arguments.flag("-q", with_queues, "As -a, with up to 100 queues of each");
  arguments.flag("--json", as_json, "Print JSON");
  arguments.footer("Exits with 102 if there is none.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  all |= with_queues;
  external |= !internal && !heuristic;

  const Result<Json> branches = fetch_transactions(queue_manager, all);
  if (!branches.ok()) return report_transaction_error(branches.error());
  Json chosen = Json::array();
  for (const Json& branch : branches->items()) {
    if (all || (branch["state"].text() == "in doubt" ? external : heuristic)) chosen.push(branch);
  }
  if (as_json) {
    print_line(chosen.dump(2));
  } else if (chosen.items().empty()) {
    print_line("There are no matching prepared or heuristically completed transactions.");
  } else {
    for (const Json& branch : chosen.items())
      all ? print_in_full(branch, with_queues) : print_briefly(branch);
  }
  return chosen.items().empty() ? kExitNoTransactions : 0;
}

int run_rsvmqtrn(Arguments& arguments) {
  std::string queue_manager, number;
  std::optional<std::string> resource_manager;
  bool commit = false, back_out = false, forget = false, all = false;
  arguments.option("-m", "QMGR", queue_manager, "The queue manager").required();
  arguments.flag("-c", commit, "Commit the transaction");
  arguments.flag("-b", back_out, "Back it out");
  arguments.flag("-f", forget, "Forget how -c or -b ended it, if its transaction manager is gone for good");
  arguments.flag("-a", all, "Resolve those that the queue manager coordinates: in Tenace, none");
  arguments.option("-r", "RMID", resource_manager, "Refused: Tenace coordinates no resource manager");
  arguments.positional("TRANSACTION", number, "Its number, as dspmqtrn gives it");
  arguments.footer(
      "Use it only if the transaction manager will not come back, and do what the other resources did.\n"
      "Exits with 85 for an unknown number, and with 32 if the transaction is in the wrong state.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (commit + back_out + forget + all + resource_manager.has_value() != 1 || all != number.empty())
    return arguments.reject("give one of -c, -b and -f with a transaction's number, or -a alone");

  if (all || resource_manager) {
    const Result<Json> running = fetch_transactions(queue_manager, false);
    if (!running.ok()) return report_transaction_error(running.error());
    (all ? print_line : print_error)(
        "Tenace coordinates no transaction itself, so there is none to resolve in this way. Use -c or -b for "
        "those "
        "that dspmqtrn lists.");
    return all ? 0 : kExitUnknownResourceManager;
  }
  std::ranges::replace(number, '.', ',');  // A QMURID will do.
  const char* action = commit ? "commit" : back_out ? "back out" : "forget";
  const auto resolved = ask_about_transactions(queue_manager, admin::kResolveTransactionVerb,
                                               {action, std::string(trim(number))});
  if (resolved.ok()) {
    print_line(commit     ? "The transaction has been committed."
               : back_out ? "The transaction has been backed out."
                          : "The transaction has been forgotten.");
    return 0;
  }
  const bool is_unknown = resolved.reason() == MQRC_UNKNOWN_OBJECT_NAME;
  if (!is_unknown && resolved.reason() != MQRC_UOW_IN_PROGRESS)
    return report_transaction_error(resolved.error());
  print_error("rsvmqtrn: " + resolved.error().text + ".");
  return is_unknown ? kExitUnknownTransaction : kExitNotResolved;
}

}  // namespace tenace
