"""While a name service or a key file does not answer, the queue manager serves those who do not need it."""

import contextlib
import ssl
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest
from certificates import Authority
from estate import await_messages
from harness import ROOT, free_port, wait_until

import mqi


@pytest.fixture
def slowed(home):
    """QM1, with the slow services, a listener on `port` and HTTPS on `https_port`."""
    shim = home.path / "slow.so"
    home.run("cc", "-shared", "-fPIC", ROOT / "tests/system/programs/slow_services.c", "-o", shim)
    qmgr = home.create("QM1", start=False)
    qmgr.authority = Authority(home.path, "authority")
    keys, qmgr.https_port = qmgr.authority.issue("slow"), free_port()
    qmgr.serve("--http", f"127.0.0.1:{qmgr.https_port}", "--http-keys", keys, env={"LD_PRELOAD": str(shim)})
    qmgr.mqsc(f"ALTER QMGR SSLKEYR('{keys}')\nDEFINE QLOCAL(Q)\nDEFINE QLOCAL(BESIDE)")
    qmgr.port = qmgr.listen()
    return qmgr


def held_up(qmgr, action):
    """Puts a message while `action` is held up, and then returns what `action` does."""
    hold = qmgr.home.path / "hold"
    hold.touch()
    with ThreadPoolExecutor() as pool, contextlib.ExitStack() as cleanup:
        cleanup.callback(hold.unlink)
        outcome = pool.submit(action)
        wait_until((qmgr.home.path / "held").exists, "the slow service to be asked")
        qmgr.home.run("tenace", "put", "QM1", "BESIDE", "--persistent", "meanwhile")
    return outcome.result()


@pytest.mark.parametrize(("kind", "sender_kind"), [("RCVR", "SDR"), ("RQSTR", "SVR")])
def test_the_account_of_a_message_channel(slowed, kind, sender_kind):
    other = slowed.home.create("QM2")
    slowed.mqsc(
        f"DEFINE CHANNEL(C) CHLTYPE({kind}) MCAUSER('slow') "
        + (f"CONNAME('127.0.0.1({other.listen()})')\n" if kind == "RQSTR" else "\n")
        + "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('slow') AUTHADD(CONNECT,SETALL)\n"
        "SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('slow') AUTHADD(PUT,SETALL)"
    )
    other.mqsc(
        "DEFINE QLOCAL(QM1) USAGE(XMITQ)\n"
        f"DEFINE CHANNEL(C) CHLTYPE({sender_kind}) XMITQ(QM1) CONNAME('127.0.0.1({slowed.port})')"
    )
    with mqi.connect("QM2") as conn:
        conn.put("Q", "across", qmgr="QM1")
    held_up(slowed, lambda: (other if kind == "RCVR" else slowed).mqsc("START CHANNEL(C)"))
    assert await_messages(slowed, "Q", 1)[0].text == "across"


def test_the_account_that_a_command_names(slowed):
    slowed.mqsc("SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) GROUP('nobody') AUTHADD(PUT)")
    command = "DISPLAY ENTAUTH PRINCIPAL('slow') OBJTYPE(QUEUE) OBJNAME(Q)"
    assert "AUTHLIST(PUT)" in held_up(slowed, lambda: slowed.mqsc(command))


def test_the_host_name_of_a_listener(slowed):
    port = free_port()
    slowed.mqsc(
        f"DEFINE LISTENER(L) TRPTYPE(TCP) IPADDR('slow.test') PORT({port})\n"
        "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)"
    )
    held_up(slowed, lambda: slowed.mqsc("START LISTENER(L)"))
    assert mqi.connect("QM1", channel="APP", port=port).disconnect() == 0


def test_the_keys_of_a_channel_that_is_called(slowed, monkeypatch):
    slowed.mqsc("DEFINE CHANNEL(APP) CHLTYPE(SVRCONN) SSLCIPH(ANY) SSLCAUTH(OPTIONAL)")
    monkeypatch.setenv("MQSSLKEYR", str(slowed.authority.certificate))
    conn = held_up(slowed, lambda: mqi.connect("QM1", channel="APP", port=slowed.port, SSLCipherSpec="ANY"))
    assert conn.disconnect() == 0


def test_the_keys_of_a_channel_that_calls(slowed):
    other = slowed.home.create("QM2")
    other.mqsc(
        f"ALTER QMGR SSLKEYR('{slowed.authority.issue('qm2')}')\nDEFINE CHANNEL(C) CHLTYPE(RCVR) SSLCIPH(ANY)"
    )
    slowed.mqsc(
        "DEFINE QLOCAL(QM2) USAGE(XMITQ)\n"
        f"DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(QM2) CONNAME('127.0.0.1({other.listen()})') SSLCIPH(ANY)"
    )
    assert "AMQ8020" in held_up(slowed, lambda: slowed.mqsc("PING CHANNEL(C)"))


def test_the_keys_of_the_web_server(slowed):
    tls = ssl.create_default_context(cafile=slowed.authority.certificate)
    tls.check_hostname = False
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
    )
    assert (
        held_up(slowed, lambda: opener.open(f"https://127.0.0.1:{slowed.https_port}/healthz")).status == 200
    )
