#include <pwd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/environment.h"
#include "mqi/connection/dial.h"
#include "mqi/connection/link.h"
#include "net/password_seal.h"

namespace tenace {
namespace {

std::string effective_user_name() {
  constexpr size_t kEntryBytes = 16384;
  std::vector<char> room(kEntryBytes);
  passwd entry{};
  passwd* found = nullptr;
  getpwuid_r(geteuid(), &entry, room.data(), room.size(), &found);
  return found == nullptr ? std::to_string(geteuid()) : found->pw_name;
}

std::string application_name(const ConnectTarget& target) {
  if (!target.application.empty()) return target.application;
  const std::string chosen = environment("MQAPPLNAME");
  return chosen.empty() ? program_invocation_short_name : chosen;
}

// As IBM MQ: twice a short interval, and a minute more than a long one.
int64_t silence_limit_ms(int64_t heartbeat_s) {
  constexpr int64_t kMinute = 60;
  return heartbeat_s == 0 ? kNoTimeout : (heartbeat_s + std::min(heartbeat_s, kMinute)) * 1000;
}

InitialData proposal_for(const ConnectTarget& target) {
  InitialData proposal;
  proposal.capabilities = kClientCapabilities;
  proposal.max_message_bytes = kMaxMessageBytes;
  proposal.queue_manager = target.queue_manager;
  proposal.process_id = static_cast<uint32_t>(getpid());
  proposal.thread_id = static_cast<uint32_t>(syscall(SYS_gettid));  // glibc 2.28 has no gettid().
  if (target.channel) {
    proposal.channel = target.channel->name;
    proposal.heartbeat_s = static_cast<uint32_t>(target.channel->heartbeat_seconds);
    proposal.compressions = compression_offer(target.channel->compressions);
    // A MAXMSGL of 0 leaves the limit to the other end.
    if (target.channel->max_message_bytes > 0) proposal.max_message_bytes = target.channel->max_message_bytes;
  }
  return proposal;
}

}  // namespace

Result<std::unique_ptr<Link>> Link::connect(const ConnectTarget& target, int64_t reach_ms) {
  if (!target.channel) return connect_locally(target, true);
  TENACE_ASSIGN(const std::vector<Endpoint> endpoints,
                parse_connection_name(target.channel->connection_name));
  Error failure{MQRC_HOST_NOT_AVAILABLE};
  for (const Endpoint& endpoint : endpoints) {
    auto link = connect_to(target, endpoint, std::min(reach_ms, connect_timeout_ms()));
    // A refused password is not shown to more hosts.
    if (link.ok() || link.reason() == MQRC_NOT_AUTHORIZED) return link;
    // What a queue manager said tells more than a host that could not be reached.
    if (failure.reason == MQRC_HOST_NOT_AVAILABLE) failure = link.error();
  }
  return failure;
}

Result<std::unique_ptr<Link>> Link::connect_for_control(const std::string& queue_manager) {
  return connect_locally({.queue_manager = queue_manager}, false);
}

Result<std::unique_ptr<Link>> Link::connect_locally(const ConnectTarget& target, bool as_application) {
  auto link = greet(dial_local(target.queue_manager, as_application), target, connect_timeout_ms());
  if (link.ok()) link = establish(std::move(*link), as_application ? &target : nullptr);
  if (link.reason() != MQRC_CONNECTION_BROKEN) return link;
  return Error{MQRC_Q_MGR_NOT_AVAILABLE, "the queue manager ended while the connection was being made"};
}

Result<std::unique_ptr<Link>> Link::greet(Result<std::unique_ptr<BlockingStream>> stream,
                                          const ConnectTarget& target, int64_t reach_ms,
                                          uint32_t conversations) {
  TENACE_TRY(stream);
  auto link = std::make_unique<Link>(std::move(*stream));
  link->silence_limit_ms_ = reach_ms;
  InitialData proposal = proposal_for(target);
  proposal.conversations = conversations;
  TENACE_TRY(link->negotiate_with(std::move(proposal)));
  return link;
}

Result<std::unique_ptr<Link>> Link::establish(std::unique_ptr<Link> link, const ConnectTarget* application) {
  link->silence_limit_ms_ = connect_timeout_ms();
  if (application != nullptr) TENACE_TRY(link->introduce(*application));
  link->established_ = true;
  link->silence_limit_ms_ = silence_limit_ms(link->agreed_.heartbeat_s);
  return link;
}

void Link::agree_to(const InitialData& terms) {
  agreed_ = terms;
  if (agreed_.compression() != Compression::kNone) segments_.allow_compression();
}

Status Link::negotiate_with(InitialData proposal) {
  for (int round = 0; round < kMaxNegotiationRounds; ++round) {
    std::string bytes;
    append_initial_data(bytes, {.flags = kWholeFlags | kConfirmFlag}, proposal);
    TENACE_TRY(send_bytes(bytes));
    TENACE_ASSIGN(const Segment answer, receive_segment());
    if (answer.header.type != SegmentType::kInitialData) break;
    TENACE_ASSIGN(InitialData terms, read_initial_data(answer));
    if (terms.transmission_bytes < kMinTransmissionBytes || terms.conversations > proposal.conversations)
      break;
    terms.transmission_bytes = std::min(terms.transmission_bytes, kTransmissionBytes);
    terms.max_message_bytes = std::min(terms.max_message_bytes, proposal.max_message_bytes);
    if (!answer.header.has(kErrorFlag)) {
      agree_to(terms);
      return {};
    }
    proposal = adopt(proposal, terms);
  }
  return Error{MQRC_Q_MGR_NOT_AVAILABLE, "the channel's two ends could not agree on its settings"};
}

Result<SealedAuth> Link::seal_credentials(const Credentials& credentials) {
  std::string request;
  append_segment(request, header_for(SegmentType::kPasswordKey, kWholeFlags));
  TENACE_TRY(send_bytes(request));
  std::optional<PasswordSeal> seal = PasswordSeal::create();
  TENACE_ASSIGN(const Segment answer, receive_segment());
  const Error failure{MQRC_PASSWORD_PROTECTION_ERROR,
                      "the password could not be encrypted for the queue manager"};
  if (!seal || answer.header.type != SegmentType::kPasswordKey) return failure;
  const std::string own_key = seal->public_key();
  const std::optional<std::string> sealed =
      std::move(*seal).seal(answer.body, credentials.user, credentials.secret);
  if (!sealed) return failure;
  return SealedAuth{credentials.user, own_key, *sealed, credentials.type};
}

Status Link::present_credentials(const ConnectTarget& target) {
  const Credentials& credentials = *target.credentials;
  const bool needs_seal = target.channel && target.channel->cipher.empty() && !credentials.secret.empty();
  std::string bytes;
  if (needs_seal && agreed_.from_tenace() && (agreed_.capabilities & kSealedAuthCapability) != 0) {
    TENACE_ASSIGN(const SealedAuth sealed, seal_credentials(credentials));
    append_sealed_auth(bytes, header_for(SegmentType::kSealedAuth, kWholeFlags), sealed);
  } else if (needs_seal && !stream_->is_private()) {
    return Error{
        MQRC_PASSWORD_PROTECTION_ERROR,
        "the queue manager cannot take an encrypted password, and it is on another machine. Use TLS on "
        "the channel"};
  } else {
    append_connection_auth(bytes, header_for(SegmentType::kConnectionAuth, kWholeFlags),
                           {credentials.type, credentials.user, credentials.secret});
  }
  TENACE_TRY(send_bytes(bytes));
  TENACE_ASSIGN(const Segment receipt, receive_segment());
  return receipt.header.type == SegmentType::kStatus ? Status()
                                                     : protocol_error("the credentials got no receipt");
}

Status Link::introduce(const ConnectTarget& target) {
  if (target.channel) {
    std::string bytes;
    append_user_id(bytes, header_for(SegmentType::kUserId, kWholeFlags), {.user = effective_user_name()});
    TENACE_TRY(send_bytes(bytes));
  }
  if (target.credentials) TENACE_TRY(present_credentials(target));
  ConnectCall call;
  call.queue_manager = target.queue_manager;
  call.application = application_name(target);
  call.options = target.options;
  if (agreed_.from_tenace()) call.extras.emplace();
  TENACE_TRY(exchange(call));
  connection_id_ = call.tag.substr(0, MQ_CONNECTION_ID_LENGTH);
  return call.status();
}

}  // namespace tenace
