#include "net/direct_reader.h"

#include <unistd.h>

#include "base/random.h"
#include "net_fixture.h"

namespace tenace {
namespace {

class DirectReads : public Net {
 protected:
  static constexpr size_t kFileBytes = size_t{1} << 20;

  void SetUp() override {
    FileSystem& files = posix_file_system();
    // In the working folder, because the temporary one may be in memory.
    const std::string path = "tenace-direct-" + std::to_string(getpid());
    while (contents_.size() < kFileBytes) contents_ += bytes_of(random_.next());
    const auto written = files.open(path, OpenMode::kCreate);
    ASSERT_TRUE((*written)->write(0, contents_).ok() && (*written)->sync().ok());
    file_ = files.open_without_waiting(path, true);
    ASSERT_TRUE(files.remove(path).ok());
    // The first read also finds the size of the disk's sectors.
    if (!file_ || (!read_now(0, 1) && !read_now(0, 1))) GTEST_SKIP() << "this system has no such reads";
  }

  std::optional<SharedBytes> read_now(uint64_t offset, size_t count) {
    std::optional<SharedBytes> result;
    bool over = !reader_.read({file_, offset, count, [&](std::optional<SharedBytes> bytes) {
                                 result = std::move(bytes);
                                 over = true;
                               }});
    run_until([&] { return over; });
    return result;
  }

  SeededRandom random_{7};
  std::string contents_;
  std::shared_ptr<File> file_;
  DirectReader reader_{loop_};
};

TEST_F(DirectReads, AnyRangeComesBackExactlyAndOneTooManyAtOnceIsRefused) {
  size_t finished = 0;
  for (size_t round = 1; round <= 20; ++round) {
    for (size_t i = 0; i < DirectReader::kMaxReads; ++i) {
      const size_t count = 1 + random_.below(10'000);
      const size_t offset = i == 0 ? kFileBytes - count : random_.below(kFileBytes - count);
      ASSERT_TRUE(
          reader_.read({file_, offset, count, [&, offset, count](const std::optional<SharedBytes>& bytes) {
                          ++finished;
                          // A disk whose queue is full may refuse some.
                          EXPECT_TRUE(!bytes || bytes->view() == contents_.substr(offset, count));
                        }}));
    }
    EXPECT_FALSE(reader_.read({file_, 0, 1, {}}));
    run_until([&] { return finished == round * DirectReader::kMaxReads; });
  }
}

TEST_F(DirectReads, ARangePastTheEndOrABadFileGivesNothing) {
  EXPECT_TRUE(read_now(kFileBytes - 10, 10));
  EXPECT_FALSE(read_now(kFileBytes - 10, 11));
  file_ = std::move(*posix_file_system().open(".", OpenMode::kRead));
  EXPECT_FALSE(read_now(0, 10));
}

}  // namespace
}  // namespace tenace
