#pragma once

#include <string>

#include "engine/queue/entry.h"
#include "message/parts.h"

namespace tenace::core {

// The data of a publication, which its copies share. It goes into the store when the first copy does.
struct SharedData {
  MessageRef in_log;
  MessageRef in_memory;  // For copies that are not in the log.
};

// A message on its way onto a queue. Its persistence is decided. Its body is `headers` and then `data`, so
// that each step on the way can add a header without a copy of the data.
struct Draft {
  MQMD md;
  ResolvedPersistence persistence;
  std::string headers;
  SharedBytes data;
  std::string put_by;  // See record_principal().

  SharedData* shared = nullptr;     // If other drafts of the same work have the same `data`.
  bool is_stream_copy = false;      // It is not streamed again.
  bool replaces_a_message = false;  // The same work removes one, so it may use the disk's reserve.
  bool is_indivisible = false;      // Whatever md.MsgFlags allows.

  static Draft of(const Message& message) {
    return {message.md(), message.persistence(), {}, message.body(), message.put_by()};
  }

  size_t size() const { return headers.size() + data.size(); }
  Content body() const { return LaidOut{format_of(md), headers, data}.joined(); }
  Message message() const { return {md, persistence, body().data, put_by}; }

  void set_body(LaidOut body) {
    set_format(md, body.format);
    headers = std::move(body.headers);
    data = std::move(body.data);
  }

  // `cap` is from expiry_cap().
  bool outlives(int32_t cap) const {
    return cap != MQEI_UNLIMITED && (md.Expiry == MQEI_UNLIMITED || md.Expiry > cap);
  }
};

}  // namespace tenace::core
