"""What a peer beyond loopback gets under default settings. Each test has a network namespace of its own."""

import ctypes
import itertools
import re
import shutil
import socket
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import raw_client
from access import PASSWORD, Guarded, allowed
from certificates import Authority
from harness import PATIENCE, QueueManager, wait_until
from issuer import Key, trust
from raw_client import RawClient
from relay import Relay
from test_java import QUICK_JVM, class_path

import mqi

FAR = "192.0.2.1"  # Not loopback, and only within the namespace.
CLONE_NEWNET = 0x40000000


@pytest.fixture
def network():
    """Moves this thread, and so all that it starts, to a new network namespace."""
    libc = ctypes.CDLL(None)
    with open("/proc/thread-self/ns/net") as usual:
        if libc.unshare(CLONE_NEWNET) != 0:
            pytest.skip("making network namespaces is not permitted here")
        try:
            subprocess.run(f"ip link set lo up && ip address add {FAR}/32 dev lo", shell=True, check=True)
            yield
        finally:
            assert libc.setns(usual.fileno(), CLONE_NEWNET) == 0


class Developer:
    """A developer queue manager, from the container's entry point or another command."""

    def __init__(self, home):
        self.home, self.process = home, None
        self.qmgr = QueueManager(home, "QM1")
        self.config = home.path / "etc"

    def start(self, command="runmqdevserver", **env):
        if self.process:
            self.process.terminate()
            assert self.process.wait(PATIENCE) == 0
        folders = {"TENACE_CONFIG_FOLDER": str(self.config), "TENACE_SECRETS_FOLDER": str(self.config)}
        self.process = self.home.spawn(
            *command.split(), env={"MQ_QMGR_NAME": "QM1", **folders, **env}, stdout=subprocess.PIPE, text=True
        )
        said = ""
        while "MQSERVER" not in said:
            said += self.process.stdout.readline() or pytest.fail(said)
        return said

    @staticmethod
    def admits(host, **how):
        try:
            with mqi.connect("QM1", channel="DEV.APP.SVRCONN", host=host, port=1414, **how) as conn:
                return conn.put("DEV.QUEUE.1", "pay").reason == 0
        except mqi.MQError as error:
            if error.reason != mqi.MQRC_NOT_AUTHORIZED:
                raise
            return False

    def mount(self, folder, **files):
        (self.config / "pki" / folder).mkdir(parents=True)
        for ending, source in files.items():
            shutil.copy(source, self.config / "pki" / folder / f"tls.{ending}")


@pytest.fixture
def developer(network, home):
    return Developer(home)


def test_the_container_makes_up_a_password_for_app_and_shows_it_once(developer):
    said = developer.start()
    assert not developer.admits(FAR) and not developer.admits("127.0.0.1")
    password = re.search(r"user app is (\w+)", said)[1]
    assert not developer.admits(FAR, user="app")
    assert "TENACE_DEV_OPEN=true" in developer.qmgr.log() and password not in developer.qmgr.log()
    assert "user app is" not in developer.start()
    assert developer.admits(FAR, user="app", password=password)


def test_one_variable_opens_the_container_for_as_long_as_it_is_set(developer):
    assert "admits every client as" in developer.start(TENACE_DEV_OPEN="true")
    assert developer.admits(FAR) and developer.admits(FAR, user="app")
    assert "user app is" in developer.start()
    assert not developer.admits(FAR)
    developer.start(TENACE_DEV_OPEN="true")
    assert developer.admits(FAR)
    developer.start(TENACE_DEV_OPEN="true", MQ_APP_PASSWORD="apple")
    assert not developer.admits(FAR)


def test_tenace_dev_is_open_to_loopback_only_and_only_while_it_listens_there(developer):
    developer.start("tenace dev")
    developer.qmgr.mqsc(f"DEFINE LISTENER(FAR) TRPTYPE(TCP) IPADDR('{FAR}') PORT(1414)\nSTART LISTENER(FAR)")
    assert developer.admits("127.0.0.1") and not developer.admits(FAR)
    assert "user app is" in developer.start("tenace dev --address 0.0.0.0")
    assert not developer.admits("127.0.0.1") and not developer.admits(FAR)


def test_mounted_keys_are_the_queue_managers_and_the_channels_need_tls(developer, tmp_path, monkeypatch):
    bank, partner, stranger = (Authority(tmp_path, name) for name in ("bank", "partner", "stranger"))
    for label in ("second", "first"):
        stem = bank.issue(label)
        developer.mount(f"keys/{label}", key=f"{stem}.key", crt=f"{stem}.crt")
    developer.mount("trust/0", crt=partner.certificate)
    developer.start(MQ_APP_PASSWORD="apple")

    def admits(keys, name="first"):
        monkeypatch.setenv("MQSSLKEYR", str(keys))
        pattern = ctypes.create_string_buffer(f"CN={name}".encode())
        peer = {"SSLPeerNamePtr": ctypes.addressof(pattern), "SSLPeerNameLength": len(pattern) - 1}
        return developer.admits(
            FAR, user="app", password="apple", SSLCipherSpec="ANY_TLS12_OR_HIGHER", **peer
        )

    assert admits(bank.certificate) and admits(partner.issue("known", trusts=bank))
    with mqi.fails(mqi.MQRC_SSL_INITIALIZATION_ERROR):
        admits(stranger.issue("unknown", trusts=bank))
    with mqi.fails(mqi.MQRC_SSL_INITIALIZATION_ERROR):
        developer.admits(FAR, user="app", password="apple")
    developer.qmgr.mqsc("ALTER QMGR CERTLABL('second')")
    assert admits(bank.certificate, "second")
    web = developer.home.run("openssl", "s_client", "-connect", f"{FAR}:9443").stdout
    assert re.search(r"subject=.*CN ?= ?first", web)


def test_trust_alone_is_read_and_asks_no_tls_of_the_channels(developer, tmp_path):
    developer.mount("trust/0", crt=Authority(tmp_path, "partner").certificate)
    developer.start(MQ_APP_PASSWORD="apple")
    assert developer.admits(FAR, user="app", password="apple")
    assert Path(developer.qmgr.attribute("QMGR", "SSLKEYR")) == developer.config / "pki"


def test_a_recorded_login_neither_shows_the_password_nor_works_again(qmgr):
    guarded = Guarded(qmgr, ann=[])
    with Relay(guarded.port) as relay:
        mqi.connect("QM1", channel="APP", port=relay.port, user="ann", password=PASSWORD).disconnect()
        sent = [data for _, from_client, data in relay.segments() if from_client]
    assert PASSWORD.encode() not in b"".join(sent)
    with RawClient(guarded.port) as again:
        again.send(*itertools.takewhile(lambda data: data[9] != raw_client.CONNECT, sent))
        assert again.types_until_closed()[-1] == raw_client.STATUS
    qmgr.wait_for_log("the password was not encrypted for this connection")


@pytest.mark.parametrize("product", [b"MQMM09040000", b"TNCE00010000"])
def test_a_peer_that_offers_no_encryption_gets_no_password(network, home, product):
    def pretend(listener):
        with listener.accept()[0] as peer:
            answer = bytearray(raw_client.initial_data("APP"))
            answer[148:160] = product
            peer.sendall(raw_client.segment(raw_client.ID, bytes(answer), 0))
            return peer.makefile("rb").read()

    with socket.create_server((FAR, 1414)) as listener, ThreadPoolExecutor() as pool:
        heard = pool.submit(pretend, listener)
        with mqi.fails(mqi.MQRC_PASSWORD_PROTECTION_ERROR):
            mqi.connect("QM1", channel="APP", host=FAR, port=1414, user="ann", password=PASSWORD)
        assert PASSWORD.encode() not in heard.result()


def test_a_clear_password_from_java_is_refused_beyond_loopback_until_the_channel_allows_it(developer):
    developer.start(MQ_APP_PASSWORD="apple", MQ_ENABLE_EMBEDDED_WEB_SERVER="false")
    qmgr = developer.qmgr
    qmgr.mqsc(
        "DEFINE CHANNEL(PAY) CHLTYPE(SVRCONN)\n"
        "SET CHLAUTH(PAY) TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(CHANNEL)"
    )

    def reasons(host, *channels):
        command = ("java", *QUICK_JVM, *class_path("jakarta"), "LogIn", host, "apple", *channels)
        return developer.home.run(*command, cwd=developer.home.path).stdout.split()

    assert reasons(FAR, "PAY", "DEV.APP.SVRCONN") == ["2035", "2035", "0", "0"]
    assert reasons("127.0.0.1", "PAY") == ["0", "0"]
    assert (
        mqi.connect("QM1", channel="PAY", host=FAR, port=1414, user="app", password="apple").disconnect() == 0
    )
    entry = wait_until(lambda: re.search(r"TEN7005.*Use TLS.* it: (ALTER .*\))", qmgr.log()), "the refusal")
    qmgr.mqsc(entry[1] + "\nALTER CHANNEL(DEV.APP.SVRCONN) CHLTYPE(SVRCONN) CLEARPWD(NO)")
    assert reasons(FAR, "PAY", "DEV.APP.SVRCONN") == ["0", "0", "2035", "2035"]


def test_a_clear_token_is_refused_beyond_loopback(network, qmgr):
    key = Key(qmgr.home.path)
    qmgr.mqsc(
        "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\nSET AUTHREC OBJTYPE(QMGR) PRINCIPAL('ann') AUTHADD(CONNECT)\n"
        "DEFINE LISTENER(L) TRPTYPE(TCP) PORT(1414) CONTROL(QMGR)"
    )
    trust(qmgr, key.pem())
    token = key.token().encode()
    credentials = (
        b"CAUT" + struct.pack("<7I", mqi.MQCSP_AUTH_ID_TOKEN, 0, 0, 0, 0, len(token), len(token)) + token
    )
    for host, reason in (("127.0.0.1", 0), (FAR, mqi.MQRC_NOT_AUTHORIZED)):
        with RawClient(1414, host).negotiate("APP") as client:
            client.send(raw_client.segment(0x0A, credentials))
            client.receive()
            assert client.call(raw_client.CONNECT, b" " * 76 + bytes(44))[0] == reason
    qmgr.wait_for_log("TEN7005")
    mqi.connect("QM1", channel="APP", host=FAR, port=1414, token=token).disconnect()


def test_a_removed_user_loses_its_connections_and_leaves_no_rights_to_a_namesake(qmgr):
    guarded = Guarded(qmgr, ann=[])
    conn = guarded.connect("ann")
    qmgr.home.run("tenace", "user", "remove", "QM1", "ann")
    with mqi.fails(mqi.MQRC_CONNECTION_BROKEN):
        conn.commit()
    guarded.add_user("ann")
    assert not allowed(lambda: guarded.connect("ann"))


def test_a_partner_with_no_user_cannot_forge_a_retained_publication(home):
    near, far = home.create("QM1"), home.create("QM2")
    near.mqsc(
        "DEFINE QLOCAL(DEAD)\nALTER QMGR DEADQ(DEAD)\nDEFINE CHANNEL(C) CHLTYPE(RCVR) MRRTY(0)\n"
        "SET CHLAUTH(C) TYPE(QMGRMAP) QMNAME(QM2) USERSRC(CHANNEL)"
    )
    far.mqsc(
        "DEFINE QLOCAL(QM1) USAGE(XMITQ)\nDEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(QM1) "
        f"CONNAME('127.0.0.1({near.listen(secure=True)})')\nSTART CHANNEL(C)"
    )
    with mqi.connect("QM2") as conn:
        conn.put("SYSTEM.RETAINED.PUB.QUEUE", "forged", qmgr="QM1", Persistence=1)
    wait_until(lambda: near.depth("DEAD") == 1, "the dead letter")
    assert near.depth("SYSTEM.RETAINED.PUB.QUEUE") == 0
