#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "channel/agreement.h"
#include "channel/channel_events.h"
#include "channel/cluster/repository.h"
#include "channel/host.h"
#include "channel/line.h"
#include "channel/records.h"

namespace tenace::mca {

// How long a channel that was asked to stop may take to finish its batch.
inline constexpr int64_t kWindDownLimitMs = 5'000;

struct Ending {
  enum Kind : uint8_t {
    kNormal,
    kFailure,        // Trying again may help.
    kNeedsOperator,  // It will not.
  };
  Kind kind = kNormal;
  std::string_view id;  // For the log; a literal.
  std::string text;
};

struct SessionProgress {
  int32_t state = MQCHS_BINDING;
  int32_t substate = MQCHSSTATE_RESYNCHING;
  int64_t start_wall_ms = 0;
  int64_t last_message_wall_ms = 0;
  uint64_t messages = 0;
  uint64_t batches = 0;
  BatchMark current;  // The batch under way, up to its latest message.
  uint32_t current_messages = 0;
  Indicator batch_messages;
  Indicator confirmation_us;
};

struct SessionSetup {
  Object definition;
  Agreement agreement;
  Principal principal;
  std::unique_ptr<Line> line;
};

// One connection's worth of a sending or receiving end, from the agreement on.
class Session : protected LineListener {
 public:
  // Called once, maybe from inside begin() or abort(). The session's engine connection and line have ended by
  // then, but it must not be destroyed from inside this call.
  using OnEnd = std::function<void(const Ending&)>;

  Session(const ChannelServices& services, SessionSetup setup);
  ~Session() override;

  void begin(OnEnd on_end);
  // Finishes the batch under way, then ends. `why` is what the partner is told.
  void wind_down(StatusCode why);
  // Ends now. The batch under way is backed out, or stays in doubt.
  void abort(StatusCode why);

  const Object& definition() const { return definition_; }
  const Agreement& agreement() const { return agreement_; }
  const Principal& principal() const { return principal_; }
  const Line& line() const { return *line_; }
  const SessionProgress& progress() const { return progress_; }
  bool stop_requested() const { return stop_requested_; }
  ChannelEnd ends() const;
  // What it has moved since the last call.
  ChannelTally take_tally() { return std::exchange(tally_, {}); }

 protected:
  virtual void on_begin() = 0;
  virtual void on_wind_down(StatusCode why) = 0;

  // Tells the partner, with the ending's text unless it is a normal one, and ends.
  void close(StatusCode code, const Ending& ending);
  void fail(StatusCode code, std::string_view id, std::string text);
  // For a STATUS from the partner that has kCloseFlag.
  void on_partner_closed(const Segment& segment, const StatusData& status);
  void count_message(size_t bytes);
  void count_batch(uint32_t messages);
  SyncRecord record() const;
  // A callback that runs `next` if the call succeeded, ends the session if it failed, and does nothing once
  // the session has ended.
  Done then(std::function<void()> next);
  Status on_cluster_note(const Segment& segment);
  static Error unexpected(const Segment& segment);

  const ChannelServices& services_;
  Engine& engine_;
  const Object definition_;
  const Agreement agreement_;
  const Principal principal_;
  const std::unique_ptr<Line> line_;
  ConnectionId connection_ = 0;  // 0 once the session has ended.
  SessionProgress progress_;
  ChannelTally tally_;

 private:
  void on_lost(std::string_view id, const std::string& cause) override;
  void end(const Ending& ending);

  OnEnd on_end_;
  Repository::Attached cluster_link_;
  std::unique_ptr<Alarm> wind_down_alarm_;
  std::shared_ptr<Session*> alive_;
  bool stop_requested_ = false;
};

}  // namespace tenace::mca
