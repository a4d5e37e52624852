#include "growth/delayed_sender.h"

#include <algorithm>

#include "base/reason.h"
#include "support.h"
#include "wire/call_structures.h"

namespace tenace::bench {
namespace {

constexpr uint64_t kPutsSentAhead = 50, kPutsInWork = 1000;

struct DelayedPut : CallHeader {
  static constexpr SegmentType kType = SegmentType::kSpi;
  int64_t delay_ms = 0;
};

// The layout that decode_spi_request() reads.
void append_request(std::string& out, const DelayedPut& call, ByteOrder order) {
  constexpr int32_t kPutVerb = 2, kBlockVersion = 3;
  constexpr size_t kRestOfPreamble = 20;
  const SharedBytes data(std::string("late"));
  PutCall put;
  put.md.Persistence = MQPER_PERSISTENT;
  put.pmo.Options = MQPMO_SYNCPOINT;

  std::string body;
  FieldWriter fields(body, order);
  fields.integer(kPutVerb);
  fields.unused(kRestOfPreamble);
  fields.descriptor(put.md);
  transfer_put_options(fields, put.pmo);
  fields.identifier("SPPI", MQRC_NONE);
  for (const int64_t word : std::initializer_list<int64_t>{kBlockVersion, 0, 0, std::ssize(data.view()), 0,
                                                           call.delay_ms >> 32, call.delay_ms}) {
    fields.integer(static_cast<int32_t>(word));
  }
  fields.data(data, data.size());
  out += encode_with_header(call, body, order);
}

void check_call(const Status& exchanged, const CallHeader& call) {
  if (!exchanged.ok() || call.failed())
    require(false, "a delayed send ended with " +
                       describe_reason(exchanged.ok() ? call.reason : exchanged.reason()));
}

}  // namespace

DelayedSender::DelayedSender() {
  Result<std::unique_ptr<Link>> link = Link::connect({.queue_manager = "BENCH"});
  require(link.ok(), "the sender of delayed messages cannot connect");
  link_ = std::move(*link);
  OpenCall open;
  set_field(open.object.od.ObjectName, "Q");
  open.options = MQOO_OUTPUT;
  check_call(link_->exchange(open), open);
  queue_ = open.handle;
}

void DelayedSender::send(uint64_t count, int64_t delay_ms) {
  DelayedPut put;
  put.handle = queue_;
  put.delay_ms = delay_ms;
  for (uint64_t sent = 0; sent < count;) {
    const uint64_t burst = std::min(kPutsSentAhead, count - sent);
    for (uint64_t i = 0; i < burst; ++i) check_call(link_->send(put), put);
    for (uint64_t i = 0; i < burst; ++i) {
      BareCall outcome;
      check_call(link_->receive(outcome, DelayedPut::kType), outcome);
    }
    sent += burst;
    if (CommitCall commit; sent % kPutsInWork == 0 || sent == count)
      check_call(link_->exchange(commit), commit);
  }
}

}  // namespace tenace::bench
