#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <cmqc.h>
#include <cmqcfc.h>
#include <cmqxc.h>

#include "base/result.h"

namespace tenace {

// Each type is one name space. The numbers are stored.
enum class ObjectType : uint8_t {
  kQueueManager = 1,
  kQueue = 2,
  kChannel = 3,
  kClientChannel = 4,
  kListener = 5,
  kTopic = 6,
  kSubscription = 7,
  kNamelist = 8,
  kProcess = 9,
  kService = 10,
  kAuthInfo = 11,
  kCommInfo = 12,
  kChannelRule = 13,
  kAuthorityRecord = 14,
  kUser = 15,
  kPolicy = 16,
};
inline constexpr size_t kObjectTypeLimit = static_cast<size_t>(ObjectType::kPolicy) + 1;

// A PCF selector: MQIA_*, MQCA_*, MQIACH_* and so on, or one of Tenace's own.
using Selector = int32_t;
using Value = std::variant<int32_t, std::string, std::vector<int32_t>, std::vector<std::string>>;

// Tenace's own attributes.
inline constexpr Selector kRequiredPersistence = 1990;  // REQPSIST, a RequiredPersistence.
inline constexpr Selector kAdmittedGroup = 3990;        // ADMGROUP, on the queue manager.
inline constexpr Selector kClearPasswords = 1980;       // CLEARPWD, a ClearPasswords.
// Not an attribute that anyone can name: 1 on a queue or topic whose DEFPSIST(YES) was reset by a REPLACE
// that left it out, until a command names DEFPSIST.
inline constexpr Selector kResetPersistence = 1991;
// Nor this: 1 on a managed queue whose subscription has ended. It goes once nobody uses it.
inline constexpr Selector kAbandoned = 1992;
// Nor this: the user whose open made a dynamic queue, and who may therefore use it.
inline constexpr Selector kCreator = 3991;
// Nor this: the clusters that SUSPEND QMGR has named, on the queue manager.
inline constexpr Selector kSuspendedClusters = 3992;

constexpr bool is_own_selector(Selector selector) {
  return (selector >= 1980 && selector < MQIA_LAST) || (selector >= 3980 && selector < MQCA_LAST);
}

enum RequiredPersistence : int32_t { kRequireAny = 0, kRequireExplicit = 1, kRequirePersistent = 2 };
enum ClearPasswords : int32_t { kClearOnDeveloperChannels = 0, kClearNever = 1, kClearAlways = 2 };

struct Kind;

// The MQIA_* selectors, which every put and get asks for, lie below this.
inline constexpr size_t kLowSelectors = 320;
using LowDefaults = std::array<const Value*, kLowSelectors>;

// One definition. Text is UTF-8 without padding.
class Object {
 public:
  // Every attribute starts at its default in the attribute table. `subtype` is MQQT_*, MQCHT_*, MQAIT_* or 0.
  Object(ObjectType type, int32_t subtype, std::string name);

  const Kind& kind() const { return *kind_; }
  ObjectType type() const { return type_; }
  int32_t subtype() const { return subtype_; }
  const std::string& name() const { return name_; }
  bool is_queue(int32_t queue_type) const { return type_ == ObjectType::kQueue && subtype_ == queue_type; }
  bool is_queue_manager_alias() const { return is_queue(MQQT_REMOTE) && text(MQCA_REMOTE_Q_NAME).empty(); }

  // Null if this kind of object has no such attribute.
  const Value* find(Selector selector) const {
    const bool is_default = static_cast<size_t>(selector) < kLowSelectors && !may_be_changed(selector);
    return is_default ? (*low_defaults_)[static_cast<size_t>(selector)] : look_up(selector);
  }
  // 0 or empty if this kind of object has no such attribute.
  int32_t number(Selector selector) const {
    const auto* held = std::get_if<int32_t>(find(selector));
    return held ? *held : 0;
  }
  const std::string& text(Selector selector) const;
  void set(Selector selector, Value value);
  void reset(Selector selector);  // To its default.
  // The values that differ from their defaults, sorted by selector.
  const std::vector<std::pair<Selector, Value>>& changed_values() const { return values_; }

  // A copy under another name and subtype, with the attributes that both subtypes have: LIKE, a
  // SYSTEM.DEFAULT object and a model queue all work this way.
  Object copy_as(int32_t subtype, std::string name) const;

  // The stored form. An attribute that it lacks decodes to the table's default.
  std::string encode() const;
  static Result<Object> decode(std::string_view bytes);

  bool operator==(const Object&) const = default;

 private:
  static constexpr uint64_t bit_of(Selector selector) { return uint64_t{1} << (selector & 63); }
  bool may_be_changed(Selector selector) const { return (changed_bits_ & bit_of(selector)) != 0; }
  const Value* look_up(Selector selector) const;
  void note_changed_values();

  const Kind* kind_;
  const LowDefaults* low_defaults_;
  uint64_t changed_bits_ = 0;  // bit_of() each selector in values_.
  ObjectType type_;
  int32_t subtype_;
  std::string name_;
  std::vector<std::pair<Selector, Value>> values_;
};

// Sets ALTDATE and ALTTIME, and CRDATE and CRTIME if they are still empty, where the object has them.
void stamp_object(Object& object, int64_t wall_ms);

}  // namespace tenace
