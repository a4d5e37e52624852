#include "mqi/arguments/compose.h"

#include "message/charset.h"
#include "message/properties.h"
#include "message/transmission.h"
#include "mqi/arguments/descriptor_properties.h"
#include "mqi/arguments/message_handle.h"

namespace tenace {
namespace {

// Which properties of the original message each MQACTP_* value carries over.
bool is_carried_over(const Property& property, int32_t action) {
  constexpr int32_t kCopyOptionFor[] = {0, MQCOPY_FORWARD, MQCOPY_REPLY, MQCOPY_REPORT};
  return action == MQACTP_NEW || (property.copy_options & (MQCOPY_ALL | kCopyOptionFor[action])) != 0;
}

Result<Properties> gather_from_handles(MQHCONN connection, PutCall& call, bool md_given) {
  const MQPMO& pmo = call.pmo;
  MessageHandle gathered;
  if (pmo.OriginalMsgHandle != MQHM_NONE) {
    TENACE_ASSIGN(const auto original, LockedHandle::usable_on(connection, pmo.OriginalMsgHandle));
    if (!md_given) call.md = descriptor_for_action(original->md, pmo.Action);
    for (const Property& property : original->properties) {
      if (is_carried_over(property, pmo.Action)) gathered.properties.push_back(property);
    }
  }
  if (pmo.NewMsgHandle != MQHM_NONE) {
    TENACE_ASSIGN(const auto added, LockedHandle::usable_on(connection, pmo.NewMsgHandle));
    for (const Property& field : added->descriptor_changes)
      TENACE_TRY(set_descriptor_property(call.md, field));
    std::erase_if(gathered.properties,
                  [&](const Property& old) { return find_property(added->properties, old.name); });
    for (const Property& property : added->properties)
      TENACE_TRY(gathered.insert(gathered.properties.size(), property));
  }
  return std::move(gathered.properties);
}

}  // namespace

Status compose_message(MQHCONN connection, PutCall& call, bool md_given, int32_t queue_manager_ccsid) {
  if (call.pmo.Action < MQACTP_NEW || call.pmo.Action > MQACTP_REPORT) return Error{MQRC_ACTION_ERROR};
  if (call.md.Version == MQMD_VERSION_1 || !needs_version_2(call.md))
    call.data = call.data.slice(absorb_extension(call.data.view(), call.md));
  TENACE_ASSIGN(const Properties properties, gather_from_handles(connection, call, md_given));
  if (needs_version_2(call.md)) call.md.Version = MQMD_VERSION_2;
  if (call.md.CodedCharSetId == MQCCSI_APPL) call.md.CodedCharSetId = kUtf8Ccsid;
  if (properties.empty()) return {};
  // The header must name the body's character set outright.
  if (call.md.CodedCharSetId == MQCCSI_Q_MGR) call.md.CodedCharSetId = queue_manager_ccsid;
  const Content content = add_properties({format_of(call.md), call.data}, properties);
  set_format(call.md, content.format);
  call.data = content.data;
  return {};
}

}  // namespace tenace
