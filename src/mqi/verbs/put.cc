#include <algorithm>

#include "mqi/arguments/caller_memory.h"
#include "mqi/arguments/compose.h"
#include "mqi/arguments/object_descriptor.h"
#include "mqi/session/sessions.h"
#include "mqi/verbs.h"
#include "mqi/verbs/distribution_list.h"

namespace tenace {
namespace {

// The application's arguments of MQPUT and MQPUT1.
struct PutArguments {
  void* md;
  void* pmo;
  MQLONG length;
  const void* buffer;
};

Status load_put(MqiSession& session, const PutArguments& caller, PutCall& call) {
  TENACE_ASSIGN(call.pmo, load_structure<MQPMO>(caller.pmo));
  const MQLONG options = call.pmo.Options;
  const bool has_handle = call.pmo.OriginalMsgHandle != MQHM_NONE || call.pmo.NewMsgHandle != MQHM_NONE;
  if (caller.md != nullptr || !has_handle) {
    TENACE_ASSIGN(call.md, load_structure<MQMD>(caller.md));
  }
  const bool md_given = caller.md != nullptr && !has_option(options, MQPMO_MD_FOR_OUTPUT_ONLY);
  if (!md_given) call.md = default_descriptor();
  if (caller.length < 0) return Error{MQRC_BUFFER_LENGTH_ERROR};
  if (caller.length > 0 && caller.buffer == nullptr) return Error{MQRC_BUFFER_ERROR};
  if (static_cast<size_t>(caller.length) > kMaxMessageBytes) {
    return Error{session.link().agreed().channel.empty() ? MQRC_MSG_TOO_BIG_FOR_Q_MGR
                                                         : MQRC_DATA_LENGTH_ERROR};
  }
  if (call.pmo.RecsPresent != 0) return Error{MQRC_RECS_PRESENT_ERROR};
  if (has_several(options, MQPMO_ASYNC_RESPONSE | MQPMO_SYNC_RESPONSE)) return Error{MQRC_OPTIONS_ERROR};
  if (has_option(options, MQPMO_LOGICAL_ORDER)) {
    if (call.md.Version < MQMD_VERSION_2) return Error{MQRC_WRONG_MD_VERSION};
    if (session.reconnects()) return Error{MQRC_RECONNECT_INCOMPATIBLE};
  }
  if (has_option(options, MQPMO_PASS_IDENTITY_CONTEXT | MQPMO_PASS_ALL_CONTEXT)) {
    // A wrong handle stays wrong: the queue manager checks the options first.
    const auto source = session.find_object(call.pmo.Context);
    call.pmo.Context = source.ok() ? (*source)->opened.handle : MQHO_UNUSABLE_HOBJ;
  }
  call.data =
      SharedBytes::borrowed({static_cast<const char*>(caller.buffer), static_cast<size_t>(caller.length)});
  return compose_message(session.handle(), call, md_given, session.link().agreed().ccsid);
}

void store_put(const PutArguments& caller, const PutCall& reply) {
  if (const Result<MQMD> given = load_structure<MQMD>(caller.md); given.ok()) {
    // The caller's descriptor still describes the caller's data, whatever headers were added or absorbed.
    MQMD md = reply.md;
    md.Version = given->Version;
    md.Encoding = given->Encoding;
    md.CodedCharSetId = given->CodedCharSetId;
    std::ranges::copy(given->Format, md.Format);
    store_structure(caller.md, md);
  }
  MQPMO pmo = *load_structure<MQPMO>(caller.pmo);
  pmo.KnownDestCount = reply.pmo.KnownDestCount;
  pmo.UnknownDestCount = reply.pmo.UnknownDestCount;
  pmo.InvalidDestCount = reply.pmo.InvalidDestCount;
  std::ranges::copy(reply.pmo.ResolvedQName, pmo.ResolvedQName);
  std::ranges::copy(reply.pmo.ResolvedQMgrName, pmo.ResolvedQMgrName);
  store_structure(caller.pmo, pmo);
}

// `object` is null for MQPUT1.
template <typename AnyPut>
CallResult send_put(MqiSession& session, AnyPut& call, const OpenObject* object, const MQOD& target) {
  const MQLONG options = call.pmo.Options;
  const bool in_work = has_option(options, MQPMO_SYNCPOINT);
  // Only the queue manager knows what "as queue default" means at this moment, so that counts as persistent.
  const bool expendable = call.md.Persistence == MQPER_NOT_PERSISTENT;
  const CallEffect effect = in_work      ? CallEffect::kJoinsWork
                            : expendable ? CallEffect::kRepeatable
                                         : CallEffect::kFinal;
  const bool by_default = object != nullptr && object->opened.default_put_response == MQPRT_ASYNC_RESPONSE &&
                          !has_option(options, MQPMO_SYNC_RESPONSE);
  CallResult completion;
  if ((has_option(options, MQPMO_ASYNC_RESPONSE) || by_default) && effect != CallEffect::kFinal) {
    call.pmo.Options |= MQPMO_ASYNC_RESPONSE;
    const auto send = [&] {
      if (object != nullptr) call.handle = object->opened.handle;
      return session.async_puts().send(session.link(), call, target);
    };
    completion = session.perform(effect, send, call);
  } else {
    call.pmo.Options &= ~MQPMO_ASYNC_RESPONSE;
    completion = session.call(call, object, effect);
  }
  if (in_work && completion.ok()) session.note_work();
  return completion;
}

CallResult put_to_object(MqiSession& session, const OpenObject& object, const PutArguments& caller) {
  PutCall call;
  TENACE_TRY(load_put(session, caller, call));
  CallResult completion = send_put(session, call, &object, object.opened.object.od);
  if (completion.ok()) store_put(caller, call);
  return completion;
}

}  // namespace

CallResult mq_put(MQHCONN connection, MQHOBJ object, void* md, void* pmo, MQLONG length, const void* buffer) {
  std::vector<MQHOBJ> members;
  {
    TENACE_ASSIGN(const auto session, EnteredSession::enter(connection));
    TENACE_ASSIGN(const auto opened, session->find_object(object));
    if (opened->members.empty()) return put_to_object(*session, *opened, {md, pmo, length, buffer});
    members = opened->members;
  }
  return put_to_list(connection, members, md, pmo, length, buffer);
}

CallResult mq_put1(MQHCONN connection, void* od, void* md, void* pmo, MQLONG length, const void* buffer) {
  if (names_a_list(od)) return put1_to_list(connection, od, md, pmo, length, buffer);
  TENACE_ASSIGN(const auto session, EnteredSession::enter(connection));
  const PutArguments caller{md, pmo, length, buffer};
  Put1Call call;
  TENACE_ASSIGN(call.object, load_object_descriptor(od));
  TENACE_TRY(load_put(*session, caller, call));
  CallResult completion = send_put(*session, call, nullptr, call.object.od);
  TENACE_TRY(completion);
  store_put(caller, call);
  store_object_descriptor(od, call.object);
  return completion;
}

}  // namespace tenace
