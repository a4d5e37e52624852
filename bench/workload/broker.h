#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

// One way of sending and receiving for every contender, so that all get the same batching and
// acknowledgement.
namespace tenace::bench {

enum class Service {
  kDurable,  // A send waits until the message is safe. A receive acknowledges, and waits for that if it can.
  kStream,   // Not persistent, not acknowledged, in batches of kStreamBatch.
  kSingle,   // Not persistent, one message at a time.
};

inline constexpr int kStreamBatch = 64;
inline constexpr int kReceiveWaitMs = 100;

struct Place {
  int port;
  std::string queue;
  Service service;
  size_t message_bytes;
  std::string topic;  // If there is one, a sender publishes to it, and `queue` names a durable subscription.
};

class Sender {
 public:
  virtual ~Sender() = default;
  virtual void send(std::string_view body) = 0;
  // After each batch of a stream.
  virtual void flush() {}
};

class Receiver {
 public:
  virtual ~Receiver() = default;
  // None after kReceiveWaitMs. The view lasts until the next call.
  virtual std::optional<std::string_view> receive() = 0;
};

struct Broker {
  std::unique_ptr<Sender> (*sender)(const Place&);
  std::unique_ptr<Receiver> (*receiver)(const Place&);
};

template <typename AnySender, typename AnyReceiver>
Broker broker_of() {
  return {[](const Place& at) -> std::unique_ptr<Sender> { return std::make_unique<AnySender>(at); },
          [](const Place& at) -> std::unique_ptr<Receiver> { return std::make_unique<AnyReceiver>(at); }};
}

Broker tenace_broker();
Broker valkey_broker();
Broker rabbitmq_broker();
Broker activemq_broker();
Broker nats_broker();

}  // namespace tenace::bench
