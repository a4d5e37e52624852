#include "auth/users.h"

#include <sodium.h>

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "auth/authority.h"

namespace tenace {
namespace {

// OWASP's recommendation for Argon2id. A hash carries its own costs, so these may rise.
constexpr unsigned long long kHashPasses = 2;
constexpr size_t kHashMemoryBytes = size_t{19} << 20;

}  // namespace

Status check_account_name(std::string_view kind, std::string_view name) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("._-@").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!name.empty() && name.size() <= kMaxUserNameBytes && std::ranges::all_of(name, allowed)) return {};
  return Error{MQRC_UNKNOWN_ENTITY, fmt::format("a {}'s name has 1 to {} characters from A-Z a-z 0-9 . _ - @",
                                                kind, kMaxUserNameBytes)};
}

Result<Object> User::to_object() const {
  TENACE_TRY(check_account_name("user", name));
  for (const std::string& group : groups) TENACE_TRY(check_account_name("group", group));
  if (groups.size() > kMaxGroupsOfBuiltInUser) {
    return Error{MQRC_UNKNOWN_ENTITY,
                 fmt::format("a user can be in at most {} groups", kMaxGroupsOfBuiltInUser)};
  }
  if (!password_hash.starts_with(crypto_pwhash_argon2id_STRPREFIX) ||
      password_hash.size() >= crypto_pwhash_STRBYTES) {
    return Error{MQRC_CSP_ERROR, "the password's hash is not Argon2id"};
  }
  Object object(ObjectType::kUser, 0, name);
  object.set(MQCACH_PASSWORD, password_hash);
  object.set(MQCACF_GROUP_ENTITY_NAMES, groups);
  return object;
}

User User::from_object(const Object& object) {
  const auto* groups = std::get_if<std::vector<std::string>>(object.find(MQCACF_GROUP_ENTITY_NAMES));
  return {object.name(), object.text(MQCACH_PASSWORD),
          groups != nullptr ? *groups : std::vector<std::string>()};
}

std::optional<User> find_user(const Catalog& catalog, std::string_view name) {
  const Object* object = catalog.find(ObjectType::kUser, name);
  return object != nullptr ? std::optional(User::from_object(*object)) : std::nullopt;
}

std::optional<Principal> known_principal(const Catalog& catalog, std::string_view name) {
  if (name == kAdministrators) return Principal{std::string(name), {std::string(kAdministrators)}};
  std::optional<User> user = find_user(catalog, name);
  if (!user) return std::nullopt;
  return Principal{std::move(user->name), std::move(user->groups)};
}

Result<std::string> hash_password(std::string_view password, HashCost cost) {
  if (password.empty() || password.size() > kMaxPasswordBytes) {
    return Error{MQRC_CSP_ERROR, fmt::format("a password has 1 to {} bytes", kMaxPasswordBytes)};
  }
  char hash[crypto_pwhash_STRBYTES];
  const size_t memory_bytes = cost == HashCost::kUsual ? kHashMemoryBytes : crypto_pwhash_MEMLIMIT_MIN;
  if (sodium_init() < 0 || crypto_pwhash_str_alg(hash, password.data(), password.size(), kHashPasses,
                                                 memory_bytes, crypto_pwhash_ALG_ARGON2ID13) != 0) {
    return Error{MQRC_STORAGE_NOT_AVAILABLE, "there is not enough memory to hash the password"};
  }
  return std::string(hash);
}

bool password_matches(const std::string& hash, std::string_view password) {
  if (password.empty()) return false;
  if (hash.empty()) {
    static_cast<void>(hash_password(password.substr(0, kMaxPasswordBytes)));
    return false;
  }
  return sodium_init() >= 0 && crypto_pwhash_str_verify(hash.c_str(), password.data(), password.size()) == 0;
}

}  // namespace tenace
