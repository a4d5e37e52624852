#pragma once

#include <cstdint>

namespace tenace {

// Bits with the values of MQ's MQZAO_* constants. They are stored.
enum Right : uint32_t {
  kConnectRight = 0x1,
  kBrowseRight = 0x2,
  kGetRight = 0x4,
  kPutRight = 0x8,
  kInquireRight = 0x10,
  kSetRight = 0x20,
  kPassIdentityRight = 0x40,
  kPassAllRight = 0x80,
  kSetIdentityRight = 0x100,
  kSetAllRight = 0x200,
  kAlternateUserRight = 0x400,
  kPublishRight = 0x800,
  kSubscribeRight = 0x1000,
  kResumeRight = 0x2000,
  kCreateRight = 0x10000,
  kDeleteRight = 0x20000,
  kDisplayRight = 0x40000,
  kChangeRight = 0x80000,
  kClearRight = 0x100000,
  kControlRight = 0x200000,
  kControlExtendedRight = 0x400000,
  kSystemRight = 0x2000000,
};

// Those of the MQI, as opposed to administration's.
inline constexpr uint32_t kMqiRights = kCreateRight - 1;

}  // namespace tenace
