#include <unistd.h>

#include <algorithm>

#include <fmt/core.h>

#include "engine/engine.h"
#include "server/door/admission.h"
#include "server/door/client_channels.h"
#include "server/door/conversation.h"
#include "server/door/session.h"

namespace tenace {
namespace {

// From the next level on, IBM's clients insist on a password protection whose algorithm is not public.
constexpr uint8_t kUnprotectedFapLevel = 12;

// IBM's clients send a token only at the highest level, and over TLS they ask for no such protection.
uint8_t own_level(const SocketSession& session) {
  const InitialData& proposal = session.proposal();
  const bool may_send_token =
      session.peer().tls && proposal.fap_level >= kFapLevel && session.services().admission.takes_tokens();
  return proposal.from_tenace() || may_send_token ? kFapLevel : kUnprotectedFapLevel;
}

// `channel` is null for a local connection.
InitialData own_terms(const Catalog& catalog, const Object* channel, const InitialData& proposal,
                      uint8_t level) {
  InitialData own{
      .fap_level = level,
      .capabilities = kClientCapabilities | kSpiCapability | kXaCapability | kConnectionTagCapability,
      .max_message_bytes = kMaxMessageBytes,
      .queue_manager = catalog.name(),
      .conversations = kMaxConversationsPerSocket,
      .process_id = static_cast<uint32_t>(getpid()),
      .queue_manager_id = catalog.queue_manager().text(MQCA_Q_MGR_IDENTIFIER)};
  if (proposal.from_tenace())
    own.ccsid = static_cast<uint16_t>(catalog.queue_manager().number(MQIA_CODED_CHAR_SET_ID));
  if (channel == nullptr) return own;
  const int32_t longest = channel->number(MQIACH_MAX_MSG_LENGTH);
  own.max_message_bytes = longest > 0 ? longest : catalog.queue_manager().number(MQIA_MAX_MSG_LENGTH);
  own.compressions =
      compression_offer(std::get<std::vector<int32_t>>(*channel->find(MQIACH_MSG_COMPRESSION)));
  own.heartbeat_s = channel->number(MQIACH_HB_INTERVAL);
  own.conversations = std::min<uint32_t>(own.conversations, channel->number(MQIACH_SHARING_CONVERSATIONS));
  return own;
}

}  // namespace

Status SocketSession::on_initial_data(const Segment& segment) {
  TENACE_ASSIGN(InitialData proposal, read_initial_data(segment));
  if (phase_ == Phase::kNew && !proposal.is_client() && !peer_.local) {
    hand_to_message_channel(proposal);
    return {};
  }
  if (phase_ != Phase::kNew && proposal.channel != proposal_.channel) {
    return protocol_error("the channel's name changed during negotiation");
  }
  proposal_ = std::move(proposal);
  if (proposal_.fap_level < kLowestFapLevel || !proposal_.is_client()) {
    return protocol_error(
        fmt::format("the peer is not an MQI client of protocol level {} or later", kLowestFapLevel));
  }
  if (++negotiation_rounds_ > kMaxNegotiationRounds) return protocol_error("the negotiation does not settle");
  if (const auto refusal = peer_.local ? std::nullopt : refuse_instance(*this)) {
    end(*refusal);
    return {};
  }
  const Catalog& catalog = services().engine.catalog();
  const Object* channel = peer_.local ? nullptr : catalog.find(ObjectType::kChannel, proposal_.channel);
  terms_ = negotiate(proposal_, own_terms(catalog, channel, proposal_, own_level(*this)));
  if (peer_.local) terms_.channel.clear();
  if (proposal_.from_tenace()) terms_.thread_id = services().term;
  if (proposal_.from_tenace()) terms_.capabilities |= kSealedAuthCapability | kSharingCapability;
  if (proposal_.from_tenace() && shared() && channel != nullptr) shared_channel_ = *channel;

  const bool agreed = !is_counter_proposal(terms_);
  SegmentHeader header = header_for(1);
  header.flags = agreed ? 0 : kErrorFlag;
  std::string bytes;
  append_initial_data(bytes, header, terms_);
  send(std::move(bytes));
  phase_ = agreed ? Phase::kOpen : Phase::kNegotiating;
  if (agreed) conversations_[1] = std::make_shared<Conversation>(*this, 1);
  return {};
}

void SocketSession::hand_to_message_channel(const InitialData& proposal) {
  const auto& take = doors_.message_channel_taker();
  if (!take) return end({StatusCode::kChannelUnavailable, "AMQ9558", "message channels are not available"});
  std::unique_ptr<Stream> stream = std::move(stream_);
  close();
  take(std::move(stream), proposal);
}

}  // namespace tenace
