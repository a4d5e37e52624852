"""REQPSIST, through the real library."""

import pytest

import mqi

QUEUES = """
DEFINE QLOCAL(LOCAL)
DEFINE QALIAS(ALIAS) TARGET(LOCAL)
DEFINE QLOCAL(QM2) USAGE(XMITQ)
DEFINE QREMOTE(REMOTE) RNAME(IN) RQMNAME(TO.QM2)
DEFINE QREMOTE(TO.QM2) RQMNAME(QM2)
DEFINE QALIAS(FAR) TARGET(REMOTE)
DEFINE QMODEL(MODEL) DEFTYPE(PERMDYN)
"""
PATHS = [
    ["QLOCAL(LOCAL)"],
    ["QALIAS(ALIAS)", "QLOCAL(LOCAL)"],
    ["QALIAS(FAR)", "QREMOTE(REMOTE)", "QREMOTE(TO.QM2)", "QLOCAL(QM2)"],
    ["QMODEL(MODEL)"],
]
# (REQPSIST, the first definition's DEFPSIST): the values of MQMD.Persistence that are refused.
REFUSED = {
    ("ANY", "NO"): [],
    ("EXPLICIT", "NO"): [2],
    ("EXPLICIT", "YES"): [2],
    ("PERSISTENT", "NO"): [0, 2],
    ("PERSISTENT", "YES"): [0],
}


def refused_values(conn, name):
    refused = []
    for value in (0, 1, 2):
        try:
            with conn.open(name, mqi.MQOO_OUTPUT) as queue:
                queue.put(b"x", Persistence=value)
        except mqi.MQError as error:
            assert error.reason == mqi.MQRC_PERSISTENCE_ERROR
            refused.append(value)
    return refused


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path[0])
def test_the_guard_counts_anywhere_on_the_local_path(qmgr, path):
    qmgr.mqsc(QUEUES)
    assert qmgr.attribute(path[0], "REQPSIST") == "ANY"
    with mqi.connect("QM1") as conn:
        for guarded in path:
            for (guard, default), refused in REFUSED.items():
                qmgr.mqsc(f"ALTER {path[0]} DEFPSIST({default})\nALTER {guarded} REQPSIST({guard})")
                assert refused_values(conn, path[0].split("(")[1][:-1]) == refused, (guarded, guard, default)
            qmgr.mqsc(f"ALTER {guarded} REQPSIST(ANY)")


def test_it_reaches_open_handles_and_never_changes_a_message(qmgr):
    qmgr.mqsc(QUEUES)
    with mqi.connect("QM1") as conn, conn.open("ALIAS") as queue:
        queue.put(b"before")
        qmgr.mqsc("ALTER QLOCAL(LOCAL) REQPSIST(PERSISTENT)")
        with mqi.fails(mqi.MQRC_PERSISTENCE_ERROR):
            queue.put(b"after")
        with mqi.fails(mqi.MQRC_PERSISTENCE_ERROR):
            conn.put("ALIAS", b"after")
        assert [(message.data, message.md.Persistence) for message in queue.drain()] == [(b"before", 0)]


def test_a_refusal_is_logged_with_the_application_and_the_guard_survives_a_kill(qmgr):
    qmgr.mqsc(QUEUES + "ALTER QLOCAL(LOCAL) REQPSIST(EXPLICIT)")
    qmgr.restart(kill=True)
    result = qmgr.home.run("amqsput", "ALIAS", "QM1", input="pay\n", check=False)
    assert "2047" in result.stdout + result.stderr
    qmgr.wait_for_log("QLOCAL(LOCAL) has REQPSIST(EXPLICIT)")
    assert any("REQPSIST" in line and "amqsput" in line for line in qmgr.log().splitlines())
    assert qmgr.depth("LOCAL") == 0
