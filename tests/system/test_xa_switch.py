"""The XA switch, as a transaction manager in C uses it."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import xa
from access import PASSWORD, Guarded
from harness import INC, LIB, ROOT
from mqi_fixtures import CHANNEL

import mqi

PROGRAM = ROOT / "tests/system/programs/xa_states.c"
RMERR, INVAL, RMFAIL = -3, -5, -7


def client_string(channel, *ports):
    addresses = ";".join(f"127.0.0.1({port})" for port in ports)
    return f"channel={channel}, trptype=tcp, conname={addresses}, qmname=QM1"


def drive(home, library, flags, *args, qmgr, interrupt=None):
    """Runs the program as its operator, and returns how many cells it tried."""
    program = home.path / f"xa_states_{library}"
    long = "-DLONG=long" if "64" in library else "-DLONG=int"
    link = [f"-L{LIB}", f"-Wl,-rpath,{LIB}", f"-l{library}", "-lmqic" if "mqc" in library else "-lmqm"]
    home.run("cc", "-Wall", "-Werror", long, *flags, f"-I{INC}", PROGRAM, "-o", program, *link)
    process = home.spawn(program, *args, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    for line in process.stdout:
        request, *rest = line.split()
        if request == "passed":
            assert process.wait() == 0
            return int(rest[0])
        if request == "interrupt":
            interrupt()
        else:
            qmgr.home.run("rsvmqtrn", "-m", "QM1", request, xa.listed(qmgr)[rest[0]]["number"])
        print(file=process.stdin, flush=True)
    raise AssertionError(f"the program ended with {process.wait()}")


@pytest.mark.parametrize(
    ("library", "flags"),
    [("mqmxa64_r", []), ("mqmxa", ["-DDYNAMIC"]), ("mqcxa_r", []), ("mqcxa64", ["-DDYNAMIC"])],
)
def test_every_verb_in_every_state(local_site, library, flags):
    open_string = client_string(CHANNEL, local_site.port) if "mqc" in library else "QM1"
    arguments = ("table", open_string, local_site.define())
    assert drive(local_site.home, library, flags, *arguments, qmgr=local_site.qmgr) == 88


def test_every_verb_in_every_state_after_a_kill(own_site):
    qmgr, flags = own_site.qmgr, ["-DDYNAMIC"] * own_site.as_client
    arguments = (
        "interrupt",
        client_string(CHANNEL, own_site.port) if own_site.as_client else "QM1",
        own_site.define(),
    )
    assert (
        drive(qmgr.home, "mqmxa64", flags, *arguments, qmgr=qmgr, interrupt=lambda: qmgr.restart(kill=True))
        == 78
    )


def test_every_verb_in_every_state_after_a_failover(home, group):
    def fail_over():
        first.kill()
        group.active()

    first = group.active()
    arguments = ("interrupt", client_string("APP", group.port), "Q")
    assert drive(home, "mqcxa64_r", [], *arguments, qmgr=first, interrupt=fail_over) == 78
    assert xa.listed(group.active(), "-a") == {}


def test_each_library_exports_both_switches_and_nothing_else():
    for name in [
        f"libmq{side}xa{width}{threads}.so" for side in "mc" for width in ("", "64") for threads in ("", "_r")
    ]:
        symbols = subprocess.check_output(["nm", "-D", "--defined-only", LIB / name], text=True)
        assert symbols.split()[2::3] == ["MQRMIXASwitch", "MQRMIXASwitchDynamic"]


@pytest.mark.parametrize(
    ("open_string", "result", "cause"),
    [
        ("QM9", RMERR, "2058"),
        ("QMNAME=QM1,CHANNEL=A", INVAL, "both CHANNEL and CONNAME"),
        ("QMNAME=QM1,UID=ann,PWD=se,cret", INVAL, "part 4"),
        ("QMNAME=QM1,qmname=QM2", INVAL, "QMNAME twice"),
        ("QMNAME='QM1'", INVAL, "no quotes"),
        ("QMNAME=QM1,TRPTYPE=LU62", INVAL, "must be TCP"),
        ("Q" * 2000, INVAL, "longer than 1024"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_open_string_is_explained_without_its_password(local_site, capfd, open_string, result, cause):
    assert xa.call("open", open_string) == result
    said = capfd.readouterr().err
    assert cause in said and "cret" not in said


def test_the_open_string_logs_in_and_keeps_users_apart(qmgr):
    site = Guarded(qmgr, ann=[], bob=[])
    site.mqsc("SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(PUT)")
    where = client_string("APP", site.port)
    assert xa.call("open", f"{where},UID=ann,PWD=wrong") == RMERR
    with xa.opened(f" {where},\r\n uid=ann, pwd={PASSWORD},\n") as conn, xa.branch("a"):
        conn.put("Q", "x", syncpoint=True)
    with xa.opened(f"{where},UID=bob,PWD={PASSWORD}"):
        assert xa.call("commit", "a") == RMFAIL
    assert xa.listed(qmgr)["a"]["user"] == "ann"


def test_a_login_is_never_dropped_for_that_of_the_threads_connection(qmgr, capfd):
    site = Guarded(qmgr, ann=[], bob=[])
    where = client_string("APP", site.port)
    with site.connect("ann", options=0):
        for login in (f"UID=bob,PWD={PASSWORD}", "UID=ann,PWD=wrong"):
            assert xa.call("open", f"{where},{login}") == RMERR
            assert "another login" in capfd.readouterr().err
        assert xa.call("open", f"{where},UID=ann,PWD={PASSWORD}") == 0
        assert xa.call("close", "") == 0


def test_each_thread_has_its_own_connection_and_any_may_commit(local_site):
    def prepare(gtrid):
        with xa.opened() as conn, xa.branch(gtrid):
            conn.put(queue, gtrid, syncpoint=True)

    queue, gtrids = local_site.define(), [local_site.name() for _ in range(8)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(prepare, gtrids))
    with xa.opened() as conn:
        assert [xa.call("commit", gtrid) for gtrid in gtrids] == [0] * 8
        assert sorted(message.text for message in conn.drain(queue)) == sorted(gtrids)


def test_a_connection_that_served_a_branch_never_reconnects_into_work_of_its_own(own_client_site):
    site, queue = own_client_site, own_client_site.define()
    conn = site.connect(options=mqi.MQCNO_RECONNECT)
    assert xa.call("open", client_string(CHANNEL, site.port)) == 0
    site.qmgr.restart(kill=True)
    assert xa.call("open", client_string(CHANNEL, site.port)) == 0
    with xa.branch("a", prepare=False), mqi.fails(mqi.MQRC_CONNECTION_BROKEN):
        conn.put(queue, "x", syncpoint=True)
    assert xa.call("close", "") == 0
