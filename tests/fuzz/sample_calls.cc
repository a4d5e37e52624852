#include "fuzz/sample_calls.h"

#include "base/text.h"
#include "message/message.h"
#include "wire/calls.h"
#include "wire/flows.h"
#include "wire/initial_data.h"

namespace tenace::fuzz {
namespace {

template <typename AnyCall>
std::string as_segments(AnyCall call, ByteOrder order, MQHOBJ handle = 0) {
  call.handle = handle;
  call.extras.emplace();
  std::string bytes;
  append_call(bytes, {.type = AnyCall::kType, .order = order}, encode_request(call, order), "",
              kTransmissionBytes);
  return bytes;
}

}  // namespace

std::string sample_greeting(ByteOrder order) {
  std::string bytes;
  append_initial_data(bytes, {.flags = kWholeFlags | kConfirmFlag, .order = order},
                      {.capabilities = kClientCapabilities, .max_message_bytes = kMaxMessageBytes});
  ConnectCall connect;
  connect.queue_manager = "QM1";
  return bytes + as_segments(connect, order);
}

std::vector<std::string> sample_requests(ByteOrder order) {
  constexpr MQHOBJ kFirstHandle = 1;
  OpenCall open;
  open.options = MQOO_INPUT_SHARED | MQOO_OUTPUT | MQOO_BROWSE | MQOO_INQUIRE | MQOO_SET;
  open.object.od.Version = MQOD_VERSION_4;
  set_field(open.object.od.ObjectName, "Q");
  Put1Call put1;
  put1.object = open.object;
  put1.md.Persistence = MQPER_PERSISTENT;
  put1.pmo.Options = MQPMO_SYNCPOINT;
  put1.data = SharedBytes("transfer");
  PutCall put;
  put.md.Report = MQRO_COA | MQRO_COD;
  put.md.MsgFlags = MQMF_LAST_MSG_IN_GROUP;
  set_field(put.md.ReplyToQ, "Q");
  set_field(put.md.Format, MQFMT_STRING);
  put.data = SharedBytes("enquiry");
  GetCall get;
  get.gmo.Version = MQGMO_VERSION_4;
  get.gmo.Options = MQGMO_SYNCPOINT | MQGMO_CONVERT;
  get.length = 100;
  InquireCall inquire;
  inquire.selectors = {MQIA_CURRENT_Q_DEPTH, MQCA_Q_NAME};
  inquire.integer_room = 1;
  inquire.character_room = MQ_Q_NAME_LENGTH;
  SetCall set;
  set.selectors = {MQIA_INHIBIT_PUT};
  set.integers = {MQQA_PUT_ALLOWED};
  ControlCall control;
  control.verb = "status";
  control.args = {"argument"};

  return {as_segments(open, order),
          as_segments(put, order, kFirstHandle),
          as_segments(put1, order),
          as_segments(CommitCall(), order),
          as_segments(get, order, kFirstHandle),
          as_segments(BackoutCall(), order),
          as_segments(inquire, order, kFirstHandle),
          as_segments(set, order, kFirstHandle),
          as_segments(control, order),
          as_segments(CloseCall(), order, kFirstHandle),
          as_segments(DisconnectCall(), order)};
}

}  // namespace tenace::fuzz
