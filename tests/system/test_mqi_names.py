"""Name resolution and dynamic queues, through the library."""

from harness import wait_until

import mqi


def resolved(opened):
    return opened.od.ResolvedQName, opened.od.ResolvedQMgrName


def test_a_local_queue_by_blank_or_own_name_or_alias(site, conn, queue):
    alias = site.define(f"TARGET({queue.name})", "QALIAS")
    own_alias = site.define("RQMNAME(QM1)", "QREMOTE")
    for name, qmgr in ((queue.name, ""), (queue.name, "QM1"), (alias, ""), (queue.name, own_alias)):
        opened = conn.open(name, mqi.MQOO_OUTPUT, qmgr=qmgr)
        assert resolved(opened) == (queue.name, "QM1")
        assert opened.put("a").options.ResolvedQName == queue.name
    assert queue.depth() == 4


def test_a_remote_message_waits_behind_a_transmission_header(site, conn):
    named, like_the_manager = site.define("USAGE(XMITQ)"), site.define("USAGE(XMITQ)")
    remote = site.define(f"RNAME(FAR) RQMNAME(QM2) XMITQ({named})", "QREMOTE")
    routes = [
        (remote, "", named, "QM2"),
        (site.define(f"TARGET({remote})", "QALIAS"), "", named, "QM2"),
        (
            site.define(f"RNAME(FAR) RQMNAME({like_the_manager})", "QREMOTE"),
            "",
            like_the_manager,
            like_the_manager,
        ),
        ("FAR", like_the_manager, like_the_manager, like_the_manager),
        ("FAR", site.define(f"RQMNAME(QM3) XMITQ({named})", "QREMOTE"), named, "QM3"),
    ]
    for name, qmgr, transmission_queue, destination in routes:
        put = conn.put(name, "body", qmgr=qmgr, Persistence=1, Priority=5, Format="MQSTR")
        assert (put.options.ResolvedQName, put.options.ResolvedQMgrName) == ("FAR", destination)
        got = conn.get(transmission_queue)
        header = mqi.MQXQH.from_buffer_copy(got.data)
        assert (header.RemoteQName, header.RemoteQMgrName, got.data[428:]) == ("FAR", destination, b"body")
        assert (got.md.Format, got.md.CorrelId, got.md.Persistence, got.md.Priority) == (
            "MQXMIT",
            put.md.MsgId,
            1,
            5,
        )
        assert (header.MsgDesc.MsgId, header.MsgDesc.Format, header.MsgDesc.Version) == (
            put.md.MsgId,
            "MQSTR",
            1,
        )


def test_the_header_counts_towards_the_length_limit(site, conn):
    transmission_queue = site.define("USAGE(XMITQ) MAXMSGL(430)")
    conn.put("FAR", "12", qmgr=transmission_queue)
    with mqi.fails(mqi.MQRC_MSG_TOO_BIG_FOR_Q):
        conn.put("FAR", "123", qmgr=transmission_queue)


def test_the_default_transmission_queue(own_site):
    conn = own_site.connect()
    cases = [
        ("' '", mqi.MQRC_UNKNOWN_REMOTE_Q_MGR),
        ("MISSING", mqi.MQRC_UNKNOWN_DEF_XMIT_Q),
        ("SYSTEM.DEFAULT.ALIAS.QUEUE", mqi.MQRC_DEF_XMIT_Q_TYPE_ERROR),
        ("SYSTEM.DEFAULT.LOCAL.QUEUE", mqi.MQRC_DEF_XMIT_Q_USAGE_ERROR),
    ]
    for name, reason in cases:
        own_site.qmgr.mqsc(f"ALTER QMGR DEFXMITQ({name})")
        with mqi.fails(reason):
            conn.put("FAR", "a", qmgr="ELSEWHERE")
    name = own_site.define("USAGE(XMITQ)")
    own_site.qmgr.mqsc(f"ALTER QMGR DEFXMITQ({name})")
    conn.put("FAR", "a", qmgr="ELSEWHERE")
    assert conn.depth(name) == 1


def test_names_that_do_not_resolve(site, conn, queue):
    def remote(attributes):
        return site.define(f"RNAME(FAR) {attributes}", "QREMOTE")

    transmission_queue, alias = site.define("USAGE(XMITQ)"), site.define(f"TARGET({queue.name})", "QALIAS")
    sound = remote(f"RQMNAME(QM2) XMITQ({transmission_queue})")
    cases = [
        ("MISSING", "", 2085),
        (queue.name.lower(), "", 2085),
        (site.define("TARGET(MISSING)", "QALIAS"), "", 2082),
        (site.define(f"TARGET({alias})", "QALIAS"), "", 2001),
        (site.define("TARGET(SYSTEM.DEFAULT.MODEL.QUEUE)", "QALIAS"), "", 2001),
        (remote("RQMNAME(NOWHERE)"), "", 2087),
        (remote(f"RQMNAME(QM1) XMITQ({transmission_queue})"), "", 2087),
        ("FAR", sound, 2087),
        (remote("RQMNAME(QM2) XMITQ(MISSING)"), "", 2196),
        (remote(f"RQMNAME(QM2) XMITQ({alias})"), "", 2091),
        (remote(f"RQMNAME(QM2) XMITQ({queue.name})"), "", 2092),
    ]
    for name, qmgr, reason in cases:
        with mqi.fails(reason):
            conn.open(name, mqi.MQOO_OUTPUT, qmgr=qmgr)
    with mqi.fails(mqi.MQRC_OPTION_NOT_VALID_FOR_TYPE):
        conn.open(sound, mqi.MQOO_INPUT_SHARED)


def test_the_reply_queue_is_completed(site, queue):
    queue.put("a", ReplyToQ="REPLIES")
    queue.put("b", ReplyToQ=site.define("RNAME(BACK) RQMNAME(QM9)", "QREMOTE"))
    assert [(m.md.ReplyToQ, m.md.ReplyToQMgr) for m in queue.drain()] == [("REPLIES", "QM1"), ("BACK", "QM9")]


def test_a_temporary_queue_ends_with_its_creator(site, conn):
    creator = site.connect()
    temporary = creator.open("SYSTEM.DEFAULT.MODEL.QUEUE", DynamicQName="REPLY.*")
    assert temporary.name.startswith("REPLY.")
    conn.put(temporary.name, "a")
    with mqi.fails(mqi.MQRC_PERSISTENT_NOT_ALLOWED):
        conn.put(temporary.name, "a", Persistence=1)
    assert temporary.get().text == "a"
    creator.disconnect()
    wait_until(lambda: site.qmgr.attribute(f"QLOCAL('{temporary.name}')", "CURDEPTH") is None)


def test_a_permanent_queue_is_deleted_only_when_asked(site, conn):
    made = conn.open(site.define("DEFTYPE(PERMDYN)", "QMODEL"), DynamicQName=site.name())
    made.put("a", Persistence=1)
    made.close()
    again = conn.open(made.name)
    with mqi.fails(mqi.MQRC_Q_NOT_EMPTY):
        again.close(mqi.MQCO_DELETE)
    again.close(mqi.MQCO_DELETE_PURGE)
    with mqi.fails(mqi.MQRC_UNKNOWN_OBJECT_NAME):
        conn.open(made.name)


def test_a_topic_string_in_another_character_set_names_the_same_topic(conn):
    subscription = conn.subscribe("preise/grün")
    od = mqi.point(
        mqi.MQOD(Version=4, ObjectType=mqi.MQOT_TOPIC), "ObjectString", "preise/grün".encode("cp500")
    )
    od.ObjectString.VSCCSID = 500
    mqi.point(od, "ResObjectString", room=100).ResObjectString.VSCCSID = 819
    conn.open(options=mqi.MQOO_OUTPUT, od=od).put("7")
    assert [message.text for message in subscription.queue.drain()] == ["7"]
    assert od.ResObjectString.VSLength == len("preise/grün")
