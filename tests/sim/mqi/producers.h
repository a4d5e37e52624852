#pragma once

#include <list>
#include <vector>

#include "sim/mqi/book.h"

namespace tenace::sim::mqi {

// The model of every way onto a queue: what a put, a publication or a request for retained publications must
// make, under each set of definitions that may be in force while it is under way.
class Producers {
 public:
  struct Put {
    Entry* entry = nullptr;
    Range range;
    int node = 0;
    Queue* queue = nullptr;  // Null for a publication.
    bool retain = false;
    Unit* unit = nullptr;  // The caller's, under syncpoint.

    Tick asked = 0;
    int64_t asked_ms = 0;
    bool own_unit = false;
    bool may_fail = false;
    bool must_fail = false;
    bool reviewed = false;  // Definitions have changed since it was asked.
    bool answered = false;
    // Of a delayed one. Its messages are foreseen only from the moment when it may be due.
    bool is_early = false;
    int32_t life_at_send = MQEI_UNLIMITED;  // The shortest that a cap may have left it.
    bool abandoned = false;
  };

  // The sending of retained publications to a subscription.
  struct Replay {
    Subscription* subscription = nullptr;
    Unit* unit = nullptr;
    Tick asked = 0;
    std::array<bool, kTopics.size()> possible{};
    std::array<bool, kTopics.size()> certain{};
    bool may_fail = false;
    bool abandoned = false;
  };

  Producers(World& world, Book& book) : world_(world), book_(book) {}

  Put& ask(Put put);
  void answer(Put& put, const Outcome& outcome);
  void abandon(Put& put);

  Replay& ask_retained(Subscription& subscription);
  // `count` is what MQSUBRQ said.
  void answer(Replay& replay, bool succeeded, std::optional<int32_t> count);
  // Nobody will say whether, or when, it was done.
  void abandon(Replay& replay);

  // CLEAR TOPICSTR. With `done` unknown, the queue manager was lost first.
  void begin_clear(int node, int topic);
  void end_clear(std::optional<bool> done);

  // How many topics may have a retained publication.
  size_t topics_retained(int node) const;

  // A definition, a subscription or the room on a disk may change from now on.
  void review();
  // The clock may have moved.
  void notice_time();
  // Whether a delayed message may still wait.
  bool has_delays() const;
  // Nothing is under way. `none_waits` is whether the queue manager's delay queue is empty.
  void release_delays(int node, bool none_waits);
  void at_rest(bool channels_empty);
  void node_lost(int node);

 private:
  struct Retained {
    Entry* entry;
    int node;
    Tick asked;
    bool maybe_gone = false;
  };
  struct Clearing {
    int node;
    int topic;
    Tick asked;
  };

  void foresee(Put& put);
  void foresee_refusal(Put& put);
  void foresee_failed_publication(Put& put);
  void foresee_original(Put& put);
  void foresee_stream_copy(Put& put);
  void foresee_reports(Put& put);
  void foresee_publications(Put& put);
  // The put's copies of this kind. If it has none and `make` is set, one is made.
  std::vector<Copy*> expect(Put& put, Role role, int subscription, Queue& queue, bool make = true);
  void limit_life(const Put& put, Copy& copy, int32_t expiry);
  bool has_nowhere_to_go(const Copy& copy);
  void retain(const Put& put);
  void forget_replaced();
  void offer(Replay& replay, const Retained& retained, bool certain);
  void doubt_topic(int node, int topic);
  void land(Entry& entry, Tick put);

  World& world_;
  Book& book_;
  std::list<Put> puts_;  // Those whose messages may yet arrive.
  std::list<Replay> replays_;
  std::vector<Retained> retained_;  // Each may be its topic's retained publication, now or later.
  std::optional<Clearing> clearing_;
  int64_t next_due_ms_ = INT64_MAX;  // Of the puts that are early.
};

}  // namespace tenace::sim::mqi
