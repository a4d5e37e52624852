#include "web/metrics.h"

#include <algorithm>

#include <fmt/core.h>

#include "admin/command.h"
#include "base/reason.h"
#include "catalog/kinds.h"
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

  std::string take() { return std::move(text_); }

 private:
  std::string queue_manager_, family_, text_;
};

void expose_queues(Exposition& out, const admin::QueueManager& manager, const Principal& principal) {
  const Catalog& catalog = manager.engine.catalog();
  std::vector<QueueStatus> queues = manager.engine.queue_statuses();
  std::erase_if(queues, [&](const QueueStatus& queue) {
    return !may_see(catalog, principal, ObjectType::kQueue, queue.name);
  });
  // Each temporary queue has a new name, and so would be a new time series.
  std::erase_if(queues, [](const QueueStatus& queue) { return queue.temporary; });
  const auto each = [&](std::string_view name, std::string_view help,
                        const std::function<double(const QueueStatus&)>& value) {
    out.family(name, help);
    for (const QueueStatus& queue : queues) out.sample(value(queue), {{"queue", queue.name}});
  };
  const auto attribute = [&](Selector selector) {
    return [&, selector](const QueueStatus& queue) {
      return catalog.find(ObjectType::kQueue, queue.name)->number(selector);
    };
  };
  out.family("queue_depth", "Messages on the queue. A crash loses those that are not persistent.");
  for (const QueueStatus& queue : queues) {
    out.sample(queue.persistent_depth, {{"queue", queue.name}, {"persistence", "persistent"}});
    out.sample(queue.non_persistent_depth, {{"queue", queue.name}, {"persistence", "non_persistent"}});
  }
  each("queue_max_depth", "MAXDEPTH.", attribute(MQIA_MAX_Q_DEPTH));
  each("queue_default_persistent", "1 if DEFPSIST is YES.", attribute(MQIA_DEF_PERSISTENCE));
  each("queue_oldest_message_age_seconds", "How long the oldest message has waited; 0 if there is none.",
       [now_ms = manager.clock.wall_ms()](const QueueStatus& queue) {
         return queue.oldest_put_wall_ms == 0
                    ? 0
                    : std::max<int64_t>(0, now_ms - queue.oldest_put_wall_ms) / 1000;
       });
  each("queue_uncommitted_messages", "Puts and gets in open units of work.", &QueueStatus::uncommitted);
  each("queue_readers", "Handles that are open for input.", &QueueStatus::input_handles);
  each("queue_puts_total", "Messages put.", &QueueStatus::puts);
  each("queue_gets_total", "Messages got.", &QueueStatus::gets);

  const std::string& dead_letters = catalog.queue_manager().text(MQCA_DEAD_LETTER_Q_NAME);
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

  out.family("store_sync_duration_seconds", "Time to write one batch of the log and sync it.", "histogram");
  const LatencyHistogram& latency = stats.sync_latency;
  uint64_t count = 0;
  for (size_t i = 0; i < latency.counts.size(); ++i) {
    const bool bounded = i < LatencyHistogram::kBoundsUs.size();
    out.sample(count += latency.counts[i],
               {{"le", bounded ? fmt::format("{}", LatencyHistogram::kBoundsUs[i] / 1e6) : "+Inf"}},
               "_bucket");
  }
  out.sample(latency.total_us / 1e6, {}, "_sum");
  out.sample(count, {}, "_count");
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

}  // namespace

HttpResponse metrics_response(const Portal& portal, const Principal& principal) {
  const admin::QueueManager& manager = portal.backend.manager;
  Exposition out(manager.engine.catalog().name());
  out.family("build_info", "1, under the version.").sample(1, {{"version", TENACE_VERSION}});
  out.family("start_time_seconds", "When the queue manager started, since 1970.")
      .sample(manager.started_wall_ms / 1e3);
  expose_queues(out, manager, principal);
  expose_calls(out, portal, principal);
  expose_store(out, portal.backend.store.stats());
  expose_channels(out, summarise_channels(manager, principal));
  return content_response("text/plain; version=0.0.4; charset=utf-8", out.take());
}

Status show_metrics(const CallPtr& call) {
  TENACE_TRY(call->engine().authorize(call->principal, ObjectType::kQueueManager,
                                      call->engine().catalog().name(), kDisplayRight));
  call->reply(metrics_response(call->portal, call->principal));
  return {};
}

}  // namespace tenace::web
