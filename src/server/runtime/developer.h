#pragma once

#include <cstdint>
#include <string>

#include "catalog/catalog.h"
#include "server/runtime/start_scripts.h"

// The queues, channels, users and rights of IBM's developer image.
namespace tenace {

struct DeveloperSettings {
  // An empty one leaves the user as it is. With no user app, DEV.APP.SVRCONN admits every client as app.
  std::string app_password;
  std::string admin_password;
};

// From MQ_APP_PASSWORD and MQ_ADMIN_PASSWORD.
DeveloperSettings developer_settings_from_environment();

// Defines only what is missing, so that a second run undoes none of the developer's changes. For the start,
// before any connection is served. Returns the password that it made up for a new user admin, or nothing.
Result<std::string> set_up_developer_objects(const StartingManager& starting,
                                             const DeveloperSettings& settings);

// Whether DEV.APP.SVRCONN asks for no password.
bool developer_channel_is_open(const Catalog& catalog);

}  // namespace tenace
