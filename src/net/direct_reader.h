#pragma once

#include <linux/aio_abi.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/executor.h"
#include "net/event_loop.h"
#include "net/socket.h"

namespace tenace {

// Reads that the kernel carries out by itself, with no thread between the loop and the disk. It uses Linux's
// own asynchronous I/O, because containers usually forbid io_uring. The reads of one batch start together.
class DirectReader final : private Source {
 public:
  static constexpr size_t kMaxReads = 128;

  explicit DirectReader(EventLoop& loop) : Source(loop), loop_(loop) {}
  // Waits for the reads under way, and runs none of their callbacks. Not before the batch has ended.
  ~DirectReader() override;

  // As Executor::read_directly().
  bool read(DirectRead request);

 private:
  struct Read {
    DirectRead request;
    std::string buffer;
    size_t lead = 0;  // The bytes of the buffer in front of the wanted ones.
    iocb control{};
  };

  bool set_up();
  void submit();
  void finish(Read& read, int64_t result);

  bool is_ready() const override;
  void serve() override;
  void ask_to_ring(bool wanted) override;

  EventLoop& loop_;
  aio_context_t context_ = 0;
  bool refused_ = false;  // By the system, for good.
  size_t alignment_ = 512;
  std::vector<Read> reads_;
  std::vector<Read*> idle_;
  std::vector<iocb*> unsubmitted_;
  SocketHandle bell_;  // An eventfd.
  std::optional<Watch> bell_watch_;
};

}  // namespace tenace
