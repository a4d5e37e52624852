"""CAPEXPRY: the lowest cap on a put's path limits how long its message lives."""

import time

import pytest
from estate import Channel, await_messages

import mqi

SLACK = 600  # Tenths of a second that a slow test may take.


def lives_for(message, tenths):
    return tenths - SLACK <= message.md.Expiry <= tenths


def test_a_cap_lowers_an_expiry_and_never_raises_one(site, conn):
    queue = conn.open(site.define("CAPEXPRY(5000)"))
    for asked, given in [(mqi.MQEI_UNLIMITED, 5000), (9000, 5000), (2000, 2000)]:
        queue.put(Expiry=asked)
        assert lives_for(queue.get(), given)


def test_a_capped_message_expires_with_its_report_also_across_a_kill(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q) CAPEXPRY(5)\nDEFINE QLOCAL(REPLIES)")
    with mqi.connect("QM1") as conn:
        conn.put("Q", Persistence=1, Report=mqi.MQRO_EXPIRATION, ReplyToQ="REPLIES")
    qmgr.restart(kill=True)
    time.sleep(0.6)
    with mqi.connect("QM1") as conn:
        assert conn.drain("Q") == []
    assert await_messages(qmgr, "REPLIES", 1)[0].md.Feedback == mqi.MQFB_EXPIRATION


@pytest.mark.parametrize(("alias", "target"), [(2000, 5000), (5000, 2000), ("NOLIMIT", 2000)])
def test_the_lowest_cap_on_the_path_counts(local_site, alias, target):
    conn, name = local_site.connect(), local_site.define(f"CAPEXPRY({target})")
    conn.put(local_site.define(f"TARGET({name}) CAPEXPRY({alias})", "QALIAS"))
    assert lives_for(conn.get(name), 2000)


def test_a_new_cap_reaches_open_handles_and_leaves_queued_messages(site, queue):
    queue.put()
    site.qmgr.mqsc(f"ALTER QLOCAL({queue.name}) CAPEXPRY(5000)")
    queue.put()
    assert queue.get().md.Expiry == mqi.MQEI_UNLIMITED
    assert lives_for(queue.get(), 5000)


def test_a_topic_inherits_its_cap_and_a_subscribers_queue_can_lower_it(site, conn):
    root, short = site.name(), conn.open(site.define("CAPEXPRY(2000)"))
    site.define(f"TOPICSTR('{root}') CAPEXPRY(5000)", "TOPIC")
    site.define(f"TOPICSTR('{root}/inherits')", "TOPIC")
    site.define(f"TOPICSTR('{root}/free') CAPEXPRY(NOLIMIT)", "TOPIC")
    plain = conn.subscribe(f"{root}/#")
    conn.subscribe(f"{root}/inherits", queue=short)
    conn.publish(f"{root}/inherits", options=mqi.MQPMO_RETAIN)
    conn.publish(f"{root}/free")
    assert lives_for(plain.queue.get(), 5000)
    assert plain.queue.get().md.Expiry == mqi.MQEI_UNLIMITED
    assert lives_for(short.get(), 2000)
    assert lives_for(conn.subscribe(f"{root}/inherits").queue.get(), 5000)


def test_a_cap_inside_custom_counts_until_it_is_cleared(site, conn):
    queue = conn.open(site.define("CUSTOM('CAPEXPRY(5000)')"))
    queue.put()
    assert lives_for(queue.get(), 5000)
    site.qmgr.mqsc(f"ALTER QLOCAL({queue.name}) CAPEXPRY(9000) CUSTOM('')")
    queue.put()
    assert lives_for(queue.get(), 9000)


def test_a_transmission_queue_and_the_queue_beyond_a_channel_both_cap(home):
    near, far = home.create("QM1"), home.create("QM2")
    far.mqsc("DEFINE QLOCAL(FREE)\nDEFINE QLOCAL(SHORT) CAPEXPRY(2000)")
    Channel(near, far, xmitq="CAPEXPRY(5000)")
    with mqi.connect(near.name) as conn:
        for name in ("FREE", "SHORT"):
            conn.put(name, qmgr=far.name, Persistence=1)
    assert lives_for(await_messages(far, "FREE", 1)[0], 5000)
    assert lives_for(await_messages(far, "SHORT", 1)[0], 2000)


def test_a_report_is_capped_by_its_queue(site, conn, queue):
    replies = conn.open(site.define("CAPEXPRY(5000)"))
    queue.put(Report=mqi.MQRO_COA, ReplyToQ=replies.name)
    assert lives_for(replies.get(), 5000)
