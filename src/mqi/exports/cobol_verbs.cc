// COBOL calls the same names as C, but passes every argument by reference and takes the result as its
// RETURN-CODE. So these are a library of their own, and get their names by assembler labels.

#include <cstring>

#include "mqi/exports/boundary.h"
#include "mqi/verbs.h"

namespace {

// COBOL does not align its fields. An omitted argument reads as -1, which no handle or length is.
template <typename T>
T value_of(const T* argument) {
  T value = -1;
  if (argument != nullptr) std::memcpy(&value, static_cast<const void*>(argument), sizeof value);
  return value;
}

}  // namespace

#define VALUE(type) const type*
#define UNWRAP(...) __VA_ARGS__
#define VERB(name, function, parameters, ...)                                                     \
  TENACE_EXPORT int cobol_##function(UNWRAP parameters, PMQLONG code, PMQLONG reason) asm(#name); \
  int cobol_##function(UNWRAP parameters, PMQLONG code, PMQLONG reason) {                         \
    tenace::cross_boundary(code, reason, tenace::function, __VA_ARGS__);                          \
    return 0;                                                                                     \
  }
#include "mqi/exports/verbs.inc"
