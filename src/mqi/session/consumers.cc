#include "mqi/session/consumers.h"

#include <algorithm>

#include "mqi/session/session.h"

namespace tenace {

void Consumers::add(MQHOBJ object, const MQCBD& callback, const MQMD& md, const MQGMO& gmo) {
  const bool is_new = !consumers_.contains(object);
  Consumer& consumer = consumers_[object];
  consumer = {.callback = callback, .md = md, .gmo = gmo, .started = consumer.started};
  restart_wait(consumer, true);
  if (is_new) notify(callback, object, MQCBDO_REGISTER_CALL, MQCBCT_REGISTER_CALL);
}

void Consumers::set_event_handler(const MQCBD& callback) {
  if (!std::exchange(event_handler_, callback))
    notify(callback, MQHO_NONE, MQCBDO_REGISTER_CALL, MQCBCT_REGISTER_CALL);
}

Status Consumers::remove(MQHOBJ object) {
  std::optional<MQCBD> callback;
  if (object == MQHO_NONE) {
    callback = std::exchange(event_handler_, std::nullopt);
  } else if (const auto removed = consumers_.extract(object)) {
    callback = removed.mapped().callback;
    if (removed.mapped().started) notify(*callback, object, MQCBDO_STOP_CALL, MQCBCT_STOP_CALL);
  }
  if (!callback) return Error{MQRC_CALLBACK_NOT_REGISTERED};
  notify(*callback, object, MQCBDO_DEREGISTER_CALL, MQCBCT_DEREGISTER_CALL);
  return {};
}

Status Consumers::set_suspended(MQHOBJ object, bool suspended) {
  const auto found = consumers_.find(object);
  if (found == consumers_.end()) return Error{MQRC_CALLBACK_NOT_REGISTERED};
  found->second.suspended = suspended;
  found->second.dry = false;
  restart_wait(found->second, true);
  return {};
}

void Consumers::remove_all() {
  while (!consumers_.empty()) (void)remove(consumers_.begin()->first);
  (void)remove(MQHO_NONE);
}

bool Consumers::any_active() const {
  return std::ranges::any_of(consumers_, [](const auto& entry) { return !entry.second.suspended; });
}

void Consumers::announce(const CallResult& event, int32_t reconnect_delay_ms) {
  if (!event_handler_) return;
  MQCBC context = context_for(*event_handler_, MQHO_NONE, MQCBCT_EVENT_CALL, event);
  context.ReconnectDelay = reconnect_delay_ms;
  if (!event.ok()) context.State = MQCS_STOPPED;
  invoke(*event_handler_, context);
}

MQCBC Consumers::context_for(const MQCBD& callback, MQHOBJ object, int32_t call_type,
                             const CallResult& outcome) const {
  return {.StrucId = {MQCBC_STRUC_ID_ARRAY},
          .Version = MQCBC_VERSION_2,
          .CallType = call_type,
          .Hobj = object,
          .CallbackArea = callback.CallbackArea,
          .ConnectionArea = control_.ConnectionArea,
          .CompCode = outcome.code,
          .Reason = outcome.reason};
}

void Consumers::invoke(const MQCBD& callback, MQCBC context, MQMD* md, MQGMO* gmo, void* data) {
  const auto function = reinterpret_cast<MQCB_FUNCTION*>(callback.CallbackFunction);
  const MQCBC before = context;
  session_.gate().call_back([&] { function(session_.handle(), md, gmo, data, &context); });
  // Both areas are the callback's to change, and the change lasts.
  if (context.ConnectionArea != before.ConnectionArea) control_.ConnectionArea = context.ConnectionArea;
  if (context.CallbackArea == before.CallbackArea) return;
  if (const auto found = consumers_.find(before.Hobj); found != consumers_.end()) {
    found->second.callback.CallbackArea = context.CallbackArea;
  } else if (before.Hobj == MQHO_NONE && event_handler_) {
    event_handler_->CallbackArea = context.CallbackArea;
  }
}

void Consumers::notify(MQCBD callback, MQHOBJ object, int32_t option, int32_t call_type) {
  if (has_option(callback.Options, option)) invoke(callback, context_for(callback, object, call_type, {}));
}

}  // namespace tenace
