#include "admin/mqsc/mqsc_parser.h"

#include <algorithm>

#include <fmt/core.h>

#include "admin/handlers.h"
#include "admin/mqsc/mqsc_values.h"

namespace tenace::admin {
namespace {

using Synonym = std::pair<std::string_view, std::string_view>;
constexpr Synonym kVerbSynonyms[] = {{"ALT", "ALTER"}, {"DEF", "DEFINE"},  {"DIS", "DISPLAY"},
                                     {"STA", "START"}, {"REF", "REFRESH"}, {"RES", "RESOLVE"}};
constexpr Synonym kNounSynonyms[] = {
    {"Q", "QUEUE"},     {"QL", "QLOCAL"},   {"QC", "QCLUSTER"},  {"QA", "QALIAS"},  {"QR", "QREMOTE"},
    {"QM", "QMODEL"},   {"CHL", "CHANNEL"}, {"CHS", "CHSTATUS"}, {"QS", "QSTATUS"}, {"LSTR", "LISTENER"},
    {"NL", "NAMELIST"}, {"PRO", "PROCESS"}, {"SEC", "SECURITY"}};
constexpr Synonym kKeywordSynonyms[] = {{"TARGQ", "TARGET"}, {"QTYPE", "TYPE"}};

// CMDSCOPE is not among them: unless blank, it would have the command run at another queue manager.
constexpr std::string_view kMainframeAttributes[] = {
    "ACTCHL",   "ADOPTCHK", "ADOPTMCA", "CFCONLOS", "CFSTRUCT", "CHIADAPS", "CHIDISPS", "CHISERVP",
    "DEFCDISP", "DNSGROUP", "DNSWLM",   "EXPRYINT", "GROUPUR",  "IGQ",      "IGQAUT",   "IGQUSER",
    "INDXTYPE", "LSTRTMR",  "LU62ARM",  "LU62CHL",  "LUGROUP",  "LUNAME",   "MAXCHL",   "NLTYPE",
    "OPORTMAX", "OPORTMIN", "QSGDISP",  "RCVTIME",  "RCVTMIN",  "RCVTTYPE", "SCYCASE",  "SPLPROT",
    "SQQMNAME", "SSLTASKS", "STGCLASS", "TCPCHL",   "TCPKEEP",  "TCPNAME",  "TCPSTACK", "TRAXSTR",
    "TRAXTBL",  "BRIDGEEV", "CERTQSGL"};

constexpr Word kComparisons[] = {
    {"EQ", MQCFOP_EQUAL},    {"NE", MQCFOP_NOT_EQUAL},     {"LT", MQCFOP_LESS},
    {"GT", MQCFOP_GREATER},  {"LE", MQCFOP_NOT_GREATER},   {"GE", MQCFOP_NOT_LESS},
    {"LK", MQCFOP_LIKE},     {"NL", MQCFOP_NOT_LIKE},      {"CT", MQCFOP_CONTAINS},
    {"EX", MQCFOP_EXCLUDES}, {"CTG", MQCFOP_CONTAINS_GEN}, {"EXG", MQCFOP_EXCLUDES_GEN}};
constexpr rows::Row kComparison = rows::choice("WHERE", 0, kinds::kAny, kComparisons);

std::string_view spelled_out(std::span<const Synonym> synonyms, std::string_view word) {
  const auto found = std::ranges::find(synonyms, word, &Synonym::first);
  return found == synonyms.end() ? word : found->second;
}

bool answers_to(const Attribute& attribute, std::string_view word) {
  return attribute.type == ValueType::kFlag ? attribute.number_for(word).has_value() : attribute.name == word;
}

std::string_view clipped(std::string_view word) { return word.substr(0, 64); }

class Parser {
 public:
  Parser(std::vector<Term> terms, Strictness strictness)
      : terms_(std::move(terms)), strictness_(strictness) {}

  // Reads only as far as to know which command it is.
  bool identify() { return check(find_spec()); }

  void read_rest() {
    if (!spec().unbuilt.empty()) return;
    const auto noun_and_after = std::span(terms_).subspan(1);
    if (!check(read_name(terms_[1])) || !check(read_subtype())) return;
    for (const Term& term : noun_and_after.subspan(1)) {
      current_ = &term;
      if (&term != subtype_term_ && !check(read_keyword(term))) return;
    }
  }

  Parsed& result() { return parsed_; }

 private:
  static Error mistake(std::string text) { return {MQRCCF_PARM_SYNTAX_ERROR, std::move(text)}; }
  const CommandSpec& spec() const { return *command_.spec; }

  bool check(const Status& status) {
    if (!status.ok()) parsed_.error = {current_->begin, current_->end, status.error().text};
    return status.ok();
  }

  Status find_spec() {
    current_ = &terms_[0];
    const std::string_view verb = spelled_out(kVerbSynonyms, terms_[0].word);
    const std::string_view noun = terms_.size() > 1 ? spelled_out(kNounSynonyms, terms_[1].word) : "";
    for (const CommandSpec& candidate : command_table()) {
      if (candidate.noun == noun && candidate.verb == verb && !terms_[0].bracketed) {
        command_.spec = &candidate;
        command_.kind = only_kind(candidate.kinds);
        return {};
      }
    }
    return unknown_command(verb, noun);
  }

  Error unknown_command(std::string_view verb, std::string_view noun) {
    std::vector<std::string_view> verbs, nouns;
    for (const CommandSpec& candidate : command_table()) {
      if (!candidate.unbuilt.empty()) continue;
      verbs.push_back(candidate.verb);
      if (candidate.verb == verb) nouns.push_back(candidate.noun);
    }
    if (verb.starts_with('*')) return mistake("A comment has its * in the first column.");
    if (nouns.empty())
      return mistake(fmt::format("{} is not a command.{}", clipped(verb), suggestion(verb, verbs)));
    if (noun.empty() || terms_[0].bracketed)
      return mistake(fmt::format("{} needs a type of object next.", verb));
    current_ = &terms_[1];
    return mistake(
        fmt::format("Tenace has no command {} {}.{}", verb, clipped(noun), suggestion(noun, nouns)));
  }

  Status read_name(const Term& noun) {
    current_ = &noun;
    if (spec().name_rule == NameRule::kNone) {
      return noun.bracketed ? mistake(fmt::format("{} takes no name.", spec().noun)) : Status();
    }
    if (!noun.bracketed && spec().name_rule == NameRule::kOptional) {
      command_.name = "*";
      return {};
    }
    if (noun.items.size() != 1)
      return mistake(fmt::format("{0} needs one name in brackets: {0}(name).", spec().noun));
    command_.name = unpadded(noun.items.front().text);
    return check_name(spec(), command_.name);
  }

  // CHLTYPE or AUTHTYPE decides which other keywords there are, so it is read first.
  Status read_subtype() {
    const Attribute* subtype = subtype_attribute(spec().kinds);
    if (!subtype || !spec().fields.empty()) return {};
    const auto term = std::ranges::find(terms_.begin() + 2, terms_.end(), subtype->name, &Term::word);
    if (term == terms_.end()) {
      if (!spec().sets_attributes) return {};
      return mistake(fmt::format("{} must follow the name: {}.", subtype->name, subtype->describe_values()));
    }
    current_ = subtype_term_ = &*term;
    TENACE_ASSIGN(const Value value, parse_value(*subtype, *term));
    command_.kind = kind_with_subtype(spec().kinds, std::get<int32_t>(value));
    return {};
  }

  const Attribute* find_field(std::string_view word) const {
    const auto found =
        std::ranges::find_if(spec().fields, [&](const Attribute* field) { return answers_to(*field, word); });
    return found == spec().fields.end() ? nullptr : *found;
  }

  Status read_keyword(const Term& term) {
    const std::string_view word = spelled_out(kKeywordSynonyms, term.word);
    const Attribute* field = find_field(word);
    for (const Attribute& option : spec().options) {
      const bool asks_to_see = field && !term.bracketed && option.type != ValueType::kFlag;
      if (answers_to(option, word) && !asks_to_see) return read_into(command_.options, option, term);
    }
    if (!spec().fields.empty()) return read_display_keyword(term, field);

    const Attribute* attribute = spec().sets_attributes ? find_attribute(*command_.kind, word) : nullptr;
    const bool settable = attribute && attribute->role == Role::kSettable;
    if (strictness_ == Strictness::kLenient) {
      const bool matters = settable && attribute->effect == Effect::kActedOn && attribute->name != "DESCR";
      if (matters) return read_into(command_.attributes, *attribute, term);
      if (!settable || !read_into(command_.attributes, *attribute, term).ok())
        parsed_.skipped.push_back(term);
      return {};
    }
    if (settable) return read_into(command_.attributes, *attribute, term);
    if (attribute && attribute->role == Role::kSubtype && subtype_term_) return repeated(term);
    const bool is_this_scope =
        word == "CMDSCOPE" && term.items.size() == 1 && trim(term.items[0].text).empty();
    if (!attribute && spec().sets_attributes &&
        (is_this_scope || std::ranges::count(kMainframeAttributes, word) > 0)) {
      command_.left_out.emplace_back(word);
      return {};
    }
    if (attribute) return mistake(fmt::format("{} can be displayed, but not set.", word));
    return unknown_keyword(term.word);
  }

  Status read_display_keyword(const Term& term, const Attribute* field) {
    if (term.word == "WHERE") return read_filter(term);
    // MONITOR and LOG ask for groups of fields, and ALL includes those.
    const bool all = term.word == "ALL" || (term.word == "MONITOR" && spec().noun.ends_with("STATUS")) ||
                     (term.word == "LOG" && spec().noun == "QMSTATUS");
    if (!field && !all) return unknown_keyword(term.word);
    if (term.bracketed)
      return mistake(fmt::format("{0} takes no value here. To filter, use WHERE({0} EQ value).", term.word));
    if (field) {
      command_.requested.push_back(field->selector);
    } else {
      command_.all_requested = true;
    }
    return {};
  }

  Status read_filter(const Term& term) {
    if (command_.filter) return repeated(term);
    if (term.items.size() != 3)
      return mistake("WHERE takes a keyword, an operator and a value: WHERE(CURDEPTH GT 0).");
    const Attribute* field = find_field(spelled_out(kKeywordSynonyms, term.items[0].text));
    if (!field) return unknown_keyword(term.items[0].text);
    TENACE_ASSIGN(const Value comparison, parse_scalar(kComparison, term.items[1]));
    // A flag is filtered as in WHERE(SHARE EQ NO).
    const bool yes_or_no =
        field->type == ValueType::kFlag && (term.items[2].text == "YES" || term.items[2].text == "NO");
    const Item operand =
        yes_or_no ? Item{std::string(field->words[term.items[2].text == "NO"].name)} : term.items[2];
    TENACE_ASSIGN(Value value, parse_scalar(*field, operand));
    command_.filter = {field, std::get<int32_t>(comparison), std::move(value)};
    return check_filter(*command_.filter);
  }

  Status read_into(Record& record, const Attribute& attribute, const Term& term) {
    TENACE_ASSIGN(Value value, parse_value(attribute, term));
    const auto earlier = std::ranges::find(record, attribute.selector,
                                           [](const Parameter& each) { return each.attribute->selector; });
    if (earlier == record.end()) {
      record.push_back({&attribute, std::move(value), term.begin});
      return {};
    }
    // A policy alone gives a list by repeating its keyword.
    if (spec().kinds != kinds::kPolicy || attribute.type != ValueType::kTextList) return repeated(term);
    std::ranges::move(std::get<std::vector<std::string>>(value),
                      std::back_inserter(std::get<std::vector<std::string>>(earlier->value)));
    return attribute.check(earlier->value);
  }

  static Error repeated(const Term& term) {
    return mistake(fmt::format("{} repeats or contradicts an earlier keyword. Give it once.", term.word));
  }

  Error unknown_keyword(std::string_view word) const {
    const std::string_view subtype = command_.kind ? command_.kind->subtype_word : "";
    return mistake(fmt::format("{} is not a keyword of {} {}{}{}.{}", clipped(word), spec().verb, spec().noun,
                               subtype.empty() ? "" : " for the type ", subtype,
                               suggestion(word, keywords_of(command_))));
  }

  std::vector<Term> terms_;
  Strictness strictness_;
  Parsed parsed_;
  Command& command_ = parsed_.command;
  const Term* current_ = nullptr;
  const Term* subtype_term_ = nullptr;
};

}  // namespace

Parsed parse_mqsc(const Statement& statement, Strictness strictness) {
  Terms split = split_terms(statement.text);
  if (!statement.fault.empty()) {
    split.error = {statement.pieces.back().offset, statement.text.size(), statement.fault};
  }
  if (split.terms.empty()) return {.error = split.error.value_or(SyntaxError{0, 0, "There is no command."})};
  Parser parser(std::move(split.terms), strictness);
  if (parser.identify() && !split.error) parser.read_rest();
  if (split.error) parser.result().error = std::move(split.error);
  return std::move(parser.result());
}

std::vector<std::string_view> keywords_of(const Command& command) {
  const CommandSpec& spec = *command.spec;
  std::vector<std::string_view> keywords;
  const auto add = [&](const Attribute& attribute) {
    if (attribute.type != ValueType::kFlag) return keywords.push_back(attribute.name);
    for (const Word& word : attribute.words) keywords.push_back(word.name);
  };
  for (const Attribute& option : spec.options) add(option);
  for (const Attribute* field : spec.fields) add(*field);
  if (!spec.fields.empty()) keywords.insert(keywords.end(), {"ALL", "WHERE"});
  if (spec.sets_attributes && subtype_attribute(spec.kinds)) add(*subtype_attribute(spec.kinds));
  if (spec.sets_attributes && command.kind) {
    for (const Attribute* attribute : attributes_of(*command.kind)) {
      if (attribute->role == Role::kSettable) add(*attribute);
    }
  }
  std::erase(keywords, "");
  std::ranges::sort(keywords);
  keywords.erase(std::ranges::unique(keywords).begin(), keywords.end());
  return keywords;
}

}  // namespace tenace::admin
