#include "mqi/xa/open_string.h"

#include <algorithm>
#include <map>

#include <cmqc.h>
#include <fmt/core.h>

#include "base/text.h"

namespace tenace {
namespace {

using OpenPairs = std::map<std::string, std::string>;

Error bad_open_string(std::string problem) { return {MQRC_OPTIONS_ERROR, std::move(problem)}; }

Result<OpenPairs> split_open_pairs(std::string_view text) {
  constexpr std::string_view kNames[] = {"QMNAME", "CHANNEL", "CONNAME", "TRPTYPE",
                                         "UID",    "PWD",     "TPM",     "AXLIB"};
  OpenPairs pairs;
  size_t place = 0;
  for (const std::string_view part : split(text, ',')) {
    ++place;
    if (trim(part).empty()) continue;
    const size_t sign = part.find('=');
    const std::string name = to_upper(trim(part.substr(0, sign)));
    if (sign == std::string_view::npos || std::ranges::count(kNames, name) == 0) {
      return bad_open_string(
          fmt::format("part {} of the open string must start with QMNAME=, CHANNEL=, CONNAME=, TRPTYPE=, "
                      "UID=, PWD=, TPM= "
                      "or AXLIB=. No value can hold a comma: put semicolons between addresses",
                      place));
    }
    if (!pairs.emplace(name, trim(part.substr(sign + 1))).second)
      return bad_open_string(fmt::format("the open string has {} twice. Remove one", name));
  }
  return pairs;
}

}  // namespace

Result<OpenString> parse_open_string(std::string_view text) {
  if (text.size() > kMaxOpenStringBytes)
    return bad_open_string(fmt::format("the open string is longer than {} bytes", kMaxOpenStringBytes));
  text = trim(text);
  if (text.empty() || is_object_name(text)) return OpenString{std::string(text)};

  TENACE_ASSIGN(OpenPairs pairs, split_open_pairs(text));
  OpenString open{pairs["QMNAME"], pairs["CHANNEL"], pairs["CONNAME"],
                  pairs["UID"],    pairs["PWD"],     pairs["AXLIB"]};
  std::ranges::replace(open.connection_name, ';', ',');
  if (!is_object_name(open.queue_manager))
    return bad_open_string("the open string needs QMNAME= and one queue manager's name, with no quotes or *");
  if (open.channel.empty() != open.connection_name.empty())
    return bad_open_string("the open string needs both CHANNEL and CONNAME, or neither");
  if (!open.channel.empty() && !is_object_name(open.channel, MQ_CHANNEL_NAME_LENGTH))
    return bad_open_string("CHANNEL must be a channel's name, of at most 20 characters and with no quotes");
  if (open.connection_name.size() > MQ_CONN_NAME_LENGTH)
    return bad_open_string(fmt::format("CONNAME is longer than {} characters", MQ_CONN_NAME_LENGTH));
  if (!pairs["TRPTYPE"].empty() && to_upper(pairs["TRPTYPE"]) != "TCP")
    return bad_open_string("TRPTYPE must be TCP");
  if (open.user.empty() && !open.password.empty()) return bad_open_string("PWD needs UID");
  return open;
}

}  // namespace tenace
