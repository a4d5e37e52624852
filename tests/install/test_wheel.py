"""The wheel and the JUnit extension."""

import re
import shutil

from harness import ROOT

FIXTURE_TESTS = """
import os, pytest, tenace

pytestmark = pytest.mark.mqsc("alias.mqsc")

@pytest.mark.parametrize("turn", [1, 2])
def test_scripts_and_purges(queue_manager, turn):
    assert os.environ["TENACE_PORT"] == str(queue_manager.port)
    queue_manager.mqsc("DEFINE QLOCAL(MINE)")
    queue_manager.put("PAYMENTS", b"\\xff\\x00\\n")
    queue_manager.put("PAYMENTS", "")
    queue_manager.put("PAY", "caf\\xe9\\n")
    [purged] = queue_manager.crash(stay_down=True).messages
    assert (purged.queue, purged.data) == ("PAYMENTS", "caf\\xe9\\n".encode()) and "QALIAS(PAY)" in purged.why
    with pytest.raises(tenace.TenaceError, match="2059"):
        queue_manager.put("PAY", "refused")
    queue_manager.restart()
    assert queue_manager.get_all("PAYMENTS") == [b"\\xff\\x00\\n", b""]

def test_a_bad_script():
    with pytest.raises(tenace.TenaceError, match="alias.mqsc:1"):
        tenace.QueueManager(["tests/alias.mqsc", "tests/alias.mqsc"])
"""
BINDING_TEST = """
import {0} as mq

def test_over_tcp(queue_manager):
    qm = queue_manager
    connection = mq.connect(qm.name, qm.channel, qm.conn_name, qm.user, qm.password)
    connection.put1("DEV.QUEUE.1", b"transfer", mq.MD(Persistence=1))
    qm.crash()
    assert mq.Queue(mq.QueueManager(qm.name), "DEV.QUEUE.1").get() == b"transfer"
"""


def test_the_pytest_example(user):
    shutil.copy(ROOT / "examples/pytest/test_payments.py", user.folder)
    assert "1 passed" in user.run("pytest", "test_payments.py")
    assert "QMNAME(QM1)" in user.run("tenace", "run", "--", "sh", "-c", "echo DISPLAY QMGR | runmqsc")
    assert list(user.folder.glob("*/lib/*/site-packages/tenace/prefix/licences/libraft"))


def test_the_fixture(user):
    (user.folder / "tests").mkdir()
    (user.folder / "pytest.ini").write_text(
        "[pytest]\ntenace_mqsc = queues.mqsc\naddopts = --strict-markers\n"
    )
    (user.folder / "queues.mqsc").write_text("DEFINE QLOCAL(PAYMENTS) DEFPSIST(YES)\n")
    (user.folder / "tests/alias.mqsc").write_text("DEFINE QALIAS(PAY) TARGET(PAYMENTS)\n")
    (user.folder / "tests/test_it.py").write_text(FIXTURE_TESTS)
    assert "3 passed" in user.run("pytest", "tests")
    (user.folder / "test_failing.py").write_text("def test_it(queue_manager):\n    assert False\n")
    assert re.search("(?s)The log of QM1.*AMQ8003", user.run("sh", "-c", "! pytest test_failing.py"))


def test_ibms_python_bindings_build_against_it(user):
    [commands] = re.findall(r"(?s)```sh\n(eval .*?)```", (ROOT / "docs/testing.md").read_text())
    for binding in ("ibmmq", "pymqi"):
        (user.folder / f"test_{binding}.py").write_text(BINDING_TEST.format(binding))
    script = commands.replace("ibmmq", "ibmmq pymqi").replace("pytest", "pytest test_*.py")
    assert "2 passed" in user.run("sh", "-ec", script)


def test_the_junit_extension_and_its_example(user):
    shutil.copytree(ROOT / "packaging/junit", user.folder / "extension")
    shutil.copytree(ROOT / "examples/junit", user.folder / "example")
    user.env["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    assert "Tests run: 6, Failures: 0" in user.run("mvn", "--batch-mode", "--file", "extension", "install")
    assert "Tests run: 1, Failures: 0" in user.run("mvn", "--batch-mode", "--file", "example", "test")
