#include "server/node/qm_ini.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include <fmt/core.h>

#include "admin/mqsc/script_text.h"
#include "base/peer_name.h"
#include "base/text.h"
#include "net/cipher_spec.h"
#include "server/runtime/plain_files.h"

namespace tenace {
namespace {

static_assert(kMaxIniLineBytes < admin::kMaxScriptLineBytes);

constexpr char kLocalStanza[] = "NativeHALocalInstance";
constexpr char kIssuerStanza[] = "JWKS";
constexpr char kMemberStanza[] = "NativeHAInstance";

// Ignoring one of these would let in what its author meant to keep out.
constexpr std::string_view kRestrictingIniKeys[] = {"AllowedCipherSpecs", "MinimumRSAKeySize",
                                                    "CDPCheckExtensions"};
constexpr std::string_view kIdleLocalKeys[] = {"CertificateLabel", "InitialKeyFile", "GroupName",
                                               "QuorumConnectivityTimeout", "CompressionThreshold"};

constexpr std::pair<std::string_view, std::string TokenIssuer::*> kIssuerFields[] = {
    {"IssuerName", &TokenIssuer::name},
    {"KeyFile", &TokenIssuer::key_file},
    {"Audience", &TokenIssuer::audience},
    {"UserClaim", &TokenIssuer::user_claim}};

bool is_among(std::string_view word, const auto& words) {
  return std::ranges::any_of(words, [&](std::string_view other) { return same_ini_word(word, other); });
}

Result<std::vector<IniStanza>> decode_stanzas(std::string_view bytes) {
  std::string text;
  admin::LineDecoder decoder([&](std::string_view line, bool) { text.append(line).push_back('\n'); });
  decoder.feed(bytes);
  decoder.finish();
  return parse_stanzas(text);
}

Result<std::string> instance_name_in(const IniSetting& setting) {
  if (is_instance_name(setting.value)) return setting.value;
  return ini_error(
      setting.line,
      "'" + setting.value + "' is not an instance name: use 1 to 48 characters from A-Z a-z 0-9 . _ - / %");
}

Result<int64_t> milliseconds_in(const IniSetting& setting, int64_t least, int64_t most) {
  const std::optional<int64_t> number = parse_integer(setting.value);
  if (number && *number >= least && *number <= most) return *number;
  return ini_error(setting.line,
                   fmt::format("{} takes milliseconds, from {} to {}", setting.key, least, most));
}

class SettingsBuilder {
 public:
  // An error starts with `origin`.
  Status add_file(std::string_view text, const std::string& origin) {
    origin_ = origin;
    const auto stanzas = decode_stanzas(text);
    return from_origin(stanzas.ok() ? take_all(*stanzas) : stanzas.status());
  }

  const AutoSettings& automatic() const { return automatic_; }

  Result<QmIni> finish(const std::string& origin) {
    origin_ = origin;
    if (grouped_) TENACE_TRY(from_origin(complete()));
    return QmIni{grouped_ ? std::optional(group_) : std::nullopt, warnings_, issuers_, automatic_};
  }

 private:
  Status from_origin(const Status& status) const {
    return status.ok() ? status : Error{status.reason(), origin_ + status.error().text};
  }

  Status take_all(const std::vector<IniStanza>& stanzas) {
    for (const IniStanza& stanza : stanzas) {
      TENACE_ASSIGN(const bool is_automatic, automatic_.take(stanza));
      if (is_automatic) continue;
      if (same_ini_word(stanza.name, kLocalStanza)) {
        for (const IniSetting& setting : stanza.settings) TENACE_TRY(take_local(setting));
      } else if (same_ini_word(stanza.name, kMemberStanza)) {
        TENACE_TRY(take_member(stanza));
      } else {
        TENACE_TRY(same_ini_word(stanza.name, kIssuerStanza) ? take_issuer(stanza) : pass_over(stanza));
        continue;
      }
      grouped_ = true;
    }
    return {};
  }

  Status pass_over(const IniStanza& stanza) {
    if (to_upper(stanza.name).starts_with("NATIVE")) {
      return ini_error(stanza.line,
                       fmt::format("Tenace has no stanza {}. It has {} and {}, and no replication "
                                   "between groups",
                                   stanza.name, kLocalStanza, kMemberStanza));
    }
    for (const IniSetting& setting : stanza.settings) {
      if (!is_among(setting.key, kRestrictingIniKeys)) continue;
      return ini_error(setting.line,
                       "Tenace cannot enforce " + setting.key + ". To run without it, remove the line");
    }
    warn(stanza.line, "the stanza " + stanza.name);
    return {};
  }

  void warn(size_t line, const std::string& what) {
    warnings_.push_back(origin_ + ini_error(line, what + " has no effect").text);
  }

  Status take_local(const IniSetting& setting) {
    const auto is = [&](std::string_view key) { return same_ini_word(setting.key, key); };
    if (is("Name")) {
      if (!group_.instance.empty() && group_.instance != setting.value)
        return ini_error(setting.line, "this instance is already named " + group_.instance);
      TENACE_ASSIGN(group_.instance, instance_name_in(setting));
    } else if (is("LocalAddress")) {
      local_address_ = setting;
    } else if (is("KeyRepository")) {
      group_.key_repository = setting.value;
    } else if (is("KeyRepositoryPassword")) {
      group_.key_password = setting.value;
    } else if (is("CipherSpec")) {
      if (const auto ciphers = cipher_lists(setting.value); !ciphers.ok())
        return ini_error(setting.line, ciphers.error().text);
      group_.cipher_spec = setting.value;
      cipher_line_ = setting.line;
    } else if (is("HeartbeatInterval")) {
      TENACE_ASSIGN(group_.heartbeat_ms, milliseconds_in(setting, 20, 60'000));
    } else if (is("HeartbeatTimeout")) {
      TENACE_ASSIGN(timeout_ms_, milliseconds_in(setting, 200, 120'000));
    } else if (is("RetryInterval")) {
      TENACE_ASSIGN(group_.retry_ms, milliseconds_in(setting, 20, 120'000));
    } else if (is_among(setting.key, kIdleLocalKeys) ||
               (is("GroupRole") && same_ini_word(setting.value, "Live")) ||
               (is("SSLFipsRequired") && same_ini_word(setting.value, "No"))) {
      warn(setting.line, setting.key);
    } else {
      return ini_error(
          setting.line,
          fmt::format("{} has no setting '{}'. It takes Name, LocalAddress, KeyRepository, "
                      "KeyRepositoryPassword, CipherSpec, HeartbeatInterval, HeartbeatTimeout and "
                      "RetryInterval",
                      kLocalStanza, setting.key));
    }
    return {};
  }

  Status take_member(const IniStanza& stanza) {
    MemberSettings member;
    for (const IniSetting& setting : stanza.settings) {
      const auto is = [&](std::string_view key) { return same_ini_word(setting.key, key); };
      if (is("Name") && member.name.empty()) {
        TENACE_ASSIGN(member.name, instance_name_in(setting));
      } else if (is("ReplicationAddress") && member.address.host.empty()) {
        const Result<Endpoint> address = parse_replication_address(setting.value);
        if (!address.ok()) return ini_error(setting.line, address.error().text);
        member.address = *address;
      } else if (is("PeerName") && member.peer_name.empty()) {
        if (const Status valid = check_peer_pattern(setting.value); !valid.ok())
          return ini_error(setting.line, valid.error().text);
        member.peer_name = setting.value;
      } else {
        return ini_error(setting.line,
                         fmt::format("'{}' does not belong here. Each {} stanza takes one Name, "
                                     "ReplicationAddress and PeerName",
                                     setting.key, kMemberStanza));
      }
    }
    if (member.name.empty() || member.address.host.empty())
      return ini_error(stanza.line, "the stanza needs a Name and a ReplicationAddress");
    for (const MemberSettings& other : group_.members) {
      if (other.name != member.name && other.address != member.address) continue;
      return ini_error(stanza.line, fmt::format("this repeats the name or the address of {}, at {}",
                                                other.name, other.address.text()));
    }
    if (group_.members.size() == 5) return ini_error(stanza.line, "a group has three or five members");
    group_.members.push_back(std::move(member));
    return {};
  }

  Status take_issuer(const IniStanza& stanza) {
    TokenIssuer issuer;
    bool has_endpoint = false;
    for (const IniSetting& setting : stanza.settings) {
      const auto* field = std::ranges::find_if(
          kIssuerFields, [&](const auto& each) { return same_ini_word(setting.key, each.first); });
      if (same_ini_word(setting.key, "Endpoint")) {
        has_endpoint = true;
        warn(setting.line, "Tenace fetches no keys, so save them and name the file in KeyFile. Endpoint");
      } else if (field == std::end(kIssuerFields) || setting.value.empty()) {
        return ini_error(
            setting.line,
            fmt::format("'{}={}' does not belong here. {} takes IssuerName, KeyFile, Audience and "
                        "UserClaim, each with a value",
                        setting.key, setting.value, kIssuerStanza));
      } else {
        issuer.*field->second = setting.value;
      }
    }
    if (has_endpoint && issuer.key_file.empty()) return {};  // IBM's file as it is still starts.
    if (issuer.name.empty() || issuer.key_file.empty())
      return ini_error(stanza.line, "the stanza needs an IssuerName and a KeyFile");
    if (std::ranges::count(issuers_, issuer.name, &TokenIssuer::name) > 0)
      return ini_error(stanza.line, "another stanza has this IssuerName. Put all its keys in one file");
    issuers_.push_back(std::move(issuer));
    return {};
  }

  Status complete() {
    if (group_.instance.empty())
      return ini_error(0, fmt::format("{} must give this instance's Name", kLocalStanza));
    if (group_.members.size() != 3 && group_.members.size() != 5) {
      return ini_error(0,
                       fmt::format("a group has three or five members, and this names {}. For each, this one "
                                   "too, add a stanza '{}:' with Name= and ReplicationAddress=host({})",
                                   group_.members.size(), kMemberStanza, kDefaultReplicationPort));
    }
    std::ranges::sort(group_.members, {}, &MemberSettings::name);
    if (group_.find(group_.instance) == nullptr)
      return ini_error(
          0, fmt::format("no {} stanza has this instance's name, {}", kMemberStanza, group_.instance));
    group_.heartbeat_timeout_ms =
        timeout_ms_.value_or(std::max(group_.heartbeat_timeout_ms, 2 * group_.heartbeat_ms));
    if (group_.heartbeat_timeout_ms < 2 * group_.heartbeat_ms)
      return ini_error(0, "HeartbeatTimeout must be at least twice HeartbeatInterval");
    TENACE_TRY(choose_local_address());
    return group_.key_repository.empty() ? check_plain_links() : Status();
  }

  // LocalAddress is "[host][(port)]".
  Status choose_local_address() {
    Endpoint& local = group_.local_address = group_.find(group_.instance)->address;
    if (!is_loopback_host(local.host)) local.host.clear();
    if (!local_address_ || local_address_->value.empty()) return {};
    const std::string& text = local_address_->value;
    const bool has_host = !text.starts_with('(');
    const Result<Endpoint> given = parse_replication_address(has_host ? text : "any" + text);
    if (!given.ok()) return ini_error(local_address_->line, "LocalAddress takes host, (port) or host(port)");
    if (has_host) local.host = given->host;
    if (text.ends_with(')')) local.port = given->port;
    return {};
  }

  Status check_plain_links() const {
    if (cipher_line_ != 0) return ini_error(cipher_line_, "CipherSpec needs a KeyRepository");
    std::vector<Endpoint> addresses;
    for (const MemberSettings& member : group_.members) addresses.push_back(member.address);
    addresses.push_back(group_.local_address);
    for (const Endpoint& address : addresses) {
      if (is_loopback_host(address.host)) continue;
      return ini_error(0, fmt::format("{} is not a loopback address, so the links need TLS. Under {}, set "
                                      "KeyRepository to this instance's key and certificates",
                                      address.text(), kLocalStanza));
    }
    return {};
  }

  std::string origin_;
  bool grouped_ = false;
  AutoSettings automatic_;
  GroupSettings group_;
  TokenIssuers issuers_;
  std::vector<std::string> warnings_;
  std::optional<IniSetting> local_address_;
  std::optional<int64_t> timeout_ms_;
  size_t cipher_line_ = 0;
};

}  // namespace

const MemberSettings* GroupSettings::find(std::string_view name) const {
  const auto found = std::ranges::find(members, name, &MemberSettings::name);
  return found == members.end() ? nullptr : &*found;
}

std::vector<std::string> GroupSettings::names() const {
  std::vector<std::string> all;
  for (const MemberSettings& member : members) all.push_back(member.name);
  return all;
}

std::string qm_ini_path(const QueueManagerPaths& paths) { return paths.folder + "/qm.ini"; }

Result<QmIni> parse_qm_ini(std::string_view text, const std::string& origin) {
  SettingsBuilder builder;
  TENACE_TRY(builder.add_file(text, origin));
  return builder.finish(origin);
}

Result<QmIni> read_qm_ini(const QueueManagerPaths& paths) {
  const std::string path = qm_ini_path(paths);
  if (access(path.c_str(), F_OK) != 0 && errno == ENOENT) return QmIni{};
  TENACE_ASSIGN(const std::string text, read_plain_file(path, kMaxIniBytes));
  const auto anchor = [&](std::string& file) {
    if (!file.empty() && !file.starts_with('/')) file.insert(0, paths.folder + "/");
  };
  SettingsBuilder builder;
  TENACE_TRY(builder.add_file(text, path));
  if (std::string more = builder.automatic().ini_path; !more.empty()) {
    anchor(more);
    for (const std::string& file : files_at(more, ".ini")) {
      TENACE_ASSIGN(const std::string its_text, read_plain_file(file, kMaxIniBytes));
      TENACE_TRY(builder.add_file(its_text, file));
    }
  }
  TENACE_ASSIGN(QmIni ini, builder.finish(path));
  anchor(ini.automatic.mqsc_path);
  if (ini.group) anchor(ini.group->key_repository);
  for (TokenIssuer& issuer : ini.token_issuers) anchor(issuer.key_file);
  return ini;
}

std::string configured_instance(const QueueManagerPaths& paths) {
  const Result<std::string> text = read_plain_file(qm_ini_path(paths), kMaxIniBytes);
  const auto stanzas = text.ok() ? decode_stanzas(*text) : text.error();
  if (!stanzas.ok()) return "";
  for (const IniStanza& stanza : *stanzas) {
    for (const IniSetting& setting : stanza.settings) {
      if (same_ini_word(stanza.name, kLocalStanza) && same_ini_word(setting.key, "Name"))
        return setting.value;
    }
  }
  return "";
}

bool is_instance_name(std::string_view name) {
  std::string plain(name);
  std::ranges::replace(plain, '-', '_');
  return is_object_name(plain, MQ_NHA_INSTANCE_NAME_LENGTH);
}

Result<Endpoint> parse_replication_address(std::string_view text) {
  const auto parsed = parse_connection_name(text);
  // One colon is "host:port", which would otherwise fail much later, as an unknown host.
  if (!parsed.ok() || parsed->size() != 1 || std::ranges::count(text, ':') == 1 || printable(text) != text ||
      text.find_first_of("\"'") != std::string_view::npos) {
    return Error{MQRC_OPTIONS_ERROR, fmt::format("'{}' is not an address: write host(port), such as mq1({})",
                                                 printable(text), kDefaultReplicationPort)};
  }
  return Endpoint{parsed->front().host,
                  trim(text).ends_with(')') ? parsed->front().port : kDefaultReplicationPort};
}

std::string local_instance_stanza(const std::string& instance) {
  return fmt::format("{}:\n   Name={}\n", kLocalStanza, instance);
}

std::string member_stanza(const std::string& name, const Endpoint& address) {
  return fmt::format("{}:\n   Name={}\n   ReplicationAddress={}\n", kMemberStanza, name, address.text());
}

}  // namespace tenace
