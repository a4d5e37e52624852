#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "catalog/kinds.h"
#include "catalog/object.h"

// The attribute table. MQSC, PCF, MQINQ, MQSET, dmpmqcfg and the reference page all read it.
namespace tenace {

// An MQSC keyword that stands for a number.
struct Word {
  std::string_view name;
  int32_t value;
};

enum class ValueType : uint8_t {
  kInteger,      // A number in the range, or one of the words.
  kFlag,         // An integer whose words stand alone in MQSC: SHARE or NOSHARE.
  kText,         // At most width() bytes.
  kBytes,        // Exactly width() bytes, in hexadecimal in MQSC.
  kIntegerList,  // At most max_items.
  kTextList,
};

enum class Role : uint8_t {
  kSettable,
  kReadOnly,  // Kept in the object, and set by the queue manager.
  kLive,      // Not kept: the engine or the channel knows it.
  kName,      // Object::name().
  kSubtype,   // Object::subtype().
};

// What a value other than the default does in Tenace.
enum class Effect : uint8_t {
  kActedOn,
  kNone,       // It is kept and displayed, with a warning.
  kRestricts,  // It would restrict access in a way that Tenace cannot, so what it guards is refused.
};

struct Attribute {
  std::string_view name;
  Selector selector = 0;
  Kinds kinds = kinds::kAny;
  ValueType type = ValueType::kInteger;
  int32_t min = 0;  // With max, the range of a number. It is empty if only words are allowed.
  int32_t max = -1;
  std::span<const Word> words;
  int32_t default_number = 0;  // Objects store only what differs from a default, so none may ever change.
  std::string_view default_text;
  int32_t max_items = 0;
  Role role = Role::kSettable;
  Effect effect = Effect::kActedOn;
  bool names_object = false;  // Text that is empty or a valid object name.
  bool secret = false;        // Never displayed or dumped.
  bool unpadded = false;      // Of variable length in PCF; trailing blanks count.

  constexpr size_t width() const { return static_cast<size_t>(max); }
  constexpr bool is_numeric() const {
    return type == ValueType::kInteger || type == ValueType::kFlag || type == ValueType::kIntegerList;
  }
  constexpr bool is_list() const { return type == ValueType::kIntegerList || type == ValueType::kTextList; }
  Value default_value() const;
  // Empty if no word stands for `number`.
  std::string_view word_for(int32_t number) const;
  std::optional<int32_t> number_for(std::string_view word) const;
  // Whether the value has the right type, range and length. The error says what is allowed.
  Status check(const Value& value) const;
  // "0 to 9 or ASPARENT", "up to 64 bytes".
  std::string describe_values() const;
};

// In the order of display: the name, the subtype, then the rest by name.
const std::vector<const Attribute*>& attributes_of(const Kind& kind);
// Null if the kind has no such attribute.
const Attribute* find_attribute(const Kind& kind, Selector selector);
// `name` is in upper case. Either word of a flag finds it.
const Attribute* find_attribute(const Kind& kind, std::string_view name);
// Null if objects of the kind do not keep such an attribute.
const Value* find_default(const Kind& kind, Selector selector);
// The same for each low selector.
const LowDefaults& low_defaults(const Kind& kind);

// For an attribute of the object's kind, in any role. One that is kLive gives its default.
Value value_of(const Object& object, const Attribute& attribute);

// Fails with 2035 if the object has a kRestricts attribute set. Whatever the object guards must then refuse.
Status check_enforceable(const Object& object);

}  // namespace tenace
