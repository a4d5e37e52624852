"""Order, expiry, matching, browsing, waiting and limits, through the library."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import wait_until

import mqi

FOR_EVER = mqi.MQWI_UNLIMITED


def texts(messages):
    return [message.text for message in messages]


def test_priority_then_arrival_order(site, conn):
    queue = conn.open(site.define("DEFPRTY(4)"))
    for text, priority in (("low", 0), ("default", -1), ("high", 9), ("later", 4)):
        queue.put(text, Priority=priority)
    assert queue.put("over", Priority=12).reason == mqi.MQRC_PRIORITY_EXCEEDS_MAXIMUM
    got = [(message.text, message.md.Priority) for message in queue.drain()]
    assert got == [("high", 9), ("over", 12), ("default", 4), ("later", 4), ("low", 0)]


def test_fifo_places_a_message_on_arrival(site, conn):
    queue = conn.open(site.define("MSGDLVSQ(FIFO)"))
    queue.put("first", Priority=1)
    queue.put("second", Priority=9)
    site.qmgr.mqsc(f"ALTER QLOCAL({queue.name}) MSGDLVSQ(PRIORITY)")
    assert [(m.text, m.md.Priority) for m in queue.drain()] == [("first", 1), ("second", 9)]


def test_the_default_priority_is_that_of_the_opened_object_at_the_put(site, conn, queue):
    alias = conn.open(site.define(f"TARGET({queue.name}) DEFPRTY(3)", "QALIAS"), mqi.MQOO_OUTPUT)
    site.qmgr.mqsc(f"ALTER QALIAS({alias.name}) DEFPRTY(7)")
    assert alias.put("a").md.Priority == mqi.MQPRI_PRIORITY_AS_Q_DEF
    assert queue.get().md.Priority == 7


def test_wrong_descriptor_values(queue):
    cases = [
        ({"Priority": -5}, mqi.MQRC_PRIORITY_ERROR),
        ({"Persistence": 3}, mqi.MQRC_PERSISTENCE_ERROR),
        ({"Expiry": 0}, mqi.MQRC_EXPIRY_ERROR),
        ({"Expiry": -2}, mqi.MQRC_EXPIRY_ERROR),
        ({"MsgType": 0}, mqi.MQRC_MSG_TYPE_ERROR),
        ({"MsgType": mqi.MQMT_REQUEST}, mqi.MQRC_MISSING_REPLY_TO_Q),
    ]
    for fields, reason in cases:
        with mqi.fails(reason):
            queue.put("a", **fields)
    assert queue.depth() == 0


def test_expiry_counts_down_and_discards(queue):
    queue.put("brief", Expiry=1)
    queue.put("lasting", Expiry=36000)
    wait_until(lambda: texts(queue.browse()) == ["lasting"])
    assert 30000 < queue.get().md.Expiry <= 36000


def test_a_short_buffer_leaves_the_message_unless_truncation_is_accepted(queue):
    id = queue.put("0123456789").md.MsgId
    for options, reason, depth in ((0, 2080, 1), (mqi.MQGMO_ACCEPT_TRUNCATED_MSG, 2079, 0)):
        got = queue.get(buffer=4, options=options)
        assert (got.reason, got.data, got.length, got.md.MsgId) == (reason, b"0123", 10, id)
        assert (got.options.ReturnedLength, queue.depth()) == (4, depth)
    queue.put("discard")
    assert queue.get(buffer=0, options=mqi.MQGMO_ACCEPT_TRUNCATED_MSG).length == 7
    queue.put("")
    assert queue.get(buffer=0).reason == 0


def test_the_browse_cursor(site, queue):
    with mqi.fails(mqi.MQRC_NO_MSG_UNDER_CURSOR):
        queue.get(options=mqi.MQGMO_MSG_UNDER_CURSOR)
    for text in ("one", "two", "three"):
        queue.put(text)
    assert queue.get(options=mqi.MQGMO_BROWSE_NEXT).text == "one"
    assert queue.get(options=mqi.MQGMO_BROWSE_NEXT, buffer=1).reason == mqi.MQRC_TRUNCATED_MSG_FAILED
    assert queue.get(options=mqi.MQGMO_BROWSE_NEXT).text == "two"
    assert queue.get(options=mqi.MQGMO_MSG_UNDER_CURSOR, MsgId=b"ignored").text == "two"
    queue.put("ahead", Priority=9)
    assert texts(queue.drain(options=mqi.MQGMO_BROWSE_NEXT)) == ["three"]
    assert queue.get(options=mqi.MQGMO_BROWSE_FIRST).text == "ahead"
    site.connect().get(queue.name)
    with mqi.fails(mqi.MQRC_NO_MSG_UNDER_CURSOR):
        queue.get(options=mqi.MQGMO_BROWSE_MSG_UNDER_CURSOR)
    with mqi.fails(mqi.MQRC_OPTIONS_ERROR):
        queue.get(options=mqi.MQGMO_BROWSE_FIRST, syncpoint=True)


def test_matching_by_ids(queue):
    for text, id, correlation in (
        ("a", b"1", b"x"),
        ("b", b"2", b"x"),
        ("c", b"2", b"y"),
        ("d", b"3", b"\xff\0z"),
    ):
        queue.put(text, MsgId=id, CorrelId=correlation)

    def first(gmo=None, **ids):
        found = queue.try_get(options=mqi.MQGMO_BROWSE_FIRST, gmo=gmo, **ids)
        return found and found.text

    assert (first(MsgId=b"2"), first(CorrelId=b"y"), first(CorrelId=b"\xff\0z")) == ("b", "c", "d")
    assert first(MsgId=b"1", CorrelId=b"y") is None
    assert (
        first(mqi.MQGMO(Version=2, MatchOptions=mqi.MQMO_MATCH_CORREL_ID), MsgId=b"1", CorrelId=b"y") == "c"
    )
    assert first(mqi.MQGMO(Version=2, MatchOptions=mqi.MQMO_NONE), MsgId=b"3") == "a"
    assert first(mqi.MQGMO(Version=1, MatchOptions=mqi.MQMO_NONE), MsgId=b"3") == "d"
    reused = queue.get().md
    assert queue.try_get(md=reused) is None


def test_generated_ids_and_default_context(queue):
    put = queue.put("a", options=mqi.MQPMO_NEW_CORREL_ID)
    assert put.md.MsgId.startswith(b"AMQ QM1         ")
    assert put.md.Persistence == mqi.MQPER_PERSISTENCE_AS_Q_DEF
    assert queue.put("b", MsgId=put.md.MsgId, options=mqi.MQPMO_NEW_MSG_ID).md.MsgId != put.md.MsgId
    got = queue.get().md
    assert (got.MsgId, got.CorrelId, got.Persistence) == (put.md.MsgId, put.md.CorrelId, 0)
    assert got.UserIdentifier and got.PutApplName and len(got.PutDate + got.PutTime) == 16


def test_a_waiting_get_ends_with_a_message_a_time_out_or_an_inhibit(site, queue):
    with mqi.fails(mqi.MQRC_NO_MSG_AVAILABLE):
        queue.get(wait_ms=20)
    with mqi.fails(mqi.MQRC_WAIT_INTERVAL_ERROR):
        queue.get(wait_ms=-2)
    other = site.connect().open(queue.name, mqi.MQOO_OUTPUT | mqi.MQOO_SET)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(queue.get, wait_ms=FOR_EVER, CorrelId=b"mine")
        other.put("other's")
        other.put("mine", CorrelId=b"mine")
        assert waiting.result().text == "mine"
        waiting = pool.submit(queue.get, wait_ms=FOR_EVER, CorrelId=b"mine")
        other.set(mqi.MQIA_INHIBIT_GET, mqi.MQQA_GET_INHIBITED)
        assert waiting.exception().reason == mqi.MQRC_GET_INHIBITED


def test_a_quiesce_ends_a_get_that_asks_for_it(own_site):
    queue = own_site.connect().open(own_site.define())
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(queue.get, wait_ms=FOR_EVER, options=mqi.MQGMO_FAIL_IF_QUIESCING)
        own_site.qmgr.stop("-c")
        assert waiting.exception().reason == mqi.MQRC_Q_MGR_QUIESCING
    queue.put("still works")


def test_depth_and_length_limits_spare_what_is_there(site, conn):
    queue = conn.open(site.define("MAXDEPTH(2) MAXMSGL(10)"))
    with mqi.fails(mqi.MQRC_MSG_TOO_BIG_FOR_Q):
        queue.put(bytes(11))
    queue.put(bytes(10))
    queue.put(bytes(10))
    with mqi.fails(mqi.MQRC_Q_FULL):
        queue.put("a")
    site.qmgr.mqsc(f"ALTER QLOCAL({queue.name}) MAXDEPTH(1) MAXMSGL(1)")
    assert [message.length for message in queue.drain()] == [10, 10]


def test_the_log_names_the_limit_that_refused_a_large_put(own_client_site):
    site = own_client_site
    site.qmgr.mqsc("ALTER QMGR MAXMSGL(50000)")
    conn = site.connect(MaxMsgLength=60000)
    cases = ((40000, 40001, 2030, "40000"), (55000, 50001, 2031, "50000"), (55000, 60001, 2010, "60000"))
    for queue_limit, length, reason, named in cases:
        with mqi.fails(reason):
            conn.put(site.define(f"MAXMSGL({queue_limit})"), bytes(length))
        site.qmgr.wait_for_log(named)
    with mqi.fails(mqi.MQRC_DATA_LENGTH_ERROR):
        conn.get(site.define(), buffer=60001)


def test_a_message_of_100_mib(site, conn):
    data = bytes(range(256)) * (100 << 12)
    queue = conn.open(site.define(f"MAXMSGL({len(data)})"))
    queue.put(data)
    assert queue.get(buffer=len(data)).data == data
    with mqi.fails(mqi.MQRC_DATA_LENGTH_ERROR if site.as_client else mqi.MQRC_MSG_TOO_BIG_FOR_Q_MGR):
        queue.put(data + b"!")


@pytest.mark.parametrize("kind", ["QLOCAL", "QALIAS"])
def test_inhibits_count_anywhere_on_the_path(site, conn, queue, kind):
    alias = conn.open(site.define(f"TARGET({queue.name})", "QALIAS"))
    site.qmgr.mqsc(
        f"ALTER {kind}({queue.name if kind == 'QLOCAL' else alias.name}) PUT(DISABLED) GET(DISABLED)"
    )
    with mqi.fails(mqi.MQRC_PUT_INHIBITED):
        alias.put("a")
    with mqi.fails(mqi.MQRC_GET_INHIBITED):
        alias.get()


def test_a_handle_allows_only_what_it_was_opened_for(conn, queue):
    with mqi.fails(mqi.MQRC_OBJECT_IN_USE):
        conn.open(queue.name, mqi.MQOO_INPUT_EXCLUSIVE)
    output, inquiry = conn.open(queue.name, mqi.MQOO_OUTPUT), conn.open(queue.name, mqi.MQOO_INQUIRE)
    cases = [
        (output.get, mqi.MQRC_NOT_OPEN_FOR_INPUT),
        (output.browse, mqi.MQRC_NOT_OPEN_FOR_BROWSE),
        (output.depth, mqi.MQRC_NOT_OPEN_FOR_INQUIRE),
        (inquiry.put, mqi.MQRC_NOT_OPEN_FOR_OUTPUT),
        (lambda: inquiry.set(mqi.MQIA_INHIBIT_PUT, 1), mqi.MQRC_NOT_OPEN_FOR_SET),
    ]
    for action, reason in cases:
        with mqi.fails(reason):
            action()


def test_inquire_and_set(conn, queue):
    queue.set(mqi.MQCA_TRIGGER_DATA, "wake up")
    assert (queue.inquire(mqi.MQCA_TRIGGER_DATA), queue.inquire(mqi.MQIA_MAX_Q_DEPTH)) == ("wake up", 5000)
    with mqi.fails(mqi.MQRC_SELECTOR_ERROR):
        queue.set(mqi.MQIA_MAX_Q_DEPTH, 1)
    manager = conn.open("", mqi.MQOO_INQUIRE, ObjectType=mqi.MQOT_Q_MGR)
    assert manager.inquire(mqi.MQCA_Q_MGR_NAME) == "QM1"
