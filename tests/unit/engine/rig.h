#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "store/open_store.h"
#include "support/fakes.h"
#include "support/manual_executor.h"
#include "support/simulated_disk.h"

namespace tenace {

using Settings = std::vector<std::pair<Selector, Value>>;
using Texts = std::vector<std::string>;

inline constexpr int32_t kOpenForAll = MQOO_INPUT_SHARED | MQOO_OUTPUT | MQOO_BROWSE | MQOO_INQUIRE;

PutRequest persistent_put(const std::string& text, int32_t options = 0);
PutRequest plain_put(const std::string& text, int32_t options = 0);
GetRequest get_with(int32_t options);
// The message's data without its properties, or the reason code if there is no message.
std::string text_of(const GetReply& reply);

// The real engine and store on a simulated disk. The store caches nothing, so every read is asynchronous.
// The calls here run until they are answered; one that the power cuts short fails with 2009.
class Rig {
 public:
  Rig();

  Engine& engine() { return *engine_; }
  void settle();
  void power_cut();
  void clean_restart();
  // Allows the disk no more room, and uses up what the log has on a queue of its own.
  void fill_disk();

  void define_queue(const std::string& name, const Settings& settings = {}, int32_t type = MQQT_LOCAL);
  void define(Object object, const Settings& settings);
  ConnectionId connect();
  OpenReply open(ConnectionId connection, const OpenRequest& request);
  HandleId open(ConnectionId connection, const std::string& name, int32_t options = kOpenForAll);
  PutReply put(ConnectionId connection, HandleId handle, const PutRequest& request);
  GetReply get(ConnectionId connection, HandleId handle, const GetRequest& request = {});
  SubscribeReply subscribe(ConnectionId connection, const SubscribeRequest& request);
  Outcome commit(ConnectionId connection);
  Outcome backout(ConnectionId connection);
  Texts drain(ConnectionId connection, HandleId handle, int32_t options = 0);
  Texts drain(const std::string& queue);

  SimulatedDisk disk;
  ManualClock clock;
  SeededRandom random{1};
  RecordingLogger logger;
  std::unique_ptr<ManualExecutor> executor;

 private:
  void boot();
  template <typename Reply, typename Call>
  Reply await(Call call);

  std::unique_ptr<DiskStore> store_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace tenace
