"""The Tab key, by the script that bash is given."""

import os
import shutil
import subprocess
import sysconfig

import pytest

from tests.workspace import llm

pytestmark = pytest.mark.skipif(os.name != "posix" or not shutil.which("bash"), reason="needs bash")

TAB = """
eval "$(orchestrator completion bash)"
COMP_WORDS=(orchestrator "$@") COMP_CWORD=$#
_orchestrator_completion orchestrator
printf '%s\\n' "${COMPREPLY[@]}"
"""


def offered(folder, *words):
    environment = {**os.environ, "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])}
    done = subprocess.run(
        ["bash", "-c", TAB, "bash", *words], cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def test_commands_options_and_workflows_are_offered_and_nothing_is_written(ws):
    ws.workflow(llm("draft", "Hello"), name="weekly")
    ws.write("workflows/周报.yaml", "not: [valid")
    assert offered(ws.root, "rer") == ["rerun"]
    assert offered(ws.root, "rerun", "--fr") == ["--from"]
    assert offered(ws.root.parent, "-C", ws.root.name, "run", "") == ["weekly", "周报"]
    assert not (ws.root / ".orchestrator").exists()


def test_runs_are_offered_newest_first_and_then_the_nodes_of_the_run_that_was_named(ws):
    ws.workflow(llm("draft", "Hello"), name="weekly")
    ws.workflow(llm("judge", "Hello"), name="review")
    first, second = ws.run("weekly").run_id, ws.run("review").run_id
    assert offered(ws.root, "show", "") == [second, first, "review", "weekly", "latest"]
    assert offered(ws.root, "show", first, "") == ["draft"]
    assert offered(ws.root, "rerun", "--from", "") == ["judge"]


def test_a_damaged_journal_offers_nothing_and_prints_nothing(ws):
    ws.write(".orchestrator/journal.db", "not a database" * 100)
    assert offered(ws.root, "show", "") == []
