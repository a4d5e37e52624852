#include "channel/caller.h"

#include <algorithm>

#include <fmt/core.h>

#include "catalog/attributes.h"
#include "channel/records.h"
#include "channel/tls_rules.h"
#include "wire/message_flows.h"

namespace tenace::mca {
namespace {

struct CallFailureKind {
  std::string_view id;
  Reason reason;
  StatusCode refusal = StatusCode::kNone;
};

// The last row stands for any other.
constexpr CallFailureKind kCallFailureKinds[] = {
    {"AMQ9202", MQRCCF_HOST_NOT_AVAILABLE},
    {"AMQ9520", MQRCCF_CHANNEL_NOT_FOUND, StatusCode::kNoSuchChannel},
    {"AMQ9547", MQRCCF_WRONG_CHANNEL_TYPE, StatusCode::kWrongChannelType},
    {"AMQ9505", MQRCCF_SEQ_NUMBER_WRAP_ERROR, StatusCode::kWrapMismatch},
    {"AMQ9558", MQRCCF_REMOTE_QM_UNAVAILABLE, StatusCode::kChannelUnavailable},
    {"AMQ9524", MQRCCF_REMOTE_QM_TERMINATING, StatusCode::kQueueManagerEnding},
    {"AMQ9641", MQRCCF_BIND_FAILED, StatusCode::kCipherMismatch},
    {"AMQ9642", MQRCCF_BIND_FAILED, StatusCode::kBadClientCertificate},
    {"AMQ9643", MQRCCF_BIND_FAILED, StatusCode::kPeerNameMismatch},
    {"AMQ9503", MQRCCF_BIND_FAILED},
};

template <typename Field>
const CallFailureKind& find_failure_kind(Field CallFailureKind::* field, Field value) {
  return *std::ranges::find(std::begin(kCallFailureKinds), std::end(kCallFailureKinds) - 1, value, field);
}

}  // namespace

Result<Principal> accept_partner(const ChannelServices& services, const Object& channel,
                                 const PartnerIdentity& partner) {
  TENACE_ASSIGN(Principal principal, services.host.admit(channel, partner));
  if (const std::string& member = channel.text(MQCA_REMOTE_Q_MGR_NAME);
      !member.empty() && member != partner.queue_manager) {
    return Error{
        MQRCCF_REMOTE_QM_UNAVAILABLE,
        fmt::format(
            "{} answers at the address of the member {}. Correct the CONNAME of that member's CLUSRCVR",
            partner.queue_manager, member)};
  }
  if (is_sending_end(channel)) {
    const auto doubt = find_in_doubt(services.engine, channel.name());
    if (doubt && doubt->partner != partner.queue_manager) {
      return Error{
          MQRCCF_CHANNEL_INDOUBT,
          fmt::format("the partner is {}, but a batch is in doubt with {}. Reach that queue manager, or "
                      "settle the batch with RESOLVE CHANNEL('{}')",
                      partner.queue_manager, doubt->partner, channel.name())};
    }
  }
  if (!find_sync_record(services.engine, channel.name(), partner.queue_manager) &&
      sync_records(services.engine, channel.name()).size() >= kMaxPartnersPerChannel) {
    return Error{
        MQRC_RESOURCE_PROBLEM,
        fmt::format("the channel already keeps sequence numbers for {} partners", kMaxPartnersPerChannel)};
  }
  return principal;
}

Caller::Caller(const ChannelServices& services, Object definition, Purpose purpose, std::string ping_data)
    : services_(services),
      definition_(std::move(definition)),
      purpose_(purpose),
      ping_data_(std::move(ping_data)),
      retirement_(services.host) {}

void Caller::begin(Handlers handlers) {
  handlers_ = std::move(handlers);
  if (const Status status = check_enforceable(definition_); !status.ok()) {
    return handlers_.on_failure({"TEN6006", status.error().text});
  }
  Result<std::vector<Endpoint>> endpoints = parse_connection_name(definition_.text(MQCACH_CONNECTION_NAME));
  if (!endpoints.ok()) return handlers_.on_failure({"AMQ9203", endpoints.error().text});
  endpoints_ = std::move(*endpoints);
  try_next();
}

void Caller::give_up() {
  dialer_.reset();
  if (line_) line_->close();
}

void Caller::try_next() {
  if (tried_ == endpoints_.size()) return handlers_.on_failure(failure_);
  dialer_ =
      services_.host.dial(definition_, endpoints_[tried_++],
                          [this](Result<std::unique_ptr<Stream>> stream) { on_dialled(std::move(stream)); });
}

void Caller::on_dialled(Result<std::unique_ptr<Stream>> stream) {
  const std::string_view tls_id = tls_failure_id(stream.reason());
  if (!stream.ok()) return on_lost(tls_id.empty() ? "AMQ9202" : tls_id, stream.error().text);
  line_ = std::make_unique<Line>(services_, std::move(*stream));
  line_->listen(*this);
  std::string proposal;
  append_initial_data(proposal, {.flags = kWholeFlags | kConfirmFlag},
                      make_proposal(services_.engine.catalog(), definition_, purpose_));
  line_->send(std::move(proposal));
}

Status Caller::on_segment(const Segment& segment) {
  if (segment.header.type == SegmentType::kStatus) {
    TENACE_ASSIGN(const StatusData status, read_status(segment));
    on_lost(find_failure_kind(&CallFailureKind::refusal, status.code).id,
            "the partner refused the channel: " + connect_error(status).text);
  } else if (awaiting_echo_) {
    TENACE_ASSIGN(const std::string_view echo, read_ping(segment));
    if (echo != ping_data_) return protocol_error("the ping came back changed");
    line_->close();
    handlers_.on_contact({});
  } else {
    TENACE_ASSIGN(const InitialData answer, read_initial_data(segment));
    on_answer(segment, answer);
  }
  return {};
}

void Caller::on_answer(const Segment& segment, const InitialData& answer) {
  if (const Status status = check_partner(answer); !status.ok()) {
    line_->send_status(kErrorFlag | kCloseFlag, {.code = StatusCode::kNegotiationFailed});
    return on_lost("AMQ9503", status.error().text);
  }
  if (purpose_ == Purpose::kPing) {
    awaiting_echo_ = true;
    std::string ping;
    append_ping(ping, ping_data_);
    return line_->send(std::move(ping));
  }
  Result<Principal> principal = accept_partner(services_, definition_, {line_->peer(), answer.queue_manager});
  if (!principal.ok()) {
    line_->send_status(kErrorFlag | kCloseFlag, {.code = StatusCode::kChannelUnavailable});
    return on_lost(principal.reason() == MQRCCF_CHANNEL_INDOUBT ? "AMQ9507" : "AMQ9503",
                   principal.error().text);
  }
  if (segment.header.has(kCloseFlag)) {
    if (purpose_ != Purpose::kRequest) return on_lost("AMQ9545", "the partner closed the channel");
    line_->close();
    return handlers_.on_contact({});
  }
  handlers_.on_contact({agreement_from(answer, answer), std::move(*principal), std::move(line_)});
}

void Caller::on_lost(std::string_view id, const std::string& cause) {
  if (line_) line_->close();
  retirement_.add(std::move(line_));
  awaiting_echo_ = false;
  failure_.id = id;
  failure_.reason = find_failure_kind(&CallFailureKind::id, id).reason;
  failure_.text +=
      fmt::format("{}{}: {}", failure_.text.empty() ? "" : "; ", endpoints_[tried_ - 1].text(), cause);
  try_next();
}

}  // namespace tenace::mca
