#include "server/access/accounts.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>

#include "auth/users.h"
#include "engine/engine.h"

namespace tenace {
namespace {

constexpr size_t kAccountEntryBytes = size_t{1} << 20;  // A group's entry lists all its members.
constexpr int kMaxGroupsOfUser = 4096;
constexpr size_t kMaxRefreshedAccounts = 16384;

// It may block on a directory service.
Principal look_up_account(uid_t user_id, gid_t group_id) {
  Principal principal{.user = std::to_string(user_id), .owner = user_id == 0 || user_id == geteuid()};
  const auto room = std::make_unique_for_overwrite<char[]>(kAccountEntryBytes);
  std::vector<gid_t> group_ids{group_id};
  passwd account{};
  passwd* known = nullptr;
  getpwuid_r(user_id, &account, room.get(), kAccountEntryBytes, &known);
  if (known != nullptr) {
    principal.user = account.pw_name;
    int count = kMaxGroupsOfUser;
    group_ids.resize(1 + kMaxGroupsOfUser);
    getgrouplist(account.pw_name, account.pw_gid, &group_ids[1], &count);
    group_ids.resize(1 + std::min(count, kMaxGroupsOfUser));
  }
  std::ranges::sort(group_ids);
  group_ids.erase(std::unique(group_ids.begin(), group_ids.end()), group_ids.end());
  for (const gid_t id : group_ids) {
    group entry{};
    group* found = nullptr;
    getgrgid_r(id, &entry, room.get(), kAccountEntryBytes, &found);
    principal.groups.push_back(found != nullptr ? entry.gr_name : std::to_string(id));
  }
  return principal;
}

Principal look_up_account(const std::string& name) {
  const auto room = std::make_unique_for_overwrite<char[]>(kAccountEntryBytes);
  passwd account{};
  passwd* known = nullptr;
  getpwnam_r(name.c_str(), &account, room.get(), kAccountEntryBytes, &known);
  if (known == nullptr || name != account.pw_name) return {name};
  return look_up_account(account.pw_uid, account.pw_gid);
}

std::optional<Principal> principal_at_hand(const Engine& engine, const std::string& name) {
  if (auto known = known_principal(engine.catalog(), name)) return known;
  return name == owning_account().user ? std::optional(owning_account()) : std::nullopt;
}

void look_up_aside(Executor& executor, std::function<Principal()> look_up, Accounts::Found done) {
  const auto found = std::make_shared<Principal>();
  executor.run(
      Lane::kAccounts, [found, look_up = std::move(look_up)] { *found = look_up(); },
      [found, done = std::move(done)] { done(*found); });
}

}  // namespace

const Principal& owning_account() {
  static const Principal owner = look_up_account(geteuid(), getegid());
  return owner;
}

Accounts::Accounts(const Engine& engine, Executor& executor) : engine_(engine), executor_(executor) {
  owning_account();
}

void Accounts::find(const std::string& name, Accounts::Found done) {
  if (auto principal = principal_at_hand(engine_, name)) return done(std::move(*principal));
  look_up_aside(executor_, [name] { return look_up_account(name); }, std::move(done));
}

void Accounts::find(uid_t user_id, gid_t group_id, Accounts::Found done) {
  if (user_id == geteuid()) return done(owning_account());
  look_up_aside(executor_, [=] { return look_up_account(user_id, group_id); }, std::move(done));
}

void Accounts::refresh(const std::string& name, std::function<void()> done) {
  if (principal_at_hand(engine_, name)) return done();
  find(name, [this, name, done = std::move(done)](Principal principal) {
    if (refreshed_.size() >= kMaxRefreshedAccounts) refreshed_.clear();
    refreshed_[name] = std::move(principal);
    done();
  });
}

std::optional<Principal> Accounts::recall(const std::string& name) const {
  if (std::optional<Principal> principal = principal_at_hand(engine_, name)) return principal;
  const auto found = refreshed_.find(name);
  return found == refreshed_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace tenace
