"""tenace run, crash and restart."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from harness import BIN, ROOT, lock_holder, wait_until

import mqi


@pytest.fixture
def scratch(home, monkeypatch):
    """TMPDIR, which must be left empty, with no process that uses it."""
    path = home.path / "my tmp"
    path.mkdir()
    monkeypatch.setenv("TMPDIR", str(path))
    yield path
    assert not list(path.iterdir())
    wait_until(lambda: not processes_in(path), "every process to end")


def processes_in(scratch):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if f"TMPDIR={scratch}\0".encode() in (process / "environ").read_bytes():
                found.append(int(process.name))
    return found


def run(home, script, *options, **settings):
    return home.run("tenace", "run", *options, "--", "sh", "-euc", script, **settings)


def hold(home, *options, **settings):
    """With no command: the process, and its variables."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = home.spawn("tenace", "run", *options, **pipes, **settings)
    return process, json.loads(process.stdout.readline())


def test_a_crash_keeps_what_is_persistent_and_names_the_rest(home, scratch):
    (home.path / "bank.mqsc").write_bytes(
        b"\xef\xbb\xbfdefine ql(PAYMENTS) defpsist(yes)\r\ndefine qa(PAY) target(PAYMENTS)\r\n"
        b"define ql(QUOTES) npmclass(high)\r\ndefine ql(SHUT) get(disabled)\r\n"
    )
    script = """
        tenace put -q BANK PAYMENTS transfer; tenace put -q BANK PAY mistake
        tenace put -q BANK QUOTES quote; tenace put -q BANK SHUT hidden
        tenace restart --json; tenace put -q BANK PAY again
        tenace crash; tenace get BANK PAYMENTS --all
    """
    first, *lines = run(home, script, "--name", "BANK", "--mqsc", home.path / "bank.mqsc").stdout.splitlines()
    restart = json.loads(first)
    assert [(one["queue"], one["text"]) for one in restart["purged"]] == [("PAYMENTS", "mistake")]
    assert "QALIAS(PAY)" in restart["purged"][0]["why"] and restart["unlisted"] == {"SHUT": 1}
    assert lines[0] == "The crash purged 2 messages."
    assert [line.split()[-1] for line in lines[2:]] == ["again", "quote", "transfer"]
    assert not (home.path / "qmgrs").exists()


def test_the_list_leaves_out_what_had_expired_and_tells_of_a_subscription_that_ends(
    home, scratch, monkeypatch
):
    process, variables = hold(home)
    monkeypatch.setenv("TENACE_HOME", variables["TENACE_HOME"])
    with contextlib.suppress(mqi.MQError), mqi.connect("QM1") as conn:
        conn.put("DEV.QUEUE.1", "old", Expiry=1)
        conn.put("DEV.QUEUE.2", "x" + "\xe9" * 9000, Format=mqi.MQFMT_STRING)
        subscription = conn.subscribe("dev/news")
        conn.publish("dev/news", "news", Persistence=1)
        time.sleep(0.2)
        told = json.loads(home.run("tenace", "crash", "--json", env=variables).stdout)
        del subscription
    assert [one["text"][:4] for one in told["purged"]] == ["x\xe9\xe9\xe9", "news"] and not told["unlisted"]
    assert "not durable" in told["purged"][1]["why"]
    process.stdin.close()
    process.wait()


def test_a_scripts_listener_and_services_do_no_harm_and_end_with_the_run(home, scratch):
    (home.path / "own.mqsc").write_text(
        "DEFINE LISTENER(DEV.LISTENER.TCP) TRPTYPE(TCP) PORT(1414) REPLACE\n"
        "DEFINE SERVICE(S) SERVTYPE(SERVER) CONTROL(QMGR) STARTCMD('/bin/sleep') STARTARG('1000')\n"
    )
    script = """
        tenace crash & tenace crash; wait $!
        echo hello | amqsputc DEV.QUEUE.1; echo 'DISPLAY SVSTATUS(S)' | runmqsc
    """
    assert "STATUS(RUNNING)" in run(home, script, "--allow-services", "--mqsc", home.path).stdout


def test_the_ports_and_passwords_outlast_a_crash(home, scratch):
    script = """
        ask() {
          curl -s --noproxy '*' -o /dev/null -w '%{http_code} ' -u "$1" "$TENACE_URL/ibmmq/rest/v2/admin/qmgr"
        }
        put() { MQ_CONNECT_TYPE=CLIENT amqsput DEV.QUEUE.1 >/dev/null 2>&1 && echo put || echo refused; }
        tenace crash --stay-down >/dev/null; ask "admin:$TENACE_ADMIN_PASSWORD" || true
        tenace restart; ask "admin:$TENACE_ADMIN_PASSWORD"; put
        export MQSERVER="$TENACE_CHANNEL/TCP/$TENACE_HOST($TENACE_PORT)"; put
        echo "$TENACE_PASSWORD" | MQSAMP_USER_ID=$TENACE_USER put
    """
    assert run(home, script).stdout.split() == ["000", "200", "put", "refused", "put"]
    assert run(home, script, env={"TENACE_DEV_OPEN": "true"}).stdout.split()[3] == "put"


def test_nothing_else_is_given_its_port_while_it_is_down(home, scratch):
    process, variables = hold(home)
    home.run("tenace", "crash", "--stay-down", env=variables)
    with socket.socket() as other, pytest.raises(OSError, match="in use"):
        other.bind(("127.0.0.1", int(variables["TENACE_PORT"])))
    process.stdin.close()
    assert process.wait() == 0


def test_the_commands_streams_arguments_and_exit_code_are_its_own(home, scratch):
    done = home.run(
        "tenace", "run", "--", "sh", "-c", 'cat; printf "[%s]" "$@"; exit 7', "sh", "--help", "-?", "", "a b",
        "[x,y]", "--", input="in", check=False,
    )  # fmt: skip
    assert (done.returncode, done.stdout, done.stderr) == (7, "in[--help][-?][][a b][[x,y]][--]", "")
    assert run(home, "kill -SEGV $$", check=False).returncode == 128 + signal.SIGSEGV
    assert run(home, "kill -INT $$", check=False).returncode == -signal.SIGINT
    absent = home.run("tenace", "run", "--", "no-such-program", check=False)
    assert absent.returncode == 127 and "no-such-program" in absent.stderr
    assert home.run("tenace", "run", "--", scratch, check=False).returncode == 126


def test_a_failure_shows_what_the_queue_manager_logged(home, scratch):
    done = run(home, 'MQSERVER="$TENACE_CHANNEL/TCP/$TENACE_HOST($TENACE_PORT)" amqsputc Q', check=False)
    assert done.returncode != 0 and re.search(r"tenace run: QM1 logged .*DEV\.APP\.SVRCONN", done.stderr)


def test_a_script_that_fails_keeps_the_command_from_running(home, scratch):
    (home.path / "bad.mqsc").write_text("DEFINE QLOCAL(GOOD)\nDEFINE QLOCAL(BAD) MAXDEPTH(many)\n")
    done = run(home, "echo ran", "--mqsc", home.path / "bad.mqsc", check=False)
    assert (done.returncode, done.stdout) == (125, "") and "bad.mqsc:2" in done.stderr
    for options, complaint in (
        (["--mqsc", "absent"], "absent"),
        (["--name", "a b"], "a b"),
        (["--mqsc", scratch], ".mqsc"),
    ):
        done = run(home, "echo ran", *options, check=False)
        assert done.returncode == 2 and complaint in done.stderr
    done = run(home, "echo ran", env={"TMPDIR": "/nowhere"}, check=False)
    assert done.returncode == 125 and "/nowhere" in done.stderr and "TMPDIR" in done.stderr


def test_no_other_queue_manager_is_crashed(qmgr):
    for command in ("crash", "restart"):
        done = qmgr.home.run("tenace", command, env={"TENACE_QMGR": "QM1"}, check=False)
        assert done.returncode == 1 and "only under 'tenace run'" in done.stderr
    assert qmgr.state() == "Running"


def test_what_the_command_started_in_the_home_ends_too(home, scratch):
    run(home, "crtmqm OTHER; strmqm OTHER; endmqm -i QM1; strmqm QM1")


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_it_cleans_up_when_it_is_killed(home, scratch, send, ending):
    script = "setsid sleep 1000 & tenace crash; sleep 1000; true"
    process = home.spawn("tenace", "run", "--", "sh", "-c", script, stdout=subprocess.PIPE)
    process.stdout.readline()
    send(process.pid, ending)
    assert process.wait() == (-ending if ending == signal.SIGKILL else 128 + ending)
    process.stdout.read()  # The janitor has it open.


def test_the_next_run_removes_what_a_killed_janitor_left(home, scratch):
    living, kept = hold(home)
    before = set(processes_in(scratch))
    process, variables = hold(home)
    home.run("tenace", "crash", env=variables)
    lock = Path(variables["TENACE_HOME"]) / "qmgrs/QM1/lock"
    others = set(processes_in(scratch)) - before - {lock_holder(lock)}
    for ending in (signal.SIGSTOP, signal.SIGKILL):
        for pid in others:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, ending)
    process.stdout.read()
    assert lock_holder(lock)
    run(home, "true")
    assert list(scratch.iterdir()) == [Path(kept["TENACE_HOME"])]
    living.stdin.close()
    living.wait()


def test_twenty_at_once_are_apart_and_leave_nothing(home, scratch):
    script = """tenace put -q QM1 DEV.QUEUE.1 --persistent "$TENACE_PORT"; tenace crash >/dev/null
                echo "$TENACE_PORT" $(tenace get QM1 DEV.QUEUE.1 --all); cat"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    runs = [home.spawn("tenace", "run", "--", "sh", "-euc", script, **pipes) for _ in range(20)]
    ports = [process.stdout.readline().split() for process in runs]
    assert all(own == got for own, got in ports) and len({own for own, _ in ports}) == 20
    for process in runs:
        process.stdin.close()
    assert [process.wait() for process in runs] == [0] * 20


def test_the_example_in_the_manual_works(home, scratch):
    [example] = re.findall(r"(?s)```sh\n(tenace run -- sh.*?)```", (ROOT / "docs/testing.md").read_text())
    path = {"PATH": f"{BIN}:{os.environ['PATH']}"}
    assert home.run("sh", "-c", example, env=path).stdout.endswith("balance enquiry\ntransfer 100\n")
