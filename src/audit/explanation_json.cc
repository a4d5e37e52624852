#include "audit/explanation.h"
#include "audit/report_formats.h"
#include "audit/subscribers.h"
#include "base/json.h"
#include "base/reason.h"

namespace tenace::audit {
namespace {

std::string_view ending_name(Ending ending) {
  switch (ending) {
    case Ending::kDelivered:
      return "delivered";
    case Ending::kBroken:
      return "broken";
    case Ending::kNoChannel:
      return "no channel";
    case Ending::kNotChecked:
      break;
  }
  return "not checked";
}

Json definition_json(const Held& held) {
  const Object& object = *held.object;
  Json json = Json::object({{"type", keyword(object)},
                            {"name", object.name()},
                            {"qmgr", held.site->name()},
                            {"defpsist", persistence_word(object)}});
  add_place(json, held.site->places.of(object, persistence_selector(object)));
  return json;
}

Json path_json(const Journey& journey, bool can_decide) {
  Json path = Json::array();
  for (size_t i = 0; i < journey.visits.size(); ++i) {
    const Visit& visit = journey.visits[i];
    Json step = definition_json(visit);
    step.set("decides", can_decide && i == journey.deciding);
    if (const std::string role = role_of(visit); !role.empty()) step.set("role", role);
    const bool ends_leg = i + 1 == journey.visits.size() || journey.visits[i + 1].leg != visit.leg;
    if (const Object* channel = journey.legs[visit.leg].onward.channel(); ends_leg && channel != nullptr) {
      step.set("channel", channel->name());
    }
    path.push(std::move(step));
  }
  return path;
}

void add_error(Json& json, const Error& error) {
  json.set("reason", error.reason).set("reason_name", reason_name(error.reason)).set("message", error.text);
}

Json fate_json(const Journey& journey, int32_t requested) {
  const Fate fate = fate_of(journey, requested);
  Json json = Json::object({{"persistent", fate.persistence ? Json(fate.persistence->persistent()) : Json()},
                            {"refused", !fate.refused.ok()}});
  if (!fate.refused.ok()) add_error(json, fate.refused.error());
  if (!fate.undelivered.ok()) add_error(json.set("dead_lettered", true), fate.undelivered.error());
  return json;
}

}  // namespace

std::string explanation_json(const Estate& estate, const Question& question, const Journey& journey) {
  Json json = Json::object({{"qmgr", question.site->name()},
                            {question.topic ? "topic" : "queue", question.name},
                            {"persistent", Json()},
                            {"decided_by", Json()},
                            {"path", path_json(journey, true)},
                            {"outcome", ending_name(journey.ending)}});
  if (journey.deciding) {
    const Object& decider = *journey.decider().object;
    json.set("persistent", journey.persistent());
    json.set("decided_by", Json::object({{"type", keyword(decider)}, {"name", decider.name()}}));
  }
  if (journey.ending == Ending::kBroken) {
    add_error(json.set("broken_at", journey.legs.back().site->name()), journey.problem);
  } else if (journey.ending != Ending::kDelivered) {
    json.set("message", journey.problem.text);
  }
  json.set("results",
           Json::object({{"MQPER_PERSISTENCE_AS_Q_DEF", fate_json(journey, MQPER_PERSISTENCE_AS_Q_DEF)},
                         {"MQPER_PERSISTENT", fate_json(journey, MQPER_PERSISTENT)},
                         {"MQPER_NOT_PERSISTENT", fate_json(journey, MQPER_NOT_PERSISTENT)}}));
  if (const auto& live = question.site->live) {
    json.set("copies", Json::object({{"before_acknowledgement", live->copies_before_acknowledgement()},
                                     {"in_sync", live->instances_in_sync},
                                     {"instances", live->instances}}));
  }
  if (!journey.instances.empty()) {
    Json instances = Json::array();
    for (const Held& instance : journey.instances) instances.push(definition_json(instance));
    json.set("instances", std::move(instances)).set("unpredictable", journey.unpredictable());
  }
  if (!journey.legs.back().route.topic_string.empty()) {
    Json all = Json::array();
    for (const auto& [subscription, way] : subscribers(estate, journey)) {
      all.push(Json::object({{"name", subscription->name()}, {"path", path_json(way, false)}}));
    }
    json.set("subscriptions", std::move(all));
  }
  return json.dump(2) + "\n";
}

}  // namespace tenace::audit
