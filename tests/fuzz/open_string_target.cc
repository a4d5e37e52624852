// The string that a transaction manager passes to xa_open.
#include "base/text.h"
#include "fuzz/targets.h"
#include "mqi/xa/open_string.h"

namespace tenace::fuzz {

void fuzz_open_string(std::string_view input) {
  const Result<OpenString> open = parse_open_string(input);
  if (!open.ok()) return;
  TENACE_CHECK(open->channel.empty() == open->connection_name.empty());
  TENACE_CHECK(is_object_name(open->queue_manager) || trim(input).empty());
  TENACE_CHECK(open->password.empty() || !open->user.empty());
}

std::vector<std::string> open_string_seeds() {
  return {"QM1", "channel = APP, trptype=tcp, conname=a(1414);b, QMNAME=QM1",
          "QMNAME=QM1,UID=app,PWD=a=b,TPM=TUXEDO,AXLIB=libtux.so,"};
}

}  // namespace tenace::fuzz
