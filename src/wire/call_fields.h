#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstring>
#include <string>
#include <vector>

#include "base/text.h"
#include "wire/calls.h"

// FieldWriter and FieldReader have the same members, so that one function template can state a layout for
// both encoding and decoding.
namespace tenace {

class FieldWriter {
 public:
  static constexpr bool kReads = false;

  FieldWriter(std::string& out, ByteOrder order) : out_(out, order), start_(out.size()) {}

  void integer(int32_t value) { out_.i32(value); }
  // Fields that follow one another. An int32_t is in the call's byte order, and any other travels as it is.
  template <typename... Fields>
  void fields(const Fields&... each) {
    std::array<char, (sizeof(Fields) + ...)> packed;
    char* end = packed.data();
    ((pack(end, each), end += sizeof each), ...);
    out_.bytes(bytes_of(packed));
  }
  void identifier(std::string_view id, Reason /*if_wrong*/) { out_.bytes(id); }
  void unused(size_t count) { out_.zeros(count); }
  void name(const std::string& text, size_t width) { out_.padded(text, width); }
  // Exactly `width` bytes: cut, or padded with zeros.
  void bytes(std::string_view value, size_t width) {
    out_.bytes(value.substr(0, width));
    if (value.size() < width) out_.zeros(width - value.size());
  }
  void data(const SharedBytes& value, size_t /*length*/) { out_.bytes(value.view()); }
  void counted(const std::string& text) { out_.counted(text); }
  void integers(const std::vector<int32_t>& values, size_t /*count*/) {
    for (const int32_t value : values) out_.i32(value);
  }
  void descriptor(const MQMD& md) { write_descriptor(out_, md, md.Version); }
  void align() { out_.zeros((4 - position() % 4) % 4); }
  // What we write is ours: only reading has anything to refuse.
  bool require(bool /*condition*/, Reason /*otherwise*/) { return true; }
  size_t position() const { return out_.size() - start_; }

 private:
  template <typename Field>
  void pack(char* at, const Field& field) const {
    std::memcpy(at, &field, sizeof field);
    if constexpr (std::same_as<Field, int32_t>) {
      if (out_.order() == ByteOrder::kBig) std::reverse(at, at + sizeof field);
    }
  }

  ByteWriter out_;
  size_t start_;
};

class FieldReader {
 public:
  static constexpr bool kReads = true;

  FieldReader(const SharedBytes& payload, ByteOrder order) : payload_(payload), in_(payload.view(), order) {}

  void integer(int32_t& value) { value = in_.i32(); }
  template <typename... Fields>
  void fields(Fields&... each) {
    (unpack(each), ...);
  }
  void identifier(std::string_view id, Reason if_wrong) { require(in_.bytes(id.size()) == id, if_wrong); }
  void unused(size_t count) { in_.skip(count); }
  void name(std::string& text, size_t width) { text = in_.padded(width); }
  void bytes(std::string& value, size_t width) { value = in_.bytes(width); }
  void data(SharedBytes& value, size_t length) {
    value = payload_.slice(in_.position(), length);
    in_.skip(length);
  }
  void counted(std::string& text) { text = in_.counted(); }
  void integers(std::vector<int32_t>& values, size_t count) {
    values.resize(count);
    for (int32_t& value : values) value = in_.i32();
  }
  void descriptor(MQMD& md) { require(read_descriptor(in_, md).ok(), MQRC_MD_ERROR); }
  void align() { in_.skip(std::min(in_.remaining(), (4 - in_.position() % 4) % 4)); }
  bool require(bool condition, Reason otherwise) {
    if (!condition && fault_ == MQRC_NONE) fault_ = otherwise;
    return condition;
  }
  size_t position() const { return in_.position(); }

  size_t remaining() const { return in_.remaining(); }
  bool next_is(std::string_view id) const { return payload_.view().substr(position()).starts_with(id); }
  Status status() const {
    if (fault_ != MQRC_NONE) return Error{fault_, "a structure in the call is malformed"};
    if (!in_.ok()) return Error{MQRC_DATA_LENGTH_ERROR, "the call is cut short"};
    return {};
  }

 private:
  void unpack(int32_t& field) { integer(field); }
  template <typename Field>
  void unpack(Field& field) {
    in_.copy_to(&field, sizeof field);
  }

  const SharedBytes& payload_;
  ByteReader in_;
  Reason fault_ = MQRC_NONE;
};

}  // namespace tenace
