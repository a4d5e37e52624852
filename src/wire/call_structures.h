#pragma once

#include <algorithm>
#include <array>

#include "wire/call_fields.h"

// The layouts of MQI structures on the wire, where a pointer takes 4 bytes. `Io` is FieldWriter, with a const
// structure, or FieldReader.
namespace tenace {

inline constexpr size_t kWirePointerBytes = 4;

// The MQCHARV fields of one structure. Their contents follow it, found by offsets from its start.
template <typename Io>
class VariableTexts {
 public:
  using Text = std::conditional_t<Io::kReads, std::string, const std::string>;

  // Construct it at the start of the structure.
  VariableTexts(Io& io, int32_t structure_length)
      : io_(io), start_(io.position()), next_offset_(structure_length) {}

  template <typename Field>
  void field(Field& field, Text& text, Reason if_malformed) {
    Part& part = parts_.at(count_++);
    part = {&text, next_offset_, static_cast<int32_t>(text.size()), if_malformed};
    next_offset_ += part.length;
    io_.unused(kWirePointerBytes);
    io_.integer(part.offset);
    io_.integer(field.VSBufSize);
    io_.integer(part.length);
    io_.integer(field.VSCCSID);
  }

  // Call it at the end of the structure.
  void contents() {
    std::stable_sort(parts_.begin(), parts_.begin() + count_,
                     [](const Part& left, const Part& right) { return left.offset < right.offset; });
    for (size_t i = 0; i < count_; ++i) {
      const Part& part = parts_[i];
      const int64_t gap = part.offset - static_cast<int64_t>(io_.position() - start_);
      const auto length = static_cast<size_t>(part.length);
      if (!io_.require(length == 0 || (length <= kMaxVariableText && gap >= 0), part.if_malformed)) return;
      if (length > 0) io_.unused(static_cast<size_t>(gap));
      io_.bytes(*part.text, length);
    }
    io_.align();
  }

 private:
  struct Part {
    Text* text;
    int32_t offset;
    int32_t length;
    Reason if_malformed;
  };

  Io& io_;
  size_t start_;
  int32_t next_offset_;
  std::array<Part, 5> parts_{};
  size_t count_ = 0;
};

template <typename Io, typename Structure>
void transfer_version(Io& io, Structure& structure, std::string_view id, int32_t highest, Reason if_wrong) {
  io.identifier(id, if_wrong);
  io.integer(structure.Version);
  io.require(structure.Version >= 1 && structure.Version <= highest, if_wrong);
}

template <typename Io, typename Object>
void transfer_object(Io& io, Object& object) {
  constexpr int32_t kVersion4Length = 400;
  auto& od = object.od;
  VariableTexts<Io> texts(io, kVersion4Length);
  transfer_version(io, od, MQOD_STRUC_ID, MQOD_VERSION_4, MQRC_OD_ERROR);
  io.fields(od.ObjectType, od.ObjectName, od.ObjectQMgrName, od.DynamicQName, od.AlternateUserId);
  if (od.Version < MQOD_VERSION_2) return;
  io.integer(od.RecsPresent);
  io.require(od.RecsPresent == 0, MQRC_RECS_PRESENT_ERROR);  // No distribution lists are offered.
  io.fields(od.KnownDestCount, od.UnknownDestCount, od.InvalidDestCount);
  io.unused(8 + 2 * kWirePointerBytes);
  if (od.Version < MQOD_VERSION_3) return;
  io.fields(od.AlternateSecurityId, od.ResolvedQName, od.ResolvedQMgrName);
  if (od.Version < MQOD_VERSION_4) return;
  texts.field(od.ObjectString, object.object_string, MQRC_OBJECT_STRING_ERROR);
  texts.field(od.SelectionString, object.selection, MQRC_SELECTION_STRING_ERROR);
  texts.field(od.ResObjectString, object.resolved_string, MQRC_RES_OBJECT_STRING_ERROR);
  io.integer(od.ResolvedType);
  texts.contents();
}

template <typename Io, typename Subscription>
void transfer_subscription(Io& io, Subscription& subscription) {
  constexpr int32_t kVersion1Length = 312;
  auto& sd = subscription.sd;
  VariableTexts<Io> texts(io, kVersion1Length);
  transfer_version(io, sd, MQSD_STRUC_ID, MQSD_VERSION_1, MQRC_SD_ERROR);
  io.fields(sd.Options, sd.ObjectName, sd.AlternateUserId, sd.AlternateSecurityId, sd.SubExpiry);
  texts.field(sd.ObjectString, subscription.object_string, MQRC_OBJECT_STRING_ERROR);
  texts.field(sd.SubName, subscription.name, MQRC_SUB_NAME_ERROR);
  texts.field(sd.SubUserData, subscription.user_data, MQRC_SUB_USER_DATA_ERROR);
  io.fields(sd.SubCorrelId, sd.PubPriority, sd.PubAccountingToken, sd.PubApplIdentityData);
  texts.field(sd.SelectionString, subscription.selection, MQRC_SELECTION_STRING_ERROR);
  io.integer(sd.SubLevel);
  texts.field(sd.ResObjectString, subscription.resolved_string, MQRC_RES_OBJECT_STRING_ERROR);
  texts.contents();
}

template <typename Io, typename Options>
void transfer_put_options(Io& io, Options& pmo) {
  transfer_version(io, pmo, MQPMO_STRUC_ID, MQPMO_VERSION_3, MQRC_PMO_ERROR);
  io.fields(pmo.Options, pmo.Timeout, pmo.Context, pmo.KnownDestCount, pmo.UnknownDestCount,
            pmo.InvalidDestCount, pmo.ResolvedQName, pmo.ResolvedQMgrName);
  if (pmo.Version < MQPMO_VERSION_2) return;
  io.integer(pmo.RecsPresent);
  io.require(pmo.RecsPresent == 0, MQRC_RECS_PRESENT_ERROR);
  io.unused(12 + 2 * kWirePointerBytes);
  if (pmo.Version < MQPMO_VERSION_3) return;
  io.unused(2 * sizeof(MQHMSG));  // Message handles mean nothing outside their process.
  io.fields(pmo.Action, pmo.PubLevel);
}

template <typename Io, typename Options>
void transfer_get_options(Io& io, Options& gmo) {
  transfer_version(io, gmo, MQGMO_STRUC_ID, MQGMO_VERSION_4, MQRC_GMO_ERROR);
  io.fields(gmo.Options, gmo.WaitInterval, gmo.Signal1, gmo.Signal2, gmo.ResolvedQName);
  if (gmo.Version < MQGMO_VERSION_2) return;
  io.fields(gmo.MatchOptions, gmo.GroupStatus, gmo.SegmentStatus, gmo.Segmentation, gmo.Reserved1);
  if (gmo.Version < MQGMO_VERSION_3) return;
  io.fields(gmo.MsgToken, gmo.ReturnedLength);
  if (gmo.Version < MQGMO_VERSION_4) return;
  io.unused(4 + sizeof(MQHMSG));
}

}  // namespace tenace
