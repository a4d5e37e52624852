#include "catalog/object.h"

#include <algorithm>

#include "base/byte_io.h"
#include "base/clock.h"
#include "catalog/attributes.h"

namespace tenace {
namespace {

constexpr uint8_t kObjectFormat = 1;

void write_stored(ByteWriter& out, int32_t number) { out.i32(number); }
void write_stored(ByteWriter& out, const std::string& text) { out.counted(text); }

template <typename T>
void write_stored(ByteWriter& out, const std::vector<T>& items) {
  out.u32(static_cast<uint32_t>(items.size()));
  for (const T& item : items) write_stored(out, item);
}

void read_stored(ByteReader& in, int32_t& number) { number = in.i32(); }
void read_stored(ByteReader& in, std::string& text) { text = in.counted(); }

template <typename T>
void read_stored(ByteReader& in, std::vector<T>& items) {
  for (uint32_t left = in.u32(); left > 0 && in.ok(); --left) read_stored(in, items.emplace_back());
}

std::optional<Value> read_tagged(ByteReader& in) {
  static const Value kEmpty[] = {0, std::string(), std::vector<int32_t>(), std::vector<std::string>()};
  const uint8_t tag = in.u8();
  if (tag >= std::size(kEmpty)) return std::nullopt;
  Value value = kEmpty[tag];
  std::visit([&](auto& held) { read_stored(in, held); }, value);
  return value;
}

template <typename Values>
auto position_of(Values& values, Selector selector) {
  // Few values differ from their defaults, and the integers that a put asks for sort first.
  return std::ranges::find_if(values, [selector](const auto& held) { return held.first >= selector; });
}

}  // namespace

Object::Object(ObjectType type, int32_t subtype, std::string name)
    : kind_(find_kind(type, subtype)), type_(type), subtype_(subtype), name_(std::move(name)) {
  TENACE_CHECK(kind_ != nullptr);
  low_defaults_ = &low_defaults(*kind_);
}

const Value* Object::look_up(Selector selector) const {
  const auto at = may_be_changed(selector) ? position_of(values_, selector) : values_.end();
  return at != values_.end() && at->first == selector ? &at->second : find_default(*kind_, selector);
}

const std::string& Object::text(Selector selector) const {
  static const std::string kNoText;
  const auto* held = std::get_if<std::string>(find(selector));
  return held ? *held : kNoText;
}

void Object::set(Selector selector, Value value) {
  const Value* initial = find_default(*kind_, selector);
  const auto at = position_of(values_, selector);
  const bool held = at != values_.end() && at->first == selector;
  if (initial && *initial == value) {
    if (held) values_.erase(at);
  } else if (held) {
    at->second = std::move(value);
  } else {
    values_.emplace(at, selector, std::move(value));
  }
  note_changed_values();
}

void Object::reset(Selector selector) {
  std::erase_if(values_, [&](const auto& held) { return held.first == selector; });
  note_changed_values();
}

void Object::note_changed_values() {
  changed_bits_ = 0;
  for (const auto& [selector, value] : values_) changed_bits_ |= bit_of(selector);
}

Object Object::copy_as(int32_t subtype, std::string name) const {
  Object copy(type_, subtype, std::move(name));
  if (subtype == subtype_) {
    copy.values_ = values_;
    copy.note_changed_values();
    return copy;
  }
  for (const Attribute* attribute : attributes_of(copy.kind())) {
    if (const Value* value = find(attribute->selector)) copy.set(attribute->selector, *value);
  }
  return copy;
}

std::string Object::encode() const {
  std::string bytes;
  ByteWriter out(bytes);
  out.u8(kObjectFormat);
  out.u8(static_cast<uint8_t>(type_));
  out.i32(subtype_);
  out.counted(name_);
  out.u32(static_cast<uint32_t>(values_.size()));
  for (const auto& [selector, value] : values_) {
    out.i32(selector);
    out.u8(static_cast<uint8_t>(value.index()));
    std::visit([&](const auto& held) { write_stored(out, held); }, value);
  }
  return bytes;
}

Result<Object> Object::decode(std::string_view bytes) {
  const Error unreadable{MQRC_OBJECT_DAMAGED,
                         "A stored definition is damaged, or comes from a newer Tenace."};
  ByteReader in(bytes);
  const uint8_t format = in.u8();
  const auto type = static_cast<ObjectType>(in.u8());
  const int32_t subtype = in.i32();
  if (format != kObjectFormat || !find_kind(type, subtype)) return unreadable;
  Object object(type, subtype, std::string(in.counted()));
  for (uint32_t left = in.u32(); left > 0 && in.ok(); --left) {
    const Selector selector = in.i32();
    std::optional<Value> value = read_tagged(in);
    const Value* initial = find_default(object.kind(), selector);
    if (!value || (initial && initial->index() != value->index())) return unreadable;
    object.set(selector, std::move(*value));
  }
  if (!in.ok() || in.remaining() > 0) return unreadable;
  return object;
}

void stamp_object(Object& object, int64_t wall_ms) {
  const auto stamp = [&](Selector date, Selector time) {
    if (!object.find(date)) return;
    object.set(date, format_utc(wall_ms, "%Y-%m-%d"));
    object.set(time, format_utc(wall_ms, "%H.%M.%S"));
  };
  stamp(MQCA_ALTERATION_DATE, MQCA_ALTERATION_TIME);
  if (object.text(MQCA_CREATION_DATE).empty()) stamp(MQCA_CREATION_DATE, MQCA_CREATION_TIME);
}

}  // namespace tenace
