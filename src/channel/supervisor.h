#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "admin/control.h"
#include "channel/caller.h"
#include "channel/session.h"

namespace tenace::mca {

// A requester has no retry attributes. One that was started calls again at this interval.
inline constexpr int64_t kRequesterRetryMs = 2'000;
// So that SHORTTMR(0) does not spin.
inline constexpr int64_t kLeastRetryMs = 100;

// Of the sessions that have ended in one statistics interval.
inline constexpr size_t kMaxReportedPartners = 1'000;

// The life of one message channel across its connections: starting, retrying and stopping.
class Supervisor {
 public:
  Supervisor(const ChannelServices& services, Retirement& retirement, std::string name);

  // Ends a stop, and calls the partner if this kind of channel does.
  Status start(const Object& channel);
  // Calls the partner, if this kind of channel does, without an operator's asking.
  void resume(const Object& channel, bool was_running = false);
  // `done` runs when the instances have ended and the new state is durable.
  void stop(const Object& channel, const StopChannelRequest& request, Completion done);
  // Runs the channel on an agreed connection, in place of any that it has to the same partner.
  void attach(const Object& channel, Contact contact);
  // The queue manager is ending, or the channel was deleted. A channel that was started stays so in the log.
  void shut_down(bool at_once);

  ChannelMode mode() const { return control_record(services_.engine, name_).mode; }
  bool has_session() const { return !sessions_.empty(); }
  bool has_other_partner(const std::string& partner) const;
  bool is_active() const { return has_session() || caller_ || retrying_; }
  // Why it last failed or stopped; empty if it has done neither since its start.
  const std::string& cause() const { return cause_; }
  // Requires is_active().
  void add_statuses(const Object& channel, std::vector<ChannelStatus>& statuses) const;
  // Adds what each partner's sessions have moved since the last call, if STATCHL asks for it.
  void take_reports(std::vector<ChannelReport>& reports);

 private:
  void collect(Session& session);
  void report_end(const Session& session, const Ending& ending);
  void call();
  void hang_up();
  void on_session_end(const std::string& partner, const Ending& ending);
  void complete_stops();
  void retry_later();
  // The wait before the next try; none if the retries are used up.
  std::optional<int64_t> take_retry(const Object& channel);
  void renew_retries(const Object& channel);
  void log_failure(std::string_view id, const std::string& text);
  void set_mode(ChannelMode mode);
  void lock_queue(const Object& channel);
  void unlock_queue(const Object& channel);
  void alter_queue(const Object& queue, int32_t inhibit_get, int32_t trigger_control);
  std::optional<Object> definition() const;
  // For the workload algorithm, if this is a cluster sender.
  void set_health(ChannelHealth health);

  const ChannelServices& services_;
  Retirement& retirement_;
  const std::string name_;
  std::unique_ptr<Caller> caller_;
  std::map<std::string, std::unique_ptr<Session>> sessions_;  // By partner. A sending end has at most one.
  std::unique_ptr<Alarm> retry_alarm_;
  bool retrying_ = false;
  bool shutting_down_ = false;
  int32_t short_retries_left_ = 0;
  int32_t long_retries_left_ = 0;
  // A channel that was running does not wait a whole SHORTTMR for a partner that only restarts: it first
  // tries at intervals that double up to that. These tries are not counted. 0 if none is due.
  int64_t early_retry_ms_ = 0;
  bool has_run_ = false;      // Since it was started.
  std::string last_failure_;  // Logged once, however often it repeats.
  std::string cause_;
  int64_t next_try_wall_ms_ = 0;
  std::vector<Completion> stops_;
  int64_t started_wall_ms_ = 0;                      // When it began to call.
  std::map<std::string, ChannelReport> unreported_;  // By partner.
};

}  // namespace tenace::mca
