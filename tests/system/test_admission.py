"""Who gets in, and as whom: CONNAUTH, CHLAUTH, MCAUSER and the defaults."""

import ctypes
import getpass
import json
import re
import subprocess
import threading

import pytest
from access import PASSWORD, Guarded, allowed
from certificates import Authority
from estate import Channel, await_messages
from harness import PATIENCE, free_port

import mqi

ME = getpass.getuser()  # What a client of this process asserts. It owns the queue manager.
ADMINS_TOO = "SET CHLAUTH(APP) TYPE(BLOCKUSER) USERLIST('nobody')\n"
AS_APP = "ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('app')\n"
AS_MQM = "ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('mqm')\n"
OPEN = "ALTER QMGR CHLAUTH(DISABLED) CONNAUTH(' ')\n"


def connauth(attributes):
    return f"ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) {attributes}\n"


def address(profile, pattern, rest):
    return f"SET CHLAUTH('{profile}') TYPE(ADDRESSMAP) ADDRESS('{pattern}') {rest}\n"


def usermap(user, rest):
    return f"SET CHLAUTH(APP) TYPE(USERMAP) CLNTUSER('{user}') {rest}\n"


BLOCK, ADMIT = "USERSRC(NOACCESS)", "USERSRC(CHANNEL)"
# MQSC: whom a client runs as with no password, with alice's, with boss's (in mqm) and with a wrong one;
# then what the log says of the first refusal.
CLIENTS = {
    "": (None, "alice", None, None, "only asserts the user"),
    ADMINS_TOO: (None, "alice", "boss", None, "only asserts the user"),
    AS_APP: ("app", "alice", None, None, "blocks the user 'boss', an administrator"),
    AS_MQM + ADMINS_TOO: (None, "alice", "boss", None, "CHCKCLNT(REQDADM)"),
    AS_MQM + connauth("CHCKCLNT(OPTIONAL)"): (None, "alice", None, None, "blocks the user 'mqm'"),
    AS_APP + connauth("CHCKCLNT(REQUIRED)"): (None, "alice", None, None, "CHCKCLNT(REQUIRED)"),
    AS_APP + connauth("CHCKCLNT(NONE)"): ("app", "app", "app", "app", ""),
    AS_APP + connauth("ADOPTCTX(NO)"): (
        "app",
        "app",
        "app",
        None,
        "the password is wrong for the user 'alice'",
    ),
    connauth("ADOPTCTX(NO)"): (None, None, None, None, "only asserts"),
    "ALTER QMGR CHLAUTH(DISABLED)": (None, "alice", "boss", None, "only asserts"),
    ADMINS_TOO + "ALTER QMGR CONNAUTH(' ')": (None, None, None, None, "only asserts"),
    OPEN + address("*", "*", BLOCK): (ME, ME, ME, ME, "whoever reaches a listener"),
    AS_APP + "ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWLDAP)": (
        None,
        None,
        None,
        None,
        "AUTHTYPE(IDPWOS)",
    ),
    AS_APP + address("*", "*", BLOCK): (
        None,
        None,
        None,
        None,
        "CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('*') says",
    ),
    AS_APP + address("*", "*", BLOCK + " WARN(YES)"): ("app", "alice", None, None, "would have blocked"),
    AS_APP + address("*", "*", BLOCK) + address("A*", "127.*", ADMIT): ("app", "alice", None, None, ""),
    AS_APP + address("APP", "*", ADMIT + " CHCKCLNT(REQUIRED)"): (
        None,
        "alice",
        None,
        None,
        "sent no password",
    ),
    AS_APP + address("APP", "*", ADMIT + " CHCKCLNT(REQUIRED)") + connauth("CHCKCLNT(NONE)"): (
        None,
        None,
        None,
        None,
        "none is checked",
    ),
    AS_APP + address("APP", "*.example", BLOCK): (None, None, None, None, "*.example"),
    address("APP", "127.0.0.1", "MCAUSER('mapped')"): ("mapped", "mapped", "mapped", None, ""),
    address("APP", "*", BLOCK) + usermap("alice", "MCAUSER('mapped')"): (
        None,
        "mapped",
        None,
        None,
        "NOACCESS",
    ),
    AS_APP + usermap(ME, BLOCK): (None, "alice", None, None, f"CLNTUSER('{ME}')"),
    usermap(ME, ADMIT) + ADMINS_TOO: (None, "alice", "boss", None, "only asserts"),
    AS_APP + "SET CHLAUTH(APP) TYPE(BLOCKUSER) USERLIST('alice')": (
        "app",
        None,
        "boss",
        None,
        "blocks the user 'alice'",
    ),
}


@pytest.fixture
def site(qmgr):
    return Guarded(qmgr, alice=[], boss=["mqm"])


@pytest.mark.parametrize("script", CLIENTS, ids=range(len(CLIENTS)))
def test_whom_a_client_runs_as(site, script):
    *users, logged = CLIENTS[script]
    site.mqsc(script)
    assert [site.runs_as(*how) for how in [(), ("alice",), ("boss",), ("alice", "wrong")]] == users
    site.qmgr.wait_for_log(logged)


def test_whom_a_local_connection_runs_as(site):
    for attributes, users in {
        "CHCKLOCL(OPTIONAL)": [ME, "alice", None, None],
        "CHCKLOCL(NONE)": [ME, ME, ME, ME],
        "CHCKLOCL(REQDADM)": [None, "alice", None, None],
        "CHCKLOCL(REQUIRED) ADOPTCTX(NO)": [None, ME, None, None],
    }.items():
        site.connauth(attributes)
        attempts = [(), ("alice",), ("alice", ""), ("unknown",)]
        assert [site.runs_as(*how, channel=None) for how in attempts] == users, attributes
    site.qmgr.stop()  # The owner's commands still work.


def test_the_default_rules_and_blocked_addresses(site):
    site.mqsc("DEFINE CHANNEL(SYSTEM.ADMIN.SVRCONN) CHLTYPE(SVRCONN)")
    assert site.runs_as("alice", channel="SYSTEM.ADMIN.SVRCONN") == "alice"
    assert site.runs_as("alice", channel="SYSTEM.DEF.SVRCONN") is None
    site.follow_advice("CHLAUTH('SYSTEM.*')")
    assert site.runs_as("alice", channel="SYSTEM.DEF.SVRCONN") == "alice"
    assert site.runs_as("boss") is None
    site.follow_advice("blocks the user 'boss'")
    assert site.runs_as("boss") == "boss"

    site.mqsc(
        "SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('10.*')\n"
        "SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('127.0.0.1-9')"
    )
    with mqi.fails(mqi.MQRC_NOT_AUTHORIZED):
        site.connect("alice")
    site.mqsc("SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('127.0.0.1-9') ACTION(REMOVE)")
    assert site.runs_as("alice") == "alice"
    assert site.qmgr.attribute("CHLAUTH('*') TYPE(BLOCKADDR)", "ADDRLIST") == "10.*"


def test_a_certificate_is_mapped_to_a_user(site, tmp_path):
    bank = Authority(tmp_path, "bank")
    site.mqsc(
        f"ALTER QMGR SSLKEYR('{bank.issue('server')}')\n"
        "ALTER CHANNEL(APP) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER)\n"
        "SET CHLAUTH(APP) TYPE(SSLPEERMAP) SSLPEER('O=Bank') USERSRC(NOACCESS)\n"
        "SET CHLAUTH(APP) TYPE(SSLPEERMAP) SSLPEER('CN=pay*') MCAUSER('payments')"
    )
    for name, user in [("pay1", "payments"), ("other", None)]:
        sco = mqi.MQSCO(Version=6, KeyRepository=bank.issue(name, f"/O=Bank/CN={name}"))
        cno = mqi.MQCNO(Version=7, SSLConfigPtr=ctypes.addressof(sco))
        assert site.runs_as(cno=cno, SSLCipherSpec="ANY_TLS12_OR_HIGHER") == user


def test_a_receiver_admits_a_partner_only_by_a_rule(home, site):
    source = home.create("SOURCE")
    channel = Channel(source, site.qmgr, port=site.port, start=False)
    site.mqsc(
        f"SET CHLAUTH({channel.name}) TYPE(ADDRESSMAP) ACTION(REMOVEALL)\n"
        f"SET CHLAUTH({channel.name}) TYPE(QMGRMAP) QMNAME(ANOTHER) USERSRC(CHANNEL)"
    )
    with mqi.connect("SOURCE") as conn:
        conn.put("Q", b"pay", qmgr="QM1", Persistence=1)
    channel.start()
    site.qmgr.wait_for_log("no CHLAUTH rule admits it")
    assert site.qmgr.depth("Q") == 0
    site.follow_advice("no CHLAUTH rule admits it")
    if channel.status() == "STOPPED":
        channel.start()
    assert await_messages(site.qmgr, "Q", 1)[0].data == b"pay"


def test_set_and_display_chlauth(site):
    for command, answer in [
        ("SET CHLAUTH(APP) TYPE(USERMAP) CLNTUSER('a') MCAUSER('b')", "AMQ8877I"),
        ("SET CHLAUTH(APP) TYPE(USERMAP) CLNTUSER('a') MCAUSER('c')", "AMQ8883E"),
        ("SET CHLAUTH(APP) TYPE(USERMAP) CLNTUSER('a') MCAUSER('c') ACTION(REPLACE)", "AMQ8877I"),
        ("DISPLAY CHLAUTH(APP) MATCH(RUNCHECK) ADDRESS('10.0.0.1') CLNTUSER('a')", "MCAUSER(c)"),
        ("DISPLAY CHLAUTH(APP) MATCH(RUNCHECK) ADDRESS('10.0.0.1') CLNTUSER('boss')", "USERLIST(*MQADMIN)"),
        ("DISPLAY CHLAUTH(APP) MATCH(RUNCHECK) ADDRESS('10.0.0.1') CLNTUSER('z')", "AMQ9783I"),
        ("DISPLAY CHLAUTH(APP) MATCH(ALL) TYPE(BLOCKUSER)", "CHLAUTH(*)"),
        ("DISPLAY CHLAUTH(*) WHERE(USERSRC EQ NOACCESS)", "CHLAUTH(SYSTEM.*)"),
        ("SET CHLAUTH(APP) TYPE(USERMAP) CLNTUSER('a') ACTION(REMOVE)", "AMQ8877I"),
        ("DISPLAY CHLAUTH(APP)", "AMQ8884E"),
        ("SET CHLAUTH(APP) TYPE(USERMAP) USERSRC(NOACCESS)", "needs CLNTUSER"),
        ("SET CHLAUTH(APP) TYPE(ADDRESSMAP) ADDRESS('*')", "needs MCAUSER"),
        ("SET CHLAUTH(APP) TYPE(ADDRESSMAP) ADDRESS('*') CLNTUSER('a') MCAUSER('b')", "CLNTUSER does not go"),
        (
            "SET CHLAUTH(APP) TYPE(ADDRESSMAP) ADDRESS('10.0.0.0/8') USERSRC(NOACCESS)",
            "not an address pattern",
        ),
        ("SET CHLAUTH(APP) TYPE(SSLPEERMAP) SSLPEER('nonsense') USERSRC(NOACCESS)", "TYPE=value"),
        ("SET CHLAUTH(APP) TYPE(ADDRESSMAP) ADDRESS('mq.example') USERSRC(CHANNEL)", "admits nobody"),
        ("REFRESH SECURITY(*) TYPE(CONNAUTH)", "AMQ8560I"),
    ]:
        assert answer in site.mqsc(command, check=False).split(command)[1], command


def test_an_open_queue_manager_warns_at_each_start(qmgr):
    assert "TEN7001" not in qmgr.log()
    qmgr.mqsc(OPEN)
    assert qmgr.restart().log().count("TEN7001W") == 2


def test_a_wrong_password_waits_and_stalls_no_one_else(site):
    site.connauth("FAILDLAY(60)")
    refusals = []
    guessers = [
        threading.Thread(target=lambda: refusals.append(allowed(lambda: site.connect("alice", "guess"))))
        for _ in range(4)
    ]
    for guesser in guessers:
        guesser.start()
    site.qmgr.wait_for_log("the password is wrong")
    assert site.runs_as("alice") == "alice"
    assert refusals == []
    while site.qmgr.log().count("the password is wrong") < len(guessers):
        site.runs_as("alice")
    site.qmgr.stop()
    for guesser in guessers:
        guesser.join(PATIENCE)
    assert refusals == [False] * len(guessers)


def test_users_are_managed_running_or_stopped_and_no_password_is_kept(home, site):
    def listed():
        return json.loads(home.run("tenace", "user", "list", "QM1", "--json").stdout)["users"]

    assert site.runs_as("alice") == "alice"
    assert "changed" in site.add_user("alice", password="second secret\r").stdout
    assert [site.runs_as("alice"), site.runs_as("alice", "second secret")] == [None, "alice"]
    home.run("tenace", "user", "remove", "QM1", "alice")
    assert site.runs_as("alice", "second secret") is None

    site.qmgr.stop()
    site.add_user("carol", "a", "b")
    site.add_user("boss", password="rotated")
    assert listed() == [{"name": "boss", "groups": ["mqm"]}, {"name": "carol", "groups": ["a", "b"]}]
    site.qmgr.start()
    assert site.runs_as("carol") == "carol"

    for user, password in [("bad name", "x\n"), ("dave", "\n"), ("dave", "x" * 300)]:
        assert (
            home.run(
                "tenace", "user", "add", "QM1", user, "--password-stdin", input=password, check=False
            ).returncode
            == 1
        )
    assert len(listed()) == 2
    assert "argon2" not in home.run("dmpmqcfg", "-m", "QM1", "-a").stdout + site.qmgr.log()
    site.qmgr.stop()
    for file in home.path.rglob("*"):
        assert not file.is_file() or not re.search(
            PASSWORD.encode() + b"|second secret|rotated", file.read_bytes()
        ), file


def test_the_users_of_tenace_dev(home):
    port = free_port()

    def run(check, **env):
        process = home.spawn(
            "tenace", "dev", "--port", port, "--http", "off", env=env, stdout=subprocess.PIPE, text=True
        )
        said = ""
        while "MQSERVER" not in said:
            said += process.stdout.readline() or pytest.fail(said)
        check(said)
        process.terminate()
        assert process.wait(PATIENCE) == 0

    def can_put(channel, user=None, password="", queue="DEV.QUEUE.1"):
        def put():
            with mqi.connect(
                "QM1", channel=f"DEV.{channel}.SVRCONN", port=port, user=user, password=password
            ) as conn:
                conn.put(queue, b"x")

        return allowed(put)

    def first_run(said):
        assert "Warning: DEV.APP.SVRCONN admits every client" in said
        assert can_put("APP")
        assert not can_put("APP", queue="SYSTEM.DEFAULT.LOCAL.QUEUE")
        assert not can_put("ADMIN")
        assert can_put("ADMIN", "admin", re.search(r"admin is (\w+)", said)[1], "SYSTEM.DEFAULT.LOCAL.QUEUE")

    def with_passwords(said):
        assert not re.search("Warning|admin is|apple|adder", said)
        assert [can_put("APP"), can_put("APP", "app", "apple")] == [False, True]
        assert [can_put("ADMIN", "app", "apple"), can_put("ADMIN", "admin", "adder")] == [False, True]

    run(first_run)
    entries = []
    for _ in range(2):
        run(with_passwords, MQ_APP_PASSWORD="apple", MQ_ADMIN_PASSWORD="adder")
        entries.append(home.run("tenace", "history", "QM1", "--object", "app").stdout)
    assert entries[0] == entries[1] != "", "a password that is given again is no change"
    run(with_passwords)
