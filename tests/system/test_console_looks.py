"""Every page and dialog with the longest names: it fits, and axe-core finds nothing serious.

With TENACE_SCREENSHOTS naming a folder, it tries each width in each scheme, and saves the pictures there.
"""

import os

import pytest
import xa
from harness import ROOT, free_port
from selenium.webdriver import Keys

import mqi
from web import put_dead_letter

AXE = ROOT / "build/console-tools/node_modules/axe-core/axe.min.js"
FOLDER = os.environ.get("TENACE_SCREENSHOTS")
LOOKS = [(390, "dark"), (1280, "light"), *([(390, "light"), (1280, "dark")] if FOLDER else [])]
LOCAL, ALIAS, XMIT, REMOTE, TOPIC, DEAD = (
    word.ljust(48, "W") for word in ("LOCAL", "ALIAS", "XMIT", "REMOTE", "TOPIC", "DEAD")
)
SENDER, CLIENTS, SUB = "SENDER".ljust(20, "W"), "CLIENTS".ljust(20, "W"), "SUB".ljust(200, "W")
CLUSTER, JOINING, JOINED = "CLUSTER".ljust(48, "W"), "JOINING".ljust(20, "W"), "JOINED".ljust(20, "W")
# A name, its page, what shows once that has loaded, and the buttons to press.
VIEWS = [
    ("queues", "queues", ".chart"),
    ("queue", f"queues/{LOCAL}", "main:has(.route):has(.preview)", "Choose all"),
    ("alias", f"queues/{ALIAS}", "main:has(.route):has(.findings)"),
    ("transmission", f"queues/{XMIT}", "main:has(.route):has(.preview)"),
    ("topics", "topics", "td"),
    ("topic", f"topics/{TOPIC}", ".route"),
    ("subscriptions", "subscriptions", "td"),
    ("subscription", f"subscriptions/{SUB}", "td"),
    ("channels", "channels", "td"),
    ("channel", f"channels/{SENDER}", "td"),
    ("clusters", "clusters", "main:has(.map):has(.badge.bad)"),
    ("connections", "connections", "td"),
    ("dead-letters", "dead-letters", "main:has([data-label=Reason]):has(.preview)"),
    ("transactions", "transactions", "td"),
    ("replication", "replication", ".nothing"),
    ("audit", "audit", ".findings"),
    ("history", "history", "td"),
    ("log", "log", "td"),
    ("mqsc", "mqsc", "textarea"),
    ("message", f"queues/{LOCAL}", "pre.data", '{"order"'),
    ("put", f"queues/{LOCAL}", ".property", "Put a message", "Add a property"),
    ("change", f"queues/{LOCAL}", "footer .callout", "Change"),
    ("clear", f"queues/{LOCAL}", "form .callout", "Clear"),
    ("move", f"queues/{LOCAL}", "form .callout", "Choose all", "Move"),
    ("stop", f"channels/{CLIENTS}", "form td", "Stop"),
]
OUT_OF_VIEW = """
const frame = document.querySelector("dialog[open]") ?? document.body;
const right = (each) => each.getBoundingClientRect().right;
const sticks = (each) => each.checkVisibility() && !each.closest("svg") &&
  right(each) > right(each.parentElement.closest(".card") ?? frame) + 1;
const scrolls = frame.scrollWidth > frame.clientWidth ? [frame] : [];
const out = [...frame.querySelectorAll("*")].filter(sticks);
return [...out, ...scrolls].slice(0, 3).map((each) => each.outerHTML.slice(0, 120));
"""
SERIOUS = """
return axe.run({resultTypes: ["violations"]}).then(({violations}) => violations
  .filter(({impact}) => ["serious", "critical"].includes(impact))
  .map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 120)} ${nodes[0].failureSummary}`));
"""

pytestmark = pytest.mark.skipif(not AXE.exists(), reason="run scripts/install-console-tools first")


def furnish(qmgr):
    qmgr.mqsc(f"""
DEFINE QLOCAL({LOCAL}) DEFPSIST(YES) DESCR('{"Long" * 16}')
DEFINE QALIAS({ALIAS}) TARGET({LOCAL})
DEFINE QLOCAL({XMIT}) USAGE(XMITQ) DEFPSIST(YES)
DEFINE QREMOTE({REMOTE}) RNAME({LOCAL}) RQMNAME({XMIT})
DEFINE QLOCAL({DEAD})
ALTER QMGR DEADQ({DEAD})
DEFINE TOPIC({TOPIC}) TOPICSTR('{"price/" * 30}gold')
DEFINE SUB({SUB}) TOPICOBJ({TOPIC}) DEST({ALIAS})
DEFINE CHANNEL({CLIENTS}) CHLTYPE(SVRCONN)
DEFINE CHANNEL({SENDER}) CHLTYPE(SDR) XMITQ({XMIT}) CONNAME('127.0.0.1({free_port()})')
DEFINE CHANNEL({JOINING}) CHLTYPE(CLUSSDR) CLUSTER({CLUSTER}) CONNAME('127.0.0.1({free_port()})')
DEFINE CHANNEL({JOINED}) CHLTYPE(CLUSRCVR) CLUSTER({CLUSTER}) CONNAME('127.0.0.1')
ALTER QMGR REPOS({CLUSTER})
ALTER QLOCAL({LOCAL}) CLUSTER({CLUSTER})
START CHANNEL({SENDER})""")
    xa.leave_in_doubt("pay", "Q", LOCAL)
    with mqi.connect("QM1") as conn:
        for number in range(4):
            text = f'{{"order": {number}, "note": "{"W" * 150}"}}'
            for queue in (ALIAS, REMOTE):
                conn.put(
                    queue,
                    text,
                    Format=b"MQSTR   ",
                    Persistence=number % 3 % 2 or 2,
                    properties={"W" * 60: "W" * 90},
                )
            put_dead_letter(conn, DEAD, LOCAL, text, number % 2, reason=(2053, 2085)[number // 2])


def faults(browser, name):
    found = []
    for width, scheme in LOOKS:
        browser.resize(width, 900, scheme)
        found += [(name, width, scheme, fault) for fault in browser.run(OUT_OF_VIEW) + browser.run(SERIOUS)]
        if FOLDER:
            whole = (
                "return (document.querySelector('dialog')?.scrollHeight ?? document.body.scrollHeight) + 60"
            )
            browser.resize(width, min(max(browser.run(whole), 500), 2600), scheme)
            browser.driver.save_screenshot(f"{FOLDER}/{name}-{width}-{scheme}.png")
    return found


def test_every_page_fits_and_is_accessible(web, browser):
    furnish(web.qmgr)
    with mqi.connect("QM1", channel=CLIENTS, port=web.qmgr.listen()) as conn, conn.open(ALIAS):
        browser.log_in(web)
        browser.run(AXE.read_text())
        found = []
        for name, page, loaded, *buttons in VIEWS:
            browser.go("mqsc")
            browser.go(page)
            for text in buttons:
                browser.press(text)
            browser.find(loaded)
            found += faults(browser, name)
    browser.type(Keys.ESCAPE)
    browser.press("Log out")
    browser.find("[name=password]")
    browser.run(AXE.read_text())
    assert found + faults(browser, "login") == []
