/* round_trip QMGR QUEUE: puts a persistent message, gets it back and prints it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmqc.h>

static MQLONG code, reason;

static void check(const char* verb) {
  if (code == MQCC_OK) return;
  printf("%s: %d\n", verb, reason);
  exit(1);
}

int main(int argc, char** argv) {
  MQOD od = {MQOD_DEFAULT};
  MQMD md = {MQMD_DEFAULT};
  MQPMO pmo = {MQPMO_DEFAULT};
  MQGMO gmo = {MQGMO_DEFAULT};
  MQHCONN connection;
  MQHOBJ queue;
  MQLONG length;
  char buffer[16];
  if (argc != 3) return 2;

  MQCONN(argv[1], &connection, &code, &reason);
  check("MQCONN");
  strncpy(od.ObjectName, argv[2], sizeof od.ObjectName - 1);
  MQOPEN(connection, &od, MQOO_OUTPUT | MQOO_INPUT_SHARED, &queue, &code, &reason);
  check("MQOPEN");
  md.Persistence = MQPER_PERSISTENT;
  pmo.Options = MQPMO_SYNCPOINT;
  MQPUT(connection, queue, &md, &pmo, 5, "hello", &code, &reason);
  check("MQPUT");
  MQCMIT(connection, &code, &reason);
  check("MQCMIT");
  md.Persistence = MQPER_PERSISTENCE_AS_Q_DEF;
  MQGET(connection, queue, &md, &gmo, sizeof buffer, buffer, &length, &code, &reason);
  check("MQGET");
  printf("%.*s persistence=%d\n", length, buffer, md.Persistence);
  MQCLOSE(connection, &queue, MQCO_NONE, &code, &reason);
  check("MQCLOSE");
  MQDISC(&connection, &code, &reason);
  check("MQDISC");
  return 0;
}
