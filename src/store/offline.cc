#include "store/offline.h"

#include "store/log_store.h"
#include "store/replay.h"
#include "store/survey.h"

namespace tenace {
namespace {

// A new store has nothing to recover, and its failures come back as errors.
class Unheard final : public Logger, public RecoveryVisitor {
  void write(Severity, std::string_view, const std::string&) override {}
  Status state(StateKind, std::string_view, std::string_view) override { return {}; }
  Status message(const RecoveredMessage&) override { return {}; }
};

using Admission = std::function<Result<bool>(const Survey::FoundMessage&)>;

Status fill_new_store(FileSystem& files, Survey& survey, const std::string& to, Random& random,
                      const Admission& admit, const Progress& progress) {
  TENACE_TRY(create_store(files, to, random, survey.segment_bytes()));
  Unheard unheard;
  LogStore store(files, to, nullptr, unheard, {});
  TENACE_TRY(store.recover(unheard));
  TENACE_TRY(survey.read_messages(
      [&](const Survey::FoundMessage& message) -> Status {
        TENACE_ASSIGN(const bool admitted, admit(message));
        if (!admitted) return {};
        return store.import(message.number, message.summary, message.payload.view(), message.backout_count);
      },
      progress));
  // The state comes last: a copy that was cut short defines no queue manager, so nothing can start on it.
  TENACE_TRY(store.import(survey.report().state, survey.next_number()));
  return store.close({});
}

Status carry_kept(FileSystem& files, Survey& survey, const std::string& to, const Admission& admit) {
  TENACE_ASSIGN(const LoadedCheckpoint loaded, load_checkpoint(files, to));
  const LogDirectory directory{files, to, loaded.checkpoint.identity, loaded.checkpoint.segment_bytes};
  KeptWriter writer(directory);
  TENACE_TRY(survey.read_kept([&](const KeptRecord& record) -> Status {
    TENACE_ASSIGN(const bool admitted,
                  admit({record.number, record.summary, record.payload, record.backout_count, true}));
    return admitted ? writer.add(record) : Status();
  }));
  return writer.finish();
}

}  // namespace

Result<StoreReport> verify_store(FileSystem& files, const std::string& directory, const Progress& progress) {
  Survey survey(files, directory, false);
  TENACE_TRY(survey.read_log());
  TENACE_TRY(survey.read_messages([](const Survey::FoundMessage&) { return Status(); }, progress));
  TENACE_TRY(survey.read_kept([](const KeptRecord&) { return Status(); }));
  return std::move(survey.report());
}

Result<StateMap> read_store_state(FileSystem& files, const std::string& directory) {
  TENACE_ASSIGN(LoadedCheckpoint loaded, load_checkpoint(files, directory));
  const LogDirectory log{files, directory, loaded.checkpoint.identity, loaded.checkpoint.segment_bytes};
  Replay replay(log, std::move(loaded.checkpoint), {});
  TENACE_TRY(replay.read_tail());
  replay.apply_pending_entries();
  return std::move(replay.state());
}

Result<std::unique_ptr<File>> try_pin_store(FileSystem& files, const std::string& directory) {
  const std::string path = directory + "/" + std::string(kPinName);
  auto file = files.open(path, OpenMode::kRead);
  if (file.reason() == kNoSuchFile) file = files.open(path, OpenMode::kCreate);
  TENACE_TRY(file);
  TENACE_ASSIGN(const bool pinned, (*file)->try_lock(LockMode::kShared));
  return pinned ? std::move(*file) : nullptr;
}

Result<StoreReport> copy_store(FileSystem& files, const std::string& from, const std::string& to,
                               Random& random, KeptMessages kept, const Progress& progress) {
  Survey survey(files, from, true);
  TENACE_TRY(survey.read_log());
  const Admission admit_all = [](const Survey::FoundMessage&) { return true; };
  TENACE_TRY(fill_new_store(files, survey, to, random, admit_all, progress));
  if (kept == KeptMessages::kCarry) TENACE_TRY(carry_kept(files, survey, to, admit_all));
  return std::move(survey.report());
}

Result<StoreReport> salvage_store(FileSystem& files, const std::string& from, const std::string& to,
                                  Random& random, const SalvageRules& rules, const Progress& progress) {
  Survey survey(files, from, false);
  TENACE_TRY(survey.read_log());
  StoreReport& report = survey.report();
  uint64_t copied = 0;
  const Admission admit = [&](const Survey::FoundMessage& message) -> Result<bool> {
    if (message.committed && rules.has_place(report.state, message.summary)) {
      ++copied;
      return true;
    }
    const MessageFinding finding{message.number, std::string(message.summary),
                                 message.committed
                                     ? "the definition of its queue is lost"
                                     : "no commit was found for it, but one may be in the damage"};
    TENACE_TRY(rules.set_aside(report.state, finding, message.payload));
    return false;
  };
  TENACE_TRY(fill_new_store(files, survey, to, random, admit, progress));
  report.messages = std::exchange(copied, 0);
  TENACE_TRY(carry_kept(files, survey, to, admit));
  report.kept_messages = copied;
  return std::move(report);
}

}  // namespace tenace
