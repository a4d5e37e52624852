#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "message/property.h"

// The folders of an MQRFH2, in UTF-8: a small subset of XML, with elements, attributes and character
// references.
namespace tenace {

inline constexpr size_t kMaxFolderDepth = 64;
inline constexpr size_t kMaxPropertiesPerMessage = 10'000;

// Whether the folder holds properties, by its name or its content attribute. Any other is message data.
bool is_property_folder(std::string_view folder);

// Appends the folder's properties. Fails with 2421.
Status parse_folder(std::string_view folder, Properties& properties);

// One folder for each that the properties' paths name, in order of first use.
std::vector<std::string> write_folders(const Properties& properties);

}  // namespace tenace
