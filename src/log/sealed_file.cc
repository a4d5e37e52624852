#include "log/sealed_file.h"

#include "base/byte_io.h"
#include "log/checksum.h"
#include "log/format.h"

namespace tenace {
namespace {

constexpr std::string_view kSealMagic = "TENACE\r\n";

Result<std::string> read_part(File& file, const std::string& path, uint64_t offset, size_t count) {
  Result<std::string> bytes = file.read_string(offset, count);
  if (!bytes.ok()) return damage_at(path, offset, bytes.error().text);
  return bytes;
}

}  // namespace

std::string seal(FileKind kind, uint64_t identity, std::string_view body) {
  std::string bytes;
  ByteWriter out(bytes);
  out.bytes(kSealMagic);
  out.u16(kFormatVersion);
  out.u16(static_cast<uint16_t>(kind));
  out.u64(identity);
  out.u64(body.size());
  out.u32(checksum(body));
  out.u32(checksum(bytes));
  out.bytes(body);
  return bytes;
}

Result<Sealed> read_sealed(File& file, const std::string& path, FileKind kind) {
  TENACE_ASSIGN(const std::string header, read_part(file, path, 0, kSealHeaderBytes));
  ByteReader in(header);
  const std::string_view magic = in.bytes(kSealMagic.size());
  const uint16_t version = in.u16();
  const uint16_t stored_kind = in.u16();
  const uint64_t identity = in.u64();
  const uint64_t body_bytes = in.u64();
  const uint32_t body_checksum = in.u32();
  const uint32_t expected = checksum(std::string_view(header).substr(0, in.position()));
  if (in.u32() != expected || !in.ok() || magic != kSealMagic) {
    return damage_at(path, 0, "the file's header is damaged");
  }
  if (version > kFormatVersion) return newer_format(path, "store format " + std::to_string(version));
  if (stored_kind != static_cast<uint16_t>(kind)) return damage_at(path, 0, "it is another kind of file");

  TENACE_ASSIGN(const uint64_t size, file.size());
  if (size < kSealHeaderBytes || body_bytes > size - kSealHeaderBytes) {
    return damage_at(path, size, "the file ends too soon");
  }
  TENACE_ASSIGN(std::string body, read_part(file, path, kSealHeaderBytes, body_bytes));
  if (checksum(body) != body_checksum)
    return damage_at(path, kSealHeaderBytes, "the checksum does not match");
  return Sealed{identity, std::move(body), version};
}

Status write_and_sync(FileSystem& files, const std::string& path, std::string_view bytes) {
  TENACE_ASSIGN(const auto file, files.open(path, OpenMode::kCreate));
  TENACE_TRY(file->allocate(bytes.size()));
  TENACE_TRY(file->write(0, bytes));
  return file->sync();
}

Error damage_at(const std::string& path, uint64_t offset, std::string_view what) {
  return {kDamaged, path + " at offset " + std::to_string(offset) + ": " + std::string(what)};
}

}  // namespace tenace
