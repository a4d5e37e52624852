"""Streaming queues: a copy of each message goes to the queue that STREAMQ names."""

import pcf
import pytest
from estate import Channel, await_messages

import mqi
from headers import get_with_properties, texts

BARE = mqi.MQGMO_NO_PROPERTIES


def streaming(site, conn, source="", copy=""):
    """A queue and its stream queue, both open."""
    name = site.define(copy)
    return conn.open(site.define(f"STREAMQ({name}) {source}")), conn.open(name)


def test_the_copy_has_the_originals_descriptor_data_and_properties(site, conn):
    source, copies = streaming(site, conn, "DEFPRTY(3)", "DEFPRTY(8) DEFPSIST(YES)")
    source.put("pay", CorrelId=b"order", Format="MQSTR", properties={"colour": "red"})
    (original, _), (copy, properties) = get_with_properties(source), get_with_properties(copies)
    assert (copy.text, properties, copy.md.Priority, copy.md.Persistence) == ("pay", {"colour": "red"}, 3, 0)
    assert bytes(copy.md) == bytes(original.md)


def test_the_copy_asks_for_no_report_and_has_only_its_own_queues_expiry(site, conn):
    replies = conn.open(site.define())
    asked = {"Report": mqi.MQRO_COA | mqi.MQRO_COD | mqi.MQRO_EXPIRATION, "ReplyToQ": replies.name}
    source, copies = streaming(site, conn, "CAPEXPRY(5000)")
    source.put(Expiry=6000, **asked)
    copy = copies.get()
    assert (copy.md.Expiry, copy.md.Report, replies.depth()) == (mqi.MQEI_UNLIMITED, 0, 1)
    site.qmgr.mqsc(f"ALTER QLOCAL({copies.name}) CAPEXPRY(9000)")
    source.put(Expiry=6000)
    assert 6000 < copies.get().md.Expiry <= 9000


def test_the_copy_is_part_of_the_puts_unit_of_work(site, conn):
    source, copies = streaming(site, conn)
    source.put("never", syncpoint=True)
    assert site.connect().browse(copies.name) == []
    conn.backout()
    source.put("pay", syncpoint=True)
    conn.commit()
    assert texts(copies.drain()) == ["pay"]


def test_the_copy_does_not_count_against_maxumsgs(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(COPY)\nDEFINE QLOCAL(Q) STREAMQ(COPY) STRMQOS(MUSTDUP)\nALTER QMGR MAXUMSGS(3)")
    with mqi.connect("QM1") as conn:
        for _ in range(3):
            conn.put("Q", syncpoint=True)
        with mqi.fails(mqi.MQRC_SYNCPOINT_LIMIT_REACHED):
            conn.put("Q", syncpoint=True)
    assert [qmgr.depth(name) for name in ("Q", "COPY")] == [3, 3]


OBSTACLES = [
    ("MAXDEPTH(0)", mqi.MQRC_Q_FULL),
    ("PUT(DISABLED)", mqi.MQRC_PUT_INHIBITED),
    ("MAXMSGL(2)", mqi.MQRC_MSG_TOO_BIG_FOR_Q),
]


@pytest.mark.parametrize("syncpoint", [False, True])
@pytest.mark.parametrize(("obstacle", "reason"), OBSTACLES)
def test_a_copy_that_fails_stops_the_put_only_under_mustdup(local_site, obstacle, reason, syncpoint):
    conn = local_site.connect()
    source, copies = streaming(local_site, conn, "STRMQOS(BESTEF)", obstacle)
    source.put("best effort", syncpoint=syncpoint)
    local_site.qmgr.mqsc(f"ALTER QLOCAL({source.name}) STRMQOS(MUSTDUP)")
    with mqi.fails(reason):
        source.put("must duplicate", syncpoint=syncpoint)
    conn.commit()
    assert (texts(source.drain()), copies.depth()) == (["best effort"], 0)


def test_mustdup_to_a_missing_queue_refuses_the_put(local_site):
    name, conn = local_site.define("STREAMQ(MISSING) STRMQOS(MUSTDUP)"), local_site.connect()
    with mqi.fails(mqi.MQRC_UNKNOWN_OBJECT_NAME):
        conn.put(name)
    assert conn.depth(name) == 0


def test_a_put_that_fails_leaves_no_copy(site, conn):
    source, copies = streaming(site, conn, "MAXDEPTH(0)")
    with mqi.fails(mqi.MQRC_Q_FULL):
        source.put()
    assert copies.depth() == 0


def test_the_copy_has_the_originals_persistence_across_a_kill(qmgr):
    for default in ("YES", "NO"):
        qmgr.mqsc(f"DEFINE QLOCAL(COPY.{default}) DEFPSIST({default})")
        qmgr.mqsc(f"DEFINE QLOCAL({default}) STREAMQ(COPY.{default})")
        with mqi.connect("QM1") as conn:
            conn.put(default, "kept", Persistence=1)
            conn.put(default, "purged", Persistence=0)
            assert texts(conn.drain(default)) == texts(conn.browse(f"COPY.{default}")) == ["kept", "purged"]
    open_work = mqi.connect("QM1")
    open_work.put("YES", "uncommitted", Persistence=1, syncpoint=True)
    qmgr.restart(kill=True)
    open_work.__exit__()
    with mqi.connect("QM1") as conn:
        assert [texts(conn.drain(name)) for name in ("COPY.YES", "COPY.NO", "YES")] == [
            ["kept"],
            ["kept"],
            [],
        ]


def test_a_copy_through_an_alias_to_a_topic_is_published(site, conn):
    root = site.name()
    alias = site.define(f"TARGTYPE(TOPIC) TARGET({site.define(f'TOPICSTR({root})', 'TOPIC')})", "QALIAS")
    subscriptions = [conn.subscribe(root) for _ in range(2)]
    sent = conn.put(site.define(f"STREAMQ({alias})"), "pay", Persistence=1)
    copies = [subscription.queue.get(options=BARE) for subscription in subscriptions]
    assert [(copy.text, copy.md.Persistence) for copy in copies] == [("pay", 1)] * 2
    assert len({message.md.MsgId for message in (sent, *copies)}) == 3


def test_copies_cross_a_channel_and_arrivals_by_channel_are_copied(home):
    near, far = home.create("QM1"), home.create("QM2")
    near.mqsc("DEFINE QREMOTE(AWAY) RNAME(IN) RQMNAME(QM2)\nDEFINE QLOCAL(Q) STREAMQ(AWAY) STRMQOS(MUSTDUP)")
    far.mqsc("DEFINE QLOCAL(ARCHIVE)\nDEFINE QLOCAL(IN) STREAMQ(ARCHIVE) STRMQOS(MUSTDUP)")
    Channel(near, far)
    with mqi.connect(near.name) as conn:
        sent = conn.put("Q", "pay", Persistence=1)
    for name in ("IN", "ARCHIVE"):
        [copy] = await_messages(far, name, 1)
        assert (copy.text, copy.md.MsgId, copy.md.Persistence) == ("pay", sent.md.MsgId, 1)


def test_reports_and_dead_letters_are_copied_like_any_put(qmgr):
    qmgr.mqsc(
        "DEFINE QLOCAL(Q)\nDEFINE QLOCAL(COPY)\nDEFINE QLOCAL(REPLIES) STREAMQ(COPY)\n"
        "DEFINE QLOCAL(DEAD) STREAMQ(COPY)\nALTER QMGR DEADQ(DEAD)"
    )
    with mqi.connect("QM1") as conn:
        for name in ("REPLIES", "MISSING"):
            conn.put("Q", Report=mqi.MQRO_COA, ReplyToQ=name)
        assert [copy.md.Format for copy in conn.drain("COPY")] == ["", "MQDEAD"]


def test_the_copy_of_a_cut_message_joins_again(site, conn):
    source, copies = streaming(site, conn, "MAXMSGL(100)")
    source.put(bytes(range(250)), MsgFlags=mqi.MQMF_SEGMENTATION_ALLOWED)
    assert copies.get(options=mqi.MQGMO_COMPLETE_MSG).data == bytes(range(250))


def test_a_dynamic_queue_streams_as_its_model_says(site, conn):
    copies = site.define()
    conn.open(site.define(f"STREAMQ({copies})", "QMODEL")).put("pay")
    assert texts(conn.drain(copies)) == ["pay"]


def test_a_loop_through_an_alias_ends(local_site):
    conn, alias = local_site.connect(), local_site.name()
    name = local_site.define(f"STREAMQ({alias})")
    local_site.qmgr.mqsc(f"DEFINE QALIAS({alias}) TARGET({name})", check=False)
    conn.put(name)
    assert conn.depth(name) == 1


def test_definitions_that_cannot_stream_are_refused(qmgr):
    qmgr.mqsc(
        "DEFINE QLOCAL(Q)\nDEFINE QLOCAL(COPY)\nDEFINE QLOCAL(SOURCE) STREAMQ(COPY)\nDEFINE QMODEL(MODEL)\n"
        "DEFINE QLOCAL(AWAY) USAGE(XMITQ)\nDEFINE QLOCAL(NEWS)\nDEFINE SUB(S) TOPICSTR('news') DEST(NEWS)\n"
        "ALTER QLOCAL(SYSTEM.ADMIN.QMGR.EVENT) STREAMQ(COPY)"
    )
    refusals = range(mqi.MQRCCF_STREAMQ_DEST_NOT_SUPP, mqi.MQRCCF_STREAMQ_CONFLICT + 1)
    with mqi.connect("QM1") as conn:
        execute, dynamic = pcf.Agent(conn), conn.open("MODEL").name
        for source, target in [
            ("Q", "Q"),
            ("Q", "SOURCE"),
            ("COPY", "Q"),
            ("Q", "MODEL"),
            ("Q", "SYSTEM.DEAD.LETTER.QUEUE"),
            (pcf.COMMAND_QUEUE, "Q"),
            ("AWAY", "Q"),
            ("NEWS", "Q"),
            (dynamic, "Q"),
        ]:
            change = {mqi.MQCA_Q_NAME: source, mqi.MQIA_Q_TYPE: mqi.MQQT_LOCAL}
            with mqi.fails(*refusals):
                execute(mqi.MQCMD_CHANGE_Q, change | {mqi.MQCA_STREAM_QUEUE_NAME: target})
                print(f"{source} was allowed to stream to {target}")
    for command in ("ALTER QLOCAL(SOURCE) USAGE(XMITQ)", "DEFINE SUB(T) TOPICSTR('news') DEST(SOURCE)"):
        assert qmgr.home.run("runmqsc", "QM1", input=command + "\n", check=False).returncode == 10, command


def test_a_copy_cannot_ask_to_be_discarded(site, conn):
    copies = site.define()
    conn.put(site.define(f"STREAMQ({copies})"), Report=mqi.MQRO_DISCARD_MSG)
    assert conn.get(copies).md.Report == 0


def test_a_copy_never_comes_back_through_a_topic(site, conn):
    topic = site.name()
    stream = site.define(f"TARGTYPE(TOPIC) TARGET({site.define(f'TOPICSTR({topic})', 'TOPIC')})", "QALIAS")
    payments = site.define(f"STREAMQ({stream})")
    site.define(f"TOPICSTR({topic}) DEST({site.define(f'TARGET({payments})', 'QALIAS')})", "SUB")
    conn.put(payments)
    assert conn.depth(payments) == 1
