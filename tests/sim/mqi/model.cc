#include "sim/mqi/model.h"

#include "sim/mqi/definitions.h"

namespace tenace::sim::mqi {

void Model::review() {
  producers.review();
  consumers.review();
}

void Model::begin_change(Queue& queue, const Settings& settings) {
  queue.versions.push_back(settings);
  review();
}

void Model::end_change(Queue& queue, bool done) {
  queue.versions = {done ? queue.versions.back() : queue.versions.front()};
}

Subscription& Model::begin_subscription(Subscription made, Queue* destination) {
  Subscription& subscription = book.subscriptions().emplace_back(std::move(made));
  subscription.id = static_cast<int>(book.subscriptions().size());
  subscription.destinations = {destination != nullptr ? destination
                                                      : &book.add_managed_queue(subscription.node)};
  subscription.busy = true;
  review();
  return subscription;
}

void Model::begin_move(Subscription& subscription, Queue* destination) {
  Queue& from = *subscription.destinations.front();
  Queue& to = destination != nullptr ? *destination : book.add_managed_queue(subscription.node);
  subscription.destinations.push_back(&to);
  subscription.busy = true;
  // Nobody could reach a managed queue that was left behind, so its messages must come along.
  if (from.place == Place::kManaged) {
    from.moving = true;
    for (Copy* copy : from.copies) {
      if (!copy->may_be_on(from)) continue;
      book.add_place(*copy, to);
      copy->ordered = false;
    }
  }
  review();
}

void Model::begin_removal(Subscription& subscription) {
  subscription.state = Subscription::kEnding;
  subscription.busy = true;
  if (Queue& queue = *subscription.destinations.front(); queue.place == Place::kManaged) book.doom(queue);
  review();
}

void Model::end_change(Subscription& subscription, bool done) {
  subscription.busy = false;
  Queue& from = *subscription.destinations.front();
  Queue* to = subscription.destinations.back();
  if (subscription.state != Subscription::kLive) {
    const bool lives = done == (subscription.state == Subscription::kStarting);
    subscription.state = lives ? Subscription::kLive : Subscription::kEnded;
  } else if (done) {
    subscription.destinations = {to};
  } else {
    subscription.destinations = {&from};
    from.moving = false;
    for (Copy* copy : from.copies) {
      if (copy->subscription == subscription.id && copy->queue == &from) std::erase(copy->other_queues, to);
    }
  }
}

void Model::set_short_of_space(int node, bool is_short) {
  book.set_short_of_space(node, is_short);
  if (is_short) triggers.excuse(node);
  review();
}

void Model::node_lost(int node) {
  consumers.bury(node);
  producers.node_lost(node);
  book.node_lost(node);
  triggers.node_lost(node);
  branches.node_lost(node);
}

void Model::at_rest(bool channels_empty, const std::function<Engine&(int node)>& engine_of) {
  for (int node = 0; node < world_.plan.nodes(); ++node) {
    consumers.bury(node);
    if (world_.has(Feature::kBranches)) branches.at_rest(node, engine_of(node).branches());
    if (!world_.has(Feature::kDelays)) continue;
    const QueueStatus waiting = *engine_of(node).queue_status(kWaitingQueue);
    producers.release_delays(node, waiting.persistent_depth + waiting.non_persistent_depth == 0);
  }
  producers.at_rest(channels_empty);
  book.at_rest(channels_empty);
  for (Subscription* subscription : std::exchange(unanswered_, {})) {
    const Object* object =
        engine_of(subscription->node).catalog().find(ObjectType::kSubscription, subscription->name());
    if (object != nullptr && !subscription->durable) world_.object("a subscription outlived its connection");
    if (subscription->state != Subscription::kLive) {
      end_change(*subscription, (object != nullptr) == (subscription->state == Subscription::kStarting));
    } else if (object == nullptr) {
      world_.object("a durable subscription vanished", subscription->name());
    } else {
      const Queue& to = *subscription->destinations.back();
      end_change(*subscription, to.place == Place::kManaged
                                    ? object->number(MQIACF_DESTINATION_CLASS) == MQDC_MANAGED
                                    : object->text(MQCACF_DESTINATION) == name_at(subscription->node, to));
    }
  }
  consumers.at_rest();
  for (int node = 0; node < world_.plan.nodes(); ++node) triggers.at_rest(node);
}

}  // namespace tenace::sim::mqi
