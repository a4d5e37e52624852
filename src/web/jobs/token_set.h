#pragma once

#include <bitset>
#include <cstdint>
#include <map>

namespace tenace::web {

// The tokens of a queue's messages lie close together, so most take a few bits each.
class TokenSet {
 public:
  void add(uint64_t token) { blocks_[token / kBlock].set(token % kBlock); }
  bool contains(uint64_t token) const {
    const auto block = blocks_.find(token / kBlock);
    return block != blocks_.end() && block->second.test(token % kBlock);
  }

 private:
  static constexpr size_t kBlock = 256;
  std::map<uint64_t, std::bitset<kBlock>> blocks_;
};

}  // namespace tenace::web
