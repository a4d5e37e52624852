"""`scripts/bench console`: 1,000,000 messages, and 50,000 queues, beside another client."""

import os
import subprocess
import time
from contextlib import contextmanager

import pytest
from harness import ROOT
from selenium.webdriver import Keys

MESSAGES = int(os.environ.get("TENACE_CONSOLE_MESSAGES", 1_000_000))
QUEUES = int(os.environ.get("TENACE_CONSOLE_QUEUES", 50_000))
MOST_DELAY_MS = 20  # At p99.9, as for all long work.

pytestmark = pytest.mark.timeout(1200)


class Trial:
    def __init__(self, web):
        self.home, self.misses = web.qmgr.home, []
        self.program = self.home.compile(ROOT / "tests/system/programs/console_load.c")
        web.qmgr.mqsc("ALTER QLOCAL(Q) MAXDEPTH(99999999)\nDEFINE QLOCAL(OTHER)\nDEFINE QLOCAL(TO) LIKE(Q)")
        print(f"\n{'':44}{'seconds':>8}  other client's p50, p99.9 and longest, ms")

    @contextmanager
    def timed(self, what, most_seconds=None):
        probe = self.home.spawn(
            self.program, "probe", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        time.sleep(0.2)
        start = time.monotonic()
        yield
        seconds = time.monotonic() - start
        median, tail, longest = map(float, probe.communicate()[0].split())
        missed = tail > MOST_DELAY_MS or seconds > (most_seconds or seconds)
        print(f"{what:44}{seconds:8.2f}  {median:6.2f} {tail:6.2f} {longest:6.2f}{'  MISSED' * missed}")
        self.misses += [what] * missed


def test_a_million_messages(web, browser):
    trial, last = Trial(web), f"order-{MESSAGES:07}"
    trial.home.run(trial.program, "fill", MESSAGES, timeout=600)
    web.qmgr.stop()
    web.serve()
    browser.log_in(web, "queues/Q")
    browser.press("By id", "summary")
    browser.find("td", "order-0000001")
    with trial.timed("Nothing: the queue's page is open"):
        time.sleep(4)
    for what, fields, most_seconds in [
        ("The last by MsgId, first after a start", {"message_id": f"id-{MESSAGES}"}, 1),
        ("The last by CorrelId, first after a start", {"correlation_id": f"reply-{MESSAGES}"}, 1),
        ("The last by text", {"text": last}, None),
    ]:
        browser.fill(**fields)
        with trial.timed(what, most_seconds):
            browser.type(Keys.ENTER)
            browser.find("td", last)
        browser.press("Show all")
        browser.find("td", "order-0000001")
    browser.fill(text="nowhere" + Keys.ENTER)
    browser.find(".progress", "looked at")
    with trial.timed("Cancelling a search", 1):
        browser.press("Cancel")
        browser.find(".nothing", "The search was cancelled")
    browser.go("mqsc")
    for queue, order in (("Q", {"action": "move", "to": "TO"}), ("TO", {"action": "delete"})):
        with trial.timed("Counting all"):
            counted = web.job(queue, action="count", keep=True)["id"]
        with trial.timed(f"All: {order['action']}"):
            assert web.job(queue, counted=counted, **order)["count"] == MESSAGES
    assert trial.misses == []


def test_fifty_thousand_queues(web, browser):
    trial = Trial(web)
    script = "".join(f"DEFINE QLOCAL(BRANCH.{number:05})\n" for number in range(QUEUES))
    trial.home.run("runmqsc", "QM1", input=script, timeout=900)
    browser.log_in(web, "mqsc")
    last = f"BRANCH.{QUEUES - 1:05}"
    for what, act, selector, text in [
        ("The list of queues", lambda: browser.go("queues"), ".pager", "1 to 50"),
        ("Its next page", lambda: browser.press("Next"), ".pager", "51 to 100"),
        ("Sorted the other way", lambda: browser.press("Queue", "th button"), "td", last),
        ("A search, as it is typed", lambda: browser.type("/", "branch.00117"), ".pager", "1 to 1 of"),
        ("A queue's page", lambda: browser.go(f"queues/{last}"), ".nothing", "is empty"),
        ("Its form, with the outlook", lambda: browser.press("Change"), ".callout", "An untouched put"),
        ("The history", lambda: browser.go("history"), "td", last),
    ]:
        with trial.timed(what, 1):
            act()
            browser.find(selector, text)
    for what, page, selector in (("A queue's route", "queues/Q", ".route"), ("The audit", "audit", ".tile")):
        with trial.timed(what):
            browser.go(page)
            browser.find(selector)
    assert trial.misses == []
