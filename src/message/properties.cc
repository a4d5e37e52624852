#include "message/properties.h"

#include <algorithm>

#include "message/folder.h"

namespace tenace {

Result<Properties> read_properties(const Content& content) {
  Properties properties;
  Content rest = content;
  for (;;) {
    const std::optional<ChainedHeader> header = first_header(rest.format, rest.data.view());
    if (rest.format.name == "MQHRF2") {
      TENACE_ASSIGN(const std::vector<std::string> folders,
                    read_rfh2_folders(rest.format, rest.data.view().substr(0, header ? header->length : 0)));
      for (const std::string& folder : folders) {
        if (is_property_folder(folder)) TENACE_TRY(parse_folder(folder, properties));
      }
    }
    if (!header) return properties;
    rest = {header->next, rest.data.slice(header->length)};
  }
}

Result<SplitContent> split_properties(const Content& content) {
  MessageParts parts(content);
  SplitContent split{{}, content};
  if (parts.property_folders().empty()) {
    // A header that is malformed was taken for data, and this names its fault.
    if (content.format.name == "MQHRF2") TENACE_TRY(read_properties(content));
    return split;
  }
  for (const std::string& folder : std::exchange(parts.property_folders(), {})) {
    TENACE_TRY(parse_folder(folder, split.properties));
  }
  split.rest = parts.lay_out().joined();
  return split;
}

Content add_properties(const Content& content, const Properties& properties) {
  if (properties.empty()) return content;
  MessageParts parts(content);
  std::ranges::move(write_folders(properties), std::back_inserter(parts.property_folders()));
  return parts.lay_out().joined();
}

}  // namespace tenace
