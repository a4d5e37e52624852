#pragma once

#include <array>
#include <list>
#include <map>
#include <memory>
#include <optional>

#include "engine/common/limits.h"
#include "engine/queue/expiry_index.h"
#include "engine/queue/group_index.h"
#include "engine/queue/id_index.h"

namespace tenace::core {

class MessageList;

// A position in one priority of a list: just behind a message, or with none at the front. When that message
// leaves, the bookmark falls back to the one before. It must not outlive the list.
class Bookmark {
 public:
  Bookmark() = default;
  Bookmark(const Bookmark&) = delete;
  Bookmark& operator=(const Bookmark&) = delete;
  ~Bookmark() { clear(); }

  Slot behind() const { return list_ == nullptr ? kNoSlot : place_->first; }
  void set(MessageList& list, Slot slot);
  void clear();

 private:
  MessageList* list_ = nullptr;
  std::multimap<Slot, Bookmark*>::iterator place_;
};

// Where a search resumes. All that it has passed was rejected. If the reason can end, the search calls
// MessageList::note_skipped(), and gets the message back here when it has. So no message is looked at twice
// for nothing.
class ScanPosition {
 public:
  explicit ScanPosition(MessageList& list) : list_(list) {}
  ScanPosition(const ScanPosition&) = delete;
  ScanPosition& operator=(const ScanPosition&) = delete;
  ~ScanPosition();

  Slot passed(int priority) const { return passed_[priority].behind(); }
  void pass(int priority, Slot slot);

  // Asks for another look at the message, if it has been passed.
  void offer(Slot slot);
  // The first of those that is still queued. It stays until it is dropped.
  Slot first_offered(int priority);
  void drop_offered(int priority);

 private:
  MessageList& list_;
  std::array<Bookmark, kMaxPriority + 1> passed_;
  std::map<std::pair<int, MessageNumber>, Slot> offered_;
  std::optional<std::list<ScanPosition*>::iterator> registration_;
};

// One queue's messages in delivery order, which is by priority and then by arrival, and their indexes. A
// message keeps its position while a unit of work hides it, so a backout restores the order by itself.
class MessageList {
 public:
  struct Counts {
    uint64_t all = 0;
    uint64_t available = 0;
    uint64_t uncommitted = 0;
    std::array<uint64_t, 2> depth{};  // By persistence: everything that is not taken.
    uint64_t non_persistent_taken = 0;
  };

  MessageList(SlotArrays& arrays, const Store& store, Budget& budget)
      : arrays_(arrays), store_(store), budget_(budget), expiring_(arrays) {}

  // Its number must be above that of every message here.
  void append(Slot slot, const Summary& summary);
  void erase(Slot slot);
  void unstage(Slot slot);
  void set_taken(Slot slot, bool taken);
  void set_locked(Slot slot, bool locked);

  const Counts& counts() const { return counts_; }
  uint64_t depth() const { return counts_.depth[0] + counts_.depth[1]; }
  uint64_t count_from_priority(int priority) const;

  Slot first(int priority) const { return levels_[priority].first; }
  Slot next(Slot slot) const { return arrays_.entries[slot].links.next; }
  Slot after(int priority, Slot behind) const { return behind == kNoSlot ? first(priority) : next(behind); }

  // In delivery order. `visit` must not add or erase.
  template <typename Visitor>
  void for_each(Visitor visit) const {
    for (int priority = kMaxPriority; priority >= 0; --priority) {
      for (Slot slot = first(priority); slot != kNoSlot; slot = next(slot)) visit(slot);
    }
  }

  // Shared by all gets that take any available message.
  ScanPosition& front();
  void note_skipped(Slot slot) { arrays_.entries[slot].skipped = true; }
  // The reason for which the message was skipped may have ended. The list knows that of availability and
  // groups.
  void reconsider(Slot slot);

  // Each index is built when a get first asks for it, so a queue that is read in order pays nothing. Null if
  // the budget was exhausted first: ask again. It lasts until the next append().
  const IdIndex* index(IdKind kind);

  // Requires that the message is grouped.
  GroupIndex& groups() { return *groups_; }
  bool has_groups() const { return groups_ != nullptr; }
  GroupPlace place(Slot slot) const {
    return arrays_.entries[slot].grouped ? groups_->place(slot) : GroupPlace{};
  }

  const ExpiryIndex& expiring() const { return expiring_; }

 private:
  friend class Bookmark;
  friend class ScanPosition;

  struct Level {
    Slot first = kNoSlot;
    Slot last = kNoSlot;
    uint64_t size = 0;
  };
  struct GrowingIndex {
    IdIndex index;
    bool complete = false;
    std::array<Bookmark, kMaxPriority + 1> built_through;
  };

  template <typename Change>
  void update(Slot slot, Change change);
  void count(const Entry& entry, int step);
  void on_available(Slot slot);
  void on_hidden(Slot slot);
  bool build(GrowingIndex& growing);
  void move_bookmarks(Slot from, Slot to);

  SlotArrays& arrays_;
  const Store& store_;
  Budget& budget_;
  std::array<Level, kMaxPriority + 1> levels_;
  Counts counts_;
  std::multimap<Slot, Bookmark*> bookmarks_;
  std::list<ScanPosition*> scans_;  // Those that have passed something.
  ExpiryIndex expiring_;
  std::unique_ptr<GroupIndex> groups_;
  std::array<std::unique_ptr<GrowingIndex>, 3> indexes_;
  std::unique_ptr<ScanPosition> front_;
};

}  // namespace tenace::core
