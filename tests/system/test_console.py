"""The console in headless Chromium. With TENACE_SCREENSHOTS naming a folder, it saves each page there."""

import os
import subprocess

import pytest
import xa
from harness import PATIENCE, free_port
from raw_client import RawClient
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

import mqi
from web import PASSWORD, Web, put_dead_letter, tool

MARKUP = '<img src=x onerror="document.title=1"><b id=injected>bold</b></pre><script>alert(1)</script>'
BANK = """
DEFINE QLOCAL(PAYMENTS) DEFPSIST(YES) DESCR('Payment orders for clearing')
DEFINE QALIAS(PAY) TARGET(PAYMENTS)
DEFINE QLOCAL(ENQUIRIES)
DEFINE QLOCAL(STATEMENTS) DEFPSIST(YES)
DEFINE QLOCAL(CLEARING) USAGE(XMITQ) DEFPSIST(YES)
DEFINE QREMOTE(SETTLE) RNAME(INBOX) RQMNAME(CLEARING)
DEFINE QLOCAL(DEAD.LETTERS)
ALTER QMGR DEADQ(DEAD.LETTERS)
DELETE QLOCAL(Q)
"""


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def wait(self, condition, what):
        return WebDriverWait(self.driver, PATIENCE, 0.03, [StaleElementReferenceException]).until(
            lambda _: condition(), what
        )

    def find(self, selector, text=""):
        """The first element that holds the text, once there is one."""
        script = (
            "return [...document.querySelectorAll(arguments[0])]"
            ".find(e => e.innerText.includes(arguments[1]))"
        )
        return self.wait(
            lambda: self.driver.execute_script(script, selector, text), f"{selector} with {text!r}"
        )

    def press(self, selector, text=""):
        """By keyboard, as everything in this test."""
        self.wait(lambda: self.find(selector, text).send_keys(Keys.ENTER) or True, selector)

    def type(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def count(self, selector):
        return len(self.driver.find_elements("css selector", selector))

    def shoot(self, name):
        for scheme in ("dark", "light") if (folder := os.environ.get("TENACE_SCREENSHOTS")) else ():
            features = [{"name": "prefers-color-scheme", "value": scheme}]
            self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
            self.driver.save_screenshot(f"{folder}/{name}-{scheme}.png")


@pytest.fixture
def browser(home):
    options = webdriver.ChromeOptions()
    options.binary_location = tool("chromium")
    for flag in (
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-dev-shm-usage",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--window-size=1280,900",
        f"--user-data-dir={home.path}/chromium",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(tool("chromedriver"))) as driver:
        yield Browser(driver)


def log_in(browser, web):
    browser.driver.get(web.url)
    browser.find("form")
    browser.shoot("login")
    browser.type("admin", Keys.TAB, PASSWORD, Keys.ENTER)


def read_a_route_and_put_markup(browser):
    browser.press("a[data-key='queue PAY']")
    assert browser.find(".route .decides").text.split() == ["QALIAS", "PAY", "DEFPSIST(NO)", "decides"]
    assert "DEFPSIST(YES)" in browser.find(".route li", "PAYMENTS").text
    browser.shoot("route")
    browser.press("button", "Put a message")
    browser.type(MARKUP, Keys.TAB, Keys.DOWN, Keys.DOWN)
    browser.shoot("put")
    browser.type(Keys.ENTER)
    browser.find(".notice", "Put a message to PAY")


def browse_the_markup(browser):
    browser.press(".route a", "PAYMENTS")
    browser.find("td button", MARKUP)
    browser.shoot("queue")
    browser.press("td button", MARKUP)
    assert browser.find("dialog pre").text == MARKUP
    assert browser.find(".verdict").text == "non-persistent taken from DEFPSIST of QALIAS(PAY)"
    assert browser.count("#injected, main img, dialog img, body script") == 0
    browser.shoot("message")
    browser.type(Keys.ESCAPE)
    browser.wait(lambda: browser.driver.switch_to.active_element.text == MARKUP, "the focus to return")


def retry_a_dead_letter(browser, qmgr):
    browser.press("nav a", "Dead letters")
    browser.find("td", "the queue does not exist")
    browser.shoot("dead-letters")
    qmgr.mqsc("DEFINE QLOCAL(REFUNDS)")
    browser.press("button", "Retry")
    browser.find(".nothing", "DEAD.LETTERS is empty")
    assert qmgr.depth("REFUNDS") == 1


def start_and_stop_a_channel(browser):
    browser.press("nav a", "Channels")
    browser.press("button:enabled", "Start")
    browser.find(".badge", "retrying")
    browser.shoot("channels")
    browser.press("button:enabled", "Stop")
    browser.find(".badge", "stopped")


def see_work_that_waits(browser, qmgr):
    browser.press("nav a", "Transactions")
    browser.find(".nothing", "No transaction is in doubt")
    xa.leave_in_doubt("pay", "STATEMENTS", "PAYMENTS")
    assert "PAYMENTS 1 put, 0 gets" in browser.find("tr", xa.listed(qmgr)["pay"]["number"]).text
    browser.shoot("transactions")
    qmgr.mqsc("DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)")
    with RawClient(qmgr.listen()) as client:
        client.put_later(client.negotiate("APP").connect().open("PAYMENTS"), b"tomorrow", 86_400_000, 1)
    browser.press("nav a", "Queues")
    browser.press("a", "SYSTEM.DDELAY.LOCAL.QUEUE")
    assert "PAYMENTS" in browser.find("tr", "tomorrow").text
    browser.shoot("delayed")
    qmgr.mqsc("CLEAR QLOCAL(SYSTEM.DDELAY.LOCAL.QUEUE)")


def find_one_of_many_queues(browser, qmgr):
    count = int(os.environ.get("TENACE_CONSOLE_QUEUES", 120))
    qmgr.mqsc("\n".join(f"DEFINE QLOCAL(BRANCH.{number:04})" for number in range(count)))
    browser.press("nav a", "Queues")
    browser.press("button", "Next")
    browser.find(".pager", f"51 to 100 of {count + 8:,} queues")
    assert browser.count("tbody tr") == 50
    browser.type("/", "branch.0117")
    browser.find(".pager", "1 to 1 of 1 queue")


def test_a_day_at_the_console(web, browser):
    channel = f"DEFINE CHANNEL(TO.CLEARING) CHLTYPE(SDR) XMITQ(CLEARING) CONNAME('127.0.0.1({free_port()})')"
    web.qmgr.mqsc(BANK + channel)
    with mqi.connect("QM1") as conn:
        for queue, persistent, volatile in [
            ("PAYMENTS", 7, 2),
            ("ENQUIRIES", 0, 11),
            ("STATEMENTS", 16, 0),
            ("SETTLE", 4, 1),
        ]:
            for number in range(persistent + volatile):
                text = f'{{"order": {4100 + number}, "amount": "{125 * number + 80}.00 EUR"}}'
                conn.put(queue, text, Format=b"MQSTR   ", Persistence=int(number < persistent))
        put_dead_letter(conn, "DEAD.LETTERS", "REFUNDS", '{"refund": 77}')

    log_in(browser, web)
    assert "14 messages" in browser.find(".tile", "A restart would lose").text
    browser.find("td:has(.bar[aria-label='7 persistent, 2 non-persistent'])")
    browser.shoot("queues")
    read_a_route_and_put_markup(browser)
    browse_the_markup(browser)
    retry_a_dead_letter(browser, web.qmgr)
    start_and_stop_a_channel(browser)
    browser.press("nav a", "Audit")
    browser.find(".findings pre", "ALTER QALIAS(PAY) DEFPSIST(YES)")
    browser.shoot("audit")
    see_work_that_waits(browser, web.qmgr)
    find_one_of_many_queues(browser, web.qmgr)
    browser.press("button", "Log out")
    browser.find(".login")

    loaded = browser.driver.execute_script("return performance.getEntriesByType('resource').map(e => e.name)")
    assert all(address.startswith(web.url) for address in loaded)
    assert [
        entry["message"] for entry in browser.driver.get_log("browser") if "401" not in entry["message"]
    ] == []


def test_the_replication_page_follows_the_group(browser, new_group):
    group, sites = new_group(), {}
    for member in group:
        site = sites[member] = Web(member.create())
        member.home.spawn(
            "tenace", "serve", "--http", f"127.0.0.1:{site.port}", "QM1", stderr=subprocess.DEVNULL
        )
    active = group.settled()
    sites[active].add_user("admin", "mqm")
    log_in(browser, sites[active])
    browser.press("nav a", "Replication")
    browser.find(".tiles", "3 of 3")
    assert browser.find("tbody tr", "Active").text.split()[0] == active.instance
    group.replicas()[0].kill()
    browser.find(".tiles", "One more loss would stop")
    browser.find("tbody tr", "Disconnected")
    browser.shoot("replication")
