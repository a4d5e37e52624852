#pragma once

#include <functional>
#include <memory>

#include "sim/server.h"

namespace tenace::sim::mqi {

// One connection to a server, in the engine's own terms. No callback runs inside a call, or after hang_up().
// It may be destroyed after its server.
class Client {
 public:
  virtual ~Client() = default;

  virtual void connect(Done done) = 0;
  virtual void disconnect(Done done) = 0;
  virtual void hang_up() = 0;
  virtual void open(OpenRequest request, std::function<void(OpenReply)> done) = 0;
  virtual void close(HandleId handle, int32_t options, Done done) = 0;
  virtual void put(HandleId handle, const PutRequest& request, PutDone done) = 0;
  virtual void put1(OpenRequest target, const PutRequest& request, PutDone done) = 0;
  virtual void get(HandleId handle, GetRequest request, GetDone done) = 0;
  virtual void commit(Done done) = 0;
  virtual void backout(Done done) = 0;
  virtual void xa(const xa::Request& request, std::function<void(xa::Reply)> done) = 0;
  virtual void subscribe(SubscribeRequest request, std::function<void(SubscribeReply)> done) = 0;
  virtual void request_retained(HandleId subscription, std::function<void(RetainedReply)> done) = 0;

  // Whether it calls the engine itself. Only then may a get have a small buffer or no credit, be held, or be
  // cancelled, and only then may a put be delayed.
  virtual bool is_direct() const { return false; }
  virtual void cancel_get(HandleId /*handle*/) {}
  virtual void release_held(bool /*commit*/, const Done& /*done*/) {}
};

std::unique_ptr<Client> call_directly(Server& server);
// `on_broken` is told if the server ends the connection, or breaks the protocol.
std::unique_ptr<Client> call_through_door(Server& server, std::function<void(const std::string&)> on_broken);

}  // namespace tenace::sim::mqi
