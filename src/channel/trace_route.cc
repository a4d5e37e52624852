#include "channel/trace_route.h"

#include "base/text.h"
#include "catalog/resolve.h"
#include "message/parts.h"
#include "message/pcf.h"

namespace tenace::mca {
namespace {

bool forbids_delivery(const Transmission& message) {
  const std::string_view format = bytes_of(message.md.Format);
  if (format != MQFMT_ADMIN && format != MQFMT_EMBEDDED_PCF && format != MQFMT_RF_HEADER_2) return false;
  Content content{format_of(message.md), message.body};
  while (content.format.name == unpadded(MQFMT_RF_HEADER_2)) {
    const std::optional<ChainedHeader> header = first_header(content.format, content.data.view());
    if (!header) return false;
    content = {header->next, content.data.slice(header->length)};
  }
  if (content.format.name == unpadded(MQFMT_EMBEDDED_PCF)) {
    const std::optional<ChainedHeader> header = first_header(content.format, content.data.view());
    if (!header || header->length < sizeof(MQEPH)) return false;
    content.data =
        content.data.slice(offsetof(MQEPH, PCFHeader), header->length - offsetof(MQEPH, PCFHeader));
  } else if (content.format.name != unpadded(MQFMT_ADMIN)) {
    return false;
  }
  if (ByteReader(content.data.view(), byte_order_of(content.format.encoding)).i32() != MQCFT_TRACE_ROUTE)
    return false;
  // What lies behind the TraceRoute group, such as other queue managers' activities, does not matter.
  PcfMessage pcf;
  (void)decode_pcf(content.data.view(), {content.format.ccsid, content.format.encoding}, pcf);
  const PcfParameter* deliver = pcf.find(MQIACF_ROUTE_DELIVERY);
  return deliver != nullptr && deliver->numbers == std::vector<int64_t>{MQROUTE_DELIVER_NO};
}

}  // namespace

bool ends_undelivered(const Catalog& catalog, const Transmission& message) {
  if (!forbids_delivery(message)) return false;
  const Route route = resolve(catalog, message.queue, message.queue_manager);
  return route.status.ok() && !route.remote;
}

}  // namespace tenace::mca
