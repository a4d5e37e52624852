// The long run of the MQI simulation, and the replay of one seed. scripts/soak builds and runs it.

#include <cstdio>
#include <span>

#include "base/text.h"
#include "sim/mqi/campaign.h"

namespace tenace::sim::mqi {
namespace {

constexpr const char* kUsage =
    "usage: mqi_soak COUNT [SEED] [--groups] [--without FEATURE,...] [--first-failure]\n"
    "       mqi_soak trace SEED [--groups] [--without FEATURE,...]\n";

// In this process, so that a debugger sees an abort.
int trace(const Campaign& campaign) {
  Tallies tallies{};
  const auto violation = run_seed(Plan(campaign.first_seed, campaign.without), campaign.host, tallies, true);
  fmt::print("{}\n", violation ? fmt::format("VIOLATION: {}. {}", violation->rule, violation->details)
                               : "No violation.");
  return violation ? 1 : 0;
}

int soak(const Campaign& campaign) {
  fmt::print("mqi {}, from seed {}\n", campaign.seeds, campaign.first_seed);
  const Findings findings = run_campaign(campaign);
  for (const auto& [what, times] : findings.tallies) fmt::print("{:>12}  {}\n", times, what);
  fmt::print("{}", findings.by_rule.empty() ? "No violation.\n" : findings.describe());
  return findings.by_rule.empty() ? 0 : 1;
}

Result<int> run_command(std::span<char*> words) {
  Campaign campaign;
  std::vector<uint64_t> numbers;
  bool tracing = false;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (word == "trace" && i == 0) {
      tracing = true;
    } else if (word == "--first-failure") {
      campaign.most_failures = 1;
    } else if (word == "--groups") {
      campaign.host = host_in_groups;
    } else if (word == "--without" && i + 1 < words.size()) {
      TENACE_ASSIGN(campaign.without, parse_features(words[++i]));
    } else if (const auto number = parse_integer(word); number >= 0) {
      numbers.push_back(*number);
    } else {
      return Error{.text = fmt::format("'{}' is not understood", word)};
    }
  }
  if (numbers.empty() || numbers.size() > (tracing ? 1 : 2))
    return Error{.text = "a number is missing, or one too many"};
  campaign.seeds = numbers.front();
  campaign.first_seed =
      tracing || numbers.size() == 2 ? numbers.back() : system_random().below(1'000'000'000);
  return tracing ? trace(campaign) : soak(campaign);
}

}  // namespace
}  // namespace tenace::sim::mqi

int main(int count, char** words) {
  const tenace::Result<int> status = tenace::sim::mqi::run_command({words + 1, words + count});
  if (status.ok()) return *status;
  fmt::print(stderr, "{}\n{}", status.error().text, tenace::sim::mqi::kUsage);
  return 2;
}
