#include <cstring>

#include "support.h"
#include "workloads.h"

namespace tenace::bench {
namespace {

constexpr uint64_t kQueuePairs = 10;
constexpr uint64_t kCallsInWork = 250;
constexpr uint64_t kProbeMessages = 40'000;

// One end of a request and reply: a persistent one does everything under syncpoint.
class Party {
 public:
  Party(const std::string& from, const std::string& to, bool persistent, size_t message_bytes)
      : persistent_(persistent),
        body_(body_for(1, message_bytes)),
        from_(connection_.open(from, MQOO_INPUT_SHARED)),
        to_(connection_.open(to, MQOO_OUTPUT)) {}

  bool get(MQMD& md, MQLONG wait_ms) {
    return connection_.get(from_, md, persistent_ ? MQGMO_SYNCPOINT : 0, wait_ms, body_.size()).has_value();
  }
  void put(MQMD& md) {
    md.Persistence = persistent_ ? MQPER_PERSISTENT : MQPER_NOT_PERSISTENT;
    connection_.put(to_, md, MQPMO_NEW_MSG_ID | (persistent_ ? MQPMO_SYNCPOINT : 0), body_);
    commit();
  }
  void commit() {
    if (persistent_) connection_.commit();
  }

 private:
  bool persistent_;
  std::string body_;
  Connection connection_;
  MQHOBJ from_, to_;
};

double rate_of(const Run& run, uint64_t count, const std::function<void(Session&, uint64_t number)>& call) {
  const double start_us = now_us();
  on_threads(run.connections, [&](uint64_t thread) {
    Session session;
    for (uint64_t number = thread; number < count; number += run.connections) {
      call(session, number);
      if (number / run.connections % kCallsInWork == kCallsInWork - 1) session.commit();
    }
  });
  return static_cast<double>(count) * 1e6 / (now_us() - start_us);
}

}  // namespace

Figures round_trips(const Run& run, bool persistent) {
  std::atomic<uint64_t> trips = 0, requesters_left = run.connections;
  const double end_us = now_us() + run.seconds * 1e6;
  on_threads(2 * run.connections, [&](uint64_t thread) {
    const bool requests = thread < run.connections;
    const std::string pair = std::to_string(thread % run.connections % kQueuePairs);
    Party party((requests ? "REPLY" : "REQUEST") + pair, (requests ? "REQUEST" : "REPLY") + pair, persistent,
                run.message_bytes);
    while (requests ? now_us() < end_us : requesters_left > 0) {
      MQMD request = {MQMD_DEFAULT}, reply = {MQMD_DEFAULT};
      if (requests) party.put(request);
      if (!requests && !party.get(request, kReceiveWaitMs)) continue;
      std::memcpy(reply.CorrelId, request.MsgId, sizeof reply.CorrelId);
      if (!requests) {
        party.put(reply);
        continue;
      }
      if (!party.get(reply, 60'000)) require(false, "a reply did not come");
      party.commit();
      ++trips;
    }
    if (requests) --requesters_left;
  });
  return {{"rate", static_cast<double>(trips) / run.seconds}};
}

Figures load(const Run& run) {
  const std::string body = body_for(1, run.message_bytes);
  return {{"rate", rate_of(run, run.count, [&](Session& session, uint64_t key) {
             session.put(key, body, MQPMO_ASYNC_RESPONSE);
           })}};
}

Figures probe(const Run& run) {
  const std::string body = body_for(1, run.message_bytes);
  const auto get = [&](Session& session, std::optional<uint64_t> key) {
    if (!session.get(key, body.size())) require(false, "a message is missing");
  };
  const uint64_t added = 2 * kProbeMessages;
  Figures figures{
      {"put", rate_of(run, added, [&](Session& session, uint64_t n) { session.put(run.count + n, body); })}};
  const double start_us = now_us();
  Session().get(UINT64_MAX, 0);
  figures["index_build_s"] = (now_us() - start_us) / 1e6;
  // The keys are spread over the whole queue, and a prime stride scatters their order.
  const uint64_t spacing = (run.count + added) / kProbeMessages;
  require(run.round < spacing, "the queue is too short for so many rounds");
  figures["get_by_correlid"] = rate_of(run, kProbeMessages, [&](Session& session, uint64_t n) {
    get(session, n * 7919 % kProbeMessages * spacing + run.round);
  });
  figures["get"] =
      rate_of(run, kProbeMessages, [&](Session& session, uint64_t) { get(session, std::nullopt); });
  return figures;
}

}  // namespace tenace::bench
