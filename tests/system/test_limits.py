"""The limits of docs/limits.md, on a queue manager that dies if it takes more memory than a cap."""

import contextlib
import resource
import shutil

import pytest
from harness import BIN, wait_until
from raw_client import GET, RawClient, call, get_body

import mqi

MIB = 1 << 20
CAP_MIB = 128

pytestmark = pytest.mark.skipif(not shutil.which("prlimit"), reason="prlimit is not installed")


@pytest.fixture
def capped(home):
    """Starts QM1 under a cap, and checks at the end that it still runs and serves."""
    qmgr, processes = home.create("QM1", start=False), []

    def start(cap_mib=CAP_MIB, files=4096, **settings):
        under = ["prlimit", f"--data={cap_mib * MIB}", f"--stack={MIB}", f"--nofile={files}"]
        processes.append(qmgr.serve("--body-cache", "4M", under=under, env=settings))
        qmgr.mqsc(
            f"ALTER QMGR MAXMSGL({100 * MIB})\nDEFINE QLOCAL(Q) MAXMSGL({100 * MIB}) MAXDEPTH(999999)\n"
            "DEFINE QLOCAL(OTHER)\nDEFINE CHANNEL(APP) CHLTYPE(SVRCONN)"
        )
        return qmgr

    yield start
    assert processes[0].poll() is None
    assert_served()


def assert_served():
    with mqi.connect("QM1") as conn:
        conn.put("OTHER", b"transfer", Persistence=1)
        assert conn.get("OTHER").data == b"transfer"


@pytest.mark.parametrize("persistence", [0, 1])
def test_an_open_unit_of_work_can_hold_more_than_the_memory(capped, persistence):
    capped(cap_mib=64)
    count, filler = 100, bytes(MIB - 1)
    with mqi.connect("QM1") as conn, conn.open("Q") as queue:
        for number in range(count):
            queue.put(bytes([number]) + filler, Persistence=persistence, syncpoint=True)
        conn.commit()
        for number in range(count):
            assert queue.get(syncpoint=True, buffer=MIB).data == bytes([number]) + filler
        conn.backout()
        assert queue.depth() == count


@pytest.mark.parametrize("waiting", [False, True], ids=["already queued", "waited for"])
def test_readers_that_never_read_hold_bounded_memory_and_lose_nothing(capped, waiting):
    qmgr = capped(TENACE_CONNECTION_MEMORY_MIB="16")
    port, count, size = qmgr.listen(), 60, 4 * MIB

    def fill():
        with mqi.connect("QM1") as conn:
            for _ in range(count):
                conn.put("Q", bytes(size), Persistence=0, syncpoint=True)

    with contextlib.ExitStack() as stack:
        readers = [stack.enter_context(RawClient(port)).negotiate("APP").connect() for _ in range(count)]
        handles = [reader.open("Q") for reader in readers]
        if not waiting:
            fill()
        for reader, handle in zip(readers, handles, strict=True):
            reader.send(*call(GET, get_body(size, mqi.MQGMO_SYNCPOINT | mqi.MQGMO_WAIT), handle))
        if waiting:
            fill()
        qmgr.wait_for_log("TENACE_CONNECTION_MEMORY_MIB")
        assert qmgr.depth("Q") < count
        assert_served()
    wait_until(lambda: qmgr.depth("Q") == count, "the gets to be backed out")


def test_the_largest_message_passes_and_a_larger_one_is_refused(capped):
    capped(cap_mib=512)
    largest = b"x" * (100 * MIB)
    with mqi.connect("QM1") as conn:
        conn.put("Q", largest, Persistence=1)
        with mqi.fails(
            mqi.MQRC_DATA_LENGTH_ERROR, mqi.MQRC_MSG_TOO_BIG_FOR_Q_MGR, mqi.MQRC_MSG_TOO_BIG_FOR_Q
        ):
            conn.put("Q", largest + b"x", Persistence=1)
        assert conn.get("Q", buffer=len(largest)).data == largest


def test_handles_and_units_of_work_stop_at_their_limits(capped):
    capped().mqsc("ALTER QMGR MAXUMSGS(500)")
    with mqi.connect("QM1") as conn:
        handles = [conn.open("Q") for _ in range(256)]
        with mqi.fails(mqi.MQRC_HANDLE_NOT_AVAILABLE):
            conn.open("Q")
        for _ in range(500):
            handles[0].put(Persistence=1, syncpoint=True)
        with mqi.fails(mqi.MQRC_SYNCPOINT_LIMIT_REACHED):
            handles[0].put(Persistence=1, syncpoint=True)
        conn.commit()
        handles[0].put(Persistence=1, syncpoint=True)


@pytest.mark.parametrize(
    ("files", "settings", "least"), [(4096, {"TENACE_MAX_CONNECTIONS": "2000"}, 2000), (128, {}, 50)]
)
def test_connections_past_the_limit_are_refused_and_commands_still_work(capped, files, settings, least):
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if most_files < files:
        pytest.skip(f"this needs {files} open files")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    qmgr = capped(files=files, **settings)
    with contextlib.ExitStack() as stack:
        connections = []
        with mqi.fails(mqi.MQRC_MAX_CONNS_LIMIT_REACHED):
            for _ in range(2001):
                connections.append(stack.enter_context(mqi.connect("QM1")))
        assert len(connections) >= least
        connections[-1].put("Q", Persistence=1)
        assert qmgr.depth("Q") == 1
        assert "TENACE_MAX_CONNECTIONS" in qmgr.log()


@pytest.mark.parametrize(
    ("source", "limit"),
    [
        ("head -c 20M /dev/zero | tr '\\0' x", 32768),
        ("yes \"$(printf '%01000d +' 0)\" | head -n 2000", 131072),
    ],
    ids=["line", "command"],
)
def test_endless_mqsc_is_refused_and_the_next_command_runs(capped, source, limit):
    qmgr = capped()
    script = (
        f"({source}; printf 'x\\nDEFINE QLOCAL(NEXT)\\n') | prlimit --data={16 * MIB} '{BIN}/runmqsc' QM1"
    )
    output = qmgr.home.run("bash", "-c", script + " | tail -n 40").stdout
    assert str(limit) in output
    assert qmgr.depth("NEXT") == 0
