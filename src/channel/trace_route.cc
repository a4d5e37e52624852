#include "channel/trace_route.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/reason.h"
#include "base/text.h"
#include "channel/agreement.h"
#include "channel/undeliverable.h"

namespace tenace::mca {
namespace {

// Why a put on this route, which ends here, would fail.
Reason obstacle_on(const Engine& engine, const Route& route, const MQMD& md) {
  for (const Step& step : route.path) {
    const Object& object = *step.object;
    if (object.type() == ObjectType::kQueue && object.number(MQIA_INHIBIT_PUT) != 0)
      return MQRC_PUT_INHIBITED;
    if (object.number(kRequiredPersistence) == kRequirePersistent && md.Persistence != MQPER_PERSISTENT)
      return MQRC_PERSISTENCE_ERROR;
  }
  const std::optional<QueueStatus> status = engine.queue_status(route.queue);
  if (!status) return MQRC_NONE;
  if (status->temporary && md.Persistence == MQPER_PERSISTENT) return MQRC_PERSISTENT_NOT_ALLOWED;
  const uint64_t depth = status->persistent_depth + status->non_persistent_depth;
  return std::cmp_less(depth, route.last().number(MQIA_MAX_Q_DEPTH)) ? MQRC_NONE : MQRC_Q_FULL;
}

}  // namespace

std::optional<Passage> Passage::of(const ChannelServices& services, const Object& channel,
                                   const std::string& partner, const Transmission& message) {
  std::optional<RouteTrace> trace = RouteTrace::read(message.md, message.body);
  if (trace && !trace->is_request()) trace.reset();
  if (!trace && (message.md.Report & MQRO_ACTIVITY) == 0) return std::nullopt;
  return Passage(services, channel, partner, message, std::move(trace));
}

Passage::Passage(const ChannelServices& services, const Object& channel, const std::string& partner,
                 Transmission message, std::optional<RouteTrace> trace)
    : services_(&services),
      channel_(&channel),
      partner_(partner),
      message_(std::move(message)),
      trace_(std::move(trace)),
      sends_(is_sending_end(channel)) {
  if (sends_) return;
  const Route route = resolve(services.engine.catalog(), message_.queue, message_.queue_manager);
  put_ = {MQOPER_PUT, {pcf_name(MQCA_Q_NAME, message_.queue)}};
  if (!route.status.ok()) return;
  arrives_ = !route.remote;
  put_.details.push_back(pcf_name(MQCACF_RESOLVED_Q_NAME, route.last().name()));
  if (arrives_) {
    obstacle_ = obstacle_on(services.engine, route, message_.md);
    return;
  }
  put_.details.push_back(pcf_name(MQCA_REMOTE_Q_NAME, route.queue));
  put_.details.push_back(pcf_name(MQCA_REMOTE_Q_MGR_NAME, route.queue_manager));
}

int32_t Passage::control(int32_t selector, int32_t if_absent) const {
  return trace_ ? pcf_number(trace_->controls(), selector, if_absent) : if_absent;
}

std::optional<Error> Passage::refusal() const {
  const int32_t most = control(MQIACF_MAX_ACTIVITIES, MQROUTE_UNLIMITED_ACTIVITIES);
  const int64_t so_far = int64_t{control(MQIACF_RECORDED_ACTIVITIES)} +
                         control(MQIACF_UNRECORDED_ACTIVITIES) + control(MQIACF_DISCONTINUITY_COUNT);
  if (most != MQROUTE_UNLIMITED_ACTIVITIES && so_far >= most)
    return Error{MQFB_MAX_ACTIVITIES, fmt::format("it traces a route, and has had its {} activities", most)};
  if (arrives_ && control(MQIACF_ROUTE_DELIVERY) == MQROUTE_DELIVER_NO)
    return Error{MQFB_NOT_DELIVERED, "it traces a route, and says MQROUTE_DELIVER_NO"};
  return std::nullopt;
}

Operation Passage::crossing(int32_t type) const {
  Operation operation{type,
                      {PcfParameter::text(MQCACH_CHANNEL_NAME, channel_->name(), MQ_CHANNEL_NAME_LENGTH),
                       PcfParameter::integer(MQIACH_CHANNEL_TYPE, channel_->subtype()),
                       pcf_name(MQCA_REMOTE_Q_MGR_NAME, partner_)}};
  if (sends_) operation.details.push_back(pcf_name(MQCACH_XMIT_Q_NAME, channel_->text(MQCACH_XMIT_Q_NAME)));
  return operation;
}

Transmission Passage::pass_on() { return record(sends_ ? crossing(MQOPER_SEND) : put_, arrives_); }

void Passage::set_aside(Reason reason, bool is_discarded) {
  const std::string& dead_letters = services_->engine.catalog().queue_manager().text(MQCA_DEAD_LETTER_Q_NAME);
  // Otherwise the trace would tell of a route that no real message can take.
  if (reason == MQFB_NOT_DELIVERED && obstacle_ != MQRC_NONE) reason = obstacle_;
  record({is_discarded ? MQOPER_DISCARD : MQOPER_PUT,
          {PcfParameter::integer(MQIACF_FEEDBACK, reason),
           pcf_name(MQCA_Q_NAME, is_discarded ? message_.queue : dead_letters)}},
         true);
}

Transmission Passage::record(Operation last, bool ends_here) {
  const std::string& queue = channel_->text(MQCACH_XMIT_Q_NAME);
  const Operation first =
      sends_ ? Operation{MQOPER_GET, {pcf_name(MQCA_Q_NAME, queue), pcf_name(MQCACF_RESOLVED_Q_NAME, queue)}}
             : crossing(MQOPER_RECEIVE);
  const RouteActivity activity{
      .application = "channel " + channel_->name(),
      .description = sends_ ? "Sending Message Channel Agent" : "Receiving Message Channel Agent",
      .queue_manager = services_->engine.catalog().name(),
      .wall_ms = services_->clock.wall_ms(),
      .operations = {first, std::move(last)}};
  const auto describe = [&](PcfSpan controls) {
    return activity_group(activity, message_.md, message_.body.size(), controls);
  };

  // A channel's activities are of medium detail.
  const bool is_wanted = control(MQIACF_ROUTE_DETAIL, MQROUTE_DETAIL_MEDIUM) >= MQROUTE_DETAIL_MEDIUM;
  const bool reports = is_wanted && (message_.md.Report & MQRO_ACTIVITY) != 0 &&
                       recording(MQIA_ACTIVITY_RECORDING) != MQRECORDING_DISABLED;
  const bool rewrites = trace_ && trace_->can_be_rewritten;
  const int32_t accumulation = recording(MQIA_TRACE_ROUTE_RECORDING) == MQRECORDING_DISABLED
                                   ? MQROUTE_ACCUMULATE_NONE
                                   : control(MQIACF_ROUTE_ACCUMULATION, MQROUTE_ACCUMULATE_NONE);
  const bool accumulates =
      is_wanted && rewrites && accumulation != MQROUTE_ACCUMULATE_NONE &&
      trace_->pcf.parameters.size() + describe(trace_->controls()).size() <= kMaxPcfParameters;

  std::optional<RouteTrace> trace = trace_;
  if (trace) trace->count(reports || accumulates ? MQIACF_RECORDED_ACTIVITIES : MQIACF_UNRECORDED_ACTIVITIES);
  const PcfItems group = describe(trace ? trace->controls() : PcfSpan());
  answers_.clear();
  if (reports) {
    add_answer({.pcf = {.type = MQCFT_REPORT, .command = MQCMD_ACTIVITY_MSG, .parameters = group},
                .user_data = Content{{.ccsid = kUtf8Ccsid}, {}}},
               MQIA_ACTIVITY_RECORDING, "SYSTEM.ADMIN.ACTIVITY.QUEUE");
  }
  if (!rewrites) return message_;
  if (accumulates) trace->pcf.parameters.insert(trace->pcf.parameters.end(), group.begin(), group.end());
  if (ends_here && accumulation == MQROUTE_ACCUMULATE_AND_REPLY) {
    RouteTrace reply{.pcf = {.type = MQCFT_RESPONSE, .command = MQCMD_TRACE_ROUTE}};
    for (const PcfSpan each : pcf_groups(trace->pcf.parameters, MQGACF_ACTIVITY))
      reply.pcf.parameters.insert(reply.pcf.parameters.end(), each.begin(), each.end());
    add_answer(reply, MQIA_TRACE_ROUTE_RECORDING, "SYSTEM.ADMIN.TRACE.ROUTE.QUEUE");
  }
  if (trace->pcf == trace_->pcf) return message_;
  const Content content = trace->write();
  Transmission onward{message_.queue, message_.queue_manager, message_.md, content.data};
  set_format(onward.md, content.format);
  return onward;
}

void Passage::add_answer(const RouteTrace& content, Selector setting, const char* own_queue) {
  const MQMD& original = message_.md;
  const bool goes_back = recording(setting) == MQRECORDING_MSG;
  if (goes_back && field_text(original.ReplyToQ).empty()) return;
  const bool is_report = content.pcf.type == MQCFT_REPORT;
  const Content body = content.write();
  MQMD md = default_descriptor();
  set_format(md, body.format);
  md.MsgType = is_report ? MQMT_REPORT : MQMT_REPLY;
  md.Feedback = is_report ? MQFB_ACTIVITY : MQFB_NONE;
  md.Priority = original.Priority;
  md.Persistence = original.Persistence;
  if ((original.Report & MQRO_PASS_DISCARD_AND_EXPIRY) != 0) {
    md.Report = original.Report & MQRO_DISCARD_MSG;
    md.Expiry = original.Expiry;
  }
  std::ranges::copy((original.Report & MQRO_PASS_CORREL_ID) != 0 ? original.CorrelId : original.MsgId,
                    md.CorrelId);
  if ((original.Report & MQRO_PASS_MSG_ID) != 0) std::ranges::copy(original.MsgId, md.MsgId);
  std::ranges::copy(original.UserIdentifier, md.UserIdentifier);
  stamp_as_own(md, *services_);
  answers_.emplace_back(goes_back ? Transmission{std::string(field_text(original.ReplyToQ)),
                                                 std::string(field_text(original.ReplyToQMgr)), md, body.data}
                                  : Transmission{own_queue, "", md, body.data},
                        goes_back);
}

void Passage::report(ConnectionId connection, const ResolvedPersistence& persistence, bool transactional,
                     const Principal& originator) const {
  for (const auto& [answer, goes_back] : answers_) {
    PutRequest request = passing_on(answer.md, answer.body, persistence, transactional);
    request.originator = originator;
    request.originator_needs_authority = goes_back;
    services_->engine.put1(
        connection, {.name = answer.queue, .queue_manager = answer.queue_manager}, request,
        [&logger = services_->logger, channel = channel_->name(),
         queue = answer.queue](const PutReply& reply) {
          if (!reply.outcome.failed()) return;
          logger.warning(
              "TEN6004",
              fmt::format("Channel '{}': an activity report for queue '{}' was dropped with {}: {}.", channel,
                          queue, describe_reason(reply.outcome.reason), reply.outcome.text));
        });
  }
}

}  // namespace tenace::mca
