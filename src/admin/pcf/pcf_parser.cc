#include <algorithm>

#include <fmt/core.h>

#include "admin/definitions.h"
#include "admin/handlers.h"
#include "admin/pcf/pcf_syntax.h"

namespace tenace::admin {
namespace {

struct StructureReasons {
  int32_t type;
  Reason unknown, repeated;
};

constexpr StructureReasons kStructureReasons[] = {
    {MQCFT_INTEGER, MQRCCF_CFIN_PARM_ID_ERROR, MQRCCF_CFIN_DUPLICATE_PARM},
    {MQCFT_STRING, MQRCCF_CFST_PARM_ID_ERROR, MQRCCF_CFST_DUPLICATE_PARM},
    {MQCFT_INTEGER_LIST, MQRCCF_CFIL_PARM_ID_ERROR, MQRCCF_CFIL_DUPLICATE_VALUE},
    {MQCFT_STRING_LIST, MQRCCF_CFSL_PARM_ID_ERROR, MQRCCF_CFSL_DUPLICATE_PARM},
    {MQCFT_BYTE_STRING, MQRCCF_CFBS_PARM_ID_ERROR, MQRCCF_CFBS_DUPLICATE_PARM},
    {MQCFT_INTEGER_FILTER, MQRCCF_CFIF_PARM_ID_ERROR, MQRCCF_TOO_MANY_FILTERS},
    {MQCFT_STRING_FILTER, MQRCCF_CFSF_PARM_ID_ERROR, MQRCCF_TOO_MANY_FILTERS},
    {MQCFT_BYTE_STRING_FILTER, MQRCCF_CFBF_PARM_ID_ERROR, MQRCCF_TOO_MANY_FILTERS},
};

// A bad value of any other parameter is MQRCCF_ATTR_VALUE_ERROR.
constexpr std::pair<Selector, Reason> kValueReasons[] = {{MQIA_Q_TYPE, MQRCCF_Q_TYPE_ERROR},
                                                         {MQIACH_CHANNEL_TYPE, MQRCCF_CHANNEL_TYPE_ERROR},
                                                         {MQIACF_REPLACE, MQRCCF_REPLACE_VALUE_ERROR},
                                                         {MQIACF_FORCE, MQRCCF_FORCE_VALUE_ERROR},
                                                         {MQIACF_PURGE, MQRCCF_PURGE_VALUE_ERROR},
                                                         {MQIACF_MODE, MQRCCF_MODE_VALUE_ERROR},
                                                         {MQIACH_IN_DOUBT, MQRCCF_INDOUBT_VALUE_ERROR},
                                                         {MQIACH_DATA_COUNT, MQRCCF_PING_DATA_COUNT_ERROR}};

Error misplaced(const PcfParameter& parameter, Reason StructureReasons::* which) {
  const auto* reasons = std::ranges::find(kStructureReasons, parameter.type, &StructureReasons::type);
  return {reasons == std::end(kStructureReasons) ? MQRCCF_STRUCTURE_TYPE_ERROR : reasons->*which,
          fmt::format("Parameter {} is repeated, or does not belong to this command.", parameter.selector)};
}

std::string pcf_text(const Attribute& attribute, const std::string& padded) {
  const std::string_view text = unpadded(padded);
  return std::string(attribute.unpadded && !text.empty() ? std::string_view(padded.c_str()) : text);
}

// None if the structure cannot hold a value of that attribute. A list may come as a single value.
std::optional<Value> value_from(const Attribute& attribute, const PcfParameter& parameter) {
  const auto is = [&](int32_t single, int32_t list) {
    return parameter.type == single || (attribute.is_list() && parameter.type == list);
  };
  if (attribute.type == ValueType::kBytes) {
    if (parameter.type != MQCFT_BYTE_STRING) return std::nullopt;
    std::string bytes = parameter.strings.front();
    bytes.resize(std::max(bytes.size(), attribute.width()));
    return bytes;
  }
  if (attribute.is_numeric()) {
    if (!is(MQCFT_INTEGER, MQCFT_INTEGER_LIST)) return std::nullopt;
    std::vector<int32_t> numbers(parameter.numbers.begin(), parameter.numbers.end());
    if (!attribute.is_list()) return numbers.front();
    if (attribute.word_for(MQCOMPRESS_NOT_AVAILABLE).empty()) std::erase(numbers, MQCOMPRESS_NOT_AVAILABLE);
    return numbers.empty() ? attribute.default_value() : numbers;
  }
  if (!is(MQCFT_STRING, MQCFT_STRING_LIST)) return std::nullopt;
  std::vector<std::string> texts;
  for (const std::string& padded : parameter.strings) texts.push_back(pcf_text(attribute, padded));
  if (!attribute.is_list()) return texts.front();
  std::erase(texts, "");
  return texts;
}

Result<Value> checked_value(const Attribute& attribute, const PcfParameter& parameter) {
  std::optional<Value> value = value_from(attribute, parameter);
  if (!value) return misplaced(parameter, &StructureReasons::unknown);
  const Status allowed = attribute.check(*value);
  if (allowed.ok()) return std::move(*value);
  Error error = allowed.error();
  const auto* special =
      std::ranges::find(kValueReasons, attribute.selector, &std::pair<Selector, Reason>::first);
  if (special != std::end(kValueReasons)) error.reason = special->second;
  if (attribute.type == ValueType::kText && std::get<std::string>(*value).size() > attribute.width()) {
    error.reason = MQRCCF_CFST_STRING_LENGTH_ERR;
  }
  return error;
}

Error missing(Selector selector) {
  return {MQRCCF_PARM_COUNT_TOO_SMALL, fmt::format("The command needs parameter {}.", selector)};
}

Status read_pcf_name(const PcfMessage& request, Command& command) {
  const CommandSpec& spec = *command.spec;
  if (spec.name_rule == NameRule::kNone) return {};
  const PcfParameter* name = request.find(spec.pcf_name);
  if (!name || name->comparison != 0) {
    command.name = "*";
    return spec.name_rule == NameRule::kOptional ? Status() : missing(spec.pcf_name);
  }
  const bool is_bytes = spec.pcf_name >= MQBA_FIRST;
  if (name->type != (is_bytes ? MQCFT_BYTE_STRING : MQCFT_STRING))
    return misplaced(*name, &StructureReasons::unknown);
  command.name = is_bytes ? to_hex(name->strings.front()) : std::string(unpadded(name->strings.front()));
  return check_name(spec, command.name);
}

Status read_pcf_subtype(const PcfMessage& request, Command& command, const Attribute& subtype) {
  const PcfParameter* given = request.find(subtype.selector);
  if (!given) return command.spec->sets_attributes ? missing(subtype.selector) : Status();
  TENACE_ASSIGN(const Value value, checked_value(subtype, *given));
  command.kind = kind_with_subtype(command.spec->kinds, std::get<int32_t>(value));
  return {};
}

Status read_pcf_filter(const PcfParameter& parameter, Command& command) {
  const auto& fields = command.spec->fields;
  const auto field = std::ranges::find(fields, parameter.selector, &Attribute::selector);
  if (field == fields.end()) return misplaced(parameter, &StructureReasons::unknown);
  if (command.filter) return misplaced(parameter, &StructureReasons::repeated);
  Value value = parameter.type == MQCFT_INTEGER_FILTER
                    ? Value(static_cast<int32_t>(parameter.numbers.front()))
                : parameter.type == MQCFT_STRING_FILTER ? pcf_text(**field, parameter.strings.front())
                                                        : parameter.strings.front();
  command.filter = {*field, parameter.comparison, std::move(value)};
  return check_filter(*command.filter);
}

Status read_pcf_parameter(const PcfParameter& parameter, Command& command) {
  const CommandSpec& spec = *command.spec;
  if (parameter.selector == spec.pcf_requested && spec.pcf_requested != 0 && !parameter.numbers.empty()) {
    // Tools ask for fields of every release and platform, so one that Tenace lacks is passed over.
    command.requested.assign(parameter.numbers.begin(), parameter.numbers.end());
    return {};
  }
  Record* record = &command.options;
  const auto option = std::ranges::find(spec.options, parameter.selector, &Attribute::selector);
  const Attribute* attribute = option == spec.options.end() || parameter.selector < 0 ? nullptr : &*option;
  if (!attribute && spec.sets_attributes) {
    record = &command.attributes;
    attribute = find_attribute(*command.kind, parameter.selector);
    if (attribute && attribute->role != Role::kSettable) attribute = nullptr;
  }
  if (!attribute) {
    const bool empty_request =
        parameter.selector == spec.pcf_requested && parameter.type == MQCFT_INTEGER_LIST;
    return empty_request ? Status() : misplaced(parameter, &StructureReasons::unknown);
  }
  TENACE_ASSIGN(Value value, checked_value(*attribute, parameter));
  record->push_back({attribute, std::move(value)});
  return {};
}

bool is_pcf_filter(const PcfParameter& parameter) {
  return parameter.type >= MQCFT_INTEGER_FILTER && parameter.type <= MQCFT_BYTE_STRING_FILTER;
}

}  // namespace

Result<Command> parse_pcf(const PcfMessage& request) {
  const auto spec = std::ranges::find(command_table(), request.command, &CommandSpec::pcf_command);
  if (request.command == MQCMD_NONE || spec == command_table().end()) {
    return Error{MQRCCF_CFH_COMMAND_ERROR, fmt::format("Tenace has no PCF command {}.", request.command)};
  }
  Command command{.spec = &*spec, .kind = only_kind(spec->kinds), .came_as_pcf = true};
  TENACE_TRY(read_pcf_name(request, command));
  const Attribute* subtype = spec->fields.empty() ? subtype_attribute(spec->kinds) : nullptr;
  if (subtype) TENACE_TRY(read_pcf_subtype(request, command, *subtype));

  std::vector<Selector> seen;
  for (const PcfParameter& parameter : request.parameters) {
    if (is_pcf_filter(parameter)) {
      TENACE_TRY(read_pcf_filter(parameter, command));
      continue;
    }
    if (std::ranges::count(seen, parameter.selector) > 0)
      return misplaced(parameter, &StructureReasons::repeated);
    seen.push_back(parameter.selector);
    const bool is_name = spec->name_rule != NameRule::kNone && parameter.selector == spec->pcf_name;
    if (!is_name && !(subtype && parameter.selector == subtype->selector))
      TENACE_TRY(read_pcf_parameter(parameter, command));
  }
  const bool is_copy = spec->sets_attributes && spec->name_rule == NameRule::kExact &&
                       spec->pcf_name != attributes_of(*command.kind).front()->selector;
  if (is_copy && like_name(command).empty()) return missing(spec->options.back().selector);
  command.all_requested = command.requested.empty() || std::ranges::count(command.requested, MQIACF_ALL) > 0;
  return command;
}

PcfMessage escape_request(std::string mqsc) {
  return {.command = MQCMD_ESCAPE,
          .parameters = {PcfParameter::integer(MQIACF_ESCAPE_TYPE, MQET_MQSC),
                         PcfParameter::text(MQCACF_ESCAPE_TEXT, std::move(mqsc))}};
}

Result<std::string> escaped_text(const PcfMessage& message) {
  const PcfParameter* type = message.find(MQIACF_ESCAPE_TYPE);
  const PcfParameter* text = message.find(MQCACF_ESCAPE_TEXT);
  if (!type || !text || text->type != MQCFT_STRING)
    return missing(type ? MQCACF_ESCAPE_TEXT : MQIACF_ESCAPE_TYPE);
  if (type->numbers != std::vector<int64_t>{MQET_MQSC}) {
    return Error{MQRCCF_ESCAPE_TYPE_ERROR, "The only escape type is MQET_MQSC."};
  }
  return std::string(text->strings.front().c_str());
}

}  // namespace tenace::admin
