#include "sim/mqi/application.h"

#include "sim/mqi/definitions.h"

namespace tenace::sim::mqi {
namespace {

constexpr size_t kMostSources = 3;
constexpr size_t kMostOutputs = 2;
constexpr size_t kMostSubscribers = 2;
constexpr int kTags = 2;

template <typename Items>
auto& any_of(World& world, Items& items) {
  return *std::next(items.begin(), world.below(items.size()));
}

}  // namespace

Subscription any_subscription(World& world) {
  Subscription subscription{.pattern = any_of(world, kPatterns)};
  if (world.chance(Feature::kSelectors, 30)) subscription.selector = 2 + world.below(kSelectors.size() - 2);
  if (world.chance(Feature::kLevels, 30)) subscription.level = world.one_of({5, 9});
  subscription.on_request = subscription.level == 1 && world.chance(Feature::kRetained, 15);
  return subscription;
}

void Application::move() {
  if (connection_.busy()) {
    if (world_.chance(Feature::kHangUps, 8)) return connection_.hang_up();
    if (world_.chance(10)) connection_.cancel_get();
    return;
  }
  if (has_agenda()) {
    const std::function<void()> next = std::move(agenda_.front());
    agenda_.pop_front();
    return next();
  }
  const bool topics = world_.has(Feature::kTopics);
  const bool in_branch = connection_.in_branch();
  const bool may_coordinate = world_.has(Feature::kBranches) && !in_branch && !connection_.in_unit();
  const std::pair<int, void (Application::*)()> moves[] = {
      {22, &Application::put},
      {outputs_.size() < kMostOutputs ? 2 : 0, &Application::open_output},
      {world_.has(Feature::kGroups) || world_.has(Feature::kSegments) ? 4 : 0, &Application::put_series},
      {topics ? 12 : 0, &Application::publish},
      {sources_.empty()                 ? 25
       : sources_.size() < kMostSources ? 8
                                        : 0,
       &Application::open_input},
      {sources_.empty() ? 0 : 40, &Application::get},
      {world_.has(Feature::kPurges) ? 9 : 4, &Application::close},
      {topics && connection_.subscribers().size() < kMostSubscribers ? 6 : 0, &Application::subscribe},
      {connection_.subscribers().empty() ? 0 : 5, &Application::use_subscription},
      {connection_.in_unit() ? 20 : 0, &Application::end_unit},
      {may_coordinate ? 25 : 0, &Application::start_branch},
      {may_coordinate ? 6 : 0, &Application::resolve_branches},
      {in_branch ? 25 : 0, &Application::end_branch},
      {in_branch ? 2 : 0, &Application::interrupt_branch},
      {connection_.holds_get() ? 60 : 0, &Application::release_held},
      {2, &Application::leave},
  };
  int total = 0;
  for (const auto& [weight, move] : moves) total += weight;
  int choice = world_.below(total);
  for (const auto& [weight, move] : moves) {
    if ((choice -= weight) < 0) return (this->*move)();
  }
}

Letter Application::any_letter() {
  Letter letter{.persistent = world_.chance(world_.plan.persistent_percent)};
  if (world_.has(Feature::kPriorities)) letter.priority = world_.one_of({0, 4, 4, 9});
  if (world_.chance(Feature::kExpiry, 25)) letter.expiry = world_.one_of({1, 5, 20, 100, 6000});
  if (world_.chance(Feature::kMatching, 50)) letter.tag = 1 + world_.below(kTags);
  if (world_.chance(Feature::kProperties, 60) || world_.chance(Feature::kSelectors, 50)) {
    letter.colour = world_.below(kColours.size());
    letter.number = world_.below(10);
  }
  if (!world_.chance(Feature::kReports, 40)) return letter;
  letter.reply_node = world_.chance(70) ? connection_.node() : world_.below(world_.plan.nodes());
  letter.report = world_.one_of<int32_t>({0, MQRO_COA, MQRO_COA_WITH_DATA, MQRO_COA_WITH_FULL_DATA});
  letter.report |= world_.one_of<int32_t>({0, 0, MQRO_COD, MQRO_COD_WITH_DATA, MQRO_COD_WITH_FULL_DATA});
  letter.report |=
      world_.one_of<int32_t>({0, MQRO_EXPIRATION, MQRO_EXPIRATION_WITH_DATA, MQRO_EXPIRATION_WITH_FULL_DATA});
  letter.report |=
      world_.one_of<int32_t>({0, 0, 0, MQRO_EXCEPTION, MQRO_EXCEPTION_WITH_FULL_DATA | MQRO_DISCARD_MSG});
  return letter;
}

size_t Application::any_size() {
  // A full disk shows only once the log needs another segment.
  if (world_.chance(book_.short_of_space(connection_.node()) ? 25 : 1)) return 20'000 + world_.below(50'000);
  return world_.chance(20) ? 900 + world_.below(2500) : world_.chance(5) ? 0 : world_.below(200);
}

int64_t Application::any_delay() {
  if (!connection_.is_direct() || !world_.chance(Feature::kDelays, 35)) return 0;
  return world_.one_of({5, 50, 50, 300, 1000, 1000, 5000, 90'000});
}

Application::Address Application::any_address() {
  const int node = connection_.node();
  Place place = Place::kPlain;
  if (world_.chance(Feature::kStreams, 35) || world_.chance(Feature::kExpiryCaps, 20))
    place = Place::kStreaming;
  if (world_.chance(Feature::kTriggers, 25)) place = Place::kTriggered;
  Queue& queue = book_.queue(world_.chance(Feature::kChannels, 45) ? 1 - node : node, place);
  if (queue.node == node && (place != Place::kPlain || world_.chance(80)))
    return {&queue, {.name = queue.name}, queue.default_persistent};
  if (queue.node == node)
    return {&queue, {.name = kAliasOfPlain}, default_persistence_through_definition(queue)};
  if (world_.chance(Feature::kOwnTransmissionHeaders, 25))
    return {&queue, {.name = transmission_queue_at(node)}, true, true};
  if (world_.chance(50)) return {&queue, {.name = queue.name, .queue_manager = node_name(queue.node)}, true};
  return {&queue, {.name = name_at(node, queue)}, default_persistence_through_definition(queue)};
}

void Application::open_output() {
  const Address address = any_address();
  connection_.open_output(address.open, [this, address](HandleId handle) {
    if (handle != MQHO_UNUSABLE_HOBJ) outputs_.push_back({address, handle});
  });
}

void Application::put() {
  const Output output =
      !outputs_.empty() && world_.chance(60) ? any_of(world_, outputs_) : Output{any_address(), MQHO_NONE};
  const Address& address = output.address;
  Letter letter = any_letter();
  const bool as_defined = !address.by_hand && world_.chance(15);
  if (as_defined) letter.persistent = address.default_persistent;
  if (!address.by_hand) letter.delay_ms = any_delay();
  letter.divisible =
      !address.by_hand && address.queue->place != Place::kTriggered && world_.chance(Feature::kSegments, 30);
  const size_t size = letter.divisible && world_.chance(70) ? 1100 + world_.below(3000) : any_size();
  Entry& entry = book_.add_letter(std::move(letter), size);
  const Range range{0, entry.letter.end()};
  PutRequest request = compose(entry.letter, range);
  request.options = any_syncpoint(MQPMO_SYNCPOINT);
  if (as_defined) request.md.Persistence = MQPER_PERSISTENCE_AS_Q_DEF;
  if (address.by_hand) address_by_hand(request, address.queue->name, node_name(address.queue->node));
  connection_.put(output.handle, address.open, {&entry, range, 0, address.queue}, request);
}

// A group, a message in segments, or a group of those: in logical order, or numbered by hand in any order.
void Application::put_series() {
  Address address = any_address();
  while (address.by_hand) address = any_address();
  Letter letter = any_letter();
  if (world_.has(Feature::kGroups) && (!world_.has(Feature::kSegments) || world_.chance(50))) {
    letter.group = book_.next_serial();
    letter.group_size = 1 + world_.below(3);
  }
  std::vector<Producers::Put> puts;
  for (uint32_t i = 0; i < std::max(1U, letter.group_size); ++i) {
    letter.segmented = world_.has(Feature::kSegments) && (letter.group == 0 || world_.chance(40));
    letter.divisible = address.queue->place != Place::kTriggered && world_.chance(Feature::kSegments, 15);
    Entry& entry = book_.add_letter(letter, 8 + world_.below(letter.divisible ? 4000 : 400));
    uint32_t begin = 0;
    for (int cuts = letter.segmented ? 1 + world_.below(2) : 0; cuts > 0; --cuts) {
      uint32_t end = begin + 1 + world_.below(entry.letter.end() / 3);
      // An Offset may or may not count the headers before it, so a gap of just their length cannot be seen.
      if (begin > 0 && end - begin == compose(entry.letter, {}).body.size()) --end;
      puts.push_back({&entry, {std::exchange(begin, end), end}, 0, address.queue});
    }
    puts.push_back({&entry, {begin, entry.letter.end()}, 0, address.queue});
  }
  const bool logical = world_.chance(50);
  for (size_t i = 0; !logical && i < puts.size(); ++i) std::swap(puts[i], puts[world_.below(i + 1)]);
  const int32_t options = any_syncpoint(MQPMO_SYNCPOINT) | (logical ? MQPMO_LOGICAL_ORDER : 0);
  connection_.open_output(address.open, [=, this](HandleId handle) {
    if (handle == MQHO_UNUSABLE_HOBJ) return;
    for (const Producers::Put& put : puts) {
      agenda_.emplace_back([=, this] {
        PutRequest request = compose(put.entry->letter, put.range);
        request.options = options;
        connection_.put(handle, address.open, put, request, [this, logical](bool succeeded) {
          if (!succeeded && logical) agenda_.erase(agenda_.begin(), agenda_.end() - 1);
        });
      });
    }
    agenda_.emplace_back([this, handle] { connection_.close(handle); });
  });
}

void Application::publish() {
  Letter letter = any_letter();
  letter.report = MQRO_NONE;
  letter.delay_ms = any_delay();
  letter.topic = std::min(world_.below(kTopics.size()), world_.below(kTopics.size()));
  const bool retain = world_.chance(Feature::kRetained, 50);
  if (retain) letter.expiry = MQEI_UNLIMITED;
  // One that is intercepted is not retained.
  if (world_.has(Feature::kLevels)) letter.level = retain ? 1 : world_.one_of({9, 9, 8, 4});
  Entry& entry = book_.add_letter(std::move(letter), 8 + any_size());
  const Range range{0, entry.letter.end()};
  PutRequest request = compose(entry.letter, range);
  request.options = any_syncpoint(MQPMO_SYNCPOINT) | (retain ? MQPMO_RETAIN : 0);
  request.publication_level = entry.letter.level;
  connection_.put(MQHO_NONE,
                  {.object_type = MQOT_TOPIC, .topic_string = std::string(kTopics[entry.letter.topic])},
                  {&entry, range}, request);
}

void Application::plan_backlog(int messages) {
  Queue& queue = book_.queue(connection_.node(), Place::kPlain);
  const int64_t delay_ms = any_delay();
  for (int i = 1; i <= messages; ++i) {
    agenda_.emplace_back([this, &queue, delay_ms] {
      Entry& entry = book_.add_letter(any_letter(), 8);
      entry.letter.delay_ms = delay_ms;
      PutRequest request = compose(entry.letter, {0, 8});
      request.options = MQPMO_SYNCPOINT;
      connection_.put(MQHO_NONE, {.name = queue.name}, {&entry, {0, 8}, 0, &queue}, request);
    });
    if (i % 100 == 0 || i == messages) agenda_.emplace_back([this] { connection_.commit(); });
  }
}

// Mostly one that has, or is about to have, a message.
Queue& Application::any_queue_to_read() {
  const std::deque<Copy>& copies = book_.copies();
  for (int tries = 0; tries < 4 && !copies.empty(); ++tries) {
    const Copy& copy = copies[copies.size() - 1 - world_.below(std::min<size_t>(copies.size(), 30))];
    if (copy.astray && world_.chance(20)) return book_.queue(connection_.node(), Place::kDeadLetters);
    if (copy.queue->node == connection_.node() && copy.queue->place != Place::kManaged) return *copy.queue;
  }
  return book_.queue(connection_.node(), Place::kPlain);
}

void Application::open_input() {
  Queue& queue = any_queue_to_read();
  const bool has_pieces = queue.place != Place::kDeadLetters && world_.has(Feature::kSegments);
  const bool has_series = queue.place != Place::kDeadLetters && queue.place != Place::kReplies &&
                          (has_pieces || world_.has(Feature::kGroups));
  Source source{};
  if (has_series && world_.chance(20)) {
    source.style = Style::kLogical;
    source.options = MQGMO_LOGICAL_ORDER | any_syncpoint(MQGMO_SYNCPOINT);
    source.options |= world_.chance(40) ? MQGMO_ALL_MSGS_AVAILABLE : 0;
    source.options |= world_.chance(40) ? MQGMO_COMPLETE_MSG : 0;
  } else if (has_pieces && world_.chance(35)) {
    source.style = Style::kWhole;
    source.options = MQGMO_COMPLETE_MSG;
  } else if (world_.chance(Feature::kBrowsing, 35)) {
    source.style = Style::kBrowsing;
  }
  const bool browses = source.style == Style::kBrowsing;
  const int selector = source.style != Style::kLogical && world_.chance(Feature::kSelectors, 45)
                           ? 1 + world_.below(kSelectors.size() - 1)
                           : 0;
  const OpenRequest request{
      .name = queue.place == Place::kPlain && world_.chance(20) ? kAliasOfPlain : queue.name,
      .options = MQOO_INPUT_SHARED | (browses ? MQOO_BROWSE : 0) |
                 (browses && world_.chance(Feature::kMarks, 60) ? MQOO_CO_OP : 0)};
  connection_.open_input(queue, request, selector, [this, source](Connection::Input* input) {
    if (input != nullptr) sources_.emplace_back(source).input = input;
  });
}

Consumers::Get Application::any_browse(Source& source) {
  const Consumers::Reader& reader = *source.input->reader;
  if (reader.locked != nullptr && world_.chance(25)) return {.options = MQGMO_UNLOCK};
  if (source.on_message && world_.chance(30))
    return {.options = MQGMO_MSG_UNDER_CURSOR | any_syncpoint(MQGMO_SYNCPOINT)};
  if (source.on_message && world_.chance(10))
    return {.options = MQGMO_BROWSE_MSG_UNDER_CURSOR |
                       (world_.has(Feature::kMarks) ? MQGMO_UNMARK_BROWSE_HANDLE : 0)};
  int32_t options = source.has_cursor && world_.chance(75) ? MQGMO_BROWSE_NEXT : MQGMO_BROWSE_FIRST;
  if (world_.chance(Feature::kMarks, 50)) {
    options = world_.one_of<int32_t>({options, MQGMO_BROWSE_FIRST}) | MQGMO_UNMARKED_BROWSE_MSG |
              (reader.cooperates && world_.chance(70) ? MQGMO_MARK_BROWSE_CO_OP : MQGMO_MARK_BROWSE_HANDLE);
  } else if (world_.chance(Feature::kLocks, 40)) {
    options |= MQGMO_LOCK;
  }
  return {.options = options};
}

void Application::get() {
  Source& source = any_of(world_, sources_);
  Consumers::Get get{.options = source.options};
  if (source.style == Style::kBrowsing) {
    get = any_browse(source);
  } else if (source.style != Style::kLogical) {
    get.options |= any_syncpoint(world_.chance(15) ? MQGMO_SYNCPOINT_IF_PERSISTENT : MQGMO_SYNCPOINT);
  }
  const bool searches = !get.has(MQGMO_UNLOCK | MQGMO_MSG_UNDER_CURSOR | MQGMO_BROWSE_MSG_UNDER_CURSOR);
  if (searches && world_.chance(Feature::kWaits, 50)) {
    get.options |= MQGMO_WAIT;
    get.wait_ms = world_.one_of({50, 300, 1000, 4000, connection_.is_direct() ? MQWI_UNLIMITED : 2000});
  }
  if (searches && source.style != Style::kLogical && !get.has(MQGMO_BROWSE_NEXT) &&
      world_.chance(Feature::kMatching, 35)) {
    // It may be a letter that is yet to be written.
    if (world_.chance(50))
      get.serial = std::max(1, static_cast<int>(book_.next_serial()) + 1 - world_.below(8));
    if (get.serial == 0 || world_.chance(20)) get.tag = 1 + world_.below(kTags);
  }
  const bool is_direct = connection_.is_direct();
  get.holds = is_direct && get.takes() && !connection_.holds_get() && world_.chance(Feature::kHeldGets, 40);
  if (source.style == Style::kPlain) {
    if (is_direct && world_.chance(Feature::kWatchers, 20)) {
      get.credit = 0;
    } else if (is_direct && world_.chance(Feature::kTruncation, 20)) {
      get.buffer = 100;
      get.options |= world_.chance(50) ? MQGMO_ACCEPT_TRUNCATED_MSG : 0;
    } else if (world_.chance(Feature::kReadAhead, 30)) {
      get.credit = 2 + world_.below(4);
    }
  }
  connection_.get(*source.input, get, [this, &source, get](Reason reason) {
    // As in the doors, a handle does not read on in logical order while a get of it may still be backed out.
    if (get.holds && source.style == Style::kLogical && connection_.holds_get())
      agenda_.emplace_back([this] { release_held(); });
    source.on_message = reason == MQRC_NONE && !get.takes() && !get.has(MQGMO_UNLOCK);
    if (get.has(MQGMO_BROWSE_FIRST)) source.has_cursor = reason == MQRC_NONE;
  });
}

void Application::close() {
  if (!outputs_.empty() && world_.chance(40)) {
    connection_.close(outputs_.back().handle);
    outputs_.pop_back();
  } else if (!sources_.empty()) {
    // IBM leaves open what becomes of a subscription that is not durable when its managed queue closes first.
    for (Connection::Subscriber& subscriber : connection_.subscribers()) {
      if (subscriber.input == sources_.front().input && !subscriber.subscription->durable)
        return connection_.close(subscriber, false);
    }
    connection_.close(*sources_.front().input);
    sources_.pop_front();
  }
}

void Application::adopt(Connection::Input* input) {
  if (input != nullptr)
    sources_.push_back({input, world_.chance(Feature::kBrowsing, 15) ? Style::kBrowsing : Style::kPlain});
}

void Application::subscribe() {
  const Connection::Opened adopt = [this](Connection::Input* input) { this->adopt(input); };
  if (!book_.subscriptions().empty() && world_.chance(50)) {
    Subscription& old = any_of(world_, book_.subscriptions());
    if (old.node == connection_.node() && old.state == Subscription::kLive && !old.busy && !old.held)
      return connection_.resume(old, adopt);
  }
  Subscription wanted = any_subscription(world_);
  wanted.durable = world_.chance(Feature::kDurableSubscriptions, 50);
  const bool new_only = !wanted.on_request && world_.chance(20);
  if (world_.chance(55)) return connection_.subscribe(wanted, nullptr, MQHO_NONE, new_only, adopt);
  Queue& queue =
      book_.queue(connection_.node(), world_.one_of({Place::kSubscribed, Place::kSubscribed, Place::kPlain}));
  connection_.open_output({.name = queue.name}, [=, this, &queue](HandleId handle) {
    if (handle == MQHO_UNUSABLE_HOBJ) return;
    agenda_.emplace_back(
        [=, this, &queue] { connection_.subscribe(wanted, &queue, handle, new_only, adopt); });
    agenda_.emplace_back([this, handle] { connection_.close(handle); });
  });
}

void Application::use_subscription() {
  Connection::Subscriber& subscriber = any_of(world_, connection_.subscribers());
  if (subscriber.subscription->busy) return;
  if (world_.chance(Feature::kRetained, 65)) return connection_.request_retained(subscriber);
  connection_.close(subscriber, subscriber.subscription->durable && world_.chance(25));
}

void Application::end_unit() { world_.chance(70) ? connection_.commit() : connection_.backout(); }

void Application::start_branch() {
  connection_.xa_open();
  agenda_.emplace_back([this] { branch_ = &connection_.start_branch(); });
}

void Application::interrupt_branch() {
  const bool suspends = world_.chance(50);
  connection_.switch_branch(xa::Verb::kEnd, suspends ? xa::kSuspend : xa::kSuccess);
  agenda_.emplace_back(
      [this, suspends] { connection_.switch_branch(xa::Verb::kStart, suspends ? xa::kResume : xa::kJoin); });
}

void Application::end_branch() {
  using enum Branches::Step;
  connection_.switch_branch(xa::Verb::kEnd, world_.chance(8) ? xa::kFail : xa::kSuccess);
  const Branches::Step step = world_.chance(75) ? kPrepare : world_.one_of({kCommit, kRollBack});
  agenda_.emplace_back([this, step] { connection_.take_step(*branch_, step); });
  if (world_.chance(45)) plan_to_resolve(*branch_);
  agenda_.emplace_back([this] { connection_.xa_close(); });
  // IBM does not say where a backout leaves a handle that has read on in logical order since the prepare.
  for (auto source = sources_.begin(); step == kPrepare && source != sources_.end(); ++source) {
    if (source->style != Style::kLogical) continue;
    agenda_.emplace_back([this, source] {
      connection_.close(*source->input);
      sources_.erase(source);
    });
  }
}

void Application::plan_to_resolve(Branches::Branch& branch) {
  agenda_.emplace_back([this, &branch] {
    using enum Branches::Step;
    if (branch.step || branch.stage == Branches::Stage::kOver) return;
    const bool forgets = branch.stage != Branches::Stage::kPrepared && world_.chance(60);
    connection_.take_step(branch, forgets ? kForget : world_.chance(70) ? kCommit : kRollBack);
  });
}

void Application::plan_to_resolve_branches() {
  agenda_.emplace_back([this] { connection_.xa_open(); });
  agenda_.emplace_back([this] { connection_.recover(); });
  for (Branches::Branch* branch : branches_.in_doubt(connection_.node())) plan_to_resolve(*branch);
  agenda_.emplace_back([this] { connection_.xa_close(); });
}

void Application::resolve_branches() {
  if (!branches_.in_doubt(connection_.node()).empty() || world_.chance(10)) plan_to_resolve_branches();
}

void Application::release_held() { connection_.release_held(world_.chance(70)); }

void Application::leave() {
  world_.chance(Feature::kHangUps, 50) ? connection_.hang_up() : connection_.disconnect();
}

void Application::take_all(Connection::Input* input) {
  if (input == nullptr) return;
  agenda_.emplace_front([this, input] {
    connection_.get(*input, {.options = MQGMO_SYNCPOINT}, [this, input](Reason reason) {
      if (reason != MQRC_NONE) {
        agenda_.emplace_front([this, input] { connection_.close(*input); });
      } else {
        take_all(input);
      }
      if (reason != MQRC_NONE || world_.chance(5)) agenda_.emplace_front([this] { connection_.commit(); });
    });
  });
}

void Application::plan_to_empty(Queue& queue) {
  agenda_.emplace_back([this, &queue] {
    connection_.open_input(queue, {.name = queue.name, .options = MQOO_INPUT_SHARED}, 0,
                           [this](Connection::Input* input) { take_all(input); });
  });
}

void Application::plan_to_empty(Subscription& subscription) {
  agenda_.emplace_back([this, &subscription] {
    connection_.resume(subscription, [this](Connection::Input* input) {
      if (input == nullptr) return;
      agenda_.emplace_front([this] { connection_.close(connection_.subscribers().back(), false); });
      take_all(input);
    });
  });
}

}  // namespace tenace::sim::mqi
