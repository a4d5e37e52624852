"""Groups, segments, locks, marks, tokens and context, through the library."""

import mqi

IN_ORDER = mqi.MQPMO_LOGICAL_ORDER
GROUP = b"G".ljust(24, b"\0")


def data(messages):
    return [message.data for message in messages]


def test_logical_order_numbers_a_group_and_gets_it_in_sequence(queue):
    first = queue.put("a", options=IN_ORDER, MsgFlags=mqi.MQMF_MSG_IN_GROUP)
    last = queue.put("b", options=IN_ORDER, MsgFlags=mqi.MQMF_LAST_MSG_IN_GROUP)
    assert (first.md.GroupId, first.md.MsgSeqNumber) == (last.md.GroupId, 1)
    assert last.md.MsgSeqNumber == 2
    queue.put("2", GroupId=GROUP, MsgSeqNumber=2, MsgFlags=mqi.MQMF_LAST_MSG_IN_GROUP)
    queue.put("lone")
    queue.put("1", GroupId=GROUP, MsgSeqNumber=1, MsgFlags=mqi.MQMF_MSG_IN_GROUP)
    expected = [b"a", b"b", b"lone", b"1", b"2"]
    assert data(queue.browse(mqi.MQGMO_LOGICAL_ORDER)) == expected
    got = queue.drain(options=mqi.MQGMO_LOGICAL_ORDER)
    assert data(got) == expected
    assert [message.options.GroupStatus for message in got] == ["G", "L", "", "G", "L"]


def test_a_group_waits_until_it_is_whole_and_a_backout_rewinds_it(conn, queue):
    whole = mqi.MQGMO_LOGICAL_ORDER | mqi.MQGMO_ALL_MSGS_AVAILABLE
    queue.put("1", options=IN_ORDER, MsgFlags=mqi.MQMF_MSG_IN_GROUP)
    assert queue.try_get(options=whole) is None
    queue.put("2", options=IN_ORDER, MsgFlags=mqi.MQMF_LAST_MSG_IN_GROUP)
    assert queue.get(options=whole, syncpoint=True).data == b"1"
    with mqi.fails(mqi.MQRC_INCONSISTENT_UOW):
        queue.get(options=whole)
    conn.backout()
    assert data(queue.drain(options=whole)) == [b"1", b"2"]


def test_a_group_has_one_persistence_and_a_restart_keeps_or_drops_all_of_it(own_site):
    name = own_site.define()
    queue = own_site.connect().open(name)
    for persistence in (1, 0):
        queue.put("first", options=IN_ORDER, MsgFlags=mqi.MQMF_MSG_IN_GROUP, Persistence=persistence)
        with mqi.fails(mqi.MQRC_INCONSISTENT_PERSISTENCE):
            queue.put(options=IN_ORDER, MsgFlags=mqi.MQMF_MSG_IN_GROUP, Persistence=1 - persistence)
        queue.put("last", options=IN_ORDER, MsgFlags=mqi.MQMF_LAST_MSG_IN_GROUP, Persistence=persistence)
    own_site.qmgr.restart(kill=True)
    queue = own_site.connect().open(name)
    got = queue.drain(options=mqi.MQGMO_LOGICAL_ORDER | mqi.MQGMO_ALL_MSGS_AVAILABLE)
    assert [(m.data, m.md.Persistence) for m in got] == [(b"first", 1), (b"last", 1)]


def test_leaving_logical_order_in_mid_group_only_warns(conn, queue):
    queue.put(options=IN_ORDER, MsgFlags=mqi.MQMF_MSG_IN_GROUP, Persistence=1)
    with mqi.fails(mqi.MQRC_INCOMPLETE_GROUP):
        queue.put(options=IN_ORDER, Persistence=1)
    mixed = queue.put(MsgFlags=mqi.MQMF_MSG_IN_GROUP, Persistence=0)
    assert mixed.reason == mqi.MQRC_INCONSISTENT_PERSISTENCE
    assert queue.depth() == 2
    other = conn.open(queue.name)
    other.put(options=IN_ORDER, MsgFlags=mqi.MQMF_MSG_IN_GROUP)
    assert other.close() == mqi.MQRC_INCOMPLETE_GROUP


def test_the_queue_manager_cuts_a_long_message_and_puts_it_together_again(site, conn):
    queue, body = conn.open(site.define("MAXMSGL(100)")), bytes(range(250))
    with mqi.fails(mqi.MQRC_MSG_TOO_BIG_FOR_Q):
        queue.put(body)
    queue.put(body, MsgFlags=mqi.MQMF_SEGMENTATION_ALLOWED)
    assert [(m.md.Offset, m.length) for m in queue.browse()] == [(0, 96), (96, 96), (192, 58)]
    assert queue.get(options=mqi.MQGMO_COMPLETE_MSG).data == body
    queue.put("half ", options=IN_ORDER, MsgFlags=mqi.MQMF_SEGMENT)
    assert queue.try_get(options=mqi.MQGMO_COMPLETE_MSG) is None
    queue.put("and half", options=IN_ORDER, MsgFlags=mqi.MQMF_LAST_SEGMENT)
    assert queue.get(options=mqi.MQGMO_COMPLETE_MSG).text == "half and half"


def test_a_locked_message_is_its_browsers_alone(conn, queue):
    other = conn.open(queue.name)
    queue.put("a")
    queue.get(options=mqi.MQGMO_BROWSE_FIRST | mqi.MQGMO_LOCK)
    assert other.browse() == []
    assert queue.get(options=mqi.MQGMO_UNLOCK).reason == 0
    assert queue.get(options=mqi.MQGMO_UNLOCK).reason == mqi.MQRC_NO_MSG_LOCKED
    assert data(other.browse()) == [b"a"]
    queue.get(options=mqi.MQGMO_BROWSE_FIRST | mqi.MQGMO_LOCK)
    assert queue.get(options=mqi.MQGMO_MSG_UNDER_CURSOR).data == b"a"


def test_dispatchers_share_marks_and_consumers_get_by_token(conn, queue):
    dispatch = mqi.MQGMO_BROWSE_FIRST | mqi.MQGMO_UNMARKED_BROWSE_MSG | mqi.MQGMO_MARK_BROWSE_CO_OP
    dispatchers = [conn.open(queue.name, mqi.MQOO_BROWSE | mqi.MQOO_CO_OP) for _ in range(2)]
    for text in "ab":
        queue.put(text)
    seen = [dispatcher.get(options=dispatch) for dispatcher in dispatchers]
    assert data(seen) == [b"a", b"b"]
    by_token = mqi.MQGMO(Version=3, MatchOptions=mqi.MQMO_MATCH_MSG_TOKEN, MsgToken=seen[1].options.MsgToken)
    assert queue.get(gmo=by_token).data == b"b"
    own_marks = mqi.MQGMO_BROWSE_FIRST | mqi.MQGMO_UNMARKED_BROWSE_MSG | mqi.MQGMO_MARK_BROWSE_HANDLE
    assert data(queue.drain(options=own_marks)) == [b"a"]


def test_context_is_set_passed_or_left_out(site, conn, queue):
    source = conn.open(queue.name, mqi.MQOO_INPUT_SHARED | mqi.MQOO_SAVE_ALL_CONTEXT)
    target = conn.open(queue.name, mqi.MQOO_OUTPUT | mqi.MQOO_SET_ALL_CONTEXT)

    def passing(option):
        return mqi.MQPMO(Options=option, Context=source.handle)

    with mqi.fails(mqi.MQRC_NOT_OPEN_FOR_SET_ALL):
        queue.put(options=mqi.MQPMO_SET_ALL_CONTEXT)
    with mqi.fails(mqi.MQRC_CONTEXT_NOT_AVAILABLE):
        target.put(pmo=passing(mqi.MQPMO_PASS_ALL_CONTEXT))
    target.put(options=mqi.MQPMO_SET_ALL_CONTEXT, UserIdentifier="ann", PutApplName="payroll")
    source.get()
    target.put(pmo=passing(mqi.MQPMO_PASS_ALL_CONTEXT))
    target.put(pmo=passing(mqi.MQPMO_PASS_IDENTITY_CONTEXT))
    target.put(options=mqi.MQPMO_NO_CONTEXT)
    contexts = [(m.md.UserIdentifier, m.md.PutApplName == "payroll") for m in queue.drain()]
    assert contexts == [("ann", True), ("ann", False), ("", False)]
