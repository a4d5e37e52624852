// The channel manager's answers to partners that call.
#include <fmt/core.h>

#include "catalog/attributes.h"
#include "channel/cluster/senders.h"
#include "channel/manager.h"
#include "wire/message_flows.h"

namespace tenace::mca {

// Sends one ping back.
class ChannelManager::Echo final : LineListener {
 public:
  Echo(ChannelManager& manager, std::unique_ptr<Line> line) : manager_(manager), line_(std::move(line)) {
    line_->listen(*this);
  }

 private:
  Status on_segment(const Segment& segment) override {
    if (segment.header.type != SegmentType::kPing)
      return protocol_error("a ping was announced, but none came");
    TENACE_ASSIGN(const std::string_view data, read_ping(segment));
    std::string echo;
    append_ping(echo, data);
    line_->send(std::move(echo));
    line_->close();
    retire();
    return {};
  }

  void on_lost(std::string_view id, const std::string& cause) override {
    manager_.services_.logger.error(id,
                                    fmt::format("A ping from {} failed: {}.", line_->peer().text(), cause));
    retire();
  }

  void retire() { manager_.retirement_.add(std::move(manager_.pings_.extract(this).mapped())); }

  ChannelManager& manager_;
  std::unique_ptr<Line> line_;
};

void ChannelManager::accept(std::unique_ptr<Stream> stream, const InitialData& proposal) {
  auto line = std::make_unique<Line>(services_, std::move(stream));
  Principal principal;
  if (const std::optional<Refusal> refusal = judge(proposal, line->peer(), principal)) {
    const std::string entry = fmt::format("Channel '{}' from {} at {} was refused: {}.", proposal.channel,
                                          proposal.queue_manager, line->peer().remote.host, refusal->text);
    if (std::exchange(last_refusal_, entry) != entry) services_.logger.error(refusal->id, entry);
    report_failure(services_.engine, {proposal.channel, line->peer().remote.host}, refusal->id);
    const bool explain = proposal.from_tenace() && refusal->code != StatusCode::kSecurityFailure;
    line->send_status(kErrorFlag | kCloseFlag, {.code = refusal->code, .text = explain ? refusal->text : ""});
    return line->close();
  }
  last_refusal_.clear();
  const Object channel = *services_.engine.catalog().find(ObjectType::kChannel, proposal.channel);
  const InitialData answer = make_answer(services_.engine.catalog(), channel, proposal);
  // A sender never sends down a line that it did not dial: it takes the request and calls its own CONNAME.
  const bool calls_back = channel.subtype() == MQCHT_SENDER;
  std::string segment;
  append_initial_data(segment, {.flags = calls_back ? kCloseFlag : uint8_t{0}}, answer);
  line->send(std::move(segment));
  if (purpose_of(proposal) == Purpose::kPing) {
    const auto echo = std::make_shared<Echo>(*this, std::move(line));
    pings_[echo.get()] = echo;
  } else if (calls_back) {
    line->close();
    if (!supervisor(channel.name()).has_session()) supervisor(channel.name()).resume(channel);
  } else {
    supervisor(channel.name())
        .attach(channel, {agreement_from(proposal, answer), std::move(principal), std::move(line)});
  }
}

std::optional<Refusal> ChannelManager::judge(const InitialData& proposal, const Peer& peer,
                                             Principal& principal) {
  const std::string& own_name = services_.engine.catalog().name();
  if (const Status status = check_partner(proposal); !status.ok()) {
    return Refusal{StatusCode::kNegotiationFailed, "AMQ9503", status.error().text};
  }
  if (shutting_down_) return Refusal{StatusCode::kQueueManagerEnding, "AMQ9542", own_name + " is ending"};
  const Object* channel = services_.engine.catalog().find(ObjectType::kChannel, proposal.channel);
  if (channel == nullptr) {
    return Refusal{StatusCode::kNoSuchChannel, "AMQ9519", own_name + " has no channel of that name"};
  }
  const bool is_request = purpose_of(proposal) == Purpose::kRequest;
  if (is_request ? !is_sending_end(*channel) || is_cluster_sender(*channel) : !is_receiving_end(*channel)) {
    return Refusal{StatusCode::kWrongChannelType, "AMQ9502",
                   fmt::format("on {} it must be of type {}", own_name,
                               is_request ? "SVR or SDR" : "RCVR, RQSTR or CLUSRCVR")};
  }
  if (std::optional<Refusal> refusal = judge_tls(*channel, peer)) return refusal;
  if (const Status status = check_enforceable(*channel); !status.ok()) {
    return Refusal{StatusCode::kSecurityFailure, "TEN6006", status.error().text};
  }
  Result<Principal> admitted = accept_partner(services_, *channel, {peer, proposal.queue_manager, true});
  if (!admitted.ok()) {
    return admitted.reason() == MQRC_NOT_AUTHORIZED
               ? Refusal{StatusCode::kSecurityFailure, "AMQ9777", admitted.error().text}
               : Refusal{StatusCode::kChannelUnavailable, "AMQ9507", admitted.error().text};
  }
  principal = std::move(*admitted);
  if (is_cluster_receiver(*channel)) {
    const Status alone = repository_.check_no_namesake(proposal.queue_manager, proposal.queue_manager_id);
    if (!alone.ok()) return Refusal{StatusCode::kChannelUnavailable, "TEN6101", alone.error().text};
  }
  const uint32_t wrap = channel->number(MQIACH_SEQUENCE_NUMBER_WRAP);
  if (wrap != proposal.sequence_wrap) {
    return Refusal{StatusCode::kWrapMismatch, "AMQ9505",
                   fmt::format("SEQWRAP is {} on {} and {} on {}; alter one so that they are equal",
                               proposal.sequence_wrap, proposal.queue_manager, wrap, own_name)};
  }
  const Supervisor& own = supervisor(channel->name());
  if (own.mode() == ChannelMode::kStopped) {
    return Refusal{StatusCode::kChannelUnavailable, "AMQ9534",
                   fmt::format("it is stopped on {}; run START CHANNEL there", own_name)};
  }
  if (is_request && own.has_other_partner(proposal.queue_manager)) {
    return Refusal{StatusCode::kChannelUnavailable, "AMQ9514", "it is in use by another queue manager"};
  }
  return std::nullopt;
}

}  // namespace tenace::mca
