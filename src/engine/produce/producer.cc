#include "engine/produce/producer.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "auth/recorded_principal.h"
#include "catalog/streaming.h"
#include "engine/definitions/open_route.h"
#include "engine/produce/cluster_address.h"
#include "engine/produce/segmentation.h"
#include "message/dead_letter.h"
#include "message/transmission.h"

namespace tenace::core {
namespace {

constexpr int32_t kReportsOfTheOriginal = MQRO_EXCEPTION_WITH_FULL_DATA | MQRO_EXPIRATION_WITH_FULL_DATA |
                                          MQRO_COA_WITH_FULL_DATA | MQRO_COD_WITH_FULL_DATA | MQRO_ACTIVITY |
                                          MQRO_DISCARD_MSG;

size_t transmission_header_length(const Route& route, const MQMD& md) {
  return route.remote ? sizeof(MQXQH) + (needs_version_2(md) ? sizeof(MQMDE) : 0) : 0;
}

size_t longest_message(const Object& owner) { return static_cast<size_t>(owner.number(MQIA_MAX_MSG_LENGTH)); }

// As in MQ, properties do not count toward MAXMSGL. Otherwise the ones that a subscription adds could make a
// publication too long for its own subscribers.
size_t length_without_properties(const Draft& draft) {
  if (!starts_with_header(draft.md)) return draft.size();
  MessageParts parts(draft.body());
  parts.property_folders().clear();
  const LaidOut rest = parts.lay_out();
  return std::min(draft.size(), rest.headers.size() + rest.data.size());
}

Status check_limit(const Draft& draft, size_t added, const Object& owner) {
  const size_t limit = longest_message(owner);
  if (draft.size() + added <= limit) return {};
  const size_t length =
      added + (draft.size() + added > kMaxMessageBytes ? draft.size() : length_without_properties(draft));
  if (length <= limit) return {};
  const bool is_queue = owner.type() == ObjectType::kQueue;
  return Error{is_queue ? MQRC_MSG_TOO_BIG_FOR_Q : MQRC_MSG_TOO_BIG_FOR_Q_MGR,
               fmt::format("a message of {} bytes{} exceeds MAXMSGL({}) of {} {}. Raise that limit", length,
                           added > 0 ? " with its transmission header" : "", limit,
                           is_queue ? "queue" : "queue manager", owner.name())};
}

// Definitions alone cannot tell where a topic leads, and a copy that came back would double its message.
Status check_no_stream_loop(const Catalog& catalog, const Queue& queue) {
  const std::optional<Route> stream = resolve_stream(catalog, *queue.definition);
  if (!stream || stream->topic_string.empty()) return {};
  return Error{MQRC_Q_TYPE_ERROR,
               fmt::format("queue {} streams to a topic, so it takes no stream copy. Give the "
                           "subscription another destination",
                           queue.name)};
}

Summary summarise(const Queue& queue, const Draft& draft, int64_t now_ms) {
  const MQMD& md = draft.md;
  const bool is_fifo = queue.definition->number(MQIA_MSG_DELIVERY_SEQUENCE) == MQMDS_FIFO;
  Summary summary;
  Entry& entry = summary.entry;
  entry.message_id = to_id(md.MsgId);
  entry.correlation_id = to_id(md.CorrelId);
  entry.priority =
      std::clamp(is_fifo ? queue.definition->number(MQIA_DEF_PRIORITY) : md.Priority, 0, kMaxPriority);
  // A persistent publication can reach a non-durable subscription, and ends with it.
  entry.persistent = draft.persistence.persistent() && !queue.temporary;
  entry.grouped = !is_none(to_id(md.GroupId));
  if (entry.grouped) summary.place = place_of(md, draft.headers, draft.data);
  entry.reports_expiry = (md.Report & MQRO_EXPIRATION) != 0;
  entry.expires_wall_ms = md.Expiry == MQEI_UNLIMITED ? 0 : now_ms + int64_t{std::max(md.Expiry, 1)} * 100;
  entry.put_wall_seconds = static_cast<uint32_t>(now_ms / 1000);
  entry.put_hundredths = now_ms % 1000 / 10;
  return summary;
}

}  // namespace

Status Producer::check_destination(const Route& route, const Queue& queue, const Draft& draft) {
  TENACE_CHECK(queue.definition == &route.last());
  if (queue.name == kDelayQueue) {
    return Error{MQRC_PUT_INHIBITED, fmt::format("only the queue manager puts to {}. Send the message to its "
                                                 "destination with a delivery delay",
                                                 kDelayQueue)};
  }
  TENACE_TRY(check_not_inhibited(route, MQIA_INHIBIT_PUT));
  TENACE_TRY(guard_.check_policies(route));
  if (queue.temporary && !queue.managed && draft.persistence.persistent()) {
    return Error{MQRC_PERSISTENT_NOT_ALLOWED,
                 fmt::format("the message is persistent ({}), and temporary queue {} does not survive a "
                             "restart. Use a model with DEFTYPE(PERMDYN), or a non-persistent message",
                             describe_source(draft.persistence), queue.name)};
  }
  return {};
}

void Producer::take_turn(const Route& route) {
  if (const auto& way = route.cluster; way && way->takes_turn)
    workload_.take_turn(way->sought, way->candidates, way->chosen);
}

Status Producer::deliver(const Route& route, Queue& queue, const Draft& draft, UnitOfWork& work) {
  // Also if it fails, or a full instance would be chosen for ever.
  if (route.cluster) take_turn(route);
  if (const auto& way = route.cluster; way && way->takes_turn && !group_of(draft.md).empty())
    workload_.note_group(way->sought, group_of(draft.md), *way->candidate());
  TENACE_TRY(check_destination(route, queue, draft));
  if (draft.is_stream_copy) TENACE_TRY(check_no_stream_loop(catalog_, queue));
  const Savepoint savepoint(work);
  Status status;
  if (const int32_t cap = expiry_cap(route); draft.outlives(cap)) {
    Draft capped = draft;
    capped.md.Expiry = cap;
    status = place(route, queue, capped, work);
  } else {
    status = place(route, queue, draft, work);
  }
  if (status.ok() && !draft.is_stream_copy) status = stream(queue, draft, work);
  if (!status.ok()) work_.roll_back(work, savepoint);
  return status;
}

Status Producer::place(const Route& route, Queue& queue, const Draft& draft, UnitOfWork& work) {
  const Status fits = check_length(route, draft);
  if (fits.ok()) {
    TENACE_TRY(check_depth(queue));
    return arrive(route, queue, draft, work);
  }
  const size_t limit = std::min(longest_message(route.last()), longest_message(catalog_.queue_manager()));
  bool is_first = true;
  return cut_into_segments(draft, limit - std::min(limit, transmission_header_length(route, draft.md)),
                           [&](const Draft& segment) -> Status {
                             if (std::exchange(is_first, false)) TENACE_TRY(check_depth(queue));
                             return arrive(route, queue, segment, work);
                           })
      .value_or(fits);
}

Status Producer::check_queue_manager_length(const Draft& draft) const {
  return check_limit(draft, 0, catalog_.queue_manager());
}

Status Producer::check_length(const Route& route, const Draft& draft) const {
  const size_t added = transmission_header_length(route, draft.md);
  TENACE_TRY(check_limit(draft, added, catalog_.queue_manager()));
  return check_limit(draft, added, route.last());
}

Status Producer::check_depth(Queue& queue) {
  const auto limit = static_cast<uint64_t>(queue.definition->number(MQIA_MAX_Q_DEPTH));
  const int32_t megabytes = queue.definition->number(MQIA_MAX_Q_FILE_SIZE);
  const auto has_room = [&] {
    return queue.messages.depth() < limit &&
           (megabytes == MQQFS_DEFAULT || std::cmp_less(queue.bytes >> 20, megabytes));
  };
  if (has_room()) return {};
  for (ArrivalObserver* observer : observers_) observer->make_room(queue);
  if (has_room()) return {};
  for (ArrivalObserver* observer : observers_) observer->on_refused_as_full(queue);
  if (queue.messages.depth() < limit) {
    return Error{MQRC_Q_FULL,
                 fmt::format("queue {} holds MAXFSIZE({}) megabytes. Get some messages, or raise the limit",
                             queue.name, megabytes)};
  }
  return Error{MQRC_Q_FULL, fmt::format("queue {} holds MAXDEPTH({}) messages. Get some, or raise the limit",
                                        queue.name, limit)};
}

Status Producer::arrive(const Route& route, Queue& queue, const Draft& draft, UnitOfWork& work) {
  const auto stage_and_tell = [&](const Draft& queued) -> Status {
    TENACE_ASSIGN(const Slot slot, stage(queue, queued, work));
    for (ArrivalObserver* observer : observers_) TENACE_TRY(observer->on_arrival(queue, slot, queued, work));
    return {};
  };
  return route.remote ? stage_and_tell(behind_transmission_header(route, draft)) : stage_and_tell(draft);
}

Draft Producer::behind_transmission_header(const Route& route, Draft draft) {
  MQMD& md = draft.md;
  md.Persistence = static_cast<MQLONG>(draft.persistence.value);
  draft.headers.insert(0, encode_transmission({route.queue, route.queue_manager, md, {}}));
  // Arrival on a transmission queue, and leaving it, are not the arrival and delivery that a report means.
  md.Report &= ~MQRO_ACCEPT_UNSUP_IF_XMIT_MASK;
  set_format(md, {std::string(unpadded(MQFMT_XMIT_Q_HEADER)), MQENC_NATIVE, origin_.ccsid()});
  set_id(md.CorrelId, to_id(md.MsgId));
  origin_.give_id(md.MsgId);
  if (const auto& way = route.cluster) {
    // A part of a group or of a segmented message must not be parted from the rest.
    const bool is_part = !is_none(to_id(md.GroupId)) && !way->candidates.empty();
    address_in_cluster(md, way->channel(), is_part ? Freedom::kNone : way->freedom);
  }
  origin_.stamp_as_queue_manager(md);
  const MQMD plain = default_descriptor();
  bytes_of(plain).copy(reinterpret_cast<char*>(&md) + MQMD_LENGTH_1, sizeof md, MQMD_LENGTH_1);
  return draft;
}

Result<Slot> Producer::stage(Queue& queue, const Draft& draft, UnitOfWork& work) {
  const int64_t now_ms = clock_.wall_ms();
  const Summary summary = summarise(queue, draft, now_ms);
  Messages::Staging staging{.work = work_.id_of(work), .from_reserve = draft.replaces_a_message};
  if (draft.shared != nullptr) {
    TENACE_ASSIGN(staging.body, stage_shared_data(draft, summary.entry.persistent, work));
  }
  SharedBytes payload = Message::encode(draft.md, draft.persistence, draft.put_by, draft.headers,
                                        draft.shared != nullptr ? "" : draft.data.view());
  budget_.spend_on_message(payload.size());
  TENACE_ASSIGN(const Slot slot, messages_.stage(queue, summary, std::move(payload), staging));
  work.puts.push_back(slot);

  Queue::Statistics& statistics = queue.statistics;
  statistics.tally.add(counts::kPuts, draft.persistence.persistent());
  statistics.tally.add(counts::kPutBytes, draft.persistence.persistent(), draft.size());
  statistics.last_put_wall_ms = now_ms;
  statistics.depth.set(queue.messages.depth());
  return slot;
}

Result<Slot> Producer::stage_shared_data(const Draft& draft, bool logged, UnitOfWork& work) {
  MessageRef& body = logged ? draft.shared->in_log : draft.shared->in_memory;
  // It is gone again if the first copy that needed it failed.
  if (messages_.holds(body)) return body.slot;
  Summary summary;
  summary.entry.message_id = to_id(draft.md.MsgId);
  summary.entry.persistent = logged;
  TENACE_ASSIGN(const Slot slot, messages_.stage(queues_.shared_bodies(), summary,
                                                 Message::encode(default_descriptor(), draft.persistence, "",
                                                                 "", draft.data.view()),
                                                 {.work = work.id}));
  work.puts.push_back(slot);
  ++work.uncounted;
  body = messages_.ref(slot);
  return slot;
}

Status Producer::stream(const Queue& queue, const Draft& original, UnitOfWork& work) {
  const std::optional<Route> route = resolve_stream(catalog_, *queue.definition, group_of(original.md));
  if (!route) return {};
  Draft copy = original;
  copy.is_stream_copy = true;
  copy.md.Expiry = MQEI_UNLIMITED;
  copy.md.Report &= ~kReportsOfTheOriginal;

  const Savepoint before(work);
  const Status sent = send_or_publish(*route, copy, work);
  if (sent.ok()) {
    work.uncounted = before.uncounted + (work.puts.size() - before.puts);
    return {};
  }
  const std::string text =
      fmt::format("the copy for STREAMQ({}) of queue {} failed: {}",
                  queue.definition->text(MQCA_STREAM_QUEUE_NAME), queue.name, sent.error().text);
  if (queue.definition->number(MQIA_STREAM_QUEUE_QOS) == MQST_MUST_DUP) {
    // The reasons of commands mean nothing to a program that puts.
    const bool is_of_commands = sent.reason() >= MQRCCF_CFH_TYPE_ERROR;
    return Error{is_of_commands ? MQRC_Q_TYPE_ERROR : sent.reason(), text + ". STRMQOS(MUSTDUP) needs both"};
  }
  log_.note("TEN2008", "A message was not streamed, which STRMQOS(BESTEF) allows: " + text);
  return {};
}

Status Producer::send(const Address& address, Chosen chosen, const Draft& draft, UnitOfWork& work) {
  return send_on(resolve(catalog_, address.queue, address.queue_manager,
                         {.may_defer = true, .group = group_of(draft.md)}),
                 chosen, draft, work);
}

Status Producer::send_as_channel(const Route& route, const Draft& draft, UnitOfWork& work) {
  TENACE_TRY(route.status);
  TENACE_TRY(guard_.require_on_route({.channel_agent = true}, kPutRight, route));
  return send_on(route, Chosen::kByDefinition, draft, work);
}

Status Producer::send_or_publish(const Route& route, const Draft& draft, UnitOfWork& work) {
  return route.status.ok() && !route.topic_string.empty()
             ? topics_->publish_copy(route, draft, work)
             : send_on(route, Chosen::kByDefinition, draft, work);
}

Status Producer::send_on(const Route& route, Chosen chosen, const Draft& draft, UnitOfWork& work) {
  TENACE_TRY(route.status);
  if (!route.last().is_queue(MQQT_LOCAL)) {
    return Error{MQRC_Q_TYPE_ERROR,
                 fmt::format("{} does not lead to a queue that holds messages", route.first().name())};
  }
  // A message on a control queue makes something run. The queue manager's own have no put_by.
  if (chosen == Chosen::kBySender ||
      (!draft.put_by.empty() && is_control_queue(catalog_, route.last().name()))) {
    TENACE_TRY(guard_.require_on_route(recorded_principal(draft.put_by), kPutRight, route));
  }
  // It was decided before it came this way, so only REQPSIST(PERSISTENT) can object.
  if (!draft.persistence.persistent()) {
    TENACE_TRY(check_required_persistence(route, {draft.persistence.value, Decider::kQueueManager}));
  }
  return deliver(route, *queues_.find(route.last().name()), draft, work);
}

Status Producer::keep(std::string_view name, const Draft& draft, UnitOfWork& work) {
  Queue* queue = queues_.find(name);
  if (queue == nullptr || queue->temporary) {
    return Error{MQRC_Q_TYPE_ERROR, fmt::format("{} is not a permanent local queue. Delete it", name)};
  }
  return stage(*queue, draft, work).status();
}

Draft Producer::as_dead_letter(Reason reason, const Address& address, Draft draft) const {
  const std::string& here = catalog_.name();
  const WrappedDeadLetter wrapped =
      wrap_dead_letter({reason,
                        std::string(address.queue),
                        std::string(address.queue_manager.empty() ? here : address.queue_manager),
                        here,
                        MQAT_QMGR,
                        draft.md,
                        {}},
                       clock_.wall_ms());
  draft.md = wrapped.md;
  draft.headers.insert(0, wrapped.body.view());
  return draft;
}

Status Producer::send_or_dead_letter(const Address& address, Chosen chosen, const Draft& draft,
                                     UnitOfWork& work) {
  const Status sent = send(address, chosen, draft, work);
  return sent.ok() ? sent : dead_letter(sent.error(), address, draft, work);
}

Status Producer::dead_letter(const Error& cause, const Address& address, const Draft& draft,
                             UnitOfWork& work) {
  const std::string& dead_letter_queue = catalog_.queue_manager().text(MQCA_DEAD_LETTER_Q_NAME);
  if (dead_letter_queue.empty()) return Error{cause.reason, cause.text + "; and no DEADQ is set"};
  const Status kept =
      send({dead_letter_queue}, Chosen::kByDefinition, as_dead_letter(cause.reason, address, draft), work);
  if (kept.ok()) return {};
  return Error{cause.reason, cause.text + "; and the dead-letter queue failed too: " + kept.error().text};
}

}  // namespace tenace::core
