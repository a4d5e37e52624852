#include "mqi/arguments/caller_memory.h"
#include "mqi/session/get_message.h"
#include "mqi/session/sessions.h"
#include "mqi/verbs.h"

namespace tenace {

CallResult mq_get(MQHCONN connection, MQHOBJ object, void* md, void* gmo, MQLONG room, void* buffer,
                  MQLONG* length) {
  TENACE_ASSIGN(const auto session, EnteredSession::enter(connection));
  TENACE_TRY(session->find_object(object));
  TENACE_ASSIGN(MQGMO options, load_structure<MQGMO>(gmo));
  MQMD descriptor = default_descriptor();
  // With a message handle to receive it, the descriptor may be left out.
  if (md != nullptr || options.MsgHandle == MQHM_NONE) {
    TENACE_ASSIGN(descriptor, load_structure<MQMD>(md));
  }
  if (room < 0) return Error{MQRC_BUFFER_LENGTH_ERROR};
  if (room > 0 && buffer == nullptr) return Error{MQRC_BUFFER_ERROR};
  if (length == nullptr) return Error{MQRC_DATA_LENGTH_ERROR};

  const GotMessage got = get_message(*session, object, descriptor, options, room);
  TENACE_TRY(got.completion);
  if (md != nullptr) store_structure(md, descriptor);
  store_structure(gmo, options);
  got.data.view().copy(static_cast<char*>(buffer), static_cast<size_t>(room));
  *length = got.length;
  return got.completion;
}

}  // namespace tenace
