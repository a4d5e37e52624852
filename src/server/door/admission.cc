#include "server/door/admission.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>

#include "engine/engine.h"

namespace tenace {
namespace {

constexpr size_t kAccountEntryBytes = size_t{1} << 20;  // A group's entry lists all its members.
constexpr int kMaxGroupsOfUser = 4096;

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

void identify_local_user(Context& context, const Peer& peer, std::function<void(Result<Principal>)> done) {
  static const Principal owner = look_up_account(geteuid(), getegid());
  if (peer.user_id == geteuid()) return done(owner);
  const auto found = std::make_shared<Principal>();
  context.executor.run(
      Lane::kPassword, [found, peer] { *found = look_up_account(peer.user_id, peer.group_id); },
      [found, done = std::move(done)] { done(*found); });
}

}  // namespace

Status admit_address(const Context& /*context*/, const Peer& peer) {
  if (peer.loopback) return {};
  return Error{MQRC_NOT_AUTHORIZED, "only connections from this machine's loopback addresses are accepted"};
}

std::string listener_warning(const Context& /*context*/) {
  return "is open to every local user, because it checks no identity. It refuses other machines.";
}

void admit(Context& context, const Applicant& applicant, std::function<void(Result<Principal>)> done) {
  if (applicant.peer.local) return identify_local_user(context, applicant.peer, std::move(done));
  Principal principal{.user = applicant.asserted.user, .owner = true};
  const Object* channel = context.engine.catalog().find(ObjectType::kChannel, applicant.channel);
  if (channel != nullptr && !channel->text(MQCACH_MCA_USER_ID).empty()) {
    principal.user = channel->text(MQCACH_MCA_USER_ID);
  }
  done(principal);
}

}  // namespace tenace
