#include "replica/raft_core.h"

#include <raft.h>
#include <stdlib.h>

// Versions of libraft's messages that have the fields for pre-votes.
enum { kMessageVersion = 2 };

struct RaftCore {
  struct raft raft;
  struct raft_update update;
  unsigned election_timeout_ms;
};

static void require(bool condition) {
  if (!condition) abort();
}

// libraft wants each member to have an address of its own, and only compares them.
static const char* address_of(unsigned member) {
  static const char kLetters[] = "abcdefghij";
  require(member < sizeof kLetters);
  return kLetters + member;
}

static struct raft_entry* entries_of(const uint64_t* terms, uint32_t count, void* batch) {
  struct raft_entry* entries = calloc(count + 1, sizeof *entries);
  require(entries != NULL);
  for (uint32_t i = 0; i < count; ++i) {
    entries[i] = (struct raft_entry){.term = terms[i], .type = RAFT_COMMAND, .batch = batch};
  }
  return entries;
}

static struct RaftUpdate step(struct RaftCore* core, uint64_t now_ms, struct raft_event event) {
  event.time = now_ms;
  const int error = raft_step(&core->raft, &event, &core->update);
  require(error != RAFT_NOMEM);
  const struct raft_update* update = &core->update;
  struct RaftUpdate result = {
      .refused = error != 0,
      .ballot_changed = (update->flags & (RAFT_UPDATE_CURRENT_TERM | RAFT_UPDATE_VOTED_FOR)) != 0,
      .messages = update->messages.n};
  if (update->flags & RAFT_UPDATE_ENTRIES) {
    result.first_new_index = update->entries.index;
    result.new_entries = update->entries.n;
    // It is ours from here on, whoever made it.
    raft_free(update->entries.batch[0].batch);
  }
  return result;
}

struct RaftCore* raft_core_start(const struct RaftStart* start, uint64_t now_ms) {
  struct RaftCore* core = calloc(1, sizeof *core);
  require(core != NULL && raft_init(&core->raft, NULL, NULL, start->self, address_of(start->self)) == 0);
  core->raft.tracer = NULL;  // Otherwise each step formats text that nobody reads.
  core->election_timeout_ms = start->election_timeout_ms;
  raft_seed(&core->raft, start->seed);
  raft_set_election_timeout(&core->raft, start->election_timeout_ms);
  raft_set_heartbeat_timeout(&core->raft, start->election_timeout_ms);
  raft_set_pre_vote(&core->raft, true);
  raft_set_max_inflight_entries(&core->raft, start->max_entries_in_flight);

  // libraft takes the configuration over, and leaves the entries to us.
  struct raft_snapshot_metadata base = {
      .index = start->base_index, .term = start->base_term, .configuration_index = 1};
  raft_configuration_init(&base.configuration);
  for (unsigned member = 1; member <= start->members; ++member) {
    require(raft_configuration_add(&base.configuration, member, address_of(member), RAFT_VOTER) == 0);
  }
  struct raft_entry* entries = entries_of(start->terms, start->count, NULL);
  const struct raft_event event = {
      .type = RAFT_START,
      .start = {start->term, start->voted_for, &base, start->base_index + 1, entries, start->count}};
  require(!step(core, now_ms, event).refused);
  free(entries);
  return core;
}

void raft_core_destroy(struct RaftCore* core) {
  raft_close(&core->raft, NULL);
  free(core);
}

struct RaftUpdate raft_core_receive(struct RaftCore* core, uint64_t now_ms, const struct RaftMessage* in,
                                    const uint64_t* terms) {
  struct raft_message message = {.server_id = in->peer, .server_address = address_of(in->peer)};
  struct raft_entry* entries = NULL;
  switch (in->type) {
    case kRaftAppend:
      // libraft frees the batch unless it asks for entries to be written.
      entries = entries_of(terms, in->count, in->count > 0 ? raft_malloc(1) : NULL);
      message.type = RAFT_APPEND_ENTRIES;
      message.append_entries = (struct raft_append_entries){0,          in->term, in->log_index, in->log_term,
                                                            in->commit, entries,  in->count};
      break;
    case kRaftAppendResult:
      message.type = RAFT_APPEND_ENTRIES_RESULT;
      message.append_entries_result =
          (struct raft_append_entries_result){kMessageVersion, in->term, in->rejected, in->log_index, 0, 0};
      break;
    case kRaftVote:
      message.type = RAFT_REQUEST_VOTE;
      message.request_vote = (struct raft_request_vote){
          kMessageVersion, in->term, in->peer, in->log_index, in->log_term, in->disrupts, in->pre_vote};
      break;
    case kRaftVoteResult:
      message.type = RAFT_REQUEST_VOTE_RESULT;
      message.request_vote_result =
          (struct raft_request_vote_result){kMessageVersion, in->term, in->granted, in->pre_vote, 0, 0};
      break;
    default:
      require(in->type == kRaftTimeoutNow);
      message.type = RAFT_TIMEOUT_NOW;
      message.timeout_now = (struct raft_timeout_now){0, in->term, in->log_index, in->log_term};
  }
  const struct RaftUpdate update =
      step(core, now_ms, (struct raft_event){.type = RAFT_RECEIVE, .receive = {&message}});
  free(entries);
  return update;
}

struct RaftUpdate raft_core_submit(struct RaftCore* core, uint64_t now_ms) {
  struct raft_entry entry = {
      .term = raft_current_term(&core->raft), .type = RAFT_COMMAND, .batch = raft_malloc(1)};
  const struct RaftUpdate update =
      step(core, now_ms, (struct raft_event){.type = RAFT_SUBMIT, .submit = {&entry, 1}});
  if (update.new_entries == 0) raft_free(entry.batch);
  return update;
}

struct RaftUpdate raft_core_synced(struct RaftCore* core, uint64_t now_ms, uint64_t index) {
  return step(core, now_ms,
              (struct raft_event){.type = RAFT_PERSISTED_ENTRIES, .persisted_entries = {index}});
}

struct RaftUpdate raft_core_compact(struct RaftCore* core, uint64_t now_ms, uint64_t term, uint64_t index) {
  const struct raft_snapshot_metadata base = {.index = index, .term = term, .configuration_index = 1};
  return step(core, now_ms, (struct raft_event){.type = RAFT_SNAPSHOT, .snapshot = {base, 0}});
}

struct RaftUpdate raft_core_transfer(struct RaftCore* core, uint64_t now_ms, uint8_t to) {
  return step(core, now_ms, (struct raft_event){.type = RAFT_TRANSFER, .transfer = {to}});
}

// At each time-out libraft stops pipelining to every member that has not answered since the last one. So each
// must be asked every time, and not only when its own heartbeat is due.
struct RaftUpdate raft_core_tick(struct RaftCore* core, uint64_t now_ms) {
  raft_set_heartbeat_timeout(&core->raft, 0);
  const struct RaftUpdate update = step(core, now_ms, (struct raft_event){.type = RAFT_TIMEOUT});
  raft_set_heartbeat_timeout(&core->raft, core->election_timeout_ms);
  return update;
}

struct RaftUpdate raft_core_campaign(struct RaftCore* core, uint64_t now_ms) {
  core->raft.election_timer_start = 0;
  raft_set_election_timeout(&core->raft, 1);
  const struct RaftUpdate update = step(core, now_ms, (struct raft_event){.type = RAFT_TIMEOUT});
  raft_set_election_timeout(&core->raft, core->election_timeout_ms);
  return update;
}

struct RaftMessage raft_core_message(const struct RaftCore* core, uint32_t which) {
  const struct raft_message* in = &core->update.messages.batch[which];
  struct RaftMessage out = {.peer = (uint8_t)in->server_id};
  switch (in->type) {
    case RAFT_APPEND_ENTRIES:
      out.type = kRaftAppend;
      out.term = in->append_entries.term;
      out.log_term = in->append_entries.prev_log_term;
      out.log_index = in->append_entries.prev_log_index;
      out.commit = in->append_entries.leader_commit;
      out.count = in->append_entries.n_entries;
      break;
    case RAFT_APPEND_ENTRIES_RESULT:
      out.type = kRaftAppendResult;
      out.term = in->append_entries_result.term;
      out.rejected = in->append_entries_result.rejected;
      // In some rejections libraft leaves it uninitialised. The caller fills it in for all of them.
      if (out.rejected == 0) out.log_index = in->append_entries_result.last_log_index;
      break;
    case RAFT_REQUEST_VOTE:
      out.type = kRaftVote;
      out.term = in->request_vote.term;
      out.log_term = in->request_vote.last_log_term;
      out.log_index = in->request_vote.last_log_index;
      out.pre_vote = in->request_vote.pre_vote;
      out.disrupts = in->request_vote.disrupt_leader;
      break;
    case RAFT_REQUEST_VOTE_RESULT:
      out.type = kRaftVoteResult;
      out.term = in->request_vote_result.term;
      out.pre_vote = in->request_vote_result.pre_vote;
      out.granted = in->request_vote_result.vote_granted;
      break;
    case RAFT_INSTALL_SNAPSHOT:
      out.type = kRaftNeedsSnapshot;
      out.term = in->install_snapshot.term;
      out.log_term = in->install_snapshot.last_term;
      out.log_index = in->install_snapshot.last_index;
      break;
    case RAFT_TIMEOUT_NOW:
      out.type = kRaftTimeoutNow;
      out.term = in->timeout_now.term;
      out.log_term = in->timeout_now.last_log_term;
      out.log_index = in->timeout_now.last_log_index;
      break;
  }
  return out;
}

struct RaftView raft_core_view(struct RaftCore* core) {
  struct raft* raft = &core->raft;
  const enum raft_state state = raft_state(raft);
  raft_id leader = 0;
  const char* address = NULL;
  raft_leader(raft, &leader, &address);
  return (struct RaftView){.term = raft_current_term(raft),
                           .commit = raft_commit_index(raft),
                           .stored = raft->last_stored,
                           .voted_for = (uint8_t)raft_voted_for(raft),
                           .leader = (uint8_t)(state == RAFT_LEADER ? raft->id : leader),
                           .leading = state == RAFT_LEADER,
                           .candidate = state == RAFT_CANDIDATE,
                           .pre_voting = state == RAFT_CANDIDATE && raft->candidate_state.in_pre_vote,
                           .transferring = raft_transferee(raft) != 0};
}

uint64_t raft_core_match(const struct RaftCore* core, uint8_t member) {
  raft_index index = 0;
  return raft_match_index(&core->raft, member, &index) == 0 ? index : 0;
}
