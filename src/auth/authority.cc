#include "auth/authority.h"

#include <algorithm>

#include <fmt/core.h>

#include "auth/records.h"
#include "auth/right_names.h"
#include "base/text.h"
#include "catalog/cluster/membership.h"
#include "catalog/topic_tree.h"

namespace tenace {
namespace {

constexpr uint32_t kTopicUseRights = kPublishRight | kSubscribeRight | kResumeRight;
constexpr uint32_t kCreatorRights = kMqiRights | kDisplayRight | kDeleteRight | kClearRight;

// Each kind of context right includes the lesser ones.
uint32_t with_implied_rights(uint32_t rights) {
  if ((rights & kSetAllRight) != 0) rights |= kSetIdentityRight | kPassAllRight;
  if ((rights & (kSetIdentityRight | kPassAllRight)) != 0) rights |= kPassIdentityRight;
  return rights;
}

uint32_t granted_rights(const Catalog& catalog, const Principal& principal, const Access& access) {
  const int32_t type = authority_type_of(access.type);
  const std::vector<Entity> entities = entities_of(principal);
  uint32_t rights = recorded_rights(catalog, entities, type, access.name);
  const Object* object = access.type == ObjectType::kTopic ? find_topic(catalog, access.name)
                                                           : catalog.find(access.type, access.name);
  if (object != nullptr && !principal.user.empty() && object->text(kCreator) == principal.user)
    rights |= kCreatorRights;
  // The use of a topic may be granted anywhere above it in the tree, but nothing above $SYS/MQ opens that.
  if (object != nullptr && access.type == ObjectType::kTopic && (access.rights & kTopicUseRights) != 0) {
    for (const Step& step : resolve_topic(catalog, access.name, "").path) {
      rights |= recorded_rights(catalog, entities, type, step.object->name()) & kMqiRights;
      if (step.object->text(MQCA_TOPIC_STRING) == "$SYS/MQ") break;
    }
  }
  return with_implied_rights(rights);
}

Error explain_refusal(const Catalog& catalog, const Principal& principal, const Access& access,
                      uint32_t missing) {
  const int32_t type = authority_type_of(access.type);
  std::string applying;
  uint32_t to_add = missing;
  if (const Object* found =
          record_that_applies(catalog, {kPrincipalEntity, principal.user}, type, access.name)) {
    const AuthorityRecord record = AuthorityRecord::from_object(*found);
    applying =
        fmt::format(" (its profile {} gives {})", quote_mqsc(record.profile), rights_text(record.rights));
    // A new exact profile would hide the generic one.
    if (record.profile != access.name && type != MQOT_Q_MGR) to_add |= record.rights;
  }
  const std::string profile = type == MQOT_Q_MGR ? "" : fmt::format("PROFILE({}) ", quote_mqsc(access.name));
  return {MQRC_NOT_AUTHORIZED,
          fmt::format("user {0} lacks {1} authority on {2} {3}{4}. To grant it: SET AUTHREC {5}OBJTYPE({2}) "
                      "PRINCIPAL({0}) AUTHADD({6})",
                      quote_mqsc(principal.user), rights_text(missing), authority_type_word(type),
                      quote_mqsc(access.name), applying, profile, rights_text(to_add))};
}

// What lies on these is taken for the queue manager's own doing, or for a publication.
bool holds_state(std::string_view queue) {
  constexpr std::string_view kPrefixes[] = {"SYSTEM.RETAINED.",          "SYSTEM.MANAGED.", "SYSTEM.DURABLE.",
                                            "SYSTEM.PROTECTION.POLICY.", "SYSTEM.AUTH.",    "SYSTEM.CHLAUTH.",
                                            "SYSTEM.CHANNEL.SYNCQ"};
  return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return queue.starts_with(prefix); });
}

Status check_channel_agent(const Catalog& catalog, const Access& access) {
  const bool is_open = access.type != ObjectType::kQueue ||
                       !(is_control_queue(catalog, access.name) || holds_state(access.name));
  if (is_open && (access.rights & ~kMqiRights) == 0) return {};
  return Error{
      MQRC_NOT_AUTHORIZED,
      fmt::format(
          "a channel with no MCAUSER lacks PUT authority on {0}, as on every command, "
          "initiation or state queue. To grant it, give the channel an MCAUSER, and then: SET AUTHREC "
          "PROFILE({0}) OBJTYPE(QUEUE) PRINCIPAL('user') AUTHADD(PUT,SETALL)",
          quote_mqsc(access.name))};
}

// Subscriptions, policies, users and the access rules themselves have no authority records.
Status check_without_records(const Catalog& catalog, const Principal& principal, const Access& access) {
  if (access.rights == kDisplayRight && access.type != ObjectType::kUser) {
    return check_authority(catalog, principal, {ObjectType::kQueueManager, catalog.name(), kDisplayRight});
  }
  return Error{MQRC_NOT_AUTHORIZED,
               fmt::format("user {} may not do this to {} {}: only an administrator may. To make one: tenace "
                           "user add {} USER --group mqm",
                           quote_mqsc(principal.user), find_kind(access.type, 0)->noun,
                           quote_mqsc(access.name), catalog.name())};
}

}  // namespace

bool is_administrator(const Catalog& catalog, const Principal& principal) {
  if (principal.owner) return true;
  const std::string& admitted = catalog.queue_manager().text(kAdmittedGroup);
  return std::ranges::any_of(principal.groups, [&](const std::string& group) {
    return group == kAdministrators || (!admitted.empty() && group == admitted);
  });
}

bool is_control_queue(const Catalog& catalog, std::string_view name) {
  return name == "SYSTEM.ADMIN.COMMAND.QUEUE" || name == "SYSTEM.CHANNEL.INITQ" ||
         name == "SYSTEM.DEFAULT.INITIATION.QUEUE" || name == "SYSTEM.CICS.INITIATION.QUEUE" ||
         catalog.is_initiation_queue(name);
}

Status check_remote_authority(const Catalog& catalog, const Principal& principal,
                              std::string_view queue_manager, uint32_t rights) {
  const uint32_t missing =
      rights & ~with_implied_rights(
                   recorded_rights(catalog, entities_of(principal), MQOT_REMOTE_Q_MGR_NAME, queue_manager));
  if (missing == 0 || is_administrator(catalog, principal)) return {};
  return Error{
      MQRC_NOT_AUTHORIZED,
      fmt::format("user {0} lacks {1} authority on RQMNAME {2}. To grant it: SET AUTHREC PROFILE({2}) "
                  "OBJTYPE(RQMNAME) PRINCIPAL({0}) AUTHADD({1})",
                  quote_mqsc(principal.user), rights_text(missing), quote_mqsc(queue_manager))};
}

Status check_authority(const Catalog& catalog, const Principal& principal, const Access& access) {
  if (is_administrator(catalog, principal)) return {};
  if (principal.channel_agent) return check_channel_agent(catalog, access);
  if (authority_type_of(access.type) == MQOT_NONE) return check_without_records(catalog, principal, access);
  const uint32_t missing = access.rights & ~granted_rights(catalog, principal, access);
  return missing == 0 ? Status() : explain_refusal(catalog, principal, access, missing);
}

}  // namespace tenace
