#include "engine/calls/open_rules.h"

#include <bit>

#include "auth/rights.h"
#include "engine/consume/consumer.h"

namespace tenace::core {
namespace {

constexpr int32_t kOpenAccess = kInputOptions | MQOO_BROWSE | MQOO_OUTPUT | MQOO_INQUIRE | MQOO_SET;
constexpr int32_t kOpenContext =
    MQOO_PASS_IDENTITY_CONTEXT | MQOO_PASS_ALL_CONTEXT | MQOO_SET_IDENTITY_CONTEXT | MQOO_SET_ALL_CONTEXT;
constexpr int32_t kOpenBinding = MQOO_BIND_ON_OPEN | MQOO_BIND_NOT_FIXED | MQOO_BIND_ON_GROUP;
constexpr int32_t kOpenReadAhead = MQOO_READ_AHEAD | MQOO_NO_READ_AHEAD;
constexpr int32_t kOpenForAnyType =
    MQOO_ALTERNATE_USER_AUTHORITY | MQOO_FAIL_IF_QUIESCING | MQOO_RESOLVE_NAMES | MQOO_RESOLVE_LOCAL_Q;
constexpr int32_t kOpenKnown = kOpenAccess | kOpenContext | kOpenBinding | kOpenReadAhead | kOpenForAnyType |
                               MQOO_SAVE_ALL_CONTEXT | MQOO_CO_OP | MQOO_NO_MULTICAST;

const char* open_option_fault(int32_t options) {
  const auto count = [&](int32_t set) { return std::popcount(static_cast<uint32_t>(options & set)); };
  if ((options & ~kOpenKnown) != 0) return "an unknown option is set";
  if (count(kOpenAccess) == 0) return "none asks for input, browse, output, inquire or set";
  if (count(kInputOptions) > 1) return "only one MQOO_INPUT_* option can be given";
  if (count(kOpenBinding) > 1) return "only one MQOO_BIND_* option can be given";
  if (count(kOpenReadAhead) > 1) return "read ahead is both asked for and refused";
  if (count(kOpenContext) > 0 && count(MQOO_OUTPUT) == 0)
    return "passing or setting context needs MQOO_OUTPUT";
  if (count(MQOO_SAVE_ALL_CONTEXT) > count(kInputOptions)) return "saving context needs an input option";
  if (count(MQOO_CO_OP) > count(MQOO_BROWSE)) return "MQOO_CO_OP needs MQOO_BROWSE";
  return nullptr;
}

Status allow_only(int32_t options, int32_t allowed, const char* text) {
  if ((options & kOpenAccess & ~allowed) == 0) return {};
  return Error{MQRC_OPTION_NOT_VALID_FOR_TYPE, text};
}

}  // namespace

ObjectType object_type_of(int32_t open_type) {
  switch (open_type) {
    case MQOT_Q_MGR:
      return ObjectType::kQueueManager;
    case MQOT_NAMELIST:
      return ObjectType::kNamelist;
    case MQOT_PROCESS:
      return ObjectType::kProcess;
    case MQOT_TOPIC:
      return ObjectType::kTopic;
    default:
      return ObjectType::kQueue;
  }
}

OpenRoute::Names names_of(const OpenRequest& request) {
  const bool reads = (request.options & (kInputOptions | MQOO_BROWSE)) != 0;
  Resolving resolving{.may_defer = request.may_defer};
  if (request.from_cluster) resolving.instances = Resolving::kLocalFirst;
  if (reads || (request.options & MQOO_SET) != 0) resolving.instances = Resolving::kLocalOnly;
  return {object_type_of(request.object_type),
          request.name,
          request.queue_manager,
          request.topic_string,
          reads || (request.options & MQOO_OUTPUT) != 0,
          std::move(resolving)};
}

Status check_open_options(const OpenRequest& request) {
  const ObjectType type = object_type_of(request.object_type);
  if (type == ObjectType::kQueue && request.object_type != MQOT_Q) {
    return Error{MQRC_OBJECT_TYPE_ERROR,
                 "ObjectType is not a queue, queue manager, topic, namelist or process"};
  }
  if (const char* fault = open_option_fault(request.options)) {
    return Error{MQRC_OPTIONS_ERROR, std::string("the open options are not valid: ") + fault};
  }
  if (type == ObjectType::kQueue) return {};
  if (type == ObjectType::kTopic) {
    return allow_only(request.options, MQOO_OUTPUT,
                      "a topic is opened for output only. Use MQSUB to read it");
  }
  return allow_only(request.options, MQOO_INQUIRE, "this type of object is opened for inquiry only");
}

Status check_options_for_route(const OpenRequest& request, const Route& route) {
  if (!route.remote && route.last().type() == ObjectType::kQueue) return {};
  const int32_t on_definition =
      route.path.front().role == Decider::kClusterQueue ? MQOO_INQUIRE : MQOO_INQUIRE | MQOO_SET;
  return allow_only(request.options, MQOO_OUTPUT | (route.first().name() == request.name ? on_definition : 0),
                    "the name does not lead to a queue of this queue manager, so it cannot be read here");
}

uint32_t rights_for_open(int32_t options) {
  constexpr std::pair<int32_t, uint32_t> kRights[] = {
      {kInputOptions, kGetRight},
      {MQOO_BROWSE, kBrowseRight},
      {MQOO_OUTPUT, kPutRight},
      {MQOO_INQUIRE, kInquireRight},
      {MQOO_SET, kSetRight},
      {MQOO_PASS_IDENTITY_CONTEXT, kPassIdentityRight},
      {MQOO_PASS_ALL_CONTEXT, kPassAllRight},
      {MQOO_SET_IDENTITY_CONTEXT, kSetIdentityRight},
      {MQOO_SET_ALL_CONTEXT, kSetAllRight},
  };
  uint32_t rights = 0;
  for (const auto& [option, right] : kRights) rights |= (options & option) != 0 ? right : 0;
  return rights;
}

int32_t open_options_for_put1(int32_t put_options) {
  constexpr std::pair<int32_t, int32_t> kImplied[] = {
      {MQPMO_PASS_IDENTITY_CONTEXT, MQOO_PASS_IDENTITY_CONTEXT},
      {MQPMO_PASS_ALL_CONTEXT, MQOO_PASS_ALL_CONTEXT},
      {MQPMO_SET_IDENTITY_CONTEXT, MQOO_SET_IDENTITY_CONTEXT},
      {MQPMO_SET_ALL_CONTEXT, MQOO_SET_ALL_CONTEXT},
      {MQPMO_ALTERNATE_USER_AUTHORITY, MQOO_ALTERNATE_USER_AUTHORITY},
      {MQPMO_RESOLVE_LOCAL_Q, MQOO_RESOLVE_LOCAL_Q},
  };
  int32_t options = MQOO_OUTPUT | MQOO_BIND_NOT_FIXED;
  for (const auto& [put, open] : kImplied) options |= (put_options & put) != 0 ? open : 0;
  return options;
}

}  // namespace tenace::core
