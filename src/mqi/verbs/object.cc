#include <algorithm>

#include "base/text.h"
#include "mqi/arguments/object_descriptor.h"
#include "mqi/session/sessions.h"
#include "mqi/verbs.h"
#include "mqi/verbs/distribution_list.h"

namespace tenace {
namespace {

// A dynamic queue is opened by its own name. If it went with the old connection, it is made again.
Status reopen_object(Link& link, OpenObject& object, const OpenCall& original) {
  OpenCall call = original;
  const std::string_view name = field_text(object.opened.object.od.ObjectName);
  set_field(call.object.od.ObjectName, name);
  TENACE_TRY(link.exchange(call));
  if (call.reason == MQRC_UNKNOWN_OBJECT_NAME && name != field_text(original.object.od.ObjectName)) {
    call = original;
    set_field(call.object.od.DynamicQName, name);
    TENACE_TRY(link.exchange(call));
  }
  TENACE_TRY(call.status());
  object.opened.handle = call.handle;
  return {};
}

Status check_attribute_arrays(MQLONG selector_count, const void* selectors, MQLONG integer_count,
                              const void* integers, MQLONG character_count, const void* characters) {
  if (selector_count < 0) return Error{MQRC_SELECTOR_COUNT_ERROR};
  if (static_cast<size_t>(selector_count) > kMaxSelectors) return Error{MQRC_SELECTOR_LIMIT_EXCEEDED};
  if (selector_count > 0 && selectors == nullptr) return Error{MQRC_SELECTOR_ERROR};
  if (integer_count < 0) return Error{MQRC_INT_ATTR_COUNT_ERROR};
  if (integer_count > 0 && integers == nullptr) return Error{MQRC_INT_ATTRS_ARRAY_ERROR};
  if (character_count < 0) return Error{MQRC_CHAR_ATTR_LENGTH_ERROR};
  if (character_count > 0 && characters == nullptr) return Error{MQRC_CHAR_ATTRS_ERROR};
  return {};
}

CallResult close_object(MqiSession& session, MQHOBJ handle, MQLONG options) {
  TENACE_ASSIGN(const auto opened, session.find_object(handle));
  for (MQHOBJ& member : opened->members) {
    if (member != MQHO_UNUSABLE_HOBJ) TENACE_TRY(close_object(session, member, options));
    member = MQHO_UNUSABLE_HOBJ;
  }
  CloseCall call;
  call.options = options;
  CallResult completion = opened->members.empty() ? session.call(call, opened.get()) : CallResult();
  TENACE_TRY(completion);
  (void)session.consumers().remove(handle);
  session.remove_object(handle);
  return completion;
}

}  // namespace

CallResult mq_open(MQHCONN connection, void* descriptor, MQLONG options, MQHOBJ* object) {
  if (object != nullptr) *object = MQHO_UNUSABLE_HOBJ;
  if (object != nullptr && names_a_list(descriptor))
    return open_list(connection, descriptor, options, object);
  TENACE_ASSIGN(const auto session, EnteredSession::enter(connection));
  if (object == nullptr) return Error{MQRC_HOBJ_ERROR};
  OpenCall request;
  TENACE_ASSIGN(request.object, load_object_descriptor(descriptor));
  request.options = options;
  OpenObject opened{.opened = request};
  CallResult completion = session->call(opened.opened);
  TENACE_TRY(completion);
  if (!store_object_descriptor(descriptor, opened.opened.object)) {
    completion = CallResult::warning(MQRC_RES_OBJECT_STRING_ERROR);
  }
  if (session->reconnects()) {
    opened.reopen = [request](Link& link, OpenObject& self) { return reopen_object(link, self, request); };
  }
  *object = session->add_object(std::move(opened));
  return completion;
}

CallResult mq_close(MQHCONN connection, MQHOBJ* object, MQLONG options) {
  TENACE_ASSIGN(const auto session, EnteredSession::enter(connection));
  if (object == nullptr) return Error{MQRC_HOBJ_ERROR};
  const MQHOBJ handle = *object;
  TENACE_ASSIGN(const auto opened, session->find_object(handle));
  if (has_option(options, MQCO_QUIESCE) && !opened->read_ahead.empty()) {
    opened->quiesced = true;
    return CallResult::warning(MQRC_READ_AHEAD_MSGS);
  }
  CallResult completion = close_object(*session, handle, options);
  if (completion.ok()) *object = MQHO_UNUSABLE_HOBJ;
  return completion;
}

CallResult mq_inq(MQHCONN connection, MQHOBJ object, MQLONG selector_count, const MQLONG* selectors,
                  MQLONG integer_count, MQLONG* integers, MQLONG character_count, char* characters) {
  TENACE_ASSIGN(const auto session, EnteredSession::enter(connection));
  TENACE_ASSIGN(const auto opened, session->find_object(object));
  TENACE_TRY(check_attribute_arrays(selector_count, selectors, integer_count, integers, character_count,
                                    characters));
  InquireCall call;
  call.selectors.assign(selectors, selectors + selector_count);
  call.integer_room = integer_count;
  call.character_room = character_count;
  CallResult completion = session->call(call, opened.get());
  TENACE_TRY(completion);
  std::copy_n(call.integers.begin(), std::min<size_t>(call.integers.size(), integer_count), integers);
  std::copy_n(call.characters.begin(), std::min<size_t>(call.characters.size(), character_count), characters);
  return completion;
}

CallResult mq_set(MQHCONN connection, MQHOBJ object, MQLONG selector_count, const MQLONG* selectors,
                  MQLONG integer_count, const MQLONG* integers, MQLONG character_count,
                  const char* characters) {
  TENACE_ASSIGN(const auto session, EnteredSession::enter(connection));
  TENACE_ASSIGN(const auto opened, session->find_object(object));
  TENACE_TRY(check_attribute_arrays(selector_count, selectors, integer_count, integers, character_count,
                                    characters));
  SetCall call;
  call.selectors.assign(selectors, selectors + selector_count);
  call.integers.assign(integers, integers + std::min(integer_count, selector_count));
  call.characters.assign(characters, characters + std::min<size_t>(character_count, kMaxAttributeCharacters));
  return session->call(call, opened.get());
}

}  // namespace tenace
