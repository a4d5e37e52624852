"""PKCS #12 files, labels, revocation lists and the purposes of certificates."""

import re
import shutil
from pathlib import Path

import pytest
from certificates import Authority, openssl
from estate import admit
from harness import wait_until
from test_tls import ANY, connect, refused

import mqi

PASSWORD = "sesame"


@pytest.fixture
def bank(tmp_path):
    return Authority(tmp_path, "bank")


@pytest.fixture
def site(qmgr, bank):
    qmgr.port = qmgr.listen()
    qmgr.mqsc(
        f"ALTER QMGR SSLKEYR('{bank.issue('server')}')\nDEFINE CHANNEL(APP) CHLTYPE(SVRCONN) SSLCIPH({ANY})"
    )
    admit(qmgr, "APP")
    return qmgr


def pack(home, bank, *labels):
    """Returns the stem of a PKCS #12 file with a key for each label, whose certificate has that CN."""
    stem = bank.folder / "-".join(("keys", *labels))
    for label in labels:
        one = bank.issue(label)
        files = (
            "-inkey",
            f"{one}.key",
            "-in",
            f"{one}.crt",
            "-certfile",
            bank.certificate,
            "-out",
            f"{one}.pfx",
        )
        openssl("pkcs12", "-export", "-name", label, "-passout", f"pass:{PASSWORD}", *files)
        if len(labels) == 1:
            shutil.copy(f"{one}.pfx", f"{stem}.p12")
        else:
            stores = ("-srckeystore", f"{one}.pfx", "-destkeystore", f"{stem}.p12")
            home.run(
                "keytool", "-importkeystore", *stores, "-srcstorepass", PASSWORD, "-deststorepass", PASSWORD
            )
    return str(stem)


def test_a_label_chooses_among_the_keys_of_a_pkcs12_file_at_every_end(site, bank, monkeypatch):
    keys = pack(site.home, bank, "ibmwebspheremqqm1", "other")
    site.mqsc(f"ALTER QMGR SSLKEYR('{keys}') KEYRPWD('{PASSWORD}')")
    site.home.path.joinpath("mqclient.ini").write_text(
        f"SSL:\n SSLKeyRepository={keys}.p12\n SSLKeyRepositoryPassword={PASSWORD}\n CertificateLabel=OTHER\n"
    )
    with connect(site, "", peer="CN=ibmwebspheremqqm1"):
        assert "CN=other" in site.attribute("CHSTATUS(APP)", "SSLPEER")
    site.mqsc("ALTER QMGR CERTLABL('other')")
    with connect(site, "", peer="CN=other", CertificateLabel="ibmwebspheremqqm1"):
        assert "CN=ibmwebspheremqqm1" in site.mqsc("DISPLAY CHSTATUS(APP) SSLPEER")

    far = site.home.create("QM2")
    far.mqsc(
        f"ALTER QMGR SSLKEYR('{keys}.p12') KEYRPWD('{PASSWORD}')\nDEFINE QLOCAL(QM1) USAGE(XMITQ)\n"
        f"DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(QM1) CONNAME('127.0.0.1({site.port})') SSLCIPH({ANY}) "
        "CERTLABL('other')"
    )
    site.mqsc(f"DEFINE CHANNEL(C) CHLTYPE(RCVR) SSLCIPH({ANY}) SSLPEER('CN=other')")
    far.mqsc("PING CHANNEL(C)")

    far.mqsc("ALTER CHANNEL(C) CHLTYPE(SDR) SSLPEER('CN=ibmwebspheremqqm1')")
    site.mqsc("ALTER CHANNEL(C) CHLTYPE(RCVR) CERTLABL('ibmwebspheremqqm1')")
    far.mqsc("PING CHANNEL(C)")
    site.mqsc(f"DEFINE CHANNEL('A2.b') CHLTYPE(SVRCONN) SSLCIPH({ANY}) CERTLABL('ibmwebspheremqqm1')")
    for name, label in (("a22e-62-.chl.mq.ibm.com", "ibmwebspheremqqm1"), ("localhost", "other")):
        call = ("s_client", "-connect", f"127.0.0.1:{site.port}", "-servername", name)
        assert re.search(f"subject=.*{label}", site.home.run("openssl", *call, check=False).stdout)

    site.mqsc("ALTER QMGR CERTLABL('none')")
    refused(site, "to one of: ", "")
    monkeypatch.setenv("MQKEYRPWD", "wrong")
    with mqi.fails(mqi.MQRC_KEY_REPOSITORY_ERROR):
        connect(site, "")


def test_a_repository_that_cannot_be_used_gets_its_cure(site, bank):
    client, keys = bank.issue("app"), pack(site.home, bank, "one")
    Path(bank.folder / "old.kdb").write_bytes(b"\x37\x48\x04\x02")
    Path(bank.folder / "cut.p12").write_bytes(Path(f"{keys}.p12").read_bytes()[:500])
    for stem, cure in (
        (keys, "needs another password"),
        (bank.folder / "cut", "not a whole PKCS #12"),
        (bank.folder / "old", f"runmqakm -keydb -convert -db {bank.folder}/old.kdb"),
    ):
        site.mqsc(f"ALTER QMGR SSLKEYR('{stem}')")
        refused(site, cure, client)


@pytest.mark.parametrize("form", ["PEM", "DER"])
def test_a_revoked_certificate_is_refused_at_either_end(site, bank, form):
    good, stolen = bank.issue("good"), bank.issue("stolen")
    elsewhere = Authority(bank.folder, "elsewhere")
    with open(bank.folder / "server.pem", "ab") as trusted:
        trusted.write(elsewhere.certificate.read_bytes())
    connect(site, stolen).disconnect()
    revoked = bank.revoke(form, "stolen")
    (bank.folder / "server.crl").write_bytes(revoked)
    refused(site, "certificate revoked", stolen)
    for repository in (good, elsewhere.issue("unlisted", trusts=bank)):
        connect(site, repository).disconnect()
    (bank.folder / "server.crl").write_bytes(revoked[:-40])
    refused(site, "revocation list", good)
    (bank.folder / "server.crl").unlink()
    (bank.folder / "good.crl").write_bytes(bank.revoke(form, "server"))
    with mqi.fails(mqi.MQRC_SSL_INITIALIZATION_ERROR):
        connect(site, good)


def test_a_servers_certificate_also_serves_a_caller(site, bank):
    connect(site, bank.issue("sender", purpose="serverAuth")).disconnect()
    with mqi.fails(mqi.MQRC_SSL_INITIALIZATION_ERROR):
        connect(site, bank.issue("signer", purpose="codeSigning"))
    wait_until(lambda: "purpose" in site.log(), "the refusal")
    site.mqsc(f"ALTER QMGR SSLKEYR('{bank.issue('caller', purpose='clientAuth')}')")
    with mqi.fails(mqi.MQRC_SSL_INITIALIZATION_ERROR):
        connect(site, bank.issue("app"))


def test_a_limit_in_mqclient_ini_that_cannot_be_kept_refuses_tls(site, bank):
    site.home.path.joinpath("mqclient.ini").write_text("SSL:\n SSLFipsRequired=Yes\n")
    with mqi.fails(mqi.MQRC_SSL_CONFIG_ERROR):
        connect(site, bank.issue("app"))
