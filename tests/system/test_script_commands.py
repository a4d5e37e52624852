"""The commands and flags that scripts written for IBM MQ call."""

import shutil
import subprocess

import pytest
from estate import admit
from harness import BIN, BUILD, PATIENCE, free_port, wait_until

import mqi


def read_until(process, text):
    said = ""
    while text not in said:
        said += process.stdout.readline() or pytest.fail(said)
    return said


def talker(home, *words, **options):
    return home.spawn(*words, stdout=subprocess.PIPE, text=True, **options)


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_setmqenv_is_sourced_wherever_it_is_installed(home, shell):
    moved = home.path / "a b" / "bin"
    shutil.copytree(BIN, moved, symlinks=True)
    script = f'set -eu; (. "{moved}/setmqenv" -s; command -v runmqsc; echo "$MQ_INSTALLATION_PATH")'
    assert home.run(shell, "-c", script).stdout.splitlines() == [f"{moved}/runmqsc", str(moved.parent)]
    assert "with a dot in front" in home.run("setmqenv", "-s", check=False).stderr


def test_runmqlsr_waits_for_its_queue_manager_and_ends_by_endmqlsr_or_a_signal(home):
    qmgr, port = home.create("QM1", start=False), free_port()
    listens = lambda: qmgr.attribute("LSSTATUS(*)", "PORT") == str(port)  # noqa: E731
    for end in (lambda _: home.run("endmqlsr", "-w", "-m", "QM1"), subprocess.Popen.terminate):
        listener = home.spawn("runmqlsr", "-t", "tcp", "-i", "127.0.0.1", "-p", port, "-m", "QM1")
        home.run("strmqm", "QM1", check=False)
        wait_until(listens, "the listener")
        with mqi.fails(mqi.MQRC_UNKNOWN_CHANNEL_NAME):
            mqi.connect("QM1", channel="NONE", port=port)
        end(listener)
        assert listener.wait(PATIENCE) == 0 and qmgr.attribute("LISTENER(RUN*)", "PORT") is None
    qmgr.stop()
    home.run("endmqlsr", "-m", "QM1")


def test_runmqchl_returns_when_its_channel_ends(home):
    near, far = home.create("QM1"), home.create("QM2")
    far.mqsc("DEFINE CHANNEL(C) CHLTYPE(RCVR)\nDEFINE QLOCAL(IN)")
    near.mqsc(
        f"DEFINE QLOCAL(QM2) USAGE(XMITQ)\nDEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(QM2) DISCINT(1) "
        f"CONNAME('127.0.0.1({far.listen()})')"
    )
    with mqi.connect("QM1") as conn:
        conn.put("IN", qmgr="QM2")
    home.run("runmqchl", "-c", "C", "-m", "QM1")
    assert far.depth("IN") == 1
    far.stop()
    failed = home.run("runmqchl", "-c", "C", "-m", "QM1", check=False)
    assert failed.returncode == 20 and "ended abnormally" in failed.stderr


def test_a_trigger_monitor_runs_as_a_service_and_amqsstop_ends_it(home):
    qmgr = home.create("QM1", start=False)
    home.run("strmqm", "--allow-services", "QM1")
    qmgr.mqsc(
        "DEFINE SERVICE(T) SERVTYPE(SERVER) STARTCMD('+MQ_INSTALL_PATH+bin/runmqtrm') "
        "STARTARG('-m +QMNAME+') "
        "STOPCMD('+MQ_INSTALL_PATH+bin/amqsstop') STOPARG('-m +QMNAME+ -p +MQ_SERVER_PID+') "
        "STDOUT('+MQ_Q_MGR_DATA_PATH+monitor.out')\nSTART SERVICE(T)"
    )
    wait_until(lambda: qmgr.attribute("QLOCAL(SYSTEM.DEFAULT.INITIATION.QUEUE)", "IPPROCS") == "1", "it")
    with mqi.connect("QM1") as bystander:
        qmgr.mqsc("STOP SERVICE(T)")
        wait_until(lambda: qmgr.attribute("SVSTATUS(T)", "PID") is None, "its end")
        assert bystander.commit() == 0
    assert "Trigger monitor ended" in (qmgr.folder / "monitor.out").read_text()


def test_the_small_commands_answer(qmgr):
    def said(line, code=0):
        result = qmgr.home.run(*line.split(), check=False)
        assert result.returncode == code, result.stderr
        return result.stdout + result.stderr

    line = "      2085  0x00000825  MQRC_UNKNOWN_OBJECT_NAME"
    assert all(line in said(f"mqrc {code}") for code in ("2085", "0x825", "mqrc_unknown_object_name", "-R"))
    assert len(said("mqrc -f 2001 -l 2003").split()) == 9 and "no reason code" in said("mqrc AMQ9999", 1)
    assert "Running" in said("dspmqcsv QM1") and "running" in said("strmqcsv QM1")
    assert "AMQ8118E" in said("dspmqcsv NONE", 20) and "setmqaut" in said("strmqcsv -a QM1", 20)
    assert "no channel initiator" in said("runmqchi -m QM1 -q X")
    assert f"   DataPath={qmgr.folder}\n" in said("dspmqinf QM1") and "AMQ8118E" in said("dspmqinf NONE", 16)
    assert said("dspmqinf -o command QM1").startswith("addmqinf -s QueueManager -v Name=")
    assert "no effect" in said("mqlicense -accept") and "no effect" in said(f"setmqinst -i -p {BUILD}")
    assert said("dspmqver -f 2 -b") == "9.4.0.0\n" and "tenace-" in said("dspmqver -f 4 -b")
    assert "ALTER QMGR" in said("dmpmqcfg -M QM1") and said("runmqserver -i") == ""
    qmgr.stop()
    assert "no effect" in said("strmqm -r QM1") and "no effect" in said("strmqm -a QM1") and not qmgr.pid


def test_variables_of_crtmqm_are_filled_into_its_scripts(home):
    script = home.path / "auto.mqsc"
    script.write_text("DEFINE CHANNEL('+QMNAME+.IN') CHLTYPE(RQSTR) CONNAME('+CONNAME+')", "utf-16")
    qmgr = home.create("QM1", "-ic", script, "-iv", "CONNAME=far(1500)")
    assert qmgr.attribute("CHANNEL(QM1.IN)", "CONNAME") == "far(1500)"


def test_amqspub_reaches_amqssub(qmgr):
    subscriber = talker(qmgr.home, "amqssub", "price/#", "QM1")
    read_until(subscriber, "Calling MQGET")
    assert "target topic is price/tea" in qmgr.home.run("amqspub", "price/tea", "QM1", input="4\n5\n").stdout
    assert "message <4>" in read_until(subscriber, "message <5>")


def test_the_reconnecting_samples_ride_out_a_crash(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q)\nDEFINE CHANNEL(APP) CHLTYPE(SVRCONN)")
    env = {"MQSERVER": f"APP/TCP/127.0.0.1({qmgr.listen()})"}
    admit(qmgr, "APP")
    getter, putter = (talker(qmgr.home, name, "Q", "QM1", env=env) for name in ("amqsghac", "amqsphac"))
    read_until(getter, "message <Message 1>")
    read_until(putter, "message <Message 1>")
    qmgr.restart(kill=True)
    for sample in (getter, putter):
        assert "EVENT : Connection Reconnected" in read_until(sample, "message <Message 2>")
