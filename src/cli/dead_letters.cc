#include "cli/dead_letters.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/reason.h"
#include "base/text.h"

namespace tenace {
namespace {

constexpr std::pair<Reason, std::string_view> kDeadLetterReasons[] = {
    {MQFB_XMIT_Q_MSG_ERROR, "it lay on a transmission queue without a valid MQXQH"},
    {MQRC_ALIAS_BASE_Q_TYPE_ERROR, "the alias leads to another alias or to a model queue"},
    {MQRC_MSG_TOO_BIG_FOR_Q, "it is longer than the queue's MAXMSGL"},
    {MQRC_MSG_TOO_BIG_FOR_Q_MGR, "it is longer than the queue manager's MAXMSGL"},
    {MQRC_NOT_AUTHORIZED, "the channel's user is not authorized to put to the queue"},
    {MQRC_PERSISTENCE_ERROR, "it is not persistent, and the queue has REQPSIST(PERSISTENT)"},
    {MQRC_PERSISTENT_NOT_ALLOWED, "it is persistent, and the queue is temporary"},
    {MQRC_PUT_INHIBITED, "the queue has PUT(DISABLED)"},
    {MQRC_Q_DELETED, "the queue was deleted"},
    {MQRC_Q_FULL, "the queue was full"},
    {MQRC_Q_SPACE_NOT_AVAILABLE, "the disk was full"},
    {MQRC_Q_TYPE_ERROR, "the queue is of a type that holds no messages"},
    {MQRC_UNKNOWN_ALIAS_BASE_Q, "the target of the alias does not exist"},
    {MQRC_UNKNOWN_OBJECT_NAME, "the queue does not exist"},
    {MQRC_UNKNOWN_REMOTE_Q_MGR, "no route leads to its queue manager"},
    {MQRC_UNKNOWN_XMIT_Q, "the transmission queue does not exist"},
    {MQRC_UNKNOWN_DEF_XMIT_Q, "the default transmission queue does not exist"},
    {MQRC_XMIT_Q_USAGE_ERROR, "the transmission queue lacks USAGE(XMITQ)"},
    {MQRC_MSG_TOO_BIG_FOR_CHANNEL, "it is longer than the channel's MAXMSGL"},
    {MQRC_BACKOUT_THRESHOLD_REACHED, "it was backed out more often than BOTHRESH allows"},
};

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
  const std::string name(unpadded(inquire.characters));
  if (!name.empty()) return name;
  return Error{
      MQRC_UNKNOWN_OBJECT_NAME,
      fmt::format("{} has no dead-letter queue. Name a queue with --queue, or set one with ALTER QMGR "
                  "DEADQ(SYSTEM.DEAD.LETTER.QUEUE)",
                  client.queue_manager())};
}

}  // namespace

std::string explain_dead_letter(Reason reason) {
  const auto* known =
      std::ranges::find(kDeadLetterReasons, reason, &std::pair<Reason, std::string_view>::first);
  if (known != std::end(kDeadLetterReasons)) return std::string(known->second);
  return reason_name(reason).empty() ? "an application gave this reason" : "its put failed with this reason";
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
  const Status moved = move(entry, other_queue);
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
