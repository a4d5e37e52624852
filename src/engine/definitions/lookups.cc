#include "engine/definitions/lookups.h"

#include <algorithm>

namespace tenace::core {

void Lookups::ask(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (directory_.inquiry(name) != Inquiry::kUnasked) continue;
    if (++asked_since_forgetting_ > kMaxRememberedLookups) {
      directory_.forget_inquiries();
      asked_since_forgetting_ = 0;
    }
    directory_.set_inquiry(name, Inquiry::kAsked);
    open_[name].due_ms = timers_.now_ms() + kLookupLimitMs;
    if (!limit_.is_set()) limit_.set_steady(open_[name].due_ms);
    if (asker_) asker_(name);
  }
}

bool Lookups::is_worth_waiting(const std::vector<std::string>& names, const Status& without_them) {
  ask(names);
  return std::ranges::any_of(names, [&](const std::string& name) { return open_.contains(name); }) &&
         (directory_.in_touch() || without_them.reason() == MQRC_CLUSTER_RESOLUTION_ERROR);
}

void Lookups::wait(const std::vector<std::string>& names, ConnectionId connection,
                   std::function<void()> then) {
  const auto waiter = std::make_shared<Waiter>(Waiter{connection, 0, std::move(then)});
  for (const std::string& name : names) {
    const auto question = open_.find(name);
    if (question == open_.end()) continue;
    question->second.waiters.push_back(waiter);
    ++waiter->names_left;
  }
  TENACE_CHECK(waiter->names_left > 0);
}

void Lookups::settle(const std::string& name, Inquiry outcome) {
  if (!directory_.inquiries().contains(name)) return;
  directory_.set_inquiry(name, outcome);
  if (auto question = open_.extract(name)) {
    for (const std::shared_ptr<Waiter>& waiter : question.mapped().waiters) {
      if (--waiter->names_left == 0 && completions_.is_admitted(waiter->connection))
        completions_.add(waiter->connection, std::move(waiter->then));
    }
  }
  observer_();
}

void Lookups::give_up_overdue() {
  std::vector<std::string> overdue;
  int64_t next_ms = INT64_MAX;
  for (const auto& [name, question] : open_) {
    if (question.due_ms <= timers_.now_ms()) {
      overdue.push_back(name);
    } else {
      next_ms = std::min(next_ms, question.due_ms);
    }
  }
  // No more than one look a second at all that are open.
  if (next_ms != INT64_MAX) limit_.set_steady(std::max(next_ms, timers_.now_ms() + 1'000));
  if (!overdue.empty()) directory_.set_in_touch(false);
  for (const std::string& name : overdue) settle(name, Inquiry::kUnanswered);
}

}  // namespace tenace::core
