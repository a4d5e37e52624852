"""Reports and triggering, through the library."""

import subprocess
import time

import pytest
from harness import wait_until

import mqi

WAIT_MS = 60_000


def test_arrival_and_delivery_are_reported_with_the_work_that_causes_them(site, conn, queue):
    replies = site.connect().open(site.define())
    asked = mqi.MQRO_COA_WITH_DATA | mqi.MQRO_COD
    sent = queue.put(b"x" * 300, Report=asked, ReplyToQ=replies.name, Priority=6, syncpoint=True)
    assert replies.try_get() is None
    conn.commit()
    arrival = replies.get()
    assert (arrival.md.MsgType, arrival.md.Feedback) == (mqi.MQMT_REPORT, mqi.MQFB_COA)
    assert (arrival.md.CorrelId, arrival.md.Priority) == (sent.md.MsgId, 6)
    assert (arrival.length, arrival.md.OriginalLength) == (100, 300)
    queue.get(syncpoint=True)
    conn.backout()
    assert replies.try_get() is None
    queue.get()
    assert [(m.md.Feedback, m.length) for m in replies.drain()] == [(mqi.MQFB_COD, 0)]


def test_an_expired_message_is_reported_and_can_pass_its_ids_on(site, conn, queue):
    replies = conn.open(site.define())
    asked = mqi.MQRO_EXPIRATION_WITH_FULL_DATA | mqi.MQRO_PASS_MSG_ID | mqi.MQRO_PASS_CORREL_ID
    sent = queue.put("late", Report=asked, ReplyToQ=replies.name, Expiry=1, CorrelId=b"order")
    time.sleep(0.11)
    assert queue.try_get() is None
    report = replies.get(wait_ms=WAIT_MS)
    assert (report.text, report.md.Feedback) == ("late", mqi.MQFB_EXPIRATION)
    assert (report.md.MsgId, report.md.CorrelId) == (sent.md.MsgId, sent.md.CorrelId)


def test_a_report_has_its_originals_persistence_also_as_a_dead_letter(own_site):
    name, dead = own_site.define(), own_site.define("DEFPSIST(YES)")
    replies = {default: own_site.define(f"DEFPSIST({default})") for default in ("YES", "NO")}
    own_site.qmgr.mqsc(f"ALTER QMGR DEADQ({dead})")
    conn = own_site.connect()
    for reply_queue in [*replies.values(), "MISSING"]:
        for persistence in (0, 1):
            conn.put(name, Report=mqi.MQRO_COA, ReplyToQ=reply_queue, Persistence=persistence)
    assert conn.depth(dead) == 2
    own_site.qmgr.restart(kill=True)
    conn = own_site.connect()
    for kept in [*replies.values(), dead]:
        assert [(m.md.Feedback, m.md.Persistence) for m in conn.drain(kept)] == [(mqi.MQFB_COA, 1)]


def triggered_queue(site, attributes, program="APPLICID('true')"):
    """Returns the names of a triggered queue and of its initiation queue."""
    initiation, process = site.define("DEFPSIST(YES)"), site.define(program, "PROCESS")
    return site.define(f"TRIGGER INITQ({initiation}) PROCESS({process}) {attributes}"), initiation


def test_first_fires_once_and_again_when_the_last_reader_leaves_messages(site, conn):
    name, initiation = triggered_queue(site, "TRIGTYPE(FIRST) TRIGDATA('hello')")
    monitor = conn.open(initiation)
    for _ in range(3):
        conn.put(name, Persistence=1)
    [message] = monitor.drain()
    trigger = mqi.MQTM.from_buffer_copy(message.data)
    assert (message.md.Format, trigger.QName, trigger.TriggerData) == ("MQTRIG", name, "hello")
    conn.get(name)
    assert monitor.get(wait_ms=WAIT_MS).md.Format == "MQTRIG"


def test_every_fires_for_each_committed_message_of_its_priority(site, conn):
    name, initiation = triggered_queue(site, "TRIGTYPE(EVERY) TRIGMPRI(5)")
    monitor = conn.open(initiation)
    for priority in (4, 5, 9):
        conn.put(name, Priority=priority, syncpoint=True)
    assert monitor.depth() == 0
    conn.commit()
    assert monitor.depth() == 2


@pytest.mark.parametrize(("kind", "fired"), [("EVERY", 0), ("FIRST", 1), ("DEPTH", 1)])
def test_a_put_that_is_backed_out_fires_only_first_and_depth(local_site, kind, fired):
    name, initiation = triggered_queue(local_site, f"TRIGTYPE({kind})")
    conn = local_site.connect()
    monitor = conn.open(initiation)
    conn.put(name, syncpoint=True)
    conn.backout()
    assert monitor.depth() == fired


def test_every_does_not_fire_when_the_last_reader_leaves_messages(site, conn):
    name, initiation = triggered_queue(site, "TRIGTYPE(EVERY)")
    monitor = conn.open(initiation)
    for _ in range(2):
        conn.put(name)
    conn.get(name)
    assert monitor.depth() == 2


def test_depth_fires_for_a_late_monitor_and_turns_triggering_off(site, conn):
    name, initiation = triggered_queue(site, "TRIGTYPE(DEPTH) TRIGDPTH(2)")
    for _ in range(2):
        conn.put(name)
    assert conn.open(initiation).get(wait_ms=WAIT_MS).md.Format == "MQTRIG"
    assert conn.open(name, mqi.MQOO_INQUIRE).inquire(mqi.MQIA_TRIGGER_CONTROL) == mqi.MQTC_OFF


def test_a_trigger_message_is_never_persistent(own_site):
    name, initiation = triggered_queue(own_site, "TRIGTYPE(EVERY)")
    conn = own_site.connect()
    monitor = conn.open(initiation)
    conn.put(name, Persistence=1)
    assert [message.md.Persistence for message in monitor.browse()] == [0]
    own_site.qmgr.restart(kill=True)
    assert (own_site.qmgr.depth(name), own_site.qmgr.depth(initiation)) == (1, 0)


def test_runmqtrm_runs_the_program_with_one_argument_and_dead_letters_the_rest(own_client_site, tmp_path):
    site, seen = own_client_site, tmp_path / "seen"
    hostile = "it''s $(exit 1)"
    program = f"APPLICID('printf %s') ENVRDATA('> {seen}')"
    name, initiation = triggered_queue(site, f"TRIGDATA('{hostile}')", program)
    site.qmgr.mqsc("ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)")
    monitor = site.home.spawn("runmqtrm", "-m", "QM1", "-q", initiation, stdout=subprocess.DEVNULL)
    with site.connect() as conn:
        conn.put(name)
        wait_until(lambda: seen.exists() and seen.stat().st_size == 732, "the triggered program")
        argument = mqi.MQTMC2.from_buffer_copy(seen.read_bytes())
        assert (argument.QName, argument.TriggerData, argument.QMgrName) == (name, "it's $(exit 1)", "QM1")
        conn.put(initiation, "junk")
        letter = conn.get("SYSTEM.DEAD.LETTER.QUEUE", wait_ms=WAIT_MS)
        assert mqi.MQDLH.from_buffer_copy(letter.data).Reason == mqi.MQFB_TM_ERROR
    site.qmgr.stop("-w")
    assert monitor.wait() == 0


def test_depth_events_fire_once_and_arm_their_opposites(own_site):
    name = own_site.define("MAXDEPTH(4) QDEPTHHI(50) QDEPTHLO(25) QDPHIEV(ENABLED)")
    own_site.qmgr.mqsc("ALTER QMGR PERFMEV(ENABLED)")
    conn = own_site.connect()
    queue = conn.open(name)
    for _ in range(4):
        queue.put()
    for _ in range(2):
        with mqi.fails(mqi.MQRC_Q_FULL):
            queue.put()
    queue.drain()
    events = conn.drain("SYSTEM.ADMIN.PERFM.EVENT")
    reasons = [mqi.MQCFH.from_buffer_copy(event.data).Reason for event in events]
    assert reasons == [mqi.MQRC_Q_DEPTH_HIGH, mqi.MQRC_Q_FULL, mqi.MQRC_Q_DEPTH_LOW]
    assert all(event.md.Format == "MQEVENT" and name.encode() in event.data for event in events)
    assert own_site.qmgr.attribute(f"QLOCAL({name})", "QDPHIEV") == "ENABLED"
