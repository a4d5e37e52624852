"""Users and rights, crossed with the doors."""

import os
import pwd
import re
import shutil

import pcf
import pytest
from access import Guarded, allowed
from estate import Channel
from harness import BIN, wait_until

import mqi
from mqi import mq

OBJECTS = """
DEFINE QLOCAL(PAY.IN)
DEFINE QLOCAL(PAY.SECRET)
DEFINE QALIAS(FRONT) TARGET(PAY.SECRET)
DEFINE QLOCAL(QM2) USAGE(XMITQ)
DEFINE QREMOTE(AWAY) RNAME(Q) RQMNAME(QM2)
DEFINE QREMOTE(HERE) RQMNAME(QM1)
DEFINE QLOCAL(MY.INITQ)
DEFINE QLOCAL(TRIGGERED) INITQ(MY.INITQ)
DEFINE QALIAS(TO.COMMANDS) TARGET(SYSTEM.ADMIN.COMMAND.QUEUE)
DEFINE QLOCAL(DEAD)
ALTER QMGR DEADQ(DEAD)
SET AUTHREC PROFILE('PAY.*') OBJTYPE(QUEUE) PRINCIPAL('writer') AUTHADD(PUT,SETALL)
SET AUTHREC PROFILE(PAY.SECRET) OBJTYPE(QUEUE) PRINCIPAL('writer') AUTHADD(NONE)
SET AUTHREC PROFILE(FRONT) OBJTYPE(QUEUE) PRINCIPAL('writer') AUTHADD(PUT,SETALL)
SET AUTHREC PROFILE(AWAY) OBJTYPE(QUEUE) PRINCIPAL('writer') AUTHADD(PUT,SETALL)
SET AUTHREC PROFILE(HERE) OBJTYPE(QUEUE) PRINCIPAL('writer') AUTHADD(PUT,SETALL)
SET AUTHREC PROFILE('PAY.**') OBJTYPE(QUEUE) GROUP('readers') AUTHADD(BROWSE,GET,INQ,DSP)
SET AUTHREC PROFILE(QM2) OBJTYPE(QUEUE) PRINCIPAL('router') AUTHADD(PUT,SETALL)
SET AUTHREC PROFILE(MY.INITQ) OBJTYPE(QUEUE) PRINCIPAL('router') AUTHADD(PUT,SETALL)
SET AUTHREC PROFILE(DEAD) OBJTYPE(QUEUE) GROUP('nobody') AUTHADD(PUT,SETALL)
SET CHLAUTH(APP) TYPE(BLOCKUSER) USERLIST('nobody')
"""
USERS = {"writer": [], "reader": ["readers"], "router": [], "stranger": [], "boss": ["mqm"]}
# (queue, queue manager): who may put there, beside boss.
PUTS = {
    ("PAY.IN", ""): {"writer"},
    ("PAY.SECRET", ""): set(),
    ("FRONT", ""): {"writer"},
    ("AWAY", ""): {"writer"},
    ("Q", "QM2"): {"router"},
    ("PAY.IN", "HERE"): {"writer"},
    ("PAY.SECRET", "HERE"): set(),
    ("MY.INITQ", ""): {"router"},
    ("SYSTEM.ADMIN.COMMAND.QUEUE", ""): set(),
    ("TO.COMMANDS", ""): set(),
}
OTHER_OPENS = {
    ("PAY.IN", mq.MQOO_INPUT_SHARED): {"reader"},
    ("PAY.IN", mq.MQOO_BROWSE | mq.MQOO_INQUIRE): {"reader"},
    ("PAY.IN", mq.MQOO_SET): set(),
    ("PAY.IN", mq.MQOO_OUTPUT | mq.MQOO_INPUT_SHARED): set(),
    ("PAY.IN", mq.MQOO_OUTPUT | mq.MQOO_SET_IDENTITY_CONTEXT): {"writer"},
    ("PAY.IN", mq.MQOO_OUTPUT | mq.MQOO_ALTERNATE_USER_AUTHORITY): set(),
    ("FRONT", mq.MQOO_INPUT_SHARED): set(),
    ("QM2", mq.MQOO_INPUT_SHARED): set(),
    ("QM2", mq.MQOO_OUTPUT): {"router"},
}


@pytest.fixture
def site(qmgr):
    guarded = Guarded(qmgr, **USERS)
    guarded.mqsc(OBJECTS)
    return guarded


@pytest.mark.parametrize("channel", [None, "APP"], ids=["local", "client"])
def test_rights_of_applications(site, channel):
    for user in USERS:
        with site.connect(user, channel=channel) as conn:
            for (queue, qmgr), users in PUTS.items():
                may = allowed(lambda: conn.open(queue, mq.MQOO_OUTPUT, qmgr=qmgr).close())  # noqa: B023
                assert may == (user in users | {"boss"}), (user, queue, qmgr)
            for (queue, options), users in OTHER_OPENS.items():
                may = allowed(lambda: conn.open(queue, options, AlternateUserId="writer").close())  # noqa: B023
                assert may == (user in users | {"boss"}), (user, queue, options)


def test_rights_of_a_receiver(home, site):
    """With no MCAUSER it reaches all but the queues that make something run."""
    source = home.create("SOURCE")
    channel = Channel(source, site.qmgr, port=site.port, start=False)
    source.mqsc("\n".join(f"DEFINE QREMOTE({name}) RQMNAME({name}) XMITQ(QM1)" for name in ("QM2", "HERE")))
    control_queues = {"MY.INITQ", "SYSTEM.ADMIN.COMMAND.QUEUE", "TO.COMMANDS"}
    for user in ["writer", "router", "stranger", " "]:
        site.mqsc(f"ALTER CHANNEL({channel.name}) CHLTYPE(RCVR) MCAUSER('{user}')")
        with mqi.connect("SOURCE") as conn:
            for queue, qmgr in PUTS:
                conn.put(queue, f"{queue}@{qmgr}", qmgr=qmgr or "QM1", Persistence=1)
        channel.start()
        wait_until(lambda: source.depth("QM1") == 0 and channel.status("MSGS") == str(len(PUTS)), "the batch")
        channel.stop()
        with mqi.connect("QM1") as conn:
            refused = {letter.data[172:].decode() for letter in conn.drain("DEAD")}
        assert refused == {
            f"{queue}@{qmgr}"
            for (queue, qmgr), users in PUTS.items()
            if (queue in control_queues if user == " " else user not in users)
        }, user


def test_rights_of_pcf_commands(site):
    site.mqsc(
        "SET AUTHREC PROFILE('SYSTEM.**') OBJTYPE(QUEUE) GROUP('nobody') AUTHADD(PUT,GET,INQ,BROWSE)\n"
        "SET AUTHREC PROFILE('@class') OBJTYPE(QUEUE) PRINCIPAL('router') AUTHADD(CRT)\n"
        "SET AUTHREC PROFILE('PAY.*') OBJTYPE(QUEUE) PRINCIPAL('writer') AUTHADD(CHG,CLR)"
    )
    queue, local = {mq.MQCA_Q_NAME: "PAY.IN"}, {mq.MQIA_Q_TYPE: mq.MQQT_LOCAL}
    grant = {
        mq.MQCACF_AUTH_PROFILE_NAME: "Q",
        mq.MQIACF_OBJECT_TYPE: mq.MQOT_Q,
        mq.MQIACF_AUTH_ADD_AUTHS: [mq.MQAUTH_OUTPUT],
        mq.MQCACF_PRINCIPAL_ENTITY_NAMES: ["stranger"],
    }
    rule = {
        mq.MQCACH_CHANNEL_NAME: "X",
        mq.MQIACF_CHLAUTH_TYPE: mq.MQCAUT_BLOCKUSER,
        mq.MQCACH_MCA_USER_ID_LIST: ["x"],
    }
    for user in USERS:
        with site.connect(user) as conn:
            execute = pcf.Agent(conn)
            for command, parameters, users in [
                (mq.MQCMD_INQUIRE_Q, queue, {"reader"}),
                (mq.MQCMD_CHANGE_Q, queue | local | {mq.MQIA_MAX_Q_DEPTH: 9}, {"writer"}),
                (mq.MQCMD_CLEAR_Q, queue, {"writer"}),
                (mq.MQCMD_CREATE_Q, {mq.MQCA_Q_NAME: f"NEW.{user}"} | local, {"router"}),
                (mq.MQCMD_DELETE_Q, {mq.MQCA_Q_NAME: "TRIGGERED"}, set()),
                (mq.MQCMD_INQUIRE_Q_MGR, {}, set()),
                (mq.MQCMD_SET_AUTH_REC, grant, set()),
                (mq.MQCMD_SET_CHLAUTH_REC, rule, set()),
            ]:
                may = allowed(lambda: execute(command, parameters))  # noqa: B023
                assert may == (user in users | {"boss"}), (user, command)


def test_each_refusal_is_explained_with_a_command_that_cures_it(site):
    site.add_user("new")
    assert not allowed(lambda: site.connect("new"))
    site.follow_advice("user 'new' lacks CONNECT authority on QMGR 'QM1'")
    with site.connect("new"), site.connect("writer") as conn:
        assert not allowed(lambda: conn.open("PAY.IN", mq.MQOO_BROWSE))
        site.follow_advice(
            "user 'writer' lacks BROWSE authority on QUEUE 'PAY.IN' (its profile 'PAY.*' gives PUT"
        )
        conn.open("PAY.IN", mq.MQOO_BROWSE | mq.MQOO_OUTPUT)


def test_a_report_goes_only_where_its_sender_could_put(site):
    with site.connect("writer") as conn:
        for reply_queue in ("FRONT", "MY.INITQ"):
            conn.put("PAY.IN", b"data", Report=mq.MQRO_COA_WITH_FULL_DATA, ReplyToQ=reply_queue)
    assert [site.qmgr.depth(name) for name in ("PAY.SECRET", "MY.INITQ", "DEAD")] == [1, 0, 1]


def test_a_dynamic_queue_belongs_to_its_creator(site):
    site.mqsc("DEFINE QMODEL(M) SHARE\nSET AUTHREC PROFILE(M) OBJTYPE(QUEUE) GROUP('nobody') AUTHADD(GET)")
    with site.connect("stranger") as creator, site.connect("writer") as other:
        name = creator.open("M", mq.MQOO_INPUT_SHARED).name
        assert allowed(lambda: creator.put(name, b"x"))
        assert not allowed(lambda: other.put(name, b"x"))


def test_a_right_on_a_topic_covers_the_topics_below_it(site):
    site.mqsc(
        "DEFINE TOPIC(PAY) TOPICSTR('pay')\nDEFINE TOPIC(PAY.EU) TOPICSTR('pay/eu')\n"
        "SET AUTHREC PROFILE(PAY) OBJTYPE(TOPIC) PRINCIPAL('writer') AUTHADD(PUB)"
    )
    with site.connect("writer") as conn:
        for topic, may in [("pay/eu/fr", True), ("payroll", False)]:
            od = mqi.point(mq.MQOD(Version=4, ObjectType=mq.MQOT_TOPIC), "ObjectString", topic)
            assert allowed(lambda: conn.put("", b"x", od=od)) == may  # noqa: B023


@pytest.mark.skipif(os.geteuid() != 0, reason="it runs a command as another user")
def test_a_local_user_has_the_rights_of_its_own_groups(home, site):
    account = pwd.getpwnam("daemon")
    home.path.chmod(0o755)
    tenace = shutil.copy(BIN / "tenace", home.path)

    def succeeds(*command, **more):
        return (
            home.run(
                tenace,
                *command,
                check=False,
                user=account.pw_uid,
                group=account.pw_gid,
                extra_groups=[],
                **more,
            ).returncode
            == 0
        )

    assert not succeeds("put", "QM1", "Q", "x")
    site.mqsc(
        "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('daemon') AUTHADD(CONNECT)\n"
        "SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) GROUP('daemon') AUTHADD(PUT,INQ)"
    )
    assert succeeds("put", "QM1", "Q", "x")
    assert not succeeds("get", "QM1", "Q")
    assert not succeeds("audit", "QM1")
    assert not succeeds("endmqm", "QM1")
    assert not succeeds(
        "runmqsc", "QM1", input="SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) GROUP('daemon') AUTHADD(GET)\n"
    )
    assert not succeeds("user", "add", "QM1", "mole", "--password-stdin", "--group", "mqm", input="x\n")


def test_setmqaut_and_dspmqaut(home, site):
    def rights(*who, name="PAY.IN"):
        heading, *words = home.run("dspmqaut", "-m", "QM1", "-t", "q", "-n", name, *who).stdout.splitlines()
        assert heading == f"Entity {who[1]} has the following authorizations for object {name}:"
        return " ".join(words).split()

    def change(*words, name="PAY.**"):
        return home.run(
            "setmqaut", "-m", "QM1", "-t", "queue", "-n", name, "-p", "reader", *words, check=False
        )

    assert change("+put", "+set").stdout == "The setmqaut command completed successfully.\n"
    assert rights("-p", "reader") == ["browse", "dsp", "get", "inq", "put", "set"]
    assert change("-all", "+clr", "+put", "-put", "+crt").returncode == 0
    assert rights("-p", "reader") == ["browse", "clr", "crt", "dsp", "get", "inq"]
    assert change("-remove").returncode == change("-crt").returncode == 0
    assert rights("-p", "reader") == rights("-g", "readers") == ["browse", "dsp", "get", "inq"]
    assert "dlt" in rights("-p", "boss")
    assert [change(*words).returncode for words in ([], ["+put", "+fly"], ["+pub"])] == [150, 151, 151]
    assert change("+put", name="A**").returncode == 36
    assert "put" not in rights("-p", "reader")


def test_records_are_displayed_and_go_with_their_object(site):
    def profiles(question):
        return re.findall(
            r"PROFILE\((.*?)\)", site.mqsc(f"DISPLAY AUTHREC {question}", check=False).partition("AMQ")[2]
        )

    assert profiles("PROFILE(PAY.SECRET) PRINCIPAL('writer')") == ["PAY.*", "PAY.SECRET"]
    assert profiles("PROFILE(PAY.SECRET) MATCH(EXACT)") == ["PAY.SECRET"]
    assert profiles("OBJTYPE(QUEUE) PRINCIPAL('reader') MATCH(MEMBERSHIP)") == ["DEAD", "PAY.**"]
    site.mqsc("DELETE QALIAS(FRONT)\nDELETE AUTHREC PROFILE(AWAY) OBJTYPE(QUEUE) PRINCIPAL('writer')")
    assert profiles("OBJTYPE(QUEUE) PRINCIPAL('writer')") == ["PAY.*", "HERE", "PAY.SECRET"]


def test_rules_and_rights_survive_a_kill_and_a_dump(home, site):
    site.mqsc(
        "SET CHLAUTH('A*') TYPE(SSLPEERMAP) SSLPEER('CN=l''é') SSLCERTI('O=CA') "
        "ADDRESS('10.*') MCAUSER('writer')\n"
        "SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('192.0.2.*','2001:db8:*') WARN(YES)\n"
        "SET CHLAUTH(B) TYPE(QMGRMAP) QMNAME('QM*') USERSRC(NOACCESS)\n"
        "SET AUTHREC PROFILE(X) OBJTYPE(TOPIC) GROUP('g') AUTHADD(ALL,CRT)"
    )

    def records(name):
        return [
            line
            for line in home.run("dmpmqcfg", "-m", name, "-o", "1line").stdout.splitlines()
            if line.startswith("SET")
        ]

    before = records("QM1")
    assert len(before) == 23
    site.qmgr.restart(kill=True)
    home.create("COPY").mqsc("\n".join(before))
    assert records("QM1") == records("COPY") == before
    assert allowed(lambda: site.connect("writer").put("PAY.IN", b"x"))
