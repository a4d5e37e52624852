#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/logger.h"
#include "base/random.h"
#include "catalog/catalog.h"
#include "engine/calls.h"
#include "engine/event.h"
#include "engine/history_entry.h"
#include "engine/status.h"
#include "store/store.h"

namespace tenace {

namespace core {
struct Parts;
}

// Queues, handles and units of work: a deterministic state machine on one thread, with no file, socket or
// system clock of its own.
//
// Each callback runs from poll(), never inside the call that it answers (but see may_answer_at_once), and
// only when all that it depends on is durable. After abandon(), the connection's callbacks that are still due
// never run, and none runs once the engine is destroyed. A connection may have several calls under way; they
// start in the order given, but for an open that waits for a cluster's repositories. An unknown connection
// gives 2009.
class Engine {
 public:
  Engine(Store& store, const Clock& clock, Random& random, Logger& logger);
  ~Engine();

  // Life cycle.

  // Loads the store. If it is empty, `initial` becomes the catalog, durable once when_durable() says so.
  Result<std::vector<RecoveredQueue>> recover(const std::vector<Object>& initial = {});
  // Runs what is due (callbacks, time-outs, a slice of each long job), then flushes the store. The host calls
  // it after every batch of events.
  void poll();
  // When poll() is next needed with no other event, on Clock::steady_ms().
  int64_t next_deadline_ms() const;
  // From now on new connections, and calls that say FAIL_IF_QUIESCING, get 2161.
  void quiesce();
  bool quiescing() const;
  // Whether a callback, a long job or the store's work is under way. Waiting gets do not count.
  bool busy() const;
  // A clean stop. Requires that no connection is left and !busy(). Keeps NPMCLASS(HIGH) messages.
  Status close();

  // The MQI.

  Result<ConnectionId> connect(ConnectRequest request);
  void disconnect(ConnectionId connection, Done done);  // Commits.
  void abandon(ConnectionId connection);                // Backs out. A prepared unit of work stays in doubt.
  void open(ConnectionId connection, OpenRequest request, std::function<void(OpenReply)> done);
  void close(ConnectionId connection, HandleId handle, int32_t options, Done done);
  // These keep no hold on the request's body.
  void put(ConnectionId connection, HandleId handle, const PutRequest& request, PutDone done);
  void put1(ConnectionId connection, OpenRequest target, const PutRequest& request, PutDone done);
  void get(ConnectionId connection, HandleId handle, GetRequest request, GetDone done);
  // Ends the handle's waiting gets with 2033. A get that has found its message completes as usual.
  void cancel_get(ConnectionId connection, HandleId handle);
  // Commits or backs out the get whose reply said `held`.
  void release_held(ConnectionId connection, bool commit, Done done);
  void commit(ConnectionId connection, Done done);
  void backout(ConnectionId connection, Done done);
  void inquire(ConnectionId connection, HandleId handle, std::vector<int32_t> selectors,
               std::function<void(InquireReply)> done);
  void set(ConnectionId connection, HandleId handle, Attributes attributes, Done done);

  // MQSUB and MQSUBRQ. close() ends the subscription's handle, and takes MQCO_KEEP_SUB and MQCO_REMOVE_SUB.
  void subscribe(ConnectionId connection, SubscribeRequest request, std::function<void(SubscribeReply)> done);
  void request_retained(ConnectionId connection, HandleId subscription, int32_t options,
                        std::function<void(RetainedReply)> done);

  // XA. After an open, the connection's calls under syncpoint belong to the branch that it has started, and
  // fail with 2072 outside one. A branch that is not prepared ends with the connections that worked in it.

  void xa(ConnectionId connection, const xa::Request& request, std::function<void(xa::Reply)> done);
  // By XID. Go through when_durable() before telling anyone.
  std::vector<BranchStatus> branches(WhichBranches which = WhichBranches::kAll) const;
  // An operator's decision on a branch; `cause` is as for remove(). The caller checks the authority, and goes
  // through when_durable(). Fails with 2085 if there is none, and with 2128 if it is in the wrong state.
  Status resolve_branch(const std::string& number, Resolution resolution, std::string_view cause);

  // Message channels. Their state is opaque to the engine. A change is visible at once, before it is durable:
  // go through when_durable() before telling a partner what channel_state() or in_doubt() says.

  const std::map<std::string, std::string>& channel_state() const;
  void save_channel_state(ChannelChange change, Done done);
  // Commits the unit of work and the change as one.
  void commit(ConnectionId connection, ChannelChange change, Done done);
  // Takes the connection's unit of work, which holds only gets, and makes it durable as in doubt under
  // `name`, together with the change. Its messages stay hidden, over restarts too, until resolve().
  void prepare(ConnectionId connection, const std::string& name, ChannelChange change, Done done);
  void resolve(const std::string& name, bool commit, ChannelChange change, Done done);
  // How many messages are in doubt under `name`; none if nothing is.
  std::optional<size_t> in_doubt(const std::string& name) const;
  // Told, from poll(), the name of a transmission queue with TRIGGER that has messages and no reader.
  void on_channel_trigger(std::function<void(const std::string& queue)> observer);

  // Clusters. Their records are in catalog().clusters(), and their changes are logged but hold up no
  // callback.

  void save_cluster_record(ClusterRecord record);
  void forget_cluster_record(const ClusterKey& key);
  // Told each name that the full repositories should be asked about, inside the call that needs it.
  void on_cluster_question(std::function<void(const std::string& name)> asker);
  void note_cluster_answer(const std::string& name);
  void forget_cluster_answers();
  void set_cluster_in_touch(bool in_touch);
  // `done` runs once resolve() can tell what a put to these names would meet.
  void look_up(const std::string& queue, const std::string& queue_manager, std::function<void()> done);
  void set_cluster_channel_health(const std::string& channel, ChannelHealth health);
  // Told, from poll(), the name of a cluster channel for which a message has shown.
  void on_cluster_demand(std::function<void(const std::string& channel)> starter);
  // The messages on the cluster's transmission queue, in any state.
  uint64_t waiting_for_channel(std::string_view channel) const;
  std::vector<std::string> awaited_channels() const;
  // Makes a get from that queue take only one channel's messages.
  static void match_cluster_channel(std::string_view channel, GetRequest& request);

  // Administration. A change is visible at once, and every callback waits until it is durable.

  const Catalog& catalog() const;
  // The one authority check. It logs and counts a refusal.
  Status authorize(const Principal& principal, ObjectType type, std::string_view name, uint32_t rights);
  // Adds or replaces. A local queue keeps its messages. Handles whose names now lead elsewhere get 2041. A
  // subscription whose DESTCORL is empty gets its SUBID for one.
  Status define(Object object);
  // Fails with 2042 if the object is open, and with 2055 if a queue has uncommitted work, or has messages and
  // `purge` is false. The log says how many messages went, and `cause`: "DELETE QLOCAL by user 'ann'".
  Status remove(ObjectType type, const std::string& name, bool purge = false,
                std::string_view cause = "a command");
  // Fails as remove() does.
  Status clear_queue(const std::string& name, std::string_view cause);
  // Whether any handle's route passes through this queue.
  bool is_open(const std::string& queue) const;
  // Runs once every change and commit made so far is durable.
  void when_durable(std::function<void()> done);
  // Told, from poll(), of every definition that was added, changed or removed.
  void on_catalog_change(std::function<void(ObjectType, const std::string& name)> observer);

  // The history of changes.

  // The changes that `work` makes are the actor's. Returns whether it saved, removed or cleared anything.
  bool acting_as(const Actor& actor, const std::function<void()>& work);
  // For a command that changed no definition. Callbacks wait until it is durable.
  void record(const Actor& actor, HistoryEntry change);
  // The oldest entry whose number is above this one.
  std::optional<HistoryEntry> change_after(uint64_t number) const;
  // Told, from poll(), of each new entry.
  void on_recorded(std::function<void(const HistoryEntry&)> observer);

  // Events, statistics and the queue manager's own publications.

  // Puts one event, or a set of them, if the switches ask for it.
  void raise(std::vector<Event> set);
  // A door has refused a connection for want of authority. `qualifier` is an MQRQ_*.
  void note_refusal(const ConnectRequest& caller, int32_t qualifier, std::string_view claimed_user);
  // Sends the statistics messages now.
  void end_statistics_interval();
  void on_statistics_interval(std::function<void(const Interval&)> observer);
  Activity& activity();
  // Both are of a local queue. The first lasts until the next call.
  const Tally* queue_tally(const std::string& name) const;
  std::optional<QueuePeriod> reset_queue_statistics(const std::string& name);
  bool has_subscriber(const std::string& topic_string);
  // To every subscriber, or as a retained publication to the one that `only_to` names.
  void publish_own(const std::string& topic_string, const Event& figures, std::string_view only_to = "");

  // Status.

  std::optional<QueueStatus> queue_status(const std::string& name) const;  // Of a local queue.
  // By name, from behind `after`.
  std::vector<QueueStatus> queue_statuses(WhichQueues which = WhichQueues::kAll, std::string_view after = {},
                                          size_t most = SIZE_MAX) const;
  std::vector<ConnectionStatus> connections() const;
  // A subscription is a kSubscription in the catalog, whether DEFINE SUB or MQSUB made it. One without a name
  // is named by its SUBID in hexadecimal.
  std::optional<SubscriptionStatus> subscription_status(const std::string& name) const;
  // Removes the retained publication of a topic string. False if there is none.
  bool clear_retained(std::string_view topic_string, std::string_view cause);
  bool has_retained(std::string_view topic_string);
  // In their order. After a restart, a string is known once its publication has been read or replaced.
  std::optional<std::string> retained_topic_after(std::string_view topic_string) const;
  size_t connection_count() const;
  size_t application_connection_count() const;
  // Abandons the connection and calls its on_ended. False if there is none.
  bool stop_connection(ConnectionId connection);
  const Counters& counters() const;
  // For failures that a door finds before they reach the engine, such as 2010.
  void count_failure(Reason reason);

 private:
  std::unique_ptr<core::Parts> parts_;
};

}  // namespace tenace
