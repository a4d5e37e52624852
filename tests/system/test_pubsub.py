"""Publish/subscribe, through the library."""

import ctypes

import pytest

import mqi

MANAGED = mqi.MQSO_CREATE | mqi.MQSO_MANAGED
DURABLE = MANAGED | mqi.MQSO_DURABLE
BARE = mqi.MQGMO_NO_PROPERTIES


class Subscriber:
    def __init__(self, conn, topic, options=MANAGED, name="", queue=None, selector="", **fields):
        self.sd = mqi.MQSD(Options=options, **fields)
        for field, text in [("ObjectString", topic), ("SubName", name), ("SelectionString", selector)]:
            mqi.point(self.sd, field, text)
        mqi.point(self.sd, "ResObjectString", room=200)
        destination, handle = ctypes.c_int32(queue.handle if queue else mqi.MQHO_NONE), ctypes.c_int32()
        mqi.call("MQSUB", conn.handle, self.sd, ctypes.byref(destination), ctypes.byref(handle))
        self.queue, self.subscription = mqi.Queue(conn, destination.value), mqi.Queue(conn, handle.value)

    def texts(self):
        return [message.text for message in self.queue.drain(options=BARE)]

    def request_retained(self):
        options, subscription = mqi.MQSRO(), self.subscription
        mqi.call(
            "MQSUBRQ", subscription.conn.handle, subscription.handle, mqi.MQSR_ACTION_PUBLICATION, options
        )
        return options.NumPubs


@pytest.fixture
def root(site):
    """A topic string that no other test uses."""
    return site.name()


def test_wildcards_and_selectors_choose_the_publications(conn, root):
    exact, deep, one = (Subscriber(conn, f"{root}/{rest}") for rest in ("tea", "#", "+/green"))
    by_character = Subscriber(conn, f"{root}/t?a*", MANAGED | mqi.MQSO_WILDCARD_CHAR)
    urgent = Subscriber(conn, f"{root}/#", selector="Root.MQMD.Priority > 5")
    for priority, topic in enumerate(["tea", "tea/green", "milk"], start=4):
        conn.publish(f"{root}/{topic}", topic, Priority=priority)
    assert exact.texts() == ["tea"]
    assert deep.texts() == ["milk", "tea/green", "tea"]
    assert one.texts() == ["tea/green"]
    assert by_character.texts() == ["tea/green", "tea"]
    assert urgent.texts() == ["milk"]


def test_resuming_reports_the_options_and_an_id_can_name_what_to_delete(site, conn, root):
    conn.subscribe(root, DURABLE, name=root).close()
    with conn.subscribe(options=mqi.MQSO_RESUME, name=root) as resumed:
        assert resumed.sd.Options & mqi.MQSO_DURABLE
    resumed.queue.close()
    site.qmgr.mqsc(f"DELETE SUB SUBID({site.qmgr.attribute(f'SUB({root})', 'SUBID')})")
    assert site.qmgr.attribute(f"SUB({root})", "SUBID") is None


def test_a_publication_names_its_topic_and_follows_its_unit_of_work(site, conn, root):
    topic = site.define(f"TOPICSTR('{root}')", "TOPIC")
    subscriber = Subscriber(site.connect(), "tea", ObjectName=topic)
    assert mqi.text_of(subscriber.sd.ResObjectString) == f"{root}/tea"
    conn.publish("tea", "never", name=topic, syncpoint=True)
    conn.backout()
    conn.publish("tea", "news", name=topic)
    [got] = subscriber.queue.drain(options=mqi.MQGMO_PROPERTIES_FORCE_MQRFH2)
    assert f"<Top>{root}/tea</Top>".encode() in got.data
    assert got.md.CorrelId == subscriber.sd.SubCorrelId


def test_a_non_durable_subscription_ends_with_its_handle(conn, root):
    warn = mqi.MQPMO_WARN_IF_NO_SUBS_MATCHED
    subscriber = Subscriber(conn, root)
    assert conn.publish(root, options=warn).reason == 0
    assert conn.publish(root, options=warn | mqi.MQPMO_NOT_OWN_SUBS).reason == mqi.MQRC_NO_SUBS_MATCHED
    subscriber.subscription.close()
    assert conn.publish(root, options=warn).reason == mqi.MQRC_NO_SUBS_MATCHED


def test_a_durable_subscription_is_resumed_altered_and_removed(conn, queue, root):
    first = Subscriber(conn, root, DURABLE, root)
    with mqi.fails(mqi.MQRC_SUBSCRIPTION_IN_USE):
        Subscriber(conn, "", mqi.MQSO_RESUME, root)
    first.subscription.close()
    conn.publish(root, "while away")
    with mqi.fails(mqi.MQRC_SUB_ALREADY_EXISTS):
        Subscriber(conn, root, DURABLE, root)
    with mqi.fails(mqi.MQRC_TOPIC_NOT_ALTERABLE):
        Subscriber(conn, "other", DURABLE | mqi.MQSO_ALTER, root)
    resumed = Subscriber(conn, "", mqi.MQSO_RESUME, root)
    assert resumed.texts() == ["while away"]
    resumed.subscription.close()
    altered = Subscriber(conn, root, mqi.MQSO_ALTER | mqi.MQSO_DURABLE, root, queue)
    conn.publish(root, "moved")
    assert queue.get(options=BARE).text == "moved"
    altered.subscription.close(mqi.MQCO_REMOVE_SUB)
    with mqi.fails(mqi.MQRC_NO_SUBSCRIPTION):
        Subscriber(conn, "", mqi.MQSO_RESUME, root)


def test_the_last_retained_publication_goes_to_new_subscribers_and_on_request(conn, root):
    for topic, text in [("a", "old"), ("a", "new"), ("b", "other")]:
        conn.publish(f"{root}/{topic}", text, options=mqi.MQPMO_RETAIN)
    assert Subscriber(conn, f"{root}/a").texts() == ["new"]
    assert Subscriber(conn, f"{root}/a", MANAGED | mqi.MQSO_NEW_PUBLICATIONS_ONLY).texts() == []
    asking = Subscriber(conn, f"{root}/#", MANAGED | mqi.MQSO_PUBLICATIONS_ON_REQUEST)
    conn.publish(f"{root}/c", "not retained")
    assert asking.request_retained() == 2
    assert asking.texts() == ["new", "other"]
    with mqi.fails(mqi.MQRC_NO_RETAINED_MSG):
        Subscriber(conn, f"{root}/c").request_retained()


def test_a_persistent_publication_reaches_every_durable_subscriber_or_none(site, conn, queue, root):
    full = site.define("MAXDEPTH(0)")
    for destination in (queue.name, full):
        site.define(f"TOPICSTR('{root}') DEST({destination})", "SUB")
    with mqi.fails(mqi.MQRC_PUBLICATION_FAILURE):
        conn.publish(root, "all or none", Persistence=1)
    conn.publish(root, "whoever can", Persistence=0)
    assert [message.text for message in queue.drain(options=BARE)] == ["whoever can"]


def test_a_topic_can_refuse_publishers_subscribers_and_wildcards(site, conn, root):
    site.define(f"TOPICSTR('{root}/closed') PUB(DISABLED) SUB(DISABLED)", "TOPIC")
    site.define(f"TOPICSTR('{root}/quiet') WILDCARD(BLOCK) DURSUB(NO)", "TOPIC")
    with mqi.fails(mqi.MQRC_PUT_INHIBITED):
        conn.publish(f"{root}/closed/below")
    with mqi.fails(mqi.MQRC_SUB_INHIBITED):
        Subscriber(conn, f"{root}/closed")
    with mqi.fails(mqi.MQRC_DURABILITY_NOT_ALLOWED):
        Subscriber(conn, f"{root}/quiet", DURABLE, root)
    above, inside = Subscriber(conn, f"{root}/#"), Subscriber(conn, f"{root}/quiet/#")
    conn.publish(f"{root}/quiet/x", "x")
    assert (above.texts(), inside.texts()) == ([], ["x"])


def test_the_topic_or_its_alias_decides_persistence_and_never_the_subscribers_queue(own_site):
    own_site.qmgr.mqsc("""
        DEFINE TOPIC(PAY) TOPICSTR('pay') DEFPSIST(YES)
        DEFINE TOPIC(PAY.EU) TOPICSTR('pay/eu')
        DEFINE TOPIC(PAY.TEST) TOPICSTR('pay/test') DEFPSIST(NO)
        DEFINE QALIAS(TO.PAY) TARGTYPE(TOPIC) TARGET(PAY) DEFPSIST(NO)
        DEFINE QALIAS(TO.TEST) TARGTYPE(TOPIC) TARGET(PAY.TEST) DEFPSIST(YES)
        DEFINE QLOCAL(SAYS.YES) DEFPSIST(YES)
        DEFINE QLOCAL(SAYS.NO) DEFPSIST(NO)
        DEFINE SUB(A) TOPICSTR('#') DEST(SAYS.YES)
        DEFINE SUB(B) TOPICSTR('#') DEST(SAYS.NO)""")
    conn = own_site.connect()
    passing, lasting = Subscriber(conn, "#"), Subscriber(conn, "#", DURABLE, "lasting")
    for topic in ("pay/eu/fr", "pay/test", "other"):
        conn.publish(topic, topic, options=mqi.MQPMO_RETAIN)
    for alias in ("TO.PAY", "TO.TEST"):
        conn.put(alias, alias)
    assert [message.md.Persistence for message in passing.queue.drain()] == [1, 0, 0, 0, 1]
    assert lasting.queue.depth() == 5
    own_site.qmgr.restart(kill=True)
    conn, survivors = own_site.connect(), ["pay/eu/fr", "TO.TEST"]
    for name in ("SAYS.YES", "SAYS.NO"):
        assert [message.text for message in conn.drain(name, options=BARE)] == survivors
    assert Subscriber(conn, "", mqi.MQSO_RESUME, "lasting").texts() == survivors
    assert Subscriber(conn, "#").texts() == ["pay/eu/fr"]
