#include "channel/agreement.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "message/message.h"

namespace tenace::mca {
namespace {

constexpr uint32_t kPurposeCapabilities = kSequenceNumbersCapability | kRequestInitiationCapability;

InitialData own_initial_data(const Catalog& catalog, const Object& channel) {
  const Object& queue_manager = catalog.queue_manager();
  const int32_t max_length = channel.number(MQIACH_MAX_MSG_LENGTH);
  InitialData data;
  data.capabilities = kSplitMessagesCapability;
  if (channel.number(MQIACH_NPM_SPEED) == MQNPMS_FAST) data.capabilities |= kFastMessagesCapability;
  data.batch_size = static_cast<uint16_t>(std::max(
      1, std::min(channel.number(MQIACH_BATCH_SIZE), queue_manager.number(MQIA_MAX_UNCOMMITTED_MSGS))));
  data.max_message_bytes = max_length != 0 ? max_length : queue_manager.number(MQIA_MAX_MSG_LENGTH);
  data.sequence_wrap = channel.number(MQIACH_SEQUENCE_NUMBER_WRAP);
  data.channel = channel.name();
  data.compressions =
      compression_offer(std::get<std::vector<int32_t>>(*channel.find(MQIACH_MSG_COMPRESSION)));
  data.ccsid = static_cast<uint16_t>(queue_manager.number(MQIA_CODED_CHAR_SET_ID));
  data.queue_manager = queue_manager.name();
  data.queue_manager_id = queue_manager.text(MQCA_Q_MGR_IDENTIFIER);
  data.heartbeat_s = channel.number(MQIACH_HB_INTERVAL);
  return data;
}

}  // namespace

bool is_sending_end(const Object& channel) {
  return channel.subtype() == MQCHT_SENDER || channel.subtype() == MQCHT_SERVER ||
         channel.subtype() == MQCHT_CLUSSDR;
}

bool is_receiving_end(const Object& channel) {
  return channel.subtype() == MQCHT_RECEIVER || channel.subtype() == MQCHT_REQUESTER ||
         channel.subtype() == MQCHT_CLUSRCVR;
}

const Object* transmission_queue(const Catalog& catalog, const Object& channel) {
  const Object* queue = catalog.find(ObjectType::kQueue, channel.text(MQCACH_XMIT_Q_NAME));
  const bool fits =
      queue != nullptr && queue->is_queue(MQQT_LOCAL) && queue->number(MQIA_USAGE) == MQUS_TRANSMISSION;
  return fits ? queue : nullptr;
}

InitialData make_proposal(const Catalog& catalog, const Object& channel, Purpose purpose) {
  InitialData proposal = own_initial_data(catalog, channel);
  if (purpose == Purpose::kSend) proposal.capabilities |= kSequenceNumbersCapability;
  if (purpose == Purpose::kRequest) proposal.capabilities |= kPurposeCapabilities;
  return proposal;
}

Purpose purpose_of(const InitialData& proposal) {
  if ((proposal.capabilities & kRequestInitiationCapability) != 0) return Purpose::kRequest;
  return (proposal.capabilities & kSequenceNumbersCapability) != 0 ? Purpose::kSend : Purpose::kPing;
}

InitialData make_answer(const Catalog& catalog, const Object& channel, const InitialData& proposal) {
  InitialData own = own_initial_data(catalog, channel);
  own.capabilities |= kPurposeCapabilities;
  return negotiate(proposal, own);
}

Status check_partner(const InitialData& theirs) {
  if (!theirs.from_tenace()) {
    return Error{
        MQRC_CHANNEL_CONFIG_ERROR,
        fmt::format("the partner is not a Tenace queue manager (its product id is '{}'), and message "
                    "channels run only between Tenace queue managers",
                    theirs.product)};
  }
  if (!is_object_name(theirs.queue_manager) || theirs.batch_size == 0) {
    return protocol_error("the partner's initial data has no valid queue manager name or batch size");
  }
  return {};
}

Agreement agreement_from(const InitialData& theirs, const InitialData& answer) {
  return {.partner = theirs.queue_manager,
          .partner_id = theirs.queue_manager_id,
          .partner_product = theirs.product,
          .partner_ccsid = theirs.ccsid,
          .compression = answer.compression(),
          .batch_size = answer.batch_size,
          .max_message_bytes = std::min<uint32_t>(answer.max_message_bytes, kMaxMessageBytes),
          .transmission_bytes = std::min(answer.transmission_bytes, kTransmissionBytes),
          .sequence_wrap = answer.sequence_wrap,
          .heartbeat_s = answer.heartbeat_s,
          .fast = (answer.capabilities & kFastMessagesCapability) != 0};
}

}  // namespace tenace::mca
