#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "catalog/resolve.h"
#include "engine/common/completions.h"
#include "engine/timers/timers.h"

namespace tenace::core {

inline constexpr int64_t kLookupLimitMs = 10'000;
// Past this many, the answers are forgotten, and asked for again when they are needed.
inline constexpr size_t kMaxRememberedLookups = 20'000;

// The questions to the clusters' full repositories, and the calls that wait for their answers.
class Lookups {
 public:
  Lookups(ClusterDirectory& directory, Completions& completions, Timers& timers)
      : directory_(directory),
        completions_(completions),
        timers_(timers),
        limit_(timers, [this] { give_up_overdue(); }) {}

  // It sends the question, and must not call the engine. It is told at once, since a question that no
  // repository has pending counts as answered.
  void set_asker(std::function<void(const std::string& name)> asker) { asker_ = std::move(asker); }
  // It is told inside the call that settles a question, either way.
  void set_observer(std::function<void()> observer) { observer_ = std::move(observer); }

  void ask(const std::vector<std::string>& names);
  // Asks, and says whether a call should wait: what is known will do while the repositories are away.
  bool is_worth_waiting(const std::vector<std::string>& names, const Status& without_them);
  // `then` runs from poll() once each name is answered or overdue, unless the connection has ended.
  void wait(const std::vector<std::string>& names, ConnectionId connection, std::function<void()> then);
  void answer(const std::string& name) { settle(name, Inquiry::kAnswered); }

 private:
  struct Waiter {
    ConnectionId connection;
    size_t names_left;
    std::function<void()> then;
  };
  struct Question {
    int64_t due_ms;
    std::vector<std::shared_ptr<Waiter>> waiters;
  };

  void settle(const std::string& name, Inquiry outcome);
  void give_up_overdue();

  ClusterDirectory& directory_;
  Completions& completions_;
  Timers& timers_;
  Wakeup limit_;
  std::function<void(const std::string& name)> asker_;
  std::function<void()> observer_;
  std::map<std::string, Question> open_;
  size_t asked_since_forgetting_ = 0;
};

}  // namespace tenace::core
