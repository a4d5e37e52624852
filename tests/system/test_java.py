"""IBM's Java and JMS clients against a real queue manager. The scenarios are in tests/java."""

import contextlib
import os
import subprocess
import threading
import time
import zipfile
from itertools import product

import pytest
from certificates import Authority
from harness import PATIENCE, ROOT, QueueManager, free_port, wait_until
from issuer import Key, trust
from raw_client import HEARTBEAT
from relay import Relay

import mqi

CLIENTS = ROOT / "build" / "java"
QUICK_JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8")

pytestmark = pytest.mark.skipif(not CLIENTS.exists(), reason="run scripts/build-java-tests first")


def class_path(folder):
    return "-cp", f"{CLIENTS / folder}/classes:{CLIENTS / folder}/lib/*"


class Host:
    """Does what a scenario asks for: each method is a verb."""

    def __init__(self, qmgr, cleanup):
        self.qmgr, self.cleanup = qmgr, cleanup
        self.port = qmgr.listen()
        self.outcomes = {}
        self.link = None

    def begin(self, scenario):
        self.outcomes[scenario] = "unfinished"

    def passed(self, scenario):
        self.outcomes[scenario] = "passed"

    def failed(self, words):
        scenario, _, cause = words.partition(" ")
        self.outcomes[scenario] = f"failed {cause}"

    def mqsc(self, command):
        self.qmgr.mqsc(command)

    def depth(self, queue):
        return self.qmgr.depth(queue)

    def crash(self, _):
        self.qmgr.restart(kill=True)

    def end(self, flags):
        self.qmgr.home.run("endmqm", *flags.split(), "QM1")

    def start_once_ended(self, _):
        wait_until(lambda: not self.qmgr.pid, "the queue manager to end")
        self.qmgr.start()

    def put(self, words):
        with mqi.connect("QM1") as conn:
            conn.put(*words.split(), Format=mqi.MQFMT_STRING)

    def drain(self, queue):
        with mqi.connect("QM1") as conn, conn.open(queue) as opened:
            messages = opened.browse(mqi.MQGMO_NO_PROPERTIES)
        return " ".join(message.text for message in messages)

    def echo_in_c(self, queue):
        self.qmgr.home.run(self.qmgr.home.compile(ROOT / "tests/java/echo.c"), queue)

    def await_get(self, _):
        wait_until(lambda: "SUBSTATE(MQGET)" in self.qmgr.mqsc("DISPLAY CHSTATUS(APP) SUBSTATE"), "a get")

    def await_empty(self, queue):
        status = f"DISPLAY QSTATUS('{queue}') CURDEPTH UNCOM"
        wait_until(lambda: {"CURDEPTH(0)", "UNCOM(NO)"} <= set(self.qmgr.mqsc(status).split()), timeout=300)

    def secure_channel(self, name):
        authority = Authority(self.qmgr.home.path, "authority")
        self.qmgr.mqsc(
            f"ALTER QMGR SSLKEYR('{authority.issue('qm1')}')\n"
            f"DEFINE CHANNEL({name}) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER) SSLCAUTH(OPTIONAL) REPLACE"
        )
        return authority.certificate

    def token(self, seconds):
        key = Key(self.qmgr.home.path)
        with open(self.qmgr.folder / "issuer.keys", "a") as keys:
            keys.write(key.pem())
        return key.token(exp=time.time() + int(seconds), padding="x" * 3000)

    def relay(self, _):
        self.link = self.cleanup.enter_context(Relay(self.port))
        return self.link.port

    def await_heartbeats(self, count):
        wait_until(lambda: sum(data[9] == HEARTBEAT for *_, data in self.link.segments()) >= int(count))

    def relayed_bytes(self, _):
        """To the queue manager and from it, since the last time."""
        records, self.link.records = self.link.records, []
        return " ".join(str(sum(len(data) for _, way, data in records if way == up)) for up in (True, False))

    def await_log(self, text):
        self.qmgr.wait_for_log(text)

    def await_depth(self, words):
        queue, depth = words.split()
        wait_until(lambda: self.qmgr.depth(queue) == int(depth), f"a depth of {depth}")

    def cut_relay_after(self, count):
        self.link.bytes_until_cut = int(count)

    def freeze_relay(self, _):
        self.link.flowing.clear()


def run_hosted(qmgr, folder, main, *arguments):
    """Runs a class whose first argument is the port, does what it asks for, and returns its outcomes."""
    qmgr.mqsc("DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)")
    with contextlib.ExitStack() as cleanup:
        host = Host(qmgr, cleanup)
        command = (*class_path(folder), main, host.port, *arguments)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        java = qmgr.home.spawn("java", *QUICK_JVM, *command, cwd=qmgr.home.path, **pipes)
        watchdog = threading.Timer(8 * PATIENCE, java.kill)
        watchdog.start()
        cleanup.callback(watchdog.cancel)
        for line in java.stdout:
            if line.startswith("? "):
                _, verb, argument = line.rstrip("\n").split(" ", 2)
                print(getattr(host, verb)(argument), file=java.stdin)
        assert java.wait() == 0, host.outcomes
    assert not list(qmgr.home.path.glob("FFDC/*")), "the client recorded an internal failure"
    return host.outcomes


def expect_to_pass(qmgr, client, scenarios, *more):
    outcomes = run_hosted(
        qmgr, client, "Scenarios", scenarios, os.environ.get("TENACE_JAVA_ONLY", ".*"), *more
    )
    assert outcomes
    assert not [name for name, outcome in outcomes.items() if outcome != "passed"]


@pytest.mark.parametrize(
    ("client", "scenarios"),
    [
        ("jakarta", "Soak"),
        ("jakarta", "Selectors"),
        ("jakarta", "Reports"),
        ("jakarta", "Branches"),
        ("jakarta", "Delays"),
        ("jakarta", "ReadAhead"),
        ("javax", "Compression"),
        ("javax", "ConnectionConsumers"),
        *product(["javax", "jakarta"], ["BaseClasses", "PointToPoint", "Topics", "Crashes"]),
    ],
)
def test_java(qmgr, client, scenarios):
    expect_to_pass(qmgr, client, scenarios)


@pytest.mark.parametrize(
    ("client", "scenarios"), [("javax", "Tokens"), *product(["jakarta"], ["Tokens", "Branches", "Topics"])]
)
def test_java_at_the_protocol_level_that_tokens_need(qmgr, client, scenarios):
    trust(qmgr, "")
    expect_to_pass(qmgr, client, scenarios, "tls")


# JORAM's cases that fail inside IBM's client, each with a part of its failure.
JORAM_FAILS_IN_THE_CLIENT = {
    "MessageHeaderTest.testJMSReplyTo_2": "should be a TemporaryQueue",
    "UnifiedSessionTest.testCreateDurableConnectionConsumerOnQueueConnection": "JMSCC1084",
}


def test_joram_conformance(qmgr):
    with zipfile.ZipFile(CLIENTS / "joram/lib/joram-jms-tests-1.0.jar") as jar:
        classes = [name[:-6].replace("/", ".") for name in jar.namelist() if name.endswith("Test.class")]
    outcomes = run_hosted(qmgr, "joram", "Joram", *classes)
    failures = {name: outcome for name, outcome in outcomes.items() if outcome != "passed"}
    assert len(outcomes) == 196
    assert failures.keys() == JORAM_FAILS_IN_THE_CLIENT.keys(), failures
    assert all(cause in failures[name] for name, cause in JORAM_FAILS_IN_THE_CLIENT.items()), failures


def test_the_spring_boot_example_runs_against_a_developer_queue_manager(home, monkeypatch):
    monkeypatch.setenv("MQ_APP_PASSWORD", "chosen by the test")
    port = free_port()
    home.spawn("tenace", "dev", "--port", port, "--http", "off", stdout=subprocess.DEVNULL)
    wait_until(lambda: "AMQ5026" in QueueManager(home, "QM1").log(), "the listener")
    command = (*class_path("spring"), "example.Bank", f"--ibm.mq.connName=127.0.0.1({port})")
    output = home.run("java", *QUICK_JVM, *command, cwd=home.path, timeout=4 * PATIENCE).stdout
    assert output.splitlines() == ["Receipt: booked 250", "Balance: 250"]
