#pragma once

#include <cstdint>
#include <string>

#include "base/bytes.h"
#include "base/result.h"
#include "message/descriptor.h"
#include "message/persistence.h"

namespace tenace {

inline constexpr size_t kMaxMessageBytes = size_t{100} << 20;

// A message after its put. Its persistence is fixed at construction, and its descriptor always agrees.
class Message {
 public:
  // `put_by` is the principal that the queue manager authenticated, whatever md.UserIdentifier says.
  Message(const MQMD& md, ResolvedPersistence persistence, SharedBytes body, std::string put_by);

  const MQMD& md() const { return md_; }
  const ResolvedPersistence& persistence() const { return persistence_; }
  const SharedBytes& body() const { return body_; }
  const std::string& put_by() const { return put_by_; }

  void set_body(SharedBytes body) { body_ = std::move(body); }

  // The two fields that change while a message waits.
  void set_expiry(int32_t tenths_left) { md_.Expiry = tenths_left; }
  void set_backout_count(int32_t count) { md_.BackoutCount = count; }

  // The stored form of a message whose body is `headers` and then `data`. The decoded body is a slice of
  // `bytes`.
  static SharedBytes encode(const MQMD& md, const ResolvedPersistence& persistence, std::string_view put_by,
                            std::string_view headers, std::string_view data);
  static Result<Message> decode(const SharedBytes& bytes);

 private:
  Message() = default;
  Status read(const SharedBytes& bytes);

  MQMD md_;
  ResolvedPersistence persistence_;
  SharedBytes body_;
  std::string put_by_;
};

}  // namespace tenace
