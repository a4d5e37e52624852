#pragma once

#include <gtest/gtest.h>

#include "base/clock.h"
#include "net/acceptor.h"
#include "net/blocking_stream.h"

namespace tenace {

inline constexpr int64_t kPatienceMs = 30'000;

struct Recorder final : StreamHandler {
  void on_data(std::string_view bytes) override { received.append(bytes); }
  void on_drained() override { drained = true; }
  void on_closed(const Status&) override { closed = true; }

  std::string received;
  bool drained = false;
  bool closed = false;
};

class Net : public testing::Test {
 protected:
  void run_until(const std::function<bool()>& condition) {
    const int64_t deadline_ms = system_clock().steady_ms() + kPatienceMs;
    bool stopped = false;
    loop_.after_each_batch([&] {
      const bool over = condition() || system_clock().steady_ms() >= deadline_ms;
      if (over && !std::exchange(stopped, true)) loop_.stop();
      return deadline_ms;
    });
    loop_.run();
    loop_.after_each_batch(nullptr);
    ASSERT_TRUE(condition());
  }

  AcceptHandlers handlers() {
    return {[this](std::unique_ptr<Stream> stream) {
              served_ = std::move(stream);
              served_->start(recorder_);
            },
            [](const Error& error) { return error.text; }};
  }

  Endpoint listen() {
    acceptor_ = std::move(*listen_tcp(loop_, {"127.0.0.1", 0}, 0, handlers()));
    return {"127.0.0.1", acceptor_->port()};
  }

  std::unique_ptr<BlockingStream> connect() {
    auto client = std::move(*connect_tcp(listen(), kPatienceMs));
    run_until([&] { return served_ != nullptr; });
    return client;
  }

  static std::string read_to_end(BlockingStream& stream) {
    std::string all;
    for (char buffer[65536];;) {
      const auto count = stream.receive(buffer, sizeof buffer, kPatienceMs);
      if (!count.ok() || *count == 0) return all;
      all.append(buffer, *count);
    }
  }

  EventLoop loop_;
  Recorder recorder_;
  std::unique_ptr<Acceptor> acceptor_;
  std::unique_ptr<Stream> served_;
};

}  // namespace tenace
