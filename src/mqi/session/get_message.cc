#include "mqi/session/get_message.h"

#include "base/text.h"
#include "message/charset.h"
#include "message/properties.h"
#include "mqi/arguments/message_handle.h"

namespace tenace {
namespace {

Status check_versions(const MQMD& md, const MQGMO& gmo) {
  constexpr int32_t kGroupMatches = MQMO_MATCH_GROUP_ID | MQMO_MATCH_MSG_SEQ_NUMBER | MQMO_MATCH_OFFSET;
  const bool in_order = has_option(gmo.Options, MQGMO_LOGICAL_ORDER);
  if (in_order && gmo.Version < MQGMO_VERSION_2) return Error{MQRC_WRONG_GMO_VERSION};
  if (has_option(gmo.MatchOptions, MQMO_MATCH_MSG_TOKEN) && gmo.Version < MQGMO_VERSION_3) {
    return Error{MQRC_WRONG_GMO_VERSION};
  }
  if ((in_order || has_option(gmo.MatchOptions, kGroupMatches)) && md.Version < MQMD_VERSION_2) {
    return Error{MQRC_WRONG_MD_VERSION};
  }
  return {};
}

constexpr int32_t kPropertyOptions = MQGMO_NO_PROPERTIES | MQGMO_PROPERTIES_COMPATIBILITY |
                                     MQGMO_PROPERTIES_FORCE_MQRFH2 | MQGMO_PROPERTIES_IN_HANDLE;

// The option that MQGMO_PROPERTIES_AS_Q_DEF stands for.
int32_t default_property_option(int32_t property_control, bool has_handle) {
  if (property_control == MQPROP_FORCE_MQRFH2) return MQGMO_PROPERTIES_FORCE_MQRFH2;
  if (has_handle) return MQGMO_PROPERTIES_IN_HANDLE;
  if (property_control == MQPROP_NONE) return MQGMO_NO_PROPERTIES;
  const bool keeps_header = property_control == MQPROP_ALL || property_control == MQPROP_V6COMPAT;
  return keeps_header ? MQGMO_PROPERTIES_FORCE_MQRFH2 : MQGMO_PROPERTIES_COMPATIBILITY;
}

// IBM MQ ignores DEFREADA locally, so there only the program's own word can put its messages at risk.
bool reads_ahead(MqiSession& session, const OpenCall& opened) {
  const InitialData& peer = session.link().agreed();
  if (!peer.from_tenace() || opened.default_read_ahead == MQREADA_DISABLED) return false;
  return has_option(opened.options, MQOO_READ_AHEAD) ||
         (!peer.channel.empty() && opened.default_read_ahead == MQREADA_YES &&
          !has_option(opened.options, MQOO_NO_READ_AHEAD));
}

// A get outside syncpoint that is simply repeated after a reconnection could lose the first attempt's
// message. So a persistent one is got under syncpoint, and committed once it is here.
CallResult take_across_reconnection(MqiSession& session, OpenObject& object, GetCall& call) {
  // The application's own unit of work is in the way.
  if (session.has_work()) return session.call(call, &object, CallEffect::kFinal);
  call.gmo.Options = (call.gmo.Options & ~MQGMO_NO_SYNCPOINT) | MQGMO_SYNCPOINT_IF_PERSISTENT;
  CallResult result = session.call(call, &object);
  if (!result.ok() || result.reason == MQRC_TRUNCATED_MSG_FAILED || call.md.Persistence != MQPER_PERSISTENT)
    return result;
  session.note_work();
  // If the commit is in doubt the caller still gets the message, and is warned that it may come again.
  return session.commit().reason == MQRC_NONE ? result : CallResult::warning(MQRC_CALL_INTERRUPTED);
}

// Makes `call` its reply, from what was read ahead or from the queue manager.
CallResult fetch_message(MqiSession& session, OpenObject& object, GetCall& call) {
  if (object.read_ahead.empty() && object.quiesced) return Error{MQRC_HOBJ_QUIESCED_NO_MSGS};
  if (object.read_ahead.empty() && reads_ahead(session, object.opened) && ReadAhead::suits(call)) {
    CallHeader failure;
    const auto fill = [&]() -> Status {
      TENACE_TRY(session.async_puts().settle(session.link()));
      call.handle = object.opened.handle;
      return object.read_ahead.fill(session.link(), call, failure);
    };
    TENACE_TRY(session.perform(CallEffect::kRepeatable, fill, failure));
  }
  TENACE_ASSIGN(const bool served, object.read_ahead.serve(call));
  if (served) return call;
  if (object.quiesced) return Error{MQRC_HOBJ_QUIESCED};

  const int32_t options = call.gmo.Options;
  const bool may_join = has_option(options, MQGMO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT);
  if (session.reconnects() && !may_join && !has_option(options, kBrowseOptions | MQGMO_UNLOCK))
    return take_across_reconnection(session, object, call);
  CallResult result =
      session.call(call, &object, may_join ? CallEffect::kJoinsWork : CallEffect::kRepeatable);
  const bool joined =
      has_option(options, MQGMO_SYNCPOINT) || (may_join && call.md.Persistence == MQPER_PERSISTENT);
  if (joined && result.ok() && result.reason != MQRC_TRUNCATED_MSG_FAILED) session.note_work();
  return result;
}

void fill_message_handle(MQHCONN connection, MQHMSG message, const GetCall& reply) {
  const Content header{{.name = std::string(unpadded(MQFMT_RF_HEADER_2)), .ccsid = kUtf8Ccsid},
                       SharedBytes(reply.extras ? reply.extras->properties : "")};
  Result<Properties> properties = header.data.empty() ? Properties() : read_properties(header);
  // Another thread may have deleted the handle during the get.
  const Result<LockedHandle> handle = LockedHandle::usable_on(connection, message);
  if (handle.ok()) (*handle)->reset(reply.md, properties.ok() ? std::move(*properties) : Properties());
}

Result<GotMessage> try_get_message(MqiSession& session, MQHOBJ handle, MQMD& md, MQGMO& gmo, int32_t room) {
  TENACE_ASSIGN(const auto object, session.find_object(handle));
  TENACE_TRY(check_versions(md, gmo));
  if (session.reconnects() && has_option(gmo.Options, MQGMO_LOGICAL_ORDER))
    return Error{MQRC_RECONNECT_INCOMPATIBLE};
  const bool has_handle = gmo.MsgHandle != MQHM_NONE;
  if (has_handle || has_option(gmo.Options, MQGMO_PROPERTIES_IN_HANDLE)) {
    TENACE_TRY(LockedHandle::usable_on(session.handle(), gmo.MsgHandle));
  }
  // Only a channel limits the buffer itself.
  if (session.link().agreed().channel.empty())
    room = std::min<int32_t>(room, kMaxMessageBytes + kMaxCallOverhead);
  GetCall call = make_get_call(*object, md, gmo, room);
  if (has_handle && session.link().agreed().from_tenace()) call.extras.emplace();
  const CallResult result = fetch_message(session, *object, call);
  TENACE_TRY(result);
  if (has_option(gmo.Options, MQGMO_UNLOCK)) return GotMessage{result};

  if (has_handle) fill_message_handle(session.handle(), gmo.MsgHandle, call);
  call.md.Version = md.Version;
  md = call.md;
  const MQGMO asked = std::exchange(gmo, call.gmo);
  gmo.Version = asked.Version;
  gmo.Options = asked.Options;
  gmo.WaitInterval = asked.WaitInterval;
  gmo.MatchOptions = asked.MatchOptions;
  gmo.MsgHandle = asked.MsgHandle;
  gmo.ReturnedLength = static_cast<MQLONG>(call.data.size());
  return GotMessage{result, call.data, call.length};
}

}  // namespace

GotMessage get_message(MqiSession& session, MQHOBJ handle, MQMD& md, MQGMO& gmo, int32_t room) {
  Result<GotMessage> got = try_get_message(session, handle, md, gmo, room);
  return got.ok() ? std::move(*got) : GotMessage{got.error()};
}

GetCall make_get_call(const OpenObject& object, const MQMD& md, const MQGMO& gmo, int32_t room) {
  GetCall call;
  call.handle = object.opened.handle;
  call.md = md;
  call.gmo = gmo;
  call.length = room;
  if (md.CodedCharSetId == MQCCSI_APPL) call.md.CodedCharSetId = kUtf8Ccsid;
  if (!has_option(gmo.Options, kPropertyOptions)) {
    call.gmo.Options |= default_property_option(object.opened.property_control, gmo.MsgHandle != MQHM_NONE);
  }
  return call;
}

}  // namespace tenace
