#pragma once

#include <string>
#include <vector>

#include "catalog/resolve.h"
#include "engine/queue/queues.h"

namespace tenace::core {

// The names that a program opened, and where they lead while definitions change.
class OpenRoute {
 public:
  struct Names {
    ObjectType type = ObjectType::kQueue;
    std::string name;
    std::string queue_manager;
    std::string topic_string;
    // Otherwise only the named definition is reached, so it need not lead anywhere.
    bool for_messages = true;
    Resolving resolving;
  };

  // See route().status.
  OpenRoute(const Catalog& catalog, const Queues& queues, Names names);

  // Brings route() up to date. Fails for good with 2052 once the queue is deleted, and with 2041 once the
  // names lead elsewhere. What a cluster lacks may come back.
  Status refresh() { return version_ == catalog_->version() && broken_.ok() ? Status() : resolve_again(); }

  // It points into the catalog, so it is valid only after refresh().
  const Route& route() const { return route_; }
  const Names& names() const { return names_; }
  // The local or transmission queue at its end, if any. The owner counts itself in Queue::users.
  Queue* queue() const { return queue_; }
  // The same as of the last refresh(). It differs only if the route chooses among a cluster's instances.
  Queue* destination() const { return destination_; }
  // Those of the last resolution, even if that failed.
  const std::vector<std::string>& questions() const { return questions_; }

  // Keeps to the cluster's instance that the open chose, for `options` with MQOO_BIND_ON_OPEN or by DEFBIND.
  // Returns whether it does.
  bool bind(int32_t options);
  bool chooses() const { return chooses_; }
  // In place of refresh(), before a put, if it chooses(). `group` is the one that the put names, if any.
  Status choose_again(std::string group);
  // The rest of a segmented message or a group goes where its start went.
  void note_put(int32_t message_flags) {
    if (chooses_) hold_for(message_flags);
  }

 private:
  bool is_free() const { return chooses_ && !holds_choice_; }
  Route resolve_names() const;
  Status resolve_again();
  bool leads_the_same_way(const Route& route) const;
  void adopt(Route route);
  void hold_for(int32_t message_flags);
  void keep_to_choice();

  const Catalog* catalog_;
  const Queues* queues_;
  Names names_;
  Route route_;
  std::vector<const Object*> fixed_steps_;
  uint64_t version_ = 0;
  Queue* queue_ = nullptr;
  Queue* destination_ = nullptr;
  std::vector<std::string> questions_;
  bool chooses_ = false;  // For each put. fixed_steps_ then ends in front of the choice.
  bool choice_is_used_ = false;
  bool holds_choice_ = false;
  Status broken_;
};

// Fails with 2051, 2268 or 2016 if any definition on the route has the attribute set.
Status check_not_inhibited(const Route& route, Selector inhibit);

}  // namespace tenace::core
