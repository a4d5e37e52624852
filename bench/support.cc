#include "support.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <thread>
#include <vector>

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"

namespace tenace::bench {
namespace {

uint64_t number_printed_by(const std::string& command) {
  std::FILE* output = popen(command.c_str(), "r");
  unsigned long number = 0;
  require(output != nullptr && std::fscanf(output, "%lu", &number) == 1, command + " printed no number");
  pclose(output);
  return number;
}

}  // namespace

void require(bool condition, const std::string& otherwise) {
  if (condition) return;
  std::fflush(stdout);
  std::fprintf(stderr, "FAILED: %s\n", otherwise.c_str());
  _exit(1);
}

void run_command(const std::string& command) {
  require(std::system(command.c_str()) == 0, command + " failed");
}

uint64_t number_argument(int argc, char** argv, int index, uint64_t fallback) {
  if (index >= argc) return fallback;
  const int64_t number = parse_integer(argv[index]).value_or(0);
  require(number > 0, std::string(argv[index]) + " is not a positive number");
  return number;
}

void timed(const char* what, uint64_t count, const std::function<void()>& work) {
  const int64_t start_ms = system_clock().steady_ms();
  work();
  const double seconds = static_cast<double>(system_clock().steady_ms() - start_ms + 1) / 1000;
  std::printf("%-28s %8.1f s  %10.0f messages/s\n", what, seconds, static_cast<double>(count) / seconds);
  std::fflush(stdout);
}

void on_threads(uint64_t count, const std::function<void(uint64_t thread)>& work) {
  std::vector<std::jthread> threads;
  for (uint64_t i = 0; i < count; ++i) threads.emplace_back(work, i);
}

std::string body_for(uint64_t number, size_t size) { return SeededRandom(number).bytes(size); }

void set_key(MQMD& md, uint64_t key) {
  md.CorrelId[0] = 'K';  // An id of zeros would match any message.
  std::memcpy(md.CorrelId + 1, &key, sizeof key);
}

void mqsc(const std::string& script) {
  std::FILE* input = popen("runmqsc BENCH >/dev/null", "w");
  require(input != nullptr, "cannot start runmqsc");
  std::fprintf(input, "%s\n", script.c_str());
  require(pclose(input) == 0, "a command failed in: " + script.substr(0, script.find('\n')));
}

Server::Server() {
  require(std::getenv("TENACE_HOME") != nullptr, "run this through scripts/bench");
  run_command("crtmqm -z BENCH");
  start();
  mqsc("DEFINE QLOCAL(Q) MAXDEPTH(999999999)");
}

Server::~Server() {
  kill();
  run_command("dltmqm -z BENCH");
}

void Server::start() {
  pid_ = fork();
  require(pid_ >= 0, "cannot start a process");
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execlp("sh", "sh", "-c", "exec tenace serve BENCH 2>/dev/null", nullptr);
    _exit(1);
  }
  while (std::system("dspmq -m BENCH | grep -q Running") != 0) {
    require(waitpid(pid_, nullptr, WNOHANG) == 0, "the queue manager did not start");
    usleep(20'000);
  }
}

void Server::kill() {
  ::kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Server::kill_and_restart() {
  kill();
  start();
}

double Server::processor_ms() const {
  clockid_t clock = 0;
  timespec used{};
  require(clock_getcpuclockid(pid_, &clock) == 0 && clock_gettime(clock, &used) == 0,
          "the queue manager has ended");
  return static_cast<double>(used.tv_sec) * 1e3 + static_cast<double>(used.tv_nsec) / 1e6;
}

void Server::forget_peak() const { run_command("echo 5 >/proc/" + std::to_string(pid_) + "/clear_refs"); }

uint64_t Server::peak_resident_bytes() const {
  return 1024 * number_printed_by("sed -n s/VmHWM://p /proc/" + std::to_string(pid_) + "/status");
}

uint64_t Server::disk_bytes() const { return number_printed_by("du -sB1 \"$TENACE_HOME\" 2>/dev/null"); }

Session::Session() : queue_(connection_.open("Q", MQOO_OUTPUT | MQOO_INPUT_SHARED)) {}

void Session::put(uint64_t key, std::string_view body, MQLONG options) {
  MQMD md = {MQMD_DEFAULT};
  md.Persistence = MQPER_PERSISTENT;
  set_key(md, key);
  connection_.put(queue_, md, MQPMO_SYNCPOINT | options, body);
}

std::optional<std::string> Session::get(std::optional<uint64_t> key, size_t max_size) {
  MQMD md = {MQMD_DEFAULT};
  if (key) set_key(md, *key);
  return std::optional<std::string>(connection_.get(queue_, md, MQGMO_SYNCPOINT, 0, max_size));
}

}  // namespace tenace::bench
