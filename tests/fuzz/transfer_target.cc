// The files that come with a move from IBM MQ, and the bridge's record.
#include "fuzz/targets.h"
#include "mqi/connection/client_settings.h"
#include "transfer/bridge/ledger.h"
#include "transfer/dead_letter_rules.h"
#include "transfer/unload/files.h"

namespace tenace::fuzz {
namespace {

std::vector<Parcel> read_unloaded(std::string text) {
  text += '\n';  // A stream cannot be empty.
  const OwnedFile file(fmemopen(text.data(), text.size(), "rb"), std::fclose);
  UnloadReader reader(file.get(), "input");
  for (std::vector<Parcel> parcels;;) {
    const Result<std::optional<Parcel>> next = reader.next();
    TENACE_CHECK(next.ok() || next.error().text.starts_with("input:"));
    if (!next.ok() || !*next) return parcels;
    parcels.push_back(**next);
  }
}

std::string unloaded(const Parcel& parcel, const UnloadStyle& style) {
  char* bytes = nullptr;
  size_t length = 0;
  write_unloaded(OwnedFile(open_memstream(&bytes, &length), std::fclose).get(), parcel, 1, style);
  const std::unique_ptr<char, void (*)(void*)> owned(bytes, std::free);
  return unload_header("QM1", "Q", 0) + std::string(bytes, length) + unload_trailer(1, true);
}

}  // namespace

// Each message in it, and the input itself as a descriptor and as data, must come back from every style.
void fuzz_unload_file(std::string_view input) {
  std::vector<Parcel> parcels = read_unloaded(std::string(input));
  Parcel& whole = parcels.emplace_back(Parcel{.data = SharedBytes(std::string(input))});
  input.copy(reinterpret_cast<char*>(&whole.md.Version), sizeof whole.md - sizeof whole.md.StrucId);
  const UnloadStyle style{.data = static_cast<UnloadStyle::Data>(input.size() % 5),
                          .application_data_as_text = input.size() % 3 == 0};
  for (const Parcel& parcel : parcels) {
    const std::vector<Parcel> again = read_unloaded(unloaded(parcel, style));
    TENACE_CHECK(again.size() == 1 && bytes_of(again[0].md) == bytes_of(parcel.md) &&
                 again[0].data.view() == parcel.data.view());
  }
}

std::vector<std::string> unload_file_seeds() {
  return {"* QLOAD\nA VER 2\nA FMT MQSTR\nA MSI 41\nA AID x\nX 4142 <AB>\nS \"~\"a~~\"\nT line\n\nN\nX \n",
          unloaded({.data = SharedBytes("pay\n")}, {})};
}

void fuzz_dead_letter_rules(std::string_view input) {
  const Result<DeadLetterRules> table = parse_dead_letter_rules(input);
  if (!table.ok()) return;
  const DeadLetter letter{MQRC_Q_FULL, "ORDERS", "QM1"};
  for (const DeadLetterRule& rule : table->rules) {
    const Result<admin::Forwarding> to = rule.forwarding(letter);
    const bool forwards = rule.matches(letter) && rule.action == DeadLetterRule::Action::kForward && to.ok();
    TENACE_CHECK(!forwards || !to->queue.empty());
  }
}

std::vector<std::string> dead_letter_rules_seeds() {
  return {
      "INPUTQ(' ') WAIT(5) RETRYINT(1)\n* full\nREASON(MQRC_Q_FULL), DESTQ(OR?E*) +\n ACTION(FWD) "
      "FWDQ(&DESTQ) "
      "FWDQM(&REPLYQM) HEADER(NO) PUTAUT(CTX) RETRY(2)\nACTION(DISCARD)\n"};
}

void fuzz_client_ini(std::string_view input) {
  const Result<ClientSettings> settings = parse_client_ini(input);
  TENACE_CHECK(settings.ok() ? settings->timers.timeout_ms >= 0
                             : settings.reason() == MQRC_ENVIRONMENT_ERROR);
}

std::vector<std::string> client_ini_seeds() {
  return {
      "CHANNELS:\n ServerConnectionParms=A/TCP/h(1)\n DefRecon=QMGR\n MQReconnectTimeout=9\n"
      " ReconDelay=(1,2)(3)\n# keys\nSSL:\n SSLKeyRepository=/k\n"};
}

void fuzz_batch_record(std::string_view input) {
  const std::optional<bridge::BatchRecord> record = bridge::BatchRecord::decode(input);
  TENACE_CHECK(!record || record->encode() == input);
}

std::vector<std::string> batch_record_seeds() {
  return {
      bridge::BatchRecord{7, 2, "QM2", {bridge::Fingerprint::of({})}, {{"Q", "R", 3, "digest"}}}.encode()};
}

}  // namespace tenace::fuzz
