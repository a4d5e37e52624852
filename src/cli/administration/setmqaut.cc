// setmqaut and dspmqaut, which say in MQSC what their flags say.
#include <algorithm>

#include <fmt/core.h>

#include "auth/right_names.h"
#include "base/text.h"
#include "cli/administration/mqsc_link.h"
#include "cli/commands.h"
#include "cli/support/control_support.h"

namespace tenace {
namespace {

enum AuthorityExit : int {
  kExitInvalidArguments = 36,
  kExitObjectNameMissing = 146,
  kExitObjectTypeMissing = 147,
  kExitInvalidObjectType = 148,
  kExitEntityMissing = 149,
  kExitAuthorityMissing = 150,
  kExitInvalidAuthority = 151,
};

constexpr std::pair<std::string_view, std::string_view> kObjectTypeAbbreviations[] = {
    {"Q", "QUEUE"},      {"CHL", "CHANNEL"},  {"CLCN", "CLNTCONN"}, {"LSTR", "LISTENER"}, {"NL", "NAMELIST"},
    {"PRCS", "PROCESS"}, {"SRVC", "SERVICE"}, {"TOP", "TOPIC"},     {"RQMN", "RQMNAME"}};

int reject_authority(int exit_code, std::string_view text) {
  print_error(text);
  return exit_code;
}

std::string mqsc_list(std::string_view keyword, const std::vector<std::string>& values) {
  std::string list;
  for (const std::string& value : values) list += (list.empty() ? "" : ",") + quote_mqsc(value);
  return list.empty() ? "" : fmt::format(" {}({})", keyword, list);
}

// The flags that both commands have.
struct AuthorityFlags {
  std::string queue_manager, name, type, component;
  std::vector<std::string> principals, groups;

  explicit AuthorityFlags(Arguments& arguments) {
    arguments.option("-m", "QMGR", queue_manager, "The queue manager; without it, the default one");
    arguments.option("-n", "PROFILE", name, "The object, or a generic profile. Not needed for -t qmgr");
    arguments.option("-t", "TYPE", type,
                     "qmgr, queue, topic, channel, clntconn, listener, namelist, process, service, authinfo, "
                     "comminfo or rqmname");
    arguments.option("-p", "PRINCIPAL", principals, "A user");
    arguments.option("-g", "GROUP", groups, "A group");
    arguments.option("-s", "COMPONENT", component, "No effect: there is one authorization service");
  }

  // Spells the type out. An exit code if something is missing.
  std::optional<int> complete() {
    if (type.empty())
      return reject_authority(kExitObjectTypeMissing, "AMQ7093E: An object type is required. Give -t.");
    type = to_upper(type);
    for (const auto& [abbreviation, word] : kObjectTypeAbbreviations) {
      if (type == abbreviation) type = word;
    }
    if (std::ranges::count(kAuthorityObjectTypes, type, &Word::name) == 0) {
      return reject_authority(kExitInvalidObjectType,
                              "AMQ7094E: " + type + " is not an object type. --help lists them.");
    }
    if (name.empty() && type != "QMGR")
      return reject_authority(kExitObjectNameMissing, "AMQ7092E: An object name is required. Give -n.");
    if (principals.empty() && groups.empty())
      return reject_authority(kExitEntityMissing, "AMQ7095E: A user or a group is required. Give -p or -g.");
    return std::nullopt;
  }

  std::string as_mqsc(std::string_view name_keyword) const {
    return fmt::format("OBJTYPE({}){}{}{}", type, name.empty() ? "" : mqsc_list(name_keyword, {name}),
                       mqsc_list("PRINCIPAL", principals), mqsc_list("GROUP", groups));
  }

  // The exit code. `output` is set on success.
  int run(const std::string& command, std::string& output) const {
    Result<MqscLink> link = MqscLink::connect({queue_manager});
    const Result<admin::MqscAnswer> answer = link.ok() ? link->run(command) : link.error();
    const Reason reason = answer.ok() ? answer->reason : answer.reason();
    if (reason == MQRC_NONE) {
      output = answer->output;
      return 0;
    }
    print_error(answer.ok() ? answer->output.substr(0, answer->output.find('\n'))
                            : describe_link_error(answer.error()));
    if (reason == MQRC_NOT_AUTHORIZED) return kExitNotAuthorized;
    if (reason == MQRCCF_AUTH_VALUE_ERROR) return kExitInvalidAuthority;
    if (reason == MQRC_Q_MGR_NAME_ERROR) return kExitBadName;
    return answer.ok() ? int{kExitInvalidArguments} : int{kExitNotAvailable};
  }
};

bool is_authority_word(const std::string& word) {
  return word.starts_with('+') ||
         (word.size() > 2 && word[0] == '-' && word[1] != '-' &&
          (word == "-remove" ||
           std::ranges::count(kAuthorityWords, to_upper(word.substr(1)), &Word::name) > 0));
}

}  // namespace

int run_setmqaut(Arguments& arguments) {
  AuthorityFlags flags(arguments);
  const std::vector<std::string> changes = arguments.take_words(is_authority_word);
  arguments.footer(
      "Then +RIGHT grants and -RIGHT revokes, from left to right; -remove deletes the profile. The rights "
      "are\n"
      "connect, browse, get, put, inq, set, pub, sub, resume, passid, passall, setid, setall, altusr, crt, "
      "dlt,\n"
      "dsp, chg, clr, ctrl, ctrlx, system, none, allmqi, alladm and all.\n"
      "Example: setmqaut -m QM1 -t queue -n 'PAY.**' -p payments -all +put +inq");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (const auto exit_code = flags.complete()) return *exit_code;
  if (changes.empty())
    return reject_authority(kExitAuthorityMissing,
                            "AMQ7096E: A right to grant or revoke is required, such as +put.");

  // One command, so that a mistake changes nothing.
  const int32_t type = std::ranges::find(kAuthorityObjectTypes, flags.type, &Word::name)->value;
  uint32_t added = 0, removed = 0;
  for (const std::string& change : changes) {
    if (change == "-remove") continue;
    const auto* word = std::ranges::find(kAuthorityWords, to_upper(change.substr(1)), &Word::name);
    const bool clears = word != std::end(kAuthorityWords) && word->value == MQAUTH_NONE;
    const Result<uint32_t> rights =
        word == std::end(kAuthorityWords)
            ? Error{MQRCCF_AUTH_VALUE_ERROR, change + " is not a right. --help lists them."}
            : rights_from({clears ? MQAUTH_ALL : word->value}, type);
    if (!rights.ok()) return reject_authority(kExitInvalidAuthority, "AMQ7097E: " + rights.error().text);
    const bool grants = change[0] == '+' && !clears;
    added = grants ? added | *rights : added & ~*rights;
    if (!grants) removed |= *rights;
  }
  std::string command = "SET AUTHREC " + flags.as_mqsc("PROFILE");
  if (added != 0) command += " AUTHADD(" + rights_text(added) + ")";
  if (removed != 0) command += " AUTHRMV(" + rights_text(removed) + ")";
  if (std::ranges::count(changes, "-remove") > 0) {
    if (changes.size() > 1) return arguments.reject("-remove goes with no other right");
    command = "DELETE AUTHREC " + flags.as_mqsc("PROFILE");
  }
  std::string output;
  const int exit_code = flags.run(command, output);
  if (exit_code == 0) print_line("The setmqaut command completed successfully.");
  return exit_code;
}

int run_dspmqaut(Arguments& arguments) {
  AuthorityFlags flags(arguments);
  arguments.footer(
      "Shows what the user or group may do, by all its records together.\n"
      "Example: dspmqaut -m QM1 -t queue -n PAY.IN -p payments");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (const auto exit_code = flags.complete()) return *exit_code;
  if (flags.principals.size() + flags.groups.size() > 1) return arguments.reject("give one -p or one -g");

  std::string output;
  if (const int exit_code = flags.run("DISPLAY ENTAUTH " + flags.as_mqsc("OBJNAME"), output))
    return exit_code;
  const auto field = [&](const std::string& keyword, size_t at) {
    return output.substr(at + keyword.size(), output.find(')', at) - at - keyword.size());
  };
  print_line(fmt::format("Entity {} has the following authorizations for object {}:",
                         printable(flags.groups.empty() ? flags.principals.front() : flags.groups.front()),
                         field("OBJNAME(", output.find("OBJNAME("))));
  const std::string rights = to_lower(field("AUTHLIST(", output.rfind("AUTHLIST(")));
  for (const std::string_view right : split(rights, ',')) {
    if (right != "none") print_line("\t" + std::string(right));
  }
  return 0;
}

}  // namespace tenace
