"""MQGMO_CONVERT and selectors, through the library."""

import struct

import pytest

import mqi

CONVERT = mqi.MQGMO_CONVERT


@pytest.mark.parametrize(
    ("ccsid", "codec"),
    [(37, "cp037"), (500, "cp500"), (819, "latin-1"), (1200, "utf-16-le"), (5348, "cp1252")],
)
def test_text_is_converted_both_ways(queue, ccsid, codec):
    text = "Größe [10]"
    queue.put(text.encode(codec), Format="MQSTR", CodedCharSetId=ccsid)
    got = queue.get(options=CONVERT, CodedCharSetId=1208)
    assert (got.text, got.md.CodedCharSetId, got.reason) == (text, 1208, 0)
    queue.put(text, Format="MQSTR", CodedCharSetId=1208)
    assert queue.get(options=CONVERT, CodedCharSetId=ccsid).data == text.encode(codec)


def test_what_cannot_be_converted_comes_as_it_is_with_a_warning(queue):
    for format_name, ccsid, reason in [
        ("", 500, mqi.MQRC_FORMAT_ERROR),
        ("MQSTR", 4242, mqi.MQRC_SOURCE_CCSID_ERROR),
    ]:
        queue.put(b"\xc1", Format=format_name, CodedCharSetId=ccsid)
        got = queue.get(options=CONVERT)
        assert (got.data, got.md.CodedCharSetId, got.reason) == (b"\xc1", ccsid, reason)


def test_a_message_that_grows_past_the_buffer_stays_on_the_queue(queue):
    queue.put(b"\xe9\xe9", Format="MQSTR", CodedCharSetId=819)
    short = queue.get(options=CONVERT, CodedCharSetId=1208, buffer=2)
    assert (short.reason, short.length) == (mqi.MQRC_TRUNCATED_MSG_FAILED, 4)
    assert queue.get(options=CONVERT, CodedCharSetId=1208).text == "éé"


def test_pcf_changes_byte_order(queue):
    words = (mqi.MQCFT_USER, 36, 1, 0, 1, 1, 0, 0, 1, mqi.MQCFT_INTEGER, 16, 7, 99)
    queue.put(struct.pack(">13i", *words), Format="MQPCF", Encoding=273)
    assert queue.get(options=CONVERT).data == struct.pack("<13i", *words)


def with_properties(folder, text):
    folder = folder.encode().ljust((len(folder) + 3) // 4 * 4)
    header = mqi.MQRFH2(StrucLength=40 + len(folder), Format="MQSTR", NameValueCCSID=1208)
    return bytes(header) + struct.pack("<i", len(folder)) + folder + text.encode()


def test_a_selector_takes_its_messages_and_leaves_the_rest_in_order(conn, queue):
    def selecting(selector):
        return conn.open(
            od=mqi.point(mqi.MQOD(Version=4, ObjectName=queue.name), "SelectionString", selector)
        )

    for number in range(6):
        queue.put(with_properties(f"<usr><n dt='i4'>{number}</n></usr>", str(number)), Format="MQHRF2")
    bare = mqi.MQGMO_NO_PROPERTIES
    assert [m.text for m in selecting("n BETWEEN 2 AND 3 OR n = 5").drain(options=bare)] == ["2", "3", "5"]
    assert [m.text for m in queue.drain(options=bare)] == ["0", "1", "4"]
    for bad in ["n = ", "(" * 100 + "n = 1" + ")" * 100]:
        with mqi.fails(mqi.MQRC_SELECTOR_SYNTAX_ERROR):
            selecting(bad)
