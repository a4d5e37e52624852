#include "cli/messages/message_support.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/reason.h"
#include "base/text.h"
#include "cli/support/output.h"
#include "message/charset.h"
#include "message/header_chain.h"

namespace tenace {

void QueueArguments::declare(Arguments& arguments) {
  arguments.positional("QMGR", queue_manager, "The queue manager").required();
  arguments.positional("QUEUE", queue, "The queue").required();
  arguments.flag("--json", json, "Print JSON");
}

Result<Client> QueueArguments::connect(const Arguments& arguments) const {
  return Client::connect({.queue_manager = queue_manager, .application = arguments.program()});
}

int message_command_exit(const Arguments& arguments, const Status& status) {
  if (status.ok()) return 0;
  const Error& error = status.error();
  // Trouble with the command's own files is no MQI failure.
  const std::string reason =
      error.reason == MQRC_BUFFER_ERROR ? "" : "reason " + describe_reason(error.reason);
  print_error(arguments.program() + ": " + error.text + (error.text.empty() || reason.empty() ? "" : "; ") +
              reason);
  return 1;
}

Status parse_message_id(const std::string& flag, const std::string& digits, MQBYTE24& id) {
  const auto bytes = from_hex(digits);
  if (!bytes || bytes->size() > sizeof id)
    return Error{MQRC_MD_ERROR, flag + " takes up to 24 pairs of hexadecimal digits"};
  std::ranges::copy(*bytes, id);
  return {};
}

std::string persistence_word(const ResolvedPersistence& persistence) {
  return persistence.persistent() ? "persistent" : "non-persistent";
}

void add_persistence(Json& object, const ResolvedPersistence& persistence) {
  object.set("persistent", persistence.persistent()).set("persistenceSource", describe_source(persistence));
}

std::string put_time_of(const MQMD& md) {
  const std::string_view date = field_text(md.PutDate), time = field_text(md.PutTime);
  if (date.size() != sizeof md.PutDate || time.size() != sizeof md.PutTime) return "";
  return fmt::format("{}-{}-{}T{}:{}:{}.{}Z", date.substr(0, 4), date.substr(4, 2), date.substr(6),
                     time.substr(0, 2), time.substr(2, 2), time.substr(4, 2), time.substr(6));
}

std::optional<std::string> readable_text(const GetCall& got) {
  DataFormat format = format_of(got.md);
  std::string_view data = got.data.view();
  while (const auto header = first_header(format, data)) {
    data.remove_prefix(header->length);
    format = header->next;
  }
  if (format.name == unpadded(MQFMT_STRING) && format.ccsid != kUtf8Ccsid) {
    if (auto text = convert_text(data, {format.ccsid, format.encoding}, {}); text.ok())
      return std::move(*text);
  }
  if (!is_utf8(data) || data.find('\0') != std::string_view::npos) return std::nullopt;
  return std::string(data);
}

void drop_cut_character(GetCall& got) {
  constexpr size_t kLongestCharacterBytes = 4;
  if (got.reason != MQRC_TRUNCATED_MSG_ACCEPTED) return;
  const SharedBytes whole = got.data;
  for (size_t cut = 0; cut < std::min(kLongestCharacterBytes, whole.size()); ++cut) {
    got.data = whole.slice(0, whole.size() - cut);
    if (readable_text(got)) return;
  }
  got.data = whole;
}

std::string message_preview(GetCall got) {
  constexpr size_t kPreviewBytes = 40;
  drop_cut_character(got);
  std::optional<std::string> text = readable_text(got);
  if (!text)
    return "0x" + to_hex(got.data.view().substr(0, kPreviewBytes / 2)) +
           (got.data.size() > kPreviewBytes / 2 ? "..." : "");
  if (text->ends_with('\n')) text->pop_back();
  if (text->size() <= kPreviewBytes) return *text;
  text->resize(kPreviewBytes);
  while (!is_utf8(*text)) text->pop_back();
  return *text + "...";
}

Json message_json(const GetCall& got) {
  const MQMD& md = got.md;
  Json object = Json::object(
      {{"messageId", to_hex(bytes_of(md.MsgId))}, {"correlationId", to_hex(bytes_of(md.CorrelId))}});
  if (got.extras && got.extras->persistence) {
    add_persistence(object, *got.extras->persistence);
    object.set("putBy", got.extras->put_by);
  }
  object.set("priority", md.Priority).set("expiry", md.Expiry).set("backoutCount", md.BackoutCount);
  object.set("type", md.MsgType).set("format", field_text(md.Format));
  object.set("ccsid", md.CodedCharSetId).set("encoding", md.Encoding);
  object.set("replyToQueue", field_text(md.ReplyToQ)).set("replyToQueueManager", field_text(md.ReplyToQMgr));
  object.set("user", field_text(md.UserIdentifier)).set("application", field_text(md.PutApplName));
  object.set("putTime", put_time_of(md)).set("length", got.length);
  const std::optional<std::string> text = readable_text(got);
  if (text) object.set("text", *text);
  // Nothing of a message is left out: if the text is not all of it, byte for byte, the bytes are there too.
  if (text != got.data.view()) object.set("hex", to_hex(got.data.view()));
  return object;
}

std::string JsonSequence::item(const Json& object) {
  if (!as_array_) return object.dump() + "\n";
  return (std::exchange(empty_, false) ? "[\n" : ",\n") + object.dump();
}

std::string JsonSequence::end() const {
  if (!as_array_) return "";
  return empty_ ? "[]\n" : "\n]\n";
}

}  // namespace tenace
