import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.serving import Web, chromium

expect.set_options(timeout=60_000)


@pytest.fixture
def web(ws):
    with Web(ws.project) as served:
        yield served


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright is on, its thread has a running event loop, which others would meet."""
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield chromium(playwright, program)


@pytest.fixture
def visit(browser, web):
    """Opens a page in Chromium. A script's error, a breach of the page's policy or a remote request fails the test."""
    pages = []

    def open_page(*arguments, **options):
        pages.append(web.page(browser, *arguments, **options))
        return pages[-1]

    yield open_page
    assert [fault for page in pages for fault in page.faults] == []
