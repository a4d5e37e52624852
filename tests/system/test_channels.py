"""Message channels between real queue managers. tests/unit/channel covers the finer points in simulation."""

import json
import shutil
import socket
import struct

import pytest
import raw_client
from estate import Channel, admit, await_messages
from harness import BUILD, PATIENCE, ROOT
from relay import Relay

import mqi


@pytest.fixture
def ends(home):
    a, b = home.create("A"), home.create("B", "-u", "SYSTEM.DEAD.LETTER.QUEUE")
    b.mqsc("DEFINE QLOCAL(IN)")
    return a, b


def send(*bodies, queue="IN", **fields):
    with mqi.connect("A") as conn:
        return [conn.put(queue, body, qmgr="B", **{"Persistence": 1, **fields}) for body in bodies]


def texts(messages):
    return [message.text for message in messages]


def test_a_message_arrives_whole_and_its_reply_finds_the_way_back(ends):
    a, b = ends
    there, _ = Channel(a, b), Channel(b, a)
    a.mqsc("DEFINE QLOCAL(REPLIES)")
    body = bytes(range(256)) * 12000
    fields = {
        "Priority": 7,
        "CorrelId": b"c" * 24,
        "MsgFlags": mqi.MQMF_LAST_MSG_IN_GROUP,
        "Format": "PAYMENT",
    }
    (put,) = send(body, ReplyToQ="REPLIES", MsgType=mqi.MQMT_REQUEST, **fields)
    (request,) = await_messages(b, "IN", 1)
    assert request.data == body
    for field in (
        "MsgId",
        "CorrelId",
        "Priority",
        "Format",
        "GroupId",
        "UserIdentifier",
        "PutApplName",
        "PutTime",
    ):
        assert getattr(request.md, field) == getattr(put.md, field), field
    with mqi.connect("B") as conn:
        conn.put(request.md.ReplyToQ, "done", qmgr=request.md.ReplyToQMgr)
    assert texts(await_messages(a, "REPLIES", 1)) == ["done"]
    assert (there.status(), there.status("MSGS"), there.status("RQMNAME")) == ("RUNNING", "1", "B")
    assert there.status("LSTSEQNO", end=b) == "1"


def test_properties_and_reports_cross_a_channel(ends):
    a, b = ends
    Channel(a, b, xmitq="PROPCTL(NONE)"), Channel(b, a)
    a.mqsc("DEFINE QLOCAL(REPORTS)")
    folder = b"<usr><colour>red</colour></usr> "
    header = struct.pack(
        "<4s4i8s3i", b"RFH ", 2, 40 + len(folder), 546, 1208, b"MQSTR   ", 0, 1208, len(folder)
    )
    asks = {"Report": mqi.MQRO_COA | mqi.MQRO_EXCEPTION, "ReplyToQ": "REPORTS"}
    send(header + folder + b"body", Format="MQHRF2", **asks)
    send("astray", queue="MISSING", **asks)
    reports = await_messages(a, "REPORTS", 2)
    assert [(report.md.Feedback, report.md.Persistence) for report in reports] == [
        (mqi.MQFB_COA, 1),
        (2085, 1),
    ]
    assert b"<colour>red</colour>" in await_messages(b, "IN", 1)[0].data


def test_a_running_channel_comes_back_after_either_end_restarts(ends):
    a, b = ends
    Channel(a, b)
    for number, (end, kill) in enumerate([(a, False), (b, False), (a, True), (b, True)]):
        end.restart(kill=kill)
        send(str(number))
        assert texts(await_messages(b, "IN", 1)) == [str(number)]


def test_the_commands_ping_trigger_stop_and_start_a_channel(ends):
    a, b = ends
    trigger = "TRIGGER INITQ(SYSTEM.CHANNEL.INITQ) TRIGDATA(A.TO.B)"
    channel = Channel(a, b, xmitq=trigger, start=False)
    assert "AMQ8020I" in a.mqsc("PING CHANNEL(A.TO.B)")
    assert channel.status() is None
    send("1")
    assert texts(await_messages(b, "IN", 1)) == ["1"]
    assert "AMQ9514E" in a.mqsc("START CHANNEL(A.TO.B)", check=False)
    a.mqsc("STOP CHANNEL(A.TO.B)\nRESET CHANNEL(A.TO.B) SEQNUM(500)\nSTART CHANNEL(A.TO.B)")
    send("2")
    assert texts(await_messages(b, "IN", 1)) == ["2"]
    assert channel.status("LSTSEQNO", end=b) == "500"


def test_a_requester_pulls_from_a_server(ends):
    a, b = ends
    a.mqsc("DEFINE QLOCAL(B) USAGE(XMITQ)\nDEFINE CHANNEL(PULL) CHLTYPE(SVR) XMITQ(B)")
    admit(a, "PULL")
    send("1")
    b.mqsc(f"DEFINE CHANNEL(PULL) CHLTYPE(RQSTR) CONNAME('127.0.0.1({a.listen()})')\nSTART CHANNEL(PULL)")
    assert texts(await_messages(b, "IN", 1)) == ["1"]


def test_after_a_rebuild_nothing_moves_and_the_log_gives_the_numbers_and_the_cure(ends):
    a, b = ends
    channel = Channel(a, b)
    send("1", "2", "3")
    await_messages(b, "IN", 3)
    b.stop()
    a.home.run("dltmqm", "B")
    b = a.home.create("B")
    b.mqsc("DEFINE QLOCAL(IN)\nDEFINE CHANNEL(A.TO.B) CHLTYPE(RCVR)")
    admit(b, "A.TO.B")
    send("4")
    a.mqsc(f"ALTER CHANNEL(A.TO.B) CHLTYPE(SDR) CONNAME('127.0.0.1({b.listen()})')")
    channel.reaches("STOPPED")
    for end in (a, b):
        for text in ("AMQ9526E", "A has 4 as its next", "B expects 1", "RESET CHANNEL('A.TO.B')"):
            end.wait_for_log(text)
    assert (a.depth("B"), b.depth("IN")) == (1, 0)
    a.mqsc("RESET CHANNEL('A.TO.B')\nSTART CHANNEL('A.TO.B')")
    assert texts(await_messages(b, "IN", 1)) == ["4"]


def test_a_reply_for_a_temporary_queue_that_has_gone_is_dead_lettered(ends):
    a, b = ends
    channel = Channel(a, b)
    with mqi.connect("B") as conn:
        gone = conn.open("SYSTEM.DEFAULT.MODEL.QUEUE").name
    send("late", queue=gone, Persistence=0)
    (letter,) = await_messages(b, "SYSTEM.DEAD.LETTER.QUEUE", 1)
    header = mqi.MQDLH.from_buffer_copy(letter.data)
    assert (letter.md.Format, header.Reason, header.DestQName, header.DestQMgrName) == (
        "MQDEAD",
        2085,
        gone,
        "B",
    )
    assert (letter.data[172:], letter.md.Persistence) == (b"late", 0)
    assert channel.status() == "RUNNING"


def test_dlq_lists_retries_and_discards(ends):
    a, b = ends
    b.mqsc("DEFINE QLOCAL(SHUT) PUT(DISABLED) DEFPSIST(YES)")
    Channel(a, b, receiver="MRRTY(0) NPMSPEED(NORMAL)")
    puts = send("kept", queue="SHUT") + send("fleeting", queue="SHUT", Persistence=0)
    send("lost", "stray", queue="MISSING")
    send("last")
    await_messages(b, "IN", 1)

    def dlq(verb, *args, check=True):
        return b.home.run("tenace", "dlq", verb, "B", *args, check=check)

    def listed():
        return json.loads(dlq("list", "--json").stdout)["messages"]

    assert "2085 (MQRC_UNKNOWN_OBJECT_NAME): the queue does not exist" in dlq("list").stdout
    before = listed()
    assert [(entry["reason"], entry["persistent"]) for entry in before] == [
        (2051, True),
        (2051, False),
        (2085, True),
        (2085, True),
    ]
    assert dlq("retry", check=False).returncode == 1
    assert listed() == before

    b.mqsc("ALTER QLOCAL(SHUT) PUT(ENABLED)")
    assert "2 of 2" in dlq("retry", "--reason", 2051).stdout
    assert [(got.text, got.md.MsgId, got.md.Persistence) for got in await_messages(b, "SHUT", 2)] == [
        (put.text, put.md.MsgId, put.md.Persistence) for put in puts
    ]
    dlq("discard", "--msgid", before[2]["msgid"])
    dlq("retry", "--destination", "MISSING", "--to", "IN")
    assert texts(await_messages(b, "IN", 1)) == ["stray"]
    assert listed() == []
    assert "ALTER QMGR DEADQ" in a.home.run("tenace", "dlq", "list", "A", check=False).stderr


def test_a_sender_refuses_a_partner_that_is_not_tenace(ends):
    a, b = ends
    with socket.create_server(("127.0.0.1", 0)) as stranger:
        stranger.settimeout(PATIENCE)
        Channel(a, b, port=stranger.getsockname()[1])
        send("secret")
        with stranger.accept()[0] as connection, connection.makefile("rb") as reader:
            proposal = reader.read(28 + 240)
            connection.sendall(raw_client.segment(raw_client.ID, proposal[28:].replace(b"TNCE", b"MQMM"), 0))
            refusal = reader.read()
    assert struct.unpack_from("<I", refusal, 32) == (0xF3,) and b"secret" not in refusal
    a.wait_for_log("the partner is not a Tenace queue manager")
    assert a.depth("B") == 1


@pytest.mark.skipif(not shutil.which("tshark"), reason="tshark is not installed")
def test_tshark_reads_the_queue_names_and_persistence_of_channel_messages(ends):
    a, b = ends
    a.mqsc("DEFINE QREMOTE(PAY) RNAME(IN) RQMNAME(B) DEFPSIST(YES)")
    with Relay(b.listen()) as relay:
        channel = Channel(a, b, port=relay.port)
        a.mqsc("STOP CHANNEL(A.TO.B)\nRESET CHANNEL(A.TO.B) SEQNUM(7)\nSTART CHANNEL(A.TO.B)")
        with mqi.connect("A") as conn:
            for request in (2, 0, 1):
                conn.put("PAY", "x" * (50000 if request == 1 else 5), Persistence=request)
        await_messages(b, "IN", 3)
        channel.stop()
        fields = ("mq.msh.seqnum", "mq.xqh.remoteq", "mq.xqh.remoteqmgr", "mq.md.persistence")
        rows = relay.dissect(*fields, "mq.id.channelname", "_ws.malformed")
    assert [tuple(row[field] for field in fields) for row in rows if row["mq.xqh.remoteq"]] == [
        ("7", "IN", "B", "1"),
        ("8", "IN", "B", "0"),
        ("9", "IN", "B", "1"),
    ]
    assert {row["mq.id.channelname"] for row in rows} == {"A.TO.B", ""}
    assert not any(row["_ws.malformed"] for row in rows)


def test_the_two_queue_manager_example_runs_and_leaves_nothing(home):
    script = ROOT / "examples" / "two-queue-managers" / "run.sh"
    output = home.run(script, env={"TENACE_BUILD": str(BUILD), "TMPDIR": str(home.path)}).stdout
    _, _, _, first, _, after_restart = output.split("\n== ")
    assert "transfer 100 EUR" in first and "balance enquiry" in first
    assert "transfer 250 EUR" in after_restart and "balance enquiry" not in after_restart
    assert list(home.path.iterdir()) == []
