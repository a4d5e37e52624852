#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "sim/cluster/ledger.h"

namespace tenace::sim::cluster {

// One run of an application: it opens a name, puts a few messages, and tells the ledger what it was told. The
// callback of its call under way keeps it alive, so it dies with its queue manager.
class Producer : public std::enable_shared_from_this<Producer> {
 public:
  struct Plan {
    size_t sender = 0;
    OpenRequest target;
    std::string arrives_on;
    size_t messages = 1;
    int32_t persistence = MQPER_PERSISTENT;
    bool syncpoint = false;
    bool backs_out = false;
    bool wants_reports = false;
  };

  Producer(Engine& engine, Ledger& ledger, Plan plan)
      : engine_(engine), ledger_(ledger), plan_(std::move(plan)) {}

  void start();
  // Where each put that succeeded was sent.
  const std::vector<std::string>& destinations() const { return destinations_; }
  bool is_done() const { return is_done_; }

 private:
  void put_next();
  void on_put(size_t number, const PutReply& reply);
  void finish();

  Engine& engine_;
  Ledger& ledger_;
  const Plan plan_;
  ConnectionId connection_ = 0;
  HandleId handle_ = 0;  // 0 for MQPUT1.
  uint64_t stream_ = 0;
  std::vector<size_t> uncommitted_;
  std::vector<std::string> destinations_;
  bool is_done_ = false;
};

}  // namespace tenace::sim::cluster
