#include "cli/support/arguments.h"

#include <algorithm>

#include "base/text.h"
#include "cli/support/output.h"

namespace tenace {

Arguments::Target::Target(std::string& text) : store([&text](const std::string& value) { text = value; }) {}
Arguments::Target::Target(std::optional<std::string>& text)
    : store([&text](const std::string& value) { text = value; }) {}
Arguments::Target::Target(std::vector<std::string>& texts)
    : store([&texts](const std::string& value) { texts.push_back(value); }), repeated(true) {}
Arguments::Target::Target(int64_t& number)
    : store([&number](const std::string& value) { number = parse_integer(value).value_or(0); }),
      numeric(true) {}
Arguments::Target::Target(std::optional<int64_t>& number)
    : store([&number](const std::string& value) { number = parse_integer(value); }), numeric(true) {}

Arguments::Parameter& Arguments::Parameter::required() {
  required_ = true;
  return *this;
}

Arguments::Parameter& Arguments::Parameter::range(int64_t least, int64_t most) {
  least_ = least;
  most_ = most;
  return *this;
}

Arguments::Parameter& Arguments::Parameter::one_of(std::vector<std::string> choices) {
  choices_ = std::move(choices);
  return *this;
}

Arguments::Parameter& Arguments::Parameter::excludes(std::string name) {
  excluded_.push_back(std::move(name));
  return *this;
}

std::string Arguments::Parameter::problem_with(const std::string& value) const {
  if (target_->numeric) {
    const std::optional<int64_t> number = parse_integer(value);
    if (!number) return "'" + value + "' is not a whole number";
    if (*number < least_ || *number > most_) {
      return value + " is not between " + std::to_string(least_) + " and " + std::to_string(most_);
    }
  }
  if (choices_.empty() || std::find(choices_.begin(), choices_.end(), value) != choices_.end()) return "";
  std::string problem = "'" + value + "' is not one of:";
  for (const std::string& choice : choices_) problem += " " + choice;
  return problem;
}

Arguments::Arguments(std::string program, std::string summary, int usage_exit_code,
                     std::vector<std::string> words)
    : program_(std::move(program)),
      summary_(std::move(summary)),
      usage_exit_code_(usage_exit_code),
      words_(std::move(words)) {}

Arguments::Parameter& Arguments::flag(std::string names, bool& present, std::string help) {
  Parameter& parameter = parameters_.emplace_back();
  parameter.names_ = std::move(names);
  parameter.help_ = std::move(help);
  parameter.flag_ = &present;
  return parameter;
}

Arguments::Parameter& Arguments::option(std::string names, std::string value_name, Target target,
                                        std::string help) {
  Parameter& parameter = parameters_.emplace_back();
  parameter.names_ = std::move(names);
  parameter.value_name_ = std::move(value_name);
  parameter.help_ = std::move(help);
  parameter.target_ = std::move(target);
  return parameter;
}

Arguments::Parameter& Arguments::positional(std::string name, Target target, std::string help) {
  return option(std::move(name), "", std::move(target), std::move(help));
}

int Arguments::reject(const std::string& problem) const {
  print_error(program_ + ": " + problem);
  print_error("Run '" + program_ + " --help' for its usage.");
  return usage_exit_code_;
}

std::vector<std::string> Arguments::take_words(bool (*wanted)(const std::string& word)) {
  std::vector<std::string> taken;
  for (const std::string& word : words_) {
    if (wanted(word)) taken.push_back(word);
  }
  std::erase_if(words_, wanted);
  return taken;
}

}  // namespace tenace
