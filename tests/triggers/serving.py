"""A service under a clock that the test sets."""

import subprocess
import sys
from datetime import datetime

from tests.workspace import llm, node

DAILY = {"cron": "0 8 * * *", "timezone": "UTC"}
URL = "http://127.0.0.1:8765"
_ONCE = """
import os, sys
from orchestrator import Project
{patch}
Project(".").service(clock=lambda: float(sys.argv[1])).once()
"""


def instant(text):
    time = datetime.fromisoformat(text)
    return (time if time.tzinfo else datetime.fromisoformat(f"{text}+00:00")).timestamp()


class Serving:
    """Each `once` is a new service, as after a restart."""

    def __init__(self, ws):
        self.ws, self.reports, self.now = ws, [], instant("2027-03-01 07:00")

    def at(self, text):
        self.now = instant(text)
        return self

    def service(self, **how):
        return self.ws.project.service(URL, self.reports.append, clock=lambda: self.now, **how)

    def once(self):
        return self.service().once()

    def statuses(self):
        return [run.status for run in self.once()]

    def process(self, patch=""):
        """`once` in a process of its own, after the code `patch`."""
        command = [sys.executable, "-P", "-c", _ONCE.format(patch=patch), str(self.now)]
        return subprocess.Popen(command, cwd=self.ws.root, stderr=subprocess.DEVNULL)

    def schedule(self):
        return self.ws.project.schedule(clock=lambda: self.now)

    def slots(self):
        """Of the first trigger, oldest first."""
        return [slot.reason if slot.state == "skipped" else slot.state for slot in self.schedule()[0].recent][::-1]

    def said(self, text):
        return [line for line in self.reports if text in line]


def daily(serving, *nodes, **options):
    """A workflow for 08:00 that a server has seen at 07:00. By default it tells the model its time."""
    serving.ws.workflow(*nodes or [llm("it", "${run.now}")], triggers=[DAILY | options])
    assert serving.once() == []


def approval(**keys):
    return node("ask", "approval", {"message": "Publish?", "content": "draft"}, **keys)


def ended(ws, count=1):
    """The statuses of the runs, oldest first, once so many have ended."""
    statuses = [run.status for run in ws.project.runs(limit=None)][::-1]
    return len(statuses) >= count and "running" not in statuses and statuses
