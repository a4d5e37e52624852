#include <system_error>

#include "base/quiet_thread.h"
#include "base/text.h"
#include "mqi/arguments/caller_memory.h"
#include "mqi/session/sessions.h"
#include "mqi/verbs.h"

namespace tenace {
namespace {

Result<MQCBD> load_callback(const void* caller) {
  constexpr int32_t kKnownOptions = MQCBDO_START_CALL | MQCBDO_STOP_CALL | MQCBDO_REGISTER_CALL |
                                    MQCBDO_DEREGISTER_CALL | MQCBDO_FAIL_IF_QUIESCING | MQCBDO_EVENT_CALL |
                                    MQCBDO_MC_EVENT_CALL;
  TENACE_ASSIGN(const MQCBD cbd, load_structure<MQCBD>(caller));
  if (cbd.CallbackType != MQCBT_MESSAGE_CONSUMER && cbd.CallbackType != MQCBT_EVENT_HANDLER) {
    return Error{MQRC_CALLBACK_TYPE_ERROR};
  }
  if (has_option(cbd.Options, ~kKnownOptions)) return Error{MQRC_CBD_OPTIONS_ERROR};
  if (cbd.MaxMsgLength < MQCBD_FULL_MSG_LENGTH) return Error{MQRC_MAX_MSG_LENGTH_ERROR};
  const bool named = !field_text(cbd.CallbackName).empty();
  if (named == (cbd.CallbackFunction != nullptr)) return Error{MQRC_CALLBACK_ROUTINE_ERROR};
  if (named) return Error{MQRC_MODULE_NOT_FOUND};  // The library loads no modules.
  return cbd;
}

Status register_consumer(MqiSession& session, const MQCBD& cbd, MQHOBJ object, const void* md,
                         const void* gmo) {
  constexpr int32_t kReadingOptions =
      MQOO_INPUT_AS_Q_DEF | MQOO_INPUT_SHARED | MQOO_INPUT_EXCLUSIVE | MQOO_BROWSE;
  constexpr int32_t kCursorOptions = MQGMO_MSG_UNDER_CURSOR | MQGMO_BROWSE_MSG_UNDER_CURSOR | MQGMO_UNLOCK;
  TENACE_ASSIGN(const auto opened, session.find_object(object));
  if (!has_option(opened->opened.options, kReadingOptions)) return Error{MQRC_NOT_OPEN_FOR_INPUT};
  MQMD descriptor = default_descriptor();
  if (md != nullptr) {
    TENACE_ASSIGN(descriptor, load_structure<MQMD>(md));
  }
  TENACE_ASSIGN(const MQGMO options, load_structure<MQGMO>(gmo));
  if (has_option(options.Options, kCursorOptions | MQGMO_SET_SIGNAL)) return Error{MQRC_OPTIONS_ERROR};
  if (has_option(options.Options, MQGMO_WAIT) && options.WaitInterval < MQWI_UNLIMITED) {
    return Error{MQRC_WAIT_INTERVAL_ERROR};
  }
  session.consumers().add(object, cbd, descriptor, options);
  return {};
}

CallResult start_delivery(const std::shared_ptr<MqiSession>& session, const MQCTLO& options,
                          bool on_this_thread) {
  if (session->gate().in_callback()) return Error{MQRC_ENVIRONMENT_ERROR};
  {
    TENACE_ASSIGN(const auto entered, EnteredSession::enter(session->handle()));
    // A branch belongs to the thread that started it.
    if (!on_this_thread && session->coordination()) return Error{MQRC_ASYNC_XA_CONFLICT};
    if (!session->consumers().any_registered()) return Error{MQRC_NO_CALLBACKS_ACTIVE};
    TENACE_TRY(session->gate().start());
    session->consumers().set_control_options(options);
  }
  if (on_this_thread) return session->consumers().dispatch(true);
  try {
    start_quiet_thread([session] { (void)session->consumers().dispatch(false); }).detach();
  } catch (const std::system_error&) {
    session->gate().finish();
    return Error{MQRC_RESOURCE_PROBLEM};
  }
  return {};
}

CallResult completion_of(const Status& status) { return status.ok() ? CallResult() : status.error(); }

}  // namespace

CallResult mq_cb(MQHCONN connection, MQLONG operation, const void* cbd, MQHOBJ object, const void* md,
                 const void* gmo) {
  TENACE_ASSIGN(const auto session, EnteredSession::enter(connection));
  Consumers& consumers = session->consumers();
  if (operation == MQOP_REGISTER || operation == (MQOP_REGISTER | MQOP_SUSPEND)) {
    TENACE_ASSIGN(const MQCBD callback, load_callback(cbd));
    if (callback.CallbackType == MQCBT_EVENT_HANDLER) {
      consumers.set_event_handler(callback);
      return {};
    }
    TENACE_TRY(register_consumer(*session, callback, object, md, gmo));
    return operation == MQOP_REGISTER ? CallResult() : completion_of(consumers.set_suspended(object, true));
  }
  if (operation != MQOP_DEREGISTER && operation != MQOP_SUSPEND && operation != MQOP_RESUME) {
    return Error{MQRC_OPERATION_ERROR};
  }
  const Result<MQCBD> described = load_structure<MQCBD>(cbd);
  if (described.ok() && described->CallbackType == MQCBT_EVENT_HANDLER) object = MQHO_NONE;
  if (object != MQHO_NONE) TENACE_TRY(session->find_object(object));
  if (operation == MQOP_DEREGISTER) return completion_of(consumers.remove(object));
  return completion_of(consumers.set_suspended(object, operation == MQOP_SUSPEND));
}

CallResult mq_ctl(MQHCONN connection, MQLONG operation, const void* options) {
  TENACE_ASSIGN(const auto session, find_session(connection));
  TENACE_ASSIGN(const MQCTLO control, load_structure<MQCTLO>(options));
  if (has_option(control.Options, ~(MQCTLO_THREAD_AFFINITY | MQCTLO_FAIL_IF_QUIESCING))) {
    return Error{MQRC_OPTIONS_ERROR};
  }
  switch (operation) {
    case MQOP_START:
    case MQOP_START_WAIT:
      return start_delivery(session, control, operation == MQOP_START_WAIT);
    case MQOP_STOP:
      return completion_of(session->gate().stop());
    case MQOP_SUSPEND:
      return completion_of(session->gate().suspend());
    case MQOP_RESUME:
      return completion_of(session->gate().resume());
    default:
      return Error{MQRC_OPERATION_ERROR};
  }
}

}  // namespace tenace
