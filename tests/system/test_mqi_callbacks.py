"""Asynchronous consumers and read ahead, through the library."""

from callbacks import Callback, control

import mqi


def test_consumers_of_two_queues_get_old_and_new_messages(site, conn, queue):
    second, sender = conn.open(site.define()), site.connect()
    queue.put("old")
    one, two = Callback(conn, queue), Callback(conn, second)
    control(conn, mqi.MQOP_START)
    assert one.next().text == "old"
    for number in range(20):
        sender.put((queue, second)[number % 2].name, str(number))
        assert (one, two)[number % 2].next().text == str(number)
    with mqi.fails(mqi.MQRC_HCONN_ASYNC_ACTIVE):
        queue.put("refused")
    control(conn, mqi.MQOP_STOP)
    queue.put("stays")
    assert queue.depth() == 1


def test_suspending_the_connection_or_one_consumer(site, conn, queue):
    consumer = Callback(conn, queue)
    with mqi.fails(mqi.MQRC_OPERATION_NOT_ALLOWED):
        control(conn, mqi.MQOP_SUSPEND)
    control(conn, mqi.MQOP_START)
    for number in range(50):
        control(conn, mqi.MQOP_SUSPEND)
        queue.put(str(number))
        assert queue.depth() == 1
        control(conn, mqi.MQOP_RESUME)
        assert consumer.next().text == str(number)
    for operation, depth in ((mqi.MQOP_SUSPEND, 0), (mqi.MQOP_RESUME, 1)):
        control(conn, mqi.MQOP_SUSPEND)
        consumer.operate(operation)
        assert queue.depth() == depth
        queue.put("later")
        control(conn, mqi.MQOP_RESUME)
    assert consumer.next().text == "later"


def test_a_callback_commits_backs_out_and_stops_on_the_callers_thread(conn, queue):
    endings = [conn.backout, conn.commit, lambda: control(conn, mqi.MQOP_STOP)]
    for text in "abc":
        queue.put(text)
    consumer = Callback(conn, queue, lambda _: endings.pop(0)(), mqi.MQGMO(Options=mqi.MQGMO_SYNCPOINT))
    control(conn, mqi.MQOP_START_WAIT)
    assert [consumer.next().text for _ in range(3)] == ["a", "a", "b"]
    conn.backout()
    assert [message.text for message in queue.drain()] == ["b", "c"]


def test_the_calls_around_delivery_and_an_empty_queue(conn, queue):
    options = (
        mqi.MQCBDO_REGISTER_CALL | mqi.MQCBDO_START_CALL | mqi.MQCBDO_STOP_CALL | mqi.MQCBDO_DEREGISTER_CALL
    )
    queue.put("a")

    def stop_when_empty(call):
        if call.reason == mqi.MQRC_NO_MSG_AVAILABLE:
            control(conn, mqi.MQOP_STOP)

    gmo = mqi.MQGMO(Options=mqi.MQGMO_WAIT | mqi.MQGMO_BROWSE_FIRST, WaitInterval=20)
    consumer = Callback(conn, queue, stop_when_empty, gmo, Options=options)
    control(conn, mqi.MQOP_START_WAIT)
    queue.close()
    names = ["REGISTER_CALL", "START_CALL", "MSG_NOT_REMOVED", "EVENT_CALL", "STOP_CALL", "DEREGISTER_CALL"]
    assert [consumer.next().type for _ in names] == [getattr(mqi, f"MQCBCT_{name}") for name in names]


def test_a_message_that_is_too_long_suspends_its_consumer(conn, queue):
    queue.put("too long")
    consumer = Callback(conn, queue, MaxMsgLength=3)
    with mqi.fails(mqi.MQRC_NO_CALLBACKS_ACTIVE):
        control(conn, mqi.MQOP_START_WAIT)
    call = consumer.next()
    assert (call.reason, call.text, call.length, queue.depth()) == (
        mqi.MQRC_TRUNCATED_MSG_FAILED,
        "too",
        8,
        1,
    )


def test_a_consumer_outlasts_an_inhibit(site, conn, queue):
    consumer = Callback(conn, queue)
    control(conn, mqi.MQOP_START)
    other = site.connect().open(queue.name, mqi.MQOO_SET | mqi.MQOO_OUTPUT)
    other.set(mqi.MQIA_INHIBIT_GET, 1)
    assert consumer.next().reason == mqi.MQRC_GET_INHIBITED
    other.put("a")
    other.set(mqi.MQIA_INHIBIT_GET, 0)
    assert consumer.next().text == "a"


def test_the_event_handler_hears_of_a_dead_queue_manager(own_site):
    conn = own_site.connect()
    events = Callback(conn)
    Callback(conn, conn.open(own_site.define()))
    control(conn, mqi.MQOP_START)
    own_site.qmgr.kill()
    assert events.next().reason == mqi.MQRC_CONNECTION_BROKEN
    with mqi.fails(mqi.MQRC_CONNECTION_BROKEN):
        conn.disconnect()


def test_wrong_registrations(conn, queue):
    with mqi.fails(mqi.MQRC_NO_CALLBACKS_ACTIVE):
        control(conn, mqi.MQOP_START)
    cases = [
        (mqi.MQRC_OPERATION_ERROR, 3, mqi.MQCBD()),
        (mqi.MQRC_CBD_ERROR, mqi.MQOP_REGISTER, None),
        (mqi.MQRC_CALLBACK_ROUTINE_ERROR, mqi.MQOP_REGISTER, mqi.MQCBD()),
        (mqi.MQRC_CALLBACK_TYPE_ERROR, mqi.MQOP_REGISTER, mqi.MQCBD(CallbackType=7)),
        (mqi.MQRC_CALLBACK_NOT_REGISTERED, mqi.MQOP_DEREGISTER, None),
    ]
    for reason, operation, cbd in cases:
        assert mqi.raw("MQCB", conn.handle, operation, cbd, queue.handle, None, mqi.MQGMO()) == (2, reason)


def test_read_ahead_takes_only_non_persistent_messages_and_keeps_the_order(conn, queue):
    for number, persistence in enumerate([0, 0, 0, 1, 0, 0]):
        queue.put(f"m{number}", Persistence=persistence)
    reader = conn.open(queue.name, mqi.MQOO_INPUT_SHARED | mqi.MQOO_READ_AHEAD)
    assert reader.get().text == "m0"
    assert queue.depth() == 3
    assert reader.get(buffer=1).reason == mqi.MQRC_TRUNCATED_MSG_FAILED
    assert [message.text for message in reader.drain()] == ["m1", "m2", "m3", "m4", "m5"]


def test_only_a_client_reads_ahead_without_asking(site, conn):
    reader = conn.open(site.define("DEFREADA(YES)"))
    for text in "abc":
        reader.put(text)
    reader.get()
    assert reader.depth() == (0 if site.as_client else 2)


def test_closing_after_read_ahead(client_site):
    reader = client_site.connect().open(client_site.define("DEFREADA(YES)"))
    for text in "ab":
        reader.put(text)
    reader.get()
    with mqi.fails(mqi.MQRC_OPTIONS_CHANGED):
        reader.get(syncpoint=True)
    assert reader.close(mqi.MQCO_QUIESCE) == mqi.MQRC_READ_AHEAD_MSGS
    assert reader.get().text == "b"
    with mqi.fails(mqi.MQRC_HOBJ_QUIESCED_NO_MSGS):
        reader.get()
    assert reader.close(mqi.MQCO_QUIESCE) == 0
