#include "message/message.h"

namespace tenace {
namespace {

constexpr uint8_t kMessageFormat = 1;

}  // namespace

Message::Message(const MQMD& md, ResolvedPersistence persistence, SharedBytes body, std::string put_by)
    : md_(md), persistence_(std::move(persistence)), body_(std::move(body)), put_by_(std::move(put_by)) {
  md_.Version = MQMD_VERSION_2;
  md_.Persistence = static_cast<MQLONG>(persistence_.value);
}

SharedBytes Message::encode(const MQMD& md, const ResolvedPersistence& persistence, std::string_view put_by,
                            std::string_view headers, std::string_view data) {
  const uint8_t start[] = {kMessageFormat, static_cast<uint8_t>(persistence.decider)};
  const auto name_bytes = static_cast<uint32_t>(persistence.name.size());
  const auto put_by_bytes = static_cast<uint32_t>(put_by.size());
  MQMD stored = md;
  stored.Version = needs_version_2(md) ? MQMD_VERSION_2 : MQMD_VERSION_1;
  stored.Persistence = static_cast<MQLONG>(persistence.value);
  return SharedBytes::joined({bytes_of(start), bytes_of(name_bytes), persistence.name, bytes_of(put_by_bytes),
                              put_by, bytes_of(stored).substr(0, descriptor_length(stored.Version)), headers,
                              data});
}

Result<Message> Message::decode(const SharedBytes& bytes) {
  Result<Message> message = Message();
  if (const Status read = message->read(bytes); !read.ok()) message = read.error();
  return message;
}

Status Message::read(const SharedBytes& bytes) {
  ByteReader in(bytes.view());
  const uint8_t format = in.u8();
  const uint8_t decider = in.u8();
  persistence_.name = in.counted();
  put_by_ = in.counted();
  TENACE_TRY(read_descriptor(in, md_));
  const bool is_resolved = md_.Persistence == MQPER_PERSISTENT || md_.Persistence == MQPER_NOT_PERSISTENT;
  if (format != kMessageFormat || decider > static_cast<uint8_t>(kLastDecider) || !is_resolved) {
    return Error{MQRC_MD_ERROR, "the stored message has a form that this release does not know"};
  }
  md_.Version = MQMD_VERSION_2;
  persistence_.value = static_cast<Persistence>(md_.Persistence);
  persistence_.decider = static_cast<Decider>(decider);
  body_ = bytes.slice(in.position());
  return {};
}

}  // namespace tenace
