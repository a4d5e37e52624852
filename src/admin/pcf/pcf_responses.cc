#include <algorithm>

#include "admin/pcf/pcf_syntax.h"

namespace tenace::admin {
namespace {

PcfParameter as_pcf(const Attribute& attribute, int32_t number) {
  return PcfParameter::integer(attribute.selector, number);
}

PcfParameter as_pcf(const Attribute& attribute, const std::string& text) {
  if (attribute.type == ValueType::kBytes) return {MQCFT_BYTE_STRING, attribute.selector, {}, {text}};
  return PcfParameter::text(attribute.selector, text, attribute.unpadded ? 0 : attribute.width());
}

PcfParameter as_pcf(const Attribute& attribute, const std::vector<int32_t>& numbers) {
  return {MQCFT_INTEGER_LIST, attribute.selector, {numbers.begin(), numbers.end()}};
}

PcfParameter as_pcf(const Attribute& attribute, const std::vector<std::string>& texts) {
  // A channel's exits come as a list only when there are several.
  const bool is_exit = (attribute.kinds & ~kinds::kChannels) == 0;
  if (is_exit && texts.size() <= 1) return as_pcf(attribute, texts.empty() ? std::string() : texts.front());
  PcfParameter list{MQCFT_STRING_LIST, attribute.selector};
  for (const std::string& text : texts) list.strings.push_back(as_pcf(attribute, text).strings.front());
  return list;
}

SharedBytes encode_response(int32_t command, size_t sequence, bool last, Reason reason,
                            std::vector<PcfParameter> parameters) {
  return SharedBytes(encode_pcf({.type = MQCFT_RESPONSE,
                                 .command = command,
                                 .sequence = static_cast<int32_t>(sequence),
                                 .control = last ? MQCFC_LAST : MQCFC_NOT_LAST,
                                 .completion = reason == MQRC_NONE ? MQCC_OK : MQCC_FAILED,
                                 .reason = reason,
                                 .parameters = std::move(parameters)}));
}

void add_response(PcfResponses& responses, bool last, std::vector<PcfParameter> parameters) {
  responses.messages.push_back(encode_response(responses.command, responses.messages.size() + 1, last,
                                               responses.reason, std::move(parameters)));
}

// Up to the next message that heads a record; failing that, the last whole line or character that fits.
size_t escape_piece_length(std::string_view output, Reason reason) {
  const std::string_view window = output.substr(0, kMaxEscapeTextBytes);
  const size_t heading = reason == MQRC_NONE ? window.find("\nAMQ") : std::string_view::npos;
  if (heading != std::string_view::npos) return heading + 1;
  if (window.size() == output.size()) return window.size();
  if (const size_t line_end = window.rfind('\n'); line_end != std::string_view::npos) return line_end + 1;
  size_t length = window.size();
  while (length > 1 && (static_cast<unsigned char>(output[length]) & 0xC0) == 0x80) --length;
  return length;
}

}  // namespace

std::vector<PcfParameter> pcf_parameters(const Record& record) {
  std::vector<PcfParameter> parameters;
  for (const Parameter& field : record) {
    if (field.attribute->selector < 0) continue;
    parameters.push_back(
        std::visit([&](const auto& held) { return as_pcf(*field.attribute, held); }, field.value));
  }
  return parameters;
}

PcfResponses pcf_responses(int32_t command, const Reply& reply) {
  PcfResponses responses{command, reply.reason};
  for (const Record& record : reply.records)
    add_response(responses, &record == &reply.records.back(), pcf_parameters(record));
  if (reply.records.empty()) add_response(responses, true, {});
  return responses;
}

SharedBytes ending_response(int32_t command, size_t sequence, Reason reason) {
  return encode_response(command, sequence, true, reason, {});
}

PcfResponses escape_responses(Reason reason, std::string_view output) {
  PcfResponses responses{MQCMD_ESCAPE, reason};
  do {
    const size_t length = escape_piece_length(output, reason);
    add_response(responses, length == output.size(),
                 escape_request(std::string(output.substr(0, length))).parameters);
    output.remove_prefix(length);
  } while (!output.empty());
  return responses;
}

}  // namespace tenace::admin
