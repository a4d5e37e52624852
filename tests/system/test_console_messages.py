"""Finding, reading and carrying messages in the console."""

import random

import pytest
from browser import MARKUP
from selenium.webdriver import Keys
from test_java import CLIENTS, QUICK_JVM, class_path

import mqi
from web import put_dead_letter

DEAD = "SYSTEM.DEAD.LETTER.QUEUE"


def contents(queue):
    with mqi.connect("QM1") as conn:
        return [(bytes(message.md), message.data) for message in conn.browse(queue)]


def shows(browser, *texts):
    browser.wait(lambda: browser.texts("td.preview button") == list(texts), f"list of {texts}")


def search(browser, **fields):
    browser.press("Show all")
    browser.fill(**fields)
    browser.press("Find")


@pytest.mark.skipif(not CLIENTS.exists(), reason="run scripts/build-java-tests first")
def test_what_ibms_jms_client_put_is_found_read_and_carried_whole(web, browser, tmp_path):
    qmgr = web.qmgr
    qmgr.mqsc(
        "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\nDEFINE QLOCAL(LOADED)\n"
        "DEFINE QLOCAL(COPY) DEFPSIST(YES)\nDEFINE QLOCAL(MOVED)"
    )
    qmgr.home.run("java", *QUICK_JVM, *class_path("javax"), "ConsoleMessages", qmgr.listen())
    sent = contents("Q")
    order, greeting, mainframe = (
        '{"order":12345678901234567890,"lines":[]}',
        "<a><b>Grüße</b><c/></a>",
        "FROM THE MAINFRAME",
    )
    browser.log_in(web, "queues/Q")
    browser.press(order)
    assert browser.find("pre").text == '{\n  "order": 12345678901234567890,\n  "lines": []\n}'
    assert browser.find(".facts div", "urgent").text.split() == ["urgent", "true"]
    message_id = browser.find(".facts div", "MsgId").text.split()[1]
    browser.type(Keys.ESCAPE)
    assert browser.focus().startswith("open")
    browser.press(greeting)
    assert browser.find("pre").text == "<a>\n  <b>Grüße</b>\n  <c/>\n</a>"
    browser.type(Keys.ESCAPE)
    browser.press(mainframe)
    browser.press("Hex")
    browser.find("pre", "000000  c6 d9 d6 d4 40")
    browser.type(Keys.ESCAPE)

    browser.press("By id", "summary")
    for fields, found in [
        ({"message_id": f"ID:{message_id}"}, [order]),
        ({"text": "mainframe"}, [mainframe]),
        ({"correlation_id": "an order whose number is too long for the descriptor"}, [order]),
        ({"correlation_id": "an order whose number is too long for anything"}, []),
        ({"persistence": "Non-persistent"}, [greeting]),
        ({"property": "branch", "value": "Zürich"}, [order]),
        ({"text": "grüße"}, [greeting]),
    ]:
        search(browser, **fields)
        shows(browser, *found)
    for name, found in (("until", []), ("since", [greeting])):
        browser.run("arguments[0].value = '2001-01-01T00:00'", browser.find(f"[name={name}]"))
        browser.press("Find")
        shows(browser, *found)
        browser.run("arguments[0].value = ''", browser.find(f"[name={name}]"))
    browser.press("Show all")
    browser.find(".pager", "5 messages")

    browser.press("Choose all")
    browser.press("Download")
    file = browser.download(
        tmp_path / "saved", lambda: browser.confirm("It saves 5 messages", "Downloaded 5")
    )
    qmgr.home.run("dmpmqmsg", "-m", "QM1", "-o", "LOADED", "-f", file)
    browser.press("Copy")
    browser.fill(to="COPY")
    browser.confirm("4 persistent, 1 non-persistent", "Copied 5")
    browser.press("Choose all")
    browser.press("Move")
    browser.fill(to="MOVED")
    browser.confirm("It moves 5", "Moved 5")
    browser.find(".nothing", "Q is empty")
    assert contents("LOADED") == contents("COPY") == contents("MOVED") == sent
    browser.find(".chart:nth-child(1)", "Persistent: 0")


def test_a_file_is_put_with_properties_and_comes_back_whole(web, browser, tmp_path):
    data = random.Random(1).randbytes(3 << 20)
    (tmp_path / "large").write_bytes(data)
    (tmp_path / "host").write_bytes("PAY 100 EUR TO ANN".encode("cp500"))
    browser.log_in(web, "queues/Q")
    browser.press("Put a message")
    browser.find("[name=file]").send_keys(str(tmp_path / "large"))
    browser.wait(lambda: browser.find("[name=kind]").get_property("selectedIndex") == 1, "choice of bytes")
    browser.press("Add a property")
    browser.type("note", Keys.TAB, 'a; "é", b', Keys.TAB, "integer")
    browser.fill(reply="A@B@C")
    browser.submit()
    browser.find(".problem", "Reply to must be QUEUE or QUEUE@QMGR")
    browser.fill(reply="")
    browser.submit()
    browser.find(".problem", "A property is wrong: the value of note is not of type integer")
    browser.send(".property select", "", "string")
    browser.confirm("Persistence", "Put a message")
    browser.press("", "td.preview button")
    browser.find(".facts dd", 'a; "é", b')
    assert browser.download(tmp_path / "saved", lambda: browser.press("Save the data")).read_bytes() == data

    message_id = browser.find(".facts div", "MsgId").text.split()[1]
    browser.type(Keys.ESCAPE)
    browser.press("Put a message")
    browser.find("[name=file]").send_keys(str(tmp_path / "host"))
    browser.fill(correlation=message_id)
    browser.confirm("Persistence", "Put a message")
    browser.fill(text="EUR TO" + Keys.ENTER)
    browser.press("d7 c1 e8")
    browser.find("pre.ebcdic", "PAY 100 EUR TO ANN")
    with mqi.connect("QM1") as conn:
        reply = conn.get("Q", CorrelId=bytes.fromhex(message_id))
    assert (reply.md.Format.strip(), reply.md.Persistence) == ("", 1)


def test_markup_stays_text_and_the_definition_decides_when_asked(web, browser):
    web.qmgr.mqsc("ALTER QLOCAL(Q) DEFPSIST(YES)\nDEFINE QALIAS(PAY) TARGET(Q)")
    browser.log_in(web, "queues/PAY")
    browser.press("Put a message")
    browser.find("textarea")
    browser.type(MARKUP, Keys.TAB, Keys.DOWN, Keys.DOWN, Keys.ENTER)
    browser.find("#notices", "Put a message to PAY")
    browser.press("Q", ".route a")
    browser.press(MARKUP)
    browser.press("Text")
    assert browser.find("pre").text == MARKUP
    assert browser.find(".verdict").text == "non-persistent taken from DEFPSIST of QALIAS(PAY)"


def test_position_and_focus_hold_while_others_get_messages(web, browser):
    with mqi.connect("QM1") as conn, conn.open("Q") as queue:
        ids = [queue.put(f"m{number}", Format=b"MQSTR   ").md.MsgId for number in range(1, 3001)]
        browser.log_in(web, "queues/Q")
        browser.press("By id", "summary")
        browser.fill(start="2930" + Keys.ENTER)
        browser.find("tbody tr:first-child", "m2930")
        browser.press("Next")
        browser.find("tbody tr:first-child", "m2955")
        for number in (*range(1, 100), 2954, 2955):
            queue.get(MsgId=ids[number - 1])
        browser.find("tbody tr:first-child", "m2956")
        browser.type(Keys.ENTER)
        browser.find(".pager", "20 messages of 2,899")
        browser.type(Keys.ENTER)
        assert browser.focus() == "Next"
        browser.driver.refresh()
        browser.find("tbody tr:first-child", "m2981")
        browser.press("Previous")
        browser.find("tbody tr:first-child", "m2956")


def test_one_segment_brings_the_others_unless_the_user_says_otherwise(web, browser, tmp_path):
    web.qmgr.mqsc("ALTER QLOCAL(Q) MAXMSGL(1024)")
    data = "".join(f"{number:07} " for number in range(380)).encode()
    with mqi.connect("QM1") as conn:
        conn.put("Q", data, Format=b"MQSTR   ", MsgFlags=mqi.MQMF_SEGMENTATION_ALLOWED)
    browser.log_in(web, "queues/Q")
    browser.press("0000000")
    assert browser.download(tmp_path / "saved", lambda: browser.press("all segments")).read_bytes() == data
    browser.press("Delete")
    browser.find(".callout", "drops 3 messages")
    browser.send("[type=checkbox]", "", Keys.SPACE)
    browser.confirm("drops 1 message:", "Deleted 1 message")
    assert web.qmgr.depth("Q") == 2


def test_dead_letters_are_retried_and_discarded_by_reason_and_a_double_click_retries_one(web, browser):
    qmgr = web.qmgr
    browser.log_in(web, "dead-letters")
    browser.press("Set one")
    browser.confirm(f"DEADQ({DEAD})")
    with mqi.connect("QM1") as conn:
        for number in range(8):
            put_dead_letter(conn, DEAD, "Q", f"full {number}", number % 2, reason=2053)
        for queue in ("GONE", "GONE", "Q"):
            put_dead_letter(conn, DEAD, queue, "unknown")
    browser.find("td[data-label=Reason]", "2085")
    browser.find(".pager", "11 messages")
    retry = browser.find("td[data-label=Action] button")
    # The second click comes when the next row has taken the place of the first.
    place = browser.run("arguments[0].scrollIntoView(); return arguments[0].getBoundingClientRect()", retry)
    for count in (1, 2):
        for kind in ("mousePressed", "mouseReleased"):
            click = {
                "type": kind,
                "x": place["x"] + 9,
                "y": place["y"] + 9,
                "button": "left",
                "clickCount": count,
            }
            browser.driver.execute_cdp_cmd("Input.dispatchMouseEvent", click)
        browser.find(".pager", "10 messages")

    browser.press("", "[data-key='retry reason 2053']")
    browser.confirm("7 messages: 4 persistent, 3 non-persistent", "Delivered 7")
    browser.press("", "[data-key='retry reason 2085']")
    browser.confirm("3 messages", "2 could not be delivered")
    browser.press("", "[data-key='delete reason 2085']")
    browser.confirm("It drops 2 messages: 2 persistent")
    browser.find(".nothing", "No dead letter is waiting")
    with mqi.connect("QM1") as conn:
        got = [(message.text, message.md.Persistence) for message in conn.drain("Q")]
    assert got == [*((f"full {number}", number % 2) for number in range(8)), ("unknown", 1)]
    assert f"User 'admin' at 127.0.0.1 deleted 2 messages from queue {DEAD} (2 persistent)" in qmgr.log()
