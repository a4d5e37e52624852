#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include <gtest/gtest.h>

#include "net/batch_sender.h"
#include "net/conduit.h"
#include "net/dialer.h"
#include "net/socket_stream.h"
#include "net_fixture.h"

namespace tenace {
namespace {

TEST(ConnectionName, TakesListsAndTheDefaultPort) {
  const std::vector<Endpoint> expected{{"a.example", 1500}, {"::1", 1414}, {"b", 7}};
  EXPECT_EQ(*parse_connection_name("a.example(1500), ::1 ,b ( 7 )"), expected);
}

TEST(ConnectionName, RefusesWhatIsNotOne) {
  for (const char* bad :
       {"", "a,", "(1414)", "a(", "a()", "a(0)", "a(65536)", "a(x)", "a(1)b", "a b", "a)"}) {
    EXPECT_EQ(parse_connection_name(bad).reason(), MQRC_HOST_NOT_AVAILABLE) << bad;
  }
}

TEST_F(Net, TheHookRunsAfterEventsAndBeforeDeferredTasks) {
  std::string order;
  loop_.post([&] {
    loop_.defer([&] { order += "deferred"; });
    order += "event ";
    loop_.stop();
  });
  loop_.after_each_batch([&] {
    if (order == "event ") order += "hook ";
    return INT64_MAX;
  });
  loop_.run();
  EXPECT_EQ(order, "event hook deferred");
}

TEST_F(Net, TheHookRunsAgainAtItsDeadline) {
  const int64_t due_ms = system_clock().steady_ms() + 5;
  loop_.after_each_batch([&] {
    if (system_clock().steady_ms() >= due_ms) loop_.stop();
    return due_ms;
  });
  loop_.run();
  EXPECT_GE(system_clock().steady_ms(), due_ms);
}

TEST_F(Net, OnlyATimersLatestTaskRuns) {
  std::string fired;
  Timer replaced(loop_);
  Timer cancelled(loop_);
  replaced.start(0, [&] { fired += "first "; });
  cancelled.start(0, [&] { fired += "cancelled "; });
  Timer(loop_).start(0, [&] { fired += "destroyed "; });
  cancelled.cancel();
  replaced.start(2, [&] { fired += "second"; });
  run_until([&] { return fired.ends_with("second"); });
  EXPECT_EQ(fired, "second");
}

TEST_F(Net, SignalsAndOtherThreadsReachTheLoop) {
  int seen = 0;
  loop_.on_signal(SIGUSR1, [&] { ++seen; });
  std::thread([&] { loop_.post([] { std::raise(SIGUSR1); }); }).join();
  run_until([&] { return seen == 1; });
}

TEST_F(Net, ASlowReaderGetsEveryByteAndThenTheEnd) {
  const auto client = connect();
  EXPECT_TRUE(served_->peer().loopback);
  std::string expected;
  for (int i = 0; i < 200; ++i) {
    const std::string chunk(100'001, static_cast<char>(i));
    expected += chunk;
    served_->write(chunk);
  }
  run_until([] { return true; });
  ASSERT_GT(served_->unsent_bytes(), 0u);
  std::string received;
  std::thread reader([&] { received = read_to_end(*client); });
  run_until([&] { return recorder_.drained; });
  served_->write("last");
  served_->finish();
  served_.reset();
  reader.join();
  EXPECT_TRUE(received == expected + "last");
}

TEST_F(Net, APausedStreamDeliversNothingUntilResumed) {
  auto client = connect();
  served_->pause_reading(true);
  ASSERT_TRUE(client->send("hello", kPatienceMs).ok());
  run_until([] { return true; });
  EXPECT_EQ(recorder_.received, "");
  served_->pause_reading(false);
  client.reset();
  run_until([&] { return recorder_.closed; });
  EXPECT_EQ(recorder_.received, "hello");
}

TEST_F(Net, AChainOfFollowUpsLetsEventsIn) {
  const auto client = connect();
  ASSERT_TRUE(client->send("hello", kPatienceMs).ok());
  int links = 0;
  EventLoop::Task link = [&] {
    ++links;
    loop_.follow_up(link);
  };
  loop_.follow_up(link);
  run_until([&] { return recorder_.received == "hello"; });
  EXPECT_GE(links, 2);
}

TEST_F(Net, ALongBacklogIsAnnouncedAsDrainedThoughItNeededNoWait) {
  class Bottomless final : public Conduit {
   public:
    explicit Bottomless(EventLoop& loop) : loop_(loop) {}
    ssize_t receive(char*, size_t) override { return 0; }
    ssize_t send(std::span<iovec> parts) override { return static_cast<ssize_t>(parts[0].iov_len); }
    void shut_down(int) override {}
    void when_readable(EventLoop::Task) override {}
    void when_writable(EventLoop::Task task) override { loop_.post(std::move(task)); }

   private:
    EventLoop& loop_;
  };
  served_ = make_stream(loop_, std::make_unique<Bottomless>(loop_), {});
  served_->start(recorder_);
  served_->write(std::string(kLongBacklogBytes, 'x'));
  run_until([&] { return recorder_.drained; });
  EXPECT_EQ(served_->unsent_bytes(), 0u);
}

TEST_F(Net, AStreamThatWasWaitingWritesBeforeOneThatWasJustRead) {
  // It receives one byte, if it is the one that speaks, and notes what is sent.
  class Noting final : public Conduit {
   public:
    Noting(EventLoop& loop, std::string& sent, bool speaks) : loop_(loop), sent_(sent), speaks_(speaks) {}
    ssize_t receive(char* buffer, size_t) override { return *buffer = 1; }
    ssize_t send(std::span<iovec> parts) override {
      sent_.append(static_cast<const char*>(parts[0].iov_base), parts[0].iov_len);
      return static_cast<ssize_t>(parts[0].iov_len);
    }
    void shut_down(int) override {}
    void when_readable(EventLoop::Task task) override {
      if (std::exchange(speaks_, false)) loop_.post(std::move(task));
    }
    void when_writable(EventLoop::Task) override {}

   private:
    EventLoop& loop_;
    std::string& sent_;
    bool speaks_;
  };
  struct Answering final : StreamHandler {
    void on_data(std::string_view) override {
      putter->write("answer ");
      getter->write("message ");
    }
    void on_closed(const Status&) override {}
    std::unique_ptr<Stream> putter, getter;
  } both;
  std::string sent;
  both.putter = make_stream(loop_, std::make_unique<Noting>(loop_, sent, true), {});
  both.getter = make_stream(loop_, std::make_unique<Noting>(loop_, sent, false), {});
  both.putter->start(both);
  both.getter->start(both);
  run_until([&] { return both.putter->unsent_bytes() > 0 || !sent.empty(); });
  EXPECT_EQ(sent, "message answer ");
}

// More streams than one batch of sends takes, with writes that fit, that must wait, and that fail.
TEST_F(Net, StreamsThatWriteInOneBatchEachSendTheirOwnBytesInOrder) {
  constexpr size_t kStreams = 2 * BatchSender::kMaxSends + 1;
  std::vector<std::unique_ptr<Stream>> writers, readers;
  std::vector<Recorder> recorders(2 * kStreams);
  std::vector<std::string> sent(kStreams);
  for (size_t i = 0; i < kStreams; ++i) {
    int ends[2];
    ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
    writers.push_back(std::move(*make_socket_stream(loop_, SocketHandle(ends[0]))));
    readers.push_back(std::move(*make_socket_stream(loop_, SocketHandle(ends[1]))));
    writers[i]->start(recorders[kStreams + i]);
    readers[i]->start(recorders[i]);
    for (size_t chunk = 0; chunk <= i % 12; ++chunk) {
      const std::string bytes(i % 16 == 3 ? 200'000 : 1 + i, static_cast<char>('a' + chunk));
      sent[i] += bytes;
      writers[i]->write(bytes);
    }
  }
  readers[1].reset();
  sent[1].clear();
  run_until([&] {
    for (size_t i = 0; i < kStreams; ++i) {
      if (recorders[i].received.size() < sent[i].size()) return false;
    }
    return recorders[kStreams + 1].closed;
  });
  for (size_t i = 0; i < kStreams; ++i) EXPECT_TRUE(recorders[i].received == sent[i]) << i;
}

TEST_F(Net, ABlockingStreamTimesOutAndSurvivesADeadPeer) {
  const auto client = connect();
  char byte = 0;
  EXPECT_EQ(*client->receive(&byte, 1, 0), 0u);
  EXPECT_EQ(*client->receive(&byte, 1, 5), 0u);
  served_.reset();
  EXPECT_EQ(client->receive(&byte, 1, kNoTimeout).reason(), MQRC_CONNECTION_BROKEN);
  EXPECT_EQ(client->send(std::string(size_t{16} << 20, 'x'), kPatienceMs).reason(), MQRC_CONNECTION_BROKEN);
}

TEST_F(Net, ALocalSocketWorksAtALongPathAndNamesItsPeer) {
  const std::string folder = testing::TempDir() + std::to_string(getpid()) + std::string(150, 'd');
  std::filesystem::create_directory(folder);
  acceptor_ = std::move(*listen_local(loop_, folder + "/socket", handlers()));
  const auto client = connect_local(folder + "/socket", kPatienceMs);
  run_until([&] { return served_ != nullptr; });
  EXPECT_EQ(served_->peer().process_id, getpid());
  EXPECT_EQ(served_->peer().user_id, getuid());
  acceptor_.reset();
  EXPECT_EQ(connect_local(folder + "/socket", kPatienceMs).reason(), MQRC_Q_MGR_NOT_AVAILABLE);
  std::filesystem::remove(folder);
}

TEST_F(Net, DialsByNameAndReportsAClosedPort) {
  const Endpoint endpoint{"localhost", listen().port};
  std::optional<Reason> reason;
  const auto record = [&](Result<std::unique_ptr<Stream>> stream) { reason = stream.reason(); };
  auto dialer = dial(loop_, endpoint, kPatienceMs, record);
  run_until([&] { return reason == MQRC_NONE; });
  acceptor_.reset();
  dialer = dial(loop_, endpoint, kPatienceMs, record);
  run_until([&] { return reason == MQRC_HOST_NOT_AVAILABLE; });
}

TEST_F(Net, APortInUseIsNamed) {
  const Endpoint taken = listen();
  EXPECT_EQ(listen_tcp(loop_, taken, 0, handlers()).error().text,
            "cannot listen on " + taken.text() + ": Address already in use");
}

}  // namespace
}  // namespace tenace
