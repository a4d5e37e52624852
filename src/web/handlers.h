#pragma once

#include "web/call.h"

// The handler of every route in routes.cc.
namespace tenace::web {

// rest/login.cc
Status log_in(const CallPtr& call);
Status show_login(const CallPtr& call);
Status log_out(const CallPtr& call);
// rest/messaging.cc
Status put_message(const CallPtr& call);
Status publish_message(const CallPtr& call);
Status put_from_console(const CallPtr& call);
Status publish_from_console(const CallPtr& call);
Status get_message(const CallPtr& call);
Status browse_message(const CallPtr& call);
Status list_messages(const CallPtr& call);
// rest/mqsc.cc
Status run_command(const CallPtr& call);
// rest/queue_manager.cc
Status show_queue_manager(const CallPtr& call);
Status show_installation(const CallPtr& call);
// rest/queue_resource.cc
Status show_queues(const CallPtr& call);
Status define_queue(const CallPtr& call);
Status alter_queue(const CallPtr& call);
Status delete_queue(const CallPtr& call);
// rest/channel_resource.cc
Status show_channels(const CallPtr& call);
// rest/subscription_resource.cc
Status show_subscriptions(const CallPtr& call);
// rest/analysis.cc
Status explain_route(const CallPtr& call);
Status audit_definitions(const CallPtr& call);
// rest/queue_survey.cc
Status survey_queues(const CallPtr& call);
// rest/objects.cc
Status show_kinds(const CallPtr& call);
Status show_queue(const CallPtr& call);
Status show_channel(const CallPtr& call);
Status show_topic(const CallPtr& call);
Status show_subscription(const CallPtr& call);
// rest/commands.cc
Status run_commands(const CallPtr& call);
Status forecast_commands(const CallPtr& call);
// rest/job_resource.cc
Status start_job(const CallPtr& call);
Status show_job(const CallPtr& call);
Status cancel_job(const CallPtr& call);
// rest/past.cc
Status show_trend(const CallPtr& call);
Status show_history(const CallPtr& call);
Status show_log(const CallPtr& call);
// rest/overview.cc
Status show_session(const CallPtr& call);
Status survey_topics(const CallPtr& call);
Status survey_subscriptions(const CallPtr& call);
Status survey_connections(const CallPtr& call);
Status resolve_transaction(const CallPtr& call);
Status survey_channels(const CallPtr& call);
Status survey_transactions(const CallPtr& call);
Status survey_group(const CallPtr& call);
Status survey_clusters(const CallPtr& call);
// rest/inspection.cc
Status inspect_queue(const CallPtr& call);
Status inspect_message(const CallPtr& call);
Status download_data(const CallPtr& call);
Status download_message(const CallPtr& call);
Status retry_dead_letter(const CallPtr& call);
// metrics.cc
Status show_metrics(const CallPtr& call);

}  // namespace tenace::web
