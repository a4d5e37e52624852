#include "audit/finding.h"

#include <algorithm>

namespace tenace::audit {

std::string_view level_name(Level level) {
  if (level == Level::kError) return "error";
  return level == Level::kWarning ? "warning" : "info";
}

const std::vector<Rule>& all_rules() {
  static const std::vector<Rule> kRules = {
      {"unresolved-route", Level::kError, false, "Routes that do not resolve",
       "On the first queue manager the open fails. On a later one the put succeeds, and the message is never "
       "delivered."},
      {"broken-stream", Level::kError, false, "Stream copies that cannot arrive",
       "With STRMQOS(BESTEF) the copy is missing, and the putter is not told. With MUSTDUP, a copy that "
       "cannot be put refuses its original too."},
      {"persistent-temporary-model", Level::kError, false, "DEFPSIST(YES) on a temporary model",
       "A temporary dynamic queue takes no persistent message, so the default can only make puts fail."},
      {"no-before-yes", Level::kWarning, false, "NO in front of YES",
       "An untouched MQMD takes DEFPSIST from the first definition and from no other. A later YES looks "
       "safe and does nothing."},
      {"copy-not-persistent", Level::kWarning, false, "Non-persistent copies on the way to a YES",
       "A stream copy has its original's persistence. A YES on the stream queue looks safe and does "
       "nothing."},
      {"replace-resets-defpsist", Level::kWarning, false, "A REPLACE reset DEFPSIST",
       "DEFINE ... REPLACE resets every attribute that it does not name. Name DEFPSIST in that script too, "
       "or its next run resets it again."},
      {"cluster-defpsist-differs", Level::kWarning, false, "Cluster instances disagree on DEFPSIST",
       "An untouched MQMD takes DEFPSIST from whichever instance is chosen, so some messages are "
       "persistent and some are not."},
      {"cluster-not-joined", Level::kWarning, true, "Definitions name a cluster that is not joined",
       "No other member hears of them."},
      {"persistence-left-to-default", Level::kWarning, true, "Applications leave persistence to DEFPSIST",
       "Only the application knows what a message is worth. With MQPER_PERSISTENCE_AS_Q_DEF, a new alias or "
       "a REPLACE can change that unnoticed."},
      {"rest-put-without-persistence", Level::kWarning, true, "REST callers send no persistence header",
       "As in IBM MQ, such a put is non-persistent whatever DEFPSIST says."},
      {"non-persistent-on-yes-queue", Level::kWarning, true,
       "Non-persistent messages on DEFPSIST(YES) queues",
       "DEFPSIST is a default for puts, not a promise about the queue. 'tenace browse' shows who decided for "
       "each message."},
      {"held-in-doubt", Level::kWarning, true, "Messages that XA transactions hold in doubt",
       "No application can get them until the transaction ends. A restart purges the non-persistent ones, "
       "and the commit then succeeds without them."},
      {"npmclass-for-persistence", Level::kWarning, false, "NPMCLASS(HIGH) stands in for persistence",
       "It keeps non-persistent messages over a clean stop only. That passes every test, and then a crash "
       "loses them."},
      {"default-defpsist-changed", Level::kWarning, false, "A SYSTEM default's DEFPSIST was changed",
       "The same script or program now gives persistent messages here, and non-persistent ones on a queue "
       "manager with the usual defaults."},
      {"xmitq-without-channel", Level::kWarning, false, "Transmission queues with no channel",
       "Puts succeed, and the messages go nowhere."},
      {"receiver-without-dlq", Level::kWarning, false, "Receivers with no usable dead-letter queue",
       "One persistent message that cannot be delivered stops the channel. A fast non-persistent one is "
       "discarded."},
      {"maxmsgl-shrinks", Level::kWarning, false, "MAXMSGL shrinks along a route",
       "A long message is accepted at the start of the route, and cannot reach its end."},
      {"bothresh-without-boqname", Level::kWarning, false, "BOTHRESH with no usable BOQNAME",
       "A client that moves a poison message at the threshold has nowhere to put it."},
      {"command-refused", Level::kWarning, false, "Commands that a queue manager would refuse",
       "The audit goes on without them, as runmqsc would."},
      {"non-persistent-default", Level::kInfo, false, "Where an untouched MQMD is non-persistent",
       "A restart purges these messages. That suits enquiries and replies. For anything else set "
       "MQMD.Persistence to MQPER_PERSISTENT, or DEFPSIST(YES) on the definition listed."},
      {"yes-before-no", Level::kInfo, false, "YES in front of NO",
       "These routes are persistent, and the later NO changes nothing. A program that opens the later "
       "definition itself gets non-persistent messages."},
      {"fast-channel", Level::kInfo, false, "Fast channels on non-persistent routes",
       "With NPMSPEED(FAST) a non-persistent message is lost if the channel fails, even with no restart. "
       "NPMSPEED(NORMAL) at either end prevents that."},
      {"stream-copy", Level::kInfo, false, "Queues that stream",
       "Each message that arrives is copied with its persistence, and without its expiry or report options."},
      {"expiry-capped", Level::kInfo, false, "Where CAPEXPRY limits a message's life",
       "A message that is not got in time expires, persistent or not, whatever the application asked for."},
      {"non-persistent-delayed", Level::kInfo, true, "Non-persistent messages that wait out a delivery delay",
       "A delayed message has the persistence that it was sent with. The longer it waits, the likelier a "
       "restart is."},
  };
  return kRules;
}

const Rule& rule_of(RuleId id) { return all_rules().at(static_cast<size_t>(id)); }

size_t Report::count(Level level) const {
  return std::ranges::count_if(findings,
                               [&](const Finding& finding) { return finding.rule().level == level; });
}

bool Report::reaches(Level level) const {
  return std::ranges::any_of(findings, [&](const Finding& finding) { return finding.rule().level >= level; });
}

std::vector<std::string_view> Report::rules_needing_live() const {
  std::vector<std::string_view> names;
  if (std::ranges::all_of(sites, [](const Site* site) { return site->live.has_value(); })) return names;
  for (const Rule& rule : all_rules()) {
    if (rule.needs_live) names.push_back(rule.name);
  }
  return names;
}

}  // namespace tenace::audit
