#pragma once

#include <cstdint>

#include <cmqc.h>

#include "base/byte_io.h"
#include "base/result.h"

namespace tenace {

// Inside Tenace an MQMD is always a whole one, in the machine's byte order.

// Version 2, with MQMD_DEFAULT's values.
MQMD default_descriptor();

constexpr size_t descriptor_length(int32_t version) {
  return version == MQMD_VERSION_1 ? MQMD_LENGTH_1 : MQMD_LENGTH_2;
}

// Writes 324 bytes for version 1 and 364 for version 2.
void write_descriptor(ByteWriter& out, const MQMD& md, int32_t version);

// Keeps the Version that it read. The fields that version 1 lacks get their defaults. Fails with 2026.
Status read_descriptor(ByteReader& in, MQMD& md);

// Whether version 1 would lose something.
bool needs_version_2(const MQMD& md);

// Whether a reader with version 1 gets an MQMDE. The OriginalLength of a report that is no segment is not
// worth one.
bool needs_extension(const MQMD& md);

// Of the integers in data with this MQENC_* value.
ByteOrder byte_order_of(int32_t encoding);

// Sets an 8-character date and an 8-character time field, in UTC.
void stamp_time(char (&date)[8], char (&time)[8], int64_t wall_ms);

}  // namespace tenace
