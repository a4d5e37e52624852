// The rules that need a running queue manager.
#include <fmt/core.h>

#include "audit/layout.h"
#include "audit/rules.h"

namespace tenace::audit {

void check_defaulted_puts(Auditor& auditor, const Site& site, const LiveFacts& facts) {
  for (const auto& [key, count] : facts.defaulted_puts) {
    const auto& [application, name] = key;
    // Administration tools put their commands there.
    if (name == "SYSTEM.ADMIN.COMMAND.QUEUE") continue;
    std::string message = fmt::format(
        "Application '{}' made {} to {} with MQPER_PERSISTENCE_AS_Q_DEF since the "
        "queue manager started.",
        application, counted(count, "put"), name);
    const Object* queue = site.catalog.find(ObjectType::kQueue, name);
    if (queue != nullptr) {
      const Journey journey = trace(auditor.estate(), site, *queue);
      auditor.note_use(journey);
      message += fmt::format(" {} now makes such a put {}.", label(*queue),
                             says_yes(*queue) ? "persistent" : "non-persistent");
    }
    // The queue may be gone, or at another queue manager.
    const Object stand_in(ObjectType::kQueue, MQQT_LOCAL, name);
    Finding& finding =
        auditor.add(RuleId::kChoiceLeftToInfrastructure, {&site, queue != nullptr ? queue : &stand_in}, 0,
                    std::move(message),
                    "Set MQMD.Persistence to MQPER_PERSISTENT or MQPER_NOT_PERSISTENT before each put. Then "
                    "REQPSIST(EXPLICIT) on the queue keeps it so.");
    finding.subject = application;
    if (queue == nullptr) finding.type = "QUEUE";
  }
}

void check_unstated_puts(Auditor& auditor, const Site& site, const LiveFacts& facts) {
  for (const auto& [key, count] : facts.unstated_puts) {
    const auto& [user, name] = key;
    const Object* target = site.catalog.find(ObjectType::kQueue, name);
    if (target == nullptr) target = site.catalog.find(ObjectType::kTopic, name);
    std::string message = fmt::format(
        "User '{}' made {} to {} with no ibm-mq-md-persistence header since the queue manager started. Such "
        "a message is non-persistent",
        user, counted(count, "REST put"), name);
    message += target != nullptr && says_yes(*target)
                   ? ", although " + label(*target) + " says DEFPSIST(YES)."
                   : ".";
    const Object stand_in(ObjectType::kQueue, MQQT_LOCAL, name);
    Finding& finding =
        auditor.add(RuleId::kRestPutWithoutPersistence, {&site, target != nullptr ? target : &stand_in}, 0,
                    std::move(message),
                    "Send the header ibm-mq-md-persistence with each put: persistent or nonPersistent.");
    finding.subject = user;
    if (target == nullptr) finding.type = "QUEUE";
  }
}

void check_depths(Auditor& auditor, const Site& site, const LiveFacts& facts) {
  for (const auto& [name, depth] : facts.non_persistent_depths) {
    const Object* queue = site.catalog.find(ObjectType::kQueue, name);
    if (queue == nullptr || !says_yes(*queue) || !auditor.matters(*queue)) continue;
    const bool kept = queue->number(MQIA_NPM_CLASS) == MQNPM_CLASS_HIGH;
    auditor.add(RuleId::kNonPersistentOnPersistentQueue, {&site, queue}, 0,
                fmt::format("{} says DEFPSIST(YES) and holds {}, which a {} would lose.", label(*queue),
                            counted(depth, "non-persistent message"), kept ? "crash" : "restart"),
                "* Put them with MQPER_PERSISTENT. To refuse any more of them:\n" + alter(*queue) +
                    " REQPSIST(PERSISTENT)");
  }
}

void check_waiting_work(Auditor& auditor, const Site& site, const LiveFacts& facts) {
  for (const auto& [name, doubt] : facts.doubts) {
    const Object* queue = site.catalog.find(ObjectType::kQueue, name);
    if (queue == nullptr) continue;
    auditor.add(RuleId::kHeldInDoubt, {&site, queue}, 0, describe_doubt(label(*queue), doubt),
                "Start the transaction manager, so that it recovers. If it is gone for good, see dspmqtrn "
                "and rsvmqtrn.");
  }
  const auto delayed = facts.non_persistent_depths.find(std::string(kDelayQueue));
  const Object* queue = site.catalog.find(ObjectType::kQueue, kDelayQueue);
  if (delayed == facts.non_persistent_depths.end() || queue == nullptr) return;
  const bool kept = facts.instances == 1 && queue->number(MQIA_NPM_CLASS) == MQNPM_CLASS_HIGH;
  auditor.add(RuleId::kNonPersistentDelayed, {&site, queue}, 0,
              fmt::format("A {} would lose {}.", kept ? "crash" : "restart",
                          counted(delayed->second, "delayed message")),
              "Send those that matter with DeliveryMode.PERSISTENT. 'tenace browse' of that queue shows "
              "where each one goes.");
}

}  // namespace tenace::audit
