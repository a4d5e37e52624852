#include "server/door/consume/presentation.h"

#include <algorithm>

#include "message/properties.h"
#include "message/transmission.h"

namespace tenace {
namespace {

// Programs written before there were properties expect these folders in an MQRFH2.
bool is_expected_in_header(const Property& property) {
  const std::string path = property_path(property.name);
  return path.starts_with("mcd.") || path.starts_with("jms.") || path.starts_with("usr.") ||
         path.starts_with("mqext.");
}

bool may_lose_properties(const MQMD& md, int32_t get_options) {
  constexpr int32_t kTakingOptions =
      MQGMO_NO_PROPERTIES | MQGMO_PROPERTIES_IN_HANDLE | MQGMO_PROPERTIES_COMPATIBILITY;
  return (get_options & kTakingOptions) != 0 && starts_with_header(md);
}

bool gains_extension(const MQMD& md, int32_t md_version) {
  return md_version == MQMD_VERSION_1 && needs_extension(md);
}

void take_properties_out(Presented& presented, int32_t options) {
  // A malformed header is the application's to look at.
  Result<SplitContent> split = split_properties({format_of(presented.md), presented.data});
  if (!split.ok()) return;
  if ((options & MQGMO_PROPERTIES_COMPATIBILITY) != 0 &&
      std::ranges::any_of(split->properties, is_expected_in_header))
    return;
  if ((options & MQGMO_PROPERTIES_IN_HANDLE) != 0)
    presented.properties = add_properties({}, split->properties).data.view();
  if (split->rest.format.ccsid == MQCCSI_Q_MGR) split->rest.format.ccsid = presented.md.CodedCharSetId;
  set_format(presented.md, split->rest.format);
  presented.data = split->rest.data;
}

}  // namespace

Presented present_message(const Message& message, int32_t get_options, int32_t md_version) {
  Presented presented{message.md(), message.body()};
  if (may_lose_properties(presented.md, get_options)) take_properties_out(presented, get_options);
  if (gains_extension(presented.md, md_version)) {
    presented.data =
        SharedBytes(split_off_extension(presented.md, ByteOrder::kLittle).append(presented.data.view()));
  }
  return presented;
}

size_t presented_length(const Message& message, int32_t get_options, int32_t md_version) {
  const bool changes =
      may_lose_properties(message.md(), get_options) || gains_extension(message.md(), md_version);
  return changes ? present_message(message, get_options, md_version).data.size() : message.body().size();
}

}  // namespace tenace
