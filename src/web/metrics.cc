#include "web/metrics.h"

#include <algorithm>
#include <deque>

#include <fmt/core.h>

#include "admin/bridge_status.h"
#include "admin/cluster_members.h"
#include "admin/command.h"
#include "admin/commands/channel_states.h"
#include "admin/group_status.h"
#include "admin/transactions.h"
#include "base/reason.h"
#include "catalog/kinds.h"
#include "catalog/walk.h"
#include "store/open_store.h"
#include "web/channel_survey.h"
#include "web/handlers.h"

namespace tenace::web {
namespace {

class Exposition {
 public:
  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  explicit Exposition(std::string queue_manager) : queue_manager_(std::move(queue_manager)) {}

  // Begins a family. One whose name ends in _total is a counter.
  Exposition& family(std::string_view name, std::string_view help, std::string_view type = "gauge") {
    family_ = "tenace_" + std::string(name);
    text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", family_, help,
                         name.ends_with("_total") ? "counter" : type);
    return *this;
  }

  void sample(double value, Labels labels = {}, std::string_view suffix = "") {
    text_.append(family_).append(suffix).append("{qmgr=\"").append(queue_manager_).push_back('"');
    for (const auto& [name, text] : labels) {
      text_.append(",").append(name).append("=\"");
      for (const char c : printable(text)) text_.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
      text_.push_back('"');
    }
    text_ += fmt::format("}} {}\n", value);
  }

  void samples(const LatencyHistogram& latency) {
    uint64_t count = 0;
    for (size_t i = 0; i < latency.counts.size(); ++i) {
      const bool bounded = i < LatencyHistogram::kBoundsUs.size();
      sample(count += latency.counts[i],
             {{"le", bounded ? fmt::format("{}", LatencyHistogram::kBoundsUs[i] / 1e6) : "+Inf"}}, "_bucket");
    }
    sample(latency.total_us / 1e6, {}, "_sum");
    sample(count, {}, "_count");
  }

  std::string take() { return std::move(text_); }

 private:
  std::string queue_manager_, family_, text_;
};

struct QueueFigures : QueueStatus {
  int32_t max_depth = 0;
  int32_t default_persistence = 0;
};

// It may run on another thread.
void expose_queues(Exposition& out, const std::deque<QueueFigures>& queues, const std::string& dead_letters,
                   int64_t now_ms) {
  const auto each = [&](std::string_view name, std::string_view help,
                        const std::function<double(const QueueFigures&)>& value) {
    out.family(name, help);
    for (const QueueFigures& queue : queues) out.sample(value(queue), {{"queue", queue.name}});
  };
  out.family("queue_depth", "Messages on the queue. A crash loses those that are not persistent.");
  for (const QueueStatus& queue : queues) {
    out.sample(queue.persistent_depth, {{"queue", queue.name}, {"persistence", "persistent"}});
    out.sample(queue.non_persistent_depth, {{"queue", queue.name}, {"persistence", "non_persistent"}});
  }
  each("queue_max_depth", "MAXDEPTH.", &QueueFigures::max_depth);
  each("queue_default_persistent", "1 if DEFPSIST is YES.", &QueueFigures::default_persistence);
  each("queue_oldest_message_age_seconds", "How long the oldest message has waited; 0 if there is none.",
       [now_ms](const QueueStatus& queue) {
         return queue.oldest_put_wall_ms == 0
                    ? 0
                    : std::max<int64_t>(0, now_ms - queue.oldest_put_wall_ms) / 1000;
       });
  each("queue_uncommitted_messages", "Puts and gets in open units of work.", &QueueStatus::uncommitted);
  each("queue_readers", "Handles that are open for input.", &QueueStatus::input_handles);
  each("queue_puts_total", "Messages put.", &QueueStatus::puts);
  each("queue_gets_total", "Messages got.", &QueueStatus::gets);

  out.family("dead_letters", "Messages on the queue that DEADQ names.");
  if (const auto queue = std::ranges::find(queues, dead_letters, &QueueStatus::name); queue != queues.end()) {
    out.sample(queue->persistent_depth + queue->non_persistent_depth);
  }
}

void expose_calls(Exposition& out, const Portal& portal, const Principal& principal) {
  const Engine& engine = portal.engine();
  const auto by_caller = [&](std::string_view label, const auto& counts) {
    for (const auto& [key, count] : counts) {
      if (may_see(engine.catalog(), principal, ObjectType::kQueue, key.second))
        out.sample(count, {{label, key.first}, {"queue", key.second}});
    }
  };
  out.family("defaulted_puts_total", "Puts that left persistence to DEFPSIST.");
  by_caller("application", engine.counters().defaulted_puts);
  out.family("rest_unstated_puts_total", "REST puts that were non-persistent for want of a header.");
  by_caller("user", engine.counters().unstated_puts);
  out.family("failed_calls_total", "MQI calls that failed, by reason code.");
  for (const auto& [reason, count] : engine.counters().failed_calls) {
    out.sample(count, {{"reason", std::to_string(reason)}, {"name", reason_name(reason)}});
  }
  out.family("connections", "Applications' MQI connections.").sample(engine.application_connection_count());
  out.family("http_connections", "Open HTTP connections.").sample(portal.server.connection_count());
  out.family("http_responses_total", "HTTP responses, by status.");
  for (const auto& [status, count] : portal.server.responses_by_status())
    out.sample(count, {{"code", std::to_string(status)}});
}

void expose_doubts(Exposition& out, const std::vector<BranchStatus>& branches, int64_t now_ms) {
  const auto in_doubt = std::ranges::count(branches, BranchState::kPrepared, &BranchStatus::state);
  const auto oldest = std::ranges::find(branches, BranchState::kPrepared, &BranchStatus::state);
  out.family("xa_in_doubt_transactions", "XA branches that are prepared.").sample(in_doubt);
  out.family("xa_in_doubt_age_seconds", "How long the oldest has been prepared; 0 if there is none.")
      .sample(in_doubt == 0 ? 0 : admin::doubt_seconds(*oldest, now_ms));
  out.family("xa_heuristic_transactions", "Those that an operator has ended, and that are not yet forgotten.")
      .sample(std::ssize(branches) - in_doubt);
  const admin::QueueDoubts doubts = admin::doubts_by_queue(branches, now_ms);
  out.family("queue_in_doubt_messages", "Puts and gets that prepared XA branches hold.");
  for (const auto& [queue, doubt] : doubts) out.sample(doubt.puts + doubt.gets, {{"queue", queue}});
  out.family("queue_in_doubt_age_seconds", "How long the oldest of those branches has been prepared.");
  for (const auto& [queue, doubt] : doubts) out.sample(doubt.oldest_seconds, {{"queue", queue}});
}

void expose_store(Exposition& out, const StoreStats& stats) {
  out.family("store_size_bytes", "The log on disk, with its reserve.").sample(stats.log_bytes);
  out.family("store_live_bytes", "What the log holds that is still needed.").sample(stats.live_bytes);
  out.family("store_cached_bytes", "Message bodies in memory.").sample(stats.cached_bytes);
  out.family("store_scratch_bytes", "Non-persistent bodies in scratch files.").sample(stats.scratch_bytes);
  out.family("store_disk_full", "1 while puts are refused for lack of disk space.")
      .sample(stats.disk_full ? 1 : 0);
  out.family("store_commits_total", "Transactions written to the log.").sample(stats.commits);
  out.family("store_written_bytes_total", "Bytes written to the log.").sample(stats.log_bytes_written);
  out.family("store_checkpoints_total", "Checkpoints taken.").sample(stats.checkpoints);

  out.family("store_sync_duration_seconds", "Time to write one batch of the log and sync it.", "histogram")
      .samples(stats.sync_latency);
}

void expose_loop(Exposition& out, const TurnTimes& turns) {
  out.family("loop_longest_turn_seconds",
             "The longest that all other work had to wait, over the last one to two minutes.")
      .sample(turns.recent_longest_us() / 1e6);
  out.family("loop_turn_duration_seconds", "Time for one turn of the event loop.", "histogram")
      .samples(turns.all());
}

void expose_channels(Exposition& out, const std::vector<ChannelSummary>& channels) {
  out.family("channel_state", "1, under the state that the channel is in.");
  for (const ChannelSummary& channel : channels) {
    out.sample(1, {{"channel", channel.definition->name()},
                   {"type", channel.definition->kind().subtype_word},
                   {"state", channel.state}});
  }
  out.family("channel_instances", "Instances that run.");
  for (const ChannelSummary& channel : channels)
    out.sample(channel.running, {{"channel", channel.definition->name()}});
  out.family("channel_in_doubt", "1 while a batch awaits the partner's confirmation.");
  for (const ChannelSummary& channel : channels)
    out.sample(channel.in_doubt ? 1 : 0, {{"channel", channel.definition->name()}});
}

void expose_bridges(Exposition& out, const std::vector<admin::BridgeStatus>& bridges) {
  out.family("bridge_connected", "1 while this direction of a bridge is connected to both ends.");
  for (const admin::BridgeStatus& one : bridges)
    out.sample(one.connected ? 1 : 0, {{"bridge", one.lane.name}});
  out.family("bridge_batches_total", "Batches that it has begun.");
  for (const admin::BridgeStatus& one : bridges) out.sample(one.batches, {{"bridge", one.lane.name}});
  out.family("bridge_waiting_messages", "Messages here that it has yet to send.");
  for (const admin::BridgeStatus& one : bridges) {
    if (one.waiting) out.sample(*one.waiting, {{"bridge", one.lane.name}});
  }
}

void expose_clusters(Exposition& out, const admin::QueueManager& manager) {
  const ClusterDirectory& directory = manager.engine.catalog().clusters();
  const MessageChannelControl* channels = manager.controls.message_channels;
  out.family("cluster_records", "What this queue manager keeps about its clusters.").sample(directory.size());
  out.family("cluster_repository_in_touch",
             "1 if it is a full repository of the cluster, or one answers it.");
  for (const std::string& cluster : directory.clusters()) {
    const bool in_touch =
        directory.is_repository(cluster) || (channels != nullptr && channels->hears_from_repository(cluster));
    out.sample(in_touch ? 1 : 0, {{"cluster", cluster}});
  }
  const std::vector<admin::ClusterMember> members = admin::cluster_members(manager);
  out.family("cluster_member_state", "1, under the state of the channel to a member that it knows.");
  for (const auto& [record, state, cause] : members) {
    out.sample(1, {{"cluster", record.key.cluster},
                   {"member", record.key.owner},
                   {"channel", record.key.name},
                   {"state", admin::channel_state_word(state)}});
  }
  out.family("cluster_member_suspended", "1 after SUSPEND QMGR at that member.");
  for (const auto& [record, state, cause] : members) {
    out.sample(record.suspended ? 1 : 0,
               {{"cluster", record.key.cluster}, {"member", record.key.owner}, {"channel", record.key.name}});
  }
  out.family("cluster_waiting_messages",
             "On the cluster's transmission queue, by channel; blank if none is chosen yet.");
  for (const std::string& channel : manager.engine.awaited_channels()) {
    if (channel.empty() || !directory.named(ObjectType::kChannel, channel).empty())
      out.sample(manager.engine.waiting_for_channel(channel), {{"channel", channel}});
  }
}

// A lone queue manager has the families, and no samples.
void expose_group(Exposition& out, const GroupControl* control) {
  const GroupStatus group = control != nullptr ? control->status() : GroupStatus();
  const bool active = group.own().role == MQNHAROLE_ACTIVE;
  const auto own = [&](std::string_view name, std::string_view help, double value) {
    out.family(name, help);
    if (control != nullptr) out.sample(value, {{"member", group.instance}});
  };
  own("group_active", "1 on the active instance, 0 on a replica.", active ? 1 : 0);
  own("group_members", "Instances that qm.ini names.", group.instances.size());
  own("group_members_in_sync", "Instances that could take over, with the active one.", group.in_sync_count());
  own("group_term", "The term of office; each election raises it.", group.term);
  own("group_elections_total", "Elections that this instance has seen won.", group.elections);
  const auto each = [&](std::string_view name, std::string_view help,
                        double (*value)(const InstanceStatus&)) {
    out.family(name, help);
    for (const InstanceStatus& one : group.instances) {
      if (active && value(one) >= 0) out.sample(value(one), {{"member", one.name}});
    }
  };
  each("group_member_in_sync", "1 if the active instance finds the member in sync.",
       [](const InstanceStatus& one) { return one.in_sync ? 1.0 : 0.0; });
  each("group_member_backlog_bytes",
       "What the active instance has written and the member has not acknowledged.",
       [](const InstanceStatus& one) { return static_cast<double>(one.backlog_bytes); });
}

Exposition begin_exposition(const std::string& queue_manager, const GroupControl* group) {
  Exposition out(queue_manager);
  out.family("build_info", "1, under the version.").sample(1, {{"version", TENACE_VERSION}});
  expose_group(out, group);
  return out;
}

HttpResponse exposition_response(Exposition& out) {
  return content_response("text/plain; version=0.0.4; charset=utf-8", out.take());
}

void finish_metrics(const Portal& portal, const Principal& principal, std::deque<QueueFigures> queues,
                    const std::shared_ptr<Exchange>& exchange) {
  const admin::QueueManager& manager = portal.backend.manager;
  const Catalog& catalog = manager.engine.catalog();
  Exposition out = begin_exposition(catalog.name(), manager.controls.group);
  out.family("start_time_seconds", "When the queue manager started, since 1970.")
      .sample(manager.started_wall_ms / 1e3);
  expose_calls(out, portal, principal);
  expose_doubts(out, admin::visible_branches(manager.engine, principal, WhichBranches::kPrepared),
                manager.clock.wall_ms());
  expose_store(out, portal.backend.store.stats());
  expose_loop(out, portal.backend.loop.turn_times());
  expose_channels(out, summarise_channels(manager, principal));
  expose_clusters(out, manager);
  expose_bridges(out, admin::bridge_statuses(manager.engine, principal));
  const size_t items = queues.size();
  auto add_queues = [out = std::move(out), queues = std::move(queues), now_ms = manager.clock.wall_ms(),
                     dead_letters = catalog.queue_manager().text(MQCA_DEAD_LETTER_Q_NAME)]() mutable {
    expose_queues(out, queues, dead_letters, now_ms);
    return exposition_response(out);
  };
  manager.slices.compute(items, std::move(add_queues),
                         [exchange](HttpResponse response) { exchange->respond(std::move(response)); });
}

}  // namespace

HttpResponse replica_metrics_response(const std::string& queue_manager, const GroupControl& group) {
  Exposition out = begin_exposition(queue_manager, &group);
  return exposition_response(out);
}

void respond_with_metrics(const Portal& portal, const Principal& principal,
                          const std::shared_ptr<Exchange>& exchange) {
  const Engine& engine = portal.engine();
  portal.backend.manager.slices.run([&portal, &engine, principal, exchange,
                                     queues = std::deque<QueueFigures>(),
                                     walk = CatalogWalk(engine.catalog(), {ObjectType::kQueue})]() mutable {
    const Object* queue = walk.next();
    if (queue == nullptr) {
      finish_metrics(portal, principal, std::move(queues), exchange);
      return false;
    }
    // Each temporary queue has a new name, and so would be a new time series.
    const std::optional<QueueStatus> status = engine.queue_status(queue->name());
    if (status && !status->temporary &&
        may_see(engine.catalog(), principal, ObjectType::kQueue, queue->name()))
      queues.push_back({*status, queue->number(MQIA_MAX_Q_DEPTH), queue->number(MQIA_DEF_PERSISTENCE)});
    return exchange->open();
  });
}

Status show_metrics(const CallPtr& call) {
  TENACE_TRY(call->engine().authorize(call->principal, ObjectType::kQueueManager,
                                      call->engine().catalog().name(), kDisplayRight));
  respond_with_metrics(call->portal, call->principal, call->shared_exchange());
  return {};
}

}  // namespace tenace::web
