#include <algorithm>
#include <cstring>

#include <gtest/gtest.h>

#include "rig.h"

namespace tenace {
namespace {

// A queue as a sorted list that is searched from the front: slow, and plainly right.
class OrderModel {
 public:
  explicit OrderModel(uint64_t seed) : random_(seed) {
    rig_.define_queue("Q");
    for (Actor& actor : actors_) reconnect(actor);
  }

  void step() {
    Actor& actor = actors_[random_.below(actors_.size())];
    const uint64_t choice = random_.below(100);
    if (choice < 45) return put(actor);
    if (choice < 72) return get(actor);
    if (choice < 86) return browse(actor);
    if (choice < 99) return end_work(actor, choice < 94);
    rig_.power_cut();
    std::erase_if(items_, [](const Item& item) { return !item.persistent || item.put_by != nullptr; });
    for (Item& item : items_) item.got_by = nullptr;
    for (Actor& each : actors_) reconnect(each);
  }

  void check_depth() {
    const QueueStatus status = *rig_.engine().queue_status("Q");
    ASSERT_EQ(status.persistent_depth + status.non_persistent_depth,
              std::ranges::count(items_, nullptr, &Item::got_by));
  }

 private:
  using Position = std::pair<int, int>;  // Minus the priority, and the number.
  struct Actor {
    ConnectionId connection;
    HandleId queue;
    Position cursor;
  };
  struct Item {
    Position position;
    uint8_t correlation;
    bool persistent;
    const Actor* put_by;
    const Actor* got_by = nullptr;
    int backouts = 0;
  };

  void reconnect(Actor& actor) {
    actor.connection = rig_.connect();
    actor.queue = rig_.open(actor.connection, "Q");
    actor.cursor = {-10, 0};
  }

  void put(const Actor& actor) {
    const Item item{{-static_cast<int>(random_.below(3)), ++last_number_},
                    static_cast<uint8_t>(random_.below(6)),
                    random_.one_in(2),
                    random_.one_in(2) ? &actor : nullptr};
    PutRequest request = plain_put(std::to_string(last_number_), item.put_by ? MQPMO_SYNCPOINT : 0);
    request.md.Persistence = item.persistent;
    request.md.Priority = -item.position.first;
    request.md.CorrelId[5] = item.correlation;
    ASSERT_EQ(rig_.put(actor.connection, actor.queue, request).outcome.reason, MQRC_NONE);
    items_.insert(std::ranges::upper_bound(items_, item.position, {}, &Item::position), item);
  }

  // Makes the call, and checks it against the first item after `from` that it may have.
  std::vector<Item>::iterator expect_first(const Actor& actor, int32_t options, Position from) {
    GetRequest request = get_with(options);
    const auto wanted = request.md.CorrelId[5] =
        static_cast<uint8_t>(random_.one_in(2) ? 0 : random_.below(6));
    const auto item = std::ranges::find_if(items_, [&](const Item& each) {
      const bool is_visible = each.put_by == nullptr || (each.put_by == &actor && options == MQGMO_SYNCPOINT);
      return is_visible && !each.got_by && each.position > from &&
             (wanted == 0 || wanted == each.correlation);
    });
    const GetReply reply = rig_.get(actor.connection, actor.queue, request);
    EXPECT_EQ(text_of(reply),
              std::to_string(item == items_.end() ? MQRC_NO_MSG_AVAILABLE : item->position.second));
    if (item != items_.end() && reply.message) {
      EXPECT_EQ(reply.message->md().BackoutCount, item->backouts);
    }
    return item;
  }

  void get(const Actor& actor) {
    const bool syncpoint = random_.one_in(2);
    const auto item = expect_first(actor, syncpoint ? MQGMO_SYNCPOINT : 0, {-10, 0});
    if (item == items_.end()) return;
    item->got_by = &actor;
    if (!syncpoint) items_.erase(item);
  }

  void browse(Actor& actor) {
    const bool restarts = random_.one_in(5);
    if (restarts) actor.cursor = {-10, 0};
    const auto item = expect_first(actor, restarts ? MQGMO_BROWSE_FIRST : MQGMO_BROWSE_NEXT, actor.cursor);
    if (item != items_.end()) actor.cursor = item->position;
  }

  void end_work(const Actor& actor, bool commits) {
    ASSERT_EQ((commits ? rig_.commit(actor.connection) : rig_.backout(actor.connection)).reason, MQRC_NONE);
    std::erase_if(items_, [&](const Item& item) { return (commits ? item.got_by : item.put_by) == &actor; });
    for (Item& item : items_) {
      if (item.put_by == &actor) item.put_by = nullptr;
      if (item.got_by != &actor) continue;
      item.got_by = nullptr;
      ++item.backouts;
    }
  }

  SeededRandom random_;
  Rig rig_;
  std::array<Actor, 3> actors_{};
  std::vector<Item> items_;
  int last_number_ = 0;
};

TEST(EngineOrder, GetsBrowsesAndUnitsOfWorkAgreeWithAPlainList) {
  for (uint64_t seed = 1; seed <= 3; ++seed) {
    OrderModel model(seed);
    for (int step = 0; step < 700; ++step) {
      model.step();
      model.check_depth();
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ", step " << step;
    }
  }
}

}  // namespace
}  // namespace tenace
