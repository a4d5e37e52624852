#include "server/node/auto_settings.h"

#include <algorithm>
#include <array>
#include <span>

#include <fmt/core.h>

#include "base/text.h"
#include "net/address.h"

namespace tenace {
namespace {

Result<UniformCluster> read_uniform_cluster(const IniStanza& stanza) {
  UniformCluster cluster;
  std::string type;
  std::array<UniformCluster::Repository, 2> both;
  const std::pair<std::string_view, std::string*> fields[] = {
      {"Type", &type},
      {"ClusterName", &cluster.name},
      {"Repository1Name", &both[0].name},
      {"Repository1Conname", &both[0].connection_name},
      {"Repository2Name", &both[1].name},
      {"Repository2Conname", &both[1].connection_name}};
  for (const IniSetting& setting : stanza.settings) {
    const auto* field = std::ranges::find_if(
        fields, [&](const auto& each) { return same_ini_word(setting.key, each.first); });
    if (field == std::end(fields)) {
      return ini_error(setting.line,
                       fmt::format("AutoCluster has no setting '{}'. It takes Type, ClusterName, and "
                                   "RepositoryNName and RepositoryNConname for N of 1 and 2",
                                   setting.key));
    }
    const bool is_address = field->first.ends_with("Conname");
    if (is_address ? !parse_connection_name(setting.value).ok() : !is_object_name(setting.value))
      return ini_error(setting.line, fmt::format("'{}' is not {}", printable(setting.value),
                                                 is_address ? "host(port)" : "a name"));
    *field->second = setting.value;
  }
  if (!same_ini_word(type, "Uniform") || cluster.name.empty())
    return ini_error(stanza.line, "AutoCluster needs Type=Uniform and a ClusterName");
  const auto given = std::ranges::count_if(std::span(fields).subspan(2),
                                           [](const auto& field) { return !field.second->empty(); });
  if (given == 0) return cluster;
  if (given != 4 || both[0].name == both[1].name)
    return ini_error(stanza.line, "give the Name and Conname of two different repositories, or of none");
  cluster.repositories.assign(both.begin(), both.end());
  return cluster;
}

}  // namespace

Result<bool> AutoSettings::take(const IniStanza& stanza) {
  if (same_ini_word(stanza.name, "AutoCluster")) {
    TENACE_ASSIGN(cluster, read_uniform_cluster(stanza));
  } else if (same_ini_word(stanza.name, "Variables")) {
    for (const IniSetting& setting : stanza.settings) {
      if (!is_object_name(setting.key))
        return ini_error(setting.line, "a variable's name is of A-Z a-z 0-9 . / _ %");
      variables.emplace_back(setting.key, setting.value);
    }
  } else if (same_ini_word(stanza.name, "AutoConfig")) {
    for (const IniSetting& setting : stanza.settings) {
      const bool is_mqsc = same_ini_word(setting.key, "MQSCConfig");
      if (!is_mqsc && !same_ini_word(setting.key, "IniConfig"))
        return ini_error(setting.line, "AutoConfig has no setting '" + setting.key +
                                           "'. It takes MQSCConfig and IniConfig");
      (is_mqsc ? mqsc_path : ini_path) = setting.value;
    }
  } else {
    return false;
  }
  return true;
}

}  // namespace tenace
