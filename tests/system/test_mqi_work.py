"""Units of work, through the library."""

import sys

from harness import ROOT, wait_until

import mqi


def texts(messages):
    return [message.text for message in messages]


def test_work_is_hidden_until_commit_and_undone_by_backout(site, conn, queue):
    other = site.connect().open(queue.name)
    queue.put("a", syncpoint=True)
    assert other.try_get() is None
    assert other.depth() == 1
    conn.commit()
    queue.put("b")
    assert queue.get(syncpoint=True).text == "a"
    assert texts(other.browse()) == ["b"]
    assert other.depth() == 1
    queue.put("never", syncpoint=True)
    conn.backout()
    assert [(m.text, m.md.BackoutCount) for m in other.drain()] == [("a", 1), ("b", 0)]


def test_naming_no_syncpoint_option_means_none_and_both_is_an_error(conn, queue):
    queue.put("a")
    conn.backout()
    assert queue.get().text == "a"
    conn.backout()
    assert queue.try_get() is None
    with mqi.fails(mqi.MQRC_OPTIONS_ERROR):
        queue.put("a", syncpoint=True, options=mqi.MQPMO_NO_SYNCPOINT)
    with mqi.fails(mqi.MQRC_OPTIONS_ERROR):
        queue.get(syncpoint=True, options=mqi.MQGMO_NO_SYNCPOINT)


def test_a_connection_can_get_its_own_uncommitted_put(conn, queue):
    queue.put("mine", syncpoint=True)
    assert queue.get(syncpoint=True).text == "mine"
    conn.commit()
    assert queue.depth() == 0


def test_syncpoint_if_persistent(conn, queue):
    queue.put("kept", Persistence=1)
    queue.put("gone", Persistence=0)
    queue.drain(options=mqi.MQGMO_SYNCPOINT_IF_PERSISTENT)
    conn.backout()
    assert texts(queue.drain()) == ["kept"]


def test_disconnect_commits_and_closes_handles(site, conn):
    name = site.define()
    conn.open(name, mqi.MQOO_INPUT_EXCLUSIVE | mqi.MQOO_OUTPUT).put("a", syncpoint=True)
    conn.disconnect()
    assert conn.handle == mqi.MQHC_UNUSABLE_HCONN
    assert site.connect().open(name, mqi.MQOO_INPUT_EXCLUSIVE).get().text == "a"


def test_a_program_that_ends_without_disconnecting_is_backed_out(site, queue):
    queue.put("a", Persistence=1)
    program = f"import mqi; mqi.connect('QM1').open('{queue.name}').get(syncpoint=True)"
    env = {"PYTHONPATH": str(ROOT / "tests/system"), "MQSERVER": site.mqserver if site.as_client else ""}
    site.home.run(sys.executable, "-c", program, env=env)
    assert wait_until(queue.try_get).md.BackoutCount == 1


def test_backout_count_ignores_browses_puts_and_the_threshold_and_survives_a_restart(own_site):
    name = own_site.define("BOTHRESH(1) BOQNAME(SYSTEM.DEAD.LETTER.QUEUE)")
    conn = own_site.connect()
    queue = conn.open(name)
    queue.put("poison", Persistence=1, BackoutCount=7)
    for count in range(3):
        assert queue.browse()[0].md.BackoutCount == count
        queue.get(syncpoint=True)
        conn.backout()
    own_site.qmgr.restart(kill=True)
    assert own_site.connect().get(name).md.BackoutCount == 3


def test_a_kill_counts_as_one_backout_for_a_message_that_a_program_held(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q)\nDEFINE QLOCAL(TIMER)")
    with mqi.connect("QM1") as conn:
        for text in ("held", "backed out", "committed", "untouched"):
            conn.put("Q", text, Persistence=1)
    for kills in (1, 2):
        with mqi.connect("QM1") as holder, mqi.connect("QM1") as other, mqi.connect("QM1") as third:
            for conn in (holder, other, third)[: 4 - kills]:
                conn.open("Q").get(syncpoint=True)
            # The queue manager's timers ring in order.
            assert other.open("TIMER").try_get(wait_ms=300) is None
            other.backout()
            third.commit()
            qmgr.restart(kill=True)
        with mqi.connect("QM1") as conn:
            found = [(message.text, message.md.BackoutCount) for message in conn.browse("Q")]
        assert found == [("held", kills), ("backed out", kills), ("untouched", 0)]


def test_maxfsize_bounds_a_queue_also_after_a_kill_and_for_publications(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q) MAXFSIZE(20)\nDEFINE QLOCAL(WIDE)")
    qmgr.mqsc("DEFINE SUB(A) TOPICSTR('t') DEST(Q)\nDEFINE SUB(B) TOPICSTR('t') DEST(WIDE)")
    body = bytes(4 << 20)
    with mqi.connect("QM1") as conn:
        conn.put("Q", body)
        for _ in range(4):
            conn.publish("t", body, Persistence=1)
        with mqi.fails(mqi.MQRC_Q_FULL):
            conn.put("Q", "one more")
    qmgr.restart(kill=True)
    with mqi.connect("QM1") as conn:
        conn.put("Q", body)
        with mqi.fails(mqi.MQRC_Q_FULL):
            conn.put("Q", "one more")
        conn.get("Q", buffer=5 << 20)
        conn.put("Q", "one more")


def test_the_limits_on_work_and_handles(own_site):
    own_site.qmgr.mqsc("ALTER QMGR MAXUMSGS(3) MAXHANDS(2)")
    conn = own_site.connect()
    queue = conn.open(own_site.define())
    queue.put("a")
    queue.get(syncpoint=True)
    for _ in range(2):
        queue.put("b", syncpoint=True)
    with mqi.fails(mqi.MQRC_SYNCPOINT_LIMIT_REACHED):
        queue.put("c", syncpoint=True)
    conn.commit()
    queue.put("c", syncpoint=True)
    conn.open(queue.name)
    with mqi.fails(mqi.MQRC_HANDLE_NOT_AVAILABLE):
        conn.open(queue.name)


def test_begin_answers_as_with_no_other_resource_manager(site, conn, queue):
    if site.as_client:
        assert mqi.raw("MQBEGIN", conn.handle, None) == (mqi.MQCC_FAILED, mqi.MQRC_ENVIRONMENT_ERROR)
        return
    assert mqi.raw("MQBEGIN", conn.handle, mqi.MQBO()) == (
        mqi.MQCC_WARNING,
        mqi.MQRC_NO_EXTERNAL_PARTICIPANTS,
    )
    assert mqi.raw("MQBEGIN", conn.handle, None) == (mqi.MQCC_FAILED, mqi.MQRC_UOW_IN_PROGRESS)
    conn.commit()
    queue.put("a", syncpoint=True)
    assert mqi.raw("MQBEGIN", conn.handle, None) == (mqi.MQCC_FAILED, mqi.MQRC_UOW_IN_PROGRESS)


def status_of(conn):
    status = mqi.MQSTS(Version=2)
    mqi.call("MQSTAT", conn.handle, mqi.MQSTAT_TYPE_ASYNC_ERROR, status)
    return status


def test_asynchronous_puts_report_through_mqstat(site, conn):
    name = site.define("MAXDEPTH(100)")
    queue = conn.open(name)
    for number in range(103):
        queue.put(str(number), Persistence=0, options=mqi.MQPMO_ASYNC_RESPONSE)
    status = status_of(conn)
    assert (status.PutSuccessCount, status.PutFailureCount) == (100, 3)
    assert (status.CompCode, status.Reason, status.ObjectName) == (mqi.MQCC_FAILED, mqi.MQRC_Q_FULL, name)
    assert status_of(conn).Reason == 0
    assert texts(queue.drain()) == [str(number) for number in range(100)]


def test_mqstat_names_the_queue_that_failed_among_runs_of_puts_to_several(site, conn):
    names = [site.define(), site.define("MAXDEPTH(150)"), site.define()]
    queues = [conn.open(name) for name in names]
    for run in range(60):
        for _ in range(10):
            queues[run % 3].put("x", Persistence=0, options=mqi.MQPMO_ASYNC_RESPONSE)
    status = status_of(conn)
    assert (status.PutSuccessCount, status.PutFailureCount, status.ObjectName) == (550, 50, names[1])


def test_outside_syncpoint_only_a_non_persistent_put_goes_asynchronously(site, conn):
    queue = conn.open(site.define("MAXDEPTH(0) DEFPRESP(ASYNC)"))
    for persistence in (mqi.MQPER_PERSISTENT, mqi.MQPER_PERSISTENCE_AS_Q_DEF):
        with mqi.fails(mqi.MQRC_Q_FULL):
            queue.put("a", Persistence=persistence, options=mqi.MQPMO_ASYNC_RESPONSE)
    with mqi.fails(mqi.MQRC_Q_FULL):
        queue.put("a", Persistence=0, options=mqi.MQPMO_SYNC_RESPONSE)
    queue.put("a", Persistence=0)
    conn.put(queue.name, "a", Persistence=0, options=mqi.MQPMO_ASYNC_RESPONSE)
    assert status_of(conn).PutFailureCount == 2


def test_a_failed_asynchronous_persistent_put_backs_its_unit_of_work_out(site, conn):
    queue = conn.open(site.define("MAXDEPTH(1)"))
    for persistence, reason, depth in ((1, mqi.MQRC_BACKED_OUT, 0), (0, mqi.MQRC_NONE, 1)):
        for _ in range(2):
            queue.put("a", Persistence=persistence, syncpoint=True, options=mqi.MQPMO_ASYNC_RESPONSE)
        assert conn.commit() == reason
        assert queue.depth() == depth


def test_so_does_one_that_the_channel_refuses(client_site):
    conn = client_site.connect(MaxMsgLength=5000)
    queue = conn.open(client_site.define())
    for length in (1, 5001):
        queue.put(bytes(length), Persistence=1, syncpoint=True, options=mqi.MQPMO_ASYNC_RESPONSE)
    assert conn.disconnect() == mqi.MQRC_BACKED_OUT
    assert client_site.qmgr.depth(queue.name) == 0
