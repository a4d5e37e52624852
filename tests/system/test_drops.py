"""Whatever drops messages on request says how many, from where, and who asked."""

import os
import pwd
import re

import pcf
import pytest
from access import Guarded
from harness import wait_until
from test_real_disks import disk  # noqa: F401 (a fixture)

import mqi

COUNT = 137
ME = pwd.getpwuid(os.geteuid()).pw_name


def fill(conn, put):
    for _ in range(COUNT):
        put(Persistence=1, syncpoint=True)
    conn.commit()


def assert_logged(qmgr, queue, user=ME, count=COUNT):
    def tells(line):
        return {queue, str(count), user} <= {word.rstrip(".") for word in re.findall(r"[\w./:]+", line)}

    assert any(tells(line.replace(": ", " ")) for line in qmgr.log().splitlines())


@pytest.mark.parametrize("command", ["CLEAR QLOCAL(PAY)", "DELETE QLOCAL(PAY) PURGE"])
def test_a_command_that_empties_a_queue_is_logged(qmgr, command):
    qmgr.mqsc("DEFINE QLOCAL(PAY)")
    with mqi.connect("QM1") as conn, conn.open("PAY") as queue:
        fill(conn, queue.put)
    qmgr.mqsc(command)
    assert_logged(qmgr, "PAY")


def test_the_log_names_the_sender_of_a_pcf_command(qmgr):
    site = Guarded(qmgr, boss=["mqm"])
    with site.connect("boss", channel=None) as conn:
        fill(conn, lambda **how: conn.put("Q", **how))
        pcf.Agent(conn)(mqi.MQCMD_CLEAR_Q, {mqi.MQCA_Q_NAME: "Q"})
    assert_logged(qmgr, "Q", "boss")


def test_a_close_that_purges_a_dynamic_queue_is_logged(qmgr):
    qmgr.mqsc("DEFINE QMODEL(MODEL) DEFTYPE(PERMDYN)")
    with mqi.connect("QM1") as conn:
        queue = conn.open("MODEL")
        fill(conn, queue.put)
        queue.close(mqi.MQCO_DELETE_PURGE)
    assert_logged(qmgr, queue.name)


@pytest.mark.parametrize("by_command", [True, False], ids=["DELETE SUB", "MQCO_REMOVE_SUB"])
def test_removing_a_subscription_logs_what_its_managed_queue_held(qmgr, by_command):
    with mqi.connect("QM1") as conn:
        subscription = conn.subscribe("pay", mqi.MQSO_CREATE | mqi.MQSO_DURABLE, name="S")
        name = qmgr.attribute("SUB(S)", "DEST")
        fill(conn, lambda **how: conn.publish("pay", **how))
        subscription.queue.close()
        subscription.close(0 if by_command else mqi.MQCO_REMOVE_SUB)
    if by_command:
        qmgr.mqsc("DELETE SUB(S)")
    wait_until(lambda: qmgr.attribute(f"QLOCAL('{name}')", "CURDEPTH") is None, "the managed queue to go")
    assert_logged(qmgr, name)


def test_clearing_a_retained_publication_is_logged(qmgr):
    with mqi.connect("QM1") as conn:
        conn.publish("rates/eur", options=mqi.MQPMO_RETAIN, Persistence=1)
    qmgr.mqsc("CLEAR TOPICSTR('rates/eur') CLTRTYPE(RETAINED)")
    assert_logged(qmgr, "rates/eur", count=1)


@pytest.mark.parametrize("disk", [64], indirect=True)
def test_a_stop_on_a_full_disk_says_that_it_could_not_keep_messages(home, disk):  # noqa: F811
    qmgr = home.create("QM1")
    qmgr.mqsc("DEFINE QLOCAL(QUOTES) NPMCLASS(HIGH)")
    with mqi.connect("QM1") as conn, conn.open("QUOTES") as queue:
        for _ in range(100):
            queue.put(b"x" * 10_000, Persistence=0)
    disk.fill()
    stop = home.run("endmqm", "-w", "QM1", check=False)
    (disk.folder / "filler").unlink()
    assert qmgr.start().depth("QUOTES") == 0
    said = stop.stdout + stop.stderr
    assert stop.returncode != 0
    assert "NPMCLASS(HIGH) messages could not be kept" in said
    assert re.search(r"disk is full|[Nn]o space", said), said
