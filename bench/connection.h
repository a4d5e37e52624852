#pragma once

#include <array>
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

  using Token = std::array<MQBYTE, MQ_MSG_TOKEN_LENGTH>;
  struct Subscription {
    MQHOBJ handle = MQHO_NONE;
    MQHOBJ queue = MQHO_NONE;
  };

  MQHOBJ open(std::string_view queue, MQLONG options, std::string_view selector = {});
  MQHOBJ open_topic(std::string_view topic_string);
  // Without a queue it is managed. Without a name it ends with its handle; with one it is durable.
  Subscription subscribe(std::string_view topic_string, MQHOBJ queue = MQHO_NONE, std::string_view name = {});
  void close(MQHOBJ handle);
  MQLONG depth(MQHOBJ queue);

  void put(MQHOBJ queue, MQMD& md, MQLONG options, std::string_view body, MQLONG expected = MQRC_NONE);
  // The view lasts until the next get.
  std::optional<std::string_view> get(MQHOBJ queue, MQMD& md, MQLONG options, MQLONG wait_ms, size_t max_size,
                                      MQLONG expected = MQRC_NONE);
  // Of the message that the last get returned.
  const Token& last_token() const { return last_token_; }
  bool browse(MQHOBJ queue, const Token& token);
  void commit();
  void back_out();

 private:
  MQHOBJ open(MQOD& descriptor, MQLONG options);

  MQHCONN handle_ = 0;
  std::string buffer_;
  Token last_token_{};
};

}  // namespace tenace::bench
