"""A peer that breaks the protocol or stalls loses its own connection, with a logged reason, and no other."""

import contextlib
import random
import resource
import socket
import struct

import pytest
import raw_client as raw
from harness import wait_until
from raw_client import RawClient, segment

import mqi


def serving(home, monkeypatch, **settings):
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    qmgr = home.create("QM1")
    qmgr.mqsc("DEFINE QLOCAL(Q)\nDEFINE CHANNEL(APP) CHLTYPE(SVRCONN)")
    return qmgr, qmgr.listen()


def wait_for_entry(qmgr, client, words):
    def logged():
        return any(f"({client.port})" in line and words in line for line in qmgr.log().splitlines())

    wait_until(logged, f"{words!r} in the log")


BAD_OPENINGS = {
    "do not start an MQ segment": b"GET / HTTP/1.1\r\n\r\n",
    "over the limit": b"TSH \x7f\xff\xff\xff",
    "shorter than its header": b"TSH \0\0\0\x08",
    "unknown byte order": b"TSH \0\0\0\x1c" + bytes(20),
    "in place of the initial data": segment(raw.PUT),
    "initial data is malformed": segment(raw.ID, b"ID  "),
}
BAD_CALLS = {
    "has no place here": segment(0x77),
    "type 0xe1 has no place": segment(raw.CONTROL, bytes(24)),
    "did not begin": segment(raw.PUT, bytes(16), raw.LAST),
    "before the last segment": segment(raw.PUT, bytes(16), raw.FIRST) * 2,
    "cut short": raw.call(raw.PUT, raw.put_body(b"12345678")[:-4])[0],
    "which was not started": segment(raw.COMMIT, bytes(16), conversation=9),
    "MQCONN came twice": raw.call(raw.CONNECT, bytes(120))[0],
}


def test_a_malformed_segment_ends_only_its_connection(home, monkeypatch):
    qmgr, port = serving(home, monkeypatch)
    with mqi.connect("QM1", channel="APP", port=port) as bystander:
        bystander.put("Q", b"kept", syncpoint=True)
        for words, data in (BAD_OPENINGS | BAD_CALLS).items():
            with RawClient(port) as client:
                if words in BAD_CALLS:
                    handle = client.negotiate("APP").connect().open("Q")
                    assert client.call(raw.PUT, raw.put_body(b"lost", mqi.MQPMO_SYNCPOINT), handle)[0] == 0
                client.send(data)
                assert client.types_until_closed() == [raw.STATUS], words
                wait_for_entry(qmgr, client, words)
        bystander.commit()
        assert [message.data for message in bystander.drain("Q")] == [b"kept"]
    assert qmgr.depth("Q") == 0


def test_a_call_before_mqconn_or_a_truncated_one_does_nothing(home, monkeypatch):
    qmgr, port = serving(home, monkeypatch)
    with RawClient(port) as client:
        client.negotiate("APP").send(*raw.call(raw.COMMIT))
        wait_for_entry(qmgr, client, "before MQCONN")
    with RawClient(port) as client:
        handle = client.negotiate("APP").connect().open("Q")
        client.send(raw.call(raw.PUT, raw.put_body(b"half a message"), handle)[0][:-5])
    wait_for_entry(qmgr, client, "in the middle of a segment")
    assert qmgr.depth("Q") == 0


def test_stalled_peers_are_dropped_and_idle_ones_stay(home, monkeypatch):
    qmgr, port = serving(home, monkeypatch, TENACE_STALL_SECONDS=2)
    with contextlib.ExitStack() as stack:
        idle = stack.enter_context(mqi.connect("QM1", channel="APP", port=port))
        idle.put("Q", bytes(1 << 20))
        silent = stack.enter_context(RawClient(port))
        halting, unfinished, deaf = (
            stack.enter_context(RawClient(port)).negotiate("APP").connect() for _ in range(3)
        )
        halting.send(segment(raw.COMMIT, bytes(16))[:20])
        unfinished.send(segment(raw.PUT, bytes(16), raw.FIRST))
        deaf.send(*raw.call(raw.GET, raw.get_body(1 << 20, mqi.MQGMO_BROWSE_FIRST), deaf.open("Q")) * 100)
        wait_for_entry(qmgr, silent, "without connecting")
        wait_for_entry(qmgr, halting, "in the middle of a segment")
        wait_for_entry(qmgr, unfinished, "in the middle of a segment")
        wait_for_entry(qmgr, deaf, "without taking its replies")
        assert idle.depth("Q") == 1


def test_partial_calls_hold_bounded_memory(home, monkeypatch):
    qmgr, port = serving(home, monkeypatch, TENACE_CONNECTION_MEMORY_MIB=1)
    with mqi.connect("QM1") as other, RawClient(port) as hog:
        handle = hog.negotiate("APP").connect().open("Q")
        *unfinished, last = raw.call(raw.PUT, raw.put_body(bytes(1_010_000)), handle)
        hog.send(*unfinished, segment(raw.HEARTBEAT, flags=raw.CONFIRM))
        assert hog.receive()[0] == raw.HEARTBEAT
        with mqi.fails(mqi.MQRC_STORAGE_NOT_AVAILABLE):
            other.put("Q", bytes(900_000))
        qmgr.wait_for_log("TENACE_CONNECTION_MEMORY_MIB")
        other.put("Q", b"small messages still pass")
        hog.send(last)
        assert hog.reply()[0] == 0
        other.put("Q", bytes(900_000))
        assert other.depth("Q") == 3


def test_damaged_calls_never_bring_the_server_down(home, monkeypatch):
    qmgr, port = serving(home, monkeypatch)
    chance = random.Random(1)
    for _ in range(200):
        with RawClient(port) as client:
            handle = client.negotiate("APP").connect().open("Q")
            body = chance.choice([raw.put_body(b"data"), raw.get_body(100), bytes(mqi.MQOD(Version=4))])
            damaged = bytearray(raw.call(chance.randrange(0x81, 0x90), body, handle)[0])
            for _ in range(chance.randrange(1, 6)):
                word = chance.choice([0, 1, 2, -1, 2**31 - 1, chance.randrange(1 << 24)])
                struct.pack_into("<i", damaged, 4 * chance.randrange(7, len(damaged) // 4), word)
            client.send(damaged)
            client.socket.shutdown(socket.SHUT_WR)
            client.types_until_closed()
    assert qmgr.attribute("QLOCAL(Q)", "IPPROCS") == "0"


def test_conversations_on_one_socket_are_separate_connections(home, monkeypatch):
    qmgr, port = serving(home, monkeypatch)
    with RawClient(port) as client:
        waiter = client.negotiate("APP", conversations=2).connect().open("Q")
        client.send(*raw.call(raw.GET, raw.get_body(100, mqi.MQGMO_WAIT), waiter, conversation=1))
        assert client.start_conversation(3) == raw.SOCKET_ACTION
        handle = client.connect().open("Q")
        assert qmgr.attribute("CHSTATUS(APP)", "CURSHCNV") == "2"
        client.end_conversation(1)
        assert client.call(raw.PUT, raw.put_body(b"nobody waits"), handle)[0] == 0
        assert qmgr.depth("Q") == 1
        assert client.start_conversation(5) == raw.SOCKET_ACTION
        assert client.start_conversation(7) == raw.STATUS
        wait_for_entry(qmgr, client, "one more than the 2 agreed")


def test_2000_connections_work_and_the_next_is_refused(home, monkeypatch):
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if hard_limit < 4096:
        pytest.skip("this test needs a hard limit of 4,096 open files")
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, hard_limit))  # The server must raise it by itself.
    qmgr, port = serving(home, monkeypatch, TENACE_MAX_CONNECTIONS=2000)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    routes = [{}, {"channel": "APP", "port": port}]
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(mqi.connect("QM1", **routes[i % 2])) for i in range(2000)]
        for connection in connections:
            connection.put("Q", b"one each")
        for route, reason in zip(
            routes, (mqi.MQRC_MAX_CONNS_LIMIT_REACHED, mqi.MQRC_CHANNEL_NOT_AVAILABLE), strict=True
        ):
            with mqi.fails(reason):
                mqi.connect("QM1", **route)
        qmgr.wait_for_log("the limit of 2000 connections")
        assert qmgr.depth("Q") == 2000
        connections[0].disconnect()
        mqi.connect("QM1").disconnect()


def test_running_out_of_descriptors_is_survived(home, monkeypatch):
    qmgr, port = serving(home, monkeypatch)
    with contextlib.ExitStack() as stack:
        first = stack.enter_context(mqi.connect("QM1"))
        resource.prlimit(qmgr.pid, resource.RLIMIT_NOFILE, (64, 64))
        with contextlib.ExitStack() as crowd, mqi.fails(mqi.MQRC_MAX_CONNS_LIMIT_REACHED):
            for _ in range(64):
                crowd.enter_context(mqi.connect("QM1", channel="APP", port=port, SharingConversations=1))
        qmgr.wait_for_log("ulimit -n")
        first.put("Q", b"still here")
        assert stack.enter_context(mqi.connect("QM1", channel="APP", port=port)).depth("Q") == 1
