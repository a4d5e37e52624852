"""A channel between two network namespaces that the test makes, with the default security settings."""

import subprocess

import pytest
from certificates import Authority
from estate import await_messages

import mqi


def can_join_namespaces():
    probe = "unshare --net ip link add name left type veth peer name right"
    return subprocess.run(probe.split(), capture_output=True).returncode == 0


def test_a_channel_runs_with_mutual_tls_between_two_network_namespaces(home, tmp_path):
    if not can_join_namespaces():
        pytest.skip("making network namespaces is not permitted here")
    bank = Authority(tmp_path, "bank")
    a, b = (home.create(name, start=False) for name in "AB")
    for end in (a, b):
        end.serve(under=("unshare", "--net"))
        end.mqsc(f"ALTER QMGR SSLKEYR('{bank.issue(end.name)}')")

    def ip(end, command):
        home.run("nsenter", "--target", end.pid, "--net", "ip", *command.split())

    ip(a, f"link add name wire type veth peer name wire netns {b.pid}")
    for end, address in ((a, "192.0.2.1"), (b, "192.0.2.2")):
        ip(end, f"address add {address}/24 dev wire")
        ip(end, "link set wire up")
    b.mqsc(
        "DEFINE QLOCAL(IN)\nDEFINE LISTENER(L) TRPTYPE(TCP) PORT(1414)\nSTART LISTENER(L)\n"
        "DEFINE CHANNEL(A.TO.B) CHLTYPE(RCVR) SSLCIPH(ANY_TLS13) SSLCAUTH(REQUIRED) SSLPEER('CN=A')"
    )
    a.mqsc(
        "DEFINE QLOCAL(B) USAGE(XMITQ)\nDEFINE CHANNEL(A.TO.B) CHLTYPE(SDR) XMITQ(B) CONNAME('192.0.2.2') "
        "SHORTTMR(1) SSLCIPH(ANY_TLS13) SSLPEER('CN=B')\nSTART CHANNEL(A.TO.B)"
    )
    with mqi.connect("A") as conn:
        conn.put("IN", "across", qmgr="B", Persistence=1)
    assert await_messages(b, "IN", 1)[0].text == "across"
    assert b.attribute("CHSTATUS(A.TO.B)", "CONNAME") == "192.0.2.1"
    assert "CN=A" in b.attribute("CHSTATUS(A.TO.B)", "SSLPEER")
