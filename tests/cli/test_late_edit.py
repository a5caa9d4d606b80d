"""`approve --edit` while someone else answers."""

import os
import shlex
import sys

from tests.workspace import python

STEPS = """
    def twice(ctx):
        return [ctx.ask("First?", "one")["content"], ctx.ask("Second?", "two")["content"]]
"""


def test_an_edit_does_not_answer_a_question_that_came_meanwhile(ws):
    ws.write("steps.py", STEPS)
    ws.workflow(python("both", "twice"))
    ws.run()
    editor = ws.write("editor.py", "import orchestrator; orchestrator.Project().approve()")
    done = ws.cli("approve", "latest", "--edit", env=os.environ | {"VISUAL": shlex.join([sys.executable, str(editor)])})
    assert done.code == 2
    assert [question.message for question in ws.project.approvals()] == ["Second?"]
