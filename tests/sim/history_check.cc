#include "sim/history_check.h"

#include <map>

namespace tenace::sim {
namespace {

// The history drops no entry before it holds at least this many.
constexpr uint64_t kLeastKeptEntries = 300;

// A change of the stamps alone gets no entry.
std::optional<Object> unstamped(const Object* object) {
  if (object == nullptr) return std::nullopt;
  Object copy = *object;
  copy.reset(MQCA_ALTERATION_DATE);
  copy.reset(MQCA_ALTERATION_TIME);
  return copy;
}

bool is_temporary_object(const Object& object) {
  return (object.is_queue(MQQT_LOCAL) && object.number(MQIA_DEFINITION_TYPE) == MQQDT_TEMPORARY_DYNAMIC) ||
         (object.type() == ObjectType::kSubscription &&
          object.number(MQIACF_DURABLE_SUBSCRIPTION) == MQSUB_DURABLE_NO);
}

}  // namespace

Status check_history(const Engine& engine) {
  const auto fault = [](const std::string& text) {
    return Error{MQRC_UNEXPECTED_ERROR, "the history " + text};
  };
  std::map<std::pair<ObjectType, std::string>, std::optional<Object>> latest;
  uint64_t number = 0, entries = 0, missing = 0;
  while (const std::optional<HistoryEntry> entry = engine.change_after(number)) {
    ++entries;
    if (entry->number != number + 1) {
      missing = number + 1;
      latest.clear();
    }
    number = entry->number;
    if (!(entry->before || entry->after) || (entry->before && is_temporary_object(*entry->before))) continue;
    const auto [known, is_first] = latest.try_emplace({*entry->type, entry->name});
    if (!is_first && known->second != unstamped(entry->before ? &*entry->before : nullptr))
      return fault("lacks a change of " + entry->name);
    known->second = unstamped(entry->after ? &*entry->after : nullptr);
  }
  if (missing != 0 && entries < kLeastKeptEntries) return fault("lacks entry " + std::to_string(missing));
  for (const auto& [key, object] : latest) {
    if (object != unstamped(engine.catalog().find(key.first, key.second)))
      return fault("disagrees with the catalog about " + key.second);
  }
  return {};
}

}  // namespace tenace::sim
