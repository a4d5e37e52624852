#include "monitor/host_figures.h"

#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <fstream>
#include <numeric>
#include <string>

namespace tenace::monitor {
namespace {

uint64_t microseconds_of(const timeval& time) { return time.tv_sec * 1'000'000 + time.tv_usec; }

}  // namespace

bool read_use(const std::string& path, FileSystemUse& use) {
  struct statvfs figures{};
  if (statvfs(path.c_str(), &figures) != 0) return false;
  use = {figures.f_blocks * figures.f_frsize, (figures.f_blocks - figures.f_bfree) * figures.f_frsize,
         figures.f_bavail * figures.f_frsize};
  return true;
}

std::optional<HostFigures> read_host_figures(const QueueManagerPaths& paths) {
  enum Tick : uint8_t {
    kUser,
    kNice,
    kSystem,
    kIdle,
    kWaiting,
    kInterrupts,
    kSoftInterrupts,
    kStolen,
    kTicks
  };
  std::array<uint64_t, kTicks> ticks{};
  std::string heading;
  std::ifstream processor("/proc/stat"), memory("/proc/self/statm");
  processor >> heading;
  for (uint64_t& count : ticks) processor >> count;
  uint64_t mapped_pages = 0, resident_pages = 0;
  memory >> mapped_pages >> resident_pages;

  HostFigures figures;
  struct sysinfo machine{};
  rusage own{};
  if (!processor || !memory || sysinfo(&machine) != 0 || getrusage(RUSAGE_SELF, &own) != 0 ||
      !read_use(paths.store(), figures.store) || !read_use(paths.errors(), figures.errors)) {
    return std::nullopt;
  }
  const uint64_t tick_us = 1'000'000 / sysconf(_SC_CLK_TCK);
  figures.all_us = std::reduce(ticks.begin(), ticks.end()) * tick_us;
  figures.user_us = (ticks[kUser] + ticks[kNice]) * tick_us;
  figures.system_us = (ticks[kSystem] + ticks[kInterrupts] + ticks[kSoftInterrupts]) * tick_us;
  figures.own_user_us = microseconds_of(own.ru_utime);
  figures.own_system_us = microseconds_of(own.ru_stime);
  for (size_t i = 0; i < figures.load_hundredths.size(); ++i)
    figures.load_hundredths[i] = static_cast<int64_t>(machine.loads[i] * 100 >> SI_LOAD_SHIFT);
  figures.memory_bytes = uint64_t{machine.totalram} * machine.mem_unit;
  figures.free_memory_bytes = uint64_t{machine.freeram} * machine.mem_unit;
  figures.own_memory_bytes = resident_pages * sysconf(_SC_PAGESIZE);
  return figures;
}

}  // namespace tenace::monitor
