"""How a client finds its queue manager, keeps it, and finds it again."""

import ctypes
import json
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from callbacks import Callback, control
from harness import free_port, wait_until
from mqi_fixtures import CHANNEL

import mqi

RECONNECT = mqi.MQCNO_HANDLE_SHARE_BLOCK | mqi.MQCNO_RECONNECT


def is_client(conn):
    """Only a client is refused MQBEGIN."""
    with conn:
        return mqi.raw("MQBEGIN", conn.handle, None)[1] == mqi.MQRC_ENVIRONMENT_ERROR


def test_the_environment_and_the_options_choose_the_kind_of_connection(local_site, monkeypatch):
    assert not is_client(mqi.connect("QM1"))
    with mqi.fails(mqi.MQRC_Q_MGR_NAME_ERROR):
        mqi.connect("QM1", options=mqi.MQCNO_CLIENT_BINDING)
    monkeypatch.setenv("MQSERVER", f"{CHANNEL}/tcp/127.0.0.1({free_port()}), localhost({local_site.port})")
    assert all(is_client(mqi.connect(name)) for name in ("QM1", "", "*", "*ANY"))
    assert not is_client(mqi.connect("QM1", options=mqi.MQCNO_LOCAL_BINDING))
    monkeypatch.setenv("MQ_CONNECT_TYPE", "LOCAL")
    assert not is_client(mqi.connect("QM1"))


def test_mqserver_does_not_hide_other_local_queue_managers(own_client_site, monkeypatch):
    own_client_site.home.create("QM2")
    monkeypatch.setenv("MQSERVER", own_client_site.mqserver)
    assert (is_client(mqi.connect("QM1")), is_client(mqi.connect("QM2"))) == (True, False)


def test_why_a_connection_fails(client_site, monkeypatch):
    with mqi.fails(mqi.MQRC_HOST_NOT_AVAILABLE):
        client_site.connect(port=free_port())
    with mqi.fails(mqi.MQRC_UNKNOWN_CHANNEL_NAME):
        client_site.connect(channel="MISSING")
    with mqi.fails(mqi.MQRC_Q_MGR_NAME_ERROR):
        mqi.connect("OTHER", channel=CHANNEL, port=client_site.port)
    with mqi.fails(mqi.MQRC_CLIENT_EXIT_LOAD_ERROR):
        client_site.connect(SecurityExit="guard(main)")
    for text in ("nonsense", "A/LU62/127.0.0.1", "/TCP/127.0.0.1", "A/TCP/"):
        monkeypatch.setenv("MQSERVER", text)
        with mqi.fails(mqi.MQRC_Q_MGR_NAME_ERROR):
            mqi.connect("QM1")


@pytest.mark.parametrize(("answer", "reason"), [(None, 2059), (b"", 2009), (b"HTTP/1.1 400 Bad\r\n", 2009)])
def test_a_peer_that_is_no_queue_manager(monkeypatch, answer, reason):
    monkeypatch.setenv("MQTCPTIMEOUT", "1" if answer is None else "60")
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as pool:
        attempt = pool.submit(mqi.connect, "QM1", channel="ANY", port=server.getsockname()[1])
        with server.accept()[0] as peer:
            if answer is not None:
                peer.sendall(answer)
                peer.shutdown(socket.SHUT_WR)
            assert attempt.exception().reason == reason


def test_heartbeats_carry_a_long_wait_and_expose_a_frozen_queue_manager(own_client_site):
    site = own_client_site
    site.qmgr.mqsc(f"ALTER CHANNEL({CHANNEL}) CHLTYPE(SVRCONN) HBINT(2)")
    queue = site.connect(HeartbeatInterval=1).open(site.define())
    assert queue.try_get(wait_ms=4500) is None
    os.kill(site.qmgr.pid, signal.SIGSTOP)
    with mqi.fails(mqi.MQRC_CONNECTION_BROKEN):
        queue.get(wait_ms=mqi.MQWI_UNLIMITED)


def table_row(group, port, name=CHANNEL, **more):
    client = {"connection": [{"host": "127.0.0.1", "port": port}], "queueManager": group}
    return {
        "name": name,
        "type": "clientConnection",
        "clientConnection": client,
        **more,
    }


@pytest.mark.parametrize(
    "exits", [{"security": {"name": "guard(Check)"}}, {"send": [{"name": "seal(Seal)"}]}]
)
def test_an_exit_in_a_channel_table_is_not_skipped(local_site, tmp_path, monkeypatch, exits):
    rows = [
        table_row("GUARDED", local_site.port, exits=exits),
        table_row("QM1", local_site.port, exits={"send": [{"name": ""}]}),
    ]
    (tmp_path / "table.json").write_text(json.dumps({"channel": rows}))
    monkeypatch.setenv("MQCCDTURL", str(tmp_path / "table.json"))
    with mqi.fails(mqi.MQRC_CLIENT_EXIT_LOAD_ERROR):
        mqi.connect("*GUARDED")
    assert is_client(mqi.connect("QM1"))


def test_a_channel_table_with_groups(local_site, tmp_path, monkeypatch):
    port, path = local_site.port, tmp_path / "my table.json"
    rows = [
        table_row("QM1", port, general={"maximumMessageLength": 5000}),
        table_row("BANKS", free_port(), "A.DOWN"),
        table_row("BANKS", port, connectionManagement={"clientWeight": 5}),
    ]
    path.write_text(json.dumps({"channel": rows}))
    monkeypatch.setenv("MQCCDTURL", path.as_uri())
    assert is_client(mqi.connect("*BANKS"))
    with mqi.connect("QM1") as conn, mqi.fails(mqi.MQRC_DATA_LENGTH_ERROR):
        conn.put(local_site.define(), bytes(5001))
    for name in ("BANKS", "*NOBODY"):
        with mqi.fails(mqi.MQRC_Q_MGR_NAME_ERROR):
            mqi.connect(name)

    monkeypatch.delenv("MQCCDTURL")
    url = ctypes.create_string_buffer(bytes(path))
    cno = mqi.MQCNO(Version=6, CCDTUrlPtr=ctypes.addressof(url), CCDTUrlLength=len(url.value))
    assert is_client(mqi.connect("*BANKS", cno=cno))
    monkeypatch.setenv("MQCHLLIB", str(tmp_path))
    monkeypatch.setenv("MQCHLTAB", path.name)
    assert is_client(mqi.connect("*BANKS"))
    path.write_text('{"channel": [')
    with mqi.fails(mqi.MQRC_CCDT_URL_ERROR):
        mqi.connect("*BANKS")


def test_reconnection_reopens_handles_and_reports_lost_work(own_client_site):
    site = own_client_site
    conn = site.connect(options=RECONNECT)
    queue, temporary = conn.open(site.define("DEFPSIST(YES)")), conn.open("SYSTEM.DEFAULT.MODEL.QUEUE")
    passing = conn.subscribe("news")
    lasting = conn.subscribe("news", mqi.MQSO_CREATE | mqi.MQSO_DURABLE, name="lasting")
    topic, events = conn.open_topic("news"), Callback(conn)
    topic.put("before", Persistence=1)
    queue.put("safe")
    queue.get(syncpoint=True)
    queue.put("lost", syncpoint=True)
    site.qmgr.restart(kill=True)

    with mqi.fails(mqi.MQRC_BACKED_OUT):
        queue.put("the rest of the lost work", syncpoint=True)
    assert [events.next().reason for _ in range(2)] == [mqi.MQRC_RECONNECTING, mqi.MQRC_RECONNECTED]
    assert conn.commit() == mqi.MQRC_BACKED_OUT
    queue.put("new", syncpoint=True)
    assert conn.commit() == 0
    assert [message.text for message in queue.drain()] == ["safe", "new"]
    conn.put(temporary.name, "reply")
    assert temporary.get().text == "reply"
    topic.put("after")
    assert [[m.text for m in s.queue.drain()] for s in (passing, lasting)] == [["after"], ["before", "after"]]

    queue.put("lost too", syncpoint=True)
    site.qmgr.restart(kill=True)
    assert conn.commit() == mqi.MQRC_BACKED_OUT
    assert queue.depth() == 0


def test_a_waiting_get_and_a_consumer_carry_on_after_a_restart(own_client_site):
    site = own_client_site
    getter, consuming = site.connect(options=RECONNECT).open(site.define()), site.connect(options=RECONNECT)
    consumer = Callback(consuming, consuming.open(site.define()))
    control(consuming, mqi.MQOP_START)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(getter.get, wait_ms=60000)
        site.home.run("endmqm", "-i", "-r", "QM1")
        site.qmgr.start()
        sender = site.connect()
        for name in (getter.name, consumer.queue.name):
            sender.put(name, "a")
        assert (waiting.result().text, consumer.next().text) == ("a", "a")
    site.qmgr.restart()
    with mqi.fails(mqi.MQRC_CONNECTION_BROKEN):
        getter.get()


def test_a_persistent_put_in_flight_is_never_sent_twice(own_client_site):
    site = own_client_site
    queue, pid = site.connect(options=RECONNECT).open(site.define()), site.qmgr.pid
    os.kill(pid, signal.SIGSTOP)
    with ThreadPoolExecutor() as pool:
        putting = pool.submit(queue.put, "in doubt", Persistence=1)
        wait_until(lambda: has_unread_bytes(site.port), "the put to be sent")
        site.qmgr.restart(kill=True)
        assert putting.exception().reason == mqi.MQRC_CALL_INTERRUPTED
    assert queue.depth() == 0


def has_unread_bytes(port):
    with open("/proc/net/tcp") as table:
        rows = [line.split() for line in table]
    return any(row[1].endswith(f":{port:04X}") and not row[4].endswith(":00000000") for row in rows)


def test_reconnection_gives_up_in_time(own_client_site, monkeypatch):
    monkeypatch.setenv("TENACE_RECONNECT_TIMEOUT", "0")
    conn = own_client_site.connect(options=RECONNECT)
    own_client_site.qmgr.kill()
    with mqi.fails(mqi.MQRC_RECONNECT_FAILED):
        conn.backout()
    status = mqi.MQSTS()
    mqi.call("MQSTAT", conn.handle, mqi.MQSTAT_TYPE_RECONNECTION_ERROR, status)
    assert status.Reason == mqi.MQRC_RECONNECT_TIMED_OUT
