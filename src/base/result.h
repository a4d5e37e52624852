#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <cmqc.h>

#include "base/check.h"

namespace tenace {

// An MQRC_* or MQRCCF_* value.
using Reason = int32_t;

// `text` is for people: it names the cause and, where there is one, the cure.
struct Error {
  Reason reason = MQRC_UNEXPECTED_ERROR;
  std::string text;
};

// Success, or an Error. `return {};` is success.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Error error) : error_(std::move(error)) {}

  bool ok() const { return !error_; }
  Reason reason() const { return error_ ? error_->reason : MQRC_NONE; }
  const Error& error() const {
    TENACE_CHECK(error_.has_value());
    return *error_;
  }

 private:
  std::optional<Error> error_;
};

// A value, or an Error.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(const T& value) : value_(value) {}
  Result(T&& value) : value_(std::move(value)) {}
  Result(Error error) : status_(std::move(error)) {}

  bool ok() const { return status_.ok(); }
  Reason reason() const { return status_.reason(); }
  const Error& error() const { return status_.error(); }
  const Status& status() const { return status_; }

  T& operator*() { return *operator->(); }
  const T& operator*() const { return *operator->(); }
  T* operator->() { return const_cast<T*>(std::as_const(*this).operator->()); }
  const T* operator->() const {
    TENACE_CHECK(value_.has_value());
    return &*value_;
  }

 private:
  std::optional<T> value_;
  Status status_;
};

}  // namespace tenace

// Returns the error of a failed Status or Result from the enclosing function.
#define TENACE_TRY(...)                                                \
  do {                                                                 \
    if (const auto& tried_ = (__VA_ARGS__); !tried_.ok()) [[unlikely]] \
      return tried_.error();                                           \
  } while (false)

// TENACE_ASSIGN(auto file, open(path)); unwraps a Result, or returns its error.
#define TENACE_ASSIGN(target, ...) TENACE_ASSIGN_VIA(TENACE_JOIN(result_, __LINE__), target, __VA_ARGS__)
#define TENACE_ASSIGN_VIA(result, target, ...) \
  auto result = (__VA_ARGS__);                 \
  if (!result.ok()) [[unlikely]]               \
    return result.error();                     \
  target = std::move(*result)
#define TENACE_JOIN(left, right) TENACE_PASTE(left, right)
#define TENACE_PASTE(left, right) left##right
