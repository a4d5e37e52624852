#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"

namespace tenace {

inline constexpr size_t kMaxJsonDepth = 64;

// A JSON value. It keeps nlohmann/json, which compiles slowly, behind one file.
//
//   Json queue = Json::object({{"name", name}, {"depth", 3}, {"tags", Json::array()}});
class Json {
 public:
  enum class Kind : uint8_t { kNull, kBool, kInteger, kReal, kText, kArray, kObject };
  using Member = std::pair<std::string, Json>;

  Json();
  template <std::integral Integer>
  Json(Integer value) : Json(std::same_as<Integer, bool> ? Kind::kBool : Kind::kInteger) {
    integer_ = static_cast<int64_t>(value);
  }
  Json(double value);
  Json(std::string text);
  Json(std::string_view text);
  Json(const char* text);
  Json(const Json&);
  Json(Json&&) noexcept;
  Json& operator=(const Json&);
  Json& operator=(Json&&) noexcept;
  ~Json();

  static Json array();
  static Json object(std::initializer_list<Member> members = {});
  // Appends to an array.
  Json& push(Json item);
  // Adds or replaces a member of an object. Members keep their order.
  Json& set(std::string_view key, Json value);

  // Reading never fails: a value of another kind gives false, 0, nothing or null.
  Kind kind() const { return kind_; }
  bool is_null() const { return kind_ == Kind::kNull; }
  bool boolean() const { return kind_ == Kind::kBool && integer_ != 0; }
  int64_t integer() const { return kind_ == Kind::kInteger ? integer_ : 0; }
  double real() const { return kind_ == Kind::kReal ? real_ : static_cast<double>(integer()); }
  const std::string& text() const { return text_; }
  const std::vector<Json>& items() const { return items_; }
  const std::vector<Member>& members() const { return members_; }
  const Json& operator[](std::string_view key) const;

  // One line, or with `indent` blanks for each level. Invalid UTF-8 becomes U+FFFD.
  std::string dump(int indent = -1) const;
  // The error says where the text goes wrong.
  static Result<Json> parse(std::string_view text);

 private:
  friend class JsonBuilder;
  explicit Json(Kind kind);

  Kind kind_;
  int64_t integer_ = 0;
  double real_ = 0;
  std::string text_;
  std::vector<Json> items_;
  std::vector<Member> members_;
};

}  // namespace tenace
