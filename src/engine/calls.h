#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "auth/principal.h"
#include "base/result.h"
#include "message/message.h"
#include "message/xa.h"

// The requests and replies of the engine's MQI calls. Options are the MQI's own bits.
namespace tenace {

using ConnectionId = uint64_t;  // Never 0, never reused.
using HandleId = int32_t;       // An MQHOBJ: positive, and unique within its connection.

struct Outcome {
  int32_t completion = MQCC_OK;
  Reason reason = MQRC_NONE;
  std::string text;

  Outcome() = default;
  Outcome(const Error& error) : completion(MQCC_FAILED), reason(error.reason), text(error.text) {}
  Outcome(const Status& status) : Outcome(status.ok() ? Outcome() : Outcome(status.error())) {}
  static Outcome warning(Reason reason) {
    Outcome outcome;
    outcome.completion = MQCC_WARNING;
    outcome.reason = reason;
    return outcome;
  }
  bool failed() const { return completion == MQCC_FAILED; }
};
using Done = std::function<void(Outcome)>;

struct ConnectRequest {
  Principal principal;
  std::string application;
  int32_t application_type = MQAT_UNIX;
  int32_t process_id = 0;
  std::string channel;  // Empty for a local connection.
  std::string address;
  // A part of the queue manager, such as a message channel. MAXHANDS and MAXUMSGS do not limit it, and a
  // quiesce does not wait for it.
  bool internal = false;
  // The engine ended this connection (STOP CONN) and backed its work out. The door closes its side.
  std::function<void()> on_ended;
  // Only for DISPLAY CONN.
  int32_t thread_id = 0;  // Of the thread that opened the socket.
  int32_t options = 0;
  std::string tag;

  // For the history: "payments at 10.0.0.5 on channel APP".
  std::string place() const {
    return application + (address.empty() ? " (local)" : " at " + address) +
           (channel.empty() ? "" : " on channel " + channel);
  }
};

struct OpenRequest {
  int32_t object_type = MQOT_Q;
  std::string name;
  std::string queue_manager;
  std::string dynamic_name = "AMQ.*";
  std::string alternate_user;
  std::string topic_string;
  std::string selection;
  int32_t options = 0;
  bool from_cluster = false;  // The message came by a cluster channel, so a local instance comes first.
  bool may_defer = false;     // See Resolving. The engine sets it.
};

struct OpenReply {
  Outcome outcome;
  HandleId handle = MQHO_UNUSABLE_HOBJ;
  std::string name;  // The new queue's name if a model was opened, else the name that was asked for.
  std::string resolved_queue;
  std::string resolved_queue_manager;
  int32_t resolved_type = MQOT_Q;
  std::string resolved_topic_string;
  bool remote = false;
  // For the wire protocol's open reply. No put may rely on them.
  int32_t default_persistence = 0;
  int32_t default_put_response = MQPRT_SYNC_RESPONSE;
  int32_t default_read_ahead = MQREADA_NO;
  int32_t property_control = MQPROP_COMPATIBILITY;
};

struct PutRequest {
  MQMD md = default_descriptor();
  int32_t options = 0;
  HandleId context = 0;  // For MQPMO_PASS_*_CONTEXT.
  SharedBytes body;
  // For a message whose persistence was decided by an earlier put: one that arrives by channel or is moved.
  // md.Persistence, DEFPSIST and the ReplyToQ resolution then play no part.
  std::optional<ResolvedPersistence> decided;
  // The caller said nothing, and its door chose MQPER_NOT_PERSISTENT for it, as IBM's REST API does.
  bool persistence_unstated = false;
  int32_t publication_level = 9;  // MQPMO.PubLevel.
  int64_t delay_ms = 0;           // How long after the put the message reaches its destination.
  // Whose message it is, if the queue manager passes on another's: reports and commands get that one's
  // rights.
  std::optional<Principal> originator;
  bool originator_needs_authority = false;  // Whether that one must be allowed to put here, as well.
  // The callback may run inside the call, if the put is over by then. For a caller with one call under way.
  bool may_answer_at_once = false;
  // A publication to many may go out in slices, and a cluster's repositories may be waited for. For a caller
  // that makes no call but abandon() until the answer.
  bool may_take_turns = false;
};

struct PutReply {
  Outcome outcome;
  MQMD md{};  // The caller's, with the output fields set. Persistence and Priority stay as they were passed.
  std::string resolved_queue;
  std::string resolved_queue_manager;
  bool remote = false;
  ResolvedPersistence persistence;
};
using PutDone = std::function<void(const PutReply&)>;

struct GetRequest {
  MQMD md = default_descriptor();  // Supplies the ids to match.
  int32_t options = 0;
  int32_t match_options = MQMO_MATCH_MSG_ID | MQMO_MATCH_CORREL_ID;
  int32_t wait_ms = 0;
  uint64_t token = 0;  // For MQMO_MATCH_MSG_TOKEN.
  size_t buffer_length = SIZE_MAX;
  // How many messages it may have. Each has a reply of its own, and only the first is waited for. With 0 it
  // succeeds, with no message, as soon as it finds one: it takes nothing and moves no cursor.
  uint32_t credit = 1;
  // If set, it is asked when a message is found. False ends the get as a credit of 0 would. After true, a
  // reply follows without a wait. It must not call the engine.
  std::function<bool()> may_take;
  // Outside syncpoint, a longer message stays hidden on its queue until Engine::release_held().
  size_t hold_above = SIZE_MAX;
  // If set, it gives the length to compare with the buffer: a door may strip properties, or add an MQMDE.
  std::function<size_t(const Message&)> visible_length;
  // If set, it is asked before a message of this size is read. Its error fails the get, and the message
  // stays.
  std::function<Status(size_t bytes)> make_room;
};

struct GetReply {
  Outcome outcome;
  // Set if one was taken or browsed, or was too long. The door cuts it to the buffer after 2079 or 2080.
  std::optional<Message> message;
  std::string resolved_queue;
  uint64_t token = 0;        // Unique among this queue manager's messages; never 0.
  size_t omitted_bytes = 0;  // Of a message in segments: what lies past both the buffer and message->body().
  bool more = false;         // Another reply to the same request follows.
  bool held = false;         // See GetRequest::hold_above.
};
using GetDone = std::function<void(const GetReply&)>;

// The fields of an MQSD.
struct SubscriptionFields {
  int32_t options = 0;
  std::string object_name;
  std::string topic_string;
  std::string name;
  std::string user_data;
  std::string selection;
  std::string correlation_id;  // 24 bytes, or empty.
  int32_t priority = MQPRI_PRIORITY_AS_PUBLISHED;
  std::string accounting_token;  // 32 bytes, or empty.
  std::string identity_data;
  int32_t expiry = MQEI_UNLIMITED;
  int32_t level = 1;
};

struct SubscribeRequest {
  SubscriptionFields fields;
  std::string alternate_user;
  HandleId destination = MQHO_NONE;  // An open queue, unless the subscription is managed.
  bool shared = false;               // Others that say so too may have it open at the same time, as in JMS.
  // A SUBID. If it is set, the call only opens that subscription's managed queue, for one more reader.
  std::string destination_of;
};

struct SubscribeReply {
  Outcome outcome;
  HandleId destination = MQHO_NONE;  // A new handle if the subscription is managed, else the caller's.
  HandleId subscription = MQHO_UNUSABLE_HOBJ;
  SubscriptionFields fields;  // As the subscription now has them, with the whole topic string.
  std::string subscription_id;
  std::string destination_queue;
};

struct RetainedReply {
  Outcome outcome;
  int32_t publications = 0;
};

// The selectors of an MQINQ or MQSET with their values: integers in order, and the text fields in order, each
// padded to its width.
struct Attributes {
  std::vector<int32_t> selectors;
  std::vector<int32_t> integers;
  std::string characters;
};

struct InquireReply {
  Outcome outcome;
  Attributes attributes;
};

// What an operator does with an XA branch.
enum class Resolution : uint8_t { kCommit, kBackOut, kForget };

// A change to what a message channel keeps in the log.
struct ChannelChange {
  std::string key;
  std::optional<std::string> value;  // None erases the key.
};

}  // namespace tenace
