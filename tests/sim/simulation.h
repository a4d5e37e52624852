#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "engine/engine.h"
#include "sim/model.h"
#include "sim/planted_bugs.h"
#include "store/open_store.h"
#include "support/fakes.h"
#include "support/manual_executor.h"
#include "support/simulated_disk.h"

namespace tenace::sim {

inline constexpr const char* kStoreDirectory = "/store";
inline constexpr size_t kClientCount = 4;

// The real engine and store on a simulated disk, with small segments and a small cache, and a few
// applications whose every call and reply goes past the model. The seed decides all that threads and disks
// would.
//
// Once the queue manager is down or the model has objected, the calls below do nothing, so a scenario can be
// written straight through.
class Simulation {
 public:
  // A new queue manager, not yet started.
  explicit Simulation(uint64_t seed, Bug bug = Bug::kNone);
  // The disk and the model of one that is down.
  Simulation(const Simulation& prepared, uint64_t seed);
  ~Simulation();

  // Recovers, and checks what is there against the model. Failing without a fault is a violation.
  void start();
  // As start(), but a refusal is returned and is no violation.
  Status try_start();
  void stop_cleanly();
  void cut_power();
  void kill();

  // Each asks, and leaves the answer to step() or settle(). A client makes one call at a time.
  void put(size_t client, Model::Put put, bool syncpoint);
  void get(size_t client, size_t queue, bool syncpoint, std::optional<MessageId> wanted = {});
  void commit(size_t client, bool with_state = false);
  void backout(size_t client);
  bool waiting(size_t client) const { return clients_[client].waiting; }

  bool step();
  void settle();
  void tick();

  bool up() const { return node_ && violation_.ok() && disk_->powered() && !node_->failed; }
  // The first thing that went wrong.
  const Status& violation() const { return violation_; }
  void object(const std::string& text);

  SimulatedDisk& disk() { return *disk_; }
  Random& random() { return random_; }
  const Model& model() const { return model_; }
  const RecordingLogger& log() const { return logger_; }
  StoreStats stats() const { return node_ ? node_->store->stats() : StoreStats(); }
  uint64_t refused_puts() const { return refused_puts_; }
  // Puts may then be refused with 2056, and a clean stop may fail.
  void expect_shortage() { shortage_expected_ = true; }

 private:
  struct Node {
    ManualExecutor executor;
    std::unique_ptr<DiskStore> store;
    std::unique_ptr<Store> planted;
    std::optional<Engine> engine;
    bool failed = false;
  };
  struct Client {
    ConnectionId connection = 0;
    std::array<HandleId, kQueueCount> handles{};
    std::optional<UnitId> unit;
    bool waiting = false;
  };

  void connect(Client& client);
  void compare_with_model();
  std::vector<Seen> browse(size_t queue);
  Seen see(const Message& message) const;
  UnitId unit_of(Client& client);
  bool may_call(size_t client);
  void expect_success(const Outcome& outcome, const char* call);
  void check(const Status& status);

  const Bug bug_;
  SeededRandom random_;
  std::unique_ptr<SimulatedDisk> disk_;
  const std::unique_ptr<FileSystem> files_ = plant_in_files(bug_, *disk_);
  ManualClock clock_;
  RecordingLogger logger_;
  Model model_;
  std::array<Client, kClientCount> clients_;
  std::unique_ptr<Node> node_;
  Status violation_;
  uint64_t refused_puts_ = 0;
  bool shortage_expected_ = false;
};

}  // namespace tenace::sim
