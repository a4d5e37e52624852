#include "channel/status.h"

namespace tenace::mca {

ChannelStatus saved_status(const Engine& engine, const Object& channel, const SyncRecord& record) {
  const BatchMark current = record.in_doubt.value_or(record.last);
  ChannelStatus status;
  status.name = channel.name();
  status.type = channel.subtype();
  status.connection_name = record.address;
  status.remote_queue_manager = record.partner;
  status.transmission_queue = channel.text(MQCACH_XMIT_Q_NAME);
  status.in_doubt = record.in_doubt.has_value();
  if (status.in_doubt)
    status.current_messages = static_cast<int32_t>(engine.in_doubt(channel.name()).value_or(0));
  status.current_sequence = static_cast<int32_t>(current.sequence);
  status.current_luwid = current.luwid;
  status.last_sequence = static_cast<int32_t>(record.last.sequence);
  status.last_luwid = record.last.luwid;
  return status;
}

ChannelStatus idle_status(const Engine& engine, const Object& channel, int32_t state) {
  const std::vector<SyncRecord> records = sync_records(engine, channel.name());
  const SyncRecord latest = records.empty() ? SyncRecord() : records.back();
  ChannelStatus status =
      saved_status(engine, channel, find_in_doubt(engine, channel.name()).value_or(latest));
  status.status = state;
  if (state == MQCHS_BINDING || state == MQCHS_REQUESTING) status.substate = MQCHSSTATE_NET_CONNECTING;
  const std::string& connection_name = channel.text(MQCACH_CONNECTION_NAME);
  if (!connection_name.empty()) status.connection_name = connection_name;
  status.heartbeat_s = channel.number(MQIACH_HB_INTERVAL);
  status.max_message_length = channel.number(MQIACH_MAX_MSG_LENGTH);
  status.batch_size = channel.number(MQIACH_BATCH_SIZE);
  status.non_persistent_speed = channel.number(MQIACH_NPM_SPEED);
  return status;
}

void describe_connection(const Peer& peer, const CompressionFigures& compression, ChannelStatus& status) {
  status.connection_name = peer.remote.host;
  status.local_address = peer.own.text();
  status.ports = uint32_t{peer.own.port} << 16 | peer.remote.port;
  status.compression_percent = compression.saved_percent;
  status.compression_us = compression.time_us;
  if (!peer.tls) return;
  status.cipher = peer.tls->cipher;
  status.peer_name = peer.tls->subject;
  status.issuer_name = peer.tls->issuer;
  status.security_protocol = peer.tls->protocol == "TLSv1.3" ? MQSECPROT_TLSV13 : MQSECPROT_TLSV12;
}

ChannelStatus session_status(const Engine& engine, const Session& session) {
  const Object& channel = session.definition();
  const Agreement& agreement = session.agreement();
  const SessionProgress& progress = session.progress();
  const Peer& peer = session.line().peer();
  const auto record = find_sync_record(engine, channel.name(), agreement.partner);
  ChannelStatus status = saved_status(engine, channel, record.value_or(SyncRecord()));
  status.status = session.stop_requested() ? MQCHS_STOPPING : progress.state;
  status.substate = progress.substate;
  status.stop_requested = session.stop_requested();
  describe_connection(peer, session.line().compression(), status);
  if (is_sending_end(channel)) status.connection_name = peer.remote.text();
  status.remote_queue_manager = agreement.partner;
  status.remote_product = agreement.partner_product;
  status.user = session.principal().user;
  status.started_wall_ms = progress.start_wall_ms;
  status.last_message_wall_ms = progress.last_message_wall_ms;
  status.messages = progress.messages;
  status.batches = progress.batches;
  status.bytes_sent = session.line().traffic().bytes_sent;
  status.bytes_received = session.line().traffic().bytes_received;
  status.buffers_sent = session.line().traffic().segments_sent;
  status.buffers_received = session.line().traffic().segments_received;
  status.batch_messages = progress.batch_messages;
  status.confirmation_us = progress.confirmation_us;
  status.heartbeat_s = static_cast<int32_t>(agreement.heartbeat_s);
  status.max_message_length = static_cast<int32_t>(agreement.max_message_bytes);
  status.compression = static_cast<int32_t>(agreement.compression);
  status.batch_size = static_cast<int32_t>(agreement.batch_size);
  status.non_persistent_speed = agreement.fast ? MQNPMS_FAST : MQNPMS_NORMAL;
  if (!status.in_doubt && progress.state != MQCHS_BINDING) {
    status.current_messages = static_cast<int32_t>(progress.current_messages);
    status.current_sequence = static_cast<int32_t>(progress.current.sequence);
    status.current_luwid = progress.current.luwid;
  }
  return status;
}

}  // namespace tenace::mca
