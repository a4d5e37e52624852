#pragma once

#include "catalog/catalog.h"
#include "engine/common/ids.h"
#include "message/descriptor.h"

namespace tenace::core {

// Fills in the origin context of descriptors, and makes those of the queue manager's own messages.
class Origin {
 public:
  Origin(const Catalog& catalog, IdSource& ids, const Clock& clock)
      : catalog_(catalog), ids_(ids), clock_(clock) {}

  void stamp(MQMD& md, int32_t application_type, std::string_view application) const {
    md.PutApplType = application_type;
    set_field(md.PutApplName, application);
    stamp_time(md.PutDate, md.PutTime, clock_.wall_ms());
    set_field(md.ApplOriginData, "");
  }

  void stamp_as_queue_manager(MQMD& md) const { stamp(md, MQAT_QMGR, catalog_.name()); }
  void give_id(MQBYTE24& field) { set_id(field, ids_.next_id()); }
  int32_t ccsid() const { return catalog_.queue_manager().number(MQIA_CODED_CHAR_SET_ID); }

  // For a trigger or event message on its way to `queue`.
  MQMD own_descriptor(std::string_view format, const Object& queue) {
    MQMD md = default_descriptor();
    set_field(md.Format, format);
    md.CodedCharSetId = ccsid();
    md.Priority = queue.number(MQIA_DEF_PRIORITY);
    give_id(md.MsgId);
    set_field(md.ReplyToQMgr, catalog_.name());
    stamp_as_queue_manager(md);
    return md;
  }

 private:
  const Catalog& catalog_;
  IdSource& ids_;
  const Clock& clock_;
};

}  // namespace tenace::core
