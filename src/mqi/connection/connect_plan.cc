#include "mqi/connection/connect_plan.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/environment.h"
#include "base/home.h"
#include "base/text.h"
#include "mqi/arguments/caller_memory.h"
#include "mqi/call_result.h"
#include "mqi/connection/channel_table.h"

namespace tenace {
namespace {

enum class Binding : uint8_t { kEither, kLocal, kClient };

Status check_connect_options(int32_t options) {
  constexpr int32_t kExclusiveSets[] = {
      MQCNO_HANDLE_SHARE_NONE | MQCNO_HANDLE_SHARE_BLOCK | MQCNO_HANDLE_SHARE_NO_BLOCK,
      MQCNO_FASTPATH_BINDING | MQCNO_SHARED_BINDING | MQCNO_ISOLATED_BINDING,
      MQCNO_LOCAL_BINDING | MQCNO_CLIENT_BINDING,
      MQCNO_RECONNECT | MQCNO_RECONNECT_DISABLED | MQCNO_RECONNECT_Q_MGR,
      MQCNO_ACCOUNTING_MQI_ENABLED | MQCNO_ACCOUNTING_MQI_DISABLED,
      MQCNO_ACCOUNTING_Q_ENABLED | MQCNO_ACCOUNTING_Q_DISABLED,
      MQCNO_ACTIVITY_TRACE_ENABLED | MQCNO_ACTIVITY_TRACE_DISABLED,
      MQCNO_NO_CONV_SHARING | MQCNO_ALL_CONVS_SHARE,
      MQCNO_CD_FOR_OUTPUT_ONLY | MQCNO_USE_CD_SELECTION,
      MQCNO_GENERATE_CONN_TAG,
  };
  int32_t unknown = options;
  for (const int32_t exclusive : kExclusiveSets) {
    if (has_several(options, exclusive)) return Error{MQRC_OPTIONS_ERROR};
    unknown &= ~exclusive;
  }
  return unknown == 0 ? Status() : Error{MQRC_OPTIONS_ERROR};
}

Binding binding_of(int32_t options) {
  if (has_option(options, MQCNO_CLIENT_BINDING)) return Binding::kClient;
  if (has_option(options, MQCNO_LOCAL_BINDING)) return Binding::kLocal;
  const std::string type = to_upper(environment("MQ_CONNECT_TYPE"));
  if (type == "CLIENT") return Binding::kClient;
  return type == "LOCAL" || type == "STANDARD" || type == "FASTPATH" ? Binding::kLocal : Binding::kEither;
}

Result<std::string> load_counted(const void* base, const void* pointer, MQLONG offset, MQLONG length,
                                 size_t most, Reason if_wrong) {
  const auto* start = static_cast<const char*>(locate(base, pointer, offset));
  if (static_cast<size_t>(length) > most || (length > 0 && start == nullptr)) return Error{if_wrong};
  return length == 0 ? std::string() : std::string(start, static_cast<size_t>(length));
}

Result<std::optional<Credentials>> load_credentials(const void* caller) {
  if (caller == nullptr) return std::optional<Credentials>();
  TENACE_ASSIGN(const MQCSP csp, load_structure<MQCSP>(caller));
  if (csp.AuthenticationType == MQCSP_AUTH_NONE) return std::optional<Credentials>();
  if (csp.AuthenticationType == MQCSP_AUTH_ID_TOKEN) {
    const Error wrong{MQRC_CSP_ERROR, "a token has 1 to 8192 bytes, and needs an MQCSP of version 3"};
    const auto token =
        load_counted(caller, csp.TokenPtr, csp.TokenOffset, csp.TokenLength, kMaxTokenBytes, wrong.reason);
    if (!token.ok() || token->empty()) return wrong;
    return std::optional(Credentials{.secret = *token, .type = MQCSP_AUTH_ID_TOKEN});
  }
  if (csp.AuthenticationType != MQCSP_AUTH_USER_ID_AND_PWD) return Error{MQRC_CSP_ERROR};
  Credentials credentials;
  TENACE_ASSIGN(credentials.user, load_counted(caller, csp.CSPUserIdPtr, csp.CSPUserIdOffset,
                                               csp.CSPUserIdLength, kMaxCredentialBytes, MQRC_CSP_ERROR));
  TENACE_ASSIGN(credentials.secret, load_counted(caller, csp.CSPPasswordPtr, csp.CSPPasswordOffset,
                                                 csp.CSPPasswordLength, kMaxCredentialBytes, MQRC_CSP_ERROR));
  return std::optional(std::move(credentials));
}

Result<TlsKeys> load_tls_keys(const void* caller, const TlsKeys& usual) {
  if (caller == nullptr) return usual;
  TENACE_ASSIGN(const MQSCO sco, load_structure<MQSCO>(caller));
  TlsKeys keys{std::string(field_text(sco.KeyRepository))};
  TENACE_ASSIGN(keys.password, load_counted(caller, sco.KeyRepoPasswordPtr, sco.KeyRepoPasswordOffset,
                                            sco.KeyRepoPasswordLength, kMaxCredentialBytes, MQRC_SCO_ERROR));
  keys.label = field_text(sco.CertificateLabel);
  for (const auto member : {&TlsKeys::repository, &TlsKeys::password, &TlsKeys::label}) {
    if ((keys.*member).empty()) keys.*member = usual.*member;
  }
  keys.asks_for_more = usual.asks_for_more || sco.AuthInfoRecCount != 0 ||
                       sco.FipsRequired != MQSSL_FIPS_NO || sco.EncryptionPolicySuiteB[0] > MQ_SUITE_B_NONE;
  return keys;
}

Result<ClientChannel> load_channel(const void* caller) {
  TENACE_ASSIGN(const MQCD cd, load_structure<MQCD>(caller));
  ClientChannel channel;
  channel.name = field_text(cd.ChannelName);
  channel.connection_name = field_text(cd.ConnectionName);
  if (channel.connection_name.empty()) channel.connection_name = field_text(cd.ShortConnectionName);
  channel.max_message_bytes = cd.MaxMsgLength;
  channel.heartbeat_seconds = cd.HeartbeatInterval;
  channel.cipher = field_text(cd.SSLCipherSpec);
  TENACE_ASSIGN(channel.peer_pattern, load_counted(caller, cd.SSLPeerNamePtr, 0, cd.SSLPeerNameLength,
                                                   MQ_SSL_PEER_NAME_LENGTH, MQRC_SSL_PEER_NAME_ERROR));
  channel.peer_pattern = std::string(unpadded(channel.peer_pattern));
  channel.default_reconnect = cd.DefReconnect;
  channel.conversations = cd.SharingConversations;
  channel.compressions.assign(std::begin(cd.MsgCompList), std::end(cd.MsgCompList));
  channel.certificate_label = field_text(cd.CertificateLabel);
  if (channel.name.empty() || channel.connection_name.empty() || cd.HeartbeatInterval < 0 ||
      static_cast<size_t>(cd.MaxMsgLength) > kMaxMessageBytes) {
    return Error{MQRC_CD_ERROR};
  }
  channel.has_exits = !field_text(cd.SecurityExit).empty() || !field_text(cd.SendExit).empty() ||
                      !field_text(cd.ReceiveExit).empty() || cd.SendExitsDefined != 0 ||
                      cd.ReceiveExitsDefined != 0;
  return channel;
}

// One that is merely missing, where no URL names it, leaves the choice to the other ways of connecting.
std::string table_to_use(const ClientSettings& settings, Binding binding) {
  if (!settings.names_table() && binding != Binding::kClient) return "";
  const std::string location = settings.table_location();
  const bool is_url = !settings.table_url.empty() || location.find("://") != std::string::npos;
  return is_url || access(location.c_str(), F_OK) == 0 ? location : "";
}

// From the first source that there is: the MQCNO's channel or table, the settings' channel, their table.
Result<std::vector<ClientChannel>> find_channels(std::string_view name, const MQCNO& cno, const void* caller,
                                                 const ClientSettings& settings) {
  const void* definition = locate(caller, cno.ClientConnPtr, cno.ClientConnOffset);
  if (definition != nullptr && !has_option(cno.Options, MQCNO_CD_FOR_OUTPUT_ONLY)) {
    TENACE_ASSIGN(ClientChannel channel, load_channel(definition));
    return std::vector{std::move(channel)};
  }
  TENACE_ASSIGN(std::string location, load_counted(caller, cno.CCDTUrlPtr, cno.CCDTUrlOffset,
                                                   cno.CCDTUrlLength, kMaxVariableText, MQRC_CCDT_URL_ERROR));
  location = std::string(unpadded(location));
  if (location.empty() && !settings.server.empty()) {
    TENACE_ASSIGN(ClientChannel channel, parse_mqserver(settings.server));
    return std::vector{std::move(channel)};
  }
  if (location.empty()) location = table_to_use(settings, binding_of(cno.Options));
  if (location.empty()) return std::vector<ClientChannel>();
  TENACE_ASSIGN(auto table, load_channel_table(location));
  static const uint64_t kSeed = system_random().next();
  return choose_channels(std::move(table), name, system_random(),
                         kSeed + getpid());  // A child draws for itself.
}

// As in IBM MQ. A token may have expired by the time of a reconnection.
Status check_use_of_token(const ConnectTarget& target) {
  const bool has_token = target.credentials && target.credentials->type == MQCSP_AUTH_ID_TOKEN;
  if (!has_token || reconnect_policy(target) == Reconnect::kNever) return {};
  return Error{MQRC_RECONNECT_INCOMPATIBLE,
               "a connection with a token cannot reconnect by itself; use MQCNO_RECONNECT_DISABLED"};
}

}  // namespace

Result<ConnectPlan> plan_connection(const std::string& queue_manager, const void* options) {
  MQCNO cno = {MQCNO_DEFAULT};
  if (options != nullptr) {
    TENACE_ASSIGN(cno, load_structure<MQCNO>(options));
  }
  TENACE_TRY(check_connect_options(cno.Options));
  const bool is_group = queue_manager.starts_with('*');
  const std::string name = queue_manager.substr(is_group ? 1 : 0);
  if (!name.empty() && !is_object_name(name)) return Error{MQRC_Q_MGR_NAME_ERROR};

  ConnectTarget target{.queue_manager = is_group ? "" : name, .options = cno.Options};
  target.application = field_text(cno.ApplName);
  TENACE_ASSIGN(target.credentials,
                load_credentials(locate(options, cno.SecurityParmsPtr, cno.SecurityParmsOffset)));
  const Binding binding = binding_of(cno.Options);
  TENACE_ASSIGN(const ClientSettings settings,
                binding == Binding::kLocal ? ClientSettings() : load_client_settings());
  TENACE_ASSIGN(target.keys,
                load_tls_keys(locate(options, cno.SSLConfigPtr, cno.SSLConfigOffset), settings.keys));

  ConnectPlan plan{.timers = settings.timers};
  if (has_option(cno.Options, MQCNO_HANDLE_SHARE_BLOCK)) plan.sharing = Sharing::kBlock;
  if (has_option(cno.Options, MQCNO_HANDLE_SHARE_NO_BLOCK)) plan.sharing = Sharing::kNoBlock;
  if (binding != Binding::kLocal) {
    TENACE_ASSIGN(auto channels, find_channels(name, cno, options, settings));
    for (ClientChannel& channel : channels) {
      // An exit may be what secures the channel, so it is never skipped in silence.
      if (channel.has_exits) return Error{MQRC_CLIENT_EXIT_LOAD_ERROR, "client exits are not supported"};
      channel.default_reconnect = settings.default_reconnect.value_or(channel.default_reconnect);
      plan.targets.emplace_back(target).channel = channel;
      TENACE_TRY(check_use_of_token(plan.targets.back()));
    }
  }
  if (plan.targets.size() == 1) {
    const ClientChannel& only = *plan.targets[0].channel;
    plan.destination = only.name + " " + only.connection_name + " ";
  }
  if (!plan.targets.empty()) {
    plan.destination += queue_manager;
    // MQSERVER names one queue manager, and must not hide the local ones.
    if (binding == Binding::kEither && !target.queue_manager.empty() && find_queue_manager(name).ok()) {
      plan.targets.push_back(std::move(target));
    }
  } else if (binding == Binding::kClient || is_group) {
    return Error{MQRC_Q_MGR_NAME_ERROR,
                 "no client channel is defined for that name; set MQSERVER or MQCCDTURL"};
  } else {
    TENACE_ASSIGN(const QueueManagerPaths paths, find_queue_manager(name));
    plan.targets.push_back(std::move(target));
    plan.destination = paths.socket();
  }
  return plan;
}

// A machine that is down says nothing, and must not keep the client from one that is up.
Result<Connected> follow_plan(const ConnectPlan& plan) {
  constexpr int64_t kFirstRoundMs = 1500;  // Enough for TCP to repeat a lost first packet.
  size_t addresses = 0;
  for (const ConnectTarget& target : plan.targets) {
    if (target.channel) addresses += split(target.channel->connection_name, ',').size();
  }
  if (addresses > 1) {
    const int64_t started_ms = system_clock().steady_ms();
    Result<Connected> first = try_each_target(plan, kFirstRoundMs);
    const bool met_silence = system_clock().steady_ms() - started_ms >= kFirstRoundMs;
    if (first.ok() || first.reason() == MQRC_NOT_AUTHORIZED || !met_silence) return first;
  }
  return try_each_target(plan, INT64_MAX);
}

Result<Connected> try_each_target(const ConnectPlan& plan, int64_t reach_ms) {
  Error failure{MQRC_HOST_NOT_AVAILABLE};
  for (const ConnectTarget& target : plan.targets) {
    const bool is_fallback = !target.channel && plan.targets.size() > 1;
    if (is_fallback && failure.reason != MQRC_Q_MGR_NAME_ERROR) break;
    auto link = Link::connect(target, reach_ms);
    if (link.ok()) {
      if (target.channel) (*link)->watch_for_successor(plan.targets);
      return Connected{std::move(*link), &target};
    }
    if (is_fallback || failure.reason == MQRC_HOST_NOT_AVAILABLE || link.reason() == MQRC_NOT_AUTHORIZED)
      failure = link.error();
    if (failure.reason == MQRC_NOT_AUTHORIZED) break;
  }
  return failure;
}

Reconnect reconnect_policy(const ConnectTarget& target) {
  if (!target.channel || has_option(target.options, MQCNO_RECONNECT_DISABLED)) return Reconnect::kNever;
  const int32_t usual = target.channel->default_reconnect;
  if (usual == MQRCN_DISABLED) return Reconnect::kNever;
  if (has_option(target.options, MQCNO_RECONNECT)) return Reconnect::kAnyQueueManager;
  if (has_option(target.options, MQCNO_RECONNECT_Q_MGR) || usual == MQRCN_Q_MGR)
    return Reconnect::kSameQueueManager;
  return usual == MQRCN_YES ? Reconnect::kAnyQueueManager : Reconnect::kNever;
}

}  // namespace tenace
