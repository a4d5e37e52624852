#pragma once

namespace tenace {

[[noreturn, gnu::cold]] void fail_check(const char* condition, const char* file, int line);

}  // namespace tenace

// For invariants, in release builds too. Never for anything that outside input can cause.
#define TENACE_CHECK(...) ((__VA_ARGS__) ? void() : ::tenace::fail_check(#__VA_ARGS__, __FILE__, __LINE__))
