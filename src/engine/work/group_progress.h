#pragma once

#include <memory>
#include <optional>

#include "engine/work/unit_of_work.h"

namespace tenace::core {

// Where a handle stands in a group or segmented message that it is putting, getting or browsing.
class GroupProgress {
 public:
  struct Call {
    GroupPlace place;
    bool logical = false;  // Whether it said LOGICAL_ORDER.
    bool syncpoint = false;
    Persistence persistence = Persistence::kNotPersistent;
  };

  // The last call, or null between groups.
  const Call* last() const { return state_ && state_->last ? &*state_->last : nullptr; }

  // Records a put or get. If `work` is given, its backout undoes that, unless other work has moved the handle
  // since, as it can while an XA branch is prepared.
  void advance(const Call& call, UnitOfWork* work) {
    if (last() == nullptr && call.place.ends_group()) return;
    if (!state_) state_ = std::make_shared<State>();
    if (work != nullptr && std::exchange(state_->saved_for, work->id) != work->id) {
      work->before_backout.emplace_back([state = state_, before = state_->last, id = work->id] {
        if (state->saved_for == id) state->last = before;
      });
    }
    state_->last = call.place.ends_group() ? std::nullopt : std::optional(call);
  }

  void reset() { state_.reset(); }

 private:
  // Shared, because the work can outlive the handle.
  struct State {
    std::optional<Call> last;
    WorkId saved_for = 0;
  };

  std::shared_ptr<State> state_;
};

}  // namespace tenace::core
