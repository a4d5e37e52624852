#include "server/runtime/error_log.h"

#include <algorithm>

#include <gtest/gtest.h>

#include "base/file_system.h"
#include "server/runtime/plain_files.h"
#include "support/fakes.h"

namespace tenace {
namespace {

class ErrorLogTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { EXPECT_TRUE(remove_tree(folder_).ok()); }
  std::string contents(const std::string& name) const {
    return *read_plain_file(folder_ + "/" + name, 1 << 20);
  }

  std::string folder_ = testing::TempDir() + "error-log-XXXXXX";
  ManualClock clock_;
};

TEST_F(ErrorLogTest, AnEntryIsOneLineOfBoundedLength) {
  ErrorLog log(folder_, clock_);
  clock_.advance_ms(7);
  log.warning("TEN0001", "two\nlines");
  EXPECT_EQ(contents("AMQERR01.LOG").substr(0, 40), "2027-01-15T08:00:00.007Z TEN0001W: two\\x");

  std::string euros;
  while (euros.size() < 2 * kMaxErrorLogLineBytes) euros += "€";
  log.error("TEN0002", euros);
  const std::string all = contents("AMQERR01.LOG");
  EXPECT_EQ(std::ranges::count(all, '\n'), 2);
  EXPECT_LT(all.size(), kMaxErrorLogLineBytes + 100);
  EXPECT_TRUE(is_utf8(all));
}

TEST_F(ErrorLogTest, KeepsThreeFilesOfBoundedSizeOverRestarts) {
  constexpr size_t kLimit = 500;
  for (int entry = 0; entry < 100; ++entry)
    ErrorLog(folder_, clock_, kLimit).info("TEN0001", std::to_string(entry));
  const std::vector<std::string> names = *posix_file_system().list(folder_);
  EXPECT_EQ(names, (std::vector<std::string>{"AMQERR01.LOG", "AMQERR02.LOG", "AMQERR03.LOG"}));
  for (const std::string& name : names) EXPECT_LE(contents(name).size(), kLimit);
  EXPECT_TRUE(contents("AMQERR01.LOG").ends_with(": 99\n"));
}

}  // namespace
}  // namespace tenace
