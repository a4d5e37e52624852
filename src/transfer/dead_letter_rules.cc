#include "transfer/dead_letter_rules.h"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include <cmqstrc.h>
#include <fmt/core.h>

#include "admin/mqsc/mqsc_reader.h"
#include "admin/mqsc/mqsc_values.h"
#include "base/reason.h"
#include "base/text.h"

namespace tenace {
namespace {

struct PatternField {
  std::string_view keyword;
  size_t width;  // 0 for a number.
  std::string (*value)(const DeadLetter&);
  std::string_view (*name_of)(int32_t) = nullptr;
};

std::string_view name_of_feedback(int32_t code) {
  const std::string_view name = reason_name(code);
  return code == MQFB_NONE || name.empty() ? MQFB_STR(code) : name;
}

#define TEXT(member) \
  sizeof(MQMD::member), [](const DeadLetter& it) { return std::string(field_text(it.md.member)); }
#define NUMBER(member) 0, [](const DeadLetter& it) { return std::to_string(it.member); }
#define NAMED_BY(table) [](int32_t number) { return std::string_view(table(number)); }
constexpr PatternField kPatternFields[] = {
    {"APPLIDAT", TEXT(ApplIdentityData)},
    {"APPLNAME", TEXT(PutApplName)},
    {"APPLTYPE", NUMBER(md.PutApplType), NAMED_BY(MQAT_STR)},
    {"DESTQ", MQ_Q_NAME_LENGTH, [](const DeadLetter& it) { return it.queue; }},
    {"DESTQM", MQ_Q_MGR_NAME_LENGTH, [](const DeadLetter& it) { return it.queue_manager; }},
    {"FEEDBACK", NUMBER(md.Feedback), name_of_feedback},
    {"FORMAT", TEXT(Format)},
    {"MSGTYPE", NUMBER(md.MsgType), NAMED_BY(MQMT_STR)},
    {"PERSIST", NUMBER(md.Persistence), NAMED_BY(MQPER_STR)},
    {"REASON", NUMBER(reason), name_of_feedback},
    {"REPLYQ", TEXT(ReplyToQ)},
    {"REPLYQM", TEXT(ReplyToQMgr)},
    {"USERID", TEXT(UserIdentifier)},
};
#undef TEXT
#undef NUMBER
#undef NAMED_BY

constexpr std::string_view kControlKeywords[] = {"INPUTQ", "INPUTQM", "RETRYINT", "WAIT"};
constexpr std::string_view kActionKeywords[] = {"ACTION", "FWDQ", "FWDQM", "HEADER", "PUTAUT", "RETRY"};

// Names that the tables of numbers do not give.
constexpr std::pair<std::string_view, std::string_view> kOtherConstants[] = {
    {"MQFMT_NONE", ""},
    {"MQFMT_STRING", MQFMT_STRING},
    {"MQFMT_RF_HEADER_2", MQFMT_RF_HEADER_2},
    {"MQFMT_ADMIN", MQFMT_ADMIN},
    {"MQFMT_EVENT", MQFMT_EVENT},
    {"MQFMT_TRIGGER", MQFMT_TRIGGER},
    {"MQFMT_PCF", MQFMT_PCF},
    {"MQAT_UNIX", "6"},
    {"MQAT_ZOS", "2"},
    {"MQAT_MVS", "2"},
    {"MQRC_NONE", "0"}};

Error rule_mistake(std::string text) { return {MQRCCF_PARM_SYNTAX_ERROR, std::move(text)}; }

Result<int64_t> count_in(const std::string& keyword, const std::string& value, int64_t least) {
  const std::optional<int64_t> number = parse_integer(value);
  if (number && *number >= least && *number <= 999'999'999) return *number;
  return rule_mistake(fmt::format("{} takes a number from {} to 999999999, not '{}'", keyword, least, value));
}

Result<size_t> choice_in(const std::string& keyword, const std::string& value,
                         std::vector<std::string_view> words) {
  const auto found = std::ranges::find(words, to_upper(value));
  if (found != words.end()) return static_cast<size_t>(found - words.begin());
  std::string list;
  for (const std::string_view word : words) list.append(list.empty() ? "" : ", ").append(word);
  return rule_mistake(fmt::format("{} takes one of {}, not '{}'", keyword, list, value));
}

Result<std::string> name_in(const std::string& keyword, const std::string& value,
                            std::vector<std::string_view> inserts = {}) {
  if (value.empty() || is_object_name(value)) return value;
  if (std::ranges::count(inserts, to_upper(value)) > 0) return to_upper(value);
  return rule_mistake(fmt::format("{} takes a name, not '{}'", keyword, value));
}

Result<std::string> pattern_in(const PatternField& field, const std::string& value) {
  constexpr int32_t kLastNamedNumber = 9999;
  if (value == "*") return value;
  if (field.width == 0 || field.keyword == "FORMAT") {
    for (const auto& [name, meaning] : kOtherConstants) {
      if (name == value && name.starts_with("MQFMT") == (field.width != 0))
        return std::string(unpadded(meaning));
    }
  }
  if (field.width == 0) {
    if (const std::optional<int64_t> number = parse_integer(value)) return std::to_string(*number);
    for (int32_t number = -1; number <= kLastNamedNumber && !value.empty(); ++number) {
      if (field.name_of(number) == value) return std::to_string(number);
    }
    return rule_mistake(
        fmt::format("{} takes a number, the name of a constant or *, not '{}'", field.keyword, value));
  }
  if (value.size() - std::ranges::count(value, '*') > field.width)
    return rule_mistake(fmt::format("{} has at most {} characters, so '{}' matches nothing", field.keyword,
                                    field.width, value));
  std::string pattern;
  for (const char c : value) pattern.append(c == '[' || c == '\\' ? "\\" : "").push_back(c);
  return pattern;
}

Status take_control(DeadLetterRules& table, const std::string& keyword, const std::string& value) {
  if (keyword == "RETRYINT") {
    TENACE_ASSIGN(const int64_t seconds, count_in(keyword, value, 0));
    table.retry_ms = seconds * 1000;
  } else if (keyword != "WAIT") {
    TENACE_ASSIGN(const std::string name, name_in(keyword, value));
    (keyword == "INPUTQ" ? table.input_queue : table.input_queue_manager) = name;
  } else if (to_upper(value) != "YES") {
    const Result<int64_t> seconds = to_upper(value) == "NO" ? 0 : count_in(keyword, value, 0);
    if (!seconds.ok()) return rule_mistake("WAIT takes YES, NO or a number of seconds");
    table.wait_ms = *seconds * 1000;
  }
  return {};
}

Status take_rule_term(DeadLetterRule& rule, const std::string& keyword, const std::string& value) {
  const auto* field = std::ranges::find(kPatternFields, keyword, &PatternField::keyword);
  if (field != std::end(kPatternFields)) {
    TENACE_ASSIGN(std::string pattern, pattern_in(*field, value));
    rule.patterns.emplace_back(field - kPatternFields, std::move(pattern));
  } else if (keyword == "ACTION") {
    TENACE_ASSIGN(const size_t action, choice_in(keyword, value, {"DISCARD", "IGNORE", "RETRY", "FWD"}));
    rule.action = static_cast<DeadLetterRule::Action>(action);
  } else if (keyword == "FWDQ") {
    TENACE_ASSIGN(rule.queue, name_in(keyword, value, {"&DESTQ", "&REPLYQ"}));
  } else if (keyword == "FWDQM") {
    TENACE_ASSIGN(rule.queue_manager, name_in(keyword, value, {"&DESTQM", "&REPLYQM"}));
  } else if (keyword == "HEADER") {
    TENACE_ASSIGN(rule.keeps_header, choice_in(keyword, value, {"NO", "YES"}));
  } else if (keyword == "PUTAUT") {
    TENACE_ASSIGN(rule.uses_sender_authority, choice_in(keyword, value, {"DEF", "CTX"}));
  } else if (keyword == "RETRY") {
    TENACE_ASSIGN(rule.attempts, count_in(keyword, value, 1));
  } else if (std::ranges::count(kControlKeywords, keyword) > 0) {
    return rule_mistake(keyword + " belongs in the first entry, which holds no rule");
  } else {
    std::vector<std::string_view> known(std::begin(kActionKeywords), std::end(kActionKeywords));
    known.insert(known.end(), std::begin(kControlKeywords), std::end(kControlKeywords));
    for (const PatternField& each : kPatternFields) known.push_back(each.keyword);
    return rule_mistake(keyword + " is not a keyword." + admin::suggestion(keyword, known));
  }
  return {};
}

// `line` follows the term that is being read.
Status take_entry(DeadLetterRules& table, const admin::Statement& entry, bool is_first, int& line) {
  line = entry.first_line();
  const admin::Terms split = admin::split_terms(entry.text);
  if (!entry.fault.empty()) return rule_mistake(entry.fault);
  if (split.error) line = entry.line_at(split.error->begin);
  if (split.error) return rule_mistake(split.error->text);
  const bool is_control = is_first && std::ranges::all_of(split.terms, [](const admin::Term& term) {
                            return std::ranges::count(kControlKeywords, term.word) > 0;
                          });
  DeadLetterRule rule{.line = line};
  std::set<std::string> seen;
  for (const admin::Term& term : split.terms) {
    line = entry.line_at(term.begin);
    if (!seen.insert(term.word).second) return rule_mistake(term.word + " is given twice");
    if (term.items.size() != 1)
      return rule_mistake(term.word + " takes one value in brackets. For a blank, write ' '");
    const std::string value(unpadded(term.items.front().text));
    TENACE_TRY(is_control ? take_control(table, term.word, value) : take_rule_term(rule, term.word, value));
  }
  if (is_control) return {};
  line = rule.line;
  if (!seen.contains("ACTION"))
    return rule_mistake("the rule has no ACTION. A + at the end of a line continues it");
  const bool forwards = rule.action == DeadLetterRule::Action::kForward;
  if (forwards && rule.queue.empty()) return rule_mistake("ACTION(FWD) needs a FWDQ");
  if (!forwards && (seen.contains("FWDQ") || seen.contains("FWDQM")))
    return rule_mistake("FWDQ and FWDQM go with ACTION(FWD)");
  table.rules.push_back(std::move(rule));
  return {};
}

}  // namespace

bool DeadLetterRule::matches(const DeadLetter& letter) const {
  return std::ranges::all_of(patterns, [&](const auto& pattern) {
    return fnmatch(pattern.second.c_str(), kPatternFields[pattern.first].value(letter).c_str(), 0) == 0;
  });
}

Result<admin::Forwarding> DeadLetterRule::forwarding(const DeadLetter& letter) const {
  if (action == Action::kRetry) return admin::Forwarding();
  // Whatever the message itself names is its sender's choice, and takes its sender's rights.
  admin::Forwarding to{queue, queue_manager, keeps_header,
                       uses_sender_authority || queue.starts_with('&') || queue_manager.starts_with('&')};
  if (queue.starts_with('&')) to.queue = queue == "&DESTQ" ? letter.queue : field_text(letter.md.ReplyToQ);
  if (queue_manager.starts_with('&'))
    to.queue_manager = queue_manager == "&DESTQM" ? letter.queue_manager : field_text(letter.md.ReplyToQMgr);
  if (to.queue.empty()) return Error{MQRC_UNKNOWN_OBJECT_NAME, "the message's " + queue + " is blank"};
  return to;
}

Result<DeadLetterRules> parse_dead_letter_rules(std::string_view table) {
  std::vector<admin::Statement> entries;
  admin::StatementReader reader;
  admin::LineDecoder decoder([&](std::string_view line, bool too_long) {
    if (auto entry = reader.add_line(trim(line).starts_with('*') ? "*" : line, too_long))
      entries.push_back(std::move(*entry));
  });
  decoder.feed(table);
  decoder.finish();
  if (auto unfinished = reader.finish()) entries.push_back(std::move(*unfinished));

  DeadLetterRules rules;
  for (const admin::Statement& entry : entries) {
    int line = 0;
    const Status taken = take_entry(rules, entry, &entry == entries.data(), line);
    if (!taken.ok()) return rule_mistake(fmt::format("line {}: {}", line, taken.error().text));
  }
  if (rules.rules.empty())
    return rule_mistake("it has no rule. One is: REASON(MQRC_Q_FULL) ACTION(RETRY) RETRY(5)");
  return rules;
}

}  // namespace tenace
