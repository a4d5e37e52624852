// libFuzzer's entry points. TENACE_FUZZ_TARGET chooses the target, and its seeds are written to the folder
// TENACE_FUZZ_SEEDS. Without a target, the program lists them.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "fuzz/targets.h"
#include "server/runtime/plain_files.h"

namespace {

const tenace::fuzz::Target* chosen = nullptr;

void write_seeds(const std::string& folder) {
  size_t number = 0;
  for (const std::string& seed : chosen->seeds()) {
    TENACE_CHECK(
        replace_plain_file(folder + "/seed-" + std::to_string(++number), seed, tenace::Sync::kNo).ok());
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  const char* name = std::getenv("TENACE_FUZZ_TARGET");
  for (const auto& target : tenace::fuzz::kTargets) {
    if (name != nullptr && target.name == name) chosen = &target;
  }
  if (chosen == nullptr) {
    for (const auto& target : tenace::fuzz::kTargets) std::puts(std::string(target.name).c_str());
    std::exit(name == nullptr ? 0 : 2);
  }
  if (const char* folder = std::getenv("TENACE_FUZZ_SEEDS")) write_seeds(folder);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
