#include "web/rest/forecast.h"

#include <algorithm>

#include "admin/definitions.h"
#include "admin/mqsc/mqsc_parser.h"
#include "auth/authority.h"
#include "catalog/topic_tree.h"
#include "web/call.h"

namespace tenace::web {
namespace {

constexpr size_t kMostOtherWays = 10;

bool is_destructive(const admin::Command& command) {
  constexpr std::string_view kVerbs[] = {"CLEAR", "DELETE", "RESET", "RESOLVE", "STOP"};
  return std::ranges::count(kVerbs, command.spec->verb) > 0 || command.number(MQIACF_REPLACE) == MQRP_YES;
}

// DELETE SUB may give a SUBID for the name.
const Object* subscription_named(const Catalog& catalog, const admin::Command& command) {
  const std::string id = command.text(MQBACF_SUB_ID);
  if (id.empty() || command.name != "*") return catalog.find(ObjectType::kSubscription, command.name);
  for (const auto& [name, subscription] : catalog.all(ObjectType::kSubscription)) {
    if (subscription.text(MQBACF_SUB_ID) == id) return &subscription;
  }
  return nullptr;
}

// What lies behind an alias or a remote definition.
Route route_behind(const Catalog& catalog, const Object& queue) {
  if (queue.is_queue(MQQT_ALIAS)) {
    const std::string& target = queue.text(MQCA_BASE_OBJECT_NAME);
    return queue.number(MQIA_BASE_TYPE) == MQOT_TOPIC ? resolve_topic(catalog, target, "")
                                                      : resolve(catalog, target, "");
  }
  const std::string& transmission_queue = queue.text(MQCA_XMIT_Q_NAME);
  return transmission_queue.empty()
             ? resolve(catalog, queue.text(MQCA_REMOTE_Q_NAME), queue.text(MQCA_REMOTE_Q_MGR_NAME))
             : resolve(catalog, transmission_queue, "");
}

// The route of a put that names the object, once it has been saved, as far as that is defined.
Route route_through(const Catalog& catalog, const Object& after) {
  if (after.is_queue(MQQT_LOCAL) || after.is_queue(MQQT_MODEL))
    return {.path = {{&after, Decider::kLocalQueue}}};
  if (after.type() == ObjectType::kQueue) {
    Route route{.path = route_behind(catalog, after).path};
    route.path.insert(route.path.begin(),
                      {&after, after.is_queue(MQQT_ALIAS) ? Decider::kAliasQueue : Decider::kRemoteQueue});
    return route;
  }
  const std::string& topic_string = after.text(MQCA_TOPIC_STRING);
  Route route = resolve_topic(catalog, "", topic_string.empty() ? after.name() : topic_string);
  std::erase_if(route.path, [&](const Step& step) { return step.object->name() == after.name(); });
  route.path.insert(route.path.begin(), {&after, Decider::kTopic});
  return route;
}

}  // namespace

std::optional<Loss> loss_by(const Engine& engine, const Principal& principal, const admin::Command& command) {
  const bool clears = command.spec->verb == "CLEAR";
  if ((!clears && command.spec->verb != "DELETE") || command.spec->kinds == 0) return std::nullopt;
  const Catalog& catalog = engine.catalog();
  const ObjectType type = admin::object_type_of(command);
  std::string queue;
  if (type == ObjectType::kQueue && (clears || command.number(MQIACF_PURGE) == MQPO_YES)) {
    queue = command.name;
  } else if (type == ObjectType::kSubscription) {
    const Object* subscription = subscription_named(catalog, command);
    if (subscription != nullptr && subscription->number(MQIACF_DESTINATION_CLASS) == MQDC_MANAGED)
      queue = subscription->text(MQCACF_DESTINATION);
  }
  const std::optional<QueueStatus> status = engine.queue_status(queue);
  if (!status ||
      !check_authority(catalog, principal, {type, command.name, clears ? kClearRight : kDeleteRight}).ok())
    return std::nullopt;
  return Loss{queue, status->persistent_depth, status->non_persistent_depth};
}

Forecast::Forecast(const Engine& engine, const Principal& principal, const admin::Statement& statement)
    : engine_(&engine), principal_(&principal), json_(Json::object({{"line", statement.first_line()}})) {
  const admin::Parsed parsed = admin::parse_mqsc(statement);
  if (parsed.error) {
    json_.set("problem", parsed.error->text);
    return;
  }
  const admin::Command& command = parsed.command;
  json_.set("destructive", is_destructive(command))
      .set("drops_retained", command.spec->verb == "CLEAR" && command.spec->noun == "TOPICSTR");
  if (const std::optional<Loss> loss = loss_by(engine, principal, command)) {
    json_.set("drops", Json::object({{"queue", loss->queue},
                                     {"persistent", loss->persistent},
                                     {"non_persistent", loss->non_persistent}}));
  }
  if (const Status planned = plan(command); !planned.ok()) json_.set("problem", planned.error().text);
}

Status Forecast::plan(const admin::Command& command) {
  const bool defines = command.spec->verb == "DEFINE";
  if (!command.spec->sets_attributes || command.kind == nullptr || command.kind->bit == kinds::kQmgr ||
      (!defines && command.spec->verb != "ALTER"))
    return {};
  const Catalog& catalog = engine_->catalog();
  const ObjectType type = command.kind->type;
  const bool changes =
      !defines || (command.number(MQIACF_REPLACE) == MQRP_YES && catalog.find(type, command.name) != nullptr);
  TENACE_TRY(
      check_authority(catalog, *principal_, {type, command.name, changes ? kChangeRight : kCreateRight}));
  if (const std::string like = admin::like_name(command); !like.empty())
    TENACE_TRY(check_authority(catalog, *principal_, {type, like, kDisplayRight}));
  TENACE_ASSIGN(const admin::Change change,
                defines ? admin::plan_define(catalog, command) : admin::plan_alter(catalog, command));
  Json warnings = Json::array();
  for (const admin::Note& note : admin::warnings_about(command, change)) warnings.push(note.text);
  json_.set("warnings", std::move(warnings));
  if (type == ObjectType::kQueue || type == ObjectType::kTopic) add_untouched_put(*change.after);
  return {};
}

void Forecast::add_untouched_put(const Object& after) {
  const Route route = route_through(engine_->catalog(), after);
  if (!route.status.ok()) return;
  const Result<ResolvedPersistence> decided = decide_persistence(route, MQPER_PERSISTENCE_AS_Q_DEF);
  if (!decided.ok()) return;
  Status allowed = check_required_persistence(route, *decided);
  if (decided->persistent() && after.is_queue(MQQT_MODEL) &&
      after.number(MQIA_DEFINITION_TYPE) == MQQDT_TEMPORARY_DYNAMIC)
    allowed = Error{MQRC_PERSISTENT_NOT_ALLOWED,
                    "a temporary queue takes no persistent message. Use DEFTYPE(PERMDYN)"};
  json_.set("untouched_put", Json::object({{"persistent", decided->persistent()},
                                           {"why", describe_source(*decided)},
                                           {"refusal", allowed.ok() ? "" : allowed.error().text}}));
  if (after.type() != ObjectType::kQueue) return;
  queue_ = after.name();
  persistent_ = decided->persistent();
  walk_.emplace(engine_->catalog(), std::vector{ObjectType::kQueue});
}

bool Forecast::look_further() {
  const Object* other = walk_ ? walk_->next() : nullptr;
  if (other == nullptr) return false;
  if (other->is_queue(MQQT_LOCAL) || other->name() == queue_ ||
      (default_persistence(*other) == MQPER_PERSISTENT) == persistent_)
    return true;
  const Catalog& catalog = engine_->catalog();
  const Route route = resolve(catalog, other->name(), "");
  const bool leads_here =
      (!route.status.ok() && route.queue == queue_) || std::ranges::any_of(route.path, [&](const Step& step) {
        return step.object->type() == ObjectType::kQueue && step.object->name() == queue_;
      });
  if (leads_here && may_see(catalog, *principal_, ObjectType::kQueue, other->name()))
    other_ways_.push(other->name());
  return other_ways_.items().size() < kMostOtherWays;
}

Json Forecast::take() { return std::move(json_.set("other_ways", std::move(other_ways_))); }

}  // namespace tenace::web
