// dmpmqmsg: IBM's flags, turned into a Haul.
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <map>

#include <fmt/core.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/support/input.h"
#include "cli/support/stop_signal.h"
#include "transfer/unload/haul.h"

namespace tenace {
namespace {

constexpr int kHaulFailed = 1;
constexpr std::string_view kSearchFlags = "sSeExX";

struct HaulFlags {
  std::vector<std::string> queue_managers, files, display, ids, modes;
  std::array<std::vector<std::string>, kSearchFlags.size()> searches;
  std::string browse, take, output, forced_file, context = "A", user, library;
  std::optional<std::string> delay, page, range, age;
  int64_t unit_of_work = 200, wait_seconds = 0, buffer = 0;
  bool client = false, strip = false, purge = false, quiet = false;

  const std::string& input() const { return take.empty() ? browse : take; }
};

void declare_haul_flags(Arguments& arguments, HaulFlags& flags) {
  arguments.option("-m", "QMGR", flags.queue_managers, "The queue manager. A second one is that of -o");
  arguments.option("-i", "QUEUE", flags.browse, "Copy from this queue");
  arguments.option("-I", "QUEUE", flags.take, "Move from this queue").excludes("-i");
  arguments.option("-o", "QUEUE", flags.output, "Put to this queue");
  arguments.option("-f", "FILE", flags.files,
                   "The file to read or write, or stdin or stdout; %n numbers a series");
  arguments.option("-F", "FILE", flags.forced_file, "As -f, and overwrite the file");
  arguments.option("-a", "MODE", flags.modes, "a: add to the file. b has no effect")
      .one_of({"a", "b", "ab", "ba"});
  arguments.flag("-c", flags.client, "Connect as a client");
  arguments.option("-u", "USER", flags.user,
                   "Connect as USER; the password is the first line of standard input");
  arguments.option("-l", "PATH", flags.library, "Connect through this MQ library, not Tenace's");
  arguments
      .option("-C", "CONTEXT", flags.context,
              "A: set all, I: set identity, a and i: pass, d: default, n: none")
      .one_of({"A", "I", "a", "i", "d", "n"});
  arguments.option("-d", "LETTERS", flags.display,
                   "Data: a hex and text, A or p strings, t lines, wN bytes a line. c application data as "
                   "text, H no header, i index, N no descriptor. s list, with M MsgId, C CorrelId, T age");
  arguments.option("-D", "MS", flags.delay,
                   "Wait before each message; -MS at random; rN at N% of their own pace");
  arguments.option("-g", "ID", flags.ids,
                   "Only this MsgId, CorrelId or GroupId: mTEXT, cTEXT, gTEXT, xmHEX, ...");
  arguments.option("-r", "RANGE", flags.range, "Only these messages: 5, 5..9, 5.., 5#3 or #3");
  arguments.option("-T", "OLDER,YOUNGER", flags.age, "Only messages of this age, in [[days:]hours:]minutes");
  constexpr const char* kSought[] = {"text", "text in EBCDIC", "hexadecimal data"};
  for (size_t i = 0; i < kSearchFlags.size(); ++i) {
    arguments.option(
        {'-', kSearchFlags[i]}, "DATA", flags.searches[i],
        fmt::format("Only messages {} this {}", i % 2 == 0 ? "with" : "without", kSought[i / 2]));
  }
  arguments.flag("-h", flags.strip, "Take off any MQDLH and MQXQH");
  arguments.flag("-p", flags.purge, "With -I, no effect: what is not selected always stays").excludes("-i");
  arguments.option("-P", "CCSID", flags.page, "Convert to this CCSID, or CCSID:X'encoding'");
  arguments.option("-t", "COUNT", flags.unit_of_work, "Messages in a unit of work (200); -1 for all")
      .range(-1, INT32_MAX);
  arguments.option("-w", "SECONDS", flags.wait_seconds, "Wait this long for each message").range(0, 999'999);
  arguments.option("-b", "KB", flags.buffer, "No effect: the buffer grows as needed");
  arguments.flag("-q", flags.quiet, "Print no progress or summary");
  arguments.footer(
      "Examples:\n  dmpmqmsg -m QM1 -i ORDERS -f orders.txt\n  dmpmqmsg -m QM2 -o ORDERS -f orders.txt\n"
      "  dmpmqmsg -m QM1 -I ORDERS -o OLD.ORDERS -T 7:0:0\n"
      "Exits with 0 when done, 1 on a failure, or 2 for a bad flag.");
}

Error bad_haul_flag(std::string text) { return {MQRC_OPTIONS_ERROR, std::move(text)}; }

struct HaulDisplay {
  UnloadStyle style;
  std::string listed;  // Of the letters s, M, C and T.
};

Result<HaulDisplay> parse_display(const std::vector<std::string>& values) {
  using enum UnloadStyle::Data;
  HaulDisplay display;
  UnloadStyle& style = display.style;
  for (const std::string& letters : values) {
    for (size_t at = 0; at < letters.size(); ++at) {
      const char letter = letters[at];
      if (const size_t form = std::string_view("aApt").find(letter); form != std::string_view::npos) {
        style.data = std::array{kHexAndText, kInvariant, kPrintable, kLines}[form];
      } else if (letter == 'w') {
        const size_t end = std::min(letters.find_first_not_of("0123456789", at + 1), letters.size());
        const int64_t width = parse_integer(letters.substr(at + 1, end - at - 1)).value_or(0);
        if (width < 10 || width > 1'000'000) return bad_haul_flag("-dw takes a width from 10 to 1000000");
        style.width = width;
        at = end - 1;
      } else if (std::string_view("sMCT").find(letter) != std::string_view::npos) {
        display.listed += letter;
      } else if (std::string_view("cHiN").find(letter) == std::string_view::npos) {
        return bad_haul_flag(fmt::format("-d has no letter '{}'", letter));
      }
      style.application_data_as_text |= letter == 'c';
      style.index |= letter == 'i';
      style.header &= letter != 'H';
      style.descriptor &= letter != 'N';
    }
  }
  return display;
}

Result<Charset> parse_page(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  const std::optional<int64_t> ccsid = parse_integer(parts[0]);
  std::string digits = parts.size() == 2 ? to_upper(parts[1]) : "222";
  std::erase_if(digits, [](char c) { return c == 'X' || c == '\''; });
  const auto encoding = from_hex(std::string(8 - std::min<size_t>(8, digits.size()), '0') + digits);
  if (!ccsid || *ccsid < 1 || *ccsid > UINT16_MAX || parts.size() > 2 || !encoding || encoding->size() != 4)
    return bad_haul_flag("-P takes a CCSID, or CCSID:X'encoding'");
  const Charset page{static_cast<int32_t>(*ccsid), ByteReader(*encoding, ByteOrder::kBig).i32()};
  TENACE_TRY(convert_text("a", {}, page));
  return page;
}

// Gives the milliseconds to wait before each message.
Result<std::function<int64_t(const MQMD&)>> parse_delay(std::string_view text) {
  using Delay = std::function<int64_t(const MQMD&)>;
  const bool relative = text.starts_with('r');
  if (relative) text = text.substr(1, text.size() - (text.ends_with('%') ? 2 : 1));
  const std::optional<int64_t> number = relative && text.empty() ? 100 : parse_integer(text);
  if (!number || *number > INT16_MAX * 1000 || *number < (relative ? 0 : INT16_MIN * 1000))
    return bad_haul_flag(
        "-D takes milliseconds, minus milliseconds for a random wait, or r and a percentage");
  if (!relative)
    return Delay([ms = *number](const MQMD&) {
      return ms >= 0 ? ms : static_cast<int64_t>(system_random().below(-ms));
    });
  return Delay([percent = *number, before = std::optional<int64_t>()](const MQMD& md) mutable {
    const std::optional<int64_t> earlier = std::exchange(before, put_wall_ms(md));
    return earlier && before ? (*before - *earlier) / 100 * percent : 0;
  });
}

void list_hauled(const std::string& letters, const Parcel& parcel, uint64_t position) {
  const MQMD& md = parcel.md;
  std::string line = fmt::format("{:>7} {:>9} {:<14} {:<8}", position, parcel.data.size(),
                                 md.Persistence == MQPER_PERSISTENT ? "persistent" : "non-persistent",
                                 printable(field_text(md.Format)));
  for (const char letter : letters) {
    if (letter == 'M' || letter == 'C')
      line += " " + to_hex(bytes_of(letter == 'M' ? md.MsgId : md.CorrelId));
    if (const auto put_ms = put_wall_ms(md); letter == 'T' && put_ms)
      line += fmt::format(" {}s", (system_clock().wall_ms() - *put_ms) / 1000);
  }
  print_line(line);
}

Status plan_files(const HaulFlags& flags, const HaulDisplay& display, Haul& haul) {
  std::vector<std::string> files = flags.files;
  if (!flags.forced_file.empty()) files.push_back(flags.forced_file);
  if (flags.input().empty()) {
    if (files.empty()) return bad_haul_flag("name a source: a queue with -i or -I, or a file with -f");
    std::error_code absent;
    if (files.size() > 1 && (files[0] == files[1] || std::filesystem::equivalent(files[0], files[1], absent)))
      return bad_haul_flag("the file to read is the file to write");
    haul.from_file.emplace(files.front());
    files.erase(files.begin());
  }
  if (files.size() > 1) return bad_haul_flag("there can be only one file to write");
  if (files.empty()) {
    if (flags.output.empty() && (display.listed.empty() || haul.removes))
      return bad_haul_flag("name a target: a queue with -o, or a file with -f");
    // No error, since scripts give an unload and its load the same flags.
    if (display.style != UnloadStyle() && !flags.quiet)
      print_error("dmpmqmsg: -d shapes a file that is written. None is, so the messages stay as they are.");
    return {};
  }
  const bool appends = std::ranges::any_of(flags.modes, [](const std::string& mode) { return mode != "b"; });
  if (files.front().starts_with('-'))
    return bad_haul_flag("'" + files.front() + "' is no file's name. Write ./ before one that starts with -");
  if (haul.removes &&
      ((!display.style.header && !appends) || (!display.listed.empty() && files.front() == "stdout")))
    return bad_haul_flag(
        "with -dH, or a list on stdout, the file could not be loaded. Use -i, or leave that out");
  using enum UnloadOutput::IfExists;
  haul.to_file.emplace(
      files.front(),
      appends                     ? kAppend
      : flags.forced_file.empty() ? kRefuse
                                  : kReplace,
      display.style,
      unload_header(flags.input().empty() || flags.queue_managers.empty() ? "" : flags.queue_managers[0],
                    flags.input(), system_clock().wall_ms()));
  return {};
}

Status plan_haul(const HaulFlags& flags, Haul& haul) {
  for (const std::string& name : {flags.input(), flags.output}) {
    if (!name.empty() && !is_object_name(name)) return bad_haul_flag("'" + name + "' is not a queue name");
  }
  if (flags.queue_managers.size() > 2) return bad_haul_flag("-m can name two queue managers at most");
  if (flags.range) TENACE_TRY(haul.selection.parse_range(*flags.range));
  if (flags.age) TENACE_TRY(haul.selection.parse_age(*flags.age));
  for (const std::string& id : flags.ids) TENACE_TRY(haul.selection.parse_id(id));
  for (size_t i = 0; i < kSearchFlags.size(); ++i) {
    for (const std::string& text : flags.searches[i])
      TENACE_TRY(haul.selection.add_search(kSearchFlags[i], text));
  }
  if (flags.input().empty() && (flags.page || flags.purge))
    return bad_haul_flag("-P and -p need a queue to read");
  if (flags.page) {
    TENACE_ASSIGN(haul.convert_to, parse_page(*flags.page));
  }
  haul.removes = !flags.take.empty();
  haul.strips_headers = flags.strip;
  haul.wait_ms = static_cast<int32_t>(flags.wait_seconds * 1000);
  haul.unit_of_work = flags.unit_of_work < 0 ? UINT64_MAX : flags.delay ? 1 : flags.unit_of_work;
  TENACE_ASSIGN(const HaulDisplay display, parse_display(flags.display));
  TENACE_ASSIGN(auto delay, parse_delay(flags.delay.value_or("0")));
  haul.on_message = [delay, listed = display.listed](const Parcel& parcel, uint64_t position) {
    pause_unless_stopped(delay(parcel.md));
    if (!listed.empty()) list_hauled(listed, parcel, position);
  };
  return plan_files(flags, display, haul);
}

// The connections outlast the haul that uses them.
Status open_haul_queues(const HaulFlags& flags,
                        std::map<std::string, std::unique_ptr<MqiConnection>>& connections, Haul& haul) {
  MqiAddress address{
      .target = {.application = "dmpmqmsg", .options = flags.client ? MQCNO_CLIENT_BINDING : 0}};
  // qload takes these names for the two kinds of connection.
  if (flags.library.starts_with("mqic")) {
    address.target.options = MQCNO_CLIENT_BINDING;
  } else if (!flags.library.empty() && flags.library != "mqm") {
    TENACE_ASSIGN(address.library, MqiLibrary::load(flags.library));
  }
  if (!flags.user.empty()) address.target.credentials = {flags.user, read_secret_line()};
  const auto open = [&](bool is_target, const std::string& name, int32_t options) -> Result<HaulQueue> {
    const auto& names = flags.queue_managers;
    address.target.queue_manager = names.empty() ? "" : is_target ? names.back() : names.front();
    std::unique_ptr<MqiConnection>& connection = connections[address.target.queue_manager];
    if (!connection) {
      TENACE_ASSIGN(connection, MqiConnection::connect(address));
    }
    TENACE_ASSIGN(auto queue, connection->open(name, options));
    return HaulQueue{connection.get(), std::move(queue)};
  };
  constexpr std::pair<int32_t, int32_t> kContexts[] = {
      {MQOO_SET_ALL_CONTEXT, MQPMO_SET_ALL_CONTEXT},
      {MQOO_SET_IDENTITY_CONTEXT, MQPMO_SET_IDENTITY_CONTEXT},
      {MQOO_PASS_ALL_CONTEXT, MQPMO_PASS_ALL_CONTEXT},
      {MQOO_PASS_IDENTITY_CONTEXT, MQPMO_PASS_IDENTITY_CONTEXT},
      {0, MQPMO_DEFAULT_CONTEXT},
      {0, MQPMO_NO_CONTEXT}};
  const auto [open_context, put_context] = kContexts[std::string_view("AIaidn").find(flags.context)];
  const bool passes = flags.context == "a" || flags.context == "i";
  haul.context = put_context;
  if (!flags.input().empty()) {
    const int32_t input = haul.removes ? MQOO_INPUT_AS_Q_DEF | (passes ? MQOO_SAVE_ALL_CONTEXT : 0) : 0;
    TENACE_ASSIGN(haul.from_queue, open(false, flags.input(), MQOO_BROWSE | input));
  }
  if (flags.output.empty()) return {};
  TENACE_ASSIGN(haul.to_queue, open(true, flags.output, MQOO_OUTPUT | open_context));
  if (passes && !(haul.removes && haul.from_queue->connection == haul.to_queue->connection))
    return bad_haul_flag("-Ca and -Ci pass context on only in a move within one queue manager");
  const auto place = [](const HaulQueue& end) {
    return std::tie(end.queue.resolved_name, end.queue.resolved_queue_manager);
  };
  if (haul.from_queue && place(*haul.from_queue) == place(*haul.to_queue))
    return bad_haul_flag("the source and the target are one queue, so it would never end");
  return {};
}

void print_haul_summary(const Haul& haul, const HaulCounts& counts) {
  static constexpr char kLine[] = "{:<7} - Files:{:>4}  Messages:{:>7}  Bytes:{:>10}";
  print_error(fmt::format(kLine, "Read", haul.from_file ? haul.from_file->files() : 0, counts.read,
                          counts.read_bytes));
  const uint64_t written = haul.to_file || haul.to_queue ? 1 : 0;
  print_error(fmt::format(kLine, "Written", haul.to_file ? haul.to_file->files() : 0,
                          written * counts.written, written * counts.written_bytes));
}

}  // namespace

int run_dmpmqmsg(Arguments& arguments) {
  HaulFlags flags;
  declare_haul_flags(arguments, flags);
  if (const auto exit_code = arguments.parse()) return *exit_code;
  std::map<std::string, std::unique_ptr<MqiConnection>> connections;
  Haul haul;
  if (const Status planned = plan_haul(flags, haul); !planned.ok())
    return arguments.reject(planned.error().text);
  if (const Status opened = open_haul_queues(flags, connections, haul); !opened.ok()) {
    print_error("dmpmqmsg: " + opened.error().text + ".");
    return kHaulFailed;
  }

  std::signal(SIGPIPE, SIG_IGN);
  catch_stop_signals();
  int64_t shown_ms = system_clock().steady_ms();
  haul.on_progress = [&, interval_ms = isatty(STDERR_FILENO) != 0 ? 1000 : 10'000](const HaulCounts& counts) {
    if (!flags.quiet && system_clock().steady_ms() - shown_ms >= interval_ms) {
      shown_ms = system_clock().steady_ms();
      print_error(fmt::format("Read {} messages, {} bytes, so far.", counts.read, counts.read_bytes));
    }
    return pause_unless_stopped(0);
  };
  HaulCounts counts;
  const Status hauled = run_haul(haul, counts);
  if (!hauled.ok()) {
    print_error("dmpmqmsg: " + hauled.error().text + ".");
    const std::string how = haul.to_file ? " Add -aa to go on with the same file." : "";
    if (haul.removes) {
      print_error(fmt::format("{} messages were written. The others are still on {}.{}", counts.written,
                              flags.input(), counts.written == 0 ? "" : how));
    } else if (counts.written > 0) {
      print_error(fmt::format("{} messages were written. To go on after them, use -r {}..{}", counts.written,
                              counts.position + 1, how));
    } else {
      print_error("0 messages were written.");
    }
  }
  if (!flags.quiet) print_haul_summary(haul, counts);
  return hauled.ok() ? 0 : kHaulFailed;
}

}  // namespace tenace
