#include "mqi/arguments/property_values.h"

#include <algorithm>
#include <cstring>

#include "base/bytes.h"
#include "base/text.h"
#include "message/message.h"

namespace tenace {
namespace {

// 0 for a type that is no number.
size_t number_width(int32_t type) {
  switch (type) {
    case MQTYPE_INT8:
      return 1;
    case MQTYPE_INT16:
      return 2;
    case MQTYPE_BOOLEAN:
    case MQTYPE_INT32:
    case MQTYPE_FLOAT32:
      return 4;
    case MQTYPE_INT64:
    case MQTYPE_FLOAT64:
      return 8;
    default:
      return 0;
  }
}

bool is_integer_type(int32_t type) {
  return type == MQTYPE_INT8 || type == MQTYPE_INT16 || type == MQTYPE_INT32 || type == MQTYPE_INT64;
}

bool is_property_type(int32_t type) {
  return number_width(type) > 0 || type == MQTYPE_STRING || type == MQTYPE_BYTE_STRING || type == MQTYPE_NULL;
}

Result<std::string> recode_property(std::string value, int32_t type, Charset from, Charset to) {
  if (type == MQTYPE_STRING && from.ccsid != to.ccsid) return convert_text(value, from, to);
  if (number_width(type) > 0 && byte_order_of(from.encoding) != byte_order_of(to.encoding))
    std::ranges::reverse(value);
  return value;
}

}  // namespace

int32_t application_ccsid(int32_t ccsid) {
  return ccsid == MQCCSI_APPL || ccsid == MQCCSI_Q_MGR ? kUtf8Ccsid : ccsid;
}

Result<std::string> load_property_value(int32_t type, MQLONG length, const void* value, Charset charset) {
  if (!is_property_type(type)) return Error{MQRC_PROPERTY_TYPE_ERROR};
  const auto* bytes = static_cast<const char*>(value);
  if (length != 0 && bytes == nullptr) return Error{MQRC_BUFFER_ERROR};
  const bool measured = type == MQTYPE_STRING && length == MQVL_NULL_TERMINATED;
  const size_t size = measured ? strnlen(bytes, kMaxMessageBytes + 1) : static_cast<size_t>(length);
  const bool any_size = type == MQTYPE_STRING || type == MQTYPE_BYTE_STRING;
  if ((!measured && length < 0) || (!any_size && size != number_width(type)))
    return Error{MQRC_BUFFER_LENGTH_ERROR};
  if (size > kMaxMessageBytes) return Error{MQRC_PROPERTIES_TOO_BIG};
  std::string loaded(bytes, bytes + size);
  if (type == MQTYPE_BOOLEAN) return std::string(bytes_of(MQBOOL{all_zero(loaded) ? 0 : 1}));
  return recode_property(std::move(loaded), type, {application_ccsid(charset.ccsid), charset.encoding}, {});
}

Result<std::string> convert_property_type(const Property& property, int32_t type) {
  const int32_t from = property.type;
  if (!is_property_type(type)) return Error{MQRC_PROPERTY_TYPE_ERROR};
  if (type == from) return property.value;
  if (type == MQTYPE_STRING && from == MQTYPE_BOOLEAN)
    return std::string(property_integer(property) != 0 ? "TRUE" : "FALSE");
  if (type == MQTYPE_STRING && from != MQTYPE_NULL) return property_text(property);
  if (from == MQTYPE_STRING && (number_width(type) > 0 || type == MQTYPE_BYTE_STRING)) {
    std::optional<std::string> parsed = parse_property_value(type, property.value);
    if (!parsed) return Error{MQRC_PROP_NUMBER_FORMAT_ERROR};
    return std::move(*parsed);
  }
  if (from == MQTYPE_FLOAT32 && type == MQTYPE_FLOAT64) return std::string(bytes_of(property_real(property)));
  const bool widens =
      from == MQTYPE_BOOLEAN || (is_integer_type(from) && number_width(from) < number_width(type));
  if (!widens || !is_integer_type(type)) return Error{MQRC_PROP_CONV_NOT_SUPPORTED};
  return std::string(bytes_of(property_integer(property)).substr(0, number_width(type)));
}

Result<std::string> convert_property_value(std::string value, int32_t type, Charset wanted) {
  return recode_property(std::move(value), type, {}, {application_ccsid(wanted.ccsid), wanted.encoding});
}

}  // namespace tenace
