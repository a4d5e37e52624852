#pragma once

#include <set>
#include <string>
#include <unordered_set>

#include "audit/finding.h"
#include "audit/journey.h"

// What the rules share. Only audit.cc and the rules themselves include this.
namespace tenace::audit {

class Auditor {
 public:
  Auditor(const Estate& estate, Report& report) : estate_(estate), report_(report) {}

  const Estate& estate() const { return estate_; }

  // `selector` is the attribute at fault, which gives the finding its line.
  Finding& add(RuleId id, const Held& held, Selector selector, std::string message, std::string fix);
  void add_refusal(const Site& site, const RefusedCommand& command);
  void add_unchecked(const Held& start, const Journey& journey);
  // True once for each pair: for rules that many routes would raise about one object.
  bool first_time(RuleId id, const Object& object) { return raised_.emplace(id, &object).second; }

  void note_use(const Journey& journey);
  // A SYSTEM object matters only if an application's route uses it. Ask once all routes are noted.
  bool matters(const Object& object) const { return !is_system(object) || used_.contains(&object); }

 private:
  const Estate& estate_;
  Report& report_;
  std::set<std::pair<RuleId, const Object*>> raised_;
  std::unordered_set<const Object*> used_;
};

// An error of resolve() in its two parts.
std::string cause_of(const Error& error);
std::string cure_of(const Error& error);

void check_route(Auditor& auditor, const Held& start);
void check_subscriptions(Auditor& auditor, const Site& site);
void check_definitions(Auditor& auditor, const Site& site);
void check_shared_definitions(Auditor& auditor);
void check_defaulted_puts(Auditor& auditor, const Site& site, const LiveFacts& facts);
void check_unstated_puts(Auditor& auditor, const Site& site, const LiveFacts& facts);
void check_depths(Auditor& auditor, const Site& site, const LiveFacts& facts);
void check_waiting_work(Auditor& auditor, const Site& site, const LiveFacts& facts);

}  // namespace tenace::audit
