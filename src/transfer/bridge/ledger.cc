#include "transfer/bridge/ledger.h"

#include <fmt/core.h>
#include <openssl/evp.h>

#include "base/byte_io.h"

namespace tenace::bridge {
namespace {

constexpr uint32_t kRecordVersion = 1;
// No report has this type, so a sender cannot have a record made by naming the queue as its ReplyToQ.
constexpr int32_t kRecordType = MQMT_APPL_FIRST;

}  // namespace

std::string sha256(std::initializer_list<std::string_view> parts) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  TENACE_CHECK(context && EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr) == 1);
  for (const std::string_view part : parts) EVP_DigestUpdate(context.get(), part.data(), part.size());
  unsigned char digest[EVP_MAX_MD_SIZE];
  unsigned length = 0;
  EVP_DigestFinal_ex(context.get(), digest, &length);
  return {digest, digest + length};
}

// It leaves out what changes while a message waits, which the descriptor inside an MQXQH can do too.
Fingerprint Fingerprint::of(const Parcel& parcel) {
  MQMD md = parcel.md;
  md.Expiry = md.BackoutCount = 0;
  const std::string_view data = parcel.data.view();
  const bool has_header = bytes_of(md.Format) == MQFMT_XMIT_Q_HEADER && data.size() >= sizeof(MQXQH);
  return {std::string(bytes_of(md.MsgId)), std::string(bytes_of(md.CorrelId)),
          sha256({bytes_of(md), data.substr(0, has_header ? offsetof(MQXQH, MsgDesc) : 0),
                  data.substr(has_header ? sizeof(MQXQH) : 0)})};
}

std::string BatchRecord::encode() const {
  std::string bytes;
  ByteWriter out(bytes);
  out.u32(kRecordVersion);
  for (const uint64_t number : {pairing, sequence}) out.u64(number);
  out.counted(source);
  out.u32(static_cast<uint32_t>(copies.size()));
  for (const CopyMark& mark : copies) {
    for (const std::string* text : {&mark.source, &mark.target, &mark.digest}) out.counted(*text);
    out.u64(mark.count);
  }
  for (const Fingerprint& message : moved) {
    out.bytes(message.message_id);
    out.bytes(message.correlation_id);
    out.counted(message.digest);
  }
  return bytes;
}

std::optional<BatchRecord> BatchRecord::decode(std::string_view bytes) {
  ByteReader in(bytes);
  if (in.u32() != kRecordVersion) return std::nullopt;
  BatchRecord record;
  for (uint64_t* number : {&record.pairing, &record.sequence}) *number = in.u64();
  record.source = in.counted();
  for (uint32_t left = in.u32(); left > 0 && in.ok(); --left) {
    CopyMark& mark = record.copies.emplace_back();
    for (std::string* text : {&mark.source, &mark.target, &mark.digest}) *text = in.counted();
    mark.count = in.u64();
  }
  while (in.remaining() > 0) {
    Fingerprint& message = record.moved.emplace_back();
    message.message_id = in.bytes(MQ_MSG_ID_LENGTH);
    message.correlation_id = in.bytes(MQ_CORREL_ID_LENGTH);
    message.digest = in.counted();
  }
  return in.ok() ? std::optional(std::move(record)) : std::nullopt;
}

Result<Ledger> Ledger::open(MqiConnection& connection, const std::string& queue) {
  Result<MqiConnection::Queue> opened =
      connection.open(queue, MQOO_INPUT_EXCLUSIVE | MQOO_BROWSE | MQOO_OUTPUT | MQOO_INQUIRE);
  if (opened.ok()) return Ledger(connection, std::move(*opened));
  Error error = opened.error();
  if (error.reason == MQRC_OBJECT_IN_USE)
    error.text += ". If another bridge runs between these two, give this one a --name";
  if (error.reason == MQRC_UNKNOWN_OBJECT_NAME || error.reason == MQRC_NOT_AUTHORIZED)
    error.text += ". The same command with --print-mqsc foreign prints what that side needs";
  return error;
}

Result<std::optional<BatchRecord>> Ledger::read() {
  current_.reset();
  int32_t others = 0;
  for (int32_t step = MQGMO_BROWSE_FIRST;; step = MQGMO_BROWSE_NEXT, ++others) {
    TENACE_ASSIGN(const std::optional<Parcel> found, connection_->get(queue_, {step}));
    if (!found) break;
    if (found->md.MsgType != kRecordType) continue;
    if (std::optional<BatchRecord> record = BatchRecord::decode(found->data.view())) {
      current_ = found->md;
      return record;
    }
  }
  // replace() puts before it gets, so the depth counts a record throughout a unit of work.
  TENACE_ASSIGN(const int32_t depth, connection_->number(queue_, MQIA_CURRENT_Q_DEPTH));
  if (depth <= others) return std::optional<BatchRecord>();
  return Error{MQRC_OBJECT_IN_USE,
               fmt::format("the last batch at {} is still being ended", connection_->name())};
}

Status Ledger::replace(const BatchRecord& record) {
  Parcel parcel{.data = SharedBytes(record.encode())};
  parcel.md.MsgType = kRecordType;
  parcel.md.Persistence = MQPER_PERSISTENT;
  TENACE_ASSIGN(const MQMD added, connection_->put(queue_, parcel, MQPMO_DEFAULT_CONTEXT));
  const std::optional<MQMD> old = std::exchange(current_, added);
  if (!old) return {};
  TENACE_ASSIGN(const auto removed, connection_->get(queue_, {MQGMO_SYNCPOINT, 0, MQMO_MATCH_MSG_ID, *old}));
  if (removed) return {};
  return Error{MQRC_NO_MSG_AVAILABLE,
               fmt::format("the record on {} at {} has gone. That queue must have no CAPEXPRY", queue_.name,
                           connection_->name())};
}

}  // namespace tenace::bridge
