#include "message/properties.h"

#include <gtest/gtest.h>

#include "message/folder.h"

namespace tenace {
namespace {

Content with_folders(const std::vector<std::string>& folders, int32_t encoding = MQENC_NATIVE) {
  return {{"MQHRF2", encoding, 1208},
          SharedBytes(write_rfh2(folders, {"MQSTR", 546, 819}, encoding) + "data")};
}

TEST(Properties, EveryTypeAndAwkwardTextRoundTrips) {
  const Properties properties = {{"text", MQTYPE_STRING, std::string(" <a&b> é\0 ", 11)},
                                 {"empty", MQTYPE_STRING, ""},
                                 {"nothing", MQTYPE_NULL, ""},
                                 {"yes", MQTYPE_BOOLEAN, std::string(bytes_of(int32_t{1}))},
                                 {"bytes", MQTYPE_BYTE_STRING, std::string("\0\xFF", 2),
                                  MQPD_SUPPORT_REQUIRED, MQPD_USER_CONTEXT, MQCOPY_ALL},
                                 {"tiny", MQTYPE_INT8, std::string(bytes_of(int8_t{-128}))},
                                 {"large", MQTYPE_INT64, std::string(bytes_of(INT64_MIN))},
                                 {"real", MQTYPE_FLOAT32, std::string(bytes_of(0.1F))},
                                 {"JMSType", MQTYPE_STRING, "order"},
                                 {"own.group.name", MQTYPE_FLOAT64, std::string(bytes_of(1e-300))}};
  const Content plain{{"MQSTR", 273, 500}, SharedBytes("data")};
  const Result<SplitContent> split = split_properties(add_properties(plain, properties));
  ASSERT_TRUE(split.ok());
  EXPECT_EQ(split->properties, properties);
  EXPECT_EQ(split->rest.data.view(), "data");
  EXPECT_EQ(split->rest.format.ccsid, 500);
}

TEST(Properties, AFolderThatIsNotPropertiesStaysInTheData) {
  const Result<SplitContent> split = split_properties(with_folders(
      {"<psc><Command>RegSub</Command></psc>", "<usr> <a dt=\"i4\">7</a> <b>&#x20AC;&lt;</b></usr>"}, 273));
  ASSERT_TRUE(split.ok());
  EXPECT_EQ(property_integer(*find_property(split->properties, "a")), 7);
  EXPECT_EQ(find_property(split->properties, "b")->value, "€<");
  EXPECT_EQ(split->rest.data.view(), with_folders({"<psc><Command>RegSub</Command></psc>"}, 273).data.view());
}

TEST(Properties, MalformedFoldersAndHeadersAreRefused) {
  std::string deep = "<usr>";
  for (size_t i = 0; i <= kMaxFolderDepth; ++i) deep += "<a>";
  for (const std::string& folder : {std::string("<usr><a>1</b></usr>"), std::string("<usr><a>1</a>"),
                                    std::string("<usr><a dt='i1'>300</a></usr>"), deep}) {
    EXPECT_EQ(read_properties(with_folders({folder})).reason(), MQRC_RFH_FORMAT_ERROR) << folder;
  }
  Content cut = with_folders({"<usr><a>1</a></usr>"});
  cut.data = cut.data.slice(0, 50);
  EXPECT_EQ(read_properties(cut).reason(), MQRC_RFH_ERROR);
}

TEST(Properties, NamesAreChecked) {
  for (const char* good : {"a", "_x.y1", "größe"}) EXPECT_TRUE(check_property_name(good).ok()) << good;
  for (const char* bad : {"", "1a", "a..b", "a.", "a b", "a<", "like"}) {
    EXPECT_EQ(check_property_name(bad).reason(), MQRC_PROPERTY_NAME_ERROR) << bad;
  }
}

}  // namespace
}  // namespace tenace
