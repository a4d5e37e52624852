// Writes two small stores with every kind of file, record and state: `make_fixture LONE MEMBER`. When the
// format changes, add them to tests/fixtures beside the older ones, which every release must still open.

#include <fmt/core.h>

#include "channel/records.h"
#include "engine/engine.h"
#include "group/simulated_group.h"
#include "log/log_directory.h"
#include "store/open_store.h"
#include "store/segment_index.h"
#include "support/fakes.h"
#include "support/manual_executor.h"
#include "support/simulated_disk.h"

namespace tenace {
namespace {

using group_sim::kStoreFolder;

constexpr uint32_t kFixtureSegmentBytes = 2 * kMinSegmentBytes;

// In the past, so that a delayed message is due whenever a fixture is opened.
class StoppedClock final : public Clock {
  int64_t wall_ms() const override { return 1'700'000'000'000; }
  int64_t steady_ms() const override { return 0; }
};

class FixtureRun {
 public:
  // `step` lets the store work, and says whether it did.
  FixtureRun(Store& store, std::function<bool()> step, const std::vector<Object>& objects)
      : store_(store), step_(std::move(step)), random_(objects.size()) {
    TENACE_CHECK(engine_.recover(objects).ok());
    connection_ = *engine_.connect({.principal = {.user = "fixture", .owner = true}});
  }

  void put(const std::string& queue, std::string body, int32_t persistence, int32_t options = 0) {
    put({.name = queue}, {.options = options, .body = SharedBytes(std::move(body))}, persistence);
  }

  void put(OpenRequest target, PutRequest request, int32_t persistence = MQPER_PERSISTENT) {
    request.md.Persistence = persistence;
    engine_.put1(connection_, std::move(target), request,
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

  void subscribe(const std::string& queue, const std::string& topic) {
    engine_.open(connection_, {.name = queue, .options = MQOO_OUTPUT}, [&](const OpenReply& opened) {
      const SubscriptionFields fields{
          .options = MQSO_CREATE | MQSO_DURABLE, .topic_string = topic, .name = queue};
      engine_.subscribe(connection_, {.fields = fields, .destination = opened.handle},
                        [](const SubscribeReply& reply) { succeeded(reply.outcome); });
    });
    settle();
  }

  void xa(xa::Verb verb, uint32_t flags = 0) {
    engine_.xa(connection_, {verb, flags, {1, "transfer", "branch"}},
               [](const xa::Reply& reply) { TENACE_CHECK(reply.result == xa::kOk); });
    settle();
  }

  // Its messages stay in the store until the next poll.
  void begin_clearing(const std::string& queue) {
    TENACE_CHECK(engine_.clear_queue(queue, "the fixture").ok());
  }

  void define(Object object) {
    TENACE_CHECK(engine_.define(std::move(object)).ok());
    settle();
  }

  void learn(const Object& shared) {
    engine_.save_cluster_record({.key = {shared.type(), shared.name(), "C", "FAR"},
                                 .owner_id = "FAR",
                                 .version = 1,
                                 .object = shared});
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
    } while (step_() || engine_.busy());
  }

  Store& store_;
  const std::function<bool()> step_;
  RecordingLogger logger_;
  StoppedClock clock_;
  SeededRandom random_;
  Engine engine_{store_, clock_, random_, logger_};
  ConnectionId connection_ = 0;
};

void run_alone(SimulatedDisk& disk, const std::vector<Object>& objects, void (*write)(FixtureRun&)) {
  ManualExecutor executor;
  RecordingLogger logger;
  const std::unique_ptr<DiskStore> store = open_store(disk, kStoreFolder, executor, logger);
  FixtureRun run(*store, [&] { return executor.step(); }, objects);
  write(run);
  run.stop();
}

std::vector<Object> fixture_objects() {
  std::vector<Object> objects = default_objects("FIXTURE");
  objects.emplace_back(ObjectType::kQueue, MQQT_LOCAL, "OLD").set(MQIA_DEF_PERSISTENCE, MQPER_PERSISTENT);
  objects.emplace_back(ObjectType::kQueue, MQQT_LOCAL, "FAR").set(MQIA_USAGE, MQUS_TRANSMISSION);
  objects.emplace_back(ObjectType::kQueue, MQQT_LOCAL, "HIGH").set(MQIA_NPM_CLASS, MQNPM_CLASS_HIGH);
  objects.emplace_back(ObjectType::kChannel, MQCHT_SENDER, "TO.FAR").set(MQCACH_XMIT_Q_NAME, "FAR");
  for (const char* name : {"NEWS.1", "NEWS.2", "NEWS.3", "ORDERS", "PAYMENTS", "DELAYED", "CLEARED", "PARTS"})
    objects.emplace_back(ObjectType::kQueue, MQQT_LOCAL, name);
  return objects;
}

void write_checkpointed_part(FixtureRun& run) {
  run.put("OLD", "got in the tail", MQPER_PERSISTENT);
  run.put("OLD", "backed out twice", MQPER_PERSISTENCE_AS_Q_DEF);
  run.put("OLD", std::string(5000, 'p'), MQPER_PERSISTENT);
  run.get("OLD", MQGMO_SYNCPOINT);
  run.get("OLD", MQGMO_SYNCPOINT);
  run.back_out();
  for (const char* queue : {"NEWS.1", "NEWS.2", "NEWS.3"}) run.subscribe(queue, "news");
  run.put({.object_type = MQOT_TOPIC, .topic_string = "news"}, {.body = SharedBytes(std::string(5000, 'n'))});
  run.put("ORDERS", "got in a prepared branch", MQPER_PERSISTENT);
  run.put("CLEARED", "cleared", MQPER_PERSISTENT);
  run.put({.name = "DELAYED"}, {.body = SharedBytes(std::string("delayed")), .delay_ms = 1000});
  PutRequest report{.body = SharedBytes(std::string("a report on a segment"))};
  report.md.Version = MQMD_VERSION_2;
  report.md.MsgType = MQMT_REPORT;
  report.md.Feedback = MQFB_COD;
  report.md.MsgFlags = MQMF_LAST_SEGMENT;
  report.md.OriginalLength = 100;
  run.put({.name = "PARTS"}, report);
  run.learn({ObjectType::kChannel, MQCHT_CLUSRCVR, "C.FAR"});
}

void write_tail(FixtureRun& run) {
  run.get("NEWS.3");
  run.get("OLD");
  run.get("OLD", MQGMO_SYNCPOINT);
  run.back_out();
  run.define({ObjectType::kQueue, MQQT_LOCAL, "NEW"});
  Object names(ObjectType::kNamelist, 0, "LONG");  // Its transaction takes more than one record.
  names.set(MQCA_NAMES, std::vector<std::string>(100, std::string(48, 'N')));
  run.define(names);
  run.learn({ObjectType::kQueue, MQQT_LOCAL, "SHARED"});
  run.put("NEW", "in the tail", MQPER_PERSISTENT);
  run.put("FAR", "in doubt", MQPER_PERSISTENT);
  run.get("FAR", MQGMO_SYNCPOINT);
  run.leave_in_doubt();
  run.put("HIGH", "kept", MQPER_NOT_PERSISTENT);
  run.xa(xa::Verb::kOpen);
  run.xa(xa::Verb::kStart);
  run.get("ORDERS", MQGMO_SYNCPOINT);
  run.put("PAYMENTS", "put in a prepared branch", MQPER_PERSISTENT, MQPMO_SYNCPOINT);
  run.xa(xa::Verb::kEnd, xa::kSuccess);
  run.xa(xa::Verb::kPrepare);
  run.xa(xa::Verb::kClose);
  run.put("NEW", "never committed", MQPER_PERSISTENT, MQPMO_SYNCPOINT);
  run.begin_clearing("CLEARED");
}

// The second member of a group that grows from `seed`. It is killed while an entry is pending.
std::unique_ptr<SimulatedDisk> write_tail_in_group(std::unique_ptr<SimulatedDisk> seed, Random& random) {
  struct Holder final : group_sim::Service {
    void poll() override {}
    int64_t next_deadline_ms() const override { return INT64_MAX; }
  };
  ManualClock clock;
  group_sim::Timeline timeline(clock, random, false);
  DiskStore* store = nullptr;
  group_sim::SimulatedGroup group(timeline, {.replica = {.segment_bytes = kFixtureSegmentBytes}},
                                  [&](group_sim::Machine&, DiskStore& attached) {
                                    store = &attached;
                                    return std::make_unique<Holder>();
                                  });
  group.grow_from(std::move(seed), 0);
  group.start_all();
  TENACE_CHECK(timeline.run_until([&] { return group.all_agree(); }, 10'000));
  const auto step = [&] {
    timeline.run_for(10);
    return false;
  };
  FixtureRun run(*store, step, {});
  write_tail(run);
  store->flush();
  timeline.run_for(20);
  group[group.active()].demote();
  return group[1].disk().clone();
}

// The checkpoints and indexes are those of `earlier`, so all that came later is a tail to replay.
Status save(SimulatedDisk& disk, const SimulatedDisk& earlier, const std::string& directory) {
  TENACE_TRY(posix_file_system().make_directory(directory));
  const std::vector<std::string> old_paths = earlier.paths();
  TENACE_ASSIGN(const std::vector<std::string> names, disk.list(kStoreFolder));
  for (const std::string& name : names) {
    const std::string path = kStoreFolder + ("/" + name);
    const bool is_old = name.starts_with("checkpoint") || name.starts_with(kIndexPrefix);
    if (is_old && std::ranges::count(old_paths, path) == 0) continue;
    const std::string bytes = (is_old ? earlier : disk).contents(path);
    const bool is_unused = name.starts_with(kSegmentPrefix) && bytes[kBlockBytes] == 0;
    if (name == kPinName || name.starts_with(kSparePrefix) || is_unused) continue;
    TENACE_TRY(write_and_sync(posix_file_system(), directory + "/" + name, bytes));
  }
  return {};
}

Status make_fixtures(const std::string& lone, const std::string& member) {
  SimulatedDisk disk;
  SeededRandom random(1);
  TENACE_TRY(create_store(disk, kStoreFolder, random, kFixtureSegmentBytes));
  run_alone(disk, fixture_objects(), write_checkpointed_part);
  const std::unique_ptr<SimulatedDisk> earlier = disk.clone();
  run_alone(disk, {}, write_tail);
  TENACE_TRY(save(disk, *earlier, lone));
  const std::unique_ptr<SimulatedDisk> of_member = write_tail_in_group(earlier->clone(), random);
  return save(*of_member, *of_member, member);
}

}  // namespace
}  // namespace tenace

int main(int count, char** words) {
  const tenace::Status status = count == 3 ? tenace::make_fixtures(words[1], words[2])
                                           : tenace::Error{.text = "usage: make_fixture LONE MEMBER"};
  if (!status.ok()) fmt::print(stderr, "{}\n", status.error().text);
  return status.ok() ? 0 : 1;
}
