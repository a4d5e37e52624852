#include <algorithm>
#include <deque>

#include "admin/commands/cluster_displays.h"
#include "admin/commands/object_handlers.h"
#include "admin/definitions.h"
#include "admin/handlers.h"

namespace tenace::admin {
namespace {

using namespace rows;

constexpr Word kReplacing[] = {{"REPLACE", MQRP_YES}, {"NOREPLACE", MQRP_NO}};
constexpr Word kForcing[] = {{"FORCE", MQFC_YES}, {"NOFORCE", MQFC_NO}};
constexpr Word kPurging[] = {{"PURGE", MQPO_YES}, {"NOPURGE", MQPO_NO}};
constexpr Word kChannelTables[] = {{"QMTBL", MQCHTAB_Q_MGR}, {"CLNTTBL", MQCHTAB_CLNTCONN}};
constexpr Word kAnyQueueType[] = {{"ALL", MQQT_ALL},        {"QLOCAL", MQQT_LOCAL},
                                  {"QMODEL", MQQT_MODEL},   {"QALIAS", MQQT_ALIAS},
                                  {"QREMOTE", MQQT_REMOTE}, {"QCLUSTER", MQQT_CLUSTER}};
constexpr Word kAnyTarget[] = {{"ALL", MQOT_ALL}, {"QUEUE", MQOT_Q}, {"TOPIC", MQOT_TOPIC}};
constexpr Word kAnyChannelType[] = {
    {"ALL", MQCHT_ALL},           {"SDR", MQCHT_SENDER},      {"SVR", MQCHT_SERVER},
    {"RCVR", MQCHT_RECEIVER},     {"RQSTR", MQCHT_REQUESTER}, {"SVRCONN", MQCHT_SVRCONN},
    {"CLNTCONN", MQCHT_CLNTCONN}, {"CLUSSDR", MQCHT_CLUSSDR}, {"CLUSRCVR", MQCHT_CLUSRCVR},
    {"AMQP", MQCHT_AMQP},         {"MQTT", MQCHT_MQTT}};
constexpr Word kAnyTransport[] = {{"ALL", MQXPT_ALL},
                                  {"TCP", MQXPT_TCP},
                                  {"LU62", MQXPT_LU62},
                                  {"NETBIOS", MQXPT_NETBIOS},
                                  {"SPX", MQXPT_SPX}};
constexpr Word kAnyTopicType[] = {{"ALL", MQTOPT_ALL}, {"LOCAL", MQTOPT_LOCAL}, {"CLUSTER", MQTOPT_CLUSTER}};
constexpr Word kAnyDurability[] = {
    {"ALL", MQSUB_DURABLE_ALL}, {"YES", MQSUB_DURABLE_YES}, {"NO", MQSUB_DURABLE_NO}};
constexpr Word kAnySubscription[] = {{"ALL", MQSUBTYPE_ALL},
                                     {"USER", MQSUBTYPE_USER},
                                     {"ADMIN", MQSUBTYPE_ADMIN},
                                     {"API", MQSUBTYPE_API},
                                     {"PROXY", MQSUBTYPE_PROXY}};
constexpr Word kAnyAuthenticationType[] = {{"ALL", MQAIT_ALL},
                                           {"IDPWOS", MQAIT_IDPW_OS},
                                           {"IDPWLDAP", MQAIT_IDPW_LDAP},
                                           {"CRLLDAP", MQAIT_CRL_LDAP},
                                           {"OCSP", MQAIT_OCSP}};
constexpr Word kClusterInformation[] = {{"CLUSINFO", 1}, {"", 0}};
constexpr Word kPolicyActions[] = {{"REPLACE", MQACT_REPLACE}};

constexpr Row kReplaceOption = flag("REPLACE", MQIACF_REPLACE, kAny, kReplacing, MQRP_NO);
constexpr Row kForceOptions[] = {flag("FORCE", MQIACF_FORCE, kAny, kForcing, MQFC_NO)};
constexpr Row kPolicyOptions[] = {choice("ACTION", MQIACF_ACTION, kAny, kPolicyActions)};

constexpr Row kDeleteOptions[] = {
    bytes("SUBID", MQBACF_SUB_ID, kSub, MQ_CORREL_ID_LENGTH),
    kIgnoreState,
    flag("PURGE", MQIACF_PURGE, kQlocal, kPurging, MQPO_NO),
    choice("AUTHREC", MQIACF_REMOVE_AUTHREC, kQueues | kTopic, kNoYes),
    choice("CHLTABLE", MQIACH_CHANNEL_TABLE, kChannels, kChannelTables),
};

constexpr Row kDisplayOptions[] = {
    choice("TYPE", MQIA_Q_TYPE, kQueues, kAnyQueueType),
    choice("TARGTYPE", MQIA_BASE_TYPE, kQalias, kAnyTarget),
    text("CLUSTER", MQCA_CLUSTER_NAME, kQueues | kTopic, MQ_CLUSTER_NAME_LENGTH),
    text("CLUSNL", MQCA_CLUSTER_NAMELIST, kQueues, MQ_NAMELIST_NAME_LENGTH),
    flag("CLUSINFO", MQIACF_CLUSTER_INFO, kQueues | kTopic, kClusterInformation, 0).with(&Attribute::max, 1),
    choice("CHLTYPE", MQIACH_CHANNEL_TYPE, kChannels, kAnyChannelType),
    choice("TYPE", MQIACH_CHANNEL_TYPE, kChannels, kAnyChannelType),
    choice("TRPTYPE", MQIACH_XMIT_PROTOCOL_TYPE, kListener, kAnyTransport),
    choice("TYPE", MQIA_TOPIC_TYPE, kTopic, kAnyTopicType),
    choice("DURABLE", MQIACF_DURABLE_SUBSCRIPTION, kSub, kAnyDurability),
    choice("SUBTYPE", MQIACF_SUB_TYPE, kSub, kAnySubscription),
    bytes("SUBID", MQBACF_SUB_ID, kSub, MQ_CORREL_ID_LENGTH),
    choice("AUTHTYPE", MQIA_AUTH_INFO_TYPE, kAuthinfos, kAnyAuthenticationType),
};

// The PCF commands and parameters of one type of object.
struct PcfNames {
  int32_t create, change, copy, remove, inquire;
  Selector name, from, to, requested;
  int32_t inquire_names = MQCMD_NONE;
  Selector names = 0, subtypes = 0;
};

struct Family {
  std::string_view noun;
  Kinds kinds;
  std::string_view label;
  std::string_view created, changed, deleted, details;  // Message ids.
  PcfNames pcf;
};

constexpr Family kFamilies[] = {
    {"QUEUE",
     kQueues,
     "queue",
     "AMQ8006I",
     "AMQ8008I",
     "AMQ8007I",
     "AMQ8409I",
     {MQCMD_CREATE_Q, MQCMD_CHANGE_Q, MQCMD_COPY_Q, MQCMD_DELETE_Q, MQCMD_INQUIRE_Q, MQCA_Q_NAME,
      MQCACF_FROM_Q_NAME, MQCACF_TO_Q_NAME, MQIACF_Q_ATTRS, MQCMD_INQUIRE_Q_NAMES, MQCACF_Q_NAMES,
      MQIACF_Q_TYPES}},
    {"CHANNEL",
     kChannels,
     "channel",
     "AMQ8014I",
     "AMQ8016I",
     "AMQ8015I",
     "AMQ8414I",
     {MQCMD_CREATE_CHANNEL, MQCMD_CHANGE_CHANNEL, MQCMD_COPY_CHANNEL, MQCMD_DELETE_CHANNEL,
      MQCMD_INQUIRE_CHANNEL, MQCACH_CHANNEL_NAME, MQCACF_FROM_CHANNEL_NAME, MQCACF_TO_CHANNEL_NAME,
      MQIACF_CHANNEL_ATTRS, MQCMD_INQUIRE_CHANNEL_NAMES, MQCACH_CHANNEL_NAMES, MQIACH_CHANNEL_TYPES}},
    {"LISTENER",
     kListener,
     "listener",
     "AMQ8626I",
     "AMQ8623I",
     "AMQ8628I",
     "AMQ8630I",
     {MQCMD_CREATE_LISTENER, MQCMD_CHANGE_LISTENER, MQCMD_COPY_LISTENER, MQCMD_DELETE_LISTENER,
      MQCMD_INQUIRE_LISTENER, MQCACH_LISTENER_NAME, MQCACF_FROM_LISTENER_NAME, MQCACF_TO_LISTENER_NAME,
      MQIACF_LISTENER_ATTRS}},
    {"TOPIC",
     kTopic,
     "topic",
     "AMQ8690I",
     "AMQ8691I",
     "AMQ8692I",
     "AMQ8633I",
     {MQCMD_CREATE_TOPIC, MQCMD_CHANGE_TOPIC, MQCMD_COPY_TOPIC, MQCMD_DELETE_TOPIC, MQCMD_INQUIRE_TOPIC,
      MQCA_TOPIC_NAME, MQCACF_FROM_TOPIC_NAME, MQCACF_TO_TOPIC_NAME, MQIACF_TOPIC_ATTRS,
      MQCMD_INQUIRE_TOPIC_NAMES, MQCACF_TOPIC_NAMES}},
    {"SUB",
     kSub,
     "subscription",
     "AMQ8094I",
     "AMQ8098I",
     "AMQ8097I",
     "AMQ8096I",
     {MQCMD_CREATE_SUBSCRIPTION, MQCMD_CHANGE_SUBSCRIPTION, MQCMD_COPY_SUBSCRIPTION,
      MQCMD_DELETE_SUBSCRIPTION, MQCMD_INQUIRE_SUBSCRIPTION, MQCACF_SUB_NAME, MQCACF_FROM_SUB_NAME,
      MQCACF_TO_SUB_NAME, MQIACF_SUB_ATTRS}},
    {"NAMELIST",
     kNamelist,
     "namelist",
     "AMQ8552I",
     "AMQ8551I",
     "AMQ8553I",
     "AMQ8550I",
     {MQCMD_CREATE_NAMELIST, MQCMD_CHANGE_NAMELIST, MQCMD_COPY_NAMELIST, MQCMD_DELETE_NAMELIST,
      MQCMD_INQUIRE_NAMELIST, MQCA_NAMELIST_NAME, MQCACF_FROM_NAMELIST_NAME, MQCACF_TO_NAMELIST_NAME,
      MQIACF_NAMELIST_ATTRS, MQCMD_INQUIRE_NAMELIST_NAMES, MQCACF_NAMELIST_NAMES}},
    {"PROCESS",
     kProcess,
     "process",
     "AMQ8010I",
     "AMQ8012I",
     "AMQ8011I",
     "AMQ8407I",
     {MQCMD_CREATE_PROCESS, MQCMD_CHANGE_PROCESS, MQCMD_COPY_PROCESS, MQCMD_DELETE_PROCESS,
      MQCMD_INQUIRE_PROCESS, MQCA_PROCESS_NAME, MQCACF_FROM_PROCESS_NAME, MQCACF_TO_PROCESS_NAME,
      MQIACF_PROCESS_ATTRS, MQCMD_INQUIRE_PROCESS_NAMES, MQCACF_PROCESS_NAMES}},
    {"SERVICE",
     kService,
     "service",
     "AMQ8625I",
     "AMQ8624I",
     "AMQ8627I",
     "AMQ8629I",
     {MQCMD_CREATE_SERVICE, MQCMD_CHANGE_SERVICE, MQCMD_COPY_SERVICE, MQCMD_DELETE_SERVICE,
      MQCMD_INQUIRE_SERVICE, MQCA_SERVICE_NAME, MQCACF_FROM_SERVICE_NAME, MQCACF_TO_SERVICE_NAME,
      MQIACF_SERVICE_ATTRS}},
    {"AUTHINFO",
     kAuthinfos,
     "authentication information",
     "AMQ8563I",
     "AMQ8567I",
     "AMQ8564I",
     "AMQ8566I",
     {MQCMD_CREATE_AUTH_INFO, MQCMD_CHANGE_AUTH_INFO, MQCMD_COPY_AUTH_INFO, MQCMD_DELETE_AUTH_INFO,
      MQCMD_INQUIRE_AUTH_INFO, MQCA_AUTH_INFO_NAME, MQCACF_FROM_AUTH_INFO_NAME, MQCACF_TO_AUTH_INFO_NAME,
      MQIACF_AUTH_INFO_ATTRS, MQCMD_INQUIRE_AUTH_INFO_NAMES, MQCACF_AUTH_INFO_NAMES, MQIACH_AUTH_INFO_TYPES}},
    {"COMMINFO",
     kComminfo,
     "communication information",
     "AMQ8858I",
     "AMQ8860I",
     "AMQ8859I",
     "AMQ8861I",
     {MQCMD_CREATE_COMM_INFO, MQCMD_CHANGE_COMM_INFO, MQCMD_COPY_COMM_INFO, MQCMD_DELETE_COMM_INFO,
      MQCMD_INQUIRE_COMM_INFO, MQCA_COMM_INFO_NAME, MQCACF_FROM_COMM_INFO_NAME, MQCACF_TO_COMM_INFO_NAME,
      MQIACF_COMM_INFO_ATTRS}},
};

// Holds rows that are put together at run time for as long as the command table points to them.
std::span<const Row> keep_rows(std::vector<Row> options) {
  static std::deque<std::vector<Row>> kept;
  return kept.emplace_back(std::move(options));
}

std::span<const Row> options_for(Kinds of, std::span<const Row> candidates) {
  std::vector<Row> options;
  std::ranges::copy_if(candidates, std::back_inserter(options),
                       [&](const Row& row) { return (row.kinds & of) != 0; });
  return keep_rows(std::move(options));
}

std::vector<const Attribute*> fields_of(Kinds of) {
  std::vector<const Attribute*> fields;
  for (const Kind& kind : all_kinds()) {
    if ((kind.bit & of) == 0) continue;
    for (const Attribute* attribute : attributes_of(kind)) {
      if (std::ranges::count(fields, attribute->selector, &Attribute::selector) == 0)
        fields.push_back(attribute);
    }
  }
  return fields;
}

// DEFINE, ALTER, DELETE and DISPLAY, in that order.
std::vector<CommandSpec> basic_commands(const Family& family, std::string_view noun, Kinds of) {
  const auto spec = [&](std::string_view verb, int32_t pcf_command, Note success,
                        decltype(CommandSpec::run) run) {
    return CommandSpec{.verb = verb,
                       .noun = noun,
                       .kinds = of,
                       .pcf_command = of == family.kinds ? pcf_command : MQCMD_NONE,
                       .pcf_name = family.pcf.name,
                       .success = std::move(success),
                       .run = run};
  };
  const std::string label(family.label);
  const std::string title = to_upper(label.substr(0, 1)) + label.substr(1);

  CommandSpec define =
      spec("DEFINE", family.pcf.create, {family.created, title + " created."}, define_object);
  define.sets_attributes = true;
  const int32_t name_width = fields_of(of).front()->max;
  define.options = keep_rows({kReplaceOption, text(kLikeKeyword, family.pcf.from, kAny, name_width)});

  CommandSpec alter = spec("ALTER", family.pcf.change, {family.changed, title + " changed."}, alter_object);
  alter.sets_attributes = true;
  if ((of & kQueues) != 0) alter.options = kForceOptions;

  CommandSpec remove =
      spec("DELETE", family.pcf.remove, {family.deleted, title + " deleted."}, delete_object);
  remove.options = options_for(of, kDeleteOptions);
  if (of == kSub) remove.name_rule = NameRule::kOptional;

  CommandSpec display =
      spec("DISPLAY", family.pcf.inquire, {family.details, "Display " + title + " details."}, nullptr);
  display.scan = display_objects;
  display.name_rule = of == kSub ? NameRule::kOptional : NameRule::kGeneric;  // SUBID can stand for the name.
  display.options = display_options_for(of);
  display.fields = fields_of(of);
  if (of == kQueues || of == kTopic)
    std::ranges::copy(cluster_fields(of), std::back_inserter(display.fields));
  display.pcf_requested = family.pcf.requested;
  return {define, alter, remove, display};
}

void add_family(std::vector<CommandSpec>& table, const Family& family) {
  std::vector<CommandSpec> basics = basic_commands(family, family.noun, family.kinds);
  CommandSpec copy = basics.front();
  copy.verb = "";
  copy.pcf_command = family.pcf.copy;
  copy.pcf_name = family.pcf.to;
  table.push_back(std::move(copy));

  if (family.pcf.inquire_names != MQCMD_NONE) {
    CommandSpec names = basics.back();
    names.verb = "";
    names.pcf_command = family.pcf.inquire_names;
    names.fields =
        fields_from(keep_rows({text("", family.pcf.names, kAny, names.fields.front()->max).list_of(0),
                               count("", family.pcf.subtypes).list_of(0)}));
    names.scan = list_object_names;
    table.push_back(std::move(names));
  }

  // MQSC changes a queue only under the noun of its type.
  for (CommandSpec& spec : basics) {
    if (family.kinds == kQueues && spec.verb != "DISPLAY") spec.verb = "";
    table.push_back(std::move(spec));
  }
  for (const Kind& kind : all_kinds()) {
    if (family.kinds != kQueues || kind.type != ObjectType::kQueue) continue;
    for (CommandSpec& spec : basic_commands(family, kind.noun, kind.bit)) table.push_back(std::move(spec));
  }
}

void add_policy_commands(std::vector<CommandSpec>& table) {
  const Family family{
      "POLICY",
      kPolicy,
      "protection policy",
      "AMQ9084I",
      "",
      "AMQ9088I",
      "AMQ9086I",
      {MQCMD_SET_PROT_POLICY, 0, 0, MQCMD_DELETE_PROT_POLICY, MQCMD_INQUIRE_PROT_POLICY, MQCA_POLICY_NAME}};
  for (CommandSpec& spec : basic_commands(family, family.noun, family.kinds)) {
    if (spec.verb == "DEFINE") {
      spec.verb = "SET";
      spec.options = kPolicyOptions;
    }
    if (spec.verb != "ALTER") table.push_back(std::move(spec));
  }
}

}  // namespace

std::span<const Row> display_options_for(Kinds of) { return options_for(of, kDisplayOptions); }

void add_object_commands(std::vector<CommandSpec>& table) {
  for (const Family& family : kFamilies) add_family(table, family);
  add_policy_commands(table);
  table.push_back({.verb = "CLEAR",
                   .noun = "QLOCAL",
                   .kinds = kQlocal,
                   .pcf_command = MQCMD_CLEAR_Q,
                   .pcf_name = MQCA_Q_NAME,
                   .success = {"AMQ8022I", "Queue cleared."},
                   .run = clear_queue});
  table.push_back({.verb = "ALTER",
                   .noun = "QMGR",
                   .name_rule = NameRule::kNone,
                   .kinds = kQmgr,
                   .sets_attributes = true,
                   .options = kForceOptions,
                   .pcf_command = MQCMD_CHANGE_Q_MGR,
                   .success = {"AMQ8005I", "Queue manager changed."},
                   .run = alter_object});
  table.push_back({.verb = "DISPLAY",
                   .noun = "QMGR",
                   .name_rule = NameRule::kNone,
                   .kinds = kQmgr,
                   .fields = fields_of(kQmgr),
                   .pcf_command = MQCMD_INQUIRE_Q_MGR,
                   .pcf_requested = MQIACF_Q_MGR_ATTRS,
                   .success = {"AMQ8408I", "Display Queue Manager details."},
                   .scan = display_objects});
}

}  // namespace tenace::admin
