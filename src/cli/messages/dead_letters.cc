#include "cli/messages/dead_letters.h"

#include "base/byte_io.h"
#include "base/text.h"

namespace tenace {

Result<std::string> inquire_dead_letter_queue(Client& client) {
  OpenCall open;
  open.object.od.ObjectType = MQOT_Q_MGR;
  open.options = MQOO_INQUIRE;
  TENACE_TRY(client.call(open));
  InquireCall inquire;
  inquire.handle = open.handle;
  inquire.selectors = {MQCA_DEAD_LETTER_Q_NAME};
  inquire.character_room = MQ_Q_NAME_LENGTH;
  TENACE_TRY(client.call(inquire));
  TENACE_TRY(client.close(open.handle));
  std::string name(unpadded(inquire.characters));
  if (!name.empty()) return name;
  return Error{MQRC_UNKNOWN_OBJECT_NAME,
               client.queue_manager() +
                   " has no dead-letter queue. Set one with ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)"};
}

Result<DeadLetterQueue> DeadLetterQueue::open(const std::string& queue_manager, std::string queue) {
  TENACE_ASSIGN(Client client, Client::connect({.queue_manager = queue_manager}));
  if (queue.empty()) {
    TENACE_ASSIGN(queue, inquire_dead_letter_queue(client));
  }
  TENACE_ASSIGN(const MQHOBJ handle, client.open(queue, MQOO_BROWSE));
  return DeadLetterQueue(std::move(client), std::move(queue), handle);
}

Result<std::optional<DeadLetterEntry>> DeadLetterQueue::browse(bool first, int32_t wait_ms) {
  GetCall got;
  got.handle = handle_;
  got.length = sizeof(MQDLH);
  got.gmo.Version = MQGMO_VERSION_3;
  got.gmo.Options = (first ? MQGMO_BROWSE_FIRST : MQGMO_BROWSE_NEXT) | (wait_ms > 0 ? MQGMO_WAIT : 0) |
                    MQGMO_ACCEPT_TRUNCATED_MSG | MQGMO_FAIL_IF_QUIESCING;
  got.gmo.WaitInterval = wait_ms;
  got.gmo.MatchOptions = MQMO_NONE;
  const Status status = client_.call(got);
  if (status.reason() == MQRC_NO_MSG_AVAILABLE) return std::optional<DeadLetterEntry>();
  TENACE_TRY(status);
  const Result<UnwrappedDeadLetter> header = unwrap_dead_letter(got.md, got.data);
  return std::optional(DeadLetterEntry{got.md, ByteReader(bytes_of(got.gmo.MsgToken)).u64(), got.length,
                                       header.ok() ? std::optional(*header) : std::nullopt});
}

Result<std::vector<DeadLetterEntry>> DeadLetterQueue::list() {
  for (std::vector<DeadLetterEntry> entries;;) {
    TENACE_ASSIGN(std::optional<DeadLetterEntry> entry, browse(entries.empty()));
    if (!entry) return entries;
    entries.push_back(std::move(*entry));
  }
}

Status DeadLetterQueue::retry(const DeadLetterEntry& entry, const admin::Forwarding& to) {
  return ask(admin::kRetryDeadLetterVerb, {name_, std::to_string(entry.token), to.queue, to.queue_manager,
                                           to.keeps_header ? "1" : "", to.needs_sender_authority ? "1" : ""})
      .status();
}

Result<size_t> DeadLetterQueue::discard(std::span<const DeadLetterEntry> entries) {
  std::string tokens;
  for (const DeadLetterEntry& entry : entries)
    tokens += (tokens.empty() ? "" : ",") + std::to_string(entry.token);
  TENACE_ASSIGN(const std::string count, ask(admin::kDiscardDeadLettersVerb, {name_, tokens}));
  return static_cast<size_t>(parse_integer(count).value_or(0));
}

Result<std::string> DeadLetterQueue::ask(const char* verb, std::vector<std::string> args) {
  TENACE_ASSIGN(ControlAnswer answer, client_.control(verb, std::move(args)));
  if (answer.reason != MQRC_NONE) return Error{answer.reason, answer.text};
  return std::move(answer.text);
}

}  // namespace tenace
