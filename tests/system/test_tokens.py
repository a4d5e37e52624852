"""Logins with a JSON Web Token."""

import json
import time

import pytest
from access import Guarded, allowed
from harness import wait_until
from issuer import NAME, Key, encoded, trust
from relay import Relay

import mqi


class Trusting(Guarded):
    def __init__(self, qmgr, settings=""):
        super().__init__(qmgr)
        self.key = Key(qmgr.home.path)
        self.key_file = qmgr.folder / "issuer.keys"
        self.mqsc("SET AUTHREC OBJTYPE(QMGR) GROUP('nobody') AUTHADD(CONNECT)")
        trust(qmgr, self.key.pem(), settings)

    def publish(self, *keys):
        self.key_file.write_text(json.dumps({"keys": keys}))

    def admits(self, token):
        return allowed(lambda: self.connect(token=token).disconnect())

    def refuses(self, token, cause, reason=mqi.MQRC_NOT_AUTHORIZED):
        logged = len(self.qmgr.log())
        with mqi.fails(reason):
            self.connect(token=token)
        entry = wait_until(lambda: self.qmgr.log()[logged:], cause)
        assert "TEN7006" in entry and cause in entry
        assert not any(part in entry for part in token.split(".") if len(part) > 8)


@pytest.fixture
def site(qmgr):
    return Trusting(qmgr)


def test_each_algorithm_works_with_its_key_in_each_form(site, tmp_path):
    rsa = Key(tmp_path, "RS256")
    for algorithm in (
        "RS256",
        "RS384",
        "RS512",
        "PS256",
        "PS512",
        "ES256",
        "ES384",
        "ES512",
        "HS256",
        "HS512",
    ):
        key = Key(tmp_path, algorithm) if algorithm[0] in "EH" else rsa.used_for(algorithm)
        files = [json.dumps({"keys": [site.key.jwk(), key.jwk()]}), json.dumps(key.jwk())]
        if key.family != "HS":
            files += [site.key.pem() + key.pem(), key.certificate()]
        for text in files:
            site.key_file.write_text(text)
            assert site.admits(key.token()), (algorithm, text)


def test_the_user_has_its_own_rights_and_no_groups(site):
    site.add_user("boss", "mqm")
    site.mqsc("SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(PUT)")
    with site.connect(token=site.key.token()) as conn:
        assert conn.put("Q", b"hello").md.UserIdentifier == "ann"
    for user in ("bob", "boss", "root"):
        with site.connect(token=site.key.token(sub=user)) as conn:
            assert not allowed(lambda: conn.put("Q", b"hello"))
    site.refuses(site.key.token(sub="mqm"), "names the user mqm")


def test_a_token_counts_as_a_password_for_connauth_and_the_rules(site):
    token = site.key.token()
    site.connauth("CHCKCLNT(REQUIRED) ADOPTCTX(NO)")
    site.mqsc("ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('shared')")
    assert (site.runs_as(token=token), site.runs_as(token=token[:-4]), site.runs_as()) == (
        "shared",
        None,
        None,
    )
    site.connauth("ADOPTCTX(YES)")
    site.mqsc("SET CHLAUTH(APP) TYPE(USERMAP) CLNTUSER('ann') USERSRC(MAP) MCAUSER('mapped')")
    assert site.runs_as(token=token) == "mapped"


def test_wrong_claims_are_refused_and_the_log_says_why(site):
    token, now = site.key.token, time.time()
    site.refuses(token(exp=now - 1), "expired", mqi.MQRC_TOKEN_TIMESTAMP_NOT_VALID)
    site.refuses(token(nbf=now + 3000), "not valid for another", mqi.MQRC_TOKEN_TIMESTAMP_NOT_VALID)
    for claims, cause in [
        ({"exp": None}, "needs an expiry time"),
        ({"exp": "9999999999"}, "needs an expiry time"),
        ({"nbf": "soon"}, "must be numbers"),
        ({"iss": None}, "no IssuerName"),
        ({"iss": NAME + "\nTEN0000E: forged"}, "no IssuerName"),
        ({"aud": None}, "audience"),
        ({"aud": ["QM10", "QM"]}, "not 'QM1'"),
        ({"sub": None}, "UserClaim"),
        ({"sub": 7}, "UserClaim"),
        ({"sub": "mqm "}, "UserClaim"),
        ({"sub": "a" * 65}, "1 to 64 characters"),
    ]:
        site.refuses(token(**claims), cause)
    assert "\nTEN0000E" not in site.qmgr.log()
    assert site.admits(token(aud=["account", "QM1"], nbf=now + 5, exp=now + 3600.5) + "\r\n")


def test_a_token_that_the_issuer_did_not_sign_is_refused(site, tmp_path):
    header, claims, signature = site.key.token().split(".")
    site.refuses(Key(tmp_path).token(exp=1), "signed by no key")
    site.refuses(f"{header}.{site.key.token(sub='bob').split('.')[1]}.{signature}", "signed by no key")
    site.refuses(Key(tmp_path, "HS256", secret=site.key.pem().encode()).token(), "signed by no key")
    site.refuses(site.key.token({"crit": ["new"], "new": 1}), "crit")
    for algorithm in ("none", "NONE", "", None, 5):
        for end in ("", signature):
            site.refuses(f"{encoded({'alg': algorithm})}.{claims}.{end}", "signed with RS, PS, ES or HS")
    for text in (
        "a password",
        "..",
        f"{header}.{claims}",
        f"{header}.{encoded(b'{')}.{signature}",
        "\0" * 8192,
    ):
        site.refuses(text, "not a JSON Web Token")
    for end in ("", "A", "A=AA", f"{signature}.{signature}"):
        site.refuses(f"{header}.{claims}.{end}", "not a JSON Web Token")


def test_keys_change_without_a_restart(site, tmp_path):
    old, new = site.key, Key(tmp_path)
    site.publish(old.jwk(kid="old"), new.jwk(kid="new", alg="ES256", use="sig"), {"kty": "OKP"})
    assert site.admits(old.token({"kid": "old"})) and site.admits(new.token({"kid": "new"}))
    assert not site.admits(old.token({"kid": "new"}))
    site.publish(new.jwk(), old.jwk(use="enc"), old.jwk(alg="ES384"))
    assert site.admits(new.token()) and not site.admits(old.token())


def test_a_key_file_may_come_from_any_editor_and_a_bad_one_is_named(site, tmp_path):
    token = site.key.token()
    for text in (site.key.pem(), json.dumps(site.key.jwk(), indent=1)):
        site.key_file.write_text(text, encoding="utf-8-sig", newline="\r\n")
        assert site.admits(token)
    for data, cause in [
        (b"", "neither valid JSON nor PEM"),
        (site.key.pem().encode("utf-16"), "as UTF-8"),
        (site.key.path.read_bytes(), "no key that will do"),
        (Key(tmp_path, "RS256", rsa_bits=1024).pem().encode(), "2048 bits"),
        (json.dumps(Key(tmp_path, "HS256", secret=b"short").jwk()).encode(), "256 bits"),
        (json.dumps(site.key.jwk(x="A=AA")).encode(), "no key that will do"),
        (site.key.pem().encode() * 65, "more than 64 keys"),
        (b" " * 300_000, "is longer than"),
    ]:
        site.key_file.write_bytes(data)
        site.refuses(token, cause, mqi.MQRC_SECURITY_ERROR)
    site.key_file.unlink()
    site.refuses(token, f"Cannot read {site.key_file}", mqi.MQRC_SECURITY_ERROR)


def test_the_stanza_names_the_audience_and_the_claim_and_its_mistakes_stop_a_start(qmgr):
    site = Trusting(qmgr, "   Audience=api://queues\n   UserClaim=name\n")
    token = site.key.token(aud="api://queues", name="bob")
    assert site.runs_as(token=token) == "bob"
    site.refuses(site.key.token(name="bob"), "not 'api://queues'")
    qmgr.stop()
    ini = qmgr.folder / "qm.ini"
    good = ini.read_text()
    for text, cause in [
        (good + "Audiance=x\n", "qm.ini:6: 'Audiance=x'"),
        (good + "Audience=\n", "each with a value"),
        (good + good, "another stanza"),
        ("JWKS:\nIssuerName=x\n", "needs an IssuerName and a KeyFile"),
    ]:
        ini.write_text(text)
        failed = qmgr.home.run("strmqm", "QM1", check=False)
        assert failed.returncode != 0 and cause in failed.stderr
    ini.write_text(f"JWKS:\nIssuerName={NAME}\nEndpoint=https://127.0.0.1/keys\n")
    qmgr.start().wait_for_log("Tenace fetches no keys")
    site.refuses(token, "no issuer is trusted", mqi.MQRC_SECURITY_ERROR)


def test_the_library_hides_a_token_of_any_length_from_the_network(site):
    token = site.key.token(padding="x" * 5900).ljust(8192)
    with Relay(site.port) as relay:
        mqi.connect("QM1", channel="APP", port=relay.port, token=token).disconnect()
        recorded = b"".join(data for *_, data in relay.records)
    assert not any(part[:20].encode() in recorded for part in token.split("."))
    for wrong in (token + " ", ""):
        with mqi.fails(mqi.MQRC_CSP_ERROR):
            site.connect(token=wrong)


def test_a_token_needs_a_client_connection_that_does_not_reconnect(site):
    with mqi.fails(mqi.MQRC_FUNCTION_NOT_SUPPORTED):
        site.connect(token=site.key.token(), channel=None)
    for how in ({"options": mqi.MQCNO_RECONNECT}, {"DefReconnect": mqi.MQRCN_YES}):
        with mqi.fails(mqi.MQRC_RECONNECT_INCOMPATIBLE):
            site.connect(token=site.key.token(), **how)


def test_the_samples_ask_for_a_token(site):
    site.mqsc("SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(PUT)")
    settings = {"MQSAMP_TOKEN": "1", "MQSERVER": f"APP/TCP/127.0.0.1({site.port})"}
    site.qmgr.home.run("amqsputc", "Q", "QM1", input=f"{site.key.token()}\nhello\n", env=settings)
    assert site.qmgr.depth("Q") == 1
