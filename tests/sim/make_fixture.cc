// Writes a small store with every kind of file, record and state: `make_fixture DIRECTORY`. When the format
// changes, add its output to tests/fixtures beside the older ones, which every release must still open.

#include <fmt/core.h>

#include "channel/records.h"
#include "engine/engine.h"
#include "log/log_directory.h"
#include "store/open_store.h"
#include "support/fakes.h"
#include "support/manual_executor.h"
#include "support/simulated_disk.h"

namespace tenace {
namespace {

constexpr const char* kFixtureRoot = "/store";

class FixtureRun {
 public:
  FixtureRun(SimulatedDisk& disk, const std::vector<Object>& objects)
      : store_(open_store(disk, kFixtureRoot, executor_, logger_)) {
    TENACE_CHECK(engine_.recover(objects).ok());
    connection_ = *engine_.connect({.principal = {.user = "fixture", .owner = true}});
  }

  void put(const std::string& queue, std::string body, int32_t persistence, int32_t options = 0) {
    PutRequest request{.options = options, .body = SharedBytes(std::move(body))};
    request.md.Persistence = persistence;
    engine_.put1(connection_, {.name = queue}, request,
                 [](const PutReply& reply) { succeeded(reply.outcome); });
    settle();
  }

  void get(const std::string& queue, int32_t options = 0) {
    engine_.open(connection_, {.name = queue, .options = MQOO_INPUT_SHARED}, [&](const OpenReply& opened) {
      engine_.get(connection_, opened.handle, {.options = options},
                  [](const GetReply& reply) { succeeded(reply.outcome); });
    });
    settle();
  }

  void back_out() {
    engine_.backout(connection_, succeeded);
    settle();
  }

  void leave_in_doubt() {
    const mca::SyncRecord record{
        .channel = "TO.FAR", .partner = "FAR", .last = {7, 41}, .in_doubt = {{8, 42}}};
    engine_.prepare(connection_, record.channel, mca::change_to(record), succeeded);
    settle();
  }

  void define(Object object) {
    TENACE_CHECK(engine_.define(std::move(object)).ok());
    settle();
  }

  void stop() {
    engine_.abandon(connection_);
    settle();
    TENACE_CHECK(engine_.close().ok());
  }

 private:
  static void succeeded(const Outcome& outcome) { TENACE_CHECK(outcome.completion == MQCC_OK); }

  void settle() {
    do {
      engine_.poll();
    } while (executor_.step() || engine_.busy());
  }

  ManualExecutor executor_;
  RecordingLogger logger_;
  ManualClock clock_;
  SeededRandom random_{1};
  const std::unique_ptr<DiskStore> store_;
  Engine engine_{*store_, clock_, random_, logger_};
  ConnectionId connection_ = 0;
};

void write_checkpointed_part(SimulatedDisk& disk) {
  std::vector<Object> objects = default_objects("FIXTURE");
  objects.emplace_back(ObjectType::kQueue, MQQT_LOCAL, "OLD").set(MQIA_DEF_PERSISTENCE, MQPER_PERSISTENT);
  objects.emplace_back(ObjectType::kQueue, MQQT_LOCAL, "FAR").set(MQIA_USAGE, MQUS_TRANSMISSION);
  objects.emplace_back(ObjectType::kQueue, MQQT_LOCAL, "HIGH").set(MQIA_NPM_CLASS, MQNPM_CLASS_HIGH);
  objects.emplace_back(ObjectType::kChannel, MQCHT_SENDER, "TO.FAR").set(MQCACH_XMIT_Q_NAME, "FAR");
  FixtureRun run(disk, objects);
  run.put("OLD", "got in the tail", MQPER_PERSISTENT);
  run.put("OLD", "backed out twice", MQPER_PERSISTENCE_AS_Q_DEF);
  run.put("OLD", std::string(5000, 'p'), MQPER_PERSISTENT);
  run.get("OLD", MQGMO_SYNCPOINT);
  run.get("OLD", MQGMO_SYNCPOINT);
  run.back_out();
  run.stop();
}

void write_tail(SimulatedDisk& disk) {
  FixtureRun run(disk, {});
  run.get("OLD");
  run.get("OLD", MQGMO_SYNCPOINT);
  run.back_out();
  run.define({ObjectType::kQueue, MQQT_LOCAL, "NEW"});
  Object names(ObjectType::kNamelist, 0, "LONG");  // Its transaction takes more than one record.
  names.set(MQCA_NAMES, std::vector<std::string>(100, std::string(48, 'N')));
  run.define(names);
  run.put("NEW", "in the tail", MQPER_PERSISTENT);
  run.put("FAR", "in doubt", MQPER_PERSISTENT);
  run.get("FAR", MQGMO_SYNCPOINT);
  run.leave_in_doubt();
  run.put("HIGH", "kept", MQPER_NOT_PERSISTENT);
  run.put("NEW", "never committed", MQPER_PERSISTENT, MQPMO_SYNCPOINT);
  run.stop();
}

Status make_fixture(const std::string& directory) {
  SimulatedDisk disk;
  SeededRandom random(1);
  TENACE_TRY(create_store(disk, kFixtureRoot, random, 2 * kMinSegmentBytes));
  write_checkpointed_part(disk);
  const std::unique_ptr<SimulatedDisk> earlier = disk.clone();
  write_tail(disk);

  // With the earlier checkpoint, the second run is a tail to replay.
  TENACE_TRY(posix_file_system().make_directory(directory));
  TENACE_ASSIGN(const std::vector<std::string> names, disk.list(kFixtureRoot));
  for (const std::string& name : names) {
    if (name.starts_with(kSparePrefix) || (name.starts_with(kSegmentPrefix) && !name.ends_with("1")))
      continue;
    const SimulatedDisk& source =
        name.starts_with("checkpoint") || name.starts_with("index") ? *earlier : disk;
    if (name != "pin")
      TENACE_TRY(write_and_sync(posix_file_system(), directory + "/" + name,
                                source.contents(kFixtureRoot + ("/" + name))));
  }
  return {};
}

}  // namespace
}  // namespace tenace

int main(int count, char** words) {
  const tenace::Status status =
      count == 2 ? tenace::make_fixture(words[1]) : tenace::Error{.text = "usage: make_fixture DIRECTORY"};
  if (!status.ok()) fmt::print(stderr, "{}\n", status.error().text);
  return status.ok() ? 0 : 1;
}
