#pragma once

#include <cstdint>
#include <new>

#include "mqi/call_result.h"

#define TENACE_EXPORT extern "C" __attribute__((visibility("default")))

namespace tenace {

// Some bindings pass too few arguments, which leaves a small number where a pointer should be.
inline void store_code(MQLONG* destination, MQLONG value) {
  constexpr uintptr_t kFirstPageBytes = 4096;
  if (reinterpret_cast<uintptr_t>(destination) >= kFirstPageBytes) *destination = value;
}

// Calls a verb for C or COBOL: its completion goes to the last two parameters, and no exception escapes.
template <typename Verb, typename... Arguments>
void cross_boundary(MQLONG* code, MQLONG* reason, Verb verb, Arguments... arguments) {
  CallResult completion;
  try {
    completion = verb(arguments...);
  } catch (const std::bad_alloc&) {
    completion = Error{MQRC_STORAGE_NOT_AVAILABLE};
  } catch (const std::exception&) {
    completion = Error{MQRC_UNEXPECTED_ERROR};
  }
  store_code(code, completion.code);
  store_code(reason, completion.reason);
}

}  // namespace tenace
