import pytest

from orchestrator import UsageError
from tests.workspace import llm, node


def test_a_broken_workflow_keeps_its_description_and_last_run_and_hides_no_other(ws):
    ws.workflow(llm("a", "a"), llm("b", "${a.text}"), description="Two steps.")
    run = ws.run()
    ws.edit("workflows/flow.yaml", "a.text", "aa.text")
    ws.write("workflows/garbled.yaml", "workflow: [")
    ws.workflow(llm("a", "${secret.ABSENT}"), name="sound")
    flow, garbled, sound = ws.project.overviews()
    assert (flow.description, flow.last_run.run_id, flow.workflow) == ("Two steps.", run.run_id, None)
    assert "aa.text" in flow.problems[0].place.text
    assert garbled.problems[0].place.file == "workflows/garbled.yaml"
    assert (sound.problems, sound.last_run) == ([], None)
    assert "ABSENT" in sound.lacks[0].message


def test_templates_include_those_of_includes_and_sub_workflows_but_not_of_others(ws):
    ws.write("prompt_templates/outer.md", '---\ndescription: The frame.\n---\n{% include "parts/tone.md" %}')
    ws.write("prompt_templates/parts/tone.md", "Be brief.")
    ws.workflow(node("a", "llm", {"template": "outer.md"}), name="inner")
    ws.workflow(node("a", "workflow", {"name": "inner"}))
    ws.workflow(llm("a", "a"), name="plain")
    templates = {one.name: one.templates for one in ws.project.overviews()}
    assert templates["flow"] == templates["inner"] == {"outer.md": "The frame.", "parts/tone.md": ""}
    assert templates["plain"] == {}


def test_a_workflow_is_found_by_its_name_or_id_but_not_by_a_path(ws):
    ws.workflow(llm("a", "a"), id="周报")
    assert ws.project.overview("周报").name == ws.project.overview("flow").name == "flow"
    ws.write("out/made.yaml", ws.read("workflows/flow.yaml"))
    for name in ("out/made.yaml", "../out/made", ""):
        with pytest.raises(UsageError, match="there is no workflow"):
            ws.project.overview(name)


def test_a_given_path_must_be_open_already(ws, tmp_path):
    inputs = {"one": {"type": "path", "default": "."}, "many": {"type": "array", "items": {"type": "path"}}}
    ws.workflow(llm("a", "a"), inputs=inputs)
    outside = str(tmp_path / "outside")
    for path in (outside, "../outside", ".env", ".orchestrator/journal.db"):
        mistakes = ws.project.input_mistakes("flow", {"one": path, "many": ["notes", path]})
        assert ["is not permitted" in mistakes[name] for name in inputs] == [True, True]
    ws.configure(permissions={"fs.read": [outside]})
    assert ws.project.input_mistakes("flow", {"many": ["notes", outside]}) == {}
