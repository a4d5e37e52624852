"""SIGKILLs at random moments under concurrent units of work. TENACE_SEED and TENACE_KILLS vary the run."""

import os
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from harness import wait_until

import mqi

KILLS = int(os.environ.get("TENACE_KILLS", 50))
SEED = int(os.environ.get("TENACE_SEED", 1))
PRODUCERS = 3
SIZES = [20, 20, 500, 5000, 30000]


def body(producer, number):
    return f"{producer} {number} ".encode() + random.Random(f"{producer} {number}").randbytes(
        SIZES[number % 5]
    )


def identify(message):
    producer, number = map(int, message.data.split(b" ", 2)[:2])
    assert message.data == body(producer, number), "a body changed"
    assert message.md.Persistence == 1
    return producer, number


@dataclass
class Ledger:
    """Units of work by what their owner was told. Each is a list of (producer, number)."""

    acknowledged: list = field(default_factory=list)
    doubtful: list = field(default_factory=list)

    def finish(self, unit, call):
        self.doubtful.append(unit)
        assert call() == 0
        self.acknowledged.append(self.doubtful.pop())


class Producer:
    def __init__(self, name):
        self.name, self.next, self.ledger = name, 0, Ledger()
        self.random = random.Random(f"{SEED} {name}")

    def take(self, count):
        self.next += count
        return [(self.name, number) for number in range(self.next - count, self.next)]

    def step(self, conn):
        unit = self.take(self.random.randint(1, 4))
        if len(unit) == 1:
            return self.ledger.finish(unit, lambda: conn.put("IN", body(*unit[0]), Persistence=1).reason)
        for entry in unit:
            conn.put("IN", body(*entry), Persistence=1, syncpoint=True)
        conn.put("ENQUIRIES", b"?", Persistence=0, syncpoint=True)
        if self.random.random() < 0.2:
            return conn.backout()
        return self.ledger.finish(unit, conn.commit)


def get_some(conn, queue, most):
    with conn.open(queue, mqi.MQOO_INPUT_SHARED) as handle:
        found = (handle.try_get(syncpoint=True, wait_ms=5) for _ in range(most))
        return [message for message in found if message]


class Mover:
    """A get and a put in one unit of work: each message must be on exactly one of the two queues."""

    def __init__(self):
        self.random = random.Random(SEED)

    def step(self, conn):
        for message in get_some(conn, "IN", 8):
            conn.put("OUT", message.data, Persistence=1, syncpoint=True)
        return conn.backout() if self.random.random() < 0.2 else conn.commit()


class Consumer:
    def __init__(self):
        self.ledger = Ledger()

    def step(self, conn):
        if unit := [identify(message) for message in get_some(conn, "OUT", 4)]:
            self.ledger.finish(unit, conn.commit)


def work_until_killed(worker):
    with mqi.fails(mqi.MQRC_CONNECTION_BROKEN, mqi.MQRC_Q_MGR_NOT_AVAILABLE), mqi.connect("QM1") as conn:
        while True:
            worker.step(conn)


def check_outcome(producers, consumer, left):
    seen = [entry for unit in consumer.ledger.acknowledged for entry in unit] + left
    present = set(seen)
    assert len(present) == len(seen), "a message was delivered twice"
    # A get whose commit was cut off may have happened. If it did not, it came first in a later unit.
    maybe_taken = {entry for unit in consumer.ledger.doubtful for entry in unit}
    existed = present | maybe_taken
    for producer in producers:
        numbers = [number for name, number in seen if name == producer.name]
        assert numbers == sorted(numbers), "order was not kept"
        acknowledged = {entry for unit in producer.ledger.acknowledged for entry in unit}
        assert acknowledged <= existed, "an acknowledged message was lost"
        for unit in producer.ledger.doubtful:
            assert len({entry in existed for entry in unit}) == 1, "a unit of work was split"
        committed = acknowledged.union(*producer.ledger.doubtful)
        assert {entry for entry in existed if entry[0] == producer.name} <= committed, "a backout showed"


def test_sigkills_lose_duplicate_and_reorder_nothing_that_was_acknowledged(qmgr):
    qmgr.mqsc("\n".join(f"DEFINE QLOCAL({name}) MAXDEPTH(9999999)" for name in ("IN", "OUT", "ENQUIRIES")))
    moments = random.Random(SEED)
    producers, consumer = [Producer(name) for name in range(PRODUCERS)], Consumer()
    workers = [*producers, Mover(), consumer]

    for run in range(KILLS):
        with mqi.connect("QM1") as conn:
            assert conn.depth("ENQUIRIES") == 0, "a non-persistent message outlived a crash"
        with ThreadPoolExecutor(len(workers)) as pool:
            taken = len(consumer.ledger.acknowledged)
            running = [pool.submit(work_until_killed, worker) for worker in workers]
            try:
                wait_until(
                    lambda taken=taken, running=running: (
                        len(consumer.ledger.acknowledged) > taken or any(work.done() for work in running)
                    )
                )
                time.sleep(moments.uniform(0, 0.06))
            finally:
                qmgr.kill()
        for work in running:
            work.result()
        if run % 5 == 0:  # A further kill, most often during recovery.
            process = qmgr.home.spawn("tenace", "serve", "QM1", stderr=subprocess.DEVNULL)
            time.sleep(moments.uniform(0, 0.03))
            process.kill()
            process.wait()
        qmgr.start()

    with mqi.connect("QM1") as conn:
        left = [identify(message) for message in conn.browse("OUT") + conn.browse("IN")]
    check_outcome(producers, consumer, left)
    assert len(consumer.ledger.acknowledged) >= KILLS
    assert any(producer.ledger.doubtful for producer in producers), "no kill met a commit"
