#include "group/simulated_group.h"

#include "store/survey.h"

namespace tenace::group_sim {

std::string contents_of(SimulatedDisk& disk, const std::string& folder) {
  Survey survey(disk, folder, true);
  std::string text;
  Status status = survey.read_log();
  if (status.ok()) {
    status = survey.read_messages(
        [&](const Survey::FoundMessage& message) {
          text += fmt::format("{} {} {} {}\n", message.number, message.backout_count, message.summary,
                              message.payload.view());
          return Status();
        },
        {});
  }
  for (const auto& [key, value] : survey.report().state) {
    text += fmt::format("{} {} {}\n", static_cast<int>(key.first), key.second, value);
  }
  return status.ok() ? text : status.error().text;
}

SimulatedGroup::SimulatedGroup(Timeline& timeline, const GroupSettings& settings, const ServiceFactory& serve)
    : timeline_(timeline), routes_(settings.members * settings.members) {
  ReplicaOptions options = settings.replica;
  for (int member = 0; member < settings.members; ++member) {
    options.members.push_back(settings.prefix + static_cast<char>('a' + member));
  }
  for (int member = 0; member < settings.members; ++member) {
    options.name = options.members[member];
    const auto promote = [this, member, serve](Machine& machine, DiskStore& store) {
      count_promotion(member);
      return serve(machine, store);
    };
    const auto on_start = [this, member] {
      if (machines_[member].expects_failures()) forget_votes(member);
      for (int other = 0; other < size(); ++other) {
        if (other != member) reset_link(member, other);
      }
    };
    const auto on_end = [this, member](bool silently) {
      for (int other = 0; other < size(); ++other) {
        route(member, other).link = 0;
        if (other != member && !silently && !route(member, other).blocked) tell_down(other, member, 3);
      }
    };
    Machine& machine = machines_.emplace_back(timeline, ports_.emplace_back(*this, member), options,
                                              Machine::Hooks{promote, on_start, on_end});
    TENACE_CHECK(
        create_blank_store(machine.disk(), kStoreFolder, timeline.random, options.segment_bytes).ok());
  }
  ++timeline.tally[fmt::format("groups of {}", size())];
}

SimulatedGroup::~SimulatedGroup() {
  for (Machine& machine : machines_) machine.demote();
  timeline_.cancel_all();
}

void SimulatedGroup::grow_from(std::unique_ptr<SimulatedDisk> disk, int member) {
  ++timeline_.tally["groups that grew from one store"];
  Machine& machine = machines_[member];
  machine.replace_disk(std::move(disk));
  TENACE_CHECK(make_seed(machine.disk(), kStoreFolder, timeline_.random, machine).ok());
}

void SimulatedGroup::count_promotion(int member) {
  const int before = std::exchange(promoted_last_, member);
  if (before >= 0) ++timeline_.tally[before == member ? "returns of the same leader" : "failovers"];
}

int SimulatedGroup::active() {
  int found = -1;
  for (int member = 0; member < size(); ++member) {
    if (machines_[member].service() == nullptr || !machines_[member].replica()->serving()) continue;
    if (found < 0 || machines_[member].replica()->status().term > machines_[found].replica()->status().term) {
      found = member;
    }
  }
  return found;
}

bool SimulatedGroup::in_sync(int member) {
  Replica* replica = machines_[member].replica();
  return replica != nullptr && replica->status().members[member].in_sync;
}

bool SimulatedGroup::all_agree() {
  const int leader = active();
  if (leader < 0) return false;
  const ReplicaStatus expected = machines_[leader].replica()->status();
  for (int member = 0; member < size(); ++member) {
    if (!in_sync(member)) return false;
    const ReplicaStatus status = machines_[member].replica()->status();
    if (status.applied_index != expected.written_index || status.term != expected.term) return false;
  }
  return true;
}

std::string SimulatedGroup::describe() {
  std::string text;
  for (int member = 0; member < size(); ++member) {
    Machine& machine = machines_[member];
    if (machine.replica() == nullptr) {
      text += fmt::format("\n  {} is down", machine.name());
      continue;
    }
    const ReplicaStatus status = machine.replica()->status();
    text += fmt::format(
        "\n  {}: term {}, leader '{}', written {}, synced {}, committed {}, applied {}, health {}. {}",
        machine.name(), status.term, status.leader, status.written_index, status.synced_index,
        status.committed_index, status.applied_index, static_cast<int>(status.members[member].health),
        status.waiting_for);
  }
  return text;
}

void SimulatedGroup::start(int member) {
  if (machines_[member].replica() != nullptr) return;
  const Status status = machines_[member].start();
  if (!status.ok() && status.reason() != kDiskFull)
    timeline_.object("a member did not start: " + status.error().text);
}

void SimulatedGroup::start_all() {
  for (int member = 0; member < size(); ++member) start(member);
}

void SimulatedGroup::tell_down(int member, int lost, int64_t after_ms) {
  machines_[member].post(after_ms, [this, member, lost, link = route(member, lost).link] {
    if (link == 0 || route(member, lost).link != link) return;
    route(member, lost).link = 0;
    machines_[member].replica()->link_down(machines_[lost].name());
  });
}

void SimulatedGroup::reset_link(int one, int other) {
  tell_down(one, other, 0);
  tell_down(other, one, timeline_.between(0, 3));
  timeline_.after(timeline_.between(4, 30), [this, one, other] { connect(one, other); });
}

void SimulatedGroup::connect(int one, int other) {
  if (machines_[one].replica() == nullptr || machines_[other].replica() == nullptr) return;
  const uint64_t link = ++links_;
  for (const auto& [from, to] : {std::pair(one, other), std::pair(other, one)}) {
    machines_[from].post(0, [this, from = from, to = to, link] {
      Replica& replica = *machines_[from].replica();
      if (std::exchange(route(from, to).link, link) != 0) replica.link_down(machines_[to].name());
      replica.link_up(machines_[to].name());
    });
  }
}

void SimulatedGroup::heal() {
  for (Route& one : routes_) one.blocked = false;
  weather = {};
}

void SimulatedGroup::forget_votes(int member) {
  std::erase_if(votes_, [&](const auto& vote) { return vote.first.first == member; });
}

void SimulatedGroup::send(int from, int to, std::string frame) {
  Route& way = route(from, to);
  // A process that is being torn down, or has no power, says nothing.
  if (way.link == 0 || !machines_[from].disk().powered()) return;
  inspect(from, to, frame);
  if (way.blocked || (weather.lost_percent > 0 && timeline_.chance(weather.lost_percent))) return;
  if (weather.stray_percent > 0 && timeline_.chance(weather.stray_percent)) {
    deliver(from, to, timeline_.between(0, timeline_.chance(50) ? 50 : 4000), 0, frame);
    if (timeline_.chance(70)) return;
  }
  const int64_t now_ms = timeline_.now_ms();
  way.last_arrival_ms = std::max(way.last_arrival_ms, now_ms + timeline_.between(0, weather.most_delay_ms));
  deliver(from, to, way.last_arrival_ms - now_ms, way.link, std::move(frame));
}

// With no `link`, any will do.
void SimulatedGroup::deliver(int from, int to, int64_t after_ms, uint64_t link, std::string frame) {
  ++under_way_;
  timeline_.after(after_ms, [this, from, to, link, frame = std::make_shared<std::string>(std::move(frame))] {
    --under_way_;
    machines_[to].post(0, [this, from, to, link, frame] {
      const uint64_t current = route(to, from).link;
      if (current == 0 || (link != 0 && link != current) || !machines_[to].disk().powered()) return;
      const Status status = machines_[to].replica()->receive(machines_[from].name(), *frame);
      if (!status.ok()) {
        timeline_.object(fmt::format("{} refused a frame from {}: {}", machines_[to].name(),
                                     machines_[from].name(), status.error().text));
      }
    });
  });
}

void SimulatedGroup::inspect(int from, int to, std::string& bytes) {
  if (bytes[1] != 0) return;  // It is none of libraft's.
  Result<group::Frame> frame = group::decode_frame(bytes, SIZE_MAX);
  group::RaftFrame& raft = std::get<group::RaftFrame>(frame->body);
  const RaftMessage& message = raft.message;
  GROUP_TRACE(timeline_, "    {} to {}: type {}, term {}, log {}^{}, {} entries, commit {}, rejected {}{}{}",
              machines_[from].name(), machines_[to].name(), message.type, message.term, message.log_index,
              message.log_term, message.count, message.commit, message.rejected,
              message.pre_vote ? ", pre-vote" : "", message.granted ? ", granted" : "");
  if (message.type == kRaftAppend && leaders_.try_emplace(message.term, from).first->second != from) {
    timeline_.object(fmt::format("two members lead in term {}", message.term));
  }
  if (!message.pre_vote && (message.type == kRaftVote || message.granted)) {
    const int choice = message.type == kRaftVote ? from : to;
    if (votes_.try_emplace({from, message.term}, choice).first->second != choice) {
      timeline_.object(fmt::format("{} voted twice in term {}", machines_[from].name(), message.term));
    }
    const ReplicaStatus voter = machines_[from].replica()->status();
    if (!voter.leader.empty() && !leaders_.contains(voter.term) && voter.role != ReplicaRole::kLeader) {
      timeline_.object(fmt::format("{} is named as the leader of term {}", voter.leader, voter.term));
    }
    if (on_vote) on_vote(from);
  }
  if (!tamperer) return;
  tamperer(raft);
  bytes = group::encode_frame(*frame);
}

}  // namespace tenace::group_sim
