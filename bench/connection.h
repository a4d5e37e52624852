#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <cmqc.h>

namespace tenace::bench {

// An MQI connection through the real library: local, or as a client if the environment says so.
class Connection {
 public:
  explicit Connection(std::string_view queue_manager = "BENCH");
  ~Connection();
  Connection(const Connection&) = delete;

  MQHOBJ open(std::string_view queue, MQLONG options);
  void put(MQHOBJ queue, MQMD& md, MQLONG options, std::string_view body);
  // The view lasts until the next get.
  std::optional<std::string_view> get(MQHOBJ queue, MQMD& md, MQLONG options, MQLONG wait_ms,
                                      size_t max_size);
  void commit();

 private:
  MQHCONN handle_ = 0;
  std::string buffer_;
};

}  // namespace tenace::bench
