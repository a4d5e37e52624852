#include "sim/mqi/connection.h"

#include "base/reason.h"
#include "sim/mqi/definitions.h"

namespace tenace::sim::mqi {
namespace {

std::string summary_of(const Outcome& outcome) { return fmt::format("{} {}", outcome.reason, outcome.text); }
std::string summary_of(const xa::Reply& reply) { return std::to_string(reply.result); }
template <typename Reply>
std::string summary_of(const Reply& reply) {
  return summary_of(reply.outcome);
}

template <typename Reply>
bool has_more(const Reply& reply) {
  if constexpr (requires { reply.more; }) return reply.more;
  return false;
}

bool is_unknown_queue(Reason reason) {
  return reason == MQRC_UNKNOWN_OBJECT_NAME || reason == MQRC_UNKNOWN_ALIAS_BASE_Q;
}

}  // namespace

template <typename Then>
auto Connection::answer(const char* call, Then then) {
  TENACE_CHECK(!busy_ && !ended_);
  busy_ = true;
  hosting_.called(node_);
  return [this, call, then](const auto& reply) {
    if (!busy_ || ended_) return world_.object("an answer came that no call was waiting for", call);
    SIM_TRACE(world_, "{} {} gives {}", name_, call, summary_of(reply));
    busy_ = has_more(reply);
    then(reply);
  };
}

Connection::Connection(World& world, Model& model, Hosting& hosting, int node, std::unique_ptr<Client> client,
                       int number)
    : world_(world),
      model_(model),
      hosting_(hosting),
      node_(node),
      client_(std::move(client)),
      name_(node_name(node) + std::to_string(number)) {
  SIM_TRACE(world_, "{} connects{}", name_, is_direct() ? "" : " through the door");
  client_->connect(answer("MQCONN", [this](const Outcome& outcome) { expect_success("MQCONN", outcome); }));
}

void Connection::expect_success(const char* call, const Outcome& outcome) {
  if (outcome.completion != MQCC_OK)
    world_.object(fmt::format("{} gave {}", call, describe_reason(outcome.reason)), outcome.text);
}

Unit& Connection::unit() {
  if (branch_ != nullptr) return *branch_->unit;
  if (unit_ == nullptr) unit_ = &model_.book.begin(node_);
  return *unit_;
}

void Connection::open_output(OpenRequest request, std::function<void(HandleId)> then) {
  SIM_TRACE(world_, "{} opens {}{} for output", name_, request.name, request.topic_string);
  request.options = MQOO_OUTPUT;
  client_->open(std::move(request), answer("MQOPEN", [this, then = std::move(then)](const OpenReply& reply) {
                  if (!world_.has(Feature::kPurges) || !is_unknown_queue(reply.outcome.reason))
                    expect_success("MQOPEN", reply.outcome);
                  then(reply.outcome.failed() ? MQHO_UNUSABLE_HOBJ : reply.handle);
                }));
}

void Connection::close(HandleId handle) {
  SIM_TRACE(world_, "{} closes handle {}", name_, handle);
  client_->close(handle, MQCO_NONE, answer("MQCLOSE", [this](const Outcome& outcome) {
                   if (outcome.failed()) expect_success("MQCLOSE", outcome);
                 }));
}

void Connection::put(HandleId handle, const OpenRequest& target, Producers::Put put,
                     const PutRequest& request, std::function<void(bool)> then) {
  const Letter& letter = put.entry->letter;
  SIM_TRACE(
      world_,
      "{} puts #{}{} [{},{}) to {} as {}: options {:#x} priority {} expiry {} report {:#x} to {} flags {:#x} "
      "group {} tag {} colour {} n {} level {} delay {}",
      name_, letter.serial, letter.persistent ? "p" : "n", put.range.begin, put.range.end,
      put.queue != nullptr ? put.queue->describe() : "a topic", target.name + target.topic_string,
      request.options, letter.priority, letter.expiry, letter.report, node_name(letter.reply_node),
      request.md.MsgFlags, letter.group, letter.tag, letter.colour, letter.number, letter.level,
      letter.delay_ms);
  put.node = node_;
  put.retain = (request.options & MQPMO_RETAIN) != 0;
  put.unit = (request.options & MQPMO_SYNCPOINT) != 0 ? &unit() : nullptr;
  put_ = &model_.producers.ask(put);
  if (put.queue != nullptr) model_.triggers.on_put(*put.entry, *put.queue);
  PutDone done = answer("MQPUT", [this, then = std::move(then)](const PutReply& reply) {
    model_.producers.answer(*std::exchange(put_, nullptr), reply.outcome);
    if (then) then(!reply.outcome.failed());
  });
  if (handle == MQHO_NONE) return client_->put1(target, request, std::move(done));
  client_->put(handle, request, std::move(done));
}

void Connection::open_input(Queue& queue, OpenRequest request, int selector, Opened then) {
  request.selection = kSelectors[selector].text;
  SIM_TRACE(world_, "{} opens {} with {:#x} {}", name_, request.name, request.options, request.selection);
  opening_ = &queue;
  model_.triggers.begin_input(queue);
  const bool cooperates = (request.options & MQOO_CO_OP) != 0;
  client_->open(std::move(request),
                answer("MQOPEN", [=, this, &queue, then = std::move(then)](const OpenReply& reply) {
                  opening_ = nullptr;
                  if (!world_.has(Feature::kPurges) || !is_unknown_queue(reply.outcome.reason))
                    expect_success("MQOPEN", reply.outcome);
                  if (!reply.outcome.failed())
                    return then(&inputs_.emplace_back(
                        Input{reply.handle, &model_.consumers.open(queue, selector, cooperates)}));
                  model_.triggers.end_input(queue, 0, false);
                  then(nullptr);
                }));
}

void Connection::close(Input& input) {
  SIM_TRACE(world_, "{} closes handle {} of {}", name_, input.handle, input.reader->queue->describe());
  model_.consumers.begin_close(*input.reader);
  closing_since_ = world_.tick();
  client_->close(input.handle, MQCO_NONE, answer("MQCLOSE", [this, &input](const Outcome& outcome) {
                   if (outcome.failed()) expect_success("MQCLOSE", outcome);
                   model_.consumers.end_close(*input.reader);
                   model_.triggers.end_input(*input.reader->queue, std::exchange(closing_since_, 0), false);
                   for (Subscriber& subscriber : subscribers_) {
                     if (subscriber.input == &input) subscriber.input = nullptr;
                   }
                   inputs_.remove_if([&](const Input& other) { return &other == &input; });
                 }));
}

void Connection::get(Input& input, Consumers::Get get, std::function<void(Reason)> then) {
  SIM_TRACE(world_, "{} gets from {} by handle {}: options {:#x} wait {} id #{} tag {} credit {}{}{}", name_,
            input.reader->queue->describe(), input.handle, get.options, get.wait_ms, get.serial, get.tag,
            get.credit, get.buffer ? " small buffer" : "", get.holds ? " holding" : "");
  get.reader = input.reader;
  get.through_door = !is_direct();
  if (get.has(MQGMO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT)) get.unit = &unit();
  GetRequest request{.options = get.options, .wait_ms = get.wait_ms};
  if (get.serial != 0) set_message_id(request.md, get.serial);
  if (get.tag != 0) set_correlation_id(request.md, get.tag);
  request.buffer_length = get.buffer.value_or(SIZE_MAX);
  request.credit = get.credit;
  if (get.holds) request.hold_above = kHoldAboveBytes;
  get_ = &model_.consumers.ask(get);
  get_handle_ = input.handle;
  client_->get(input.handle, std::move(request),
               answer("MQGET", [this, then = std::move(then)](const GetReply& reply) {
                 if (reply.held) get_->held_in = held_ = &model_.book.begin(node_);
                 model_.consumers.answer(*get_, reply, busy_);
                 if (busy_) return;
                 get_ = nullptr;
                 if (then) then(reply.outcome.reason);
               }));
}

void Connection::cancel_get() {
  if (get_ == nullptr || !is_direct() || !get_->has(MQGMO_WAIT)) return;
  SIM_TRACE(world_, "{} cancels its get", name_);
  get_->cancelled = true;
  hosting_.called(node_);
  client_->cancel_get(get_handle_);
}

void Connection::release_held(bool commit) {
  SIM_TRACE(world_, "{} {} its held get", name_, commit ? "commits" : "backs out");
  held_->state = commit ? Unit::kCommitting : Unit::kBackingOut;
  client_->release_held(commit, answer("the release", [this, commit](const Outcome& outcome) {
                          expect_success("the release of a held get", outcome);
                          model_.book.answered(*std::exchange(held_, nullptr), commit);
                        }));
}

void Connection::commit() {
  SIM_TRACE(world_, "{} commits", name_);
  unit().state = Unit::kCommitting;
  client_->commit(answer("MQCMIT", [this](const Outcome& outcome) {
    expect_success("MQCMIT", outcome);
    model_.book.answered(*std::exchange(unit_, nullptr), true);
  }));
}

void Connection::backout() {
  SIM_TRACE(world_, "{} backs out", name_);
  unit().state = Unit::kBackingOut;
  client_->backout(answer("MQBACK", [this](const Outcome& outcome) {
    expect_success("MQBACK", outcome);
    model_.book.answered(*std::exchange(unit_, nullptr), false);
  }));
}

void Connection::xa_call(const xa::Request& request, int32_t result_due) {
  SIM_TRACE(world_, "{} calls XA verb {} with {:#x} {}", name_, static_cast<int>(request.verb), request.flags,
            request.xid.transaction);
  client_->xa(request, answer("the XA call", [this, result_due](const xa::Reply& reply) {
                if (reply.result != result_due)
                  world_.object(fmt::format("an XA call gave {} in place of {}", reply.result, result_due),
                                name_);
              }));
}

void Connection::xa_open() { xa_call({xa::Verb::kOpen}, xa::kOk); }
void Connection::xa_close() { xa_call({xa::Verb::kClose}, xa::kOk); }

Branches::Branch& Connection::start_branch() {
  branch_ = &model_.branches.begin(node_);
  switch_branch(xa::Verb::kStart, 0);
  return *branch_;
}

void Connection::switch_branch(xa::Verb verb, uint32_t flags) {
  if (flags == xa::kFail) branch_->failed = true;
  xa_call({verb, flags, branch_->xid}, branch_->failed ? xa::kRolledBack : xa::kOk);
}

void Connection::take_step(Branches::Branch& branch, Branches::Step step) {
  using enum Branches::Step;
  const auto [verb, call] = step == kPrepare    ? std::pair(xa::Verb::kPrepare, "xa_prepare")
                            : step == kCommit   ? std::pair(xa::Verb::kCommit, "xa_commit")
                            : step == kRollBack ? std::pair(xa::Verb::kRollback, "xa_rollback")
                                                : std::pair(xa::Verb::kForget, "xa_forget");
  const uint32_t flags = step == kCommit && branch.stage == Branches::Stage::kActive ? xa::kOnePhase : 0;
  SIM_TRACE(world_, "{} calls {} with {:#x} {}", name_, call, flags, branch.xid.transaction);
  branch_ = nullptr;
  stepping_ = &branch;
  model_.branches.ask(branch, step);
  client_->xa({verb, flags, branch.xid}, answer(call, [this](const xa::Reply& reply) {
                model_.branches.answer(*std::exchange(stepping_, nullptr), reply.result);
              }));
}

void Connection::recover() {
  constexpr int32_t kRoom = 1000;
  SIM_TRACE(world_, "{} recovers", name_);
  client_->xa({.verb = xa::Verb::kRecover, .flags = xa::kStartScan | xa::kEndScan, .room = kRoom},
              answer("xa_recover", [this, asked = world_.tick()](const xa::Reply& reply) {
                if (reply.result < 0) world_.object("a recover failed", name_);
                model_.branches.on_recovered(node_, asked, reply.xids);
              }));
}

void Connection::attach(Subscription& subscription, const SubscribeReply& reply, const Opened& then) {
  Queue& queue = *subscription.destinations.front();
  Input* input = nullptr;
  if (queue.place == Place::kManaged)
    input = &inputs_.emplace_back(Input{reply.destination, &model_.consumers.open(queue)});
  subscription.held = true;
  subscribers_.push_back({reply.subscription, &subscription, input});
  then(input);
}

void Connection::subscribe(Subscription wanted, Queue* queue, HandleId destination, bool new_only,
                           Opened then) {
  wanted.node = node_;
  Subscription& subscription = model_.begin_subscription(std::move(wanted), queue);
  changing_ = &subscription;
  if (!new_only && !subscription.on_request) replay_ = &model_.producers.ask_retained(subscription);
  SubscribeRequest request{.destination = destination};
  SubscriptionFields& fields = request.fields;
  fields.options = MQSO_CREATE | MQSO_ANY_USERID | (subscription.durable ? MQSO_DURABLE : 0) |
                   (queue == nullptr ? MQSO_MANAGED : 0) | (new_only ? MQSO_NEW_PUBLICATIONS_ONLY : 0) |
                   (subscription.on_request ? MQSO_PUBLICATIONS_ON_REQUEST : 0);
  fields.topic_string = subscription.pattern;
  fields.name = subscription.name();
  fields.user_data = std::to_string(subscription.id);
  fields.selection = kSelectors[subscription.selector].text;
  fields.level = subscription.level;
  SIM_TRACE(world_, "{} subscribes {} to '{}' for {}: options {:#x} level {} {}", name_, fields.name,
            fields.topic_string, subscription.destinations.front()->describe(), fields.options, fields.level,
            fields.selection);
  client_->subscribe(
      std::move(request),
      answer("MQSUB", [this, &subscription, then = std::move(then)](const SubscribeReply& reply) {
        const bool done = !reply.outcome.failed();
        if (reply.outcome.reason != MQRC_Q_SPACE_NOT_AVAILABLE || !world_.has(Feature::kFullDisks))
          expect_success("MQSUB", reply.outcome);
        if (replay_ != nullptr) model_.producers.answer(*std::exchange(replay_, nullptr), done, std::nullopt);
        model_.end_change(*std::exchange(changing_, nullptr), done);
        if (done) attach(subscription, reply, then);
      }));
}

void Connection::resume(Subscription& subscription, Opened then) {
  SIM_TRACE(world_, "{} resumes {}", name_, subscription.name());
  subscription.busy = true;
  resuming_ = &subscription;
  const bool managed = subscription.destinations.front()->place == Place::kManaged;
  SubscribeRequest request{
      {.options = MQSO_RESUME | MQSO_DURABLE | (managed ? MQSO_MANAGED : 0), .name = subscription.name()}};
  client_->subscribe(
      std::move(request),
      answer("MQSUB", [=, this, &subscription, then = std::move(then)](const SubscribeReply& reply) {
        subscription.busy = false;
        resuming_ = nullptr;
        // The queue manager may not yet have noticed that its last holder has gone.
        const Reason reason = reply.outcome.reason;
        if (reason != MQRC_SUBSCRIPTION_IN_USE && (managed || reason != MQRC_INVALID_DESTINATION))
          expect_success("MQSUB to resume", reply.outcome);
        if (reply.outcome.failed()) return then(nullptr);
        attach(subscription, reply, then);
      }));
}

void Connection::request_retained(Subscriber& subscriber) {
  SIM_TRACE(world_, "{} requests retained publications for {}", name_, subscriber.subscription->name());
  replay_ = &model_.producers.ask_retained(*subscriber.subscription);
  client_->request_retained(subscriber.handle, answer("MQSUBRQ", [this](const RetainedReply& reply) {
                              if (reply.outcome.reason != MQRC_NO_RETAINED_MSG && !replay_->may_fail)
                                expect_success("MQSUBRQ", reply.outcome);
                              SIM_TRACE(world_, "    that is {} publications", reply.publications);
                              model_.producers.answer(*std::exchange(replay_, nullptr), true,
                                                      reply.publications);
                            }));
}

void Connection::close(Subscriber& subscriber, bool remove) {
  Subscription& subscription = *subscriber.subscription;
  SIM_TRACE(world_, "{} closes {}{}", name_, subscription.name(), remove ? " and removes it" : "");
  if (remove || !subscription.durable) {
    model_.begin_removal(subscription);
    changing_ = &subscription;
  }
  const int32_t options = remove ? MQCO_REMOVE_SUB : subscription.durable ? MQCO_KEEP_SUB : MQCO_NONE;
  client_->close(subscriber.handle, options, answer("MQCLOSE", [this, &subscriber](const Outcome& outcome) {
                   expect_success("MQCLOSE of a subscription", outcome);
                   subscriber.subscription->held = false;
                   if (changing_ != nullptr) model_.end_change(*std::exchange(changing_, nullptr), true);
                   subscribers_.remove_if([&](const Subscriber& other) { return &other == &subscriber; });
                 }));
}

void Connection::open_initiation_queue() {
  SIM_TRACE(world_, "{} opens the initiation queue", name_);
  model_.triggers.monitor_asked(node_);
  client_->open({.name = kInitiationQueue, .options = MQOO_INPUT_SHARED},
                answer("MQOPEN", [this](const OpenReply& reply) {
                  expect_success("MQOPEN", reply.outcome);
                  initiation_handle_ = reply.handle;
                  model_.triggers.monitor_opened(node_);
                }));
}

void Connection::await_trigger() {
  awaiting_trigger_ = true;
  client_->get(initiation_handle_, {.options = MQGMO_WAIT, .wait_ms = MQWI_UNLIMITED},
               answer("MQGET of a trigger message", [this](const GetReply& reply) {
                 awaiting_trigger_ = false;
                 expect_success("MQGET of a trigger message", reply.outcome);
                 if (reply.message) model_.triggers.on_trigger_message(node_, *reply.message);
               }));
}

void Connection::disconnect() {
  SIM_TRACE(world_, "{} disconnects", name_);
  if (branch_ != nullptr) model_.branches.abandon(*std::exchange(branch_, nullptr));
  unit().state = Unit::kCommitting;
  if (held_ != nullptr) held_->state = Unit::kBackingOut;
  closing_since_ = world_.tick();
  for (Input& input : inputs_) model_.consumers.begin_close(*input.reader);
  for (Subscriber& subscriber : subscribers_) {
    if (!subscriber.subscription->durable) model_.begin_removal(*subscriber.subscription);
  }
  client_->disconnect(answer("MQDISC", [this](const Outcome& outcome) {
    expect_success("MQDISC", outcome);
    model_.book.answered(*std::exchange(unit_, nullptr), true);
    lose();
  }));
}

void Connection::hang_up() {
  SIM_TRACE(world_, "{} hangs up", name_);
  lose();
  hosting_.called(node_);
  client_->hang_up();
}

void Connection::lose() {
  if (std::exchange(ended_, true)) return;
  const Tick now = closing_since_ != 0 ? closing_since_ : world_.tick();
  if (unit_ != nullptr) model_.book.abandon(*unit_);
  if (held_ != nullptr) model_.book.abandon(*held_);
  if (branch_ != nullptr) model_.branches.abandon(*branch_);
  if (stepping_ != nullptr) model_.branches.abandon(*stepping_);
  if (put_ != nullptr) model_.producers.abandon(*put_);
  if (replay_ != nullptr) model_.producers.abandon(*replay_);
  if (get_ != nullptr) model_.consumers.abandon(*get_);
  // The open may never have arrived, so its end need not trigger.
  if (opening_ != nullptr) model_.triggers.end_input(*opening_, now, true);
  if (resuming_ != nullptr) resuming_->busy = false;
  if (changing_ != nullptr && !changing_->durable) model_.begin_removal(*changing_);
  if (changing_ != nullptr) model_.abandon_change(*changing_);
  for (Input& input : inputs_) {
    model_.consumers.abandon(*input.reader);
    model_.triggers.end_input(*input.reader->queue, now, get_ != nullptr);
  }
  for (Subscriber& subscriber : subscribers_) {
    Subscription& subscription = *subscriber.subscription;
    subscription.held = false;
    if (subscription.durable || &subscription == changing_) continue;
    model_.begin_removal(subscription);
    model_.abandon_change(subscription);
  }
}

}  // namespace tenace::sim::mqi
