#pragma once

#include <map>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "log/log_directory.h"
#include "store/open_store.h"
#include "support/fakes.h"
#include "support/manual_executor.h"
#include "support/simulated_disk.h"

namespace tenace {

// A store with small segments on a simulated disk. A message's summary is its name.
class StoreFixture : public testing::Test, private RecoveryVisitor {
 protected:
  static constexpr size_t kSegment = kMinSegmentBytes;

  StoreFixture() {
    EXPECT_TRUE(create_store(disk, root, random, kSegment).ok());
    EXPECT_EQ(open(), "");
  }

  // The text of the error, if there is one.
  std::string open() {
    executor = {};
    logger = {};
    slots.clear();
    backout_counts.clear();
    states.clear();
    store = open_store(disk, root, executor, logger, {cache_bytes, [this](const Error&) { ++fatal_errors; }});
    const Status status = store->recover(*this);
    return status.ok() ? "" : status.error().text;
  }
  void cut_power() {
    executor = {};
    store.reset();
    disk.restart(random);
  }
  void crash_and_open() {
    cut_power();
    ASSERT_EQ(open(), "");
  }
  void close(const std::vector<KeptMessage>& keep = {}) {
    settle();
    ASSERT_TRUE(store->close(keep).ok());
  }

  void settle() {
    do {
      store->flush();
    } while (executor.step());
  }
  void tick(int times = 1) {
    for (; times > 0; --times) {
      store->tick();
      settle();
    }
  }
  void commit(Transaction transaction) {
    const auto durable = std::make_shared<bool>(false);
    store->commit(std::move(transaction), [durable] { *durable = true; });
    settle();
    ASSERT_TRUE(*durable);
  }

  static std::string body(const std::string& name, size_t size) {
    return std::string(name).append(size, name.back());
  }
  Status try_put(const std::string& name, size_t size, Persistence persistence = Persistence::kPersistent) {
    TENACE_ASSIGN(const Slot slot, store->add(persistence, name, SharedBytes(body(name, size))));
    slots[name] = slot;
    if (persistence == Persistence::kPersistent) commit({.adds = {slot}});
    settle();
    return {};
  }
  void put(const std::string& name, size_t size, Persistence persistence = Persistence::kPersistent) {
    ASSERT_TRUE(try_put(name, size, persistence).ok());
  }
  void release(const std::string& name) { store->release(slots.extract(name).mapped()); }
  void get(const std::string& name) {
    commit({.removes = {slots.at(name)}});
    release(name);
  }
  // The payload, or the text of the error.
  std::string read(const std::string& name) {
    std::string result = "no answer";
    store->read(slots.at(name), [&](const Result<SharedBytes>& payload) {
      result = payload.ok() ? std::string(payload->view()) : payload.error().text;
    });
    settle();
    return result;
  }

  std::vector<std::string> paths_with(std::string_view part) const {
    std::vector<std::string> paths = disk.paths();
    std::erase_if(paths, [&](const std::string& path) { return path.find(part) == std::string::npos; });
    return paths;
  }
  // Changes a byte of the first place where a file whose name has `part` holds `text`.
  void damage(std::string_view part, std::string_view text) {
    for (const std::string& path : paths_with(part)) {
      std::string bytes = disk.contents(path);
      const size_t offset = bytes.find(text);
      if (offset == std::string::npos) continue;
      bytes[offset] ^= 1;
      return disk.set_contents(path, bytes);
    }
    FAIL() << "no file holds " << text;
  }
  std::map<std::string, std::string> snapshot(std::string_view part = "/") const {
    std::map<std::string, std::string> files;
    for (const std::string& path : paths_with(part)) files[path] = disk.contents(path);
    return files;
  }

  SeededRandom random{1};
  SimulatedDisk disk;
  ManualExecutor executor;
  RecordingLogger logger;
  std::string root = "/store";
  size_t cache_bytes = 16 << 10;
  std::unique_ptr<DiskStore> store;
  int fatal_errors = 0;
  std::map<std::string, Slot> slots;
  std::map<std::string, uint32_t> backout_counts;
  std::map<std::string, std::string> states;

 private:
  Status state(StateKind, std::string_view key, std::string_view value) override {
    states.emplace(key, value);
    return {};
  }
  Status message(const RecoveredMessage& message) override {
    EXPECT_TRUE(slots.emplace(message.summary, message.slot).second) << message.summary << " came twice";
    backout_counts.emplace(message.summary, message.backout_count);
    return {};
  }
};

}  // namespace tenace
