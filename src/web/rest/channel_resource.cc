// The channel resource of version 1 of IBM's API. Like IBM's, it only reads, and has only message channels.
#include <algorithm>

#include "web/handlers.h"
#include "web/rest/json_command.h"
#include "web/rest/resource.h"

namespace tenace::web {
namespace {

constexpr std::string_view kFastIsTrue = "FAST=true NORMAL=false";
constexpr ResourceField kChannelType{
    "type", "chltype",
    "SDR=sender SVR=server RCVR=receiver RQSTR=requester CLUSSDR=clusterSender CLUSRCVR=clusterReceiver"};

// They are always there, under the name of the type.
constexpr ResourceField kChannelEndFields[] = {
    {"connection", "conname", "", ResourceField::kEndpoints},
    {"transmissionQueueName", "xmitq"},
    {"clusterName", "cluster"},
    {"clusterNamelist", "clusnl"},
};
constexpr ResourceField kChannelFields[] = {
    {"batch.dataLimit", "batchlim"},
    {"batch.messageLimit", "batchsz"},
    {"batch.nonPersistentMessageSpeedFast", "npmspeed", kFastIsTrue},
    {"batch.preCommitHeartbeat", "batchhb"},
    {"batch.timeExtend", "batchint"},
    {"clusterRouting.networkPriority", "netprty"},
    {"clusterRouting.workloadPriority", "clwlprty"},
    {"clusterRouting.workloadRank", "clwlrank"},
    {"clusterRouting.workloadWeight", "clwlwght"},
    {"compression.header", "comphdr", "", ResourceField::kWords},
    {"compression.message", "compmsg", "", ResourceField::kWords},
    {"connectionManagement.disconnectInterval", "discint"},
    {"connectionManagement.heartbeatInterval", "hbint"},
    {"connectionManagement.keepAliveInterval", "kaint", "AUTO=auto"},
    {"connectionManagement.localAddress", "locladdr", "", ResourceField::kEndpoints},
    {"dataCollection.monitoring", "monchl", kMonitoringSpelling},
    {"dataCollection.statistics", "statchl", kMonitoringSpelling},
    {"extended.channelAgentType", "mcatype", "", ResourceField::kWords},
    {"extended.messagePropertyControl", "propctl", "COMPAT=compatible NONE=none ALL=all"},
    {"extended.senderDataConversion", "convert", kYesIsTrue},
    {"extended.sequenceNumberWrap", "seqwrap"},
    {"failedDelivery.retry.count", "mrrty"},
    {"failedDelivery.retry.interval", "mrtmr"},
    {"failedDelivery.useDeadLetterQueue", "usedlq", kYesIsTrue},
    {"general.description", "descr"},
    {"general.maximumMessageLength", "maxmsgl"},
    {"receiverSecurity.channelAgentUserId", "mcauser"},
    {"receiverSecurity.putAuthority", "putaut", "DEF=default CTX=context"},
    {"retry.long.count", "longrty"},
    {"retry.long.interval", "longtmr"},
    {"retry.short.count", "shortrty"},
    {"retry.short.interval", "shorttmr"},
    {"timestamps.altered", "altdate alttime", "", ResourceField::kTime},
    {"transmissionSecurity.certificateLabel", "certlabl"},
    {"transmissionSecurity.certificatePeerName", "sslpeer"},
    {"transmissionSecurity.cipherSpecification", "sslciph"},
    {"transmissionSecurity.requirePartnerCertificate", "sslcauth", "REQUIRED=true OPTIONAL=false"},
};
// A current status has these too.
constexpr ResourceField kSavedStatusFields[] = {
    {"inDoubt", "indoubt", kYesIsTrue},
    {"batch.currentMessages", "curmsgs"},
    {"batch.luwid.current", "curluwid"},
    {"batch.luwid.last", "lstluwid"},
    {"batch.sequenceNumber.current", "curseqno"},
    {"batch.sequenceNumber.last", "lstseqno"},
    {"general.connection", "conname", "", ResourceField::kEndpoints},
    {"general.transmissionQueueName", "xmitq"},
};
constexpr ResourceField kCurrentStatusFields[] = {
    {"state", "status", "", ResourceField::kWords},
    {"agent.jobName", "jobname"},
    {"agent.running", "mcastat", "RUNNING=true NOT_RUNNING=false"},
    {"agent.state", "substate",
     "_=unknown ENDBATCH=runningEndOfBatch SEND=sendingToNetwork RECEIVE=receivingFromNetwork "
     "RESYNCH=resynchronizing HEARTBEAT=heartbeating NETCONNECT=connectingToNetwork MQPUT=inMQPUT "
     "MQGET=inMQGET"},
    {"agent.userId", "mcauser"},
    {"batch.count", "batches"},
    {"batch.nonPersistentMessageSpeedFast", "npmspeed", kFastIsTrue},
    {"batch.size", "batchsz"},
    {"compression.header.default", "comphdr", "", ResourceField::kFirst},
    {"compression.header.lastMessage", "comphdr", "", ResourceField::kSecond},
    {"compression.message.default", "compmsg", "", ResourceField::kFirst},
    {"compression.message.lastMessage", "compmsg", "", ResourceField::kSecond},
    {"connectionManagement.heartbeatInterval", "hbint"},
    {"connectionManagement.keepAliveInterval", "kaint"},
    {"connectionManagement.localAddress", "locladdr", "", ResourceField::kEndpoint},
    {"connectionManagement.remainingRetries.long", "longrts"},
    {"connectionManagement.remainingRetries.short", "shortrts"},
    {"extended.buffers.received", "bufsrcvd"},
    {"extended.buffers.sent", "bufssent"},
    {"extended.bytes.received", "bytsrcvd"},
    {"extended.bytes.sent", "bytssent"},
    {"extended.messageCount", "msgs"},
    {"general.maximumMessageLength", "maxmsgl"},
    {"general.statistics", "statchl", kMonitoringSpelling},
    {"general.stopRequested", "stopreq", kYesIsTrue},
    {"monitoring.messageCompressionRate.shortSamplePeriod", "comprate", "", ResourceField::kFirst},
    {"monitoring.messageCompressionRate.longSamplePeriod", "comprate", "", ResourceField::kSecond},
    {"monitoring.messageCompressionTime.shortSamplePeriod", "comptime", "", ResourceField::kFirst},
    {"monitoring.messageCompressionTime.longSamplePeriod", "comptime", "", ResourceField::kSecond},
    {"monitoring.messageExitProcessingTime.shortSamplePeriod", "exittime", "", ResourceField::kFirst},
    {"monitoring.messageExitProcessingTime.longSamplePeriod", "exittime", "", ResourceField::kSecond},
    {"monitoring.messagesInBatch.shortSamplePeriod", "xbatchsz", "", ResourceField::kFirst},
    {"monitoring.messagesInBatch.longSamplePeriod", "xbatchsz", "", ResourceField::kSecond},
    {"monitoring.messagesWaitingOnTransmissionQueue", "xqmsgsa"},
    {"monitoring.messageTimeOnTransmissionQueue.shortSamplePeriod", "xqtime", "", ResourceField::kFirst},
    {"monitoring.messageTimeOnTransmissionQueue.longSamplePeriod", "xqtime", "", ResourceField::kSecond},
    {"monitoring.networkDelay.shortSamplePeriod", "nettime", "", ResourceField::kFirst},
    {"monitoring.networkDelay.longSamplePeriod", "nettime", "", ResourceField::kSecond},
    {"monitoring.rate", "monchl", kMonitoringSpelling},
    {"partner.productIdentifier", "rproduct"},
    {"partner.qmgrName", "rqmname"},
    {"partner.version", "rversion"},
    {"timestamps.lastMessage", "lstmsgda lstmsgti", "", ResourceField::kTime},
    {"timestamps.started", "chstada chstati", "", ResourceField::kTime},
    {"transmissionSecurity.certificateIssuerName", "sslcerti"},
    {"transmissionSecurity.keyLastReset", "sslkeyda sslkeyti", "", ResourceField::kTime},
    {"transmissionSecurity.keyResetCount", "sslrkeys"},
    {"transmissionSecurity.protocol", "secprot", "NONE=none TLSV12=tlsV12 TLSV13=tlsV13"},
    {"transmissionSecurity.shortPeerName", "sslpeer"},
};

void add_statuses(Json& channel, const std::string& member, const std::vector<Json>& statuses,
                  const std::string& asked) {
  if (asked != "*" && asked.find(member) == std::string::npos) return;
  Json list = Json::array();
  for (const Json& shown : statuses) {
    Json status = Json::object();
    add_fields(status, kSavedStatusFields, shown, asked, member + ".");
    if (member == "currentStatus") add_fields(status, kCurrentStatusFields, shown, asked, member + ".");
    list.push(std::move(status));
  }
  channel.set(member, std::move(list));
}

Json list_channels(const Findings& findings, const HttpRequest& request) {
  const bool has_status = findings.size() > 1;
  auto current = by_name(has_status ? findings[1] : Findings::value_type(), "channel");
  auto saved = by_name(has_status ? findings[2] : Findings::value_type(), "channel");
  Json channels = Json::array();
  for (const admin::Record& record : findings.front()) {
    const Json shown = record_to_json(record);
    const std::string& name = shown["channel"].text();
    Json channel = Json::object({{"name", name}}), end = Json::object();
    add_fields(channel, {&kChannelType, 1}, shown, "*");
    const std::string type = channel["type"].text();
    if (!word_for_value(kChannelType, type).ok()) continue;
    add_fields(end, kChannelEndFields, shown, "*");
    if (!end.members().empty()) channel.set(type, std::move(end));
    add_fields(channel, kChannelFields, shown, request.parameter_or_empty("attributes"));
    add_statuses(channel, "currentStatus", current[name], request.parameter_or_empty("status"));
    add_statuses(channel, "savedStatus", saved[name], request.parameter_or_empty("status"));
    channels.push(std::move(channel));
  }
  return channels;
}

}  // namespace

Status show_channels(const CallPtr& call) {
  std::vector<Inquiry> inquiries{{"channel"}};
  if (const std::string type = call->request().parameter_or_empty("type"); !type.empty() && type != "all") {
    TENACE_ASSIGN(Json word, word_for_value(kChannelType, type));
    inquiries.front().parameters.set("chltype", std::move(word));
  }
  if (call->request().parameter("status") != nullptr) {
    inquiries.push_back({"chstatus"});
    inquiries.push_back({"chstatus", Json::object({{"saved", true}})});
  }
  return show_resources(call, std::move(inquiries), "channel", list_channels);
}

}  // namespace tenace::web
