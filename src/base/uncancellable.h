#pragma once

#include <pthread.h>

namespace tenace {

// Puts off the cancellation of this thread for as long as it lasts. The library runs on the program's
// threads, and one that is cancelled inside a destructor aborts the process.
class Uncancellable {
 public:
  Uncancellable() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
  Uncancellable(const Uncancellable&) = delete;
  ~Uncancellable() { pthread_setcancelstate(before_, nullptr); }

 private:
  int before_ = PTHREAD_CANCEL_ENABLE;
};

}  // namespace tenace
