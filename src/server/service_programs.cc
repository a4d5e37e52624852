// The programs that SERVICE objects name. They run only if the queue manager was started with
// --allow-services.
#include <sys/wait.h>

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "engine/engine.h"
#include "server/runtime/spawn.h"
#include "server/services.h"

namespace tenace {
namespace {

constexpr size_t kMaxServicePrograms = 64;
constexpr int64_t kReapIntervalMs = 100;

// Blanks separate, except between double quotes. No shell is involved.
std::vector<std::string> split_service_arguments(std::string_view text) {
  std::vector<std::string> words;
  bool quoted = false, in_word = false;
  for (const char c : text) {
    if (c == ' ' && !quoted) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == '"') {
      quoted = !quoted;
    } else {
      words.back().push_back(c);
    }
  }
  return words;
}

class ServicePrograms final : public Service, public ServiceControl {
 public:
  ServicePrograms(const admin::QueueManager& manager, const QueueManagerPaths& paths, Alarms& alarms,
                  Controls& controls, bool automatic, bool allowed)
      : manager_(manager),
        paths_(paths),
        automatic_(automatic),
        allowed_(allowed),
        reaper_(alarms.make_alarm()) {
    if (allowed) controls.services = this;
  }

  Status start() override {
    for (const auto& [name, service] : manager_.engine.catalog().all(ObjectType::kService)) {
      const bool automatic = service.number(MQIA_SERVICE_CONTROL) != MQSVC_CONTROL_MANUAL;
      if (!automatic || !automatic_ || is_running(name)) continue;
      log_failure(
          allowed_ ? start(service)
                   : Error{MQRCCF_PROGRAM_NOT_AVAILABLE,
                           "Service " + name +
                               " was not started, because the queue manager runs without --allow-services."});
    }
    return {};
  }

  void abandon() override { stop(); }

  void stop() override {
    if (std::exchange(stopped_, true)) return;
    for (const auto& [name, service] : manager_.engine.catalog().all(ObjectType::kService)) {
      const bool controlled = service.number(MQIA_SERVICE_CONTROL) == MQSVC_CONTROL_Q_MGR;
      const bool is_command = service.number(MQIA_SERVICE_TYPE) == MQSVC_TYPE_COMMAND;
      const bool has_stop = !service.text(MQCA_SERVICE_STOP_COMMAND).empty();
      if (allowed_ && controlled && has_stop && (is_command || is_running(name))) log_failure(stop(service));
    }
    reaper_->cancel();
  }

  Status start(const Object& service) override {
    const bool tracked = service.number(MQIA_SERVICE_TYPE) == MQSVC_TYPE_SERVER;
    return run(service, MQCA_SERVICE_START_COMMAND, MQCA_SERVICE_START_ARGS, tracked);
  }

  Status stop(const Object& service) override {
    return run(service, MQCA_SERVICE_STOP_COMMAND, MQCA_SERVICE_STOP_ARGS, false);
  }

  std::vector<ServiceStatus> statuses() const override {
    std::vector<ServiceStatus> running;
    std::ranges::copy_if(children_, std::back_inserter(running),
                         [](const ServiceStatus& child) { return !child.name.empty(); });
    return running;
  }

 private:
  bool is_running(const std::string& name) const {
    return std::ranges::count(children_, name, &ServiceStatus::name) > 0;
  }

  void log_failure(const Status& status) {
    if (!status.ok()) manager_.logger.warning("AMQ8734", status.error().text);
  }

  std::string expand(std::string text, const Object& service) const {
    const auto server = std::ranges::find(children_, service.name(), &ServiceStatus::name);
    const std::pair<std::string_view, std::string> inserts[] = {
        {"+QMNAME+", paths_.name},
        {"+MQ_SERVICE_NAME+", service.name()},
        {"+MQ_SERVER_PID+", server == children_.end() ? "" : std::to_string(server->process_id)},
        {"+MQ_Q_MGR_DATA_PATH+", paths_.folder + "/"},
        {"+MQ_DATA_PATH+", home_folder() + "/"},
        {"+MQ_INSTALL_PATH+", installation_folder() + "/"}};
    for (const auto& [token, value] : inserts) text = replace_all(std::move(text), token, value);
    return text;
  }

  Status run(const Object& service, Selector command, Selector arguments, bool tracked) {
    const bool starting = command == MQCA_SERVICE_START_COMMAND;
    if (service.text(command).empty()) {
      return Error{starting ? MQRCCF_NO_START_CMD : MQRCCF_NO_STOP_CMD,
                   fmt::format("Service {} has no {}.", service.name(), starting ? "STARTCMD" : "STOPCMD")};
    }
    if (starting && children_.size() >= kMaxServicePrograms) {
      return Error{MQRCCF_OBJECT_LIMIT_EXCEEDED,
                   fmt::format("{} service programs are running already.", kMaxServicePrograms)};
    }
    Program program{expand(service.text(command), service)};
    program.words = {program.path};
    for (std::string& word : split_service_arguments(service.text(arguments))) {
      program.words.push_back(expand(std::move(word), service));
    }
    for (const auto& [selector, path] :
         {std::pair(MQCA_STDOUT_DESTINATION, &program.output), {MQCA_STDERR_DESTINATION, &program.errors}}) {
      *path = service.text(selector).empty() ? "/dev/null" : expand(service.text(selector), service);
    }
    const Result<pid_t> child = spawn_detached(std::move(program));
    if (!child.ok())
      return Error{MQRCCF_PROGRAM_NOT_AVAILABLE, "Service " + service.name() + ": " + child.error().text};
    manager_.logger.info("TEN3007", fmt::format("Service {} ran its {} as process {}.", service.name(),
                                                starting ? "STARTCMD" : "STOPCMD", *child));
    children_.push_back({tracked ? service.name() : "", *child, manager_.clock.wall_ms()});
    reaper_->start(kReapIntervalMs, [this] { reap(); });
    return {};
  }

  void reap() {
    std::erase_if(children_, [](const ServiceStatus& child) {
      return waitpid(child.process_id, nullptr, WNOHANG) != 0;
    });
    if (!children_.empty()) reaper_->start(kReapIntervalMs, [this] { reap(); });
  }

  const admin::QueueManager& manager_;
  const QueueManagerPaths& paths_;
  const bool automatic_, allowed_;
  const std::unique_ptr<Alarm> reaper_;
  bool stopped_ = false;
  std::vector<ServiceStatus> children_;  // Only the program of a SERVTYPE(SERVER) service has a name.
};

}  // namespace

std::unique_ptr<Service> make_service_programs(const admin::QueueManager& manager,
                                               const QueueManagerPaths& paths, Alarms& alarms,
                                               Controls& controls, bool automatic, bool allowed) {
  return std::make_unique<ServicePrograms>(manager, paths, alarms, controls, automatic, allowed);
}

}  // namespace tenace
