#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <cmqxc.h>

#include "wire/segment.h"

// Message compression, as COMPMSG asks: each segment of a message is a zlib stream of its own.
namespace tenace {

// The values of MQCOMPRESS_* that Tenace has.
enum class Compression : uint8_t {
  kNone = MQCOMPRESS_NONE,
  kFast = MQCOMPRESS_ZLIBFAST,
  kHigh = MQCOMPRESS_ZLIBHIGH,
};

// Those of a channel's methods that Tenace has, in their order, with MQCOMPRESS_ANY spelt out. Never empty.
std::vector<uint8_t> compression_offer(std::span<const int32_t> methods);

// `bytes` holds whole segments from `start` on, and all of each call. Compresses those that carry a message,
// where that makes them shorter.
void compress_segments(std::string& bytes, size_t start, Compression method,
                       CompressionFigures* figures = nullptr);

// The body of a segment that has any of kCompressionFlags, as it was before.
Result<std::string> expand_segment(const Segment& segment, uint8_t compression_flags);

}  // namespace tenace
