#include "engine/events/delayed_message.h"

#include "base/byte_io.h"
#include "base/text.h"

namespace tenace::core {
namespace {

constexpr std::string_view kDelayFormat = "TNDELAY ";

std::optional<int64_t> time_in_stamp(std::string_view correlation_id) {
  ByteReader in(correlation_id);
  if (in.bytes(kDelayFormat.size()) != kDelayFormat) return std::nullopt;
  return static_cast<int64_t>(in.u64());
}

}  // namespace

Draft DelayedMessage::wrap(int64_t due_wall_ms) const {
  Draft outer{default_descriptor(), draft.persistence, {}, draft.data, draft.put_by};
  ByteWriter out(outer.headers);
  for (const std::string* name : {&queue, &queue_manager, &topic_string}) out.counted(*name);
  out.i32(put_options);
  out.i32(publication_level);
  out.u64(sent_wall_ms);
  write_descriptor(out, draft.md, MQMD_VERSION_2);
  out.bytes(draft.headers);

  MQMD& md = outer.md;
  std::string stamp(kDelayFormat);
  ByteWriter(stamp).u64(due_wall_ms);
  stamp.copy(reinterpret_cast<char*>(md.CorrelId), sizeof md.CorrelId);
  set_id(md.MsgId, to_id(draft.md.MsgId));
  set_field(md.Format, kDelayFormat);
  md.CodedCharSetId = draft.md.CodedCharSetId;
  md.Priority = 0;
  set_field(md.ReplyToQ, queue);
  set_field(md.ReplyToQMgr, queue_manager);
  set_field(md.UserIdentifier, field_text(draft.md.UserIdentifier));
  set_field(md.ApplIdentityData, "due " + format_utc(due_wall_ms, "%Y-%m-%dT%H:%M:%SZ"));
  md.PutApplType = draft.md.PutApplType;
  set_field(md.PutApplName, field_text(draft.md.PutApplName));
  stamp_time(md.PutDate, md.PutTime, sent_wall_ms);
  return outer;
}

std::optional<DelayedMessage> DelayedMessage::unwrap(const Message& message) {
  DelayedMessage delayed{.draft = Draft::of(message)};
  ByteReader in(message.body().view());
  for (std::string* name : {&delayed.queue, &delayed.queue_manager, &delayed.topic_string})
    *name = in.counted();
  delayed.put_options = in.i32();
  delayed.publication_level = in.i32();
  delayed.sent_wall_ms = static_cast<int64_t>(in.u64());
  if (bytes_of(message.md().Format) != kDelayFormat || !read_descriptor(in, delayed.draft.md).ok() ||
      !in.ok())
    return std::nullopt;
  delayed.draft.data = message.body().slice(in.position());
  return delayed;
}

std::optional<int64_t> DelayedMessage::due_wall_ms(const Entry& entry) {
  return time_in_stamp(bytes_of(entry.correlation_id));
}

std::optional<DelayLabel> DelayLabel::read(const MQMD& md, std::string_view body) {
  const std::optional<int64_t> due_ms = time_in_stamp(bytes_of(md.CorrelId));
  DelayLabel label{.due_wall_ms = due_ms.value_or(0)};
  ByteReader in(body);
  for (std::string* name : {&label.queue, &label.queue_manager, &label.topic_string}) *name = in.counted();
  return due_ms && in.ok() ? std::optional(std::move(label)) : std::nullopt;
}

std::string DelayLabel::destination() const {
  if (!topic_string.empty()) return "topic " + quote_mqsc(topic_string);
  return queue_manager.empty() ? queue : queue + "@" + queue_manager;
}

Json DelayLabel::to_json() const {
  return Json::object(
      {{"due_ms", due_wall_ms}, {"queue", queue}, {"qmgr", queue_manager}, {"topic", topic_string}});
}

}  // namespace tenace::core
