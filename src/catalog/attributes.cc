#include "catalog/attributes.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include <boost/unordered/unordered_flat_map.hpp>

#include "catalog/attribute_rows.h"

namespace tenace {
namespace {

struct KindIndex {
  struct Entry {
    const Attribute* attribute;
    Value initial;
  };
  std::vector<const Attribute*> in_order;
  boost::unordered_flat_map<Selector, Entry> by_selector;
  std::unordered_map<std::string_view, const Attribute*> by_name;
  LowDefaults low_defaults{};

  const Value* look_up_default(Selector selector) const {
    const auto found = by_selector.find(selector);
    if (found == by_selector.end()) return nullptr;
    const Role role = found->second.attribute->role;
    return role == Role::kSettable || role == Role::kReadOnly ? &found->second.initial : nullptr;
  }
};

KindIndex index_kind(const Kind& kind) {
  KindIndex index;
  for (const auto part : {rows::queue_manager_rows(), rows::queue_rows(), rows::channel_rows(),
                          rows::topic_rows(), rows::security_rows(), rows::other_rows()}) {
    for (const Attribute& attribute : part) {
      if ((attribute.kinds & kind.bit) == 0) continue;
      index.in_order.push_back(&attribute);
      TENACE_CHECK(
          index.by_selector.insert({attribute.selector, {&attribute, attribute.default_value()}}).second);
      TENACE_CHECK(index.by_name.emplace(attribute.name, &attribute).second);
      if (attribute.type != ValueType::kFlag) continue;
      for (const Word& word : attribute.words) index.by_name.emplace(word.name, &attribute);
    }
  }
  std::ranges::sort(index.in_order, {}, [](const Attribute* attribute) {
    return std::tuple(attribute->role != Role::kName, attribute->role != Role::kSubtype, attribute->name);
  });
  return index;
}

// Apart, so that what every look at a default passes through is small.
[[gnu::noinline]] std::vector<KindIndex> index_all_kinds() {
  std::vector<KindIndex> all;
  for (const Kind& each : all_kinds()) all.push_back(index_kind(each));
  for (KindIndex& index : all) {
    for (size_t low = 0; low < kLowSelectors; ++low) {
      index.low_defaults[low] = index.look_up_default(static_cast<Selector>(low));
    }
  }
  return all;
}

const KindIndex& index_of(const Kind& kind) {
  static const std::vector<KindIndex> indexes = index_all_kinds();
  return indexes[&kind - all_kinds().data()];
}

}  // namespace

const std::vector<const Attribute*>& attributes_of(const Kind& kind) { return index_of(kind).in_order; }

const Attribute* find_attribute(const Kind& kind, Selector selector) {
  const auto& entries = index_of(kind).by_selector;
  const auto found = entries.find(selector);
  return found == entries.end() ? nullptr : found->second.attribute;
}

const Attribute* find_attribute(const Kind& kind, std::string_view name) {
  const auto& entries = index_of(kind).by_name;
  const auto found = entries.find(name);
  return found == entries.end() ? nullptr : found->second;
}

const Value* find_default(const Kind& kind, Selector selector) {
  return index_of(kind).look_up_default(selector);
}

const LowDefaults& low_defaults(const Kind& kind) { return index_of(kind).low_defaults; }

Value value_of(const Object& object, const Attribute& attribute) {
  if (attribute.role == Role::kName) return object.name();
  if (attribute.role == Role::kSubtype) return object.subtype();
  const Value* value = object.find(attribute.selector);
  return value ? *value : attribute.default_value();
}

Status check_enforceable(const Object& object) {
  for (const auto& [selector, value] : object.changed_values()) {
    const Attribute* attribute = find_attribute(object.kind(), selector);
    if (!attribute || attribute->effect != Effect::kRestricts) continue;
    const std::string name(attribute->name);
    return Error{MQRC_NOT_AUTHORIZED, std::string(object.kind().noun) + "(" + object.name() + ") sets " +
                                          name +
                                          ", which restricts access in a way that Tenace cannot enforce. "
                                          "To go without that protection, put " +
                                          name + " back to its default."};
  }
  return {};
}

}  // namespace tenace
