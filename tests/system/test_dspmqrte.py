"""dspmqrte, and the activities that channels record."""

import re

import pytest
from estate import Channel, await_messages
from harness import wait_until
from outside_readers import read_pcf

import mqi
from mqi import mq


@pytest.fixture
def chain(home):
    """A to C by way of B, and back. The alias PAY says DEFPSIST(NO), and all behind it say YES."""
    a, b, c = (home.create(name, "-u", "SYSTEM.DEAD.LETTER.QUEUE") for name in "ABC")
    a.channels = [Channel(*ends, xmitq="DEFPSIST(YES)") for ends in ((a, b), (b, c), (c, b), (b, a))]
    a.mqsc("DEFINE QALIAS(PAY) TARGET(FAR)\nDEFINE QREMOTE(FAR) RNAME(IN) RQMNAME(C) XMITQ(B) DEFPSIST(YES)")
    c.mqsc("DEFINE QLOCAL(IN) DEFPSIST(YES)\nDEFINE QREMOTE(A) RQMNAME(A) XMITQ(B)")
    return a, b, c


def trace(qmgr, *flags):
    done = qmgr.home.run("dspmqrte", "-m", qmgr.name, *flags, check=False)
    return done.returncode, re.findall(r"Queue '(.*)' on queue manager '(.*)'\. (.*)\.", done.stdout)


def hops(persistence):
    return [
        ("B", "A", f"{persistence}; sent on channel A.TO.B"),
        ("C", "B", f"{persistence}; sent on channel B.TO.C"),
        ("IN", "C", persistence),
    ]


def test_it_shows_the_persistence_on_each_hop_and_leaves_nothing_behind(chain):
    a, b, c = chain
    assert trace(a, "-q", "PAY", "-l", "q") == (0, hops("Not persistent"))
    assert trace(a, "-q", "FAR", "-l", "q") == (0, hops("Persistent"))
    assert trace(a, "-q", "PAY", "-l", "yes", "-ar", "-ro", "discard") == (0, hops("Persistent"))
    assert trace(c, "-q", "IN", "-l", "q") == (0, [("IN", "C", "Persistent")])
    outline = a.home.run("dspmqrte", "-m", "A", "-q", "PAY", "-v", "outline").stdout
    assert (
        " ".join(re.findall(r"MQOPER_(\w+)", outline)) == "PUT GET SEND RECEIVE PUT GET SEND RECEIVE DISCARD"
    )
    assert [c.depth("IN"), *(each.depth("SYSTEM.DEAD.LETTER.QUEUE") for each in chain)] == [0, 0, 0, 0]
    assert "DSPMQRTE" not in a.mqsc("DISPLAY QLOCAL(AMQ.*)", check=False)


def test_it_says_where_a_route_ends_short(chain):
    a, b, c = chain
    code, found = trace(a, "-q", "MISSING", "-qm", "B")
    assert code == 10 and found[-1][:2] == ("MISSING", "B") and "discarded because of 2085" in found[-1][2]
    code, found = trace(a, "-q", "PAY", "-s", "3")
    assert code == 10 and found[-1][1] == "B" and "limit of activities" in found[-1][2]
    b.mqsc("ALTER QMGR ACTIVREC(DISABLED)")
    assert trace(a, "-q", "PAY") == (0, hops("Not persistent")[::2])
    a.channels[0].stop()
    assert trace(a, "-q", "PAY", "-w", "1") == (10, [("B", "A", "Not persistent")])
    assert trace(a, "-q", "NONE") == (20, [])


def test_a_target_that_would_refuse_the_message_is_not_said_to_take_it(chain):
    a, _, c = chain
    for attribute, reason in (("PUT(DISABLED)", 2051), ("MAXDEPTH(0)", 2053), ("REQPSIST(PERSISTENT)", 2047)):
        c.mqsc(f"DEFINE QLOCAL(IN) {attribute} REPLACE")
        code, found = trace(a, "-q", "PAY")
        assert code == 10 and f"because of {reason}" in found[-1][2]
        local = c.home.run("dspmqrte", "-m", "C", "-q", "IN", check=False)
        assert local.returncode == 20 and local.stderr.count(str(reason)) == 1
    assert trace(a, "-q", "PAY", "-l", "yes") == (0, hops("Persistent"))
    c.mqsc("DEFINE TOPIC(T) TOPICSTR('t')\nDEFINE QALIAS(NEWS) TARGTYPE(TOPIC) TARGET(T)")
    assert trace(c, "-q", "NEWS") == (0, [("NEWS", "C", "Not persistent")])


def test_a_delivered_message_keeps_its_route_over_a_kill(chain):
    a, b, c = chain
    a.channels[1].stop()
    put = a.home.run(
        "dspmqrte", "-m", "A", "-q", "FAR", "-l", "q", "-n", "-ac", "-d", "yes", "-ro", "none", "-xs", "0"
    )
    (identifier,) = re.findall(r"0x\w{48}", put.stdout)
    wait_until(lambda: b.depth("C") == 1 and b.attribute("QSTATUS(C)", "UNCOM") == "NO")
    b.restart(kill=True)
    a.channels[1].start()
    wait_until(lambda: c.depth("IN") == 1 and c.attribute("QSTATUS(IN)", "UNCOM") == "NO")
    assert trace(c, "-q", "IN", "-i", identifier, "-b") == (0, hops("Persistent"))
    assert trace(c, "-q", "IN", "-i", "ff") == (10, [])
    (message,) = read_pcf(c, "IN")
    assert (message.Type, message.Persistence, len(message.data[mq.MQGACF_ACTIVITY])) == (
        mq.MQCFT_TRACE_ROUTE,
        1,
        5,
    )


def test_any_message_can_ask_for_activity_reports_which_need_its_senders_rights(home):
    a, b = home.create("A"), home.create("B")
    Channel(a, b, port=b.listen(secure=True)), Channel(b, a)
    a.mqsc("DEFINE QLOCAL(REPORTS)")
    b.mqsc("DEFINE QLOCAL(IN)")
    with mqi.connect("A") as conn:
        sent = conn.put("IN", "pay", qmgr="B", Persistence=1, Report=mq.MQRO_ACTIVITY, ReplyToQ="REPORTS")
        reports = await_messages(a, "REPORTS", 2)
        conn.put(
            "IN",
            "pay",
            qmgr="B",
            Report=mq.MQRO_ACTIVITY,
            ReplyToQ="SYSTEM.ADMIN.COMMAND.QUEUE",
            ReplyToQMgr="B",
        )
    assert {(each.md.Feedback, each.md.Persistence, each.data[:4]) for each in reports} == {
        (mq.MQFB_ACTIVITY, 1, b"EPH ")
    }
    assert all(bytes(each.md.CorrelId) == bytes(sent.md.MsgId) for each in reports)
    assert [message.data for message in await_messages(b, "IN", 2)] == [b"pay", b"pay"]
    b.wait_for_log("an activity report for queue 'SYSTEM.ADMIN.COMMAND.QUEUE' was dropped with 2035")
