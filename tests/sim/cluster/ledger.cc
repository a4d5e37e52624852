#include "sim/cluster/ledger.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "message/parts.h"
#include "sim/cluster/world.h"

namespace tenace::sim::cluster {

size_t Ledger::add(Letter letter) {
  letters_.push_back(std::move(letter));
  return letters_.size() - 1;
}

void Ledger::found(const std::string& member, const std::string& queue, const Message& message) {
  const Content data = MessageParts({format_of(message.md()), message.body()}).data();
  const size_t number = std::stoul(std::string(data.data.view()));
  const Letter& letter = letters_.at(number);
  const auto fail = [&](std::string_view what) {
    if (fault_.empty())
      fault_ =
          fmt::format("message {} from M{}, on {} at {}: {}", number, letter.sender, queue, member, what);
  };
  if (letter.persistent && *letter.persistent != message.persistence().persistent())
    fail("its persistence changed");
  const bool is_report = message.md().MsgType == MQMT_REPORT;
  if (queue == kDeadLetters) {
    ++dead_letters_;
    if (!is_report && !letter.to_everyone) fail("it was dead-lettered");
  }
  if (is_report) {
    if (queue != kDeadLetters && member != World::name(letter.sender)) fail("its report went astray");
    ++arrivals_[number].reports;
    return;
  }
  if (queue == kDeadLetters) return;
  if (queue != letter.queue || (!letter.member.empty() && member != letter.member)) fail("it went astray");
  arrivals_[number].members.push_back(member);
  if (letter.stream == 0 || !message.persistence().persistent()) return;
  const auto [stream, is_first] = streams_.try_emplace(letter.stream, member, number);
  if (stream->second.first != member) fail("it was parted from those that it is bound to");
  if (!is_first && std::exchange(stream->second.second, number) > number) fail("it was overtaken");
}

std::string Ledger::judge(size_t number, const Rules& rules) const {
  const Letter& letter = letters_[number];
  const Arrivals arrivals = arrivals_.contains(number) ? arrivals_.at(number) : Arrivals();
  const size_t copies = arrivals.members.size();
  if (letter.fate == Letter::kRefused && copies > 0) return "was refused or backed out, and arrived";
  if (copies > (letter.to_everyone ? std::set(arrivals.members.begin(), arrivals.members.end()).size() : 1))
    return "arrived twice";
  if (arrivals.reports > 1) return "was reported twice";
  if (letter.persistent != true || (letter.fate != Letter::kPromised && copies == 0)) return "";
  if (copies == 0) return "was lost";
  if (letter.wants_report && arrivals.reports == 0) return "lost its report";
  if (letter.to_everyone && !rules.membership_changes && copies != rules.members)
    return "missed a subscriber";
  return "";
}

std::string Ledger::verdict(const Rules& rules) const {
  if (!fault_.empty()) return fault_;
  if (dead_letters_ > 0 && !rules.membership_changes) return "something was dead-lettered";
  for (size_t number = 0; number < letters_.size(); ++number) {
    const std::string fault = judge(number, rules);
    if (!fault.empty())
      return fmt::format("message {} from M{} to {} {}", number, letters_[number].sender,
                         letters_[number].queue, fault);
  }
  return "";
}

}  // namespace tenace::sim::cluster
