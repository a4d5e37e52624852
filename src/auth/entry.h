#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "auth/channel_rules.h"

// Who may come in, and as whom: CONNAUTH, CHLAUTH and MCAUSER together. These functions only decide. The
// server checks passwords and looks accounts up between them.
namespace tenace {

inline constexpr const char* kDeveloperAppChannel = "DEV.APP.SVRCONN";
inline constexpr const char* kDeveloperAdminChannel = "DEV.ADMIN.SVRCONN";
inline constexpr const char* kOpenDeveloperVariable = "TENACE_DEV_OPEN";

// Why a connection was refused, or would have been but for WARN(YES). It is for the log, not for the peer.
struct EntryNotice {
  std::string_view id;
  std::string text;
};

struct EntryVerdict {
  std::optional<EntryNotice> refusal;
  std::vector<EntryNotice> warnings;
  std::string user;                 // Whom the connection runs as.
  int32_t demand = MQCHK_OPTIONAL;  // For a password: the stricter of CHCKCLNT's and the rule's.

  // Whether channel rules refused it, and not a missing password.
  bool is_blocked() const { return refusal && (refusal->id == "AMQ9776" || refusal->id == "AMQ9777"); }
};

struct PasswordPolicy {
  int32_t demand = MQCHK_NONE;
  bool adopt = false;
  int64_t failure_delay_ms = 0;
};

// CHLAUTH(DISABLED) and CONNAUTH(' '): the administrator has chosen to trust what peers say of themselves.
bool trusts_every_peer(const Catalog& catalog);

// Fails with 2035 if CONNAUTH names something that Tenace cannot check passwords against.
Result<PasswordPolicy> password_policy(const Catalog& catalog, bool local);

EntryVerdict judge_address(const Catalog& catalog, const std::string& address);

// For a password that crossed a network readable. None if the channel's CLEARPWD allows that.
std::optional<EntryNotice> refuse_clear_password(const Catalog& catalog, const std::string& channel);

// A client's user is, in order: the one that a rule maps it to, the one whose password was checked (with
// ADOPTCTX), the channel's MCAUSER. `caller.user` is the asserted one, which grants nothing by itself.
EntryVerdict choose_client_user(const Catalog& catalog, ChannelCaller caller, const PasswordPolicy& policy,
                                const std::optional<std::string>& verified_user);

// The checks that need the user's groups. `channel` is empty for a local connection.
EntryVerdict judge_principal(const Catalog& catalog, const std::string& channel, const Principal& principal,
                             int32_t demand, bool has_password);

// A message channel's partner that made the call. An empty `user` in the verdict means that there is no
// MCAUSER.
EntryVerdict judge_partner(const Catalog& catalog, const ChannelCaller& caller);

}  // namespace tenace
