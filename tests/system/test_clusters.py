"""Cluster queues: the choice of an instance, persistence, reallocation, and the other features on the way."""

import itertools
import json

import pytest
from clustering import TRANSMIT, Cluster, explain, rows, waiting
from estate import Channel, await_messages
from harness import wait_until

import mqi
from mqi import mq

OUTPUT = mq.MQOO_OUTPUT


def texts(found):
    return {name: [message.text for message in messages] for name, messages in found.items() if messages}


def test_the_workload_follows_its_attributes(cluster):
    a, b, s = cluster.a, cluster.b, cluster.s
    on_a, on_b = (f"ALTER CHANNEL(C.{name}) CHLTYPE(CLUSRCVR)" for name in "AB")
    for qmgr, command, shares in [
        (a, "DISPLAY QMGR", [6, 6]),
        (a, f"{on_a} CLWLWGHT(10)", [2, 10]),
        (a, "ALTER QLOCAL(Q) CLWLPRTY(1)", [12, 0]),
        (b, f"{on_b} CLWLPRTY(1)", [0, 12]),
        (b, "SUSPEND QMGR CLUSTER(C)", [12, 0]),
        (a, "ALTER QLOCAL(Q) PUT(DISABLED)", [0, 12]),
        (a, "ALTER QLOCAL(Q) PUT(ENABLED) CLWLRANK(1)", [12, 0]),
        (b, f"{on_b} CLWLRANK(1)", [0, 12]),
    ]:
        cluster.tell(qmgr, command)
        assert [round(share["percent"] * 0.12) for share in explain(s, "Q")["shares"]] == shares, command
        assert cluster.shares(s, "Q", cluster.hosts, 12) == shares, command


def test_the_local_instance_and_the_limit_on_channels(cluster):
    a, s = cluster.a, cluster.s
    assert cluster.shares(a, "Q", cluster.hosts, 4) == [4, 0]
    a.mqsc("ALTER QMGR CLWLUSEQ(ANY)")
    assert cluster.shares(a, "Q", cluster.hosts, 4) == [2, 2]
    assert [share["channel"] for share in explain(a, "Q")["shares"]] == ["C.B", ""]
    a.mqsc("ALTER QLOCAL(Q) CLWLUSEQ(LOCAL) PUT(DISABLED)")
    assert cluster.shares(a, "Q", cluster.hosts, 4) == [0, 4]
    cluster.tell(cluster.b, "ALTER QLOCAL(Q) PUT(DISABLED)")
    with mqi.connect("S") as conn:
        with mqi.fails(mq.MQRC_CLUSTER_PUT_INHIBITED):
            conn.open("Q", OUTPUT)
        with mqi.fails(mq.MQRC_CLUSTER_PUT_INHIBITED):
            conn.put("Q")
    for host in cluster.hosts:
        cluster.tell(host, "ALTER QLOCAL(Q) PUT(ENABLED)")
    s.mqsc("ALTER QMGR CLWLMRUC(1)")
    assert sorted(cluster.shares(s, "Q", cluster.hosts, 4)) == [0, 4]


def test_the_three_bindings(cluster):
    def spread(binding, flags):
        with mqi.connect("S") as conn, conn.open("Q", OUTPUT | binding) as queue:
            for number, flag in enumerate(flags):
                queue.put(str(number), MsgFlags=flag, options=mq.MQPMO_LOGICAL_ORDER)
        return sorted("".join(got) for got in texts(cluster.arrived("Q", cluster.hosts, len(flags))).values())

    groups = [mq.MQMF_MSG_IN_GROUP, mq.MQMF_LAST_MSG_IN_GROUP] * 2
    assert spread(0, [0] * 4) == spread(mq.MQOO_BIND_ON_OPEN, groups) == ["0123"]
    assert spread(mq.MQOO_BIND_NOT_FIXED, [0] * 4) == ["02", "13"]
    assert spread(mq.MQOO_BIND_ON_GROUP, groups) == ["01", "23"]
    assert spread(mq.MQOO_BIND_NOT_FIXED, [mq.MQMF_SEGMENT, mq.MQMF_LAST_SEGMENT] * 2) == ["01", "23"]
    for host in cluster.hosts:
        cluster.tell(host, "ALTER QLOCAL(Q) DEFBIND(NOTFIXED)")
    assert spread(0, [0] * 4) == ["02", "13"]


@pytest.mark.parametrize("binding", [mq.MQOO_BIND_ON_OPEN, mq.MQOO_BIND_ON_GROUP])
def test_a_bound_group_stays_whole_when_the_instance_here_is_withdrawn(cluster, binding):
    cluster.s.mqsc("DEFINE QLOCAL(Q) CLUSTER(C) CLWLUSEQ(ANY)")
    cluster.tell(cluster.a, "ALTER QLOCAL(Q) CLWLRANK(9)")
    wait_until(lambda: explain(cluster.s, "Q") and len(rows(cluster.s, "DISPLAY QCLUSTER(Q)")) == 3)
    with mqi.connect("S") as conn, conn.open("Q", OUTPUT | binding) as queue:
        queue.put("first", MsgFlags=mq.MQMF_MSG_IN_GROUP, options=mq.MQPMO_LOGICAL_ORDER)
        cluster.s.mqsc("ALTER QLOCAL(Q) CLUSTER(' ')")
        queue.put("last", MsgFlags=mq.MQMF_LAST_MSG_IN_GROUP, options=mq.MQPMO_LOGICAL_ORDER)
    assert [message.text for message in await_messages(cluster.a, "Q", 2)] == ["first", "last"]


def test_only_a_local_instance_is_read_or_set(cluster):
    with mqi.connect("S") as conn:
        for options in (mq.MQOO_INPUT_SHARED, mq.MQOO_BROWSE | OUTPUT, mq.MQOO_SET):
            with mqi.fails(mq.MQRC_UNKNOWN_OBJECT_NAME):
                conn.open("Q", options)
        with mqi.fails(mq.MQRC_UNKNOWN_REMOTE_Q_MGR):
            conn.put("Q", qmgr="NOBODY")
        queue = conn.open("Q", OUTPUT | mq.MQOO_INQUIRE)
        assert queue.od.ResolvedQMgrName in "AB"
        assert [queue.inquire(mq.MQIA_Q_TYPE), queue.depth()] == [mq.MQQT_CLUSTER, mq.MQIAV_NOT_APPLICABLE]
        cluster.tell(cluster.hosts["AB".index(queue.od.ResolvedQMgrName)], "ALTER QLOCAL(Q) CLUSTER(' ')")
        with mqi.fails(mq.MQRC_OBJECT_CHANGED):
            queue.put()
    assert explain(cluster.s, "NONE")["reason"] == mq.MQRC_UNKNOWN_OBJECT_NAME


def test_every_defpsist_combination_arrives_as_explain_said(cluster):
    """The first definition decides: one in front, else the instance, else the transmission queue."""
    a, s, cases = cluster.a, cluster.s, []
    for number, (front, instance, target) in enumerate(itertools.product(("YES", "NO"), repeat=3)):
        local, alias = f"L{number}", f"A{number}"
        a.mqsc(f"""DEFINE QLOCAL({local}) CLUSTER(C) DEFPSIST({instance})
DEFINE QLOCAL(P{number}) DEFPSIST({target})
DEFINE QALIAS({alias}) CLUSTER(C) TARGET(P{number}) DEFPSIST({instance})
DEFINE QREMOTE(M{number}) CLUSTER(C) RQMNAME(A) DEFPSIST({instance})""")
        s.mqsc(f"""DEFINE QALIAS(FA{number}) TARGET({local}) DEFPSIST({front})
DEFINE QREMOTE(FR{number}) RNAME({local}) RQMNAME(A) DEFPSIST({front})
DEFINE QREMOTE(FB{number}) RNAME({local}) DEFPSIST({front})
DEFINE QREMOTE(FM{number}) DEFPSIST({front})""")
        cases += [
            (local, "", local, instance),
            (local, "A", local, instance),
            (local, f"FM{number}", local, front),
        ]
        cases += [(f"{kind}{number}", "", local, front) for kind in ("FA", "FR", "FB")]
        cases += [(alias, "", f"P{number}", instance), (f"P{number}", f"M{number}", f"P{number}", instance)]
        cases += [(f"P{number}", "A", f"P{number}", "NO")]
    cluster.settle(a)
    with mqi.connect("S") as conn:
        for name, qmgr, arrives_on, says in cases:
            conn.put(name, qmgr=qmgr)
            [message] = await_messages(a, arrives_on, 1)
            said = explain(s, name, "--qmgr", qmgr)["persistent"]
            assert said == bool(message.md.Persistence) == (says == "YES"), (name, qmgr)


def test_instances_that_disagree_are_reported_and_guarded(cluster):
    a, b, s = cluster.a, cluster.b, cluster.s
    cluster.tell(a, "ALTER QLOCAL(Q) DEFPSIST(YES)")
    assert explain(s, "Q")["unpredictable"]
    assert "UNPREDICTABLE" in s.home.run("tenace", "explain", "S", "Q").stdout
    for qmgr in (a, s, cluster.repository):
        report = json.loads(s.home.run("tenace", "audit", qmgr.name, "--json", check=False).stdout)
        found = [(one["qmgr"], one["object"]) for one in report["findings"] if "cluster" in one["rule"]]
        assert found == [("B", "Q")]
        qmgr.wait_for_log("AMQ9407")
    cluster.tell(b, "ALTER QLOCAL(Q) REQPSIST(PERSISTENT)")
    with mqi.connect("S") as conn, mqi.fails(mq.MQRC_PERSISTENCE_ERROR):
        conn.put("Q")
        conn.put("Q")
    assert [message.md.Persistence for message in await_messages(a, "Q", 1)] == [1]


def test_free_messages_move_when_a_member_fails_and_bound_ones_wait(cluster):
    a, b, s = cluster.a, cluster.b, cluster.s
    cluster.shares(s, "Q", cluster.hosts, 2)
    for host in cluster.hosts:
        host.kill()
    with mqi.connect("S") as conn:
        with conn.open("Q", OUTPUT, qmgr="A") as bound:
            for number in range(3):
                bound.put(f"bound {number}", Persistence=1)
        for persistence in (1, 1, 1, 1, 0):
            conn.put("Q", "free", Persistence=persistence, properties={"p": 7})
    s.restart(kill=True)
    b.start()
    moved = await_messages(b, "Q", 4)
    assert {(message.md.Persistence, message.data[-4:]) for message in moved} == {(1, b"free")}
    assert s.attribute("CHSTATUS(C.A)", "XQMSGSA") == "3"
    a.start()
    assert [message.text for message in await_messages(a, "Q", 3)] == ["bound 0", "bound 1", "bound 2"]

    s.mqsc("STOP CHANNEL(C.A)")
    s.restart(kill=True)
    assert cluster.shares(s, "Q", cluster.hosts, 4) == [0, 4]
    s.mqsc("START CHANNEL(C.A)")
    wait_until(lambda: s.attribute("CHSTATUS(C.A)", "STATUS") == "RUNNING")
    assert cluster.shares(s, "Q", cluster.hosts, 4) == [2, 2]


def test_replies_and_reports_find_their_way(cluster):
    with mqi.connect("S") as conn:
        replies = conn.open("SYSTEM.DEFAULT.MODEL.QUEUE", mq.MQOO_INPUT_EXCLUSIVE)
        conn.put("Q", "ask", qmgr="A", ReplyToQ=replies.name, Report=mq.MQRO_COA)
        assert replies.get(wait_ms=60000).md.Feedback == mq.MQFB_COA
        [request] = await_messages(cluster.a, "Q", 1)
        with mqi.connect("A") as server:
            server.put(request.md.ReplyToQ, "answer", qmgr=request.md.ReplyToQMgr)
            server.put("Q", ReplyToQ="R", ReplyToQMgr="NOBODY", Report=mq.MQRO_COA, Persistence=1)
        assert replies.get(wait_ms=60000).text == "answer"
    [dead] = await_messages(cluster.a, "SYSTEM.DEAD.LETTER.QUEUE", 1)
    assert mq.MQDLH.from_buffer_copy(dead.data).Reason == mq.MQRC_UNKNOWN_REMOTE_Q_MGR


def test_what_was_learnt_works_after_a_restart_with_no_repository(cluster):
    s = cluster.s
    cluster.shares(s, "Q", cluster.hosts, 2)
    cluster.repository.kill()
    s.restart(kill=True)
    assert cluster.shares(s, "Q", cluster.hosts, 4) == [2, 2]
    cluster.a.mqsc("DEFINE QLOCAL(NEW) CLUSTER(C) DEFPSIST(YES)")
    with mqi.connect("S") as conn:
        with mqi.fails(mq.MQRC_CLUSTER_RESOLUTION_ERROR):
            conn.put("NEW", qmgr="A")
        conn.put("NEW", "stated", qmgr="A", Persistence=1)
    assert await_messages(cluster.a, "NEW", 1)[0].text == "stated"
    cluster.repository.start()
    wait_until(lambda: explain(s, "NEW")["persistent"], "the new queue to be known")


def test_two_clusters_and_a_gateway(cluster, home):
    gateway, other = cluster.s, Cluster(home, "D")
    far = other.add("FAR", script="DEFINE QLOCAL(FARQ) CLUSTER(D)")
    other.add(gateway, script="DEFINE NAMELIST(BOTH) NAMES(C,D)")
    cluster.tell(gateway, "DEFINE QALIAS(OVER) TARGET(FARQ) CLUSNL(BOTH) DEFPSIST(YES)\nDEFINE QREMOTE(ANY)")
    with mqi.connect("A") as conn:
        with mqi.fails(mq.MQRC_UNKNOWN_OBJECT_NAME):
            conn.put("FARQ")
        conn.put("OVER")
    assert await_messages(far, "FARQ", 1)[0].md.Persistence == 1

    outside = home.create("OUT")
    Channel(outside, gateway, port=gateway.port)
    outside.mqsc("DEFINE QREMOTE(IN) RNAME(Q) RQMNAME(ANY) XMITQ(S) DEFPSIST(YES)")
    with mqi.connect("OUT") as conn:
        for _ in range(4):
            conn.put("IN")
    assert [len(got) for got in cluster.arrived("Q", cluster.hosts, 4).values()] == [2, 2]


def test_streams_subscriptions_and_caps_reach_cluster_queues(cluster):
    s = cluster.s
    cluster.tell(cluster.b, "DEFINE QLOCAL(COPIES) CLUSTER(C) CUSTOM('CAPEXPRY(9000)')")
    s.mqsc("DEFINE QLOCAL(SOURCE) STREAMQ(COPIES) STRMQOS(MUSTDUP)\nDEFINE SUB(SUB) TOPICSTR(t) DEST(Q)")
    with mqi.connect("S") as conn:
        conn.put("SOURCE", "copied", Persistence=1)
        for _ in range(2):
            conn.publish("T", "published", Persistence=1)
    [copy] = await_messages(cluster.b, "COPIES", 1)
    assert (copy.text, copy.md.Persistence) == ("copied", 1) and 0 < copy.md.Expiry <= 9000
    assert [len(got) for got in cluster.arrived("Q", cluster.hosts, 2).values()] == [1, 1]


def test_a_member_may_be_a_replicated_group(cluster, group):
    active = group.active()
    active.port = group.port
    cluster.add(active, script="DEFINE QLOCAL(SAFE) CLUSTER(C) DEFPSIST(YES)")
    cluster.members.remove(active)
    wait_until(lambda: rows(cluster.repository, "DISPLAY QCLUSTER(SAFE)"))
    with group.connect() as conn:
        conn.put("Q", qmgr="A", Persistence=1)
    with mqi.connect("S") as conn:
        conn.put("SAFE", "before")
        wait_until(lambda: waiting(cluster.s) == 0)
        cluster.repository.kill()
        active.kill()
        conn.put("SAFE", "after")
    successor = group.active()
    wait_until(lambda: successor.depth("SAFE") == 2)
    with group.connect() as conn:
        assert [message.text for message in conn.drain("SAFE")] == ["before", "after"]
        conn.put("Q", qmgr="A", Persistence=1)
    await_messages(cluster.a, "Q", 2)


@pytest.mark.parametrize(
    ("grant", "allowed"),
    [
        ("PROFILE(Q) OBJTYPE(QUEUE)", [True, False]),
        ("PROFILE(A) OBJTYPE(RQMNAME)", [False, True]),
        (f"PROFILE({TRANSMIT}) OBJTYPE(QUEUE)", [True, True]),
    ],
)
def test_a_put_needs_a_right(cluster, grant, allowed):
    s = cluster.s
    s.home.run("tenace", "user", "add", "S", "app", "--password-stdin", input="secret")
    s.mqsc(f"""DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)
SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT)
SET AUTHREC {grant} PRINCIPAL('app') AUTHADD(PUT)""")
    with mqi.connect("S", channel="APP", port=s.port, user="app", password="secret") as conn:
        for qmgr, may in zip(("", "A"), allowed, strict=True):
            if may:
                conn.put("Q", qmgr=qmgr)
                continue
            with mqi.fails(mq.MQRC_NOT_AUTHORIZED):
                conn.put("Q", qmgr=qmgr)


def test_a_gateway_keeps_groups_and_segments_together_across_a_kill(cluster):
    gateway = cluster.repository
    cluster.tell(gateway, "DEFINE QALIAS(GATE) TARGET(Q) CLUSTER(C) DEFPSIST(YES)")

    def put_part(conn, group, number):
        last = mq.MQMF_LAST_MSG_IN_GROUP if number == 3 else mq.MQMF_MSG_IN_GROUP
        conn.put("GATE", group, GroupId=group.encode().ljust(24), MsgSeqNumber=number, MsgFlags=last)

    groups = [f"group {number}" for number in range(20)]
    with mqi.connect("S") as conn:
        for number in (1, 2):
            for group in groups:
                put_part(conn, group, number)
        first = texts(cluster.arrived("Q", cluster.hosts, 2 * len(groups)))
        gateway.restart(kill=True)
        for group in groups:
            put_part(conn, group, 3)
        last = texts(cluster.arrived("Q", cluster.hosts, len(groups)))
        assert all(first.values()) and {host: got * 2 for host, got in last.items()} == first

        with conn.open("GATE", OUTPUT) as queue:
            for flag in (mq.MQMF_SEGMENT, mq.MQMF_SEGMENT, mq.MQMF_LAST_SEGMENT):
                queue.put("part", MsgFlags=flag, options=mq.MQPMO_LOGICAL_ORDER)
    assert sorted(map(len, cluster.arrived("Q", cluster.hosts, 3).values())) == [0, 3]


def test_a_group_has_one_persistence_though_instances_disagree(cluster):
    cluster.tell(cluster.a, "ALTER QLOCAL(Q) DEFPSIST(YES)")
    with mqi.connect("S") as conn, conn.open("Q", OUTPUT | mq.MQOO_BIND_NOT_FIXED) as queue:
        for flag in (mq.MQMF_MSG_IN_GROUP, mq.MQMF_LAST_MSG_IN_GROUP):
            queue.put("part", MsgFlags=flag, options=mq.MQPMO_LOGICAL_ORDER)
    assert sorted(map(len, cluster.arrived("Q", cluster.hosts, 2).values())) == [0, 2]


def test_an_alias_may_lead_to_another_members_alias(cluster):
    cluster.tell(cluster.a, "DEFINE QLOCAL(END)\nDEFINE QALIAS(SHARED) TARGET(END) CLUSTER(C)")
    cluster.s.mqsc("DEFINE QALIAS(OWN) TARGET(SHARED) DEFPSIST(YES)")
    with mqi.connect("S") as conn:
        conn.put("OWN")
    assert await_messages(cluster.a, "END", 1)[0].md.Persistence == 1
    assert explain(cluster.s, "OWN", "--with", "A")["outcome"] == "delivered"


def test_a_gateways_alias_may_name_itself(cluster, home):
    gateway, other = cluster.s, Cluster(home, "D")
    far = other.add("FAR", script="DEFINE QLOCAL(REPLIES)")
    other.add(gateway)
    cluster.tell(gateway, "DEFINE QREMOTE(FAR) RNAME(' ') RQMNAME(FAR) CLUSTER(C) DEFPSIST(YES)")
    with mqi.connect("A") as conn:
        conn.put("REPLIES", qmgr="FAR")
    assert await_messages(far, "REPLIES", 1)[0].md.Persistence == 1
    assert explain(gateway, "REPLIES", "--qmgr", "FAR", "--with", "FAR")["outcome"] == "delivered"
