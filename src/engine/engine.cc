#include "engine/engine.h"

#include <algorithm>

#include "engine/expiry.h"
#include "engine/gets.h"
#include "engine/state.h"
#include "engine/subscriptions.h"

namespace tenace {
namespace {

// Callbacks can make further calls without end (a channel draining a queue), and sockets need a turn too.
constexpr int kMaxRoundsPerPoll = 256;

bool has_work_due(const core::State& state) { return state.completions.ready() || !state.stirred.empty(); }

}  // namespace

Engine::Engine(Store& store, const Clock& clock, Random& random, Logger& logger)
    : state_(std::make_unique<core::State>(store, clock, random, logger)) {
  state_->table.hash_seed = random.next();
  // The time keeps ids apart over restarts; the random part does so when the clock was set back.
  state_->last_unique = static_cast<uint64_t>(clock.wall_ms() / 1000) << 32 | random.next() >> 32;
  state_->next_tick_ms = clock.steady_ms() + core::kTickIntervalMs;
}

Engine::~Engine() = default;

void Engine::poll() {
  core::State& state = *state_;
  if (const int64_t now_ms = state.clock.steady_ms(); now_ms >= state.next_tick_ms) {
    state.next_tick_ms = now_ms + core::kTickIntervalMs;
    core::sweep_queues(state);
    core::sweep_subscriptions(state);
    state.store.tick();
  }
  core::time_out_waiters(state);
  for (int round = 0; round < kMaxRoundsPerPoll && has_work_due(state); ++round) {
    core::serve_stirred_queues(state);
    state.completions.run_ready();
  }
  state.store.flush();
}

void Engine::hurry(ConnectionId connection) { state_->completions.run_newest(connection); }

int64_t Engine::next_deadline_ms() const {
  if (has_work_due(*state_)) return state_->clock.steady_ms();
  if (state_->deadlines.empty()) return state_->next_tick_ms;
  return std::min(state_->next_tick_ms, state_->deadlines.begin()->first);
}

void Engine::quiesce() {
  state_->quiescing = true;
  core::recheck_waiters(*state_);
}

bool Engine::quiescing() const { return state_->quiescing; }

bool Engine::busy() const {
  return !state_->completions.empty() || !state_->stirred.empty() || state_->store.busy();
}

}  // namespace tenace
