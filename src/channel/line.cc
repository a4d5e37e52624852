#include "channel/line.h"

#include <algorithm>

#include <fmt/core.h>

#include "channel/tls_rules.h"

namespace tenace::mca {
namespace {

// A heartbeat may be late by its own interval, within these bounds.
constexpr int64_t kLeastHeartbeatGraceMs = 3'000;
constexpr int64_t kMostHeartbeatGraceMs = 60'000;

}  // namespace

Line::Line(const ChannelServices& services, std::unique_ptr<Stream> stream)
    : clock_(services.clock),
      stream_(std::move(stream)),
      alarm_(services.host.make_alarm()),
      peer_(stream_->peer()),
      last_sent_ms_(clock_.steady_ms()),
      last_heard_ms_(last_sent_ms_) {
  stream_->start(*this);
  watch();
}

void Line::listen(LineListener& listener) { listener_ = &listener; }

void Line::agree_heartbeat(uint32_t seconds) {
  agreed_ = true;
  heartbeat_ms_ = int64_t{seconds} * 1000;
  watch();
}

void Line::send(std::string segments, Compression method) {
  if (!stream_) return;
  compress_segments(segments, 0, method, &compression_);
  traffic_.segments_sent += count_segments(segments);
  traffic_.bytes_sent += segments.size();
  last_sent_ms_ = clock_.steady_ms();
  stream_->write(std::move(segments));
}

void Line::send_status(uint8_t flags, const StatusData& status, uint64_t luwid) {
  std::string segment;
  append_status(segment, {.flags = flags, .luwid = luwid}, status);
  send(std::move(segment));
}

void Line::pause_reading(bool paused) {
  if (!stream_ || paused == paused_) return;
  paused_ = paused;
  last_heard_ms_ = clock_.steady_ms();
  stream_->pause_reading(paused);
}

void Line::close() {
  if (stream_) stream_->finish();
  stream_.reset();
  alarm_->cancel();
}

void Line::on_data(std::string_view bytes) {
  if (traffic_.bytes_received == 0) peer_ = stream_->peer();
  traffic_.bytes_received += bytes.size();
  last_heard_ms_ = clock_.steady_ms();
  while (stream_) {
    const Result<std::optional<Segment>> segment = reader_.next(bytes);
    Status status = segment.status();
    if (status.ok()) {
      if (!*segment) return;
      ++traffic_.segments_received;
      if (agreed_ && (*segment)->header.type == SegmentType::kHeartbeat) continue;
      status = listener_->on_segment(**segment);
    }
    if (!status.ok()) {
      send_status(kErrorFlag | kCloseFlag, {.code = StatusCode::kProtocolError, .text = status.error().text});
      lose("AMQ9504", "protocol error: " + status.error().text);
    }
  }
}

void Line::on_drained() { listener_->on_room(); }

void Line::on_closed(const Status& status) {
  const std::string_view tls_id = tls_failure_id(status.reason());
  if (!status.ok()) return lose(tls_id.empty() ? "AMQ9208" : tls_id, status.error().text);
  lose("AMQ9209", reader_.partial_bytes() > 0 ? "the partner closed the connection in the middle of a segment"
                                              : "the partner closed the connection");
}

void Line::lose(std::string_view id, const std::string& cause) {
  if (!stream_) return;
  close();
  listener_->on_lost(id, cause);
}

int64_t Line::silence_limit_ms() const {
  if (!agreed_) return kChannelStallLimitMs;
  if (heartbeat_ms_ == 0) return INT64_MAX;
  return heartbeat_ms_ + std::clamp(heartbeat_ms_, kLeastHeartbeatGraceMs, kMostHeartbeatGraceMs);
}

// Traffic only moves time stamps, so the alarm is set once an interval, not once a segment.
void Line::watch() {
  const int64_t now = clock_.steady_ms();
  const int64_t silent_ms = paused_ ? 0 : now - last_heard_ms_;
  if (silent_ms >= silence_limit_ms()) {
    return lose("AMQ9259", fmt::format("nothing came from the partner for {} seconds", silent_ms / 1000));
  }
  if (silent_ms >= kChannelStallLimitMs && reader_.partial_bytes() > 0) {
    return lose("AMQ9259", "the partner stalled in the middle of a segment");
  }
  int64_t wait_ms = std::min(silence_limit_ms() - silent_ms, kChannelStallLimitMs);
  if (heartbeat_ms_ > 0) {
    if (now - last_sent_ms_ >= heartbeat_ms_) {
      std::string heartbeat;
      append_heartbeat(heartbeat, {}, false);
      send(std::move(heartbeat));
    }
    wait_ms = std::min(wait_ms, last_sent_ms_ + heartbeat_ms_ - now);
  }
  alarm_->start(wait_ms, [this] { watch(); });
}

}  // namespace tenace::mca
