#pragma once

#include "catalog/catalog.h"
#include "message/transmission.h"

namespace tenace::mca {

// Whether it is a trace-route message that says MQROUTE_DELIVER_NO, and this queue manager is where it ends.
bool ends_undelivered(const Catalog& catalog, const Transmission& message);

}  // namespace tenace::mca
