#pragma once

#include <cstdint>
#include <optional>

#include "channel/session.h"
#include "channel/trace_route.h"
#include "channel/undeliverable.h"
#include "message/transmission.h"
#include "wire/message_flows.h"

namespace tenace::mca {

// The sending end of a channel: SDR, SVR or CLUSSDR.
//
// A batch is got under syncpoint and streamed, then made durable as in doubt, and only then is the partner
// asked to commit it. The next batch streams while that answer is awaited, but is not put in doubt before the
// answer has come, so at most one batch is ever in doubt. Settling one batch and preparing the next share a
// sync.
class Sender final : public Session {
 public:
  using Session::Session;

 private:
  enum class Phase : uint8_t {
    kRewinding,  // Waits for the engine call under way, to back out and resynchronise.
    kResynchronising,
    kResetting,
    kResuming,  // Waits until what the ends agreed on is durable.
    kRunning,
  };
  struct Batch {
    uint64_t luwid = 0;
    uint32_t transactional = 0;  // All its messages but the fast ones.
    uint32_t messages = 0;
    size_t bytes = 0;
    int64_t deadline_ms = 0;  // When BATCHINT has passed.
    bool ran_dry = false;
  };
  struct Closing {
    StatusCode code;
    Ending ending;
  };

  void on_begin() override;
  void on_wind_down(StatusCode why) override;
  Status on_segment(const Segment& segment) override;
  void on_room() override { advance(); }
  Status on_status(const Segment& segment);

  // Takes the next step, whatever happened last.
  void advance();
  Done then_advance();
  void interrupt();
  void finish(StatusCode code, Ending ending);

  void rewind(uint32_t keep);
  void resynchronise();
  void on_resync(const ResyncData& theirs);
  void on_reset_accepted();
  void run_from(const SyncRecord& own);

  bool batch_is_full() const;
  void get_next();
  void on_got(const GetReply& reply);
  Result<std::string> encode_for_partner(const Transmission& transmission) const;
  void send_message(std::string_view bytes, bool transactional);
  void set_aside(const Undeliverable& undeliverable, std::optional<Passage> passage);
  void seal();
  void on_confirmed(const SegmentHeader& header);

  Phase phase_ = Phase::kRewinding;
  HandleId queue_ = MQHO_UNUSABLE_HOBJ;
  bool busy_ = false;  // An engine call is under way.
  bool interrupted_ = false;
  uint32_t sequence_ = 0;  // Of the last message sent.
  Batch batch_;
  std::optional<Batch> unconfirmed_;
  int64_t asked_us_ = 0;       // When its confirmation was asked for.
  uint32_t shortened_to_ = 0;  // If not 0, the next batch ends after this many transactional messages.
  BatchMark reset_;            // What kResetting waits to have accepted.
  std::optional<Closing> closing_;
};

}  // namespace tenace::mca
