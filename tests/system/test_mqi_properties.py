"""Message handles and properties, through the library."""

import ctypes

import pytest

import mqi

VALUES = [
    ("text", "a <b> & £ ", mqi.MQTYPE_STRING),
    ("empty", "", mqi.MQTYPE_STRING),
    ("bytes", b"\0\xff", mqi.MQTYPE_BYTE_STRING),
    ("yes", True, mqi.MQTYPE_BOOLEAN),
    ("tiny", -128, mqi.MQTYPE_INT8),
    ("short", 300, mqi.MQTYPE_INT16),
    ("whole", -(2**31), mqi.MQTYPE_INT32),
    ("long", 2**62, mqi.MQTYPE_INT64),
    ("single", 1.5, mqi.MQTYPE_FLOAT32),
    ("double", 0.1, mqi.MQTYPE_FLOAT64),
    ("nothing", None, mqi.MQTYPE_NULL),
    ("bank.branch.code", "X1", mqi.MQTYPE_STRING),
]


@pytest.fixture
def handle(local_site):
    return local_site.connect().message_handle()


def test_every_type_survives_a_put_a_restart_and_a_get(own_site):
    conn, name = own_site.connect(), own_site.define()
    sent = conn.message_handle()
    for row in VALUES:
        sent.set(*row)
    assert conn.put(name, "body", properties=sent, Format="MQSTR", Persistence=1).md.Format == "MQSTR"
    own_site.qmgr.restart(kill=True)
    conn = own_site.connect()
    received = conn.message_handle()
    received["stale"] = 1
    got = conn.get(name, properties=received, buffer=4)
    assert (got.reason, got.data, got.md.Format, got.md.CodedCharSetId) == (0, b"body", "MQSTR", 1208)
    assert [received.inquire(row[0]) for row in VALUES] == VALUES
    assert len(received.items()) == len(VALUES)
    assert received["Root.MQMD.Persistence"] == 1


def test_propctl_and_the_get_options_decide_where_properties_go(site, conn):
    def formats(control, **how):
        queue = conn.open(site.define(f"PROPCTL({control})"))
        for name in ("colour", "other.colour"):
            queue.put("a", Format="MQSTR", properties={name: "red"})
        return [message.md.Format for message in queue.drain(**how)]

    bare, headed = "MQSTR", "MQHRF2"
    assert formats("COMPAT") == [headed, bare]
    assert formats("NONE") == [bare, bare]
    assert formats("ALL") == [headed, headed]
    assert formats("ALL", properties=conn.message_handle()) == [bare, bare]
    assert formats("FORCE", properties=conn.message_handle()) == [headed, headed]
    assert formats("FORCE", options=mqi.MQGMO_NO_PROPERTIES) == [bare, bare]
    assert formats("NONE", options=mqi.MQGMO_PROPERTIES_FORCE_MQRFH2) == [headed, headed]


def test_truncation_counts_only_what_the_application_sees(conn, queue):
    queue.put("12345", properties={"long": "x" * 1000})
    got = queue.get(buffer=4, options=mqi.MQGMO_NO_PROPERTIES)
    assert (got.reason, got.length, got.data) == (mqi.MQRC_TRUNCATED_MSG_FAILED, 5, b"1234")
    assert queue.get(buffer=5, options=mqi.MQGMO_NO_PROPERTIES).reason == 0


def test_a_selector_sees_the_properties_of_a_handle(conn, queue):
    for amount in (5, 500):
        queue.put(str(amount), properties={"amount": amount})
    assert conn.open(queue.name, selector="amount > 100").get(options=mqi.MQGMO_NO_PROPERTIES).text == "500"


def test_a_reply_is_composed_from_the_requests_handle(conn, queue):
    sent, request, seen = conn.message_handle(), conn.message_handle(), conn.message_handle()
    sent["private"] = 1
    sent.set("trace", 2, pd=mqi.MQPD(CopyOptions=mqi.MQCOPY_REPLY))
    id = queue.put("question", properties=sent, Persistence=1, Priority=6).md.MsgId
    queue.get(properties=request)
    added = conn.message_handle()
    added.set("Root.MQMD.Priority", 8, mqi.MQTYPE_INT32)
    pmo = mqi.MQPMO(Version=3, OriginalMsgHandle=request.handle.value, Action=mqi.MQACTP_REPLY)
    mqi.call("MQPUT", conn.handle, queue.handle, None, pmo.set(NewMsgHandle=added.handle.value), 0, None)
    md = queue.get(properties=seen).md
    assert (md.MsgType, md.CorrelId, md.Persistence, md.Priority) == (mqi.MQMT_REPLY, id, 1, 8)
    assert seen.items() == [("trace", 2)]


def test_the_cursor(handle):
    for name in ("a", "usr.b", "other.c"):
        handle[name] = name
    handle.set("a", "again", options=mqi.MQSMPO_APPEND_PROPERTY)
    assert [name for name, _ in handle.items("usr.%")] == ["a", "b", "a"]
    assert handle.items("a") == [("a", "a"), ("a", "again")]
    assert handle["b"] == "usr.b"
    handle.set("after", 1, options=mqi.MQSMPO_SET_PROP_AFTER_CURSOR)
    handle.set("before", 1, options=mqi.MQSMPO_SET_PROP_BEFORE_CURSOR)
    handle.inquire("%")
    handle.call("MQDLTMP", mqi.MQDMPO(Options=mqi.MQDMPO_DEL_PROP_UNDER_CURSOR), mqi.charv("a"))
    assert handle.inquire("%", mqi.MQIMPO_INQ_NEXT)[0] == "before"
    assert [name for name, _ in handle.items()] == ["before", "b", "after", "other.c", "a"]
    assert handle.call("MQDLTMP", mqi.MQDMPO(), mqi.charv("missing")) == mqi.MQRC_PROPERTY_NOT_AVAILABLE


def test_type_conversion(handle):
    for name, value in (("digits", "42"), ("word", "many"), ("number", 7), ("flag", True)):
        handle[name] = value

    def converted(name, kind):
        return handle.inquire(name, mqi.MQIMPO_CONVERT_TYPE, kind)[1]

    assert converted("digits", mqi.MQTYPE_INT16) == 42
    assert (converted("number", mqi.MQTYPE_STRING), converted("flag", mqi.MQTYPE_STRING)) == ("7", "TRUE")
    with mqi.fails(mqi.MQRC_PROP_NUMBER_FORMAT_ERROR):
        converted("word", mqi.MQTYPE_INT32)
    with mqi.fails(mqi.MQRC_PROP_CONV_NOT_SUPPORTED):
        converted("number", mqi.MQTYPE_INT8)
    with mqi.fails(mqi.MQRC_PROPERTY_VALUE_TOO_BIG):
        handle.inquire("word", room=3)


def test_wrong_names_types_and_handles(local_site, handle):
    for name in ("a b", "a%", "1st", "a..b", "<a>", "NULL", "Root.MQMD.Nothing"):
        with mqi.fails(mqi.MQRC_PROPERTY_NAME_ERROR):
            handle[name] = 1
    for name in ("", "a" * 4096):
        with mqi.fails(mqi.MQRC_PROPERTY_NAME_LENGTH_ERR):
            handle[name] = 1
    for kind, length, reason in ((3, 4, mqi.MQRC_PROPERTY_TYPE_ERROR), (mqi.MQTYPE_INT32, 3, 2005)):
        with mqi.fails(reason):
            handle.call("MQSETMP", mqi.MQSMPO(), mqi.charv("a"), mqi.MQPD(), kind, length, b"1234")
    other, name = local_site.connect(), local_site.define()
    with mqi.fails(mqi.MQRC_HMSG_ERROR):
        other.put(name, properties=handle)
    other.put(name, properties=mqi.MessageHandle(mqi.MQHC_UNASSOCIATED_HCONN))
    with mqi.fails(mqi.MQRC_HMSG_ERROR):
        other.get(name, options=mqi.MQGMO_PROPERTIES_IN_HANDLE)
    mqi.call("MQDLTMH", handle.connection, ctypes.byref(ctypes.c_int64(handle.handle.value)), mqi.MQDMHO())
    with mqi.fails(mqi.MQRC_HMSG_ERROR):
        handle["a"] = 1


def test_a_handle_goes_to_a_buffer_and_back(conn, queue):
    source, copy, got = conn.message_handle(), conn.message_handle(), conn.message_handle()
    source["colour"] = "red"
    md, buffer, length = mqi.MQMD(Format="MQSTR"), ctypes.create_string_buffer(500), ctypes.c_int32()
    with mqi.fails(mqi.MQRC_PROPERTY_VALUE_TOO_BIG):
        source.call("MQMHBUF", mqi.MQMHBO(), mqi.charv("%"), md, 10, buffer, ctypes.byref(length))
    source.call("MQMHBUF", mqi.MQMHBO(), mqi.charv("%"), md, length.value, buffer, ctypes.byref(length))
    data = buffer.raw[: length.value] + b"body"
    queue.put(data, Format=md.Format)
    assert (queue.get(properties=got).data, got.items()) == (b"body", [("colour", "red")])

    buffer = ctypes.create_string_buffer(data)
    copy.call("MQBUFMH", mqi.MQBMHO(), md, len(data), buffer, ctypes.byref(length))
    assert (buffer.raw[: length.value], md.Format, copy.items()) == (b"body", "MQSTR", [("colour", "red")])


def test_a_version_1_descriptor_is_extended_by_a_header(queue):
    queue.put("part", Format="MQSTR", GroupId=b"G", MsgFlags=mqi.MQMF_MSG_IN_GROUP, MsgSeqNumber=3)
    old = queue.get(md=mqi.MQMD(Version=1))
    header = mqi.MQMDE.from_buffer_copy(old.data)
    assert (old.md.Format, header.Format, header.MsgSeqNumber, old.data[72:]) == (
        "MQHMDE",
        "MQSTR",
        3,
        b"part",
    )
    queue.put(old.data, md=old.md)
    new = queue.get()
    assert (new.data, new.md.Format, new.md.MsgSeqNumber) == (b"part", "MQSTR", 3)


def test_properties_leave_a_message_in_the_queue_managers_character_set(own_site):
    own_site.qmgr.mqsc("ALTER QMGR CCSID(819)")
    queue = own_site.connect().open(own_site.define())
    for properties in (None, {"colour": "red"}):
        queue.put(b"\xe9", Format="MQSTR", properties=properties)
        got = queue.get(options=mqi.MQGMO_CONVERT | mqi.MQGMO_NO_PROPERTIES, CodedCharSetId=mqi.MQCCSI_APPL)
        assert (got.data, got.md.CodedCharSetId) == ("é".encode(), 1208)
    queue.put("é", Format="MQSTR", CodedCharSetId=mqi.MQCCSI_APPL)
    assert queue.get().md.CodedCharSetId == 1208


def test_a_descriptor_extension_is_no_data_behind_a_descriptor_that_says_nothing_else(queue):
    extension = mqi.MQMDE(Format="MQSTR", CodedCharSetId=1208, MsgFlags=mqi.MQMF_LAST_MSG_IN_GROUP)
    queue.put(bytes(extension) + b"data", md=mqi.MQMD(Version=2, Format="MQHMDE"))
    got = queue.get()
    assert (got.data, got.md.Format) == (b"data", "MQSTR")
    assert got.md.MsgFlags & mqi.MQMF_LAST_MSG_IN_GROUP
