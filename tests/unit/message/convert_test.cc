#include "message/convert.h"

#include <cmqcfc.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "message/code_page.h"
#include "message/dead_letter.h"
#include "message/transmission.h"

namespace tenace {
namespace {

constexpr Charset kMainframe{500, 785};

TEST(Convert, TextBetweenCodePages) {
  EXPECT_EQ(*convert_text("\xC1\x51", {37}, {}), "Aé");
  EXPECT_EQ(*convert_text("€", {}, {1140}), "\x9F");
  EXPECT_EQ(*convert_text("a€b", {}, {819}), "a\032b");
  EXPECT_EQ(to_hex(*convert_text("é", {}, {1200, 273})), "00E9");
  EXPECT_EQ(to_hex(*convert_text("é", {}, {1200, 546})), "E900");
  EXPECT_EQ(convert_text("a", {4242}, {}).reason(), MQRC_SOURCE_CCSID_ERROR);
  EXPECT_EQ(convert_text("a", {}, {4242}).reason(), MQRC_TARGET_CCSID_ERROR);
}

TEST(Convert, APageIsTakenForEbcdicIfItsLetterAIsC1) {
  for (int32_t ccsid = 1; ccsid < 6000; ++ccsid) {
    const std::unique_ptr<CodePage> page = open_icu_page(ccsid);
    const std::string letter = page ? page->encode(u"A") : "";
    if (letter.size() != 1) continue;
    EXPECT_EQ(is_ebcdic(ccsid), letter == "\xC1") << ccsid;
  }
}

TEST(Convert, BothLibrariesSubstituteAndNoticeACutCharacter) {
  for (const auto open : {open_icu_page, open_iconv_page}) {
    EXPECT_EQ(open(819)->encode(u"a\U0001F4B6€b"), "a\032\032b");
    EXPECT_EQ(to_hex(open(939)->encode(u"A日")), "C10E45620F");
    EXPECT_TRUE(open(1208)->decode("a\xFFz").text == u"a\uFFFDz");
    EXPECT_FALSE(open(1208)->decode("a\xFFz").is_cut);
    EXPECT_TRUE(open(1208)->decode("a\xE2\x82").is_cut);
    EXPECT_EQ(open(1208)->encode(open(37)->decode(std::string(50'000, '\x51')).text).size(), 100'000);
  }
}

TEST(Convert, AChainOfHeadersGoesToEbcdicAndBack) {
  DeadLetter letter{MQRC_Q_FULL, "PAY", "QM2"};
  const Content inner =
      add_properties({{"MQSTR", MQENC_NATIVE, 1208}, SharedBytes("café")}, {{"a", MQTYPE_STRING, "é"}});
  set_format(letter.md, inner.format);
  letter.body = inner.data;
  const WrappedDeadLetter wrapped = wrap_dead_letter(letter, 0);
  const Result<Content> there = convert_content({format_of(wrapped.md), wrapped.body}, kMainframe);
  ASSERT_TRUE(there.ok());
  EXPECT_EQ(to_hex(there->data.view().substr(0, 12)), "C4D3C8400000000100000805");
  EXPECT_EQ(read_properties(*there)->at(0).value, "é");
  EXPECT_EQ(convert_content(*there, {})->data.view(), wrapped.body.view());
}

TEST(Convert, PcfChangesByteOrderAndStringLengths) {
  std::string pcf;
  ByteWriter out(pcf, ByteOrder::kBig);
  for (const int32_t word : {MQCFT_COMMAND, 36, 1, MQCMD_INQUIRE_Q, 1, 1, 0, 0, 2, MQCFT_INTEGER, 16,
                             MQIA_Q_TYPE, 1, MQCFT_STRING, 24, MQCA_Q_DESC, 0, 4}) {
    out.i32(word);
  }
  out.bytes("caf\xE9");
  const Result<Content> converted = convert_content({{"MQADMIN", 273, 819}, SharedBytes(pcf)}, {});
  ASSERT_TRUE(converted.ok());
  ByteReader in(converted->data.view().substr(36));
  for (const int32_t word : {MQCFT_INTEGER, 16, MQIA_Q_TYPE, 1, MQCFT_STRING, 28, MQCA_Q_DESC, 0, 5}) {
    EXPECT_EQ(in.i32(), word);
  }
  EXPECT_EQ(in.bytes(5), "café");
  EXPECT_EQ(convert_content({{"MQADMIN", 273, 819}, SharedBytes(pcf.substr(0, 70))}, {}).reason(),
            MQRC_FORMAT_ERROR);
}

TEST(Convert, DataWithNoFormatFailsOnlyIfItWouldChange) {
  EXPECT_TRUE(convert_content({{"", MQENC_NATIVE, 1208}, SharedBytes("raw")}, {}).ok());
  EXPECT_EQ(convert_content({{"", MQENC_NATIVE, 819}, SharedBytes("raw")}, {}).reason(), MQRC_FORMAT_ERROR);
}

TEST(Transmission, GroupFieldsTravelInAnExtensionInEitherByteOrder) {
  Transmission sent{"PAY", "QM2", default_descriptor(), SharedBytes("data")};
  EXPECT_EQ(encode_transmission(sent).size(), 428 + 4);
  sent.md.MsgSeqNumber = 3;
  for (const ByteOrder order : {ByteOrder::kBig, ByteOrder::kLittle}) {
    const Result<Transmission> received = decode_transmission(SharedBytes(encode_transmission(sent, order)));
    ASSERT_TRUE(received.ok());
    EXPECT_EQ(bytes_of(received->md), bytes_of(sent.md));
    EXPECT_EQ(received->body.view(), "data");
  }
}

}  // namespace
}  // namespace tenace
