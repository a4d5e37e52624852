#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "message/descriptor.h"

// Message data can start with a chain of MQ headers. Each says what follows it, as the MQMD does for the
// first.
namespace tenace {

struct DataFormat {
  std::string name;  // Without padding.
  int32_t encoding = MQENC_NATIVE;
  int32_t ccsid = MQCCSI_Q_MGR;
};

DataFormat format_of(const MQMD& md);
void set_format(MQMD& md, const DataFormat& format);

struct ChainedHeader {
  size_t length;
  DataFormat next;  // MQCCSI_INHERIT is resolved.
};

// The header at the start of `data`; none if `format` is not a header's, or the header is not whole.
std::optional<ChainedHeader> first_header(const DataFormat& format, std::string_view data);

// Where a header of this format holds the Encoding, CodedCharSetId and Format of what follows it.
size_t link_offset(const DataFormat& format);

// Where the application's own data starts.
size_t headers_length(DataFormat format, std::string_view data);

}  // namespace tenace
