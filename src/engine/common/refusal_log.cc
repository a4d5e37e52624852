#include "engine/common/refusal_log.h"

#include "engine/common/limits.h"

namespace tenace::core {

void RefusalLog::note(std::string_view id, const std::string& text) {
  const int64_t now_ms = clock_.steady_ms();
  if (logged_at_ms_.size() >= kMaxRememberedLogEntries) logged_at_ms_.clear();
  const auto [logged, is_new] = logged_at_ms_.try_emplace(text, now_ms);
  if (!is_new && now_ms - logged->second < kRepeatLogIntervalMs) return;
  logged->second = now_ms;
  logger_.warning(id, text);
}

}  // namespace tenace::core
