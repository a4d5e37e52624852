"""Commands over more objects than one turn of the loop, or one reply queue, has room for."""

import re

import pcf
import pytest
from harness import wait_until

import mqi

QUEUES = [f"MANY.{number:04}" for number in range(700)]
INQUIRY = pcf.encode(mqi.MQCMD_INQUIRE_Q, {mqi.MQCA_Q_NAME: "MANY.*"})
DEAD = "SYSTEM.DEAD.LETTER.QUEUE"


def define_many(qmgr):
    qmgr.mqsc("\n".join(f"DEFINE QLOCAL({name})" for name in QUEUES))
    qmgr.mqsc("ALTER QMODEL(SYSTEM.DEFAULT.MODEL.QUEUE) MAXDEPTH(150)")


def ask(agent, data, **fields):
    agent.commands.put(
        data, **{"Format": "MQADMIN", "MsgType": mqi.MQMT_REQUEST, "ReplyToQ": agent.replies.name, **fields}
    )


def test_a_reader_gets_more_responses_than_its_queue_holds(qmgr):
    define_many(qmgr)
    with mqi.connect("QM1") as conn:
        agent = pcf.Agent(conn)
        ask(agent, INQUIRY)
        wait_until(lambda: qmgr.depth(agent.replies.name) >= 149, "the queue to fill")
        responses = [pcf.decode(agent.replies.get(wait_ms=5000).data) for _ in QUEUES]
    assert [parameters[mqi.MQCA_Q_NAME].strip() for _, parameters in responses] == QUEUES
    assert [header[5] for header, _ in responses] == [mqi.MQCFC_NOT_LAST] * 699 + [mqi.MQCFC_LAST]


def test_a_set_that_nobody_reads_ends_in_an_error_and_holds_up_no_other(qmgr):
    define_many(qmgr)
    with mqi.connect("QM1") as conn:
        idle, other = pcf.Agent(conn), pcf.Agent(conn)
        ask(idle, INQUIRY)
        assert other(mqi.MQCMD_PING_Q_MGR) == [{}]
        assert "AMQ8506" not in qmgr.log()
        wait_until(lambda: qmgr.depth(idle.replies.name) == 150, "the last response")
        headers = [pcf.decode(message.data)[0] for message in idle.replies.drain()]
    assert [header[4] for header in headers] == list(range(1, 151))
    assert headers[-1][5:8] == (mqi.MQCFC_LAST, mqi.MQCC_FAILED, mqi.MQRC_Q_FULL)
    assert "551 of its 700 responses" in qmgr.log()


@pytest.mark.parametrize("fields", [{"Persistence": 1}, {"properties": {"sent.by": "a message handle"}}])
def test_a_command_is_answered_on_a_temporary_queue_whatever_it_carries(qmgr, fields):
    with mqi.connect("QM1") as conn:
        agent = pcf.Agent(conn)
        ask(agent, pcf.encode(mqi.MQCMD_PING_Q_MGR, {}), **fields)
        assert pcf.decode(agent.replies.get(wait_ms=5000).data)[0][7] == mqi.MQRC_NONE
    qmgr.restart(kill=True)
    assert qmgr.depth(pcf.COMMAND_QUEUE) == 0


def test_persistent_messages_that_the_command_server_cannot_place_are_dead_lettered(qmgr):
    qmgr.mqsc(f"ALTER QMGR DEADQ({DEAD})")
    with mqi.connect("QM1") as conn, conn.open(DEAD) as dead:
        conn.put(pcf.COMMAND_QUEUE, "a payment on the wrong queue", Persistence=1)
        stray = dead.get(wait_ms=5000)
        ask(pcf.Agent(conn), pcf.encode(mqi.MQCMD_PING_Q_MGR, {}), Persistence=1, ReplyToQ="MISSING")
        response = dead.get(wait_ms=5000)
    headers = [mqi.MQDLH.from_buffer_copy(letter.data) for letter in (stray, response)]
    assert [(header.Reason, header.DestQName) for header in headers] == [
        (mqi.MQRCCF_MD_FORMAT_ERROR, pcf.COMMAND_QUEUE),
        (mqi.MQRC_UNKNOWN_OBJECT_NAME, "MISSING"),
    ]
    assert stray.data[172:] == b"a payment on the wrong queue"


def test_every_listing_has_each_object_once_and_in_order(web):
    qmgr = web.qmgr
    define_many(qmgr)
    with mqi.connect("QM1") as conn:
        (names,) = pcf.Agent(conn)(mqi.MQCMD_INQUIRE_Q_NAMES, {mqi.MQCA_Q_NAME: "MANY.*"})
    metrics = web.request("GET", "/metrics").text
    listings = {
        "DISPLAY": qmgr.mqsc("DISPLAY QLOCAL(MANY.*)"),
        "status": qmgr.mqsc("DISPLAY QSTATUS(*)"),
        "names": str(names),
        "dump": qmgr.home.run("dmpmqcfg", "-m", "QM1").stdout,
        "REST": web.request("GET", "/ibmmq/rest/v1/admin/qmgr/QM1/queue").text,
        "console": web.request("GET", "/tenace/v1/queues?limit=1000").text,
        "metrics": "".join(re.findall("tenace_queue_max_depth.*", metrics)),
    }
    for door, text in listings.items():
        assert re.findall(r"MANY\.\d+", text) == QUEUES, door
    assert 0 < float(re.search(r"^tenace_loop_longest_turn_seconds\S* (\S+)", metrics, re.M)[1]) < 120
