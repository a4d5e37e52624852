// `tenace attributes`, whose output is also docs/attributes.md.
#include <algorithm>

#include <fmt/core.h>

#include "admin/mqsc/mqsc_values.h"
#include "cli/commands.h"

namespace tenace {
namespace {

constexpr char kReferenceIntroduction[] = R"(# Attributes

`tenace attributes > docs/attributes.md` writes this page from the table that MQSC, PCF, MQINQ and `dmpmqcfg` use.

| In Tenace | Meaning |
|---|---|
| yes | Tenace acts on it, or, as with `DESCR` and `BOQNAME`, keeps it for applications as IBM MQ does. |
| no effect | It is kept and displayed. Setting it to anything but its default gives a warning. |
| refuses | It would restrict access in a way that Tenace cannot. While it is set, what it guards is refused. |
| read-only | The queue manager sets it. |
)";

std::string_view reference_label(const Kind& kind) {
  return kind.subtype_word.empty() ? kind.noun : kind.subtype_word;
}

std::string_view support_for(const Attribute& attribute, bool kinds_have_effect) {
  if (attribute.role != Role::kSettable) return "read-only";
  if (!kinds_have_effect || attribute.effect == Effect::kNone) return "no effect";
  return attribute.effect == Effect::kRestricts ? "refuses" : "yes";
}

std::string reference_row(const Attribute& attribute, const std::vector<const Kind*>& family) {
  std::string owners;
  size_t owner_count = 0;
  bool has_effect = false;
  for (const Kind* kind : family) {
    if ((attribute.kinds & kind->bit) == 0) continue;
    owners.append(owner_count++ == 0 ? "" : " ").append(reference_label(*kind));
    has_effect = has_effect || kind->no_effect.empty();
  }
  const bool settable = attribute.role == Role::kSettable;
  const std::string initial = admin::script_form({&attribute, attribute.default_value()});
  return fmt::format("| {} | {} | {} | {} | {} |{}\n", attribute.name, attribute.selector,
                     settable ? attribute.describe_values() : "", settable ? "`" + initial + "`" : "",
                     support_for(attribute, has_effect),
                     family.size() == 1 ? "" : " " + (owner_count == family.size() ? "all" : owners) + " |");
}

std::string reference_section(std::string_view title, Kinds of) {
  std::string text = fmt::format("\n## {}\n\n", title);
  std::vector<const Kind*> family;
  std::vector<const Attribute*> attributes;
  for (const Kind& kind : all_kinds()) {
    if ((kind.bit & of) == 0) continue;
    family.push_back(&kind);
    if (!kind.no_effect.empty())
      text += fmt::format("{} has no effect: {}.\n\n", reference_label(kind), kind.no_effect);
    for (const Attribute* attribute : attributes_of(kind)) {
      const bool identifies = attribute->role == Role::kName || attribute->role == Role::kSubtype;
      if (!identifies && std::ranges::count(attributes, attribute) == 0) attributes.push_back(attribute);
    }
  }
  std::ranges::stable_sort(attributes, {}, &Attribute::name);
  text +=
      family.size() == 1
          ? "| Attribute | Selector | Values | Default | In Tenace |\n|---|---|---|---|---|\n"
          : "| Attribute | Selector | Values | Default | In Tenace | Types |\n|---|---|---|---|---|---|\n";
  for (const Attribute* attribute : attributes) text += reference_row(*attribute, family);
  return text;
}

}  // namespace

int run_attributes(Arguments& arguments) {
  using namespace kinds;
  constexpr std::pair<std::string_view, Kinds> kSections[] = {
      {"QMGR", kQmgr},          {"QUEUE", kQueues},      {"CHANNEL", kChannels},
      {"LISTENER", kListener},  {"TOPIC", kTopic},       {"SUB", kSub},
      {"NAMELIST", kNamelist},  {"PROCESS", kProcess},   {"SERVICE", kService},
      {"AUTHINFO", kAuthinfos}, {"COMMINFO", kComminfo}, {"POLICY", kPolicy}};
  std::string type;
  arguments.positional("TYPE", type, "Only this type, such as queue or channel");
  if (const auto exit_code = arguments.parse()) return *exit_code;

  std::string page = type.empty() ? kReferenceIntroduction : "";
  std::string titles;
  for (const auto& [title, of] : kSections) {
    if (type.empty() || to_upper(type) == title) page += reference_section(title, of);
    titles.append(" ").append(title);
  }
  if (page.empty()) return arguments.reject("TYPE is one of" + titles);
  print(page);
  return 0;
}

}  // namespace tenace
