#include "message/selector/fields.h"

#include <algorithm>
#include <cstddef>

#include "base/bytes.h"
#include "base/text.h"

namespace tenace::selection {
namespace {

enum class FieldType : uint8_t { kNumber, kText, kBytes };

struct DescriptorField {
  std::string_view name;
  FieldType type;
  size_t offset;
  size_t length;
};

#define TENACE_FIELD(name, type) \
  {"Root.MQMD." #name, FieldType::type, offsetof(MQMD, name), sizeof(MQMD::name)}
constexpr DescriptorField kDescriptorFields[] = {
    TENACE_FIELD(Report, kNumber),         TENACE_FIELD(MsgType, kNumber),
    TENACE_FIELD(Expiry, kNumber),         TENACE_FIELD(Feedback, kNumber),
    TENACE_FIELD(Encoding, kNumber),       TENACE_FIELD(CodedCharSetId, kNumber),
    TENACE_FIELD(Format, kText),           TENACE_FIELD(Priority, kNumber),
    TENACE_FIELD(Persistence, kNumber),    TENACE_FIELD(MsgId, kBytes),
    TENACE_FIELD(CorrelId, kBytes),        TENACE_FIELD(BackoutCount, kNumber),
    TENACE_FIELD(ReplyToQ, kText),         TENACE_FIELD(ReplyToQMgr, kText),
    TENACE_FIELD(UserIdentifier, kText),   TENACE_FIELD(AccountingToken, kBytes),
    TENACE_FIELD(ApplIdentityData, kText), TENACE_FIELD(PutApplType, kNumber),
    TENACE_FIELD(PutApplName, kText),      TENACE_FIELD(PutDate, kText),
    TENACE_FIELD(PutTime, kText),          TENACE_FIELD(ApplOriginData, kText),
    TENACE_FIELD(GroupId, kBytes),         TENACE_FIELD(MsgSeqNumber, kNumber),
    TENACE_FIELD(Offset, kNumber),         TENACE_FIELD(MsgFlags, kNumber),
    TENACE_FIELD(OriginalLength, kNumber),
};
#undef TENACE_FIELD

constexpr std::pair<std::string_view, std::string_view> kJmsDescriptorNames[] = {
    {"JMSPriority", "Priority"},           {"JMSXUserID", "UserIdentifier"}, {"JMSXAppID", "PutApplName"},
    {"JMSXGroupSeq", "MsgSeqNumber"},      {"JMS_IBM_Format", "Format"},     {"JMS_IBM_MsgType", "MsgType"},
    {"JMS_IBM_Feedback", "Feedback"},      {"JMS_IBM_PutDate", "PutDate"},   {"JMS_IBM_PutTime", "PutTime"},
    {"JMS_IBM_PutApplType", "PutApplType"}};

Datum descriptor_value(std::string_view name, const MQMD& md) {
  const auto* field = std::ranges::find(kDescriptorFields, name, &DescriptorField::name);
  if (field == std::end(kDescriptorFields)) return {};
  const std::string_view bytes = bytes_of(md).substr(field->offset, field->length);
  if (field->type == FieldType::kNumber) return int64_t{ByteReader(bytes).i32()};
  return field->type == FieldType::kText ? Datum(std::string(unpadded(bytes))) : Bytes{std::string(bytes)};
}

Datum jms_id(const MQBYTE24& id) {
  if (all_zero(bytes_of(id))) return {};
  std::string hex = to_hex(bytes_of(id));
  for (char& digit : hex) digit = static_cast<char>(digit | 0x20);
  return "ID:" + hex;
}

Datum datum_of(const Property& property) {
  switch (property.type) {
    case MQTYPE_NULL:
      return {};
    case MQTYPE_STRING:
      return property.value;
    case MQTYPE_BYTE_STRING:
      return Bytes{property.value};
    case MQTYPE_BOOLEAN:
      return property_integer(property) != 0;
    case MQTYPE_FLOAT32:
    case MQTYPE_FLOAT64:
      return property_real(property);
    default:
      return property_integer(property);
  }
}

}  // namespace

Datum field_value(std::string_view canonical_name, const MQMD& md, const Properties& properties) {
  if (canonical_name == "JMSDeliveryMode") {
    return std::string(md.Persistence == MQPER_PERSISTENT ? "PERSISTENT" : "NON_PERSISTENT");
  }
  if (const Property* property = find_property(properties, canonical_name)) return datum_of(*property);
  if (canonical_name == "JMSMessageID") return jms_id(md.MsgId);
  if (canonical_name == "JMSCorrelationID") return jms_id(md.CorrelId);
  if (canonical_name == "JMSXGroupID") return jms_id(md.GroupId);
  if (canonical_name == "JMSXDeliveryCount") return int64_t{md.BackoutCount} + 1;
  for (const auto& [jms_name, field] : kJmsDescriptorNames) {
    if (canonical_name == jms_name) return descriptor_value("Root.MQMD." + std::string(field), md);
  }
  return descriptor_value(canonical_name, md);
}

}  // namespace tenace::selection
