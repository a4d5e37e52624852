#include "channel/undeliverable.h"

#include <algorithm>
#include <memory>

#include <fmt/core.h>

#include "base/reason.h"
#include "base/text.h"
#include "message/charset.h"
#include "message/dead_letter.h"
#include "message/report.h"

namespace tenace::mca {
namespace {

bool is_fault_of_descriptor(Reason reason) {
  constexpr Reason kFaults[] = {MQRC_MD_ERROR,
                                MQRC_EXPIRY_ERROR,
                                MQRC_FEEDBACK_ERROR,
                                MQRC_MSG_TYPE_ERROR,
                                MQRC_MISSING_REPLY_TO_Q,
                                MQRC_PRIORITY_ERROR,
                                MQRC_REPORT_OPTIONS_ERROR,
                                MQRC_MSG_FLAGS_ERROR,
                                MQRC_MSG_SEQ_NUMBER_ERROR,
                                MQRC_OFFSET_ERROR,
                                MQRC_ORIGINAL_LENGTH_ERROR,
                                MQRC_SEGMENT_LENGTH_ZERO,
                                MQRC_GROUP_ID_ERROR};
  return std::ranges::count(kFaults, reason) > 0;
}

// An application that builds its own MQXQH can give it a descriptor that no queue takes. Such a message
// becomes the data of a sound one. That names no queue, so a retry cannot deliver it in this form.
Transmission enclose(const Transmission& message) {
  MQMD md = default_descriptor();
  md.Priority = 0;
  md.Persistence = message.md.Persistence;
  md.CodedCharSetId = kUtf8Ccsid;
  set_field(md.Format, MQFMT_XMIT_Q_HEADER);
  std::ranges::copy(message.md.MsgId, md.MsgId);
  std::ranges::copy(message.md.CorrelId, md.CorrelId);
  return {"", "", md, SharedBytes(encode_transmission(message))};
}

// Kept alive by the callback of the engine call under way.
class Disposer : public std::enable_shared_from_this<Disposer> {
 public:
  Disposer(const ChannelServices& services, ConnectionId connection, const Object& channel,
           Undeliverable undeliverable, std::function<void(Result<Disposal>)> done)
      : services_(services),
        connection_(connection),
        channel_(channel),
        subject_(std::move(undeliverable)),
        done_(std::move(done)) {}

  void run() {
    if (subject_.transactional && is_passing(subject_.cause.reason)) {
      return done_(Error{subject_.cause.reason, what_happened()});
    }
    if ((subject_.message.md.Report & MQRO_DISCARD_MSG) != 0 || subject_.cause.reason == MQFB_NOT_DELIVERED) {
      // The report may be all that is left of the message, so it has to get somewhere.
      return send_report([this](const Status& status) {
        if (!status.ok()) return nowhere_to_go(status.error());
        services_.logger.info("TEN6003", fmt::format("Channel '{}': {}. It was discarded, as it asked.",
                                                     channel_.name(), what_happened()));
        done_(Disposal::kDiscarded);
      });
    }
    put_dead_letter(subject_.message, subject_.cause.reason, [this](const Status& status) {
      if (!status.ok()) return nowhere_to_go(status.error());
      services_.logger.warning(
          "AMQ9544", fmt::format("Channel '{}': {}. It was put on the dead-letter queue {}.", channel_.name(),
                                 what_happened(), dead_letter_queue()));
      send_report([this](const Status& report) {
        if (!report.ok()) {
          services_.logger.warning(
              "TEN6004", fmt::format("Channel '{}': an exception report was dropped: {}.", channel_.name(),
                                     report.error().text));
        }
        done_(Disposal::kDeadLettered);
      });
    });
  }

 private:
  using Next = std::function<void(const Status&)>;

  const Catalog& catalog() const { return services_.engine.catalog(); }
  const std::string& dead_letter_queue() const {
    return catalog().queue_manager().text(MQCA_DEAD_LETTER_Q_NAME);
  }

  std::string what_happened() const {
    const Transmission& message = subject_.message;
    return fmt::format("{} could not deliver message {} to queue '{}' at '{}', with reason {}: {}",
                       catalog().name(), to_hex(bytes_of(message.md.MsgId)), message.queue,
                       message.queue_manager, describe_reason(subject_.cause.reason), subject_.cause.text);
  }

  void nowhere_to_go(const Error& error) {
    if (subject_.transactional) {
      return done_(
          Error{error.reason,
                fmt::format("{}; and {}. The message stays on the transmission queue. Mend the "
                            "destination or provide a dead-letter queue, then run START CHANNEL('{}') at "
                            "the sending end",
                            what_happened(), error.text, channel_.name())});
    }
    services_.logger.warning(
        "TEN6005",
        fmt::format("Channel '{}': {}; and {}. It was discarded, because it is not persistent and the "
                    "channel has NPMSPEED(FAST).",
                    channel_.name(), what_happened(), error.text));
    done_(Disposal::kDiscarded);
  }

  void put(const Transmission& message, bool is_report, std::function<void(const Outcome&)> next) {
    PutRequest request = passing_on(message.md, message.body, subject_.persistence, subject_.transactional);
    request.originator = subject_.originator;
    request.originator_needs_authority = is_report;
    services_.engine.put1(
        connection_, {.name = message.queue, .queue_manager = message.queue_manager}, request,
        [self = shared_from_this(), next = std::move(next)](const PutReply& reply) { next(reply.outcome); });
  }

  void put_dead_letter(const Transmission& message, Reason reason, const Next& next, bool enclosed = false) {
    const std::string queue = dead_letter_queue();
    if (channel_.number(MQIA_USE_DEAD_LETTER_Q) == MQUSEDLQ_NO) {
      return next(Error{MQRC_UNKNOWN_OBJECT_NAME, "the channel has USEDLQ(NO)"});
    }
    if (queue.empty()) {
      return next(Error{MQRC_UNKNOWN_OBJECT_NAME, "it has no dead-letter queue (ALTER QMGR DEADQ)"});
    }
    const WrappedDeadLetter wrapped = wrap_dead_letter(
        {reason, message.queue, message.queue_manager, channel_.name(), MQAT_QMGR, message.md, message.body},
        services_.clock.wall_ms());
    put({queue, "", wrapped.md, wrapped.body}, false, [=, this](const Outcome& outcome) {
      if (!outcome.failed()) return next({});
      if (!enclosed && is_fault_of_descriptor(outcome.reason))
        return put_dead_letter(enclose(message), reason, next, true);
      next(Error{outcome.reason, fmt::format("the dead-letter queue {} refused it with reason {}: {}", queue,
                                             describe_reason(outcome.reason), outcome.text)});
    });
  }

  // A report that cannot be delivered is dead-lettered in its turn.
  void send_report(const Next& next) {
    const std::optional<Transmission> report = make_exception_report();
    if (!report) return next({});
    put(*report, true, [this, report = *report, next](const Outcome& outcome) {
      if (!outcome.failed()) return next({});
      put_dead_letter(report, outcome.reason, next);
    });
  }

  std::optional<Transmission> make_exception_report() const {
    const MQMD& original = subject_.message.md;
    std::optional<Report> report = make_report(original, subject_.message.body, subject_.cause.reason);
    if (!report) return std::nullopt;
    stamp_as_own(report->md, services_);
    return Transmission{std::string(field_text(original.ReplyToQ)),
                        std::string(field_text(original.ReplyToQMgr)), report->md, report->body};
  }

  const ChannelServices& services_;
  ConnectionId connection_;
  const Object& channel_;
  Undeliverable subject_;
  std::function<void(Result<Disposal>)> done_;
};

}  // namespace

PutRequest passing_on(const MQMD& md, SharedBytes body, ResolvedPersistence persistence, bool transactional) {
  return {.md = md,
          .options = MQPMO_SET_ALL_CONTEXT | (transactional ? MQPMO_SYNCPOINT : MQPMO_NO_SYNCPOINT),
          .body = std::move(body),
          .decided = std::move(persistence)};
}

void stamp_as_own(MQMD& md, const ChannelServices& services) {
  const std::string& name = services.engine.catalog().name();
  set_field(md.ReplyToQMgr, name);
  md.PutApplType = MQAT_QMGR;
  set_field(md.PutApplName, name);
  set_field(md.ApplOriginData, "");
  stamp_time(md.PutDate, md.PutTime, services.clock.wall_ms());
}

bool is_passing(Reason reason) {
  return reason == MQRC_Q_SPACE_NOT_AVAILABLE || reason == MQRC_BACKED_OUT ||
         reason == MQRC_Q_MGR_QUIESCING || reason == MQRC_CONNECTION_BROKEN ||
         reason == MQRC_STORAGE_NOT_AVAILABLE || reason == MQRC_RESOURCE_PROBLEM;
}

void dispose(const ChannelServices& services, ConnectionId connection, const Object& channel,
             Undeliverable undeliverable, std::function<void(Result<Disposal>)> done) {
  std::make_shared<Disposer>(services, connection, channel, std::move(undeliverable), std::move(done))->run();
}

}  // namespace tenace::mca
