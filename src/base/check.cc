#include "base/check.h"

#include <cstdio>
#include <cstdlib>

namespace tenace {

void fail_check(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "tenace: internal error at %s:%d: %s does not hold\n", file, line, condition);
  std::abort();
}

}  // namespace tenace
