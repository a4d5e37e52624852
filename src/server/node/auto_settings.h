#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/stanzas.h"

// qm.ini's AutoConfig, AutoCluster and Variables.
namespace tenace {

struct UniformCluster {
  struct Repository {
    std::string name;
    std::string connection_name;
  };

  std::string name;
  std::vector<Repository> repositories;  // None, or two.
};

struct AutoSettings {
  std::string mqsc_path;  // Each is a file or a folder, or empty.
  std::string ini_path;
  std::vector<std::pair<std::string, std::string>> variables;
  std::optional<UniformCluster> cluster;

  // Returns whether the stanza is one of those three.
  Result<bool> take(const IniStanza& stanza);
};

}  // namespace tenace
