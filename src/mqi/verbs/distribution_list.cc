#include "mqi/verbs/distribution_list.h"

#include <algorithm>

#include "mqi/arguments/caller_memory.h"
#include "mqi/session/sessions.h"
#include "mqi/verbs.h"

namespace tenace {
namespace {

constexpr MQLONG kMaxListMembers = 100'000;

struct RecordField {
  MQLONG bit;
  size_t offset, width;
};
// In the order that they have in an MQPMR.
constexpr RecordField kPutRecordFields[] = {
    {MQPMRF_MSG_ID, offsetof(MQMD, MsgId), MQ_MSG_ID_LENGTH},
    {MQPMRF_CORREL_ID, offsetof(MQMD, CorrelId), MQ_CORREL_ID_LENGTH},
    {MQPMRF_GROUP_ID, offsetof(MQMD, GroupId), MQ_GROUP_ID_LENGTH},
    {MQPMRF_FEEDBACK, offsetof(MQMD, Feedback), sizeof(MQLONG)},
    {MQPMRF_ACCOUNTING_TOKEN, offsetof(MQMD, AccountingToken), MQ_ACCOUNTING_TOKEN_LENGTH}};

// Null if there are none.
Result<char*> locate_records(const void* base, const void* pointer, MQLONG offset, Reason if_both) {
  if (pointer != nullptr && offset != 0) return Error{if_both};
  return static_cast<char*>(locate(base, pointer, offset));
}

// What happened at each destination.
class ListOutcome {
 public:
  void add(CallResult result, MQLONG unknown_destinations) {
    (!result.ok() ? invalid_ : unknown_destinations > 0 ? unknown_ : known_) += 1;
    results_.push_back(std::move(result));
  }

  // The response records are written only if the outcomes differ.
  CallResult tell(auto& counts, char* responses, size_t room) const {
    counts.KnownDestCount = known_;
    counts.UnknownDestCount = unknown_;
    counts.InvalidDestCount = invalid_;
    const CallResult& first = results_.front();
    if (std::ranges::all_of(results_, [&](const CallResult& one) { return one.reason == first.reason; }))
      return first;
    for (size_t i = 0; responses != nullptr && i < std::min(room, results_.size()); ++i) {
      const MQRR response = {results_[i].code, results_[i].reason};
      std::memcpy(responses + i * sizeof response, &response, sizeof response);
    }
    return known_ + unknown_ > 0 ? CallResult::warning(MQRC_MULTIPLE_REASONS) : Error{MQRC_MULTIPLE_REASONS};
  }

 private:
  std::vector<CallResult> results_;
  MQLONG known_ = 0, unknown_ = 0, invalid_ = 0;
};

struct ListDescriptor {
  static Result<ListDescriptor> load(const void* caller) {
    ListDescriptor list;
    TENACE_ASSIGN(list.od, load_structure<MQOD>(caller));
    const MQOD& od = list.od;
    if (od.RecsPresent < 0 || od.RecsPresent > kMaxListMembers) return Error{MQRC_RECS_PRESENT_ERROR};
    if (od.ObjectType != MQOT_Q) return Error{MQRC_RECS_PRESENT_ERROR};
    TENACE_ASSIGN(list.objects,
                  locate_records(caller, od.ObjectRecPtr, od.ObjectRecOffset, MQRC_OBJECT_RECORDS_ERROR));
    if (list.objects == nullptr) return Error{MQRC_OBJECT_RECORDS_ERROR};
    TENACE_ASSIGN(list.responses, locate_records(caller, od.ResponseRecPtr, od.ResponseRecOffset,
                                                 MQRC_RESPONSE_RECORDS_ERROR));
    return list;
  }

  size_t size() const { return static_cast<size_t>(od.RecsPresent); }

  MQOD member(size_t index) const {
    MQOR names;
    std::memcpy(&names, objects + index * sizeof names, sizeof names);
    MQOD one = {MQOD_DEFAULT};
    one.Version = MQOD_VERSION_2;
    std::ranges::copy(names.ObjectName, one.ObjectName);
    std::ranges::copy(names.ObjectQMgrName, one.ObjectQMgrName);
    std::ranges::copy(od.AlternateUserId, one.AlternateUserId);
    return one;
  }

  MQOD od;
  char* objects;
  char* responses;
};

// Calls `put` for each of `count` destinations, with the descriptor and options that its record makes.
template <typename Put>
Result<ListOutcome> put_to_each(size_t count, void* caller_md, const void* caller_pmo, const Put& put) {
  TENACE_ASSIGN(const MQPMO given, load_structure<MQPMO>(caller_pmo));
  TENACE_ASSIGN(const MQMD common, load_structure<MQMD>(caller_md));
  const MQLONG fields = given.RecsPresent > 0 ? given.PutMsgRecFields : MQPMRF_NONE;
  MQLONG unknown_fields = fields;
  for (const RecordField& field : kPutRecordFields) unknown_fields &= ~field.bit;
  const bool sets_context = has_option(given.Options, MQPMO_SET_ALL_CONTEXT | MQPMO_SET_IDENTITY_CONTEXT);
  if (given.RecsPresent < 0) return Error{MQRC_RECS_PRESENT_ERROR};
  if (unknown_fields != 0 || (has_option(fields, MQPMRF_ACCOUNTING_TOKEN) && !sets_context))
    return Error{MQRC_PMO_RECORD_FLAGS_ERROR};
  TENACE_ASSIGN(char* record, locate_records(caller_pmo, given.PutMsgRecPtr, given.PutMsgRecOffset,
                                             MQRC_PUT_MSG_RECORDS_ERROR));
  if (fields != MQPMRF_NONE && record == nullptr) return Error{MQRC_PUT_MSG_RECORDS_ERROR};

  ListOutcome outcome;
  for (size_t i = 0; i < count; ++i) {
    MQMD md = common;
    MQPMO pmo = given;
    pmo.RecsPresent = 0;
    std::vector<std::pair<const RecordField*, char*>> places;
    for (const RecordField& field : kPutRecordFields) {
      if (!has_option(fields, field.bit) || i >= static_cast<size_t>(given.RecsPresent)) continue;
      places.emplace_back(&field, record);
      std::memcpy(reinterpret_cast<char*>(&md) + field.offset, record, field.width);
      record += field.width;
    }
    const CallResult result = put(i, md, pmo);
    outcome.add(result, pmo.UnknownDestCount);
    if (!result.ok()) continue;
    for (const auto& [field, place] : places) bytes_of(md).copy(place, field->width, field->offset);
    // The caller's descriptor gets the context, and keeps its own ids.
    for (const RecordField& field : kPutRecordFields)
      bytes_of(common).copy(reinterpret_cast<char*>(&md) + field.offset, field.width, field.offset);
    store_structure(caller_md, md);
  }
  return outcome;
}

}  // namespace

bool names_a_list(const void* descriptor) {
  const Result<MQOD> od = load_structure<MQOD>(descriptor);
  return od.ok() && od->RecsPresent != 0;
}

CallResult open_list(MQHCONN connection, void* descriptor, MQLONG options, MQHOBJ* object) {
  constexpr MQLONG kNotForLists =
      MQOO_INPUT_AS_Q_DEF | MQOO_INPUT_SHARED | MQOO_INPUT_EXCLUSIVE | MQOO_BROWSE | MQOO_INQUIRE | MQOO_SET;
  TENACE_ASSIGN(ListDescriptor list, ListDescriptor::load(descriptor));
  if (has_option(options, kNotForLists) || !has_option(options, MQOO_OUTPUT))
    return Error{MQRC_OPTIONS_ERROR};
  ListOutcome outcome;
  OpenObject opened{.reopen = [](Link&, OpenObject&) { return Status(); }};
  opened.opened.handle = MQHO_UNUSABLE_HOBJ;
  for (size_t i = 0; i < list.size(); ++i) {
    MQOD od = list.member(i);
    const CallResult result = mq_open(connection, &od, options, &opened.members.emplace_back());
    outcome.add(result, od.UnknownDestCount);
  }
  CallResult result = outcome.tell(list.od, list.responses, list.size());
  store_structure(descriptor, list.od);
  TENACE_TRY(result);
  TENACE_ASSIGN(const auto session, EnteredSession::enter(connection));
  *object = session->add_object(std::move(opened));
  return result;
}

CallResult put_to_list(MQHCONN connection, const std::vector<MQHOBJ>& members, void* md, void* pmo,
                       MQLONG length, const void* buffer) {
  TENACE_ASSIGN(MQPMO options, load_structure<MQPMO>(pmo));
  TENACE_ASSIGN(char* responses, locate_records(pmo, options.ResponseRecPtr, options.ResponseRecOffset,
                                                MQRC_RESPONSE_RECORDS_ERROR));
  const auto put = [&](size_t i, MQMD& one_md, MQPMO& one_pmo) -> CallResult {
    if (members[i] == MQHO_UNUSABLE_HOBJ) return Error{MQRC_OPEN_FAILED};
    return mq_put(connection, members[i], &one_md, &one_pmo, length, buffer);
  };
  TENACE_ASSIGN(const ListOutcome outcome, put_to_each(members.size(), md, pmo, put));
  CallResult result = outcome.tell(options, responses, static_cast<size_t>(options.RecsPresent));
  store_structure(pmo, options);
  return result;
}

CallResult put1_to_list(MQHCONN connection, void* descriptor, void* md, void* pmo, MQLONG length,
                        const void* buffer) {
  TENACE_ASSIGN(ListDescriptor list, ListDescriptor::load(descriptor));
  TENACE_ASSIGN(MQPMO options, load_structure<MQPMO>(pmo));
  if (options.ResponseRecPtr != nullptr || options.ResponseRecOffset != 0)
    return Error{MQRC_RESPONSE_RECORDS_ERROR};
  const auto put = [&](size_t i, MQMD& one_md, MQPMO& one_pmo) {
    MQOD od = list.member(i);
    return mq_put1(connection, &od, &one_md, &one_pmo, length, buffer);
  };
  TENACE_ASSIGN(const ListOutcome outcome, put_to_each(list.size(), md, pmo, put));
  outcome.tell(options, nullptr, 0);
  store_structure(pmo, options);
  CallResult result = outcome.tell(list.od, list.responses, list.size());
  store_structure(descriptor, list.od);
  return result;
}

}  // namespace tenace
