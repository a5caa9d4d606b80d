"""Why a node was executed or reused, in a page's words: the kernel's are English, and name the command's options."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .visit import Visit


def reason(visit: "Visit", text: str | None) -> str:
    return "; ".join(_reworded(visit, one) for one in (text or "").split("; "))


def _reworded(visit: "Visit", text: str) -> str:
    """One that is not known here is shown as it is."""
    for pattern, wording in (
        ("unchanged", lambda: visit.t("unchanged")),
        ("not part of this rerun", lambda: visit.t("not part of this rerun")),
        ("named in --(?:from|only)", lambda: visit.t("chosen for this rerun")),
        ("it has no snapshot", lambda: visit.t("it has no earlier result")),
        ("it failed last time", lambda: visit.t("it failed last time")),
        ("a part of it failed last time", lambda: visit.t("a part of it failed last time")),
        ("a part of it is rerun", lambda: visit.t("a part of it is rerun")),
        ("its inputs changed", lambda: visit.t("its inputs changed")),
        (r"--set (\S+)", lambda name: visit.t("%(name)s was changed for this rerun", name=name)),
        (r"--unset (\S+)", lambda name: visit.t("the change to %(name)s was dropped", name=name)),
        (r"follows (\S+)", lambda name: visit.t("follows %(name)s", name=name)),
        (r"follows (\S+), but --only .*", lambda name: visit.t("follows %(name)s, but is left out", name=name)),
        (r"if its inputs from (\S+) turn .*", lambda name: visit.t("if %(name)s gives another result", name=name)),
        (r"same as in run (\S+)", lambda name: visit.t("same as in run %(name)s", name=name)),
        (r"(\S+) failed", lambda name: visit.t("%(name)s failed", name=name)),
        (r"(\S+) was skipped", lambda name: visit.t("%(name)s was skipped", name=name)),
        (r"Still set: (.+)\. To drop it: .*", lambda name: visit.t("An earlier change holds: %(name)s", name=name)),
        (r"parameters? (.+?) changed(?: \(.* in --set\))?", lambda name: visit.t("%(name)s changed", name=name)),
        (
            r"parameters? (.+?) changed \(the runs differ in input ([^ ]+)\)",
            lambda name, cause: visit.t("%(name)s changed, and so did the input %(cause)s", name=name, cause=cause),
        ),
        ("the files that it reads changed .*", lambda: visit.t("the files that it reads changed")),
        (r"it is only in run (\S+)", lambda name: visit.t("it is only in run %(name)s", name=name)),
        (
            r"nothing .* the model gave another answer",
            lambda: visit.t("the model answered the same prompt differently"),
        ),
        (r"template (\S+) changed(?: at line .*)?", lambda name: visit.t("template %(name)s changed", name=name)),
        (r"input (\S+) changed", lambda name: visit.t("input %(name)s changed", name=name)),
        (r"(\S+(?:, \S+)*) changed", lambda name: visit.t("%(name)s changed", name=name)),
    ):
        if found := re.fullmatch(pattern, text):
            return str(wording(*found.groups()))
    return text
