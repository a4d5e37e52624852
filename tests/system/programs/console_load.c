// console_load fill COUNT: puts that many persistent messages of 256 bytes to Q.
// console_load probe: puts and gets on OTHER every 0.5 ms until its input ends, and prints the delays.
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <cmqc.h>

enum { kBodyBytes = 256, kMostCalls = 4000000 };
static const double kIntervalMs = 0.5;
static MQHCONN connection;
static MQLONG completion, reason;

static void check(const char* verb) {
  if (reason == MQRC_NONE) return;
  fprintf(stderr, "%s failed with %d\n", verb, (int)reason);
  exit(1);
}

static double now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void put(MQHOBJ queue, long number, MQLONG persistence, MQLONG options) {
  char body[kBodyBytes];
  memset(body, '.', sizeof body);
  body[sprintf(body, "order-%07ld", number)] = ' ';
  MQMD md = {MQMD_DEFAULT};
  MQPMO pmo = {MQPMO_DEFAULT};
  memcpy(md.Format, MQFMT_STRING, sizeof md.Format);
  sprintf((char*)md.MsgId, "id-%ld", number);
  sprintf((char*)md.CorrelId, "reply-%ld", number);
  md.Persistence = persistence;
  pmo.Options = options;
  MQPUT(connection, queue, &md, &pmo, sizeof body, body, &completion, &reason);
  check("MQPUT");
}

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

// The calls that fall due during a stall all count as delayed.
static void probe(MQHOBJ queue) {
  static double delays[kMostCalls];
  size_t count = 0;
  struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
  while (count < kMostCalls && poll(&input, 1, 0) == 0) {
    const double start = now_ms();
    put(queue, 0, MQPER_NOT_PERSISTENT, MQPMO_NO_SYNCPOINT);
    char body[kBodyBytes];
    MQMD md = {MQMD_DEFAULT};
    MQGMO gmo = {MQGMO_DEFAULT};
    MQLONG length;
    MQGET(connection, queue, &md, &gmo, sizeof body, body, &length, &completion, &reason);
    check("MQGET");
    for (double left = now_ms() - start; left > 0 && count < kMostCalls; left -= kIntervalMs)
      delays[count++] = left;
    usleep(kIntervalMs * 1000);
  }
  qsort(delays, count, sizeof *delays, ascending);
  printf("%.2f %.2f %.2f\n", delays[count / 2], delays[count * 999 / 1000], delays[count ? count - 1 : 0]);
}

int main(int argc, char** argv) {
  const long count = argc > 2 ? atol(argv[2]) : 0;
  MQCONN("QM1", &connection, &completion, &reason);
  check("MQCONN");
  MQOD od = {MQOD_DEFAULT};
  strcpy(od.ObjectName, count > 0 ? "Q" : "OTHER");
  MQHOBJ queue;
  MQOPEN(connection, &od, MQOO_OUTPUT | MQOO_INPUT_SHARED, &queue, &completion, &reason);
  check("MQOPEN");
  if (count == 0) probe(queue);
  for (long number = 1; number <= count; ++number) {
    put(queue, number, MQPER_PERSISTENT, MQPMO_SYNCPOINT);
    if (number % 2000 == 0) MQCMIT(connection, &completion, &reason);
    check("MQCMIT");
  }
  MQDISC(&connection, &completion, &reason);
  check("MQDISC");
  return 0;
}
