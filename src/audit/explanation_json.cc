#include "audit/explanation.h"
#include "audit/learnt.h"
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
  if (held.site->is_learnt) json.set("learnt", true);
  if (const int32_t cap = own_expiry_cap(object); cap != MQEI_UNLIMITED) json.set("capexpry", cap);
  if (const admin::QueueDoubt* doubt = held.site->doubt_on(object)) {
    json.set("in_doubt", Json::object({{"transactions", doubt->transactions},
                                       {"puts", doubt->puts},
                                       {"gets", doubt->gets},
                                       {"non_persistent", doubt->non_persistent},
                                       {"oldest_seconds", doubt->oldest_seconds}}));
  }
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
    if (const Bridged* bridge = journey.legs[visit.leg].onward.bridge; ends_leg && bridge != nullptr)
      step.set("bridge", bridge->lane);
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

// What follows from a journey's path: how it ends, its cap, its copy and its subscribers. `original` is the
// put that decided persistence. A subscriber's own subscribers are left out, since they can form a loop.
void add_sequel(Json& json, const Estate& estate, const Journey& original, const Journey& journey,
                bool with_subscribers) {
  json.set("outcome", ending_name(journey.ending));
  if (journey.ending == Ending::kBroken) {
    add_error(json.set("broken_at", journey.legs.back().site->name()), journey.problem);
  } else if (journey.ending != Ending::kDelivered) {
    json.set("message", journey.problem.text);
  }
  if (const std::optional<ExpiryCap> cap = expiry_cap_of(journey)) {
    json.set("expiry_cap", Json::object({{"tenths", cap->tenths},
                                         {"type", keyword(*cap->set_by.object)},
                                         {"name", cap->set_by.object->name()},
                                         {"qmgr", cap->set_by.site->name()}}));
  }
  if (const auto& copy = journey.copy) {
    Json stream = Json::object({{"streamq", copy->source.object->text(MQCA_STREAM_QUEUE_NAME)},
                                {"strmqos", copy->quality()},
                                {"persistent", original.deciding ? Json(original.persistent()) : Json()},
                                {"path", path_json(copy->journey, false)}});
    add_sequel(stream, estate, original, copy->journey, with_subscribers);
    json.set("stream", std::move(stream));
  }
  if (!with_subscribers || journey.legs.back().route.topic_string.empty()) return;
  Json all = Json::array();
  for (const auto& [subscription, way] : subscribers(estate, journey)) {
    Json subscriber = Json::object({{"name", subscription->name()}, {"path", path_json(way, false)}});
    add_sequel(subscriber, estate, original, way, false);
    all.push(std::move(subscriber));
  }
  json.set("subscriptions", std::move(all));
}

}  // namespace

std::string explanation_json(const Estate& estate, const Question& question, const Journey& journey) {
  Json json = Json::object({{"qmgr", question.site->name()},
                            {question.topic ? "topic" : "queue", question.name},
                            {"persistent", Json()},
                            {"decided_by", Json()},
                            {"path", path_json(journey, true)}});
  if (journey.deciding) {
    const Object& decider = *journey.decider().object;
    json.set("persistent", journey.persistent());
    json.set("decided_by", Json::object({{"type", keyword(decider)}, {"name", decider.name()}}));
    if (std::string history = last_persistence_change(*journey.decider().site, decider); !history.empty())
      json.set("last_change", std::move(history));
  }
  add_sequel(json, estate, journey, journey, true);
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
  Json shares = Json::array();
  for (const auto& [share, percent] : shares_of(question))
    shares.push(Json::object({{"qmgr", share.member},
                              {"channel", share.channel},
                              {"percent", percent},
                              {"passed_over", share.passed_over}}));
  if (!shares.items().empty()) json.set("shares", std::move(shares));
  if (const Leg& last = journey.legs.back(); !last.route.topic_string.empty() && last.route.status.ok()) {
    Json members = Json::array();
    for (const std::string& member : subscribing_members(*last.site, last.route)) members.push(member);
    if (!members.items().empty()) json.set("members", std::move(members));
  }
  return json.dump(2) + "\n";
}

}  // namespace tenace::audit
