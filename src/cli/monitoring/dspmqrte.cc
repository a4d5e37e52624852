#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "base/clock.h"
#include "base/reason.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages/message_support.h"
#include "cli/monitoring/traced_route.h"
#include "cli/samples/sample_support.h"
#include "cli/support/output.h"
#include "cli/support/stop_signal.h"

namespace tenace {
namespace {

constexpr int kRouteIncomplete = 10;
constexpr int kRouteNotTraced = 20;
constexpr MQLONG kRoutePollMs = 200;

struct RouteOptions {
  std::string queue_manager, target, target_manager, reply_queue, reply_manager;
  std::optional<std::string> id;
  std::string deliver = "no", persistence = "no", detail = "medium", forward = "supported";
  std::string reports = "activity,discard", pass_expiry = "yes", view = "summary";
  int64_t priority = MQPRI_PRIORITY_AS_Q_DEF, most_activities = MQROUTE_UNLIMITED_ACTIVITIES, expiry_s = 60;
  std::optional<int64_t> wait_s;
  bool as_client = false, accumulate = false, reply = false, no_display = false, browse = false,
       not_bound = false;
};

Result<MQLONG> report_options(const RouteOptions& options) {
  constexpr std::pair<std::string_view, MQLONG> kWords[] = {{"none", MQRO_NONE},
                                                            {"activity", MQRO_ACTIVITY},
                                                            {"coa", MQRO_COA_WITH_FULL_DATA},
                                                            {"cod", MQRO_COD_WITH_FULL_DATA},
                                                            {"exception", MQRO_EXCEPTION_WITH_FULL_DATA},
                                                            {"expiration", MQRO_EXPIRATION_WITH_FULL_DATA},
                                                            {"discard", MQRO_DISCARD_MSG}};
  MQLONG report = options.pass_expiry == "yes" ? MQRO_PASS_DISCARD_AND_EXPIRY : MQRO_NONE;
  for (const std::string_view word : split(options.reports, ',')) {
    const auto* found = std::ranges::find(kWords, trim(word), &std::pair<std::string_view, MQLONG>::first);
    if (found == std::end(kWords))
      return Error{MQRC_REPORT_OPTIONS_ERROR,
                   "-ro takes none, or some of activity, coa, cod, exception, expiration and discard"};
    report |= found->second;
  }
  return report;
}

// Its first activity, which is the put, is counted already.
PcfItems route_controls(const RouteOptions& options) {
  const auto one = [](int32_t selector, int64_t value) {
    return PcfItems{PcfParameter::integer(selector, static_cast<int32_t>(value))};
  };
  return pcf_group(
      MQGACF_TRACE_ROUTE,
      {one(MQIACF_ROUTE_DETAIL, options.detail == "low"    ? MQROUTE_DETAIL_LOW
                                : options.detail == "high" ? MQROUTE_DETAIL_HIGH
                                                           : MQROUTE_DETAIL_MEDIUM),
       one(MQIACF_RECORDED_ACTIVITIES, options.no_display && !options.accumulate ? 0 : 1),
       one(MQIACF_UNRECORDED_ACTIVITIES, options.no_display && !options.accumulate ? 1 : 0),
       one(MQIACF_DISCONTINUITY_COUNT, 0), one(MQIACF_MAX_ACTIVITIES, options.most_activities),
       one(MQIACF_ROUTE_ACCUMULATION, options.reply        ? MQROUTE_ACCUMULATE_AND_REPLY
                                      : options.accumulate ? MQROUTE_ACCUMULATE_IN_MSG
                                                           : MQROUTE_ACCUMULATE_NONE),
       one(MQIACF_ROUTE_FORWARDING,
           options.forward == "all" ? MQROUTE_FORWARD_ALL : MQROUTE_FORWARD_IF_SUPPORTED),
       one(MQIACF_ROUTE_DELIVERY, options.deliver == "yes" ? MQROUTE_DELIVER_YES : MQROUTE_DELIVER_NO)});
}

class RouteTracer {
 public:
  RouteTracer(const RouteOptions& options, MQHCONN connection) : options_(options), connection_(connection) {}
  RouteTracer(const RouteTracer&) = delete;
  RouteTracer& operator=(const RouteTracer&) = delete;
  ~RouteTracer() {
    if (owns_source_) mq_close(connection_, &source_, MQCO_DELETE_PURGE);
  }

  // Puts a trace-route message, and unless told not to, waits for what comes back.
  Status trace(MQLONG report);
  // Reads what an earlier message has left on the target queue.
  Status recall(const MQBYTE24& id);
  const TracedRoute& route() const { return route_; }

 private:
  static Status check(const std::string& what, const CallResult& result) {
    if (result.ok()) return {};
    return Error{result.reason, what + " failed"};
  }
  Status open(const std::string& name, const std::string& manager, MQLONG how, MQOD& od,
              MQHOBJ& handle) const;
  Status prepare_replies(MQMD& md);
  MQLONG default_persistence() const;
  std::string resolved_manager() const;
  std::string own_manager() const;
  Status try_put(MQHOBJ target, MQMD md) const;
  // Takes the next message about `id`. Returns whether there was one.
  Result<bool> read_next(const MQBYTE24& id, MQLONG match, MQLONG wait_ms);
  Status await(const MQBYTE24& id);

  const RouteOptions& options_;
  MQHCONN connection_;
  MQHOBJ source_ = MQHO_UNUSABLE_HOBJ;
  bool owns_source_ = false;
  MQLONG browse_ = MQGMO_BROWSE_FIRST;
  std::string buffer_ = std::string(65536, '\0');
  TracedRoute route_;
};

Status RouteTracer::open(const std::string& name, const std::string& manager, MQLONG how, MQOD& od,
                         MQHOBJ& handle) const {
  od = {MQOD_DEFAULT};
  od.Version = MQOD_VERSION_3;
  set_field(od.ObjectName, name);
  set_field(od.ObjectQMgrName, manager);
  set_field(od.DynamicQName, "AMQ.DSPMQRTE.*");
  return check("MQOPEN of " + name, mq_open(connection_, &od, how | MQOO_FAIL_IF_QUIESCING, &handle));
}

Status RouteTracer::prepare_replies(MQMD& md) {
  set_field(md.ReplyToQ, options_.reply_queue);
  set_field(md.ReplyToQMgr, options_.reply_manager);
  if (options_.no_display) return {};
  // Reports have the message's persistence, and a temporary queue takes no persistent one.
  const char* model =
      options_.persistence == "no" ? "SYSTEM.DEFAULT.MODEL.QUEUE" : "SYSTEM.DURABLE.MODEL.QUEUE";
  const std::string name = options_.reply_queue.empty() ? model : options_.reply_queue;
  MQOD od;
  TENACE_TRY(open(name, "", MQOO_BROWSE | MQOO_INPUT_AS_Q_DEF, od, source_));
  owns_source_ = field_text(od.ObjectName) != name;
  set_field(md.ReplyToQ, field_text(od.ObjectName));
  return {};
}

// Of a local target, where no channel will tell.
MQLONG RouteTracer::default_persistence() const {
  MQOD od;
  MQHOBJ handle = MQHO_UNUSABLE_HOBJ;
  const MQLONG selector = MQIA_DEF_PERSISTENCE;
  MQLONG value = MQPER_PERSISTENCE_AS_Q_DEF;
  const bool known = open(options_.target, options_.target_manager, MQOO_INQUIRE, od, handle).ok() &&
                     mq_inq(connection_, handle, 1, &selector, 1, &value, 0, nullptr).ok();
  return known ? value : MQPER_PERSISTENCE_AS_Q_DEF;
}

// Where a remote target leads. The other open asks for the transmission queue, and so does not tell.
std::string RouteTracer::resolved_manager() const {
  MQOD od;
  MQHOBJ handle = MQHO_UNUSABLE_HOBJ;
  const bool known = open(options_.target, options_.target_manager, MQOO_OUTPUT, od, handle).ok();
  return known ? std::string(field_text(od.ResolvedQMgrName)) : "?";
}

std::string RouteTracer::own_manager() const {
  MQOD od = {MQOD_DEFAULT};
  od.ObjectType = MQOT_Q_MGR;
  MQHOBJ handle = MQHO_UNUSABLE_HOBJ;
  const MQLONG selector = MQCA_Q_MGR_NAME;
  MQCHAR48 name;
  const bool known = mq_open(connection_, &od, MQOO_INQUIRE, &handle).ok() &&
                     mq_inq(connection_, handle, 1, &selector, 0, nullptr, sizeof name, name).ok();
  return known ? std::string(field_text(name)) : options_.queue_manager;
}

// Whether a local target would take the message. Nobody sees it there.
Status RouteTracer::try_put(MQHOBJ target, MQMD md) const {
  md.MsgType = MQMT_DATAGRAM;
  md.Report = MQRO_NONE;
  MQPMO pmo = {MQPMO_DEFAULT};
  pmo.Options = MQPMO_SYNCPOINT | MQPMO_SYNC_RESPONSE | MQPMO_FAIL_IF_QUIESCING;
  const CallResult put = mq_put(connection_, target, &md, &pmo, 0, nullptr);
  mq_back(connection_);
  return check("MQPUT", put);
}

Status RouteTracer::trace(MQLONG report) {
  MQOD od;
  MQHOBJ target = MQHO_UNUSABLE_HOBJ;
  TENACE_TRY(open(
      options_.target, options_.target_manager,
      MQOO_OUTPUT | MQOO_RESOLVE_LOCAL_Q | (options_.not_bound ? MQOO_BIND_NOT_FIXED : MQOO_BIND_ON_OPEN), od,
      target));
  const bool is_remote = od.UnknownDestCount > 0;
  const bool is_put = is_remote || options_.deliver == "yes";
  const std::string first_queue(field_text(od.ResolvedQName).empty() ? options_.target
                                                                     : field_text(od.ResolvedQName));
  const std::string own_name =
      field_text(od.ResolvedQMgrName).empty() ? own_manager() : std::string(field_text(od.ResolvedQMgrName));

  MQMD md = default_descriptor();
  md.MsgType = options_.reply ? MQMT_REQUEST : MQMT_DATAGRAM;
  md.Report = report;
  md.Priority = static_cast<MQLONG>(options_.priority);
  md.Expiry = options_.expiry_s == 0 ? MQEI_UNLIMITED : static_cast<MQLONG>(options_.expiry_s * 10);
  md.Persistence = options_.persistence == "yes"  ? MQPER_PERSISTENT
                   : options_.persistence == "no" ? MQPER_NOT_PERSISTENT
                                                  : MQPER_PERSISTENCE_AS_Q_DEF;
  if (is_put) TENACE_TRY(prepare_replies(md));

  Operation put{MQOPER_PUT,
                {pcf_name(MQCA_Q_NAME, options_.target), pcf_name(MQCACF_RESOLVED_Q_NAME, first_queue)}};
  if (is_remote) put.details.push_back(pcf_name(MQCA_REMOTE_Q_MGR_NAME, resolved_manager()));
  RouteTrace message{.pcf = {.type = MQCFT_TRACE_ROUTE,
                             .command = MQCMD_TRACE_ROUTE,
                             .parameters = route_controls(options_)}};
  set_format(md, message.write().format);
  MQMD described = md;
  if (!is_remote && md.Persistence == MQPER_PERSISTENCE_AS_Q_DEF)
    described.Persistence = default_persistence();
  const PcfItems activity = activity_group(
      {"dspmqrte", MQAT_UNIX, "Display Route Application", own_name, system_clock().wall_ms(), {put}},
      described, message.write().data.size(), message.controls());
  route_.add(activity);
  if (!is_put) return try_put(target, md);

  if (options_.accumulate)
    message.pcf.parameters.insert(message.pcf.parameters.end(), activity.begin(), activity.end());
  const Content body = message.write();
  MQPMO pmo = {MQPMO_DEFAULT};
  pmo.Options = MQPMO_NO_SYNCPOINT | MQPMO_NEW_MSG_ID | MQPMO_SYNC_RESPONSE | MQPMO_FAIL_IF_QUIESCING;
  TENACE_TRY(check("MQPUT", mq_put(connection_, target, &md, &pmo, static_cast<MQLONG>(body.data.size()),
                                   body.data.view().data())));
  print_line(fmt::format("AMQ8659I: DSPMQRTE put a message on queue '{}', queue manager '{}'.", first_queue,
                         own_name));
  if (options_.no_display)
    print_line(fmt::format("AMQ8657I: DSPMQRTE used CorrelId 0x{}.", to_upper(to_hex(bytes_of(md.MsgId)))));
  return options_.no_display || !is_remote ? Status() : await(md.MsgId);
}

Result<bool> RouteTracer::read_next(const MQBYTE24& id, MQLONG match, MQLONG wait_ms) {
  MQMD md = default_descriptor();
  std::ranges::copy(id, md.MsgId);
  std::ranges::copy(id, md.CorrelId);
  MQGMO gmo = {MQGMO_DEFAULT};
  gmo.Version = MQGMO_VERSION_2;
  gmo.Options = browse_ | MQGMO_WAIT | MQGMO_FAIL_IF_QUIESCING;
  gmo.MatchOptions = match;
  gmo.WaitInterval = wait_ms;
  MQLONG length = 0;
  const CallResult got =
      mq_get(connection_, source_, &md, &gmo, static_cast<MQLONG>(buffer_.size()), buffer_.data(), &length);
  if (got.reason == MQRC_NO_MSG_AVAILABLE) return false;
  if (got.reason == MQRC_TRUNCATED_MSG_FAILED) {
    buffer_.resize(length);
    return true;
  }
  TENACE_TRY(check("MQGET", got));
  browse_ = MQGMO_BROWSE_NEXT;
  // Another kind of message stays where it is.
  const std::optional<RouteTrace> trace = RouteTrace::read(md, SharedBytes(buffer_.substr(0, length)));
  if (!trace) return true;
  route_.add(trace->pcf.parameters);
  if (options_.browse) return true;
  gmo.Options = MQGMO_MSG_UNDER_CURSOR | MQGMO_ACCEPT_TRUNCATED_MSG | MQGMO_NO_SYNCPOINT;
  gmo.MatchOptions = MQMO_NONE;
  mq_get(connection_, source_, &md, &gmo, 0, nullptr, &length);
  return true;
}

Status RouteTracer::await(const MQBYTE24& id) {
  print_line("AMQ8674I: DSPMQRTE is waiting for information to display.");
  std::fflush(stdout);
  const int64_t end_ms = system_clock().steady_ms() + options_.wait_s.value_or(options_.expiry_s + 60) * 1000;
  for (bool had_one = true; !route_.is_complete() && pause_unless_stopped(0) &&
                            (had_one || system_clock().steady_ms() < end_ms);) {
    TENACE_ASSIGN(had_one, read_next(id, MQMO_MATCH_CORREL_ID, kRoutePollMs));
  }
  return {};
}

Status RouteTracer::recall(const MQBYTE24& id) {
  MQOD od;
  TENACE_TRY(
      open(options_.target, "", MQOO_BROWSE | (options_.browse ? 0 : MQOO_INPUT_AS_Q_DEF), od, source_));
  for (const MQLONG match : {MQMO_MATCH_CORREL_ID, MQMO_MATCH_MSG_ID}) {
    browse_ = MQGMO_BROWSE_FIRST;
    for (bool had_one = true; had_one;) {
      TENACE_ASSIGN(had_one, read_next(id, match, 0));
    }
  }
  return {};
}

void declare_route_options(Arguments& arguments, RouteOptions& options) {
  arguments
      .option("-q", "QUEUE", options.target, "The queue to trace the route to; with -i, the queue to read")
      .required();
  arguments.option("-m", "QMGR", options.queue_manager,
                   "The queue manager to start from, if not the default one");
  arguments.option("-qm", "QMGR", options.target_manager, "The queue manager of the target queue");
  arguments.flag("-c", options.as_client, "Connect as a client");
  arguments.option("-l", "WORD", options.persistence, "Persistent: yes, no (the default), or q for DEFPSIST")
      .one_of({"yes", "no", "q"});
  arguments.option("-d", "WORD", options.deliver, "Deliver the message to the target; no is the default")
      .one_of({"yes", "no"});
  arguments.flag("-ac", options.accumulate, "Gather the activities in the message");
  arguments.flag("-ar", options.reply, "Gather them, and have them sent back in one reply");
  arguments.option("-ro", "LIST", options.reports,
                   "Report options, with commas; activity,discard is the default");
  arguments.option("-rq", "QUEUE", options.reply_queue, "The reply queue, if not a dynamic one");
  arguments.option("-rqm", "QMGR", options.reply_manager, "Its queue manager");
  arguments.option("-p", "N", options.priority, "The priority").range(0, 9);
  arguments.option("-s", "N", options.most_activities, "The most activities before it is given up")
      .range(1, INT32_MAX);
  arguments.option("-t", "WORD", options.detail, "The detail; channels record from medium on")
      .one_of({"low", "medium", "high"});
  arguments.option("-f", "WORD", options.forward, "Whom it may be forwarded to").one_of({"all", "supported"});
  arguments.flag("-o", options.not_bound, "Do not bind to one instance of a cluster queue");
  arguments.option("-xs", "SECONDS", options.expiry_s, "Its expiry; 60 is the default, and 0 is none")
      .range(0, 99'999'999);
  arguments
      .option("-xp", "WORD", options.pass_expiry,
              "Reports get its expiry and discard option; yes is the default")
      .one_of({"yes", "no"});
  arguments.flag("-n", options.no_display, "Only put it, and print its id");
  arguments.option("-i", "ID", options.id, "Show what was recorded for the message with this id");
  arguments.flag("-b", options.browse, "Leave the reports on their queue");
  arguments.option("-v", "WORD", options.view, "What to show").one_of({"summary", "outline", "all", "none"});
  arguments.option("-w", "SECONDS", options.wait_s, "How long to wait; by default the expiry and 60 more")
      .range(0, INT32_MAX);
  arguments.footer(
      "Example: dspmqrte -m QM1 -q PAYMENTS -l q\nExit codes: 0 it arrives, 10 it does not or that is not "
      "known, 20 an error.");
}

int show_route(const RouteOptions& options, const TracedRoute& route) {
  if (options.no_display) return 0;
  if (options.view != "none")
    print(options.view == "summary" ? route.summary() : route.details(options.view == "all"));
  if (route.empty()) {
    print_line("AMQ8687W: That queue has no activity report, reply or trace-route message with that id.");
  } else if (!route.is_complete()) {
    print_line(
        "AMQ8651W: The route is not complete. A channel may be down, or reports have no way back: see "
        "DISPLAY CHSTATUS and the error logs.");
  }
  print_line("AMQ8652I: DSPMQRTE has finished.");
  return route.has_arrived() ? 0 : kRouteIncomplete;
}

}  // namespace

int run_dspmqrte(Arguments& arguments) {
  RouteOptions options;
  declare_route_options(arguments, options);
  if (const auto exit_code = arguments.parse()) return *exit_code;
  options.accumulate |= options.reply;
  const Result<MQLONG> report = report_options(options);
  if (!report.ok()) return arguments.reject(report.error().text);
  for (const std::string* name :
       {&options.target, &options.target_manager, &options.reply_queue, &options.reply_manager}) {
    if (!name->empty() && !is_object_name(*name))
      return arguments.reject("'" + *name + "' is no name of a queue or queue manager");
  }
  const bool asks_for_answers =
      options.reply || (*report & ~(MQRO_DISCARD_MSG | MQRO_PASS_DISCARD_AND_EXPIRY)) != 0;
  if (options.no_display && asks_for_answers && options.reply_queue.empty())
    return arguments.reject("with -n, reports need a queue that outlasts the command. Give -rq, or -ro none");
  MQBYTE24 id = {};
  if (options.id) {
    const Status parsed =
        parse_message_id("-i", options.id->starts_with("0x") ? options.id->substr(2) : *options.id, id);
    if (!parsed.ok() || all_zero(bytes_of(id)))
      return arguments.reject("-i takes the 48 hexadecimal digits that -n printed");
  }

  catch_stop_signals();
  MQHCONN connection = MQHC_UNUSABLE_HCONN;
  const MQLONG binding = options.as_client ? MQCNO_CLIENT_BINDING : MQCNO_NONE;
  if (!report_sample("MQCONNX", connect_sample(arguments, options.queue_manager, connection, binding)).ok())
    return kRouteNotTraced;
  int exit_code = kRouteNotTraced;
  {
    RouteTracer tracer(options, connection);
    if (message_command_exit(arguments, options.id ? tracer.recall(id) : tracer.trace(*report)) == 0)
      exit_code = show_route(options, tracer.route());
  }
  mq_disc(&connection);
  return exit_code;
}

}  // namespace tenace
