"""MQGMO_CONVERT, through the library."""

import re
import struct
import subprocess

import pytest
from harness import LIB, ROOT

import mqi

CONVERT = mqi.MQGMO_CONVERT
MANUAL = ROOT / "docs/text.md"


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


def converted(queue, data, source, target, format_name="MQSTR", **md):
    queue.put(data, Format=format_name, CodedCharSetId=source, **md)
    return queue.get(options=CONVERT, CodedCharSetId=target)


def ebcdic(text, width=0):
    return text.ljust(width).encode("cp500")


@pytest.mark.parametrize(
    ("source", "data", "target", "expected"),
    [
        (500, b"\xc1\x15\xc2\x25", 819, b"A\nB\n"),
        (1047, b"\xc1\x15", 1208, b"A\n"),
        (939, b"\x0e\x45\x62\x0f\x15", 1200, "日\n".encode("utf-16-le")),
        (500, b"\xc1\x15\x25", 37, b"\xc1\x15\x25"),
        (819, b"A\n", 500, b"\xc1\x25"),
        (819, b"\x85", 1208, b"\xc2\x85"),
    ],
)
def test_an_ebcdic_new_line_becomes_a_line_feed_outside_ebcdic(queue, source, data, target, expected):
    assert converted(queue, data, source, target).data == expected


def test_the_pages_of_east_asia_and_other_rare_ones_convert_both_ways(queue):
    for ccsid, text, data in [
        (1381, "汇款", "汇款".encode("gb2312")),
        (5488, "汇𠀀", "汇𠀀".encode("gb18030")),
        (943, "振込", "振込".encode("cp932")),
        (5050, "振込", "振込".encode("euc-jp")),
        (5035, "A日", b"\xc1\x0e\x45\x62\x0f"),
        (1027, "Aｱ", b"\xc1\x59"),
        (878, "счёт", "счёт".encode("koi8-r")),
        (1283, "счёт", "счёт".encode("mac-cyrillic")),
        (1252, "€", b"\x80"),
        (880, "A", b"\xc1"),
    ]:
        assert converted(queue, data, ccsid, 1208).text == text, ccsid
        assert converted(queue, text, 1208, ccsid).data == data, ccsid


def test_the_manual_lists_exactly_the_pages_that_convert(local_site):
    queue = local_site.connect().open(local_site.define())
    rows = dict(re.findall(r"^\| (Converted|No table) \| (.*) \|$", MANUAL.read_text(), re.MULTILINE))
    for row, reason in (("Converted", 0), ("No table", mqi.MQRC_TARGET_CCSID_ERROR)):
        for first, last in re.findall(r"(\d+)(?:-(\d+))?", rows[row]):
            for ccsid in range(int(first), int(last or first) + 1):
                assert converted(queue, "A", 1208, ccsid).reason == reason, ccsid


@pytest.mark.parametrize("ccsid", [1153, 1388, 1399, 5026, 924])
def test_properties_are_read_behind_a_header_in_any_ebcdic_page(conn, queue, ccsid):
    folder = b"<usr><n>7</n></usr> "
    header = ebcdic("RFH ") + struct.pack(">4i", 2, 40 + len(folder), 273, 1208) + ebcdic("MQSTR", 8)
    header += struct.pack(">3i", 0, 1208, len(folder))
    queue.put(header + folder + b"pay", Format="MQHRF2", CodedCharSetId=ccsid, Encoding=273)
    properties = conn.message_handle()
    got = conn.open(queue.name, selector="n = '7'").get(options=CONVERT, properties=properties)
    assert (got.reason, got.text, properties["n"]) == (0, "pay", "7")


def test_text_that_is_cut_inside_a_character_is_not_spoiled(queue):
    for ccsid, data in [(1208, b"caf\xc3"), (1208, b"\xa9 noir"), (1200, b"a\0b"), (943, b"\x90")]:
        got = converted(queue, data, ccsid, 500)
        assert (got.reason, got.data, got.md.CodedCharSetId) == (mqi.MQRC_DBCS_ERROR, data, ccsid)


def test_a_field_that_outgrows_its_width_is_not_cut(queue):
    def trigger(user_data):
        return bytes(mqi.MQTM())[:-128] + user_data.encode("latin-1").ljust(128)

    assert converted(queue, trigger("é" * 64), 819, 1208, "MQTRIG").data[-128:] == ("é" * 64).encode()
    got = converted(queue, trigger("é" * 65), 819, 1208, "MQTRIG")
    assert (got.reason, got.data) == (mqi.MQRC_CONVERTED_STRING_TOO_BIG, trigger("é" * 65))


def test_every_header_of_a_chain_is_converted(queue):
    def chain(order, encoding, ccsid, codec):
        def words(*values):
            return struct.pack(f"{order}{len(values)}i", *values)

        def text(value, width=0):
            return value.ljust(width).encode(codec)

        pairs = text("Name éééé", 12)
        pairs += text("", -len(pairs) % 4)
        first = text("RFH ") + words(1, 32 + len(pairs), encoding, ccsid) + text("MQHEPCF", 8) + words(0)
        second = text("EPH ") + words(1, 84, encoding, ccsid) + text("MQIMS", 8) + words(0)
        second += words(mqi.MQCFT_USER, 36, 3, 0, 1, 1, 0, 0, 1, mqi.MQCFT_INTEGER, 16, 7, 99)
        third = text("IIH ") + words(1, 84, 0, 0) + text("MQIMSVS", 8) + words(0) + text("TERM", 32)
        third += bytes(range(16)) + text(" 0C ")
        string = struct.pack(f"{order}h", 4 + len(text("payé"))) + b"\1\2" + text("payé")
        return first + pairs + second + third + string

    got = converted(queue, chain(">", 785, 500, "cp500"), 500, 1208, "MQHRF", Encoding=785)
    assert (got.reason, got.data) == (0, chain("<", 546, 1208, "utf-8"))


def test_a_cics_header_and_its_text_go_to_ebcdic(queue):
    queue.put(bytes(mqi.MQCIH(Format="MQSTR", TransactionId="PAY1")) + b"PROGRAM1", Format="MQCICS")
    got = queue.get(options=CONVERT, CodedCharSetId=500, Encoding=785)
    assert (got.reason, got.data[:12]) == (0, ebcdic("CIH ") + struct.pack(">2i", 2, 180))
    assert (got.data[124:128], got.data[180:]) == (ebcdic("PAY1"), ebcdic("PROGRAM1"))


def test_a_dead_letter_in_ebcdic_is_retried(local_site):
    conn, dead, target = local_site.connect(), local_site.define(), local_site.define()
    header = mqi.MQDLH(Reason=2053, DestQName=target, Format="MQSTR", Encoding=546, CodedCharSetId=1208)
    letter = converted(conn.open(dead), bytes(header) + b"pay", 1208, 1153, "MQDEAD")
    conn.put(dead, letter.data, Format="MQDEAD", CodedCharSetId=1153)
    local_site.home.run("tenace", "dlq", "retry", "QM1", "--queue", dead)
    assert conn.get(target, options=CONVERT).text == "pay"


def test_the_library_converts_properties_without_icu(conn):
    assert "libicu" not in subprocess.check_output(["ldd", LIB / "libmqm_r.so"], text=True)
    properties = conn.message_handle()
    properties.call(
        "MQSETMP", mqi.MQSMPO(ValueCCSID=500), mqi.charv("a"), mqi.MQPD(), mqi.MQTYPE_STRING, 2, b"\x51\x15"
    )
    assert properties.inquire("a", mqi.MQIMPO_CONVERT_VALUE)[1] == "é\n"
