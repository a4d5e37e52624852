#include "base/file_system.h"

#include <unistd.h>

#include <gtest/gtest.h>

namespace tenace {
namespace {

TEST(PosixFiles, AFileOpenedWithoutWaitingIsTheSameFileAndCannotBeWritten) {
  FileSystem& files = posix_file_system();
  const std::string path = testing::TempDir() + "tenace-file-" + std::to_string(getpid());
  EXPECT_EQ(files.open_without_waiting(path, false), nullptr);
  ASSERT_TRUE((*files.open(path, OpenMode::kCreate))->write(0, "bytes").ok());
  files.prefetch(path, size_t{1} << 20);
  const std::unique_ptr<File> file = files.open_without_waiting(path, false);
  ASSERT_TRUE(files.remove(path).ok());
  if (!file) GTEST_SKIP() << "this system has no open that does not wait";
  EXPECT_EQ(*file->read_string(0, 5), "bytes");
  EXPECT_FALSE(file->write(0, "other").ok());
}

}  // namespace
}  // namespace tenace
