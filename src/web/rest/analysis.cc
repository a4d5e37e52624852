// Explain and audit. They run on a snapshot, away from the engine's thread.
#include "audit/audit.h"
#include "audit/explanation.h"
#include "audit/report_formats.h"
#include "audit/snapshot.h"
#include "web/handlers.h"
#include "web/limits.h"

namespace tenace::web {
namespace {

// Gives JSON text about the estate's one site.
using Analysis = std::function<std::string(const audit::Estate&)>;

HttpResponse analyse_snapshot(const std::vector<std::string>& snapshot, const Analysis& analysis) {
  Result<audit::Site> site = audit::decode_snapshot(snapshot);
  if (!site.ok()) return failure_response(site.error());
  std::vector<audit::Site> sites;
  sites.push_back(std::move(*site));
  return content_response(kJsonType, analysis(audit::Estate(std::move(sites))));
}

Status analyse(const CallPtr& call, std::vector<std::string> names, const Analysis& analysis) {
  if (call->portal.analyses >= kMaxAnalyses)
    return Error{kOverloaded, "Too many runs of explain and audit are under way."};
  call->portal.backend.verbs.call(
      {call->principal, audit::kSnapshotVerb, std::move(names)}, [call, analysis](ControlReply snapshot) {
        if (snapshot.reason != MQRC_NONE) return call->fail({snapshot.reason, snapshot.text});
        const Status started = call->reply_from_report_thread(
            [analysis, values = std::move(snapshot.values)] { return analyse_snapshot(values, analysis); });
        if (!started.ok()) call->fail(started.error());
      });
  return {};
}

}  // namespace

Status explain_route(const CallPtr& call) {
  const audit::Question asked{.name = call->name,
                              .queue_manager = call->request().parameter_or_empty("qmgr"),
                              .topic = call->request().parameter("topic") != nullptr};
  return analyse(call, asked.names(), [asked](const audit::Estate& estate) {
    audit::Question question = asked;
    question.site = &estate.sites().front();
    return audit::explanation_json(estate, question, audit::trace(estate, question));
  });
}

Status audit_definitions(const CallPtr& call) {
  return analyse(call, {}, [name = call->request().parameter_or_empty("name")](const audit::Estate& estate) {
    audit::Report report = audit::run_rules(estate, {&estate.sites().front()});
    const auto is_of_another = [&](const auto& finding) { return !name.empty() && finding.object != name; };
    std::erase_if(report.findings, is_of_another);
    std::erase_if(report.unchecked, is_of_another);
    return audit::report_json(report);
  });
}

}  // namespace tenace::web
