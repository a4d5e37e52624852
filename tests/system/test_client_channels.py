"""Listeners and SVRCONN channels."""

import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
import raw_client as raw
from harness import PATIENCE, free_port, wait_until
from raw_client import RawClient
from relay import Relay

import mqi


@pytest.fixture
def port(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q)\nDEFINE CHANNEL(APP) CHLTYPE(SVRCONN)")
    return qmgr.listen()


@pytest.fixture
def connect(port):
    return partial(mqi.connect, "QM1", channel="APP", port=port)


def alter(qmgr, attributes):
    qmgr.mqsc(f"ALTER CHANNEL(APP) CHLTYPE(SVRCONN) {attributes}")


def wait_for_getters(qmgr, count):
    wait_until(lambda: qmgr.mqsc("DISPLAY CHSTATUS(APP) SUBSTATE").count("SUBSTATE(MQGET)") == count)


def test_listeners_start_stop_and_come_back_as_control_says(qmgr, port, connect):
    manual = free_port()
    qmgr.mqsc(
        f"DEFINE LISTENER(MANUAL) TRPTYPE(TCP) IPADDR('localhost') PORT({manual})\nSTART LISTENER(MANUAL)"
    )
    assert qmgr.attribute("LSSTATUS(MANUAL)", "PORT") == str(manual)
    with connect() as survivor:
        qmgr.mqsc(f"STOP LISTENER(L{port})")
        with mqi.fails(mqi.MQRC_HOST_NOT_AVAILABLE):
            connect()
        assert survivor.depth("Q") == 0
    qmgr.restart()
    connect().disconnect()
    with mqi.fails(mqi.MQRC_HOST_NOT_AVAILABLE):
        connect(host="localhost", port=manual)


def test_a_port_in_use_fails_the_listener_but_not_the_queue_manager(qmgr, port):
    qmgr.stop()
    with socket.create_server(("127.0.0.1", port)):
        qmgr.start().wait_for_log("Address already in use")
        assert "Address already in use" in qmgr.mqsc(f"START LISTENER(L{port})", check=False)
    qmgr.mqsc(f"START LISTENER(L{port})")


IN_OWN_NETWORK = """
import harness, mqi, os
home = harness.Home(os.environ["TENACE_HOME"])
for command in ("link set lo up", "address add 192.0.2.1/32 dev lo"):
    home.run("ip", *command.split())
qmgr = home.create("QM1", "-p", "1414")
qmgr.mqsc("DEFINE CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('app')")
qmgr.mqsc("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT)")
for host in ("127.0.0.1", "::1") if os.path.exists("/proc/net/if_inet6") else ("127.0.0.1",):
    mqi.connect("QM1", channel="APP", host=host, port=1414).disconnect()
mqi.connect("QM1", channel="APP", host="192.0.2.1", port=1414).disconnect()
qmgr.mqsc("SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('192.0.2.*')")
with mqi.fails(mqi.MQRC_NOT_AUTHORIZED):
    mqi.connect("QM1", channel="APP", host="192.0.2.1", port=1414)
"""


def test_a_listener_serves_every_address_that_no_rule_blocks(home):
    if subprocess.run(["unshare", "-rn", "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("this test needs a network namespace of its own")
    home.run("unshare", "-rn", sys.executable, "-c", IN_OWN_NETWORK, cwd=Path(__file__).parent)
    log = (home.path / "qmgrs/QM1/errors/AMQERR01.LOG").read_text()
    assert "from 192.0.2.1" in log


def test_a_wrong_channel_or_name_gets_its_reason(qmgr, port, connect):
    qmgr.mqsc("DEFINE CHANNEL(IN) CHLTYPE(RCVR)\nDEFINE CHANNEL(GUARDED) CHLTYPE(SVRCONN) SCYEXIT('x(y)')")
    for channel, reason in {"NONE": 2540, "app": 2540, "IN": 2539, "GUARDED": 2035}.items():
        with mqi.fails(reason):
            connect(channel=channel)
        qmgr.wait_for_log(f"channel '{channel}'")
    with mqi.fails(mqi.MQRC_Q_MGR_NAME_ERROR):
        mqi.connect("OTHER", channel="APP", port=port)
    for name in ("", "*", "*GROUP"):
        mqi.connect(name, channel="APP", port=port).disconnect()


@pytest.mark.parametrize("limit", ["MAXINST", "MAXINSTC"])
def test_instances_are_limited(qmgr, connect, limit):
    alter(qmgr, f"{limit}(2)")
    with connect(), connect() as second:
        with mqi.fails(mqi.MQRC_CHANNEL_NOT_AVAILABLE):
            connect()
        qmgr.wait_for_log(f"{limit} of 2")
        second.disconnect()
        connect().disconnect()


def test_the_channels_maxmsgl_limits_puts_and_buffers(qmgr, port, connect):
    alter(qmgr, "MAXMSGL(1000)")
    with connect() as conn:
        conn.put("Q", bytes(1000))
        for too_long in (1001, 1_000_000):
            with mqi.fails(mqi.MQRC_DATA_LENGTH_ERROR):
                conn.put("Q", bytes(too_long))
        with mqi.fails(mqi.MQRC_DATA_LENGTH_ERROR):
            conn.get("Q", buffer=1001)
        assert conn.get("Q", buffer=1000).length == 1000
    qmgr.wait_for_log("MAXMSGL of 1000 bytes")


def test_a_message_of_100_mib_crosses_a_channel(qmgr, connect):
    size = 100 << 20
    alter(qmgr, f"MAXMSGL({size})\nALTER QMGR MAXMSGL({size})\nALTER QLOCAL(Q) MAXMSGL({size})")
    data = (bytes(range(251)) * (size // 251 + 1))[:size]
    with connect() as conn:
        conn.put("Q", data)
        same = conn.get("Q", buffer=size).data == data
    assert same


def test_status_shows_each_instance(qmgr, connect):
    alter(qmgr, "MCAUSER('app') HBINT(400)")
    qmgr.mqsc("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT)")
    with connect():
        shown = qmgr.mqsc("DISPLAY CHSTATUS(APP) ALL")
    for part in ("CHLTYPE(SVRCONN)", "STATUS(RUNNING)", "CONNAME(127.0.0.1)", "MCAUSER(app)", "HBINT(400)"):
        assert part in shown
    assert "AMQ8420I" in qmgr.mqsc("DISPLAY CHSTATUS(APP)", check=False)


def test_a_stopped_channel_stays_stopped_until_started(qmgr, connect):
    with connect() as conn:
        conn.put("Q", b"uncommitted", syncpoint=True)
        qmgr.mqsc("STOP CHANNEL(APP) MODE(FORCE)")
        with mqi.fails(mqi.MQRC_CONNECTION_BROKEN):
            conn.commit()
    assert qmgr.depth("Q") == 0
    qmgr.restart(kill=True)
    assert qmgr.attribute("CHSTATUS(APP)", "STATUS") == "STOPPED"
    with mqi.fails(mqi.MQRC_CHANNEL_NOT_AVAILABLE):
        connect()
    qmgr.mqsc("START CHANNEL(APP)")
    connect().disconnect()


def test_a_quiescing_channel_lets_work_finish(qmgr, connect):
    with ThreadPoolExecutor() as pool, connect() as conn:
        waiting = pool.submit(conn.get, "Q", wait_ms=PATIENCE * 1000, options=mqi.MQGMO_FAIL_IF_QUIESCING)
        wait_for_getters(qmgr, 1)
        qmgr.mqsc("STOP CHANNEL(APP)")
        with mqi.fails(mqi.MQRC_CONNECTION_QUIESCING):
            waiting.result()
        conn.put("Q", b"last words")
        assert qmgr.attribute("CHSTATUS(APP)", "STATUS") == "STOPPING"
    assert qmgr.attribute("CHSTATUS(APP)", "STATUS") == "STOPPED"


def test_an_immediate_stop_breaks_a_waiting_get(qmgr, connect):
    with ThreadPoolExecutor() as pool, connect() as conn:
        waiting = pool.submit(conn.get, "Q", wait_ms=PATIENCE * 1000)
        wait_for_getters(qmgr, 1)
        qmgr.stop()
        with mqi.fails(mqi.MQRC_CONNECTION_BROKEN):
            waiting.result()


def test_heartbeats_keep_a_wait_alive_and_find_a_dead_link(qmgr, port, connect):
    alter(qmgr, "HBINT(2)")
    with ThreadPoolExecutor() as pool, Relay(port) as relay:
        conn = connect(port=relay.port, HeartbeatInterval=1)
        conn.put("Q", b"uncommitted", syncpoint=True)
        waiting = pool.submit(conn.get, "Q", wait_ms=PATIENCE * 1000, CorrelId=b"never")
        wait_until(lambda: sum(data[9] == raw.HEARTBEAT for *_, data in relay.segments()) >= 4, "heartbeats")
        assert not waiting.done()
        relay.flowing.clear()
        with mqi.fails(mqi.MQRC_CONNECTION_BROKEN):
            waiting.result()
        qmgr.wait_for_log("did not answer a heartbeat")
    assert qmgr.depth("Q") == 0


def test_discint_ends_an_idle_client(qmgr, port):
    alter(qmgr, "DISCINT(1)")
    with RawClient(port) as client:
        assert client.negotiate("APP").connect().types_until_closed() == [raw.STATUS]
    qmgr.wait_for_log("its DISCINT")


@pytest.mark.skipif(not shutil.which("tshark"), reason="tshark is not installed")
def test_tshark_reads_the_queue_names_and_persistence_of_client_calls(qmgr, port, connect):
    qmgr.mqsc("DEFINE QLOCAL(PAYMENTS) DEFPSIST(YES)")
    with Relay(port) as relay, connect(port=relay.port) as conn:
        with conn.open("PAYMENTS") as queue:
            for persistence in (0, 1, 2):
                queue.put(b"pay", Persistence=persistence)
            conn.put("Q", bytes(70_000), Persistence=1, syncpoint=True)
            conn.commit()
            assert queue.depth() == len(queue.drain())
        conn.backout()
        conn.disconnect()
        fields = ("mq.tsh.type", "mq.id.channelname", "mq.od.objname", "mq.md.persistence", "_ws.malformed")
        rows = relay.dissect(*fields)

    def values(kind, field):
        return [row[field] for row in rows if row["mq.tsh.type"] == f"{kind:#04x}" and row[field]]

    assert all(row["mq.tsh.type"] and not row["_ws.malformed"] for row in rows)
    assert set(values(raw.ID, "mq.id.channelname")) == {"APP"}
    assert values(raw.OPEN, "mq.od.objname") == ["PAYMENTS"]
    assert values(raw.PUT, "mq.md.persistence") == ["0", "1", "2"]
    assert values(raw.GET + 0x10, "mq.md.persistence")[:3] == ["0", "1", "1"]
    assert (values(raw.PUT + 1, "mq.od.objname"), values(raw.PUT + 1, "mq.md.persistence")) == (["Q"], ["1"])
