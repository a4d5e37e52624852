#pragma once

#include <string>
#include <vector>

#include "audit/mqsc_sites.h"

// What becomes of an estate's definitions in Tenace. It reads the attribute table, so it is as current as
// that.
namespace tenace::audit {

enum class Fit : uint8_t { kWorks, kDiffers, kStays };
std::string_view fit_name(Fit fit);  // "works", "differs" or "stays".

struct Obstacle {
  Fit fit;
  std::string cause, cure;
};

struct MigratedObject {
  std::string queue_manager;
  std::string label;  // "QLOCAL(ORDERS)".
  Place place;
  std::vector<Obstacle> obstacles;

  Fit fit() const;
};

// In the order of the files. A SYSTEM object is there only if something is in its way.
Result<std::vector<MigratedObject>> assess_migration(const std::vector<MqscFile>& files);

}  // namespace tenace::audit
