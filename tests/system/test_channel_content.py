"""What a channel does with a message's content, and whose rights its dead letters and reports have."""

import json
import struct

import pcf
import pytest
from access import Guarded
from estate import Channel, await_messages
from harness import wait_until

import mqi
from web import put_dead_letter

DEAD = "SYSTEM.DEAD.LETTER.QUEUE"


@pytest.fixture
def ends(home):
    a, b = home.create("A", "-u", DEAD), home.create("B", "-u", DEAD)
    b.mqsc("DEFINE QLOCAL(IN)")
    return a, b


def send(data, queue="IN", **fields):
    with mqi.connect("A") as conn:
        return conn.put(queue, data, qmgr="B", **{"Persistence": 1, **fields})


def transmission(queue, data, **fields):
    header = mqi.MQXQH(RemoteQName=queue, RemoteQMgrName="B")
    header.MsgDesc.set(**{"Persistence": 1, "Priority": 0, "CodedCharSetId": 1208, **fields})
    return bytes(header) + data


def dlq(qmgr, verb, *args):
    return qmgr.home.run("tenace", "dlq", verb, qmgr.name, *args, check=False)


def await_dead_letters(qmgr, count):
    wait_until(
        lambda: len(json.loads(dlq(qmgr, "list", "--json").stdout)["messages"]) == count,
        "dead letters",
        timeout=15,
    )
    wait_until(lambda: qmgr.attribute(f"QSTATUS({DEAD})", "UNCOM") == "NO")
    return json.loads(dlq(qmgr, "list", "--json").stdout)["messages"]


def properties_of_next(qmgr, queue):
    with mqi.connect(qmgr.name) as conn:
        handle = conn.message_handle()
        return conn.get(queue, properties=handle, wait_ms=15000).data, dict(handle.items())


def test_convert_gives_text_the_character_set_of_the_receiving_end(ends):
    a, b = ends
    b.mqsc("ALTER QMGR CCSID(500)")
    Channel(a, b, sender="CONVERT(YES)")
    text = {"Format": "MQSTR", "CodedCharSetId": 1208}
    send("Grüße".encode(), **text)
    send(b"\x00\xff", CodedCharSetId=1208)
    send(b"own", Format="MINE", CodedCharSetId=1208)
    send("ü".encode()[:1], MsgFlags=mqi.MQMF_SEGMENT, **text)
    assert [(got.data, got.md.CodedCharSetId) for got in await_messages(b, "IN", 3)] == [
        ("Grüße".encode("cp500"), 500),
        (b"\x00\xff", 1208),
        (b"\xc3", 1208),
    ]
    assert [letter["reason"] for letter in await_dead_letters(a, 1)] == [mqi.MQRC_FORMAT_ERROR]


@pytest.mark.parametrize(
    ("control", "kept"), [("NONE", {}), ("COMPAT", {"colour": "red"}), ("ALL", {"colour": "red"})]
)
def test_propctl_decides_whether_properties_travel(ends, control, kept):
    a, b = ends
    Channel(a, b, sender=f"PROPCTL({control})")
    send("order", Format="MQSTR", properties={"colour": "red"})
    assert properties_of_next(b, "IN") == (b"order", kept)


def trace_route(deliver):
    header = struct.pack(
        "<9i", mqi.MQCFT_TRACE_ROUTE, 36, 3, mqi.MQCMD_TRACE_ROUTE, 1, mqi.MQCFC_LAST, 0, 0, 1
    )
    group = struct.pack("<4i", mqi.MQCFT_GROUP, 16, mqi.MQGACF_TRACE_ROUTE, 2)
    forward = pcf.encode_parameter(mqi.MQIACF_ROUTE_FORWARDING, mqi.MQROUTE_FORWARD_ALL)
    return header + group + forward + pcf.encode_parameter(mqi.MQIACF_ROUTE_DELIVERY, deliver)


def embedded(route, data):
    return struct.pack("<4s4i8si", b"EPH ", 1, 32 + len(route), 546, 1208, b"MQSTR   ", 0) + route + data


def test_a_trace_route_message_is_delivered_only_if_it_says_so(ends):
    a, b = ends
    Channel(a, b)
    no, yes = trace_route(mqi.MQROUTE_DELIVER_NO), trace_route(mqi.MQROUTE_DELIVER_YES)
    send(no, Format="MQADMIN")
    send(no, Format="MQADMIN", Persistence=0)
    send(embedded(no, b"text"), Format="MQHEPCF")
    send(yes, Format="MQADMIN")
    assert await_messages(b, "IN", 1)[0].data == yes
    assert (b.depth(DEAD), b.log().count("MQROUTE_DELIVER_NO")) == (0, 3)


def test_data_that_only_looks_like_a_transmission_header_is_not_sent(ends):
    a, b = ends
    Channel(a, b)
    with mqi.connect("A") as conn:
        conn.put("B", transmission("IN", b"data"), Persistence=1)
    assert [letter["reason"] for letter in await_dead_letters(a, 1)] == [mqi.MQFB_XMIT_Q_MSG_ERROR]
    assert b.depth("IN") == 0


def test_a_descriptor_that_no_queue_takes_does_not_stop_the_channel(ends):
    a, b = ends
    channel = Channel(a, b)
    with mqi.connect("A") as conn:
        conn.put("B", transmission("IN", b"odd", MsgType=-7), Format="MQXMIT", Persistence=1)
    send("next")
    wait_until(lambda: b.depth("IN") == 1 or channel.status() == "STOPPED")
    assert channel.status() == "RUNNING"
    (letter,) = await_messages(b, DEAD, 1)
    assert letter.data.endswith(b"odd") and letter.md.Persistence == 1


def test_a_retry_does_not_run_a_partners_command_as_the_operator(ends):
    a, b = ends
    Channel(a, b, port=b.listen(secure=True))
    command = pcf.encode(mqi.MQCMD_CREATE_Q, {mqi.MQCA_Q_NAME: "MADE", mqi.MQIA_Q_TYPE: mqi.MQQT_LOCAL})
    send(
        command, pcf.COMMAND_QUEUE, Format="MQADMIN", MsgType=mqi.MQMT_REQUEST, ReplyToQ="IN", ReplyToQMgr="B"
    )
    assert [letter["reason"] for letter in await_dead_letters(b, 1)] == [mqi.MQRC_NOT_AUTHORIZED]
    refused = dlq(b, "retry")
    assert refused.returncode == 1 and "--to" in refused.stderr
    assert dlq(b, "retry", "--to", pcf.COMMAND_QUEUE).returncode == 0
    (response,) = await_messages(b, "IN", 1)
    assert pcf.decode(response.data)[0][7] == mqi.MQRC_NOT_AUTHORIZED
    assert b.attribute("QLOCAL(MADE)", "CURDEPTH") is None


def test_a_retry_from_the_console_needs_the_rights_of_the_sender(web):
    web.qmgr.mqsc("DELETE QLOCAL(Q)")
    site = Guarded(web.qmgr, app=[])
    site.mqsc(f"SET AUTHREC PROFILE({DEAD}) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(PUT)")
    with site.connect("app") as conn:
        put_dead_letter(conn, DEAD, "Q", "not mine to put")
    (letter,) = web.request("GET", f"/tenace/v1/queues/{DEAD}/messages").json()["messages"]
    retry = f"/tenace/v1/queues/{DEAD}/messages/{letter['token']}/retry"
    assert web.request("POST", retry).status == 403
    site.follow_advice("lacks PUT")
    assert web.request("POST", retry).status == 204
    assert web.request("GET", "/tenace/v1/queues/Q/messages").json()["messages"][0]["put_by"] == "app"


def test_a_senders_exception_report_needs_the_rights_of_the_application(ends):
    a, b = ends
    Channel(a, b, sender="MAXMSGL(1000)")
    site = Guarded(a, app=[])
    site.mqsc(
        "DEFINE QREMOTE(OUT) RNAME(IN) RQMNAME(B)\nDEFINE QLOCAL(MINE)\n"
        "SET AUTHREC PROFILE(OUT) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(PUT)\n"
        "SET AUTHREC PROFILE(MINE) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(PUT)"
    )
    report = mqi.MQRO_EXCEPTION_WITH_FULL_DATA | mqi.MQRO_DISCARD_MSG
    with site.connect("app") as conn:
        for reply_queue in ("Q", "MINE"):
            conn.put("OUT", b"x" * 2000, Persistence=1, Report=report, ReplyToQ=reply_queue)
    assert await_messages(a, "MINE", 1)[0].md.Feedback == mqi.MQRC_MSG_TOO_BIG_FOR_CHANNEL
    assert a.depth("Q") == 0
    assert [(letter["queue"], letter["reason"]) for letter in await_dead_letters(a, 1)] == [("Q", 2035)]


def test_a_discard_is_logged_with_its_queue_count_and_user(ends):
    _, b = ends
    with mqi.connect("B") as conn:
        for _ in range(520):
            put_dead_letter(conn, DEAD, "GONE", "x", persistence=0)
    assert "520 of 520" in dlq(b, "discard").stdout
    entries = [line for line in b.log().splitlines() if "TEN3011W" in line]
    assert [line.split("' discarded ")[1].split(" with")[0] for line in entries] == [
        f"500 messages from {DEAD}",
        f"20 messages from {DEAD}",
    ]


def test_properties_ride_behind_a_transmission_header_and_a_dead_letter_header(ends):
    a, b = ends
    Channel(a, b)
    colour = {"colour": "red"}
    with mqi.connect("A") as conn:
        conn.put("B", transmission("LATER", b"one"), Format="MQXMIT", Persistence=1, properties=colour)
    with mqi.connect("B") as conn:
        header = mqi.MQDLH(Reason=2053, DestQName="LATER", Encoding=546, CodedCharSetId=1208)
        await_dead_letters(b, 1)
        conn.put(DEAD, bytes(header) + b"two", Format="MQDEAD", Persistence=1, properties=colour)
    assert [letter.get("queue") for letter in await_dead_letters(b, 2)] == ["LATER", "LATER"]
    b.mqsc("DEFINE QLOCAL(LATER)")
    assert dlq(b, "retry").returncode == 0
    assert [properties_of_next(b, "LATER") for _ in range(2)] == [(b"one", colour), (b"two", colour)]
