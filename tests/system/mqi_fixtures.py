"""Fixtures for tests of the MQI. A test that takes `site` or `conn` runs twice: locally and as a client."""

import itertools
import os
import shutil
import tempfile

import pytest
from harness import Home

import mqi

CHANNEL = "MQI.SVRCONN"
_numbers = itertools.count(1)


class Site:
    """A running queue manager with a listener, and one way of connecting to it."""

    def __init__(self, qmgr, port, as_client):
        self.qmgr, self.home, self.port, self.as_client = qmgr, qmgr.home, port, as_client
        self.mqserver = f"{CHANNEL}/TCP/127.0.0.1({port})"
        self._connections = []

    def connect(self, **more):
        how = {"channel": CHANNEL, "port": self.port} if self.as_client else {}
        self._connections.append(mqi.connect(self.qmgr.name, **{**how, **more}))
        return self._connections[-1]

    @staticmethod
    def name():
        """One that no other test uses."""
        return f"T{next(_numbers)}"

    def define(self, attributes="", kind="QLOCAL"):
        name = self.name()
        self.qmgr.mqsc(f"DEFINE {kind}({name}) {attributes}")
        return name

    def close(self):
        for connection in self._connections:
            connection.__exit__()


def open_to_clients(qmgr):
    qmgr.mqsc(
        f"ALTER QMGR MAXMSGL({100 << 20})\nDEFINE CHANNEL({CHANNEL}) CHLTYPE(SVRCONN) MAXMSGL({100 << 20})"
    )
    return qmgr.listen()


@pytest.fixture(scope="session")
def shared_qmgr():
    home = Home(tempfile.mkdtemp(prefix="tenace-"))
    qmgr = home.create("QM1")
    yield qmgr, open_to_clients(qmgr)
    home.close()
    shutil.rmtree(home.path, ignore_errors=True)


def shared_site(shared_qmgr, monkeypatch, as_client):
    qmgr, port = shared_qmgr
    monkeypatch.setenv("TENACE_HOME", str(qmgr.home.path))
    for name in [name for name in os.environ if name.startswith("MQ")]:
        monkeypatch.delenv(name)
    site = Site(qmgr, port, as_client)
    yield site
    site.close()


@pytest.fixture(params=["local", "client"])
def site(request, shared_qmgr, monkeypatch):
    """Many tests share this queue manager: use `own_site` to stop it or alter it."""
    yield from shared_site(shared_qmgr, monkeypatch, request.param == "client")


@pytest.fixture
def local_site(shared_qmgr, monkeypatch):
    yield from shared_site(shared_qmgr, monkeypatch, False)


@pytest.fixture
def client_site(shared_qmgr, monkeypatch):
    yield from shared_site(shared_qmgr, monkeypatch, True)


@pytest.fixture(params=["local", "client"])
def own_site(request, qmgr):
    site = Site(qmgr, open_to_clients(qmgr), request.param == "client")
    yield site
    site.close()


@pytest.fixture
def own_client_site(qmgr):
    site = Site(qmgr, open_to_clients(qmgr), True)
    yield site
    site.close()


@pytest.fixture
def conn(site):
    return site.connect()


@pytest.fixture
def queue(site, conn):
    """A new, empty queue with the default attributes, open for everything."""
    return conn.open(site.define(), mqi.OPEN_FOR_ALL | mqi.MQOO_SET)
