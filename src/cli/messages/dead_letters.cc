#include "cli/messages/dead_letters.h"

#include <algorithm>

#include "base/reason.h"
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

Result<DeadLetterQueue> DeadLetterQueue::open(const std::string& queue_manager, std::string queue,
                                              bool to_change) {
  TENACE_ASSIGN(Client client, Client::connect({.queue_manager = queue_manager}));
  if (queue.empty()) {
    TENACE_ASSIGN(queue, inquire_dead_letter_queue(client));
  }
  TENACE_ASSIGN(const MQHOBJ handle, client.open(queue, MQOO_BROWSE | (to_change ? MQOO_INPUT_SHARED : 0)));
  return DeadLetterQueue(std::move(client), std::move(queue), handle);
}

Result<std::vector<DeadLetterEntry>> DeadLetterQueue::list() {
  std::vector<DeadLetterEntry> entries;
  while (true) {
    const Result<GetCall> got = get(MQGMO_BROWSE_NEXT | MQGMO_ACCEPT_TRUNCATED_MSG, sizeof(MQDLH));
    if (got.reason() == MQRC_NO_MSG_AVAILABLE) return entries;
    TENACE_TRY(got);
    const Result<UnwrappedDeadLetter> header = unwrap_dead_letter(got->md, got->data);
    entries.push_back({got->md, std::string(bytes_of(got->gmo.MsgToken)), got->length,
                       header.ok() ? std::optional(*header) : std::nullopt});
  }
}

Status DeadLetterQueue::retry(const DeadLetterEntry& entry, const std::string& other_queue) {
  Status moved = move(entry, other_queue);
  if (moved.ok()) return client_.commit();
  TENACE_TRY(client_.backout());
  return moved;
}

Status DeadLetterQueue::move(const DeadLetterEntry& entry, const std::string& other_queue) {
  TENACE_ASSIGN(const GetCall got, get(MQGMO_SYNCPOINT, entry.length, entry.token));
  TENACE_ASSIGN(const UnwrappedDeadLetter unwrapped, unwrap_dead_letter(got.md, got.data));
  const DeadLetter& letter = unwrapped.letter;
  Put1Call put;
  set_field(put.object.od.ObjectName, other_queue.empty() ? letter.queue : other_queue);
  set_field(put.object.od.ObjectQMgrName, other_queue.empty() ? letter.queue_manager : "");
  put.md = letter.md;
  put.pmo.Options = MQPMO_SYNCPOINT | MQPMO_SET_ALL_CONTEXT;
  put.data = letter.body;
  put.extras = CallExtras{.persistence = got.extras->persistence};
  return client_.call(put);
}

Status DeadLetterQueue::discard(const DeadLetterEntry& entry) {
  TENACE_TRY(get(MQGMO_SYNCPOINT | MQGMO_ACCEPT_TRUNCATED_MSG, 0, entry.token));
  return client_.commit();
}

Result<GetCall> DeadLetterQueue::get(int32_t options, int32_t length, const std::string& token) {
  GetCall call;
  call.handle = handle_;
  call.length = length;
  call.gmo.Version = MQGMO_VERSION_3;
  call.gmo.Options = options;
  call.gmo.MatchOptions = token.empty() ? MQMO_NONE : MQMO_MATCH_MSG_TOKEN;
  std::ranges::copy(token, call.gmo.MsgToken);
  TENACE_TRY(client_.call(call));
  return call;
}

}  // namespace tenace
