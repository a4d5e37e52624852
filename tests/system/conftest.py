import os
import shutil
import signal
import tempfile

import pytest
from browser import browser, chromium  # noqa: F401 (fixtures)
from clustering import cluster  # noqa: F401 (a fixture)
from harness import Home
from mqi_fixtures import *  # noqa: F403
from postgres import database  # noqa: F401 (a fixture)
from replicas import group, new_group  # noqa: F401 (fixtures)

from web import web  # noqa: F401 (a fixture)

# A shell's background job ignores SIGINT, and so would every program that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def home(monkeypatch):
    """A private TENACE_HOME, also for the library in this process. Its processes end with the test."""
    private = Home(tempfile.mkdtemp(prefix="tenace-"))
    monkeypatch.setenv("TENACE_HOME", str(private.path))
    for name in [name for name in os.environ if name.startswith("MQ")]:
        monkeypatch.delenv(name)
    yield private
    private.close()
    for log in private.path.glob("qmgrs/*/errors/AMQERR01.LOG"):
        print(f"--- {log}\n{log.read_text(errors='replace')[-3000:]}")  # Shown only if the test failed.
    shutil.rmtree(private.path, ignore_errors=True)


@pytest.fixture
def qmgr(home):
    """QM1, running."""
    return home.create("QM1")
