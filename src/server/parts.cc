#include "server/parts.h"

#include <unistd.h>

#include <algorithm>

#include "admin/group_status.h"
#include "server/services.h"

namespace tenace {

Parts::Parts(const Foundation& foundation, const DoorLimits& limits, const TokenIssuers& issuers)
    : foundation_(foundation),
      alarms_(foundation.loop),
      executor_(foundation.executor),
      manager_{foundation.engine, controls_, foundation.clock,           foundation.logger,
               alarms_,           slices_,   foundation.clock.wall_ms(), getpid()},
      trouble_(foundation.logger, alarms_),
      accounts_(foundation.engine, executor_),
      passwords_(foundation.engine, executor_, alarms_, foundation.random, trouble_),
      tokens_(issuers, foundation.paths.name, executor_, foundation.clock),
      admission_(foundation.engine, accounts_, passwords_, tokens_, trouble_),
      tls_(foundation.engine, foundation.paths, executor_),
      doors_({foundation.engine, admission_, verbs_, trouble_, alarms_, foundation.clock, foundation.random,
              foundation.group != nullptr ? static_cast<uint32_t>(foundation.group->status().term) : 0,
              foundation.deposed},
             limits) {
  const auto& [paths, loop, engine, store, executor, clock, random, logger, automatic, allowed, group,
               deposed] = foundation_;
  doors_.offer_tls_with([this](std::unique_ptr<Stream> stream) { return tls_.offer(std::move(stream)); });

  controls_.group = group;
  add_bridges_verb(manager_, verbs_);
  add_snapshot_verb(manager_, verbs_);
  add_status_verb(manager_, verbs_);
  add_transaction_verbs(manager_, verbs_);
  add(make_monitoring(manager_, paths, store, executor_, verbs_, controls_));
  add(make_administration(manager_, verbs_));

  services_.push_back(&doors_);
  add(make_local_door(doors_, loop, paths));
  add(make_client_channels(doors_, engine, logger, controls_));
  add(make_listeners(doors_, loop, executor_, manager_, controls_, automatic));

  // Access control stops before the doors, and so answers the connections that wait for it.
  add(make_access_service(engine, accounts_, logger, verbs_, controls_));
  services_.push_back(&passwords_);

  add(make_message_channels(doors_, loop, tls_, controls_, logger, automatic));
  add(make_service_programs(manager_, paths, alarms_, controls_, automatic, allowed));
}

Parts::~Parts() {
  executor_.cancel();
  while (!owned_.empty()) owned_.pop_back();
}

void Parts::add(std::unique_ptr<Service> service) {
  TENACE_CHECK(started_ == 0);
  if (service) services_.push_back(owned_.emplace_back(std::move(service)).get());
}

Status Parts::start() {
  for (; started_ < services_.size(); ++started_) TENACE_TRY(services_[started_]->start());
  return {};
}

void Parts::ready() {
  for (Service* service : services_) service->ready();
}

void Parts::quiesce() {
  for (size_t i = started_; i-- > 0;) services_[i]->quiesce();
}

void Parts::stop() {
  for (size_t i = started_; i-- > 0;) services_[i]->stop();
}

void Parts::abandon() {
  for (size_t i = started_; i-- > 0;) services_[i]->abandon();
}

bool Parts::quiesced() const { return all_started(&Service::quiesced); }

bool Parts::stopped() const { return all_started(&Service::stopped); }

bool Parts::all_started(bool (Service::*condition)() const) const {
  return std::all_of(services_.begin(), services_.begin() + static_cast<ptrdiff_t>(started_),
                     [&](const Service* service) { return (service->*condition)(); });
}

}  // namespace tenace
