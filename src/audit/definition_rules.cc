// The rules that look at one definition at a time.
#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "audit/rules.h"
#include "base/reason.h"
#include "catalog/cluster/membership.h"
#include "catalog/topic_tree.h"

namespace tenace::audit {
namespace {

// Why a queue cannot serve as a dead-letter or backout queue.
struct Flaw {
  std::string cause;
  std::string fix;
};

std::optional<Flaw> flaw_of_refuge(const Journey& journey) {
  if (journey.ending == Ending::kBroken) return Flaw{cause_of(journey.problem), cure_of(journey.problem)};
  for (const Step& step : journey.legs.front().route.path) {
    const Object& queue = *step.object;
    if (queue.number(MQIA_INHIBIT_PUT) == MQQA_PUT_INHIBITED) {
      return Flaw{label(queue) + " has PUT(DISABLED)", alter(queue) + " PUT(ENABLED)"};
    }
    if (queue.is_queue(MQQT_LOCAL) && queue.number(MQIA_MAX_Q_DEPTH) == 0) {
      return Flaw{label(queue) + " has MAXDEPTH(0)", alter(queue) + " MAXDEPTH(5000)"};
    }
    if (queue.is_queue(MQQT_MODEL) || (is_transmission_queue(queue) && step.role == Decider::kLocalQueue)) {
      return Flaw{label(queue) + " is not an ordinary queue", "Name a QLOCAL with USAGE(NORMAL)."};
    }
  }
  return std::nullopt;
}

std::optional<Flaw> flaw_of_length(const Journey& journey, const Object& source, int32_t needed) {
  const Route& route = journey.legs.front().route;
  if (route.path.empty() || !route.last().is_queue(MQQT_LOCAL)) return std::nullopt;
  const int32_t length = route.last().number(MQIA_MAX_MSG_LENGTH);
  if (length >= needed) return std::nullopt;
  return Flaw{fmt::format("{} has MAXMSGL({}), and {} takes {} bytes", label(route.last()), length,
                          label(source), needed),
              fmt::format("{} MAXMSGL({})", alter(route.last()), needed)};
}

std::optional<Flaw> dead_letter_flaw(const Estate& estate, const Site& site, const Object& channel) {
  if (channel.number(MQIA_USE_DEAD_LETTER_Q) == MQUSEDLQ_NO) {
    return Flaw{"it has USEDLQ(NO)", alter(channel) + " USEDLQ(YES)"};
  }
  const Object& queue_manager = site.catalog.queue_manager();
  const std::string& name = queue_manager.text(MQCA_DEAD_LETTER_Q_NAME);
  if (name.empty())
    return Flaw{"the queue manager's DEADQ is blank", "ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)"};
  const Journey journey = trace(estate, site, name, site.name());
  if (auto flaw = flaw_of_refuge(journey)) return flaw;
  if (const Route& route = journey.legs.front().route;
      route.path.empty() || route.remote || !route.last().is_queue(MQQT_LOCAL)) {
    return Flaw{"DEADQ(" + name + ") is not a local queue", "ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)"};
  }
  const int32_t ceiling = queue_manager.number(MQIA_MAX_MSG_LENGTH);
  const int32_t length = channel.number(MQIACH_MAX_MSG_LENGTH);
  return flaw_of_length(journey, channel, length == 0 ? ceiling : std::min(length, ceiling));
}

void check_receiver(Auditor& auditor, const Held& held) {
  const int32_t type = held.object->subtype();
  if (type != MQCHT_RECEIVER && type != MQCHT_REQUESTER && type != MQCHT_CLUSRCVR) return;
  if (const auto flaw = dead_letter_flaw(auditor.estate(), *held.site, *held.object)) {
    auditor.add(RuleId::kNoDeadLetterQueue, held, MQIA_USE_DEAD_LETTER_Q,
                fmt::format("{} has no usable dead-letter queue: {}.", label(*held.object), flaw->cause),
                flaw->fix);
  }
}

std::optional<Flaw> backout_flaw(const Estate& estate, const Site& site, const Object& queue) {
  const std::string& name = queue.text(MQCA_BACKOUT_REQ_Q_NAME);
  const std::string proposal = queue.name().substr(0, MQ_Q_NAME_LENGTH - 8) + ".BACKOUT";
  std::string fix = fmt::format("{} BOQNAME('{}')", alter(queue), proposal);
  if (site.catalog.find(ObjectType::kQueue, proposal) == nullptr) {
    fix =
        fmt::format("DEFINE QLOCAL('{}') MAXMSGL({})\n{}", proposal, queue.number(MQIA_MAX_MSG_LENGTH), fix);
  }
  if (name.empty()) return Flaw{"BOQNAME is blank", fix};
  const Journey journey = trace(estate, site, name, "");
  if (!journey.visits.empty() && journey.visits.back().object == &queue) {
    return Flaw{"BOQNAME leads back to the queue itself", fix};
  }
  if (auto flaw = flaw_of_refuge(journey)) return flaw;
  const int32_t ceiling = site.catalog.queue_manager().number(MQIA_MAX_MSG_LENGTH);
  return flaw_of_length(journey, queue, std::min(queue.number(MQIA_MAX_MSG_LENGTH), ceiling));
}

void check_backout(Auditor& auditor, const Held& held) {
  const Object& queue = *held.object;
  const int32_t threshold = queue.number(MQIA_BACKOUT_THRESHOLD);
  if (threshold == 0) return;
  if (const auto flaw = backout_flaw(auditor.estate(), *held.site, queue)) {
    auditor.add(
        RuleId::kNoBackoutQueue, held, MQIA_BACKOUT_THRESHOLD,
        fmt::format("{} has BOTHRESH({}) and no usable BOQNAME: {}.", label(queue), threshold, flaw->cause),
        flaw->fix);
  }
}

void check_transmission_queue(Auditor& auditor, const Held& held) {
  const Object& queue = *held.object;
  if (!is_transmission_queue(queue) || !auditor.estate().senders(queue).empty()) return;
  if (auditor.estate().bridge_from(queue) != nullptr) return;
  // Cluster senders are made as they are needed.
  if (queue.name().starts_with("SYSTEM.CLUSTER.TRANSMIT.") || !queue.text(MQCA_CLUS_CHL_NAME).empty()) return;
  const std::string channel = ("TO." + queue.name()).substr(0, MQ_CHANNEL_NAME_LENGTH);
  auditor.add(RuleId::kNoChannel, held, MQIA_USAGE,
              fmt::format("{} is a transmission queue, and no sender or server channel has it as XMITQ.",
                          label(queue)),
              fmt::format("DEFINE CHANNEL('{}') CHLTYPE(SDR) XMITQ('{}') CONNAME('host(port)')", channel,
                          queue.name()));
}

void check_temporary_model(Auditor& auditor, const Held& held) {
  const Object& model = *held.object;
  if (!model.is_queue(MQQT_MODEL) || !is_temporary(model) || !says_yes(model)) return;
  auditor.add(RuleId::kPersistentTemporaryModel, held, MQIA_DEF_PERSISTENCE,
              fmt::format("{} has DEFTYPE(TEMPDYN) and DEFPSIST(YES). Every put with an untouched MQMD to a "
                          "queue made from it fails with 2048 (MQRC_PERSISTENT_NOT_ALLOWED).",
                          label(model)),
              alter(model) + " DEFPSIST(NO)");
}

void check_npm_class(Auditor& auditor, const Held& held) {
  const Object& queue = *held.object;
  if (queue.number(MQIA_NPM_CLASS) != MQNPM_CLASS_HIGH || says_yes(queue) || is_temporary(queue)) return;
  auditor.add(RuleId::kNpmClassForPersistence, held, MQIA_NPM_CLASS,
              fmt::format("{} has NPMCLASS(HIGH) and DEFPSIST(NO). Its non-persistent messages survive a "
                          "clean stop, but not a crash or a power cut.",
                          label(queue)),
              alter(queue) + " DEFPSIST(YES)");
}

void check_reset(Auditor& auditor, const Held& held) {
  const Object& object = *held.object;
  if (object.number(kResetPersistence) == 0 || says_yes(object)) return;
  auditor.add(
      RuleId::kReplaceResetsPersistence, held, kResetPersistence,
      fmt::format("{} had DEFPSIST(YES) until a DEFINE ... REPLACE that does not name DEFPSIST set it to {}.",
                  label(object), persistence_word(object)),
      alter(object) + " DEFPSIST(YES)");
}

// Whether it is one of the SYSTEM objects from which others take their DEFPSIST, and no longer as it came.
bool check_default(Auditor& auditor, const Held& held) {
  const Object& object = *held.object;
  const std::string& name = object.name();
  const bool is_default_topic = name == "SYSTEM.DEFAULT.TOPIC";
  const bool is_default_queue = name == "SYSTEM.DEFAULT.LOCAL.QUEUE" ||
                                name == "SYSTEM.DEFAULT.ALIAS.QUEUE" ||
                                name == "SYSTEM.DEFAULT.REMOTE.QUEUE" || name == "SYSTEM.DEFAULT.MODEL.QUEUE";
  const std::string_view usual = is_default_topic ? "ASPARENT" : "NO";
  if (!(is_default_queue || is_default_topic || name == kBaseTopic) || persistence_word(object) == usual)
    return false;
  const std::string heirs = name == kBaseTopic
                                ? "Every topic with no nearer setting"
                                : fmt::format("Every {} defined without DEFPSIST", keyword(object));
  auditor.add(RuleId::kDefaultChanged, held, persistence_selector(object),
              fmt::format("{} has DEFPSIST({}) where {} is usual. {} takes it. Name DEFPSIST in those "
                          "definitions before you change it back.",
                          label(object), persistence_word(object), usual, heirs),
              fmt::format("{} DEFPSIST({})", alter(object), usual));
  return true;
}

void check_default_transmission_queue(Auditor& auditor, const Site& site) {
  const Object& queue_manager = site.catalog.queue_manager();
  if (queue_manager.text(MQCA_DEF_XMIT_Q_NAME).empty()) return;
  const Route route = resolve(site.catalog, kAnyQueue, kAnyQueue);
  if (route.status.ok()) return;
  auditor.add(
      RuleId::kUnresolvedRoute, {&site, &queue_manager}, MQCA_DEF_XMIT_Q_NAME,
      fmt::format("The route to any queue manager that {} does not know breaks with {}: {}.", site.name(),
                  describe_reason(route.status.reason()), cause_of(route.status.error())),
      cure_of(route.status.error()));
}

void check_instances(Auditor& auditor, std::string_view cluster, const std::vector<Held>& instances) {
  std::string yes;
  for (const Held& instance : instances) {
    if (says_yes(*instance.object)) yes += (yes.empty() ? "" : ", ") + instance.site->name();
  }
  if (yes.empty()) return;
  for (const Held& instance : instances) {
    const Object& queue = *instance.object;
    if (says_yes(queue)) continue;
    auditor
        .add(RuleId::kClusterDisagrees, instance, persistence_selector(queue),
             fmt::format("In cluster {}, {} says DEFPSIST({}) on {} and DEFPSIST(YES) on {}.", cluster,
                         label(queue), default_persistence(queue) == MQPER_NOT_PERSISTENT ? "NO" : "ASPARENT",
                         instance.site->name(), yes),
             alter(queue) + " DEFPSIST(YES)")
        .subject = cluster;
  }
}

void check_namesakes(Auditor& auditor, const std::vector<Held>& instances) {
  std::map<std::string_view, std::vector<Held>> by_cluster;
  for (const Held& instance : instances) {
    if (!auditor.matters(*instance.object)) continue;
    for (const std::string_view cluster : clusters_of(instance.site->catalog, *instance.object))
      by_cluster[cluster].push_back(instance);
  }
  for (const auto& [cluster, members] : by_cluster) check_instances(auditor, cluster, members);
}

// Files may be only a part of what a queue manager has, so only a running one is judged.
void check_joined(Auditor& auditor, const Held& held) {
  const Site& site = *held.site;
  if (!site.live) return;
  for (const std::string_view cluster : clusters_of(site.catalog, *held.object)) {
    if (auditor.estate().is_member(site, cluster)) continue;
    auditor
        .add(RuleId::kClusterNotJoined, held, MQCA_CLUSTER_NAME,
             fmt::format("{} names cluster '{}', and {} has no CLUSRCVR for that.", label(*held.object),
                         cluster, site.name()),
             "Correct the name, in which case matters, or define a CLUSRCVR with that CLUSTER.")
        .subject = cluster;
  }
}

}  // namespace

void check_definitions(Auditor& auditor, const Site& site) {
  check_default_transmission_queue(auditor, site);
  for (const ObjectType type : {ObjectType::kQueue, ObjectType::kTopic}) {
    for (const auto& [name, object] : site.catalog.all(type)) {
      if (site.borrowed.contains(&object)) continue;
      const Held held{&site, &object};
      const bool changed_default = is_system(object) && check_default(auditor, held);
      if (changed_default || auditor.matters(object)) check_temporary_model(auditor, held);
      if (!auditor.matters(object) || (object.is_queue(MQQT_LOCAL) && is_temporary(object))) continue;
      check_reset(auditor, held);
      check_npm_class(auditor, held);
      check_transmission_queue(auditor, held);
      check_backout(auditor, held);
      check_joined(auditor, held);
    }
  }
  for (const auto& [name, channel] : site.catalog.all(ObjectType::kChannel)) {
    if (!auditor.matters(channel)) continue;
    check_receiver(auditor, {&site, &channel});
    check_joined(auditor, {&site, &channel});
  }
}

void check_shared_definitions(Auditor& auditor) {
  for (const auto& [name, instances] : auditor.estate().cluster_queues()) check_namesakes(auditor, instances);
  Estate::Index by_topic_string;
  for (const Held& topic : auditor.estate().cluster_topics())
    by_topic_string[topic.object->text(MQCA_TOPIC_STRING)].push_back(topic);
  for (const auto& [topic_string, topics] : by_topic_string) check_namesakes(auditor, topics);
}

}  // namespace tenace::audit
