/* Gets a message and its property "amount", and puts an answer with that amount plus one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmqc.h>

static MQLONG completion, reason;

#define CALL(verb, ...)                                       \
  do {                                                        \
    verb(__VA_ARGS__, &completion, &reason);                  \
    if (completion != MQCC_OK) {                              \
      fprintf(stderr, #verb " ended with %d\n", (int)reason); \
      exit(1);                                                \
    }                                                         \
  } while (0)

int main(int argc, char** argv) {
  MQHCONN connection;
  MQHOBJ queue;
  MQOD od = {MQOD_DEFAULT};
  MQMD got = {MQMD_DEFAULT}, answer = {MQMD_DEFAULT};
  MQGMO gmo = {MQGMO_DEFAULT};
  MQPMO pmo = {MQPMO_DEFAULT};
  MQCMHO cmho = {MQCMHO_DEFAULT};
  MQIMPO impo = {MQIMPO_DEFAULT};
  MQSMPO smpo = {MQSMPO_DEFAULT};
  MQPD pd = {MQPD_DEFAULT};
  MQCHARV name = {MQCHARV_DEFAULT};
  MQCHAR48 manager = "QM1";
  MQLONG length, amount, amount_length, type = MQTYPE_INT32;
  char text[100], reply[120];

  if (argc != 2) return 2;
  strncpy(od.ObjectName, argv[1], MQ_Q_NAME_LENGTH - 1);
  CALL(MQCONN, manager, &connection);
  CALL(MQOPEN, connection, &od, MQOO_INPUT_SHARED | MQOO_OUTPUT, &queue);
  CALL(MQCRTMH, connection, &cmho, &gmo.MsgHandle);
  CALL(MQCRTMH, connection, &cmho, &pmo.NewMsgHandle);

  gmo.Version = MQGMO_VERSION_4;
  gmo.Options = MQGMO_PROPERTIES_IN_HANDLE;
  CALL(MQGET, connection, queue, &got, &gmo, sizeof text, text, &length);
  name.VSPtr = "amount";
  name.VSLength = MQVS_NULL_TERMINATED;
  CALL(MQINQMP, connection, gmo.MsgHandle, &impo, &name, &pd, &type, sizeof amount, &amount, &amount_length);

  ++amount;
  CALL(MQSETMP, connection, pmo.NewMsgHandle, &smpo, &name, &pd, MQTYPE_INT32, sizeof amount, &amount);
  pmo.Version = MQPMO_VERSION_3;
  memcpy(answer.Format, MQFMT_STRING, MQ_FORMAT_LENGTH);
  length = snprintf(reply, sizeof reply, "C read '%.*s'", (int)length, text);
  CALL(MQPUT, connection, queue, &answer, &pmo, length, reply);
  CALL(MQDISC, &connection);
  return 0;
}
