"""Publication levels, retained publications under syncpoint, publishing options and PSMODE."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import mqi
from headers import get_with_properties, texts

BARE, RETAIN = mqi.MQGMO_NO_PROPERTIES, mqi.MQPMO_RETAIN
ON_REQUEST = mqi.MQSO_CREATE | mqi.MQSO_PUBLICATIONS_ON_REQUEST


def at_level(level):
    return mqi.MQPMO(Version=3, PubLevel=level)


def received(subscription):
    return texts(subscription.queue.drain(options=BARE))


def test_an_interceptor_republishes_to_the_level_below(site, conn):
    topic = site.name()
    first, second, final = (conn.subscribe(topic, SubLevel=level) for level in (9, 5, 1))
    conn.publish(topic, "raw")
    assert [received(each) for each in (first, second, final)] == [["raw"], [], []]
    conn.publish(topic, "checked", pmo=at_level(8))
    assert [received(each) for each in (first, second, final)] == [[], ["checked"], []]
    conn.publish(topic, "signed", pmo=at_level(4))
    assert [received(each) for each in (first, second, final)] == [[], [], ["signed"]]


def test_an_interceptor_is_told_the_level_to_republish_at(site, conn):
    topic = site.name()
    interceptor = conn.subscribe(topic, SubLevel=7)
    conn.publish(topic, "raw")
    assert get_with_properties(interceptor.queue)[1]["MQPubLevel"] == 6


def test_level_0_gets_only_what_nobody_else_does(site, conn):
    topic = site.name()
    rest, tea = conn.subscribe(f"{topic}/#", SubLevel=0), conn.subscribe(f"{topic}/tea")
    for drink in ("tea", "milk"):
        conn.publish(f"{topic}/{drink}", drink)
    assert (received(tea), received(rest)) == (["tea"], ["milk"])


def test_a_selector_that_does_not_match_intercepts_nothing(site, conn):
    topic = site.name()
    interceptor, final = conn.subscribe(topic, SubLevel=9, selector="amount > 100"), conn.subscribe(topic)
    for amount in (5, 500):
        conn.publish(topic, str(amount), properties={"amount": amount})
    assert (received(interceptor), received(final)) == (["500"], ["5"])


def test_a_retained_publication_is_not_sent_to_a_new_interceptor(site, conn):
    topic = site.name()
    conn.publish(topic, "rate", options=RETAIN)
    assert [received(conn.subscribe(topic, SubLevel=level)) for level in (9, 1)] == [[], ["rate"]]


def test_levels_that_make_no_sense_are_refused(site, conn):
    with mqi.fails(mqi.MQRC_PMO_ERROR):
        conn.publish(site.name(), pmo=at_level(10))
    with mqi.fails(mqi.MQRC_OPTIONS_ERROR, mqi.MQRC_SD_ERROR):
        conn.subscribe(site.name(), ON_REQUEST, SubLevel=2)


def test_a_defined_level_holds_across_a_kill(qmgr):
    qmgr.mqsc(
        "DEFINE QLOCAL(CHECK)\nDEFINE SUB(CHECK) TOPICSTR('pay') DEST(CHECK) SUBLEVEL(9)\n"
        "DEFINE QLOCAL(BOOK)\nDEFINE SUB(BOOK) TOPICSTR('pay') DEST(BOOK)"
    )
    qmgr.restart(kill=True)
    with mqi.connect("QM1") as conn:
        conn.publish("pay", "raw")
        conn.publish("pay", "checked", pmo=at_level(8))
        assert [texts(conn.drain(name, options=BARE)) for name in ("CHECK", "BOOK")] == [["raw"], ["checked"]]


@pytest.mark.parametrize("winner", [0, 1])
def test_of_two_retained_publications_the_last_to_commit_stays(qmgr, winner):
    with mqi.connect("QM1") as first, mqi.connect("QM1") as second:
        publishers = [first, second]
        first.publish("rate", "old", options=RETAIN, Persistence=1)
        for number, conn in enumerate(publishers):
            conn.publish("rate", str(number), options=RETAIN, Persistence=1, syncpoint=True)
        publishers[1 - winner].commit()
        publishers[winner].commit()
        assert received(first.subscribe("rate")) == [str(winner)]
    qmgr.restart(kill=True)
    assert qmgr.depth("SYSTEM.RETAINED.PUB.QUEUE") == 1
    with mqi.connect("QM1") as conn:
        assert received(conn.subscribe("rate")) == [str(winner)]


def test_a_retained_publication_stays_until_its_successor_commits(site, conn):
    topic, publisher = site.name(), site.connect()
    publisher.publish(topic, "old", options=RETAIN)
    publisher.publish(topic, "never", options=RETAIN, syncpoint=True)
    assert received(conn.subscribe(topic)) == ["old"]
    publisher.backout()
    assert received(conn.subscribe(topic)) == ["old"]


def test_a_retained_publication_is_there_at_every_moment_while_it_is_replaced(local_site):
    topic, publisher = local_site.name(), local_site.connect()
    publisher.publish(topic, options=RETAIN, Persistence=1)
    asking = local_site.connect().subscribe(topic, ON_REQUEST)
    with ThreadPoolExecutor(1) as pool:
        replacing = pool.submit(
            lambda: [publisher.publish(topic, options=RETAIN, Persistence=1) for _ in range(200)]
        )
        while not replacing.done():
            assert asking.request() == 1
            asking.queue.get()
    replacing.result()


def test_a_report_cannot_be_asked_for_with_the_reply_queue_suppressed(site, conn, queue):
    with mqi.fails(mqi.MQRC_MISSING_REPLY_TO_Q):
        conn.publish(
            site.name(), options=mqi.MQPMO_SUPPRESS_REPLYTO, Report=mqi.MQRO_COA, ReplyToQ=queue.name
        )


def test_a_publisher_gets_a_message_id_only_if_it_asks_for_one(site, conn):
    topic = site.name()
    subscriptions = [conn.subscribe(topic) for _ in range(2)]
    assert conn.publish(topic).md.MsgId == bytes(24)
    assert len({bytes(24), *(each.queue.get().md.MsgId for each in subscriptions)}) == 3
    assert conn.publish(topic, options=mqi.MQPMO_NEW_MSG_ID).md.MsgId != bytes(24)


def test_psmode_disabled_stops_publishing_and_subscribing_and_keeps_what_is_held(qmgr):
    qmgr.mqsc("DEFINE TOPIC(T) TOPICSTR('news')\nDEFINE QALIAS(TO.T) TARGTYPE(TOPIC) TARGET(T)")
    with mqi.connect("QM1") as conn:
        subscription, opened = conn.subscribe("news"), conn.open_topic("news")
        qmgr.mqsc("ALTER QMGR PSMODE(COMPAT)")
        opened.put("before")
        qmgr.mqsc("ALTER QMGR PSMODE(DISABLED)")
        for refused in (
            opened.put,
            lambda: conn.publish("news"),
            lambda: conn.put("TO.T"),
            lambda: conn.open_topic("news"),
            lambda: conn.subscribe("news"),
        ):
            with mqi.fails(mqi.MQRC_PUBSUB_INHIBITED):
                refused()
        qmgr.mqsc("ALTER QMGR PSMODE(ENABLED)")
        opened.put("after")
        assert received(subscription) == ["before", "after"]


@pytest.mark.parametrize("style", ["NONE", "COMPAT", "MSGPROP", "RFH2"])
def test_published_segments_join_whatever_psprop_says(site, conn, style):
    topic, queue = site.name(), site.define()
    site.define(f"TOPICSTR('{topic}') DEST({queue}) PSPROP({style})", "SUB")
    pieces = [letter * 96 for letter in (b"A", b"B", b"C")]
    with conn.open_topic(topic) as publisher:
        for piece in pieces:
            flags = mqi.MQMF_LAST_SEGMENT if piece == pieces[-1] else mqi.MQMF_SEGMENT
            publisher.put(piece, options=mqi.MQPMO_LOGICAL_ORDER, Version=2, MsgFlags=flags)
        with mqi.fails(mqi.MQRC_MSG_FLAGS_ERROR):
            publisher.put("x", options=mqi.MQPMO_RETAIN, Version=2, MsgFlags=mqi.MQMF_SEGMENT)
    assert conn.get(queue, options=mqi.MQGMO_COMPLETE_MSG).data.endswith(b"".join(pieces))
    assert conn.depth(queue) == 0
