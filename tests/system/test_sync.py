"""What the real process asks of the disk, and when, as strace sees it."""

import re
import shutil
import subprocess

import pytest

import mqi

QUEUE = "SYSTEM.DEFAULT.LOCAL.QUEUE"
WRITES = "write,writev,pwrite64,pwritev,pwritev2"
SYNCS = "fsync,fdatasync"


@pytest.fixture
def stopped(home):
    if not shutil.which("strace") or subprocess.run(["strace", "true"], capture_output=True).returncode:
        pytest.skip("strace cannot trace here")
    return home.create("QM1", start=False)


def serve_traced(qmgr, calls, *more):
    trace = qmgr.home.path / "trace"
    strace = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-y",
        "-s",
        "16384",
        "-o",
        trace,
        "-e",
        f"trace={calls}",
        *more,
    ]
    return qmgr.serve(under=strace), trace


def traced_calls(trace):
    """(edge, call, file, line) in order of time, where edge is "begin" or "end"."""
    under_way = {}
    for line in trace.read_text(errors="replace").splitlines():
        if begun := re.match(r"(\d+) +(\w+)\(\d+<([^>]*)>", line):
            thread, call, file = begun.groups()
            yield "begin", call, file, line
            if line.endswith("<unfinished ...>"):
                under_way[thread] = call, file
            else:
                yield "end", call, file, line
        elif (resumed := re.match(r"(\d+) +<\.\.\. ", line)) and resumed[1] in under_way:
            yield "end", *under_way.pop(resumed[1]), line


def test_a_persistent_put_or_commit_is_answered_only_after_its_sync(stopped, monkeypatch):
    monkeypatch.setenv("TENACE_SHARED_MEMORY", "off")  # So that strace sees each answer leave.
    # Slow syncs, so that an early answer would have time to show.
    calls = f"{WRITES},{SYNCS},sendto,sendmsg,read,recvfrom,recvmsg"
    process, trace = serve_traced(stopped, calls, "-e", f"inject={SYNCS}:delay_enter=10000")
    with mqi.connect("QM1") as conn, conn.open(QUEUE) as queue:
        for number in range(10):
            queue.put(f"alone-{number}.", Persistence=1)
            queue.put(f"in-a-unit-{number}.", Persistence=1, syncpoint=True)
            conn.commit()
    stopped.stop()
    process.wait()

    events = list(traced_calls(trace))

    def first_after(start, wanted):
        return next(index for index in range(start + 1, len(events)) if wanted(*events[index]))

    def answer_after(start):
        return first_after(
            start,
            lambda edge, call, file, _: edge == "begin" and "socket" in file and re.match("send|write", call),
        )

    def check(marker, answers_until_durable):
        answer = first_after(0, lambda _, __, file, line: "socket" in file and marker in line)
        for _ in range(answers_until_durable):
            answer = answer_after(answer)
        written = first_after(0, lambda _, __, file, line: "/store/" in file and marker in line)
        same_file = events[written][2]
        sync = first_after(
            written, lambda edge, call, file, _: (edge, file) == ("begin", same_file) and "sync" in call
        )
        synced = first_after(
            sync, lambda edge, call, file, _: (edge, file) == ("end", same_file) and "sync" in call
        )
        assert " = 0" in events[synced][3]
        assert synced < answer, marker

    for number in range(10):
        check(f"alone-{number}.", 1)
        check(f"in-a-unit-{number}.", 2)


def test_ten_thousand_non_persistent_puts_and_gets_write_and_sync_nothing(stopped):
    process, trace = serve_traced(stopped, f"{WRITES},{SYNCS},sync_file_range,fallocate,ftruncate")
    with mqi.connect("QM1") as conn, conn.open(QUEUE) as queue:
        stopped.home.run("tenace", "status", "QM1")
        quiet_from = len(list(traced_calls(trace)))
        for number in range(10000):
            in_a_unit = number % 10 == 0
            queue.put(b"enquiry", Persistence=0, syncpoint=in_a_unit)
            assert queue.get(syncpoint=in_a_unit, buffer=16).data == b"enquiry"
            if in_a_unit:
                conn.commit()
        quiet_to = len(list(traced_calls(trace)))
        queue.put(b"transfer", Persistence=1)
    stopped.stop()
    process.wait()

    def disk_work(events):
        return [line[:150] for _, call, file, line in events if "/store/" in file or "sync" in call]

    events = list(traced_calls(trace))
    assert disk_work(events[quiet_from:quiet_to]) == []
    assert disk_work(events[quiet_to:]), "the trace would not have shown a write"


def test_a_failed_sync_ends_the_process_and_nothing_acknowledged_is_lost(stopped):
    process, _ = serve_traced(stopped, SYNCS, "-e", "inject=fdatasync:error=EIO:when=30")
    acknowledged = []
    with mqi.connect("QM1") as conn, mqi.fails(mqi.MQRC_CONNECTION_BROKEN):
        for number in range(100):
            acknowledged.append(conn.put(QUEUE, str(number), Persistence=1).text)
    assert process.wait() == 71
    assert 0 < len(acknowledged) < 60  # strace counts for each thread, and two of them sync.
    assert "TEN5008E" in stopped.log() and "Input/output error" in stopped.log()
    assert stopped.state() == "Ended unexpectedly"

    stopped.start()
    with mqi.connect("QM1") as conn:
        found = [message.text for message in conn.drain(QUEUE)]
    assert found in (acknowledged, [*acknowledged, str(len(acknowledged))])
