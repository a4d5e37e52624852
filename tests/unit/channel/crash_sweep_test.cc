// Each persistent message arrives once and in order, whatever fails and whenever.
#include <cstdlib>

#include <gtest/gtest.h>

#include "pair.h"

namespace tenace::mca {
namespace {

enum class Mishap : uint8_t {
  kLinkReset,
  kLinkLostUnseenByReceiver,
  kLinkLostUnseen,
  kSenderKilled,
  kSenderPowerCut,
  kReceiverKilled,
  kReceiverPowerCut,
  kBothPowerCut,
};
constexpr int kMishapCount = 8;

void strike(Pair& pair, int number) {
  const auto mishap = static_cast<Mishap>(number);
  switch (mishap) {
    case Mishap::kLinkReset:
      return pair.simulation.network().cut(true, true);
    case Mishap::kLinkLostUnseenByReceiver:
      return pair.simulation.network().cut(true, false);
    case Mishap::kLinkLostUnseen:
      return pair.simulation.network().cut(false, false);
    case Mishap::kSenderKilled:
      return pair.a.crash(false);
    case Mishap::kReceiverKilled:
      return pair.b.crash(false);
    default:
      break;
  }
  pair.simulation.network().cut(false, false);
  if (mishap != Mishap::kReceiverPowerCut) pair.a.crash(true);
  if (mishap != Mishap::kSenderPowerCut) pair.b.crash(true);
}

// scripts/soak-channels sets this, to try every mishap at every step, and that many seeds.
int sweep_seeds() {
  const char* seeds = std::getenv("TENACE_CHANNEL_SEEDS");
  return seeds == nullptr ? 0 : std::atoi(seeds);
}

// Runs up to `steps` steps. False if the channel had nothing left to do before that.
bool run_steps(Pair& pair, int steps) {
  const auto finished = [&] {
    return pair.a.depth("B") == 0 && pair.a.engine().queue_status("B")->uncommitted == 0 &&
           !pair.a.engine().busy();
  };
  pair.simulation.run_until([&] { return steps-- == 0 || finished(); });
  return steps < 0;
}

void expect_once_and_in_order(Pair& pair, const std::vector<std::string>& bodies) {
  ASSERT_TRUE(pair.settles()) << testing::PrintToString(pair.a.logger().lines());
  pair.b.crash(true);
  std::vector<std::string> persistent;
  std::vector<std::string> others;
  for (const Message& message : pair.b.drain("IN")) {
    (message.persistence().persistent() ? persistent : others).emplace_back(message.body().view());
  }
  ASSERT_EQ(persistent, bodies);
  ASSERT_EQ(others, std::vector<std::string>());
  ASSERT_FALSE(pair.a.logged("AMQ9526") || pair.a.logged("AMQ9504") || pair.b.logged("AMQ9504"));
}

// Strikes at each step of `scenario` in turn, from disks that hold five messages and a started channel.
void sweep(const std::function<void(Pair&)>& scenario) {
  for (int seed = 1; seed <= std::max(1, sweep_seeds()); ++seed) {
    Pair origin(seed);
    origin.send(numbered(5));
    const auto sender_disk = origin.a.copy_disk();
    const auto receiver_disk = origin.b.copy_disk();
    int struck = 0;
    for (int step = 0, more = 1; more != 0; ++step) {
      for (int turn = 0; turn < (sweep_seeds() > 0 ? kMishapCount : 1) && more != 0; ++turn, ++struck) {
        SCOPED_TRACE(testing::Message()
                     << "seed " << seed << ", step " << step << ", mishap " << struck % kMishapCount);
        origin.simulation.restart(seed);
        origin.a.restore(*sender_disk);
        origin.b.restore(*receiver_disk);
        ASSERT_TRUE(origin.a.start(Pair::kChannel).ok());
        scenario(origin);
        more = run_steps(origin, step) ? 1 : 0;
        strike(origin, struck % kMishapCount);
        ASSERT_NO_FATAL_FAILURE(expect_once_and_in_order(origin, numbered(5)));
      }
    }
    ASSERT_GT(struck, 20);
    testing::Test::RecordProperty("mishaps_seed_" + std::to_string(seed), struck);
  }
}

TEST(ChannelSweep, EveryStepOfStartingAndOfTwoBatches) {
  sweep([](Pair&) {});
}

TEST(ChannelSweep, EveryStepOfSettlingABatchThatTheReceiverNeverCommitted) {
  sweep([](Pair& pair) {
    pair.simulation.run_until([&] { return pair.a.status(Pair::kChannel).in_doubt; });
    pair.simulation.network().cut(true, false);
  });
}

TEST(ChannelSweep, EveryStepOfSettlingABatchThatTheReceiverCommitted) {
  sweep([](Pair& pair) {
    pair.simulation.run_until([&] { return pair.b.status(Pair::kChannel).last_sequence != 0; });
    pair.simulation.network().cut(true, false);
  });
}

// Mixed persistence, both speeds, wrapping numbers, long messages, and a target that fills up.
TEST(ChannelSweep, RandomWorkloadsWithManyMishaps) {
  for (int seed = 1; seed <= std::max(4, sweep_seeds() * 50); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Pair pair(seed);
    Random& random = pair.simulation.random();
    pair.alter_both({{MQIACH_SEQUENCE_NUMBER_WRAP, 100},
                     {MQIACH_BATCH_SIZE, static_cast<int32_t>(1 + random.below(12))},
                     {MQIACH_NPM_SPEED, seed % 2 == 0 ? MQNPMS_FAST : MQNPMS_NORMAL}});
    pair.alter_sender({{MQIACH_BATCH_INTERVAL, random.one_in(3) ? 50 : 0}, {MQIACH_SHORT_RETRY, 1000}});
    pair.alter_receiver({{MQIACH_MR_COUNT, 1000}});
    pair.b.alter(ObjectType::kQueue, "IN", {{MQIA_MAX_Q_DEPTH, 7}});
    ASSERT_TRUE(pair.a.reset(Pair::kChannel, 90).ok());
    ASSERT_TRUE(pair.a.start(Pair::kChannel).ok());
    std::vector<std::string> sent;
    std::vector<std::string> got;
    const auto collect = [&] {
      for (const Message& message : pair.b.drain("IN")) {
        if (message.persistence().persistent()) got.emplace_back(message.body().view());
      }
    };
    for (int round = 0; round < 8; ++round) {
      std::vector<std::string> bodies = numbered(1 + static_cast<int>(random.below(8)), round * 10);
      if (random.one_in(8)) bodies[0].append(40'000, 'x');
      pair.send({"n"}, MQPER_NOT_PERSISTENT);
      pair.send(bodies);
      sent.insert(sent.end(), bodies.begin(), bodies.end());
      run_steps(pair, static_cast<int>(random.below(120)));
      strike(pair, static_cast<int>(random.below(kMishapCount)));
      if (random.one_in(2)) collect();
    }
    pair.b.alter(ObjectType::kQueue, "IN", {{MQIA_MAX_Q_DEPTH, 1000}});
    ASSERT_TRUE(pair.settles()) << testing::PrintToString(pair.a.logger().lines());
    collect();
    ASSERT_TRUE(got == sent) << got.size() << " of " << sent.size();
    ASSERT_FALSE(pair.a.logged("AMQ9504") || pair.b.logged("AMQ9504"));
  }
}

}  // namespace
}  // namespace tenace::mca
