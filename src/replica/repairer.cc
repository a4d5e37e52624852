#include "replica/repairer.h"

#include <algorithm>

namespace tenace::group {

void Repairer::repair(MessageNumber number, const Error& damage, Done done) {
  Job& job = jobs_.try_emplace(number, Job{damage, member_.after_timeouts(kPatienceTimeouts)}).first->second;
  if (done) job.waiters.push_back(std::move(done));
}

void Repairer::tick() {
  // It waits for the others, and for what it has found already.
  if (scrubbing_ || !jobs_.empty() || member_.now_ms() < scrub_ms_) return;
  if (std::ranges::none_of(member_.peers.others(),
                           [&](MemberId other) { return member_.peers.report(other); })) {
    return;
  }
  scrubbing_ = true;
  member_.store.scrub(scrub_from_, [this](Slot next) {
    scrubbing_ = false;
    scrub_from_ = next == kNoSlot ? 0 : next;
    if (next == kNoSlot) scrub_ms_ = member_.now_ms() + kScrubIntervalMs;
  });
}

void Repairer::poll() {
  while (!jobs_.empty()) {
    if (!attempt_) {
      const auto awaited = std::ranges::find_if(jobs_, [](auto& job) { return !job.second.waiters.empty(); });
      attempt_ = Attempt{(awaited == jobs_.end() ? jobs_.begin() : awaited)->first};
    }
    Attempt& attempt = *attempt_;
    const Job& job = jobs_.at(attempt.number);
    const std::vector<MemberId>& others = member_.peers.others();
    if (job.waiters.empty() && member_.store.roster().find_held(attempt.number) == kNoSlot) {
      finish(job.damage);  // It has been got meanwhile.
    } else if (attempt.lacking.size() == others.size() || member_.now_ms() >= job.give_up_ms) {
      member_.logger.error("TEN1014", job.damage.text + ", and no other instance has given a copy");
      finish(Error(job.damage));
    } else {
      if (member_.now_ms() < attempt.ask_again_ms) return;
      const auto turn = std::ranges::upper_bound(others, attempt.asked) - others.begin();
      for (size_t i = 0; i < others.size(); ++i) {
        const MemberId other = others[(turn + i) % others.size()];
        if (member_.peers.report(other) && std::ranges::count(attempt.lacking, other) == 0) return ask(other);
      }
      return;
    }
  }
}

void Repairer::ask(MemberId member) {
  Attempt& attempt = *attempt_;
  attempt.asked = member;
  attempt.request = member_.random.next();
  attempt.ask_again_ms = member_.after_timeouts(1);
  member_.peers.send(member,
                     Fetch{attempt.request, static_cast<uint32_t>(attempt.pieces.size()), {attempt.number}});
}

void Repairer::receive(MemberId from, const Fetched& fetched) {
  if (!attempt_ || attempt_->request != fetched.id || attempt_->asked != from) return;
  Attempt& attempt = *attempt_;
  const size_t before = attempt.pieces.size();
  for (const auto& [head, bytes] : fetched.pieces) {
    if (head.number != attempt.number || head.index != attempt.pieces.size()) break;
    if (head.index == 0) {
      attempt.count = head.count;
      attempt.summary = head.summary;
    }
    if (head.count == attempt.count) attempt.pieces.emplace_back(std::string(bytes));
  }
  if (attempt.pieces.size() > before) return attempt.pieces.size() == attempt.count ? succeed() : ask(from);
  attempt.request = 0;
  attempt.ask_again_ms = 0;
  // One that is behind may yet get the message.
  const Report* report = member_.peers.report(from);
  if (report != nullptr && report->in_sync && report->applied >= member_.store.history().applied().index) {
    attempt.lacking.push_back(from);
  } else {
    attempt.ask_again_ms = member_.now_ms() + member_.options.heartbeat_ms;
  }
}

void Repairer::succeed() {
  const Attempt& attempt = *attempt_;
  std::vector<LoadedPiece> pieces;
  std::string payload;
  for (uint32_t index = 0; index < attempt.count; ++index) {
    const std::string_view summary = index == 0 ? attempt.summary : std::string_view();
    pieces.push_back({{attempt.number, 0, index, attempt.count, summary}, attempt.pieces[index]});
    payload.append(attempt.pieces[index].view());
  }
  if (member_.store.replace(pieces)) {
    ++repaired_;
    member_.logger.warning("TEN1013", jobs_.at(attempt.number).damage.text +
                                          ". It is replaced with the copy of " +
                                          member_.peers.name(attempt.asked) + ". Check the disk");
  }
  finish(SharedBytes(std::move(payload)));
}

void Repairer::finish(const Result<SharedBytes>& payload) {
  const auto job = jobs_.extract(attempt_->number);
  attempt_.reset();
  for (const Done& done : job.mapped().waiters) done(payload);
}

}  // namespace tenace::group
