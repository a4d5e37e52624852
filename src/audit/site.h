#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "admin/transactions.h"
#include "catalog/catalog.h"

namespace tenace::audit {

// Where a command begins. `file` is empty for a running queue manager, and for what no command defined.
struct Place {
  std::string file;
  size_t line = 0;

  std::string text() const;  // "qm1.mqsc:12", or nothing.
};

// Which command made each definition, and which later ones changed its attributes.
class Places {
 public:
  // The commands that follow are in this file.
  void begin_file(std::string path) { files_.push_back(std::move(path)); }
  void defined(const Object& object, size_t line);
  void altered(const Object& object, Selector selector, size_t line);

  // The command that gave the attribute its value. Selector 0 asks for the definition itself.
  Place of(const Object& object, Selector selector = 0) const;
  const std::vector<std::string>& files() const { return files_; }

 private:
  struct Mark {
    Selector selector;
    uint32_t file;
    size_t line;
  };
  static std::string key(const Object& object);

  std::vector<std::string> files_;
  std::unordered_map<std::string, std::vector<Mark>> marks_;
};

// One instance of a cluster queue, and its part of the next puts.
struct Share {
  std::string member;
  std::string channel;  // Empty for the local instance.
  uint32_t weight = 0;  // 0 if it is passed over.
  std::string passed_over;
};

// What only a running queue manager knows.
struct LiveFacts {
  std::map<std::string, uint64_t> non_persistent_depths;
  // Puts that said MQPER_PERSISTENCE_AS_Q_DEF since the start, by application and queue.
  std::map<std::pair<std::string, std::string>, uint64_t> defaulted_puts;
  // REST puts without a persistence header since the start, by user and queue.
  std::map<std::pair<std::string, std::string>, uint64_t> unstated_puts;
  // Of the XA branches that have lost their connections, or are in doubt for longer than a commit takes.
  admin::QueueDoubts doubts;
  // From the history, for each queue and topic that it still tells of: "set to NO by user 'ann' at ...".
  std::map<std::pair<ObjectType, std::string>, std::string> persistence_changes;
  // Of its replicated group; 1 for a lone queue manager.
  uint32_t instances = 1;
  uint32_t instances_in_sync = 1;
  // What its clusters make of the names that the snapshot was asked about.
  std::vector<Share> shares;
  Status route_status;

  uint32_t copies_before_acknowledgement() const { return instances / 2 + 1; }
};

// A command that bears on routes, and that a queue manager would refuse.
struct RefusedCommand {
  Place place;
  std::string object;
  std::string problem;
};

// How the files were used.
struct Reading {
  size_t commands = 0;
  size_t commands_passed_over = 0;
  size_t attributes_passed_over = 0;
  // Commands and attributes that MQSC, as Tenace knows it, does not have: a newer MQ's, another platform's,
  // or misspelt.
  std::map<std::string, Place> unknown_keywords;
  std::vector<RefusedCommand> refused;
};

// One queue manager, as a snapshot of it or its MQSC files describe it.
struct Site {
  Catalog catalog;
  std::optional<LiveFacts> live;
  Places places;
  Reading reading;
  bool named_after_file = false;
  std::vector<ClusterRecord> cluster_records;  // Those that count, if it runs.
  bool is_learnt = false;                      // It is known only by what it shares in a cluster.
  // The cluster topics of other members that are copied into its catalog, with their homes.
  std::map<const Object*, std::pair<const Site*, const Object*>> borrowed;

  const std::string& name() const { return catalog.name(); }
  // Null if nothing of that local queue is in doubt.
  const admin::QueueDoubt* doubt_on(const Object& object) const;
  // A name taken from a file may be in the wrong case.
  bool answers_to(std::string_view other) const;
};

inline constexpr ObjectType kTypesThatPlayAPart[] = {ObjectType::kQueueManager, ObjectType::kQueue,
                                                     ObjectType::kChannel,      ObjectType::kTopic,
                                                     ObjectType::kSubscription, ObjectType::kNamelist};

// Whether explain or audit reads this kind of object, and this attribute.
bool plays_a_part(ObjectType type);
bool plays_a_part(Selector selector);

bool is_system(const Object& object);
bool is_transmission_queue(const Object& object);
bool is_temporary(const Object& object);  // A temporary dynamic queue, or the model of one.
bool says_yes(const Object& object);      // To DEFPSIST.
Selector persistence_selector(const Object& object);
// "The DEFPSIST of QALIAS(A) was last set to NO by ..."; empty if no history tells.
std::string last_persistence_change(const Site& site, const Object& object);
std::string_view persistence_word(const Object& object);  // "YES", "NO" or "ASPARENT".

// "QALIAS", "CHANNEL", "QMGR" and so on.
std::string_view keyword(const Object& object);
// "QALIAS(PAY)" or "CHANNEL('to.b')", as MQSC would read it.
std::string label(const Object& object);
std::string label(std::string_view noun, const std::string& name);
// The start of a command that changes it, such as "ALTER CHANNEL(A.B) CHLTYPE(SDR)".
std::string alter(const Object& object);

// One or two sentences on what is in doubt on a queue.
std::string describe_doubt(const std::string& queue_label, const admin::QueueDoubt& doubt);

}  // namespace tenace::audit
