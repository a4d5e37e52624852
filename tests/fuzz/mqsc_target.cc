// MQSC files: decoded, split, parsed and applied to a catalog. Whatever they define must be storable.
#include "admin/mqsc/mqsc_output.h"
#include "admin/mqsc/mqsc_parser.h"
#include "admin/offline.h"
#include "fuzz/targets.h"

namespace tenace::fuzz {
namespace {

Catalog new_catalog() {
  Catalog catalog;
  for (Object& object : default_objects("QM1")) catalog.put(std::move(object));
  return catalog;
}

}  // namespace

void fuzz_mqsc(std::string_view input) {
  admin::for_each_statement(input, [](const admin::Statement& statement) {
    const admin::Parsed parsed = admin::parse_mqsc(statement);
    if (parsed.error) TENACE_CHECK(!admin::format_syntax_error(statement, parsed).empty());
  });
  dumped_queue_manager_name(input);

  static const Catalog fresh = new_catalog();
  Catalog catalog = fresh;
  apply_script(catalog, input, [](const OfflineChange& change) {
    if (change.after == nullptr) return;
    const Result<Object> stored = Object::decode(change.after->encode());
    TENACE_CHECK(stored.ok() && *stored == *change.after);
  });
}

std::vector<std::string> mqsc_seeds() {
  return {
      ("* Queue manager name: QM1\n"
       "DEFINE QLOCAL('a') +\n  DEFPSIST(YES), DESCR('it''s') -\n NOSHARE REPLACE;\n"),
      "DEF QA(A) TARGET(Q)\r\nALTER QA(A) PUT(DISABLED) FORCE\r\nDEF QA(B) LIKE(A)\r\nDELETE QA(A)\r\nEND",
      "DEFINE CHANNEL(C) CHLTYPE(SDR) CONNAME('h(1414),g') XMITQ(X) COMPMSG(NONE,RLE)\nSTART CHANNEL(C)\n",
      "DISPLAY QUEUE(*) WHERE(CURDEPTH GT 0) ALL\nDIS CHS(C*) CURRENT\nCLEAR QL(Q)\nALTER QMGR DEADQ(' ')\n",
      "DEF NL(N) NAMES(A,'b')\nDEF TOPIC(T) TOPICSTR('a/b')\nDEF SUB(S) TOPICOBJ(T) DESTCORL(0A)\n",
      "SET CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('10.*') USERSRC(NOACCESS) ACTION(REPLACE)\n",
      "SET AUTHREC PROFILE('DEV.**') OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(PUT,GET)\n",
      std::string("\xFF\xFE"
                  "D\0I\0S\0 \0Q\0M\0G\0R\0\n\0",
                  20)};
}

}  // namespace tenace::fuzz
