"""The real binary on a file system that the test makes: power cuts, a full disk and a failed sync.

TENACE_POWER_CUTS and TENACE_SEED vary the run.
"""

import contextlib
import fcntl
import os
import random
import shutil
import struct
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import PATIENCE, wait_until
from test_kills import SEED, Consumer, Mover, Producer, check_outcome, identify, work_until_killed

import mqi

POWER_CUTS = int(os.environ.get("TENACE_POWER_CUTS", 5))
EXT4_IOC_SHUTDOWN = 0x8004587D
EXT4_GOING_FLAGS_NOLOGFLUSH = 2


class LoopDisk:
    """An ext4 image, mounted where the queue managers live."""

    def __init__(self, home, mebibytes):
        self.image, self.folder = home.path / "disk.img", home.path / "qmgrs"
        self.folder.mkdir()
        with self.image.open("wb") as file:
            file.truncate(mebibytes << 20)
        subprocess.run(["mkfs.ext4", "-q", "-b", "4096", "-m", "0", self.image], check=True)

    def mount(self):
        return subprocess.run(
            ["mount", "-o", "loop", self.image, self.folder], capture_output=True, text=True
        )

    def unmount(self):
        wait_until(
            lambda: subprocess.run(["umount", self.folder], capture_output=True).returncode == 0, "umount"
        )

    def cut_power(self):
        """Nothing more reaches the image: neither the page cache nor the journal."""
        descriptor = os.open(self.folder, os.O_RDONLY)
        try:
            fcntl.ioctl(descriptor, EXT4_IOC_SHUTDOWN, struct.pack("I", EXT4_GOING_FLAGS_NOLOGFLUSH))
        finally:
            os.close(descriptor)

    def power_on(self):
        self.unmount()
        result = self.mount()
        assert result.returncode == 0, result.stderr

    def fill(self):
        """Takes every free block, as another program might."""
        with (self.folder / "filler").open("ab", buffering=0) as file:
            for size in (1 << 20, 4096):
                with contextlib.suppress(OSError):
                    while True:
                        os.posix_fallocate(file.fileno(), os.fstat(file.fileno()).st_size, size)


@contextlib.contextmanager
def loop_disk(home, mebibytes):
    if os.geteuid() != 0 or not shutil.which("mkfs.ext4") or not shutil.which("mount"):
        pytest.skip("a loop-mounted ext4 needs root, mount and mkfs.ext4")
    loop = LoopDisk(home, mebibytes)
    if (result := loop.mount()).returncode != 0:
        pytest.skip(f"a loop mount is not permitted here: {result.stderr.strip()}")
    try:
        yield loop
    finally:
        home.close()
        if os.path.ismount(loop.folder):
            loop.unmount()


@pytest.fixture
def disk(home, request):
    with loop_disk(home, request.param) as loop:
        yield loop


@pytest.mark.parametrize("disk", [1024], indirect=True)
def test_power_cuts_lose_nothing_that_was_acknowledged(home, disk):
    qmgr = home.create("QM1", start=False)
    disk.cut_power()  # That it was created is a promise too.
    disk.power_on()
    process = qmgr.serve("--body-cache", "256K")
    qmgr.mqsc("\n".join(f"DEFINE QLOCAL({name}) MAXDEPTH(9999999)" for name in ("IN", "OUT", "ENQUIRIES")))
    moments = random.Random(SEED)
    producers, consumer = [Producer(name) for name in range(2)], Consumer()
    workers = [*producers, Mover(), consumer]

    for _ in range(POWER_CUTS):
        unsynced = disk.folder / "never synced"
        with ThreadPoolExecutor(len(workers)) as pool:
            taken = len(consumer.ledger.acknowledged)
            running = [pool.submit(work_until_cut, worker) for worker in workers]
            try:
                wait_until(
                    lambda taken=taken, running=running: (
                        len(consumer.ledger.acknowledged) > taken or any(work.done() for work in running)
                    )
                )
                time.sleep(moments.uniform(0, 0.3))
                unsynced.write_bytes(b"only in the page cache")
                disk.cut_power()
            finally:
                process.kill()
                process.wait()
        for work in running:
            work.result()
        disk.power_on()
        assert not unsynced.exists() or b"page cache" not in unsynced.read_bytes(), "that was no power cut"
        unsynced.unlink(missing_ok=True)

        process = qmgr.serve("--body-cache", "256K")
        with mqi.connect("QM1") as conn:
            assert conn.depth("ENQUIRIES") == 0, "a non-persistent message outlived a crash"
            left = [identify(message) for message in conn.browse("OUT") + conn.browse("IN")]
            check_outcome(producers, consumer, left)
            consumer.ledger.acknowledged.append(
                [identify(m) for queue in ("OUT", "IN") for m in conn.drain(queue)]
            )
    qmgr.stop()
    home.run("tenace", "verify", "QM1")
    units = sum(len(producer.ledger.acknowledged) for producer in producers)
    doubtful = sum(len(producer.ledger.doubtful) for producer in producers)
    print(f"{POWER_CUTS} power cuts, {units} units of work acknowledged, {doubtful} cut off in their commit")


def work_until_cut(worker):
    try:
        work_until_killed(worker)
    except AssertionError as error:
        # Between the cut and the kill, the queue manager may still say that it has no room.
        if getattr(error.__context__, "reason", None) != mqi.MQRC_Q_SPACE_NOT_AVAILABLE:
            raise


@pytest.mark.parametrize("disk", [64], indirect=True)
def test_a_full_disk_refuses_only_puts_and_service_returns_by_itself(home, disk):
    qmgr = home.create("QM1")
    qmgr.mqsc("DEFINE QLOCAL(PAY) DEFPSIST(YES) MAXDEPTH(999999)")

    def body(number):
        return b"%08d" % number * 5000

    def put_until_refused(conn, queue):
        count = 0
        with mqi.fails(mqi.MQRC_Q_SPACE_NOT_AVAILABLE):
            while True:
                queue.put(body(count), syncpoint=True)
                count += 1
                if count % 20 == 0:
                    conn.commit()
        conn.commit()
        return count

    def has_room(queue):
        with contextlib.suppress(mqi.MQError):
            return queue.put(b"room")

    with mqi.connect("QM1") as conn, conn.open("PAY") as queue:
        count = put_until_refused(conn, queue)
    disk.fill()
    qmgr.restart(kill=True)

    with mqi.connect("QM1") as conn, conn.open("PAY") as queue:
        assert queue.depth() == count
        for number in range(count):
            assert queue.get(syncpoint=number % 50 > 0).data == body(number)
            if number % 50 == 49:
                conn.commit()
            if number % 100 == 0:
                disk.fill()  # Whatever is freed, somebody else takes.
        conn.commit()
        wait_until(lambda: has_room(queue), "room for a put")
        assert put_until_refused(conn, queue) > 0
        disk.fill()
    qmgr.restart()
    assert qmgr.depth("PAY") > 0


@pytest.mark.parametrize("disk", [64], indirect=True)
def test_a_disk_that_fails_stops_the_queue_manager(home, disk):
    qmgr = home.create("QM1", start=False)
    process = qmgr.serve(stderr=subprocess.PIPE, stdout=subprocess.PIPE)
    qmgr.mqsc("DEFINE QLOCAL(PAY) DEFPSIST(YES)")
    with mqi.connect("QM1") as conn:
        conn.put("PAY", b"acknowledged")
        disk.cut_power()
        with mqi.fails(mqi.MQRC_CONNECTION_BROKEN):
            conn.put("PAY", b"refused by the disk")
    said = b"".join(process.communicate(timeout=PATIENCE))
    assert process.returncode != 0
    assert b"Input/output error" in said
    disk.power_on()
    qmgr.start()
    with mqi.connect("QM1") as conn:
        assert [message.data for message in conn.drain("PAY")] == [b"acknowledged"]
