#include <algorithm>

#include "mqi/arguments/caller_memory.h"
#include "mqi/session/sessions.h"
#include "mqi/verbs.h"

namespace tenace {
namespace {

Result<SubscriptionDescriptor> load_subscription(const void* caller) {
  SubscriptionDescriptor descriptor;
  TENACE_ASSIGN(descriptor.sd, load_structure<MQSD>(caller));
  MQSD& sd = descriptor.sd;
  TENACE_ASSIGN(descriptor.object_string, load_text(caller, sd.ObjectString, MQRC_OBJECT_STRING_ERROR));
  TENACE_ASSIGN(descriptor.name, load_text(caller, sd.SubName, MQRC_SUB_NAME_ERROR));
  TENACE_ASSIGN(descriptor.user_data, load_text(caller, sd.SubUserData, MQRC_SUB_USER_DATA_ERROR));
  TENACE_ASSIGN(descriptor.selection, load_text(caller, sd.SelectionString, MQRC_SELECTION_STRING_ERROR));
  if (!has_valid_room(caller, sd.ResObjectString)) return Error{MQRC_RES_OBJECT_STRING_ERROR};
  sd.ResObjectString.VSBufSize = kMaxVariableText;
  return descriptor;
}

// False if ResObjectString was too short.
bool store_subscription(void* caller, const SubscriptionDescriptor& reply) {
  MQSD sd = *load_structure<MQSD>(caller);
  std::ranges::copy(reply.sd.SubCorrelId, sd.SubCorrelId);
  if (has_option(sd.Options, MQSO_RESUME | MQSO_ALTER)) {
    sd.Options = reply.sd.Options;
    std::ranges::copy(reply.sd.ObjectName, sd.ObjectName);
    std::ranges::copy(reply.sd.PubAccountingToken, sd.PubAccountingToken);
    std::ranges::copy(reply.sd.PubApplIdentityData, sd.PubApplIdentityData);
    sd.SubExpiry = reply.sd.SubExpiry;
    sd.PubPriority = reply.sd.PubPriority;
    sd.SubLevel = reply.sd.SubLevel;
    // These are inputs too, so they change only where the caller left room.
    if (sd.SubUserData.VSBufSize > 0) store_text(caller, sd.SubUserData, reply.user_data);
    if (sd.SelectionString.VSBufSize > 0) store_text(caller, sd.SelectionString, reply.selection);
  }
  const bool fits = store_text(caller, sd.ResObjectString, reply.resolved_string);
  store_structure(caller, sd);
  return fits;
}

// A durable subscription is resumed, and any other is made again.
Status resubscribe(Link& link, OpenObject& subscription, SubscribeCall call, OpenObject* queue,
                   bool managed) {
  MQLONG& options = call.descriptor.sd.Options;
  if (has_option(options, MQSO_DURABLE)) options = (options & ~(MQSO_CREATE | MQSO_ALTER)) | MQSO_RESUME;
  call.handle = managed || queue == nullptr ? MQHO_NONE : queue->opened.handle;
  TENACE_TRY(link.exchange(call));
  TENACE_TRY(call.status());
  subscription.opened.handle = call.subscription;
  if (managed && queue != nullptr) queue->opened.handle = call.handle;
  return {};
}

// It is reopened first, as the older handle, and its subscription then gives it the new number.
OpenObject managed_queue(MQHOBJ remote, int32_t subscription_options) {
  OpenObject queue;
  queue.opened.handle = remote;
  queue.opened.options = MQOO_INPUT_SHARED | MQOO_BROWSE | MQOO_INQUIRE;
  if (has_option(subscription_options, MQSO_READ_AHEAD)) queue.opened.options |= MQOO_READ_AHEAD;
  queue.reopen = [](Link& /*link*/, OpenObject& self) {
    self.opened.handle = MQHO_UNUSABLE_HOBJ;
    return Status();
  };
  return queue;
}

}  // namespace

CallResult mq_sub(MQHCONN connection, void* sd, MQHOBJ* object, MQHOBJ* subscription) {
  TENACE_ASSIGN(const auto session, EnteredSession::enter(connection));
  if (object == nullptr || subscription == nullptr) return Error{MQRC_HOBJ_ERROR};
  *subscription = MQHO_UNUSABLE_HOBJ;
  SubscribeCall request;
  TENACE_ASSIGN(request.descriptor, load_subscription(sd));
  const int32_t options = request.descriptor.sd.Options;
  std::shared_ptr<OpenObject> queue;
  if (!has_option(options, MQSO_MANAGED) && *object != MQHO_NONE) {
    TENACE_ASSIGN(queue, session->find_object(*object));
  }
  SubscribeCall call = request;
  CallResult result = session->call(call, queue.get());
  TENACE_TRY(result);

  const bool managed = queue == nullptr && call.handle > 0;
  if (managed) {
    *object = session->add_object(managed_queue(call.handle, options));
    queue = *session->find_object(*object);
  }
  OpenObject made;
  made.opened.handle = call.subscription;
  made.reopen = [request, managed, destination = std::weak_ptr(queue)](Link& link, OpenObject& self) {
    return resubscribe(link, self, request, destination.lock().get(), managed);
  };
  *subscription = session->add_object(std::move(made));
  return store_subscription(sd, call.descriptor) ? result : CallResult::warning(MQRC_RES_OBJECT_STRING_ERROR);
}

CallResult mq_subrq(MQHCONN connection, MQHOBJ subscription, MQLONG action, void* options) {
  TENACE_ASSIGN(const auto session, EnteredSession::enter(connection));
  TENACE_ASSIGN(const auto opened, session->find_object(subscription));
  if (action != MQSR_ACTION_PUBLICATION) return Error{MQRC_ACTION_ERROR};
  RetainedCall call;
  if (options != nullptr) {
    TENACE_ASSIGN(call.sro, load_structure<MQSRO>(options));
  }
  if (has_option(call.sro.Options, ~MQSRO_FAIL_IF_QUIESCING)) return Error{MQRC_OPTIONS_ERROR};
  CallResult result = session->call(call, opened.get());
  if (options != nullptr) store_structure(options, call.sro);
  return result;
}

}  // namespace tenace
