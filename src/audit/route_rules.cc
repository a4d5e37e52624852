// The rules that follow a put from its first definition to its last.
#include <algorithm>

#include <fmt/core.h>

#include "audit/rules.h"
#include "audit/subscribers.h"
#include "base/reason.h"
#include "base/text.h"
#include "engine/pubsub/topic_match.h"

namespace tenace::audit {
namespace {

// The definitions from visit `from` on whose DEFPSIST says `yes`, as a list for a sentence.
std::string list_saying(bool yes, const Site& viewpoint, const Journey& journey, size_t from) {
  std::vector<std::string> labels;
  for (size_t i = from; i < journey.visits.size(); ++i) {
    const Visit& visit = journey.visits[i];
    if (default_persistence(*visit.object) == (yes ? MQPER_PERSISTENT : MQPER_NOT_PERSISTENT)) {
      labels.push_back(label_from(viewpoint, visit));
    }
  }
  std::string list;
  for (size_t i = 0; i < labels.size(); ++i) {
    list += (i == 0 ? "" : i + 1 == labels.size() ? " and " : ", ") + labels[i];
  }
  return list;
}

std::string make_persistent(const Object& object) { return alter(object) + " DEFPSIST(YES)"; }

void check_ending(Auditor& auditor, const Held& start, const Journey& journey) {
  if (journey.ending == Ending::kNotChecked) auditor.add_unchecked(start, journey);
  if (journey.ending != Ending::kBroken) return;

  const Site& last = *journey.legs.back().site;
  const std::string reason = describe_reason(journey.problem.reason);
  std::string fix = cure_of(journey.problem);
  if (fix.starts_with("DEFINE QLOCAL") && auditor.estate().shows_a_cluster(last)) {
    fix =
        "* A cluster may have this name, and then a local queue of that name would keep its messages here.\n"
        "* If so, see that this queue manager has joined that cluster. If not: " +
        fix;
  }
  std::string message = fmt::format("The route from {} breaks with {}: {}.", label(*start.object), reason,
                                    cause_of(journey.problem));
  if (!journey.open_fails()) {
    message = fmt::format("A put to {} succeeds, but the route breaks on {} with {}: {}.",
                          label(*start.object), last.name(), reason, cause_of(journey.problem));
    fix = "* On " + last.name() + "\n" + fix;
    if (last.named_after_file && journey.problem.reason == MQRC_UNKNOWN_REMOTE_Q_MGR) {
      message +=
          fmt::format(" The name {} comes from a file's; if it is wrong, say --mqsc NAME=FILE.", last.name());
    }
  }
  auditor.add(RuleId::kUnresolvedRoute, start, 0, std::move(message), std::move(fix));
}

void check_fast_channels(Auditor& auditor, const Held& start, const Journey& journey) {
  for (size_t i = 0; i < journey.legs.size(); ++i) {
    const Crossing& crossing = journey.legs[i].onward;
    if (!crossing.fast() || !auditor.first_time(RuleId::kFastChannel, *crossing.channel())) continue;
    const Held channel{journey.legs[crossing.sender != nullptr ? i : i + 1].site, crossing.channel()};
    auditor.add(RuleId::kFastChannel, channel, MQIACH_NPM_SPEED,
                fmt::format("{} has NPMSPEED(FAST), and carries non-persistent messages from {}.",
                            label(*channel.object), label_from(*channel.site, start)),
                alter(*channel.object) + " NPMSPEED(NORMAL)");
  }
}

void check_persistence(Auditor& auditor, const Held& start, const Journey& journey) {
  if (!journey.deciding) return;
  const Object& first = *start.object;
  const Selector selector = persistence_selector(first);
  const bool yes = journey.persistent();
  // A topic that overrides its ancestors is no trap: that is what the tree is for.
  const std::string contrary =
      first.type() == ObjectType::kTopic ? "" : list_saying(!yes, *start.site, journey, 1);
  if (yes) {
    if (contrary.empty()) return;
    auditor.add(RuleId::kYesBeforeNo, start, selector,
                fmt::format("{} says YES, so the NO of {} is ignored.", label(first), contrary),
                "None is needed. Set MQMD.Persistence in the application to depend on no default.");
    return;
  }

  const bool guarded = !fate_of(journey, MQPER_PERSISTENCE_AS_Q_DEF).refused.ok();
  if (!contrary.empty()) {
    auditor.add(RuleId::kNoBeforeYes, start, selector,
                fmt::format("{} says DEFPSIST(NO) and decides; the YES of {} is ignored. A put with an "
                            "untouched MQMD is {}.",
                            label(first), contrary,
                            guarded ? "refused by REQPSIST" : "not persistent, and a restart loses it"),
                make_persistent(first));
  }
  if (guarded) return;
  if (!first.is_queue_manager_alias()) {
    const Object& decider = *journey.decider().object;
    const bool can_be_persistent = !is_temporary(*journey.visits.back().object);
    auditor.add(
        RuleId::kNonPersistentDefault, start, selector,
        fmt::format("An untouched MQMD is not persistent: {} says DEFPSIST(NO).", label(decider)),
        can_be_persistent ? make_persistent(first) : alter(first) + " DEFTYPE(PERMDYN) DEFPSIST(YES)");
  }
  check_fast_channels(auditor, start, journey);
}

// One MAXMSGL on a route.
struct LengthLimit {
  Held held;
  Selector selector;
  int32_t length;
  int32_t header;  // What a transmission header takes of it.

  int32_t data() const { return length - header; }
};

// The limit of the queue that takes the put, then every later one.
std::vector<LengthLimit> length_limits(const Journey& journey) {
  std::vector<LengthLimit> limits;
  const auto queue_manager_limit = [](const Site& site) {
    return site.catalog.queue_manager().number(MQIA_MAX_MSG_LENGTH);
  };
  const auto add_channel = [&](const Site& site, const Object* channel) {
    if (channel == nullptr) return;
    const int32_t length = channel->number(MQIACH_MAX_MSG_LENGTH);
    limits.push_back({{&site, channel},
                      MQIACH_MAX_MSG_LENGTH,
                      length == 0 ? queue_manager_limit(site) : length,
                      MQXQH_LENGTH_1});
  };
  const Site& origin = *journey.legs.front().site;
  for (size_t i = 0; i < journey.legs.size(); ++i) {
    const auto& [site, route, onward] = journey.legs[i];
    if (i > 0) add_channel(*site, journey.legs[i - 1].onward.receiver);
    if (i > 0 && !limits.empty() && queue_manager_limit(*site) < queue_manager_limit(origin)) {
      limits.push_back(
          {{site, &site->catalog.queue_manager()}, MQIA_MAX_MSG_LENGTH, queue_manager_limit(*site), 0});
    }
    if (!route.path.empty() && route.last().is_queue(MQQT_LOCAL)) {
      const Object& queue = route.last();
      limits.push_back({{site, &queue},
                        MQIA_MAX_MSG_LENGTH,
                        queue.number(MQIA_MAX_MSG_LENGTH),
                        is_transmission_queue(queue) ? MQXQH_LENGTH_1 : 0});
    }
    add_channel(*site, onward.sender);
  }
  return limits;
}

void check_lengths(Auditor& auditor, const Held& start, const Journey& journey) {
  if (journey.legs.size() == 1 && journey.legs.front().onward.sender == nullptr) return;
  const std::vector<LengthLimit> limits = length_limits(journey);
  for (const LengthLimit& limit : limits) {
    const LengthLimit& first = limits.front();
    if (limit.data() >= first.data() || !auditor.first_time(RuleId::kLengthShrinks, *limit.held.object))
      continue;
    const Site& site = *limit.held.site;
    auditor.add(
        RuleId::kLengthShrinks, limit.held, limit.selector,
        fmt::format("On the route from {}, MAXMSGL falls from {} at {} to {} at {}.", label_from(site, start),
                    first.length, label_from(site, first.held), limit.length, label(*limit.held.object)),
        fmt::format("{} MAXMSGL({})", alter(*limit.held.object), first.length));
  }
}

// The faults of a copy's way belong to the queue that makes it, however many routes lead there.
void check_stream(Auditor& auditor, const StreamCopy& copy) {
  if (!auditor.first_time(RuleId::kStreamCopy, *copy.source.object)) return;
  const Journey& way = copy.journey;
  const Site& site = *copy.source.site;
  const std::string source = label(*copy.source.object);
  check_lengths(auditor, copy.source, way);
  if (way.ending == Ending::kNotChecked) auditor.add_unchecked(copy.source, way);
  // A loop shows only at the end of the chain of copies.
  const Journey& last = last_copy_of(way);
  const bool loops = last.problem.reason == MQRCCF_STREAMQ_DEST_CONFLICT && !last.open_fails();
  if (const Journey& faulty = loops ? last : way; faulty.ending == Ending::kBroken) {
    const Site& where = *faulty.legs.back().site;
    auditor.add(RuleId::kBrokenStream, copy.source, MQCA_STREAM_QUEUE_NAME,
                fmt::format("The stream copy from {} fails with {}: {}.{}", source,
                            describe_reason(faulty.problem.reason), cause_of(faulty.problem),
                            copy.required() && way.open_fails() ? " So does every put to it." : ""),
                (&where == &site ? "" : "* On " + where.name() + "\n") + cure_of(faulty.problem));
    return;
  }
  const std::string target = way.visits.empty() ? copy.source.object->text(MQCA_STREAM_QUEUE_NAME)
                                                : label_from(site, way.visits.back());
  const std::string_view persistence = says_yes(*copy.source.object) ? "persistent" : "not persistent";
  Finding& finding = auditor.add(
      RuleId::kStreamCopy, copy.source, MQCA_STREAM_QUEUE_NAME,
      fmt::format(
          "{} streams to {} with STRMQOS({}). Of a direct put with an untouched MQMD, the copy is {}.",
          source, target, copy.quality(), persistence),
      copy.required() ? "None is needed."
                      : "None is needed, unless no copy may be missing: then set STRMQOS(MUSTDUP).");
  finding.gist = fmt::format("to {}, {}, by default {}", target, copy.quality(), persistence);
}

void check_copies(Auditor& auditor, const Held& start, const Journey& journey) {
  if (!journey.copy) return;
  check_stream(auditor, *journey.copy);
  if (!journey.deciding || journey.persistent()) return;
  std::string contrary;
  const auto consider = [&](const Journey& way) {
    if (contrary.empty()) contrary = list_saying(true, *start.site, way, 0);
  };
  for (const Journey* way = &journey; way->copy; way = &way->copy->journey) consider(way->copy->journey);
  for (const Subscriber& subscriber : subscribers(auditor.estate(), last_copy_of(journey))) {
    consider(subscriber.journey);
  }
  if (contrary.empty()) return;
  auditor.add(
      RuleId::kCopyNotPersistent, start, persistence_selector(*start.object),
      fmt::format("{} says DEFPSIST(NO) and decides for the stream copy too; the YES of {} is ignored. "
                  "With an untouched MQMD, a restart loses the copy.",
                  label(*start.object), contrary),
      make_persistent(*start.object));
}

void check_expiry(Auditor& auditor, const Held& start, const Journey& journey) {
  const std::optional<ExpiryCap> cap = expiry_cap_of(journey);
  if (!cap) return;
  Finding& finding = auditor.add(
      RuleId::kExpiryCapped, start, MQIA_CAP_EXPIRY,
      fmt::format("A message that goes by {} expires within {}: {} has CAPEXPRY({}).", label(*start.object),
                  cap->seconds(), label_from(*start.site, cap->set_by), cap->tenths),
      "None is needed if these messages may be lost. Otherwise set CAPEXPRY(NOLIMIT) there.");
  finding.gist = cap->seconds();
}

}  // namespace

void check_route(Auditor& auditor, const Held& start) {
  const Journey journey = trace(auditor.estate(), *start.site, *start.object);
  check_lengths(auditor, start, journey);
  // No application need address a queue manager by this queue's name, so only its own channel is judged.
  if (is_transmission_queue(*start.object)) return;
  auditor.note_use(journey);
  check_ending(auditor, start, journey);
  check_persistence(auditor, start, journey);
  check_copies(auditor, start, journey);
  check_expiry(auditor, start, journey);
}

void check_subscriptions(Auditor& auditor, const Site& site) {
  for (const auto& [subscription, journey] : subscribers(auditor.estate(), site)) {
    const Held start{&site, subscription};
    auditor.note_use(journey);
    check_ending(auditor, start, journey);
    check_expiry(auditor, start, journey);

    const std::string filter = topic_filter(site, *subscription);
    // A wildcard at the very start leaves only the root topic certain.
    const std::string_view fixed = core::fixed_part(filter, subscription->number(MQIACF_WILDCARD_SCHEMA));
    const Journey publication = trace_publication(site, "", fixed.empty() ? filter : fixed);
    const std::string contrary = list_saying(true, site, journey, 0);
    if (!publication.deciding || publication.persistent() || contrary.empty()) continue;
    const Object& governing = *publication.visits.front().object;
    auditor.add(
        RuleId::kNoBeforeYes, start, 0,
        fmt::format("{} says DEFPSIST(NO) and decides for publications on {}; the YES of {}, where {} "
                    "delivers them, is ignored. With an untouched MQMD they are not persistent.",
                    label(*publication.decider().object), quote_mqsc(filter), contrary, label(*subscription)),
        is_system(governing) ? "Define a TOPIC for that topic string with DEFPSIST(YES), or publish "
                               "with MQPER_PERSISTENT."
                             : make_persistent(governing));
  }
}

}  // namespace tenace::audit
