"""Subscriptions that are defined, changed and resumed."""

import ctypes

import pytest

import mqi
from headers import get_with_properties, texts

DURABLE = mqi.MQSO_CREATE | mqi.MQSO_DURABLE
BARE = mqi.MQGMO_NO_PROPERTIES
PAYMENTS = [f"payment {number}" for number in range(100)]


def resume(conn, name):
    """Without MQSO_MANAGED and without a queue, as a program does that knows only the name."""
    sd = mqi.point(mqi.MQSD(Options=mqi.MQSO_RESUME), "SubName", name)
    queue, subscription = ctypes.c_int32(mqi.MQHO_NONE), ctypes.c_int32()
    mqi.call("MQSUB", conn.handle, sd, ctypes.byref(queue), ctypes.byref(subscription))
    return mqi.Queue(conn, queue.value)


@pytest.fixture
def holding(qmgr):
    """The managed subscription S holds PAYMENTS."""
    qmgr.mqsc("DEFINE QLOCAL(Q)\nDEFINE SUB(S) TOPICSTR('pay') DESTCLAS(MANAGED)")
    with mqi.connect("QM1") as conn:
        for payment in PAYMENTS:
            conn.publish("pay", payment, Persistence=1, syncpoint=True)
    return qmgr


def assert_all_delivered_after_a_kill(qmgr):
    qmgr.restart(kill=True)
    with mqi.connect("QM1") as conn:
        conn.publish("pay", "next", Persistence=1)
        assert texts(conn.drain(qmgr.attribute("SUB(S)", "DEST"), options=BARE)) == [*PAYMENTS, "next"]


@pytest.mark.parametrize(
    "command",
    [
        "ALTER SUB(S) DESTCLAS(PROVIDED) DEST(Q)",
        "DEFINE SUB(S) TOPICSTR('pay') DEST(Q) REPLACE",
        "DEFINE SUB(S) TOPICSTR('pay') DESTCLAS(MANAGED) REPLACE",
    ],
)
def test_changing_a_managed_subscription_loses_none_of_its_messages(holding, command):
    holding.mqsc(command, check=False)
    assert_all_delivered_after_a_kill(holding)


def test_a_program_that_gives_a_managed_subscription_a_queue_loses_none_of_its_messages(holding):
    with mqi.connect("QM1") as conn, mqi.fails(mqi.MQRC_DEST_CLASS_NOT_ALTERABLE):
        conn.subscribe("pay", mqi.MQSO_ALTER | mqi.MQSO_DURABLE, name="S", queue=conn.open("Q"))
    assert_all_delivered_after_a_kill(holding)


def test_a_new_destination_for_a_managed_subscription_is_taken_or_refused(holding):
    answer = holding.home.run("runmqsc", "QM1", input="ALTER SUB(S) DEST(Q)\n", check=False)
    assert (answer.returncode == 0) == (holding.attribute("SUB(S)", "DEST") == "Q"), answer.stdout
    assert_all_delivered_after_a_kill(holding)


def test_a_provided_destination_can_change_and_its_messages_stay(local_site):
    first, second, topic = local_site.define(), local_site.define(), local_site.name()
    name = local_site.define(f"TOPICSTR('{topic}') DEST({first})", "SUB")
    conn = local_site.connect()
    conn.publish(topic, "before")
    local_site.qmgr.mqsc(f"ALTER SUB({name}) DEST({second})")
    conn.publish(topic, "after")
    assert [texts(conn.drain(queue, options=BARE)) for queue in (first, second)] == [["before"], ["after"]]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"selector": "colour = 'blue'"}, mqi.MQRC_SELECTOR_NOT_ALTERABLE),
        ({"SubLevel": 2}, mqi.MQRC_SUBLEVEL_NOT_ALTERABLE),
    ],
)
def test_what_cannot_be_altered_is_refused(site, conn, change, reason):
    name, red = site.name(), {"selector": "colour = 'red'"}
    conn.subscribe(name, DURABLE, name=name, **red).close()
    with mqi.fails(reason):
        conn.subscribe(name, DURABLE | mqi.MQSO_ALTER, name=name, **red | change)


def test_resuming_gives_a_handle_to_a_provided_destination(site, conn):
    destination, topic = site.define(), site.name()
    name = site.define(f"TOPICSTR('{topic}') DEST({destination})", "SUB")
    conn.publish(topic, "news")
    queue = resume(conn, name)
    assert texts(queue.browse(BARE)) == texts(queue.drain(options=BARE)) == ["news"]


def test_resuming_fails_if_the_destination_cannot_be_opened(site, conn):
    destination = site.define()
    name = site.define(f"TOPICSTR('{site.name()}') DEST({destination})", "SUB")
    with conn.open(destination, mqi.MQOO_INPUT_EXCLUSIVE), mqi.fails(mqi.MQRC_INVALID_DESTINATION):
        resume(conn, name)
    assert resume(conn, name).try_get() is None


@pytest.fixture
def defined(local_site):
    """Defines a subscription to `defined.topic` with some attributes, and returns its open queue."""

    def define(attributes=""):
        queue = define.conn.open(local_site.define())
        queue.subscription = local_site.define(
            f"TOPICSTR('{define.topic}') DEST({queue.name}) {attributes}", "SUB"
        )
        return queue

    define.topic, define.conn = local_site.name(), local_site.connect()
    return define


def test_a_defined_subscription_gets_the_retained_publication_unless_it_asks_for_none(defined):
    defined.conn.publish(defined.topic, "rate", options=mqi.MQPMO_RETAIN)
    message, properties = get_with_properties(defined(), wait_ms=60_000)
    assert (message.text, properties["MQIsRetained"]) == ("rate", True)
    assert defined("REQONLY(YES)").depth() == 0


def test_a_defined_subscription_has_a_correlation_id_of_its_own_unless_it_is_given_zeros(local_site, defined):
    first, second, passing = defined(), defined("DESTCORL(' ')"), defined(f"DESTCORL({'0' * 48})")
    defined.conn.publish(defined.topic, CorrelId=b"p" * 24)
    ids = [queue.get().md.CorrelId for queue in (first, second, passing)]
    assert ids[0].hex().upper() == local_site.qmgr.attribute(f"SUB({first.subscription})", "DESTCORL")
    assert ids[1].hex().upper() == local_site.qmgr.attribute(f"SUB({second.subscription})", "SUBID")
    assert ids[2] == b"p" * 24
    assert len(set(ids)) == 3


def test_psprop_chooses_how_a_publication_names_its_topic(defined):
    queues = {value: defined(f"PSPROP({value})") for value in ("NONE", "MSGPROP", "RFH2", "COMPAT")}
    defined.conn.publish(defined.topic, "news", Format="MQSTR")
    assert get_with_properties(queues["NONE"])[1] == {}
    assert get_with_properties(queues["MSGPROP"])[1]["MQTopicString"] == defined.topic
    for value, form in (("RFH2", "MQHRF2"), ("COMPAT", "MQHRF")):
        message = queues[value].get()
        length = int.from_bytes(message.data[8:12], "little")
        assert (message.md.Format, message.data[length:]) == (form, b"news")
        assert defined.topic.encode() in message.data[:length]


def test_a_topics_defpresp_makes_a_publication_asynchronous(client_site):
    topic, conn = client_site.name(), client_site.connect()
    client_site.define(f"TOPICSTR('{topic}') DEFPRESP(ASYNC) PUB(DISABLED)", "TOPIC")
    below = conn.open_topic(f"{topic}/below")
    below.put(Persistence=0)
    status = mqi.MQSTS()
    mqi.call("MQSTAT", conn.handle, mqi.MQSTAT_TYPE_ASYNC_ERROR, status)
    assert (status.PutFailureCount, status.Reason) == (1, mqi.MQRC_PUT_INHIBITED)
    with mqi.fails(mqi.MQRC_PUT_INHIBITED):
        below.put(Persistence=0, options=mqi.MQPMO_SYNC_RESPONSE)
