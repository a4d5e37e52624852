#include "sim/mqi/campaign.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <new>

namespace tenace::sim::mqi {
namespace {

// Both are far beyond what any sound run needs, even unoptimised and under a sanitizer.
constexpr long kMostGrowthKib = 700 << 10;
constexpr int kMostChecksInOneTurn = 100;
constexpr suseconds_t kCheckIntervalUs = 50'000;

// What a child shares with its parent.
struct Progress {
  Tallies tallies;
  uint64_t seed;
  uint64_t turns_before_seed;
  std::array<char, 200> rule;
  std::array<char, 400> details;
};

// For the signal handler, in the child alone.
struct Watchdog {
  Progress* progress;
  long first_peak_kib;
  uint64_t turns;
  int checks_in_this_turn;
} watchdog;

[[noreturn]] void give_up(Progress& progress, std::string_view rule, std::string_view details = {}) {
  rule.copy(progress.rule.data(), progress.rule.size() - 1);
  details.copy(progress.details.data(), progress.details.size() - 1);
  _exit(1);
}

long peak_kib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

void check_health(int /*signal*/) {
  if (peak_kib() - watchdog.first_peak_kib > kMostGrowthKib) give_up(*watchdog.progress, "memory ran away");
  const uint64_t turns = watchdog.progress->tallies.turns;
  if (std::exchange(watchdog.turns, turns) != turns) watchdog.checks_in_this_turn = 0;
  if (++watchdog.checks_in_this_turn > kMostChecksInOneTurn)
    give_up(*watchdog.progress, "a turn of the loop never ended");
}

[[noreturn]] void run_seeds(const Campaign& campaign, Progress& progress) {
  watchdog = {&progress, peak_kib()};
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  // The timer counts this process's own processor time, so a busy machine does not set it off.
  std::signal(SIGVTALRM, check_health);
  const itimerval interval{{0, kCheckIntervalUs}, {0, kCheckIntervalUs}};
  setitimer(ITIMER_VIRTUAL, &interval, nullptr);
  for (; progress.seed < campaign.first_seed + campaign.seeds; ++progress.seed) {
    progress.turns_before_seed = progress.tallies.turns;
    if (const auto violation =
            run_seed(Plan(progress.seed, campaign.without), campaign.host, progress.tallies))
      give_up(progress, violation->rule, violation->details);
  }
  _exit(0);
}

std::string read_to_end(int file) {
  std::string text;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = read(file, buffer.data(), buffer.size())) > 0;)
    text.append(buffer.data(), count);
  return text;
}

// None if the child ran all the seeds that were left.
std::optional<Violation> run_child(const Campaign& campaign, Progress& progress) {
  progress.rule = {};
  progress.details = {};
  std::array<int, 2> errors{};
  TENACE_CHECK(pipe(errors.data()) == 0);
  std::fflush(nullptr);
  const pid_t child = fork();
  TENACE_CHECK(child >= 0);
  if (child == 0) {
    dup2(errors[1], STDERR_FILENO);
    run_seeds(campaign, progress);
  }
  close(errors[1]);
  const std::string last_words = read_to_end(errors[0]);
  close(errors[0]);
  int status = 0;
  TENACE_CHECK(waitpid(child, &status, 0) == child);
  if (status == 0) return std::nullopt;
  if (progress.rule[0] != 0) return Violation{progress.rule.data(), progress.details.data()};
  const std::string_view words = trim(last_words);
  const std::string_view first_line = words.substr(0, words.find('\n'));
  return Violation{fmt::format("the process died ({}) {}",
                               WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited", first_line),
                   std::string(words.substr(first_line.size()))};
}

}  // namespace

std::string Findings::describe() const {
  std::string text;
  for (const auto& [rule, finding] : by_rule)
    text += fmt::format("VIOLATION in {} seeds, such as {}: {}. {}\n", finding.seeds, finding.seed, rule,
                        finding.details);
  return text;
}

Findings run_campaign(const Campaign& campaign) {
  void* shared = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  TENACE_CHECK(shared != MAP_FAILED);
  Progress& progress = *new (shared) Progress{.seed = campaign.first_seed};
  Findings findings;
  for (uint64_t failures = 0; failures < campaign.most_failures; ++failures, ++progress.seed) {
    const std::optional<Violation> violation = run_child(campaign, progress);
    if (!violation) break;
    Finding& finding = findings.by_rule[violation->rule];
    const uint64_t turns = progress.tallies.turns - progress.turns_before_seed;
    ++finding.seeds;
    if (turns < finding.turns) finding = {finding.seeds, progress.seed, turns, violation->details};
  }
  const auto events = progress.tallies.events;
  const Tallies& tallies = progress.tallies;
  findings.tallies = {{"seeds", progress.seed - campaign.first_seed},
                      {"turns of the loop", tallies.turns},
                      {"messages put", tallies.letters},
                      {"seen: dead letter", tallies.dead_letters},
                      {"seen: delayed", tallies.delayed},
                      {"branches prepared", tallies.prepared_branches},
                      {"branches in doubt at a crash", tallies.branches_over_crashes},
                      {"branches ended by hand", tallies.heuristic_outcomes},
                      {"seeds with held reports", tallies.runs_with_held_reports},
                      {"kills and power cuts", tallies.crashes},
                      {"full disks", tallies.full_disks}};
  for (size_t role = 0; role < kRoles; ++role)
    findings.tallies[fmt::format("seen: {}", describe(static_cast<Role>(role)))] = tallies.seen_by_role[role];
  munmap(shared, sizeof(Progress));
  for (const Tallies::Event& event : events) {
    if (event.times > 0) findings.tallies[fmt::format("hosting: {}", event.name.data())] = event.times;
  }
  return findings;
}

}  // namespace tenace::sim::mqi
