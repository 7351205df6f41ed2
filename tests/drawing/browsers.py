"""Starting Chromium or Firefox with nothing to say to the network, and using a page in it."""

import os
from fractions import Fraction

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.support.wait import WebDriverWait

DESKTOP, PHONE = (1280, 800), (360, 740)

# For a test of a page's arithmetic or state, where browsers do not differ as in layout and events.
one_browser = pytest.mark.parametrize("browser", ["chromium"], indirect=True)

_CHROMIUM = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--disable-breakpad",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]  # fmt: skip
_FIREFOX_OFF = [
    "app.normandy.enabled", "app.update.enabled", "browser.region.update.enabled",
    "browser.safebrowsing.malware.enabled", "browser.safebrowsing.phishing.enabled",
    "browser.safebrowsing.downloads.enabled", "browser.newtabpage.enabled",
    "browser.download.alwaysOpenPanel", "datareporting.healthreport.uploadEnabled",
    "datareporting.policy.dataSubmissionEnabled", "dom.push.connection.enabled",
    "extensions.update.enabled", "network.captive-portal-service.enabled",
    "network.connectivity-service.enabled", "toolkit.telemetry.enabled",
    "dom.ipc.processPrelaunch.enabled", "fission.autostart",
]  # fmt: skip
_REPLACE = """
const box = document.querySelector(arguments[0]);
box.focus();
box.select();
document.execCommand(arguments[1] ? "insertText" : "delete", false, arguments[1]);
"""


def start(name, program, downloads):
    """With both programs named, Selenium looks for neither and downloads nothing."""
    if name == "chromium":
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium", "chromium-browser", "google-chrome")
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for flag in _CHROMIUM + ["--no-sandbox"] * as_root:
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        browser, service = webdriver.Chrome, webdriver.ChromeService(program("chromedriver"))
    else:
        options = webdriver.FirefoxOptions()
        options.binary_location = program("firefox-esr", "firefox")
        options.add_argument("-headless")
        wanted = {"network.dns.disabled": True, "network.trr.mode": 5}
        wanted |= {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
        for key, value in (dict.fromkeys(_FIREFOX_OFF, False) | wanted).items():
            options.set_preference(key, value)
        browser, service = webdriver.Firefox, webdriver.FirefoxService(program("geckodriver"))
    options.enable_bidi = True
    return browser(options=options, service=service)


def number(text):
    return Fraction(text.rpartition("= ")[2].replace("−", "-"))


class Tab:
    """What a user does and sees. Elements are named by CSS selector, and controls by label."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.noise = driver, downloads, []
        self.run, self.size = driver.execute_script, None
        driver.script.add_console_message_handler(lambda entry: self.noise.append(entry.text))
        driver.script.add_javascript_error_handler(lambda entry: self.noise.append(entry.text))

    def open(self, address, size=DESKTOP):
        if size != self.size:
            self.size, viewport = size, {"width": size[0], "height": size[1]}
            context = self.driver.current_window_handle
            self.driver.browsing_context.set_viewport(context=context, viewport=viewport)
        self.driver.get(address)
        return self

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def control(self, label):
        return self.find(f'[aria-label="{label}"]')

    def click(self, selector, x=0, y=0):
        """Click with the mouse, at an offset from the element's middle."""
        element = self.find(selector)
        self.run("arguments[0].scrollIntoView({block: 'center', inline: 'center'})", element)
        actions = ActionChains(self.driver, duration=0)
        actions.move_to_element_with_offset(element, x, y).click().perform()

    def type(self, label, text):
        """Replace a box's text in one go, as pasting does."""
        self.run(_REPLACE, f'[aria-label="{label}"]', text)

    def press(self, *keys):
        ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def each(self, selector, expression):
        """The value of a JavaScript expression in `e`, for each element."""
        script = f"return [...document.querySelectorAll(arguments[0])].map((e) => {expression})"
        return self.run(script, selector)

    def texts(self, selector):
        return self.each(selector, "e.textContent.trim()")

    def text(self, selector):
        return " ".join(self.texts(selector))

    def numbers(self, selector):
        return [number(text) for text in self.texts(selector)]

    def boxes(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")

    def until(self, condition):
        return WebDriverWait(self.driver, 30, poll_frequency=0.02).until(lambda _: condition())

    def download(self, selector):
        before = set(self.downloads.iterdir())
        self.click(selector)

        def finished():
            new = set(self.downloads.iterdir()) - before
            return all(path.suffix == ".yaml" and path.stat().st_size for path in new) and new

        return self.until(finished).pop()
