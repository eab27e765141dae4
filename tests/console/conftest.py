"""One headless Chromium, and a fresh page and server for each test."""

import os
import shutil

import pytest
from driver import CREDENTIALS, Console
from playwright.sync_api import expect, sync_playwright

from support import Tables
from support.waiting import PATIENCE_SECONDS

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture(scope="session")
def browser():
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert program, "install Chromium, or set CHROMIUM to its path"
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture(scope="session")
def context(browser):
    result = browser.new_context()
    result.set_default_timeout(PATIENCE_SECONDS * 1000)
    return result


@pytest.fixture
def page(context):
    """An uncaught error, an alert() or a breach of the security policy fails the test."""
    faults = []

    def logged(message):
        # The browser logs every refusal by the API too.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    with context.new_page() as result:
        result.on("console", logged)
        result.on("pageerror", lambda error: faults.append(error))
        result.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield result
    assert not faults


@pytest.fixture
def console(page, start_server):
    return Console(page, start_server())


@pytest.fixture
def guarded_console(page, start_server, tmp_path):
    """The console of a server that verifies signatures."""
    path = tmp_path / "credentials"
    path.touch(mode=0o600)
    path.write_text(CREDENTIALS)
    return Console(page, start_server("--credentials", path))


@pytest.fixture
def wire(console):
    return console.server.wire()


@pytest.fixture
def tables(wire):
    return Tables(wire)
