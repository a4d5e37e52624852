#pragma once

#include <optional>
#include <vector>

#include "engine/pubsub/publication.h"
#include "engine/work/unit_of_work.h"

namespace tenace::core {

struct PublishOptions {
  int32_t put_options = 0;
  int32_t level = 9;
  ConnectionId connection = 0;
};

// How far a publication has got among the subscriptions that its topic string matched. Only the Publisher
// changes it. It keeps their serial numbers, because they can end between two turns.
class Fanout {
 public:
  Fanout(Route topic, Draft draft, const PublishOptions& options, std::vector<uint64_t> matches)
      : topic_(std::move(topic)),
        publication_(topic_, std::move(draft), false),
        options_(options),
        matches_(std::move(matches)) {}

  // Whether so many are too many for one turn.
  static bool is_wide(size_t matches) { return matches > kMostInOneTurn; }
  bool is_wide() const { return is_wide(matches_.size()); }

 private:
  friend class Publisher;

  static constexpr size_t kMostInOneTurn = 256;

  Route topic_;
  Publication publication_;
  const PublishOptions options_;
  const std::vector<uint64_t> matches_;
  size_t judged_ = 0;
  int32_t top_level_ = 0;
  std::vector<uint64_t> chosen_;  // Those of that SUBLEVEL that should have it.
  size_t sent_ = 0;
  std::optional<Savepoint> savepoint_;  // From the first copy on.
};

}  // namespace tenace::core
