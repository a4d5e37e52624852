#include "server/door/calls/translation.h"

#include <algorithm>
#include <cstring>

#include "auth/recorded_principal.h"
#include "base/text.h"
#include "server/door/consume/presentation.h"

namespace tenace {
namespace {

template <typename Structure>
void set_resolved_names(Structure& structure, const auto& reply) {
  set_field(structure.ResolvedQName, reply.resolved_queue);
  set_field(structure.ResolvedQMgrName, reply.resolved_queue_manager);
}

// The caller's version decides how much of the descriptor travels.
void replace_descriptor(MQMD& md, const MQMD& from) {
  const int32_t version = md.Version;
  md = from;
  md.Version = version;
}

bool is_read_ahead(const GetCall& call) { return call.extras && call.extras->read_ahead > 0; }

void describe_grouping(MQGMO& gmo, int32_t flags) {
  const auto has = [flags](int32_t flag) { return (flags & flag) != 0; };
  gmo.GroupStatus = has(MQMF_LAST_MSG_IN_GROUP) ? MQGS_LAST_MSG_IN_GROUP
                    : has(MQMF_MSG_IN_GROUP)    ? MQGS_MSG_IN_GROUP
                                                : MQGS_NOT_IN_GROUP;
  gmo.SegmentStatus = has(MQMF_LAST_SEGMENT) ? MQSS_LAST_SEGMENT
                      : has(MQMF_SEGMENT)    ? MQSS_SEGMENT
                                             : MQSS_NOT_A_SEGMENT;
  gmo.Segmentation = has(MQMF_SEGMENTATION_ALLOWED) ? MQSEG_ALLOWED : MQSEG_INHIBITED;
}

}  // namespace

void take_outcome(CallHeader& call, const Outcome& outcome) {
  call.set_outcome(outcome.completion, outcome.reason, outcome.text);
}

OpenRequest open_request(const ObjectDescriptor& object, int32_t options) {
  return {.object_type = object.od.ObjectType,
          .name = std::string(field_text(object.od.ObjectName)),
          .queue_manager = std::string(field_text(object.od.ObjectQMgrName)),
          .dynamic_name = std::string(field_text(object.od.DynamicQName)),
          .alternate_user = std::string(field_text(object.od.AlternateUserId)),
          .topic_string = object.object_string,
          .selection = object.selection,
          .options = options};
}

void take_open_reply(OpenCall& call, const OpenReply& reply) {
  take_outcome(call, reply.outcome);
  call.handle = reply.handle;
  if (call.failed()) return;
  MQOD& od = call.object.od;
  if (od.ObjectType == MQOT_Q && reply.name != field_text(od.ObjectName)) {
    set_field(od.ObjectName, reply.name);
    set_field(od.ObjectQMgrName, reply.resolved_queue_manager);
  }
  set_resolved_names(od, reply);
  call.object.resolved_string = reply.resolved_topic_string;
  od.ResolvedType = reply.resolved_type;
  od.KnownDestCount = reply.remote ? 0 : 1;
  od.UnknownDestCount = reply.remote ? 1 : 0;
  od.InvalidDestCount = 0;
  if (od.ObjectType == MQOT_Q_MGR) return;
  call.default_persistence = reply.default_persistence;
  call.default_put_response = reply.default_put_response;
  call.default_read_ahead = reply.default_read_ahead;
  call.property_control = reply.property_control;
}

SubscribeRequest subscribe_request(const SubscribeCall& call) {
  const SubscriptionDescriptor& descriptor = call.descriptor;
  const MQSD& sd = descriptor.sd;
  return {.fields = {.options = sd.Options,
                     .object_name = std::string(field_text(sd.ObjectName)),
                     .topic_string = descriptor.object_string,
                     .name = descriptor.name,
                     .user_data = descriptor.user_data,
                     .selection = descriptor.selection,
                     .correlation_id = std::string(bytes_of(sd.SubCorrelId)),
                     .priority = sd.PubPriority,
                     .accounting_token = std::string(bytes_of(sd.PubAccountingToken)),
                     .identity_data = std::string(field_text(sd.PubApplIdentityData)),
                     .expiry = sd.SubExpiry,
                     .level = sd.SubLevel},
          .alternate_user = std::string(field_text(sd.AlternateUserId)),
          .destination = call.handle};
}

void take_subscribe_reply(SubscribeCall& call, const SubscribeReply& reply) {
  take_outcome(call, reply.outcome);
  call.subscription = reply.subscription;
  if (call.failed()) return;
  call.handle = reply.destination;
  const SubscriptionFields& fields = reply.fields;
  SubscriptionDescriptor& descriptor = call.descriptor;
  MQSD& sd = descriptor.sd;
  descriptor.resolved_string = fields.topic_string;
  fields.correlation_id.copy(reinterpret_cast<char*>(sd.SubCorrelId), sizeof sd.SubCorrelId);
  if ((sd.Options & MQSO_RESUME) == 0) return;
  sd.Options = fields.options;
  set_field(sd.ObjectName, fields.object_name);
  descriptor.object_string = fields.topic_string;
  descriptor.user_data = fields.user_data;
  descriptor.selection = fields.selection;
  sd.PubPriority = fields.priority;
  fields.accounting_token.copy(reinterpret_cast<char*>(sd.PubAccountingToken), sizeof sd.PubAccountingToken);
  set_field(sd.PubApplIdentityData, fields.identity_data);
  sd.SubExpiry = fields.expiry;
  sd.SubLevel = fields.level;
}

void take_put_reply(PutCall& call, const PutReply& reply) {
  take_outcome(call, reply.outcome);
  if (call.failed()) return;
  replace_descriptor(call.md, reply.md);
  set_resolved_names(call.pmo, reply);
  call.pmo.KnownDestCount = reply.remote ? 0 : 1;
  call.pmo.UnknownDestCount = reply.remote ? 1 : 0;
  call.pmo.InvalidDestCount = 0;
  if (call.extras) call.extras->persistence = reply.persistence;
}

void take_put_reply(Put1Call& call, const PutReply& reply) {
  take_put_reply(static_cast<PutCall&>(call), reply);
  if (call.failed()) return;
  set_resolved_names(call.object.od, reply);
  call.object.od.KnownDestCount = call.pmo.KnownDestCount;
  call.object.od.UnknownDestCount = call.pmo.UnknownDestCount;
}

GetRequest get_request(const GetCall& call) {
  GetRequest request{.md = call.md,
                     .options = call.gmo.Options,
                     .wait_ms = call.gmo.WaitInterval,
                     .buffer_length = static_cast<size_t>(call.length)};
  if (call.gmo.Version >= MQGMO_VERSION_2) request.match_options = call.gmo.MatchOptions;
  std::memcpy(&request.token, call.gmo.MsgToken, sizeof request.token);
  request.visible_length = [options = call.gmo.Options, version = call.md.Version,
                            reads_ahead = is_read_ahead(call)](const Message& message) {
    if (reads_ahead && message.persistence().persistent()) return SIZE_MAX;
    return presented_length(message, options, version);
  };
  return request;
}

void take_get_reply(GetCall& call, const GetReply& reply) {
  take_outcome(call, reply.outcome);
  const auto room = static_cast<size_t>(std::exchange(call.length, 0));
  if (!reply.message || (is_read_ahead(call) && call.reason == MQRC_TRUNCATED_MSG_FAILED)) return;
  const Message& message = *reply.message;
  Presented presented = present_message(message, call.gmo.Options, call.md.Version);
  replace_descriptor(call.md, presented.md);
  call.length =
      static_cast<int32_t>(std::min<size_t>(presented.data.size() + reply.omitted_bytes, INT32_MAX));
  call.data = presented.data.slice(0, room);
  set_field(call.gmo.ResolvedQName, reply.resolved_queue);
  describe_grouping(call.gmo, message.md().MsgFlags);
  std::memset(call.gmo.MsgToken, 0, sizeof call.gmo.MsgToken);
  std::memcpy(call.gmo.MsgToken, &reply.token, sizeof reply.token);
  call.gmo.ReturnedLength = static_cast<int32_t>(call.data.size());
  if (!call.extras) return;
  call.extras->properties = std::move(presented.properties);
  if (is_read_ahead(call)) return;  // The rest is for Tenace's commands, which do not read ahead.
  call.extras->persistence = message.persistence();
  call.extras->put_by = recorded_principal(message.put_by()).user;
}

void take_inquire_reply(InquireCall& call, InquireReply& reply) {
  take_outcome(call, reply.outcome);
  call.integers = std::move(reply.attributes.integers);
  call.characters = std::move(reply.attributes.characters);
  // If both rooms are too small, MQ reports the first of these.
  const auto fit = [&call](auto& values, int32_t room, Reason if_cut) {
    if (values.size() <= static_cast<size_t>(room)) return;
    values.resize(static_cast<size_t>(room));
    if (call.completion == MQCC_OK) call.set_outcome(MQCC_WARNING, if_cut);
  };
  fit(call.integers, call.integer_room, MQRC_INT_ATTR_COUNT_TOO_SMALL);
  fit(call.characters, call.character_room, MQRC_CHAR_ATTRS_TOO_SHORT);
}

}  // namespace tenace
