#include "admin/pcf/command_server.h"

#include <memory>

#include <fmt/core.h>

#include "admin/mqsc/mqsc.h"
#include "admin/pcf/pcf_syntax.h"
#include "auth/recorded_principal.h"
#include "base/reason.h"
#include "engine/engine.h"
#include "message/parts.h"

namespace tenace::admin {
namespace {

Status read_request(const Message& message, PcfMessage& request) {
  // A program that uses JMS or a message handle sends properties along.
  const Content content = MessageParts({format_of(message.md()), message.body()}).data();
  if (content.format.name != unpadded(MQFMT_ADMIN) ||
      field_text(message.md().Format) == unpadded(MQFMT_DEAD_LETTER_HEADER)) {
    return Error{MQRCCF_MD_FORMAT_ERROR, "A command has the format MQADMIN."};
  }
  TENACE_TRY(decode_pcf(content.data.view(), {content.format.ccsid, content.format.encoding}, request));
  if (request.type != MQCFT_COMMAND && request.type != MQCFT_COMMAND_XR) {
    return Error{MQRCCF_CFH_TYPE_ERROR, "MQCFH.Type is not MQCFT_COMMAND."};
  }
  if (request.sequence != 1) return Error{MQRCCF_CFH_MSG_SEQ_NUMBER_ERR, "MQCFH.MsgSeqNumber is not 1."};
  if (request.control != MQCFC_LAST)
    return Error{MQRCCF_CFH_CONTROL_ERROR, "MQCFH.Control is not MQCFC_LAST."};
  return {};
}

bool wants_answer(const MQMD& request, Reason reason) {
  const int32_t asking = reason == MQRC_NONE ? MQRO_PAN : MQRO_NAN;
  return request.MsgType == MQMT_REQUEST ||
         (request.MsgType == MQMT_DATAGRAM && (request.Report & asking) != 0);
}

using Responded = std::function<void(PcfResponses)>;

void refuse_pcf(const QueueManager& manager, int32_t command, const Error& error, const Responded& done) {
  manager.engine.when_durable(
      [done, responses = pcf_responses(command, failure(error))] { done(responses); });
}

void run_escape(const QueueManager& manager, const Principal& principal, const PcfMessage& request,
                const Responded& done) {
  const Result<std::string> text = escaped_text(request);
  if (!text.ok()) return refuse_pcf(manager, request.command, text.error(), done);
  run_mqsc(manager, principal, *text, [&slices = manager.slices, done](MqscAnswer answer) {
    constexpr size_t kBytesPerItem = 100;
    const size_t items = answer.output.size() / kBytesPerItem;
    slices.compute(
        items, [answer = std::move(answer)] { return escape_responses(answer.reason, answer.output); }, done);
  });
}

// `done` runs once, never inside this call.
void run_pcf(const QueueManager& manager, const Principal& principal, const PcfMessage& request,
             const Responded& done) {
  if (request.command == MQCMD_ESCAPE) return run_escape(manager, principal, request, done);
  const Result<Command> command = parse_pcf(request);
  if (!command.ok()) return refuse_pcf(manager, request.command, command.error(), done);
  execute(manager, principal, *command,
          [&manager, name = command->name, number = request.command, done](Reply reply) {
            // A response has no place for a warning.
            for (const Note& warning : reply.warnings)
              manager.logger.warning("TEN3005",
                                     fmt::format("PCF command {} on '{}': {}", number, name, warning.text));
            const size_t items = reply.items();
            manager.slices.compute(
                items, [number, reply = std::move(reply)] { return pcf_responses(number, reply); }, done);
          });
}

}  // namespace

void CommandServer::start() {
  running_ = true;
  manager_.engine.on_catalog_change([this](ObjectType type, const std::string& name) {
    if (running_ && reader_ == 0 && type == ObjectType::kQueue && name == kCommandQueue) open_queue();
  });
  open_queue();
}

void CommandServer::stop() {
  running_ = false;
  abandon(reader_);
  abandon(replier_);
  writers_.clear();
}

void CommandServer::abandon(ConnectionId& connection) {
  if (connection != 0) manager_.engine.abandon(std::exchange(connection, 0));
}

void CommandServer::open_queue() {
  const Result<ConnectionId> connected =
      manager_.engine.connect(command_server_as({.user = "tenace", .owner = true}));
  if (!connected.ok()) return pause(connected.error());
  reader_ = *connected;
  manager_.engine.open(reader_, {.name = std::string(kCommandQueue), .options = MQOO_INPUT_EXCLUSIVE},
                       [this](const OpenReply& opened) {
                         queue_ = opened.handle;
                         opened.outcome.failed() ? pause(opened.outcome) : await_command();
                       });
}

void CommandServer::await_command() {
  const GetRequest next{.options = MQGMO_WAIT | MQGMO_SYNCPOINT_IF_PERSISTENT,
                        .match_options = MQMO_NONE,
                        .wait_ms = MQWI_UNLIMITED};
  manager_.engine.get(reader_, queue_, next, [this](const GetReply& got) {
    got.outcome.failed() ? pause(got.outcome) : serve(*got.message);
  });
}

void CommandServer::pause(const Outcome& why) {
  manager_.logger.warning("TEN3006",
                          fmt::format("The command server cannot read {}: reason {}. It tries again when "
                                      "that queue is next changed.",
                                      kCommandQueue, describe_reason(why.reason)));
  abandon(reader_);
}

void CommandServer::serve(const Message& request) {
  Principal principal = recorded_principal(request.put_by());
  principal.origin = MQEVO_MSG;
  const Result<ConnectionId> connected = manager_.engine.connect(command_server_as(principal));
  PcfMessage pcf;
  const Status read = connected.ok() ? read_request(request, pcf) : connected.status();
  const bool unheard = !read.ok() && !(connected.ok() && wants_answer(request.md(), read.reason()));
  if (request.persistence().persistent()) {
    if (unheard) {
      set_aside(manager_,
                {.reason = read.reason(),
                 .queue = std::string(kCommandQueue),
                 .queue_manager = manager_.engine.catalog().name(),
                 .md = request.md(),
                 .body = request.body()},
                request.put_by());
    }
    manager_.engine.commit(reader_, [](const Outcome&) {});
  }
  if (!connected.ok()) {
    manager_.logger.error(
        "AMQ8506", fmt::format("The command server could not run a command of {}: reason {}. {}",
                               field_text(request.md().PutApplName), describe_reason(connected.reason()),
                               connected.error().text));
    return await_command();
  }
  replier_ = *connected;
  const Responded done = [this, request](PcfResponses responses) { answer(request, std::move(responses)); };
  read.ok() ? run_pcf(manager_, principal, pcf, done) : refuse_pcf(manager_, pcf.command, read.error(), done);
}

void CommandServer::answer(const Message& request, PcfResponses responses) {
  if (!running_) return;
  if (wants_answer(request.md(), responses.reason)) {
    const auto place = writers_.emplace(writers_.end());
    *place = std::make_unique<ResponseWriter>(manager_, std::exchange(replier_, 0), request,
                                              std::move(responses), [this, place] {
                                                const bool held_up = writers_.size() == kMaxUnfinishedAnswers;
                                                writers_.erase(place);
                                                if (held_up) await_command();
                                              });
  }
  abandon(replier_);
  if (writers_.size() < kMaxUnfinishedAnswers) await_command();
}

}  // namespace tenace::admin
