#include <set>

#include <gtest/gtest.h>

#include "admin/mqsc/mqsc_output.h"
#include "admin/mqsc/mqsc_values.h"

namespace tenace::admin {
namespace {

// Each command in a normal form, or "LINE: error".
std::string understood(std::string_view script) {
  std::string all;
  for_each_statement(script, [&](const Statement& statement) {
    if (!all.empty()) all += "\n";
    const Parsed parsed = parse_mqsc(statement);
    if (parsed.error) {
      all += std::to_string(statement.line_at(parsed.error->begin)) + ": " + parsed.error->text;
      return;
    }
    const Command& command = parsed.command;
    all += std::string(command.spec->verb) + " " + std::string(command.spec->noun) + " " + command.name;
    for (const Record* record : {&command.attributes, &command.options}) {
      for (const Parameter& parameter : *record) all += " " + script_form(parameter);
    }
  });
  return all;
}

std::string as_utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes.push_back(static_cast<char>(big_endian ? unit >> 8 : unit));
    bytes.push_back(static_cast<char>(big_endian ? unit : unit >> 8));
  }
  return bytes;
}

TEST(MqscSyntax, ReadsEverySpellingOfOneCommandAlike) {
  constexpr std::u16string_view kWide = u"\uFEFFDEFINE QLOCAL(Q) +\r\n DESCR('é ''x''') NOSHARE\r\n";
  for (const std::string& script : std::vector<std::string>{
           "DEFINE QLOCAL(Q) DESCR('é ''x''') NOSHARE", "def ql(q),,descr ( 'é ''x''  ' )\tnoshare\n",
           ("\xEF\xBB\xBF* comment +\r\n\r\n  DEFINE QLOCAL('Q') + \t\r\n*  CURDEPTH(0) +\r\n\r\n DESCR('é "
            "''x''')NOSHARE\r\n\x1A"),
           "DEFINE QLOCAL(Q) DESCR('\xE9 ''x''') NOSHARE\r",
           "DEFINE QLO+\n    CAL(Q) DESCR('é-\n ''x''') NOSHARE; * done\nend\nDELETE QLOCAL(Q)",
           "DEFINE QLOCAL(Q) DESCR('é ''x''') NOSHARE +\n;\n", as_utf16(kWide, false), as_utf16(kWide, true),
           as_utf16(kWide.substr(1), false), as_utf16(kWide.substr(1), true)}) {
    EXPECT_EQ(understood(script), "DEFINE QLOCAL Q DESCR('é ''x''') NOSHARE") << script;
  }
}

TEST(MqscSyntax, DecodesTheSameWhereverTheBytesAreSplit) {
  const std::string bytes = as_utf16(u"\uFEFFa\U0001F4B6\r\nb", false);
  for (size_t split = 0; split <= bytes.size(); ++split) {
    std::vector<std::string> lines;
    LineDecoder decoder([&](std::string_view line, bool) { lines.emplace_back(line); });
    decoder.feed(bytes.substr(0, split));
    decoder.feed(bytes.substr(split));
    decoder.finish();
    EXPECT_EQ(lines, (std::vector<std::string>{"a\U0001F4B6", "b"})) << split;
  }
}

TEST(MqscSyntax, KnowsTheSynonymsAndKeepsQuotedText) {
  EXPECT_EQ(understood("DEF QA('a') TARGQ(b)"), "DEFINE QALIAS a TARGET('B')");
  EXPECT_EQ(understood("ALT QM(M) DESCR('a;b +') FORCE"), "ALTER QMODEL M DESCR('a;b +') FORCE");
  EXPECT_EQ(understood("DEF QR(R) RNAME('') RQMNAME(' ')"), "DEFINE QREMOTE R RNAME(' ') RQMNAME(' ')");
  EXPECT_EQ(understood("DIS Q('a*') TYPE(QLOCAL)\nSTA CHL(C)"),
            "DISPLAY QUEUE a* TYPE(QLOCAL)\nSTART CHANNEL C");
  EXPECT_EQ(understood("DEF NL(N) NAMES(a 'b',c)"), "DEFINE NAMELIST N NAMES('A','b','C')");
}

TEST(MqscSyntax, AnErrorGivesTheLineTheWordAndTheNearestValidOne) {
  const std::pair<std::string, std::string> cases[] = {
      {"\nDEFINE QLOCAL(Q) +\n* c\n DEFPSST(YES)",
       "4: DEFPSST is not a keyword of DEFINE QLOCAL. Did you mean DEFPSIST?"},
      {"DEFI QLOCAL(Q)", "1: DEFI is not a command. Did you mean DEFINE?"},
      {"DEL QLOCAL(Q)", "1: DEL is not a command. Did you mean DELETE?"},
      {"DEFINE QLCOAL(Q)", "1: Tenace has no command DEFINE QLCOAL. Did you mean QLOCAL?"},
      {"DEFINE QL(Q) DEFPSIST(YSE)", "1: DEFPSIST takes NO or YES, not 'YSE'. Did you mean YES?"},
      {"DEFINE QL(Q) DEFPSIST(1)", "takes NO or YES"},
      {"DEFINE QL(Q) DEFPRTY(10)", "takes 0 to 9"},
      {"DEFINE QL(Q) MAXDEPTH(99999999999999999999)", "takes 0 to 999999999"},
      {"DEFINE QL(Q) MAXDEPTH(1) MAXDEPTH(1)", "MAXDEPTH repeats"},
      {"DEFINE QL(Q) REPLACE NOREPLACE", "NOREPLACE repeats or contradicts"},
      {"DEFINE QL(Q) DESCR()", "write DESCR(' ')"},
      {"DEFINE QL(Q) DESCR(two words)", "Put quotes"},
      {"DEFINE QL(Q) DESCR('open)", "no closing quote"},
      {"DEFINE QL(Q) DESCR(‘curly’)", "typographic quote (‘, U+2018)"},
      {"DEFINE QL(Q) DESCR('half’)", "typographic quote (’, U+2019)"},
      {"DEFINE QL(\x93Q\x94)", "typographic quote (“, U+201C)"},
      {"DEFINE\u00A0QL(Q)", "no-break space"},
      {"DEFINE QL(Q) CURDEPTH(1)", "can be displayed, but not set"},
      {"DEFINE QA(Q) MAXDEPTH(1)", "not a keyword of DEFINE QALIAS"},

      {"DEFINE QL(" + std::string(49, 'Q') + ")", "1 to 48 characters"},
      {"DEFINE CHL(" + std::string(21, 'C') + ") CHLTYPE(RCVR)", "1 to 20 characters"},
      {"DEFINE CHL(C) DESCR('x')", "CHLTYPE must follow the name"},
      {"DEFINE CHL(C) CHLTYPE(SDR) CONNAME(host(1414))", "needs quotes"},
      {"DEFINE CHL(C) CHLTYPE(SDR) PASSWORD('far too long a secret')", "not these 21 bytes"},
      {"DEFINE QL(Q) +", "ends after a continuation mark"},
      {"DEFINE QL(A); DEFINE QL(B)", "Each command starts on a new line"},
      {" * indented", "first column"},
      {"DIS Q(*) WHERE(CURDEPTH CT 1)", "is not a list"},
      {"DIS Q(*) WHERE(CURDEPHT GT 1)", "Did you mean CURDEPTH?"},
      {"DIS CHL(*) WHERE(PASSWORD GT 'm')", "is secret"},
  };
  for (const auto& [script, message] : cases) {
    EXPECT_NE(understood(script).find(message), std::string::npos) << script << "\n" << understood(script);
  }
}

TEST(MqscSyntax, RefusesALineOrACommandPastItsLimitAndReadsOn) {
  const std::string padded = "DEFINE QL(Q)" + std::string(kMaxScriptLineBytes - 19, ' ') + "REPLACE";
  EXPECT_EQ(understood(padded), "DEFINE QLOCAL Q REPLACE");
  EXPECT_EQ(understood(" " + padded + "\nCLEAR QL(Q)"),
            "1: A line may have at most 32768 bytes. Continue it with +.\nCLEAR QLOCAL Q");
  std::string endless = "DEFINE QL(Q) -\n";
  for (int line = 0; line < 200; ++line) endless += std::string(1000, ' ') + "-\n";
  EXPECT_EQ(understood(endless + "REPLACE\nCLEAR QL(Q)"),
            "133: A command may have at most 131072 bytes.\nCLEAR QLOCAL Q");
}

TEST(MqscOutput, KeepsUsersTextOnItsLine) {
  const Attribute* description = find_attribute(*only_kind(kinds::kQlocal), "DESCR");
  const Reply reply{.note = {"AMQ8409I", "Details."}, .records = {{{description, "a\nAMQ8006I: \x1B[2J"}}}};
  EXPECT_EQ(format_reply(reply), "AMQ8409I: Details.\n   DESCR(" + printable("a\nAMQ8006I: \x1B[2J") + ")\n");
}

TEST(CommandTable, HasNoTwoCommandsOfOneName) {
  std::set<std::pair<std::string_view, std::string_view>> words;
  std::set<int32_t> codes;
  for (const CommandSpec& spec : command_table()) {
    EXPECT_TRUE(spec.verb.empty() || words.emplace(spec.verb, spec.noun).second) << spec.verb << spec.noun;
    EXPECT_TRUE(spec.pcf_command == MQCMD_NONE || codes.insert(spec.pcf_command).second) << spec.pcf_command;
    EXPECT_EQ((spec.run != nullptr) + (spec.start != nullptr) + (spec.scan != nullptr), 1);
  }
}

}  // namespace
}  // namespace tenace::admin
