#pragma once

#include <string>

#include "audit/journey.h"

// What `tenace explain` prints.
namespace tenace::audit {

// What the application opens.
struct Question {
  const Site* site;
  std::string name;
  std::string queue_manager;  // ObjectQMgrName.
  bool topic = false;         // `name` is a topic object's, or else a topic string.

  // For kSnapshotVerb.
  std::vector<std::string> names() const {
    return topic ? std::vector<std::string>() : std::vector{name, queue_manager};
  }
};

Journey trace(const Estate& estate, const Question& question);

std::string explanation_text(const Estate& estate, const Question& question, const Journey& journey,
                             bool colour);
std::string explanation_json(const Estate& estate, const Question& question, const Journey& journey);

// Each instance with its part of the puts, in percent; none unless a running member has a choice.
std::vector<std::pair<Share, double>> shares_of(const Question& question);

// What a definition is on a path, where its type does not say it all: "transmission queue". Or nothing.
std::string role_of(const Visit& visit);

}  // namespace tenace::audit
