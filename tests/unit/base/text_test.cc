#include "base/text.h"

#include <gtest/gtest.h>

#include "base/byte_io.h"

namespace tenace {
namespace {

TEST(Text, PrintableKeepsAccentsAndEscapesWhatCouldForgeALine) {
  EXPECT_EQ(printable("café €"), "café €");
  EXPECT_EQ(printable("a\nb\x1b[0m"), "a\\x0Ab\\x1B[0m");
  EXPECT_EQ(printable("\xC2\x9B|\xE9|\xED\xA0\x80|\xC0\xAF"), "\\xC2\\x9B|\\xE9|\\xED\\xA0\\x80|\\xC0\\xAF");
  for (const std::string turn : {"e280a8", "e280ae", "e281a6", "e281a9"})
    EXPECT_TRUE(printable(*from_hex(turn)).starts_with("\\xE2")) << turn;
  EXPECT_EQ(printable("‧‰⁰"), "‧‰⁰");
}

TEST(Text, AFieldEndsAtItsFirstNulAndLosesTrailingBlanks) {
  EXPECT_EQ(unpadded(std::string_view(" A B  \0junk", 11)), " A B");
  EXPECT_EQ(unpadded("   "), "");
}

TEST(Text, NumbersAndHexAreWholeOrRefused) {
  EXPECT_EQ(parse_integer("-12"), -12);
  for (const char* bad : {"", "1x", " 1", "99999999999999999999"}) EXPECT_FALSE(parse_integer(bad)) << bad;
  EXPECT_EQ(from_hex("fF00"), std::string("\xFF\0", 2));
  for (const char* bad : {"f", "0g", "-1"}) EXPECT_FALSE(from_hex(bad)) << bad;
}

TEST(ByteIo, BothOrdersRoundTripAndAShortReadSticks) {
  for (const ByteOrder order : {ByteOrder::kBig, ByteOrder::kLittle}) {
    std::string bytes;
    ByteWriter out(bytes, order);
    out.u16(0x0102);
    out.i64(-5);
    out.counted("text");
    EXPECT_EQ(bytes[0], order == ByteOrder::kBig ? 1 : 2);
    ByteReader in(bytes, order);
    EXPECT_EQ(in.u16(), 0x0102);
    EXPECT_EQ(in.i64(), -5);
    EXPECT_EQ(in.counted(), "text");
    EXPECT_TRUE(in.ok());
    EXPECT_EQ(in.u32(), 0);
    EXPECT_FALSE(in.ok());
  }
}

}  // namespace
}  // namespace tenace
