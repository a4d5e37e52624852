#pragma once

#include "engine/produce/draft.h"
#include "engine/work/group_progress.h"

// How a put takes its place in a group or a segmented message.
namespace tenace::core {

// Sets the group fields of the draft and `call.place`, and checks them against the group that the handle is
// putting. The outcome can be a warning. `passed_on` is for a message that an earlier put has placed.
Outcome place_put(const GroupProgress& progress, bool passed_on, IdSource& ids, Draft& draft,
                  GroupProgress::Call& call);

// 2241 or 2242 if the handle leaves a group or message unfinished that it was putting in logical order.
Outcome warning_on_close(const GroupProgress& progress);

}  // namespace tenace::core
