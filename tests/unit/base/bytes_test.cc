#include "base/bytes.h"

#include <gtest/gtest.h>

namespace tenace {
namespace {

TEST(SharedBytes, ASliceOfJoinedPartsOutlastsThePartsAndTheWhole) {
  const SharedBytes slice = SharedBytes::joined({std::string(40, 'a'), {}, "bc", "", "d"}).slice(39);
  EXPECT_EQ(slice.view(), "abcd");
  EXPECT_TRUE(SharedBytes::joined({"", {}}).empty());
}

}  // namespace
}  // namespace tenace
