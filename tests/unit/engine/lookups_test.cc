#include "engine/definitions/lookups.h"

#include <gtest/gtest.h>

#include "support/fakes.h"

namespace tenace::core {
namespace {

TEST(Lookups, ANameIsNeverMarkedAsAskedBeforeItsQuestionIsPending) {
  ManualClock clock;
  Counters counters;
  uint64_t steps = 0;
  Budget budget(steps);
  Timers timers(clock, budget);
  Completions completions(counters);
  ClusterDirectory directory;
  directory.set_own_name("ME");
  directory.put({.key = {ObjectType::kChannel, "TO.ME", "C", "ME"},
                 .object = Object(ObjectType::kChannel, MQCHT_CLUSRCVR, "TO.ME")});
  Lookups lookups(directory, completions, timers);
  std::vector<std::string> pending;
  lookups.set_asker([&](const std::string& name) { pending.push_back(name); });

  lookups.ask({"PAY", "PAY"});
  EXPECT_EQ(directory.inquiry("PAY"), Inquiry::kAsked);
  EXPECT_EQ(pending, std::vector<std::string>{"PAY"});
}

}  // namespace
}  // namespace tenace::core
