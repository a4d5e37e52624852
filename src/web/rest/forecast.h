#pragma once

#include <optional>
#include <string>

#include "admin/command.h"
#include "admin/mqsc/mqsc_reader.h"
#include "base/json.h"
#include "catalog/walk.h"

// What a command would do if it ran now. Nothing here changes or logs anything.
namespace tenace::web {

struct Loss {
  std::string queue;
  uint64_t persistent = 0;
  uint64_t non_persistent = 0;
};

// None if it empties no queue, or if the principal may not run it.
std::optional<Loss> loss_by(const Engine& engine, const Principal& principal, const admin::Command& command);

class Forecast {
 public:
  // `engine` and `principal` must outlast it.
  Forecast(const Engine& engine, const Principal& principal, const admin::Statement& statement);

  // Looks at one more queue, for a name that leads to the changed queue and gives an untouched put the other
  // persistence. False when there is no more to do.
  bool look_further();
  // As openapi.json describes it.
  Json take();

 private:
  Status plan(const admin::Command& command);
  void add_untouched_put(const Object& after);

  const Engine* engine_;
  const Principal* principal_;
  Json json_;
  std::string queue_;
  bool persistent_ = false;
  std::optional<CatalogWalk> walk_;
  Json other_ways_ = Json::array();
};

}  // namespace tenace::web
