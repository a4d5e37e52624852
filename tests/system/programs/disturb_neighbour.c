/* Cancels a thread at the work that is named, or forks beside it, while a connection on the same socket has
 * a put to commit. Exits with 0 if each commit succeeds. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmqc.h>

enum { kUnshared = 8, kRounds = 10 };
static const char* work;
static char body[3 << 20];
static atomic_int stage;

static MQHCONN connect_with(MQLONG options) {
  MQCNO cno = {MQCNO_DEFAULT};
  MQHCONN connection;
  MQLONG code, reason;
  cno.Options = options | MQCNO_CLIENT_BINDING;
  MQCONNX("QM1", &cno, &connection, &code, &reason);
  if (reason != MQRC_NONE) exit(2);
  return connection;
}

static MQHOBJ open_and_put(MQHCONN connection, const char* queue, MQLONG length) {
  MQOD od = {MQOD_DEFAULT};
  MQMD md = {MQMD_DEFAULT};
  MQPMO pmo = {MQPMO_DEFAULT};
  MQHOBJ handle;
  MQLONG code, reason;
  strncpy(od.ObjectName, queue, sizeof od.ObjectName);
  MQOPEN(connection, &od, MQOO_OUTPUT | MQOO_INPUT_SHARED, &handle, &code, &reason);
  pmo.Options = MQPMO_SYNCPOINT;
  MQPUT(connection, handle, &md, &pmo, length, body, &code, &reason);
  return handle;
}

static void* disturb(void* unused) {
  const int long_messages = strcmp(work, "putting") == 0 || strcmp(work, "getting") == 0;
  for (;;) {
    MQHCONN connection = connect_with(0);
    MQLONG code, reason, length;
    if (stage == 0) stage = 1;
    const MQHOBJ handle = open_and_put(connection, "OWN", long_messages ? (MQLONG)sizeof body : 1);
    while (strcmp(work, "returning") == 0) {
      if (stage == 2) return unused;
    }
    for (int gets = strcmp(work, "waiting") == 0 ? 2 : strcmp(work, "getting") == 0; gets > 0; --gets) {
      MQMD md = {MQMD_DEFAULT};
      MQGMO gmo = {MQGMO_DEFAULT};
      gmo.Options = MQGMO_SYNCPOINT | MQGMO_WAIT;
      gmo.WaitInterval = MQWI_UNLIMITED;
      MQGET(connection, handle, &md, &gmo, sizeof body, body, &length, &code, &reason);
    }
    MQBACK(connection, &code, &reason);
    MQDISC(&connection, &code, &reason);
    pthread_testcancel();
  }
}

int main(int argc, char** argv) {
  work = argv[argc - 1];
  for (int i = 0; i < kUnshared; ++i) connect_with(MQCNO_HANDLE_SHARE_BLOCK);
  for (int round = 0; round < kRounds; ++round) {
    MQHCONN neighbour = connect_with(MQCNO_HANDLE_SHARE_BLOCK);
    MQLONG code, reason;
    pthread_t thread;
    open_and_put(neighbour, "OTHER", 1);
    stage = 0;
    pthread_create(&thread, NULL, disturb, NULL);
    while (stage == 0) usleep(100);
    for (int child = 0; strcmp(work, "forking") == 0; ++child) {
      if (child == kRounds) _exit(0);
      if (fork() == 0) _exit(read(STDIN_FILENO, body, 1) != 0);
      usleep(1000);
    }
    usleep(1500 * (useconds_t)round);
    pthread_cancel(thread);
    stage = 2;
    pthread_join(thread, NULL);
    MQCMIT(neighbour, &code, &reason);
    if (reason != MQRC_NONE) return 1;
    MQDISC(&neighbour, &code, &reason);
  }
  return 0;
}
