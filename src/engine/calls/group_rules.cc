#include "engine/calls/group_rules.h"

namespace tenace::core {
namespace {

constexpr int32_t kMaxGroupPosition = 999'999'999;
constexpr int32_t kGroupingFlags = MQMF_MSG_IN_GROUP | MQMF_SEGMENT | MQMF_SEGMENTATION_ALLOWED;

Status check_continuation(const GroupProgress::Call* last, const GroupProgress::Call& call) {
  if (last == nullptr) return {};
  if (!last->place.ends_message() && !call.place.is_segment()) {
    return Error{MQRC_INCOMPLETE_MSG, "the segmented message is unfinished. Put its MQMF_LAST_SEGMENT first"};
  }
  if (last->place.in_group() && !call.place.in_group()) {
    return Error{MQRC_INCOMPLETE_GROUP, "the group is unfinished. Put its MQMF_LAST_MSG_IN_GROUP first"};
  }
  if (last->persistence != call.persistence) {
    return Error{MQRC_INCONSISTENT_PERSISTENCE, "all of a group or segmented message has one persistence"};
  }
  if (last->syncpoint != call.syncpoint) {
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
  if (place.length < 0 || place.length > kMaxGroupPosition) {
    return Error{MQRC_ORIGINAL_LENGTH_ERROR, "OriginalLength is not from 0 to 999999999"};
  }
  if (!place.ends_message() && place.length == 0) {
    return Error{MQRC_SEGMENT_LENGTH_ZERO, "only the last segment can be empty"};
  }
  return {};
}

// An application's report on a segment says how long that segment was.
Status check_original_length(const MQMD& md, const GroupPlace& place) {
  if (md.MsgType != MQMT_REPORT || !place.is_segment()) return {};
  if (md.OriginalLength >= (place.ends_message() ? 0 : 1)) return {};
  return Error{MQRC_ORIGINAL_LENGTH_ERROR,
               "a report on a segment needs that segment's length in OriginalLength"};
}

void continue_after(const GroupProgress::Call* last, GroupPlace& place) {
  const bool is_same_message = last != nullptr && !last->place.ends_message();
  place.group = last != nullptr ? last->place.group : Id{};
  place.sequence = last == nullptr ? 1 : last->place.sequence + (is_same_message ? 0 : 1);
  place.offset = is_same_message ? last->place.offset + last->place.length : 0;
}

}  // namespace

Outcome place_put(const GroupProgress& progress, bool passed_on, IdSource& ids, Draft& draft,
                  GroupProgress::Call& call) {
  MQMD& md = draft.md;
  if (call.logical && md.Version < MQMD_VERSION_2) {
    return Error{MQRC_WRONG_MD_VERSION, "MQPMO_LOGICAL_ORDER needs a version 2 MQMD"};
  }
  if (md.MsgFlags & MQMF_LAST_MSG_IN_GROUP) md.MsgFlags |= MQMF_MSG_IN_GROUP;
  if (md.MsgFlags & MQMF_LAST_SEGMENT) md.MsgFlags |= MQMF_SEGMENT;
  GroupPlace& place = call.place = place_of(md, draft.headers, draft.data);
  if (!passed_on) TENACE_TRY(check_original_length(md, place));
  const GroupProgress::Call* last = progress.last();
  const Status continues = check_continuation(last, call);
  if (call.logical) {
    TENACE_TRY(continues);
    continue_after(last, place);
  }
  if (!place.in_group()) place.sequence = 1;
  if (!place.is_segment()) place.offset = 0;
  if (const Status valid = check_position(place); !valid.ok()) {
    // This may be the very fault that made it a dead letter, and then it lies there in no group.
    if (!passed_on || bytes_of(md.Format) != MQFMT_DEAD_LETTER_HEADER) return valid;
    place = {};
    md.MsgFlags = MQMF_NONE;
  }
  if ((place.flags & kGroupingFlags) == 0) {
    place.group = {};
  } else if (is_none(place.group)) {
    place.group = ids.next_id();
  }

  set_id(md.GroupId, place.group);
  md.MsgSeqNumber = place.sequence;
  md.Offset = place.offset;
  if (md.MsgType != MQMT_REPORT) md.OriginalLength = place.is_segment() ? place.length : MQOL_UNDEFINED;
  return !continues.ok() && last->logical ? Outcome::warning(continues.reason()) : Outcome();
}

Outcome warning_on_close(const GroupProgress& progress) {
  const GroupProgress::Call* last = progress.last();
  if (last == nullptr || !last->logical) return {};
  return Outcome::warning(last->place.ends_message() ? MQRC_INCOMPLETE_GROUP : MQRC_INCOMPLETE_MSG);
}

}  // namespace tenace::core
