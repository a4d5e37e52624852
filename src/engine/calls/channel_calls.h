#pragma once

#include <map>
#include <string>

#include "engine/calls/connections.h"

namespace tenace::core {

// What message channels keep in the log: their own state, and the batches that are in doubt. The calls are as
// Engine's.
class ChannelCalls {
 public:
  ChannelCalls(Connections& connections, WorkTable& work, Completions& completions)
      : connections_(connections), work_(work), completions_(completions) {}

  const std::map<std::string, std::string>& state() const { return state_; }
  // What a restart found.
  void load(std::string_view key, std::string_view value) { state_.emplace(key, value); }

  void save(ChannelChange change, Done done);
  void commit(ConnectionId id, ChannelChange change, Done done);
  void prepare(ConnectionId id, const std::string& name, ChannelChange change, Done done);
  void resolve(const std::string& name, bool commit, ChannelChange change, Done done);

 private:
  StateChange apply(ChannelChange change);

  Connections& connections_;
  WorkTable& work_;
  Completions& completions_;
  std::map<std::string, std::string> state_;
};

}  // namespace tenace::core
