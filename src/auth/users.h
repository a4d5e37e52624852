#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "auth/principal.h"
#include "catalog/catalog.h"

// The queue manager's own users. They are catalog objects that no MQSC or PCF command shows.
namespace tenace {

inline constexpr size_t kMaxUserNameBytes = 64;
inline constexpr size_t kMaxGroupsOfBuiltInUser = 64;
inline constexpr size_t kMaxPasswordBytes = 256;

struct User {
  std::string name;
  std::string password_hash;
  std::vector<std::string> groups;

  // Fails for a name or a hash that is not valid.
  Result<Object> to_object() const;
  static User from_object(const Object& object);
};

// `kind` is "user" or "group".
Status check_account_name(std::string_view kind, std::string_view name);

std::optional<User> find_user(const Catalog& catalog, std::string_view name);

// The principal for a name, if the queue manager knows it without asking the operating system: one of its
// users, or "mqm".
std::optional<Principal> known_principal(const Catalog& catalog, std::string_view name);

// The least is for passwords that are thrown away with their queue manager.
enum class HashCost : bool { kLeast, kUsual };

// Argon2id. These two take tens of milliseconds on purpose: never call them on the engine thread while it
// serves.
Result<std::string> hash_password(std::string_view password, HashCost cost = HashCost::kUsual);
// An empty `hash` takes as long as any other, and matches nothing.
bool password_matches(const std::string& hash, std::string_view password);

}  // namespace tenace
