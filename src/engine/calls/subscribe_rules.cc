#include "engine/calls/subscribe_rules.h"

#include "base/text.h"
#include "catalog/topic_tree.h"
#include "engine/pubsub/subscriptions.h"

namespace tenace::core {
namespace {

constexpr int32_t kSubscribeActions = MQSO_CREATE | MQSO_RESUME | MQSO_ALTER;
constexpr int32_t kSubscribeKnown =
    kSubscribeActions | MQSO_DURABLE | MQSO_MANAGED | MQSO_SET_IDENTITY_CONTEXT | MQSO_NO_MULTICAST |
    MQSO_FIXED_USERID | MQSO_ANY_USERID | MQSO_PUBLICATIONS_ON_REQUEST | MQSO_NEW_PUBLICATIONS_ONLY |
    MQSO_FAIL_IF_QUIESCING | MQSO_ALTERNATE_USER_AUTHORITY | MQSO_WILDCARD_CHAR | MQSO_WILDCARD_TOPIC |
    MQSO_SET_CORREL_ID | MQSO_SCOPE_QMGR | MQSO_NO_READ_AHEAD | MQSO_READ_AHEAD;

}  // namespace

Status check_subscription_fields(const SubscriptionFields& fields) {
  if (asks(fields, MQSO_GROUP_SUB))
    return Error{MQRC_FUNCTION_NOT_SUPPORTED, "MQSO_GROUP_SUB is not supported"};
  if ((fields.options & ~kSubscribeKnown) != 0 || (fields.options & kSubscribeActions) == 0 ||
      asks(fields, MQSO_FIXED_USERID | MQSO_ANY_USERID) ||
      asks(fields, MQSO_WILDCARD_CHAR | MQSO_WILDCARD_TOPIC) ||
      asks(fields, MQSO_MANAGED | MQSO_SET_CORREL_ID)) {
    return Error{MQRC_OPTIONS_ERROR,
                 "the subscription options are unknown, contradict each other, or say none "
                 "of create, resume and alter"};
  }
  if ((fields.name.empty() && (asks(fields, MQSO_DURABLE) || !asks(fields, MQSO_CREATE))) ||
      fields.name.size() > MQ_SUB_NAME_LENGTH || fields.name.find('\0') != std::string::npos) {
    return Error{MQRC_SUB_NAME_ERROR,
                 "a subscription that is durable, resumed or altered needs a SubName of up "
                 "to 10240 bytes"};
  }
  if (fields.user_data.size() > MQ_USER_DATA_LENGTH)
    return Error{MQRC_SUB_USER_DATA_ERROR, "SubUserData is too long"};
  if (fields.expiry <= 0 && fields.expiry != MQEI_UNLIMITED)
    return Error{MQRC_EXPIRY_ERROR, "SubExpiry is not valid"};
  if (fields.level < 0 || fields.level > 9) return Error{MQRC_SD_ERROR, "SubLevel is not from 0 to 9"};
  if (fields.level > 1 && asks(fields, MQSO_PUBLICATIONS_ON_REQUEST)) {
    return Error{MQRC_OPTIONS_ERROR,
                 "publications are retained at level 1, so a higher SubLevel cannot have them on request"};
  }
  if (fields.priority < MQPRI_PRIORITY_AS_PUBLISHED || fields.priority > kMaxPriority) {
    return Error{MQRC_PRIORITY_ERROR, "PubPriority is not valid"};
  }
  return {};
}

Status check_alterable(const Catalog& catalog, const SubscriptionFields& fields, const Object& existing) {
  if (asks(fields, MQSO_DURABLE) != is_durable(existing))
    return Error{MQRC_DURABILITY_NOT_ALTERABLE, "a subscription's durability cannot be altered"};
  const auto fixed = [](Reason reason, const std::string& what) {
    return Error{reason, "a subscription's " + what + " cannot be altered. Remove it and subscribe again"};
  };
  const Route asked = resolve_topic(catalog, fields.object_name, fields.topic_string);
  if (asked.status.ok() && asked.topic_string != existing.text(MQCA_TOPIC_STRING))
    return fixed(MQRC_TOPIC_NOT_ALTERABLE, "topic");
  if (fields.selection != existing.text(MQCACF_SUB_SELECTOR))
    return fixed(MQRC_SELECTOR_NOT_ALTERABLE, "selector");
  if (fields.level != existing.number(MQIACF_SUB_LEVEL))
    return fixed(MQRC_SUBLEVEL_NOT_ALTERABLE, "SubLevel");
  return {};
}

Object new_subscription(const SubscriptionFields& fields, const std::string& topic_string,
                        const std::string& id, const std::string& user) {
  Object subscription(ObjectType::kSubscription, 0, fields.name.empty() ? to_hex(id) : fields.name);
  subscription.set(MQBACF_SUB_ID, id);
  subscription.set(MQBACF_DESTINATION_CORREL_ID, id);
  subscription.set(MQIACF_SUB_TYPE, MQSUBTYPE_API);
  subscription.set(MQIACF_DURABLE_SUBSCRIPTION,
                   asks(fields, MQSO_DURABLE) ? MQSUB_DURABLE_YES : MQSUB_DURABLE_NO);
  subscription.set(MQCA_TOPIC_NAME, fields.object_name);
  subscription.set(MQCA_TOPIC_STRING, topic_string);
  subscription.set(MQIACF_SUBSCRIPTION_SCOPE, asks(fields, MQSO_SCOPE_QMGR) ? MQTSCOPE_QMGR : MQTSCOPE_ALL);
  subscription.set(MQIACF_WILDCARD_SCHEMA, asks(fields, MQSO_WILDCARD_CHAR) ? MQWS_CHAR : MQWS_TOPIC);
  subscription.set(MQCACF_SUB_SELECTOR, fields.selection);
  subscription.set(MQIACF_SUB_LEVEL, fields.level);
  subscription.set(MQCACF_SUB_USER_ID, user);
  return subscription;
}

void set_alterable(const SubscriptionFields& fields, Object& subscription) {
  subscription.set(MQIACF_DESTINATION_CLASS, asks(fields, MQSO_MANAGED) ? MQDC_MANAGED : MQDC_PROVIDED);
  subscription.set(MQCACF_SUB_USER_DATA, fields.user_data);
  subscription.set(MQIACF_PUB_PRIORITY, fields.priority);
  subscription.set(MQIACF_EXPIRY, fields.expiry);
  subscription.set(MQIACF_VARIABLE_USER_ID, asks(fields, MQSO_ANY_USERID) ? MQVU_ANY_USER : MQVU_FIXED_USER);
  subscription.set(MQIACF_REQUEST_ONLY,
                   asks(fields, MQSO_PUBLICATIONS_ON_REQUEST) ? MQRU_PUBLISH_ON_REQUEST : MQRU_PUBLISH_ALL);
  if (asks(fields, MQSO_SET_CORREL_ID)) subscription.set(MQBACF_DESTINATION_CORREL_ID, fields.correlation_id);
  if (asks(fields, MQSO_SET_IDENTITY_CONTEXT)) {
    subscription.set(MQBACF_ACCOUNTING_TOKEN, fields.accounting_token);
    subscription.set(MQCACF_APPL_IDENTITY_DATA, fields.identity_data);
  }
}

SubscriptionFields fields_of(const Object& subscription, const SubscriptionFields& asked) {
  int32_t options =
      asked.options & (kSubscribeActions | MQSO_FAIL_IF_QUIESCING | MQSO_ALTERNATE_USER_AUTHORITY);
  if (is_durable(subscription)) options |= MQSO_DURABLE;
  if (is_managed(subscription)) options |= MQSO_MANAGED;
  if (subscription.number(MQIACF_SUBSCRIPTION_SCOPE) == MQTSCOPE_QMGR) options |= MQSO_SCOPE_QMGR;
  if (subscription.number(MQIACF_REQUEST_ONLY) == MQRU_PUBLISH_ON_REQUEST)
    options |= MQSO_PUBLICATIONS_ON_REQUEST;
  options |=
      subscription.number(MQIACF_VARIABLE_USER_ID) == MQVU_ANY_USER ? MQSO_ANY_USERID : MQSO_FIXED_USERID;
  options |=
      subscription.number(MQIACF_WILDCARD_SCHEMA) == MQWS_CHAR ? MQSO_WILDCARD_CHAR : MQSO_WILDCARD_TOPIC;
  return {options,
          subscription.text(MQCA_TOPIC_NAME),
          subscription.text(MQCA_TOPIC_STRING),
          asked.name,
          subscription.text(MQCACF_SUB_USER_DATA),
          subscription.text(MQCACF_SUB_SELECTOR),
          subscription.text(MQBACF_DESTINATION_CORREL_ID),
          subscription.number(MQIACF_PUB_PRIORITY),
          subscription.text(MQBACF_ACCOUNTING_TOKEN),
          subscription.text(MQCACF_APPL_IDENTITY_DATA),
          subscription.number(MQIACF_EXPIRY),
          subscription.number(MQIACF_SUB_LEVEL)};
}

Status check_may_change(Guard& guard, const Principal& principal, const Object& subscription) {
  if (subscription.number(MQIACF_SUB_TYPE) == MQSUBTYPE_API ||
      subscription.text(MQCACF_SUB_USER_ID) == principal.user)
    return {};
  return guard.require(principal, {ObjectType::kSubscription, subscription.name(), kChangeRight});
}

}  // namespace tenace::core
