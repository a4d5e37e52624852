#include "catalog/resolve.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "catalog/cluster/choice.h"
#include "catalog/cluster/membership.h"
#include "catalog/kinds.h"

namespace tenace {
namespace {

// The three ways in which a name can fail to be a transmission queue.
struct TransmissionReasons {
  Reason missing;
  Reason not_local;
  Reason wrong_usage;
};
constexpr TransmissionReasons kNamedTransmission{MQRC_UNKNOWN_XMIT_Q, MQRC_XMIT_Q_TYPE_ERROR,
                                                 MQRC_XMIT_Q_USAGE_ERROR};
constexpr TransmissionReasons kDefaultTransmission{MQRC_UNKNOWN_DEF_XMIT_Q, MQRC_DEF_XMIT_Q_TYPE_ERROR,
                                                   MQRC_DEF_XMIT_Q_USAGE_ERROR};

constexpr std::string_view kClusterOrigin = "the cluster's transmission queue";

// Rewrites a pair of names, one definition at a time, until they lead to a queue of this queue manager.
class Resolver {
 public:
  Resolver(const Catalog& catalog, std::string_view queue, std::string_view queue_manager,
           const Resolving& resolving)
      : catalog_(catalog), resolving_(resolving), queue_(queue), queue_manager_(queue_manager) {}

  Route run() && {
    while (!arrived_ && route_.status.ok()) {
      route_.status = is_local(queue_manager_) ? follow_queue_name() : follow_queue_manager_name();
    }
    route_.queue = queue_;
    route_.queue_manager = is_local(queue_manager_) && !route_.remote ? catalog_.name() : queue_manager_;
    return std::move(route_);
  }

 private:
  bool is_local(std::string_view name) const { return name.empty() || name == catalog_.name(); }
  const Object* find_queue(std::string_view name) const { return catalog_.find(ObjectType::kQueue, name); }
  bool behind_alias() const { return !route_.path.empty() && route_.last().is_queue(MQQT_ALIAS); }

  Status enter(const Object& object, Decider role) {
    const size_t count = route_.path.size();
    for (size_t i = 0; i < count; ++i) {
      if (route_.path[i].object != &object || queue_at_step_[i] != queue_) continue;
      return Error{MQRC_UNKNOWN_REMOTE_Q_MGR,
                   fmt::format("{} leads back to {}, so the definitions form a loop. Give one of them an "
                               "XMITQ, or an RQMNAME outside the loop",
                               destination_label(route_.last()), destination_label(object))};
    }
    if (count == kMaxRouteSteps) {
      return Error{MQRC_UNKNOWN_REMOTE_Q_MGR,
                   fmt::format("the route from {} passes more than {} definitions. Shorten the chain of "
                               "queue-manager aliases",
                               destination_label(route_.first()), kMaxRouteSteps)};
    }
    queue_at_step_[count] = queue_;
    route_.path.push_back({&object, role});
    return {};
  }

  Status arrive(const Object& object, Decider role) {
    arrived_ = true;
    return enter(object, role);
  }

  Status follow_queue_name() {
    const Object* queue = find_queue(queue_);
    if (catalog_.clusters().is_member() && resolving_.instances != Resolving::kLocalOnly) {
      ClusterChoice choice(catalog_, resolving_, route_);
      const auto found = choice.of_queue(queue_, queue, !queue_manager_.empty(), behind_alias());
      if (!found.ok() || *found) return found.ok() ? enter_cluster() : found.status();
    }
    if (queue == nullptr) return missing_queue();
    if (behind_alias() && (queue->is_queue(MQQT_ALIAS) || queue->is_queue(MQQT_MODEL))) {
      return Error{MQRC_ALIAS_BASE_Q_TYPE_ERROR,
                   fmt::format("the TARGET of {} is {}. An alias must name a local queue, a remote "
                               "definition or a topic",
                               destination_label(route_.last()), destination_label(*queue))};
    }
    if (queue->is_queue(MQQT_ALIAS)) return follow_alias(*queue);
    if (queue->is_queue(MQQT_REMOTE)) return follow_remote_definition(*queue);
    if (queue->is_queue(MQQT_MODEL) && !route_.path.empty()) {
      return Error{MQRC_Q_TYPE_ERROR,
                   fmt::format("{} cannot be opened through {}. Open a model queue by its own name",
                               destination_label(*queue), destination_label(route_.last()))};
    }
    return arrive(*queue, Decider::kLocalQueue);
  }

  // Follows what a ClusterChoice has left in the route.
  Status enter_cluster() {
    TENACE_CHECK(route_.cluster.has_value());
    if (const Candidate* chosen = route_.cluster->candidate()) {
      if (chosen->local) return arrive(*chosen->instance, Decider::kLocalQueue);
      if (is_local(queue_manager_)) queue_manager_ = chosen->receiver->key.owner;
      if (chosen->instance != nullptr) TENACE_TRY(enter(*chosen->instance, Decider::kClusterQueue));
    } else if (is_local(queue_manager_)) {
      queue_manager_ = {};
    }
    return transmit(kClusterTransmissionQueue, kNamedTransmission, kClusterOrigin);
  }

  Error missing_queue() const {
    const std::string upper = to_upper(queue_);
    std::string cure = "A queue name has 1 to 48 characters from A-Z a-z 0-9 . / _ %";
    if (find_queue(upper) != nullptr) {
      cure = fmt::format("Names are case-sensitive, and there is a queue {}", upper);
    } else if (is_object_name(queue_)) {
      cure = fmt::format("To create it: DEFINE QLOCAL('{}')", queue_);
    }
    if (!find_instances(catalog_, queue_, false).empty()) {
      cure = resolving_.instances == Resolving::kLocalOnly
                 ? "It is on other members of its clusters, and can be read or set only there"
                 : "It is on other members of its clusters. To reach them, leave ObjectQMgrName blank";
    } else if (catalog_.clusters().is_member() && resolving_.instances != Resolving::kLocalOnly &&
               queue_manager_.empty()) {
      cure = "No member of its clusters shares one, so if one should, run 'tenace audit' there. " + cure;
    }
    if (!behind_alias()) {
      return {MQRC_UNKNOWN_OBJECT_NAME,
              fmt::format("queue manager {} has no queue '{}'. {}", catalog_.name(), queue_, cure)};
    }
    const std::string alias = destination_label(route_.last());
    return {MQRC_UNKNOWN_ALIAS_BASE_Q,
            queue_.empty() ? fmt::format("{0} has no TARGET. To set it: ALTER {0} TARGET(name)", alias)
                           : fmt::format("the TARGET of {}, '{}', is not defined. {}", alias, queue_, cure)};
  }

  Status follow_alias(const Object& alias) {
    TENACE_TRY(enter(alias, Decider::kAliasQueue));
    queue_ = alias.text(MQCA_BASE_OBJECT_NAME);
    if (alias.number(MQIA_BASE_TYPE) != MQOT_TOPIC) return {};
    const Object* topic = find_topic(catalog_, queue_);
    if (topic == nullptr) {
      return Error{MQRC_UNKNOWN_ALIAS_BASE_Q,
                   fmt::format("the TARGET of {}, topic '{}', is not defined. Create it with DEFINE TOPIC, "
                               "or say TARGTYPE(QUEUE) if it is a queue",
                               destination_label(alias), queue_)};
    }
    queue_ = {};
    route_.topic_string = topic->text(MQCA_TOPIC_STRING);
    return arrive(*topic, Decider::kTopic);
  }

  Status follow_remote_definition(const Object& remote) {
    TENACE_TRY(enter(remote, Decider::kRemoteQueue));
    if (remote.text(MQCA_REMOTE_Q_NAME).empty()) {
      return Error{MQRC_REMOTE_Q_NAME_ERROR,
                   fmt::format("{} has no RNAME, so it is a queue-manager alias. Use it as the queue "
                               "manager's name, or give it an RNAME",
                               destination_label(remote))};
    }
    if (remote.text(MQCA_REMOTE_Q_MGR_NAME).empty() && catalog_.clusters().is_member()) {
      queue_ = remote.text(MQCA_REMOTE_Q_NAME);
      queue_manager_ = {};
      const Object* local = find_queue(queue_);
      if (local != nullptr && !(local->is_queue(MQQT_LOCAL) && local_instance(catalog_, *local)))
        local = nullptr;
      TENACE_ASSIGN(const bool found,
                    ClusterChoice(catalog_, resolving_, route_).of_queue(queue_, local, false, false));
      if (found) return enter_cluster();
      if (local != nullptr) return arrive(*local, Decider::kLocalQueue);
    }
    if (is_local(remote.text(MQCA_REMOTE_Q_MGR_NAME))) {
      return Error{MQRC_UNKNOWN_REMOTE_Q_MGR,
                   fmt::format("the RQMNAME of {} is blank or this queue manager. Name another queue "
                               "manager, or use a QALIAS to reach a local queue",
                               destination_label(remote))};
    }
    queue_ = remote.text(MQCA_REMOTE_Q_NAME);
    return readdress(remote);
  }

  // What a remote definition and a queue-manager alias have in common.
  Status readdress(const Object& remote) {
    queue_manager_ = remote.text(MQCA_REMOTE_Q_MGR_NAME);
    const std::string& transmission_queue = remote.text(MQCA_XMIT_Q_NAME);
    if (transmission_queue.empty() || is_local(queue_manager_)) return {};
    return transmit(transmission_queue, kNamedTransmission, "XMITQ");
  }

  Status follow_queue_manager_name() {
    if (queue_.empty()) {
      return Error{MQRC_REMOTE_Q_NAME_ERROR,
                   fmt::format("no queue is named at queue manager '{}'. Set ObjectName", queue_manager_)};
    }
    const Object* named = find_queue(queue_manager_);
    // A gateway shares an alias that names itself, so that one cluster can reach a member of another.
    const bool names_itself = !route_.path.empty() && named == &route_.last();
    if ((named == nullptr || names_itself) && catalog_.clusters().is_member()) {
      TENACE_ASSIGN(const bool found,
                    ClusterChoice(catalog_, resolving_, route_).of_member(queue_, queue_manager_));
      if (found) return enter_cluster();
    }
    if (named == nullptr) return use_default_transmission_queue();
    if (named->is_queue_manager_alias()) {
      TENACE_TRY(enter(*named, Decider::kQueueManagerAlias));
      return readdress(*named);
    }
    if (route_.path.empty() && !named->is_queue(MQQT_LOCAL)) {
      return Error{MQRC_UNKNOWN_REMOTE_Q_MGR,
                   fmt::format("the queue manager name {} is that of {}. It must name a transmission "
                               "queue, or a QREMOTE with no RNAME",
                               queue_manager_, destination_label(*named))};
    }
    return transmit(queue_manager_, kNamedTransmission, "RQMNAME");
  }

  Status use_default_transmission_queue() {
    const std::string& name = catalog_.queue_manager().text(MQCA_DEF_XMIT_Q_NAME);
    if (!name.empty()) return transmit(name, kDefaultTransmission, "");
    const std::string_view cure_name = is_object_name(queue_manager_) ? queue_manager_ : "name";
    return Error{MQRC_UNKNOWN_REMOTE_Q_MGR,
                 fmt::format("{} has no way to queue manager '{}': no {}transmission queue or queue-manager "
                             "alias has that name, and DEFXMITQ is blank. To make one: DEFINE QLOCAL('{}') "
                             "USAGE(XMITQ)",
                             catalog_.name(), queue_manager_,
                             catalog_.clusters().is_member() ? "member of its clusters, " : "", cure_name)};
  }

  // `attribute` is the one of the last definition that gave `name`; empty for DEFXMITQ.
  Status transmit(std::string_view name, const TransmissionReasons& reasons, std::string_view attribute) {
    const auto failure = [&](Reason reason, const std::string& fault) {
      std::string origin = attribute.empty() ? "the queue manager's DEFXMITQ" : "the queue manager name";
      if (attribute == kClusterOrigin) {
        origin = attribute;
      } else if (!attribute.empty() && !route_.path.empty()) {
        origin = fmt::format("the {} of {}", attribute, destination_label(route_.last()));
      }
      return Error{reason, fmt::format("{}, '{}', {}", origin, name, fault)};
    };
    const Object* queue = find_queue(name);
    if (queue == nullptr) {
      return failure(reasons.missing,
                     fmt::format("is not defined. To create it: DEFINE QLOCAL('{}') USAGE(XMITQ)", name));
    }
    if (!queue->is_queue(MQQT_LOCAL)) {
      return failure(reasons.not_local,
                     fmt::format("is a {}. It must be a QLOCAL with USAGE(XMITQ)", queue->kind().noun));
    }
    if (queue->number(MQIA_USAGE) != MQUS_TRANSMISSION) {
      return failure(reasons.wrong_usage,
                     fmt::format("is not a transmission queue. To make it one: ALTER {} USAGE(XMITQ)",
                                 destination_label(*queue)));
    }
    route_.remote = true;
    return arrive(*queue, Decider::kTransmissionQueue);
  }

  const Catalog& catalog_;
  const Resolving& resolving_;
  std::string_view queue_;
  std::string_view queue_manager_;
  Route route_;
  bool arrived_ = false;
  // A queue-manager alias may be met twice for different queues. Only the same pair twice is a loop.
  std::array<std::string_view, kMaxRouteSteps> queue_at_step_;
};

bool left_to_a_definition(Decider decider) {
  return decider != Decider::kApplication && decider != Decider::kChannel &&
         decider != Decider::kQueueManager;
}

}  // namespace

Route resolve(const Catalog& catalog, std::string_view queue, std::string_view queue_manager,
              const Resolving& resolving) {
  return Resolver(catalog, queue, queue_manager, resolving).run();
}

bool ClusterWay::all_inhibited() const {
  return takes_turn && (candidates.size() > 1 || !candidates.front().local) &&
         std::ranges::all_of(candidates, [](const Candidate& each) {
           return each.instance != nullptr && each.instance->number(MQIA_INHIBIT_PUT) == MQQA_PUT_INHIBITED;
         });
}

Result<ResolvedPersistence> decide_persistence(const Route& route, int32_t requested) {
  const auto persistence_of = [](int32_t value) {
    return value == MQPER_PERSISTENT ? Persistence::kPersistent : Persistence::kNotPersistent;
  };
  if (requested == MQPER_PERSISTENT || requested == MQPER_NOT_PERSISTENT) {
    return ResolvedPersistence{persistence_of(requested), Decider::kApplication, {}};
  }
  if (requested != MQPER_PERSISTENCE_AS_Q_DEF) {
    return Error{MQRC_PERSISTENCE_ERROR,
                 fmt::format("MQMD.Persistence is {}. It must be MQPER_NOT_PERSISTENT (0), "
                             "MQPER_PERSISTENT (1) or MQPER_PERSISTENCE_AS_Q_DEF (2)",
                             requested)};
  }
  if (const auto& way = route.cluster; way && way->first_step == 0) {
    if (way->is_unsure || way->candidates.empty()) {
      return Error{
          MQRC_CLUSTER_RESOLUTION_ERROR,
          fmt::format("the put leaves persistence to the DEFPSIST of {}, and no full repository has said "
                      "what that is. Set MQMD.Persistence, or bring a full repository back",
                      route.queue)};
    }
    if (route.path.front().role == Decider::kClusterQueue) {
      return ResolvedPersistence{persistence_of(default_persistence(route.first())), Decider::kClusterQueue,
                                 route.first().name() + "@" + way->candidate()->receiver->key.owner};
    }
  }
  // The first definition decides. Only a topic can pass the question on, by saying ASPARENT.
  for (const Step& step : route.path) {
    const int32_t value = default_persistence(*step.object);
    if (value == MQPER_PERSISTENCE_AS_PARENT && &step != &route.path.back()) continue;
    return ResolvedPersistence{persistence_of(value), step.role, step.object->name()};
  }
  return ResolvedPersistence{Persistence::kNotPersistent, Decider::kQueueManager, {}};
}

Status check_required_persistence(const Route& route, const ResolvedPersistence& persistence) {
  for (const Step& step : route.path) {
    const int32_t required = step.object->number(kRequiredPersistence);
    if (required == kRequireExplicit && left_to_a_definition(persistence.decider)) {
      return Error{MQRC_PERSISTENCE_ERROR,
                   fmt::format("{} has REQPSIST(EXPLICIT), and the put left its persistence to DEFPSIST. "
                               "Set MQMD.Persistence to MQPER_PERSISTENT or MQPER_NOT_PERSISTENT",
                               destination_label(*step.object))};
    }
    if (required == kRequirePersistent && !persistence.persistent()) {
      return Error{MQRC_PERSISTENCE_ERROR,
                   fmt::format("{} has REQPSIST(PERSISTENT), and the message is not persistent ({}). Set "
                               "MQMD.Persistence to MQPER_PERSISTENT in the program that puts it",
                               destination_label(*step.object), describe_source(persistence))};
    }
  }
  return {};
}

int32_t default_persistence(const Object& object) {
  return object.number(object.type() == ObjectType::kTopic ? MQIA_TOPIC_DEF_PERSISTENCE
                                                           : MQIA_DEF_PERSISTENCE);
}

std::string destination_label(const Object& object) {
  const std::string_view quote = to_upper(object.name()) == object.name() ? "" : "'";
  return fmt::format("{0}({1}{2}{1})", object.kind().noun, quote, object.name());
}

}  // namespace tenace
