// The subscription resource of version 1 of IBM's API. Like IBM's, it only reads.
#include "base/text.h"
#include "web/handlers.h"
#include "web/rest/json_command.h"
#include "web/rest/resource.h"

namespace tenace::web {
namespace {

constexpr ResourceField kSubscriptionMembers[] = {
    {"destination.correlationId", "destcorl"},
    {"destination.isManaged", "destclas", "MANAGED=true PROVIDED=false"},
    {"destination.name", "dest"},
    {"destination.qmgrName", "destqmgr"},
    {"extended.deliverOnRequest", "reqonly", kYesIsTrue},
    {"extended.expiry", "expiry", "UNLIMITED=unlimited"},
    {"extended.level", "sublevel"},
    {"extended.messagePriority", "pubprty", "ASPUB=asPublished ASQDEF=asQueue"},
    {"extended.messagePropertyControl", "psprop", "NONE=none COMPAT=compatible MSGPROP=pcf RFH2=rfh2"},
    {"extended.networkScope", "subscope", "", ResourceField::kWords},
    {"general.isDurable", "durable", kYesIsTrue},
    {"general.type", "subtype", "ADMIN=administrative API=api PROXY=proxy"},
    {"general.usesCharacterWildcard", "wschema", "CHAR=true TOPIC=false"},
    {"selector.type", "seltype"},
    {"selector.value", "selector"},
    {"timestamps.altered", "altdate alttime", "", ResourceField::kTime},
    {"timestamps.created", "crdate crtime", "", ResourceField::kTime},
    {"topic.definedString", "defined"},
    {"topic.name", "topicobj"},
    {"user.accountingToken", "pubacct"},
    {"user.applicationIdentityData", "pubappid"},
    {"user.data", "userdata"},
    {"user.id", "subuser"},
    {"user.isVariable", "varuser", "ANY=true FIXED=false"},
};

Json list_subscriptions(const Findings& findings, const HttpRequest& request) {
  const std::string id = to_lower(request.parameter_or_empty("id"));
  Json subscriptions = Json::array();
  for (const admin::Record& record : findings.front()) {
    Json shown = record_to_json(record);
    if (!id.empty() && id != to_lower(shown["subid"].text())) continue;
    shown.set("seltype", shown["selector"].text().empty() ? "none" : "standard");
    // Behind a topic object, only the whole string is kept.
    if (shown["topicobj"].text().empty()) shown.set("defined", shown["topicstr"]);
    Json subscription = Json::object(
        {{"id", shown["subid"]}, {"name", shown["sub"]}, {"resolvedTopicString", shown["topicstr"]}});
    add_fields(subscription, kSubscriptionMembers, shown, request.parameter_or_empty("attributes"));
    subscriptions.push(std::move(subscription));
  }
  return subscriptions;
}

}  // namespace

Status show_subscriptions(const CallPtr& call) {
  return show_resources(call, {{"sub"}}, "subscription", list_subscriptions);
}

}  // namespace tenace::web
