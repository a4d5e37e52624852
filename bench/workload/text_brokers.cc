#include <deque>

#include <fmt/core.h>

#include "base/text.h"
#include "broker.h"
#include "net/blocking_stream.h"
#include "support.h"

// ActiveMQ over STOMP, and NATS. Both protocols are a line or two of text in front of each body.
namespace tenace::bench {
namespace {

constexpr int64_t kPeerPatienceMs = 60'000;

class TextLink {
 public:
  explicit TextLink(int port) {
    auto stream = connect_tcp({"127.0.0.1", static_cast<uint16_t>(port)}, kPeerPatienceMs);
    require(stream.ok(), "cannot connect to the broker");
    stream_ = std::move(*stream);
  }

  void flush() {
    if (!stream_->send(unsent, kPeerPatienceMs).ok()) require(false, "the broker closed the connection");
    unsent.clear();
  }

  bool has_input(int64_t wait_ms) { return taken_ < input_.size() || fill(wait_ms); }

  // A view lasts until the next call.
  std::string_view take(size_t count) {
    while (input_.size() - taken_ < count) require_more();
    return std::string_view(input_).substr(std::exchange(taken_, taken_ + count), count);
  }

  std::string_view take_line() {
    while (input_.find('\n', taken_) == std::string::npos) require_more();
    return trim(take(input_.find('\n', taken_) + 1 - taken_));
  }

  std::string unsent;

 private:
  bool fill(int64_t wait_ms) {
    const Result<size_t> count = stream_->receive(chunk_.data(), chunk_.size(), wait_ms);
    if (!count.ok()) require(false, "the broker closed the connection");
    input_.erase(0, std::exchange(taken_, 0)).append(chunk_, 0, *count);
    return *count > 0;
  }

  void require_more() {
    if (!fill(kPeerPatienceMs)) require(false, "the broker does not answer");
  }

  std::unique_ptr<BlockingStream> stream_;
  std::string chunk_ = std::string(128 << 10, '\0');
  std::string input_;
  size_t taken_ = 0;
};

struct StompFrame {
  std::string command, ack, body;
};

class StompLink : public TextLink {
 public:
  explicit StompLink(const Place& at) : TextLink(at.port) {
    write("CONNECT\naccept-version:1.2\nhost:bench\n");
    flush();
    read();
  }

  void write(std::string_view head, std::string_view body = "") {
    unsent.append(head).append("\n").append(body) += '\0';
  }

  StompFrame read() {
    StompFrame frame{std::string(take_line())};
    size_t length = 0;
    for (std::string_view line; !(line = take_line()).empty();) {
      if (line.starts_with("ack:")) frame.ack = line.substr(4);
      if (line.starts_with("content-length:")) length = *parse_integer(line.substr(15));
    }
    if (frame.command == "ERROR") require(false, "ActiveMQ reported an error");
    frame.body = take(length);
    take_line();
    return frame;
  }
};

class StompSender final : public Sender {
 public:
  explicit StompSender(const Place& at) : at_(at), link_(at) {}

  void send(std::string_view body) override {
    const bool durable = at_.service == Service::kDurable;
    link_.write(fmt::format("SEND\ndestination:/queue/{}\ncontent-length:{}\n{}", at_.queue, body.size(),
                            durable ? "persistent:true\nreceipt:r\n" : ""),
                body);
    if (at_.service != Service::kStream) flush();
    if (durable) link_.read();
  }
  void flush() override { link_.flush(); }

 private:
  Place at_;
  StompLink link_;
};

class StompReceiver final : public Receiver {
 public:
  explicit StompReceiver(const Place& at) : durable_(at.service == Service::kDurable), link_(at) {
    link_.write(fmt::format("SUBSCRIBE\nid:1\ndestination:/queue/{}\n{}", at.queue,
                            durable_ ? "ack:client-individual\nactivemq.prefetchSize:1\n" : "ack:auto\n"));
    link_.flush();
  }

  std::optional<std::string_view> receive() override {
    if (early_.empty() && !link_.has_input(kReceiveWaitMs)) return std::nullopt;
    if (early_.empty()) early_.push_back(link_.read());
    last_ = std::move(early_.front());
    early_.pop_front();
    if (durable_) {
      link_.write("ACK\nreceipt:r\nid:" + last_.ack + "\n");
      link_.flush();
      for (StompFrame frame; (frame = link_.read()).command != "RECEIPT";) early_.push_back(frame);
    }
    return last_.body;
  }

 private:
  bool durable_;
  StompLink link_;
  std::deque<StompFrame> early_;  // Messages that came before the receipt.
  StompFrame last_;
};

void greet_nats(TextLink& link, const std::string& subscription) {
  link.unsent = "CONNECT {\"verbose\":false}\r\n" + subscription + "PING\r\n";
  link.flush();
  while (link.take_line() != "PONG") continue;
}

class NatsSender final : public Sender {
 public:
  explicit NatsSender(const Place& at) : at_(at), link_(at.port) { greet_nats(link_, ""); }

  void send(std::string_view body) override {
    link_.unsent.append(fmt::format("PUB {} {}\r\n", at_.queue, body.size())).append(body).append("\r\n");
    if (at_.service != Service::kStream) flush();
  }
  void flush() override { link_.flush(); }

 private:
  Place at_;
  TextLink link_;
};

class NatsReceiver final : public Receiver {
 public:
  explicit NatsReceiver(const Place& at) : link_(at.port) { greet_nats(link_, "SUB " + at.queue + " 1\r\n"); }

  std::optional<std::string_view> receive() override {
    while (link_.has_input(kReceiveWaitMs)) {
      const std::string_view line = link_.take_line();
      if (!line.starts_with("MSG")) continue;
      const size_t length = *parse_integer(line.substr(line.rfind(' ') + 1));
      return link_.take(length + 2).substr(0, length);
    }
    return std::nullopt;
  }

 private:
  TextLink link_;
};

}  // namespace

Broker activemq_broker() { return broker_of<StompSender, StompReceiver>(); }
Broker nats_broker() { return broker_of<NatsSender, NatsReceiver>(); }

}  // namespace tenace::bench
