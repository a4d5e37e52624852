// An entry of the history as the store holds it, and all that is shown of it.
#include "catalog/catalog.h"
#include "engine/history_entry.h"
#include "fuzz/targets.h"
#include "monitor/history_report.h"

namespace tenace::fuzz {

void fuzz_history(std::string_view input) {
  const std::optional<HistoryEntry> entry = decode_history_entry(input);
  if (!entry) return;
  TENACE_CHECK(decode_history_entry(encode_history_entry(*entry)) == entry);
  TENACE_CHECK(monitor::history_line(monitor::entry_to_json(*entry)).find('\n') == std::string::npos);
  monitor::describe_persistence_change(*entry);
}

std::vector<std::string> history_seeds() {
  const Object before(ObjectType::kQueue, MQQT_LOCAL, "Q");
  Object after = before;
  after.set(MQIA_DEF_PERSISTENCE, MQPER_PERSISTENT);
  const Actor actor{MQEVO_CONSOLE, "ann", "process 7", "ALTER QLOCAL('Q') DEFPSIST(YES)"};
  return {encode_history_entry({1, 2, actor, ObjectType::kQueue, "Q", before, after, 3, 2})};
}

}  // namespace tenace::fuzz
