#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

// What members send each other. A frame is a little-endian u32 length, a kind, and that many bytes.
namespace tenace {

// The numbers travel. A member passes over a kind that it does not know, so that a group can be upgraded one
// member at a time.
enum class FrameKind : uint8_t {
  kHello = 1,    // First, from the member that called, and then from the one that answered.
  kRefusal = 2,  // Why the sender closes the link, in words.
  kPing = 3,     // The sender's group id. The caller's first says that it accepts the answer.
  kReplica = 4,  // For the replica.
  kCensus = 5,   // The active instance's count of the messages that a failover would purge.
  kGoodbye = 6,  // The sender ends on purpose.
  kPause = 7,    // A u32: the leader may be silent for so many milliseconds. 0 says that it is back.
};

inline constexpr size_t kFrameHeaderBytes = 5;
inline constexpr size_t kMaxHelloBytes = 4096;
inline constexpr size_t kMaxFrameBytes = size_t{32} << 20;
inline constexpr uint16_t kLinkVersion = 1;

void append_frame(std::string& out, FrameKind kind, std::string_view payload);

// Cuts a stream into frames. It holds no more than has arrived of one frame.
class FrameSplitter {
 public:
  // Returns whether to go on. If not, it may have destroyed the splitter.
  using Sink = std::function<bool(FrameKind kind, std::string_view payload)>;

  // Until this, a frame may be no longer than a hello.
  void trust() { limit_ = kMaxFrameBytes; }
  // Fails at the header of a frame that is too long.
  Status feed(std::string_view bytes, const Sink& sink);

 private:
  size_t limit_ = kMaxHelloBytes;
  std::string partial_;
};

struct Hello {
  uint16_t oldest_version = kLinkVersion;  // The range that the sender speaks.
  uint16_t newest_version = kLinkVersion;
  uint64_t group_id = 0;  // 0 while its store belongs to no group.
  std::string queue_manager;
  std::string from, to;
  std::vector<std::string> members;

  bool operator==(const Hello&) const = default;
};

std::string encode_hello(const Hello& hello);
// Bytes after the known fields are left for later versions.
Result<Hello> decode_hello(std::string_view payload);

// Whether two members belong together. The error reads the same at both ends.
Status check_hello(const Hello& own, const Hello& other);

}  // namespace tenace
