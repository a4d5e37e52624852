#include "web/rest/user_properties.h"

#include <algorithm>

#include "base/text.h"
#include "web/http/failure.h"

namespace tenace::web {
namespace {

using PropertyType = std::pair<std::string_view, int32_t>;
constexpr PropertyType kPropertyTypes[] = {{"boolean", MQTYPE_BOOLEAN}, {"byte", MQTYPE_INT8},
                                           {"short", MQTYPE_INT16},     {"integer", MQTYPE_INT32},
                                           {"long", MQTYPE_INT64},      {"float", MQTYPE_FLOAT32},
                                           {"double", MQTYPE_FLOAT64},  {"string", MQTYPE_STRING}};

Error bad_property(const std::string& problem) {
  return bad_request("ibm-mq-usr must be name;value;type, with commas between properties, but " + problem +
                     ".");
}

// Takes one field off the front of `rest`, and leaves its separator there.
Result<std::string> take_field(std::string_view& rest) {
  rest = trim(rest);
  if (!rest.starts_with('"')) {
    const std::string_view field = rest.substr(0, rest.find_first_of(";,"));
    rest.remove_prefix(field.size());
    return std::string(trim(field));
  }
  std::string field;
  for (size_t i = 1; i < rest.size(); ++i) {
    if (rest[i] == '"') {
      rest = trim(rest.substr(i + 1));
      if (rest.empty() || rest[0] == ';' || rest[0] == ',') return field;
      return bad_property("text follows a closing quote");
    }
    if (rest[i] == '\\' && i + 1 < rest.size()) ++i;
    field += rest[i];
  }
  return bad_property("a quote is not closed");
}

Result<Property> property_from(const std::vector<std::string>& fields) {
  const std::string& name = fields.front();
  if (fields.size() != 2 && fields.size() != 3)
    return bad_property("'" + name + "' has too few or too many parts");
  TENACE_TRY(check_property_name(name));
  if (property_path(name) != "usr." + name) return bad_property(name + " is not a user's property");
  const std::string type_name = fields.size() == 3 ? to_lower(fields[2]) : "string";
  const auto* type = std::ranges::find(kPropertyTypes, type_name, &PropertyType::first);
  if (type == std::end(kPropertyTypes)) {
    return bad_property("the type of " + name +
                        " is not boolean, byte, short, integer, long, float, double or string");
  }
  const std::optional<std::string> value = parse_property_value(type->second, fields[1]);
  if (!value || !is_utf8(fields[1]))
    return bad_property("the value of " + name + " is not of type " + type_name);
  return Property{name, type->second, *value};
}

std::string header_value(const Property& property) {
  if (property.type == MQTYPE_BOOLEAN) return property_integer(property) != 0 ? "true" : "false";
  if (property.type != MQTYPE_STRING) return property_text(property);
  std::string text = "\"";
  for (const char c : property.value) text.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
  return text + '"';
}

}  // namespace

Status parse_user_properties(std::string_view header, Properties& properties) {
  std::vector<std::string> fields;
  for (std::string_view rest = trim(header); !rest.empty() || !fields.empty();) {
    TENACE_ASSIGN(std::string field, take_field(rest));
    fields.push_back(std::move(field));
    const bool ends_property = !rest.starts_with(';');
    rest.remove_prefix(rest.empty() ? 0 : 1);
    if (!ends_property) continue;
    TENACE_ASSIGN(Property property, property_from(std::exchange(fields, {})));
    if (find_property(properties, property.name) != nullptr)
      return bad_property(property.name + " is given twice");
    properties.push_back(std::move(property));
  }
  return {};
}

std::string format_user_properties(const Properties& properties) {
  Properties sorted = properties;
  std::ranges::sort(sorted, {}, &Property::name);
  std::string header;
  for (const Property& property : sorted) {
    const auto* type = std::ranges::find(kPropertyTypes, property.type, &PropertyType::second);
    if (type == std::end(kPropertyTypes) || property_path(property.name) != "usr." + property.name) continue;
    header.append(header.empty() ? "" : ",")
        .append(property.name + ";" + header_value(property) + ";")
        .append(type->first);
  }
  return header;
}

}  // namespace tenace::web
