"""Transaction managers move transfers between queues and PostgreSQL's tables, and all three are killed.

scripts/soak-transfers runs it long. The program is in tests/java/transfers.
"""

import os
import queue
import random
import subprocess
import threading
import time
from collections import Counter
from contextlib import closing
from itertools import product

import pytest
from harness import PATIENCE
from test_java import QUICK_JVM, class_path

import mqi

TRANSFERS = int(os.environ.get("TENACE_TRANSFERS", 120))
SWEEPS = int(os.environ.get("TENACE_SWEEPS", 0))
SEED = int(os.environ.get("TENACE_SEED", 1))
VICTIMS = ("queue manager", "program", "database")
STEPS = (
    "before-queue-end",
    *map("-".join, product(("before", "after"), ("queue", "table"), ("prepare", "commit"))),
)
PAIRS = list(product(("Atomikos", "Narayana"), ("group", "lone")))
IN_DOUBT = ("after-queue-prepare", "before-queue-commit")


def plan_kills(chance):
    """A sweep kills each victim at each step. With none, each dies once, while a branch is in doubt."""
    kills = list(product(VICTIMS, STEPS)) * SWEEPS or [
        (victim, chance.choice(IN_DOUBT)) for victim in VICTIMS
    ]
    chance.shuffle(kills)
    return kills


class Lone:
    """A queue manager that is no group, with a group's methods."""

    def __init__(self, qmgr):
        self.qmgr, self.port = qmgr, qmgr.listen()
        qmgr.mqsc("DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)")

    def active(self):
        return self.qmgr

    settled = active


class Program:
    def __init__(self, home, *arguments):
        self.home, self.arguments = home, arguments
        self.errors = home.path / "program.log"
        self.lines = queue.Queue()
        self.seen = Counter()

    def start(self):
        with open(self.errors, "a") as errors:
            self.java = self.home.spawn(
                *("java", *QUICK_JVM, *class_path("transfers"), "Transfers", *self.arguments),
                **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors},
                cwd=self.home.path,
                text=True,
            )
        threading.Thread(target=self._read, args=[self.java.stdout], daemon=True).start()

    def _read(self, output):
        for line in map(str.strip, output):
            if line.startswith("saw "):
                self.seen[line.removeprefix("saw ")] += 1
            elif line in ("armed", "held"):
                self.lines.put(line)

    def tell(self, order):
        print(order, file=self.java.stdin, flush=True)

    def expect(self, line):
        assert self.lines.get(timeout=3 * PATIENCE) == line

    def kill(self):
        self.java.kill()
        self.java.wait()

    def close(self):
        self.kill()
        print(
            f"--- The program\n{self.seen}\n{self.errors.read_text()[-5000:]}"
        )  # Shown only if the test failed.


def feed(servers, database, numbers):
    """Even transfers start on a queue, and odd ones in a table."""
    rows = ", ".join(f"({number})" for number in numbers if number % 2)
    database.numbers(f"INSERT INTO orders VALUES {rows}")
    with mqi.connect("QM1", channel="APP", port=servers.port) as conn, conn.open("INCOMING") as incoming:
        for number in numbers:
            if number % 2 == 0:
                incoming.put(str(number), Format=mqi.MQFMT_STRING, Persistence=1, syncpoint=True)
        conn.commit()


def unfinished(servers, database):
    """Orders, prepared transactions, incoming messages, and the uncommitted work of both queues."""
    active = servers.active()
    return (
        *database.numbers("SELECT count(*) FROM orders UNION ALL SELECT count(*) FROM pg_prepared_xacts"),
        active.depth("INCOMING"),
        *(active.attribute(f"QSTATUS({name})", "UNCOM") != "NO" for name in ("INCOMING", "OUTGOING")),
    )


def await_recovery(servers, database):
    """Patient for as long as transfers move. The counts are not taken at one instant, so it needs two."""
    fewest, deadline, quiet_looks = TRANSFERS + 1, 0, 0
    while quiet_looks < 2:
        time.sleep(0.5)
        orders, _, incoming, *_ = state = unfinished(servers, database)
        quiet_looks = 0 if any(state) else quiet_looks + 1
        if orders + incoming < fewest:
            fewest, deadline = orders + incoming, time.monotonic() + PATIENCE
        assert time.monotonic() < deadline, f"recovery is stuck at {state}"


@pytest.fixture
def servers(request):
    return (
        request.getfixturevalue("group")
        if request.param == "group"
        else Lone(request.getfixturevalue("qmgr"))
    )


@pytest.mark.timeout(300 + 1200 * SWEEPS)
@pytest.mark.parametrize(("manager", "servers"), PAIRS if SWEEPS else PAIRS[1:3], indirect=["servers"])
def test_every_transfer_ends_in_exactly_one_place(home, servers, database, manager, request):
    chance = random.Random(f"{SEED} {request.node.name}")
    kills = plan_kills(chance)
    database.numbers("CREATE TABLE orders (id int PRIMARY KEY); CREATE TABLE booked (id int)")
    for name in ("INCOMING", "OUTGOING"):
        servers.active().mqsc(f"DEFINE QLOCAL({name}) MAXDEPTH({2 * TRANSFERS})")
    with closing(Program(home, manager, servers.port, f"jdbc:{database.url}")) as program:
        program.start()
        for at, (victim, step) in enumerate(kills):
            batch = range(TRANSFERS * at // len(kills), TRANSFERS * (at + 1) // len(kills))
            target = {"queue manager": servers.settled(), "program": program, "database": database}[victim]
            program.tell(f"{step} {chance.randint(len(batch) * 3 // 4, len(batch) * 9 // 10)}")
            program.expect("armed")
            feed(servers, database, batch)
            program.expect("held")
            target.kill()  # The other threads are wherever they happen to be.
            if target is not program:
                program.tell("go")
            if victim == "queue manager" and not isinstance(servers, Lone):
                servers.active()  # Another instance takes over before this one is back.
            target.start()
        await_recovery(servers, database)

    assert database.numbers("SELECT id FROM booked ORDER BY id") == list(range(0, TRANSFERS, 2))
    with mqi.connect("QM1", channel="APP", port=servers.port) as conn:
        sent = [int(message.text) for message in conn.browse("OUTGOING", mqi.MQGMO_NO_PROPERTIES)]
        assert sorted(sent) == list(range(1, TRANSFERS, 2))
        assert conn.depth("INCOMING") == 0
    assert program.seen["queue commit by recovery"] + program.seen["queue rollback by recovery"] > 0
    assert not list(home.path.glob("FFDC/*")), "the client recorded an internal failure"
    print(f"{request.node.name}: {TRANSFERS} transfers, {len(kills)} kills, {dict(program.seen)}")
