#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tenace {

// One command's command line. It keeps CLI11, which compiles slowly, behind one file.
//
//   arguments.positional("QMGR", name, "The queue manager").required();
//   arguments.flag("-q,--quiet", quiet, "Print nothing");
//   arguments.option("--port", "PORT", port, "Where to listen").range(1, 65535);
//   if (const auto exit_code = arguments.parse()) return *exit_code;
//
// A variable keeps its value if its argument is absent. IBM's long flags with one dash, such as -lla, work.
class Arguments {
 public:
  // Where a value goes. A vector takes a repeated option, or all remaining positionals.
  struct Target {
    Target(std::string& text);
    Target(std::optional<std::string>& text);
    Target(std::vector<std::string>& texts);
    Target(int64_t& number);
    Target(std::optional<int64_t>& number);

    std::function<void(const std::string&)> store;
    bool numeric = false;
    bool repeated = false;
  };

  class Parameter {
   public:
    Parameter& required();
    Parameter& range(int64_t least, int64_t most);
    Parameter& one_of(std::vector<std::string> choices);
    // `name` is one spelling of another parameter.
    Parameter& excludes(std::string name);

   private:
    friend class Arguments;
    std::string problem_with(const std::string& value) const;

    std::string names_, value_name_, help_;
    std::optional<Target> target_;
    bool* flag_ = nullptr;
    bool required_ = false;
    int64_t least_ = INT64_MIN, most_ = INT64_MAX;
    std::vector<std::string> choices_, excluded_;
  };

  // `program` is the command as the user typed it: "crtmqm" or "tenace put".
  Arguments(std::string program, std::string summary, int usage_exit_code, std::vector<std::string> words);

  // The reference lasts until the next declaration.
  Parameter& flag(std::string names, bool& present, std::string help);
  Parameter& option(std::string names, std::string value_name, Target target, std::string help);
  Parameter& positional(std::string name, Target target, std::string help);
  // Examples and exit codes, at the end of --help.
  void footer(std::string text) { footer_ = std::move(text); }

  // Takes words out of the command line, in order, before parse() sees them.
  std::vector<std::string> take_words(bool (*wanted)(const std::string& word));

  // An exit code if the command should end now: help was printed, or a mistake reported.
  std::optional<int> parse();
  // Reports a mistake that parse() cannot see, and returns the exit code for it.
  int reject(const std::string& problem) const;

  const std::string& program() const { return program_; }

 private:
  std::string program_, summary_, footer_;
  int usage_exit_code_;
  std::vector<std::string> words_;
  std::vector<Parameter> parameters_;
};

}  // namespace tenace
