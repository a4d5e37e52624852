/* xa_states table|interrupt OPEN_STRING QUEUE: a transaction manager that tries every verb in every state of
 * X/Open's tables. Compile it with -DLONG=its type of `long`, and with -DDYNAMIC for the dynamic switch.
 *
 * For what only an operator can do, it prints a line and reads one: "-c GTRID" or "-b GTRID" for rsvmqtrn,
 * and "interrupt" for a kill or a failover. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmqc.h>

typedef struct {
  LONG format, gtrid_length, bqual_length;
  char data[128];
} XID;

typedef int Verb(XID*, int, LONG);
extern struct {
  char name[32];
  LONG flags, version;
  int (*open)(char*, int, LONG), (*close)(char*, int, LONG);
  Verb *start, *end, *rollback, *prepare, *commit;
  int (*recover)(XID*, LONG, int, LONG);
  Verb* forget;
  int (*complete)(int*, int*, int, LONG);
} MQRMIXASwitch, MQRMIXASwitchDynamic;

#ifdef DYNAMIC
#define RM MQRMIXASwitchDynamic
enum { IS_DYNAMIC = 1 };
#else
#define RM MQRMIXASwitch
enum { IS_DYNAMIC = 0 };
#endif

enum { JOIN = 0x200000, ENDRSCAN = 0x800000, STARTRSCAN = 0x1000000, SUSPEND = 0x2000000 };
enum { SUCCESS = 0x4000000, RESUME = 0x8000000, FAIL = 0x20000000, ONEPHASE = 0x40000000 };
enum { OK = 0, RDONLY = 3, HEURRB = 6, HEURCOM = 7, RB = 100 };
enum { ASYNC = -2, NOTA = -4, INVAL = -5, PROTO = -6, RMFAIL = -7, DUPID = -8, OUTSIDE = -9 };
enum { RMID = 7, VERBS = 11, PAGE = 5 };

/* A branch has got the message "old" and put "new". The last two states are those in which it is no more. */
typedef enum { ACTIVE, SUSPENDED, IDLE, DOOMED, PREPARED, HAND_COMMIT, HAND_BACK, UNDONE, DONE } State;

typedef struct {
  int result;
  int next; /* SAME, or a State. */
} Cell;
enum { SAME = -1 };

/* clang-format off */
#define E(result) {result, SAME}
static const Cell TABLE[DONE][VERBS] = {
  /*               start     JOIN          RESUME        end SUCCESS  SUSPEND          FAIL          prepare         commit      ONEPHASE      rollback      forget */
  [ACTIVE] =      {E(PROTO), E(PROTO),     E(PROTO),     {OK, IDLE},  {OK, SUSPENDED}, {RB, DOOMED}, E(PROTO),       E(PROTO),   E(PROTO),     E(PROTO),     E(NOTA)},
  [SUSPENDED] =   {E(DUPID), E(PROTO),     {OK, ACTIVE}, {OK, IDLE},  E(PROTO),        {RB, DOOMED}, E(PROTO),       E(PROTO),   E(PROTO),     E(PROTO),     E(NOTA)},
  [IDLE] =        {E(DUPID), {OK, ACTIVE}, E(PROTO),     E(PROTO),    E(PROTO),        E(PROTO),     {OK, PREPARED}, E(PROTO),   {OK, DONE},   {OK, UNDONE}, E(NOTA)},
  [DOOMED] =      {E(DUPID), E(RB),        E(PROTO),     E(PROTO),    E(PROTO),        E(PROTO),     {RB, UNDONE},   E(PROTO),   {RB, UNDONE}, {OK, UNDONE}, E(NOTA)},
  [PREPARED] =    {E(DUPID), E(PROTO),     E(PROTO),     E(PROTO),    E(PROTO),        E(PROTO),     E(PROTO),       {OK, DONE}, E(PROTO),     {OK, UNDONE}, E(NOTA)},
  [HAND_COMMIT] = {E(DUPID), E(PROTO),     E(PROTO),     E(PROTO),    E(PROTO),        E(PROTO),     E(PROTO),       E(HEURCOM), E(HEURCOM),   E(HEURCOM),   {OK, DONE}},
  [HAND_BACK] =   {E(DUPID), E(PROTO),     E(PROTO),     E(PROTO),    E(PROTO),        E(PROTO),     E(PROTO),       E(HEURRB),  E(HEURRB),    E(HEURRB),    {OK, UNDONE}},
  [UNDONE] =      {E(OK),    E(NOTA),      E(NOTA),      E(NOTA),     E(NOTA),         E(NOTA),      E(NOTA),        E(NOTA),    E(NOTA),      E(NOTA),      E(NOTA)},
};
/* clang-format on */

static char *open_string, *queue_name, where[64] = "the start";
static MQHCONN connection;
static MQHOBJ queue;
static MQLONG code, reason;

#define EXPECT(wanted, got) expect(wanted, got, #got, __LINE__)
static void expect(long wanted, long got, const char* what, int line) {
  if (got == wanted) return;
  fprintf(stderr, "line %d, in %s: %s gave %ld, not %ld\n", line, where, what, got, wanted);
  exit(1);
}

static XID* registered_xid; /* What ax_reg gives. */
static int registered_as, registrations, unregistrations;

int ax_reg(int rmid, XID* xid, LONG flags) {
  EXPECT(RMID, rmid);
  ++registrations;
  if (registered_xid) *xid = *registered_xid;
  if (!registered_xid) xid->format = -1;
  return registered_as;
}

int ax_unreg(int rmid, LONG flags) {
  ++unregistrations;
  return 0;
}

static void ask_operator(const char* request, const char* gtrid) {
  char answer[8];
  printf("%s %s\n", request, gtrid);
  fflush(stdout);
  EXPECT(1, fgets(answer, sizeof answer, stdin) != NULL);
}

/* Both parts are as long as they can be. */
static XID xid_of(int number) {
  XID xid = {0x54454E, 64, 64};
  memset(xid.data, 0xFE, sizeof xid.data);
  snprintf(xid.data, 16, "branch.%d", number);
  return xid;
}

static MQLONG put(const XID* xid, const char* text, MQLONG options) {
  MQMD md = {MQMD_DEFAULT};
  MQPMO pmo = {MQPMO_DEFAULT};
  memcpy(md.CorrelId, xid->data, sizeof md.CorrelId);
  md.Persistence = MQPER_PERSISTENT;
  pmo.Options = options;
  MQPUT(connection, queue, &md, &pmo, 3, (void*)text, &code, &reason);
  return reason;
}

/* The first letter of the branch's next message, or 0. */
static int get(const XID* xid, MQLONG options) {
  MQMD md = {MQMD_DEFAULT};
  MQGMO gmo = {MQGMO_DEFAULT};
  MQLONG length;
  char text[3];
  memcpy(md.CorrelId, xid->data, sizeof md.CorrelId);
  gmo.Options = options;
  MQGET(connection, queue, &md, &gmo, sizeof text, text, &length, &code, &reason);
  if (reason == MQRC_NO_MSG_AVAILABLE) return 0;
  EXPECT(0, reason);
  return text[0];
}

static void connect_application(void) {
  MQOD od = {MQOD_DEFAULT};
  MQCONN("QM1", &connection, &code, &reason);
  EXPECT(0, reason);
  strncpy(od.ObjectName, queue_name, sizeof od.ObjectName - 1);
  MQOPEN(connection, &od, MQOO_OUTPUT | MQOO_INPUT_SHARED, &queue, &code, &reason);
  EXPECT(0, reason);
}

/* With dynamic registration, the next call under syncpoint does it. */
static void start(XID* xid, LONG flags) {
  registered_xid = xid;
  registered_as = flags == RESUME ? 1 : flags == JOIN ? 2 : 0;
  if (!IS_DYNAMIC) EXPECT(OK, RM.start(xid, RMID, flags));
}

static int is_recovered(const XID* xid) {
  XID page[PAGE];
  int found = 0, count = PAGE, i;
  LONG flags;
  for (flags = STARTRSCAN; count == PAGE; flags = 0) {
    count = RM.recover(page, PAGE, RMID, flags);
    EXPECT(1, count >= 0);
    for (i = 0; i < count; ++i) found += memcmp(&page[i], xid, sizeof *xid) == 0;
  }
  EXPECT(0, RM.recover(page, PAGE, RMID, ENDRSCAN));
  return found;
}

static void reach(XID* xid, State state) {
  EXPECT(0, put(xid, "old", MQPMO_NO_SYNCPOINT));
  start(xid, 0);
  EXPECT('o', get(xid, MQGMO_SYNCPOINT));
  EXPECT(0, put(xid, "new", MQPMO_SYNCPOINT));
  if (state == ACTIVE) return;
  EXPECT(state == DOOMED ? RB : OK, RM.end(xid, RMID,
                                           state == SUSPENDED ? SUSPEND
                                           : state == DOOMED  ? FAIL
                                                              : SUCCESS));
  if (state == UNDONE) EXPECT(OK, RM.rollback(xid, RMID, 0));
  if (state < PREPARED || state == UNDONE) return;
  EXPECT(OK, RM.prepare(xid, RMID, 0));
  if (state != PREPARED) ask_operator(state == HAND_COMMIT ? "-c" : "-b", xid->data);
}

/* Proves the state: by what recover and the queue show, and by a way out that no other state has. */
static void leave(XID* xid, State state) {
  const int undoes = state == DOOMED || state == HAND_BACK || state == UNDONE;
  EXPECT(state >= PREPARED && state < UNDONE, is_recovered(xid));
  if (state <= PREPARED) EXPECT(0, get(xid, MQGMO_NO_SYNCPOINT));
  if (state == SUSPENDED) EXPECT(OK, RM.start(xid, RMID, RESUME));
  if (state <= SUSPENDED) EXPECT(OK, RM.end(xid, RMID, SUSPEND));
  if (state <= SUSPENDED) EXPECT(OK, RM.end(xid, RMID, SUCCESS));
  if (state <= DOOMED) EXPECT(state == DOOMED ? RB : OK, RM.prepare(xid, RMID, 0));
  if (state <= PREPARED && state != DOOMED) EXPECT(OK, RM.commit(xid, RMID, 0));
  if (state == HAND_COMMIT || state == HAND_BACK) EXPECT(OK, RM.forget(xid, RMID, 0));
  EXPECT(NOTA, RM.rollback(xid, RMID, 0));
  EXPECT(undoes ? 'o' : 'n', get(xid, MQGMO_NO_SYNCPOINT));
  EXPECT(0, get(xid, MQGMO_NO_SYNCPOINT));
}

static int apply(XID* xid, int verb) {
  Verb* const verbs[VERBS] = {RM.start,   RM.start,  RM.start,  RM.end,      RM.end,   RM.end,
                              RM.prepare, RM.commit, RM.commit, RM.rollback, RM.forget};
  const LONG flags[VERBS] = {0, JOIN, RESUME, SUCCESS, SUSPEND, FAIL, 0, 0, ONEPHASE, 0, 0};
  return verbs[verb](xid, RMID, flags[verb]);
}

static void try_cell(XID* xid, State state, int verb) {
  const Cell cell = TABLE[state][verb];
  snprintf(where, sizeof where, "state %d with verb %d", state, verb);
  EXPECT(cell.result, apply(xid, verb));
  if (state == UNDONE && cell.result == OK) { /* A new branch, which does nothing. */
    EXPECT(OK, RM.end(xid, RMID, SUCCESS));
    EXPECT(RDONLY, RM.prepare(xid, RMID, 0));
  }
  leave(xid, cell.next == SAME ? state : (State)cell.next);
}

static void try_unopened(void) {
  XID xid = xid_of(0);
  int verb;
  strcpy(where, "the closed state");
  for (verb = 0; verb < VERBS; ++verb) EXPECT(PROTO, apply(&xid, verb));
  EXPECT(PROTO, RM.recover(&xid, 1, RMID, STARTRSCAN));
  EXPECT(OK, RM.close(open_string, RMID, 0));
}

static void try_wrong_arguments(void) {
  XID xid = xid_of(0), null = {-1}, too_long = {1, 65, 0}, negative = {1, 1, -1}, empty = {1, 0, 1};
  strcpy(where, "wrong arguments");
  EXPECT(INVAL, RM.start(NULL, RMID, 0));
  EXPECT(INVAL, RM.start(&null, RMID, 0));
  EXPECT(INVAL, RM.start(&too_long, RMID, 0));
  EXPECT(INVAL, RM.start(&negative, RMID, 0));
  EXPECT(INVAL, RM.start(&empty, RMID, 0));
  EXPECT(INVAL, RM.start(&xid, RMID, JOIN | RESUME));
  EXPECT(INVAL, RM.end(&xid, RMID, 0));
  EXPECT(ASYNC, RM.start(&xid, RMID, (LONG)0x80000000u));
  EXPECT(PROTO, RM.start(&xid, RMID + 1, 0));
  EXPECT(INVAL, RM.recover(&xid, 1, RMID, 0));
  EXPECT(INVAL, RM.recover(&xid, -1, RMID, STARTRSCAN));
  EXPECT(INVAL, RM.recover(NULL, 1, RMID, STARTRSCAN));
  EXPECT(PROTO, RM.complete(NULL, NULL, RMID, 0));
}

/* The application's own calls, in and around a branch. */
static void try_application(void) {
  XID xid = xid_of(0);
  strcpy(where, "the application's calls");
  registered_xid = NULL;
  registered_as = registrations = unregistrations = 0;
  EXPECT(MQRC_SYNCPOINT_NOT_AVAILABLE, put(&xid, "bad", MQPMO_SYNCPOINT));
  EXPECT(IS_DYNAMIC, unregistrations);
  registered_as = -3;
  if (IS_DYNAMIC) EXPECT(MQRC_UOW_ENLISTMENT_ERROR, put(&xid, "bad", MQPMO_SYNCPOINT));
  EXPECT(0, put(&xid, "bad", MQPMO_SYNCPOINT | MQPMO_ASYNC_RESPONSE) && !IS_DYNAMIC);

  registrations = 0;
  reach(&xid, ACTIVE);
  EXPECT(IS_DYNAMIC, registrations);
  MQCMIT(connection, &code, &reason);
  EXPECT(MQRC_ENVIRONMENT_ERROR, reason);
  MQBACK(connection, &code, &reason);
  EXPECT(MQRC_ENVIRONMENT_ERROR, reason);
  EXPECT(OK, RM.open(open_string, RMID, 0));
  EXPECT(PROTO, RM.close(open_string, RMID, 0));
  EXPECT(OK, RM.end(&xid, RMID, SUSPEND));
  EXPECT(PROTO, RM.close(open_string, RMID, 0));
  start(&xid, RESUME);
  EXPECT(0, put(&xid, "two", MQPMO_SYNCPOINT | MQPMO_ASYNC_RESPONSE));
  EXPECT(OK, RM.end(&xid, RMID, SUCCESS));
  start(&xid, JOIN);
  EXPECT(0, put(&xid, "3rd", MQPMO_SYNCPOINT));
  MQDISC(&connection, &code, &reason); /* It neither commits nor ends the branch. */
  EXPECT(0, reason);
  connect_application();
  EXPECT(0, get(&xid, MQGMO_NO_SYNCPOINT));
  EXPECT(OK, RM.end(&xid, RMID, SUCCESS));
  EXPECT(OK, RM.commit(&xid, RMID, ONEPHASE));
  EXPECT('n', get(&xid, MQGMO_NO_SYNCPOINT));
  EXPECT('t', get(&xid, MQGMO_NO_SYNCPOINT));
  EXPECT('3', get(&xid, MQGMO_NO_SYNCPOINT));

  /* The application's handle outlives xa_close, and its own work keeps a branch from starting. */
  EXPECT(OK, RM.close(open_string, RMID, 0));
  EXPECT(0, put(&xid, "own", MQPMO_SYNCPOINT));
  EXPECT(OK, RM.open(open_string, RMID, 0));
  EXPECT(OUTSIDE, RM.start(&xid, RMID, 0));
  MQBACK(connection, &code, &reason);
  EXPECT(0, reason);
  EXPECT(0, get(&xid, MQGMO_NO_SYNCPOINT));
}

static int try_table(void) {
  int cell;
  for (cell = 0; cell < DONE * VERBS; ++cell) {
    XID xid = xid_of(cell);
    reach(&xid, cell / VERBS);
    try_cell(&xid, cell / VERBS, cell % VERBS);
  }
  try_wrong_arguments();
  try_application();
  return cell;
}

/* A thread has one active branch, so that row has one cell. It comes last. */
static int try_table_after_interruption(void) {
  const int first = VERBS - 1;
  XID xid;
  int cell;
  for (cell = DONE * VERBS - 1; cell >= first; --cell) {
    xid = xid_of(cell);
    reach(&xid, cell / VERBS);
  }
  ask_operator("interrupt", "");
  strcpy(where, "the interruption");
  EXPECT(MQRC_CONNECTION_BROKEN, put(&xid, "bad", MQPMO_SYNCPOINT));
  MQCONN("QM1", &connection, &code, &reason); /* The rest of the branch must not go on without its start. */
  EXPECT(MQRC_CONNECTION_BROKEN, reason);
  EXPECT(RMFAIL, RM.end(&xid, RMID, SUCCESS));
  EXPECT(RMFAIL, RM.commit(&xid, RMID, ONEPHASE));
  EXPECT(OK, RM.open(open_string, RMID, 0));
  connect_application();
  for (cell = first; cell < DONE * VERBS; ++cell) {
    xid = xid_of(cell);
    try_cell(&xid, cell / VERBS < PREPARED ? UNDONE : cell / VERBS, cell % VERBS);
  }
  return cell - first;
}

int main(int argc, char** argv) {
  int cells;
  if (argc != 4) return 2;
  open_string = argv[2];
  queue_name = argv[3];
  EXPECT(2 + IS_DYNAMIC, RM.flags); /* TMNOMIGRATE, and TMREGISTER. */
  try_unopened();
  EXPECT(OK, RM.open(open_string, RMID, 0));
  connect_application();
  cells = strcmp(argv[1], "table") == 0 ? try_table() : try_table_after_interruption();
  MQDISC(&connection, &code, &reason);
  EXPECT(0, reason);
  EXPECT(OK, RM.close(open_string, RMID, 0));
  try_unopened();
  printf("passed %d\n", cells);
  return 0;
}
