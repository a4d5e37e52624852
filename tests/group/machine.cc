#include "group/machine.h"

namespace tenace::group_sim {

Machine::Machine(Timeline& timeline, ReplicaLinks& links, ReplicaOptions options, Hooks hooks)
    : timeline_(timeline), links_(links), options_(std::move(options)), hooks_(std::move(hooks)) {
  options_.store.on_fatal = [this](const Error& error) {
    failed_ = true;
    if (!disk_->fault_struck() && !expects_failures_)
      timeline_.object("a store failed with no fault: " + error.text);
  };
}

void Machine::write(Severity, std::string_view id, const std::string& line) {
  GROUP_TRACE(timeline_, "{} logs {}: {}", name(), id, line);
  ++timeline_.tally[std::string(id)];
}

Status Machine::start() {
  TENACE_CHECK(replica_ == nullptr);
  GROUP_TRACE(timeline_, "{} starts", name());
  disk_->set_cache_warm(timeline_.chance(50));
  auto opened =
      open_replica({*disk_, *this, *this, timeline_.random, *this, &links_}, kStoreFolder, options_);
  if (!opened.ok() && disk_->fault_struck()) {
    disk_->powered() ? kill() : cut_power();
    return {};
  }
  TENACE_TRY(opened);
  replica_ = std::move(*opened);
  hooks_.on_start();
  request_poll();
  return {};
}

void Machine::demote() {
  if (!service_) return;
  replica_->detach();
  service_.reset();
}

void Machine::end_process() {
  ++life_;
  demote();
  lanes_ = {};
  put_off_.clear();
  replica_.reset();
  jobs_ = 0;
  paused_until_ms_ = 0;
  alarm_ms_ = INT64_MAX;
  poll_due_ = stopping_ = failed_ = false;
}

void Machine::kill() {
  if (!disk_->powered()) return cut_power();
  GROUP_TRACE(timeline_, "{} ends", name());
  hooks_.on_end(false);
  end_process();
  disk_->restart_process();
}

void Machine::cut_power() {
  GROUP_TRACE(timeline_, "{} loses power", name());
  ++timeline_.tally["power cuts"];
  hooks_.on_end(true);
  end_process();
  disk_->restart(timeline_.random);
}

void Machine::replace_disk(std::unique_ptr<SimulatedDisk> disk) {
  TENACE_CHECK(replica_ == nullptr);
  GROUP_TRACE(timeline_, "{} gets another disk", name());
  disk_ = std::move(disk);
}

void Machine::stop_cleanly() {
  post(0, [this] {
    GROUP_TRACE(timeline_, "{} is asked to stop", name());
    demote();
    if (replica_->hand_over().ok()) ++timeline_.tally["hand-overs"];
    replica_->stop();
    stopping_ = true;
  });
}

void Machine::continue_stop() {
  if (replica_->busy()) return;
  const Status closed = replica_->close();
  if (!closed.ok() && closed.reason() != kDiskFull && !disk_->fault_struck() && !expects_failures_) {
    timeline_.object("a clean stop failed: " + closed.error().text);
  }
  kill();
}

void Machine::pause(int64_t ms) {
  GROUP_TRACE(timeline_, "{} pauses for {} ms", name(), ms);
  paused_until_ms_ = std::max(paused_until_ms_, timeline_.now_ms() + ms);
  timeline_.at(paused_until_ms_, [this, life = life_] {
    while (life == life_ && timeline_.now_ms() >= paused_until_ms_ && !put_off_.empty()) {
      const std::function<void()> event = std::move(put_off_.front());
      put_off_.pop_front();
      event();
    }
  });
}

void Machine::jump_clock(int64_t ms) {
  GROUP_TRACE(timeline_, "the clock of {} jumps by {} ms", name(), ms);
  jumped_ms_ += ms;
  request_poll();
}

void Machine::enter(uint64_t life, const std::function<void()>& event) {
  if (life != life_) return;
  if (timeline_.now_ms() < paused_until_ms_ || !put_off_.empty()) return put_off_.push_back(event);
  event();
}

void Machine::post(int64_t ms, std::function<void()> event) {
  if (!replica_) return;
  timeline_.after(ms, [this, life = life_, event = std::move(event)] {
    enter(life, [this, event] {
      event();
      request_poll();
    });
  });
}

void Machine::request_poll() {
  if (!replica_ || std::exchange(poll_due_, true)) return;
  timeline_.after(0, [this, life = life_] { enter(life, [this] { poll(); }); });
}

void Machine::poll() {
  poll_due_ = false;
  if (failed_ || !disk_->powered()) return kill();
  replica_->poll();
  if (stopping_) continue_stop();
  if (!replica_) return;
  if (!replica_->serving()) {
    demote();
  } else if (!service_) {
    GROUP_TRACE(timeline_, "{} is promoted", name());
    service_ = hooks_.serve(*this, replica_->attach());
  }
  if (service_) service_->poll();

  const int64_t due_ms =
      std::min(replica_->next_deadline_ms(), service_ ? service_->next_deadline_ms() : INT64_MAX);
  if (due_ms <= steady_ms()) return request_poll();
  if (due_ms == INT64_MAX || due_ms - jumped_ms_ >= alarm_ms_) return;
  alarm_ms_ = due_ms - jumped_ms_;
  timeline_.at(alarm_ms_, [this, life = life_] {
    if (life != life_ || timeline_.now_ms() < alarm_ms_) return;
    alarm_ms_ = INT64_MAX;
    request_poll();
  });
}

void Machine::run(Lane lane, std::function<void()> work, std::function<void()> done) {
  Queue& queue = lanes_[static_cast<size_t>(lane)];
  queue.jobs.push_back({std::move(work), std::move(done)});
  ++jobs_;
  if (queue.jobs.size() == queue.worked + 1) start_job(lane);
}

// A job takes as long as the disk needs when its turn comes. The disk goes on during a pause.
void Machine::start_job(Lane lane) {
  const int64_t takes_ms =
      lane == Lane::kLog ? timeline_.between(sync_ms_.first, sync_ms_.second) : timeline_.between(0, 3);
  timeline_.at(timeline_.now_ms() + takes_ms, [this, lane, life = life_] {
    if (life != life_) return;
    Queue& queue = lanes_[static_cast<size_t>(lane)];
    queue.jobs[queue.worked++].work();
    answer_job(queue);
    if (queue.worked < queue.jobs.size()) start_job(lane);
  });
}

void Machine::answer_job(Queue& queue) {
  queue.answered_ms = std::max(queue.answered_ms, timeline_.now_ms() + timeline_.between(0, 1));
  timeline_.at(queue.answered_ms, [this, &queue, life = life_] {
    enter(life, [this, &queue] {
      const Job job = std::move(queue.jobs.front());
      queue.jobs.pop_front();
      --queue.worked;
      --jobs_;
      // A machine with no power runs nothing.
      if (job.done && disk_->powered()) job.done();
      request_poll();
    });
  });
}

bool Machine::read_directly(DirectRead request) {
  const auto bytes = std::make_shared<std::optional<SharedBytes>>();
  run(
      Lane::kRead,
      [bytes, file = request.file, offset = request.offset, count = request.count] {
        Result<std::string> read = file->read_string(offset, count);
        if (read.ok() && read->size() == count) bytes->emplace(std::move(*read));
      },
      [bytes, done = std::move(request.done)] { done(*bytes); });
  return true;
}

}  // namespace tenace::group_sim
