#include "server/node/link_frames.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/byte_io.h"
#include "base/text.h"

namespace tenace {
namespace {

constexpr std::string_view kHelloMagic = "TENACEHA";

Error link_error(const std::string& text) { return {MQRC_CONNECTION_BROKEN, printable(text)}; }

std::string listed_names(const std::vector<std::string>& names) {
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "" : ", ") + name;
  return list;
}

}  // namespace

void append_frame(std::string& out, FrameKind kind, std::string_view payload) {
  TENACE_CHECK(payload.size() <= kMaxFrameBytes);
  ByteWriter writer(out);
  writer.u32(static_cast<uint32_t>(payload.size()));
  writer.u8(static_cast<uint8_t>(kind));
  writer.bytes(payload);
}

Status FrameSplitter::feed(std::string_view bytes, const Sink& sink) {
  const auto gather = [&](size_t total) {
    const size_t count = std::min(total - std::min(total, partial_.size()), bytes.size());
    partial_.append(bytes.substr(0, count));
    bytes.remove_prefix(count);
    return partial_.size() >= total;
  };
  while (!bytes.empty()) {
    if ((!partial_.empty() || bytes.size() < kFrameHeaderBytes) && !gather(kFrameHeaderBytes)) break;
    ByteReader header(partial_.empty() ? bytes : partial_);
    const size_t length = header.u32();
    const auto kind = static_cast<FrameKind>(header.u8());
    if (length > limit_) return link_error("what it sent is not Tenace's replication protocol");

    std::string gathered;
    std::string_view frame = bytes.substr(0, kFrameHeaderBytes + length);
    if (partial_.empty() && frame.size() == kFrameHeaderBytes + length) {
      bytes.remove_prefix(frame.size());
    } else if (gather(kFrameHeaderBytes + length)) {
      gathered.swap(partial_);
      frame = gathered;
    } else {
      break;
    }
    if (!sink(kind, frame.substr(kFrameHeaderBytes))) break;
  }
  return {};
}

std::string encode_hello(const Hello& hello) {
  std::string bytes(kHelloMagic);
  ByteWriter writer(bytes);
  writer.u16(hello.oldest_version);
  writer.u16(hello.newest_version);
  writer.u64(hello.group_id);
  writer.counted(hello.queue_manager);
  writer.counted(hello.from);
  writer.counted(hello.to);
  writer.u8(static_cast<uint8_t>(hello.members.size()));
  for (const std::string& member : hello.members) writer.counted(member);
  return bytes;
}

Result<Hello> decode_hello(std::string_view payload) {
  ByteReader reader(payload);
  const bool marked = reader.bytes(kHelloMagic.size()) == kHelloMagic;
  Hello hello;
  hello.oldest_version = reader.u16();
  hello.newest_version = reader.u16();
  hello.group_id = reader.u64();
  hello.queue_manager = reader.counted();
  hello.from = reader.counted();
  hello.to = reader.counted();
  for (size_t count = reader.u8(); count > 0 && reader.ok(); --count)
    hello.members.emplace_back(reader.counted());
  if (!marked || !reader.ok()) return link_error("what it sent is not Tenace's replication protocol");
  return hello;
}

Status check_hello(const Hello& own, const Hello& other) {
  if (other.oldest_version > own.newest_version || own.oldest_version > other.newest_version) {
    return link_error(fmt::format(
        "{} and {} run versions of Tenace that are too far apart. Upgrade the older", own.from, other.from));
  }
  if (own.queue_manager != other.queue_manager) {
    return link_error(fmt::format("{} is an instance of {}, and {} of {}. Check ReplicationAddress in qm.ini",
                                  own.from, own.queue_manager, other.from, other.queue_manager));
  }
  if (own.members != other.members) {
    return link_error(
        fmt::format("the qm.ini of {} names the members {}, and that of {} names {}. Make them agree",
                    own.from, listed_names(own.members), other.from, listed_names(other.members)));
  }
  if (other.to != own.from || other.from != own.to) {
    return link_error(fmt::format("{} expected {}, and {} expected {}. Check ReplicationAddress in qm.ini",
                                  own.from, own.to, other.from, other.to));
  }
  if (own.group_id != 0 && other.group_id != 0 && own.group_id != other.group_id) {
    return link_error(
        fmt::format("{} holds the data of group {:016x}, and {} that of another group, {:016x}. If one is to "
                    "be discarded, "
                    "stop it and run there: tenace group rejoin {}",
                    own.from, own.group_id, other.from, other.group_id, own.queue_manager));
  }
  return {};
}

}  // namespace tenace
