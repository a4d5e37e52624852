#include <algorithm>

#include <fmt/core.h>

#include "engine/handles.h"
#include "engine/open_rules.h"
#include "engine/queues.h"
#include "engine/subscriptions.h"

// Changes that administration makes.
namespace tenace {
namespace core {
namespace {

bool any_handle_uses(const State& state, ObjectType type, const std::string& name) {
  for (const auto& [id, connection] : state.connections) {
    for (const auto& [handle_id, handle] : connection.handles) {
      const bool is_deleted = handle.queue != nullptr && handle.queue->deleted;
      if (object_type_of(handle.object_type) == type && !is_deleted &&
          std::ranges::count(handle.route_names, name) > 0) {
        return true;
      }
    }
  }
  return false;
}

Status check_unused(const State& state, ObjectType type, const std::string& name, bool purge) {
  if (state.catalog.find(type, name) == nullptr) {
    return Error{MQRC_UNKNOWN_OBJECT_NAME, fmt::format("there is no object '{}'", name)};
  }
  if (type == ObjectType::kSubscription && state.subscriptions.at(name).status.active_connection != 0) {
    return Error{MQRC_SUBSCRIPTION_IN_USE, fmt::format("an application has subscription {} open", name)};
  }
  if (type != ObjectType::kSubscription && any_handle_uses(state, type, name)) {
    return Error{MQRC_OBJECT_IN_USE,
                 fmt::format("{} is open. DISPLAY CONN(*) TYPE(HANDLE) shows who has it", name)};
  }
  const LocalQueue* queue = type == ObjectType::kQueue ? state.find_queue(name) : nullptr;
  return queue != nullptr ? check_can_empty(*queue, purge) : Status();
}

}  // namespace
}  // namespace core

const Catalog& Engine::catalog() const { return state_->catalog; }

Status Engine::authorize(const Principal& principal, ObjectType type, std::string_view name,
                         uint32_t rights) {
  Status status = core::require_rights(*state_, principal, {type, name, rights});
  if (!status.ok()) count_failure(status.reason());
  return status;
}

Status Engine::define(Object object) {
  const Object* old = state_->catalog.find(object.type(), object.name());
  if (old == nullptr) {
    TENACE_TRY(state_->store.check_room());
  } else if (old->type() == ObjectType::kQueue && old->subtype() != object.subtype()) {
    return Error{MQRCCF_OBJECT_WRONG_TYPE,
                 fmt::format("{} is a queue of another type. Delete it first", object.name())};
  } else if (old->is_queue(MQQT_LOCAL)) {
    // It says whether the queue is in the log, so it is fixed for life.
    object.set(MQIA_DEFINITION_TYPE, old->number(MQIA_DEFINITION_TYPE));
  }
  if (old == nullptr && object.is_queue(MQQT_LOCAL)) object.set(MQIA_DEFINITION_TYPE, MQQDT_PREDEFINED);
  if (object.type() == ObjectType::kSubscription) TENACE_TRY(core::complete_subscription(*state_, object));
  core::save_object(*state_, std::move(object));
  return {};
}

Status Engine::remove(ObjectType type, const std::string& name, bool purge) {
  TENACE_CHECK(type != ObjectType::kQueueManager);
  TENACE_TRY(core::check_unused(*state_, type, name, purge));
  if (type == ObjectType::kSubscription) {
    core::end_subscription(*state_, std::string(name));
  } else {
    core::delete_object(*state_, type, std::string(name));
  }
  return {};
}

Status Engine::clear_queue(const std::string& name) {
  TENACE_TRY(core::check_unused(*state_, ObjectType::kQueue, name, true));
  core::LocalQueue* queue = state_->find_queue(name);
  if (queue == nullptr) return Error{MQRC_Q_TYPE_ERROR, fmt::format("{} is not a local queue", name)};
  core::log_change(*state_, {}, core::surrender_messages(*state_, *queue));
  return {};
}

bool Engine::is_open(const std::string& queue) const {
  return core::any_handle_uses(*state_, ObjectType::kQueue, queue);
}

void Engine::when_durable(std::function<void()> done) {
  state_->store.commit({}, [this, done = std::move(done)] { state_->completions.add(0, done); });
}

void Engine::on_catalog_change(std::function<void(ObjectType, const std::string& name)> observer) {
  state_->catalog_observers.push_back(std::move(observer));
}

}  // namespace tenace
