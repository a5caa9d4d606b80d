"""Reruns and replays after a workflow's file got another name."""

import pytest

from orchestrator import UsageError
from tests.workspace import llm, origins


@pytest.fixture(autouse=True)
def renamed(ws):
    ws.workflow(llm("outline", "Outline"), llm("draft", "Draft ${outline.text}"))
    ws.run()
    ws.project.rerun(set={"draft.prompt": "Other"})
    (ws.root / "workflows/flow.yaml").rename(ws.root / "workflows/周报.yml")


def test_a_rerun_follows_the_id_and_keeps_results_and_overrides(ws, server):
    assert origins(ws.project.rerun()) == {"outline": "reused", "draft": "reused"}
    assert origins(ws.project.rerun(from_="draft")) == {"outline": "reused", "draft": "executed"}
    assert server.prompts[-1] == "Other"


def test_a_replay_follows_the_id(ws):
    assert ws.project.replay().matches


def test_two_files_with_the_id_are_not_chosen_between(ws):
    ws.write("workflows/copy.yaml", ws.read("workflows/周报.yml"))
    with pytest.raises(UsageError, match=r"copy\.yaml and workflows/周报\.yml have its id"):
        ws.project.rerun()


def test_a_file_with_another_id_is_not_taken_for_it(ws):
    ws.edit("workflows/周报.yml", "id: flow", "id: other")
    with pytest.raises(UsageError, match=r"workflows/flow\.yaml does not exist"):
        ws.project.rerun()
