"""Event messages, each provoked and then decoded by IBM's Python binding."""

import json
import time

import pcf
import pytest
from access import Guarded, allowed
from certificates import Authority
from estate import Channel, admit, await_messages
from harness import BIN
from outside_readers import read_pcf

import mqi
from mqi import mq

QUALIFIER = mq.MQIACF_REASON_QUALIFIER


def events(qmgr, kind, at_least=1):
    found = read_pcf(qmgr, f"SYSTEM.ADMIN.{kind}.EVENT", at_least)
    assert {(event.Type, event.Format) for event in found} <= {(mq.MQCFT_EVENT, "MQEVENT")}
    return found


def summary(found, *selectors):
    return [(event.Reason, *(event.data.get(selector) for selector in selectors)) for event in found]


def switch_on(qmgr, attributes):
    qmgr.mqsc(f"ALTER QMGR {attributes}\nCLEAR QLOCAL(SYSTEM.ADMIN.QMGR.EVENT)")


def test_only_start_and_stop_are_on_by_default_and_the_queue_decides_their_persistence(qmgr):
    qmgr.mqsc("ALTER QLOCAL(SYSTEM.ADMIN.QMGR.EVENT) DEFPSIST(YES)")
    with mqi.connect("QM1") as conn, mqi.fails(mq.MQRC_UNKNOWN_OBJECT_NAME):
        conn.open("MISSING")
    qmgr.restart()
    qmgr.stop("-w")
    qmgr.start()
    found = events(qmgr, "QMGR", 4)
    assert summary(found, mq.MQCA_Q_MGR_NAME, QUALIFIER) == [
        (mq.MQRC_Q_MGR_NOT_ACTIVE, "QM1", mq.MQRQ_Q_MGR_STOPPING),
        (mq.MQRC_Q_MGR_ACTIVE, "QM1", None),
        (mq.MQRC_Q_MGR_NOT_ACTIVE, "QM1", mq.MQRQ_Q_MGR_QUIESCING),
        (mq.MQRC_Q_MGR_ACTIVE, "QM1", None),
    ]
    assert [event.Persistence for event in found] == [1] * 4
    assert [qmgr.depth(f"SYSTEM.ADMIN.{kind}.EVENT") for kind in ("CONFIG", "COMMAND")] == [0, 0]


def test_a_replica_that_takes_over_says_so(group):
    group.active().kill()
    assert summary(events(group.active(), "QMGR"), QUALIFIER) == [
        (mq.MQRC_Q_MGR_ACTIVE, mq.MQRQ_REPLICA_ACTIVATED)
    ]


def test_each_refusal_of_authority_has_its_qualifier(qmgr):
    site = Guarded(qmgr, clerk=[])
    site.add_user("stranger")
    site.mqsc(
        "DEFINE TOPIC(T) TOPICSTR('news')\nDEFINE QMODEL(M) DEFTYPE(PERMDYN)\n"
        "SET AUTHREC PROFILE(T) OBJTYPE(TOPIC) PRINCIPAL('clerk') AUTHADD(SUB)\n"
        "SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('clerk') AUTHADD(GET)\n"
        "SET AUTHREC PROFILE('KEPT') OBJTYPE(QUEUE) PRINCIPAL('clerk') AUTHADD(PUT)\n"
        "SET AUTHREC PROFILE('SYSTEM.**') OBJTYPE(QUEUE) PRINCIPAL('clerk') AUTHADD(PUT,GET,DSP)"
    )
    with mqi.connect("QM1") as conn:
        conn.open("M", mq.MQOO_OUTPUT, DynamicQName="KEPT")
    switch_on(qmgr, "AUTHOREV(ENABLED)")
    assert not allowed(lambda: site.connect("stranger"))
    assert not allowed(lambda: site.connect("clerk", "wrong"))
    with site.connect("clerk") as conn:
        assert not allowed(lambda: conn.open("Q", mq.MQOO_OUTPUT))
        assert not allowed(lambda: conn.open("KEPT", mq.MQOO_OUTPUT).close(mq.MQCO_DELETE))
        assert not allowed(lambda: pcf.Agent(conn)(mq.MQCMD_CLEAR_Q, {mq.MQCA_Q_NAME: "Q"}))
        assert not allowed(lambda: conn.subscribe("secrets"))
        assert not allowed(
            lambda: conn.subscribe("news", mq.MQSO_CREATE, queue=conn.open("Q", mq.MQOO_INPUT_SHARED))
        )
    found = events(qmgr, "QMGR", 7)
    assert {event.Reason for event in found} == {mq.MQRC_NOT_AUTHORIZED}
    assert [event.data[QUALIFIER] for event in found] == [
        mq.MQRQ_CONN_NOT_AUTHORIZED,
        mq.MQRQ_CSP_NOT_AUTHORIZED,
        mq.MQRQ_OPEN_NOT_AUTHORIZED,
        mq.MQRQ_CLOSE_NOT_AUTHORIZED,
        mq.MQRQ_CMD_NOT_AUTHORIZED,
        mq.MQRQ_SUB_NOT_AUTHORIZED,
        mq.MQRQ_SUB_DEST_NOT_AUTHORIZED,
    ]
    connect, password, opening, _, command, subscribing, _ = (event.data for event in found)
    assert (connect[mq.MQCACF_USER_IDENTIFIER], connect[mq.MQCACH_CHANNEL_NAME]) == ("stranger", "APP")
    assert password[mq.MQCACF_CSP_USER_IDENTIFIER] == "clerk" and "wrong" not in str(password)
    assert (opening[mq.MQCA_Q_NAME], opening[mq.MQIACF_OPEN_OPTIONS] & mq.MQOO_OUTPUT) == (
        "Q",
        mq.MQOO_OUTPUT,
    )
    assert (command[mq.MQIACF_COMMAND], subscribing[mq.MQCA_TOPIC_STRING]) == (mq.MQCMD_CLEAR_Q, "secrets")


def test_authevsc_adds_the_successes(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q)")
    switch_on(qmgr, "AUTHOREV(ENABLED) AUTHEVSC(ALLCHECKS)")
    with mqi.connect("QM1") as conn:
        conn.open("Q")
    qmgr.mqsc("ALTER QMGR AUTHOREV(DISABLED)")
    assert summary(events(qmgr, "QMGR", 2), QUALIFIER) == [
        (mq.MQRCCF_AUTHORIZED, mq.MQRQ_CONN_AUTHORIZED),
        (mq.MQRCCF_AUTHORIZED, mq.MQRQ_OPEN_AUTHORIZED),
    ]


def test_inhibit_local_and_remote_events_name_the_queue(qmgr):
    qmgr.mqsc(
        "DEFINE QLOCAL(SHUT) PUT(DISABLED) GET(DISABLED)\nDEFINE QALIAS(LOOSE) TARGET(GONE)\n"
        "DEFINE QALIAS(TWICE) TARGET(LOOSE)\nDEFINE QREMOTE(FAR) RNAME(Q) RQMNAME(B) XMITQ(NONE)\n"
        "DEFINE QREMOTE(PLAIN) RNAME(Q) RQMNAME(B) XMITQ(SHUT)"
    )
    switch_on(qmgr, "INHIBTEV(ENABLED) LOCALEV(ENABLED) REMOTEEV(ENABLED)")
    cases = [
        (mq.MQRC_PUT_INHIBITED, "SHUT", "", None, None),
        (mq.MQRC_UNKNOWN_OBJECT_NAME, "MISSING", "", None, None),
        (mq.MQRC_UNKNOWN_ALIAS_BASE_Q, "LOOSE", "", "GONE", None),
        (mq.MQRC_ALIAS_BASE_Q_TYPE_ERROR, "TWICE", "", "LOOSE", None),
        (mq.MQRC_UNKNOWN_XMIT_Q, "FAR", "", None, "NONE"),
        (mq.MQRC_XMIT_Q_USAGE_ERROR, "PLAIN", "", None, "SHUT"),
        (mq.MQRC_UNKNOWN_REMOTE_Q_MGR, "Q", "NOWHERE", None, None),
    ]
    with mqi.connect("QM1") as conn:
        with mqi.fails(mq.MQRC_GET_INHIBITED):
            conn.get("SHUT")
        for reason, name, where, *_ in cases:
            with mqi.fails(reason):
                conn.put(name, qmgr=where)
    found = events(qmgr, "QMGR", 8)
    assert summary(found, mq.MQCA_Q_NAME, mq.MQCA_BASE_OBJECT_NAME, mq.MQCA_XMIT_Q_NAME) == [
        (mq.MQRC_GET_INHIBITED, "SHUT", None, None),
        *((reason, name, base, transmission) for reason, name, _, base, transmission in cases),
    ]
    assert all(event.data[mq.MQCACF_APPL_NAME] for event in found)


def test_a_channel_reports_its_start_its_failure_and_its_stop(home):
    a, b = home.create("A"), home.create("B")
    a.mqsc("ALTER QMGR CHLEV(ENABLED)")
    b.mqsc("ALTER QMGR CHLEV(EXCEPTION)")
    channel = Channel(a, b)
    channel.reaches("RUNNING")
    b.restart(kill=True)
    found = events(a, "CHANNEL", 3)
    channel.reaches("RUNNING")
    channel.stop()
    found += events(a, "CHANNEL", 2)
    assert summary(found, QUALIFIER) == [
        (mq.MQRC_CHANNEL_STARTED, None),
        (mq.MQRC_CHANNEL_STOPPED, mq.MQRQ_CHANNEL_STOPPED_RETRY),
        (mq.MQRC_CHANNEL_STARTED, None),
        (mq.MQRC_CHANNEL_STOPPED_BY_USER, mq.MQRQ_CHANNEL_STOPPED_DISABLED),
        (mq.MQRC_CHANNEL_STOPPED, mq.MQRQ_CHANNEL_STOPPED_OK),
    ]
    assert {(e.data[mq.MQCACH_CHANNEL_NAME], e.data[mq.MQCACH_XMIT_Q_NAME]) for e in found} == {
        ("A.TO.B", "B")
    }
    assert f"{found[1].data[mq.MQIACF_ERROR_IDENTIFIER]:x}".startswith("20009")
    assert b.depth("SYSTEM.ADMIN.CHANNEL.EVENT") == 0


def test_a_message_that_a_channel_cannot_convert_gives_an_event(home):
    a, b = home.create("A", "-u", "SYSTEM.DEAD.LETTER.QUEUE"), home.create("B")
    a.mqsc("ALTER QMGR CHLEV(EXCEPTION)")
    b.mqsc("ALTER QMGR CCSID(500)")
    Channel(a, b, sender="CONVERT(YES)")
    with mqi.connect("A") as conn:
        conn.put("IN", "x", qmgr="B", Format="MYFORMAT")
    assert summary(events(a, "CHANNEL"), mq.MQIACF_CONV_REASON_CODE, mq.MQCACH_FORMAT_NAME) == [
        (mq.MQRC_CHANNEL_CONV_ERROR, mq.MQRC_FORMAT_ERROR, "MYFORMAT")
    ]


@pytest.mark.parametrize(
    ("rule", "reason", "qualifier"),
    [
        ("CHLAUTH(*) TYPE(BLOCKADDR) ADDRLIST('127.*')", 2577, mq.MQRQ_CHANNEL_BLOCKED_ADDRESS),
        ("CHLAUTH(APP) TYPE(BLOCKUSER) USERLIST('clerk')", 2577, mq.MQRQ_CHANNEL_BLOCKED_USERID),
        (
            "CHLAUTH(APP) TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS)",
            2577,
            mq.MQRQ_CHANNEL_BLOCKED_NOACCESS,
        ),
        ("CHLAUTH(APP) TYPE(BLOCKUSER) USERLIST('clerk') WARN(YES)", 2578, mq.MQRQ_CHANNEL_BLOCKED_USERID),
    ],
)
def test_a_rule_that_blocks_gives_an_event(qmgr, rule, reason, qualifier):
    site = Guarded(qmgr, clerk=[])
    site.mqsc(f"ALTER QMGR CHLEV(EXCEPTION)\nSET {rule}")
    assert allowed(lambda: site.connect("clerk").disconnect()) == (reason == mq.MQRC_CHANNEL_BLOCKED_WARNING)
    assert summary(events(qmgr, "CHANNEL"), QUALIFIER, mq.MQCACH_CONNECTION_NAME) == [
        (reason, qualifier, "127.0.0.1")
    ]


def test_a_tls_refusal_gives_an_event(qmgr, tmp_path):
    port, keys = qmgr.listen(), Authority(tmp_path, "bank").issue("server")
    qmgr.mqsc(
        f"ALTER QMGR SSLEV(ENABLED) SSLKEYR('{keys}')\n"
        "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER)"
    )
    admit(qmgr, "APP")
    with mqi.fails(mq.MQRC_SSL_INITIALIZATION_ERROR):
        mqi.connect("QM1", channel="APP", port=port)
    assert summary(events(qmgr, "CHANNEL"), QUALIFIER, mq.MQCACH_CHANNEL_NAME) == [
        (mq.MQRC_CHANNEL_SSL_ERROR, mq.MQRQ_SSL_CIPHER_SPEC_ERROR, "APP")
    ]


def test_configuration_events_give_an_object_before_and_after(qmgr):
    qmgr.mqsc("ALTER QMGR CONFIGEV(ENABLED)")
    assert summary(events(qmgr, "CONFIG", 2), mq.MQIA_CONFIGURATION_EVENT) == [(2368, 0), (2368, 1)]
    qmgr.mqsc("DEFINE QLOCAL(Q) DEFPSIST(YES)\nALTER QLOCAL(Q) DEFPSIST(NO)")
    with mqi.connect("QM1") as conn, conn.open("Q", mq.MQOO_SET) as queue:
        queue.set(mq.MQIA_INHIBIT_PUT, 1)
    qmgr.mqsc("REFRESH QMGR TYPE(CONFIGEV) OBJECT(QLOCAL) NAME(Q*)\nDELETE QLOCAL(Q)")
    found = events(qmgr, "CONFIG", 7)
    assert summary(found, mq.MQIACF_EVENT_ORIGIN, mq.MQIA_DEF_PERSISTENCE, mq.MQIA_INHIBIT_PUT) == [
        (mq.MQRC_CONFIG_CREATE_OBJECT, mq.MQEVO_CONSOLE, 1, 0),
        (mq.MQRC_CONFIG_CHANGE_OBJECT, mq.MQEVO_CONSOLE, 1, 0),
        (mq.MQRC_CONFIG_CHANGE_OBJECT, mq.MQEVO_CONSOLE, 0, 0),
        (mq.MQRC_CONFIG_CHANGE_OBJECT, mq.MQEVO_MQSET, 0, 0),
        (mq.MQRC_CONFIG_CHANGE_OBJECT, mq.MQEVO_MQSET, 0, 1),
        (mq.MQRC_CONFIG_REFRESH_OBJECT, mq.MQEVO_CONSOLE, 0, 1),
        (mq.MQRC_CONFIG_DELETE_OBJECT, mq.MQEVO_CONSOLE, 0, 1),
    ]
    before, after = found[1:3]
    assert before.CorrelId == after.CorrelId != found[0].CorrelId
    assert [(event.MsgSeqNumber, event.Control) for event in (before, after)] == [(1, 0), (2, 1)]
    assert {(event.data[mq.MQCA_Q_NAME], event.data[mq.MQIACF_OBJECT_TYPE]) for event in found} == {("Q", 1)}


def test_configuration_events_cover_rights_and_hold_no_password(qmgr):
    qmgr.mqsc(
        "ALTER QMGR CONFIGEV(ENABLED)\nCLEAR QLOCAL(SYSTEM.ADMIN.CONFIG.EVENT)\n"
        "SET AUTHREC PROFILE('PAY.*') OBJTYPE(QUEUE) GROUP('apps') AUTHADD(PUT)\n"
        "DEFINE CHANNEL(C) CHLTYPE(CLNTCONN) CONNAME('h') PASSWORD('sesame')\n"
        "REFRESH QMGR TYPE(CONFIGEV) OBJECT(CHANNEL) NAME(C)"
    )
    right, *channels = events(qmgr, "CONFIG", 3)
    assert (right.data[mq.MQIACF_OBJECT_TYPE], right.data[mq.MQCACF_ENTITY_NAME]) == (
        mq.MQOT_AUTH_REC,
        "apps",
    )
    assert len(channels) == 2 and "sesame" not in str(channels)


def test_command_events_tell_of_commands_that_succeed(qmgr):
    qmgr.mqsc(
        "ALTER QMGR CMDEV(NODISPLAY)\nDEFINE QLOCAL(PAY)\nDISPLAY QLOCAL(PAY)\nDELETE QLOCAL(NO)", check=False
    )
    with mqi.connect("QM1") as conn:
        pcf.Agent(conn)(mq.MQCMD_CHANGE_Q, {mq.MQCA_Q_NAME: "PAY", mq.MQIA_Q_TYPE: 1, mq.MQIA_MAX_Q_DEPTH: 7})
    qmgr.mqsc("ALTER QMGR CMDEV(DISABLED)\nDELETE QLOCAL(PAY)")
    found = events(qmgr, "COMMAND", 4)
    assert [event.Reason for event in found] == [2412, 2412, 2413, 2412]
    contexts, data = ([event.data[group][0] for event in found] for group in (8001, 8002))
    assert data[1][mq.MQCACF_COMMAND_MQSC] == "DEFINE QLOCAL('PAY')"
    assert (data[2][mq.MQCA_Q_NAME], data[2][mq.MQIA_MAX_Q_DEPTH]) == ("PAY", 7)
    assert (contexts[2][mq.MQIACF_COMMAND], contexts[2][mq.MQIACF_EVENT_ORIGIN]) == (mq.MQCMD_CHANGE_Q, 3)


def test_service_interval_events_take_turns(qmgr):
    qmgr.mqsc("ALTER QMGR PERFMEV(ENABLED)\nDEFINE QLOCAL(Q) QSVCIEV(HIGH) QSVCINT(50)")
    with mqi.connect("QM1") as conn, conn.open("Q") as queue:
        queue.put()
        time.sleep(0.1)
        queue.put()
        assert qmgr.attribute("QLOCAL(Q)", "QSVCIEV") == "OK"
        qmgr.mqsc("ALTER QLOCAL(Q) QSVCINT(600000)")
        queue.get()
    assert summary(events(qmgr, "PERFM", 2), mq.MQIA_MSG_ENQ_COUNT, mq.MQIA_HIGH_Q_DEPTH) == [
        (mq.MQRC_Q_SERVICE_INTERVAL_HIGH, 2, 2),
        (mq.MQRC_Q_SERVICE_INTERVAL_OK, 0, 2),
    ]
    assert qmgr.attribute("QLOCAL(Q)", "QSVCIEV") == "HIGH"


def test_events_can_go_to_another_queue_manager_and_a_full_queue_fails_no_command(home):
    a, b = home.create("A"), home.create("B")
    b.mqsc("DEFINE QLOCAL(EVENTS)")
    Channel(a, b)
    a.mqsc(
        "DELETE QLOCAL(SYSTEM.ADMIN.COMMAND.EVENT)\n"
        "DEFINE QREMOTE(SYSTEM.ADMIN.COMMAND.EVENT) RNAME(EVENTS) RQMNAME(B) DEFPSIST(YES)\n"
        "ALTER QLOCAL(SYSTEM.ADMIN.CONFIG.EVENT) MAXDEPTH(1)\nALTER QMGR CMDEV(NODISPLAY) CONFIGEV(ENABLED)"
    )
    assert [message.md.Persistence for message in await_messages(b, "EVENTS", 1)] == [1]
    a.wait_for_log("TEN2007")
    assert a.depth("SYSTEM.ADMIN.CONFIG.EVENT") == 0  # Never half of a pair.


def test_amqsevt_prints_text_and_json_and_takes_nothing_that_it_cannot_print(qmgr):
    def amqsevt(*flags, **how):
        return qmgr.home.run("amqsevt", "-m", "QM1", "-w", "0", *flags, **how)

    qmgr.mqsc(
        "DELETE QLOCAL(SYSTEM.ADMIN.PERFM.EVENT)\n"
        "DEFINE QREMOTE(SYSTEM.ADMIN.PERFM.EVENT) RNAME(E) RQMNAME(B)"
    )
    switch_on(qmgr, "LOCALEV(ENABLED)")
    with mqi.connect("QM1") as conn, mqi.fails(mq.MQRC_UNKNOWN_OBJECT_NAME):
        conn.open("MISSING")
    qmgr.mqsc("ALTER QMGR LOCALEV(DISABLED)")
    text = amqsevt("-b").stdout
    assert "Reason                           : Unknown Object Name [2085]" in text
    assert "  Queue Name                     : MISSING" in text and text.endswith("Processed 1 messages.\n")
    assert qmgr.home.run("sh", "-c", f"{BIN}/amqsevt -m QM1 -w 0 >/dev/full", check=False).returncode == 1
    (event,) = json.loads(amqsevt("-o", "json_array").stdout)
    assert (event["eventReason"]["value"], event["eventData"]["queueName"]) == (2085, "MISSING")

    qmgr.mqsc("DEFINE QLOCAL(PAYMENTS)")
    with mqi.connect("QM1") as conn:
        conn.put("PAYMENTS", "100 EUR", Persistence=1)
    refused = amqsevt("-q", "PAYMENTS", check=False)
    assert (refused.returncode, qmgr.depth("PAYMENTS")) == (1, 1) and "is no event" in refused.stderr
