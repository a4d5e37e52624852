"""runmqsc against a real queue manager."""

import os
import pty
import re
import select
import subprocess

import pytest
from harness import PATIENCE, free_port, wait_until
from mqi_fixtures import CHANNEL, open_to_clients

import mqi
from mqi import mq


def ids(output):
    return re.findall(r"^((?:AMQ|TEN)\d{4}[IWE]):", output, re.MULTILINE)


def answers(qmgr, script):
    return " ".join(ids(qmgr.mqsc(script, check=False)))


def test_the_output_has_the_shape_that_scripts_read(qmgr):
    script = "def ql(pay) +\n  defpsist(yes)\n* note\ndis ql(pay) descr defpsist share\nend\ndelete ql(pay)\n"
    assert qmgr.mqsc(script).splitlines()[1:] == [
        "Starting MQSC for queue manager QM1.",
        "",
        "",
        "     1 : def ql(pay) +",
        "       :   defpsist(yes)",
        "AMQ8006I: Queue created.",
        "       : * note",
        "     2 : dis ql(pay) descr defpsist share",
        "AMQ8409I: Display Queue details.",
        "   QUEUE(PAY)                              TYPE(QLOCAL)",
        "   DEFPSIST(YES)                           DESCR( )",
        "   SHARE",
        "     3 : end",
        "2 MQSC commands read.",
        "No commands have a syntax error.",
        "All valid MQSC commands were processed.",
    ]


def test_exit_codes_and_flags(qmgr, tmp_path):
    def run(*args, script=""):
        return qmgr.home.run("runmqsc", *args, input=script, check=False)

    failed = run("QM1", script="DISPLAY QLOCAL(NONE)\nDEFINE QLOCAL(AFTER)")
    assert (failed.returncode, ids(failed.stdout)) == (10, ["AMQ8147E", "AMQ8006I"])
    assert failed.stdout.endswith("One valid MQSC command could not be processed.\n")
    assert (run("NOSUCH").returncode, ids(run("NOSUCH").stdout)) == (20, ["AMQ8118E"])
    assert run("-f", tmp_path / "missing", "QM1").returncode == run("-f", tmp_path, "QM1").returncode == 20

    (tmp_path / "script").write_text("DEFINE QLOCAL(FILED)")
    assert run("-v", "-f", tmp_path / "script", "QM1").returncode == 0
    assert run("-v", script="DEFINE QLOCAL(Q) MAXDEPTH(-1)").returncode == 10
    quiet = run("-e", "-f", tmp_path / "script", "QM1").stdout
    assert "FILED" not in quiet and ids(quiet) == ["AMQ8006I"]

    qmgr.restart(kill=True)
    assert qmgr.depth("FILED") == 0
    qmgr.stop()
    assert (run("QM1").returncode, ids(run("QM1").stdout)) == (20, ["AMQ8146E"])


def test_commands_as_a_client_and_as_messages_give_the_same_output(qmgr):
    script = "DISPLAY QUEUE(SYSTEM.DEF*) ALL\nDELETE QLOCAL(NONE)\nDISPLAY QMGR DEADQ\n"
    environment = {"MQSERVER": f"{CHANNEL}/TCP/127.0.0.1({open_to_clients(qmgr)})"}
    local = qmgr.home.run("runmqsc", "QM1", input=script, check=False).stdout
    for flags in (["-c"], ["-w", "60", "-m", "QM1"]):
        result = qmgr.home.run("runmqsc", *flags, "QM1", input=script, env=environment, check=False)
        assert result.stdout == local
        assert result.returncode == 10
    dumps = [
        qmgr.home.run("dmpmqcfg", "-m", "QM1", "-a", "-o", "1line", *flags, env=environment)
        for flags in ([], ["-c", "default"])
    ]
    assert dumps[0].stdout.splitlines()[7:] == dumps[1].stdout.splitlines()[7:]


def test_replace_keeps_the_messages_and_warns_that_it_reset_defpsist(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q)\nALTER QLOCAL(Q) DEFPSIST(YES)")
    with mqi.connect("QM1") as conn:
        conn.put("Q", b"pay")
    output = qmgr.mqsc("DEFINE QLOCAL(Q) REPLACE")
    assert ids(output) == ["AMQ8006I", "TEN3003W"] and "DEFPSIST of QLOCAL(Q) from YES to NO" in output
    assert qmgr.attribute("QLOCAL(Q)", "DEFPSIST") == "NO"
    qmgr.wait_for_log("from YES to NO")
    qmgr.restart(kill=True)
    with mqi.connect("QM1") as conn:
        assert conn.get("Q").md.Persistence == mq.MQPER_PERSISTENT
    assert answers(qmgr, "ALTER QL(Q) DEFPSIST(YES)\nDEF QL(Q) DEFPSIST(NO) REPLACE") == "AMQ8008I AMQ8006I"


def test_starting_a_running_listener_fails_unless_its_state_is_ignored(qmgr):
    port = free_port()
    qmgr.mqsc(f"DEFINE LISTENER(L) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT({port})\nSTART LISTENER(L)")
    assert qmgr.attribute("LSSTATUS(L)", "PORT") == str(port)
    assert answers(qmgr, "START LISTENER(L)\nDELETE LISTENER(L)") == "AMQ8730W AMQ8148E"
    qmgr.mqsc("START LISTENER(L) IGNSTATE(YES)\nSTOP LISTENER(L)\nSTOP LISTENER(L) IGNSTATE(YES)")
    assert qmgr.home.run("runmqsc", "QM1", input="STOP LISTENER(L)", check=False).returncode == 10


def test_empty_brackets_are_an_error_on_their_line_and_change_nothing(qmgr):
    output = qmgr.mqsc("* generated\nDEFINE CHANNEL(C) CHLTYPE(SVRCONN) +\n SSLCIPH()", check=False)
    assert "AMQ8405I: Syntax error on line 3" in output and "SSLCIPH(' ')" in output
    assert (
        answers(qmgr, "DISPLAY CHANNEL(C)\nDEFINE CHANNEL(C) CHLTYPE(SVRCONN) SSLCIPH(' ')")
        == "AMQ8147E AMQ8014I"
    )


def test_queues_in_use_resist_change(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q)\nDEFINE QLOCAL(OTHER)\nDEFINE QALIAS(A) TARGET(Q)")
    with mqi.connect("QM1") as conn:
        alias = conn.open("A")
        alias.put(b"x")
        assert answers(
            qmgr, "DELETE QL(Q) PURGE\nCLEAR QL(Q)\nALTER QA(A) TARGET(OTHER)\nDEF QA(A) REPLACE"
        ) == " ".join(["AMQ8148E"] * 4)
        qmgr.mqsc("ALTER QALIAS(A) DEFPSIST(YES)\nALTER QALIAS(A) TARGET(OTHER) FORCE")
        with mqi.fails(mq.MQRC_OBJECT_CHANGED):
            alias.put(b"y")
    assert answers(
        qmgr,
        "DELETE QL(Q)\nDEF QR(Q) REPLACE\nCLEAR QL(A)\nCLEAR QL(Q)\nDELETE QL(Q)\nDELETE QL(Q) IGNSTATE(YES)",
    ) == ("AMQ8143E AMQ8151E AMQ8151E AMQ8022I AMQ8007I AMQ8007I")


def test_generic_names_and_where(qmgr):
    qmgr.mqsc(
        "DEFINE QLOCAL(P.1) MAXDEPTH(1) DESCR('alpha') NOSHARE\n"
        "DEFINE QLOCAL(P.2) MAXDEPTH(2) DEFPSIST(YES)\n"
        "DEFINE QALIAS(P.3) DESCR('also') CLUSTER(HUB)\n"
        "DEFINE NAMELIST(P.4) NAMES(AA,B)\nDEFINE NAMELIST(P.5)"
    )
    for target, found in [
        ("QUEUE(P.*)", "123"),
        ("QLOCAL(P*)", "12"),
        ("Q(P*) TYPE(QALIAS)", "3"),
        ("Q(P*) CLUSTER(H*)", "3"),
        ("Q('p*')", ""),
        ("Q(P*) WHERE(MAXDEPTH LT 2)", "1"),
        ("Q(P*) WHERE(MAXDEPTH LE 2)", "12"),
        ("Q(P*) WHERE(MAXDEPTH GT 1)", "2"),
        ("Q(P*) WHERE(MAXDEPTH GE 1)", "12"),
        ("Q(P*) WHERE(DEFPSIST EQ YES)", "2"),
        ("Q(P*) WHERE(DEFPSIST NE YES)", "13"),
        ("Q(P*) WHERE(SHARE EQ NO)", "1"),
        ("Q(P*) WHERE(DESCR LK 'al*')", "13"),
        ("Q(P*) WHERE(DESCR NL 'alp*')", "23"),
        ("Q(P*) WHERE(DESCR EQ ' ')", "2"),
        ("NL(P*) WHERE(NAMES CT B)", "4"),
        ("NL(P*) WHERE(NAMES EX B)", "5"),
        ("NL(P*) WHERE(NAMES CTG A*)", "4"),
        ("NL(P*) WHERE(NAMES EXG A*)", "5"),
    ]:
        output = qmgr.mqsc("DISPLAY " + target, check=bool(found))
        assert "".join(re.findall(r"\(P\.(\d)\)", output)) == found, target


def test_status_shows_handles_and_failed_calls_and_a_connection_can_be_stopped(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q)")
    with mqi.connect("QM1") as conn:
        queue = conn.open("Q", mq.MQOO_OUTPUT | mq.MQOO_INPUT_EXCLUSIVE)
        for _ in range(3):
            with mqi.fails(mq.MQRC_UNKNOWN_OBJECT_NAME):
                conn.open("NONE")
        queue.put(b"open work", syncpoint=True)
        assert "2085=3" in qmgr.attribute("QMSTATUS", "FAILURES")
        assert qmgr.attribute("QSTATUS(Q)", "UNCOM") == "1"
        assert answers(qmgr, "DISPLAY QSTATUS(Q) CURDEPTH QTIME") == "AMQ8450I"
        assert qmgr.attribute("QSTATUS(Q) TYPE(HANDLE) OPENTYPE(INPUT)", "INPUT") == "EXCL"
        output = qmgr.mqsc("DISPLAY CONN(*) TYPE(ALL) ALL WHERE(OBJNAME EQ Q)")
        assert f"PID({os.getpid()})" in output and "UOWSTATE(ACTIVE)" in output and "MQOO_OUTPUT" in output
        number = re.search(r" CONN\((\w{16})\)", output)[1]
        assert answers(qmgr, f"STOP CONN({number})\nSTOP CONN({number})") == "AMQ8457I AMQ8461E"
        with mqi.fails(mq.MQRC_CONNECTION_BROKEN):
            conn.commit()
    assert qmgr.depth("Q") == 0


def test_what_tenace_does_not_act_on_warns_and_what_it_cannot_enforce_refuses(qmgr):
    port = open_to_clients(qmgr)
    assert (
        answers(qmgr, "DEFINE QLOCAL(Q) CLCHNAME(HUB)\nDEFINE QLOCAL(R) CLCHNAME(' ')")
        == "AMQ8006I TEN3001W AMQ8006I"
    )
    assert answers(qmgr, "DEFINE CHANNEL(C) CHLTYPE(AMQP)\nSTART CHANNEL(C)") == "AMQ8014I TEN3001W AMQ9502E"
    assert (
        answers(qmgr, f"ALTER CHANNEL({CHANNEL}) CHLTYPE(SVRCONN) SCYEXIT('check(Entry)')")
        == "AMQ8016I TEN3002W"
    )
    with pytest.raises(mqi.MQError):
        mqi.connect("QM1", channel=CHANNEL, port=port)
    qmgr.wait_for_log("SCYEXIT")

    qmgr.mqsc("SET POLICY(Q) SIGNALG(SHA256) SIGNER('CN=a') SIGNER('CN=b')")
    with mqi.connect("QM1") as conn:
        with mqi.fails(mq.MQRC_NOT_AUTHORIZED):
            conn.open("Q")
        qmgr.wait_for_log("SIGNALG")
        qmgr.mqsc("DELETE POLICY(Q)")
        conn.open("Q")


def test_a_service_runs_only_when_services_are_allowed(qmgr, tmp_path):
    said = tmp_path / "said"
    qmgr.mqsc(
        f"DEFINE SERVICE(SAY) STARTCMD('/bin/echo') STARTARG('\"+QMNAME+  x\" $HOME;') +\n"
        f" STDOUT('{said}') CONTROL(STARTONLY)\n"
        "DEFINE SERVICE(RUN) SERVTYPE(SERVER) STARTCMD('/bin/sleep') STARTARG(60) STOPCMD('/bin/sh') +\n"
        " STOPARG('-c \"kill +MQ_SERVER_PID+\"')"
    )
    assert "--allow-services" in qmgr.mqsc("START SERVICE(SAY)", check=False)
    qmgr.restart().wait_for_log("--allow-services")
    assert not said.exists()

    qmgr.stop()
    qmgr.home.run("strmqm", "--allow-services", "QM1")
    wait_until(lambda: said.exists() and said.read_text() == "QM1  x $HOME;\n")
    assert (
        answers(qmgr, "START SERVICE(RUN)\nSTART SERVICE(RUN)\nDIS SVSTATUS(RUN)\nSTOP SERVICE(RUN)")
        == "AMQ8733I AMQ8737W AMQ8632I AMQ8732I"
    )
    wait_until(lambda: qmgr.attribute("SVSTATUS(RUN)", "STATUS") is None)


def test_a_terminal_has_editing_history_and_completion(qmgr):
    ours, theirs = pty.openpty()
    process = qmgr.home.spawn("runmqsc", "QM1", stdin=theirs, stdout=theirs, env={"TERM": "xterm"})
    os.close(theirs)

    def type_keys(keys, then):
        os.write(ours, keys)
        screen = b""
        while then not in screen:
            assert select.select([ours], [], [], PATIENCE)[0], screen
            screen += os.read(ours, 4096)
        return screen

    type_keys(b"", b"1 : ")
    assert b"AMQ8006I" in type_keys(b"define ql(typed) defps\t(ys)\x02\x02e\n", b"2 : ")
    assert b"AMQ8150E" in type_keys(b"\x10\n", b"3 : ")
    type_keys(b"end\n", b"could not be processed")
    assert process.wait(PATIENCE) == 10
    os.close(ours)
    assert qmgr.attribute("QLOCAL(TYPED)", "DEFPSIST") == "YES"


def test_each_command_is_answered_before_the_next_is_read(qmgr):
    process = qmgr.home.spawn("runmqsc", "-e", "QM1", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process.stdin.write(b"PING QMGR\n")
    process.stdin.flush()
    assert any(line.startswith(b"AMQ8415I") for line in process.stdout)
    process.communicate(timeout=PATIENCE)
    assert process.returncode == 0
