"""crtmqm, strmqm, endmqm, dltmqm, dspmq, dspmqver, `tenace serve` and `tenace dev`."""

import grp
import os
import pwd
import random
import resource
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import BIN, PATIENCE, Home, QueueManager, free_port

import mqi

QUEUE = "SYSTEM.DEFAULT.LOCAL.QUEUE"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")


def outcome(home, *command, **options):
    """The exit code, and the id of the error message if there is one."""
    result = home.run(*command, check=False, **options)
    return result.returncode, result.stderr[:8] if result.stderr.startswith("AMQ") else ""


def test_exit_codes_and_message_ids(home):
    for command in ("strmqm", "endmqm", "dltmqm"):
        assert outcome(home, command, "QM1") == (16, "AMQ8118E")
    for command in ("crtmqm", "strmqm", "endmqm", "dltmqm"):
        assert outcome(home, command, "no good") == (72, "AMQ7048E")
        assert outcome(home, command, "Q" * 49) == (72, "AMQ7048E")
        assert outcome(home, command, "-k", "QM1") == (39, "")
    assert outcome(home, "dspmq", "-m", "QM1") == (72, "AMQ7048E")
    assert outcome(home, "dspmq", "-k") == (36, "")
    assert home.run("dspmq").stdout == ""

    assert "queue manager 'QM1' created." in home.run("crtmqm", "QM1").stdout
    assert outcome(home, "crtmqm", "QM1") == (8, "AMQ8110E")
    assert outcome(home, "endmqm", "QM1") == (40, "AMQ8146E")
    assert "queue manager 'QM1' started." in home.run("strmqm", "QM1").stdout
    for command in (["strmqm"], ["dltmqm"], ["tenace", "serve"], ["strmqm", "-c"]):
        assert outcome(home, *command, "QM1") == (5, "AMQ8041E")
    assert outcome(home, "endmqm", "-i", "-p", "QM1") == (39, "")
    assert "queue manager 'QM1' ended." in home.run("endmqm", "-w", "QM1").stdout
    assert "queue manager 'QM1' deleted." in home.run("dltmqm", "QM1").stdout
    assert list((home.path / "qmgrs").iterdir()) == []


def test_dspmq_layout_and_flags(home):
    home.create("B", "-q")
    home.create("A", start=False)
    running, ended = (
        "QMNAME(B)".ljust(58) + "STATUS(Running)\n",
        "QMNAME(A)".ljust(58) + "STATUS(Ended immediately)\n",
    )
    assert home.run("dspmq").stdout == ended + running
    assert home.run("dspmq", "-n", "-m", "B").stdout == running.replace("Running", "RUNNING")
    active = home.run("dspmq", "-a", check=False)
    assert (active.returncode, active.stdout) == (5, running)
    assert home.run("dspmq", "-o", "default").stdout.split() == [
        "QMNAME(A)",
        "DEFAULT(no)",
        "QMNAME(B)",
        "DEFAULT(yes)",
    ]
    assert (
        "STATUS(Running) DEFAULT(yes) STANDBY(Not permitted) INSTNAME("
        in home.run("dspmq", "-o", "all").stdout
    )
    assert "MODE(Active)" in home.run("dspmq", "-x", "-m", "B").stdout


def test_dspmqver_and_help(home):
    version = home.run("dspmqver", "-b", "-f", "4").stdout
    assert home.run("tenace", "--version").stdout == version.replace("-", " ")
    assert f"Level:       {version}" in home.run("dspmqver").stdout
    assert outcome(home, "tenace", "nonsense") == (2, "")
    commands = [
        line[2:].split("  ")[0]
        for line in home.run("tenace", "--help").stdout.splitlines()
        if line[:2] == "  "
    ]
    assert {"serve", "dev", "status", "crtmqm"} <= set(commands)
    for command in commands:
        assert "Usage:" in home.run("tenace", *command.split(), "--help").stdout, command


def test_crtmqm_flags_are_acted_on_or_reported(home):
    port, group = free_port(), grp.getgrgid(os.getegid()).gr_name
    flags = [
        "-q",
        "-c",
        "it's a (test)",
        "-d",
        "XQ",
        "-u",
        "dlq",
        "-h",
        7,
        "-x",
        8,
        "-t",
        9,
        "-p",
        port,
        "-a",
        group,
    ]
    output = home.run("crtmqm", *flags, "-lla", "-lf", 4096, "-lp", 3, "-md", "/nowhere", "QM1").stdout
    assert [line.split()[1] for line in output.splitlines() if "has no effect" in line] == [
        "-lla",
        "-lf",
        "-lp",
        "-md",
    ]
    home.run("strmqm")
    qmgr = QueueManager(home, "QM1")
    shown = qmgr.mqsc("DISPLAY QMGR ALL")
    for wanted in ("a (test))", "DEFXMITQ(XQ)", "DEADQ(dlq)", "MAXHANDS(7)", "MAXUMSGS(8)", "TRIGINT(9)"):
        assert wanted in shown
    assert qmgr.attribute("QMGR", "ADMGROUP") == group
    socket.create_connection(("127.0.0.1", port)).close()
    with mqi.connect("") as conn:
        assert conn.depth(QUEUE) == 0

    qmgr.stop()
    home.run("strmqm", "-ns")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))
    qmgr.stop()
    home.run("dltmqm", "QM1")
    home.create("QM1", start=False)
    assert "DEFAULT(no)" in home.run("dspmq", "-o", "default").stdout


@pytest.mark.parametrize(
    "flags",
    ["-p 0", "-p 65536", "-h x", "-x 0", "-u a*b", f"-c {'c' * 65}", "-a no-such-group", "-ic /no/such/file"],
)
def test_a_bad_flag_creates_nothing(home, flags):
    assert outcome(home, "crtmqm", *flags.split(), "QM1")[0] == 39
    assert home.run("dspmq").stdout == ""


def test_start_scripts_apply_at_every_start_and_strmqm_c_restores_defaults(home):
    (home.path / "1.mqsc").write_text("DEFINE QLOCAL(A) REPLACE\nNONSENSE\n")
    (home.path / "2.mqsc").write_text("ALTER QLOCAL(A) +\n MAXDEPTH(3)\n")
    qmgr = home.create("QM1", "-ic", home.path)
    qmgr.mqsc(f"ALTER QLOCAL(A) MAXDEPTH(4)\nALTER QLOCAL({QUEUE}) DEFPSIST(YES)")
    home.run("amqsput", QUEUE, "QM1", input="kept\n")
    qmgr.stop()
    home.run("strmqm", "-c", "QM1")
    assert qmgr.pid is None
    qmgr.start()
    assert qmgr.attribute("QLOCAL(A)", "MAXDEPTH") == "3"
    assert "1.mqsc:2" in qmgr.log()
    assert (qmgr.attribute(f"QLOCAL({QUEUE})", "DEFPSIST"), qmgr.depth(QUEUE)) == ("NO", 1)


def test_odd_names_and_a_long_relative_home(home, monkeypatch):
    deep = Home(home.path / ("d" * 150) / "with a blank")
    names = ["..", "../x", ".draft", "a/b%_", "Q" * 48]
    try:
        for name in names:
            home.run(
                "crtmqm", name, env={"TENACE_HOME": str(deep.path.relative_to(home.path))}, cwd=home.path
            )
        assert [line[7:].split(")")[0] for line in deep.run("dspmq").stdout.splitlines()] == sorted(names)
        assert [path.name for path in deep.path.iterdir()] == ["qmgrs"]
        home.run("strmqm", "../x", env={"TENACE_HOME": str(deep.path.relative_to(home.path))}, cwd=home.path)
        monkeypatch.setenv("TENACE_HOME", str(deep.path))
        with mqi.connect("../x") as conn:
            assert conn.depth(QUEUE) == 0
    finally:
        deep.close()


def test_an_interrupted_creation_leaves_nothing_or_a_queue_manager_that_starts(home):
    began = time.monotonic()
    home.run("crtmqm", "TIMED")
    duration = time.monotonic() - began
    moments = random.Random(1)
    for number in range(8):
        process = home.spawn("crtmqm", "-z", f"QM{number}")
        time.sleep(moments.uniform(0, duration))
        process.kill()
        process.wait()
        listed = f"QMNAME(QM{number})" in home.run("dspmq").stdout
        assert outcome(home, "crtmqm", f"QM{number}")[0] == (8 if listed else 0)
        QueueManager(home, f"QM{number}").start().kill()
    assert not list((home.path / "qmgrs").glob(".*"))


def test_a_creation_that_cannot_write_names_the_path_and_leaves_nothing(home):
    blocked = home.path / "file"
    blocked.touch()
    result = home.run("crtmqm", "QM1", env={"TENACE_HOME": str(blocked)}, check=False)
    assert result.returncode == 71 and str(blocked) in result.stderr

    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    result = home.run("crtmqm", "QM1", preexec_fn=small_files, check=False)
    assert result.returncode in (69, 71) and str(home.path) in result.stderr
    assert home.run("dspmq").stdout == ""
    home.create("QM1")


def test_of_commands_that_race_exactly_one_wins(home):
    with ThreadPoolExecutor(4) as pool:
        for command, refusal in (("crtmqm", 8), ("strmqm", 5)):
            codes = pool.map(lambda program: outcome(home, program, "QM1")[0], [command] * 4)
            assert sorted(codes) == [0, refusal, refusal, refusal]


def test_strmqm_keeps_none_of_its_callers_descriptors(home):
    qmgr = home.create("QM1", start=False)
    reader, writer = os.pipe()
    home.run("strmqm", "QM1", pass_fds=[writer], cwd=home.path)
    os.close(writer)
    os.set_blocking(reader, False)
    assert os.read(reader, 1) == b""
    os.close(reader)
    assert os.getsid(qmgr.pid) == qmgr.pid
    assert os.readlink(f"/proc/{qmgr.pid}/cwd") == "/"

    qmgr.stop()
    home.run("sh", "-c", f"'{BIN}/strmqm' QM1 <&- >&- 2>&-", check=False)
    assert qmgr.state() == "Running"
    qmgr.stop()
    assert qmgr.state() == "Ended immediately"


def test_a_start_that_fails_says_why_and_changes_no_state(home):
    qmgr = home.create("QM1")
    qmgr.stop("-w")
    shutil.move(qmgr.folder / "store", home.path / "aside")
    result = home.run("strmqm", "QM1", check=False)
    assert result.returncode == 71 and str(qmgr.folder / "store") in result.stderr
    assert qmgr.state() == "Ended normally"
    shutil.move(home.path / "aside", qmgr.folder / "store")
    qmgr.start()


def test_a_controlled_stop_waits_for_applications(qmgr):
    with mqi.connect("QM1") as conn, ThreadPoolExecutor(1) as pool:
        queue = conn.open(QUEUE)
        waiting = pool.submit(queue.get, wait_ms=-1, options=mqi.MQGMO_FAIL_IF_QUIESCING)
        qmgr.stop("-c")
        with mqi.fails(mqi.MQRC_Q_MGR_QUIESCING):
            waiting.result(PATIENCE)
        with mqi.fails(mqi.MQRC_Q_MGR_QUIESCING):
            mqi.connect("QM1")
        assert qmgr.state() == "Quiescing"
        assert outcome(qmgr.home, "strmqm", "QM1")[0] == 49
        patient = qmgr.home.spawn("endmqm", "-w", "QM1", stdout=subprocess.PIPE)
        assert b"drops" in patient.stdout.readline()
        queue.put(b"last word", Persistence=1, syncpoint=True)
        assert patient.poll() is None
    assert patient.wait(PATIENCE) == 0
    assert qmgr.state() == "Ended normally"
    assert qmgr.start().depth(QUEUE) == 1


@pytest.mark.parametrize(
    ("stops", "state"),
    [
        (["-i"], "Ended immediately"),
        (["-p"], "Ended pre-emptively"),
        (["-c", "-i"], "Ended immediately"),
        (["-w -t 1"], "Ended immediately"),
    ],
)
def test_the_other_stops_break_connections_and_back_their_work_out(qmgr, stops, state):
    with mqi.connect("QM1") as conn:
        conn.put(QUEUE, b"committed", Persistence=1)
        conn.get(QUEUE, syncpoint=True)
        conn.put(QUEUE, b"uncommitted", Persistence=1, syncpoint=True)
        for flags in stops:
            qmgr.home.run("endmqm", *flags.split(), "QM1")
        assert qmgr.state() == state
        with mqi.fails(mqi.MQRC_CONNECTION_BROKEN):
            conn.commit()
    with mqi.fails(mqi.MQRC_Q_MGR_NOT_AVAILABLE):
        mqi.connect("QM1")
    qmgr.start()
    with mqi.connect("QM1") as conn:
        assert [message.text for message in conn.drain(QUEUE)] == ["committed"]


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_serve_cleanly(home, stop):
    qmgr = home.create("QM1", start=False)
    process = qmgr.serve("--body-cache", "1M", stderr=subprocess.PIPE)
    assert process.pid == qmgr.pid
    qmgr.mqsc("DEFINE QLOCAL(HIGH) NPMCLASS(HIGH)")
    with mqi.connect("QM1") as conn:
        conn.put("HIGH", b"kept", Persistence=0)
        if stop == signal.SIGINT:
            conn.disconnect()
        process.send_signal(stop)
        echoed = process.communicate(timeout=PATIENCE)[1].decode()
    assert process.returncode == 0
    assert "AMQ8003I" in echoed and qmgr.log().endswith(echoed)
    assert qmgr.state() == ("Ended normally" if stop == signal.SIGINT else "Ended immediately")
    assert qmgr.start().depth("HIGH") == 1


@needs_root
def test_only_the_owner_and_the_admitted_group_get_in(home):
    nobody = pwd.getpwnam("nobody")
    home.path.chmod(0o755)
    tenace = shutil.copy(BIN / "tenace", home.path)
    as_nobody = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    home.create("CLOSED")
    shared = home.create("SHARED", "-a", grp.getgrgid(nobody.pw_gid).gr_name)

    home.run(tenace, "put", "SHARED", QUEUE, "hello", **as_nobody)
    assert "STATUS(Running)" in home.run(tenace, "dspmq", "-m", "SHARED", **as_nobody).stdout
    assert "2035" in home.run(tenace, "put", "CLOSED", QUEUE, "hello", check=False, **as_nobody).stderr
    for command in ("endmqm", "strmqm", "dltmqm"):
        assert outcome(home, tenace, command, "CLOSED", **as_nobody) == (119, "AMQ7077E")
    assert outcome(home, tenace, "status", "CLOSED", **as_nobody) == (1, "AMQ7077E")
    assert outcome(home, "ls", shared.folder / "store", **as_nobody)[0] != 0

    own = home.path / "own"
    own.mkdir()
    os.chown(own, nobody.pw_uid, nobody.pw_gid)
    try:
        for command in (
            ["crtmqm", "QM1"],
            ["strmqm", "QM1"],
            ["put", "QM1", QUEUE, "hi"],
            ["endmqm", "-w", "QM1"],
        ):
            home.run(tenace, *command, env={"TENACE_HOME": str(own)}, **as_nobody)
    finally:
        Home(own).close()


def run_dev(home, *flags):
    process = home.spawn(
        "tenace", "dev", "--http", "off", *flags, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    advice = []
    for line in process.stdout:
        advice.append(line.strip())
        if "MQSERVER" in line:
            break
    return process, advice


def test_dev_creates_what_is_missing_and_its_advice_works(home):
    port, script = free_port(), home.path / "mine.mqsc"
    script.write_text("DEFINE QALIAS(DEV.MINE) TARGET(DEV.QUEUE.2)\n")
    process, advice = run_dev(home, "--port", port, "--mqsc", script)
    qmgr = QueueManager(home, "QM1")
    with mqi.connect("QM1", channel="DEV.APP.SVRCONN", port=port) as conn:
        conn.put("DEV.MINE", b"by client", Persistence=1)
    steps = "\n".join(line for line in advice if line.startswith(("export ", "tenace ", "runmqsc ")))
    assert "balance enquiry" in home.run("bash", "-ec", steps).stdout
    assert qmgr.attribute("QMGR", "DEADQ") == "DEV.DEAD.LETTER.QUEUE"
    qmgr.mqsc("ALTER QLOCAL(DEV.QUEUE.3) DEFPSIST(YES)")
    process.terminate()
    assert process.wait(PATIENCE) == 0

    process, _ = run_dev(home, "--port", port, "--mqsc", script)
    assert [qmgr.depth(f"DEV.QUEUE.{number}") for number in (1, 2, 3)] == [1, 1, 0]
    assert qmgr.attribute("QLOCAL(DEV.QUEUE.3)", "DEFPSIST") == "YES"
    assert "mine.mqsc:1" in qmgr.log()

    second = home.run("tenace", "dev", "QM2", "--http", "off", "--port", port, check=False)
    assert second.returncode == 71 and "--port" in second.stderr


def test_a_program_that_ends_without_mqdisc_is_backed_out_and_the_count_outlives_restarts(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q) BOTHRESH(1) BOQNAME(BACKOUT)\nDEFINE QLOCAL(BACKOUT)")
    with mqi.connect("QM1") as conn:
        conn.put("Q", b"poison", Persistence=1)

    def backout_count():
        with mqi.connect("QM1") as conn, conn.open("Q") as queue:
            return queue.get(options=mqi.MQGMO_BROWSE_FIRST, wait_ms=PATIENCE * 1000).md.BackoutCount

    program = "import mqi; mqi.connect('QM1').get('Q', syncpoint=True)"
    qmgr.home.run(sys.executable, "-c", program, cwd=Path(mqi.__file__).parent)
    assert backout_count() == 1
    for count, kill in ((2, True), (3, False)):
        with mqi.connect("QM1") as conn:
            conn.get("Q", syncpoint=True)
            conn.backout()
        qmgr.restart(kill=kill)
        assert backout_count() == count
    with mqi.connect("QM1") as conn:
        conn.get("Q", syncpoint=True)
    assert (qmgr.restart(kill=True).depth("Q"), qmgr.depth("BACKOUT")) == (0, 0)
