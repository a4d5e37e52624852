/* put_after_pause QMGR QUEUE: opens the queue, waits for a line of input, then prints the reason codes of
   two large puts and of MQDISC. SIGPIPE keeps its default action, which would end the program. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include <cmqc.h>

static char body[1 << 20];

int main(int argc, char** argv) {
  MQOD od = {MQOD_DEFAULT};
  MQMD md = {MQMD_DEFAULT};
  MQPMO pmo = {MQPMO_DEFAULT};
  MQHCONN connection;
  MQHOBJ queue;
  MQLONG code, reasons[3];
  if (argc != 3) return 2;

  signal(SIGPIPE, SIG_DFL);
  MQCONN(argv[1], &connection, &code, reasons);
  strncpy(od.ObjectName, argv[2], sizeof od.ObjectName - 1);
  MQOPEN(connection, &od, MQOO_OUTPUT, &queue, &code, reasons);
  puts(code == MQCC_OK ? "open" : "not open");
  fflush(stdout);
  getchar();
  MQPUT(connection, queue, &md, &pmo, sizeof body, body, &code, &reasons[0]);
  MQPUT(connection, queue, &md, &pmo, sizeof body, body, &code, &reasons[1]);
  MQDISC(&connection, &code, &reasons[2]);
  printf("%d %d %d\n", reasons[0], reasons[1], reasons[2]);
  return 0;
}
