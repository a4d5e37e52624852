"""TLS on client and message channels."""

import ctypes
import shutil
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
import raw_client
from certificates import Authority
from estate import Channel, admit, await_messages
from relay import Relay

import mqi

ANY = "ANY_TLS12_OR_HIGHER"
REFUSED = mqi.MQRC_SSL_INITIALIZATION_ERROR


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    bank, other = Authority(folder, "bank"), Authority(folder, "other")
    return SimpleNamespace(
        trust_only=str(bank.certificate),
        server=bank.issue("server", rsa=True),
        app=bank.issue("app", "/O=Bank/OU=Retail/OU=Cards/CN=app"),
        locked=bank.issue("locked", password="sesame"),
        expired=bank.issue("expired", days=-1),
        untrusted=other.issue("untrusted", "/O=Bank/CN=app", trusts=bank),
    )


@pytest.fixture
def site(qmgr, keys):
    qmgr.port = qmgr.listen()
    qmgr.mqsc(
        f"ALTER QMGR SSLKEYR('{keys.server}')\nDEFINE QLOCAL(IN)\n"
        f"DEFINE CHANNEL(APP) CHLTYPE(SVRCONN) SSLCIPH({ANY})"
    )
    admit(qmgr, "APP")
    return qmgr


def alter(site, attributes):
    site.mqsc(f"ALTER CHANNEL(APP) CHLTYPE(SVRCONN) {attributes}")


def connect(site, repository, cipher=ANY, peer="", port=None, **sco_fields):
    sco = mqi.MQSCO(Version=6, KeyRepository=repository, **sco_fields)
    cno = mqi.MQCNO(Version=7, SSLConfigPtr=ctypes.addressof(sco))
    name = ctypes.create_string_buffer(peer.encode())
    pattern = {"SSLPeerNamePtr": ctypes.addressof(name), "SSLPeerNameLength": len(peer)}
    return mqi.connect(
        site.name, channel="APP", port=port or site.port, cno=cno, SSLCipherSpec=cipher, **pattern
    )


def refused(site, logged, *args, reason=REFUSED, **more):
    with mqi.fails(reason):
        connect(site, *args, **more)
    site.wait_for_log(logged)


def test_a_client_works_over_each_kind_of_cipher_and_nothing_shows_on_the_wire(site, keys):
    body = b"top secret " * 30000
    named = ["TLS_AES_128_GCM_SHA256", "ECDHE_RSA_AES_128_GCM_SHA256", "TLS_RSA_WITH_AES_256_CBC_SHA256"]
    aliases = {"ANY_TLS12": "ECDHE_RSA_AES_256_GCM_SHA384", "ANY_TLS13_OR_HIGHER": "TLS_AES_256_GCM_SHA384"}
    with Relay(site.port) as relay:
        for cipher in [*named, *aliases]:
            alter(site, f"SSLCIPH({cipher})")
            with connect(site, keys.app, cipher, port=relay.port) as conn:
                conn.put("IN", body)
                assert conn.get("IN").data == body
                status = site.mqsc("DISPLAY CHSTATUS(APP) SSLCIPH SSLPEER")
                assert f"SSLCIPH({aliases.get(cipher, cipher)})" in status
                assert "CN=app,OU=Retail,OU=Cards,O=Bank" in status
        assert not any(b"secret" in data or b"APP     " in data for _, _, data in relay.records)


@pytest.mark.parametrize("cipher", ["ANY_TLS12", "ANY_TLS13"])
def test_a_client_certificate_must_be_there_trusted_and_current(site, keys, cipher):
    refused(site, "AMQ9637E", keys.trust_only, cipher)
    alter(site, "SSLCAUTH(OPTIONAL)")
    connect(site, keys.trust_only, cipher).disconnect()
    refused(site, "unable to get local issuer certificate", keys.untrusted, cipher)
    refused(site, "certificate has expired", keys.expired, cipher)


def test_sslpeer_selects_certificates_at_both_ends(site, keys):
    alter(site, "SSLCAUTH(OPTIONAL) SSLPEER('CN=a*, OU=Retail, O=Bank')")
    connect(site, keys.app, peer="CN=server").disconnect()
    refused(site, "AMQ9636E", keys.server)
    refused(site, "AMQ9637E", keys.trust_only)
    with mqi.fails(mqi.MQRC_SSL_PEER_NAME_MISMATCH):
        connect(site, keys.app, peer="CN=elsewhere")
    with mqi.fails(mqi.MQRC_SSL_PEER_NAME_ERROR):
        connect(site, keys.app, peer="server")


def test_both_ends_must_agree_about_tls(site, keys):
    refused(site, "AMQ9639E", keys.app, "")
    alter(site, "SSLCIPH(ANY_TLS13)")
    refused(site, "AMQ9631E", keys.app, "ANY_TLS12")
    alter(site, "SSLCIPH(' ')")
    refused(site, "the channel has no SSLCIPH", keys.app)
    alter(site, "SSLPEER('CN=app')")
    refused(site, "an SSLPEER but no SSLCIPH", keys.app, "")
    with mqi.fails(mqi.MQRC_UNSUPPORTED_CIPHER_SUITE):
        connect(site, keys.app, "TRIPLE_DES_SHA_US")


def test_a_client_refuses_a_server_that_is_untrusted_or_expired_and_a_new_file_counts_at_once(site, keys):
    (site.folder / "ssl").mkdir(exist_ok=True)
    site.mqsc("ALTER QMGR SSLKEYR(' ')")
    refused(site, "names no PEM file", keys.app)
    for stem in (keys.untrusted, keys.expired, keys.server):
        parts = [Path(stem + ending).read_text() for ending in (".crt", ".pem", ".key")]
        (site.folder / "ssl" / "key.pem").write_text("\ufeff".join(["", *parts]), newline="\r\n")
        if stem == keys.server:
            connect(site, keys.app).disconnect()
        else:
            with mqi.fails(REFUSED):
                connect(site, keys.app)


def test_the_key_repository_can_be_a_folder_or_encrypted_and_its_faults_are_named(
    site, keys, tmp_path, monkeypatch
):
    for ending in (".crt", ".pem", ".key"):
        shutil.copy(keys.locked + ending, tmp_path)
    monkeypatch.setenv("MQSSLKEYR", str(tmp_path))
    with mqi.fails(mqi.MQRC_KEY_REPOSITORY_ERROR):
        connect(site, "")
    monkeypatch.setenv("MQKEYRPWD", "sesame")
    connect(site, "").disconnect()

    site.mqsc(f"ALTER QMGR SSLKEYR('{tmp_path}')")
    refused(site, "needs another password", keys.app)
    site.mqsc("ALTER QMGR KEYRPWD('sesame')")
    connect(site, keys.app).disconnect()
    (tmp_path / "broken.crt").write_text("-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n")
    refused(site, "a damaged certificate", keys.app)
    shutil.copy(keys.app + ".key", tmp_path)
    refused(site, "more than one private key", keys.app)
    assert "sesame" not in site.log()


def test_a_protection_that_cannot_be_given_refuses_tls(site, keys):
    with mqi.fails(mqi.MQRC_SSL_CONFIG_ERROR):
        connect(site, keys.app, FipsRequired=mqi.MQSSL_FIPS_YES)
    site.mqsc("ALTER QMGR SSLFIPS(YES)")
    refused(site, "SSLFIPS", keys.app)


def test_another_tls_client_gets_an_answer_and_a_broken_handshake_harms_nobody(site, keys):
    with socket.create_connection(("127.0.0.1", site.port)) as broken:
        broken.sendall(b"\x16\x03\x01\x00\x20" + bytes(32))
        site.wait_for_log("the TLS handshake failed")
    context = ssl.create_default_context(cafile=keys.trust_only)
    context.load_cert_chain(keys.app + ".crt", keys.app + ".key")
    with context.wrap_socket(
        socket.create_connection(("127.0.0.1", site.port)), server_hostname="server"
    ) as peer:
        peer.sendall(raw_client.segment(raw_client.ID, raw_client.initial_data("APP")))
        assert peer.recv(1000)[28:32] == b"ID  "


def two_ends(home, keys, apart=False):
    a, b = (home.create(name, start=not apart) for name in "AB")
    if apart:
        for end in (a, b):
            end.serve(under=("unshare", "--net"))
    a.mqsc(f"ALTER QMGR SSLKEYR('{keys.app}')")
    b.mqsc(f"ALTER QMGR SSLKEYR('{keys.server}')\nDEFINE QLOCAL(IN)")
    return a, b


def send(body):
    with mqi.connect("A") as conn:
        conn.put("IN", body, qmgr="B", Persistence=1)


def test_a_message_channel_moves_nothing_until_each_end_accepts_the_other(home, keys):
    a, b = two_ends(home, keys)
    Channel(
        a, b, sender=f"SSLCIPH({ANY}) SSLPEER('CN=other')", receiver=f"SSLCIPH({ANY}) SSLPEER('CN=nobody')"
    )
    send(b"x" * 1000000)
    a.wait_for_log("does not match SSLPEER('CN=other')")
    a.mqsc("ALTER CHANNEL(A.TO.B) CHLTYPE(SDR) SSLPEER('CN=server')")
    b.wait_for_log("AMQ9636E")
    a.mqsc(f"ALTER QMGR SSLKEYR('{keys.untrusted}')")
    b.wait_for_log("AMQ9633E")
    b.mqsc("ALTER CHANNEL(A.TO.B) CHLTYPE(RCVR) SSLPEER('CN=app')")
    assert b.depth("IN") == 0
    a.mqsc(f"ALTER QMGR SSLKEYR('{keys.app}')")
    assert await_messages(b, "IN", 1)[0].data == b"x" * 1000000


def test_a_requester_and_a_server_use_tls(home, keys):
    a, b = two_ends(home, keys)
    a.mqsc(f"DEFINE QLOCAL(B) USAGE(XMITQ)\nDEFINE CHANNEL(PULL) CHLTYPE(SVR) XMITQ(B) SSLCIPH({ANY})")
    admit(a, "PULL")
    send("pulled")
    b.mqsc(
        f"DEFINE CHANNEL(PULL) CHLTYPE(RQSTR) CONNAME('127.0.0.1({a.listen()})') SSLCIPH({ANY})\n"
        "START CHANNEL(PULL)"
    )
    assert await_messages(b, "IN", 1)[0].text == "pulled"
    assert "CN=server" in a.attribute("CHSTATUS(PULL)", "SSLPEER")


def test_a_peer_that_vanishes_in_the_handshake_is_a_broken_connection(keys, monkeypatch):
    monkeypatch.setenv("MQSSLKEYR", keys.trust_only)
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as pool:
        attempt = pool.submit(
            mqi.connect, "QM1", channel="APP", port=server.getsockname()[1], SSLCipherSpec=ANY
        )
        server.accept()[0].close()
        assert attempt.exception().reason == mqi.MQRC_CONNECTION_BROKEN
