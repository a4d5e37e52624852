#include "admin/pcf/command_server.h"

#include <cstring>
#include <memory>

#include <fmt/core.h>

#include "admin/mqsc/mqsc.h"
#include "admin/pcf/pcf_syntax.h"
#include "auth/recorded_principal.h"
#include "base/reason.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

ConnectRequest command_server_as(Principal principal) {
  return {.principal = std::move(principal),
          .application = "tenace command server",
          .application_type = MQAT_QMGR,
          .internal = true};
}

Status read_request(const Message& message, PcfMessage& request) {
  const MQMD& md = message.md();
  if (field_text(md.Format) != unpadded(MQFMT_ADMIN)) {
    return Error{MQRCCF_MD_FORMAT_ERROR, "A command has the format MQADMIN."};
  }
  TENACE_TRY(decode_pcf(message.body().view(), {md.CodedCharSetId, md.Encoding}, request));
  if (request.type != MQCFT_COMMAND && request.type != MQCFT_COMMAND_XR) {
    return Error{MQRCCF_CFH_TYPE_ERROR, "MQCFH.Type is not MQCFT_COMMAND."};
  }
  if (request.sequence != 1) return Error{MQRCCF_CFH_MSG_SEQ_NUMBER_ERR, "MQCFH.MsgSeqNumber is not 1."};
  if (request.control != MQCFC_LAST)
    return Error{MQRCCF_CFH_CONTROL_ERROR, "MQCFH.Control is not MQCFC_LAST."};
  return {};
}

bool wants_answer(const MQMD& request, const PcfMessage& response) {
  const int32_t asking = response.reason == MQRC_NONE ? MQRO_PAN : MQRO_NAN;
  return request.MsgType == MQMT_REQUEST ||
         (request.MsgType == MQMT_DATAGRAM && (request.Report & asking) != 0);
}

MQMD response_descriptor(const MQMD& request, Persistence persistence) {
  const auto asks = [&](int32_t option) { return (request.Report & option) != 0; };
  MQMD md = default_descriptor();
  md.MsgType = MQMT_REPLY;
  set_field(md.Format, MQFMT_ADMIN);
  md.CodedCharSetId = kUtf8Ccsid;
  md.Priority = request.Priority;
  md.Persistence = persistence == Persistence::kPersistent ? MQPER_PERSISTENT : MQPER_NOT_PERSISTENT;
  md.Expiry = request.Expiry;
  md.Report = asks(MQRO_PASS_DISCARD_AND_EXPIRY) ? request.Report & MQRO_DISCARD_MSG : MQRO_NONE;
  std::memcpy(md.CorrelId, asks(MQRO_PASS_CORREL_ID) ? request.CorrelId : request.MsgId, sizeof md.CorrelId);
  if (asks(MQRO_PASS_MSG_ID)) std::memcpy(md.MsgId, request.MsgId, sizeof md.MsgId);
  return md;
}

}  // namespace

void run_pcf(const QueueManager& manager, const Principal& principal, const Message& message,
             std::function<void(std::vector<PcfMessage>)> done) {
  PcfMessage request;
  const auto refuse = [&](const Error& error) {
    manager.engine.when_durable(
        [done, responses = pcf_responses(request, failure(error))] { done(responses); });
  };
  if (const Status read = read_request(message, request); !read.ok()) return refuse(read.error());

  if (request.command == MQCMD_ESCAPE) {
    const Result<std::string> text = escaped_text(request);
    if (!text.ok()) return refuse(text.error());
    return run_mqsc(manager, principal, *text, [request, done](const MqscAnswer& answer) {
      done(escape_responses(request, answer.reason, answer.output));
    });
  }
  const Result<Command> command = parse_pcf(request);
  if (!command.ok()) return refuse(command.error());
  execute(manager, principal, *command,
          [&logger = manager.logger, name = command->name, request, done](const Reply& reply) {
            // A response has no place for a warning.
            for (const Note& warning : reply.warnings) {
              logger.warning("TEN3005",
                             fmt::format("PCF command {} on '{}': {}", request.command, name, warning.text));
            }
            done(pcf_responses(request, reply));
          });
}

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
  const GetRequest next{
      .options = MQGMO_WAIT | MQGMO_NO_SYNCPOINT, .match_options = MQMO_NONE, .wait_ms = MQWI_UNLIMITED};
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
  const Principal principal = recorded_principal(request.put_by());
  const Result<ConnectionId> connected = manager_.engine.connect(command_server_as(principal));
  if (!connected.ok()) return finish_command(connected.error(), request.md());
  replier_ = *connected;
  run_pcf(manager_, principal, request,
          [this, md = request.md(),
           persistence = request.persistence().value](const std::vector<PcfMessage>& responses) {
            if (running_)
              wants_answer(md, responses.back()) ? answer(md, persistence, responses)
                                                 : finish_command({}, md);
          });
}

void CommandServer::answer(const MQMD& request, Persistence persistence,
                           const std::vector<PcfMessage>& responses) {
  struct Progress {
    size_t left;
    Outcome failure;
  };
  const auto progress = std::make_shared<Progress>(Progress{responses.size()});
  const OpenRequest target{.name = std::string(field_text(request.ReplyToQ)),
                           .queue_manager = std::string(field_text(request.ReplyToQMgr))};
  for (const PcfMessage& response : responses) {
    PutRequest put{response_descriptor(request, persistence), MQPMO_NO_SYNCPOINT, 0,
                   SharedBytes(encode_pcf(response))};
    manager_.engine.put1(replier_, target, put, [this, progress, request](const PutReply& reply) {
      if (reply.outcome.failed()) progress->failure = reply.outcome;
      if (--progress->left == 0) finish_command(progress->failure, request);
    });
  }
}

void CommandServer::finish_command(const Outcome& outcome, const MQMD& request) {
  if (outcome.failed()) {
    manager_.logger.error("AMQ8506",
                          fmt::format("The command server could not answer {} on {}: reason {}. {}",
                                      field_text(request.PutApplName), field_text(request.ReplyToQ),
                                      describe_reason(outcome.reason), outcome.text));
  }
  abandon(replier_);
  await_command();
}

}  // namespace tenace::admin
