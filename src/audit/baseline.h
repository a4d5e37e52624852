#pragma once

#include <set>
#include <string>
#include <string_view>

#include "audit/finding.h"
#include "base/result.h"

// Findings that someone has accepted. Each is known by its rule, queue manager, object and subject, so it
// stays accepted when its line number or a count changes.
namespace tenace::audit {

using Baseline = std::set<std::string>;

// Reads what write_baseline() or report_json() wrote, in any encoding that runmqsc reads. An error names the
// line.
Result<Baseline> parse_baseline(std::string_view bytes);
// Every finding of `level` or above, one a line.
std::string write_baseline(const Report& report, Level level);
// Takes the accepted findings out of the report, and notes the entries that match none.
void apply_baseline(const Baseline& baseline, Report& report);

}  // namespace tenace::audit
