"""A message that a door or a command hands out stays on its queue until it has arrived."""

import contextlib
import os
import signal
import subprocess
import sys
import threading

import pytest
from harness import BIN, PATIENCE, wait_until
from relay import Relay

import mqi
from web import CSRF, basic

RECONNECT = mqi.MQCNO_RECONNECT | mqi.MQCNO_HANDLE_SHARE_BLOCK


def is_settled(qmgr, queue, depth):
    return qmgr.attribute(f"QSTATUS({queue})", "UNCOM") == "NO" and qmgr.depth(queue) == depth


def begin_rest_get(web):
    """Returns the socket, once the first of the response has been read."""
    headers = {**CSRF, "Authorization": basic("admin"), "Host": "localhost"}
    lines = [f"DELETE {web.path('Q')} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
    caller = web.socket()
    caller.sendall("\r\n".join([*lines, "", ""]).encode())
    assert caller.recv(1024).startswith(b"HTTP/1.1 200")
    return caller


@pytest.mark.parametrize("size", [1_000_000, 4_000_000])
def test_a_rest_caller_that_hangs_up_leaves_the_message(web, size):
    body = "x" * (size - 1) + "!"
    assert web.put("Q", body, persistence="persistent").status == 201
    begin_rest_get(web).close()
    wait_until(lambda: is_settled(web.qmgr, "Q", 1), "the message to come back", timeout=10)
    assert web.get("Q").text == body
    web.qmgr.restart(kill=True)
    assert web.qmgr.depth("Q") == 0


def test_a_kill_during_a_rest_get_leaves_the_message(web):
    web.put("Q", "x" * 4_000_000, persistence="persistent")
    with begin_rest_get(web):
        web.qmgr.restart(kill=True)
    assert web.qmgr.depth("Q") == 1


def test_a_rest_get_that_an_operator_ends_is_visibly_short(web):
    web.put("Q", "x" * 4_000_000, persistence="persistent")
    with begin_rest_get(web) as caller:
        number = web.qmgr.attribute("CONN(*) WHERE(APPLTAG EQ 'Tenace REST')", "CONN")
        web.qmgr.mqsc(f"STOP CONN({number})")
        assert len(caller.makefile("rb").read()) < 3_000_000
    assert is_settled(web.qmgr, "Q", 1)


READER = """
import sys, mqi
how = {"channel": "APP", "port": int(sys.argv[1])} if sys.argv[1:] else {}
try:
    print(len(mqi.connect("QM1", **how).get("Q", wait_ms=60000, buffer=40_000_000).data))
except mqi.MQError as error:
    print(error.reason)
"""


@pytest.fixture(params=["shared memory", "socket", "channel"])
def paused_reader(request, home):
    """A queue manager that soon sees a stall, and a program paused in a get outside syncpoint."""
    qmgr = home.create("QM1", start=False)
    qmgr.serve(env={"TENACE_STALL_SECONDS": "1"})
    longest = "MAXMSGL(40000000)"
    qmgr.mqsc(
        f"ALTER QMGR {longest}\nDEFINE QLOCAL(Q) {longest}\nDEFINE CHANNEL(APP) CHLTYPE(SVRCONN) {longest}"
    )
    env = {"PYTHONPATH": os.path.dirname(__file__)}
    if request.param == "socket":
        env["TENACE_SHARED_MEMORY"] = "off"
    port = [qmgr.listen()] if request.param == "channel" else []
    reader = home.spawn(sys.executable, "-c", READER, *port, env=env, stdout=subprocess.PIPE)
    wait_until(lambda: qmgr.attribute("QSTATUS(Q) TYPE(HANDLE)", "HSTATE") == "ACTIVE", "the get to wait")
    reader.send_signal(signal.SIGSTOP)
    return qmgr, reader


def test_a_program_that_stalls_in_a_long_get_leaves_the_message(paused_reader):
    qmgr, reader = paused_reader
    with mqi.connect("QM1") as conn:
        conn.put("Q", bytes(30_000_000), Persistence=1)
        qmgr.wait_for_log("AMQ9259")
        reader.send_signal(signal.SIGCONT)
        assert int(reader.stdout.read()) == mqi.MQRC_CONNECTION_BROKEN
        assert conn.get("Q", wait_ms=5000, buffer=40_000_000).length == 30_000_000
    assert qmgr.restart(kill=True).depth("Q") == 0


def test_a_paused_program_is_not_cut_off_over_the_end_of_a_message(paused_reader):
    qmgr, reader = paused_reader
    with mqi.connect("QM1") as conn:
        conn.put("Q", bytes(80_000), Persistence=1)
        with conn.open("Q") as queue:
            left = queue.try_get(wait_ms=2500)
    reader.send_signal(signal.SIGCONT)
    assert int(reader.stdout.read()) == (mqi.MQRC_CONNECTION_BROKEN if left else 80_000)


def test_amqsget_keeps_a_message_that_it_cannot_print(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q)")
    sample = qmgr.home.spawn("amqsget", "Q", "QM1", stdout=subprocess.PIPE)
    assert b"start" in sample.stdout.readline()
    wait_until(lambda: qmgr.attribute("QSTATUS(Q) TYPE(HANDLE)", "HSTATE") == "ACTIVE", "amqsget to wait")
    sample.stdout.close()
    with mqi.connect("QM1") as conn:
        conn.put("Q", "payment", Persistence=1, Format="MQSTR")
    sample.wait(PATIENCE)
    wait_until(lambda: is_settled(qmgr, "Q", 1), "the message to come back", timeout=10)


def test_the_trigger_monitor_keeps_a_persistent_message_that_has_nowhere_to_go(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(INIT)")
    with mqi.connect("QM1") as conn:
        conn.put("INIT", "a payment on the wrong queue", Persistence=1)
    assert (
        "stays on the queue"
        in qmgr.home.run(BIN / "runmqtrm", "-m", "QM1", "-q", "INIT", check=False, timeout=10).stderr
    )
    wait_until(lambda: is_settled(qmgr, "INIT", 1), "the message to come back")


def test_a_get_that_is_repeated_after_a_reconnection_loses_nothing(own_client_site):
    site = own_client_site
    name = site.define()
    got = []
    with Relay(site.port) as relay:
        site.qmgr.mqsc("DEFINE CHANNEL(RELAYED) CHLTYPE(SVRCONN)")
        conn = mqi.connect("QM1", channel="RELAYED", port=relay.port, options=RECONNECT)
        queue = conn.open(name)
        getter = threading.Thread(target=lambda: got.append(queue.try_get(wait_ms=5000)))
        getter.start()
        wait_until(lambda: site.qmgr.attribute(f"QSTATUS({name}) TYPE(HANDLE)", "HSTATE") == "ACTIVE")
        relay.flowing.clear()
        with mqi.connect("QM1") as local:
            local.put(name, "payment", Persistence=1)
        wait_until(lambda: site.qmgr.depth(name) == 0, "the get to take it")
        relay.cut()
        relay.flowing.set()
        getter.join()
        assert [(message.text, message.reason) for message in got if message] == [("payment", 0)]
        assert is_settled(site.qmgr, name, 0)
        conn.disconnect()


def test_a_commit_does_not_pass_over_an_asynchronous_put_that_the_channel_refused(own_client_site):
    site = own_client_site
    conn = site.connect()
    queue = conn.open(site.define())
    how = {
        "Persistence": 1,
        "syncpoint": True,
        "options": mqi.MQPMO_ASYNC_RESPONSE | mqi.MQPMO_FAIL_IF_QUIESCING,
    }
    queue.put("debit", **how)
    assert queue.depth() == 1
    site.qmgr.mqsc(f"STOP CHANNEL({site.qmgr.attribute('CHSTATUS(*)', 'CHANNEL')})")
    queue.put("credit", **how)
    assert conn.commit() == mqi.MQRC_BACKED_OUT
    assert site.qmgr.depth(queue.name) == 0
    with contextlib.suppress(mqi.MQError):
        conn.disconnect()
