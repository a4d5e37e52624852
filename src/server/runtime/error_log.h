#pragma once

#include <cstddef>
#include <mutex>
#include <string>

#include "base/clock.h"
#include "base/logger.h"

namespace tenace {

inline constexpr size_t kMaxErrorLogBytes = size_t{16} << 20;
inline constexpr size_t kMaxErrorLogLineBytes = 4000;  // Under PIPE_BUF, so that a pipe takes it whole.
inline constexpr int kErrorLogGenerations = 3;

// The newest is generation 1.
std::string error_log_path(const std::string& folder, int generation);

// AMQERR01.LOG, which becomes AMQERR02.LOG and then AMQERR03.LOG as it fills. Safe on any thread. An entry
// that cannot be written is lost: a full disk must not stop the queue manager.
class ErrorLog final : public Logger {
 public:
  ErrorLog(std::string folder, const Clock& clock, size_t max_bytes = kMaxErrorLogBytes);
  ~ErrorLog() override;

  // Copies entries to standard error, unless its reader has fallen behind.
  void echo_to_stderr(bool echo);
  // From now on each entry is a JSON object, with the members that IBM MQ's JSON log has. Call it first.
  void write_json(std::string queue_manager) { json_for_ = std::move(queue_manager); }
  // Sends standard error here, so that the last words of a detached process are kept.
  void capture_stderr();

 private:
  void write(Severity severity, std::string_view id, const std::string& text) override;
  std::string path_of(int generation) const { return error_log_path(folder_, generation); }
  void open_current();
  void rotate();

  const std::string folder_;
  const Clock& clock_;
  const size_t max_bytes_;
  std::string json_for_;  // Empty for text.
  std::mutex mutex_;
  int descriptor_ = -1;
  size_t size_ = 0;
  bool echo_ = false;
  bool capture_ = false;
};

}  // namespace tenace
