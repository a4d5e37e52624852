#pragma once

#include <string>
#include <vector>

#include "audit/site.h"
#include "base/result.h"

// Queue managers as MQSC files describe them.
namespace tenace::audit {

struct MqscFile {
  std::string queue_manager;  // Empty to take the name from the dump's header, or else from the file's stem.
  std::string path;
  std::string bytes;
};

std::string queue_manager_of(const MqscFile& file);

// Files that were given one name apply in order, to a new queue manager. Fails if two files would get one
// name by inference, or if a file is not MQSC at all.
Result<std::vector<Site>> load_sites(const std::vector<MqscFile>& files);

}  // namespace tenace::audit
