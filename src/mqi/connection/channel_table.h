#pragma once

#include <string>
#include <vector>

#include "base/random.h"
#include "mqi/connection/target.h"

// Client channel definition tables, in IBM's JSON form.
namespace tenace {

inline constexpr size_t kMaxChannelTableBytes = size_t{4} << 20;

struct ChannelTableEntry {
  std::string queue_manager;  // A queue manager's name, or a group's.
  int32_t weight = 0;
  bool has_affinity = true;
  ClientChannel channel;
};

// The client-connection channels of a table. Both fail with 2600. `location` is a path or a file: URL.
Result<std::vector<ChannelTableEntry>> parse_channel_table(std::string_view json);
Result<std::vector<ChannelTableEntry>> load_channel_table(const std::string& location);
Result<std::string> channel_table_path(const std::string& location);

// The channels to try for a name: those of weight 0 by channel name, then the rest by a weighted draw. If all
// of those have affinity, the draw depends on `process_seed` alone, so a process keeps to one queue manager.
std::vector<ClientChannel> choose_channels(std::vector<ChannelTableEntry> table,
                                           std::string_view queue_manager, Random& random,
                                           uint64_t process_seed);

}  // namespace tenace
