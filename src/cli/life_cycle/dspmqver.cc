#include <sys/utsname.h>

#include <fmt/core.h>

#include "catalog/object.h"
#include "cli/commands.h"
#include "cli/support/control_support.h"

namespace tenace {

int run_dspmqver(Arguments& arguments) {
  int64_t fields = -1;
  int64_t components = 1;
  bool bare = false, ignored = false;
  arguments
      .option("-f", "FIELDS", fields,
              "The sum of: 1 name, 2 version, 4 level, 8 build type, 16 platform, 32 mode, 64 system, "
              "128 installation path, 512 installation name, 1024 command level, 4096 data path")
      .range(1, 32767);
  arguments.flag("-b", bare, "Values only, without titles");
  arguments.option("-p", "COMPONENTS", components, "No effect: Tenace is one component");
  arguments.flag("-a", ignored, "No effect: all fields are shown");
  arguments.flag("-i", ignored, "No effect: the installation is shown");
  arguments.flag("-v", ignored, "No effect");
  if (const auto exit_code = arguments.parse()) return *exit_code;

  const int level = Object(ObjectType::kQueueManager, 0, "").number(MQIA_COMMAND_LEVEL);
  utsname system{};
  uname(&system);
  const struct {
    int64_t bit;
    std::string title, value;
  } rows[] = {
      {1, "Name:", "Tenace"},
      // Scripts compare this with the release of IBM MQ that they need.
      {2, "Version:", fmt::format("{}.{}.{}.0", level / 100, level / 10 % 10, level % 10)},
      {4, "Level:", "tenace-" TENACE_VERSION},
#ifdef __OPTIMIZE__
      {8, "BuildType:", "Production"},
#else
      {8, "BuildType:", "Debug"},
#endif
      {16, "Platform:", std::string("Tenace for Linux (") + system.machine + " platform)"},
      {32, "Mode:", "64-bit"},
      {64, "O/S:", std::string(system.sysname) + " " + system.release},
      {512, "InstName:", "Tenace"},
      {128, "InstPath:", installation_folder()},
      {4096, "DataPath:", home_folder()},
      {1024, "MaxCmdLevel:", std::to_string(level)},
  };
  constexpr size_t kTitleWidth = 13;
  for (const auto& row : rows) {
    if ((fields & row.bit) == 0) continue;
    print_line(bare ? row.value : row.title + std::string(kTitleWidth - row.title.size(), ' ') + row.value);
  }
  return 0;
}

}  // namespace tenace
