#include "server/control_verbs.h"

#include "base/text.h"

namespace tenace {

void ControlVerbs::add(std::string verb, Handler handler) {
  const bool added = handlers_.emplace(std::move(verb), std::move(handler)).second;
  TENACE_CHECK(added);
}

void ControlVerbs::call(const ControlRequest& request, ControlDone done) const {
  const auto found = handlers_.find(request.verb);
  if (found != handlers_.end()) return found->second(request, std::move(done));
  constexpr size_t kShownLength = 64;
  done({MQRC_FUNCTION_NOT_SUPPORTED, "The queue manager does not know the request '" +
                                         printable(request.verb.substr(0, kShownLength)) +
                                         "'. It may be an older version of Tenace: restart it."});
}

}  // namespace tenace
