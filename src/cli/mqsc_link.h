#pragma once

#include <optional>
#include <string>

#include "admin/mqsc.h"
#include "mqi/client.h"

namespace tenace {

struct MqscTarget {
  std::string queue_manager;  // Empty for the default one.
};

// Carries MQSC commands to a running queue manager.
class MqscLink {
 public:
  static Result<MqscLink> connect(const MqscTarget& target);

  // Fails only if no answer comes.
  Result<admin::MqscAnswer> run(const std::string& command);
  const std::string& queue_manager() const { return client_.queue_manager(); }

 private:
  explicit MqscLink(Client client) : client_(std::move(client)) {}

  Client client_;
};

// One line, under the message id that runmqsc has for the reason.
std::string describe_link_error(const Error& error);

}  // namespace tenace
