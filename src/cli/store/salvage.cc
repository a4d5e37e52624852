#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/store/store_support.h"
#include "engine/stored_names.h"
#include "message/message.h"

namespace tenace {
namespace {

class Salvage {
 public:
  explicit Salvage(std::string folder) : folder_(std::move(folder)) {}

  Result<StoreReport> run(const std::string& name) {
    TENACE_ASSIGN(const QueueManagerPaths paths, find_queue_manager(name));
    TENACE_ASSIGN(const InstanceLock lock, hold_stopped(paths, LockMode::kShared));
    const SalvageRules rules{
        [this](const StateMap& state, std::string_view summary) {
          return names(state).queue_of(summary).has_value();
        },
        [this](const StateMap& state, const MessageFinding& finding, const SharedBytes& payload) {
          return set_aside(names(state).describe(finding.summary), finding, payload);
        }};
    return write_backup(paths, folder_, [&](const std::string& store) {
      return salvage_store(posix_file_system(), paths.store(), store, system_random(), rules,
                           progress_meter("Read"));
    });
  }

 private:
  const StoredNames& names(const StateMap& state) {
    if (!names_) names_.emplace(state);
    return *names_;
  }

  // Somebody has to decide whether these count, so their bodies go where that person can read them.
  Status set_aside(const std::string& description, const MessageFinding& finding,
                   const SharedBytes& payload) {
    FileSystem& files = posix_file_system();
    const std::string directory = folder_ + "/set-aside";
    const std::string path = fmt::format("{}/{}", directory, finding.number);
    const Result<Message> message = Message::decode(payload);
    TENACE_TRY(files.make_directory(directory));
    TENACE_ASSIGN(const auto file, files.open(path, OpenMode::kCreate));
    TENACE_TRY(file->write(0, message.ok() ? message->body().view() : payload.view()));
    TENACE_TRY(file->sync());
    print_line(
        printable(fmt::format("Set aside: {}: {}. Its body is in {}", description, finding.why, path)));
    return files.sync_directory(directory);
  }

  const std::string folder_;
  std::optional<StoredNames> names_;
};

}  // namespace

int run_salvage(Arguments& arguments) {
  std::string name;
  std::string folder;
  arguments.positional("QMGR", name, "A queue manager that is stopped").required();
  arguments.positional("FOLDER", folder, "Where to write the new store; it must be new or empty").required();
  arguments.footer(
      "The original is not changed. Put the new store in its place with: tenace restore --replace QMGR "
      "FOLDER\n"
      "Exits with 0 once the new store is written, whatever the list says, and with 1 if it could not be.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (name.empty() || folder.empty()) return arguments.reject("QMGR and FOLDER must not be empty");

  const Result<StoreReport> report = Salvage(folder).run(name);
  if (!report.ok())
    return report_store_error({report.reason(), "no store was written: " + report.error().text});
  print_findings(*report);
  if (report->history_has_gaps) {
    print_line("Commits may be among the damage, so messages that had been got may be queued again.");
  }
  print_line(printable("Salvaged " + describe_contents(*report) + " to " + folder + "."));
  if (StoredNames(report->state).queue_manager().empty()) {
    return report_store_error({kDamaged,
                               "the queue manager's definitions are lost, so the new store cannot be run. "
                               "Create the queue manager again, and put the bodies that were set aside"});
  }
  print_line(printable("Use them with: tenace restore --replace " + name + " " + folder));
  return 0;
}

}  // namespace tenace
