#pragma once

#include <cstdint>
#include <string>

#include "auth/users.h"
#include "catalog/catalog.h"
#include "server/runtime/start_scripts.h"

// The queues, channels, users and rights of IBM's developer image.
namespace tenace {

struct DeveloperSettings {
  // An empty one leaves the user as it is.
  std::string app_password;
  std::string admin_password;
  bool is_open = false;  // With no app_password, DEV.APP.SVRCONN is to admit every client as app.
  bool listens_beyond_loopback = false;
  bool has_keys = false;  // The channels are to need TLS.
  HashCost hash_cost = HashCost::kUsual;
};

// From MQ_APP_PASSWORD, MQ_ADMIN_PASSWORD and TENACE_DEV_OPEN.
DeveloperSettings developer_settings_from_environment();

struct MadeUpPassword {
  std::string user;
  std::string password;
};

// Defines only what is missing, so that a second run undoes none of the developer's changes, unless they
// leave app open to more than `settings` allow. For the start, before any connection is served.
Result<std::vector<MadeUpPassword>> set_up_developer_objects(const StartingManager& starting,
                                                             const DeveloperSettings& settings);

// Whom DEV.APP.SVRCONN admits with no password, as a sentence for people. Empty if nobody.
std::string developer_channel_warning(const Catalog& catalog);

}  // namespace tenace
