#pragma once

#include <string>
#include <vector>

#include "audit/estate.h"
#include "audit/mqsc_sites.h"
#include "cli/support/arguments.h"

// What `tenace explain` and `tenace audit` share.
namespace tenace {

inline constexpr int kExitCouldNotRun = 2;
inline constexpr size_t kMaxAuditedFileBytes = size_t{1} << 30;

void declare_mqsc_option(Arguments& arguments, std::vector<std::string>& files);

Result<std::vector<audit::MqscFile>> read_mqsc_arguments(const std::vector<std::string>& files);

// The queue managers in `files` ([NAME=]FILE), and a snapshot of each in `running`. The first of those is
// asked about `opened`: see kSnapshotVerb.
Result<audit::Estate> load_estate(const std::vector<std::string>& files,
                                  const std::vector<std::string>& running,
                                  std::vector<std::string> opened = {});

// Fails with a text that lists the names that there are.
Result<const audit::Site*> find_site(const audit::Estate& estate, const std::string& name);

// Whether standard output is a terminal that wants colour.
bool wants_colour();

}  // namespace tenace
