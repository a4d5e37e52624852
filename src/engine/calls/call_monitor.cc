#include "engine/calls/call_monitor.h"

namespace tenace::core {
namespace {

Event& add_caller(Event& event, const ConnectRequest& caller) {
  return event.integer(MQIA_APPL_TYPE, caller.application_type)
      .text(MQCACF_APPL_NAME, caller.application, MQ_APPL_NAME_LENGTH)
      .text_if_any(MQCACH_CONNECTION_NAME, caller.address, MQ_CONN_NAME_LENGTH)
      .text_if_any(MQCACH_CHANNEL_NAME, caller.channel, MQ_CHANNEL_NAME_LENGTH);
}

Event& add_opened_object(Event& event, const OpenRequest& request) {
  const Selector name = request.object_type == MQOT_TOPIC      ? MQCA_TOPIC_NAME
                        : request.object_type == MQOT_PROCESS  ? MQCA_PROCESS_NAME
                        : request.object_type == MQOT_NAMELIST ? MQCA_NAMELIST_NAME
                                                               : MQCA_Q_NAME;
  return event.text_if_any(name, request.name, MQ_OBJECT_NAME_LENGTH)
      .text_if_any(MQCACF_OBJECT_Q_MGR_NAME, request.queue_manager, MQ_Q_MGR_NAME_LENGTH)
      .text_if_any(MQCA_TOPIC_STRING, request.topic_string, request.topic_string.size());
}

// The names at which the route broke.
void add_missing_link(Event& event, const Catalog& catalog, const OpenRequest& request, Reason reason) {
  const Route route = resolve(catalog, request.name, request.queue_manager);
  std::string base, transmission;
  for (const Step& step : route.path) {
    if (step.object->is_queue(MQQT_ALIAS) && base.empty()) base = step.object->text(MQCA_BASE_OBJECT_NAME);
    if (step.object->is_queue(MQQT_REMOTE)) transmission = step.object->text(MQCA_XMIT_Q_NAME);
  }
  if (reason == MQRC_UNKNOWN_DEF_XMIT_Q || reason == MQRC_DEF_XMIT_Q_TYPE_ERROR ||
      reason == MQRC_DEF_XMIT_Q_USAGE_ERROR) {
    transmission = catalog.queue_manager().text(MQCA_DEF_XMIT_Q_NAME);
  }
  event.text_if_any(MQCA_BASE_OBJECT_NAME, base, MQ_Q_NAME_LENGTH)
      .text_if_any(MQCA_XMIT_Q_NAME, transmission, MQ_Q_NAME_LENGTH);
}

}  // namespace

void CallMonitor::count(counts::ObjectVerb verb, const Subject& subject, bool failed) {
  const bool has_place = subject.object_type >= 0 && subject.object_type < counts::kByType;
  count(counts::object_calls(verb, failed), has_place ? subject.object_type : MQOT_NONE);
  if (!failed && subject.queue != nullptr) subject.queue->statistics.tally.add(counts::kQueueCalls, verb);
}

std::optional<Event> CallMonitor::authority_event(const ConnectRequest& caller, Reason reason, int32_t scope,
                                                  int32_t if_refused, int32_t if_allowed) const {
  const bool is_refused = reason == MQRC_NOT_AUTHORIZED;
  const bool tells_of_success = reason == MQRC_NONE && !caller.internal &&
                                catalog_.queue_manager().number(MQIA_AUTHOREV_SCOPE) >= scope;
  if (!(is_refused || tells_of_success) || !wants_event(catalog_, MQRC_NOT_AUTHORIZED)) return std::nullopt;
  Event event(MQCMD_Q_MGR_EVENT, is_refused ? MQRC_NOT_AUTHORIZED : MQRCCF_AUTHORIZED);
  const std::string& user = caller.principal.user;
  event.integer(MQIACF_REASON_QUALIFIER, is_refused ? if_refused : if_allowed)
      .text(MQCACF_USER_IDENTIFIER, user, std::max<size_t>(user.size(), MQ_USER_ID_LENGTH));
  return add_caller(event, caller);
}

void CallMonitor::on_connect(const ConnectRequest& caller, const Status& admitted) {
  count(admitted.ok() ? counts::kConnects : counts::kFailedConnects);
  if (admitted.ok()) activity_.connections.add(1);
  if (const auto event = authority_event(caller, admitted.reason(), MQAUSC_ALLCONNS, MQRQ_CONN_NOT_AUTHORIZED,
                                         MQRQ_CONN_AUTHORIZED)) {
    sender_.raise(*event);
  }
}

void CallMonitor::on_refused(const ConnectRequest& caller, int32_t qualifier, std::string_view claimed_user) {
  count(counts::kFailedConnects);
  if (auto event = authority_event(caller, MQRC_NOT_AUTHORIZED, 0, qualifier, 0)) {
    sender_.raise(event->text_if_any(MQCACF_CSP_USER_IDENTIFIER, claimed_user,
                                     std::min<size_t>(claimed_user.size(), MQ_CLIENT_USER_ID_LENGTH)));
  }
}

void CallMonitor::on_disconnect(counts::Disconnection how) {
  count(counts::kDisconnects, how);
  activity_.connections.add(-1);
}

void CallMonitor::on_open(const ConnectRequest& caller, const OpenRequest& request, const Status& status) {
  const Reason reason = status.reason();
  if (auto event =
          authority_event(caller, reason, MQAUSC_ALLCHECKS, MQRQ_OPEN_NOT_AUTHORIZED, MQRQ_OPEN_AUTHORIZED)) {
    return sender_.raise(add_opened_object(event->integer(MQIACF_OPEN_OPTIONS, request.options), request));
  }
  if (!is_of_broken_route(reason) || !wants_event(catalog_, reason)) return;
  Event event(MQCMD_Q_MGR_EVENT, reason);
  add_opened_object(event, request);
  if (request.object_type == MQOT_Q) add_missing_link(event, catalog_, request, reason);
  sender_.raise(add_caller(event, caller));
}

void CallMonitor::on_close_refused(const ConnectRequest& caller, const Handle& handle) {
  if (auto event = authority_event(caller, MQRC_NOT_AUTHORIZED, 0, MQRQ_CLOSE_NOT_AUTHORIZED, 0))
    sender_.raise(event->text(MQCA_Q_NAME, handle.name(), MQ_Q_NAME_LENGTH));
}

void CallMonitor::on_put(const ConnectRequest& caller, const Handle* handle, bool is_put1,
                         const PutRequest& request, const PutReply& reply) {
  using namespace counts;
  Queue* queue = handle != nullptr ? handle->route.queue() : nullptr;
  if (handle != nullptr && reply.outcome.reason == MQRC_PUT_INHIBITED)
    on_inhibited(caller, *handle, MQRC_PUT_INHIBITED);
  if (handle != nullptr && queue == nullptr) return on_publish(is_put1, request.body.size(), reply);
  if (reply.outcome.failed()) {
    const Count failure = is_put1 ? kFailedPut1s : kFailedPuts;
    return queue != nullptr ? queue->count(failure) : count(failure);
  }
  const bool persistent = reply.persistence.persistent();
  count(kPuts, persistent);
  activity_.tally.add(kPutBytes, persistent, request.body.size());
  if (!is_put1) return;
  count(kPut1s, persistent);
  // A delayed message has not arrived.
  if (queue != nullptr && request.delay_ms == 0) queue->statistics.tally.add(kPut1s, persistent);
}

void CallMonitor::on_publish(bool is_put1, size_t bytes, const PutReply& reply) {
  using namespace counts;
  if (reply.outcome.failed()) return count(is_put1 ? kFailedTopicPut1s : kFailedTopicPuts);
  const bool persistent = reply.persistence.persistent();
  count(kTopicPuts, persistent);
  activity_.tally.add(kTopicBytes, persistent, bytes);
  if (is_put1) count(kTopicPut1s, persistent);
}

void CallMonitor::on_inhibited(const ConnectRequest& caller, const Handle& handle, Reason reason) {
  if (!wants_event(catalog_, reason)) return;
  const auto& names = handle.route.names();
  Event event(MQCMD_Q_MGR_EVENT, reason);
  add_opened_object(event, {.object_type = handle.object_type,
                            .name = names.name,
                            .queue_manager = names.queue_manager,
                            .topic_string = names.topic_string});
  sender_.raise(add_caller(event, caller));
}

void CallMonitor::on_subscribe(const ConnectRequest& caller, const SubscribeRequest& request, bool is_new,
                               const Status& status, bool for_destination) {
  using namespace counts;
  const SubscriptionFields& fields = request.fields;
  const Subscribing kind = is_new ? kCreated : (fields.options & MQSO_ALTER) != 0 ? kAltered : kResumed;
  if (status.ok()) {
    count((fields.options & MQSO_DURABLE) != 0 ? kDurableSubscribes : kOtherSubscribes, kind);
  } else {
    count(kFailedSubscribes);
  }
  auto event = authority_event(caller, status.reason(), MQAUSC_ALLCHECKS,
                               for_destination ? MQRQ_SUB_DEST_NOT_AUTHORIZED : MQRQ_SUB_NOT_AUTHORIZED,
                               MQRQ_SUB_AUTHORIZED);
  if (!event) return;
  event->integer(MQIACF_SUB_OPTIONS, fields.options);
  sender_.raise(add_opened_object(
      *event, {.object_type = MQOT_TOPIC, .name = fields.object_name, .topic_string = fields.topic_string}));
}

}  // namespace tenace::core
