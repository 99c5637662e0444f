"""Headless Chromium."""
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.select import Select

from .basics import ROOT, until

SCREENS = {"phone": (375, 760), "desktop": (1280, 900)}
AXE = ROOT / "tests/web/node_modules/axe-core/axe.min.js"
FIND = """const [label, words] = arguments;
    const scope = document.querySelector("dialog") ?? document;
    return [...scope.querySelectorAll("a, button")].find((each) => each.innerText === label
        && (each.closest("tr, .notice") ?? each).innerText.includes(words))"""


class Browser:
    def __init__(self, folder, screen="desktop"):
        folder.mkdir(exist_ok=True)
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                     "disable-background-networking", "disable-component-update",
                     "disable-dev-shm-usage", f"user-data-dir={folder}/chromium",
                     *(["no-sandbox"] if os.geteuid() == 0 else [])):
            options.add_argument(f"--{flag}")
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)
        self.folder = folder
        self.resize(*SCREENS[screen])
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior",
                                    {"behavior": "allow", "downloadPath": str(folder)})

    def resize(self, width, height):
        self.width = width
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 700})

    def value(self, script):
        return self.driver.execute_script(f"return {script}")

    @property
    def text(self):
        return self.value("document.body.innerText")

    def expect(self, words):
        try:
            until(lambda: words in self.text)
        except AssertionError:
            raise AssertionError(f"{words!r} is not in:\n{self.text}") from None

    def open(self, url, token, page):
        self.url = url
        self.driver.get(f"{url}/#token={token}")
        until(lambda: self.value("document.querySelector('#tabs a')"))
        self.go(page)

    def go(self, page):
        """Waits until it has loaded, also if it is the page that is open."""
        self.value("document.querySelector('#content').append(Object.assign("
                   "document.createElement('i'), {id: 'left'}))")
        self.value(f"location.hash === '#/{page}' ? dispatchEvent(new Event('hashchange'))"
                   f" : location.hash = '#/{page}'")
        until(lambda: self.value("!document.querySelector('#left, #standing[hidden]') && !/^(Load"
                                 "ing|Chargement)/.test(document.querySelector('#standing')"
                                 ".innerText)"))

    def update(self):
        """As its timer does, without the wait."""
        self.value("dispatchEvent(new Event('attempted'))")

    def await_update(self, words):
        until(lambda: words in self.text or self.update())

    def rows(self):
        """The texts of those that are still on their list."""
        return self.value("[...document.querySelectorAll('main tbody tr:not(.gone)')]"
                          ".map((row) => row.innerText)")

    def control(self, label, near=""):
        """A link or button, in the row or notice that has those words."""
        return until(lambda: self.driver.execute_script(FIND, label, near))

    def tap(self, label, near="", times=1):
        """With the pointer, at one place on the screen, whatever comes to be there."""
        box = self.driver.execute_script(
            "arguments[0].scrollIntoView({block: 'center'});"
            "return arguments[0].getBoundingClientRect()", self.control(label, near))
        for count in range(1, times + 1):
            self.tap_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, count)
        return box

    def tap_at(self, x, y, count=1):
        for kind in ("mousePressed", "mouseReleased"):
            self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {
                "type": kind, "x": x, "y": y, "button": "left", "clickCount": count})

    def use(self, label, near=""):
        """By the keyboard, which a button that is still settling takes too."""
        self.driver.execute_script("arguments[0].focus()", self.control(label, near))
        self.type(webdriver.Keys.ENTER)

    def agree(self, label):
        until(lambda: self.value("document.querySelector('dialog')"))
        self.use(label)

    def field(self, label):
        return until(lambda: self.driver.execute_script(
            "return [...(document.querySelector('dialog') ?? document).querySelectorAll('label')]"
            ".find((each) => each.textContent.startsWith(arguments[0]))?.control", label))

    def fill(self, label, text):
        field = self.field(label)
        if field.tag_name == "select":
            Select(field).select_by_visible_text(text)
        elif field.get_attribute("type") == "date":
            self.driver.execute_script(
                "arguments[0].value = arguments[1];"
                "arguments[0].dispatchEvent(new Event('change'))", field, text)
        else:
            field.clear()
            field.send_keys(text)

    def downloaded(self, pattern):
        return until(lambda: list(self.folder.glob(pattern)))[0].read_text("utf-8-sig")

    def serious_violations(self):
        if not AXE.exists():
            pytest.skip("needs axe-core, which tests/run --all installs")
        self.driver.execute_cdp_cmd("Runtime.evaluate", {"expression": AXE.read_text()})
        found = self.driver.execute_async_script("axe.run().then(arguments[0])")["violations"]
        return [(each["id"], each["nodes"][0]["html"]) for each in found
                if each["impact"] in ("serious", "critical")]

    def type(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def press(self, label):
        """As someone with only a keyboard would."""
        self.expect(label)
        for _ in range(60):
            if self.value("document.activeElement.matches('a, button')"
                          " && document.activeElement.innerText") == label:
                return self.type(webdriver.Keys.ENTER)
            self.type(webdriver.Keys.TAB)
        raise AssertionError(f"Tab never reaches {label}")

    def photograph(self, name):
        assert self.value("document.documentElement.scrollWidth") <= self.width
        self.driver.save_screenshot(str(self.folder / f"{name}.png"))

    def close(self):
        self.driver.quit()
