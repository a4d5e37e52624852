#include "net/key_loader.h"

#include <optional>
#include <utility>
#include <vector>

namespace tenace {

class KeyLoader::Readings : public std::enable_shared_from_this<Readings> {
 public:
  explicit Readings(Executor& executor) : executor_(executor) {}

  void add(KeySource source, Loaded done) {
    if (waiting_.size() >= kMaxWaitingForKeys) {
      return done(Error{MQRC_KEY_REPOSITORY_ERROR, "too many connections wait for the key repository '" +
                                                       source.location + "' to be read"});
    }
    source_ = std::move(source);
    waiting_.push_back(std::move(done));
    if (served_.empty()) read();
  }

 private:
  void read() {
    served_ = std::exchange(waiting_, {});
    const auto keys = std::make_shared<std::optional<Result<TlsContext>>>();
    executor_.run(
        Lane::kKeys,
        [keys, repository = repository_, source = source_] {
          *keys = repository->load(source.location, source.password, source.label);
        },
        [keys, weak = weak_from_this()] {
          const auto self = weak.lock();
          if (!self) return;
          const std::vector<Loaded> served = std::exchange(self->served_, {});
          if (!self->waiting_.empty()) self->read();
          for (const Loaded& done : served) done(**keys);
        });
  }

  Executor& executor_;
  std::shared_ptr<KeyRepository> repository_ = std::make_shared<KeyRepository>();  // Only the lane uses it.
  KeySource source_;
  std::vector<Loaded> served_;  // By the reading that is under way.
  std::vector<Loaded> waiting_;
};

KeyLoader::KeyLoader(Executor& executor) : readings_(std::make_shared<Readings>(executor)) {}

void KeyLoader::load(KeySource source, Loaded done) { readings_->add(std::move(source), std::move(done)); }

}  // namespace tenace
