#include "sim/mqi/client.h"

namespace tenace::sim::mqi {
namespace {

class DirectClient final : public Client {
 public:
  explicit DirectClient(Engine& engine) : engine_(engine) {}

  void connect(Done done) override {
    connection_ = *engine_.connect({.principal = {.user = "sim", .owner = true}});
    // An empty unit of work, only so that the answer comes from a poll.
    engine_.commit(connection_, std::move(done));
  }
  void disconnect(Done done) override { engine_.disconnect(connection_, std::move(done)); }
  void hang_up() override { engine_.abandon(connection_); }
  void open(OpenRequest request, std::function<void(OpenReply)> done) override {
    engine_.open(connection_, std::move(request), std::move(done));
  }
  void close(HandleId handle, int32_t options, Done done) override {
    engine_.close(connection_, handle, options, std::move(done));
  }
  void put(HandleId handle, const PutRequest& request, PutDone done) override {
    engine_.put(connection_, handle, request, std::move(done));
  }
  void put1(OpenRequest target, const PutRequest& request, PutDone done) override {
    engine_.put1(connection_, std::move(target), request, std::move(done));
  }
  void get(HandleId handle, GetRequest request, GetDone done) override {
    engine_.get(connection_, handle, std::move(request), std::move(done));
  }
  void commit(Done done) override { engine_.commit(connection_, std::move(done)); }
  void backout(Done done) override { engine_.backout(connection_, std::move(done)); }
  void xa(const xa::Request& request, std::function<void(xa::Reply)> done) override {
    engine_.xa(connection_, request, std::move(done));
  }
  void subscribe(SubscribeRequest request, std::function<void(SubscribeReply)> done) override {
    engine_.subscribe(connection_, std::move(request), std::move(done));
  }
  void request_retained(HandleId subscription, std::function<void(RetainedReply)> done) override {
    engine_.request_retained(connection_, subscription, 0, std::move(done));
  }

  bool is_direct() const override { return true; }
  void cancel_get(HandleId handle) override { engine_.cancel_get(connection_, handle); }
  void release_held(bool commit, const Done& done) override {
    engine_.release_held(connection_, commit, done);
  }

 private:
  Engine& engine_;
  ConnectionId connection_ = 0;
};

}  // namespace

std::unique_ptr<Client> call_directly(Server& server) {
  return std::make_unique<DirectClient>(server.engine());
}

}  // namespace tenace::sim::mqi
