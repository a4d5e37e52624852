#include "admin/control.h"

#include "base/byte_io.h"

namespace tenace {

std::string connection_id(std::string_view queue_manager, uint64_t connection) {
  std::string id = "AMQC";
  ByteWriter out(id, ByteOrder::kBig);
  out.padded(queue_manager, 12);
  out.u64(connection);
  return id;
}

}  // namespace tenace
