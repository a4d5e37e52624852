"""Beyond the first few, a process's connections over a channel share sockets. A program must not notice."""

import ctypes
import json
import os
import re
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from callbacks import Callback, control
from certificates import Authority
from harness import PATIENCE, ROOT, wait_until
from mqi_fixtures import CHANNEL

import mqi

UNSHARED = 8
RECONNECT = mqi.MQCNO_HANDLE_SHARE_BLOCK | mqi.MQCNO_RECONNECT


@pytest.fixture
def site(own_client_site):
    return own_client_site


def conversations(site):
    """How many each socket carries."""
    status = site.qmgr.mqsc(f"DISPLAY CHSTATUS({CHANNEL}) CURSHCNV", check=False)
    return sorted(max(1, int(count)) for count in re.findall(r"CURSHCNV\((\d+)\)", status))


def sharing(site, count, **more):
    """That many connections on shared sockets."""
    return [site.connect(**more) for _ in range(UNSHARED + count)][UNSHARED:]


def alter_channel(site, attributes):
    site.qmgr.mqsc(f"ALTER CHANNEL({CHANNEL}) CHLTYPE(SVRCONN) {attributes}")


def echo_on_each(site, connections, sizes):
    names = [site.define(f"MAXMSGL({100 << 20})") for _ in connections]

    def echo(conn, name):
        queue = conn.open(name)
        for number, size in enumerate(sizes):
            data = f"{name} {number} ".encode().ljust(size, b".")
            queue.put(data, Persistence=number % 2)
            assert queue.get(syncpoint=number % 3 == 0, buffer=len(data)).data == data
            conn.commit()

    with ThreadPoolExecutor(len(connections)) as pool:
        list(pool.map(echo, connections, names))


def test_threads_that_connect_together_fill_sockets_and_free_them(site):
    with ThreadPoolExecutor(33) as pool:
        connections = list(pool.map(lambda _: site.connect(), range(33)))
    carried = conversations(site)
    assert (sum(carried), max(carried)) == (33, 10)
    echo_on_each(site, connections, [30] * 50)
    for conn in connections:
        conn.disconnect()
    wait_until(lambda: conversations(site) == [])
    assert "AMQ92" not in site.qmgr.log()


def test_a_seat_is_used_again(site):
    sharing(site, 9)
    for _ in range(30):
        with site.connect():
            assert conversations(site) == [1] * UNSHARED + [10]


@pytest.mark.parametrize(
    ("channel", "client", "expected"),
    [
        ("SHARECNV(0)", {}, [1] * 6),
        ("SHARECNV(1)", {}, [1] * 6),
        ("SHARECNV(4)", {}, [2, 4]),
        ("SHARECNV(10)", {"SharingConversations": 3}, [3, 3]),
        ("SHARECNV(10)", {"SharingConversations": 1}, [1] * 6),
        ("SHARECNV(10)", {"options": mqi.MQCNO_HANDLE_SHARE_BLOCK | mqi.MQCNO_NO_CONV_SHARING}, [1] * 6),
    ],
)
def test_either_end_limits_the_sharing(site, channel, client, expected):
    alter_channel(site, channel)
    echo_on_each(site, sharing(site, 6, **client), [30])
    assert conversations(site) == [1] * UNSHARED + expected


def test_a_channel_table_limits_the_sharing(site, tmp_path, monkeypatch):
    client = {"connection": [{"host": "127.0.0.1", "port": site.port}], "queueManager": "QM1"}
    row = {"name": CHANNEL, "clientConnection": client, "connectionManagement": {"sharingConversations": 2}}
    (tmp_path / "table.json").write_text(json.dumps({"channel": [row]}))
    monkeypatch.setenv("MQCCDTURL", str(tmp_path / "table.json"))
    site.as_client = False
    sharing(site, 4)
    assert conversations(site) == [1] * UNSHARED + [2, 2]


@pytest.mark.parametrize("kind", ["plain", "compressed", "TLS"])
def test_large_and_small_messages_cross_side_by_side(site, kind, tmp_path, monkeypatch):
    more = {}
    if kind == "compressed":
        alter_channel(site, "COMPMSG(ZLIBFAST)")
        more = {"MsgCompList": (mqi.MQCOMPRESS_ZLIBFAST, *[-1] * 15)}
    elif kind == "TLS":
        authority = Authority(tmp_path, "bank")
        site.qmgr.mqsc(f"ALTER QMGR SSLKEYR('{authority.issue('server')}')")
        alter_channel(site, "SSLCIPH(ANY_TLS13) SSLCAUTH(OPTIONAL)")
        monkeypatch.setenv("MQSSLKEYR", str(authority.certificate))
        more = {"SSLCipherSpec": "ANY_TLS13"}
    connections = sharing(site, 6, **more)
    echo_on_each(site, connections, [20, 9 << 20, 40_000, 20, 3 << 20, 1 << 20, 20])
    assert conversations(site)[-1] == 6


def test_waits_time_out_and_end_by_themselves(site):
    name = site.define()
    patient, hasty, listening, sender = sharing(site, 4)
    consumer = Callback(listening, listening.open(site.define()))
    control(listening, mqi.MQOP_START)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(patient.get, name, wait_ms=mqi.MQWI_UNLIMITED)
        assert hasty.open(site.define()).try_get(wait_ms=100) is None
        sender.put(consumer.queue.name, "heard")
        assert consumer.next().text == "heard"
        control(listening, mqi.MQOP_STOP)
        sender.put(name, "at last")
        assert waiting.result().text == "at last"


def test_a_connection_that_ends_takes_only_its_own_work(site):
    name = site.define()
    [other] = sharing(site, 1)
    other.put(name, "kept", syncpoint=True)
    with ThreadPoolExecutor(1) as pool:  # The connection ends with its thread.
        pool.submit(lambda: site.connect(options=0).put(name, "dropped", syncpoint=True)).result()
    wait_until(lambda: other.depth(name) == 1)
    other.commit()
    assert [message.text for message in other.drain(name)] == ["kept"]


def test_stop_conn_ends_one_connection_of_a_socket(site):
    name = site.define()
    other, stopped = sharing(site, 2, options=RECONNECT)
    other.put(name, "kept", syncpoint=True)
    stopped.put(name, "dropped", syncpoint=True)
    site.qmgr.mqsc(f"STOP CONN({bytes(stopped.cno.ConnectionId)[-8:].hex().upper()})")
    with mqi.fails(mqi.MQRC_CONNECTION_BROKEN):
        stopped.put(name, "late")
    other.commit()
    assert [message.text for message in other.drain(name)] == ["kept"]


def test_each_connection_of_a_socket_logs_in_by_itself(site):
    [first] = sharing(site, 1)
    name = site.define()
    site.home.run("tenace", "user", "add", "QM1", "clerk", "--password-stdin", input="a long password\n")
    site.qmgr.mqsc(
        "DEFINE AUTHINFO(A) AUTHTYPE(IDPWOS) CHCKCLNT(REQUIRED) ADOPTCTX(YES)\nALTER QMGR CONNAUTH(A)\n"
        "REFRESH SECURITY\nSET AUTHREC OBJTYPE(QMGR) PRINCIPAL('clerk') AUTHADD(CONNECT)"
    )
    for login in ({}, {"user": "clerk", "password": "wrong"}):
        with mqi.fails(mqi.MQRC_NOT_AUTHORIZED):
            site.connect(**login)
    clerk = site.connect(user="clerk", password="a long password")
    assert conversations(site)[-1] == 2
    with mqi.fails(mqi.MQRC_NOT_AUTHORIZED):
        clerk.put(name, "refused")
    first.put(name, "allowed")


def test_a_stopped_channel_admits_nobody_to_an_open_socket(site):
    sharing(site, 1)
    site.qmgr.mqsc(f"STOP CHANNEL({CHANNEL})")
    with mqi.fails(mqi.MQRC_CHANNEL_NOT_AVAILABLE):
        site.connect()


def test_across_a_kill_each_reconnects_and_hears_of_its_lost_work(site):
    name = site.define()
    connections = sharing(site, 12, options=RECONNECT)
    for number, conn in enumerate(connections):
        conn.put(name, str(number), Persistence=1)
        conn.put(name, "purged", Persistence=0)
        conn.put(name, "lost", Persistence=1, syncpoint=True)
    site.qmgr.restart(kill=True)
    with ThreadPoolExecutor(len(connections)) as pool:
        assert set(pool.map(mqi.Connection.commit, connections)) <= {mqi.MQRC_BACKED_OUT}
    assert [message.text for message in connections[0].drain(name)] == [str(number) for number in range(12)]


def test_a_socket_that_died_unnoticed_is_no_obstacle(site):
    sharing(site, 2)
    site.qmgr.restart(kill=True)
    echo_on_each(site, [site.connect()], [30])


def test_an_idle_socket_outlasts_heartbeats_and_a_frozen_one_does_not(site):
    alter_channel(site, "HBINT(1)")
    queues = [conn.open(site.define()) for conn in sharing(site, 3, HeartbeatInterval=1)]
    time.sleep(3)
    assert queues[0].try_get(wait_ms=3000) is None
    queues[1].put("still there")
    os.kill(site.qmgr.pid, signal.SIGSTOP)
    with ThreadPoolExecutor() as pool:
        waits = [pool.submit(queue.get, wait_ms=mqi.MQWI_UNLIMITED) for queue in queues]
        assert [wait.exception().reason for wait in waits] == [mqi.MQRC_CONNECTION_BROKEN] * 3
    os.kill(site.qmgr.pid, signal.SIGCONT)


def test_a_long_wait_outlasts_heartbeats_beside_a_busy_neighbour(site):
    alter_channel(site, "HBINT(1)")
    patient, busy = (conn.open(site.define()) for conn in sharing(site, 2, HeartbeatInterval=1))
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(patient.try_get, wait_ms=3500)
        while not waiting.done():
            busy.try_get(wait_ms=50)
        assert waiting.result() is None


def test_stop_conn_in_the_middle_of_a_long_message_spares_the_neighbours(site):
    name, bulk = site.define(), site.define()
    other, *stopped = sharing(site, 9)
    other.put(name, "kept", syncpoint=True)

    def echo(queue):
        with mqi.fails(mqi.MQRC_CONNECTION_BROKEN):
            while True:
                queue.put(bytes(3 << 20), Persistence=0)
                queue.try_get(buffer=3 << 20)

    with ThreadPoolExecutor(len(stopped)) as pool:
        echoes = [pool.submit(echo, conn.open(bulk)) for conn in stopped]
        for conn, each in zip(stopped, echoes, strict=True):
            site.qmgr.mqsc(f"STOP CONN({bytes(conn.cno.ConnectionId)[-8:].hex().upper()})")
            each.result()
    assert other.commit() == 0
    assert other.get(name).text == "kept"


def test_a_new_connection_meets_the_channel_as_it_now_is(site):
    name = site.define()
    [old] = sharing(site, 1)
    alter_channel(site, "MAXMSGL(5000)")
    with mqi.fails(mqi.MQRC_DATA_LENGTH_ERROR):
        site.connect().put(name, bytes(5001))
    alter_channel(site, "SSLCIPH(ANY_TLS13)")
    with mqi.fails(mqi.MQRC_SSL_INITIALIZATION_ERROR):
        site.connect()
    old.put(name, bytes(5001))


@pytest.mark.parametrize("work", ["waiting", "putting", "getting", "connecting", "returning", "forking"])
def test_a_thread_that_is_cancelled_or_a_child_harms_no_neighbour(site, work):
    site.qmgr.mqsc("DEFINE QLOCAL(OWN)\nDEFINE QLOCAL(OTHER)")
    program = site.home.compile(ROOT / "tests/system/programs/disturb_neighbour.c")
    with site.home.spawn(program, work, env={"MQSERVER": site.mqserver}, stdin=subprocess.PIPE) as process:
        assert process.wait(PATIENCE) == 0
        # The children of "forking" last until their input ends, and must not hold their parent's work open.
        wait_until(lambda: site.qmgr.depth("OTHER") == (0 if work == "forking" else 10))


def heap_bytes():
    class Figures(ctypes.Structure):
        _fields_ = [("counts", ctypes.c_size_t * 10)]

    mallinfo2 = ctypes.CDLL("libc.so.6").mallinfo2
    mallinfo2.restype = Figures
    counts = mallinfo2().counts
    return counts[4] + counts[7]  # Mapped by themselves, and in use in the arenas.


def test_a_forked_child_frees_no_buffer_that_a_thread_of_its_parent_could_be_changing(site):
    sharing(site, 30)
    before = heap_bytes()
    if (child := os.fork()) == 0:
        os._exit(int(before - heap_bytes() > 100_000))  # One socket's input buffer is more.
    assert os.waitpid(child, 0)[1] == 0


def test_a_forked_child_leaves_a_shared_socket_alone(site):
    name = site.define()
    conn, _ = sharing(site, 2)
    conn.put(name, "parent", syncpoint=True)
    if (child := os.fork()) == 0:
        try:
            sharing(site, 1)[0].put(name, "child")
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    conn.commit()
    assert sorted(message.text for message in conn.drain(name)) == ["child", "parent"]
