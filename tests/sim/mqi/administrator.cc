#include "sim/mqi/administrator.h"

#include "base/reason.h"
#include "sim/mqi/application.h"
#include "sim/mqi/definitions.h"

namespace tenace::sim::mqi {
namespace {

std::string destination_in_mqsc(int node, const Queue* queue) {
  return queue == nullptr ? "DESTCLAS(MANAGED)"
                          : fmt::format("DESTCLAS(PROVIDED) DEST({})", name_at(node, *queue));
}

}  // namespace

void Administrator::run(Command command) {
  TENACE_CHECK(!command_);
  command_ = std::move(command);
  send();
}

void Administrator::send() {
  Server* server = hosting_.server(command_->node);
  if (server == nullptr) return;
  SIM_TRACE(world_, "{} runs {}", node_name(command_->node), command_->text);
  if (command_->before) command_->before();
  command_->sent = true;
  hosting_.called(command_->node);
  if (command_->action) {
    const Status done = command_->action(server->engine());
    return server->engine().when_durable([this, done] { conclude(done.reason()); });
  }
  server->run_mqsc(command_->text, [this](const admin::MqscAnswer& answer) {
    SIM_TRACE(world_, "the command gives {}: {}", answer.reason, trim(answer.output));
    conclude(answer.reason);
  });
}

void Administrator::conclude(Reason reason) {
  const Command command = *std::exchange(command_, std::nullopt);
  if (reason == MQRCCF_PARM_SYNTAX_ERROR) world_.object("a command has a syntax error", command.text);
  if (command.answered) command.answered(reason);
}

void Administrator::node_lost(int node) {
  if (!busy() || command_->node != node) return;
  command_->sent = false;
  if (!command_->lost || !command_->lost()) command_.reset();
}

void Administrator::move() {
  if (busy()) return;
  if (command_) return send();
  const int node = world_.below(world_.plan.nodes());
  if (world_.chance(Feature::kHeuristics, 40) && !model_.branches.in_doubt(node).empty())
    return resolve_branch(node);
  if (world_.chance(Feature::kPurges, 25)) return purge_something();
  if (world_.has(Feature::kTopics) && world_.chance(Feature::kSubscriptionCommands, 45))
    return world_.chance(35) ? define_subscription(node) : change_subscription();
  if (world_.has(Feature::kTopics) && world_.chance(Feature::kRetained, 8)) return clear_retained(node);
  if (world_.chance(Feature::kChannels, 15)) {
    if (world_.chance(70)) return start_channel(node, world_.below(2));
    return run({node, fmt::format("STOP CHANNEL({}) MODE({})", channel_from(world_.below(2)),
                                  world_.one_of({"QUIESCE", "FORCE"}))});
  }
  if (world_.chance(25) && restore()) return;
  Queue& queue = model_.book.queue(node, static_cast<Place>(world_.below(kNamedPlaces)));
  Settings settings = vary(world_, queue, queue.versions.front());
  settings.exists = true;
  if (settings != queue.versions.front()) change(queue, settings);
}

bool Administrator::restore() {
  if (command_) {
    send();
    return true;
  }
  const size_t count = size_t{kNamedPlaces} * world_.plan.nodes();
  for (size_t i = 0, first = world_.below(count); i < count; ++i) {
    Queue& queue = model_.book.queues()[(first + i) % count];
    const Settings& now = queue.versions.front();
    const Settings free{
        .expiry_cap = now.expiry_cap, .streams = now.streams, .must_duplicate = now.must_duplicate};
    if (now == free) continue;
    change(queue, free);
    return true;
  }
  return false;
}

void Administrator::start_channel(int node, int sender) {
  run({node, fmt::format("START CHANNEL({})", channel_from(sender))});
}

void Administrator::change(Queue& queue, const Settings& settings) {
  const bool exists = queue.versions.front().exists;
  // A REPLACE would turn triggering off.
  const bool replaces = !exists || (queue.trigger_type == MQTT_NONE && world_.chance(20));
  model_.begin_change(queue, settings);
  run({.node = queue.node,
       .text = fmt::format("{} QLOCAL({}) {}{}", replaces ? "DEFINE" : "ALTER", queue.name,
                           attributes_in_mqsc(queue, settings), replaces ? " REPLACE" : ""),
       .answered =
           [this, &queue, exists](Reason reason) {
             if (reason != MQRC_NONE && (exists || !world_.has(Feature::kFullDisks)))
               world_.object("a change of a queue gave " + describe_reason(reason), queue.describe());
             Model::end_change(queue, reason == MQRC_NONE);
           },
       .lost = [] { return true; }});
}

void Administrator::purge_something() {
  const int node = world_.below(world_.plan.nodes());
  Queue& queue =
      model_.book.queue(node, static_cast<Place>(world_.below(static_cast<size_t>(Place::kDeadLetters))));
  if (!queue.versions.front().exists) return;
  queue.place == Place::kTriggered || world_.chance(50) ? clear(queue) : remove(queue);
}

void Administrator::clear(Queue& queue) {
  run({.node = queue.node,
       .text = fmt::format("CLEAR QLOCAL({})", queue.name),
       .before = [this, &queue] { model_.book.begin_purge(queue); },
       .answered = [this, &queue](Reason reason) { model_.book.end_purge(queue, reason == MQRC_NONE); },
       .lost =
           [this, &queue] {
             model_.book.end_purge(queue, std::nullopt);
             return false;
           }});
}

void Administrator::remove(Queue& queue) {
  const bool purges = world_.chance(60);
  Settings gone = queue.versions.front();
  gone.exists = false;
  model_.begin_change(queue, gone);
  run({.node = queue.node,
       .text = fmt::format("DELETE QLOCAL({}){}", queue.name, purges ? " PURGE" : ""),
       .before =
           [this, &queue, purges] {
             if (purges) model_.book.begin_purge(queue);
           },
       .answered =
           [this, &queue, purges](Reason reason) {
             if (purges) model_.book.end_purge(queue, reason == MQRC_NONE);
             // If it is unknown, this is a repetition of a command that was done.
             Model::end_change(queue, reason == MQRC_NONE || reason == MQRC_UNKNOWN_OBJECT_NAME);
           },
       .lost =
           [this, &queue, purges] {
             if (purges) model_.book.end_purge(queue, std::nullopt);
             return true;
           }});
}

Queue* Administrator::any_destination(int node) {
  if (world_.chance(40)) return nullptr;
  if (world_.chance(Feature::kChannels, 40)) return &model_.book.queue(1 - node, Place::kSubscribed);
  return &model_.book.queue(node, world_.one_of({Place::kSubscribed, Place::kPlain}));
}

void Administrator::define_subscription(int node) {
  Subscription wanted = any_subscription(world_);
  wanted.node = node;
  wanted.durable = true;
  Queue* destination = any_destination(node);
  Subscription& subscription = model_.begin_subscription(wanted, destination);
  // The command does not wait for the retained publications.
  Producers::Replay* replay =
      subscription.on_request ? nullptr : &model_.producers.ask_retained(subscription);
  run({.node = node,
       .text = fmt::format(
           "DEFINE SUB({}) TOPICSTR('{}') {} USERDATA('{}') SUBLEVEL({}) REQONLY({}) SELECTOR({})",
           subscription.name(), subscription.pattern, destination_in_mqsc(node, destination), subscription.id,
           subscription.level, subscription.on_request ? "YES" : "NO",
           quote_mqsc(kSelectors[subscription.selector].text)),
       .answered =
           [this, &subscription, replay](Reason reason) {
             if (reason != MQRC_NONE && !world_.has(Feature::kFullDisks) && !world_.has(Feature::kPurges))
               world_.object("DEFINE SUB gave " + describe_reason(reason));
             if (replay != nullptr) model_.producers.abandon(*replay);
             model_.end_change(subscription, reason == MQRC_NONE);
           },
       .lost =
           [this, &subscription, replay] {
             if (replay != nullptr) model_.producers.abandon(*replay);
             model_.abandon_change(subscription);
             return false;
           }});
}

void Administrator::change_subscription() {
  std::deque<Subscription>& all = model_.book.subscriptions();
  if (all.empty()) return;
  Subscription& subscription = all[world_.below(all.size())];
  if (!subscription.durable || subscription.state != Subscription::kLive || subscription.busy) return;
  std::string text = fmt::format("DELETE SUB({})", subscription.name());
  if (!subscription.held && world_.chance(30)) {
    model_.begin_removal(subscription);
  } else {
    const Queue& from = *subscription.destinations.front();
    Queue* to = any_destination(subscription.node);
    if (to == nullptr ? from.place == Place::kManaged : to == &from) return;
    // Without DESTCLAS, a managed subscription must move all the same, or refuse.
    text = fmt::format("ALTER SUB({}) {}", subscription.name(),
                       to != nullptr && world_.chance(25)
                           ? fmt::format("DEST({})", name_at(subscription.node, *to))
                           : destination_in_mqsc(subscription.node, to));
    model_.begin_move(subscription, to);
  }
  run({.node = subscription.node,
       .text = std::move(text),
       .answered = [this,
                    &subscription](Reason reason) { model_.end_change(subscription, reason == MQRC_NONE); },
       .lost =
           [this, &subscription] {
             model_.abandon_change(subscription);
             return false;
           }});
}

void Administrator::resolve_branch(int node) {
  using enum Branches::Step;
  if (hosting_.server(node) == nullptr) return;
  const std::vector<Branches::Branch*> in_doubt = model_.branches.in_doubt(node);
  Branches::Branch& branch = *in_doubt[world_.below(in_doubt.size())];
  const auto [step, resolution] = branch.stage != Branches::Stage::kPrepared
                                      ? std::pair(kForget, Resolution::kForget)
                                  : world_.chance(50) ? std::pair(kCommitByHand, Resolution::kCommit)
                                                      : std::pair(kBackOutByHand, Resolution::kBackOut);
  model_.branches.ask(branch, step);
  run({.node = node,
       .text = fmt::format("rsvmqtrn -{} {}", "cbf"[static_cast<int>(resolution)], branch.xid.transaction),
       .answered = [this, &branch](Reason reason) { model_.branches.answer(branch, reason); },
       .action =
           [&branch, resolution = resolution](Engine& engine) {
             const std::vector<BranchStatus> listed = engine.branches();
             const auto found = std::ranges::find(listed, branch.xid, &BranchStatus::xid);
             return engine.resolve_branch(found != listed.end() ? found->number : "", resolution,
                                          "the simulation");
           }});
}

void Administrator::clear_retained(int node) {
  const int topic = world_.below(kTopics.size());
  model_.producers.begin_clear(node, topic);
  run({.node = node,
       .text = fmt::format("CLEAR TOPICSTR('{}') CLTRTYPE(RETAINED)", kTopics[topic]),
       .answered = [this](Reason reason) { model_.producers.end_clear(reason == MQRC_NONE); },
       .lost =
           [this] {
             model_.producers.end_clear(std::nullopt);
             return false;
           }});
}

}  // namespace tenace::sim::mqi
