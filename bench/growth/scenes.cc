// Each scene makes much of one thing, and then measures work that should or should not depend on how much.
#include <array>
#include <chrono>
#include <latch>
#include <memory>
#include <thread>

#include <fmt/core.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/text.h"
#include "growth/delayed_sender.h"
#include "growth/trial.h"

namespace tenace::bench {
namespace {

using namespace std::chrono_literals;
using enum Growth;

constexpr uint64_t kRepeats = 1000;  // Of work that is too small to measure alone.
constexpr uint64_t kFewRepeats = 100;
constexpr uint64_t kCallsInWork = 1000;
constexpr uint64_t kLoaders = 4;
constexpr size_t kSmallBytes = 256, kLargeBytes = 4'000'000;
constexpr size_t kBytesForCheckpoint = 40'000'000;
constexpr MQLONG kPatienceMs = 600'000;
constexpr MQLONG kAllUses = MQOO_OUTPUT | MQOO_INPUT_SHARED | MQOO_BROWSE | MQOO_INQUIRE;
constexpr double kMostMib = 100;

MQMD descriptor(std::optional<uint64_t> key = std::nullopt) {
  MQMD md = {MQMD_DEFAULT};
  md.Version = MQMD_VERSION_2;
  if (key) set_key(md, *key);
  return md;
}

std::function<void()> repeated(uint64_t count, std::function<void(uint64_t)> step) {
  return [count, step = std::move(step)] {
    for (uint64_t i = 0; i < count; ++i) step(i);
  };
}

// Runs `command` with each number below `count` in place of {0}. Parallel scripts share their syncs.
void mqsc_for_each(uint64_t count, std::string_view command) {
  on_threads(kLoaders, [&](uint64_t thread) {
    std::string script;
    for (uint64_t i = thread; i < count; i += kLoaders)
      script += fmt::format(fmt::runtime(command), i) + "\n";
    mqsc(script);
  });
}

// A connection with Q open.
class Program : public Connection {
 public:
  Program() : queue_(open("Q", kAllUses)) {}

  MQHOBJ queue() const { return queue_; }
  void send(MQMD md = descriptor(), MQLONG options = 0) { put(queue_, md, options, "x"); }
  void take(MQMD md = descriptor(), MQLONG options = 0, MQLONG wait_ms = 0) {
    require(get(queue_, md, options, wait_ms, kSmallBytes).has_value(), "a message is missing");
  }
  void put_and_get(uint64_t key) {
    send(descriptor(key));
    take(descriptor(key));
  }
  // Puts messages with the keys from 0, under syncpoint so that they need no answers.
  void load(uint64_t count, const std::function<void(MQMD&)>& adjust, std::string_view body = "x") {
    for (uint64_t key = 0; key < count; ++key) {
      MQMD md = descriptor(key);
      adjust(md);
      put(queue_, md, MQPMO_SYNCPOINT | MQPMO_ASYNC_RESPONSE, body);
      if ((key + 1) % kCallsInWork == 0) commit();
    }
    commit();
  }
  void publish(std::string_view topic, MQLONG options = 0, std::string_view body = "x",
               MQLONG persistence = 0) {
    const MQHOBJ handle = open_topic(topic);
    MQMD md = descriptor();
    md.Persistence = persistence;
    put(handle, md, options, body);
    close(handle);
  }

 private:
  MQHOBJ queue_;
};

void persistent(MQMD& md) { md.Persistence = MQPER_PERSISTENT; }
void idle() { std::this_thread::sleep_for(3s); }
void empty_the_queue() { mqsc("DEFINE QLOCAL(Q) MAXDEPTH(999999999) REPLACE\nCLEAR QLOCAL(Q)"); }

// Threads that each wait in one get, until the scene sends what they wait for.
class Waiters {
 public:
  Waiters(uint64_t count, const std::function<void(Program&, uint64_t number)>& wait) {
    const auto connected = std::make_shared<std::latch>(count);
    for (uint64_t number = 0; number < count; ++number) {
      threads_.emplace_back([=] {
        Program program;
        connected->count_down();
        wait(program, number);
      });
    }
    connected->wait();
  }

 private:
  std::vector<std::jthread> threads_;
};

std::string coloured(std::string_view colour) {
  std::string folder = fmt::format("<usr><colour>{}</colour></usr>", colour);
  folder.resize((folder.size() + 3) / 4 * 4, ' ');
  const auto length = static_cast<MQLONG>(folder.size());
  MQRFH2 header = {MQRFH2_DEFAULT};
  header.StrucLength += static_cast<MQLONG>(sizeof length) + length;
  return fmt::format("{}{}{}x", bytes_of(header), bytes_of(length), folder);
}

// A body that is not in the cache costs several times more, so both sizes of a scene are on one side of that.
template <size_t PaddingBytes>
void selectors(Trial& trial) {
  constexpr uint64_t kWaiting = 10;
  const auto headed = [](MQMD& md) { set_field(md.Format, MQFMT_RF_HEADER_2); };
  const auto get_blue = [](Program& program, MQLONG wait_ms) {
    const MQHOBJ blue = program.open("Q", MQOO_INPUT_SHARED, "colour = 'blue'");
    MQMD md = descriptor();
    require(program.get(blue, md, 0, wait_ms, kSmallBytes).has_value() == (wait_ms > 0),
            "a selector is wrong");
    program.close(blue);
  };
  Program program;
  program.load(trial.size(), headed, coloured("red").append(PaddingBytes, 'x'));
  trial.measure({"A get whose selector matches nothing", kLinear, [&] { get_blue(program, 0); }});

  const Waiters waiters(kWaiting, [&](Program& waiter, uint64_t) { get_blue(waiter, kPatienceMs); });
  trial.measure(
      {"1,000 puts and gets beside ten waiting selectors", kConstant, repeated(kRepeats, [&](uint64_t) {
         program.send();
         MQMD md = descriptor();
         require(program.get(program.queue(), md, 0, 0, kSmallBytes + PaddingBytes).has_value(),
                 "a message is missing");
       })});
  program.load(kWaiting, headed, coloured("blue"));
}

void groups(Trial& trial) {
  constexpr MQLONG kWhole = MQGMO_LOGICAL_ORDER | MQGMO_ALL_MSGS_AVAILABLE;
  const uint64_t count = trial.size();
  Program sender, reader;
  const auto send_member = [&](uint64_t number) {
    MQMD md = descriptor();
    md.GroupId[0] = 'G';
    md.MsgSeqNumber = static_cast<MQLONG>(number);
    md.MsgFlags = number == count ? MQMF_LAST_MSG_IN_GROUP : MQMF_MSG_IN_GROUP;
    sender.send(md);
  };
  const auto read_all = repeated(count, [&](uint64_t) { reader.take(descriptor(), kWhole, kPatienceMs); });
  trial.measure({"The group arrives and is read, while a get waits for all of it", kLinear, [&] {
                   const std::jthread reading(read_all);
                   repeated(count, [&](uint64_t i) { send_member(i + 1); })();
                 }});
  trial.measure({"Reading a group that arrived backwards", kLinear, read_all,
                 repeated(count, [&](uint64_t i) { send_member(count - i); })});
}

void wildcards(Trial& trial) {
  Program publisher;
  std::optional<Program> owner;
  const auto subscribe_all = [&] {
    if (owner) return;
    owner.emplace();
    for (uint64_t i = 0; i < trial.size(); ++i) owner->subscribe(fmt::format("rates/{}/#", i));
  };
  trial.measure({"1,000 publications with one match", kConstant,
                 repeated(kRepeats, [&](uint64_t) { publisher.publish("rates/0/eur"); }), subscribe_all});
  trial.measure({"Their owner's MQDISC", kLinear, [&] { owner.reset(); }, subscribe_all});
}

void subscribers(Trial& trial) {
  Program program;
  for (uint64_t i = 0; i < trial.size(); ++i) program.subscribe("news");
  trial.measure({"A small publication to all", kLinear, [&] { program.publish("news"); }});
  trial.measure({"1,000 more subscribe and leave", kConstant, repeated(kRepeats, [&](uint64_t) {
                   program.close(program.subscribe("news", program.queue()).handle);
                 })});
}

void fan_out(Trial& trial) {
  mqsc_for_each(trial.size(), "DEFINE SUB(S{0}) TOPICSTR('news') DESTCLAS(MANAGED)");
  Program program;
  const std::string body = body_for(1, kLargeBytes);
  for (const MQLONG persistence : {MQPER_PERSISTENT, MQPER_NOT_PERSISTENT}) {
    trial.measure({.what = fmt::format("A {}persistent publication of 4 MB", persistence != 0 ? "" : "non-"),
                   .growth = kLinear,
                   .work = [&] { program.publish("news", 0, body, persistence); },
                   .most_mib = kMostMib});
  }
}

void durable_subscribers(Trial& trial) {
  mqsc_for_each(trial.size(), "DEFINE SUB(S{0}) TOPICSTR('news') DESTCLAS(MANAGED)");
  Program program;
  const std::string body = body_for(1, 2048);
  trial.measure({"A persistent publication of 2 KiB to all", kLinear,
                 [&] { program.publish("news", 0, body, MQPER_PERSISTENT); }});
}

void backlog(Trial& trial) {
  const std::string body = body_for(1, 600);  // Long enough to be shared.
  Program program;
  for (int i = 0; i < 10; ++i) program.subscribe("news", program.queue());
  const MQHOBJ topic = program.open_topic("news");
  trial.measure({"They pile up unread", kLinear, repeated(trial.size(), [&](uint64_t) {
                   MQMD md = descriptor();
                   program.put(topic, md, 0, body);
                 })});
}

void topics(Trial& trial) {
  mqsc_for_each(trial.size(), "DEFINE TOPIC(T{0}) TOPICSTR('rates/{0}')");
  Program program;
  trial.measure({"1,000 publications, each with an open", kConstant,
                 repeated(kRepeats, [&](uint64_t) { program.publish("rates/0/eur"); })});
}

void retained(Trial& trial) {
  Program program;
  const auto retain = [&](uint64_t i) { program.publish(fmt::format("rates/{}", i), MQPMO_RETAIN); };
  const auto subscribe = [&](std::string_view topic) {
    program.close(program.subscribe(topic, program.queue()).handle);
  };
  repeated(trial.size(), retain)();
  trial.measure({"Replacing one, 1,000 times", kConstant, repeated(kRepeats, [&](uint64_t) { retain(0); })});
  trial.measure(
      {"1,000 subscriptions to one", kConstant, repeated(kRepeats, [&](uint64_t) { subscribe("rates/0"); })});
  trial.measure({"A subscription to all", kLinear, [&] { subscribe("rates/#"); }});
}

void queues(Trial& trial) {
  mqsc_for_each(trial.size(), "DEFINE QLOCAL(Q{0})");
  Program program;
  const auto open_and_close = [&](const char* name) {
    return repeated(kRepeats,
                    [&program, name](uint64_t) { program.close(program.open(name, MQOO_INPUT_SHARED)); });
  };
  trial.measure({"Opening an unused one for input, 1,000 times", kConstant, open_and_close("Q0")});
  trial.measure({"Making 1,000 temporary queues", kConstant, open_and_close("SYSTEM.DEFAULT.MODEL.QUEUE")});
  trial.measure({"Displaying and altering one, 100 times", kConstant, [] {
                   mqsc_for_each(kFewRepeats, "DISPLAY QLOCAL(Q0) ALL\nALTER QLOCAL(Q0) DESCR('{0}')");
                 }});
  trial.measure({"Displaying all", kLinear, [] { mqsc("DISPLAY QLOCAL(*) CURDEPTH"); }});
  // The first pause after changes brings a checkpoint, which has its own row.
  trial.measure({"Idling for 3 s", kConstant, idle, idle});

  for (uint64_t i = 0; i < trial.size(); ++i) {
    const MQHOBJ queue = program.open(fmt::format("Q{}", i), MQOO_OUTPUT);
    MQMD md = descriptor();
    program.put(queue, md, 0, "x");
    program.close(queue);
  }
  trial.measure(
      {"A put every 10 ms for 3 s, while each has a message", kConstant, repeated(300, [&](uint64_t) {
         program.send();
         std::this_thread::sleep_for(10ms);
       })});
  trial.measure({"`tenace status`", kLinear, [] { run_command("tenace status BENCH >/dev/null"); }});
  const std::string body = body_for(1, kBytesForCheckpoint / kRepeats);
  trial.measure({"Persistent puts that cause a checkpoint", kLinear,
                 [&] { program.load(kRepeats, persistent, body); }});
}

void handles(Trial& trial) {
  std::optional<Program> program;
  const auto open_all = [&] {
    if (program) return;
    program.emplace();
    for (uint64_t i = 0; i < trial.size(); ++i) program->open("Q", kAllUses);
  };
  trial.measure({"1,000 opens, puts, gets, commits and closes", kConstant,
                 repeated(kRepeats,
                          [&](uint64_t) {
                            program->close(program->open("Q", kAllUses));
                            program->send(descriptor(), MQPMO_SYNCPOINT);
                            program->take(descriptor(), MQGMO_SYNCPOINT);
                            program->commit();
                          }),
                 open_all});
  trial.measure({"Their owner's MQDISC", kLinear, [&] { program.reset(); }, open_all});
}

void waiting_gets(Trial& trial) {
  Program program;
  const uint64_t count = trial.size();
  const Waiters waiters(count,
                        [](Program& waiter, uint64_t key) { waiter.take(descriptor(key), 0, kPatienceMs); });
  trial.measure({"1,000 puts and gets with another CorrelId", kConstant,
                 repeated(kRepeats, [&](uint64_t) { program.put_and_get(count); })});
  trial.measure(
      {"100 connections come and go", kConstant, repeated(kFewRepeats, [](uint64_t) { Program(); })});
  repeated(count, [&](uint64_t key) { program.send(descriptor(key)); })();
}

void competing_gets(Trial& trial) {
  Program program;
  constexpr MQLONG kLast = MQFB_QUIT;
  const Waiters waiters(trial.size(), [](Program& waiter, uint64_t) {
    for (MQMD md = descriptor(); md.Feedback != kLast;) {
      md = descriptor();
      require(waiter.get(waiter.queue(), md, 0, kPatienceMs, kSmallBytes).has_value(),
              "a message is missing");
    }
  });
  trial.measure(
      {"1,000 puts, each taken by one", kConstant, repeated(kRepeats, [&](uint64_t) { program.send(); })});
  MQMD last = descriptor();
  last.Feedback = kLast;
  repeated(trial.size(), [&](uint64_t) { program.send(last); })();
}

void full_queue(Trial& trial) {
  constexpr MQLONG kAnHour = 36'000;
  Program program;
  program.load(trial.size(), [](MQMD& md) { md.Expiry = kAnHour; });
  mqsc(fmt::format("ALTER QLOCAL(Q) MAXDEPTH({})", trial.size()));
  trial.measure({"1,000 puts that are refused", kConstant, repeated(kRepeats, [&](uint64_t) {
                   MQMD md = descriptor();
                   program.put(program.queue(), md, 0, "x", MQRC_Q_FULL);
                 })});
}

void expiry(Trial& trial) {
  constexpr uint64_t kLoadedInMs = 25;  // Few enough that all are queued before the first expires.
  Program program;
  const auto load = [&] {
    const int64_t due_ms =
        system_clock().steady_ms() + 1000 + static_cast<int64_t>(trial.size() / kLoadedInMs);
    program.load(trial.size(), [&](MQMD& md) {
      persistent(md);
      md.Expiry = static_cast<MQLONG>(std::max<int64_t>((due_ms - system_clock().steady_ms()) / 100, 1));
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(due_ms - system_clock().steady_ms()) - 500ms);
  };
  const auto await_none = [&] {
    while (program.depth(program.queue()) > 0) std::this_thread::sleep_for(100ms);
  };
  trial.measure({"All expire at once", kLinear, await_none, load});
}

void delays(Trial& trial) {
  constexpr int64_t kADayMs = 86'400'000;
  mqsc("ALTER QLOCAL(SYSTEM.DDELAY.LOCAL.QUEUE) MAXDEPTH(999999999)");
  DelayedSender sender;
  Program program;
  sender.send(trial.size(), kADayMs);
  trial.measure({"Idling for 3 s", kConstant, idle, idle});
  trial.measure({"1,000 more are sent, fall due and are got", kConstant, [&] {
                   sender.send(kRepeats, 1);
                   repeated(kRepeats,
                            [&](uint64_t) { program.take(descriptor(), MQGMO_SYNCPOINT, kPatienceMs); })();
                   program.commit();
                 }});
}

void segments(Trial& trial) {
  constexpr size_t kBufferBytes = 8192;
  Program program;
  const std::string body = body_for(1, kLargeBytes);
  for (uint64_t left = trial.size(); left > 0; --left) {
    MQMD md = descriptor();
    md.MsgFlags = left == 1 ? MQMF_LAST_SEGMENT : MQMF_SEGMENT;
    program.put(program.queue(), md, MQPMO_LOGICAL_ORDER, body);
  }
  const auto get_whole = [&] {
    MQMD md = descriptor();
    require(program.get(program.queue(), md, MQGMO_COMPLETE_MSG, 0, kBufferBytes, MQRC_TRUNCATED_MSG_FAILED)
                .has_value(),
            "the segments are missing");
  };
  trial.measure(
      {.what = "A get of the whole into 8 KB", .growth = kLinear, .work = get_whole, .most_mib = kMostMib});
}

void units_of_work(Trial& trial) {
  Program holder, other;
  MQMD kept = descriptor();
  persistent(kept);
  const auto put_all = repeated(trial.size(), [&](uint64_t) { holder.send(kept, MQPMO_SYNCPOINT); });
  const auto get_all = repeated(trial.size(), [&](uint64_t) { holder.take(descriptor(), MQGMO_SYNCPOINT); });
  trial.measure({"Committing the puts", kLinear, [&] { holder.commit(); }, put_all});
  trial.measure({"Backing out the gets", kLinear, [&] { holder.back_out(); }, get_all});
  put_all();
  get_all();
  trial.measure({"1,000 puts and gets beside them", kConstant, repeated(kRepeats, [&](uint64_t) {
                   other.send();
                   other.take();
                 })});
}

void first_get_by_id(Trial& trial) {
  Program().load(trial.size(), persistent);
  const auto browse_last = [&] {
    Program().take(descriptor(trial.size() - 1), MQGMO_BROWSE_FIRST, kPatienceMs);
  };
  trial.measure({"The first get by id after a start", kLinear, browse_last, [&] { trial.restart(); }});
}

void deep_queue(Trial& trial) {
  first_get_by_id(trial);
  const uint64_t count = trial.size();
  Program program;
  trial.measure({"1,000 puts and gets by id", kConstant,
                 repeated(kRepeats, [&](uint64_t) { program.put_and_get(count); })});
  trial.measure({"1,000 browses by id", kConstant, repeated(kRepeats, [&](uint64_t) {
                   program.take(descriptor(count - 1), MQGMO_BROWSE_FIRST);
                 })});
  std::array<Connection::Token, 2> tokens;  // Two, because a handle's search resumes if it is the same.
  for (size_t i = 0; i < tokens.size(); ++i) {
    program.take(descriptor(count - 1 - i), MQGMO_BROWSE_FIRST);
    tokens[i] = program.last_token();
  }
  const auto browse_by_token = [&](uint64_t i) {
    require(program.browse(program.queue(), tokens[i % tokens.size()]), "a token names no message");
  };
  trial.measure({"1,000 browses by message token, after the first", kConstant,
                 repeated(kRepeats, browse_by_token), [&] { browse_by_token(1); }});
  trial.measure({"Displaying its status, 100 times", kConstant,
                 [] { mqsc_for_each(kFewRepeats, "DISPLAY QSTATUS(Q) ALL"); }});
}

void marks(Trial& trial) {
  Program().load(trial.size(), [](MQMD&) {});
  trial.measure({"Browsing and marking each, always from the first", kLinear, [&] {
                   Program program;
                   for (uint64_t i = 0; i < trial.size(); ++i) {
                     program.take(descriptor(),
                                  MQGMO_BROWSE_FIRST | MQGMO_UNMARKED_BROWSE_MSG | MQGMO_MARK_BROWSE_HANDLE);
                   }
                 }});
}

void purges(Trial& trial) {
  const auto fill = [&] {
    empty_the_queue();
    Program().load(trial.size(), persistent);
  };
  trial.measure({"CLEAR QLOCAL", kLinear, [] { mqsc("CLEAR QLOCAL(Q)"); }, fill});
  trial.measure({"DELETE QLOCAL PURGE", kLinear, [] { mqsc("DELETE QLOCAL(Q) PURGE"); }, fill});
}

}  // namespace

const std::vector<Scene>& all_scenes() {
  static const std::vector<Scene> kScenes = {
      {"selectors", "messages in the body cache", 4000, selectors<0>},
      {"spilled", "messages of 8 KB, too many for the cache", 5000, selectors<8000>},
      {"groups", "messages in a group", 1000, groups},
      {"wildcards", "wildcard subscriptions", 1000, wildcards},
      {"subscribers", "subscriptions to one topic", 1000, subscribers},
      {"fan-out", "durable subscriptions", 20, fan_out},
      {"durables", "durable subscriptions to one topic", 500, durable_subscribers},
      {"backlog", "publications to ten subscribers", 10'000, backlog},
      {"topics", "topic objects", 1000, topics},
      {"retained", "retained publications", 2000, retained},
      {"queues", "queues", 5000, queues},
      {"handles", "handles of one connection", 2000, handles},
      {"waiters", "gets that wait for their CorrelIds", 100, waiting_gets},
      {"competitors", "gets that wait for any message", 100, competing_gets},
      {"full", "messages that can expire, on a full queue", 20'000, full_queue},
      {"expiry", "persistent messages", 10'000, expiry},
      {"delayed", "delayed messages that wait", 100'000, delays},
      {"segments", "segments of 4 MB", 15, segments},
      {"work", "persistent messages in one unit of work", 1000, units_of_work},
      {"marks", "messages", 2000, marks},
      {"deep", "persistent messages", 50'000, deep_queue},
      {"purges", "persistent messages", 50'000, purges},
      {"deepest", "persistent messages", 1'000'000, first_get_by_id, false},
  };
  return kScenes;
}

}  // namespace tenace::bench
