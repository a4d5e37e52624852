#include "base/home.h"
#include "cli/commands.h"
#include "cli/support/control_support.h"

namespace tenace {

int run_env(Arguments& arguments) {
  arguments.footer("For a POSIX shell:  eval \"$(tenace env)\"");
  if (const auto exit_code = arguments.parse()) return *exit_code;

  const std::string prefix = installation_folder();
  const std::string headers = prefix + "/inc", libraries = prefix + "/lib64";
  const auto set = [](const std::string& name, const std::string& value) {
    print_line("export " + name + "=" + shell_quoted(value));
  };
  const auto prepend = [](const std::string& name, const std::string& folder) {
    print_line("export " + name + "=" + shell_quoted(folder) + "\"${" + name + ":+:$" + name + "}\"");
  };
  // Go splits its flags at blanks outside quotes.
  const auto go_word = [](const std::string& word) {
    return word.find(' ') == std::string::npos ? word : "\"" + word + "\"";
  };

  set("TENACE_HOME", home_folder());
  prepend("PATH", prefix + "/bin");
  prepend("LD_LIBRARY_PATH", libraries);
  set("MQ_INSTALLATION_PATH", prefix);
  set("MQ_DATA_PATH", home_folder());
  set("MQ_FILE_PATH", prefix);  // Python.
  set("MQIJS_NOREDIST", "1");   // Node.js: download no client, and load no bundled one.
  set("MQIJS_PREFER_INSTALLED_LIBRARY", "1");
  set("CGO_CFLAGS", "-O2 " + go_word("-I" + headers));
  set("CGO_LDFLAGS", go_word("-L" + libraries) + " " + go_word("-Wl,-rpath," + libraries));
  prepend("COBCPY", headers);
  prepend("COB_LIBRARY_PATH", libraries);
  set("COB_PRE_LOAD", "libmqmcb");
  set("MQM_DLL_PATH", libraries);  // The q program.
  set("MQIC_DLL_PATH", libraries);
  return 0;
}

}  // namespace tenace
