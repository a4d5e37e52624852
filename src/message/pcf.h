#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <cmqcfc.h>

#include "base/result.h"
#include "message/charset.h"

// Programmable Command Format: an MQCFH and its parameters.
namespace tenace {

inline constexpr size_t kMaxPcfParameters = 4096;
inline constexpr size_t kMaxPcfListItems = 1 << 20;

struct PcfParameter {
  int32_t type = MQCFT_INTEGER;
  int32_t selector = 0;
  // The type says which of these holds the value: one item, or any number for a list. Text is UTF-8 with its
  // padding. For MQCFT_GROUP, the number of parameters that follow and belong to it.
  std::vector<int64_t> numbers;
  std::vector<std::string> strings;
  int32_t comparison = 0;  // MQCFOP_*, in a filter.

  static PcfParameter integer(int32_t selector, int32_t value) { return {MQCFT_INTEGER, selector, {value}}; }
  // Pads to `width` with blanks.
  static PcfParameter text(int32_t selector, std::string value, size_t width = 0);

  bool operator==(const PcfParameter&) const = default;
};

struct PcfMessage {
  int32_t type = MQCFT_COMMAND;
  int32_t version = MQCFH_VERSION_1;
  int32_t command = MQCMD_NONE;
  int32_t sequence = 1;
  int32_t control = MQCFC_LAST;
  int32_t completion = MQCC_OK;
  Reason reason = MQRC_NONE;
  std::vector<PcfParameter> parameters;

  // Null if there is none.
  const PcfParameter* find(int32_t selector) const;
  bool operator==(const PcfMessage&) const = default;
};

// In UTF-8 and the machine's byte order. The version rises to what the parameters need.
std::string encode_pcf(const PcfMessage& message);

// `charset` is the MQMD's. Fails with the MQRCCF_* reason for the structure at fault, and leaves in `message`
// what it had read by then.
Status decode_pcf(std::string_view data, Charset charset, PcfMessage& message);

}  // namespace tenace
