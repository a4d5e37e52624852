"""Software that was written for IBM MQ, unmodified. scripts/install-bindings provides it."""

import re
import shutil
import subprocess

import pytest
from harness import BUILD, INC, ROOT, QueueManager, free_port
from outside_readers import BINDINGS, PYTHON, SOURCES, as_user

import mqi

EXPECTED = """survivors p1=1 p2=1
syncpoint done=1
reply ping-pong
properties body EUR 42
publication news
"""
CONSUMER = "consumer c0 c1 c2\n"
# What must exist, the command, and what its second step prints.
PROGRAMS = {
    "pymqi": (PYTHON, [PYTHON, SOURCES / "scenarios.py", "pymqi"], EXPECTED),
    "ibmmq": (PYTHON, [PYTHON, SOURCES / "scenarios.py", "ibmmq"], EXPECTED),
    "node": (BINDINGS / "node/installed.json", ["node", SOURCES / "node/scenarios.js"], EXPECTED + CONSUMER),
    "go": (BINDINGS / "go/scenarios", [BINDINGS / "go/scenarios"], EXPECTED + CONSUMER),
}


def need(path):
    if not path.exists():
        pytest.skip("not installed: run scripts/install-bindings")


def run_as_user(home, *command, env=None, **options):
    env = {"NODE_PATH": str(BINDINGS / "node/node_modules"), **(env or {})}
    return home.run(*as_user(*command), env=env, **options)


@pytest.mark.parametrize("binding", PROGRAMS)
def test_a_binding_works_across_a_restart(own_site, binding):
    marker, command, expected = PROGRAMS[binding]
    need(marker)
    queue, env = (
        own_site.define("DEFPSIST(YES)"),
        {"MQSERVER": own_site.mqserver if own_site.as_client else ""},
    )
    run_as_user(own_site.home, *command, "before", queue, env=env)
    own_site.qmgr.restart(kill=True)
    assert run_as_user(own_site.home, *command, "after", queue, env=env).stdout == expected


def test_the_python_bindings_own_test_suite_passes(home):
    need(PYTHON)
    port, passwords = free_port(), {"MQ_ADMIN_PASSWORD": "password", "MQ_APP_PASSWORD": "password"}
    dev = home.spawn("tenace", "dev", "--http", "off", "--port", port, env=passwords, stdout=subprocess.PIPE)
    assert any(b"MQSERVER" in line for line in dev.stdout), QueueManager(home, "QM1").log()
    home.run("tenace", "put", "QM1", "DEV.QUEUE.3", "Its filter tests expect some queue to hold a message.")
    env = {"PY_IBMMQ_TEST_QM_HOST": "127.0.0.1", "PY_IBMMQ_TEST_QM_PORT": str(port)}
    suite = BINDINGS / "python/sdist/code/tests"
    report = run_as_user(home, PYTHON, "-m", "unittest", "discover", env=env, cwd=suite, timeout=200).stderr
    assert re.search(r"Ran 118 tests .*\n\nOK \(skipped=\d+\)", report), report


def test_cobol_puts_ebcdic_and_python_gets_utf8_after_a_restart(own_site, tmp_path):
    need(PYTHON)
    if not shutil.which("cobc"):
        pytest.skip("GnuCOBOL is not installed")
    home, queue, program = own_site.home, own_site.define(), tmp_path / "transfer"
    env = {"MQSERVER": own_site.mqserver if own_site.as_client else ""}
    linked = ["-fstatic-call", f"-L{BUILD}/lib64", "-lmqicb"] if own_site.as_client else []
    run_as_user(home, "cobc", "-x", ROOT / "examples/transfer.cob", "-o", program, *linked)
    run_as_user(home, program, "QM1", queue, env=env)
    own_site.qmgr.restart(kill=True)
    assert own_site.connect().browse(queue)[0].data == "PAY 100 £".encode("cp037")
    result = run_as_user(home, *PROGRAMS["ibmmq"][1], "survivors", queue, env={"PYTHONUTF8": "1", **env})
    assert result.stdout == "survivors PAY 100 £=1\n"


def test_each_copybook_has_the_length_of_its_c_structure(home, tmp_path):
    if not shutil.which("cobc"):
        pytest.skip("GnuCOBOL is not installed")
    books = sorted(path.stem for path in INC.glob("*.cpy"))
    structures = [book for book in books if hasattr(mqi, book[1:-1])]
    lines = ["PROGRAM-ID. LENGTHS.", "DATA DIVISION.", "WORKING-STORAGE SECTION."]
    lines += [f"01 ITEM-{book}. COPY {book}." for book in books]
    lines += ["PROCEDURE DIVISION.", *(f"DISPLAY LENGTH OF ITEM-{book}" for book in structures), "."]
    (tmp_path / "lengths.cob").write_text("".join(f"{'':7}{line}\n" for line in lines))
    compiled = run_as_user(home, "cobc", "-x", "-frelax-syntax-checks", "lengths.cob", cwd=tmp_path)
    assert ".cpy" not in compiled.stderr
    lengths = re.findall(r"\d+", home.run(tmp_path / "lengths").stdout)
    assert list(map(int, lengths)) == [len(getattr(mqi, book[1:-1]).defaults) for book in structures]
