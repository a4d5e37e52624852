#pragma once

#include "message/parts.h"
#include "message/property.h"

// Message properties travel, and lie on a queue, as folders of an MQRFH2 in front of the application's data.

namespace tenace {

// The properties in every MQRFH2 of the header chain. Fails with 2334 or 2421.
Result<Properties> read_properties(const Content& content);

struct SplitContent {
  Properties properties;
  Content rest;  // It keeps its other headers, and an MQRFH2 with the folders that are not properties.
};

// Takes the properties out of the body. Fails with 2334 or 2421.
Result<SplitContent> split_properties(const Content& content);

// With no properties nothing changes.
Content add_properties(const Content& content, const Properties& properties);

}  // namespace tenace
