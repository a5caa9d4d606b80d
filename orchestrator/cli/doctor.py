"""`doctor`."""

from collections import Counter

import click

from ..figures import counted
from .app import FAILED, App, command
from .output import Styled, indented


@command
@click.option("--offline", is_flag=True, help="Call no model.")
def doctor(app: App, offline: bool) -> int:
    """Check the settings, workflows, models, plugins, skills, secrets, folders and store, and say how to mend each.

    Each model gets two short calls. The embedded model is never downloaded.
    """
    from ..doctor import examine

    findings = []
    for finding in examine(app.project.root, offline=offline):
        findings.append(finding)
        if not app.out.as_json:
            first, *rest = finding.message.split("\n")
            app.out.say([Styled(f"{finding.status:<9}{finding.part:<14} {first}"), *(indented(r, 24) for r in rest)])
    counts = Counter(finding.status for finding in findings)
    summary = f"{counted(counts['failed'], 'check')} failed, with {counted(counts['warning'], 'warning')}."
    app.out.result({"ok": not counts["failed"], "checks": list(map(vars, findings))}, lambda: [summary])
    return FAILED if counts["failed"] else 0
