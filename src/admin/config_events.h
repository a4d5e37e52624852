#pragma once

#include <string>

#include "admin/command.h"
#include "engine/event.h"
#include "engine/history_entry.h"

// Definitions as configuration events and the history show them.
namespace tenace::admin {

// What the definition holds, as DISPLAY shows it, but nothing live and no password.
Record stored_fields(const Object& object);
// Its name; of an authority record or a channel rule, its profile.
std::string shown_name(const Object& object);

// An MQOT_*. MQOT_NONE for a type that has no configuration events.
int32_t event_object_type(ObjectType type);
Event config_event(const Catalog& catalog, Reason reason, const Actor& actor, const Object& object);
// Those that CONFIGEV asks for.
void raise_config_events(Engine& engine, const HistoryEntry& change);

}  // namespace tenace::admin
