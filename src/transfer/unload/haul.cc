#include "transfer/unload/haul.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/clock.h"
#include "message/dead_letter.h"
#include "message/transmission.h"

namespace tenace {
namespace {

constexpr uint64_t kMostUncommittedBytes = uint64_t{64} << 20;
constexpr int32_t kLongestGetWaitMs = 500;

void strip_headers(Parcel& parcel) {
  while (true) {
    if (const auto dead = unwrap_dead_letter(parcel.md, parcel.data); dead.ok()) {
      parcel = {dead->letter.md, dead->letter.body};
      continue;
    }
    if (bytes_of(parcel.md.Format) != MQFMT_XMIT_Q_HEADER) return;
    const Result<Transmission> inner = decode_transmission(parcel.data);
    if (!inner.ok()) return;
    const MQMD outer = std::exchange(parcel, {inner->md, inner->body}).md;
    parcel.md.Persistence = outer.Persistence;
    parcel.md.Expiry = outer.Expiry;
  }
}

class Hauler {
 public:
  Hauler(Haul& haul, HaulCounts& counts) : haul_(haul), counts_(counts), pending_(counts) {}

  Status run() {
    while (position_ < haul_.selection.last()) {
      if (!haul_.on_progress(counts_)) return commit_and_fail({MQRC_CONNECTION_STOPPED, "it was stopped"});
      Result<std::optional<Parcel>> next = haul_.from_queue ? read_queue() : haul_.from_file->next();
      // A get that fails may have taken its message, so nothing is committed after one.
      if (!next.ok()) return haul_.from_file ? commit_and_fail(next.error()) : next.error();
      if (!*next) break;
      TENACE_TRY(consider(std::move(**next)));
    }
    return commit();
  }

 private:
  // Without a selection, one get does.
  bool browses() const { return !haul_.removes || !haul_.selection.takes_all(); }

  Result<std::optional<Parcel>> get(int32_t options, int32_t wait_ms) {
    MqiConnection::Get how{options | (haul_.convert_to ? MQGMO_CONVERT : 0), wait_ms};
    if (haul_.convert_to) {
      how.md.CodedCharSetId = haul_.convert_to->ccsid;
      how.md.Encoding = haul_.convert_to->encoding;
    }
    return haul_.from_queue->connection->get(haul_.from_queue->queue, how);
  }

  // No unit of work stays open during a wait.
  Result<std::optional<Parcel>> read_queue() {
    const int32_t options = browses() ? MQGMO_BROWSE_NEXT : MQGMO_SYNCPOINT;
    TENACE_ASSIGN(std::optional<Parcel> parcel, get(options, 0));
    if (!parcel && haul_.wait_ms > 0) TENACE_TRY(commit());
    for (int32_t left = haul_.wait_ms; !parcel && left > 0 && haul_.on_progress(counts_);
         left -= kLongestGetWaitMs) {
      TENACE_ASSIGN(parcel, get(options, std::min(left, kLongestGetWaitMs)));
    }
    return parcel;
  }

  Status consider(Parcel parcel) {
    if (!haul_.selection.has_ids(parcel.md)) return {};
    ++position_;
    ++counts_.read;
    counts_.read_bytes += parcel.data.size();
    if (!haul_.selection.passes(parcel, position_, system_clock().wall_ms())) return {};
    if (haul_.removes && browses()) {
      TENACE_ASSIGN(const auto taken, get(MQGMO_MSG_UNDER_CURSOR | MQGMO_SYNCPOINT, 0));
      if (!taken) return {};  // Another program was quicker.
    }
    if (haul_.strips_headers) strip_headers(parcel);
    haul_.on_message(parcel, position_);
    if (auto& target = haul_.to_queue) {
      const bool passes = (haul_.context & (MQPMO_PASS_ALL_CONTEXT | MQPMO_PASS_IDENTITY_CONTEXT)) != 0;
      TENACE_TRY(target->connection->put(target->queue, parcel, haul_.context,
                                         passes ? haul_.from_queue->queue.handle : MQHO_NONE));
    }
    if (haul_.to_file) TENACE_TRY(haul_.to_file->write(parcel, position_));
    ++pending_.written;
    pending_.written_bytes += parcel.data.size();
    pending_.position = position_;
    // A plain unload is synced once, at its end.
    const bool is_due = pending_.written - counts_.written >= haul_.unit_of_work ||
                        pending_.written_bytes - counts_.written_bytes >= kMostUncommittedBytes;
    return is_due && (haul_.removes || haul_.to_queue) ? commit() : Status();
  }

  // A failure is final: a sync that is tried again can succeed although data was lost.
  Status commit() {
    if (!committed_.ok()) return committed_;
    committed_ = haul_.to_file ? haul_.to_file->sync() : Status();
    if (committed_.ok() && haul_.to_queue) committed_ = commit_target();
    if (!committed_.ok()) return committed_;
    counts_.written = pending_.written;
    counts_.written_bytes = pending_.written_bytes;
    counts_.position = pending_.position;
    if (haul_.removes) committed_ = haul_.from_queue->connection->commit();
    return committed_;
  }

  Status commit_target() {
    Status status = haul_.to_queue->connection->commit();
    if (status.ok() || status.reason() == MQRC_BACKED_OUT) return status;
    return Error{
        status.reason(),
        fmt::format("{}. Its {} messages are not counted below, but may have arrived: look on {}",
                    status.error().text, pending_.written - counts_.written, haul_.to_queue->queue.name)};
  }

  Status commit_and_fail(const Error& error) {
    (void)commit();  // The counts tell whether it worked.
    return error;
  }

  Haul& haul_;
  HaulCounts& counts_;
  HaulCounts pending_;
  Status committed_;
  uint64_t position_ = 0;
};

}  // namespace

Status run_haul(Haul& haul, HaulCounts& counts) {
  if (!haul.to_file) return Hauler(haul, counts).run();
  TENACE_TRY(haul.to_file->start(haul.removes));
  const Status hauled = Hauler(haul, counts).run();
  const Status finished = haul.to_file->finish(hauled.ok());
  return hauled.ok() ? finished : hauled;
}

}  // namespace tenace
