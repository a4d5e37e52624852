"""Rights and protection policies on the indirect ways onto a queue."""

import pcf
import pytest
from access import Guarded, allowed

import mqi

AS_ANOTHER = mqi.MQOO_OUTPUT | mqi.MQOO_ALTERNATE_USER_AUTHORITY


@pytest.fixture
def site(qmgr):
    guarded = Guarded(qmgr, boss=["mqm"], clerk=[])
    guarded.mqsc(
        "DEFINE QLOCAL(SECRET)\nDEFINE QLOCAL(DEAD)\nALTER QMGR DEADQ(DEAD)\n"
        "DEFINE TOPIC(T) TOPICSTR('news')\n"
        "SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('clerk') AUTHADD(PUT,GET,BROWSE,INQ)\n"
        "SET AUTHREC PROFILE(T) OBJTYPE(TOPIC) PRINCIPAL('clerk') AUTHADD(SUB,RESUME)"
    )
    return guarded


def test_a_subscriber_needs_the_right_to_set_identity_context(site):
    options = mqi.MQSO_CREATE | mqi.MQSO_SET_IDENTITY_CONTEXT
    with site.connect("clerk") as conn:
        assert not allowed(lambda: conn.subscribe("news", options, queue=conn.open("Q")))
        site.mqsc("SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('clerk') AUTHADD(SETID)")
        assert allowed(lambda: conn.subscribe("news", options, queue=conn.open("Q")))


def test_resuming_a_subscription_gives_no_right_to_read_its_destination(site):
    site.mqsc("DEFINE SUB(S) TOPICSTR('news') DEST(SECRET)")
    with site.connect("clerk") as conn, mqi.fails(mqi.MQRC_NOT_AUTHORIZED, mqi.MQRC_INVALID_DESTINATION):
        conn.subscribe(options=mqi.MQSO_RESUME, name="S")


def test_a_report_on_a_put_as_another_user_has_only_that_users_rights(site):
    with site.connect("boss", channel=None) as conn:
        queue = conn.open("Q", AS_ANOTHER, AlternateUserId="clerk")
        queue.put("data", Report=mqi.MQRO_COA_WITH_FULL_DATA, ReplyToQ="SECRET")
    assert [site.qmgr.depth(name) for name in ("SECRET", "DEAD")] == [0, 1]


def test_a_command_that_is_put_as_another_user_has_only_that_users_rights(site):
    site.mqsc("SET AUTHREC PROFILE('**') OBJTYPE(QUEUE) PRINCIPAL('clerk') AUTHADD(PUT)")
    with site.connect("boss", channel=None) as conn:
        commands = conn.open(pcf.COMMAND_QUEUE, AS_ANOTHER, AlternateUserId="clerk")
        delete = pcf.encode(mqi.MQCMD_DELETE_Q, {mqi.MQCA_Q_NAME: "SECRET"})
        assert not allowed(lambda: pcf.Agent(conn).send(delete, commands))
    assert site.qmgr.depth("SECRET") == 0


@pytest.mark.parametrize("way", ["report", "publication", "stream copy"])
def test_nothing_reaches_a_queue_past_its_protection_policy(qmgr, way):
    qmgr.mqsc(
        "DEFINE QLOCAL(SECRET)\nDEFINE QLOCAL(Q)\nDEFINE QLOCAL(COPIED) STREAMQ(SECRET)\n"
        "DEFINE SUB(S) TOPICSTR('news') DEST(SECRET)\nALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)\n"
        "SET POLICY(SECRET) SIGNALG(SHA256)"
    )
    with mqi.connect("QM1") as conn:
        if way == "report":
            conn.put("Q", Report=mqi.MQRO_COA, ReplyToQ="SECRET")
        elif way == "publication":
            conn.publish("news")
        else:
            conn.put("COPIED")
    assert qmgr.depth("SECRET") == 0


def test_a_stream_copy_needs_no_right_of_the_putter(site):
    site.mqsc("ALTER QLOCAL(Q) STREAMQ(SECRET) STRMQOS(MUSTDUP)")
    with site.connect("clerk") as conn:
        conn.put("Q")
    assert site.qmgr.depth("SECRET") == 1


def test_a_subscriber_can_neither_divert_nor_remove_an_administrators_subscription(site):
    site.mqsc("DEFINE SUB(S) TOPICSTR('news') DEST(SECRET)\nDEFINE SUB(M) TOPICSTR('news') DESTCLAS(MANAGED)")
    altering = mqi.MQSO_ALTER | mqi.MQSO_DURABLE
    with site.connect("clerk") as conn:
        assert not allowed(lambda: conn.subscribe("news", altering, name="S", queue=conn.open("Q")))
        resumed = conn.subscribe(options=mqi.MQSO_RESUME | mqi.MQSO_MANAGED, name="M")
        assert not allowed(lambda: resumed.close(mqi.MQCO_REMOVE_SUB))
        assert site.qmgr.attribute("SUB(S)", "DEST") == "SECRET" and site.qmgr.attribute("SUB(M)", "DEST")
        site.mqsc("ALTER SUB(S) SUBUSER('clerk')")
        assert allowed(lambda: conn.subscribe("news", altering, name="S", queue=conn.open("Q")))
