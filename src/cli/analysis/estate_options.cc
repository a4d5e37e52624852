#include "cli/analysis/estate_options.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "audit/snapshot.h"
#include "base/text.h"
#include "base/whole_file.h"
#include "mqi/connection/client.h"

namespace tenace {
namespace {

Result<audit::MqscFile> read_mqsc_argument(const std::string& argument) {
  audit::MqscFile file{.path = argument};
  // A path may hold '=' too.
  const size_t equals = argument.find('=');
  if (equals != std::string::npos && access(argument.c_str(), F_OK) != 0) {
    file.queue_manager = argument.substr(0, equals);
    file.path = argument.substr(equals + 1);
    if (!is_object_name(file.queue_manager)) {
      return Error{MQRC_Q_MGR_NAME_ERROR, "--mqsc " + argument + ": there is no such file, and '" +
                                              file.queue_manager + "' is not a queue manager's name."};
    }
  }
  TENACE_ASSIGN(file.bytes, read_whole_file(file.path, kMaxAuditedFileBytes));
  if (file.path == "-") file.path = "stdin";
  return file;
}

Result<audit::Site> take_snapshot(const std::string& name, std::vector<std::string> opened) {
  Result<Client> client = Client::connect_for_control(name);
  if (!client.ok()) {
    std::string text = client.error().text;
    if (!text.ends_with('.')) text += '.';
    return Error{client.reason(), text + " To work on MQSC files instead, use --mqsc FILE."};
  }
  TENACE_ASSIGN(const ControlAnswer answer, client->control(audit::kSnapshotVerb, std::move(opened)));
  if (answer.reason != MQRC_NONE) return Error{answer.reason, answer.text};
  return audit::decode_snapshot(answer.values);
}

}  // namespace

void declare_mqsc_option(Arguments& arguments, std::vector<std::string>& files) {
  arguments.option(
      "--mqsc", "[NAME=]FILE", files,
      "Work offline on a script or on dmpmqcfg output; repeat it for more files. Without NAME, the "
      "dump's header or the file's stem names the queue manager. Files with one NAME apply in "
      "order. '-' is standard input");
}

Result<std::vector<audit::MqscFile>> read_mqsc_arguments(const std::vector<std::string>& files) {
  std::vector<audit::MqscFile> scripts;
  for (const std::string& argument : files) {
    TENACE_ASSIGN(scripts.emplace_back(), read_mqsc_argument(argument));
  }
  return scripts;
}

Result<audit::Estate> load_estate(const std::vector<std::string>& files,
                                  const std::vector<std::string>& running, std::vector<std::string> opened) {
  TENACE_ASSIGN(const std::vector<audit::MqscFile> scripts, read_mqsc_arguments(files));
  TENACE_ASSIGN(std::vector<audit::Site> sites, audit::load_sites(scripts));
  for (const std::string& name : running) {
    TENACE_ASSIGN(audit::Site site, take_snapshot(name, std::exchange(opened, {})));
    if (std::ranges::count(sites, site.name(), &audit::Site::name) > 0) {
      return Error{MQRC_Q_MGR_NAME_ERROR, "Queue manager " + site.name() + " is given twice."};
    }
    sites.push_back(std::move(site));
  }
  return audit::Estate(std::move(sites));
}

Result<const audit::Site*> find_site(const audit::Estate& estate, const std::string& name) {
  if (const audit::Site* site = estate.find(name)) return site;
  std::string names;
  for (const audit::Site& site : estate.sites()) names += (names.empty() ? "" : ", ") + site.name();
  return Error{MQRC_Q_MGR_NAME_ERROR, "The files describe " + names + ", not " + name +
                                          ". To give a file that name, say --mqsc " + name + "=FILE."};
}

bool wants_colour() {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(STDOUT_FILENO) == 1 && (refusal == nullptr || *refusal == '\0') && terminal != nullptr &&
         std::string_view(terminal) != "dumb";
}

}  // namespace tenace
