#include "server/runtime/error_log.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/json.h"

namespace tenace {
namespace {

std::string log_time_stamp(int64_t wall_ms) {
  return format_utc(wall_ms, "%Y-%m-%dT%H:%M:%S.") + std::to_string(1000 + wall_ms % 1000).substr(1) + "Z";
}

void shorten_log_line(std::string& line, size_t max_bytes = kMaxErrorLogLineBytes) {
  if (line.size() <= max_bytes) return;
  size_t end = max_bytes - 3;
  while ((line[end] & 0xC0) == 0x80) --end;  // Not inside a UTF-8 character.
  line.resize(end);
  line += "...";
}

std::string json_log_line(const std::string& time, const std::string& queue_manager, Severity severity,
                          const std::string& id, std::string message) {
  constexpr size_t kOtherMembersBytes = 250;
  shorten_log_line(message, (kMaxErrorLogLineBytes - kOtherMembersBytes) / 2);  // Escapes can double it.
  const char* level = severity == Severity::kInfo      ? "INFO"
                      : severity == Severity::kWarning ? "WARNING"
                                                       : "ERROR";
  return Json::object({{"ibm_datetime", time},
                       {"loglevel", level},
                       {"ibm_serverName", queue_manager},
                       {"ibm_messageId", id},
                       {"type", "mq_log"},
                       {"message", std::move(message)}})
      .dump();
}

bool stderr_has_room() {
  pollfd wanted{.fd = STDERR_FILENO, .events = POLLOUT};
  return poll(&wanted, 1, 0) == 1 && wanted.revents == POLLOUT;
}

}  // namespace

ErrorLog::ErrorLog(std::string folder, const Clock& clock, size_t max_bytes)
    : folder_(std::move(folder)), clock_(clock), max_bytes_(max_bytes) {
  open_current();
}

ErrorLog::~ErrorLog() {
  if (descriptor_ >= 0) close(descriptor_);
}

void ErrorLog::echo_to_stderr(bool echo) {
  const std::lock_guard lock(mutex_);
  echo_ = echo;
}

void ErrorLog::capture_stderr() {
  const std::lock_guard lock(mutex_);
  echo_ = false;
  capture_ = true;
  if (descriptor_ >= 0) dup2(descriptor_, STDERR_FILENO);
}

std::string error_log_path(const std::string& folder, int generation) {
  return folder + "/AMQERR0" + std::to_string(generation) + ".LOG";
}

void ErrorLog::open_current() {
  mkdir(folder_.c_str(), 0700);
  descriptor_ = open(path_of(1).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (descriptor_ < 0) return;
  size_ = std::max<off_t>(lseek(descriptor_, 0, SEEK_END), 0);
  if (capture_) dup2(descriptor_, STDERR_FILENO);
}

void ErrorLog::rotate() {
  close(descriptor_);
  for (int generation = kErrorLogGenerations; generation > 1; --generation) {
    std::rename(path_of(generation - 1).c_str(), path_of(generation).c_str());
  }
  open_current();
}

void ErrorLog::write(Severity severity, std::string_view id, const std::string& text) {
  const std::string time = log_time_stamp(clock_.wall_ms());
  const std::string full_id = std::string(id) + static_cast<char>(severity);
  std::string line = full_id + ": " + text;
  line = json_for_.empty() ? time + " " + line : json_log_line(time, json_for_, severity, full_id, line);
  shorten_log_line(line);
  line += '\n';

  const std::lock_guard lock(mutex_);
  if (descriptor_ < 0) open_current();
  if (descriptor_ >= 0 && size_ + line.size() > max_bytes_) rotate();
  if (descriptor_ >= 0 && size_ + line.size() <= max_bytes_) {
    size_ += std::max<ssize_t>(::write(descriptor_, line.data(), line.size()), 0);
  }
  if (echo_ && stderr_has_room()) std::fputs(line.c_str(), stderr);
}

}  // namespace tenace
