#include "audit/journey.h"

#include <algorithm>

#include <fmt/core.h>

#include "catalog/cluster/membership.h"
#include "catalog/streaming.h"
#include "catalog/topic_tree.h"

namespace tenace::audit {
namespace {

// Where the next leg starts.
struct Address {
  const Site* site;
  std::string queue;
  std::string queue_manager;

  bool operator==(const Address&) const = default;
};

// The queue that MQ would look for in its clusters, having failed to find it here.
std::optional<std::string> queue_sought_in_cluster(const Route& route, const Address& address) {
  if (route.status.ok() || route.queue == kAnyQueue) return std::nullopt;
  const Reason reason = route.status.reason();
  if (route.path.empty()) {
    if (reason == MQRC_UNKNOWN_OBJECT_NAME && address.queue_manager.empty()) return route.queue;
    return std::nullopt;
  }
  const Object& last = route.last();
  if (reason == MQRC_UNKNOWN_ALIAS_BASE_Q && last.number(MQIA_BASE_TYPE) != MQOT_TOPIC) {
    return route.queue.empty() ? std::nullopt : std::optional(route.queue);
  }
  if (!last.is_queue(MQQT_REMOTE) || !last.text(MQCA_REMOTE_Q_MGR_NAME).empty()) return std::nullopt;
  if (reason == MQRC_UNKNOWN_OBJECT_NAME) return route.queue;
  if (reason == MQRC_UNKNOWN_REMOTE_Q_MGR && !last.is_queue_manager_alias())
    return last.text(MQCA_REMOTE_Q_NAME);
  return std::nullopt;
}

// Whether nothing but DEFXMITQ is left to reach the route's queue manager. A cluster comes before DEFXMITQ.
bool lacks_a_way(const Site& site, const Route& route) {
  if (route.queue_manager == site.name()) return false;
  const Object* named = site.catalog.find(ObjectType::kQueue, route.queue_manager);
  const bool names_itself =
      named != nullptr && !route.path.empty() && named == &route.last() && named->is_queue_manager_alias();
  if (named != nullptr && !names_itself) return false;
  return std::ranges::all_of(route.path,
                             [](const Step& step) { return step.object->text(MQCA_XMIT_Q_NAME).empty(); });
}

class Tracer {
 public:
  // `first_route` stands in for resolving the first address.
  explicit Tracer(const Estate& estate, std::optional<Route> first_route = std::nullopt)
      : estate_(estate), first_route_(std::move(first_route)) {}

  Journey run(Address start) && {
    std::vector<Address> visited;
    for (std::optional<Address> next = std::move(start); next; next = follow(visited.back())) {
      if (std::ranges::count(visited, *next) > 0 || visited.size() == kMaxLegs) {
        end(Ending::kBroken, {MQRC_UNKNOWN_REMOTE_Q_MGR,
                              fmt::format("the message comes back to {} and is never delivered. Correct "
                                          "RQMNAME or DEFXMITQ on one queue manager of the loop",
                                          next->site->name())});
        break;
      }
      visited.push_back(std::move(*next));
    }
    return std::move(journey_);
  }

 private:
  Leg& leg() { return journey_.legs.back(); }

  std::nullopt_t end(Ending ending, Error problem) {
    journey_.ending = ending;
    journey_.problem = std::move(problem);
    return std::nullopt;
  }

  std::optional<Address> follow(const Address& address) {
    const Site& site = *address.site;
    if (site.is_learnt) return reach_learnt(address);
    const std::string_view queue_manager =
        site.answers_to(address.queue_manager) ? site.name() : address.queue_manager;
    const bool is_given = first_route_ && journey_.legs.empty();
    journey_.legs.push_back(
        {&site, is_given ? *first_route_ : resolve(site.catalog, address.queue, queue_manager), {}});
    const Route& route = leg().route;

    if (estate_.in_a_cluster(site)) {
      if (may_leave_local_instance(address)) {
        if (auto next = to_another_instance()) return next;
      }
      if (const auto queue = queue_sought_in_cluster(route, address)) return to_cluster_queue(*queue);
      if (lacks_a_way(site, route)) {
        if (auto next = to_cluster_queue_manager()) return next;
        if (route.status.reason() == MQRC_UNKNOWN_REMOTE_Q_MGR) {
          return leave_by_cluster("queue manager " + route.queue_manager);
        }
      }
    }
    if (route.status.reason() == MQRC_UNKNOWN_OBJECT_NAME && route.queue == kAnyQueue) return std::nullopt;
    if (!route.status.ok()) return end(Ending::kBroken, route.status.error());
    const Bridged* bridge = route.path.empty() ? nullptr : estate_.bridge_from(route.last());
    if (bridge != nullptr && route.remote == bridge->target.empty()) return over_bridge(*bridge);
    return route.remote ? over_channel() : std::nullopt;
  }

  // Of such a member, only the definition that it shares is known.
  std::nullopt_t reach_learnt(const Address& address) {
    const Site& site = *address.site;
    const bool by_alias = !address.queue_manager.empty() && address.queue_manager != site.name();
    const Object* shared =
        site.catalog.find(ObjectType::kQueue, by_alias ? address.queue_manager : address.queue);
    Route& route =
        journey_.legs.emplace_back(Leg{&site, {.queue = address.queue, .queue_manager = site.name()}, {}})
            .route;
    if (shared != nullptr) {
      const Decider role = shared->is_queue(MQQT_LOCAL)   ? Decider::kLocalQueue
                           : shared->is_queue(MQQT_ALIAS) ? Decider::kAliasQueue
                           : by_alias                     ? Decider::kQueueManagerAlias
                                                          : Decider::kRemoteQueue;
      route.path.push_back({shared, role});
      if (role == Decider::kLocalQueue) return std::nullopt;
    }
    return end(Ending::kNotChecked,
               {MQRC_NONE, fmt::format("the rest is on {0}. To follow it: --with {0}", site.name())});
  }

  bool may_leave_local_instance(const Address& address) {
    const Route& route = leg().route;
    if (journey_.legs.size() > 1 || !address.queue_manager.empty() || !route.status.ok() || route.remote)
      return false;
    const Catalog& catalog = address.site->catalog;
    return route.last().is_queue(MQQT_LOCAL) && !clusters_of(catalog, route.last()).empty() &&
           (!uses_local_first(catalog, route.last()) ||
            route.last().number(MQIA_INHIBIT_PUT) == MQQA_PUT_INHIBITED);
  }

  std::optional<Address> to_another_instance() {
    const Step local = leg().route.path.back();
    std::vector<Held> instances = estate_.cluster_instances(*leg().site, local.object->name());
    if (instances.empty()) return std::nullopt;
    if (local.object->number(MQIA_INHIBIT_PUT) == MQQA_PUT_ALLOWED)
      instances.insert(instances.begin(), {leg().site, local.object});
    leg().route.path.pop_back();
    const Site* host = choose_instance(std::move(instances));
    if (host != leg().site) return cross_cluster({host, local.object->name(), host->name()});
    leg().route.path.push_back(local);
    return std::nullopt;
  }

  std::optional<Address> over_bridge(const Bridged& bridge) {
    leg().onward.bridge = &bridge;
    const Site* other = estate_.find(bridge.queue_manager);
    if (other == nullptr || other == leg().site) {
      return end(Ending::kNotChecked, {MQRC_NONE, fmt::format("{}, at the other end of {}, was not given",
                                                              bridge.queue_manager, bridge.lane)});
    }
    if (!bridge.target.empty()) return Address{other, bridge.target, {}};
    return Address{other, leg().route.queue, leg().route.queue_manager};
  }

  std::optional<Address> over_channel() {
    const Object& queue = leg().route.last();
    const auto senders = estate_.senders(queue);
    if (senders.empty()) {
      return end(Ending::kNoChannel, {MQRC_NONE, "no channel reads " + label(queue)});
    }
    for (const Object* sender : senders) {
      if (const Held receiver = choose_receiver(*sender); receiver.site != nullptr) {
        leg().onward = {sender, receiver.object};
        return Address{receiver.site, leg().route.queue, leg().route.queue_manager};
      }
    }
    leg().onward.sender = senders.front();
    const bool several = estate_.receivers(senders.front()->name()).size() > 1;
    return end(Ending::kNotChecked,
               {MQRC_NONE, fmt::format(fmt::runtime(several ? "several queue managers have a receiver for {}"
                                                            : "the other end of {} was not given"),
                                       label(*senders.front()))});
  }

  // One receiver's name may be in use at many queue managers. The route's own names then say which is meant.
  Held choose_receiver(const Object& sender) {
    const Route& route = leg().route;
    std::vector<Held> others;
    for (const Held& receiver : estate_.receivers(sender.name())) {
      if (receiver.site != leg().site) others.push_back(receiver);
    }
    for (const std::string* name : {&route.last().name(), &route.queue_manager}) {
      for (const Held& receiver : others) {
        if (receiver.site->answers_to(*name)) return receiver;
      }
    }
    return others.size() == 1 ? others.front() : Held{};
  }

  std::optional<Address> to_cluster_queue(const std::string& queue) {
    const Site* host = choose_instance(estate_.cluster_instances(*leg().site, queue));
    if (host == nullptr) return leave_by_cluster("queue " + queue);
    return cross_cluster({host, queue, host->name()});
  }

  std::optional<Address> to_cluster_queue_manager() {
    const Site& site = *leg().site;
    Route& route = leg().route;
    const Site* host = estate_.find(route.queue_manager);
    std::vector<Held> instances;
    if (host != nullptr && estate_.share_a_cluster(site, *host)) {
      instances = estate_.cluster_instances(site, route.queue);
      std::erase_if(instances, [&](const Held& instance) { return instance.site != host; });
    } else {
      host = nullptr;
      instances = estate_.cluster_instances(site, route.queue_manager);
      std::erase_if(instances, [](const Held& alias) { return !alias.object->is_queue_manager_alias(); });
      if (instances.empty()) return std::nullopt;
    }
    if (route.status.ok()) route.path.pop_back();  // DEFXMITQ.
    if (!instances.empty()) {
      host = choose_instance(std::move(instances));
    } else if (const Object* queue = site.catalog.find(ObjectType::kQueue, kClusterTransmissionQueue)) {
      route.path.push_back({queue, Decider::kTransmissionQueue});
    }
    return cross_cluster({host, route.queue, route.queue_manager});
  }

  // Follows an instance that says NO if there is one: that is the one that loses messages.
  const Site* choose_instance(std::vector<Held> instances) {
    if (instances.empty()) return nullptr;
    const Site* host =
        std::ranges::min(instances, {}, [](const Held& held) { return says_yes(*held.object); }).site;
    if (journey_.legs.size() == 1 && leg().route.path.empty()) journey_.instances = std::move(instances);
    return host;
  }

  Address cross_cluster(Address next) {
    leg().route.status = {};
    leg().onward = {nullptr, estate_.cluster_receiver(*leg().site, *next.site), true};
    return next;
  }

  std::nullopt_t leave_by_cluster(const std::string& sought) {
    leg().route.status = {};
    return end(Ending::kNotChecked, {MQRC_NONE, fmt::format("{} was not given, and may be in a cluster of {}",
                                                            sought, leg().site->name())});
  }

  const Estate& estate_;
  std::optional<Route> first_route_;
  Journey journey_;
};

// The leg whose route the persistence rule is asked about. A cluster queue has no definition on the first.
const Route* deciding_route(const Journey& journey) {
  if (journey.open_fails() || journey.visits.empty()) return nullptr;
  return &journey.legs[journey.visits.front().leg].route;
}

Journey with_visits(Journey journey) {
  for (size_t leg = 0; leg < journey.legs.size(); ++leg) {
    for (const Step& step : journey.legs[leg].route.path) {
      Held held{journey.legs[leg].site, step.object};
      if (const auto home = held.site->borrowed.find(step.object); home != held.site->borrowed.end())
        held = {home->second.first, home->second.second};
      journey.visits.push_back({held, step.role, leg});
    }
  }
  if (const Route* route = deciding_route(journey)) {
    const ResolvedPersistence decided = *decide_persistence(*route, MQPER_PERSISTENCE_AS_Q_DEF);
    const auto visit = std::ranges::find_if(journey.visits, [&](const Visit& candidate) {
      return candidate.role == decided.decider && candidate.object->name() == decided.name;
    });
    journey.deciding = visit - journey.visits.begin();
  }
  return journey;
}

// A queue manager streams no copy of its own again, but one that arrives by channel is a message like any.
// `sources` are the queues that have copied this message already.
Journey with_copy(const Estate& estate, Journey journey, std::vector<const Object*> sources) {
  const Leg& last = journey.legs.back();
  if (journey.ending != Ending::kDelivered || last.route.path.empty()) return journey;
  const Held source{last.site, &last.route.last()};
  if (source.object->type() != ObjectType::kQueue) return journey;
  std::optional<Route> route = resolve_stream(last.site->catalog, *source.object);
  if (!route) return journey;
  if (std::ranges::count(sources, source.object) > 0 || sources.size() == kMaxLegs) {
    journey.ending = Ending::kBroken;
    journey.problem = {
        MQRCCF_STREAMQ_DEST_CONFLICT,
        fmt::format("the copy comes back to {} on {}, and is copied for ever. Blank one STREAMQ "
                    "of the loop",
                    label(*source.object), last.site->name())};
    return journey;
  }
  sources.push_back(source.object);
  Journey way = with_visits(
      Tracer(estate, std::move(route)).run({last.site, source.object->text(MQCA_STREAM_QUEUE_NAME), {}}));
  way.deciding.reset();
  way.instances.clear();
  if (way.legs.size() > 1) way = with_copy(estate, std::move(way), std::move(sources));
  journey.copy = std::make_shared<const StreamCopy>(source, std::move(way));
  return journey;
}

Status accept_on(const Route& route, const ResolvedPersistence& persistence) {
  if (!route.path.empty() && route.last().is_queue(MQQT_LOCAL) && route.last().name() == kDelayQueue) {
    return Error{
        MQRC_PUT_INHIBITED,
        "only the queue manager puts there. A delayed message takes its persistence from its destination"};
  }
  TENACE_TRY(check_required_persistence(route, persistence));
  if (!persistence.persistent() || route.path.empty() || !is_temporary(route.last())) return {};
  return Error{MQRC_PERSISTENT_NOT_ALLOWED, "a temporary dynamic queue takes no persistent message"};
}

// Whether the last queue takes the message as far as its copy goes: only MUSTDUP can refuse it.
Status accept_copy(const Journey& journey, const ResolvedPersistence& persistence) {
  if (!journey.copy || !journey.copy->required()) return {};
  const Journey& way = journey.copy->journey;
  return way.open_fails() ? way.problem : accept_on(way.legs.front().route, persistence);
}

}  // namespace

bool Crossing::fast() const {
  const auto allows = [](const Object* end) {
    return end == nullptr || end->number(MQIACH_NPM_SPEED) == MQNPMS_FAST;
  };
  return channel() != nullptr && allows(sender) && allows(receiver);
}

bool Journey::unpredictable() const {
  return std::ranges::any_of(instances,
                             [&](const Held& held) { return says_yes(*held.object) != persistent(); });
}

Journey trace(const Estate& estate, const Site& site, std::string_view queue,
              std::string_view queue_manager) {
  return with_copy(
      estate, with_visits(Tracer(estate).run({&site, std::string(queue), std::string(queue_manager)})), {});
}

Journey trace(const Estate& estate, const Site& site, const Object& first) {
  if (first.type() == ObjectType::kTopic) return trace_publication(site, first.name(), "");
  if (first.is_queue_manager_alias() || is_transmission_queue(first)) {
    return trace(estate, site, kAnyQueue, first.name());
  }
  return trace(estate, site, first.name(), "");
}

Journey trace_publication(const Site& site, std::string_view topic, std::string_view topic_string) {
  Journey journey;
  journey.legs.push_back({&site, resolve_topic(site.catalog, topic, topic_string), {}});
  if (const Status& status = journey.legs.front().route.status; !status.ok()) {
    journey.ending = Ending::kBroken;
    journey.problem = status.error();
  }
  return with_visits(std::move(journey));
}

std::string label_from(const Site& viewpoint, const Held& held) {
  return label(*held.object) + (held.site == &viewpoint ? "" : " on " + held.site->name());
}

Fate fate_of(const Journey& journey, int32_t requested) {
  Fate fate;
  if (journey.open_fails()) {
    fate.refused = journey.problem;
    return fate;
  }
  const Route* route = deciding_route(journey);
  if (route == nullptr && requested == MQPER_PERSISTENCE_AS_Q_DEF) return fate;
  const ResolvedPersistence decided =
      *decide_persistence(route != nullptr ? *route : journey.legs.front().route, requested);
  fate.persistence = decided;
  fate.refused = accept_on(journey.legs.front().route, decided);
  if (fate.refused.ok() && journey.legs.size() == 1) fate.refused = accept_copy(journey, decided);
  for (size_t leg = 1; leg < journey.legs.size() && fate.refused.ok() && fate.undelivered.ok(); ++leg) {
    const Object* channel = journey.legs[leg - 1].onward.channel();
    const ResolvedPersistence arrived{decided.value, Decider::kChannel,
                                      channel != nullptr ? channel->name() : ""};
    fate.undelivered = accept_on(journey.legs[leg].route, arrived);
    if (fate.undelivered.ok() && leg + 1 == journey.legs.size())
      fate.undelivered = accept_copy(journey, arrived);
  }
  return fate;
}

const Journey& last_copy_of(const Journey& journey) {
  return journey.copy ? last_copy_of(journey.copy->journey) : journey;
}

std::string ExpiryCap::seconds() const {
  return tenths % 10 == 0 ? fmt::format("{} s", tenths / 10)
                          : fmt::format("{}.{} s", tenths / 10, tenths % 10);
}

int32_t own_expiry_cap(const Object& object) {
  return expiry_cap({.path = {{&object, Decider::kLocalQueue}}});
}

std::optional<ExpiryCap> expiry_cap_of(const Journey& journey) {
  std::optional<ExpiryCap> lowest;
  const auto consider = [&](const Site& site, const Route& route) {
    const int32_t tenths = expiry_cap(route);
    if (tenths == MQEI_UNLIMITED || (lowest && lowest->tenths <= tenths)) return;
    const auto step =
        std::ranges::find(route.path, tenths, [](const Step& each) { return own_expiry_cap(*each.object); });
    lowest = {tenths, {&site, step->object}};
  };
  for (const auto& [site, route, onward] : journey.legs) {
    consider(*site, route);
    // An alias leads to one topic object, which may leave the cap to those above it.
    if (!route.topic_string.empty()) consider(*site, resolve_topic(site->catalog, "", route.topic_string));
  }
  return lowest;
}

}  // namespace tenace::audit
