#pragma once

#include <map>
#include <memory>
#include <string>

#include "admin/control.h"
#include "channel/supervisor.h"
#include "channel/tls_rules.h"

namespace tenace::mca {

// All the message channels of one queue manager (MQ calls each end a message channel agent, hence `mca`). It
// has no socket, thread or clock of its own, so it runs alike in the server and in a simulation. It must
// outlive the engine's last poll().
class ChannelManager final : public MessageChannelControl {
 public:
  explicit ChannelManager(const ChannelServices& services);
  ~ChannelManager() override;

  // Starts the channels that were started when the queue manager last ran, and from now on those whose
  // transmission queue triggers.
  void resume();
  // Takes a connection whose first segment was `proposal`, and answers or refuses it.
  void accept(std::unique_ptr<Stream> stream, const InitialData& proposal);
  // Lets every channel finish its batch, or with `at_once` does not, and starts no more.
  void shut_down(bool at_once);
  bool has_sessions() const;

  void start(const Object& channel, Completion done) override;
  void stop(const Object& channel, const StopChannelRequest& request, Completion done) override;
  std::vector<ChannelStatus> statuses() const override;
  void ping(const Object& channel, int32_t data_length, Completion done) override;
  void reset(const Object& channel, int32_t sequence, Completion done) override;
  int32_t pending_reset(const std::string& channel) const override;
  void resolve(const Object& channel, bool commit, const std::string& user, Completion done) override;
  std::optional<Object> definition(const std::string& channel) const override;
  bool hears_from_repository(std::string_view cluster) const override {
    return repository_.hears_from_repository(cluster);
  }
  Status refresh_cluster(const std::string& cluster, bool with_repositories) override {
    return repository_.refresh(cluster, with_repositories);
  }
  Status remove_member(const std::string& cluster, const std::string& name, const std::string& id,
                       bool with_queues) override {
    return repository_.force_remove(cluster, name, id, with_queues);
  }

 private:
  class Echo;

  Supervisor& supervisor(const std::string& name);
  void on_trigger(const std::string& queue);
  void on_channel_deleted(const std::string& name);
  void complete_when_durable(Completion done);
  std::optional<Refusal> judge(const InitialData& proposal, const Peer& peer, Principal& principal);
  void retire_supervisor(const std::string& name);
  void add_statuses(const Object& channel, std::vector<ChannelStatus>& statuses) const;

  void start_cluster_sender(const std::string& name);
  bool needs_cluster_sender(const std::string& name) const;
  // Starts those that are needed, and ends those whose member is gone.
  void review_cluster_senders();
  void note_stopped_cluster_senders();

  const ChannelServices services_;
  Repository repository_;
  const std::unique_ptr<Alarm> cluster_alarm_;
  Retirement retirement_;
  std::map<std::string, std::unique_ptr<Supervisor>> supervisors_;
  std::map<const void*, std::shared_ptr<void>> pings_;  // Made or answered, and under way.
  std::string last_refusal_;                            // Logged once, however often the partner retries.
  bool resumed_ = false;
  bool shutting_down_ = false;
};

}  // namespace tenace::mca
