#pragma once

#include "message/xa.h"
#include "wire/calls.h"

// The XA verbs as they cross a connection. Each has a segment type of its own.
namespace tenace {

inline bool is_xa(SegmentType type) { return type >= SegmentType::kFirstXa && type <= SegmentType::kLastXa; }
inline SegmentType segment_type_of(xa::Verb verb) {
  return static_cast<SegmentType>(static_cast<uint8_t>(SegmentType::kFirstXa) + static_cast<uint8_t>(verb));
}

struct XaCall {
  xa::Request request;
  int32_t manager_id = 0;     // The caller's rmid, which is only echoed.
  std::string queue_manager;  // For open and close.
};

std::string encode_xa_request(const XaCall& call, ByteOrder order);
// Requires is_xa(type). Fails only if the payload is cut short.
Result<XaCall> decode_xa_request(SegmentType type, const SharedBytes& payload, ByteOrder order);

std::string encode_xa_reply(const XaCall& call, const xa::Reply& reply, ByteOrder order);
Result<xa::Reply> decode_xa_reply(xa::Verb verb, const SharedBytes& payload, ByteOrder order);

}  // namespace tenace
