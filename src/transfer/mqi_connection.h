#pragma once

#include <memory>
#include <optional>
#include <string>

#include "mqi/connection/target.h"
#include "transfer/mqi_library.h"

namespace tenace {

// A message as MQGET gives it, with its properties in an MQRFH2.
struct Parcel {
  MQMD md = default_descriptor();
  SharedBytes data;
};

// A queue manager, and the library that reaches it. With no channel, the library's environment decides.
struct MqiAddress {
  MqiLibrary library;
  ConnectTarget target;
};

// A connection that uses nothing but the documented MQI, for the thread that made it. It never reconnects,
// and destroying it backs its unit of work out. An error's text names the call, the object and the reason.
class MqiConnection {
 public:
  struct Queue {
    MQHOBJ handle = MQHO_UNUSABLE_HOBJ;
    std::string name;
    std::string resolved_name;  // Behind any alias or remote definition.
    std::string resolved_queue_manager;
  };

  struct Get {
    int32_t options = 0;  // MQGMO_*.
    int32_t wait_ms = 0;
    int32_t match = MQMO_NONE;
    MQMD md = default_descriptor();
  };

  static Result<std::unique_ptr<MqiConnection>> connect(const MqiAddress& address);
  MqiConnection(const MqiConnection&) = delete;
  ~MqiConnection();

  // A model queue fails with 2057: what is put to a queue made from it would be lost.
  Result<Queue> open(const std::string& queue, int32_t options, const std::string& queue_manager = "");
  void close(Queue& queue);
  // None if there is no such message.
  Result<std::optional<Parcel>> get(const Queue& queue, const Get& how);
  // Under syncpoint. `context` is an MQPMO_*_CONTEXT, and `from` is for those that pass one on. Returns the
  // descriptor as it was put.
  Result<MQMD> put(const Queue& queue, const Parcel& parcel, int32_t context, MQHOBJ from = MQHO_NONE);
  Status commit();
  Status back_out();

  Result<int32_t> number(const Queue& queue, int32_t selector);
  Result<int32_t> own_number(int32_t selector) { return number(queue_manager_, selector); }
  // For an attribute of the queue manager that is a name.
  Result<std::string> own_name(int32_t selector);
  // As it was asked for.
  const std::string& name() const { return queue_manager_.name; }

 private:
  MqiConnection(const MqiLibrary& library, std::string name) : mqi_(library) {
    queue_manager_.name = std::move(name);
  }
  Status check(const CallResult& result, std::string_view verb, std::string_view object = "") const;
  Status open_queue_manager();

  const MqiLibrary mqi_;
  MQHCONN handle_ = MQHC_UNUSABLE_HCONN;
  Queue queue_manager_;
  std::string buffer_;
};

// Whether a failure says nothing about the message or its queue, so that the same call can succeed later.
bool is_outage(Reason reason);

}  // namespace tenace
