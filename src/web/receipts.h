#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/random.h"
#include "web/http/connection.h"

namespace tenace::web {

inline constexpr char kActionKeyHeader[] = "idempotency-key";
inline constexpr char kStampHeader[] = "tenace-stamp";

// Makes an action take effect once, however often its request is sent. The client gives each action a key,
// and a repeat gets the first answer. Receipts are kept in memory, so a request also carries the stamp() that
// the client knew before its first try: if the receipt could have been lost since, the request is refused.
class Receipts {
 public:
  explicit Receipts(Random& random);

  std::string stamp() const;
  // Of an exchange that has a key and its whole body. Gives the name for finish() if the action is new.
  // Otherwise it sees to the answer.
  Result<std::optional<std::string>> begin(const std::string& user,
                                           const std::shared_ptr<Exchange>& exchange);
  void finish(const std::string& name, const HttpResponse& response);
  bool idle() const { return unfinished_ == 0; }

 private:
  struct Receipt {
    std::string request;  // Enough of it to notice a key that is used for two actions.
    std::optional<HttpResponse> response;
    std::vector<std::shared_ptr<Exchange>> repeats;  // That wait for the response.
  };

  bool remembers_since(std::string_view stamp) const;
  void forget_oldest();

  const std::string run_;
  std::map<std::string, Receipt> receipts_;
  std::deque<std::string> order_;
  uint64_t forgotten_ = 0;
  size_t unfinished_ = 0;
  size_t bytes_ = 0;
};

}  // namespace tenace::web
