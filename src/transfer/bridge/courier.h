#pragma once

#include <map>
#include <string>

#include "message/transmission.h"
#include "transfer/mqi_connection.h"

namespace tenace::bridge {

// Puts messages at one end, in that connection's unit of work, as a receiver channel does.
class Courier {
 public:
  explicit Courier(MqiConnection& connection) : connection_(connection) {}

  // With its ids, context and persistence.
  Status deliver(const Transmission& message);
  // Dead-letters it, or discards it if it asks for that, and sends any exception report. Says what it did.
  Result<std::string> dispose(const Transmission& message, Reason cause);
  Status dead_letter(const Transmission& message, Reason cause);
  // Whether a put to `target` would end on that queue of that queue manager.
  bool leads_to(const std::string& target, const std::string& queue, const std::string& queue_manager);
  // An open queue cannot be deleted or altered.
  void close_queues();

 private:
  Result<const MqiConnection::Queue*> queue_for(const Transmission& message);
  Status report_exception(const Transmission& message, Reason cause);

  MqiConnection& connection_;
  std::map<std::pair<std::string, std::string>, MqiConnection::Queue> open_;
};

}  // namespace tenace::bridge
