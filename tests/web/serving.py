"""A project's server on loopback, for HTTP clients and for the browser."""

from contextlib import ExitStack
from functools import cache

import httpx

from orchestrator.web.server import serving
from orchestrator.web.tokens import Tokens


class Web(ExitStack):
    """The token of each role is named after it."""

    def __init__(self, project):
        super().__init__()
        self.reports = []
        self.url = self.enter_context(serving(project, "127.0.0.1", 0, self.reports.append, {})).url
        self.token = cache(lambda role: Tokens(project.root).add(role, role))

    def client(self, role="admin"):
        """With no role, it is not signed in."""
        headers = {"Authorization": f"Bearer {self.token(role)}"} if role else {}
        return self.enter_context(httpx.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False))

    def page(self, browser, path="/", role="admin", **options):
        """A signed-in tab. `page.faults` lists its scripts' errors, and all that it asked of another server."""
        context = browser.new_context(base_url=self.url, **{"viewport": {"width": 1360, "height": 860}, **options})
        self.callback(context.close)
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.faults = []
        page.on("pageerror", lambda error: page.faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and page.faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(self.url) or page.faults.append(request.url))
        if role:
            context.request.get(f"/sign-in?token={self.token(role)}", max_redirects=0)
        page.goto(path)
        return page


def chromium(playwright, program):
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    return playwright.chromium.launch(executable_path=program, args=flags)
