#include "mqi/connection/outbox.h"

#include <gtest/gtest.h>

namespace tenace {
namespace {

class RecordingStream final : public BlockingStream {
 public:
  Status send(std::string_view bytes, int64_t /*timeout_ms*/) override {
    const std::lock_guard lock(mutex_);
    if (broken_) return Error{MQRC_CONNECTION_BROKEN};
    written_.append(bytes);
    changed_.notify_one();
    return {};
  }
  Result<size_t> receive(char* /*buffer*/, size_t /*capacity*/, int64_t /*timeout_ms*/) override {
    return size_t{0};
  }
  void forget() override {}
  void shut_down() override {
    const std::lock_guard lock(mutex_);
    broken_ = true;
  }

  // What has been written once that is `size` bytes, or patience runs out.
  std::string written(size_t size = 0) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::seconds(30), [&] { return written_.size() >= size; });
    return written_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string written_;
  bool broken_ = false;
};

class OutboxTest : public testing::Test {
 protected:
  // Returns once some bytes are held.
  void burst() {
    do {
      for (int call = 0; call < 100; ++call) {
        given_.push_back(static_cast<char>(given_.size()));
        ASSERT_TRUE(outbox_.send_soon({&given_.back(), 1}, kNoTimeout).ok());
      }
    } while (stream_.written().size() == given_.size());
  }

  RecordingStream stream_;
  Outbox outbox_{stream_};
  std::string given_;
};

TEST_F(OutboxTest, ALonePutLeavesAtOnce) {
  ASSERT_TRUE(outbox_.send_soon("put", kNoTimeout).ok());
  EXPECT_EQ(stream_.written(), "put");
}

TEST_F(OutboxTest, TheEndOfEachBurstLeavesWithoutAnotherCall) {
  for (int round = 0; round < 3; ++round) {
    burst();
    EXPECT_EQ(stream_.written(given_.size()), given_);
  }
}

TEST_F(OutboxTest, ACallLeavesAtOnceAndBehindWhatIsHeld) {
  burst();
  ASSERT_TRUE(outbox_.send("commit", kNoTimeout).ok());
  EXPECT_EQ(stream_.written(), given_ + "commit");
}

TEST_F(OutboxTest, TheNextCallLearnsThatHeldBytesWereLost) {
  burst();
  stream_.shut_down();
  EXPECT_EQ(outbox_.send("commit", kNoTimeout).reason(), MQRC_CONNECTION_BROKEN);
  EXPECT_EQ(outbox_.send_soon("put", kNoTimeout).reason(), MQRC_CONNECTION_BROKEN);
}

}  // namespace
}  // namespace tenace
