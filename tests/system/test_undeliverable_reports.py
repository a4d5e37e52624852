"""A persistent report that can reach neither its queue nor a dead-letter queue is not lost."""

from contextlib import suppress

import pytest
from estate import await_messages
from test_real_disks import disk  # noqa: F401 (a fixture)

import mqi


@pytest.fixture
def blocked(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q) DEFPSIST(YES)\nDEFINE QLOCAL(REPLIES) MAXDEPTH(0)")
    return qmgr


def unblock_after_a_kill(qmgr):
    qmgr.restart(kill=True)
    qmgr.mqsc("ALTER QLOCAL(REPLIES) MAXDEPTH(10)")


@pytest.mark.parametrize("syncpoint", [False, True])
def test_a_message_is_never_got_without_its_delivery_report(blocked, syncpoint):
    with mqi.connect("QM1") as conn:
        conn.put("Q", "pay", Report=mqi.MQRO_COD, ReplyToQ="REPLIES")
        got = []
        with suppress(mqi.MQError):
            got.append(conn.get("Q", syncpoint=syncpoint))
    unblock_after_a_kill(blocked)
    with mqi.connect("QM1") as conn:
        assert [message.text for message in got + conn.drain("Q")] == ["pay"]
    assert await_messages(blocked, "REPLIES", 1)[0].md.Feedback == mqi.MQFB_COD


def test_a_message_never_arrives_without_its_arrival_report(blocked):
    sent = []
    with mqi.connect("QM1") as conn, suppress(mqi.MQError):
        sent.append(conn.put("Q", "pay", Report=mqi.MQRO_COA, ReplyToQ="REPLIES"))
    unblock_after_a_kill(blocked)
    assert blocked.depth("Q") == len(sent)
    await_messages(blocked, "REPLIES", len(sent))


@pytest.mark.parametrize("disk", [64], indirect=True)
def test_a_full_disk_drains_and_every_delivery_is_reported(home, disk):  # noqa: F811
    qmgr = home.create("QM1")
    qmgr.mqsc("DEFINE QLOCAL(Q) DEFPSIST(YES)\nDEFINE QLOCAL(REPLIES)")
    with mqi.connect("QM1") as conn, conn.open("Q") as queue:
        count = 0
        with mqi.fails(mqi.MQRC_Q_SPACE_NOT_AVAILABLE):
            while True:
                queue.put(b"x" * 200_000, Report=mqi.MQRO_COD, ReplyToQ="REPLIES")
                count += 1
        disk.fill()
        assert len(queue.drain(buffer=200_000)) == count
    (disk.folder / "filler").unlink()
    qmgr.restart(kill=True)
    await_messages(qmgr, "REPLIES", count)
