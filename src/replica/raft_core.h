#pragma once

#include <stdbool.h>
#include <stdint.h>

// libraft's raft_step() for a group of fixed members, numbered from 1. It is C, because raft.h does not
// compile as C++. libraft sees only the terms and indexes of entries, and never their bytes.
#ifdef __cplusplus
extern "C" {
#endif

// The numbers are sent.
enum RaftMessageType {
  kRaftAppend = 1,
  kRaftAppendResult = 2,
  kRaftVote = 3,
  kRaftVoteResult = 4,
  kRaftNeedsSnapshot = 5,  // Never sent.
  kRaftTimeoutNow = 6,
};

struct RaftMessage {
  uint8_t type;
  uint8_t peer;
  uint64_t term;
  // For an append, the entry before. Otherwise the sender's last, or the last that it has synced.
  uint64_t log_term;
  uint64_t log_index;
  uint64_t commit;    // Of an append.
  uint64_t rejected;  // Of its result: the entry before, if that was not found.
  uint32_t count;     // Of an append's entries.
  bool pre_vote;
  bool disrupts;  // A vote may be given by one who has a leader.
  bool granted;
};

// What a step asks for.
struct RaftUpdate {
  bool refused;
  bool ballot_changed;
  uint64_t first_new_index;  // Entries to write. They are the last of those given, or else one empty entry.
  uint32_t new_entries;
  uint32_t messages;  // For raft_core_message(), until the next step.
};

struct RaftView {
  uint64_t term;
  uint64_t commit;
  uint64_t stored;
  uint8_t voted_for;
  uint8_t leader;
  bool leading;
  bool candidate;
  bool pre_voting;
  bool transferring;
};

struct RaftStart {
  uint8_t self;
  uint8_t members;
  uint32_t seed;
  uint32_t election_timeout_ms;
  uint32_t max_entries_in_flight;
  uint64_t term;
  uint8_t voted_for;
  uint64_t base_term;  // The last applied entry.
  uint64_t base_index;
  const uint64_t* terms;  // Of the entries after it, all synced.
  uint32_t count;
};

struct RaftCore;

// Time never goes back. All of these abort if memory runs out.
struct RaftCore* raft_core_start(const struct RaftStart* start, uint64_t now_ms);
void raft_core_destroy(struct RaftCore* core);

struct RaftUpdate raft_core_receive(struct RaftCore* core, uint64_t now_ms, const struct RaftMessage* message,
                                    const uint64_t* terms);
struct RaftUpdate raft_core_submit(struct RaftCore* core, uint64_t now_ms);
struct RaftUpdate raft_core_synced(struct RaftCore* core, uint64_t now_ms, uint64_t index);
struct RaftUpdate raft_core_compact(struct RaftCore* core, uint64_t now_ms, uint64_t term, uint64_t index);
struct RaftUpdate raft_core_transfer(struct RaftCore* core, uint64_t now_ms, uint8_t to);
// Once a heartbeat. A leader sends to every member, and the others look at their election timers.
struct RaftUpdate raft_core_tick(struct RaftCore* core, uint64_t now_ms);
// As if the election timer had run out. Not for a leader.
struct RaftUpdate raft_core_campaign(struct RaftCore* core, uint64_t now_ms);

struct RaftMessage raft_core_message(const struct RaftCore* core, uint32_t which);
struct RaftView raft_core_view(struct RaftCore* core);
// Zero unless it leads.
uint64_t raft_core_match(const struct RaftCore* core, uint8_t member);

#ifdef __cplusplus
}
#endif
