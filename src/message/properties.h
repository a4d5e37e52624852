#pragma once

#include <string>
#include <vector>

#include "base/bytes.h"
#include "message/header_chain.h"
#include "message/property.h"

// Message properties travel, and lie on a queue, as folders of an MQRFH2 in front of the application's data.
namespace tenace {

// Message data with the three MQMD fields that describe it: see format_of() and set_format().
struct Content {
  DataFormat format;
  SharedBytes data;
};

// The properties in every MQRFH2 of the header chain. Fails with 2334 or 2421.
Result<Properties> read_properties(const Content& content);

struct SplitContent {
  Properties properties;
  Content rest;  // It still starts with an MQRFH2 if one had folders that are not properties.
};
// Takes the properties out of the MQRFH2 headers at the front. Fails with 2334 or 2421.
Result<SplitContent> split_properties(const Content& content);

// Adds folders to the MQRFH2 at the front, or puts a new one there. With no properties nothing changes.
Content add_properties(const Content& content, const Properties& properties);

// An MQRFH2 with these UTF-8 folders, in the byte order of `encoding`, for data in the format `next`.
std::string write_rfh2(const std::vector<std::string>& folders, const DataFormat& next, int32_t encoding);
// The folders, in UTF-8, of one whole MQRFH2. Fails with 2334.
Result<std::vector<std::string>> read_rfh2_folders(const DataFormat& format, std::string_view header);

}  // namespace tenace
