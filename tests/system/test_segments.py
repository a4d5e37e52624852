"""Segments where they meet properties, character sets, reports and channels."""

import pytest
from estate import await_messages, joined_pair

import mqi
from headers import get_with_properties, rfh2, texts

WHOLE, IN_ORDER, BARE = mqi.MQGMO_COMPLETE_MSG, mqi.MQPMO_LOGICAL_ORDER, mqi.MQGMO_NO_PROPERTIES
MAY_CUT = {"MsgFlags": mqi.MQMF_SEGMENTATION_ALLOWED}
BODY = bytes(range(1, 251)) * 12
WAIT_MS = 60_000


def put_segments(queue, *pieces, in_order=True, **common):
    """Each piece is its data, and what else to put it with."""
    offset = 0
    for number, (data, how) in enumerate(pieces, start=1):
        flags = mqi.MQMF_LAST_SEGMENT if number == len(pieces) else mqi.MQMF_SEGMENT
        place = {"options": IN_ORDER} if in_order else {"GroupId": b"group", "Offset": offset}
        queue.put(data, MsgFlags=flags, **{"Format": "MQSTR", **place, **common, **how})
        offset += len(data)


@pytest.mark.parametrize("in_order", [True, False], ids=["logical order", "explicit offsets"])
def test_the_properties_of_segments_are_not_their_data(queue, in_order):
    put_segments(queue, ("AAAA", {}), ("BBBB", {}), in_order=in_order, properties={"colour": "red"})
    assert [message.md.Offset for message in queue.browse(BARE)] == [0, 4]
    message, properties = get_with_properties(queue, WHOLE)
    assert (message.data, message.md.Format, message.reason) == (b"AAAABBBB", "MQSTR", 0)
    assert properties == {"colour": "red"}
    assert queue.depth() == 0


def test_a_reader_of_headers_gets_one_in_front_of_the_joined_data(queue):
    put_segments(queue, ("AAAA", {}), ("BBBB", {}), properties={"colour": "red"})
    message = queue.get(options=WHOLE | mqi.MQGMO_PROPERTIES_FORCE_MQRFH2)
    assert message.data[mqi.MQRFH2.from_buffer_copy(message.data).StrucLength :] == b"AAAABBBB"


def test_segments_with_properties_are_got_one_by_one_in_logical_order(queue):
    put_segments(queue, ("AAAA", {}), ("BB", {}), ("C", {}), in_order=False, properties={"n": 1})
    options = mqi.MQGMO_LOGICAL_ORDER | mqi.MQGMO_ALL_SEGMENTS_AVAILABLE | BARE
    assert texts(queue.drain(options=options)) == ["AAAA", "BB", "C"]


def test_a_message_with_properties_is_cut_and_joined_across_a_kill(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q) MAXMSGL(1024)")
    with mqi.connect("QM1") as conn:
        conn.put("Q", BODY, properties={"colour": "red"}, Persistence=1, **MAY_CUT)
    qmgr.restart(kill=True)
    with mqi.connect("QM1") as conn:
        assert b"".join(message.data for message in conn.browse("Q", BARE)) == BODY
        message, properties = get_with_properties(conn.open("Q"), WHOLE)
    assert (message.data, properties) == (BODY, {"colour": "red"})


def test_segments_with_properties_join_beyond_a_channel(home):
    near, far = joined_pair(home)
    far.mqsc("DEFINE QLOCAL(Q)")
    with mqi.connect(near.name) as conn:
        remote = conn.open("Q", mqi.MQOO_OUTPUT, qmgr=far.name)
        put_segments(remote, ("AAAA", {}), ("BBBB", {}), properties={"colour": "red"}, Persistence=1)
    with mqi.connect(far.name) as conn:
        message, properties = get_with_properties(conn.open("Q"), WHOLE, wait_ms=WAIT_MS)
    assert (message.data, properties) == (b"AAAABBBB", {"colour": "red"})


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ({"CodedCharSetId": 819}, mqi.MQRC_INCONSISTENT_CCSIDS),
        ({"Encoding": 273}, mqi.MQRC_INCONSISTENT_ENCODINGS),
    ],
)
def test_joining_stops_with_a_warning_at_a_segment_in_another_representation(queue, other, reason):
    put_segments(queue, ("AA", {}), ("BB", {}), ("CC", other), CodedCharSetId=1208)
    message = queue.get(options=WHOLE)
    assert (message.reason, message.text) == (reason, "AABB")
    assert texts(queue.drain()) == ["CC"]


def test_inside_a_group_a_get_cannot_ask_for_another_message(queue):
    queue.put("1", options=IN_ORDER, MsgFlags=mqi.MQMF_MSG_IN_GROUP, CorrelId=b"ours")
    queue.put("2", options=IN_ORDER, MsgFlags=mqi.MQMF_LAST_MSG_IN_GROUP, CorrelId=b"ours")
    assert queue.get(options=mqi.MQGMO_LOGICAL_ORDER).text == "1"
    with mqi.fails(mqi.MQRC_MATCH_OPTIONS_ERROR):
        queue.get(options=mqi.MQGMO_LOGICAL_ORDER, CorrelId=b"theirs")
    assert queue.get(options=mqi.MQGMO_LOGICAL_ORDER, CorrelId=b"ours").text == "2"


@pytest.fixture
def reported(qmgr):
    """A connection to a queue manager whose Q cuts BODY in three."""
    qmgr.mqsc("DEFINE QLOCAL(Q) MAXMSGL(1024)\nDEFINE QLOCAL(REPLIES)")
    with mqi.connect("QM1") as conn:
        yield conn


def test_reports_on_segments_join_by_their_original_lengths(reported):
    reported.put("Q", BODY, Report=mqi.MQRO_COA, ReplyToQ="REPLIES", **MAY_CUT)
    covered = [(m.md.Offset, m.md.OriginalLength, m.length) for m in reported.browse("REPLIES")]
    assert covered == [(0, 1024, 0), (1024, 1024, 0), (2048, 952, 0)]
    assert [m.md.Feedback for m in reported.drain("REPLIES", options=WHOLE)] == [mqi.MQFB_COA]
    assert reported.depth("REPLIES") == 0


def test_reports_of_two_kinds_join_apart_also_after_a_kill(qmgr, reported):
    asked = mqi.MQRO_COA_WITH_FULL_DATA | mqi.MQRO_COD
    reported.put("Q", BODY, Report=asked, ReplyToQ="REPLIES", Persistence=1, **MAY_CUT)
    reported.get("Q")
    qmgr.restart(kill=True)
    with mqi.connect("QM1") as conn:
        joined = conn.drain("REPLIES", options=WHOLE)
        assert [(m.md.Feedback, m.data) for m in joined] == [(mqi.MQFB_COA, BODY)]
        conn.drain("Q")
        assert [m.md.Feedback for m in conn.drain("REPLIES", options=WHOLE)] == [mqi.MQFB_COD]


def test_joined_reports_have_each_segments_data_at_its_offset(reported):
    reported.put("Q", BODY, Report=mqi.MQRO_COA_WITH_DATA, ReplyToQ="REPLIES", **MAY_CUT)
    data = reported.get("REPLIES", options=WHOLE).data
    for offset in (0, 1024, 2048):
        assert data[offset : offset + 100] == BODY[offset : offset + 100]
    assert data[100:1024] == bytes(924)


def test_a_get_of_the_whole_message_is_reported_as_whole(reported):
    reported.put("Q", BODY, Report=mqi.MQRO_COD, ReplyToQ="REPLIES", **MAY_CUT)
    reported.get("Q", options=WHOLE)
    assert [m.md.OriginalLength for m in reported.drain("REPLIES")] == [len(BODY)]


def test_a_report_does_not_count_headers_in_the_original_length(reported):
    data = rfh2("<usr><colour>red</colour></usr>") + b"x" * 300
    reported.put("Q", data, Format="MQHRF2", Report=mqi.MQRO_COA_WITH_DATA, ReplyToQ="REPLIES")
    report = reported.get("REPLIES", options=BARE)
    assert (report.md.OriginalLength, report.data) == (300, b"x" * 100)


def test_reports_on_segments_cross_a_channel(home):
    near, far = joined_pair(home)
    near.mqsc("DEFINE QLOCAL(REPLIES)\nDEFINE QLOCAL(AFTER)")
    far.mqsc("DEFINE QLOCAL(Q) MAXMSGL(1024)")
    with mqi.connect(far.name) as conn:
        replies = {"ReplyToQ": "REPLIES", "ReplyToQMgr": near.name}
        conn.put("Q", BODY, Report=mqi.MQRO_COA, Persistence=1, **replies, **MAY_CUT)
        conn.put("AFTER", "the channel still runs", qmgr=near.name, Persistence=1)
    await_messages(near, "AFTER", 1)
    with mqi.connect(near.name) as conn:
        assert [m.md.OriginalLength for m in conn.browse("REPLIES")] == [1024, 1024, 952]
        assert [m.md.Feedback for m in conn.drain("REPLIES", options=WHOLE)] == [mqi.MQFB_COA]
