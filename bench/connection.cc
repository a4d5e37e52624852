#include "connection.h"

#include <algorithm>

#include "base/reason.h"
#include "base/text.h"
#include "support.h"

namespace tenace::bench {
namespace {

void check(const char* call, MQLONG reason, MQLONG expected = MQRC_NONE) {
  if (reason != expected) require(false, std::string(call) + " ended with " + describe_reason(reason));
}

void point_at(MQCHARV& field, std::string_view text) {
  field.VSPtr = const_cast<char*>(text.data());
  field.VSLength = static_cast<MQLONG>(text.size());
}

}  // namespace

Connection::Connection(std::string_view queue_manager) {
  MQLONG completion = 0, reason = 0;
  MQCHAR48 name;
  set_field(name, queue_manager);
  MQCNO options = {MQCNO_DEFAULT};
  options.Options = MQCNO_HANDLE_SHARE_BLOCK;
  MQCONNX(name, &options, &handle_, &completion, &reason);
  check("MQCONNX", reason);
}

Connection::~Connection() {
  MQLONG completion = 0, reason = 0;
  MQDISC(&handle_, &completion, &reason);
  check("MQDISC", reason);
}

MQHOBJ Connection::open(std::string_view queue, MQLONG options, std::string_view selector) {
  MQOD descriptor = {MQOD_DEFAULT};
  set_field(descriptor.ObjectName, queue);
  point_at(descriptor.SelectionString, selector);
  return open(descriptor, options);
}

MQHOBJ Connection::open_topic(std::string_view topic_string) {
  MQOD descriptor = {MQOD_DEFAULT};
  descriptor.ObjectType = MQOT_TOPIC;
  point_at(descriptor.ObjectString, topic_string);
  return open(descriptor, MQOO_OUTPUT);
}

MQHOBJ Connection::open(MQOD& descriptor, MQLONG options) {
  MQLONG completion = 0, reason = 0;
  descriptor.Version = MQOD_VERSION_4;
  MQHOBJ handle = 0;
  MQOPEN(handle_, &descriptor, options, &handle, &completion, &reason);
  check("MQOPEN", reason);
  return handle;
}

Connection::Subscription Connection::subscribe(std::string_view topic_string, MQHOBJ queue,
                                               std::string_view name) {
  MQSD descriptor = {MQSD_DEFAULT};
  descriptor.Options = MQSO_CREATE | (queue == MQHO_NONE ? MQSO_MANAGED : 0);
  point_at(descriptor.ObjectString, topic_string);
  if (!name.empty()) descriptor.Options |= MQSO_DURABLE | MQSO_RESUME;
  point_at(descriptor.SubName, name);
  Subscription made{.queue = queue};
  MQLONG completion = 0, reason = 0;
  MQSUB(handle_, &descriptor, &made.queue, &made.handle, &completion, &reason);
  check("MQSUB", reason);
  return made;
}

void Connection::close(MQHOBJ handle) {
  MQLONG completion = 0, reason = 0;
  MQCLOSE(handle_, &handle, MQCO_NONE, &completion, &reason);
  check("MQCLOSE", reason);
}

MQLONG Connection::depth(MQHOBJ queue) {
  MQLONG selector = MQIA_CURRENT_Q_DEPTH, depth = 0, completion = 0, reason = 0;
  MQINQ(handle_, queue, 1, &selector, 1, &depth, 0, nullptr, &completion, &reason);
  check("MQINQ", reason);
  return depth;
}

void Connection::put(MQHOBJ queue, MQMD& md, MQLONG options, std::string_view body, MQLONG expected) {
  MQPMO pmo = {MQPMO_DEFAULT};
  pmo.Options = options;
  MQLONG completion = 0, reason = 0;
  do {
    MQPUT(handle_, queue, &md, &pmo, static_cast<MQLONG>(body.size()), const_cast<char*>(body.data()),
          &completion, &reason);
  } while (reason == MQRC_CALL_INTERRUPTED);  // Only a client that reconnects gets this, at a failover.
  check("MQPUT", reason, expected);
}

std::optional<std::string_view> Connection::get(MQHOBJ queue, MQMD& md, MQLONG options, MQLONG wait_ms,
                                                size_t max_size, MQLONG expected) {
  MQGMO gmo = {MQGMO_DEFAULT};
  gmo.Version = MQGMO_VERSION_3;
  gmo.Options = options | (wait_ms > 0 ? MQGMO_WAIT : 0);
  gmo.WaitInterval = wait_ms;
  buffer_.resize(max_size);
  MQLONG length = 0, completion = 0, reason = 0;
  MQGET(handle_, queue, &md, &gmo, static_cast<MQLONG>(max_size), buffer_.data(), &length, &completion,
        &reason);
  if (reason == MQRC_NO_MSG_AVAILABLE) return std::nullopt;
  check("MQGET", reason, expected);
  std::ranges::copy(gmo.MsgToken, last_token_.begin());
  return std::string_view(buffer_).substr(0, length);
}

bool Connection::browse(MQHOBJ queue, const Token& token) {
  MQMD md = {MQMD_DEFAULT};
  MQGMO gmo = {MQGMO_DEFAULT};
  gmo.Version = MQGMO_VERSION_3;
  gmo.Options = MQGMO_BROWSE_FIRST | MQGMO_ACCEPT_TRUNCATED_MSG;
  gmo.MatchOptions = MQMO_MATCH_MSG_TOKEN;
  std::ranges::copy(token, gmo.MsgToken);
  MQLONG length = 0, completion = 0, reason = 0;
  MQGET(handle_, queue, &md, &gmo, 0, nullptr, &length, &completion, &reason);
  return completion != MQCC_FAILED;
}

void Connection::commit() {
  MQLONG completion = 0, reason = 0;
  MQCMIT(handle_, &completion, &reason);
  check("MQCMIT", reason);
}

void Connection::back_out() {
  MQLONG completion = 0, reason = 0;
  MQBACK(handle_, &completion, &reason);
  check("MQBACK", reason);
}

}  // namespace tenace::bench
