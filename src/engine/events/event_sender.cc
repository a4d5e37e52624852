#include "engine/events/event_sender.h"

#include <fmt/core.h>

namespace tenace::core {

void EventSender::raise(std::vector<Event> set) {
  if (!wants_event(catalog_, set.at(0).pcf().reason)) return;
  completions_.add(0, [this, set = std::move(set)] {
    if (const Status sent = put(set); !sent.ok())
      log_.note("TEN2007",
                fmt::format("A message for {} was dropped: {}", set[0].queue(), sent.error().text));
  });
}

Status EventSender::put(const std::vector<Event>& set) {
  const std::string_view queue = set[0].queue();
  const Route route =
      resolve(catalog_, queue, "", {.may_defer = catalog_.find(ObjectType::kQueue, queue) != nullptr});
  TENACE_TRY(route.status);
  TENACE_ASSIGN(const ResolvedPersistence persistence, decide_persistence(route, MQPER_PERSISTENCE_AS_Q_DEF));
  const bool is_of_administration =
      set[0].pcf().command == MQCMD_CONFIG_EVENT || set[0].pcf().command == MQCMD_COMMAND_EVENT;
  MQBYTE24 correlation_id = {};
  if (is_of_administration) origin_.give_id(correlation_id);

  UnitOfWork work;
  const Savepoint start(work);
  for (size_t i = 0; i < set.size(); ++i) {
    PcfMessage pcf = set[i].pcf();
    pcf.sequence = static_cast<int32_t>(i + 1);
    pcf.control = i + 1 == set.size() ? MQCFC_LAST : MQCFC_NOT_LAST;
    if (!is_of_administration) {
      pcf.parameters.insert(pcf.parameters.begin(),
                            PcfParameter::text(MQCA_Q_MGR_NAME, catalog_.name(), MQ_Q_MGR_NAME_LENGTH));
    }
    Draft draft{origin_.own_descriptor(pcf.type == MQCFT_EVENT ? MQFMT_EVENT : MQFMT_ADMIN, route.first()),
                persistence,
                {},
                SharedBytes(encode_pcf(pcf))};
    draft.md.CodedCharSetId = kUtf8Ccsid;
    set_id(draft.md.CorrelId, to_id(correlation_id));
    if (Status sent = producer_.send_or_publish(route, draft, work); !sent.ok()) {
      work_.roll_back(work, start);
      return sent;
    }
  }
  work_.commit(work);
  return {};
}

}  // namespace tenace::core
