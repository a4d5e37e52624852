#pragma once

#include <memory>
#include <optional>

#include "engine/pubsub/fanout.h"
#include "engine/pubsub/proxies.h"
#include "engine/pubsub/retained.h"

namespace tenace::core {

// Turns a publication into a copy for each subscription that should have it.
class Publisher final : public TopicSink {
 public:
  Publisher(const Catalog& catalog, Subscriptions& subscriptions, Proxies& proxies, Retained& retained,
            Producer& producer, WorkTable& work, Guard& guard, Origin& origin, RefusalLog& log,
            Budget& budget, Tally& tally, const Clock& clock)
      : catalog_(catalog),
        subscriptions_(subscriptions),
        proxies_(proxies),
        retained_(retained),
        producer_(producer),
        work_(work),
        guard_(guard),
        origin_(origin),
        log_(log),
        budget_(budget),
        tally_(tally),
        clock_(clock) {}

  // Adds the copies to `work`, and with MQPMO_RETAIN the retained one. `route` ends at a topic. A failure
  // adds nothing. The outcome can be a warning.
  Outcome publish(const Route& route, Draft draft, const PublishOptions& options, UnitOfWork& work);
  // The same in parts: begin(), and then finish(), or go_on() in each turn until it gives the outcome.
  // Nothing else may be added to `work` between those turns.
  Result<std::unique_ptr<Fanout>> begin(const Route& route, Draft draft, const PublishOptions& options);
  Outcome finish(Fanout& fanout, UnitOfWork& work) { return *advance(fanout, work, false); }
  std::optional<Outcome> go_on(Fanout& fanout, UnitOfWork& work);
  // The first step of either: it checks that the topic takes the draft, caps its life, and gives the topic's
  // route.
  Result<Route> admit(const Route& route, Draft& draft);
  Status publish_copy(const Route& route, const Draft& draft, UnitOfWork& work) override;

  // Adds the subscription's copy to `work`, or to the dead-letter queue if the topic allows that. It logs a
  // failure.
  enum class IfRefused : uint8_t { kAsTopicSays, kFail };
  Status send(Subscription& subscription, const Publication& publication, UnitOfWork& work,
              IfRefused if_refused = IfRefused::kAsTopicSays);

 private:
  void judge(Fanout& fanout, const Subscription& match, int64_t now_ms);
  std::optional<Outcome> advance(Fanout& fanout, UnitOfWork& work, bool may_pause);
  Status send_to_members(const std::vector<std::string>& members, Fanout& fanout, int32_t required,
                         UnitOfWork& work);

  const Catalog& catalog_;
  Subscriptions& subscriptions_;
  Proxies& proxies_;
  Retained& retained_;
  Producer& producer_;
  WorkTable& work_;
  Guard& guard_;
  Origin& origin_;
  RefusalLog& log_;
  Budget& budget_;
  Tally& tally_;
  const Clock& clock_;
};

}  // namespace tenace::core
