#include "mqi/exports/boundary.h"
#include "mqi/verbs.h"

namespace {

template <typename T>
T value_of(T argument) {
  return argument;
}

}  // namespace

#define VALUE(type) type
#define UNWRAP(...) __VA_ARGS__
#define VERB(name, function, parameters, ...)                                \
  TENACE_EXPORT void name(UNWRAP parameters, PMQLONG code, PMQLONG reason) { \
    tenace::cross_boundary(code, reason, tenace::function, __VA_ARGS__);     \
  }
#include "mqi/exports/verbs.inc"
