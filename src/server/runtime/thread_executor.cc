#include "server/runtime/thread_executor.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "base/quiet_thread.h"
#include "net/event_loop.h"

namespace tenace {
namespace {

constexpr std::chrono::milliseconds kQuickSync{1};
constexpr int kQuietSyncsBeforeInline = 4;
// The loop cannot see who waits while it syncs, so now and then a sync goes to the thread again.
constexpr int kInlineSyncsBetweenLooks = 64;

bool was_quick_sync(std::chrono::steady_clock::time_point started) {
  return std::chrono::steady_clock::now() - started < kQuickSync;
}

}  // namespace

class ThreadExecutor::Worker {
 public:
  struct Job {
    std::function<void()> work, done;
  };

  explicit Worker(EventLoop& loop) : loop_(loop), thread_(start_quiet_thread([this] { take_jobs(); })) {}

  ~Worker() {
    {
      const std::lock_guard lock(mutex_);
      halting_ = true;
    }
    wake_.notify_one();
    thread_.join();
  }

  void add(Job job) {
    {
      const std::lock_guard lock(mutex_);
      jobs_.push_back(std::move(job));
    }
    wake_.notify_one();
  }

 private:
  void take_jobs() {
    for (;;) {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [this] { return halting_ || !jobs_.empty(); });
      if (halting_) return;
      Job job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job.work();
      // The whole job goes back, so that what it captured is destroyed on the engine thread.
      loop_.post([job = std::move(job)] {
        if (job.done) job.done();
      });
    }
  }

  EventLoop& loop_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Job> jobs_;
  bool halting_ = false;
  std::thread thread_;
};

ThreadExecutor::ThreadExecutor(EventLoop& loop) : loop_(loop) {}
ThreadExecutor::~ThreadExecutor() = default;

void ThreadExecutor::run(Lane lane, std::function<void()> work, std::function<void()> done) {
  if (halted_) return;
  if (lane == Lane::kLog) return run_log_job(std::move(work), std::move(done));
  hand_over(lane, std::move(work), std::move(done));
}

bool ThreadExecutor::read_directly(DirectRead request) {
  return !halted_ && direct_reader_.read(std::move(request));
}

void ThreadExecutor::run_log_job(std::function<void()> work, std::function<void()> done) {
  if (inline_log_jobs_ > 0 && log_jobs_handed_over_ == 0) return run_inline(std::move(work), std::move(done));
  ++log_jobs_handed_over_;
  hand_over(Lane::kLog, std::move(work),
            [this, started = std::chrono::steady_clock::now(), events = loop_.event_count(),
             done = std::move(done)] {
              --log_jobs_handed_over_;
              const bool was_quiet = was_quick_sync(started) && loop_.event_count() == events;
              quiet_log_jobs_ = was_quiet ? std::min(quiet_log_jobs_ + 1, kQuietSyncsBeforeInline) : 0;
              if (quiet_log_jobs_ == kQuietSyncsBeforeInline) inline_log_jobs_ = kInlineSyncsBetweenLooks;
              if (done) done();
            });
}

// The sockets write first, at the end of the batch, so that the other members sync while this one does. Twice
// deferred, the job comes after every write of this batch.
void ThreadExecutor::run_inline(std::function<void()> work, std::function<void()> done) {
  inline_jobs_.emplace_back(std::move(work), std::move(done));
  if (inline_jobs_.size() > 1) return;
  loop_.defer([this] { loop_.defer([this] { finish_inline_jobs(); }); });
}

void ThreadExecutor::finish_inline_jobs() {
  for (auto& [work, done] : inline_jobs_) {
    const auto started = std::chrono::steady_clock::now();
    work();
    inline_log_jobs_ = was_quick_sync(started) ? std::max(inline_log_jobs_ - 1, 0) : 0;
    if (done) loop_.follow_up(std::move(done));
  }
  inline_jobs_.clear();
}

void ThreadExecutor::hand_over(Lane lane, std::function<void()> work, std::function<void()> done) {
  std::unique_ptr<Worker>& worker = workers_[static_cast<size_t>(lane)];
  if (!worker) worker = std::make_unique<Worker>(loop_);
  worker->add({std::move(work), std::move(done)});
}

void ThreadExecutor::halt() {
  halted_ = true;
  inline_jobs_.clear();
  for (std::unique_ptr<Worker>& worker : workers_) worker.reset();
}

}  // namespace tenace
