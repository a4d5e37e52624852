#include "audit/audit.h"

#include <algorithm>
#include <tuple>

#include "audit/rules.h"

namespace tenace::audit {

Finding& Auditor::add(RuleId id, const Held& held, Selector selector, std::string message, std::string fix) {
  const Places& places = held.site->places;
  Place place = places.of(*held.object, selector);
  // What no command touched is as the first file found it.
  if (place.file.empty() && !places.files().empty()) place = {places.files().front(), 1};
  if (selector == persistence_selector(*held.object) || selector == kResetPersistence) {
    const std::string history = last_persistence_change(*held.site, *held.object);
    if (!history.empty()) message += " " + history;
  }
  if (held.site->is_learnt) fix = "* On " + held.site->name() + ":\n" + fix;
  return report_.findings.emplace_back(Finding{id, held.site->name(), held.object->name(),
                                               std::string(keyword(*held.object)), "", std::move(message),
                                               std::move(fix), std::move(place)});
}

void Auditor::add_refusal(const Site& site, const RefusedCommand& command) {
  report_.findings.push_back({RuleId::kCommandRefused, site.name(), command.object, "", "",
                              "The command was not applied: " + command.problem,
                              "Correct the command, or give the file that it depends on first.",
                              command.place});
}

void Auditor::add_unchecked(const Held& start, const Journey& journey) {
  report_.unchecked.push_back({start.site->name(), start.object->name(), std::string(keyword(*start.object)),
                               journey.problem.text, start.site->places.of(*start.object)});
}

void Auditor::note_use(const Journey& journey) {
  const auto note = [&](const Object* object) {
    if (object != nullptr && is_system(*object)) used_.insert(object);
  };
  for (const Visit& visit : journey.visits) note(visit.object);
  for (const Leg& leg : journey.legs) note(leg.onward.receiver);
  if (journey.copy) note_use(journey.copy->journey);
}

std::string cause_of(const Error& error) { return error.text.substr(0, error.text.find(". ")); }

std::string cure_of(const Error& error) {
  const size_t stop = error.text.find(". ");
  if (stop == std::string::npos) return "";
  const std::string cure = error.text.substr(stop + 2);
  return cure.starts_with("To ") ? cure.substr(cure.find(": ") + 2) : cure + ".";
}

std::vector<const Object*> starting_points(const Site& site) {
  std::vector<const Object*> points;
  for (const auto& [name, queue] : site.catalog.all(ObjectType::kQueue)) {
    if (!is_system(queue) && !(queue.is_queue(MQQT_LOCAL) && is_temporary(queue))) points.push_back(&queue);
  }
  for (const auto& [name, topic] : site.catalog.all(ObjectType::kTopic)) {
    if (!is_system(topic) && !site.borrowed.contains(&topic) && !topic.text(MQCA_TOPIC_STRING).empty())
      points.push_back(&topic);
  }
  return points;
}

Report run_rules(const Estate& estate, std::vector<const Site*> sites) {
  Report report;
  report.sites = std::move(sites);
  Auditor auditor(estate, report);
  // Routes come first: they show which SYSTEM objects matter.
  for (const Site& site : estate.sites()) {
    for (const Object* start : starting_points(site)) check_route(auditor, {&site, start});
    check_subscriptions(auditor, site);
    if (site.live) check_defaulted_puts(auditor, site, *site.live);
    if (site.live) check_unstated_puts(auditor, site, *site.live);
  }
  for (const Site& site : estate.sites()) {
    check_definitions(auditor, site);
    if (site.live) check_depths(auditor, site, *site.live);
    if (site.live) check_waiting_work(auditor, site, *site.live);
    for (const RefusedCommand& command : site.reading.refused) auditor.add_refusal(site, command);
  }
  check_shared_definitions(auditor);

  if (report.sites.size() < estate.sites().size()) {
    const auto elsewhere = [&](const auto& entry) {
      return std::ranges::count(report.sites, entry.queue_manager, &Site::name) == 0;
    };
    std::erase_if(report.findings, elsewhere);
    std::erase_if(report.unchecked, elsewhere);
  }
  std::ranges::stable_sort(report.findings, [](const Finding& left, const Finding& right) {
    return std::tie(left.id, left.queue_manager, left.object) <
           std::tie(right.id, right.queue_manager, right.object);
  });
  return report;
}

}  // namespace tenace::audit
