#pragma once

#include <string>

#include "admin/mqsc/mqsc.h"
#include "base/json.h"

namespace tenace {

// What `runmqsc -n` runs its commands on: the CLNTCONN channels of a JSON channel table. Each change replaces
// the file whole, and keeps the members that no attribute stands for.
class TableEditor {
 public:
  // The table that a client would use. It need not exist.
  static Result<TableEditor> open();

  const std::string& path() const { return path_; }
  admin::MqscAnswer run(const admin::Command& command);

 private:
  explicit TableEditor(std::string path) : path_(std::move(path)) {}

  Result<Json> load() const;
  Result<admin::Reply> apply(const admin::Command& command) const;

  std::string path_;
};

}  // namespace tenace
