#include "server/door/session.h"

#include <algorithm>

#include <fmt/core.h>

#include "channel/channel_events.h"
#include "channel/tls_rules.h"
#include "server/door/conversation.h"

namespace tenace {

static_assert(kMaxSessionBacklogBytes >= kLongBacklogBytes);

SocketSession::SocketSession(Doors& doors, std::unique_ptr<Stream> stream)
    : doors_(doors), stream_(std::move(stream)), peer_(stream_->peer()), memory_(doors.budget().new_claim()) {
  traffic_.started_wall_ms = services().clock.wall_ms();
}

SocketSession::~SocketSession() = default;

void SocketSession::start(std::list<SocketSession>::iterator place) {
  place_ = place;
  rebook(doors_.sweeps() + 1);
  stream_->start(*this);
}

std::string SocketSession::describe() const {
  if (proposal_.channel.empty()) return "the connection from " + peer_.text();
  return fmt::format("channel '{}' from {}", proposal_.channel, peer_.text());
}

void SocketSession::on_data(std::string_view bytes) {
  if (traffic_.bytes_received == 0) peer_.tls = stream_->peer().tls;
  traffic_.bytes_received += bytes.size();
  last_data_wall_ms_ = services().clock.wall_ms();
  // Not before a login, since a few bytes can stand for many.
  if (terms_.compression() != Compression::kNone && any_connected()) reader_.allow_compression(&compression_);
  receiving_ = true;
  while (phase_ != Phase::kEnded) {
    const auto next = reader_.next(bytes);
    if (next.ok() && !*next) break;
    ++traffic_.segments_received;
    const Status status = next.ok() ? on_segment(**next) : next.status();
    if (!status.ok()) end({StatusCode::kProtocolError, "AMQ9207", status.error().text});
  }
  receiving_ = false;
  settle();
}

Status SocketSession::on_segment(const Segment& segment) {
  if (phase_ != Phase::kOpen) return on_initial_data(segment);
  const SegmentHeader& header = segment.header;
  if (header.type == SegmentType::kHeartbeat) {
    if (header.has(kConfirmFlag)) send_heartbeat(false);
  } else if (header.type == SegmentType::kStatus) {
    on_status(segment);
  } else if (header.type == SegmentType::kUserId) {
    TENACE_ASSIGN(asserted_user_, read_user_id(segment));
  } else if (header.type == SegmentType::kSocketAction && shared()) {
    return on_socket_action(segment);
  } else {
    const uint32_t id = header.kind == HeaderKind::kConversation ? header.conversation : 1;
    const auto found = conversations_.find(id);
    if (found == conversations_.end()) {
      return protocol_error(fmt::format("a segment names conversation {}, which was not started", id));
    }
    return std::shared_ptr(found->second)->receive(segment);
  }
  return {};
}

Status SocketSession::on_socket_action(const Segment& segment) {
  TENACE_ASSIGN(SocketAction action, read_socket_action(segment));
  if (action.action == SocketAction::kEndConversation) {
    if (const auto ended = conversations_.extract(action.conversation)) ended.mapped()->abandon();
    withheld_.erase(action.conversation);
    if (segment.header.has(kCloseFlag)) close();
    return {};
  }
  if (action.action != SocketAction::kStartConversation) {
    return protocol_error(fmt::format("the socket action {} is not supported", action.action));
  }
  if (conversations_.size() >= terms_.conversations || conversations_.contains(action.conversation)) {
    return protocol_error(fmt::format("conversation {} is in use, or is one more than the {} agreed",
                                      action.conversation, terms_.conversations));
  }
  // Tenace's library then dials afresh, so that a new connection meets the channel as it now is.
  if (shared_channel_) {
    const Object* channel = services().engine.catalog().find(ObjectType::kChannel, terms_.channel);
    if (channel == nullptr || *channel != *shared_channel_) announce_quiesce();
  }
  conversations_[action.conversation] = std::make_shared<Conversation>(*this, action.conversation);
  action.action = SocketAction::kConversationStarted;
  std::string bytes;
  append_socket_action(bytes, header_for(action.conversation), action);
  send(std::move(bytes));
  return {};
}

void SocketSession::on_status(const Segment& segment) {
  if (const auto status = read_status(segment); status.ok() && segment.header.has(kErrorFlag)) {
    services().trouble.error("AMQ9527", fmt::format("The peer of {} reported the error {:#04x}.", describe(),
                                                    static_cast<uint32_t>(status->code)));
  }
  if (segment.header.has(kCloseFlag)) close();
}

void SocketSession::on_drained() {
  // A copy, because a call can end conversations.
  for (const auto& [id, conversation] : std::map(conversations_)) conversation->resume();
  settle();
}

void SocketSession::on_closed(const Status& status) {
  const std::string cause = status.ok() ? "the peer closed it" : status.error().text;
  if (const std::string_view id = mca::tls_failure_id(status.reason()); !id.empty()) {
    services().trouble.error(id, fmt::format("Refused {}: {}.", describe(), cause));
    mca::report_failure(services().engine, {proposal_.channel, peer_.remote.host}, id);
  } else if (in_mid_call()) {
    services().trouble.error(
        "AMQ9209", fmt::format("Lost {} in the middle of a segment or call: {}.", describe(), cause));
  } else if (any_connected() && !peer_.local) {
    services().trouble.error(
        "AMQ9209",
        fmt::format("Lost {} without an MQDISC: {}. Its uncommitted work is backed out.", describe(), cause));
  }
  close();
}

SegmentHeader SocketSession::header_for(uint32_t conversation) const {
  if (!shared() || phase_ == Phase::kNew) return {};
  return {.kind = HeaderKind::kConversation, .conversation = conversation};
}

void SocketSession::send(std::string bytes) {
  compress_segments(bytes, 0, terms_.compression(), &compression_);
  write(std::move(bytes));
}

void SocketSession::write(std::string bytes) {
  if (!stream_) return;
  end_rest();
  traffic_.bytes_sent += bytes.size();
  traffic_.segments_sent += count_segments(bytes);
  stream_->write(std::move(bytes));
}

// A deposed instance's refusal would reach the program. A closed connection makes its client reconnect.
bool SocketSession::may_reply() const { return stream_ && !(services().deposed && services().deposed()); }

void SocketSession::send_short_reply(std::string_view segment) {
  if (!may_reply()) return;
  ++traffic_.segments_sent;
  traffic_.bytes_sent += segment.size();
  stream_->write_in_place(segment.size(), [segment](std::string& out) { out += segment; });
}

void SocketSession::send_call(const SegmentHeader& header, size_t expected,
                              const std::function<void(std::string&)>& encode) {
  if (!may_reply()) return;
  const auto append = [&](std::string& out) {
    const size_t start = out.size();
    encode(out.append(header.size(), '\0'));
    frame_call(out, start, header, terms_.transmission_bytes);
    const bool is_single = out.size() - start <= terms_.transmission_bytes;
    traffic_.segments_sent += is_single ? 1 : count_segments(std::string_view(out).substr(start));
    compress_segments(out, start, terms_.compression(), &compression_);
    traffic_.bytes_sent += out.size() - start;
  };
  stream_->write_in_place(framed_bytes(expected), std::cref(append));
}

void SocketSession::send_in_part(uint32_t conversation, std::string segments, std::function<void()> taken) {
  if (!stream_) return;
  compress_segments(segments, 0, terms_.compression(), &compression_);
  const size_t last = last_segment_offset(segments);
  Withheld withheld{segments.substr(last), traffic_.bytes_sent + last, std::move(taken)};
  TENACE_CHECK(withheld_.emplace(conversation, std::move(withheld)).second);
  segments.resize(last);
  stream_->buffer_little();
  write(std::move(segments));
  // A stream says nothing of a short write that did not have to wait.
  if (!flush_alarm_) flush_alarm_ = services().alarms.make_alarm();
  flush_alarm_->start(0, [this] { settle(); });
}

void SocketSession::report_taken() {
  if (stream_->broken()) return;
  for (auto& [conversation, withheld] : withheld_) {
    if (withheld.taken && withheld.bytes_before + stream_->unsent_bytes() <= traffic_.bytes_sent)
      std::exchange(withheld.taken, {})();
  }
}

void SocketSession::send_rest(uint32_t conversation) {
  if (auto rest = withheld_.extract(conversation)) write(std::move(rest.mapped().last_segment));
}

bool SocketSession::may_start_calls() const {
  return stream_ && !farewell_ && stream_->unsent_bytes() < kMaxSessionBacklogBytes;
}

// The time of its arrival will do, and spares each call of a stream a look at the clock.
void SocketSession::on_call_started() {
  ++traffic_.calls;
  traffic_.last_call_wall_ms = last_data_wall_ms_;
}

bool SocketSession::in_use() const {
  return phase_ != Phase::kOpen ||
         !std::ranges::all_of(conversations_, [](const auto& entry) { return entry.second->disconnected(); });
}

bool SocketSession::in_mid_call() const {
  return reader_.partial_bytes() > 0 ||
         std::ranges::any_of(conversations_, [](const auto& entry) { return entry.second->joining(); });
}

bool SocketSession::any_connected() const {
  return std::ranges::any_of(conversations_, [](const auto& entry) { return entry.second->connected(); });
}

bool SocketSession::any_getting() const {
  return std::ranges::any_of(conversations_, [](const auto& entry) { return entry.second->getting(); });
}

bool SocketSession::any_call_under_way() const {
  return std::ranges::any_of(conversations_, [](const auto& entry) { return entry.second->busy(); });
}

void SocketSession::count_memory() {
  size_t bytes = stream_ ? stream_->unsent_bytes() : 0;
  for (const auto& [id, conversation] : conversations_) bytes += conversation->held_bytes();
  memory_.resize(bytes);
}

void SocketSession::settle() {
  if (!stream_ || receiving_) return;
  settled_ = true;
  end_rest();
  if (!withheld_.empty()) report_taken();
  count_memory();
  const size_t unsent = stream_->unsent_bytes();
  if (farewell_ && !any_call_under_way() && unsent == 0) return end(*farewell_);
  paused_ = unsent >= kMaxSessionBacklogBytes ||
            std::ranges::any_of(conversations_, [](const auto& entry) { return entry.second->backlogged(); });
  stream_->pause_reading(paused_);
}

void SocketSession::announce_quiesce() {
  if (!shared() || conversations_.empty()) return;
  std::string bytes;
  append_socket_action(bytes, {.kind = HeaderKind::kSocket, .flags = kWholeFlags},
                       {.conversation = conversations_.begin()->first, .action = SocketAction::kQuiesce});
  send(std::move(bytes));
}

void SocketSession::quiesce() {
  if (!std::exchange(quiescing_, true)) announce_quiesce();
  for (const auto& [id, conversation] : std::map(conversations_)) conversation->interrupt_waits();
}

void SocketSession::end_after_calls(Dismissal dismissal) {
  if (!stream_ || farewell_) return;
  farewell_ = std::move(dismissal);
  for (const auto& [id, conversation] : std::map(conversations_)) conversation->interrupt_waits();
  settle();
}

void SocketSession::end_conversation(uint32_t id, const Dismissal& dismissal) {
  // IBM's client cannot be told that the rest of a message will not come.
  if (conversations_.size() <= 1 || (withheld_.contains(id) && !proposal_.from_tenace()))
    return end(dismissal);
  withheld_.erase(id);
  // The others on the socket carry on. This one stays, to answer each later call with 2009.
  const auto found = conversations_.find(id);
  if (found == conversations_.end()) return;
  if (proposal_.from_tenace()) send(encode_dismissal(id, kErrorFlag, dismissal));
  found->second->break_off();
}

std::string SocketSession::encode_dismissal(uint32_t conversation, uint8_t flags,
                                            const Dismissal& dismissal) const {
  StatusData status{dismissal.code};
  if (proposal_.from_tenace()) {
    status.reason = dismissal.reason;
    status.text = dismissal.text;
  }
  SegmentHeader header = header_for(conversation);
  header.flags = flags;
  std::string bytes;
  append_status(bytes, header, status);
  return bytes;
}

void SocketSession::end(const Dismissal& dismissal) {
  if (!stream_) return;
  if (!dismissal.log_id.empty()) {
    mca::report_failure(services().engine, {proposal_.channel, peer_.remote.host}, dismissal.log_id);
    services().trouble.error(
        dismissal.log_id,
        fmt::format("{} {}: {}.", phase_ == Phase::kOpen ? "Ended" : "Refused", describe(), dismissal.text));
  }
  // A peer that is behind with reading would never get to it, and the replies before it would stay in memory.
  if (stream_->unsent_bytes() < kMaxSessionBacklogBytes) {
    const uint32_t first = conversations_.empty() ? 1 : conversations_.begin()->first;
    stream_->write(encode_dismissal(first, kErrorFlag | kCloseFlag, dismissal));
    stream_->finish();
  }
  close();
}

void SocketSession::close() {
  if (std::exchange(phase_, Phase::kEnded) == Phase::kEnded) return;
  stream_.reset();
  if (booking_) doors_.cancel_sweep(*std::exchange(booking_, {}));
  resting_since_.reset();
  for (const auto& [id, conversation] : std::exchange(conversations_, {})) conversation->abandon();
  withheld_.clear();
  count_memory();
  doors_.on_session_ended(place_);
}

}  // namespace tenace
