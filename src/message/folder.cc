#include "message/folder.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "base/bytes.h"
#include "base/text.h"

namespace tenace {
namespace {

constexpr std::string_view kPropertyFolders[] = {"mcd", "jms", "usr", "mq", "mq_usr", "mqext", "mqps", "ibm"};
constexpr std::pair<std::string_view, int32_t> kDataTypes[] = {
    {"string", MQTYPE_STRING}, {"boolean", MQTYPE_BOOLEAN}, {"bin.hex", MQTYPE_BYTE_STRING},
    {"i1", MQTYPE_INT8},       {"i2", MQTYPE_INT16},        {"i4", MQTYPE_INT32},
    {"i8", MQTYPE_INT64},      {"int", MQTYPE_INT64},       {"r4", MQTYPE_FLOAT32},
    {"r8", MQTYPE_FLOAT64}};
// JMS clients write these without a dt attribute.
constexpr std::pair<std::string_view, int32_t> kImpliedTypes[] = {
    {"jms.Dlv", MQTYPE_INT32}, {"jms.Exp", MQTYPE_INT64}, {"jms.Pri", MQTYPE_INT32},
    {"jms.Tms", MQTYPE_INT64}, {"jms.Seq", MQTYPE_INT32}, {"mqps.Ret", MQTYPE_BOOLEAN}};
constexpr std::pair<std::string_view, char> kEntities[] = {
    {"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}};
constexpr std::string_view kXmlSpace = " \t\r\n";

template <typename Table>
int32_t type_in(const Table& table, std::string_view key, int32_t otherwise) {
  for (const auto& [name, type] : table) {
    if (name == key) return type;
  }
  return otherwise;
}

// The text of a reference such as "amp" or "#x41"; empty if it is none.
std::string referenced_text(std::string_view name) {
  for (const auto& [entity, character] : kEntities) {
    if (name == entity) return {character};
  }
  if (!name.starts_with('#')) return "";
  const bool is_hex = name.starts_with("#x");
  uint32_t point = 0;
  std::from_chars(name.data() + (is_hex ? 2 : 1), name.data() + name.size(), point, is_hex ? 16 : 10);
  if (point > 0x10FFFF || U_IS_SURROGATE(point)) return "\uFFFD";
  char bytes[U8_MAX_LENGTH];
  size_t length = 0;
  U8_APPEND_UNSAFE(bytes, length, point);
  return {bytes, length};
}

std::string unescape_xml(std::string_view text) {
  constexpr size_t kLongestReference = 12;
  std::string plain;
  for (size_t at = text.find('&'); at != text.npos; at = text.find('&')) {
    const size_t length = text.substr(at, kLongestReference).find(';');
    const std::string referenced =
        length != text.npos ? referenced_text(text.substr(at + 1, length - 1)) : "";
    plain.append(text.substr(0, at)).append(referenced.empty() ? "&" : referenced);
    text.remove_prefix(at + 1 + (referenced.empty() ? 0 : length));
  }
  return plain.append(text);
}

std::string escape_xml(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped += c == '&'   ? "&amp;"
               : c == '<' ? "&lt;"
               : c == '>' ? "&gt;"
               : c == 0   ? "&#0;"
                          : std::string(1, c);
  }
  return escaped;
}

struct Tag {
  std::string_view name;
  std::string_view attributes;
  bool is_empty = false;

  std::string_view attribute(std::string_view wanted) const {
    for (std::string_view rest = attributes;;) {
      const size_t equals = rest.find('=');
      const size_t open = rest.find_first_of("'\"", equals);
      const size_t close = open == rest.npos ? open : rest.find(rest[open], open + 1);
      if (close == rest.npos) return "";
      if (trim(rest.substr(0, equals)) == wanted) return rest.substr(open + 1, close - open - 1);
      rest.remove_prefix(close + 1);
    }
  }
};

// Takes the start or end tag at the front of `text`. An end tag's name starts with '/'.
std::optional<Tag> take_tag(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kXmlSpace), text.size()));
  const size_t end = text.find('>');
  if (!text.starts_with('<') || end == text.npos || end < 2) return std::nullopt;
  Tag tag;
  tag.is_empty = text[end - 1] == '/';
  const std::string_view inside = text.substr(1, end - (tag.is_empty ? 2 : 1));
  tag.name = inside.substr(0, inside.find_first_of(kXmlSpace));
  tag.attributes = inside.substr(tag.name.size());
  text.remove_prefix(end + 1);
  return tag;
}

bool add_property(const Tag& tag, const std::string& path, std::string_view text, Properties& properties) {
  Property property{canonical_property_name(path)};
  const std::string_view nil = tag.attribute("xsi:nil");
  property.type = nil == "true" || nil == "1"
                      ? MQTYPE_NULL
                      : type_in(kDataTypes, tag.attribute("dt"), type_in(kImpliedTypes, path, MQTYPE_STRING));
  std::optional<std::string> value = parse_property_value(property.type, unescape_xml(text));
  if (!value || properties.size() >= kMaxPropertiesPerMessage) return false;
  if (property.type != MQTYPE_NULL) property.value = std::move(*value);
  if (tag.attribute("context") == "user") property.context = MQPD_USER_CONTEXT;
  if (const std::optional<int64_t> copy = parse_integer(tag.attribute("copy"))) {
    property.copy_options = static_cast<int32_t>(*copy);
  }
  if (tag.attribute("support") == "required") property.support = MQPD_SUPPORT_REQUIRED;
  if (tag.attribute("support") == "local") property.support = MQPD_SUPPORT_REQUIRED_IF_LOCAL;
  properties.push_back(std::move(property));
  return true;
}

// Takes what follows the start tag, through its end tag.
bool take_element(const Tag& tag, const std::string& path, size_t depth, std::string_view& text,
                  Properties& properties) {
  if (depth > kMaxFolderDepth || path.size() > kMaxPropertyNameLength + 4) return false;
  if (tag.is_empty) return depth == 0 || add_property(tag, path, "", properties);
  const std::string_view content = text.substr(0, text.find('<'));
  text.remove_prefix(content.size());
  for (bool is_leaf = depth > 0;; is_leaf = false) {
    const std::optional<Tag> next = take_tag(text);
    if (!next) return false;
    if (next->name.starts_with('/')) {
      return next->name.substr(1) == tag.name && (!is_leaf || add_property(tag, path, content, properties));
    }
    if (!take_element(*next, path + "." + std::string(next->name), depth + 1, text, properties)) return false;
  }
}

std::string attributes_of_property(const Property& property, std::string_view path) {
  std::string attributes = property.type == MQTYPE_NULL ? " xsi:nil='true'" : "";
  const auto* type =
      std::ranges::find(kDataTypes, property.type, &std::pair<std::string_view, int32_t>::second);
  if (type != std::end(kDataTypes) && property.type != type_in(kImpliedTypes, path, MQTYPE_STRING)) {
    attributes += " dt='" + std::string(type->first) + "'";
  }
  if (property.context == MQPD_USER_CONTEXT) attributes += " context='user'";
  if (property.copy_options != MQCOPY_DEFAULT)
    attributes += " copy='" + std::to_string(property.copy_options) + "'";
  if (property.support == MQPD_SUPPORT_REQUIRED) attributes += " support='required'";
  if (property.support == MQPD_SUPPORT_REQUIRED_IF_LOCAL) attributes += " support='local'";
  return attributes;
}

// The element, inside the groups that `rest` of its path names.
std::string write_element(const Property& property, std::string_view path, std::string_view rest) {
  const std::string name(rest.substr(0, rest.find('.')));
  const std::string inside =
      name.size() < rest.size()
          ? ">" + write_element(property, path, rest.substr(name.size() + 1))
          : attributes_of_property(property, path) + ">" + escape_xml(property_text(property));
  return "<" + name + inside + "</" + name + ">";
}

}  // namespace

bool is_property_folder(std::string_view folder) {
  const std::optional<Tag> tag = take_tag(folder);
  return tag &&
         (std::ranges::count(kPropertyFolders, tag->name) > 0 || tag->attribute("content") == "properties");
}

Status parse_folder(std::string_view folder, Properties& properties) {
  const std::optional<Tag> tag = take_tag(folder);
  if (tag && take_element(*tag, std::string(tag->name), 0, folder, properties)) return {};
  return Error{MQRC_RFH_FORMAT_ERROR,
               "a folder of the MQRFH2 is not well formed, has a value that is not of its dt, or is past the "
               "limit on nesting or on the number of properties"};
}

std::vector<std::string> write_folders(const Properties& properties) {
  std::vector<std::string> folders;
  std::map<std::string, size_t> positions;
  for (const Property& property : properties) {
    const std::string path = property_path(property.name);
    const std::string name = path.substr(0, path.find('.'));
    const auto [position, is_new] = positions.try_emplace(name, folders.size());
    if (is_new) {
      folders.push_back("<" + name +
                        (std::ranges::count(kPropertyFolders, name) > 0 ? ">" : " content='properties'>"));
    }
    folders[position->second] +=
        write_element(property, path, std::string_view(path).substr(name.size() + 1));
  }
  for (const auto& [name, position] : positions) folders[position] += "</" + name + ">";
  return folders;
}

}  // namespace tenace
