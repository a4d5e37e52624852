"""Selection strings, through the library. tests/java/Selectors.java holds them against what JMS shows."""

import pytest

import mqi

BARE = mqi.MQGMO_NO_PROPERTIES


def selects(conn, queue, selector):
    with conn.open(queue.name, selector=selector) as opened:
        return [message.text for message in opened.browse(BARE)]


def test_a_selector_takes_its_messages_and_leaves_the_rest_in_order(conn, queue):
    for number in range(6):
        queue.put(str(number), properties={"n": number})
    taken = conn.open(queue.name, selector="n BETWEEN 2 AND 3 OR n = 5").drain(options=BARE)
    assert [message.text for message in taken] == ["2", "3", "5"]
    assert [message.text for message in queue.drain(options=BARE)] == ["0", "1", "4"]


def test_a_test_of_strings_or_numbers_passes_no_other_type(conn, queue):
    queue.put("number", properties={"v": 0})
    queue.put("text", properties={"v": "zero"})
    queue.put("neither")
    assert selects(conn, queue, "v NOT IN ('a')") == ["text"]
    assert selects(conn, queue, "v NOT LIKE 'a'") == ["text"]
    assert selects(conn, queue, "v NOT BETWEEN 1 AND 2") == ["number"]


@pytest.mark.parametrize(
    "selector",
    [
        "n = ",
        "s > 'foo'",
        "TRUE = 0",
        "b <= TRUE",
        "(" * 100 + "n = 1" + ")" * 100,
        f"s LIKE '%{'a_' * 200}%'",
    ],
    ids=lambda selector: selector[:12],
)
def test_a_selector_that_is_invalid_or_past_a_limit_is_refused(conn, queue, selector):
    with mqi.fails(mqi.MQRC_SELECTOR_SYNTAX_ERROR):
        conn.open(queue.name, selector=selector)


def test_what_jms_shows_of_the_descriptor_selects_a_message_from_the_mqi(conn, queue):
    queue.put("plain")
    queue.put(
        "last",
        Format="MQSTR",
        CodedCharSetId=819,
        MsgFlags=mqi.MQMF_LAST_MSG_IN_GROUP,
        Report=mqi.MQRO_PASS_CORREL_ID,
        properties={"n": 1},
    )
    for selector in [
        "JMS_IBM_Last_Msg_In_Group = TRUE",
        "JMSXGroupSeq = 1",
        "JMS_IBM_Format = 'MQSTR   '",
        "JMS_IBM_Character_Set = 'ISO-8859-1'",
        f"JMS_IBM_Report_Pass_Correl_ID = {mqi.MQRO_PASS_CORREL_ID}",
    ]:
        assert selects(conn, queue, selector) == ["last"], selector
    assert selects(conn, queue, "JMSTimestamp > 1700000000000 AND NOT JMSRedelivered") == ["plain", "last"]


def test_a_long_pattern_meets_a_long_property(conn, queue):
    queue.put("long", properties={"s": "a" * 3_000_000})
    run = "a" * 5000
    assert selects(conn, queue, f"s LIKE '%{run}b%' OR s LIKE '%{run}b'") == []
    assert selects(conn, queue, f"s LIKE '%{run}%{run}'") == ["long"]
