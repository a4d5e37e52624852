#pragma once

#include <string>

#include "audit/estate.h"
#include "audit/finding.h"

// What `tenace audit` prints.
namespace tenace {
class Json;
}

namespace tenace::audit {

// The most routes that a drawing shows. Those with a problem come first.
inline constexpr size_t kMaxDrawnRoutes = 1000;

std::string report_text(const Report& report, bool colour);
std::string report_json(const Report& report);
std::string report_csv(const Report& report);  // The findings only.
std::string report_svg(const Estate& estate, const Report& report);

// One line, such as "1 error, 2 warnings, 5 notes; 1 route not checked".
std::string report_summary(const Report& report);
// The counts of all files together.
Reading total_reading(const Report& report);
// Adds "file" and "line", if there is a file.
void add_place(Json& json, const Place& place);

}  // namespace tenace::audit
