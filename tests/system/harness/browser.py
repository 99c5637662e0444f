"""Headless Chromium."""
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from .basics import until


class Browser:
    def __init__(self, folder):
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
        self.resize(1180, 900)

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
        until(lambda: words in self.text)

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

    def stop_refreshing(self):
        """The page's timer rests while it believes that nobody is looking."""
        self.driver.execute_script("Object.defineProperty(document, 'hidden', {value: true})")

    def photograph(self, name):
        assert self.value("document.documentElement.scrollWidth") <= self.width
        self.driver.save_screenshot(str(self.folder / f"{name}.png"))

    def close(self):
        self.driver.quit()
