#include "message/selector/selector.h"

#include <random>
#include <span>

#include <gtest/gtest.h>

#include "message/properties.h"
#include "message/selector/pattern.h"

namespace tenace {
namespace {

Message selectable_message() {
  MQMD md = default_descriptor();
  md.Priority = 4;
  md.CorrelId[0] = 0xAB;
  const Content content = add_properties({format_of(md), SharedBytes("data")},
                                         {{"colour", MQTYPE_STRING, "it's 100%_é"},
                                          {"n", MQTYPE_INT32, std::string(bytes_of(int32_t{7}))},
                                          {"price", MQTYPE_FLOAT64, std::string(bytes_of(2.5))},
                                          {"urgent", MQTYPE_BOOLEAN, std::string(bytes_of(int32_t{1}))}});
  set_format(md, content.format);
  return {md, {Persistence::kPersistent}, content.data, ""};
}

void expect_selection(const std::string& text, bool expected) {
  const Result<MessageSelector> selector = compile_selector(text);
  ASSERT_TRUE(selector.ok()) << text << ": " << selector.error().text;
  EXPECT_EQ((*selector)(selectable_message()), expected) << text;
}

TEST(Selector, Selects) {
  for (const char* text : {"n = 7",
                           "usr.n = 7.0",
                           "n <> 8 and n >= 7 AND n <= 7",
                           "n + 2 * 3 = 13",
                           "-n / 2 = -3",
                           "n = 0x7 AND n = 07",
                           "price BETWEEN 2 AND 2.5e0",
                           "n NOT BETWEEN 8 AND 9",
                           "urgent",
                           "urgent = TRUE",
                           "missing IS NULL",
                           "n IS NOT NULL",
                           "missing = 1 OR urgent",
                           "NOT (missing = 1 AND FALSE)",
                           "colour = 'it''s 100%_é'",
                           "colour LIKE 'it%0__\xC3\xA9'",
                           "colour LIKE '%!%!__' ESCAPE '!'",
                           "colour NOT IN ('a', 'b')",
                           "JMSPriority = 4",
                           "JMSDeliveryMode = 'PERSISTENT'",
                           "Root.MQMD.Persistence = 1",
                           "JMSCorrelationID LIKE 'ID:ab00%'",
                           "Root.MQMD.CorrelId <> 0x\"00\"",
                           "-9223372036854775808 / -1 < 0",
                           "n = 7f AND n = 7D AND n = 7L AND n = 7. AND n = .7e1",
                           "1.1f <> 1.1",
                           "0.0 / 0 <> 0.0 / 0",
                           "colour LIKE '%é%é__' ESCAPE 'é'",
                           "colour LIKE '%s_1%'",
                           "JMS_IBM_Format = '        '",
                           "JMS_IBM_MQMD_Priority = 4",
                           "TRUE OR (FALSE AND FALSE)"}) {
    expect_selection(text, true);
  }
}

TEST(Selector, UnknownAndUnlikeValuesDoNotSelect) {
  for (const char* text : {"missing = 1", "NOT (missing = 1)", "missing <> 1", "missing NOT IN ('a')",
                           "n = '7'", "n <> '7'", "n / 0 = 0", "N = 7", "colour LIKE 'it'", "colour > colour",
                           "n", "n NOT IN ('a')", "n NOT LIKE 'a'", "colour NOT BETWEEN 1 AND 2",
                           "NOT missing", "missing NOT LIKE 'a'", "missing + 2 < 10", "JMSXGroupSeq = 1"}) {
    expect_selection(text, false);
  }
}

TEST(Selector, BadSyntaxAndInputPastTheLimitsGive2459) {
  std::string negations;
  for (int i = 0; i < 100; ++i) negations += "NOT ";
  for (const std::string& text :
       std::vector<std::string>{"n =",
                                "n == 7",
                                "(n = 7",
                                "n = 'open",
                                "7",
                                "n + 1",
                                "n NOT 7",
                                "n IN (1)",
                                "'a' + 1 = 2",
                                "n = 7 8",
                                "n = 09",
                                "colour > 'foo'",
                                "TRUE = 0",
                                "'a' <> 1",
                                "n >= TRUE",
                                "NULL = 0",
                                "7 LIKE 'a'",
                                "n + 1 IN ('a')",
                                "n BETWEEN 'a' AND 'b'",
                                "n = 9223372036854775808",
                                "n = 1e99f",
                                "n LIKE 7",
                                "n LIKE '%" + std::string(300, '_') + "%'",
                                "n LIKE 'a' ESCAPE ''",
                                std::string(100, '(') + "urgent" + std::string(100, ')'),
                                negations + "urgent",
                                "n = '" + std::string(20'000, 'x') + "'"}) {
    EXPECT_EQ(compile_selector(text).reason(), MQRC_SELECTOR_SYNTAX_ERROR) << text.substr(0, 40);
  }
  EXPECT_FALSE(*compile_selector("  "));
}

using Characters = std::span<const std::string>;

bool is_like_by_definition(Characters text, Characters pattern) {
  if (pattern.empty()) return text.empty();
  if (pattern[0] == "%") {
    return is_like_by_definition(text, pattern.subspan(1)) ||
           (!text.empty() && is_like_by_definition(text.subspan(1), pattern));
  }
  return !text.empty() && (pattern[0] == "_" || pattern[0] == text[0]) &&
         is_like_by_definition(text.subspan(1), pattern.subspan(1));
}

TEST(Selector, LikeAgreesWithItsDefinition) {
  const std::string alphabet[] = {"a", "b", "€", "%", "_"};
  std::mt19937 random(1);
  const auto draw = [&](size_t kinds, std::string& joined) {
    std::vector<std::string> characters(random() % 8);
    for (std::string& character : characters) joined += character = alphabet[random() % kinds];
    return characters;
  };
  for (int round = 0; round < 20'000; ++round) {
    std::string text, pattern;
    const auto text_characters = draw(3, text);
    const auto pattern_characters = draw(5, pattern);
    ASSERT_EQ(selection::Pattern(pattern, "").matches(text),
              is_like_by_definition(text_characters, pattern_characters))
        << text << " LIKE " << pattern;
  }
}

}  // namespace
}  // namespace tenace
