#include <algorithm>

#include <fmt/core.h>

#include "admin/handlers.h"
#include "auth/authority.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

bool is_membership(int32_t comparison) {
  return comparison == MQCFOP_CONTAINS || comparison == MQCFOP_EXCLUDES ||
         comparison == MQCFOP_CONTAINS_GEN || comparison == MQCFOP_EXCLUDES_GEN;
}

bool is_generic(int32_t comparison) {
  return comparison == MQCFOP_LIKE || comparison == MQCFOP_NOT_LIKE || comparison == MQCFOP_CONTAINS_GEN ||
         comparison == MQCFOP_EXCLUDES_GEN;
}

// The six orderings are sets of the bits LESS, EQUAL and GREATER.
bool is_ordering(int32_t comparison) { return comparison >= MQCFOP_LESS && comparison <= MQCFOP_NOT_LESS; }

template <typename T>
bool satisfies(const T& held, const Filter& filter) {
  const T& wanted = std::get<T>(filter.value);
  if constexpr (std::is_same_v<T, std::string>) {
    if (is_generic(filter.comparison))
      return matches_generic(wanted, held) == (filter.comparison == MQCFOP_LIKE);
  }
  return (filter.comparison & (held < wanted    ? MQCFOP_LESS
                               : held == wanted ? MQCFOP_EQUAL
                                                : MQCFOP_GREATER)) != 0;
}

template <typename T>
bool satisfies(const std::vector<T>& held, const Filter& filter) {
  const Filter each{filter.attribute, is_generic(filter.comparison) ? MQCFOP_LIKE : MQCFOP_EQUAL,
                    filter.value};
  const bool found = std::ranges::any_of(held, [&](const T& item) { return satisfies(item, each); });
  return found == (filter.comparison == MQCFOP_CONTAINS || filter.comparison == MQCFOP_CONTAINS_GEN);
}

// An option such as TYPE(QLOCAL) or CLUSTER(A*) keeps only the records whose field of that selector agrees.
bool agrees(const Record& record, const Parameter& option, const CommandSpec& spec) {
  const Selector selector = option.attribute->selector;
  if (std::ranges::find(spec.fields, selector, &Attribute::selector) == spec.fields.end()) return true;
  const Value* held = find_value(record, selector);
  if (const auto* number = std::get_if<int32_t>(&option.value)) {
    const std::string_view word = option.attribute->word_for(*number);
    return word == "ALL" || word == "USER" || word == "*" || (held && *held == option.value);
  }
  if (option.attribute->type == ValueType::kBytes) return held && *held == option.value;
  const auto* text = std::get_if<std::string>(held);
  return text && !text->empty() && matches_generic(std::get<std::string>(option.value), *text);
}

}  // namespace

Status check_filter(const Filter& filter) {
  const Attribute& attribute = *filter.attribute;
  const auto refuse = [&](std::string_view why) {
    return Error{MQRCCF_FILTER_ERROR, fmt::format("{} {}.", attribute.name, why)};
  };
  if (attribute.secret) return refuse("is secret, and cannot be filtered on");
  if (attribute.is_numeric() != std::holds_alternative<int32_t>(filter.value)) {
    return refuse(attribute.is_numeric() ? "is a number" : "is text");
  }
  if (attribute.is_list() != is_membership(filter.comparison)) {
    return refuse(attribute.is_list() ? "is a list: use CT, EX, CTG or EXG"
                                      : "is not a list: use EQ, NE, LT, GT, LE, GE, LK or NL");
  }
  if (is_generic(filter.comparison) && attribute.is_numeric()) return refuse("has no generic values");
  if (!is_ordering(filter.comparison) && !is_generic(filter.comparison) &&
      !is_membership(filter.comparison)) {
    return refuse("has an unknown operator");
  }
  return {};
}

Listing::Listing(const Request& request, std::vector<Selector> always, bool terse)
    : request_(request), shown_(std::move(always)) {
  const Command& command = request.command;
  show_all_ = command.all_requested || (!terse && command.requested.empty() && !command.name.ends_with('*'));
  shown_.insert(shown_.end(), command.requested.begin(), command.requested.end());
  if (command.filter) shown_.push_back(command.filter->attribute->selector);
  for (const Parameter& option : command.options) shown_.push_back(option.attribute->selector);
}

bool Listing::admits(ObjectType type, std::string_view name) {
  return (request_.command.spec->name_rule == NameRule::kNone || request_.command.covers(name)) &&
         may_display(type, name);
}

bool Listing::may_display(ObjectType type, std::string_view name) {
  // Unlike Engine::authorize(), this logs nothing: a generic name may pass over thousands of objects.
  if (check_authority(request_.manager.engine.catalog(), request_.principal, {type, name, kDisplayRight})
          .ok()) {
    return true;
  }
  if (!first_hidden_) first_hidden_.emplace(type, name);
  return false;
}

bool Listing::passes(const Record& record) const {
  const Command& command = request_.command;
  for (const Parameter& option : command.options) {
    if (!agrees(record, option, *command.spec)) return false;
  }
  if (!command.filter) return true;
  const Value* held = find_value(record, command.filter->attribute->selector);
  return held && std::visit([&](const auto& value) { return satisfies(value, *command.filter); }, *held);
}

void Listing::add(Record record) {
  if (reply_.records.size() == kMaxReplyRecords) {
    overflowed_ = true;
    return;
  }
  if (!show_all_) {
    std::erase_if(record, [&](const Parameter& field) {
      return std::ranges::find(shown_, field.attribute->selector) == shown_.end();
    });
    record.shrink_to_fit();
  }
  reply_.records.push_back(std::move(record));
}

void Listing::add_if_passes(Record record) {
  if (passes(record)) add(std::move(record));
}

Result<Reply> Listing::finish(const Error& if_empty) {
  if (overflowed_) {
    // Freeing this many records takes a while.
    request_.manager.slices.compute(
        kMaxReplyRecords, [unwanted = std::move(reply_)] { return true; }, [](bool) {});
    return Error{MQRCCF_DATA_TOO_LARGE,
                 fmt::format("More than {} objects match. Narrow the name, or add WHERE.", kMaxReplyRecords)};
  }
  if (!reply_.records.empty()) return std::move(reply_);
  if (first_hidden_)
    TENACE_TRY(authorize(request_, first_hidden_->first, first_hidden_->second, kDisplayRight));
  return if_empty;
}

Scan fill_listing(Listing listing, std::function<bool(Listing&)> add_next, Error if_empty) {
  return [listing = std::move(listing), add_next = std::move(add_next),
          if_empty = std::move(if_empty)]() mutable -> std::optional<Result<Reply>> {
    if (add_next(listing)) return std::nullopt;
    return listing.finish(if_empty);
  };
}

Scan list_objects(Listing listing, CatalogWalk walk, std::function<void(Listing&, const Object&)> add,
                  Error if_empty) {
  auto add_next = [walk = std::move(walk), add = std::move(add)](Listing& filled) mutable {
    const Object* object = walk.next();
    if (object != nullptr && filled.admits(object->type(), object->name())) add(filled, *object);
    return object != nullptr;
  };
  return fill_listing(std::move(listing), std::move(add_next), std::move(if_empty));
}

}  // namespace tenace::admin
