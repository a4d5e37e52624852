"""The console in headless Chromium. Controls are worked by keyboard, unless a test is about the pointer."""

import os

import pytest
from harness import PATIENCE
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException, TimeoutException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from web import PASSWORD, tool

MARKUP = '<img src=x onerror="document.title=1"><b id=injected>bold</b></pre><script>alert(1)</script>'
# What a modal dialog covers is out of a user's reach.
FIND = """
const [selector, text] = arguments, root = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
const all = [...(selector.startsWith("#") ? document : root).querySelectorAll(selector)];
return all.find((each) => each.checkVisibility() && each.innerText.includes(text));
"""


class Browser:
    def __init__(self, driver):
        self.driver, self.run = driver, driver.execute_script

    def wait(self, condition, what):
        waiting = WebDriverWait(self.driver, PATIENCE, 0.03, [StaleElementReferenceException])
        try:
            return waiting.until(lambda _: condition())
        except TimeoutException:
            pytest.fail(f"no {what} in:\n{self.run('return document.body.innerText')}\n{self.errors()}")

    def find(self, selector, text=""):
        """The first element that holds the text, once there is one."""
        return self.wait(lambda: self.run(FIND, selector, text), f"{selector} with {text!r}")

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)", selector)

    def send(self, selector, text, *keys):
        """To a control that Tab reaches."""

        def attempt():
            control = self.find(selector, text)
            assert control.get_property("tabIndex") >= 0
            control.send_keys(*keys)
            return True

        self.wait(attempt, selector)

    def press(self, text, selector="button:not([aria-busy])"):
        self.send(selector, text, Keys.ENTER)

    def fill(self, **values):
        """By the controls' names. A list takes the start of an option's text."""
        for name, value in values.items():
            replace = (
                () if self.find(f"[name={name}]").tag_name == "select" else (Keys.CONTROL, "a", Keys.NULL)
            )
            self.send(f"[name={name}]", "", *replace, value or Keys.DELETE)

    def submit(self):
        self.press("", "form footer button:not([aria-busy])")

    def confirm(self, warning, notice=""):
        """Reads the open dialog, agrees, and waits for it to close."""
        self.find("form", warning)
        self.submit()
        self.wait(lambda: not self.texts("dialog"), "end of the dialog")
        self.find("#notices", notice)

    def type(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def focus(self):
        return self.run("return document.activeElement.dataset.key ?? document.activeElement.tagName")

    def log_in(self, web, page="", user="admin"):
        self.driver.get("about:blank")
        self.driver.get(f"{web.url}/#/{page}")
        self.fill(username=user, password=PASSWORD + Keys.ENTER)
        self.find("nav")

    def go(self, page):
        self.type(Keys.ESCAPE)
        self.run(
            "const address = `#/${arguments[0]}`;"
            "if (location.hash !== address) return new Promise((done) => {"
            "  addEventListener('hashchange', done, {once: true}); location.hash = address; }).then(() => 0)",
            page,
        )

    def resize(self, width, height=900, scheme="light"):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def download(self, folder, start):
        """The file that `start` makes the browser save."""
        folder.mkdir()
        behaviour = {"behavior": "allow", "downloadPath": str(folder)}
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior", behaviour)
        start()
        return self.wait(lambda: [*folder.glob("*.txt"), *folder.glob("*.bin")], "download")[0]

    def errors(self):
        """Those since the last call, but for requests that failed."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["source"] != "network"]


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = tool("chromium")
    options.accept_insecure_certs = True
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
        f"--user-data-dir={tmp_path_factory.mktemp('chromium')}",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(tool("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def browser(chromium):
    """No script may fail, break the page's policy, or make markup of a user's text."""
    console = Browser(chromium)
    console.resize(1280)
    yield console
    injected = console.texts("#injected, main img, dialog:not(.login) img, body script")
    chromium.get("about:blank")
    assert (console.errors(), injected) == ([], [])
