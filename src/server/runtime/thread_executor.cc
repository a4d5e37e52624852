#include "server/runtime/thread_executor.h"

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <thread>

#include "net/event_loop.h"

namespace tenace {

class ThreadExecutor::Worker {
 public:
  struct Job {
    std::function<void()> work, done;
  };

  explicit Worker(EventLoop& loop) : loop_(loop), thread_([this] { take_jobs(); }) {}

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
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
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
  std::unique_ptr<Worker>& worker = workers_[static_cast<size_t>(lane)];
  if (!worker) worker = std::make_unique<Worker>(loop_);
  worker->add({std::move(work), std::move(done)});
}

void ThreadExecutor::halt() {
  halted_ = true;
  for (std::unique_ptr<Worker>& worker : workers_) worker.reset();
}

}  // namespace tenace
