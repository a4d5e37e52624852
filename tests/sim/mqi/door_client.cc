#include "base/text.h"
#include "sim/mqi/client.h"
#include "wire/calls.h"
#include "wire/initial_data.h"
#include "wire/xa_flows.h"

namespace tenace::sim::mqi {
namespace {

constexpr int32_t kBufferBytes = 200'000;

Outcome outcome_in(const CallHeader& call) {
  Outcome outcome;
  outcome.completion = call.completion;
  outcome.reason = call.reason;
  outcome.text = call.extras ? call.extras->text : "";
  return outcome;
}

bool is_followed(const CallHeader& reply) {
  return !reply.failed() && reply.extras && reply.extras->read_ahead > 0;
}

ObjectDescriptor descriptor_of(const OpenRequest& request) {
  ObjectDescriptor object{.object_string = request.topic_string, .selection = request.selection};
  object.od.Version = MQOD_VERSION_4;
  object.od.ObjectType = request.object_type;
  set_field(object.od.ObjectName, request.name);
  set_field(object.od.ObjectQMgrName, request.queue_manager);
  return object;
}

// Speaks the channel protocol as the client library does. That library itself waits on its socket, and so
// cannot run here.
class DoorClient final : public Client, StreamHandler {
 public:
  DoorClient(std::unique_ptr<Stream> stream, std::function<void(const std::string&)> on_broken)
      : stream_(std::move(stream)), on_broken_(std::move(on_broken)) {
    stream_->start(*this);
  }

  void connect(Done done) override {
    std::string greeting;
    append_initial_data(greeting, {.flags = kWholeFlags | kConfirmFlag},
                        {.capabilities = kClientCapabilities, .max_message_bytes = kMaxMessageBytes});
    stream_->write(std::move(greeting));
    send_for_outcome(ConnectCall(), 0, std::move(done));
  }

  void disconnect(Done done) override {
    send_for_outcome(DisconnectCall(), 0, [this, done = std::move(done)](const Outcome& outcome) {
      hang_up();
      done(outcome);
    });
  }

  void hang_up() override { stream_.reset(); }

  void open(OpenRequest request, std::function<void(OpenReply)> done) override {
    OpenCall call;
    call.object = descriptor_of(request);
    call.options = request.options;
    send(std::move(call), 0,
         [done = std::move(done)](const OpenCall& reply) { done({outcome_in(reply), reply.handle}); });
  }

  void close(HandleId handle, int32_t options, Done done) override {
    CloseCall call;
    call.options = options;
    send_for_outcome(std::move(call), handle, std::move(done));
  }

  void put(HandleId handle, const PutRequest& request, PutDone done) override {
    send_put(PutCall(), handle, request, std::move(done));
  }

  void put1(OpenRequest target, const PutRequest& request, PutDone done) override {
    Put1Call call;
    call.object = descriptor_of(target);
    send_put(std::move(call), 0, request, std::move(done));
  }

  void get(HandleId handle, GetRequest request, GetDone done) override {
    GetCall call;
    call.md = request.md;
    call.gmo.Version = MQGMO_VERSION_4;
    call.gmo.Options = request.options | MQGMO_PROPERTIES_FORCE_MQRFH2;
    call.gmo.WaitInterval = request.wait_ms;
    call.length = kBufferBytes;
    if (request.credit > 1) call.extras.emplace().read_ahead = static_cast<int32_t>(request.credit);
    send(std::move(call), handle,
         [done = std::move(done), unlocks = (request.options & MQGMO_UNLOCK) != 0](const GetCall& reply) {
           GetReply got{.outcome = outcome_in(reply), .more = is_followed(reply)};
           const bool is_left = reply.reason == MQRC_TRUNCATED_MSG_FAILED;
           if (!reply.failed() && !unlocks && !is_left)
             got.message.emplace(reply.md,
                                 ResolvedPersistence{static_cast<Persistence>(reply.md.Persistence)},
                                 reply.data, "");
           done(got);
         });
  }

  void commit(Done done) override { send_for_outcome(CommitCall(), 0, std::move(done)); }
  void backout(Done done) override { send_for_outcome(BackoutCall(), 0, std::move(done)); }

  void xa(const xa::Request& request, std::function<void(xa::Reply)> done) override {
    write_call(segment_type_of(request.verb), encode_xa_request({request}, ByteOrder::kLittle));
    on_reply_ = [this, verb = request.verb, done = std::move(done)](const Call& reply) {
      const Result<xa::Reply> decoded = decode_xa_reply(verb, reply.body, reply.header.order);
      decoded.ok() ? done(*decoded) : on_broken_("a reply is malformed");
      return false;
    };
  }

  void subscribe(SubscribeRequest request, std::function<void(SubscribeReply)> done) override {
    const SubscriptionFields& fields = request.fields;
    SubscribeCall call;
    call.descriptor = {.object_string = fields.topic_string,
                       .name = fields.name,
                       .user_data = fields.user_data,
                       .selection = fields.selection};
    call.descriptor.sd.Options = fields.options;
    call.descriptor.sd.SubLevel = fields.level;
    send(std::move(call), request.destination, [done = std::move(done)](const SubscribeCall& reply) {
      done({outcome_in(reply), reply.handle, reply.subscription});
    });
  }

  void request_retained(HandleId subscription, std::function<void(RetainedReply)> done) override {
    send(RetainedCall(), subscription, [done = std::move(done)](const RetainedCall& reply) {
      done({outcome_in(reply), reply.failed() ? 0 : reply.sro.NumPubs});
    });
  }

 private:
  void write_call(SegmentType type, std::string_view payload) {
    std::string bytes;
    append_call(bytes, {.type = type}, payload, "", kTransmissionBytes);
    stream_->write(std::move(bytes));
  }

  template <typename AnyCall, typename Then>
  void send(AnyCall call, HandleId handle, Then then) {
    call.handle = handle;
    if (!call.extras) call.extras.emplace();
    write_call(AnyCall::kType, encode_request(call, ByteOrder::kLittle));
    on_reply_ = [this, request = std::move(call), then = std::move(then)](const Call& reply) {
      AnyCall call = request;
      const Status decoded = decode_reply(reply.body, reply.header.order, call);
      if (!decoded.ok() || reply.header.type != reply_to(AnyCall::kType)) {
        on_broken_("a reply is malformed");
        return false;
      }
      then(call);
      return is_followed(call);
    };
  }

  template <typename AnyCall>
  void send_for_outcome(AnyCall call, HandleId handle, Done done) {
    send(std::move(call), handle,
         [done = std::move(done)](const CallHeader& reply) { done(outcome_in(reply)); });
  }

  template <typename AnyPut>
  void send_put(AnyPut call, HandleId handle, const PutRequest& request, PutDone done) {
    call.md = request.md;
    call.pmo.Version = MQPMO_VERSION_3;
    call.pmo.Options = request.options | MQPMO_SYNC_RESPONSE;
    call.pmo.PubLevel = request.publication_level;
    call.data = request.body;
    send(std::move(call), handle,
         [done = std::move(done)](const PutCall& reply) { done({outcome_in(reply), reply.md}); });
  }

  void on_data(std::string_view bytes) override {
    while (stream_) {
      const Result<std::optional<Segment>> segment = reader_.next(bytes);
      if (!segment.ok()) return on_broken_(segment.error().text);
      if (!*segment) return;
      const SegmentType type = (*segment)->header.type;
      if (type == SegmentType::kInitialData || type == SegmentType::kHeartbeat) continue;
      if (type == SegmentType::kStatus) return on_broken_("the server ended a connection");
      const Result<std::optional<Call>> reply = joiner_.add(**segment, kBufferBytes + kMaxCallOverhead);
      if (!reply.ok() || !on_reply_) return on_broken_("a reply is malformed, or was not asked for");
      if (!*reply) continue;
      if (auto on_reply = std::exchange(on_reply_, nullptr); on_reply(**reply))
        on_reply_ = std::move(on_reply);
    }
  }

  void on_closed(const Status& /*status*/) override { on_broken_("the server closed a connection"); }

  std::unique_ptr<Stream> stream_;
  const std::function<void(const std::string&)> on_broken_;
  SegmentReader reader_;
  CallJoiner joiner_;
  std::function<bool(const Call&)> on_reply_;  // Returns whether another reply follows.
};

}  // namespace

std::unique_ptr<Client> call_through_door(Server& server, std::function<void(const std::string&)> on_broken) {
  return std::make_unique<DoorClient>(server.connect_application(), std::move(on_broken));
}

}  // namespace tenace::sim::mqi
