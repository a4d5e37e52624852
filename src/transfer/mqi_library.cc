#include "transfer/mqi_library.h"

#include <dlfcn.h>

#include <fmt/core.h>

namespace tenace {
namespace {

template <typename... Parameters>
Status bind_verb(void* library, const char* name, std::function<CallResult(Parameters...)>& verb) {
  const auto function = reinterpret_cast<void (*)(Parameters..., MQLONG*, MQLONG*)>(dlsym(library, name));
  if (function == nullptr) {
    return Error{MQRC_MODULE_ENTRY_NOT_FOUND,
                 fmt::format("the library has no {}. Name an MQ client library, such as libmqic_r.so", name)};
  }
  verb = [function](Parameters... arguments) {
    CallResult result;
    function(arguments..., &result.code, &result.reason);
    return result;
  };
  return {};
}

}  // namespace

Result<MqiLibrary> MqiLibrary::load(const std::string& path) {
  // A bare name would be searched for, and might find Tenace's library of that name.
  const std::string exact = path.find('/') == std::string::npos ? "./" + path : path;
  void* library = dlopen(exact.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return Error{MQRC_MODULE_NOT_FOUND, fmt::format("cannot load {}", dlerror())};
  MqiLibrary verbs;
  TENACE_TRY(bind_verb(library, "MQCONNX", verbs.connx));
  TENACE_TRY(bind_verb(library, "MQDISC", verbs.disc));
  TENACE_TRY(bind_verb(library, "MQOPEN", verbs.open));
  TENACE_TRY(bind_verb(library, "MQCLOSE", verbs.close));
  TENACE_TRY(bind_verb(library, "MQINQ", verbs.inq));
  TENACE_TRY(bind_verb(library, "MQGET", verbs.get));
  TENACE_TRY(bind_verb(library, "MQPUT", verbs.put));
  TENACE_TRY(bind_verb(library, "MQCMIT", verbs.cmit));
  TENACE_TRY(bind_verb(library, "MQBACK", verbs.back));
  return verbs;
}

}  // namespace tenace
