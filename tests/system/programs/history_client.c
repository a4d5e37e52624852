/* history_client put|get QMGR QUEUE: works until its input ends, and prints a line for each unit of work that
 * may have taken effect: "QUEUE put|get ok|unknown BEGIN_NS END_NS NUMBER...". A getter then empties the
 * queue. As a client it reconnects by itself, and any reason but those of a failover ends it. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmqc.h>

enum { kPauseMs = 20, kWaitMs = 200, kLargestUnit = 3, kBodyBytes = 2048 };

static MQHCONN connection;
static MQHOBJ queue;
static MQLONG completion, reason;

static long long now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static int succeeded(const char* call, MQLONG tolerated, MQLONG also) {
  if (reason == MQRC_NONE || reason == tolerated || reason == also) return reason == MQRC_NONE;
  fprintf(stderr, "%s ended with reason %d\n", call, reason);
  exit(1);
}

static int input_ends_within(int wait_ms) {
  struct pollfd input = {0, POLLIN, 0};
  return poll(&input, 1, wait_ms) > 0;
}

static void put(long number, MQLONG options) {
  MQMD md = {MQMD_DEFAULT};
  MQPMO pmo = {MQPMO_DEFAULT};
  char body[kBodyBytes + 1];
  md.Persistence = MQPER_PERSISTENT;
  memcpy(md.Format, MQFMT_STRING, sizeof md.Format);
  pmo.Options = options;
  snprintf(body, sizeof body, "%-*ld", kBodyBytes, number);
  MQPUT(connection, queue, &md, &pmo, kBodyBytes, body, &completion, &reason);
}

static long get(void) {
  MQMD md = {MQMD_DEFAULT};
  MQGMO gmo = {MQGMO_DEFAULT};
  char body[kBodyBytes + 1] = "";
  MQLONG length;
  gmo.Options = MQGMO_SYNCPOINT | MQGMO_WAIT | MQGMO_NO_PROPERTIES;
  gmo.WaitInterval = kWaitMs;
  MQGET(connection, queue, &md, &gmo, kBodyBytes, body, &length, &completion, &reason);
  return atol(body);
}

/* Returns whether the queue was found empty. A lone put goes outside syncpoint. */
static int do_unit(const char* verb, const char* name, int size) {
  static long last;
  const int putting = strcmp(verb, "put") == 0, in_syncpoint = !putting || size > 1;
  const long long begin_ns = now_ns();
  long numbers[kLargestUnit];
  int count = 0;
  for (; count < size; ++count) {
    if (putting) {
      put(numbers[count] = ++last, in_syncpoint ? MQPMO_SYNCPOINT : MQPMO_NO_SYNCPOINT);
      succeeded("MQPUT", in_syncpoint ? MQRC_BACKED_OUT : MQRC_CALL_INTERRUPTED, MQRC_NONE);
    } else {
      numbers[count] = get();
      if (!succeeded("MQGET", MQRC_BACKED_OUT, MQRC_NO_MSG_AVAILABLE) && reason != MQRC_BACKED_OUT) break;
    }
    if (reason == MQRC_BACKED_OUT) {
      MQBACK(connection, &completion, &reason);
      succeeded("MQBACK", MQRC_NONE, MQRC_NONE);
      return 0;
    }
  }
  if (count == 0) return 1;
  if (in_syncpoint) MQCMIT(connection, &completion, &reason);
  const int known = succeeded("MQCMIT", MQRC_BACKED_OUT, MQRC_CALL_INTERRUPTED);
  if (reason == MQRC_BACKED_OUT) return 0;
  printf("%s %s %s %lld %lld", name, verb, known ? "ok" : "unknown", begin_ns, now_ns());
  for (int i = 0; i < count; ++i) printf(" %ld", numbers[i]);
  printf("\n");
  fflush(stdout);
  return 0;
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const int putting = strcmp(argv[1], "put") == 0;
  MQCNO cno = {MQCNO_DEFAULT};
  MQOD od = {MQOD_DEFAULT};
  MQCHAR48 manager = "";
  if (getenv("MQSERVER") != NULL) cno.Options = MQCNO_CLIENT_BINDING | MQCNO_RECONNECT_Q_MGR;
  strncpy(manager, argv[2], sizeof manager - 1);
  strncpy(od.ObjectName, argv[3], sizeof od.ObjectName - 1);
  MQCONNX(manager, &cno, &connection, &completion, &reason);
  succeeded("MQCONNX", MQRC_NONE, MQRC_NONE);
  MQOPEN(connection, &od, putting ? MQOO_OUTPUT : MQOO_INPUT_SHARED, &queue, &completion, &reason);
  succeeded("MQOPEN", MQRC_NONE, MQRC_NONE);
  for (int turn = 0; !input_ends_within(putting ? kPauseMs : 0); ++turn) {
    do_unit(argv[1], argv[3], 1 + turn % kLargestUnit);
  }
  while (!putting && !do_unit(argv[1], argv[3], kLargestUnit)) continue;
  MQDISC(&connection, &completion, &reason);
  return 0;
}
