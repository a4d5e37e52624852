#include "sim/simulated_network.h"

namespace tenace::sim {

// One end's view of a connection.
struct SimulatedNetwork::Side {
  bool is_caller = false;
  StreamHandler* handler = nullptr;
  std::weak_ptr<Side> other;  // Empty once the connection is cut.
  std::deque<std::string> incoming;
  bool closing = false;  // The close follows what is incoming.
  bool paused = false;
  bool gone = false;

  void deliver(Random& random) {
    if (incoming.empty()) {
      gone = true;
      return handler->on_closed({});
    }
    std::string bytes = std::move(incoming.front());
    incoming.pop_front();
    if (bytes.size() > 1 && random.one_in(8)) {
      const size_t part = 1 + random.below(bytes.size() - 1);
      incoming.push_front(bytes.substr(part));
      bytes.resize(part);
    }
    handler->on_data(bytes);
  }
};

class SimulatedNetwork::End final : public Stream {
 public:
  End(std::shared_ptr<Side> side, Peer peer) : side_(std::move(side)), peer_(std::move(peer)) {}
  ~End() override { finish(); }

  void start(StreamHandler& handler) override { side_->handler = &handler; }
  void write(std::string bytes) override {
    if (const auto other = side_->other.lock()) other->incoming.push_back(std::move(bytes));
  }
  size_t unsent_bytes() const override { return 0; }
  void pause_reading(bool paused) override { side_->paused = paused; }
  void finish() override {
    side_->gone = true;
    if (const auto other = side_->other.lock()) other->closing = true;
  }
  const Peer& peer() const override { return peer_; }

 private:
  std::shared_ptr<Side> side_;
  const Peer peer_;
};

SimulatedNetwork::Ends SimulatedNetwork::connect(const Peer& peer) {
  const auto caller = sides_.emplace_back(std::make_shared<Side>());
  const auto answerer = sides_.emplace_back(std::make_shared<Side>());
  caller->is_caller = true;
  caller->other = answerer;
  answerer->other = caller;
  return {std::make_unique<End>(caller, peer), std::make_unique<End>(answerer, peer)};
}

void SimulatedNetwork::add_actions(std::vector<Action>& actions, Random& random) {
  std::erase_if(sides_, [](const auto& side) { return side->gone; });
  for (const auto& side : sides_) {
    if (side->handler == nullptr || side->paused || (side->incoming.empty() && !side->closing)) continue;
    actions.emplace_back([side, &random] { side->deliver(random); });
  }
}

void SimulatedNetwork::cut(bool tell_callers, bool tell_answerers) {
  for (const auto& side : sides_) {
    side->other.reset();
    side->incoming.clear();
    side->closing = side->is_caller ? tell_callers : tell_answerers;
  }
}

}  // namespace tenace::sim
