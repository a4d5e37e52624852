#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "store/open_store.h"

// One copy of a queue manager's store, alone or as a member of a group. It has no socket, thread or system
// clock of its own, and every call and callback is on the engine thread.
namespace tenace {

inline constexpr size_t kMaxReplicaFrameBytes = 2 << 20;

// Carries frames to the other members, by name. It may lose any of them. No call may call the replica back.
class ReplicaLinks {
 public:
  virtual ~ReplicaLinks() = default;
  // Only between link_up() and link_down().
  virtual void send(const std::string& member, std::string frame) = 0;
  // The replica holds its frames back while a few MiB are unsent, and looks again in each poll().
  virtual size_t unsent_bytes(const std::string& member) const = 0;
  // What was sent should leave now, since a sync follows, which may hold the thread.
  virtual void push() {}
};

struct ReplicaOptions {
  StoreOptions store;
  // Both are empty for a lone queue manager. Otherwise there are three or five, in any order, with this one.
  std::string name;
  std::vector<std::string> members;
  int64_t heartbeat_ms = 100;
  // A silent leader is replaced after one to two of these. It stands down after one without a majority.
  int64_t election_timeout_ms = 1000;
  // Recent entries stay in memory. A member that is further behind copies the messages that it lacks.
  size_t retained_bytes = 32 << 20;
  uint32_t segment_bytes = kDefaultSegmentBytes;  // Of a store that is made anew. A group has one size.
  // A leader reserves message numbers ahead, and the next one starts past them.
  uint64_t numbers_per_grant = uint64_t{1} << 28;
};

enum class ReplicaRole : uint8_t { kLone, kLeader, kFollower, kUnknown };  // Unknown: it knows of no leader.

enum class MemberHealth : uint8_t {
  kNormal,
  kChecking,       // It is blank, or may have lost something, and waits for the others. It has no vote.
  kSynchronizing,  // It is behind, and is taking entries.
  kRebasing,       // It is copying messages.
  kDiskFull,
  kDisconnected,
};

struct MemberStatus {
  std::string name;
  bool linked = false;   // To this member. True of itself.
  bool in_sync = false;  // It could take over now.
  MemberHealth health = MemberHealth::kDisconnected;
  uint64_t synced_index = 0;
  uint64_t backlog_bytes = 0;  // That it has not acknowledged. Only the leader knows.
};

struct ReplicaStatus {
  ReplicaRole role = ReplicaRole::kLone;
  std::string leader;
  std::string waiting_for;  // Why there is no leader, or why this member has no vote. For people.
  uint64_t term = 0;
  uint64_t written_index = 0;
  uint64_t synced_index = 0;
  uint64_t committed_index = 0;
  uint64_t applied_index = 0;
  // Since the start.
  uint64_t elections = 0;  // Leaders that it has known.
  uint64_t rebases = 0;
  uint64_t repaired_messages = 0;
  uint64_t refused_frames = 0;
  std::vector<MemberStatus> members;  // By name, with this one. Empty for a lone queue manager.
};

// After each batch of events the host calls poll(), and then compares serving() with what it runs:
//
//   serving(), and no engine      build an Engine on attach(), and recover it
//   an engine, and not serving()  detach(), then destroy the engine. Calls under way have an unknown outcome
//
// A lone queue manager always serves.
class Replica {
 public:
  virtual ~Replica() = default;

  virtual void poll() = 0;
  virtual int64_t next_deadline_ms() const = 0;  // On Clock::steady_ms().

  // Once it has turned false, it stays so until detach().
  virtual bool serving() const = 0;
  // The store for one engine. Its commits are answered once they are synced here and on a majority. In a
  // group, recover() reads no file, and close() keeps no non-persistent message. The object lasts as long as
  // the replica.
  virtual DiskStore& attach() = 0;
  // No callback of the engine runs from now on, and its calls are ignored. What it had staged is backed out,
  // and its non-persistent messages are gone. Destroy it before the next poll(), which frees its slots.
  virtual void detach() = 0;

  // Zero until it has joined a group. Frames from another group are refused.
  virtual uint64_t group_id() const = 0;
  virtual void link_up(const std::string& member) = 0;
  // Losing the link to the leader starts an election at once.
  virtual void link_down(const std::string& member) = 0;
  // Fails if the frame is malformed, or comes from outside the group. It then has no effect.
  virtual Status receive(const std::string& member, std::string_view frame) = 0;

  // Stops serving at once, so let the engine finish its calls first, and asks the best follower to lead. If
  // none has taken over after an election time-out, this one serves again. Fails unless it leads, and another
  // member is in sync.
  virtual Status hand_over() = 0;

  virtual ReplicaStatus status() const = 0;
  virtual StoreStats store_stats() const = 0;

  // A clean stop: close the engine if there is one, call stop(), poll() until !busy(), and call close().
  virtual void stop() = 0;
  virtual bool busy() const = 0;
  virtual Status close() = 0;
};

struct ReplicaParts {
  FileSystem& files;
  Executor& executor;  // The caller stops it before it destroys the replica.
  const Clock& clock;
  Random& random;
  Logger& logger;
  ReplicaLinks* links = nullptr;  // A lone queue manager needs none.
};

// A lone store is not read before its engine recovers. A member's is read now, on this thread. If it is
// damaged, its files move to DIRECTORY.damaged until the others have replaced them; if it is missing or
// empty, it is made. A store is refused if it is a lone one and `options` name members, or the reverse, or if
// its group has other members.
Result<std::unique_ptr<Replica>> open_replica(const ReplicaParts& parts, const std::string& directory,
                                              ReplicaOptions options);

// A group forms once all its members are linked, and either all are blank, or all but one seed. From then on,
// a blank member copies the leader's store, and has no vote before it has done so.

// As create_store(), for a member that holds nothing.
Status create_blank_store(FileSystem& files, const std::string& directory, Random& random,
                          uint32_t segment_bytes = kDefaultSegmentBytes);

// True of a blank store and a seed too.
Result<bool> is_member_store(FileSystem& files, const std::string& directory);

// These two change a stopped store in one step, whether it is a lone one or a member's. Every commit that
// reached it counts, and any that reached only other members is lost. They refuse a blank store.

// The seed of a new group, with a new identity. It takes the members that it is next opened with.
Status make_seed(FileSystem& files, const std::string& directory, Random& random, Logger& logger);
Status make_lone(FileSystem& files, const std::string& directory, Logger& logger);

}  // namespace tenace
