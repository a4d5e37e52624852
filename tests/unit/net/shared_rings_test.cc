#include "net/shared_rings.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <random>

#include <gtest/gtest.h>

namespace tenace {
namespace {

class Rings : public testing::Test {
 protected:
  void SetUp() override {
    int ends[2];
    ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    server_ = SharedRings::offer(SocketHandle(ends[0]));
    client_socket_ = SocketHandle(ends[1]);
    ASSERT_NE(server_, nullptr);
  }

  // As a client that does not use the library.
  SocketHandle take_memory_file() const {
    char layout = 0;
    iovec part{&layout, 1};
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
    msghdr message{
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    int descriptor = -1;
    if (recvmsg(client_socket_.get(), &message, 0) == 1) {
      std::memcpy(&descriptor, control + CMSG_LEN(0), sizeof descriptor);
    }
    return SocketHandle(descriptor);
  }

  std::unique_ptr<SharedRings> server_;
  SocketHandle client_socket_;
};

TEST_F(Rings, CarryBytesInOrderOverManyTurns) {
  const auto client = SharedRings::take(std::move(client_socket_));
  ASSERT_NE(client, nullptr);
  std::mt19937 random(1);
  std::string sent(20 * kRingBytes, 0);
  for (char& byte : sent) byte = static_cast<char>(random());
  std::string received, buffer(2 * kRingBytes, 0);
  for (std::string_view left = sent; received.size() < sent.size();) {
    left.remove_prefix(client->write(left.substr(0, random() % buffer.size())).value_or(0));
    client->publish();
    received.append(buffer, 0, server_->read(buffer.data(), random() % buffer.size()).value_or(0));
  }
  EXPECT_EQ(received, sent);
}

TEST_F(Rings, ShowNothingBeforeItIsPublishedAndTakeNoMoreThanFits) {
  const auto client = SharedRings::take(std::move(client_socket_));
  EXPECT_EQ(server_->write(std::string(kRingBytes + 1, 'x')), kRingBytes);
  EXPECT_FALSE(server_->writable());
  EXPECT_FALSE(client->readable());
  server_->publish();
  char byte = 0;
  EXPECT_EQ(client->read(&byte, 1), 1U);
  EXPECT_TRUE(server_->writable());
}

TEST_F(Rings, CannotBeResizedByTheClient) {
  const SocketHandle memory = take_memory_file();
  ASSERT_TRUE(memory.valid());
  EXPECT_NE(ftruncate(memory.get(), 0), 0);
  EXPECT_NE(ftruncate(memory.get(), off_t{1} << 30), 0);
}

TEST_F(Rings, RefusePositionsThatTheClientHasSpoilt) {
  const SocketHandle memory = take_memory_file();
  const auto size = static_cast<size_t>(lseek(memory.get(), 0, SEEK_END));
  void* bytes = mmap(nullptr, size, PROT_WRITE, MAP_SHARED, memory.get(), 0);
  ASSERT_NE(bytes, MAP_FAILED);
  std::memset(bytes, 0x55, size);
  munmap(bytes, size);
  char byte = 0;
  EXPECT_EQ(server_->read(&byte, 1), std::nullopt);
  EXPECT_EQ(server_->write("x"), std::nullopt);
}

}  // namespace
}  // namespace tenace
