#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>

#include "admin/command.h"
#include "web/jobs/job_report.h"

namespace tenace::web {

// Carries out an order as a client of the engine, with its user's rights, a few messages in each turn. A
// message is got and put in one unit of work, and so is a whole group, so no interruption loses or doubles
// one. After its destruction no callback runs, and what it had not committed is backed out.
class Job : public std::enable_shared_from_this<Job> {
 public:
  // `on_end` runs once, never inside start(). It must not destroy the job.
  Job(const admin::QueueManager& manager, Principal principal, Order order, std::function<void()> on_end);
  ~Job();

  Status start();
  // It finishes the message or group that it has begun, and commits.
  void cancel() { cancelled_ = true; }

  const Order& order() const { return order_; }
  const JobReport& report() const { return report_; }
  const std::string& user() const { return principal_.user; }

 private:
  using Then = void (Job::*)();

  // Choosing.
  void open(HandleId& handle, int32_t options, Then then);
  void open_for_groups();
  void seek();
  void next();
  void consider(const GetReply& got);
  void on_match(const GetReply& got);
  void begin_group(const std::string& group);
  void next_member();

  // Acting on the message that was browsed last. Each ends in carry_on() or stop().
  void act(const GetReply& got);
  void send(const Message& message);
  void take(const Message& message, bool was_sent);
  void note_changed(const Message& message);
  void carry_on();

  // `then` runs only if there is a message. `if_none` runs if there is none.
  void get(HandleId handle, GetRequest request, std::function<void(const GetReply&)> then,
           std::function<void()> if_none);
  void commit(std::function<void()> then);
  void record(const MessageCount& count);
  // Keeps the work so far, unless that would leave half of a message's move, or half of a group.
  void stop(const Error& error, bool is_half_done = false);
  void end(JobReport::State state);

  const admin::QueueManager& manager_;
  const Principal principal_;
  Order order_;
  const std::shared_ptr<const Criteria> criteria_;  // Another thread may use it.
  const std::function<void()> on_end_;
  const std::unique_ptr<Alarm> pause_;
  JobReport report_;
  ConnectionId connection_ = 0;
  HandleId handle_ = 0, members_ = 0;
  size_t next_chosen_ = 0;
  size_t steps_ = 0;
  std::string group_;  // The id of the one under way.
  size_t group_size_ = 0;
  uint64_t member_token_ = 0;
  std::set<std::string> groups_met_;
  MessageCount uncommitted_, recorded_;
  size_t uncommitted_bytes_ = 0;
  bool cancelled_ = false;
};

}  // namespace tenace::web
