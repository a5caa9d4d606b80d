import re

from tests.workspace import llm, node


def test_init_makes_a_valid_project_and_a_second_changes_nothing(ws):
    made = ws.cli("init", "新 project")
    assert (made.code, "cd '新 project'" in made.out.replace('"', "'")) == (0, True)
    assert "valid  workflows/weekly_kb.yaml" in ws.cli("-C", "新 project", "validate").out
    assert not list((ws.root / "新 project").rglob("__*"))
    ws.write("新 project/orchestrator.yaml", "workers: 3")
    assert ws.cli("init", "新 project", "--json").json["written"] == []
    assert ws.read("新 project/orchestrator.yaml") == "workers: 3"


def test_each_block_in_the_starter_settings_is_valid_once_uncommented(ws):
    ws.cli("init", "new")
    ws.workflow(node("notes", "files"))
    blocks = re.findall(r"^# \w+:\n(?:#  .*\n)+", ws.read("new/orchestrator.yaml"), re.MULTILINE)
    assert len(blocks) == 4
    for block in blocks:
        ws.write("orchestrator.yaml", re.sub("(?m)^# ", "", block))
        assert ws.project.validate() == {"workflows/flow.yaml": []}


def test_init_into_a_file_is_refused(ws):
    done = ws.cli("init", "orchestrator.yaml")
    assert (done.code, "cannot be written" in done.err) == (2, True)


def test_validate_reports_the_mistakes_of_all_workflows_as_json(ws):
    ws.workflow(llm("a", "${gone}"), name="one")
    ws.workflow(node("a", "lmm"), name="two")
    done = ws.cli("validate", "--json")
    found = [(problem["file"], problem["line"]) for problem in done.json["problems"]]
    assert (done.code, found) == (2, [("workflows/one.yaml", 7), ("workflows/two.yaml", 5)])


def test_validate_says_what_this_machine_lacks_and_checks_given_inputs(ws):
    ws.workflow(llm("a", "${secret.NOT_SET_ANYWHERE} ${input.n}"), inputs={"n": {"type": "integer"}})
    done = ws.cli("validate", "workflows/flow.yaml")
    assert (done.code, '"NOT_SET_ANYWHERE" is not set' in done.out) == (0, True)
    assert "must be a whole number" in ws.cli("validate", "flow", "-i", "n=x").err


def test_graph_draws_for_a_terminal_and_for_mermaid(ws):
    ws.workflow(
        llm("end", "${left} ${右.text}"),
        llm("start", "x"),
        llm("left", "${item}", foreach="${[start.text]}"),
        llm("右", "x"),
        edges=[{"from": "start", "to": "右"}],
    )
    assert [line.split() for line in ws.cli("graph", "flow").out.splitlines()] == [
        ["flow"],
        ["●", "start", "llm"],
        ["├─●", "left", "llm,", "foreach", "after", "start"],
        ["●", "│", "右", "llm", "after", "start"],
        ["●─┘", "end", "llm", "after", "left,", "右"],
    ]
    lines = [line.strip() for line in ws.cli("graph", "flow", "--mermaid").out.splitlines()]
    assert lines[0] == "flowchart TD"
    assert {'n3["右<br/>llm"]', "n_start -.-> n3", "n_left --> n_end"} <= set(lines)
