#include <amqp.h>
#include <amqp_tcp_socket.h>
#include <sys/time.h>

#include "broker.h"
#include "support.h"

// Durable: a quorum queue with publisher confirms, and a prefetch of one. Otherwise: a classic queue. A topic
// is the fanout exchange, with a queue for each subscription.
namespace tenace::bench {
namespace {

constexpr amqp_channel_t kAmqpChannel = 1;
constexpr const char* kFanout = "amq.fanout";

class AmqpLink {
 public:
  explicit AmqpLink(const Place& at)
      : durable(at.service == Service::kDurable), name_(at.queue + (durable ? ".quorum" : ".classic")) {
    require(amqp_socket_open(amqp_tcp_socket_new(state), "127.0.0.1", at.port) == 0,
            "cannot connect to RabbitMQ");
    amqp_login(state, "/", 0, AMQP_DEFAULT_FRAME_SIZE, 0, AMQP_SASL_METHOD_PLAIN, "guest", "guest");
    amqp_channel_open(state, kAmqpChannel);
    amqp_table_entry_t type{amqp_cstring_bytes("x-queue-type"), {}};
    type.value.kind = AMQP_FIELD_KIND_UTF8;
    type.value.value.bytes = amqp_cstring_bytes(durable ? "quorum" : "classic");
    require(amqp_queue_declare(state, kAmqpChannel, queue(), 0, 1, 0, 0, {1, &type}) != nullptr,
            "cannot declare a RabbitMQ queue");
  }
  ~AmqpLink() {
    amqp_connection_close(state, AMQP_REPLY_SUCCESS);
    amqp_destroy_connection(state);
  }

  amqp_bytes_t queue() const { return amqp_cstring_bytes(name_.c_str()); }

  amqp_connection_state_t state = amqp_new_connection();
  const bool durable;

 private:
  std::string name_;
};

class AmqpSender final : public Sender {
 public:
  explicit AmqpSender(const Place& at)
      : link_(at), exchange_(amqp_cstring_bytes(at.topic.empty() ? "" : kFanout)) {
    if (link_.durable) amqp_confirm_select(link_.state, kAmqpChannel);
  }

  void send(std::string_view body) override {
    amqp_basic_properties_t properties{};
    properties._flags = AMQP_BASIC_DELIVERY_MODE_FLAG;
    properties.delivery_mode = link_.durable ? AMQP_DELIVERY_PERSISTENT : AMQP_DELIVERY_NONPERSISTENT;
    amqp_basic_publish(link_.state, kAmqpChannel, exchange_, link_.queue(), 0, 0, &properties,
                       {body.size(), const_cast<char*>(body.data())});
    if (!link_.durable) return;
    amqp_frame_t frame;
    if (amqp_simple_wait_frame(link_.state, &frame) != 0 ||
        frame.payload.method.id != AMQP_BASIC_ACK_METHOD) {
      require(false, "RabbitMQ did not confirm a message");
    }
    amqp_maybe_release_buffers(link_.state);
  }

 private:
  AmqpLink link_;
  amqp_bytes_t exchange_;
};

class AmqpReceiver final : public Receiver {
 public:
  explicit AmqpReceiver(const Place& at) : link_(at) {
    if (!at.topic.empty()) {
      amqp_queue_bind(link_.state, kAmqpChannel, link_.queue(), amqp_cstring_bytes(kFanout), amqp_empty_bytes,
                      amqp_empty_table);
    }
    if (link_.durable) amqp_basic_qos(link_.state, kAmqpChannel, 0, 1, 0);
    amqp_basic_consume(link_.state, kAmqpChannel, link_.queue(), amqp_empty_bytes, 0, link_.durable ? 0 : 1,
                       0, amqp_empty_table);
  }

  std::optional<std::string_view> receive() override {
    amqp_maybe_release_buffers(link_.state);
    amqp_envelope_t envelope;
    timeval wait{0, kReceiveWaitMs * 1000};
    if (amqp_consume_message(link_.state, &envelope, &wait, 0).reply_type != AMQP_RESPONSE_NORMAL) {
      return std::nullopt;
    }
    body_.assign(static_cast<const char*>(envelope.message.body.bytes), envelope.message.body.len);
    if (link_.durable) amqp_basic_ack(link_.state, kAmqpChannel, envelope.delivery_tag, 0);
    amqp_destroy_envelope(&envelope);
    return body_;
  }

 private:
  AmqpLink link_;
  std::string body_;
};

}  // namespace

Broker rabbitmq_broker() { return broker_of<AmqpSender, AmqpReceiver>(); }

}  // namespace tenace::bench
