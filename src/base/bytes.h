#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "base/check.h"

namespace tenace {

// An immutable slice of a shared buffer. Copies and slices are cheap and safe to pass between threads.
class SharedBytes {
 public:
  SharedBytes() = default;
  explicit SharedBytes(std::string bytes) {
    auto owner = std::make_shared<const std::string>(std::move(bytes));
    view_ = *owner;
    owner_ = std::move(owner);
  }
  // A copy of the parts, end to end, in one allocation.
  static SharedBytes joined(std::initializer_list<std::string_view> parts) {
    size_t size = 0;
    for (const std::string_view part : parts) size += part.size();
    if (size == 0) return {};
    auto owner = std::make_shared_for_overwrite<char[]>(size);
    char* end = owner.get();
    for (const std::string_view part : parts) end += part.copy(end, part.size());
    SharedBytes whole;
    whole.view_ = {owner.get(), size};
    whole.owner_ = std::move(owner);
    return whole;
  }
  // For bytes that outlast it and every copy and slice of it.
  static SharedBytes borrowed(std::string_view bytes) {
    SharedBytes loan;
    if (!bytes.empty()) loan.view_ = bytes;
    return loan;
  }

  std::string_view view() const { return view_; }
  const char* data() const { return view_.data(); }
  size_t size() const { return view_.size(); }
  bool empty() const { return view_.empty(); }

  // Keeps the whole buffer alive. `length` is clamped to what there is.
  SharedBytes slice(size_t offset, size_t length = std::string_view::npos) const {
    TENACE_CHECK(offset <= size());
    SharedBytes part = *this;
    part.view_ = view_.substr(offset, length);
    return part;
  }

 private:
  std::shared_ptr<const void> owner_;
  std::string_view view_ = "";
};

// The bytes of a structure, or of an array such as MQMD.MsgId.
template <typename T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

inline bool all_zero(std::string_view bytes) {
  return bytes.empty() || (bytes.front() == 0 && bytes.starts_with(bytes.substr(1)));
}

}  // namespace tenace
