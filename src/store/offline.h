#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/file_system.h"
#include "base/random.h"
#include "store/records.h"

// Checking and copying a store without running it. Nothing here changes the store that it reads.
namespace tenace {

inline constexpr size_t kMaxListedFindings = 10'000;

struct MessageFinding {
  MessageNumber number = 0;
  std::string summary;  // Empty if that is lost too.
  std::string why;
};

struct StoreReport {
  StateMap state;
  uint64_t messages = 0;  // Persistent, and read whole.
  uint64_t message_bytes = 0;
  uint64_t kept_messages = 0;

  uint64_t damage_count = 0;  // The lists below stop at kMaxListedFindings.
  std::vector<std::string> damage;
  std::vector<MessageFinding> lost;
  std::vector<std::string> notes;  // What the next start mends by itself.
  bool history_has_gaps = false;   // Commits may be missing, so a message that was got may be back.

  bool sound() const { return damage_count == 0; }
};

// Told how many bytes of messages have been read, and how many there are.
using Progress = std::function<void(uint64_t done, uint64_t total)>;

// Reads the checkpoint, the indexes, the log after them and every live message. It fails only if it cannot
// look at all; damage goes in the report.
Result<StoreReport> verify_store(FileSystem& files, const std::string& directory,
                                 const Progress& progress = {});

// The definitions and other state alone. It fails at the first damage.
Result<StateMap> read_store_state(FileSystem& files, const std::string& directory);

// While the file is open, a queue manager that runs on the store reclaims nothing, so that copy_store() can
// work beside it. Null if it is reclaiming at this moment: try again.
Result<std::unique_ptr<File>> try_pin_store(FileSystem& files, const std::string& directory);

// The non-persistent messages that a clean stop kept. A backup leaves them, since they must not arrive twice.
enum class KeptMessages : bool { kLeave, kCarry };

// Makes a new store with the same state and persistent messages, as of one moment since the call began. It
// fails at the first damage. After any failure the caller discards `to`.
Result<StoreReport> copy_store(FileSystem& files, const std::string& from, const std::string& to,
                               Random& random, KeptMessages kept, const Progress& progress = {});

struct SalvageRules {
  // Whether the state that survives has a place for this message.
  std::function<bool(const StateMap& state, std::string_view summary)> has_place;
  // Takes a readable message that does not go in the new store: it has no place, or its commit may be lost.
  std::function<Status(const StateMap& state, const MessageFinding& finding, const SharedBytes& payload)>
      set_aside;
};

// As copy_store(), but it goes on past damage, and it carries the messages that a clean stop kept.
Result<StoreReport> salvage_store(FileSystem& files, const std::string& from, const std::string& to,
                                  Random& random, const SalvageRules& rules, const Progress& progress = {});

}  // namespace tenace
