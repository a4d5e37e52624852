#include "broker.h"
#include "connection.h"

namespace tenace::bench {
namespace {

class MqiSender final : public Sender {
 public:
  explicit MqiSender(const Place& at)
      : service_(at.service),
        queue_(at.topic.empty() ? connection_.open(at.queue, MQOO_OUTPUT)
                                : connection_.open_topic(at.topic)) {}

  void send(std::string_view body) override {
    MQMD md = {MQMD_DEFAULT};
    md.Persistence = service_ == Service::kDurable ? MQPER_PERSISTENT : MQPER_NOT_PERSISTENT;
    // No peer waits for an answer to a message that is not persistent.
    connection_.put(queue_, md, service_ == Service::kDurable ? 0 : MQPMO_ASYNC_RESPONSE, body);
  }

 private:
  Service service_;
  Connection connection_;
  MQHOBJ queue_;
};

class MqiReceiver final : public Receiver {
 public:
  explicit MqiReceiver(const Place& at)
      : at_(at),
        queue_(at.topic.empty()
                   ? connection_.open(
                         at.queue, MQOO_INPUT_SHARED | (at.service == Service::kStream ? MQOO_READ_AHEAD : 0))
                   : connection_.subscribe(at.topic, MQHO_NONE, at.queue).queue) {}

  std::optional<std::string_view> receive() override {
    const bool durable = at_.service == Service::kDurable;
    MQMD md = {MQMD_DEFAULT};
    const auto body =
        connection_.get(queue_, md, durable ? MQGMO_SYNCPOINT : 0, kReceiveWaitMs, at_.message_bytes);
    if (body && durable) connection_.commit();
    return body;
  }

 private:
  Place at_;
  Connection connection_;
  MQHOBJ queue_;
};

}  // namespace

Broker tenace_broker() { return broker_of<MqiSender, MqiReceiver>(); }

}  // namespace tenace::bench
