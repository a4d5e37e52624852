#include "server/leader/leading_engine.h"

#include <utility>

namespace tenace {

bool LeadingEngine::run_until(const std::function<bool()>& finished,
                              const std::function<int64_t()>& deadline_ms) {
  if (!deposed()) node_.run_until(&engine_, [&] { return deposed() || finished(); }, deadline_ms);
  return !deposed();
}

void LeadingEngine::drain() {
  for (const ConnectionStatus& connection : engine_.connections()) engine_.stop_connection(connection.id);
  run_until([this] { return !engine_.busy(); });
}

Status LeadingEngine::close() {
  drain();
  return deposed() ? Status() : engine_.close();
}

void LeadingEngine::detach() {
  if (!std::exchange(detached_, true)) node_.replica().detach();
}

}  // namespace tenace
