#pragma once

#include <map>
#include <optional>
#include <set>

#include "engine/produce/producer.h"
#include "engine/pubsub/publication.h"

namespace tenace::core {

// The retained publications: exactly one for a topic string at every moment, that of the last commit.
//
// They are ordinary messages on SYSTEM.RETAINED.PUB.QUEUE, so a restart keeps exactly the persistent ones.
// The MsgId there is a hash of the topic string, and the data starts with the string itself. So a restart
// does not know the strings: each is learnt when its message is first read.
class Retained final : public QueueObserver {
 public:
  struct Current {
    MessageRef message;
    uint64_t sequence;  // Rises with each publication; 0 for one from before the restart.
  };
  struct Stored {
    std::string topic;
    Draft draft;
  };

  Retained(Definitions& definitions, Queues& queues, Messages& messages, Producer& producer,
           Completions& completions)
      : definitions_(definitions),
        queues_(queues),
        messages_(messages),
        producer_(producer),
        completions_(completions) {}

  // Indexes what a restart found.
  void load();
  // For each put that a restart finds in a prepared unit of work.
  void restore_prepared(Slot slot, UnitOfWork& work);

  // Replaces the topic's retained publication when `work` commits. A failure changes nothing.
  Status retain(const Publication& publication, UnitOfWork& work);
  // False if there is none.
  bool clear(std::string_view topic, std::string_view cause);

  uint64_t last_sequence() const { return last_sequence_; }
  std::optional<Current> current(std::string_view topic);
  // The first known topic string above `after`, or from `after` itself if `inclusive`.
  std::optional<std::string> next_topic(std::string_view after, bool inclusive) const;
  // One whose topic string is not known yet. The caller reads it, and gives it to learn().
  std::optional<MessageRef> first_unnamed();
  void learn(MessageRef message, const Result<Message>& read);

  // None if it is not a retained publication.
  static std::optional<Stored> decode(const Message& message);

  void on_available(Queue& queue, Slot slot) override;

 private:
  struct Topic {
    Current current{};
    MessageRef newest;  // Its commit has begun, and may not be durable.
    std::string name;
  };
  using Topics = std::map<Id, Topic>;

  // `name` is empty if it is not known.
  void replace_at_commit(const std::string& name, Slot slot, UnitOfWork& work);
  void begin_replacing(const Id& id, const std::string& name, MessageRef message, UnitOfWork& work);
  void name_topic(Topics::iterator topic, std::string name);
  // Forgets the topic if it has no publication left.
  bool has_current(Topics::iterator topic);

  Definitions& definitions_;
  Queues& queues_;
  Messages& messages_;
  Producer& producer_;
  Completions& completions_;
  Topics topics_;
  std::set<std::string, std::less<>> names_;
  std::set<Id> unnamed_;
  uint64_t last_sequence_ = 0;
};

}  // namespace tenace::core
