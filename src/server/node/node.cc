#include "server/node/node.h"

#include <unistd.h>

#include <algorithm>

#include "base/byte_io.h"
#include "engine/engine.h"
#include "server/door/limits.h"
#include "server/node/status_socket.h"

namespace tenace {
namespace {

constexpr int64_t kGroupWatchMs = 1000;
// A tenth of the speed of a recovery of the smallest messages, which is the slowest by this measure.
constexpr uint64_t kRecoveredBytesPerMs = 100'000;
constexpr uint32_t kLongestPauseMs = 600'000;
static_assert(kMaxReplicaFrameBytes <= kMaxFrameBytes);

StoreOptions store_options(Logger& logger, std::optional<size_t> body_cache_bytes) {
  const auto end_process = [&logger](const Error& error) {
    logger.error("TEN5008",
                 "The queue manager stops now, because it can no longer tell what is on the disk: " +
                     error.text + ". Mend the cause and start it again.");
    _exit(kStoreFailureExitCode);
  };
  // The doors report a setting that is wrong.
  const Result<DoorLimits> limits = door_limits(raise_descriptor_limit());
  return {.cache_bytes = body_cache_bytes.value_or(kDefaultCacheBytes),
          .on_fatal = end_process,
          .open_segments = limits.ok() ? limits->open_segments : 1};
}

Result<LinkSettings> read_link_settings(const QueueManagerPaths& paths) {
  TENACE_ASSIGN(QmIni ini, read_qm_ini(paths));
  if (!ini.group) return Error{MQRC_OPTIONS_ERROR, qm_ini_path(paths) + " no longer names a group"};
  return with_keys(std::move(*ini.group));
}

int32_t instance_state(MemberHealth health) {
  switch (health) {
    case MemberHealth::kNormal:
      return MQNHASTATUS_NORMAL;
    case MemberHealth::kChecking:
      return MQNHASTATUS_CHECKING;
    case MemberHealth::kSynchronizing:
      return MQNHASTATUS_SYNCHRONIZING;
    case MemberHealth::kRebasing:
      return MQNHASTATUS_REBASING;
    case MemberHealth::kDiskFull:
      return MQNHASTATUS_DISK_FULL;
    case MemberHealth::kDisconnected:
      break;
  }
  return MQNHASTATUS_DISCONNECTED;
}

}  // namespace

Node::Node(const QueueManagerPaths& paths, Logger& logger)
    : paths_(paths), logger_(logger), last_census_(paths.last_status(), executor_) {}

Node::~Node() { executor_.halt(); }

Result<std::unique_ptr<Node>> Node::open(const QueueManagerPaths& paths, Logger& logger, Options options) {
  std::unique_ptr<Node> node(new Node(paths, logger));
  ReplicaOptions replica{store_options(logger, options.body_cache_bytes)};
  ReplicaParts parts{posix_file_system(), node->executor_, node->clock_, system_random(), logger};
  if (options.group) {
    replica.name = options.group->instance;
    replica.members = options.group->names();
    replica.heartbeat_ms = options.group->heartbeat_ms;
    replica.election_timeout_ms = options.group->heartbeat_timeout_ms;
    parts.links = node.get();
    TENACE_ASSIGN(LinkSettings settings, with_keys(std::move(*options.group)));
    LinkObserver& observer = *node;
    node->links_ =
        std::make_unique<Links>(node->loop_, node->executor_, logger, observer, paths.name,
                                std::move(settings), [paths] { return read_link_settings(paths); });
  }
  TENACE_ASSIGN(node->replica_, open_replica(parts, paths.store(), std::move(replica)));
  if (node->links_) TENACE_TRY(node->join_group());
  return node;
}

Status Node::join_group() {
  TENACE_TRY(links_->start());
  TENACE_ASSIGN(status_socket_, serve_group_status(loop_, paths_, [this] { return status(); }));
  watch_group();
  return {};
}

void Node::watch_group() {
  watch_timer_.start(kGroupWatchMs, [this] { watch_group(); });
  const ReplicaStatus replica = replica_->status();
  for (const MemberStatus& member : replica.members) {
    if (member.in_sync) in_sync_wall_ms_[member.name] = system_clock().wall_ms();
  }
  // A wait is news once it has lasted from one look to the next.
  if (std::exchange(last_wait_, replica.waiting_for) != replica.waiting_for) return;
  if (std::exchange(logged_wait_, last_wait_) != last_wait_ && !last_wait_.empty())
    logger_.warning("TEN9005", "This instance waits: " + last_wait_);
}

GroupStatus Node::status() const {
  const ReplicaStatus replica = replica_->status();
  const GroupSettings& settings = links_->group();
  const int64_t now_ms = system_clock().wall_ms();
  GroupStatus group{settings.instance, replica.term, replica.committed_index, replica.elections,
                    replica.waiting_for};
  for (const MemberStatus& member : replica.members) {
    const bool own = member.name == settings.instance;
    const bool led = member.linked && !replica.leader.empty();
    const bool active = member.name == replica.leader && (!own || active_);
    const bool knows_backlog = member.linked && (replica.role == ReplicaRole::kLeader || member.in_sync);
    const auto last_in_sync = in_sync_wall_ms_.find(member.name);
    group.instances.push_back(
        {.name = member.name,
         .address = settings.find(member.name)->address.text(),
         .role = !led     ? MQNHAROLE_UNKNOWN
                 : active ? MQNHAROLE_ACTIVE
                          : MQNHAROLE_REPLICA,
         .state = instance_state(member.health),
         .in_sync = member.in_sync,
         .linked_to_active = led,
         .linked = member.linked,
         .backlog_bytes = knows_backlog ? static_cast<int64_t>(member.backlog_bytes) : -1,
         .acknowledged = member.synced_index,
         .in_sync_wall_ms = member.in_sync                           ? now_ms
                            : last_in_sync == in_sync_wall_ms_.end() ? 0
                                                                     : last_in_sync->second,
         .updated_wall_ms = now_ms});
  }
  return group;
}

void Node::run_until(Engine* engine, const std::function<bool()>& finished,
                     const std::function<int64_t()>& deadline_ms) {
  bool stopping = false;
  loop_.after_each_batch([&] {
    replica_->poll();
    int64_t next_ms = INT64_MAX;
    if (engine != nullptr && replica_->serving()) {
      engine->poll();
      next_ms = engine->next_deadline_ms();
    }
    if (!stopping && finished()) {
      stopping = true;
      loop_.stop();
    }
    return std::min(
        {next_ms, clock_.real_ms(replica_->next_deadline_ms()), deadline_ms ? deadline_ms() : INT64_MAX});
  });
  // The loop runs one more batch as it stops, and that can start more work.
  do {
    stopping = false;
    loop_.run();
  } while (!finished());
  loop_.after_each_batch({});
}

void Node::announce_recovery() {
  if (!links_) return;
  pause_group(std::min<uint64_t>(replica_->store_stats().live_bytes / kRecoveredBytesPerMs, kLongestPauseMs));
  run_until(nullptr, [] { return true; });
}

void Node::pause_group(uint32_t duration_ms) {
  if (!links_) return;
  clock_.stop_for(duration_ms);
  pausing_member_.clear();
  std::string payload;
  ByteWriter(payload).u32(duration_ms);
  links_->send_to_all(FrameKind::kPause, payload);
}

void Node::publish_census(const Census& census) {
  last_census_.set(census.without_empty_queues());
  if (!links_) return;
  for (const MemberSettings& member : links_->group().members) send_census(member.name);
}

void Node::send_census(const std::string& member) {
  if (!links_->is_up(member) || !last_census_.get()) return;
  const std::string text = census_to_json(*last_census_.get()).dump();
  if (text.size() <= kMaxFrameBytes) links_->send(member, FrameKind::kCensus, text);
}

void Node::link_up(const std::string& member) {
  replica_->link_up(member);
  if (active_ && replica_->serving()) send_census(member);
}

void Node::link_down(const std::string& member) {
  if (member == pausing_member_) clock_.stop_for(0);
  replica_->link_down(member);
}

void Node::receive(const std::string& member, FrameKind kind, std::string_view payload) {
  if (kind == FrameKind::kReplica) {
    const Status taken = replica_->receive(member, payload);
    if (!taken.ok() && std::exchange(last_refusal_, taken.error().text) != taken.error().text)
      logger_.warning("TEN9006", "What instance " + member + " sent was refused: " + last_refusal_);
  } else if (kind == FrameKind::kPause) {
    const uint32_t duration_ms = std::min(ByteReader(payload).u32(), kLongestPauseMs);
    if (member != (duration_ms == 0 ? pausing_member_ : replica_->status().leader)) return;
    pausing_member_ = member;
    clock_.stop_for(duration_ms);
  } else if (kind == FrameKind::kCensus) {
    // A deposed leader's count is out of date.
    const std::string leader = replica_->status().leader;
    const Result<Json> json = Json::parse(payload);
    if (json.ok() && (leader.empty() || leader == member)) last_census_.set(census_from_json(*json));
  }
}

void Node::hand_over() {
  if (!replica_->hand_over().ok()) return;
  const int64_t limit_ms = system_clock().steady_ms() + links_->group().heartbeat_timeout_ms;
  const auto is_over = [&] {
    const std::string leader = replica_->status().leader;
    return (!leader.empty() && leader != links_->group().instance) || system_clock().steady_ms() >= limit_ms;
  };
  run_until(nullptr, is_over, [&] { return limit_ms; });
}

Status Node::close() {
  if (links_) hand_over();
  replica_->stop();
  run_until(nullptr, [this] { return !replica_->busy(); });
  if (links_) links_->leave();
  return replica_->close();
}

void Node::halt() {
  executor_.halt();
  last_census_.save_now();
}

}  // namespace tenace
