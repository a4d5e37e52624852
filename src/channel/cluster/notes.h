#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "catalog/cluster/record.h"
#include "wire/segment.h"

namespace tenace::mca {

// What a member and a full repository say to each other, between the messages of a cluster channel.
// docs/protocol.md has the exchange. The numbers travel.
struct ClusterNote {
  enum Kind : uint8_t {
    kJoin = 1,      // `flag`: the member wants every record.
    kRefusal = 2,   // `text` says why. `flag`: the join is over, and not only one record refused.
    kRecord = 3,    // Either way.
    kQuestion = 4,  // `text` is a name.
    kAnswer = 5,    // Its records have gone before. `flag`: the repository hears from the others.
  };

  Kind kind = kJoin;
  std::string cluster;
  std::string text;
  uint64_t serial = 0;  // Of a question, and of its answer.
  bool flag = false;
  std::optional<ClusterRecord> record;
};

void append_note(std::string& out, const ClusterNote& note);
// Of a segment's body.
Result<ClusterNote> read_note(std::string_view body);

}  // namespace tenace::mca
