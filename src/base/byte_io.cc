#include "base/byte_io.h"

#include <bit>

#include "base/text.h"

namespace tenace {

static_assert(std::endian::native == std::endian::little, "Tenace runs on little-endian machines");

void ByteWriter::padded(std::string_view text, size_t width) {
  text = text.substr(0, width);
  out_.append(text).append(width - text.size(), ' ');
}

std::string_view ByteReader::padded(size_t width) { return unpadded(bytes(width)); }

}  // namespace tenace
