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
};

Journey trace(const Estate& estate, const Question& question);

std::string explanation_text(const Estate& estate, const Question& question, const Journey& journey,
                             bool colour);
std::string explanation_json(const Estate& estate, const Question& question, const Journey& journey);

// What a definition is on a path, where its type does not say it all: "transmission queue". Or nothing.
std::string role_of(const Visit& visit);

}  // namespace tenace::audit
