#include "connection.h"

#include "base/reason.h"
#include "base/text.h"
#include "support.h"

namespace tenace::bench {
namespace {

void check(const char* call, MQLONG reason) {
  if (reason != MQRC_NONE) require(false, std::string(call) + " ended with " + describe_reason(reason));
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

MQHOBJ Connection::open(std::string_view queue, MQLONG options) {
  MQLONG completion = 0, reason = 0;
  MQOD descriptor = {MQOD_DEFAULT};
  set_field(descriptor.ObjectName, queue);
  MQHOBJ handle = 0;
  MQOPEN(handle_, &descriptor, options, &handle, &completion, &reason);
  check("MQOPEN", reason);
  return handle;
}

void Connection::put(MQHOBJ queue, MQMD& md, MQLONG options, std::string_view body) {
  MQPMO pmo = {MQPMO_DEFAULT};
  pmo.Options = options;
  MQLONG completion = 0, reason = 0;
  do {
    MQPUT(handle_, queue, &md, &pmo, static_cast<MQLONG>(body.size()), const_cast<char*>(body.data()),
          &completion, &reason);
  } while (reason == MQRC_CALL_INTERRUPTED);  // Only a client that reconnects gets this, at a failover.
  check("MQPUT", reason);
}

std::optional<std::string_view> Connection::get(MQHOBJ queue, MQMD& md, MQLONG options, MQLONG wait_ms,
                                                size_t max_size) {
  MQGMO gmo = {MQGMO_DEFAULT};
  gmo.Options = options | (wait_ms > 0 ? MQGMO_WAIT : 0);
  gmo.WaitInterval = wait_ms;
  buffer_.resize(max_size);
  MQLONG length = 0, completion = 0, reason = 0;
  MQGET(handle_, queue, &md, &gmo, static_cast<MQLONG>(max_size), buffer_.data(), &length, &completion,
        &reason);
  if (reason == MQRC_NO_MSG_AVAILABLE) return std::nullopt;
  check("MQGET", reason);
  return std::string_view(buffer_).substr(0, length);
}

void Connection::commit() {
  MQLONG completion = 0, reason = 0;
  MQCMIT(handle_, &completion, &reason);
  check("MQCMIT", reason);
}

}  // namespace tenace::bench
