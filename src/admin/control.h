#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "auth/principal.h"
#include "base/indicator.h"
#include "base/result.h"
#include "catalog/object.h"

// What administration asks of the parts that own sockets and processes. Every call is made on the engine
// thread, after the command has checked the authority, that the object exists and that its type fits. A
// definition lasts only for the call. Connections are listed and stopped through the engine.
namespace tenace {

class GroupControl;

// Runs exactly once on the engine thread, inside the call or later. An error has an MQRCCF_* reason.
using Completion = std::function<void(Status)>;

// One instance of a channel, or the saved state of a channel that has none.
struct ChannelStatus {
  std::string name;
  int32_t type = MQCHT_SENDER;
  int32_t status = MQCHS_INACTIVE;  // MQCHS_INACTIVE shows only under DISPLAY CHSTATUS SAVED.
  int32_t substate = MQCHSSTATE_OTHER;
  bool stop_requested = false;
  std::string connection_name;
  std::string local_address;
  std::string remote_queue_manager;
  std::string remote_application;
  std::string transmission_queue;
  std::string user;
  std::string cipher;
  std::string peer_name;
  std::string issuer_name;
  int32_t security_protocol = MQSECPROT_NONE;
  std::string remote_product;  // As its INITIAL_DATA has it: 4 letters, then 8 digits of version.
  uint32_t ports = 0;  // Its own and its partner's, which tell it from other instances. 0 with no connection.
  int64_t started_wall_ms = 0;  // 0 for never.
  int64_t last_message_wall_ms = 0;
  uint64_t messages = 0;  // MQI calls, on a server-connection channel.
  uint64_t bytes_sent = 0;
  uint64_t bytes_received = 0;
  uint64_t buffers_sent = 0;  // Segments.
  uint64_t buffers_received = 0;
  int32_t heartbeat_s = 0;  // As negotiated, like the other limits here.
  int32_t max_message_length = 0;
  int32_t compression = MQCOMPRESS_NONE;
  Indicator compression_percent;
  Indicator compression_us;

  // Server-connection channels.
  int32_t conversations = 0;
  int32_t max_conversations = 0;

  // Message channels.
  bool in_doubt = false;
  int32_t current_messages = 0;  // In the batch that is open or in doubt.
  int32_t current_sequence = 0;
  int32_t last_sequence = 0;  // The last one committed.
  uint64_t current_luwid = 0;
  uint64_t last_luwid = 0;
  uint64_t batches = 0;
  int32_t batch_size = 0;
  int32_t non_persistent_speed = MQNPMS_FAST;
  int32_t short_retries_left = 0;
  int32_t long_retries_left = 0;
  Indicator batch_messages;
  Indicator confirmation_us;     // From the end of a batch to the answer of the partner.
  std::string cause;             // Why it is not running, if that happened since the queue manager started.
  int64_t next_try_wall_ms = 0;  // 0 unless it waits to retry.
};

struct StopChannelRequest {
  int32_t mode = MQMODE_QUIESCE;
  int32_t status = MQCHS_STOPPED;  // Or MQCHS_INACTIVE.
  std::string connection_name;     // If given, only the instances that match.
  std::string queue_manager;
};

class ChannelControl {
 public:
  virtual ~ChannelControl() = default;
  // Completes when the request is accepted. MQRCCF_CHANNEL_IN_USE if a sender or requester already runs.
  virtual void start(const Object& channel, Completion done) = 0;
  // Completes when the request is accepted. MQRCCF_CHANNEL_NOT_ACTIVE if it is already in that state.
  virtual void stop(const Object& channel, const StopChannelRequest& request, Completion done) = 0;
  virtual std::vector<ChannelStatus> statuses() const = 0;
};

class MessageChannelControl : public ChannelControl {
 public:
  // Completes when the partner has answered, or cannot be reached.
  virtual void ping(const Object& channel, int32_t data_length, Completion done) = 0;
  // `sequence` is the number of the next message.
  virtual void reset(const Object& channel, int32_t sequence, Completion done) = 0;
  // The number that a reset will give the channel at its next start; 0 if none is pending.
  virtual int32_t pending_reset(const std::string& channel) const = 0;
  virtual void resolve(const Object& channel, bool commit, const std::string& user, Completion done) = 0;

  // The definition by which it runs. A cluster sender's comes from its partner, and need not be in the
  // catalog.
  virtual std::optional<Object> definition(const std::string& channel) const = 0;
  virtual bool hears_from_repository(std::string_view cluster) const = 0;
  // `cluster` may be "*".
  virtual Status refresh_cluster(const std::string& cluster, bool with_repositories) = 0;
  // The member has either that name or that QMID.
  virtual Status remove_member(const std::string& cluster, const std::string& name, const std::string& id,
                               bool with_queues) = 0;
};

struct ListenerStatus {
  std::string name;
  std::string address;  // Empty for every address.
  int32_t port = 0;
  int32_t backlog = 0;
  int64_t started_wall_ms = 0;
};

class ListenerControl {
 public:
  virtual ~ListenerControl() = default;
  // Called only for a listener that statuses() lacks. Completes when it listens, or cannot.
  virtual void start(const Object& listener, Completion done) = 0;
  // Called only for a listener that statuses() has.
  virtual void stop(const std::string& name, Completion done) = 0;
  virtual std::vector<ListenerStatus> statuses() const = 0;  // Of those that run.
};

struct ServiceStatus {
  std::string name;
  int32_t process_id = 0;
  int64_t started_wall_ms = 0;
};

class ServiceControl {
 public:
  virtual ~ServiceControl() = default;
  virtual Status start(const Object& service) = 0;
  virtual Status stop(const Object& service) = 0;
  virtual std::vector<ServiceStatus> statuses() const = 0;  // Of the SERVTYPE(SERVER) services that run.
};

// What DISPLAY QMSTATUS tells of the machine and the store.
struct HostStatus {
  std::string host_name;
  std::string installation_path;
  std::string data_path;
  std::string log_path;
  int32_t file_system_megabytes = MQMON_NOT_AVAILABLE;
  int32_t file_system_percent_used = MQMON_NOT_AVAILABLE;
  uint64_t live_bytes = 0;
  uint64_t segment_bytes = 0;
  uint64_t checkpoints = 0;
};

// The 24 bytes that name a connection in DISPLAY CONN and to its client: 16 for the queue manager, then 8.
std::string connection_id(std::string_view queue_manager, uint64_t connection);

// A command that needs a control that is null fails, and says so.
struct Controls {
  MessageChannelControl* message_channels = nullptr;  // All but SVRCONN.
  ChannelControl* client_channels = nullptr;          // SVRCONN.
  ListenerControl* listeners = nullptr;
  ServiceControl* services = nullptr;   // Null unless the queue manager was started with services allowed.
  const GroupControl* group = nullptr;  // Null for a lone queue manager.
  std::function<HostStatus()> host_status;
  std::string uniform_cluster;  // From qm.ini.
  // A user with its groups, wherever it is defined, as of its last look-up. That may end at once.
  std::function<void(const std::string& name, std::function<void()> done)> look_up_account;
  std::function<Principal(const std::string& name)> principal_named;
};

}  // namespace tenace
