"""Clustered topics, with direct routing."""

from clustering import explain, rows
from estate import await_messages
from harness import wait_until

import mqi
from mqi import mq

TOPIC = "DEFINE TOPIC(PRICES) TOPICSTR('prices') CLUSTER(C) DEFPSIST(YES)"


def await_proxies(qmgr, members):
    def known():
        return sorted(row["DESTQMGR"] for row in rows(qmgr, "DISPLAY SUB(*) SUBTYPE(PROXY) DESTQMGR") if row)

    wait_until(lambda: known() == members, f"the proxies of {members}")


def test_one_copy_goes_to_each_member_that_has_a_subscriber(cluster):
    a, b, s = cluster.a, cluster.b, cluster.s
    a.mqsc("DEFINE SUB(ONE) TOPICSTR('#') DEST(Q)\nDEFINE SUB(TWO) TOPICSTR('prices/gold') DEST(Q)")
    b.mqsc("DEFINE SUB(OWN) TOPICSTR('prices/#') DEST(Q) SUBSCOPE(QMGR)")
    cluster.repository.mqsc(TOPIC)
    await_proxies(s, ["A", "A"])
    said = explain(s, "prices/gold", "--topic")
    assert (said["persistent"], said["members"], said["path"][0]["qmgr"]) == (True, ["A"], "FR")

    a.kill()
    with mqi.connect("S") as conn:
        conn.publish("gold", "kept", name="PRICES", properties={"p": 7})
        conn.publish("prices/gold", "purged", Persistence=0)
        conn.publish("prices/gold", "local", options=mq.MQPMO_SCOPE_QMGR)
        conn.publish("private", "local", Persistence=1)
    assert s.attribute("CHSTATUS(C.A)", "XQMSGSA") == "2"
    s.restart(kill=True)
    a.start()
    with mqi.connect("A") as conn, conn.open("Q") as queue:
        for _ in range(2):
            handle = conn.message_handle()
            message = queue.get(wait_ms=60000, properties=handle)
            assert (message.text, message.md.Persistence) == ("kept", 1)
            assert (handle["MQTopicString"], handle["p"]) == ("prices/gold", 7)
    assert b.depth("Q") == 0


def test_proxies_follow_subscriptions_and_settings(cluster):
    a, s = cluster.a, cluster.s
    cluster.tell(a, TOPIC)
    assert [(row["TOPIC"], row["CLUSQMGR"]) for row in rows(s, "DISPLAY TCLUSTER(*)")] == [("PRICES", "A")]
    with mqi.connect("B") as conn:
        subscription = conn.subscribe("+", ObjectName="PRICES")
        await_proxies(s, ["B"])
        with mqi.connect("S") as publisher:
            publisher.publish("prices/tin", "tin")
        assert subscription.queue.get(wait_ms=60000).text == "tin"
        cluster.b.restart(kill=True)
    await_proxies(s, [])

    a.mqsc("ALTER TOPIC(PRICES) PROXYSUB(FORCE)\nDEFINE SUB(ALL) TOPICSTR('prices/#') DEST(Q)")
    await_proxies(s, ["A", "B", "FR"])
    s.mqsc("DEFINE TOPIC(MINE) TOPICSTR('prices/mine') PUBSCOPE(QMGR)\nREFRESH CLUSTER(C)")
    with mqi.connect("S") as conn:
        for branch in ("mine", "ours"):
            conn.publish(f"prices/{branch}", branch)
    assert await_messages(a, "Q", 1)[0].data.endswith(b"ours")
    cluster.b.mqsc("ALTER QMGR PSCLUS(DISABLED)")
    await_proxies(s, ["A", "FR"])
    assert "PSCLUS(DISABLED)" in cluster.b.mqsc(TOPIC, check=False)


def test_what_cannot_be_shared_is_refused(qmgr):
    assert "CLROUTE(DIRECT)" in qmgr.mqsc(f"{TOPIC} CLROUTE(TOPICHOST)", check=False)
    assert "cannot be shared" in qmgr.mqsc("ALTER TOPIC(SYSTEM.BASE.TOPIC) CLUSTER(C)", check=False)
    assert qmgr.attribute("TOPIC(PRICES)", "CLUSTER") is None


def test_of_topics_that_disagree_the_persistent_one_holds_and_the_other_is_reported(cluster):
    a, b, s = cluster.a, cluster.b, cluster.s
    s.mqsc("DEFINE QLOCAL(GOT)\nDEFINE SUB(ALL) TOPICSTR('prices/#') DEST(GOT)")
    cluster.tell(b, TOPIC)
    cluster.tell(a, TOPIC.replace("YES", "NO"))
    with mqi.connect("S") as conn:
        conn.publish("prices/gold", "kept")
    assert await_messages(s, "GOT", 1)[0].md.Persistence == 1
    said = explain(s, "prices/gold", "--topic")
    assert (said["persistent"], said["path"][0]["qmgr"]) == (True, "B")
    s.wait_for_log("AMQ9465")
    assert (
        "says DEFPSIST(NO) on A and DEFPSIST(YES) on B"
        in s.home.run("tenace", "audit", "S", check=False).stdout
    )
