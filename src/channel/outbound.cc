#include "channel/outbound.h"

#include "base/text.h"
#include "catalog/cluster/record.h"
#include "message/convert.h"
#include "message/parts.h"

namespace tenace::mca {
namespace {

// Data with no format is not text. A segment can end inside a character, and a change of its length would
// spoil the offsets of those behind it: whoever joins them converts them.
bool is_worth_converting(const MQMD& md, const Content& content) {
  DataFormat format = content.format;
  for (std::string_view data = content.data.view(); const auto header = first_header(format, data);) {
    data.remove_prefix(header->length);
    format = header->next;
  }
  return !format.name.empty() && (md.MsgFlags & (MQMF_SEGMENT | MQMF_LAST_SEGMENT)) == 0;
}

}  // namespace

Result<Transmission> read_queued_transmission(const Message& message) {
  if (bytes_of(message.md().Format) != MQFMT_XMIT_Q_HEADER)
    return Error{MQFB_XMIT_Q_MSG_ERROR, "its format is not MQXMIT"};
  Result<Transmission> transmission = decode_transmission(message.body());
  if (!transmission.ok()) return Error{MQFB_XMIT_Q_MSG_ERROR, transmission.error().text};
  // An application may have built the header, so the stored message has the last word.
  transmission->md.Persistence = message.md().Persistence;
  transmission->md.Expiry = message.md().Expiry;
  return transmission;
}

Result<Transmission> shape_for_partner(Transmission transmission, const Object& channel,
                                       int32_t partner_ccsid) {
  // A publication's topic is one of its properties.
  const bool strips =
      channel.number(MQIA_PROPERTY_CONTROL) == MQPROP_NONE && transmission.queue != kClusterPublicationQueue;
  const bool converts = channel.number(MQIACH_DATA_CONVERSION) == MQCDC_SENDER_CONVERSION;
  if (!strips && !converts) return transmission;
  Content content{format_of(transmission.md), transmission.body};
  if (MessageParts parts(content); strips && !parts.property_folders().empty()) {
    parts.property_folders().clear();
    content = parts.lay_out().joined();
  }
  if (converts && is_worth_converting(transmission.md, content)) {
    TENACE_ASSIGN(content, convert_content(content, {partner_ccsid, MQENC_NATIVE}));
  }
  set_format(transmission.md, content.format);
  transmission.body = std::move(content.data);
  return transmission;
}

}  // namespace tenace::mca
