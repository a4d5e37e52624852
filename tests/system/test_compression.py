"""COMPMSG, for Tenace's library and for message channels. tests/java has IBM's client."""

import json
import random

import pytest
from estate import Channel, await_messages
from relay import Relay

import mqi

TEXT = b"<payment><amount>100</amount></payment>" * 5000
NOISE = random.Random(1).randbytes(100_001)
BODIES = [b"", b"x", NOISE, TEXT[:40_000] + NOISE + TEXT]


def relayed_bytes(relay):
    """From the caller and to it, since the last time."""
    records, relay.records = relay.records, []
    return [sum(len(data) for _, way, data in records if way == up) for up in (True, False)]


def check_round_trips(conn, relay, compressed):
    queue = conn.open("Q")
    for body in BODIES:
        queue.put(body)
        assert queue.get(buffer=1 << 20).data == body
    relayed_bytes(relay)
    conn.put("Q", TEXT, Persistence=1)
    assert queue.get(buffer=1 << 20).data == TEXT
    assert [count < len(TEXT) // 10 for count in relayed_bytes(relay)] == [compressed] * 2


@pytest.mark.parametrize(
    ("allowed", "asked", "agreed"),
    [
        ("ANY", [mqi.MQCOMPRESS_LZ4FAST, mqi.MQCOMPRESS_ZLIBHIGH, mqi.MQCOMPRESS_ZLIBFAST], "ZLIBHIGH"),
        ("ZLIBFAST,NONE", [mqi.MQCOMPRESS_ZLIBHIGH, mqi.MQCOMPRESS_ZLIBFAST], "ZLIBFAST"),
        ("NONE", [mqi.MQCOMPRESS_ZLIBFAST], "NONE"),
        ("ZLIBFAST", [mqi.MQCOMPRESS_NONE], "NONE"),
        ("RLE", [mqi.MQCOMPRESS_RLE], "NONE"),
    ],
)
def test_a_client_gets_the_first_method_that_both_ends_have(qmgr, allowed, asked, agreed):
    qmgr.mqsc(f"DEFINE QLOCAL(Q)\nDEFINE CHANNEL(APP) CHLTYPE(SVRCONN) COMPMSG({allowed})")
    methods = dict(mqi.MQCD._fields_)["MsgCompList"](*asked, *[-1] * (16 - len(asked)))
    with (
        Relay(qmgr.listen()) as relay,
        mqi.connect("QM1", channel="APP", port=relay.port, MsgCompList=methods) as conn,
    ):
        assert qmgr.attribute("CHSTATUS(APP)", "COMPMSG") == f"{agreed},{agreed}"
        check_round_trips(conn, relay, agreed != "NONE")


def test_a_channel_table_asks_for_it(qmgr, tmp_path, monkeypatch):
    qmgr.mqsc("DEFINE QLOCAL(Q)\nDEFINE CHANNEL(APP) CHLTYPE(SVRCONN) COMPMSG(ANY)")
    with Relay(qmgr.listen()) as relay:
        client = {"queueManager": "QM1", "connection": [{"host": "127.0.0.1", "port": relay.port}]}
        row = {"name": "APP", "clientConnection": client, "compression": {"message": ["zlibfast"]}}
        (tmp_path / "table.json").write_text(json.dumps({"channel": [row]}))
        monkeypatch.setenv("MQCCDTURL", str(tmp_path / "table.json"))
        with mqi.connect("QM1") as conn:
            check_round_trips(conn, relay, True)


@pytest.mark.parametrize(("allowed", "agreed"), [("ANY", "ZLIBFAST"), ("NONE", "NONE")])
def test_a_message_channel_compresses_if_its_partner_agrees(home, allowed, agreed):
    a, b = home.create("A"), home.create("B")
    b.mqsc("DEFINE QLOCAL(IN)")
    with Relay(b.listen()) as relay, mqi.connect("A") as conn:
        channel = Channel(a, b, port=relay.port, sender="COMPMSG(ZLIBFAST)", receiver=f"COMPMSG({allowed})")
        for body in BODIES:
            conn.put("IN", body, qmgr="B", Persistence=1)
        assert [message.data for message in await_messages(b, "IN", len(BODIES))] == BODIES
        relayed_bytes(relay)
        conn.put("IN", TEXT, qmgr="B", Persistence=1)
        assert await_messages(b, "IN", 1)[0].data == TEXT
        assert (relayed_bytes(relay)[0] < len(TEXT) // 10) == (agreed != "NONE")
        assert b.attribute(f"CHSTATUS({channel.name})", "COMPMSG") == f"{agreed},{agreed}"
