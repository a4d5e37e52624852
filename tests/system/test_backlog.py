"""Gets from a backlog that is in neither the queue manager's memory nor the page cache."""

import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import mqi

MESSAGES = 3000


def body_of(number):
    source = random.Random(number)
    return source.randbytes(source.choice([1, 64, 511, 4096, 20_000]))


def correlation_id(number):
    return str(number + 1).encode().ljust(24, b"\0")


def forget_page_cache(qmgr):
    for path in qmgr.home.path.rglob("segment-*"):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@pytest.mark.parametrize("system", ["as it is", "with no asynchronous I/O"])
def test_scattered_gets_return_each_body_whole(home, system):
    qmgr = home.create()
    qmgr.mqsc("DEFINE QLOCAL(Q) DEFPSIST(YES)")
    with mqi.connect("QM1") as conn, conn.open("Q") as queue:
        for number in range(MESSAGES):
            queue.put(body_of(number), syncpoint=True, CorrelId=correlation_id(number))
    qmgr.stop()
    refusing = ["strace", "-f", "--seccomp-bpf", "-o", os.devnull, "-e", "trace=io_setup"]
    refusing += ["-e", "inject=io_setup:error=ENOSYS"]
    qmgr.serve(under=() if system == "as it is" else refusing)
    forget_page_cache(qmgr)

    def get_all(numbers):
        with mqi.connect("QM1") as conn, conn.open("Q") as queue:
            for number in numbers:
                assert queue.get(syncpoint=True, CorrelId=correlation_id(number)).data == body_of(number)

    order = random.Random(1).sample(range(MESSAGES), MESSAGES)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(get_all, (order[start::4] for start in range(4))))
    assert qmgr.depth("Q") == 0
    assert "TEN2001" not in qmgr.log()
