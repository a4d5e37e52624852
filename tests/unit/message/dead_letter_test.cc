#include "message/dead_letter.h"

#include <gtest/gtest.h>

#include "base/text.h"

namespace tenace {
namespace {

DeadLetter sample_dead_letter() {
  DeadLetter letter{MQRC_Q_FULL, "PAY.IN", "QM2", "A.TO.B"};
  set_field(letter.md.Format, MQFMT_STRING);
  letter.md.Encoding = 273;
  letter.md.CodedCharSetId = 500;
  letter.md.Persistence = MQPER_PERSISTENT;
  letter.body = SharedBytes("order");
  return letter;
}

TEST(DeadLetter, WrappingAddsAHeaderThatUnwrappingTakesAway) {
  const DeadLetter letter = sample_dead_letter();
  const WrappedDeadLetter wrapped = wrap_dead_letter(letter, 86'400'120);
  EXPECT_EQ(wrapped.body.size(), 172U + 5U);
  EXPECT_EQ(field_text(wrapped.md.Format), "MQDEAD");
  EXPECT_EQ(wrapped.md.Persistence, MQPER_PERSISTENT);

  const auto unwrapped = unwrap_dead_letter(wrapped.md, wrapped.body);
  ASSERT_TRUE(unwrapped.ok());
  EXPECT_EQ(bytes_of(unwrapped->letter.md), bytes_of(letter.md));
  EXPECT_EQ(unwrapped->letter.body.view(), "order");
  EXPECT_EQ(unwrapped->letter.reason, MQRC_Q_FULL);
  EXPECT_EQ(unwrapped->letter.queue, "PAY.IN");
  EXPECT_EQ(unwrapped->letter.queue_manager, "QM2");
  EXPECT_EQ(unwrapped->date + unwrapped->time, "1970010200000012");
}

TEST(DeadLetter, AMissingOrShortHeaderIsRefused) {
  const DeadLetter letter = sample_dead_letter();
  const WrappedDeadLetter wrapped = wrap_dead_letter(letter, 0);
  EXPECT_EQ(unwrap_dead_letter(letter.md, wrapped.body).reason(), MQRC_DLH_ERROR);
  EXPECT_EQ(unwrap_dead_letter(wrapped.md, wrapped.body.slice(0, 171)).reason(), MQRC_DLH_ERROR);
}

}  // namespace
}  // namespace tenace
