#include "server/runtime/spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include <climits>

#include "base/file_system.h"
#include "server/runtime/plain_files.h"

namespace tenace {

Result<pid_t> spawn_detached(Program program) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const bool hands_over = program.handed_descriptor >= 0;
  if (hands_over) posix_spawn_file_actions_adddup2(&actions, program.handed_descriptor, kHandedDescriptor);
  const auto append_to = [&](int descriptor, const std::string& path) {
    if (path.empty()) return;
    posix_spawn_file_actions_addopen(&actions, descriptor, path.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0660);
  };
  append_to(STDOUT_FILENO, program.output);
  append_to(STDERR_FILENO, program.errors);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // Ours close by themselves, but not those that this process inherited. glibc 2.28 has no closefrom.
  const Result<std::vector<std::string>> open = posix_file_system().list("/proc/self/fd");
  for (const std::string& name : open.ok() ? *open : std::vector<std::string>()) {
    const int descriptor = std::stoi(name);
    if (descriptor >= kHandedDescriptor + hands_over && fcntl(descriptor, F_GETFD) == 0)
      posix_spawn_file_actions_addclose(&actions, descriptor);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<char*> argv;
  for (std::string& word : program.words) argv.push_back(word.data());
  argv.push_back(nullptr);
  pid_t pid = 0;
  const int failure = posix_spawn(&pid, program.path.c_str(), &actions, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure == 0) return pid;
  errno = failure;
  return path_error("run", program.path);
}

std::string own_program_path() {
  char path[PATH_MAX];
  const ssize_t length = readlink("/proc/self/exe", path, sizeof path);
  return {path, length > 0 ? static_cast<size_t>(length) : 0};
}

std::string installation_folder() {
  const std::string program = own_program_path();
  return program.substr(0, program.rfind("/bin/"));
}

}  // namespace tenace
