#include "workloads.h"

#include <fcntl.h>
#include <unistd.h>

#include <functional>
#include <latch>
#include <numeric>
#include <thread>

#include "support.h"

namespace tenace::bench {
namespace {

constexpr uint64_t kStreamWindow = 2000;
constexpr int kMaxEmptyWaits = 100;

// Calls `step` until the time is up, and returns how many times a second that was.
template <typename Step>
double repeat(double seconds, Latencies& latencies, Step step) {
  std::vector<float> samples_us;
  const double start_us = now_us();
  double last_us = start_us;
  while (last_us - start_us < seconds * 1e6) {
    step();
    const double end_us = now_us();
    samples_us.push_back(static_cast<float>(end_us - std::exchange(last_us, end_us)));
  }
  latencies.merge(samples_us);
  return static_cast<double>(samples_us.size()) * 1e6 / (last_us - start_us);
}

void consume(Receiver& receiver, Ledger& ledger, const std::atomic<uint64_t>& producers_left) {
  for (int empty = 0; empty < kMaxEmptyWaits && (producers_left > 0 || ledger.received() < ledger.sent());) {
    const std::optional<std::string_view> body = receiver.receive();
    if (body) ledger.record(*body);
    empty = body || producers_left > 0 ? 0 : empty + 1;
  }
}

// The consumed rate while the producers run. Afterwards the consumers finish what is left.
template <typename Produce>
Figures flow(const Run& run, Service service, Produce produce) {
  Ledger ledger;
  Latencies latencies;
  std::atomic<uint64_t> producers_left = run.connections;
  std::latch connected(static_cast<ptrdiff_t>(2 * run.connections + 1));
  Figures figures;
  on_threads(2 * run.connections + 1, [&](uint64_t thread) {
    if (thread < run.connections) {
      const auto receiver = run.broker.receiver(run.at(service));
      connected.arrive_and_wait();
      consume(*receiver, ledger, producers_left);
    } else if (thread < 2 * run.connections) {
      const auto sender = run.broker.sender(run.at(service));
      std::string body = body_for(thread, run.message_bytes);
      connected.arrive_and_wait();
      repeat(run.seconds, latencies, [&] { produce(*sender, ledger, body); });
      --producers_left;
      while (ledger.received() < ledger.sent() && service == Service::kStream) usleep(1000);
    } else {
      connected.arrive_and_wait();
      const double start_us = now_us();
      usleep(static_cast<useconds_t>(run.seconds * 1e6));
      figures["rate"] = static_cast<double>(ledger.received()) * 1e6 / (now_us() - start_us);
    }
  });
  ledger.require_balanced();
  if (service == Service::kDurable) latencies.report(figures);
  figures["messages"] = static_cast<double>(ledger.sent());
  return figures;
}

void send_one(Sender& sender, Ledger& ledger, std::string& body) {
  ledger.stamp(body);
  sender.send(body);
}

}  // namespace

Figures lone_producer(const Run& run) {
  Ledger ledger;
  Latencies latencies;
  const auto sender = run.broker.sender(run.at(Service::kDurable));
  std::string body = body_for(1, run.message_bytes);
  Figures figures{{"rate", repeat(run.seconds, latencies, [&] { send_one(*sender, ledger, body); })}};
  latencies.report(figures);
  figures["messages"] = static_cast<double>(ledger.sent());
  const std::atomic<uint64_t> none = 0;
  on_threads(run.connections,
             [&](uint64_t) { consume(*run.broker.receiver(run.at(Service::kDurable)), ledger, none); });
  ledger.require_balanced();
  return figures;
}

Figures producers_and_consumers(const Run& run) {
  // Producers that ran far ahead would take the machine from the consumers, whose rate is what counts.
  return flow(run, Service::kDurable, [&](Sender& sender, Ledger& ledger, std::string& body) {
    while (ledger.sent() > ledger.received() + std::max(kStreamWindow, 2 * run.connections)) usleep(5000);
    send_one(sender, ledger, body);
  });
}

Figures stream(const Run& run) {
  return flow(run, Service::kStream, [](Sender& sender, Ledger& ledger, std::string& body) {
    while (ledger.sent() + kStreamBatch > ledger.received() + kStreamWindow) usleep(200);
    for (int i = 0; i < kStreamBatch; ++i) send_one(sender, ledger, body);
    sender.flush();
  });
}

Figures request_and_reply(const Run& run) {
  const auto requests = run.broker.receiver(run.at(Service::kSingle));
  const auto replies = run.broker.receiver(run.at(Service::kSingle, "REPLY"));
  const auto requester = run.broker.sender(run.at(Service::kSingle));
  const auto replier = run.broker.sender(run.at(Service::kSingle, "REPLY"));
  const std::jthread responder([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (const std::optional<std::string_view> request = requests->receive()) replier->send(*request);
    }
  });
  Ledger ledger;
  Latencies latencies;
  std::string body = body_for(1, run.message_bytes);
  const std::atomic<uint64_t> none = 0;
  Figures figures{{"rate", repeat(run.seconds, latencies, [&] {
                     send_one(*requester, ledger, body);
                     consume(*replies, ledger, none);
                   })}};
  ledger.require_balanced();
  latencies.report(figures);
  figures["messages"] = static_cast<double>(ledger.sent());
  return figures;
}

Figures fan_out(const Run& run) {
  constexpr uint64_t kMostUndelivered = 64;
  std::vector<Ledger> ledgers(run.connections);
  const auto delivered = [&] {
    return std::transform_reduce(ledgers.begin(), ledgers.end(), uint64_t{0}, std::plus(),
                                 std::mem_fn(&Ledger::received));
  };
  std::atomic<uint64_t> publishers_left = 1;
  std::latch subscribed(static_cast<ptrdiff_t>(run.connections + 1));
  Figures figures;
  on_threads(run.connections + 1, [&](uint64_t thread) {
    const Place at{run.port, "FAN" + std::to_string(thread), Service::kDurable, run.message_bytes, "fan"};
    if (thread < run.connections) {
      const auto receiver = run.broker.receiver(at);
      subscribed.arrive_and_wait();
      return consume(*receiver, ledgers[thread], publishers_left);
    }
    const auto sender = run.broker.sender(at);
    std::string body = body_for(thread, run.message_bytes);
    Latencies unused;
    subscribed.arrive_and_wait();
    const double start_us = now_us();
    repeat(run.seconds, unused, [&] {
      while (ledgers[0].sent() > delivered() / run.connections + kMostUndelivered) usleep(1000);
      for (Ledger& ledger : ledgers) ledger.stamp(body);
      sender->send(body);
    });
    figures["rate"] = static_cast<double>(delivered()) * 1e6 / (now_us() - start_us);
    --publishers_left;
  });
  for (const Ledger& ledger : ledgers) ledger.require_balanced();
  figures["messages"] = static_cast<double>(ledgers[0].sent());
  return figures;
}

Figures fill(const Run& run) {
  on_threads(run.connections, [&](uint64_t thread) {
    const auto sender = run.broker.sender(run.at(Service::kDurable));
    const std::string body = body_for(thread, run.message_bytes);
    for (uint64_t number = thread; number < run.count; number += run.connections) sender->send(body);
  });
  return {};
}

Figures first_receive(const Run& run) {
  const auto receiver = run.broker.receiver(run.at(Service::kDurable));
  for (int waits = 0; !receiver->receive(); ++waits)
    require(waits < 10 * kMaxEmptyWaits, "no message survived");
  return {{"monotonic_s", now_us() / 1e6}};
}

Figures longest_gap(const Run& run) {
  const auto sender = run.broker.sender(run.at(Service::kDurable));
  const std::string body = body_for(1, run.message_bytes);
  double longest_us = 0, resumed_us = 0;
  Latencies unused;
  repeat(run.seconds, unused, [&, last_us = now_us()]() mutable {
    sender->send(body);
    const double gap_us = now_us() - last_us;
    last_us += gap_us;
    if (gap_us > longest_us) std::tie(longest_us, resumed_us) = std::pair(gap_us, last_us);
  });
  return {{"gap_s", longest_us / 1e6}, {"monotonic_s", resumed_us / 1e6}};
}

Figures disk_floor(const Run& run) {
  constexpr size_t kFileBytes = size_t{8} << 20;
  alignas(4096) static char zeros[kFileBytes];
  const auto block = static_cast<off_t>(run.message_bytes);
  const int file = open("floor", O_WRONLY | O_CREAT | O_DIRECT | O_DSYNC, 0600);
  require(write(file, zeros, sizeof zeros) == sizeof zeros, "this file system has no direct writes");
  unlink("floor");
  Latencies latencies;
  off_t next = 0;
  Figures figures{{"rate", repeat(run.seconds, latencies, [&] {
                     if (pwrite(file, zeros, block, next++ * block % off_t{kFileBytes}) != block)
                       require(false, "a write failed");
                   })}};
  close(file);
  latencies.report(figures);
  return figures;
}

}  // namespace tenace::bench
