#include "admin/command.h"

#include <algorithm>
#include <bit>
#include <memory>

#include <fmt/core.h>

#include "admin/command_trail.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

constexpr std::pair<Reason, std::string_view> kMessageIds[] = {
    {MQRC_NOT_AUTHORIZED, "AMQ8135E"},          {MQRC_Q_NOT_EMPTY, "AMQ8143E"},
    {MQRC_UNKNOWN_OBJECT_NAME, "AMQ8147E"},     {MQRC_OBJECT_IN_USE, "AMQ8148E"},
    {MQRC_NO_SUBSCRIPTION, "AMQ8096E"},         {MQRC_Q_MGR_QUIESCING, "AMQ8156E"},
    {MQRCCF_OBJECT_OPEN, "AMQ8148E"},           {MQRCCF_OBJECT_ALREADY_EXISTS, "AMQ8150E"},
    {MQRCCF_SUB_ALREADY_EXISTS, "AMQ8150E"},    {MQRCCF_OBJECT_WRONG_TYPE, "AMQ8151E"},
    {MQRCCF_Q_WRONG_TYPE, "AMQ8151E"},          {MQRCCF_LIKE_OBJECT_WRONG_TYPE, "AMQ8152E"},
    {MQRCCF_CHANNEL_NOT_FOUND, "AMQ8227E"},     {MQRCCF_CHLAUTH_ALREADY_EXISTS, "AMQ8883E"},
    {MQRCCF_CHLAUTH_NOT_FOUND, "AMQ8884E"},     {MQRCCF_CHL_STATUS_NOT_FOUND, "AMQ8420I"},
    {MQRCCF_OBJECT_NAME_ERROR, "AMQ8424E"},     {MQRCCF_CHANNEL_NAME_ERROR, "AMQ8424E"},
    {MQRCCF_ATTR_VALUE_ERROR, "AMQ8425E"},      {MQRCCF_CONNECTION_ID_ERROR, "AMQ8461E"},
    {MQRCCF_Q_STATUS_NOT_FOUND, "AMQ8565E"},    {MQRCCF_TOPIC_STRING_NOT_FOUND, "AMQ8147E"},
    {MQRCCF_LISTENER_RUNNING, "AMQ8730W"},      {MQRCCF_LISTENER_STOPPED, "AMQ8731W"},
    {MQRCCF_SERVICE_RUNNING, "AMQ8737W"},       {MQRCCF_SERVICE_STOPPED, "AMQ8738W"},
    {MQRCCF_PROGRAM_NOT_AVAILABLE, "AMQ8734E"}, {MQRCCF_LSTR_STATUS_NOT_FOUND, "AMQ8147E"},
    {MQRCCF_SERV_STATUS_NOT_FOUND, "AMQ8147E"}, {MQRCCF_HOST_NOT_AVAILABLE, "AMQ9202E"},
    {MQRCCF_CONNECTION_REFUSED, "AMQ9202E"},    {MQRCCF_BIND_FAILED, "AMQ9218E"},
    {MQRCCF_PORT_IN_USE, "AMQ9218E"},           {MQRCCF_REPOS_VALUE_ERROR, "AMQ9406E"},
    {MQRCCF_CHANNEL_TYPE_ERROR, "AMQ9502E"},    {MQRCCF_CHANNEL_INDOUBT, "AMQ9507E"},
    {MQRCCF_CHANNEL_IN_USE, "AMQ9514E"},        {MQRCCF_UNKNOWN_REMOTE_CHANNEL, "AMQ9520E"},
    {MQRCCF_CHANNEL_NOT_ACTIVE, "AMQ9533W"},
};

// One command, until its reply.
class Execution : public std::enable_shared_from_this<Execution> {
 public:
  Execution(const QueueManager& manager, Principal principal, Command command,
            std::function<void(Reply)> done)
      : principal_(std::move(principal)),
        command_(std::move(command)),
        request_{manager, principal_, command_},
        trail_(manager.engine, principal_, command_),
        done_(std::move(done)) {}

  void begin() {
    const CommandSpec& spec = *command_.spec;
    if (spec.scan) return scan();
    if (spec.start) return start();
    const Controls& controls = request_.manager.controls;
    const auto names =
        spec.accounts && controls.look_up_account ? spec.accounts(request_) : std::vector<std::string>();
    accounts_left_ = names.size();
    if (names.empty()) return run();
    for (const std::string& name : names) {
      controls.look_up_account(name, [self = shared_from_this()] {
        if (--self->accounts_left_ == 0) self->run();
      });
    }
  }

 private:
  void run() {
    std::optional<Result<Reply>> reply;
    trail_.run([&] { reply = command_.spec->run(request_); });
    finish(std::move(*reply));
  }

  void start() {
    const Completion completion = [self = shared_from_this()](const Status& status) {
      self->finish(status.ok() ? Result<Reply>(Reply{}) : status.error());
    };
    trail_.run([&] {
      if (const Status refused = command_.spec->start(request_, completion); !refused.ok())
        completion(refused);
    });
  }

  void scan() {
    Result<Scan> scan = command_.spec->scan(request_);
    if (!scan.ok()) return finish(scan.error());
    request_.manager.slices.run([self = shared_from_this(), next = std::move(*scan)] {
      std::optional<Result<Reply>> reply = next();
      if (reply) self->finish(std::move(*reply));
      return !reply;
    });
  }

  void finish(Result<Reply> result) {
    const auto reply = std::make_shared<Reply>(result.ok() ? std::move(*result) : failure(result.error()));
    if (reply->note.id.empty()) reply->note = command_.spec->success;
    trail_.finish(reply->reason);
    request_.manager.engine.when_durable([done = std::move(done_), reply] { done(std::move(*reply)); });
  }

  const Principal principal_;
  const Command command_;
  const Request request_;
  CommandTrail trail_;
  std::function<void(Reply)> done_;
  size_t accounts_left_ = 0;
};

}  // namespace

const Value* find_value(const Record& record, Selector selector) {
  for (const Parameter& parameter : record) {
    if (parameter.attribute->selector == selector) return &parameter.value;
  }
  return nullptr;
}

int32_t Command::number(Selector selector, int32_t if_absent) const {
  const auto* held = std::get_if<int32_t>(find_value(options, selector));
  return held ? *held : if_absent;
}

std::string Command::text(Selector selector) const {
  const auto* held = std::get_if<std::string>(find_value(options, selector));
  return held ? *held : "";
}

bool Command::covers(std::string_view candidate) const { return matches_generic(name, candidate); }

bool matches_generic(std::string_view pattern, std::string_view text) {
  return pattern.ends_with('*') ? text.starts_with(pattern.substr(0, pattern.size() - 1)) : text == pattern;
}

const Kind* only_kind(Kinds kinds) {
  if (!std::has_single_bit(kinds)) return nullptr;
  return &*std::ranges::find(all_kinds(), kinds, &Kind::bit);
}

const Attribute* subtype_attribute(Kinds kinds) {
  if (std::popcount(kinds) < 2) return nullptr;
  return attributes_of(*only_kind(std::bit_floor(kinds)))[1];
}

const Kind* kind_with_subtype(Kinds kinds, int32_t subtype) {
  for (const Kind& kind : all_kinds()) {
    if ((kind.bit & kinds) != 0 && kind.subtype == subtype) return &kind;
  }
  return nullptr;
}

Status check_name(const CommandSpec& spec, std::string_view name) {
  if (spec.name_rule == NameRule::kNone || spec.kinds == 0) return {};
  const Attribute& attribute = *attributes_of(*only_kind(std::bit_floor(spec.kinds))).front();
  const size_t star = spec.name_rule != NameRule::kExact && name.ends_with('*');
  if (!name.empty() && name.size() - star <= attribute.width()) return {};
  return Error{name_error(spec.kinds), fmt::format("A name has 1 to {} characters.", attribute.width())};
}

Reason name_error(Kinds of) {
  if (of == kinds::kSub) return MQRCCF_SUB_NAME_ERROR;
  return (of & kinds::kChannels) != 0 ? MQRCCF_CHANNEL_NAME_ERROR : MQRCCF_OBJECT_NAME_ERROR;
}

Reply failure(const Error& error) {
  const auto known =
      std::ranges::find(kMessageIds, error.reason, &std::pair<Reason, std::string_view>::first);
  return {error.reason, {known == std::end(kMessageIds) ? "TEN3000E" : known->second, error.text}};
}

void execute(const QueueManager& manager, const Principal& principal, const Command& command,
             std::function<void(Reply)> done) {
  std::make_shared<Execution>(manager, principal, command, std::move(done))->begin();
}

}  // namespace tenace::admin
