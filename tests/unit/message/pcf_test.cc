#include "message/pcf.h"

#include <gtest/gtest.h>

namespace tenace {
namespace {

PcfMessage pcf_of_every_structure() {
  return {.version = MQCFH_VERSION_3,
          .command = MQCMD_INQUIRE_Q,
          .parameters = {PcfParameter::integer(1, -5),
                         PcfParameter::text(2001, "é", 5),
                         {MQCFT_GROUP, 8001, {2}},
                         {MQCFT_INTEGER64, 701, {int64_t{1} << 40}},
                         {MQCFT_INTEGER64_LIST, 702, {-1, 2}},
                         {MQCFT_INTEGER_LIST, 2, {}},
                         {MQCFT_STRING_LIST, 2002, {}, {"abc", "de "}},
                         {MQCFT_BYTE_STRING, 7001, {}, {std::string("\0\xFF", 2)}},
                         {MQCFT_INTEGER_FILTER, 3, {7}, {}, MQCFOP_LESS},
                         {MQCFT_STRING_FILTER, 2003, {}, {"a*"}, MQCFOP_LIKE},
                         {MQCFT_BYTE_STRING_FILTER, 7002, {}, {"x"}, MQCFOP_EQUAL}}};
}

TEST(Pcf, DecodesWhatItEncodes) {
  PcfMessage decoded;
  ASSERT_TRUE(decode_pcf(encode_pcf(pcf_of_every_structure()), {}, decoded).ok());
  EXPECT_TRUE(decoded == pcf_of_every_structure());
}

TEST(Pcf, HasTheLengthsOfTheHeaderFiles) {
  const auto length = [](PcfParameter parameter) {
    return encode_pcf({.parameters = {std::move(parameter)}}).size() - MQCFH_STRUC_LENGTH;
  };
  EXPECT_EQ(length(PcfParameter::integer(1, 1)), MQCFIN_STRUC_LENGTH);
  EXPECT_EQ(length(PcfParameter::text(1, "12345")), MQCFST_STRUC_LENGTH_FIXED + 8);
  EXPECT_EQ(length({MQCFT_INTEGER64, 1, {1}}), MQCFIN64_STRUC_LENGTH);
  EXPECT_EQ(length({MQCFT_STRING_LIST, 1}), MQCFSL_STRUC_LENGTH_FIXED);
  EXPECT_EQ(length({MQCFT_STRING_FILTER, 1, {}, {""}}), MQCFSF_STRUC_LENGTH_FIXED);
}

TEST(Pcf, AListOfEmptyStringsCanBeReadBack) {
  PcfMessage decoded;
  ASSERT_TRUE(
      decode_pcf(encode_pcf({.parameters = {{MQCFT_STRING_LIST, 1, {}, {"", "", ""}}}}), {}, decoded).ok());
  EXPECT_EQ(decoded.parameters.at(0).strings, std::vector<std::string>(3, " "));
}

TEST(Pcf, RefusesEveryTruncation) {
  const std::string bytes = encode_pcf(pcf_of_every_structure());
  for (size_t size = 0; size < bytes.size(); ++size) {
    PcfMessage decoded;
    EXPECT_FALSE(decode_pcf(bytes.substr(0, size), {}, decoded).ok()) << size;
  }
}

}  // namespace
}  // namespace tenace
