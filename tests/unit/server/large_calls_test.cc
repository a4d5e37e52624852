#include "server/door/large_calls.h"

#include <map>
#include <utility>

#include <gtest/gtest.h>

namespace tenace {
namespace {

// For a single alarm.
struct HandRungAlarms final : Alarms {
  struct Bell final : Alarm {
    explicit Bell(std::function<void()>& task) : due(task) {}
    void start(int64_t, std::function<void()> task) override { due = std::move(task); }
    void cancel() override { due = nullptr; }
    std::function<void()>& due;
  };
  std::unique_ptr<Alarm> make_alarm() override { return std::make_unique<Bell>(due); }
  void ring() { std::exchange(due, nullptr)(); }
  std::function<void()> due;
};

TEST(LargeCalls, StartInOrderAsTurnsEndAndMayOutliveIt) {
  HandRungAlarms alarms;
  std::map<int, LargeCalls::Turn> turns;
  std::string started;
  LargeCalls calls(alarms);
  const auto await = [&](int number, bool has_left = false) {
    calls.await_turn([&, number, has_left](LargeCalls::Turn turn) {
      started += std::to_string(number);
      if (!has_left) turns[number] = std::move(turn);
    });
  };
  for (const int number : {1, 2, 3, 4}) await(number, number == 3);
  EXPECT_EQ(started, "12");
  turns.erase(2);
  await(5);
  EXPECT_EQ(started, "12") << "a newcomer takes no place before those who wait";
  alarms.ring();
  EXPECT_EQ(started, "1234");
}

}  // namespace
}  // namespace tenace
