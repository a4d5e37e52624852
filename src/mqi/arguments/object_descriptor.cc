#include "mqi/arguments/object_descriptor.h"

#include <algorithm>

#include "base/text.h"
#include "mqi/arguments/caller_memory.h"

namespace tenace {

Result<ObjectDescriptor> load_object_descriptor(const void* caller) {
  ObjectDescriptor object;
  TENACE_ASSIGN(object.od, load_structure<MQOD>(caller));
  MQOD& od = object.od;
  if (od.ObjectType == MQOT_TOPIC) {
    TENACE_ASSIGN(object.object_string, load_text(caller, od.ObjectString, MQRC_OBJECT_STRING_ERROR));
  }
  TENACE_ASSIGN(object.selection, load_text(caller, od.SelectionString, MQRC_SELECTION_STRING_ERROR));
  if (!has_valid_room(caller, od.ResObjectString)) return Error{MQRC_RES_OBJECT_STRING_ERROR};
  od.Version = MQOD_CURRENT_VERSION;
  od.ResObjectString.VSBufSize = kMaxVariableText;
  return object;
}

bool store_object_descriptor(void* caller, const ObjectDescriptor& reply) {
  MQOD od = *load_structure<MQOD>(caller);
  // Opening a model queue renames it. Any other name stays as the caller padded it.
  if (field_text(od.ObjectName) != field_text(reply.od.ObjectName)) {
    std::ranges::copy(reply.od.ObjectName, od.ObjectName);
    std::ranges::copy(reply.od.ObjectQMgrName, od.ObjectQMgrName);
  }
  od.KnownDestCount = reply.od.KnownDestCount;
  od.UnknownDestCount = reply.od.UnknownDestCount;
  od.InvalidDestCount = reply.od.InvalidDestCount;
  std::ranges::copy(reply.od.ResolvedQName, od.ResolvedQName);
  std::ranges::copy(reply.od.ResolvedQMgrName, od.ResolvedQMgrName);
  od.ResolvedType = reply.od.ResolvedType;
  const bool fits = store_text(caller, od.ResObjectString, reply.resolved_string);
  store_structure(caller, od);
  return fits;
}

}  // namespace tenace
