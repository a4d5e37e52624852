"""tenace verify, salvage, backup and restore, and what a start makes of damage."""

import getpass
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import BIN, ROOT, QueueManager, wait_until

import mqi

BODIES = [f"payment number {number}".encode() for number in range(5)]


def put_payments(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(PAY) DEFPSIST(YES)")
    with mqi.connect("QM1") as conn:
        for number, body in enumerate(BODIES):
            conn.put("PAY", body, MsgId=bytes([0xA0 + number]) * 24)


def bodies(queue="PAY", name="QM1"):
    with mqi.connect(name) as conn:
        return [message.data for message in conn.browse(queue)]


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def damage(store, text):
    """Changes a byte of `text` in the log, and returns the name of the file."""
    for path in sorted(store.glob("segment-*")):
        if (offset := path.read_bytes().find(text)) >= 0:
            with path.open("r+b") as file:
                file.seek(offset)
                file.write(b"#")
            return path.name
    raise AssertionError(f"{text} is not in the log")


def refused(home, *words):
    result = home.run("tenace", *words, check=False)
    assert result.returncode == 1, result
    return result.stdout + result.stderr


def test_verify_passes_a_sound_store_and_refuses_a_running_one(qmgr):
    put_payments(qmgr)
    assert "endmqm" in refused(qmgr.home, "verify", "QM1")
    qmgr.kill()
    before = files_of(qmgr.folder / "store")
    assert "sound. It holds 5 persistent messages" in qmgr.home.run("tenace", "verify", "QM1").stdout
    assert files_of(qmgr.folder / "store") == before
    assert "NOPE" in refused(qmgr.home, "verify", "NOPE")


def test_the_tools_that_only_read_work_where_nothing_can_be_written(qmgr):
    put_payments(qmgr)
    qmgr.kill()
    # Permissions bind root only without this capability.
    bound = (
        ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    )
    saved = qmgr.home.path / "saved"
    qmgr.home.run("chmod", "-R", "a-w", qmgr.folder)
    try:
        assert (
            qmgr.home.run(*bound, "touch", qmgr.folder / "lock", qmgr.folder / "new", check=False).returncode
            == 1
        )
        for words in (["verify", "QM1"], ["salvage", "QM1", f"{saved}1"], ["backup", "QM1", f"{saved}2"]):
            assert "5 persistent messages" in qmgr.home.run(*bound, BIN / "tenace", *words).stdout
    finally:
        qmgr.home.run("chmod", "-R", "u+w", qmgr.folder)


def test_a_damaged_message_is_named_and_set_aside_while_the_rest_are_served(qmgr):
    put_payments(qmgr)
    qmgr.stop()
    file = damage(qmgr.folder / "store", BODIES[2])
    found = refused(qmgr.home, "verify", "QM1")
    assert f"{'a2' * 24} on queue pay" in found.lower()
    assert f"{file} at offset " in found
    assert "salvage" in refused(qmgr.home, "backup", "QM1", qmgr.home.path / "backup")
    assert not (qmgr.home.path / "backup").exists()

    qmgr.start()
    with mqi.connect("QM1") as conn:
        assert [message.data for message in conn.drain("PAY")] == BODIES[:2] + BODIES[3:]
    assert "TEN2001" in qmgr.log()
    assert f"{file} at offset " in qmgr.log()


def test_damage_in_the_tail_refuses_the_start_and_salvage_recovers_the_rest(qmgr):
    put_payments(qmgr)
    qmgr.kill()
    store, salvaged = qmgr.folder / "store", qmgr.home.path / "salvaged"
    file = damage(store, BODIES[1])
    before = files_of(store)

    start = qmgr.home.run("strmqm", "QM1", check=False)
    assert start.returncode != 0
    assert f"{file} at offset " in start.stdout + start.stderr
    listing = qmgr.home.run("tenace", "salvage", "QM1", salvaged).stdout
    assert f"{file} at offset " in listing
    assert "Salvaged 4 persistent messages" in listing
    assert files_of(store) == before

    assert "--replace" in refused(qmgr.home, "restore", "QM1", salvaged)
    qmgr.home.run("tenace", "restore", "--replace", "QM1", salvaged)
    assert files_of(next(qmgr.folder.glob("store.replaced-*"))) == before
    qmgr.start()
    assert bodies() == BODIES[:1] + BODIES[2:]


def test_salvage_hands_over_the_bodies_of_a_queue_whose_definition_is_lost(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(ORPHANS) DESCR('the definition')")
    with mqi.connect("QM1") as conn:
        conn.put("ORPHANS", b"an orphan", Persistence=1)
    qmgr.kill()
    damage(qmgr.folder / "store", b"the definition")
    salvaged = qmgr.home.path / "salvaged"
    assert "Set aside: MsgId" in qmgr.home.run("tenace", "salvage", "QM1", salvaged).stdout
    assert list(files_of(salvaged / "set-aside").values()) == [b"an orphan"]
    qmgr.home.run("tenace", "restore", "--replace", salvaged)
    assert qmgr.start().state() == "Running"


def test_a_backup_under_load_holds_whole_units_of_work_in_order(qmgr):
    """Each unit of work gets the oldest number from both queues and puts the next one on both."""
    window, padding = 40, b"." * 100_000
    qmgr.mqsc("DEFINE QLOCAL(A) DEFPSIST(YES)\nDEFINE QLOCAL(B) DEFPSIST(YES)")
    done, committed = threading.Event(), []

    def load():
        with mqi.connect("QM1") as conn:
            while not done.is_set():
                for queue in "AB":
                    conn.put(queue, b"%08d" % len(committed) + padding, syncpoint=True)
                    if len(committed) >= window:
                        conn.get(queue, syncpoint=True, buffer=2 * len(padding))
                conn.commit()
                committed.append(True)

    backups = {}
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(load)
        try:
            for at_least in (window, 4 * window, 6 * window):  # Far enough for segments to be reclaimed.
                wait_until(lambda at_least=at_least: len(committed) >= at_least or running.done())
                folder, acknowledged = qmgr.home.path / f"backup-{at_least}", len(committed)
                qmgr.home.run("tenace", "backup", "QM1", folder)
                backups[folder] = acknowledged
        finally:
            done.set()
        running.result()
    assert not (qmgr.folder / "store" / "segment-0000000001").exists()

    for folder, acknowledged in backups.items():
        qmgr.stop()
        qmgr.home.run("dltmqm", "QM1")
        assert "sound" in qmgr.home.run("tenace", "verify", "--backup", folder).stdout
        qmgr.home.run("tenace", "restore", "QM1", folder)
        qmgr.start()
        restored = bodies("A")
        first = int(restored[0][:8])
        assert first + window >= acknowledged
        assert (
            restored == bodies("B") == [b"%08d" % number + padding for number in range(first, first + window)]
        )


def test_backup_and_restore_refuse_what_would_lose_something(qmgr):
    home, backup = qmgr.home, qmgr.home.path / "backup"
    put_payments(qmgr)
    with mqi.connect("QM1") as conn:
        conn.put("PAY", b"an enquiry", Persistence=0)
    home.run("tenace", "backup", "QM1", backup)
    assert "not empty" in refused(home, "backup", "QM1", backup)
    assert "endmqm" in refused(home, "restore", "--replace", "QM1", backup)
    assert "a backup of QM1" in refused(home, "restore", "QM2", backup)
    assert "no finished backup" in refused(home, "restore", "QM1", home.path)

    qmgr.stop()
    shutil.copytree(backup, home.path / "bad")
    damage(home.path / "bad" / "store", BODIES[0])
    assert "damaged" in refused(home, "restore", "--replace", "QM1", home.path / "bad")
    assert not list(qmgr.folder.glob("store.*"))
    home.run("tenace", "restore", "--replace", backup)
    qmgr.start()
    assert bodies() == BODIES


@pytest.mark.parametrize("fixture", sorted(path.name for path in (ROOT / "tests" / "fixtures").iterdir()))
@pytest.mark.parametrize("salvaged", [False, True])
def test_every_released_store_and_backup_still_opens(home, fixture, salvaged):
    qmgr = QueueManager(home, "FIXTURE")
    source = shutil.copytree(ROOT / "tests" / "fixtures" / fixture, home.path / fixture)
    if fixture.startswith("store-"):
        home.run("crtmqm", "FIXTURE")
        shutil.rmtree(qmgr.folder / "store")
        source.rename(qmgr.folder / "store")
    else:
        home.run("tenace", "restore", "FIXTURE", source)
    assert home.run("tenace", "verify", "FIXTURE").stdout.startswith("The store is sound")
    if salvaged:
        home.run("tenace", "salvage", "FIXTURE", home.path / "salvaged")
        home.run("tenace", "restore", "--replace", "FIXTURE", home.path / "salvaged")

    qmgr.start()
    with mqi.connect("FIXTURE") as conn:
        old = [(message.data, message.md.BackoutCount) for message in conn.browse("OLD")]
    assert old == [(b"backed out twice", 2), (b"p" * 5000, 0)]
    assert bodies("NEW", "FIXTURE") == [b"in the tail"]
    kept = any((ROOT / "tests" / "fixtures" / fixture).glob("kept"))
    assert bodies("HIGH", "FIXTURE") == ([b"kept"] if kept else [])
    if fixture.endswith("-killed"):
        assert bodies("LATE", "FIXTURE") == [b"put just before the kill"]
    assert qmgr.mqsc("DISPLAY NAMELIST(LONG) NAMES").count("N" * 48) == 100
    assert bodies("FAR", "FIXTURE") == []
    qmgr.mqsc("RESOLVE CHANNEL(TO.FAR) ACTION(BACKOUT)")
    assert f"User '{getpass.getuser()}' backed out the batch" in qmgr.log()
    assert bodies("FAR", "FIXTURE") == [b"in doubt"]
    if "-1" in fixture:
        return
    assert [bodies(f"NEWS.{n}", "FIXTURE") for n in (1, 2, 3)] == [[b"n" * 5000], [b"n" * 5000], []]
    assert qmgr.mqsc("DISPLAY SUB(NEWS.*) DEST").count("DEST(NEWS.") == 3
    assert bodies("CLEARED", "FIXTURE") == []
    assert bodies("PARTS", "FIXTURE") == [b"a report on a segment"]
    wait_until(lambda: bodies("DELAYED", "FIXTURE") == [b"delayed"])
    for queue in ("ORDERS", "PAYMENTS"):
        assert bodies(queue, "FIXTURE") == []
        assert "UNCOM(NO)" not in qmgr.mqsc(f"DISPLAY QSTATUS({queue}) UNCOM")
