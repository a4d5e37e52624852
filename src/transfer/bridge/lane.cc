#include "transfer/bridge/lane.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "message/charset.h"
#include "transfer/bridge/courier.h"
#include "transfer/bridge/ledger.h"

namespace tenace::bridge {
namespace {

constexpr size_t kBatchBytes = size_t{5} << 20;
constexpr int32_t kIdleRoundMs = 1000;
constexpr int64_t kFullQueuePauseMs = 1000;
constexpr int64_t kFirstPauseMs = 20;
constexpr int64_t kLongestPauseMs = 5000;
constexpr int kLooksForLateCommits = 10;
constexpr int64_t kLateCommitPauseMs = 100;
constexpr int32_t kOpenAsSource = MQOO_BROWSE | MQOO_INQUIRE;

// What outlasts a connection.
struct LaneProgress {
  uint64_t& carried;
  bool copy_again;
  bool was_connected = false;
  int64_t pause_ms = kFirstPauseMs;
  std::string last_trouble;
};

struct LaneEnd {
  static Result<LaneEnd> connect(const MqiAddress& address, const std::string& ledger_queue) {
    TENACE_ASSIGN(auto connection, MqiConnection::connect(address));
    TENACE_ASSIGN(Ledger ledger, Ledger::open(*connection, ledger_queue));
    Courier courier(*connection);
    return LaneEnd{std::move(connection), std::move(ledger), std::move(courier)};
  }

  std::unique_ptr<MqiConnection> connection;
  Ledger ledger;
  Courier courier;
};

struct SourceQueue {
  MqiConnection::Queue queue;
  std::string target;
  bool transmits;
  std::string trouble;  // Why its first message stays, if it does.
  int64_t next_try_ms = 0;
};

bool may_pass_soon(Reason reason) { return reason == MQRC_Q_FULL || reason == MQRC_PUT_INHIBITED; }

// These would be the same for any message, so they say nothing against this one's descriptor.
bool is_about_the_queue(Reason reason) {
  return may_pass_soon(reason) || reason == MQRC_NOT_AUTHORIZED || reason == MQRC_UNKNOWN_OBJECT_NAME ||
         reason == MQRC_MSG_TOO_BIG_FOR_Q || reason == MQRC_MSG_TOO_BIG_FOR_Q_MGR ||
         reason == MQRC_DATA_LENGTH_ERROR || is_outage(reason);
}

// The outer descriptor is the one that the transmission queue went by.
Result<Transmission> unwrap_transmission(const Parcel& parcel) {
  if (bytes_of(parcel.md.Format) != MQFMT_XMIT_Q_HEADER) return Error{MQRC_XQH_ERROR, "it has no MQXQH"};
  TENACE_ASSIGN(Transmission message, decode_transmission(parcel.data));
  message.md.Persistence = parcel.md.Persistence;
  if (message.md.Priority == MQPRI_PRIORITY_AS_Q_DEF) message.md.Priority = parcel.md.Priority;
  if (parcel.md.Expiry != MQEI_UNLIMITED) message.md.Expiry = parcel.md.Expiry;
  return message;
}

// A lane for as long as both of its connections last. After an error it is of no more use.
class ConnectedLane {
 public:
  ConnectedLane(const LaneSettings& settings, const LaneHost& host, LaneProgress& progress, LaneEnd from,
                LaneEnd to)
      : settings_(settings), host_(host), progress_(progress), from_(std::move(from)), to_(std::move(to)) {}

  Status run() {
    TENACE_TRY(settle());
    TENACE_TRY(choose_batch_size());
    std::vector<SourceQueue> sources;
    for (const BridgedQueue& queue : settings_.route.queues) {
      TENACE_ASSIGN(sources.emplace_back(), open_source(queue));
    }
    if (!std::exchange(progress_.was_connected, true) && !drains()) host_.log("running");
    if (copies()) TENACE_TRY(pass_what_was_copied(sources.front()));
    const int32_t wait_ms = drains() ? 0 : kIdleRoundMs / static_cast<int32_t>(sources.size());
    int looks_left = kLooksForLateCommits;
    for (size_t taken = 0; host_.pause(0);) {
      const bool was_busy = std::exchange(taken, 0) > 0;
      for (SourceQueue& source : sources) {
        TENACE_ASSIGN(const size_t count, serve(source, was_busy || taken > 0 ? 0 : wait_ms));
        taken += count;
      }
      progress_.pause_ms = kFirstPauseMs;
      if (!std::exchange(progress_.last_trouble, {}).empty()) host_.log("running");
      if (taken > 0) continue;
      if (drains()) {
        Status emptied = copies() ? Status() : check_empty(sources);
        if (emptied.reason() != MQRC_Q_NOT_EMPTY || --looks_left == 0) return emptied;
        host_.pause(kLateCommitPauseMs);
      }
      if (was_busy) continue;
      from_.courier.close_queues();
      to_.courier.close_queues();
      TENACE_TRY(to_.ledger.read());  // It tells if that end has gone, or waits for this connection to end.
    }
    return drains() ? Error{MQRC_CONNECTION_STOPPED, "it was stopped before the end"} : Status();
  }

  Status settle_if_ahead() {
    TENACE_ASSIGN(const std::optional<BatchRecord> sent, from_.ledger.read());
    TENACE_ASSIGN(const std::optional<BatchRecord> received, to_.ledger.read());
    if (!sent || !received || sent->pairing != received->pairing || received->sequence != sent->sequence + 1)
      return {};
    last_ = *received;
    return remove_what_arrived();
  }

 private:
  // How the batch goes on after one message.
  enum class Next : uint8_t { kGoOn, kEnd, kRedoWithoutIt };

  bool copies() const { return settings_.mode == LaneMode::kCopy; }
  bool drains() const { return settings_.mode != LaneMode::kServe; }

  static Status commit_record(LaneEnd& end, const BatchRecord& record) {
    TENACE_TRY(end.ledger.replace(record));
    return end.connection->commit();
  }

  Status settle() {
    TENACE_ASSIGN(const std::optional<BatchRecord> sent, from_.ledger.read());
    TENACE_ASSIGN(std::optional<BatchRecord> received, to_.ledger.read());
    if (!sent && !received) TENACE_TRY(commit_record(to_, received.emplace(system_random().next())));
    if (!sent && received->sequence == 0) {
      last_ = *received;
      return commit_record(from_, {last_.pairing});
    }
    if (!sent || !received || sent->pairing != received->pairing || received->sequence - sent->sequence > 1) {
      const auto told = [](const auto& record) { return record ? std::to_string(record->sequence) : "none"; };
      return Error{
          MQRC_INCONSISTENT_UOW,
          fmt::format("the ends disagree on the last batch: {} at {}, and {} at {}. One was restored, "
                      "cleared or replaced. See what would be missing or doubled, then run CLEAR "
                      "QLOCAL({}) at both while the bridge is stopped",
                      told(sent), settings_.route.from, told(received), settings_.route.to,
                      quote_mqsc(settings_.route.name))};
    }
    last_ = *received;
    return sent->sequence == last_.sequence ? Status() : remove_what_arrived();
  }

  Status remove_what_arrived() {
    TENACE_ASSIGN(const size_t removed, take_off_source());
    TENACE_TRY(commit_record(from_, {last_.pairing, last_.sequence}));
    const size_t gone = last_.moved.size() - removed;
    host_.log(fmt::format("batch {} had arrived; {} of its {} messages were still on {}, and are now removed",
                          last_.sequence, removed, last_.moved.size(), last_.source) +
              (gone == 0 ? ""
                         : fmt::format(". Warning: unless the other {} expired or were purged, something has "
                                       "taken them from there, and they exist twice",
                                       gone)));
    return {};
  }

  Result<size_t> take_off_source() {
    MqiConnection& connection = *from_.connection;
    Result<MqiConnection::Queue> opened = connection.open(last_.source, MQOO_BROWSE | MQOO_INPUT_EXCLUSIVE);
    // It has been deleted, and perhaps a remote definition has its name.
    if (opened.reason() == MQRC_UNKNOWN_OBJECT_NAME || opened.reason() == MQRC_OPTION_NOT_VALID_FOR_TYPE)
      return size_t{0};
    TENACE_ASSIGN(auto queue, std::move(opened));
    size_t removed = 0;
    for (const Fingerprint& arrived : last_.moved) {
      MqiConnection::Get search{MQGMO_BROWSE_FIRST, 0, MQMO_MATCH_MSG_ID | MQMO_MATCH_CORREL_ID};
      std::ranges::copy(arrived.message_id, search.md.MsgId);
      std::ranges::copy(arrived.correlation_id, search.md.CorrelId);
      // It can be gone: it expired, or it was not persistent.
      for (;; search.options = MQGMO_BROWSE_NEXT) {
        TENACE_ASSIGN(const std::optional<Parcel> found, connection.get(queue, search));
        if (!found) break;
        if (Fingerprint::of(*found).digest != arrived.digest) continue;
        TENACE_TRY(connection.get(queue, {MQGMO_MSG_UNDER_CURSOR | MQGMO_SYNCPOINT}));
        ++removed;
        break;
      }
    }
    connection.close(queue);
    return removed;
  }

  Status check_empty(const std::vector<SourceQueue>& sources) {
    for (const SourceQueue& source : sources) {
      TENACE_ASSIGN(const int32_t depth, from_.connection->number(source.queue, MQIA_CURRENT_Q_DEPTH));
      if (depth == 0) continue;
      return Error{MQRC_Q_NOT_EMPTY,
                   fmt::format("{} at {} still counts {} messages that are not committed. End that work (see "
                               "DISPLAY CONN and dspmqtrn), and drain again",
                               source.queue.name, settings_.route.from, depth)};
    }
    return {};
  }

  // A message can take a dead letter and a report, and the record takes a put and a get.
  Status choose_batch_size() {
    batch_size_ = settings_.batch_size;
    for (LaneEnd* end : {&from_, &to_}) {
      TENACE_ASSIGN(const int32_t most, end->connection->own_number(MQIA_MAX_UNCOMMITTED_MSGS));
      batch_size_ = std::clamp<int64_t>((most - 2) / 2, 1, batch_size_);
    }
    return {};
  }

  Result<SourceQueue> open_source(const BridgedQueue& wanted) {
    MqiConnection& connection = *from_.connection;
    TENACE_ASSIGN(auto queue,
                  connection.open(wanted.source, kOpenAsSource | (copies() ? 0 : MQOO_INPUT_EXCLUSIVE)));
    TENACE_ASSIGN(const int32_t usage, connection.number(queue, MQIA_USAGE));
    const bool transmits = usage == MQUS_TRANSMISSION && wanted.source == wanted.target;
    TENACE_ASSIGN(const int32_t ccsid, connection.own_number(MQIA_CODED_CHAR_SET_ID));
    if (transmits && is_ebcdic(ccsid)) {
      return Error{MQRC_SOURCE_CCSID_ERROR,
                   fmt::format("{} writes transmission headers in EBCDIC, which the bridge does not read. "
                               "Bridge to a queue manager that has a channel to it",
                               connection.name())};
    }
    if (transmits && copies())
      return Error{MQRC_Q_TYPE_ERROR, "a copy of a transmission queue would be delivered twice"};
    return SourceQueue{std::move(queue), wanted.target, transmits};
  }

  static CopyMark& mark_for(BatchRecord& record, const SourceQueue& source) {
    const auto found = std::ranges::find_if(record.copies, [&](const CopyMark& mark) {
      return mark.source == source.queue.name && mark.target == source.target;
    });
    return found != record.copies.end() ? *found
                                        : record.copies.emplace_back(source.queue.name, source.target);
  }

  // Leaves the browse cursor on the last message that was copied.
  Status pass_what_was_copied(const SourceQueue& source) {
    CopyMark& mark = mark_for(last_, source);
    if (last_.copies.size() > kMaxCopyMarks)
      return Error{MQRC_RESOURCE_PROBLEM, "a bridge remembers 1000 copies. Give this one another --name"};
    if (progress_.copy_again) mark = {mark.source, mark.target};
    std::string digest;
    for (uint64_t i = 0; i < mark.count; ++i) {
      TENACE_ASSIGN(const auto found, from_.connection->get(source.queue, {MQGMO_BROWSE_NEXT}));
      if (!found) break;
      digest = sha256({digest, Fingerprint::of(*found).digest});
    }
    if (digest == mark.digest) return {};
    return Error{MQRC_INCONSISTENT_BROWSE,
                 fmt::format("{} no longer starts with the {} messages that were copied from it. To copy "
                             "all that it holds now, add --again",
                             source.queue.name, mark.count)};
  }

  // In a bridge that stands, a message that stays holds up only its own queue.
  Result<size_t> serve(SourceQueue& source, int32_t wait_ms) {
    if (!source.trouble.empty()) {
      TENACE_ASSIGN(const bool may_pass, is_worth_another_try(source));
      if (!may_pass) {
        host_.pause(wait_ms);
        return size_t{0};
      }
    }
    const int64_t tried_before_ms = std::exchange(source.next_try_ms, 0);
    Result<size_t> count = carry_batch(source, wait_ms);
    if (count.ok() && tried_before_ms != 0) host_.log(source.queue.name + " moves again");
    if (count.ok()) source.trouble.clear();
    if (count.ok() || drains() || source.next_try_ms == 0 || is_outage(count.reason())) return count;
    TENACE_TRY(back_out(source));
    if (std::exchange(source.trouble, count.error().text) != count.error().text)
      host_.log(source.trouble + ". Retrying");
    return size_t{0};
  }

  // It tries a put of what it browses, since each get that is backed out makes the message look more like
  // poison.
  Result<bool> is_worth_another_try(SourceQueue& source) {
    if (system_clock().steady_ms() < source.next_try_ms) return false;
    if (source.transmits) return true;
    source.next_try_ms = system_clock().steady_ms() + kFullQueuePauseMs;
    TENACE_ASSIGN(const auto first, from_.connection->get(source.queue, {MQGMO_BROWSE_FIRST}));
    const Status put = first ? deliver_moved(source, *first) : Status();
    TENACE_TRY(back_out(source));
    return put.ok();
  }

  // Returns how many messages it took.
  Result<size_t> carry_batch(SourceQueue& source, int32_t wait_ms, size_t most = SIZE_MAX) {
    BatchRecord record{
        last_.pairing, last_.sequence + (copies() ? 0 : 1), source.queue.name, {}, last_.copies};
    most = std::min<size_t>(most, batch_size_);
    notes_.clear();
    size_t count = 0;
    Next next = Next::kGoOn;
    for (size_t bytes = 0; next == Next::kGoOn && count < most && bytes < kBatchBytes; ++count) {
      TENACE_ASSIGN(const std::optional<Parcel> parcel,
                    from_.connection->get(source.queue, {copies() ? MQGMO_BROWSE_NEXT : MQGMO_SYNCPOINT,
                                                         count == 0 ? wait_ms : 0}));
      if (!parcel) break;
      // From here on, a successor cannot read the record until the messages are back in their places.
      if (count == 0 && !copies()) TENACE_TRY(from_.ledger.replace({record.pairing, record.sequence}));
      bytes += parcel->data.size();
      TENACE_ASSIGN(next, source.transmits ? transmit(source, *parcel, count == 0, record)
                                           : move(source, *parcel, count == 0, record));
      if (next != Next::kRedoWithoutIt) continue;
      TENACE_TRY(back_out(source));
      return carry_batch(source, 0, count);
    }
    if (count == 0) return count;
    TENACE_TRY(commit_record(to_, record));
    progress_.carried += count;
    progress_.copy_again = false;
    for (const std::string& note : notes_) host_.log(note);
    if (!copies()) TENACE_TRY(from_.connection->commit());
    last_ = std::move(record);
    return count;
  }

  Status back_out(SourceQueue& source) {
    for (LaneEnd* end : {&to_, &from_}) {
      TENACE_TRY(end->connection->back_out());
      TENACE_TRY(end->ledger.read());
    }
    if (!copies()) return {};
    // Only a new handle has its browse cursor before the first message.
    from_.connection->close(source.queue);
    TENACE_ASSIGN(source.queue, from_.connection->open(source.queue.name, kOpenAsSource));
    return pass_what_was_copied(source);
  }

  Status deliver_moved(const SourceQueue& source, const Parcel& parcel) {
    if (!to_.courier.leads_to(source.target, source.queue.resolved_name, source.queue.resolved_queue_manager))
      return to_.courier.deliver({source.target, "", parcel.md, parcel.data});
    return Error{MQRC_Q_TYPE_ERROR,
                 fmt::format("{} at {} leads back to {} at {}. Put a local queue in its place", source.target,
                             settings_.route.to, source.queue.name, settings_.route.from)};
  }

  // A message from an ordinary queue is never dead-lettered: it waits where it is.
  Result<Next> move(SourceQueue& source, const Parcel& parcel, bool is_first, BatchRecord& record) {
    const Status put = deliver_moved(source, parcel);
    if (!put.ok() && (is_first || is_outage(put.reason()))) return stays(source, parcel, put.error());
    if (!put.ok()) return Next::kRedoWithoutIt;
    if (copies()) {
      CopyMark& mark = mark_for(record, source);
      ++mark.count;
      mark.digest = sha256({mark.digest, Fingerprint::of(parcel).digest});
    } else {
      record.moved.push_back(Fingerprint::of(parcel));
    }
    return Next::kGoOn;
  }

  // Trouble is dealt with only at the start of a batch, so that it does not hold up the messages before it.
  Result<Next> transmit(SourceQueue& source, const Parcel& parcel, bool is_first, BatchRecord& record) {
    const Result<Transmission> message = unwrap_transmission(parcel);
    Status put = message.ok() ? to_.courier.deliver(*message) : message.status();
    const bool went_at_once = put.ok();
    if (!put.ok() && !is_first && !is_outage(put.reason())) return Next::kRedoWithoutIt;
    if (!message.ok()) return set_aside(source, parcel, message.error());
    for (int64_t left = settings_.full_queue_retries; left > 0 && may_pass_soon(put.reason()); --left) {
      if (!host_.pause(kFullQueuePauseMs)) return put.error();
      put = to_.courier.deliver(*message);
    }
    if (is_outage(put.reason())) return put.error();
    if (!put.ok()) {
      const Result<std::string> disposal = to_.courier.dispose(*message, put.reason());
      if (disposal.reason() == put.reason() && !is_about_the_queue(put.reason()))
        return set_aside(source, parcel, put.error());
      if (!disposal.ok())
        return stays(source, parcel,
                     {disposal.reason(), put.error().text + "; and " + disposal.error().text});
      notes_.push_back(fmt::format("message {}: {}. {}", to_hex(bytes_of(message->md.MsgId)),
                                   put.error().text, *disposal));
    }
    record.moved.push_back(Fingerprint::of(parcel));
    return went_at_once ? Next::kGoOn : Next::kEnd;
  }

  // For what no queue at the other end would take. It is not in the record, since it never gets there.
  Result<Next> set_aside(SourceQueue& source, const Parcel& parcel, const Error& cause) {
    const Status kept = from_.courier.dead_letter(
        {source.queue.name, settings_.route.from, parcel.md, parcel.data}, MQFB_XMIT_Q_MSG_ERROR);
    if (!kept.ok()) return stays(source, parcel, {kept.reason(), cause.text + "; and " + kept.error().text});
    notes_.push_back(fmt::format("message {}: {}. It is on the dead-letter queue of {}",
                                 to_hex(bytes_of(parcel.md.MsgId)), cause.text, settings_.route.from));
    return Next::kEnd;
  }

  static Error stays(SourceQueue& source, const Parcel& parcel, const Error& cause) {
    source.next_try_ms =
        system_clock().steady_ms() + (source.transmits ? kLongestPauseMs : kFullQueuePauseMs);
    return {cause.reason, fmt::format("{}. Message {} stays on {}", cause.text,
                                      to_hex(bytes_of(parcel.md.MsgId)), source.queue.name)};
  }

  const LaneSettings& settings_;
  const LaneHost& host_;
  LaneProgress& progress_;
  LaneEnd from_, to_;
  BatchRecord last_;  // As the receiving end has committed it.
  int64_t batch_size_ = 1;
  std::vector<std::string> notes_;  // For the log, once the batch has arrived.
};

Status connect_and_run(const LaneSettings& settings, const LaneHost& host, LaneProgress& progress) {
  // Tenace's end comes last, since its open queue is what shows the lane as running.
  const bool outbound = settings.route.outbound();
  TENACE_ASSIGN(LaneEnd foreign,
                LaneEnd::connect(outbound ? settings.to : settings.from, settings.route.name));
  TENACE_ASSIGN(LaneEnd own, LaneEnd::connect(outbound ? settings.from : settings.to, settings.route.name));
  return ConnectedLane(settings, host, progress, std::move(outbound ? own : foreign),
                       std::move(outbound ? foreign : own))
      .run();
}

}  // namespace

Status settle_idle_lane(const LaneSettings& settings, const LaneHost& host) {
  const bool outbound = settings.route.outbound();
  const auto is_not_for_us = [](Reason reason) {
    return reason == MQRC_OBJECT_IN_USE || reason == MQRC_UNKNOWN_OBJECT_NAME ||
           reason == MQRC_NOT_AUTHORIZED;
  };
  Result<LaneEnd> own = LaneEnd::connect(outbound ? settings.from : settings.to, settings.route.name);
  if (!own.ok()) return is_not_for_us(own.reason()) ? Status() : own.error();
  TENACE_ASSIGN(const std::optional<BatchRecord> record, own->ledger.read());
  if (!record) return {};
  Result<LaneEnd> foreign = LaneEnd::connect(outbound ? settings.to : settings.from, settings.route.name);
  if (!foreign.ok()) return is_not_for_us(foreign.reason()) ? Status() : foreign.error();
  uint64_t carried = 0;
  LaneProgress progress{carried, false};
  return ConnectedLane(settings, host, progress, std::move(outbound ? *own : *foreign),
                       std::move(outbound ? *foreign : *own))
      .settle_if_ahead();
}

Status run_lane(const LaneSettings& settings, const LaneHost& host, uint64_t& carried) {
  LaneProgress progress{carried, settings.copy_again};
  while (true) {
    Status ended = connect_and_run(settings, host, progress);
    if (ended.ok()) return ended;
    const bool serves = settings.mode == LaneMode::kServe;
    const bool passes = is_outage(ended.reason()) || ended.reason() == MQRC_OBJECT_IN_USE;
    if (!serves && !(passes && progress.was_connected)) return ended;
    if (std::exchange(progress.last_trouble, ended.error().text) != ended.error().text)
      host.log(ended.error().text + ". Retrying");
    if (!host.pause(progress.pause_ms)) return serves ? Status() : ended;
    progress.pause_ms = std::min(progress.pause_ms * 3 / 2, kLongestPauseMs);
  }
}

}  // namespace tenace::bridge
