// The only file that includes CLI11.
#include <algorithm>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/support/arguments.h"
#include "cli/support/output.h"

namespace tenace {
namespace {

// CLI11 knows -x and --word. IBM's -word is given to it as --word, and respelt in all that it prints.
class OneDashWords {
 public:
  std::string declare(const std::string& name) {
    if (name.size() > 2 && name[0] == '-' && name[1] != '-' && name[2] != ',') words_.push_back(name);
    return to_cli11(name);
  }

  std::string to_cli11(const std::string& word) const {
    return std::find(words_.begin(), words_.end(), word) != words_.end() ? "-" + word : word;
  }

  std::string from_cli11(std::string text, bool keep_columns) const {
    for (const std::string& word : words_) {
      for (size_t at = 0; (at = text.find("-" + word, at)) != std::string::npos; at += word.size()) {
        if (std::isalnum(static_cast<unsigned char>(text[at + 1 + word.size()])) != 0) continue;
        text.erase(at, 1);
        const size_t gap = text.find("  ", at);
        if (keep_columns && gap < text.find('\n', at)) text.insert(gap, " ");
      }
    }
    return text;
  }

 private:
  std::vector<std::string> words_;
};

}  // namespace

std::optional<int> Arguments::parse() {
  CLI::App app(summary_, program_);
  app.footer(footer_);
  const bool h_is_taken = std::any_of(parameters_.begin(), parameters_.end(), [](const Parameter& parameter) {
    return parameter.names_ == "-h" || parameter.names_.starts_with("-h,");
  });
  app.set_help_flag(h_is_taken ? "--help" : "-h,--help", "Print this help");

  OneDashWords one_dash;
  std::vector<CLI::Option*> options;
  for (const Parameter& parameter : parameters_) {
    const std::string names = one_dash.declare(parameter.names_);
    if (parameter.flag_ != nullptr) {
      options.push_back(app.add_flag(names, parameter.help_)->disable_flag_override());
      continue;
    }
    CLI::Option* option = app.add_option(names, CLI::callback_t(), parameter.help_);
    option->type_name(parameter.value_name_)->required(parameter.required_);
    if (parameter.target_->repeated) {
      option->take_all();
      if (!names.starts_with('-')) option->expected(1, -1)->allow_extra_args();
    }
    options.push_back(option);
  }

  std::vector<std::string> reversed;
  bool is_past_options = false;
  for (const std::string& word : words_) {
    reversed.push_back(is_past_options ? word : word == "-?" ? "--help" : one_dash.to_cli11(word));
    // CLI11 would take [1,2] for the two values 1 and 2. No argument can hold a NUL.
    if (word.starts_with('[') && word.ends_with(']')) reversed.back() += '\0';
    is_past_options |= word == "--";
  }
  std::ranges::reverse(reversed);
  try {
    for (size_t i = 0; i < options.size(); ++i) {
      for (const std::string& other : parameters_[i].excluded_)
        options[i]->excludes(one_dash.to_cli11(other));
    }
    app.parse(reversed);
  } catch (const CLI::CallForHelp&) {
    print(one_dash.from_cli11(app.help(), true));
    return 0;
  } catch (const CLI::ParseError& error) {
    return reject(one_dash.from_cli11(error.what(), false));
  }

  for (size_t i = 0; i < options.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    if (options[i]->count() == 0) continue;
    if (parameter.flag_ != nullptr) {
      *parameter.flag_ = true;
      continue;
    }
    if (options[i]->count() > 1 && !parameter.target_->repeated) {
      return reject(parameter.names_ + " was given more than once");
    }
    for (std::string value : options[i]->results()) {
      if (value.ends_with('\0')) value.pop_back();
      const std::string problem = parameter.problem_with(value);
      if (!problem.empty()) return reject(parameter.names_ + ": " + problem);
      parameter.target_->store(value);
    }
  }
  return std::nullopt;
}

}  // namespace tenace
