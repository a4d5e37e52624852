#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace tenace {

inline constexpr size_t kMaxOpenStringBytes = 1024;

// What a transaction manager passes to xa_open.
struct OpenString {
  std::string queue_manager;  // Empty for the default one.
  std::string channel;        // Given together with `connection_name`, or not at all.
  std::string connection_name;
  std::string user;
  std::string password;
  std::string registry_library;  // AXLIB.
};

// A queue manager's name alone, or NAME=VALUE pairs between commas. An error quotes nothing of `text`, since
// any part of it may belong to a password.
Result<OpenString> parse_open_string(std::string_view text);

}  // namespace tenace
