#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "admin/mqsc/mqsc.h"
#include "cli/support/arguments.h"
#include "mqi/connection/client.h"

namespace tenace {

struct MqscTarget {
  std::string queue_manager;  // Empty for the default one.
  bool client = false;        // Through MQSERVER or a channel table.
  std::string user;           // The password is then the first line of standard input.
  // With a wait, and not as a client, commands travel as messages from the local queue manager `via`.
  std::optional<int64_t> wait_seconds;
  std::string via;

  // Declares -u and -w.
  void declare_options(Arguments& arguments);
};

// Carries MQSC commands to a running queue manager: directly if it is local, and otherwise as PCF Escape
// messages on its command queue.
class MqscLink {
 public:
  static Result<MqscLink> connect(const MqscTarget& target);

  // Fails only if no answer comes.
  Result<admin::MqscAnswer> run(const std::string& command);
  const std::string& queue_manager() const { return queue_manager_; }

 private:
  explicit MqscLink(Client client) : client_(std::move(client)), queue_manager_(client_.queue_manager()) {}

  Status open_queues();
  Result<admin::MqscAnswer> escape(const std::string& command);

  Client client_;
  std::string queue_manager_;
  MQHOBJ commands_ = 0;  // 0 if commands go directly.
  MQHOBJ replies_ = 0;
  std::string reply_queue_;
  int32_t wait_ms_ = 0;
};

// The values of one keyword in the output of a DISPLAY.
std::vector<std::string> shown_values(std::string_view output, const std::string& keyword);

// One line, under the message id that runmqsc has for the reason.
std::string describe_link_error(const Error& error);

}  // namespace tenace
