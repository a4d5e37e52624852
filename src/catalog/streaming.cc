#include "catalog/streaming.h"

#include <algorithm>

#include <cmqcfc.h>
#include <fmt/core.h>

#include "base/text.h"

namespace tenace {
namespace {

constexpr int32_t kLongestExpiryCap = 999'999'999;
constexpr std::string_view kDefaultLocalQueue = "SYSTEM.DEFAULT.LOCAL.QUEUE";

const std::string& stream_of(const Object& queue) { return queue.text(MQCA_STREAM_QUEUE_NAME); }

bool may_stream(std::string_view name) {
  constexpr std::string_view kAllowed[] = {kDefaultLocalQueue,
                                           "SYSTEM.DEFAULT.MODEL.QUEUE",
                                           "SYSTEM.JMS.TEMPQ.MODEL",
                                           "SYSTEM.ADMIN.ACCOUNTING.QUEUE",
                                           "SYSTEM.ADMIN.ACTIVITY.QUEUE",
                                           "SYSTEM.ADMIN.STATISTICS.QUEUE"};
  return !name.starts_with("SYSTEM.") || std::ranges::count(kAllowed, name) > 0 ||
         (name.starts_with("SYSTEM.ADMIN.") && name.ends_with(".EVENT"));
}

// `target` is null if there is no queue of that name.
Status check_stream_target(const Object& source, const std::string& name, const Object* target) {
  const auto refusal = [&](Reason reason, std::string_view why) {
    return Error{reason, fmt::format("the STREAMQ of {} leads to {}, which {}. Name an application's queue "
                                     "that has no STREAMQ of its own",
                                     destination_label(source), name, why)};
  };
  if (name.starts_with("SYSTEM.") && name != kDefaultLocalQueue) {
    return refusal(MQRCCF_STREAMQ_DEST_NOT_SUPP, "belongs to the queue manager");
  }
  if (name == source.name()) return refusal(MQRCCF_STREAMQ_DEST_CONFLICT, "is the queue itself");
  if (target == nullptr) return {};
  if (target->is_queue(MQQT_MODEL)) return refusal(MQRCCF_STREAMQ_DEST_NOT_SUPP, "is a model queue");
  if (target->number(MQIA_USAGE) == MQUS_TRANSMISSION) {
    return refusal(MQRCCF_STREAMQ_DEST_NOT_SUPP, "is a transmission queue");
  }
  if (!stream_of(*target).empty()) return refusal(MQRCCF_STREAMQ_DEST_CONFLICT, "streams too");
  return {};
}

// The text inside CUSTOM's CAPEXPRY(...).
std::optional<std::string> custom_cap_text(const Object& object) {
  if (object.text(MQCA_CUSTOM).empty()) return std::nullopt;
  std::string custom = to_upper(object.text(MQCA_CUSTOM));
  std::erase(custom, ' ');
  constexpr std::string_view kKeyword = "CAPEXPRY(";
  const size_t keyword = custom.find(kKeyword);
  if (keyword == custom.npos) return std::nullopt;
  const size_t start = keyword + kKeyword.size();
  return custom.substr(start, custom.find(')', start) - start);
}

std::optional<int32_t> parse_cap(const Object& object, std::string_view text) {
  if (text == "NOLIMIT") return MQCEX_NOLIMIT;
  if (text == "ASPARENT" && object.type() == ObjectType::kTopic) return MQCEX_AS_PARENT;
  const std::optional<int64_t> number = parse_integer(text);
  if (!number || *number < 1 || *number > kLongestExpiryCap) return std::nullopt;
  return static_cast<int32_t>(*number);
}

int32_t own_cap(const Object& object) {
  // Only a value that was set can cap anything, and most objects have few of those.
  for (const auto& [selector, value] : object.changed_values()) {
    if (selector != MQIA_CAP_EXPIRY && selector != MQCA_CUSTOM) continue;
    const std::optional<std::string> text = custom_cap_text(object);
    const std::optional<int32_t> custom = text ? parse_cap(object, *text) : std::nullopt;
    return custom ? *custom : object.number(MQIA_CAP_EXPIRY);
  }
  return object.type() == ObjectType::kTopic ? MQCEX_AS_PARENT : MQCEX_NOLIMIT;
}

}  // namespace

std::optional<Route> resolve_stream(const Catalog& catalog, const Object& queue, const std::string& group) {
  if (stream_of(queue).empty() || queue.number(MQIA_USAGE) == MQUS_TRANSMISSION) return std::nullopt;
  Route route = resolve(catalog, stream_of(queue), "", {.may_defer = true, .group = group});
  for (const Step& step : route.path) {
    if (step.object->type() != ObjectType::kQueue || step.role == Decider::kTransmissionQueue) continue;
    if (route.status.ok()) route.status = check_stream_target(queue, step.object->name(), step.object);
  }
  return route;
}

Status check_streaming(const Catalog& catalog, const Object& queue, const Object* old) {
  const std::string& stream = stream_of(queue);
  const bool changes = stream != (old != nullptr ? stream_of(*old) : "");
  const auto refusal = [&](Reason reason, const std::string& why) {
    return Error{reason, fmt::format("{} {}", destination_label(queue), why)};
  };
  if (changes && queue.is_queue(MQQT_LOCAL) && queue.number(MQIA_DEFINITION_TYPE) != MQQDT_PREDEFINED) {
    return refusal(MQRCCF_STREAMQ_NOT_SUPPORTED, "is dynamic, so its STREAMQ is fixed. Alter its model");
  }
  if (stream.empty()) return {};
  if (queue.number(MQIA_USAGE) == MQUS_TRANSMISSION) {
    return refusal(MQRCCF_STREAMQ_CONFLICT, "cannot have both USAGE(XMITQ) and a STREAMQ. Blank its STREAMQ");
  }
  if (!changes) return {};
  if (!may_stream(queue.name())) {
    return refusal(MQRCCF_STREAMQ_NOT_SUPPORTED, "belongs to the queue manager, and cannot have a STREAMQ");
  }
  TENACE_TRY(check_stream_target(queue, stream, catalog.find(ObjectType::kQueue, stream)));
  if (const Catalog::Names& sources = catalog.named_by(Catalog::kStream, queue.name()); !sources.empty()) {
    return refusal(MQRCCF_STREAMQ_CONFLICT,
                   fmt::format("is the STREAMQ of {}, and copies are not streamed again", *sources.begin()));
  }
  if (const Catalog::Names& users = catalog.named_by(Catalog::kDestination, queue.name()); !users.empty()) {
    return refusal(MQRCCF_STREAMQ_CONFLICT,
                   fmt::format("is the destination of subscription '{}'. For a copy, add a subscription",
                               *users.begin()));
  }
  return {};
}

int32_t expiry_cap(const Route& route) {
  int32_t lowest = MQEI_UNLIMITED;
  for (const Step& step : route.path) {
    const int32_t cap = own_cap(*step.object);
    if (cap > 0 && (lowest == MQEI_UNLIMITED || cap < lowest)) lowest = cap;
    if (step.object->type() == ObjectType::kTopic && cap != MQCEX_AS_PARENT) break;
  }
  return lowest;
}

Status check_expiry_cap(const Object& object) {
  if (object.type() != ObjectType::kQueue && object.type() != ObjectType::kTopic) return {};
  const std::optional<std::string> text = custom_cap_text(object);
  if (text && !parse_cap(object, *text)) {
    return Error{MQRCCF_ATTR_VALUE_ERROR,
                 fmt::format("CAPEXPRY({}) in CUSTOM is not NOLIMIT, or 1 to {} tenths of a second", *text,
                             kLongestExpiryCap)};
  }
  if (text && object.number(MQIA_CAP_EXPIRY) > 0) {
    return Error{MQRCCF_ATTR_VALUE_ERROR,
                 "CAPEXPRY is set both inside CUSTOM and as an attribute. Add CUSTOM(' ') to the command"};
  }
  return {};
}

}  // namespace tenace
