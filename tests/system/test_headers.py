"""The headers that lead a message: where properties go, what a put checks, and what a report keeps."""

import pytest
from estate import Channel, await_messages, joined_pair
from harness import wait_until

import mqi
from headers import (
    MQDLH_BYTES,
    MQXQH_BYTES,
    dead_letter_header,
    get_with_properties,
    rfh2,
    transmission_header,
)

RED = "<usr><colour>red</colour></usr>"
BARE, HEADED = mqi.MQGMO_NO_PROPERTIES, mqi.MQGMO_PROPERTIES_FORCE_MQRFH2
WAIT_MS = 60_000


@pytest.mark.parametrize("kill", [False, True], ids=["running", "found at a start"])
def test_a_transmission_queue_reports_neither_arrival_nor_delivery(home, kill):
    near, far = home.create("QM1"), home.create("QM2")
    near.mqsc("DEFINE QLOCAL(REPLIES)")
    far.mqsc("DEFINE QLOCAL(Q)")
    channel = Channel(near, far, start=not kill)
    with mqi.connect(near.name) as conn:
        asked = {"Report": mqi.MQRO_COA | mqi.MQRO_COD, "ReplyToQ": "REPLIES"}
        conn.put(
            far.name, transmission_header("Q", far.name) + b"pay", Format="MQXMIT", Persistence=1, **asked
        )
    if kill:
        near.restart(kill=True)
        channel.start()
    assert [message.data for message in await_messages(far, "Q", 1)] == [b"pay"]
    wait_until(lambda: near.depth(far.name) == 0, "the batch to end")
    assert near.depth("REPLIES") == 0


def test_properties_go_behind_a_transmission_header(home):
    near, far = joined_pair(home)
    far.mqsc("DEFINE QLOCAL(Q)")
    with mqi.connect(near.name) as conn:
        data = transmission_header("Q", far.name) + b"pay"
        conn.put(far.name, data, Format="MQXMIT", Persistence=1, properties={"colour": "red"})
    with mqi.connect(far.name) as conn:
        message, properties = get_with_properties(conn.open("Q"), wait_ms=WAIT_MS)
    assert (message.data, message.md.Format, properties) == (b"pay", "MQSTR", {"colour": "red"})


def test_properties_go_behind_a_dead_letter_header_and_come_back_with_a_retry(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q)\nDEFINE QLOCAL(DEAD)\nALTER QMGR DEADQ(DEAD)")
    with mqi.connect("QM1") as conn:
        data = dead_letter_header("Q", DestQMgrName="QM1") + b"pay"
        conn.put("DEAD", data, Format="MQDEAD", properties={"colour": "red"})
        [letter] = conn.browse("DEAD", HEADED)
        assert (letter.md.Format, mqi.MQDLH.from_buffer_copy(letter.data).Format) == ("MQDEAD", "MQHRF2")
        assert str(mqi.MQRC_Q_FULL) in qmgr.home.run("tenace", "dlq", "list", "QM1", "--json").stdout
        qmgr.home.run("tenace", "dlq", "retry", "QM1")
        message, properties = get_with_properties(conn.open("Q"))
    assert (message.data, properties) == (b"pay", {"colour": "red"})


def test_properties_are_found_behind_a_dead_letter_header(conn, queue):
    data = dead_letter_header("Q", Format="MQHRF2") + rfh2(RED) + b"pay"
    queue.put(data, Format="MQDEAD")
    assert conn.open(queue.name, selector="colour = 'blue'").try_get() is None
    message, properties = get_with_properties(conn.open(queue.name, selector="colour = 'red'"))
    assert properties == {"colour": "red"}
    assert (message.md.Format, mqi.MQDLH.from_buffer_copy(message.data).Format) == ("MQDEAD", "MQSTR")
    assert message.data[MQDLH_BYTES:] == b"pay"


def test_properties_are_found_on_a_transmission_queue(site, conn):
    away = site.define("USAGE(XMITQ)")
    conn.put("Q", "pay", qmgr=away, Format="MQSTR", properties={"colour": "red"})
    message, properties = get_with_properties(conn.open(away))
    assert (message.md.Format, message.data[MQXQH_BYTES:], properties) == (
        "MQXMIT",
        b"pay",
        {"colour": "red"},
    )


@pytest.mark.parametrize(
    ("form", "data", "reasons"),
    [
        ("MQHRF2", b"no header here, only text that is long enough for one", [mqi.MQRC_HEADER_ERROR]),
        ("MQHRF2", b"", [mqi.MQRC_HEADER_ERROR, mqi.MQRC_RFH_ERROR]),
        ("MQHRF2", rfh2(RED)[:-4], [mqi.MQRC_HEADER_ERROR, mqi.MQRC_RFH_ERROR]),
        ("MQHRF2", rfh2(StrucLength=8), [mqi.MQRC_HEADER_ERROR, mqi.MQRC_RFH_ERROR]),
        ("MQHRF2", rfh2(RED, Format="MQHRF2") + b"x" * 50, [mqi.MQRC_HEADER_ERROR, mqi.MQRC_RFH_ERROR]),
        ("MQDEAD", b"x" * 200, [mqi.MQRC_HEADER_ERROR, mqi.MQRC_DLH_ERROR]),
    ],
    ids=["text", "nothing", "cut short", "too small", "second missing", "dead letter"],
)
def test_a_put_refuses_a_format_whose_header_is_not_there(local_site, form, data, reasons):
    queue = local_site.connect().open(local_site.define())
    with mqi.fails(*reasons):
        queue.put(data, Format=form)
    assert queue.depth() == 0


def test_a_broken_message_can_still_be_put_as_a_dead_letter(queue):
    data = dead_letter_header("Q", Format="MQHRF2") + b"no header"
    queue.put(data, Format="MQDEAD")
    assert queue.get().data == data


def test_a_header_inherits_its_character_set_at_the_put(queue):
    inherit = {"CodedCharSetId": mqi.MQCCSI_INHERIT}
    queue.put(rfh2("<psc><a>1</a></psc>", RED, **inherit) + b"x", Format="MQHRF2", CodedCharSetId=819)
    queue.put(dead_letter_header("Q", **inherit) + b"x", Format="MQDEAD", CodedCharSetId=819)
    assert mqi.MQRFH2.from_buffer_copy(queue.get(options=HEADED).data).CodedCharSetId == 819
    assert mqi.MQDLH.from_buffer_copy(queue.get().data).CodedCharSetId == 819


def test_the_applications_character_set_is_resolved_at_the_put(queue):
    queue.put("é", Format="MQSTR", CodedCharSetId=mqi.MQCCSI_APPL)
    assert queue.browse()[0].md.CodedCharSetId == 1208
    assert queue.get(options=mqi.MQGMO_CONVERT, CodedCharSetId=819).data == b"\xe9"


def test_a_version_1_reader_gets_an_extension_only_with_a_report_on_a_segment(site, conn, queue):
    replies = conn.open(site.define())
    asked = {"Format": "MQSTR", "Report": mqi.MQRO_COA_WITH_FULL_DATA, "ReplyToQ": replies.name}
    queue.put("whole", **asked)
    queue.put("part", MsgFlags=mqi.MQMF_LAST_SEGMENT, **asked)
    plain, extended = (replies.get(md=mqi.MQMD(Version=1)) for _ in range(2))
    assert (plain.md.Format, plain.data) == ("MQSTR", b"whole")
    assert (extended.md.Format, mqi.MQMDE.from_buffer_copy(extended.data).OriginalLength) == ("MQHMDE", 4)


@pytest.mark.parametrize("asked", [mqi.MQRO_COA, mqi.MQRO_COA_WITH_DATA], ids=["no data", "100 bytes"])
def test_a_report_never_names_a_header_that_it_lacks(site, conn, queue, asked):
    replies = conn.open(site.define())
    long_folder = f"<usr><note>{'n' * 200}</note></usr>"
    queue.put(rfh2(long_folder) + b"x" * 300, Format="MQHRF2", Report=asked, ReplyToQ=replies.name)
    report = replies.get(options=HEADED)
    start = 0
    if report.md.Format == "MQHRF2":
        assert report.length >= mqi.MQRFH_STRUC_LENGTH_FIXED_2
        start = mqi.MQRFH2.from_buffer_copy(report.data).StrucLength
    assert (start <= report.length, report.data[start:]) == (
        True,
        b"" if asked == mqi.MQRO_COA else b"x" * 100,
    )


def test_properties_are_limited_by_maxpropl_however_they_are_put(own_site):
    name = own_site.define()
    own_site.qmgr.mqsc("ALTER QMGR MAXPROPL(1000)")
    conn = own_site.connect()
    conn.put(name, b"x" * 5000, properties={"note": "n" * 500})
    with mqi.fails(mqi.MQRC_PROPERTIES_TOO_BIG):
        conn.put(name, properties={"note": "n" * 1001})
    with mqi.fails(mqi.MQRC_PROPERTIES_TOO_BIG):
        conn.put(name, rfh2(f"<usr><note>{'n' * 1001}</note></usr>"), Format="MQHRF2")
    with mqi.fails(mqi.MQRC_PROPERTIES_TOO_BIG):
        conn.publish("news", properties={"note": "n" * 1001})
    own_site.qmgr.mqsc("ALTER QMGR MAXPROPL(NOLIMIT)")
    conn.put(name, properties={"note": "n" * 1001})
    assert conn.depth(name) == 2


def test_properties_do_not_count_towards_a_queues_maxmsgl(site, conn):
    queue = conn.open(site.define("MAXMSGL(100)"))
    queue.put(b"x" * 100, properties={"note": "n" * 500})
    with mqi.fails(mqi.MQRC_MSG_TOO_BIG_FOR_Q):
        queue.put(b"x" * 101, properties={"note": "n"})
    assert queue.get(options=BARE).data == b"x" * 100
