// The console's smaller lists, and what its user may do.
#include "admin/group_status.h"
#include "admin/transactions.h"
#include "auth/authority.h"
#include "catalog/walk.h"
#include "web/handlers.h"
#include "web/rest/name_search.h"
#include "web/rest/summaries.h"

namespace tenace::web {
namespace {

// A topic or a subscription is found by its name or by its topic string.
Status survey_objects(const CallPtr& call, ObjectType type, Json (*describe)(const Call&, const Object&)) {
  TENACE_ASSIGN(NameSearch search, NameSearch::of(*call));
  const Catalog& catalog = call->engine().catalog();
  call->manager().slices.run(
      [=, &catalog, walk = CatalogWalk(catalog, {type}), items = Json::array(), hidden = false]() mutable {
        const Object* object = walk.next();
        if (object == nullptr) {
          Json json = Json::object({{"hidden", hidden}, {"matching", search.matching}});
          call->reply(json_response(json.set("items", std::move(items))));
        } else if (!may_see(catalog, call->principal, type, object->name())) {
          hidden = true;
        } else if (const std::string& topic = object->text(MQCA_TOPIC_STRING);
                   search.wants(object->name(), false) ||
                   (!object->name().starts_with("SYSTEM.") && search.matches(topic))) {
          if (search.admit()) items.push(describe(*call, *object));
        }
        return object != nullptr && call->exchange().open();
      });
  return {};
}

}  // namespace

Status show_session(const CallPtr& call) {
  const Catalog& catalog = call->engine().catalog();
  const auto may_create = [&](ObjectType type) {
    return check_authority(catalog, call->principal, {type, "", kCreateRight}).ok();
  };
  call->reply(json_response(
      Json::object({{"user", call->principal.user},
                    {"qmgr", catalog.name()},
                    {"administrator", is_administrator(catalog, call->principal)},
                    {"rights", rights_json(*call, ObjectType::kQueueManager, catalog.name())},
                    {"may_create", Json::object({{"queue", may_create(ObjectType::kQueue)},
                                                 {"topic", may_create(ObjectType::kTopic)},
                                                 {"subscription", may_create(ObjectType::kSubscription)},
                                                 {"channel", may_create(ObjectType::kChannel)}})},
                    {"dead_letter_queue", catalog.queue_manager().text(MQCA_DEAD_LETTER_Q_NAME)},
                    {"definitions", catalog.version()},
                    {"stamp", call->portal.receipts.stamp()},
                    {"jobs", call->portal.jobs.changes_under_way(call->principal.user)}})));
  return {};
}

Status survey_topics(const CallPtr& call) { return survey_objects(call, ObjectType::kTopic, topic_json); }

Status survey_subscriptions(const CallPtr& call) {
  TENACE_TRY(call->require_on_queue_manager(kDisplayRight));
  return survey_objects(call, ObjectType::kSubscription, subscription_json);
}

Status survey_channels(const CallPtr& call) {
  TENACE_ASSIGN(NameSearch search, NameSearch::of(*call));
  // Without a limit it lists every channel.
  const bool is_paged = call->request().parameter("limit") != nullptr;
  const std::vector<ChannelSummary> visible = summarise_channels(call->manager(), call->principal);
  Json channels = Json::array();
  for (const ChannelSummary& channel : visible) {
    const bool wanted = search.wants(channel.definition->name(), !is_paged || channel.state != "inactive");
    if (wanted && (search.admit() || !is_paged)) channels.push(channel_json(*call, channel));
  }
  Json json =
      Json::object({{"hidden", visible.size() < call->engine().catalog().all(ObjectType::kChannel).size()},
                    {"matching", search.matching}});
  call->reply(json_response(json.set("channels", std::move(channels))));
  return {};
}

Status survey_connections(const CallPtr& call) {
  TENACE_TRY(call->require_on_queue_manager(kDisplayRight));
  TENACE_ASSIGN(NameSearch search, NameSearch::of(*call));
  Json items = Json::array();
  for (const ConnectionStatus& connection : call->engine().connections()) {
    const ConnectRequest& request = connection.request;
    const bool matches = search.matches(request.application) || search.matches(request.principal.user) ||
                         search.matches(request.channel) || search.matches(request.address);
    if (matches && search.admit()) items.push(connection_json(*call, connection));
  }
  call->reply(json_response(Json::object({{"matching", search.matching}}).set("items", std::move(items))));
  return {};
}

Status survey_transactions(const CallPtr& call) {
  TENACE_TRY(call->require_on_queue_manager(kDisplayRight));
  const auto branches = admin::visible_branches(call->engine(), call->principal, WhichBranches::kPrepared);
  call->reply(json_response(admin::summarise_doubts(branches, call->manager().clock.wall_ms())));
  return {};
}

Status resolve_transaction(const CallPtr& call) {
  TENACE_ASSIGN(const Json body, call->json_body());
  const std::string& decision = body["decision"].text();
  if (decision != "commit" && decision != "back out" && decision != "forget")
    return bad_request("decision must be commit, back out or forget.");
  call->portal.backend.verbs.call({call->principal, admin::kResolveTransactionVerb, {decision, call->token}},
                                  [call](const ControlReply& reply) {
                                    reply.reason == MQRC_NONE ? call->reply({.status = 204})
                                                              : call->fail({reply.reason, reply.text});
                                  });
  return {};
}

Status survey_group(const CallPtr& call) {
  TENACE_TRY(call->require_on_queue_manager(kDisplayRight));
  const GroupControl* group = call->manager().controls.group;
  call->reply(
      json_response(Json::object({{"group", group != nullptr ? group_to_json(group->status()) : Json()}})));
  return {};
}

}  // namespace tenace::web
