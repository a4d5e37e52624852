#pragma once

#include <string>

#include "base/home.h"

// What an operator does to a stopped instance. Each fails with 2042 if it is running.
namespace tenace {

// What the store must be, so that a command which can lose nothing never does what the other may.
enum class Seed : bool { kLone, kMember };
// Makes this copy the data of a new group, whose members qm.ini names.
Status seed_group(const QueueManagerPaths& paths, Seed from);

// Makes a lone queue manager of this copy. Returns where qm.ini has gone.
Result<std::string> leave_group(const QueueManagerPaths& paths);

// Leaves the instance blank. Returns where its store has gone.
Result<std::string> discard_member_store(const QueueManagerPaths& paths);

}  // namespace tenace
