"""Firefox and WebKit as Debian builds them, which Selenium can drive and Playwright cannot."""

import asyncio
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from urllib3.exceptions import ReadTimeoutError

from tests.support.browsing import PHONE
from tests.support.services import require

QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disablePrefetch": True,
    "network.trr.mode": 5,
    "toolkit.telemetry.enabled": False,
}
ANSWER_SECONDS = 8
"""WebKit's driver may never answer a request made as a page is left, so it is asked again."""
# What comes of a page being drawn anew, or left.
PASSING = (
    ReadTimeoutError,
    exceptions.ElementClickInterceptedException,
    exceptions.ElementNotInteractableException,
    exceptions.StaleElementReferenceException,
)


def program(*names):
    return require(next(filter(None, map(shutil.which, names)), None), names[0])


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("--headless")
    # With the driver's path given, Selenium downloads and reports nothing.
    service = webdriver.FirefoxService(program("geckodriver"))
    # Whatever Firefox still sends beyond loopback goes to a proxy that takes no connections.
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        preferences = QUIET_FIREFOX | {"network.proxy.type": 1}
        preferences |= {"network.proxy.failover_direct": False, "network.proxy.allow_bypass": False}
        for scheme in ("http", "ssl"):
            preferences[f"network.proxy.{scheme}"] = "127.0.0.1"
            preferences[f"network.proxy.{scheme}_port"] = dead_end.getsockname()[1]
        for name, value in preferences.items():
            options.set_preference(name, value)
        with webdriver.Firefox(options, service) as driver:
            yield driver


@contextmanager
def webkit():
    driver_path = program("WebKitWebDriver")
    found = sorted(Path("/usr/lib").glob("*/webkit2gtk-4.*/MiniBrowser"))
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(require(found, "WebKit's MiniBrowser")[-1])
    options.add_argument("--automation")
    with virtual_screen() as display:
        environment = {"DISPLAY": display, "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        service = webdriver.WebKitGTKService(driver_path, env=os.environ | environment)
        with webdriver.WebKitGTK(options, service) as driver:
            yield driver


@contextmanager
def virtual_screen():
    command = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


class Tab:
    """Each step waits for its element on a thread, so that scripted teammates go on answering."""

    def __init__(self, driver):
        self.driver = driver
        self.connection = driver.command_executor.client_config
        self.connection.timeout = 60
        driver.set_window_size(PHONE["width"], 800)

    async def open(self, url):
        self.connection.timeout = 60
        await asyncio.to_thread(self.driver.get, url)

    async def tap(self, selector):
        def tap(element):
            self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
            with suppress(ReadTimeoutError):
                element.click()
            return True

        await self._with(f"{selector}:not(:disabled, [data-fresh])", tap)

    async def type(self, selector, text):
        await self._with(selector, lambda element: element.send_keys(text) or True)

    async def shows(self, text, selector="body"):
        await self._with(selector, lambda element: text in element.text)

    async def _with(self, selector, use):
        self.connection.timeout = ANSWER_SECONDS
        wait = WebDriverWait(self.driver, 60, poll_frequency=0.1, ignored_exceptions=PASSING)
        await asyncio.to_thread(
            wait.until, lambda driver: use(driver.find_element(By.CSS_SELECTOR, selector)), selector
        )
