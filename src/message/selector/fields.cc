#include "message/selector/fields.h"

#include <algorithm>
#include <chrono>
#include <cstddef>

#include <fmt/core.h>

#include "base/bytes.h"
#include "base/text.h"
#include "message/header_chain.h"

namespace tenace::selection {

enum class FieldType : uint8_t { kNumber, kText, kBytes };

struct DescriptorField {
  std::string_view name;
  FieldType type;
  size_t offset;
  size_t length;
};

namespace {

#define TENACE_FIELD(name, type) {#name, FieldType::type, offsetof(MQMD, name), sizeof(MQMD::name)}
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
    {"JMSPriority", "Priority"},    {"JMSXUserID", "UserIdentifier"},      {"JMSXAppID", "PutApplName"},
    {"JMS_IBM_MsgType", "MsgType"}, {"JMS_IBM_Feedback", "Feedback"},      {"JMS_IBM_PutDate", "PutDate"},
    {"JMS_IBM_PutTime", "PutTime"}, {"JMS_IBM_PutApplType", "PutApplType"}};

constexpr std::pair<std::string_view, int32_t> kJmsReportNames[] = {
    {"JMS_IBM_Report_Exception", MQRO_EXCEPTION_WITH_FULL_DATA},
    {"JMS_IBM_Report_Expiration", MQRO_EXPIRATION_WITH_FULL_DATA},
    {"JMS_IBM_Report_COA", MQRO_COA_WITH_FULL_DATA},
    {"JMS_IBM_Report_COD", MQRO_COD_WITH_FULL_DATA},
    {"JMS_IBM_Report_PAN", MQRO_PAN},
    {"JMS_IBM_Report_NAN", MQRO_NAN},
    {"JMS_IBM_Report_Pass_Msg_ID", MQRO_PASS_MSG_ID},
    {"JMS_IBM_Report_Pass_Correl_ID", MQRO_PASS_CORREL_ID},
    {"JMS_IBM_Report_Discard_Msg", MQRO_DISCARD_MSG}};

// Java's names, where they are not IBM and the number.
constexpr std::pair<int32_t, std::string_view> kJavaCharsetNames[] = {
    {367, "US-ASCII"},    {813, "ISO-8859-7"}, {819, "ISO-8859-1"}, {912, "ISO-8859-2"},
    {915, "ISO-8859-5"},  {916, "ISO-8859-8"}, {920, "ISO-8859-9"}, {923, "ISO-8859-15"},
    {1089, "ISO-8859-6"}, {1200, "UTF-16"},    {1208, "UTF-8"},     {5488, "GB18030"}};

template <typename Key, typename Value, size_t Count>
const Value* look_up(const std::pair<Key, Value> (&table)[Count], const Key& key) {
  const auto* row = std::ranges::find(table, key, &std::pair<Key, Value>::first);
  return row == std::end(table) ? nullptr : &row->second;
}

const DescriptorField* find_descriptor_field(std::string_view name) {
  const std::string_view* jms_name = look_up(kJmsDescriptorNames, name);
  std::string_view own = jms_name != nullptr ? *jms_name : "";
  for (const std::string_view prefix : {"Root.MQMD.", "JMS_IBM_MQMD_"}) {
    if (name.starts_with(prefix)) own = name.substr(prefix.size());
  }
  const auto* field = std::ranges::find(kDescriptorFields, own, &DescriptorField::name);
  return field == std::end(kDescriptorFields) ? nullptr : field;
}

Datum jms_id(const MQBYTE24& id) {
  return all_zero(bytes_of(id)) ? Datum() : "ID:" + to_lower(to_hex(bytes_of(id)));
}

bool is_in_group(const Message& message) {
  return (message.md().MsgFlags & (MQMF_MSG_IN_GROUP | MQMF_LAST_MSG_IN_GROUP)) != 0;
}

// JMS describes the body, which lies behind the properties.
DataFormat body_format(const Message& message) {
  DataFormat format = format_of(message.md());
  std::string_view rest = message.body().view();
  while (format.name == unpadded(MQFMT_RF_HEADER_2)) {
    const std::optional<ChainedHeader> header = first_header(format, rest);
    if (!header) break;
    rest.remove_prefix(header->length);
    format = header->next;
  }
  return format;
}

Datum java_charset_name(const Message& message) {
  const int32_t ccsid = body_format(message).ccsid;
  if (const std::string_view* name = look_up(kJavaCharsetNames, ccsid)) return std::string(*name);
  if (ccsid >= 1250 && ccsid <= 1258) return fmt::format("windows-{}", ccsid);
  if (ccsid >= 5346 && ccsid <= 5354) return fmt::format("windows-{}", ccsid - 4096);
  return fmt::format(fmt::runtime(ccsid == 858 || (ccsid >= 1140 && ccsid <= 1149) ? "IBM{:05}" : "IBM{:03}"),
                     ccsid);
}

// PutDate is YYYYMMDD and PutTime HHMMSSTH, in UTC.
Datum put_time_ms(const Message& message) {
  const std::optional<int64_t> date = parse_integer(bytes_of(message.md().PutDate));
  const std::optional<int64_t> time = parse_integer(bytes_of(message.md().PutTime));
  if (!date || !time || *date < 0 || *time < 0) return int64_t{0};
  const std::chrono::sys_days day = std::chrono::year(static_cast<int>(*date / 10000)) /
                                    static_cast<int>(*date / 100 % 100) / static_cast<int>(*date % 100);
  const int64_t minutes =
      (day.time_since_epoch().count() * int64_t{24} + *time / 1000000) * 60 + *time / 10000 % 100;
  return minutes * 60000 + *time % 10000 * 10;
}

Datum reply_destination(const Message& message) {
  const MQMD& md = message.md();
  if (field_text(md.ReplyToQ).empty()) return {};
  return fmt::format("queue://{}/{}", field_text(md.ReplyToQMgr), field_text(md.ReplyToQ));
}

struct JmsField {
  std::string_view name;
  std::string_view property;  // It wins, if the message has it.
  Datum (*derive)(const Message&);
};

constexpr JmsField kJmsFields[] = {
    {"JMSMessageID", "", [](const Message& m) { return jms_id(m.md().MsgId); }},
    {"JMSCorrelationID", "JMSCorrelationID", [](const Message& m) { return jms_id(m.md().CorrelId); }},
    {"JMSDeliveryMode", "",
     [](const Message& m) -> Datum {
       return std::string(m.persistence().persistent() ? "PERSISTENT" : "NON_PERSISTENT");
     }},
    {"JMSTimestamp", "JMSTimestamp", put_time_ms},
    {"JMSExpiration", "JMSExpiration", [](const Message&) -> Datum { return int64_t{0}; }},
    {"JMSDeliveryTime", "mqext.Dlt", [](const Message&) -> Datum { return int64_t{0}; }},
    {"JMSReplyTo", "JMSReplyTo", reply_destination},
    {"JMSRedelivered", "", [](const Message& m) -> Datum { return m.md().BackoutCount > 0; }},
    {"JMSXDeliveryCount", "", [](const Message& m) -> Datum { return int64_t{m.md().BackoutCount} + 1; }},
    {"JMSXGroupID", "JMSXGroupID",
     [](const Message& m) { return is_in_group(m) ? jms_id(m.md().GroupId) : Datum(); }},
    {"JMSXGroupSeq", "JMSXGroupSeq",
     [](const Message& m) { return is_in_group(m) ? Datum(int64_t{m.md().MsgSeqNumber}) : Datum(); }},
    {"JMS_IBM_Last_Msg_In_Group", "",
     [](const Message& m) -> Datum { return (m.md().MsgFlags & MQMF_LAST_MSG_IN_GROUP) != 0; }},
    {"JMS_IBM_Format", "", [](const Message& m) -> Datum { return body_format(m).name; }},
    {"JMS_IBM_Encoding", "", [](const Message& m) -> Datum { return int64_t{body_format(m).encoding}; }},
    {"JMS_IBM_Character_Set", "", java_charset_name},
    {"JMS_IBM_IsRetained", "MQIsRetained", nullptr},
    {"JMS_IBM_SubscriptionUserData", "MQSubUserData", nullptr},
};

}  // namespace

Field::Field(std::string_view name) : descriptor_field_(find_descriptor_field(name)) {
  if (const auto* jms = std::ranges::find(kJmsFields, name, &JmsField::name); jms != std::end(kJmsFields)) {
    property_ = jms->property;
    derive_ = jms->derive;
  } else if (const int32_t* mask = look_up(kJmsReportNames, name)) {
    report_mask_ = *mask;
  } else if (descriptor_field_ == nullptr) {
    property_ = canonical_property_name(name);
  }
}

Datum Field::value_in(const Message& message) const {
  if (derive_ != nullptr) return derive_(message);
  if (const int64_t asked = message.md().Report & report_mask_; asked != 0) return asked;
  if (descriptor_field_ == nullptr) return {};
  const std::string_view bytes =
      bytes_of(message.md()).substr(descriptor_field_->offset, descriptor_field_->length);
  if (descriptor_field_->type == FieldType::kNumber) return int64_t{ByteReader(bytes).i32()};
  return descriptor_field_->type == FieldType::kText ? Datum(std::string(unpadded(bytes)))
                                                     : Bytes{std::string(bytes)};
}

bool is_padded_field(std::string_view name) {
  const DescriptorField* field = find_descriptor_field(name);
  return field != nullptr ? field->type == FieldType::kText : name == "JMS_IBM_Format";
}

DatumView view_of(const Property& property) {
  switch (property.type) {
    case MQTYPE_NULL:
      return {};
    case MQTYPE_STRING:
      return std::string_view(property.value);
    case MQTYPE_BYTE_STRING:
      return BytesView{property.value};
    case MQTYPE_BOOLEAN:
      return property_integer(property) != 0;
    case MQTYPE_FLOAT32:
    case MQTYPE_FLOAT64:
      return property_real(property);
    default:
      return property_integer(property);
  }
}

}  // namespace tenace::selection
