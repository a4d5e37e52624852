// All that stands behind a socket: a session, its conversations, the engine and the store. An input is what a
// local application sends after it has connected, or from its first byte if that is not a 'C'.
#include <unistd.h>

#include "base/home.h"
#include "engine/engine.h"
#include "fuzz/sample_calls.h"
#include "fuzz/targets.h"
#include "log/log_directory.h"
#include "net/loop_alarms.h"
#include "server/access/accounts.h"
#include "server/access/passwords.h"
#include "server/access/tokens.h"
#include "server/door/admission.h"
#include "server/door/session.h"
#include "store/open_store.h"
#include "support/fakes.h"
#include "support/manual_executor.h"
#include "support/simulated_disk.h"

namespace tenace::fuzz {
namespace {

struct Socket {
  StreamHandler* handler = nullptr;  // Null once the server has closed it.
  bool paused = false;
};

class ScriptedStream final : public Stream {
 public:
  explicit ScriptedStream(Socket& socket) : socket_(socket) {}
  ~ScriptedStream() override { finish(); }

  void start(StreamHandler& handler) override { socket_.handler = &handler; }
  void write(std::string) override {}
  size_t unsent_bytes() const override { return 0; }
  void pause_reading(bool paused) override { socket_.paused = paused; }
  void finish() override { socket_.handler = nullptr; }
  const Peer& peer() const override { return peer_; }

 private:
  Socket& socket_;
  const Peer peer_{.local = true, .user_id = geteuid(), .group_id = getegid()};
};

std::vector<Object> few_objects() {
  Object model(ObjectType::kQueue, MQQT_MODEL, "M"), alias(ObjectType::kQueue, MQQT_ALIAS, "A");
  Object remote(ObjectType::kQueue, MQQT_REMOTE, "R"), transmission(ObjectType::kQueue, MQQT_LOCAL, "X");
  model.set(MQIA_DEFINITION_TYPE, MQQDT_TEMPORARY_DYNAMIC);
  alias.set(MQCA_BASE_OBJECT_NAME, std::string("Q"));
  remote.set(MQCA_REMOTE_Q_NAME, std::string("Q"));
  remote.set(MQCA_REMOTE_Q_MGR_NAME, std::string("X"));
  transmission.set(MQIA_USAGE, MQUS_TRANSMISSION);
  Object queue_manager = default_objects("QM1").front();
  queue_manager.set(MQCA_CONN_AUTH, std::string());
  return {queue_manager, Object(ObjectType::kQueue, MQQT_LOCAL, "Q"), model, alias, remote, transmission};
}

class SimulatedServer {
 public:
  SimulatedServer() {
    static const std::vector<Object> objects = few_objects();
    TENACE_CHECK(create_store(disk_, paths_.store(), random_, kMinSegmentBytes).ok());
    TENACE_CHECK(engine_.recover(objects).ok());
    doors_.accept(std::make_unique<ScriptedStream>(socket_));
  }

  void receive(std::string_view bytes) {
    constexpr size_t kPacketBytes = 512;
    for (size_t offset = 0; offset < bytes.size(); offset += kPacketBytes) {
      if (socket_.handler == nullptr || socket_.paused) return;
      socket_.handler->on_data(bytes.substr(offset, kPacketBytes));
      pass_time(100);
    }
  }

  void hang_up() {
    if (socket_.handler != nullptr) socket_.handler->on_closed({});
    pass_time(10'000);
    TENACE_CHECK(engine_.application_connection_count() == 0 && !engine_.busy());
    for (const QueueStatus& queue : engine_.queue_statuses()) {
      TENACE_CHECK(queue.uncommitted == 0 && queue.input_handles == 0 && !queue.temporary);
    }
  }

  size_t connections() const { return engine_.application_connection_count(); }

 private:
  void pass_time(int64_t ms) {
    clock_.advance_ms(ms);
    do {
      executor_.run_all();
      engine_.poll();
    } while (!executor_.idle());
  }

  const QueueManagerPaths paths_{"QM1", ""};
  Socket socket_;
  SimulatedDisk disk_;
  ManualExecutor executor_;
  ManualClock clock_;
  SeededRandom random_{1};
  RecordingLogger logger_;
  EventLoop loop_;  // Never run: it only holds the session's timers.
  std::unique_ptr<DiskStore> store_ = open_store(disk_, paths_.store(), executor_, logger_);
  Engine engine_{*store_, clock_, random_, logger_};
  LoopAlarms alarms_{loop_};
  ControlVerbs verbs_;
  TroubleLog trouble_{logger_, alarms_};
  Accounts accounts_{engine_, executor_};
  Passwords passwords_{engine_, executor_, alarms_, random_, trouble_};
  Tokens tokens_{{}, "", executor_, clock_};
  Admission admission_{engine_, accounts_, passwords_, tokens_, trouble_};
  Doors doors_{{engine_, admission_, verbs_, trouble_, alarms_, clock_, random_}, {.sockets = 1}};
};

}  // namespace

void fuzz_session(std::string_view input) {
  SimulatedServer server;
  if (input.starts_with('C')) {
    server.receive(sample_greeting(ByteOrder::kLittle));
    TENACE_CHECK(server.connections() == 1);
    input.remove_prefix(1);
  }
  server.receive(input);
  server.hang_up();
}

std::vector<std::string> session_seeds() {
  std::vector<std::string> seeds = {sample_greeting(ByteOrder::kLittle), sample_greeting(ByteOrder::kBig)};
  std::string& login = seeds.emplace_back("C");
  append_segment(login, {.type = SegmentType::kPasswordKey, .flags = kWholeFlags});
  append_sealed_auth(login, {.flags = kWholeFlags}, {"user", std::string(32, 'k'), std::string(276, 's')});
  std::string so_far = "C";
  for (const std::string& request : sample_requests(ByteOrder::kLittle)) seeds.push_back(so_far += request);
  return seeds;
}

}  // namespace tenace::fuzz
