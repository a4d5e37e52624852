#include <hiredis/hiredis.h>

#include <atomic>

#include "broker.h"
#include "support.h"

// A list is the queue. A durable receive moves the message to a list of its own, and then deletes that.
namespace tenace::bench {
namespace {

using ValkeyReply = std::unique_ptr<redisReply, void (*)(void*)>;

class ValkeyLink {
 public:
  explicit ValkeyLink(const Place& at) : context_(redisConnect("127.0.0.1", at.port), redisFree) {
    require(context_->err == 0, "cannot connect to Valkey");
  }

  redisContext* context() { return context_.get(); }

  ValkeyReply reply() {
    void* raw = nullptr;
    const bool arrived = redisGetReply(context(), &raw) == REDIS_OK;
    ValkeyReply reply(static_cast<redisReply*>(raw), freeReplyObject);
    if (!arrived || reply->type == REDIS_REPLY_ERROR) require(false, "a Valkey command failed");
    return reply;
  }

 private:
  std::unique_ptr<redisContext, void (*)(redisContext*)> context_;
};

class ValkeySender final : public Sender {
 public:
  explicit ValkeySender(const Place& at) : at_(at), link_(at) {
    if (at.service == Service::kSingle) redisAppendCommand(link_.context(), "CLIENT REPLY OFF");
  }

  void send(std::string_view body) override {
    redisAppendCommand(link_.context(), "LPUSH %s %b", at_.queue.c_str(), body.data(), body.size());
    if (at_.service == Service::kSingle) {
      for (int done = 0; done == 0;) redisBufferWrite(link_.context(), &done);
      return;
    }
    ++unanswered_;
    if (at_.service == Service::kDurable) flush();
  }

  void flush() override {
    for (; unanswered_ > 0; --unanswered_) link_.reply();
  }

 private:
  Place at_;
  ValkeyLink link_;
  int unanswered_ = 0;
};

class ValkeyReceiver final : public Receiver {
 public:
  explicit ValkeyReceiver(const Place& at) : at_(at), link_(at) {
    static std::atomic<int> receivers = 0;
    in_hand_ = "in-hand-" + std::to_string(++receivers);
  }

  std::optional<std::string_view> receive() override {
    constexpr double kWaitSeconds = kReceiveWaitMs / 1000.0;
    if (at_.service == Service::kDurable) {
      redisAppendCommand(link_.context(), "BLMOVE %s %s RIGHT LEFT %f", at_.queue.c_str(), in_hand_.c_str(),
                         kWaitSeconds);
      last_ = link_.reply();
      if (last_->type != REDIS_REPLY_STRING) return std::nullopt;
      redisAppendCommand(link_.context(), "DEL %s", in_hand_.c_str());
      link_.reply();
      return std::string_view(last_->str, last_->len);
    }
    if (!last_ || last_->elements == 0 || next_ == last_->element[1]->elements) {
      redisAppendCommand(link_.context(), "BLMPOP %f 1 %s RIGHT COUNT %d", kWaitSeconds, at_.queue.c_str(),
                         at_.service == Service::kStream ? kStreamBatch : 1);
      last_ = link_.reply();
      next_ = 0;
      if (last_->elements == 0) return std::nullopt;
    }
    const redisReply* item = last_->element[1]->element[next_++];
    return std::string_view(item->str, item->len);
  }

 private:
  Place at_;
  ValkeyLink link_;
  std::string in_hand_;
  ValkeyReply last_{nullptr, freeReplyObject};
  size_t next_ = 0;
};

}  // namespace

Broker valkey_broker() { return broker_of<ValkeySender, ValkeyReceiver>(); }

}  // namespace tenace::bench
