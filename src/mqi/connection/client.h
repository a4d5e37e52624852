#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mqi/connection/target.h"
#include "wire/calls.h"

namespace tenace {

class Link;

struct ControlAnswer {
  Reason reason = MQRC_NONE;
  std::string text;
  std::vector<std::string> values;
};

// One connection to a queue manager, for one thread at a time. Every call blocks until its reply, and gives
// 2009 once the connection is lost. Destroying it without disconnect() backs its unit of work out.
class Client {
 public:
  // Fails with 2058 for an unknown queue manager and 2059 for one that is not running.
  static Result<Client> connect(const ConnectTarget& target);
  // A local connection with no MQCONN, good for control() only. It is no application: it works during a
  // quiesce, and does not hold one up. An empty name means the default queue manager.
  static Result<Client> connect_for_control(const std::string& queue_manager);

  Client(Client&&) noexcept;
  Client& operator=(Client&&) noexcept;
  ~Client();

  // Any call of wire/calls.h: `call` becomes its reply, with the extras set. A warning is success.
  template <typename AnyCall>
  Status call(AnyCall& call);

  // Fails only if the connection does. A verb that fails answers with its reason.
  Result<ControlAnswer> control(std::string verb, std::vector<std::string> args = {});

  Result<MQHOBJ> open(const std::string& queue, int32_t options, const std::string& queue_manager = {});
  Status close(MQHOBJ handle, int32_t options = MQCO_NONE);
  Status commit();  // Also fails if the unit of work was backed out instead.
  Status backout();
  Status disconnect();  // Commits.

  const std::string& queue_manager() const;  // Its real name.
  int32_t max_message_bytes() const;         // The longest buffer that a put or get may name.

 private:
  explicit Client(std::unique_ptr<Link> link);

  std::unique_ptr<Link> link_;
};

}  // namespace tenace
