#include "mqi/connection/client.h"

#include "base/text.h"
#include "mqi/connection/link.h"

namespace tenace {
namespace {

// MQCMIT and MQDISC call it a warning when they back out instead.
Status committed(const Status& status, const CallHeader& call) {
  if (status.ok() && call.reason == MQRC_BACKED_OUT)
    return Error{call.reason, "the unit of work was backed out"};
  return status;
}

}  // namespace

Result<Client> Client::connect(const ConnectTarget& target) {
  TENACE_ASSIGN(auto link, Link::connect(target));
  return Client(std::move(link));
}

Result<Client> Client::connect_for_control(const std::string& queue_manager) {
  TENACE_ASSIGN(auto link, Link::connect_for_control(queue_manager));
  return Client(std::move(link));
}

Client::Client(std::unique_ptr<Link> link) : link_(std::move(link)) {}
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

template <typename AnyCall>
Status Client::call(AnyCall& call) {
  if (!call.extras && link_->agreed().from_tenace()) call.extras.emplace();
  if (const Status sent = link_->exchange(call); !sent.ok()) call.fail(sent.error());
  return call.status();
}

template Status Client::call(OpenCall&);
template Status Client::call(CloseCall&);
template Status Client::call(PutCall&);
template Status Client::call(Put1Call&);
template Status Client::call(GetCall&);
template Status Client::call(InquireCall&);
template Status Client::call(SetCall&);

Result<ControlAnswer> Client::control(std::string verb, std::vector<std::string> args) {
  ControlCall request;
  request.verb = std::move(verb);
  request.args = std::move(args);
  TENACE_TRY(link_->exchange(request));
  return ControlAnswer{request.reason, std::move(request.text), std::move(request.values)};
}

Result<MQHOBJ> Client::open(const std::string& queue, int32_t options, const std::string& queue_manager) {
  if (std::max(queue.size(), queue_manager.size()) > MQ_Q_NAME_LENGTH) {
    return Error{MQRC_OBJECT_NAME_ERROR, "a name has at most 48 characters"};
  }
  OpenCall request;
  set_field(request.object.od.ObjectName, queue);
  set_field(request.object.od.ObjectQMgrName, queue_manager);
  request.options = options;
  TENACE_TRY(call(request));
  return request.handle;
}

Status Client::close(MQHOBJ handle, int32_t options) {
  CloseCall request;
  request.handle = handle;
  request.options = options;
  return call(request);
}

Status Client::commit() {
  CommitCall request;
  return committed(call(request), request);
}

Status Client::backout() {
  BackoutCall request;
  return call(request);
}

Status Client::disconnect() {
  DisconnectCall request;
  return committed(call(request), request);
}

const std::string& Client::queue_manager() const { return link_->agreed().queue_manager; }

int32_t Client::max_message_bytes() const { return static_cast<int32_t>(link_->agreed().max_message_bytes); }

}  // namespace tenace
