#include <algorithm>

#include <fmt/core.h>

#include "admin/handlers.h"
#include "auth/rights.h"
#include "engine/engine.h"

// Listeners and services: the objects that are either running or not.
namespace tenace::admin {
namespace {

using namespace rows;

constexpr Word kRunning[] = {{"RUNNING", MQSVC_STATUS_RUNNING}};
constexpr Word kTrackedServices[] = {{"SERVER", MQSVC_TYPE_SERVER}, {"COMMAND", MQSVC_TYPE_COMMAND}};
constexpr Row kStateOptions[] = {kIgnoreState};

constexpr Row kListenerStatusFields[] = {
    object_name("LISTENER", MQCACH_LISTENER_NAME, kAny),
    choice("STATUS", MQIACH_LISTENER_STATUS, kAny, kRunning),
    count("PID", MQIACF_PROCESS_ID),
    text("STARTDA", MQCACH_LISTENER_START_DATE, kAny, MQ_DATE_LENGTH),
    text("STARTTI", MQCACH_LISTENER_START_TIME, kAny, MQ_TIME_LENGTH),
    text("DESCR", MQCACH_LISTENER_DESC, kAny, 64),
    choice("TRPTYPE", MQIACH_XMIT_PROTOCOL_TYPE, kAny, kTransports),
    choice("CONTROL", MQIACH_LISTENER_CONTROL, kAny, kStartControl),
    text("IPADDR", MQCACH_IP_ADDRESS, kAny, MQ_CONN_NAME_LENGTH),
    count("PORT", MQIACH_PORT),
    count("BACKLOG", MQIACH_BACKLOG),
};

constexpr Row kServiceStatusFields[] = {
    object_name("SERVICE", MQCA_SERVICE_NAME, kAny),
    choice("STATUS", MQIACF_SERVICE_STATUS, kAny, kRunning),
    count("PID", MQIACF_PROCESS_ID),
    text("STARTDA", MQCACF_SERVICE_START_DATE, kAny, MQ_DATE_LENGTH),
    text("STARTTI", MQCACF_SERVICE_START_TIME, kAny, MQ_TIME_LENGTH),
    choice("CONTROL", MQIA_SERVICE_CONTROL, kAny, kStartControl),
    choice("SERVTYPE", MQIA_SERVICE_TYPE, kAny, kTrackedServices),
    text("STARTCMD", MQCA_SERVICE_START_COMMAND, kAny, 255),
    text("STARTARG", MQCA_SERVICE_START_ARGS, kAny, 255),
    text("STOPCMD", MQCA_SERVICE_STOP_COMMAND, kAny, 255),
    text("STOPARG", MQCA_SERVICE_STOP_ARGS, kAny, 255),
    text("STDOUT", MQCA_STDOUT_DESTINATION, kAny, 255),
    text("STDERR", MQCA_STDERR_DESTINATION, kAny, 255),
    text("DESCR", MQCA_SERVICE_DESC, kAny, 64),
};

template <typename Control>
auto statuses_from(const Control* control) {
  return control ? control->statuses() : decltype(control->statuses())();
}

template <typename Control>
bool runs(const Control* control, const std::string& name) {
  return std::ranges::any_of(statuses_from(control), [&](const auto& status) { return status.name == name; });
}

// For an object that is already as the command wants it.
Status unless_ignored(const Request& request, Reason reason, std::string_view state) {
  if (request.command.number(MQIACF_IGNORE_STATE) == MQIS_YES) return {};
  return Error{reason, fmt::format("{}({}) is {}. IGNSTATE(YES) makes that a success.",
                                   request.command.spec->noun, request.command.name, state)};
}

Status start_listener(const Request& request, const Completion& done) {
  TENACE_ASSIGN(const Object* listener, named_object(request, ObjectType::kListener, kControlRight));
  ListenerControl* control = request.manager.controls.listeners;
  if (!control) return Error{MQRCCF_LISTENER_NOT_STARTED, "Listeners do not run in this queue manager."};
  if (runs(control, listener->name())) {
    done(unless_ignored(request, MQRCCF_LISTENER_RUNNING, "already active"));
  } else {
    control->start(*listener, done);
  }
  return {};
}

Status stop_listener(const Request& request, const Completion& done) {
  TENACE_ASSIGN(const Object* listener, named_object(request, ObjectType::kListener, kControlRight));
  ListenerControl* control = request.manager.controls.listeners;
  if (runs(control, listener->name())) {
    control->stop(listener->name(), done);
  } else {
    done(unless_ignored(request, MQRCCF_LISTENER_STOPPED, "not active"));
  }
  return {};
}

Status start_service(const Request& request, const Completion& done) {
  TENACE_ASSIGN(const Object* service, named_object(request, ObjectType::kService, kControlRight));
  ServiceControl* control = request.manager.controls.services;
  if (!control) {
    return Error{MQRCCF_PROGRAM_NOT_AVAILABLE,
                 fmt::format("Service {} was not started: it runs a program, and services are not allowed. "
                             "To allow them, start the queue manager with --allow-services.",
                             service->name())};
  }
  done(runs(control, service->name()) ? unless_ignored(request, MQRCCF_SERVICE_RUNNING, "already active")
                                      : control->start(*service));
  return {};
}

Status stop_service(const Request& request, const Completion& done) {
  TENACE_ASSIGN(const Object* service, named_object(request, ObjectType::kService, kControlRight));
  ServiceControl* control = request.manager.controls.services;
  // Nothing tracks a SERVTYPE(COMMAND) service, so its STOPCMD always runs.
  const bool tracked = service->number(MQIA_SERVICE_TYPE) == MQSVC_TYPE_SERVER;
  const bool stoppable = tracked ? runs(control, service->name()) : control != nullptr;
  done(stoppable ? control->stop(*service) : unless_ignored(request, MQRCCF_SERVICE_STOPPED, "not active"));
  return {};
}

Result<Reply> display_listener_status(const Request& request) {
  Listing listing(request, {MQCACH_LISTENER_NAME, MQIACH_LISTENER_STATUS, MQIACF_PROCESS_ID});
  for (const ListenerStatus& status : statuses_from(request.manager.controls.listeners)) {
    const Object* listener = request.manager.engine.catalog().find(ObjectType::kListener, status.name);
    if (!listener || !listing.admits(ObjectType::kListener, status.name)) continue;
    RecordBuilder record(kListenerStatusFields);
    record.add(MQCACH_LISTENER_NAME, status.name);
    record.add(MQIACH_LISTENER_STATUS, MQSVC_STATUS_RUNNING);
    record.add(MQIACF_PROCESS_ID, request.manager.process_id);
    record.add_time(MQCACH_LISTENER_START_DATE, MQCACH_LISTENER_START_TIME, status.started_wall_ms);
    record.add(MQCACH_IP_ADDRESS, status.address.empty() ? "*" : status.address);
    record.add(MQIACH_PORT, status.port);
    record.add(MQIACH_BACKLOG, status.backlog);
    for (const Selector kept : {MQCACH_LISTENER_DESC, MQIACH_XMIT_PROTOCOL_TYPE, MQIACH_LISTENER_CONTROL}) {
      record.add(kept, *listener->find(kept));
    }
    listing.add_if_passes(record.take());
  }
  return listing.finish(
      {MQRCCF_LSTR_STATUS_NOT_FOUND, "Listener status not found: none that matches is running."});
}

Result<Reply> display_service_status(const Request& request) {
  Listing listing(request, {MQCA_SERVICE_NAME, MQIACF_SERVICE_STATUS, MQIACF_PROCESS_ID});
  for (const ServiceStatus& status : statuses_from(request.manager.controls.services)) {
    const Object* service = request.manager.engine.catalog().find(ObjectType::kService, status.name);
    if (!service || !listing.admits(ObjectType::kService, status.name)) continue;
    RecordBuilder record(kServiceStatusFields);
    record.add(MQCA_SERVICE_NAME, status.name);
    record.add(MQIACF_SERVICE_STATUS, MQSVC_STATUS_RUNNING);
    record.add(MQIACF_PROCESS_ID, status.process_id);
    record.add_time(MQCACF_SERVICE_START_DATE, MQCACF_SERVICE_START_TIME, status.started_wall_ms);
    for (const Selector kept : {MQIA_SERVICE_CONTROL, MQIA_SERVICE_TYPE, MQCA_SERVICE_START_COMMAND,
                                MQCA_SERVICE_START_ARGS, MQCA_SERVICE_STOP_COMMAND, MQCA_SERVICE_STOP_ARGS,
                                MQCA_STDOUT_DESTINATION, MQCA_STDERR_DESTINATION, MQCA_SERVICE_DESC}) {
      record.add(kept, *service->find(kept));
    }
    listing.add_if_passes(record.take());
  }
  return listing.finish(
      {MQRCCF_SERV_STATUS_NOT_FOUND, "Service status not found: none that matches is running."});
}

}  // namespace

void add_listener_commands(std::vector<CommandSpec>& table) {
  const auto add = [&](std::string_view verb, Kinds of, int32_t pcf_command, Note success, auto* start) {
    table.push_back({.verb = verb,
                     .noun = only_kind(of)->noun,
                     .kinds = of,
                     .options = kStateOptions,
                     .pcf_command = pcf_command,
                     .pcf_name = attributes_of(*only_kind(of)).front()->selector,
                     .success = std::move(success),
                     .start = start});
  };
  add("START", kListener, MQCMD_START_CHANNEL_LISTENER, {"AMQ8021I", "Request to start listener accepted."},
      start_listener);
  add("STOP", kListener, MQCMD_STOP_CHANNEL_LISTENER, {"AMQ8706I", "Request to stop listener accepted."},
      stop_listener);
  add("START", kService, MQCMD_START_SERVICE, {"AMQ8733I", "Request to start service accepted."},
      start_service);
  add("STOP", kService, MQCMD_STOP_SERVICE, {"AMQ8732I", "Request to stop service accepted."}, stop_service);
  table.push_back({.verb = "DISPLAY",
                   .noun = "LSSTATUS",
                   .name_rule = NameRule::kGeneric,
                   .kinds = kListener,
                   .fields = fields_from(kListenerStatusFields),
                   .pcf_command = MQCMD_INQUIRE_LISTENER_STATUS,
                   .pcf_name = MQCACH_LISTENER_NAME,
                   .pcf_requested = MQIACF_LISTENER_STATUS_ATTRS,
                   .success = {"AMQ8631I", "Display listener status details."},
                   .run = display_listener_status});
  table.push_back({.verb = "DISPLAY",
                   .noun = "SVSTATUS",
                   .name_rule = NameRule::kGeneric,
                   .kinds = kService,
                   .fields = fields_from(kServiceStatusFields),
                   .pcf_command = MQCMD_INQUIRE_SERVICE_STATUS,
                   .pcf_name = MQCA_SERVICE_NAME,
                   .pcf_requested = MQIACF_SERVICE_STATUS_ATTRS,
                   .success = {"AMQ8632I", "Display service status details."},
                   .run = display_service_status});
}

}  // namespace tenace::admin
