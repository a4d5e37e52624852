#include "transfer/unload/selection.h"

#include <algorithm>
#include <ctime>

#include "base/text.h"
#include "message/charset.h"

namespace tenace {
namespace {

constexpr int32_t kSearchEbcdicCcsid = 500;

// "[[days:]hours:]minutes".
std::optional<int64_t> parse_age_ms(std::string_view text) {
  constexpr int64_t kMinutesIn[] = {1, 60, 24 * 60};
  const std::vector<std::string_view> parts = split(text, ':');
  int64_t minutes = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::optional<int64_t> count = parse_integer(parts[parts.size() - 1 - i]);
    if (i == std::size(kMinutesIn) || !count || *count < 0 || *count > INT32_MAX) return std::nullopt;
    minutes += *count * kMinutesIn[i];
  }
  return minutes * 60'000;
}

}  // namespace

std::optional<int64_t> put_wall_ms(const MQMD& md) {
  const std::string stamp = std::string(bytes_of(md.PutDate)).append(bytes_of(md.PutTime));
  tm time{};
  const char* rest = strptime(stamp.c_str(), "%4Y%2m%2d%2H%2M%2S", &time);
  if (rest == nullptr) return std::nullopt;
  return int64_t{timegm(&time)} * 1000 + parse_integer(rest).value_or(0) % 100 * 10;
}

Status MessageSelection::parse_range(std::string_view text) {
  const size_t dots = text.find(".."), hash = text.find('#');
  const size_t at = std::min({dots, hash, text.size()});
  const auto start = hash == 0 ? 1 : parse_integer(text.substr(0, at));
  const auto other = at == text.size()         ? start
                     : text.substr(at) == ".." ? INT64_MAX
                                               : parse_integer(text.substr(at + (at == dots ? 2 : 1)));
  if (!start || !other || *start < 1 || *other < (at == hash ? 1 : *start))
    return Error{MQRC_OPTIONS_ERROR, "-r takes 5, 5..9, 5.., 5#3 or #3; the first message is 1"};
  first_ = *start;
  last_ = at == hash ? first_ + *other - 1 : *other;
  return {};
}

Status MessageSelection::parse_age(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ',');
  older_ms_ = parse_age_ms(parts[0]);
  if (parts.size() == 2) younger_ms_ = parse_age_ms(parts[1]);
  if (parts.size() == 1 ? older_ms_.has_value() : younger_ms_ && (older_ms_ || parts[0].empty())) return {};
  return Error{MQRC_OPTIONS_ERROR,
               "-T takes OLDER, OLDER,YOUNGER or ,YOUNGER, each as [[days:]hours:]minutes"};
}

Status MessageSelection::parse_id(std::string_view text) {
  constexpr size_t kOffsets[] = {offsetof(MQMD, MsgId), offsetof(MQMD, CorrelId), offsetof(MQMD, GroupId)};
  const bool in_hex = text.starts_with('x');
  text.remove_prefix(in_hex ? 1 : 0);
  const size_t which = text.size() < 2 ? std::string_view::npos : std::string_view("mcg").find(text[0]);
  std::optional<std::string> id;
  if (which != std::string_view::npos) id = in_hex ? from_hex(text.substr(1)) : std::string(text.substr(1));
  if (!id || id->size() > MQ_MSG_ID_LENGTH) {
    return Error{
        MQRC_OPTIONS_ERROR,
        "-g takes m, c or g and then an id of up to 24 bytes, with x in front for hexadecimal: -gxm414D"};
  }
  id->resize(MQ_MSG_ID_LENGTH);
  ids_.emplace_back(kOffsets[which], *id);
  return {};
}

Status MessageSelection::add_search(char flag, const std::string& text) {
  const char kind = static_cast<char>(flag | 0x20);
  std::optional<std::string> bytes = kind == 'x' ? from_hex(text) : text;
  if (kind == 'e') {
    TENACE_ASSIGN(bytes, convert_text(text, {}, {kSearchEbcdicCcsid}));
  }
  if (!bytes || bytes->empty()) {
    return Error{
        MQRC_OPTIONS_ERROR,
        std::string("-") + flag + (kind == 'x' ? " takes pairs of hexadecimal digits" : " takes a text")};
  }
  searches_.emplace_back(*bytes, flag == kind);
  return {};
}

bool MessageSelection::takes_all() const {
  return first_ == 1 && !older_ms_ && !younger_ms_ && ids_.empty() && searches_.empty();
}

bool MessageSelection::has_ids(const MQMD& md) const {
  return std::ranges::all_of(
      ids_, [&](const auto& id) { return bytes_of(md).substr(id.first).starts_with(id.second); });
}

bool MessageSelection::passes(const Parcel& parcel, uint64_t position, int64_t wall_ms) const {
  if (position < first_ || position > last_) return false;
  if (older_ms_ || younger_ms_) {
    const std::optional<int64_t> put_ms = put_wall_ms(parcel.md);
    if (!put_ms || wall_ms - *put_ms < older_ms_.value_or(INT64_MIN) ||
        wall_ms - *put_ms >= younger_ms_.value_or(INT64_MAX))
      return false;
  }
  return std::ranges::all_of(searches_, [&](const auto& search) {
    const auto& [bytes, wanted] = search;
    return (memmem(parcel.data.data(), parcel.data.size(), bytes.data(), bytes.size()) != nullptr) == wanted;
  });
}

}  // namespace tenace
