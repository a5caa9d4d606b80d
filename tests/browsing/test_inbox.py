import pytest

from orchestrator import UsageError
from tests.browsing.history import orphan
from tests.workspace import node


def ask_three(ws):
    ws.workflow(node("ok", "approval", {"message": "Fine?", "content": "${item}"}, foreach=["a", "b", "c"]))
    return ws.run()


def test_pages_cover_every_question_once_also_those_of_a_killed_run(ws):
    runs = [ask_three(ws).run_id for _ in range(4)]
    ws.project.approve(runs[0], "ok[1]")
    orphan(ws, runs[1])
    ws.project.cancel(runs[2])
    for size in (1, 2, 3, 20):
        pages = [ws.project.inbox(offset=offset, limit=size) for offset in range(0, 9, size)]
        assert [question for page in pages for question in page.questions] == ws.project.approvals()
        assert {page.total for page in pages} == {8}
    assert ws.project.inbox(runs[0]).total == 2


def test_a_key_holds_only_for_its_own_question_while_that_is_open(ws):
    first, second, third = ask_three(ws).questions
    with pytest.raises(UsageError, match="no longer asks this question"):
        ws.project.approve(first.run_id, first.node, key=second.key)
    ws.project.reject(first.run_id, first.node, key=first.key, by="ann")
    with pytest.raises(UsageError, match="ann has already rejected"):
        ws.project.approve(first.run_id, first.node, key=first.key)
    assert ws.project.approvals() == [second, third]
    assert (ws.project.answer_to(first)["approved"], ws.project.answer_to(second)) == (False, None)
