#include "audit/mqsc_sites.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include <fmt/core.h>

#include "admin/offline.h"
#include "catalog/kinds.h"

namespace tenace::audit {
namespace {

// The files of one queue manager, and what they make.
struct Assembly {
  std::string name;
  std::vector<const MqscFile*> files;
  const MqscFile* inferred_from = nullptr;
  Site site;
  Status status;
};

std::string stem_of(const std::string& path) {
  std::string stem = path.substr(path.rfind('/') + 1);
  if (const size_t dot = stem.rfind('.'); dot != std::string::npos && dot > 0) stem.resize(dot);
  std::ranges::replace(stem, ' ', '_');
  return stem;
}

Result<std::vector<Assembly>> group_by_name(const std::vector<MqscFile>& files) {
  std::vector<Assembly> assemblies;
  for (const MqscFile& file : files) {
    const std::string name = queue_manager_of(file);
    const bool from_stem = file.queue_manager.empty() && dumped_queue_manager_name(file.bytes).empty();
    auto assembly = std::ranges::find(assemblies, name, &Assembly::name);
    if (assembly == assemblies.end()) {
      assembly = assemblies.insert(assembly, Assembly{.name = name});
      assembly->site.named_after_file = true;
    }
    if (file.queue_manager.empty() && assembly->inferred_from != nullptr) {
      return Error{
          MQRC_Q_MGR_NAME_ERROR,
          fmt::format("{1} and {2} would both be queue manager {0}. To apply them in order, say --mqsc "
                      "{0}={1} --mqsc {0}={2}; otherwise give each its own NAME=.",
                      name, assembly->inferred_from->path, file.path)};
    }
    if (file.queue_manager.empty()) assembly->inferred_from = &file;
    assembly->site.named_after_file &= from_stem;
    assembly->files.push_back(&file);
  }
  return assemblies;
}

bool bears_on_routes(const Kind& kind) {
  return plays_a_part(kind.type) && (kind.bit & (kinds::kSvrconn | kinds::kAmqp)) == 0;
}

void note_change(Site& site, const OfflineChange& change) {
  const Object& object = change.after != nullptr ? *change.after : *change.before;
  if (!bears_on_routes(object.kind())) {
    ++site.reading.commands_passed_over;
    return;
  }
  const bool defines = change.before == nullptr || change.replaces;
  if (defines) site.places.defined(object, change.line);
  for (const auto& [selector, line] : change.named) {
    if (!plays_a_part(selector)) {
      ++site.reading.attributes_passed_over;
    } else if (!defines) {
      site.places.altered(object, selector, change.line);
    }
  }
}

void note_problem(Site& site, const std::string& path, const OfflineProblem& problem) {
  // IBM MQ has SYSTEM objects that Tenace lacks, and scripts delete what may not be there.
  const bool harmless = problem.deletes ||
                        (problem.object.starts_with("SYSTEM.") && problem.reason != MQRCCF_PARM_SYNTAX_ERROR);
  if (harmless || !plays_a_part(problem.type) ||
      (problem.kind != nullptr && !bears_on_routes(*problem.kind))) {
    ++site.reading.commands_passed_over;
    return;
  }
  site.reading.refused.push_back({{path, static_cast<size_t>(problem.line)},
                                  problem.type == ObjectType::kQueueManager ? site.name() : problem.object,
                                  problem.text});
}

Status apply_file(Site& site, const MqscFile& file) {
  // A failed export must not pass for a clean queue manager.
  if (file.bytes.empty()) return Error{MQRC_FORMAT_ERROR, file.path + " is empty."};
  site.places.begin_file(file.path);
  const OfflineSummary summary =
      apply_script(site.catalog, file.bytes, [&](const OfflineChange& change) { note_change(site, change); });
  const size_t commands = summary.applied_commands + summary.skipped_commands + summary.problems.size();
  if (commands > 0 && commands == summary.verbless_commands) {
    return Error{MQRC_FORMAT_ERROR, file.path + " is not MQSC: no line of it starts a command."};
  }
  site.reading.commands += commands;
  site.reading.commands_passed_over += summary.skipped_commands;
  site.reading.attributes_passed_over += summary.skipped_attributes;
  for (const auto& [word, line] : summary.unknown_keywords) {
    site.reading.unknown_keywords.try_emplace(word, Place{file.path, static_cast<size_t>(line)});
  }
  for (const OfflineProblem& problem : summary.problems) note_problem(site, file.path, problem);
  return {};
}

Status assemble(Assembly& assembly) {
  for (Object& object : default_objects(assembly.name)) assembly.site.catalog.put(std::move(object));
  for (const MqscFile* file : assembly.files) TENACE_TRY(apply_file(assembly.site, *file));
  return {};
}

}  // namespace

std::string queue_manager_of(const MqscFile& file) {
  const std::string name =
      file.queue_manager.empty() ? dumped_queue_manager_name(file.bytes) : file.queue_manager;
  return name.empty() ? stem_of(file.path) : name;
}

Result<std::vector<Site>> load_sites(const std::vector<MqscFile>& files) {
  TENACE_ASSIGN(std::vector<Assembly> assemblies, group_by_name(files));

  // Reading MQSC is most of the work, and the queue managers share nothing.
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < assemblies.size(); i = next++) assemblies[i].status = assemble(assemblies[i]);
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min<size_t>(std::thread::hardware_concurrency(), assemblies.size())) {
    helpers.emplace_back(work);
  }
  work();
  helpers.clear();

  std::vector<Site> sites;
  for (Assembly& assembly : assemblies) {
    TENACE_TRY(assembly.status);
    sites.push_back(std::move(assembly.site));
  }
  return sites;
}

}  // namespace tenace::audit
