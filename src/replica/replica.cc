#include "replica/replica.h"

#include <algorithm>

#include <fmt/format.h>

#include "replica/group_replica.h"
#include "replica/set_aside.h"

namespace tenace {
namespace {

// With nobody to agree with, an entry is committed when it is synced, and nothing can supersede it. So the
// store applies each commit as it writes it.
class SoloReplica final : public Replica {
 public:
  explicit SoloReplica(std::unique_ptr<DiskStore> store) : store_(std::move(store)) {}

  void poll() override {}
  int64_t next_deadline_ms() const override { return INT64_MAX; }
  bool serving() const override { return true; }
  DiskStore& attach() override { return *store_; }
  void detach() override {}
  uint64_t group_id() const override { return 0; }
  void link_up(const std::string&) override {}
  void link_down(const std::string&) override {}
  Status receive(const std::string&, std::string_view) override { return alone(); }
  Status hand_over() override { return alone(); }
  ReplicaStatus status() const override { return {}; }
  StoreStats store_stats() const override { return store_->stats(); }
  void stop() override {}
  bool busy() const override { return store_->busy(); }
  Status close() override { return {}; }  // Its engine has closed the store.

 private:
  static Error alone() { return {MQRC_FUNCTION_NOT_SUPPORTED, "this queue manager has no other instances"}; }

  const std::unique_ptr<DiskStore> store_;
};

Status check_replica_options(const ReplicaOptions& options) {
  const std::vector<std::string>& members = options.members;
  if ((members.size() != 3 && members.size() != 5) || std::ranges::adjacent_find(members) != members.end() ||
      members.front().empty() || !std::ranges::binary_search(members, options.name)) {
    return Error{
        MQRC_OPTIONS_ERROR,
        "a group has three or five instances, with different names, and this one must be among them"};
  }
  if (options.heartbeat_ms < 1 || options.election_timeout_ms < 2 * options.heartbeat_ms ||
      options.election_timeout_ms > INT32_MAX) {
    return Error{MQRC_OPTIONS_ERROR, "the election time-out must be at least two heartbeats"};
  }
  return {};
}

Status check_store_is_ours(const std::optional<History>& history, const std::string& directory,
                           const ReplicaOptions& options) {
  if (!history) {
    return Error{
        MQRC_OPTIONS_ERROR,
        directory +
            " is the store of a lone queue manager, and a group is "
            "configured. Run 'tenace group convert' to make it the seed of a new group. To join one that "
            "exists, delete this queue manager and create it with crtmqm -lr"};
  }
  const Membership& stored = history->membership();
  // One that is in no group has promised nothing, so a mistake in its names can still be put right.
  if (stored.members.empty() || stored.group_id == 0 ||
      (stored.name == options.name && stored.members == options.members))
    return {};
  return Error{MQRC_OPTIONS_ERROR,
               fmt::format("{} is the store of instance {} in the group ({}), and qm.ini says {} in ({}). A "
                           "group keeps its names. See 'tenace group recover' and 'tenace group rejoin'",
                           directory, stored.name, fmt::join(stored.members, ", "), options.name,
                           fmt::join(options.members, ", "))};
}

Result<std::unique_ptr<group::GroupReplica>> open_member(const ReplicaParts& parts,
                                                         const std::string& directory,
                                                         const ReplicaOptions& options) {
  auto store =
      std::make_unique<MemberStore>(parts.files, directory, &parts.executor, parts.logger, options.store);
  TENACE_TRY(store->open([&](const std::optional<History>& history) {
    return check_store_is_ours(history, directory, options);
  }));
  store->name_as(options.name, options.members);
  auto replica = std::make_unique<group::GroupReplica>(parts, options, std::move(store));
  TENACE_TRY(replica->load());
  return replica;
}

Status create_member_store(FileSystem& files, const std::string& directory, Random& random,
                           uint32_t segment_bytes, Standing standing) {
  History history;
  history.set_membership({.standing = standing});
  return create_store_with(files, directory, random, segment_bytes, std::move(history));
}

Result<std::unique_ptr<group::GroupReplica>> open_or_renew_member(const ReplicaParts& parts,
                                                                  const std::string& directory,
                                                                  const ReplicaOptions& options) {
  FileSystem& files = parts.files;
  TENACE_TRY(files.make_directory(directory));
  TENACE_ASSIGN(const std::vector<std::string> names, files.list(directory));
  if (!names.empty()) {
    auto replica = open_member(parts, directory, options);
    if (replica.reason() != kDamaged) return replica;
    parts.logger.error("TEN1021", "The store is damaged: " + replica.error().text +
                                      ". Its files are kept in " + group::set_aside_folder(directory) +
                                      " until this instance has copied the others. Check the disk");
    TENACE_TRY(group::set_store_aside(files, directory));
  }
  // One that has lost a store must not help to found an empty group in place of the old one.
  TENACE_ASSIGN(const bool lost, group::has_store_set_aside(files, directory));
  TENACE_TRY(create_member_store(files, directory, parts.random, options.segment_bytes,
                                 lost ? Standing::kLost : Standing::kBlank));
  return open_member(parts, directory, options);
}

Status convert_store(FileSystem& files, const std::string& directory, Logger& logger,
                     std::optional<uint64_t> group_id) {
  MemberStore store(files, directory, nullptr, logger, {});
  TENACE_TRY(store.open([&](const std::optional<History>& history) -> Status {
    if (!history || history->membership().has_copy()) return {};
    return Error{MQRC_Q_MGR_NOT_ACTIVE,
                 directory + " holds no copy of the queue manager. Use another instance"};
  }));
  return store.convert(group_id);
}

}  // namespace

Result<std::unique_ptr<Replica>> open_replica(const ReplicaParts& parts, const std::string& directory,
                                              ReplicaOptions options) {
  if (options.members.empty() && options.name.empty()) {
    return std::unique_ptr<Replica>(std::make_unique<SoloReplica>(
        open_store(parts.files, directory, parts.executor, parts.logger, std::move(options.store))));
  }
  TENACE_CHECK(parts.links != nullptr);
  std::ranges::sort(options.members);
  TENACE_TRY(check_replica_options(options));
  TENACE_ASSIGN(std::unique_ptr<group::GroupReplica> replica,
                open_or_renew_member(parts, directory, options));
  TENACE_ASSIGN(const bool set_aside, group::has_store_set_aside(parts.files, directory));
  if (set_aside) {
    replica->on_whole([parts, directory] {
      const auto status = std::make_shared<Status>();
      parts.executor.run(
          Lane::kBackground,
          [&files = parts.files, directory, status] {
            *status = group::remove_store_set_aside(files, directory);
          },
          [&logger = parts.logger, status] {
            if (!status->ok()) logger.warning("TEN1022", "The damaged store stays: " + status->error().text);
          });
    });
  }
  return std::unique_ptr<Replica>(std::move(replica));
}

Status create_blank_store(FileSystem& files, const std::string& directory, Random& random,
                          uint32_t segment_bytes) {
  return create_member_store(files, directory, random, segment_bytes, Standing::kBlank);
}

Result<bool> is_member_store(FileSystem& files, const std::string& directory) {
  TENACE_ASSIGN(const LoadedCheckpoint loaded, load_checkpoint(files, directory));
  return loaded.checkpoint.history.has_value();
}

Status make_seed(FileSystem& files, const std::string& directory, Random& random, Logger& logger) {
  return convert_store(files, directory, logger, random.next() | 1);
}

Status make_lone(FileSystem& files, const std::string& directory, Logger& logger) {
  return convert_store(files, directory, logger, std::nullopt);
}

}  // namespace tenace
