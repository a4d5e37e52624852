#pragma once

#include <optional>
#include <string>

#include "cli/support/arguments.h"
#include "server/runtime/runtime.h"

namespace tenace {

// The flags that `tenace serve` and `tenace dev` share for the web server and the log.
class ServiceOptions {
 public:
  // `http` is the address when --http is absent.
  ServiceOptions(Arguments& arguments, std::string http);
  // After parsing. An exit code if the flags are not valid.
  std::optional<int> apply_to(ServeOptions& options);
  // After apply_to(). Empty if there is no console.
  const std::string& console_url() const { return console_url_; }

 private:
  Status apply(ServeOptions& options);

  Arguments& arguments_;
  std::string http_, keys_, metrics_, log_format_, console_url_;
  bool behind_proxy_ = false;
};

}  // namespace tenace
