#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "channel/host.h"
#include "net/stream.h"
#include "wire/compression.h"
#include "wire/flows.h"

namespace tenace::mca {

// How long a partner may stay silent before the two ends have agreed, or in the middle of a segment.
inline constexpr int64_t kChannelStallLimitMs = 30'000;
// A sending end takes no further message from its queue while this much waits for the partner.
inline constexpr size_t kMaxUnsentChannelBytes = size_t{4} << 20;
static_assert(kMaxUnsentChannelBytes >= kLongBacklogBytes);

class LineListener {
 public:
  virtual ~LineListener() = default;
  // Any segment but a heartbeat. An error is the partner's breach of the protocol, and ends the line.
  virtual Status on_segment(const Segment& segment) = 0;
  virtual void on_room() {}
  // `id` is the log's id for the cause.
  virtual void on_lost(std::string_view id, const std::string& cause) = 0;
};

struct LineTraffic {
  uint64_t bytes_sent = 0;
  uint64_t bytes_received = 0;
  uint64_t segments_sent = 0;
  uint64_t segments_received = 0;
};

// The connection between the two ends of a channel: segments, heartbeats and time-outs. A listener may close
// it or hand it on, but not destroy it, from inside a call.
class Line final : StreamHandler {
 public:
  Line(const ChannelServices& services, std::unique_ptr<Stream> stream);

  void listen(LineListener& listener);
  // Ends the time limit on negotiation. From now on each end sends a heartbeat whenever it has sent nothing
  // for this long. 0 means none.
  void agree_heartbeat(uint32_t seconds);

  void allow_compression() { reader_.allow_compression(&compression_); }

  void send(std::string segments, Compression method = Compression::kNone);
  void send_status(uint8_t flags, const StatusData& status = {}, uint64_t luwid = 0);
  bool congested() const { return stream_ && stream_->unsent_bytes() > kMaxUnsentChannelBytes; }
  // The partner is not timed out while this end does not read.
  void pause_reading(bool paused);
  // What was sent still goes out. The listener is not called again.
  void close();

  const Peer& peer() const { return peer_; }
  const LineTraffic& traffic() const { return traffic_; }
  const CompressionFigures& compression() const { return compression_; }

 private:
  void on_data(std::string_view bytes) override;
  void on_drained() override;
  void on_closed(const Status& status) override;
  void lose(std::string_view id, const std::string& cause);
  int64_t silence_limit_ms() const;
  void watch();

  const Clock& clock_;
  std::unique_ptr<Stream> stream_;  // Null once closed.
  std::unique_ptr<Alarm> alarm_;
  Peer peer_;
  LineListener* listener_ = nullptr;
  SegmentReader reader_;
  LineTraffic traffic_;
  CompressionFigures compression_;
  bool agreed_ = false;
  bool paused_ = false;
  int64_t heartbeat_ms_ = 0;
  int64_t last_sent_ms_;
  int64_t last_heard_ms_;
};

}  // namespace tenace::mca
