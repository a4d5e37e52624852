#include "engine/groups.h"

#include "engine/messages.h"

namespace tenace::core {
namespace {

constexpr int32_t kMaxGroupPosition = 999'999'999;

Status check_continuation(const GroupProgress& progress, const GroupPlace& place, Persistence persistence,
                          bool syncpoint) {
  if (!progress.last) return {};
  if (!progress.last->ends_message() && !place.is_segment()) {
    return Error{MQRC_INCOMPLETE_MSG, "the segmented message is unfinished. Put its MQMF_LAST_SEGMENT first"};
  }
  if (progress.last->in_group() && !place.in_group()) {
    return Error{MQRC_INCOMPLETE_GROUP, "the group is unfinished. Put its MQMF_LAST_MSG_IN_GROUP first"};
  }
  if (progress.persistence != persistence) {
    return Error{MQRC_INCONSISTENT_PERSISTENCE, "all of a group or segmented message has one persistence"};
  }
  if (progress.syncpoint != syncpoint) {
    return Error{MQRC_INCONSISTENT_UOW, "all of a group is put under syncpoint, or none of it"};
  }
  return {};
}

Status check_position(const GroupPlace& place) {
  if (place.sequence < 1 || place.sequence > kMaxGroupPosition) {
    return Error{MQRC_MSG_SEQ_NUMBER_ERROR, "MsgSeqNumber is not from 1 to 999999999"};
  }
  if (place.offset < 0 || place.offset > kMaxGroupPosition) {
    return Error{MQRC_OFFSET_ERROR, "Offset is not from 0 to 999999999"};
  }
  if (!place.ends_message() && place.length == 0) {
    return Error{MQRC_SEGMENT_LENGTH_ZERO, "only the last segment can be empty"};
  }
  return {};
}

}  // namespace

GroupPlace place_after(const GroupPlace& place) {
  if (place.ends_message()) return {place.group, place.sequence + 1, 0};
  return {place.group, place.sequence, place.offset + place.length};
}

Outcome place_put(State& state, const Handle& handle, int32_t options, size_t length, Persistence persistence,
                  MQMD& md) {
  const bool logical = (options & MQPMO_LOGICAL_ORDER) != 0;
  if (logical && md.Version < MQMD_VERSION_2) {
    return Error{MQRC_WRONG_MD_VERSION, "MQPMO_LOGICAL_ORDER needs a version 2 MQMD"};
  }
  if (md.MsgFlags & MQMF_LAST_MSG_IN_GROUP) md.MsgFlags |= MQMF_MSG_IN_GROUP;
  if (md.MsgFlags & MQMF_LAST_SEGMENT) md.MsgFlags |= MQMF_SEGMENT;
  GroupPlace place = place_of(md, length);
  const GroupProgress& progress = handle.putting;
  const Status continues = check_continuation(progress, place, persistence, (options & MQPMO_SYNCPOINT) != 0);
  if (logical) {
    TENACE_TRY(continues);
    const GroupPlace next = progress.last ? place_after(*progress.last) : GroupPlace{};
    place = {next.group, next.sequence, next.offset, place.flags, place.length};
  }
  if (!place.in_group()) place.sequence = 1;
  if (!place.is_segment()) place.offset = 0;
  if ((place.flags & (MQMF_MSG_IN_GROUP | MQMF_SEGMENT | MQMF_SEGMENTATION_ALLOWED)) == 0) {
    place.group = {};
  } else if (is_none(place.group)) {
    place.group = new_id(state);
  }
  TENACE_TRY(check_position(place));
  set_id(md.GroupId, place.group);
  md.MsgSeqNumber = place.sequence;
  md.Offset = place.offset;
  if (md.MsgType != MQMT_REPORT) md.OriginalLength = place.is_segment() ? place.length : MQOL_UNDEFINED;
  return progress.logical && !continues.ok() ? Outcome::warning(continues.reason()) : Outcome();
}

Status check_logical_get(const GroupProgress& progress, const GetRequest& request, bool syncpoint) {
  if ((request.options & MQGMO_LOGICAL_ORDER) == 0 || !progress.last) return {};
  if ((request.options & MQGMO_COMPLETE_MSG) != 0 && !progress.last->ends_message()) {
    return Error{MQRC_INCOMPLETE_MSG, "the handle is part way through a segmented message"};
  }
  if ((request.options & kBrowseOptions) == 0 && progress.syncpoint != syncpoint &&
      (request.options & MQGMO_SYNCPOINT_IF_PERSISTENT) == 0) {
    return Error{MQRC_INCONSISTENT_UOW, "all of a group is got under syncpoint, or none of it"};
  }
  return {};
}

void advance(Handle& handle, GroupProgress& progress, const GroupPlace& place, GroupProgress call) {
  if (!progress.last && place.ends_group()) return;
  if (call.syncpoint && !handle.progress_before_work) {
    handle.progress_before_work.emplace(handle.putting, handle.getting);
  }
  if (!place.ends_group()) call.last = place;
  progress = call;
}

std::vector<Slot> collect_run(State& state, const LocalQueue& queue, Slot first, bool whole_group) {
  std::vector<Slot> run{first};
  for (;;) {
    const GroupPlace place = queue.messages.place(run.back());
    if (whole_group ? place.ends_group() : place.ends_message()) return run;
    const GroupPlace next = place_after(place);
    auto [found, end] = queue.messages.by_group().equal_range({next.group, next.sequence, next.offset});
    while (found != end && !state.entry(found->second).available()) ++found;
    if (found == end) return {};
    run.push_back(found->second);
  }
}

Outcome warning_on_close(const Handle& handle) {
  if (!handle.putting.last || !handle.putting.logical) return {};
  return Outcome::warning(handle.putting.last->ends_message() ? MQRC_INCOMPLETE_GROUP : MQRC_INCOMPLETE_MSG);
}

}  // namespace tenace::core
