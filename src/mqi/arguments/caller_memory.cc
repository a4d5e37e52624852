#include "mqi/arguments/caller_memory.h"

#include "base/text.h"
#include "message/charset.h"
#include "wire/calls.h"

namespace tenace {
namespace {

// The application's own character set, and the queue manager's, are taken to be UTF-8.
bool needs_conversion(const MQCHARV& field) { return field.VSCCSID > 0 && field.VSCCSID != kUtf8Ccsid; }

}  // namespace

void* locate(const void* base, const void* pointer, MQLONG offset) {
  const void* found = pointer != nullptr || offset == 0 ? pointer : static_cast<const char*>(base) + offset;
  return const_cast<void*>(found);
}

Result<std::string> load_text(const void* base, const MQCHARV& field, Reason if_wrong) {
  if (field.VSLength == 0) return std::string();
  const auto* start = static_cast<const char*>(locate(base, field.VSPtr, field.VSOffset));
  if (start == nullptr || field.VSLength < MQVS_NULL_TERMINATED) return Error{if_wrong};
  const size_t length = field.VSLength == MQVS_NULL_TERMINATED ? strnlen(start, kMaxVariableText + 1)
                                                               : static_cast<size_t>(field.VSLength);
  if (length > kMaxVariableText) return Error{if_wrong};
  if (!needs_conversion(field)) return std::string(start, length);
  Result<std::string> text = convert_text({start, length}, {field.VSCCSID}, {});
  return text.ok() && text->size() > kMaxVariableText ? Error{if_wrong} : text;
}

bool has_valid_room(const void* base, const MQCHARV& field) {
  return field.VSBufSize <= 0 ? field.VSBufSize >= -1 : locate(base, field.VSPtr, field.VSOffset) != nullptr;
}

bool store_text(const void* base, MQCHARV& field, std::string_view text) {
  const Result<std::string> converted =
      needs_conversion(field) ? convert_text(text, {}, {field.VSCCSID}) : Error();
  if (converted.ok()) {
    text = *converted;
  } else if (needs_conversion(field)) {
    field.VSCCSID = kUtf8Ccsid;
  }
  // A VSBufSize of -1 says that the buffer is as long as VSLength.
  const auto room =
      static_cast<size_t>(std::max(field.VSBufSize == -1 ? field.VSLength : field.VSBufSize, 0));
  auto* start = static_cast<char*>(locate(base, field.VSPtr, field.VSOffset));
  field.VSLength = static_cast<MQLONG>(text.size());
  if (start == nullptr || room == 0) return true;
  text.copy(start, room);
  return text.size() <= room;
}

std::string load_name(const char* name, size_t width) {
  return std::string(unpadded({name, strnlen(name, width)}));
}

}  // namespace tenace
