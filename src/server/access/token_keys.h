#pragma once

#include <cjose/jwk.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace tenace {

inline constexpr size_t kMaxTokenKeyFileBytes = size_t{256} << 10;
inline constexpr size_t kMaxTokenKeys = 64;

struct TokenKey {
  std::shared_ptr<cjose_jwk_t> key;
  std::string id, algorithm;  // Each may be empty, and then fits any.
};

// Base64 for URLs, with no padding. cjose must see nothing else: it aborts the process at a misplaced '='.
bool is_base64url(std::string_view text);

// From a JSON Web Key Set, a single such key, or PEM certificates and public keys. It passes over keys that
// are weak, not for signatures or of an unknown type, and fails with 2063 if none is left. The error's text
// continues a sentence that starts with the file's name, and quotes nothing from it.
Result<std::vector<TokenKey>> parse_token_keys(std::string_view text);

}  // namespace tenace
