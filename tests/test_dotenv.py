"""A secret that someone meant to put in `.env`."""

import pytest

from orchestrator import InvalidProject
from tests.workspace import llm


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("MY_KEY：hunter2-hunter2", "Line 3 of .env cannot be read"),
        ("set MY_KEY=hunter2-hunter2", "Line 3 of .env cannot be read"),
        ('OTHER="open\nMY_KEY=hunter2-hunter2\nLAST="x"', "Line 3 of .env cannot be read"),
        ("my_key=hunter2-hunter2", "Line 3 of .env spells it my_key"),
        ("MY_KEY=", "Line 3 of .env has no value"),
        ("# MY_KEY=hunter2-hunter2", "add MY_KEY=... to .env"),
    ],
)
def test_the_line_that_keeps_it_from_being_set_is_named_and_not_quoted(ws, caplog, typed, cause):
    ws.write(".env", f"FIRST=1\n\n{typed}\n")
    ws.workflow(llm("ask", "${secret.MY_KEY}"))
    with pytest.raises(InvalidProject) as caught:
        ws.run()
    assert cause in str(caught.value)
    assert ("hunter2" in str(caught.value), caplog.text) == (False, "")
