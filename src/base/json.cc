#include "base/json.h"

#include <nlohmann/json.hpp>

namespace tenace {

Json::Json() : Json(Kind::kNull) {}
Json::Json(Kind kind) : kind_(kind) {}
Json::Json(double value) : kind_(Kind::kReal), real_(value) {}
Json::Json(std::string text) : kind_(Kind::kText), text_(std::move(text)) {}
Json::Json(std::string_view text) : Json(std::string(text)) {}
Json::Json(const char* text) : Json(std::string(text)) {}
Json::Json(const Json&) = default;
Json::Json(Json&&) noexcept = default;
Json& Json::operator=(const Json&) = default;
Json& Json::operator=(Json&&) noexcept = default;
Json::~Json() = default;

Json Json::array() { return Json(Kind::kArray); }

Json Json::object(std::initializer_list<Member> members) {
  Json result(Kind::kObject);
  result.members_ = members;
  return result;
}

Json& Json::push(Json item) {
  TENACE_CHECK(kind_ == Kind::kArray);
  items_.push_back(std::move(item));
  return *this;
}

Json& Json::set(std::string_view key, Json value) {
  TENACE_CHECK(kind_ == Kind::kObject);
  for (Member& member : members_) {
    if (member.first != key) continue;
    member.second = std::move(value);
    return *this;
  }
  members_.emplace_back(key, std::move(value));
  return *this;
}

const Json& Json::operator[](std::string_view key) const {
  static const Json null;
  for (const Member& member : members_) {
    if (member.first == key) return member.second;
  }
  return null;
}

// Receives the parser's events.
class JsonBuilder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  Json result;
  std::string problem;

  bool null() override { return add(Json()); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(int64_t value) override { return add(value); }
  bool number_unsigned(uint64_t value) override {
    return value > INT64_MAX ? add(static_cast<double>(value)) : add(value);
  }
  bool number_float(double value, const std::string&) override { return add(value); }
  bool string(std::string& value) override { return add(std::move(value)); }
  bool binary(binary_t&) override { return false; }
  bool start_object(size_t) override { return enter(Json::object()); }
  bool start_array(size_t) override { return enter(Json::array()); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }
  bool key(std::string& name) override {
    open_.back().members_.emplace_back(std::move(name), Json());
    return true;
  }
  bool parse_error(size_t, const std::string&, const nlohmann::json::exception& error) override {
    const std::string_view text = error.what();
    problem = text.substr(text.find("] ") + 2);
    return false;
  }

 private:
  bool add(Json value) {
    if (open_.empty()) {
      result = std::move(value);
    } else if (open_.back().kind() == Json::Kind::kArray) {
      open_.back().push(std::move(value));
    } else {
      open_.back().members_.back().second = std::move(value);
    }
    return true;
  }
  bool enter(Json container) {
    open_.push_back(std::move(container));
    if (open_.size() > kMaxJsonDepth) problem = "nested deeper than " + std::to_string(kMaxJsonDepth);
    return problem.empty();
  }
  bool leave() {
    Json finished = std::move(open_.back());
    open_.pop_back();
    return add(std::move(finished));
  }

  std::vector<Json> open_;
};

Result<Json> Json::parse(std::string_view text) {
  JsonBuilder builder;
  if (!nlohmann::json::sax_parse(text.data(), text.data() + text.size(), &builder)) {
    return Error{MQRC_FORMAT_ERROR, "Not valid JSON: " + builder.problem};
  }
  return std::move(builder.result);
}

namespace {

std::string dump_scalar(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void dump_value(const Json& value, int indent, int depth, std::string& out) {
  const auto new_line = [&](int level) {
    if (indent >= 0) out.append("\n").append(static_cast<size_t>(indent) * level, ' ');
  };
  size_t count = 0;
  const auto next = [&] {
    if (count++ > 0) out += ',';
    new_line(depth + 1);
  };
  switch (value.kind()) {
    case Json::Kind::kNull:
      out += "null";
      return;
    case Json::Kind::kBool:
      out += value.boolean() ? "true" : "false";
      return;
    case Json::Kind::kInteger:
      out += std::to_string(value.integer());
      return;
    case Json::Kind::kReal:
      out += dump_scalar(value.real());
      return;
    case Json::Kind::kText:
      out += dump_scalar(value.text());
      return;
    case Json::Kind::kArray:
    case Json::Kind::kObject:
      break;
  }
  const bool is_array = value.kind() == Json::Kind::kArray;
  out += is_array ? '[' : '{';
  for (const Json& item : value.items()) {
    next();
    dump_value(item, indent, depth + 1, out);
  }
  for (const auto& [key, member] : value.members()) {
    next();
    out += dump_scalar(key) + (indent >= 0 ? ": " : ":");
    dump_value(member, indent, depth + 1, out);
  }
  if (count > 0) new_line(depth);
  out += is_array ? ']' : '}';
}

}  // namespace

std::string Json::dump(int indent) const {
  std::string out;
  dump_value(*this, indent, 0, out);
  return out;
}

}  // namespace tenace
