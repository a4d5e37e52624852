"""Persistent messages cross two hops through SIGKILLs and cuts. scripts/soak-channels runs it long."""

import os
import random
import time

import pytest
from estate import Channel
from harness import wait_until
from relay import Relay

import mqi

MESSAGES = int(os.environ.get("TENACE_MESSAGES", 2400))
KILLS = int(os.environ.get("TENACE_KILLS", 6))
SEED = int(os.environ.get("TENACE_SEED", 1))
DEEP = "MAXDEPTH(9999999)"


def body(number):
    return f"{number} ".encode() + random.Random(number).randbytes(number * 37 % 1500)


def put_range(numbers):
    with mqi.connect("A") as conn, conn.open("IN", mqi.MQOO_OUTPUT, qmgr="C") as queue:
        for number in numbers:
            queue.put(body(number), Persistence=1, syncpoint=True)


def depth(qmgr, queue):
    with mqi.connect(qmgr.name) as conn:
        return conn.depth(queue)


@pytest.mark.timeout(240 + MESSAGES // 100)
def test_nothing_is_lost_doubled_or_reordered_and_no_operator_is_needed(home):
    a, b, c = qmgrs = [home.create(name) for name in "ABC"]
    a.mqsc("ALTER QMGR DEFXMITQ(B) MAXUMSGS(999999)")
    c.mqsc(f"DEFINE QLOCAL(IN) {DEEP}")
    moments = random.Random(SEED)
    strikes = [kill for _ in range(KILLS) for kill in (True, False)]
    under_way = 0
    with Relay(b.listen()) as first, Relay(c.listen()) as second:
        for source, target, relay in ((a, b, first), (b, c, second)):
            Channel(source, target, port=relay.port, xmitq=DEEP, sender="BATCHSZ(7)")
        for turn, kill in enumerate(strikes):
            start, end = (MESSAGES * at // len(strikes) for at in (turn, turn + 1))
            put_range(range(start, end))
            goal = start + moments.randrange((end - start) // 2)
            with mqi.connect("C") as conn, conn.open("IN", mqi.MQOO_INQUIRE) as queue:
                deadline = time.monotonic() + 60
                while (arrived := queue.depth()) <= goal:
                    assert time.monotonic() < deadline, "the channels did not come back"
            under_way += arrived < end
            if kill:
                moments.choice(qmgrs).restart(kill=True)
            else:
                moments.choice((first, second)).cut()
            first.records.clear()
            second.records.clear()
        wait_until(
            lambda: depth(c, "IN") >= MESSAGES and depth(a, "B") == depth(b, "C") == 0, "the last message"
        )
        for source, name in ((a, "A.TO.B"), (b, "B.TO.C")):
            source.mqsc(f"STOP CHANNEL({name})")
            assert source.attribute(f"CHSTATUS({name})", "INDOUBT") == "NO"

    with mqi.connect("C") as conn, conn.open("IN", mqi.MQOO_BROWSE) as queue:
        for number in range(MESSAGES):
            message = queue.get(options=mqi.MQGMO_BROWSE_NEXT)
            assert (message.data, message.md.Persistence) == (body(number), 1)
        assert queue.try_get(options=mqi.MQGMO_BROWSE_NEXT) is None
    print(f"{MESSAGES} messages, {KILLS} kills, {KILLS} cuts; {under_way} struck with messages under way")
