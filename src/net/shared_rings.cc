#include "net/shared_rings.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace tenace {
namespace {

constexpr size_t kCacheLineBytes = 64;
constexpr char kRingLayout =
    '1';  // The byte that travels with the memory. A client that knows another takes none.

// A message of one byte and one descriptor.
struct Parcel {
  char layout = kRingLayout;
  iovec part{&layout, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
};

}  // namespace

static_assert(std::atomic<uint32_t>::is_always_lock_free && std::atomic<Sleep>::is_always_lock_free);

// Positions count all the bytes that have passed, and wrap round. Every access is sequentially consistent,
// and must be: one side stores a position and then loads `sleep`, the other does the reverse, and with mere
// release and acquire both could miss the other's store.
struct SharedRings::Ring {
  alignas(kCacheLineBytes) std::atomic<uint32_t> written;
  alignas(kCacheLineBytes) std::atomic<uint32_t> read;
  alignas(kCacheLineBytes) std::atomic<Sleep> reader_sleep;
  alignas(kCacheLineBytes) std::atomic<Sleep> writer_sleep;
  alignas(kCacheLineBytes) char bytes[kRingBytes];
};

SharedRings::SharedRings(SocketHandle socket, Ring* rings, bool is_server)
    : socket_(std::move(socket)),
      rings_(rings),
      in_(rings[is_server ? 0 : 1]),
      out_(rings[is_server ? 1 : 0]) {}

SharedRings::~SharedRings() { ::munmap(rings_, sizeof(Ring[2])); }

std::unique_ptr<SharedRings> SharedRings::map(SocketHandle socket, const SocketHandle& memory,
                                              bool is_server) {
  struct stat status{};
  if (::fstat(memory.get(), &status) != 0 || status.st_size != sizeof(Ring[2])) return nullptr;
  void* rings = ::mmap(nullptr, sizeof(Ring[2]), PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0);
  if (rings == MAP_FAILED) return nullptr;
  return std::unique_ptr<SharedRings>(
      new SharedRings(std::move(socket), static_cast<Ring*>(rings), is_server));
}

std::unique_ptr<SharedRings> SharedRings::offer(SocketHandle socket) {
  const SocketHandle memory(::memfd_create("tenace-connection", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  // Unsealed, a client could shrink it, and the server's next access would be a fault.
  if (::ftruncate(memory.get(), sizeof(Ring[2])) != 0 ||
      ::fcntl(memory.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    return nullptr;
  }
  std::unique_ptr<SharedRings> rings = map(std::move(socket), memory, true);
  if (!rings) return nullptr;
  Parcel parcel;
  cmsghdr* header = CMSG_FIRSTHDR(&parcel.message);
  header->cmsg_len = CMSG_LEN(sizeof(int));
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  const int descriptor = memory.get();
  std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  if (::sendmsg(rings->socket_.get(), &parcel.message, MSG_NOSIGNAL | MSG_DONTWAIT) != 1) return nullptr;
  return rings;
}

std::unique_ptr<SharedRings> SharedRings::take(SocketHandle socket) {
  Parcel parcel;
  if (::recvmsg(socket.get(), &parcel.message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) != 1) return nullptr;
  const cmsghdr* header = CMSG_FIRSTHDR(&parcel.message);
  if (header == nullptr || header->cmsg_type != SCM_RIGHTS) return nullptr;
  int descriptor = -1;
  std::memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
  const SocketHandle memory(descriptor);
  return parcel.layout == kRingLayout ? map(std::move(socket), memory, false) : nullptr;
}

std::optional<size_t> SharedRings::read(char* buffer, size_t capacity) {
  const uint32_t held = in_.written - read_;
  if (held > kRingBytes) return std::nullopt;
  const size_t count = std::min<size_t>(held, capacity);
  if (count == 0) return 0;
  const size_t start = read_ % kRingBytes;
  const size_t first = std::min(count, kRingBytes - start);
  std::memcpy(buffer, in_.bytes + start, first);
  std::memcpy(buffer + first, in_.bytes, count - first);
  in_.read = read_ += static_cast<uint32_t>(count);
  wake(in_.writer_sleep);
  return count;
}

std::optional<size_t> SharedRings::write(std::string_view bytes) {
  const uint32_t held = written_ - out_.read;
  if (held > kRingBytes) return std::nullopt;
  const size_t count = std::min(kRingBytes - held, bytes.size());
  const size_t start = written_ % kRingBytes;
  const size_t first = std::min(count, kRingBytes - start);
  std::memcpy(out_.bytes + start, bytes.data(), first);
  std::memcpy(out_.bytes, bytes.data() + first, count - first);
  written_ += static_cast<uint32_t>(count);
  return count;
}

void SharedRings::publish() {
  out_.written = written_;
  wake(out_.reader_sleep);
}

bool SharedRings::readable() const { return in_.written != read_; }
bool SharedRings::writable() const { return written_ - out_.read != kRingBytes; }

std::atomic<Sleep>& SharedRings::sleep_for_data() { return in_.reader_sleep; }
std::atomic<Sleep>& SharedRings::sleep_for_room() { return out_.writer_sleep; }

void SharedRings::wake(std::atomic<Sleep>& sleep) {
  if (sleep == Sleep::kAwake) return;
  const Sleep was = sleep.exchange(Sleep::kAwake);
  if (was == Sleep::kOnFutex) ::syscall(SYS_futex, &sleep, FUTEX_WAKE, 1, nullptr, nullptr, 0);
  // If the socket is full, a byte is there already. If it is broken, reading finds that out.
  if (was == Sleep::kOnSocket) ::send(socket_.get(), "!", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

bool SharedRings::clear_socket() {
  char bytes[64];
  const ssize_t count = ::recv(socket_.get(), bytes, sizeof bytes, MSG_DONTWAIT);
  return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

void sleep_on_futex(std::atomic<Sleep>& sleep, int64_t timeout_ms) {
  const timespec limit{timeout_ms / 1000, timeout_ms % 1000 * 1'000'000};
  ::syscall(SYS_futex, &sleep, FUTEX_WAIT, Sleep::kOnFutex, &limit, nullptr, 0);
}

}  // namespace tenace
