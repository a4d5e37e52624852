#include "mqi/connection/client_settings.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/environment.h"
#include "base/home.h"
#include "base/stanzas.h"
#include "base/text.h"
#include "base/whole_file.h"

namespace tenace {
namespace {

constexpr int64_t kLongestSetting = 999'999'999;

std::optional<int64_t> count_in_setting(std::string_view text) {
  const std::optional<int64_t> number = parse_integer(trim(text));
  return number && *number >= 0 && *number <= kLongestSetting ? number : std::nullopt;
}

// "(1000,200)(2000)".
std::optional<std::vector<ReconnectTimers::Delay>> parse_delays(std::string_view text) {
  std::vector<ReconnectTimers::Delay> delays;
  for (; !text.empty(); text = trim(text.substr(text.find(')') + 1))) {
    if (!text.starts_with('(') || text.find(')') == std::string_view::npos) return std::nullopt;
    const std::vector<std::string_view> parts = split(text.substr(1, text.find(')') - 1), ',');
    const auto fixed = count_in_setting(parts[0]);
    const auto random = parts.size() == 1 ? 0 : count_in_setting(parts[1]);
    if (!fixed || !random || parts.size() > 2) return std::nullopt;
    delays.push_back({*fixed, *random});
  }
  return delays;
}

Status take_channels_setting(const IniSetting& setting, ClientSettings& settings) {
  const auto is = [&](std::string_view key) { return same_ini_word(setting.key, key); };
  if (is("ServerConnectionParms")) {
    if (!parse_mqserver(setting.value).ok())
      return ini_error(setting.line, "ServerConnectionParms takes CHANNEL/TCP/host(port)");
    settings.server = setting.value;
  }
  if (is("ChannelDefinitionDirectory")) settings.table_folder = setting.value;
  if (is("ChannelDefinitionFile")) settings.table_file = setting.value;
  if (is("DefRecon")) {
    constexpr std::pair<std::string_view, int32_t> kChoices[] = {
        {"NO", MQRCN_NO}, {"YES", MQRCN_YES}, {"QMGR", MQRCN_Q_MGR}, {"DISABLED", MQRCN_DISABLED}};
    const auto* choice =
        std::ranges::find_if(kChoices, [&](auto& one) { return same_ini_word(one.first, setting.value); });
    if (choice == std::end(kChoices))
      return ini_error(setting.line, "DefRecon takes NO, YES, QMGR or DISABLED");
    settings.default_reconnect = choice->second;
  }
  if (is("MQReconnectTimeout")) {
    const std::optional<int64_t> seconds = count_in_setting(setting.value);
    if (!seconds) return ini_error(setting.line, "MQReconnectTimeout takes a number of seconds");
    settings.timers.timeout_ms = *seconds * 1000;
  }
  if (is("ReconDelay")) {
    const auto delays = parse_delays(setting.value);
    if (!delays) return ini_error(setting.line, "ReconDelay takes milliseconds, as in (1000,200)(2000,200)");
    settings.timers.delays = *delays;
  }
  return {};
}

void take_tls_setting(const IniSetting& setting, TlsKeys& keys) {
  const auto is = [&](std::string_view key) { return same_ini_word(setting.key, key); };
  const auto says = [&](std::string_view word) { return same_ini_word(setting.value, word); };
  if (is("SSLKeyRepository")) keys.repository = setting.value;
  if (is("SSLKeyRepositoryPassword")) keys.password = setting.value;
  if (is("CertificateLabel")) keys.label = setting.value;
  // Ignoring one of these would let in what its author meant to keep out.
  keys.asks_for_more |= ((is("SSLFipsRequired") || is("CDPCheckExtensions")) && !says("NO")) ||
                        (is("EncryptionPolicySuiteB") && !says("NONE")) || is("AllowedCipherSpecs") ||
                        is("MinimumRSAKeySize");
}

std::string find_client_ini() {
  if (std::string named = environment("MQCLNTCF"); !named.empty()) return named;
  for (const std::string& folder : {std::string("."), home_folder(), environment("HOME")}) {
    const std::string path = folder + "/mqclient.ini";
    if (struct stat facts{}; !folder.empty() && stat(path.c_str(), &facts) == 0 && S_ISREG(facts.st_mode))
      return path;
  }
  return "";
}

void take_environment(ClientSettings& settings) {
  // Its table comes before the file's channel.
  if (!(environment("MQCCDTURL") + environment("MQCHLLIB") + environment("MQCHLTAB")).empty())
    settings.server.clear();
  for (const auto& [name, value] : {std::pair("MQSERVER", &settings.server),
                                    {"MQCCDTURL", &settings.table_url},
                                    {"MQCHLLIB", &settings.table_folder},
                                    {"MQCHLTAB", &settings.table_file},
                                    {"MQSSLKEYR", &settings.keys.repository},
                                    {"MQKEYRPWD", &settings.keys.password},
                                    {"MQCERTLABL", &settings.keys.label}}) {
    if (std::string given = environment(name); !given.empty()) *value = std::move(given);
  }
  if (const auto seconds = parse_integer(environment("TENACE_RECONNECT_TIMEOUT")))
    settings.timers.timeout_ms = std::clamp<int64_t>(*seconds, 0, INT32_MAX) * 1000;
}

}  // namespace

std::string ClientSettings::table_location() const {
  if (!table_url.empty()) return table_url;
  return (table_folder.empty() ? home_folder() : table_folder) + "/" +
         (table_file.empty() ? "AMQCLCHL.TAB" : table_file);
}

Result<ClientSettings> parse_client_ini(std::string_view text) {
  ClientSettings settings;
  const auto parse = [&]() -> Status {
    TENACE_ASSIGN(const std::vector<IniStanza> stanzas, parse_stanzas(text));
    for (const IniStanza& stanza : stanzas) {
      if (same_ini_word(stanza.name, "PreConnect"))
        return ini_error(stanza.line, "this library runs no exits. Remove the stanza");
      for (const IniSetting& setting : stanza.settings) {
        if (same_ini_word(stanza.name, "CHANNELS")) TENACE_TRY(take_channels_setting(setting, settings));
        if (same_ini_word(stanza.name, "SSL")) take_tls_setting(setting, settings.keys);
      }
    }
    return {};
  };
  const Status parsed = parse();
  if (!parsed.ok()) return Error{MQRC_ENVIRONMENT_ERROR, parsed.error().text};
  return settings;
}

Result<ClientSettings> load_client_settings() {
  Result<ClientSettings> settings = ClientSettings();
  if (const std::string path = find_client_ini(); !path.empty()) {
    const Result<std::string> text = read_whole_file(path == "-" ? "./-" : path, kMaxClientIniBytes);
    if (!text.ok()) return Error{MQRC_ENVIRONMENT_ERROR, text.error().text};
    settings = parse_client_ini(*text);
    if (!settings.ok()) return Error{settings.reason(), path + settings.error().text};
  }
  take_environment(*settings);
  return settings;
}

}  // namespace tenace
