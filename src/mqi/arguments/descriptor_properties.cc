#include "mqi/arguments/descriptor_properties.h"

#include <algorithm>
#include <cstring>

#include "base/bytes.h"
#include "base/text.h"
#include "mqi/call_result.h"

namespace tenace {
namespace {

struct DescriptorField {
  std::string_view name;
  size_t offset;
  size_t size;
  int32_t type;
};

#define FIELD(name, type) {#name, offsetof(MQMD, name), sizeof(MQMD::name), MQTYPE_##type}
constexpr DescriptorField kDescriptorFields[] = {
    FIELD(Report, INT32),
    FIELD(MsgType, INT32),
    FIELD(Expiry, INT32),
    FIELD(Feedback, INT32),
    FIELD(Encoding, INT32),
    FIELD(CodedCharSetId, INT32),
    FIELD(Format, STRING),
    FIELD(Priority, INT32),
    FIELD(Persistence, INT32),
    FIELD(MsgId, BYTE_STRING),
    FIELD(CorrelId, BYTE_STRING),
    FIELD(BackoutCount, INT32),
    FIELD(ReplyToQ, STRING),
    FIELD(ReplyToQMgr, STRING),
    FIELD(UserIdentifier, STRING),
    FIELD(AccountingToken, BYTE_STRING),
    FIELD(ApplIdentityData, STRING),
    FIELD(PutApplType, INT32),
    FIELD(PutApplName, STRING),
    FIELD(PutDate, STRING),
    FIELD(PutTime, STRING),
    FIELD(ApplOriginData, STRING),
    FIELD(GroupId, BYTE_STRING),
    FIELD(MsgSeqNumber, INT32),
    FIELD(Offset, INT32),
    FIELD(MsgFlags, INT32),
    FIELD(OriginalLength, INT32),
};
#undef FIELD

}  // namespace

Properties descriptor_properties(const MQMD& md) {
  Properties properties;
  for (const DescriptorField& field : kDescriptorFields) {
    properties.push_back({std::string(kDescriptorPrefix).append(field.name), field.type,
                          std::string(bytes_of(md).substr(field.offset, field.size))});
  }
  return properties;
}

Status set_descriptor_property(MQMD& md, const Property& property) {
  const std::string_view name = std::string_view(property.name).substr(kDescriptorPrefix.size());
  const auto* field = std::ranges::find(kDescriptorFields, name, &DescriptorField::name);
  if (field == std::end(kDescriptorFields)) return Error{MQRC_PROPERTY_NAME_ERROR};
  if (property.type != field->type) return Error{MQRC_PROPERTY_TYPE_ERROR};
  if (property.value.size() > field->size) return Error{MQRC_PROPERTY_VALUE_TOO_BIG};
  std::string value = property.value;
  value.resize(field->size, field->type == MQTYPE_STRING ? ' ' : '\0');
  std::memcpy(reinterpret_cast<char*>(&md) + field->offset, value.data(), value.size());
  return {};
}

MQMD descriptor_for_action(const MQMD& original, int32_t action) {
  if (action == MQACTP_NEW || action == MQACTP_FORWARD) return original;
  MQMD md = default_descriptor();
  md.MsgType = action == MQACTP_REPLY ? MQMT_REPLY : MQMT_REPORT;
  md.Encoding = original.Encoding;
  md.CodedCharSetId = original.CodedCharSetId;
  std::ranges::copy(original.Format, md.Format);
  md.Priority = original.Priority;
  md.Persistence = original.Persistence;
  if (has_option(original.Report, MQRO_PASS_DISCARD_AND_EXPIRY)) {
    md.Report = original.Report & MQRO_DISCARD_MSG;
    md.Expiry = original.Expiry;
  }
  if (has_option(original.Report, MQRO_PASS_MSG_ID)) std::ranges::copy(original.MsgId, md.MsgId);
  std::ranges::copy(has_option(original.Report, MQRO_PASS_CORREL_ID) ? original.CorrelId : original.MsgId,
                    md.CorrelId);
  return md;
}

}  // namespace tenace
