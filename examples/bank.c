/* An ordinary MQI program. It says for each message whether it must survive.
 *
 *   cc -I build/inc examples/bank.c -L build/lib64 -Wl,-rpath,"$PWD/build/lib64" -lmqm_r -o bank
 *   ./bank send QM1 DEV.QUEUE.1       puts a persistent transfer and a non-persistent balance enquiry
 *   ./bank receive QM1 DEV.QUEUE.1    gets whatever is there
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmqc.h>

static MQLONG completion, reason;

static void check(const char* call) {
  if (completion == MQCC_OK) return;
  fprintf(stderr, "%s ended with reason %d\n", call, (int)reason);
  exit(1);
}

static void put(MQHCONN connection, MQHOBJ queue, char* text, MQLONG persistence) {
  MQMD md = {MQMD_DEFAULT};
  MQPMO options = {MQPMO_DEFAULT};
  memcpy(md.Format, MQFMT_STRING, MQ_FORMAT_LENGTH);
  md.Persistence = persistence;
  options.Options = MQPMO_NO_SYNCPOINT | MQPMO_FAIL_IF_QUIESCING;
  MQPUT(connection, queue, &md, &options, (MQLONG)strlen(text), text, &completion, &reason);
  check("MQPUT");
  printf("put: %s (%s)\n", text, persistence == MQPER_PERSISTENT ? "persistent" : "not persistent");
}

/* Each message is removed only by the commit, after it has been dealt with. */
static void receive_all(MQHCONN connection, MQHOBJ queue) {
  for (;;) {
    MQMD md = {MQMD_DEFAULT};
    MQGMO options = {MQGMO_DEFAULT};
    char text[4096];
    MQLONG length;
    options.Options = MQGMO_SYNCPOINT | MQGMO_FAIL_IF_QUIESCING;
    MQGET(connection, queue, &md, &options, sizeof text, text, &length, &completion, &reason);
    if (reason == MQRC_NO_MSG_AVAILABLE) return;
    check("MQGET");
    printf("got: %.*s (%s)\n", (int)length, text,
           md.Persistence == MQPER_PERSISTENT ? "persistent" : "not persistent");
    MQCMIT(connection, &completion, &reason);
    check("MQCMIT");
  }
}

int main(int argc, char** argv) {
  if (argc != 4 || (strcmp(argv[1], "send") != 0 && strcmp(argv[1], "receive") != 0) ||
      strlen(argv[3]) > MQ_Q_NAME_LENGTH) {
    fprintf(stderr, "Usage: bank send|receive QMGR QUEUE\n");
    return 2;
  }
  const int sending = strcmp(argv[1], "send") == 0;

  MQHCONN connection;
  MQCONN(argv[2], &connection, &completion, &reason);
  check("MQCONN");

  MQOD descriptor = {MQOD_DEFAULT};
  MQHOBJ queue;
  memcpy(descriptor.ObjectName, argv[3], strlen(argv[3]));
  MQOPEN(connection, &descriptor, sending ? MQOO_OUTPUT : MQOO_INPUT_SHARED, &queue, &completion, &reason);
  check("MQOPEN");

  if (sending) {
    put(connection, queue, "transfer 100 EUR", MQPER_PERSISTENT);
    put(connection, queue, "balance enquiry", MQPER_NOT_PERSISTENT);
  } else {
    receive_all(connection, queue);
  }

  MQDISC(&connection, &completion, &reason);
  check("MQDISC");
  return 0;
}
