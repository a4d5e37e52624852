"""Local connections in shared memory, and the plain socket behind them."""

import contextlib
import random
import threading
from pathlib import Path

import pytest
from harness import wait_until

import mqi

QUEUE = "SYSTEM.DEFAULT.LOCAL.QUEUE"
MOST_SHARED = 256

either_way = pytest.mark.parametrize("setting", ["on", "off"])


def shared_count(qmgr):
    return Path(f"/proc/{qmgr.pid}/maps").read_text().count("tenace-connection")


@either_way
def test_messages_of_any_size_cross_whole(qmgr, monkeypatch, setting):
    monkeypatch.setenv("TENACE_SHARED_MEMORY", setting)
    with mqi.connect("QM1") as conn, conn.open(QUEUE) as queue:
        assert shared_count(qmgr) == (setting == "on")
        for size in (0, 1, 65535, 65536, 65537, 3 << 20):
            data = random.Random(size).randbytes(size)
            queue.put(data, Persistence=1)
            assert queue.get(buffer=size).data == data


def test_connections_past_the_limit_use_the_socket_and_the_memory_comes_back(qmgr):
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(mqi.connect("QM1")) for _ in range(MOST_SHARED + 5)]
        assert shared_count(qmgr) == MOST_SHARED
        connections[-1].put(QUEUE, b"over the socket")
        assert connections[0].get(QUEUE).data == b"over the socket"
    wait_until(lambda: shared_count(qmgr) == 0, "the memory to be given back")


@either_way
def test_a_waiting_get_learns_that_the_queue_manager_died(qmgr, monkeypatch, setting):
    monkeypatch.setenv("TENACE_SHARED_MEMORY", setting)
    with mqi.connect("QM1") as conn:
        queue = conn.open(QUEUE)
        killer = threading.Timer(0.2, qmgr.kill)
        killer.start()
        with mqi.fails(mqi.MQRC_CONNECTION_BROKEN):
            queue.get(wait_ms=-1)
        killer.join()
