#include "base/json.h"

#include <gtest/gtest.h>

namespace tenace {
namespace {

TEST(Json, WritesWhatItReads) {
  const std::string text = R"({"b":[1,-2,0.5,true,null,{}],"a":"say \"€\"\n","c":[]})";
  const Result<Json> json = Json::parse(text);
  ASSERT_TRUE(json.ok());
  EXPECT_EQ(json->dump(), text);
  EXPECT_EQ(Json::parse(json->dump(2))->dump(), text);
  EXPECT_EQ((*json)["b"].items()[1].integer(), -2);
  EXPECT_TRUE((*json)["missing"]["deeper"].is_null());
}

TEST(Json, ReplacesInvalidUtf8) { EXPECT_EQ(Json("a\xFFz").dump(), "\"a\uFFFDz\""); }

TEST(Json, RefusesMalformedAndDeepText) {
  for (const std::string& text :
       {std::string(), std::string("{\"a\":}"), std::string("1 2"),
        std::string(kMaxJsonDepth + 1, '[') + std::string(kMaxJsonDepth + 1, ']')}) {
    EXPECT_FALSE(Json::parse(text).ok()) << text;
  }
}

}  // namespace
}  // namespace tenace
