"""Streams of asynchronous puts and of messages read ahead take short cuts, which must change nothing."""

import random
import time

import pytest

import mqi

KINDS = {
    "plain": {},
    "persistent": {"Persistence": 1},
    "urgent": {"Priority": 7},
    "grouped": {"MsgFlags": mqi.MQMF_LAST_MSG_IN_GROUP},
    "reported": {"Report": mqi.MQRO_COD_WITH_FULL_DATA},
    "lasting": {"Expiry": 36000},
    "with properties": {"properties": {"colour": "red"}},
    "foreign": {"CodedCharSetId": 819},
}


def mixed_messages(seed, count=400):
    """Mostly plain, so that the others come in the middle of a run."""
    chance = random.Random(seed)
    for number in range(count):
        kind = chance.choice(list(KINDS)) if chance.random() < 0.2 else "plain"
        length = chance.choice([40_000, 70_000]) if chance.random() < 0.03 else chance.randrange(300)
        data = f"{number} {kind} é".encode().ljust(length, b".")
        yield data, {"Persistence": 0, "Format": mqi.MQFMT_STRING, **KINDS[kind]}


def seen(messages):
    fields = ("Persistence", "Priority", "MsgFlags", "Report", "Format", "CodedCharSetId", "BackoutCount")
    return [(m.data, m.reason, [getattr(m.md, field) for field in fields]) for m in messages]


@pytest.mark.parametrize("get_options", [0, mqi.MQGMO_NO_PROPERTIES, mqi.MQGMO_CONVERT])
def test_a_stream_gives_what_single_calls_give(site, get_options):
    conn, outcomes = site.connect(), []
    for put_options, open_options in ((0, 0), (mqi.MQPMO_ASYNC_RESPONSE, mqi.MQOO_READ_AHEAD)):
        name, reports = site.define(), site.define()
        queue = conn.open(name, mqi.MQOO_INPUT_SHARED | mqi.MQOO_OUTPUT | open_options)
        for data, fields in mixed_messages(get_options):
            queue.put(data, options=put_options, ReplyToQ=reports, **fields)
        got = queue.drain(options=get_options, buffer=100_000)
        outcomes.append((seen(got), seen(conn.drain(reports))))
    (messages, reports), streamed = outcomes
    assert (len(messages), bool(reports)) == (400, True)
    assert streamed == (messages, reports)


def test_read_ahead_passes_over_what_has_expired_or_is_not_committed(site):
    conn, other = site.connect(), site.connect()
    name = site.define()
    for number in range(60):
        putter, how = [(conn, {}), (conn, {"Expiry": 1}), (other, {"syncpoint": True})][number % 3]
        putter.put(name, str(number), Persistence=0, **how)
    time.sleep(0.25)
    reader = conn.open(name, mqi.MQOO_INPUT_SHARED | mqi.MQOO_READ_AHEAD)
    assert [int(message.text) for message in reader.drain()] == list(range(0, 60, 3))
    other.commit()
    assert [int(message.text) for message in reader.drain()] == list(range(2, 60, 3))


def test_a_get_by_id_takes_one_from_amid_what_was_read_ahead(site):
    conn, name = site.connect(), site.define()
    for number in range(10):
        conn.put(name, str(number), Persistence=0, CorrelId=b"id%d" % number)
    reader = conn.open(name, mqi.MQOO_INPUT_SHARED | mqi.MQOO_READ_AHEAD)
    assert (reader.get().text, conn.browse(name)) == ("0", [])
    assert [reader.get(CorrelId=b"id%d" % number).text for number in (5, 9, 1)] == ["5", "9", "1"]
    conn.put(name, "10", Persistence=0)
    assert [int(message.text) for message in reader.drain()] == [2, 3, 4, 6, 7, 8, 10]


def test_two_readers_that_read_ahead_share_each_message_once(site):
    name = site.define()
    sender = site.connect().open(name)
    for number in range(1000):
        sender.put(str(number), Persistence=0, options=mqi.MQPMO_ASYNC_RESPONSE)
    assert sender.depth() == 1000
    readers = [site.connect().open(name, mqi.MQOO_INPUT_SHARED | mqi.MQOO_READ_AHEAD) for _ in "ab"]
    shares = [[int(reader.get().text) for _ in range(200)] for reader in readers]
    for reader, share in zip(readers, shares, strict=True):
        share += [int(message.text) for message in reader.drain()]
        assert share == sorted(share)
    assert sorted(shares[0] + shares[1]) == list(range(1000))
