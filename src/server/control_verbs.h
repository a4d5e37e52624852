#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "auth/principal.h"
#include "base/result.h"

namespace tenace {

// A command's request, over a local connection whose principal may connect.
struct ControlRequest {
  Principal principal;
  std::string verb;
  std::vector<std::string> args;
};

struct ControlReply {
  Reason reason = MQRC_NONE;
  std::string text;
  std::vector<std::string> values;
};

// To be called exactly once, at once or later. It does nothing if the caller has gone.
using ControlDone = std::function<void(ControlReply)>;

class ControlVerbs {
 public:
  // A handler makes its own Engine::authorize() check.
  using Handler = std::function<void(const ControlRequest&, ControlDone)>;

  void add(std::string verb, Handler handler);
  // An unknown verb fails with 2298.
  void call(const ControlRequest& request, ControlDone done) const;

 private:
  std::map<std::string, Handler> handlers_;
};

}  // namespace tenace
