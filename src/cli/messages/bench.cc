#include <algorithm>
#include <chrono>
#include <thread>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages/message_support.h"
#include "cli/support/output.h"

namespace tenace {
namespace {

struct BenchPlan {
  ConnectTarget target;
  std::string queue;
  int64_t milliseconds = 2000;
  int64_t size = 2048;
  int64_t connections = 16;
};

struct BenchFigures {
  double messages_per_second;
  double median_put_us;
  double p99_put_us;
};

double bench_clock_us() {
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

// Puts a message and gets one, again and again. Returns how long each put took.
Result<std::vector<double>> time_puts(const BenchPlan& plan, Persistence persistence) {
  TENACE_ASSIGN(Client client, Client::connect(plan.target));
  TENACE_ASSIGN(const MQHOBJ queue, client.open(plan.queue, MQOO_OUTPUT | MQOO_INPUT_SHARED));
  const SharedBytes body(std::string(plan.size, 'x'));
  std::vector<double> times_us;
  const double end_us = bench_clock_us() + static_cast<double>(plan.milliseconds) * 1000;
  do {
    PutCall put;
    put.handle = queue;
    put.md.Persistence = static_cast<MQLONG>(persistence);
    put.data = body;
    const double start_us = bench_clock_us();
    TENACE_TRY(client.call(put));
    times_us.push_back(bench_clock_us() - start_us);
    GetCall get;
    get.handle = queue;
    get.length = static_cast<int32_t>(plan.size);
    TENACE_TRY(client.call(get));
  } while (bench_clock_us() < end_us);
  TENACE_TRY(client.disconnect());
  return times_us;
}

Result<BenchFigures> run_bench_round(const BenchPlan& plan, Persistence persistence, int64_t connections) {
  std::vector<Result<std::vector<double>>> results(connections, std::vector<double>());
  const double start_us = bench_clock_us();
  {
    std::vector<std::jthread> threads;
    for (auto& result : results) threads.emplace_back([&] { result = time_puts(plan, persistence); });
  }
  const double seconds = (bench_clock_us() - start_us) / 1e6;
  std::vector<double> times_us;
  for (const auto& result : results) {
    TENACE_TRY(result);
    times_us.insert(times_us.end(), result->begin(), result->end());
  }
  std::ranges::sort(times_us);
  return BenchFigures{static_cast<double>(times_us.size()) / seconds, times_us[times_us.size() / 2],
                      times_us[times_us.size() * 99 / 100]};
}

Status print_bench_rounds(const BenchPlan& plan) {
  std::vector<std::vector<std::string>> rows{
      {"MESSAGES", "CONNECTIONS", "PUT AND GET/S", "PUT P50 US", "PUT P99 US"}};
  std::string verdict;
  for (const int64_t connections : {int64_t{1}, plan.connections}) {
    double rates[2] = {};
    for (const Persistence persistence : {Persistence::kPersistent, Persistence::kNotPersistent}) {
      TENACE_ASSIGN(const BenchFigures figures, run_bench_round(plan, persistence, connections));
      rates[static_cast<size_t>(persistence)] = figures.messages_per_second;
      rows.push_back({persistence_word({persistence}), std::to_string(connections),
                      fmt::format("{:.0f}", figures.messages_per_second),
                      fmt::format("{:.0f}", figures.median_put_us),
                      fmt::format("{:.0f}", figures.p99_put_us)});
    }
    verdict += fmt::format("\nWith {} connection{}, a persistent message takes {:.1f} times as long.",
                           connections, connections == 1 ? "" : "s", rates[0] / rates[1]);
  }
  print_table(rows);
  print_line(verdict);
  return {};
}

Status bench_on_own_queue(BenchPlan plan) {
  TENACE_ASSIGN(Client client, Client::connect(plan.target));
  OpenCall open;
  set_field(open.object.od.ObjectName, "SYSTEM.DURABLE.MODEL.QUEUE");
  set_field(open.object.od.DynamicQName, "TENACE.BENCH.*");
  open.options = MQOO_INQUIRE;
  TENACE_TRY(client.call(open));
  plan.queue = field_text(open.object.od.ObjectName);
  const Status measured = print_bench_rounds(plan);
  const Status deleted = client.close(open.handle, MQCO_DELETE_PURGE);
  return measured.ok() ? deleted : measured;
}

}  // namespace

int run_bench(Arguments& arguments) {
  BenchPlan plan;
  arguments.positional("QMGR", plan.target.queue_manager, "A running queue manager, if not the default one");
  arguments.option("--size", "BYTES", plan.size, "Of each message (2048)").range(0, 4 << 20);
  arguments.option("--connections", "N", plan.connections, "For the second pair of rounds (16)")
      .range(2, 1000);
  arguments.option("--milliseconds", "N", plan.milliseconds, "Of each of the four rounds (2000)")
      .range(1, 60'000);
  arguments.footer(
      "Puts and gets persistent and non-persistent messages on a queue of its own, TENACE.BENCH.*, which it\n"
      "deletes afterwards. It loads the queue manager and its disk fully while it runs.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  return message_command_exit(arguments, bench_on_own_queue(plan));
}

}  // namespace tenace
