#include "cli/life_cycle/doubts.h"

#include <algorithm>

#include "admin/transactions.h"
#include "cli/support/output.h"
#include "server/runtime/census.h"

namespace tenace {
namespace {

constexpr size_t kMostDoubtsShown = 10;
constexpr size_t kMostQueuesOfDoubtShown = 5;

std::string describe_held_queues(const std::vector<Json>& queues) {
  std::string text;
  for (size_t i = 0; i < std::min(queues.size(), kMostQueuesOfDoubtShown); ++i) {
    text += (i == 0 ? "" : "; ") +
            admin::describe_held(queues[i]["puts"].integer(), queues[i]["gets"].integer()) + " on " +
            queues[i]["name"].text();
  }
  return queues.size() > kMostQueuesOfDoubtShown ? text + "; and more" : text;
}

}  // namespace

void print_doubts(const Json& summary) {
  const std::vector<Json>& oldest = summary["oldest"].items();
  if (!oldest.empty()) {
    std::vector<std::vector<std::string>> rows = {
        {"XA TRANSACTION", "IN DOUBT FOR", "USER", "APPLICATION", "HOLDS"}};
    for (size_t i = 0; i < std::min(oldest.size(), kMostDoubtsShown); ++i) {
      const Json& branch = oldest[i];
      rows.push_back({branch["number"].text(), describe_age(branch["in_doubt_seconds"].integer()),
                      branch["user"].text(), branch["application"].text(),
                      describe_held_queues(branch["queues"].items())});
    }
    print_line();
    print_table(rows);
    if (oldest.size() > kMostDoubtsShown)
      print_line(summary["in_doubt"].dump() + " in all. dspmqtrn lists them.");
  }
  if (const int64_t count = summary["ended_by_hand"].integer(); count > 0)
    print_line("\nEnded by hand, and not yet forgotten: " + count_of(count, "XA transaction") +
               ". See dspmqtrn -h.");
}

}  // namespace tenace
