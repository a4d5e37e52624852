#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "audit/explanation.h"
#include "audit/layout.h"
#include "audit/learnt.h"
#include "audit/subscribers.h"
#include "base/reason.h"
#include "base/text.h"
#include "catalog/cluster/membership.h"

namespace tenace::audit {
namespace {

std::string joined(std::initializer_list<std::string> parts) {
  std::string text;
  for (const std::string& part : parts) {
    if (!part.empty()) text += (text.empty() ? "" : ", ") + part;
  }
  return text;
}

// Attributes beside DEFPSIST that change what becomes of a put.
std::string restrictions_of(const Object& object) {
  const int32_t required = object.number(kRequiredPersistence);
  const int32_t cap = own_expiry_cap(object);
  return joined({required == kRequireExplicit ? "REQPSIST(EXPLICIT)" : "",
                 required == kRequirePersistent ? "REQPSIST(PERSISTENT)" : "",
                 object.number(MQIA_INHIBIT_PUT) == MQQA_PUT_INHIBITED ? "PUT(DISABLED)" : "",
                 object.number(MQIA_NPM_CLASS) == MQNPM_CLASS_HIGH ? "NPMCLASS(HIGH)" : "",
                 cap == MQEI_UNLIMITED ? "" : fmt::format("CAPEXPRY({})", cap)});
}

// The rows of the tree, each one level deeper than the last.
class PathTree {
 public:
  PathTree(const Estate& estate, const Journey& journey) : origin_(journey.legs.front().site) {
    add_journey(journey, true);
    add_subscribers(subscribers(estate, last_copy_of(journey)));
  }

  const std::vector<Row>& rows() const { return rows_; }

 private:
  void add_journey(const Journey& journey, bool can_decide) {
    size_t next = 0;
    for (size_t leg = 0; leg < journey.legs.size(); ++leg) {
      for (; next < journey.visits.size() && journey.visits[next].leg == leg; ++next) {
        add_visit(journey.visits[next], can_decide && journey.deciding ? verdict(journey, next) : "ignored");
      }
      add_crossing(journey, leg);
    }
    if (journey.ending == Ending::kBroken) {
      add({{"✗ breaks here", Tone::kBad}, {describe_reason(journey.problem.reason), Tone::kBad}}, true);
    } else if (journey.ending == Ending::kNoChannel) {
      add({{"✗ no channel reads it: messages wait here", Tone::kCaution}}, true);
    } else if (journey.ending == Ending::kNotChecked) {
      add({{"? not checked: " + journey.problem.text, Tone::kCaution}}, true);
    }
    if (!journey.copy) return;
    add({"a stream copy", {fmt::format("STRMQOS({})", journey.copy->quality()), Tone::kFaint}}, false);
    add_journey(journey.copy->journey, false);
  }

  void add_subscribers(const std::vector<Subscriber>& all) {
    const size_t depth = depth_;
    for (const Subscriber& subscriber : all) {
      depth_ = depth;
      const int32_t level = subscriber.subscription->number(MQIACF_SUB_LEVEL);
      add({{label(*subscriber.subscription)}, {level == 1 ? "" : fmt::format("SUBLEVEL({})", level)}}, false);
      add_journey(subscriber.journey, false);
    }
  }

  static std::string verdict(const Journey& journey, size_t visit) {
    if (visit == journey.deciding) return "◀ decides";
    return visit < journey.deciding ? "passes on" : "ignored";
  }

  void add(Row row, bool spans) {
    if (spans && row.size() > 1) row = {{row[0].text + ": " + row[1].text, row[0].tone}};
    if (depth_ > 0) row[0].text = std::string(3 * (depth_ - 1), ' ') + "└─ " + row[0].text;
    ++depth_;
    rows_.push_back(std::move(row));
  }

  void add_visit(const Visit& visit, const std::string& verdict) {
    const Object& object = *visit.object;
    const bool decides = verdict.ends_with("decides");
    const Tone tone = !decides ? Tone::kFaint : says_yes(object) ? Tone::kGood : Tone::kCaution;
    const std::string where = visit.leg > 0 || visit.site != origin_ ? " on " + visit.site->name() : "";
    add({{label(object) + where, decides ? Tone::kStrong : Tone::kPlain},
         {fmt::format("DEFPSIST({})", persistence_word(object)), tone},
         {verdict, tone},
         {joined({role_of(visit), restrictions_of(object),
                  visit.site->places.of(object, persistence_selector(object)).text()}),
          Tone::kFaint}},
        false);
  }

  void add_crossing(const Journey& journey, size_t leg) {
    const Crossing& crossing = journey.legs[leg].onward;
    if (const Bridged* bridge = crossing.bridge)
      return add({{"the bridge " + bridge->lane + " to " + bridge->queue_manager}}, false);
    if (crossing.channel() == nullptr && !crossing.by_cluster) return;
    std::string text = crossing.channel() != nullptr ? label(*crossing.channel()) : "the cluster";
    if (leg + 1 < journey.legs.size()) text += " to " + journey.legs[leg + 1].site->name();
    std::string speed;
    if (crossing.channel() != nullptr) speed = crossing.fast() ? "NPMSPEED(FAST)" : "NPMSPEED(NORMAL)";
    add({{text}, {speed, Tone::kFaint}}, false);
  }

  const Site* origin_;
  std::vector<Row> rows_;
  size_t depth_ = 0;
};

Row fate_row(const Journey& journey, const char* value, int32_t requested) {
  const Fate fate = fate_of(journey, requested);
  const auto failure = [](const Status& status) { return describe_reason(status.reason()); };
  if (!fate.refused.ok())
    return {value, {"refused", Tone::kBad}, "the put fails with " + failure(fate.refused)};
  if (!fate.persistence)
    return {value, {"not checked", Tone::kCaution}, "the deciding definition was not given"};
  const bool untouched = requested == MQPER_PERSISTENCE_AS_Q_DEF;
  if (untouched && journey.unpredictable()) {
    return {value, {"UNPREDICTABLE", Tone::kBad}, "the cluster's instances disagree"};
  }
  const bool persistent = fate.persistence->persistent();
  Cell result = persistent ? "persistent" : "not persistent";
  if (untouched) result = {to_upper(result.text), persistent ? Tone::kGood : Tone::kCaution};
  if (!fate.undelivered.ok())
    return {value, result, "dead-lettered on arrival with " + failure(fate.undelivered)};
  return {value, result, untouched ? "from " + label(*journey.decider().object) : "set by the application"};
}

void write_shares(Page& page, const Question& question, const Journey& journey) {
  std::vector<Row> rows;
  for (const auto& [share, percent] : shares_of(question)) {
    const auto instance = std::ranges::find(journey.instances, share.member,
                                            [](const Held& held) { return held.site->name(); });
    rows.push_back({share.member,
                    {share.channel.empty() ? "local" : label("CHANNEL", share.channel), Tone::kFaint},
                    instance == journey.instances.end()
                        ? ""
                        : fmt::format("DEFPSIST({})", persistence_word(*instance->object)),
                    fmt::format("{}%", percent),
                    {share.passed_over, Tone::kFaint}});
  }
  if (rows.empty()) return;
  page.blank();
  page.paragraph(0, "The cluster's instances, and their shares of the puts as things stand:");
  page.table(2, rows);
}

void write_members(Page& page, const Journey& journey) {
  const Leg& last = journey.legs.back();
  if (last.route.topic_string.empty() || !last.route.status.ok()) return;
  std::string members;
  for (const std::string& member : subscribing_members(*last.site, last.route))
    members += (members.empty() ? "" : ", ") + member;
  if (members.empty()) return;
  page.blank();
  page.paragraph(
      0, "These members have subscribers, and get a copy with the same persistence: " + members + ".");
}

void write_advice(Page& page, const Journey& journey, const std::vector<Subscriber>& subscribers) {
  if (journey.unpredictable() && journey.legs.front().site->live &&
      !journey.legs.front().site->live->shares.empty())
    return;
  if (journey.unpredictable()) {
    page.blank();
    std::vector<Row> rows;
    for (const auto& [site, instance] : journey.instances) {
      rows.push_back({label(*instance) + " on " + site->name(),
                      fmt::format("DEFPSIST({})", persistence_word(*instance)),
                      {site->places.of(*instance, MQIA_DEF_PERSISTENCE).text(), Tone::kFaint}});
    }
    page.paragraph(0, "Any of these instances may be chosen:");
    page.table(2, rows);
    return;
  }
  const Fate untouched = fate_of(journey, MQPER_PERSISTENCE_AS_Q_DEF);
  if (const Status& failure = untouched.refused.ok() ? untouched.undelivered : untouched.refused;
      !failure.ok()) {
    page.blank();
    page.paragraph(0, "With an untouched MQMD: " + failure.error().text + ".");
    return;
  }
  if (!journey.deciding || journey.persistent()) return;
  const auto has_yes = [](const Journey& way) {
    return std::ranges::any_of(way.visits, [](const Visit& visit) { return says_yes(*visit.object); });
  };
  const Visit& first = journey.visits.front();
  const bool is_topic = first.role == Decider::kTopic;
  if ((is_topic || !has_yes(journey)) && !std::ranges::any_of(subscribers, has_yes, &Subscriber::journey))
    return;
  page.blank();
  page.paragraph(0,
                 "This route looks persistent and is not: the first definition decides, and a later YES is "
                 "never read. A restart loses these messages.",
                 Tone::kCaution);
  if (is_topic && is_system(*first.object)) {
    page.paragraph(0, "Set MQMD.Persistence in the application, or define a TOPIC with DEFPSIST(YES).");
    return;
  }
  page.paragraph(0, first.site == journey.legs.front().site
                        ? "Set MQMD.Persistence in the application, or:"
                        : "Set MQMD.Persistence in the application, or on " + first.site->name() + ":");
  page.line(2, {alter(*first.object) + " DEFPSIST(YES)"});
}

void write_history(Page& page, const Journey& journey) {
  if (!journey.deciding) return;
  const std::string history = last_persistence_change(*journey.decider().site, *journey.decider().object);
  if (history.empty()) return;
  page.blank();
  page.paragraph(0, history);
}

// Definitions in files do not say whether their queue manager is replicated.
void write_copies(Page& page, const Journey& journey) {
  for (const auto& leg : journey.legs) {
    if (!leg.site->live) continue;
    const LiveFacts& facts = *leg.site->live;
    page.blank();
    page.paragraph(
        0, facts.instances == 1
               ? fmt::format("On {}, a persistent message has 1 copy.", leg.site->name())
               : fmt::format("On {}, a persistent message is synced on {} of {} instances before the put "
                             "returns; {} are in sync now. A failover purges a non-persistent one.",
                             leg.site->name(), facts.copies_before_acknowledgement(), facts.instances,
                             facts.instances_in_sync));
  }
}

void write_doubts(Page& page, const Journey& journey) {
  for (const Visit& visit : journey.visits) {
    const admin::QueueDoubt* doubt = visit.site->doubt_on(*visit.object);
    if (doubt == nullptr) continue;
    page.blank();
    page.paragraph(0, describe_doubt(label_from(*journey.legs.front().site, visit), *doubt), Tone::kCaution);
  }
}

std::string cap_sentence(std::string_view subject, const ExpiryCap& cap, const Site& viewpoint) {
  return fmt::format("{} expires within {}, persistent or not: {} has CAPEXPRY({}).", subject, cap.seconds(),
                     label_from(viewpoint, cap.set_by), cap.tenths);
}

void write_caps_and_streams(Page& page, const Journey& journey) {
  const Site& origin = *journey.legs.front().site;
  if (const std::optional<ExpiryCap> cap = expiry_cap_of(journey)) {
    page.blank();
    page.paragraph(0, cap_sentence("The message", *cap, origin), Tone::kCaution);
  }
  for (const StreamCopy* copy = journey.copy.get(); copy != nullptr; copy = copy->journey.copy.get()) {
    const Journey& way = copy->journey;
    const std::string source = label_from(origin, copy->source);
    page.blank();
    if (way.ending == Ending::kBroken) {
      page.paragraph(
          0, fmt::format("The stream copy that {} makes is not delivered: {}", source, way.problem.text),
          Tone::kBad);
      continue;
    }
    std::string text = fmt::format("The stream copy that {} makes has the original's persistence", source);
    if (journey.deciding) {
      text += fmt::format(": with an untouched MQMD it is {}persistent", journey.persistent() ? "" : "not ");
    }
    text += copy->required() ? ". If it cannot be put, neither is the original."
                             : ". If it cannot be put, the original arrives without it.";
    page.paragraph(0, text);
    if (const auto cap = expiry_cap_of(way)) page.paragraph(0, cap_sentence("The copy", *cap, origin));
  }
}

std::string heading_of(const Question& question, const Journey& journey) {
  const std::string& site = question.site->name();
  if (question.topic) {
    const std::string& topic_string = journey.legs.front().route.topic_string;
    return fmt::format("A publication on {} at {}", quote_mqsc(topic_string), site);
  }
  if (question.queue_manager.empty()) return fmt::format("A put to {} on {}", question.name, site);
  return fmt::format("A put to {} at {}, made on {}", question.name, question.queue_manager, site);
}

}  // namespace

Journey trace(const Estate& estate, const Question& question) {
  const Site& site = *question.site;
  if (!question.topic) {
    Journey journey = trace(estate, site, question.name, question.queue_manager);
    // A running member has asked its repositories, so what it does not know is not there.
    if (site.live && !site.live->route_status.ok() && journey.ending == Ending::kNotChecked &&
        journey.legs.size() == 1) {
      journey.ending = Ending::kBroken;
      journey.problem = site.live->route_status.error();
      journey.deciding.reset();
    }
    return journey;
  }
  const bool is_object = site.catalog.find(ObjectType::kTopic, question.name) != nullptr;
  return is_object ? trace_publication(site, question.name, "") : trace_publication(site, "", question.name);
}

std::vector<std::pair<Share, double>> shares_of(const Question& question) {
  const std::optional<LiveFacts>& live = question.site->live;
  if (!live || (live->shares.size() == 1 && live->shares.front().channel.empty())) return {};
  double total = 0;
  for (const Share& share : live->shares) total += share.weight;
  std::vector<std::pair<Share, double>> shares;
  for (const Share& share : live->shares)
    shares.emplace_back(share, std::round(1000 * share.weight / total) / 10);
  return shares;
}

std::string role_of(const Visit& visit) {
  const Object& object = *visit.object;
  if (visit.role == Decider::kTransmissionQueue) return "transmission queue";
  if (visit.role == Decider::kQueueManagerAlias) return "queue-manager alias";
  if (visit.role == Decider::kTopic) {
    const std::string& topic_string = object.text(MQCA_TOPIC_STRING);
    return topic_string.empty() ? "root topic" : quote_mqsc(topic_string);
  }
  if (object.is_queue(MQQT_MODEL))
    return is_temporary(object) ? "makes a temporary queue" : "makes a permanent queue";
  if (is_temporary(object)) return "temporary queue";
  return clusters_of(visit.site->catalog, object).empty() ? "" : "cluster queue";
}

std::string explanation_text(const Estate& estate, const Question& question, const Journey& journey,
                             bool colour) {
  Page page(colour);
  page.line(0, {{heading_of(question, journey), Tone::kStrong}});
  page.blank();
  page.table(2, PathTree(estate, journey).rows());

  if (!journey.open_fails()) {
    page.blank();
    page.table(2, {{{"MQMD.Persistence", Tone::kStrong}, {"The message is", Tone::kStrong}, {}},
                   fate_row(journey, "untouched (AS_Q_DEF)", MQPER_PERSISTENCE_AS_Q_DEF),
                   fate_row(journey, "MQPER_PERSISTENT", MQPER_PERSISTENT),
                   fate_row(journey, "MQPER_NOT_PERSISTENT", MQPER_NOT_PERSISTENT)});
    write_shares(page, question, journey);
    write_members(page, journey);
    write_advice(page, journey, subscribers(estate, journey));
    write_history(page, journey);
    write_copies(page, journey);
    write_doubts(page, journey);
    write_caps_and_streams(page, journey);
  }
  if (journey.ending == Ending::kBroken) {
    page.blank();
    page.paragraph(0, journey.open_fails()
                          ? "The open fails: " + journey.problem.text
                          : "The put succeeds, but the message is not delivered: " + journey.problem.text);
  }
  return page.take();
}

}  // namespace tenace::audit
