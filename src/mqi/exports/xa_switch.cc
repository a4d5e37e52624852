// X/Open's switch. It is compiled twice, because transaction managers on 64-bit systems differ in the width
// that they give the specification's `long`: TENACE_XA_LONG.
#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include "mqi/xa/switch_call.h"

namespace tenace {

using Long = TENACE_XA_LONG;

struct CallerXid {
  Long format;
  Long transaction_length;
  Long branch_length;
  char data[2 * xa::kMaxXidPartBytes];
};

struct XaSwitch {
  using OfManager = int(const char* information, int manager_id, Long flags);
  using OfBranch = int(const CallerXid* xid, int manager_id, Long flags);

  char name[32];
  Long flags;
  Long version;
  OfManager *open, *close;
  OfBranch *start, *end, *rollback, *prepare, *commit;
  int (*recover)(CallerXid* xids, Long room, int manager_id, Long flags);
  OfBranch* forget;
  int (*complete)(int* handle, int* result, int manager_id, Long flags);
};
static_assert(offsetof(XaSwitch, open) == 32 + 2 * sizeof(Long));

// The transaction manager's, if the program is linked with it.
extern "C" __attribute__((weak, visibility("default"))) int ax_reg(int manager_id, CallerXid* xid,
                                                                   Long flags);
extern "C" __attribute__((weak, visibility("default"))) int ax_unreg(int manager_id, Long flags);

namespace {

constexpr Long kRegisters = 1;      // TMREGISTER
constexpr Long kNeverMigrates = 2;  // TMNOMIGRATE
constexpr uint32_t kAsynchronous = 0x80000000;
constexpr int kNotAsynchronous = -2;  // XAER_ASYNC

// The null XID if the caller's is not valid.
xa::Xid load_xid(const CallerXid* xid) {
  const auto fits = [](Long length) { return static_cast<uint64_t>(length) <= xa::kMaxXidPartBytes; };
  if (xid == nullptr || !std::in_range<int32_t>(xid->format) || !fits(xid->transaction_length) ||
      !fits(xid->branch_length)) {
    return {};
  }
  const char* branch = xid->data + xid->transaction_length;
  return {static_cast<int32_t>(xid->format), {xid->data, branch}, {branch, branch + xid->branch_length}};
}

CallerXid caller_form(const xa::Xid& xid) {
  CallerXid stored{xid.format, static_cast<Long>(xid.transaction.size()),
                   static_cast<Long>(xid.branch.size())};
  xid.transaction.copy(stored.data, xa::kMaxXidPartBytes);
  xid.branch.copy(stored.data + xid.transaction.size(), xa::kMaxXidPartBytes);
  return stored;
}

xa::Reply pass_on(SwitchCall call, Long flags) {
  const auto bits = static_cast<std::make_unsigned_t<Long>>(flags);
  if ((bits & kAsynchronous) != 0) return {kNotAsynchronous};
  if (!std::in_range<uint32_t>(bits)) return {xa::kInvalid};
  call.request.flags = static_cast<uint32_t>(bits);
  xa::Reply reply;
  tenace_call_switch(&call, &reply);
  return reply;
}

Registry::Answer ask_registry(const Registry& registry, int manager_id, xa::Xid& xid) {
  using Answer = Registry::Answer;
  constexpr int kResume = 1, kJoin = 2;
  CallerXid given{xa::kNullFormat};
  const int result = reinterpret_cast<decltype(&ax_reg)>(registry.ax_reg)(manager_id, &given, 0);
  if (result < 0) return Answer::kRefused;
  if (given.format == xa::kNullFormat) {
    reinterpret_cast<decltype(&ax_unreg)>(registry.ax_unreg)(manager_id, 0);
    return Answer::kNoTransaction;
  }
  xid = load_xid(&given);
  return result == kResume ? Answer::kResume : result == kJoin ? Answer::kJoin : Answer::kNewBranch;
}

template <xa::Verb kVerb>
int of_manager(const char* information, int manager_id, Long flags) {
  return pass_on({{kVerb}, manager_id, information}, flags).result;
}

int open_dynamic(const char* information, int manager_id, Long flags) {
  const Registry registry{ask_registry, reinterpret_cast<void*>(&ax_reg), reinterpret_cast<void*>(&ax_unreg)};
  return pass_on({{xa::Verb::kOpen}, manager_id, information, registry}, flags).result;
}

template <xa::Verb kVerb>
int of_branch(const CallerXid* xid, int manager_id, Long flags) {
  try {
    return pass_on({{.verb = kVerb, .xid = load_xid(xid)}, manager_id}, flags).result;
  } catch (const std::bad_alloc&) {
    return xa::kUnavailable;
  }
}

int recover(CallerXid* xids, Long room, int manager_id, Long flags) {
  if (room < 0 || (xids == nullptr && room > 0)) return xa::kInvalid;
  const int32_t asked = std::in_range<int32_t>(room) ? static_cast<int32_t>(room) : INT32_MAX;
  const xa::Reply reply = pass_on({{.verb = xa::Verb::kRecover, .room = asked}, manager_id}, flags);
  for (const xa::Xid& xid : reply.xids) *xids++ = caller_form(xid);
  return reply.result;
}

// No call is asynchronous, so there is none to wait for.
int complete(int*, int*, int, Long) { return xa::kWrongState; }

constexpr XaSwitch make_switch(Long flags, XaSwitch::OfManager* open) {
  using enum xa::Verb;
  return {"MQSeries_XA_RMI",
          flags,
          0,
          open,
          of_manager<kClose>,
          of_branch<kStart>,
          of_branch<kEnd>,
          of_branch<kRollback>,
          of_branch<kPrepare>,
          of_branch<kCommit>,
          recover,
          of_branch<kForget>,
          complete};
}

}  // namespace

extern "C" {
__attribute__((visibility("default"))) constinit XaSwitch MQRMIXASwitch =
    make_switch(kNeverMigrates, of_manager<xa::Verb::kOpen>);
__attribute__((visibility("default"))) constinit XaSwitch MQRMIXASwitchDynamic =
    make_switch(kNeverMigrates | kRegisters, open_dynamic);
}

}  // namespace tenace
