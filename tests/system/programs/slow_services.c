/* For LD_PRELOAD. While the file $TENACE_HOME/hold exists, it holds up the account "slow", the host
   "slow.test" and every file called "slow.key", and shows that with the file $TENACE_HOME/held. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <netdb.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

static void hold_up(void) {
  const int home = open(getenv("TENACE_HOME"), O_DIRECTORY | O_CLOEXEC);
  while (faccessat(home, "hold", F_OK, 0) == 0) {
    close(openat(home, "held", O_CREAT | O_CLOEXEC, 0600));
    usleep(5000);
  }
  close(home);
}

int getpwnam_r(const char* name, struct passwd* entry, char* room, size_t size, struct passwd** found) {
  if (strcmp(name, "slow") == 0) hold_up();
  return REAL(getpwnam_r)(name, entry, room, size, found);
}

int getaddrinfo(const char* host, const char* port, const struct addrinfo* hints, struct addrinfo** found) {
  if (strcmp(host, "slow.test") == 0 && (hints->ai_flags & AI_NUMERICHOST) == 0) {
    hold_up();
    host = "127.0.0.1";
  }
  return REAL(getaddrinfo)(host, port, hints, found);
}

FILE* fopen(const char* path, const char* mode) {
  if (strstr(path, "/slow.key") != NULL) hold_up();
  return REAL(fopen)(path, mode);
}
