#include "engine/replies.h"
#include "engine/work.h"

// What message channels keep in the log: their own state, and the batches that are in doubt.
namespace tenace {
namespace core {
namespace {

StateChange apply_channel_change(State& state, Engine::ChannelChange change) {
  if (change.value) {
    state.channel_state[change.key] = *change.value;
  } else {
    state.channel_state.erase(change.key);
  }
  return {StateKind::kChannel, std::move(change.key), std::move(change.value)};
}

std::string encode_in_doubt(State& state, const UnitOfWork& work) {
  std::string numbers;
  ByteWriter out(numbers);
  for (const Slot slot : work.gets) {
    if (state.entry(slot).persistent) out.u64(state.store.number(slot));
  }
  return numbers;
}

}  // namespace
}  // namespace core

const std::map<std::string, std::string>& Engine::channel_state() const { return state_->channel_state; }

void Engine::save_channel_state(ChannelChange change, Done done) {
  core::commit_work(*state_, {}, core::succeed_later(*state_, 0, std::move(done)),
                    {core::apply_channel_change(*state_, std::move(change))});
}

void Engine::commit(ConnectionId connection, ChannelChange change, Done done) {
  const Result<core::Connection*> found = core::find_connection(*state_, connection);
  if (!found.ok()) return core::answer(*state_, connection, std::move(done), Outcome(found.error()));
  core::commit_work(*state_, core::take_work(**found, false),
                    core::succeed_later(*state_, connection, std::move(done)),
                    {core::apply_channel_change(*state_, std::move(change))});
}

void Engine::prepare(ConnectionId connection, std::string name, ChannelChange change, Done done) {
  const Result<core::Connection*> found = core::find_connection(*state_, connection);
  if (!found.ok()) return core::answer(*state_, connection, std::move(done), Outcome(found.error()));
  TENACE_CHECK((*found)->work.puts.empty() && !state_->in_doubt.contains(name));
  const core::UnitOfWork& work = state_->in_doubt[name] = core::take_work(**found, false);
  core::commit_work(*state_, {}, core::succeed_later(*state_, connection, std::move(done)),
                    {{StateKind::kInDoubt, std::move(name), core::encode_in_doubt(*state_, work)},
                     core::apply_channel_change(*state_, std::move(change))});
}

void Engine::resolve(const std::string& name, bool commit, ChannelChange change, Done done) {
  auto prepared = state_->in_doubt.extract(name);
  const auto end_work = commit ? core::commit_work : core::back_out_work;
  end_work(
      *state_, prepared ? std::move(prepared.mapped()) : core::UnitOfWork(),
      core::succeed_later(*state_, 0, std::move(done)),
      {{StateKind::kInDoubt, name, std::nullopt}, core::apply_channel_change(*state_, std::move(change))});
}

std::optional<size_t> Engine::in_doubt(const std::string& name) const {
  const auto found = state_->in_doubt.find(name);
  return found == state_->in_doubt.end() ? std::nullopt : std::optional(found->second.gets.size());
}

void Engine::on_channel_trigger(std::function<void(const std::string& queue)> observer) {
  state_->channel_trigger = std::move(observer);
}

}  // namespace tenace
