"""What a cluster's size and a hop cost. scripts/bench clusters runs it."""

import re
import statistics
import time
from pathlib import Path

import pytest
from clustering import Cluster, rows, waiting
from harness import wait_until

import mqi

BODY, PUTS, QUEUES_EACH = b"x" * 2048, 20_000, 100
DEEP = "MAXDEPTH(999999)"


def processor_us(qmgr):
    return (
        sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{qmgr.pid}/task").glob("*/schedstat"))
        / 1000
    )


def own_memory_mib(qmgr):
    return int(re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{qmgr.pid}/status").read_text())[1]) / 1024


def records(qmgr):
    return len(rows(qmgr, "DISPLAY CLUSQMGR(*)")) + len(rows(qmgr, "DISPLAY QCLUSTER(*)"))


def cost_of_a_put(qmgr, name):
    """Its own, without its channel's: the unit of work is backed out. The median of five rounds."""
    rounds = []
    with mqi.connect(qmgr.name) as conn, conn.open(name, mqi.MQOO_OUTPUT | mqi.MQOO_BIND_NOT_FIXED) as queue:
        for _ in range(5):
            before = processor_us(qmgr)
            for _ in range(5000):
                queue.put(BODY, syncpoint=True, Persistence=0)
            rounds.append((processor_us(qmgr) - before) / 5000)
            conn.backout()
    return statistics.median(rounds)


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("size", [10, 100])
def test_a_member_pays_for_the_names_that_it_uses(home, monkeypatch, size):
    monkeypatch.setenv("TENACE_SPIN", "off")  # Spinning would count as work.
    cluster = Cluster(home)
    repository = cluster.add("FR")
    for number in range(size - 2):
        names = [f"OWN.{number}.{each}" for each in range(QUEUES_EACH)] + ["ALL"] + ["THREE"] * (number < 3)
        cluster.add(
            f"M{number}", script="".join(f"DEFINE QLOCAL({name}) CLUSTER(C) {DEEP}\n" for name in names)
        )
    sender = cluster.add("S", script=f"DEFINE QLOCAL(LOCAL) {DEEP}")
    wait_until(lambda: records(repository) == size + (size - 2) * (QUEUES_EACH + 1) + 3)
    with mqi.connect("S") as conn:
        conn.put("THREE")
    print(
        f"\n{size} members. The repository has {records(repository)} records "
        f"in {own_memory_mib(repository):.1f} MiB"
    )
    print(f"A member that uses one name has {records(sender)} records in {own_memory_mib(sender):.1f} MiB")
    for name in ("LOCAL", "THREE", "ALL"):
        print(f"A put to {name}: {cost_of_a_put(sender, name):.1f} us of its processor")


def test_the_cost_of_a_hop(home, monkeypatch):
    monkeypatch.setenv("TENACE_SPIN", "off")
    cluster = Cluster(home)
    cluster.add("FR")
    host = cluster.add("H", script=f"DEFINE QLOCAL(Q) CLUSTER(C) {DEEP}")
    sender = cluster.add("S", script="ALTER QMGR MAXUMSGS(999999)")
    cluster.settle(host)
    with mqi.connect("H") as at_host, mqi.connect("S") as at_sender:
        queue, ways = (
            at_host.open("Q"),
            {"local": at_host.open("Q"), "one hop": at_sender.open("Q", mqi.MQOO_OUTPUT)},
        )
        for persistence in (0, 1):
            times = {name: [] for name in ways}
            for _ in range(2000):
                for name, way in ways.items():
                    start = time.perf_counter()
                    way.put(BODY, Persistence=persistence)
                    queue.get(wait_ms=60000)
                    times[name].append((time.perf_counter() - start) * 1e6)
            print(
                f"\nPersistence {persistence}, put to get, p50 us:",
                {k: round(statistics.median(v)) for k, v in times.items()},
            )
        for _ in range(PUTS):
            ways["one hop"].put(BODY, Persistence=1, syncpoint=True)
        before, start = [processor_us(each) for each in (sender, host)], time.perf_counter()
        at_sender.commit()
        wait_until(lambda: queue.depth() == PUTS)
        rate = PUTS / (time.perf_counter() - start)
        used = [
            round((processor_us(each) - then) / PUTS)
            for each, then in zip((sender, host), before, strict=True)
        ]
        wait_until(lambda: waiting(sender) == 0)
        print(
            f"A persistent backlog drains at {rate:.0f} a second; "
            f"us of processor for each, at the sender and the host: {used}"
        )
