import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from orchestrator.starter import create
from tests.audit.replaying import digest, export, reports
from tests.test_starters import review
from tests.workspace import Workspace, llm, node

FILE = "tests/recordings/flow.yaml"
REPOSITORY = Path(__file__).parents[2]


def clone(ws):
    """The project somewhere else, with no state, inputs or secrets."""
    root = ws.root.with_name("clone")
    shutil.copytree(ws.root, root, ignore=shutil.ignore_patterns(".*", "samples", "out", "*.txt"))
    return Workspace(root, ws.server)


def test_a_recording_passes_in_a_clone_and_an_edit_fails_it_in_junit(ws):
    digest(ws)
    assert ws.cli("export").code == 0
    assert "Summarize it briefly." in map(str.strip, ws.read(FILE).splitlines())
    other = clone(ws)
    assert other.cli("test").code == 0
    other.edit("prompt_templates/sum.md", "briefly", "<fully>")
    assert other.cli("test", "--junit", "report.xml").code == 1
    assert "prompt_templates/sum.md:7" in ElementTree.parse(other.root / "report.xml").find(".//failure").text
    assert not (other.root / ".orchestrator").exists()


@pytest.mark.parametrize(
    "text", ["  a \n\n\tb\n\n", "007", "中文\u2028x\x85y\n\x1b[0m\ufeff", "${x}: {{ y }}\n---\n# z"]
)
def test_any_text_survives_the_file(ws, text):
    ws.server.respond = lambda request: text + "\r\n."
    digest(ws, text)
    export(ws)
    ws.write(FILE, b"\xef\xbb\xbf" + ws.read(FILE).replace("\n", "\r\n").encode())
    assert reports(ws) == [""]


def test_it_holds_no_secret_home_path_or_replaced_file(ws, tmp_path, monkeypatch):
    home = tmp_path / "home"
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    (home / "notes").mkdir(parents=True)
    (home / "notes/a.md").write_text(f"See {ws.root}/x, with sesame-open-1234.")
    ws.write(".env", "TOKEN=sesame-open-1234")
    ws.write("out.md", "an older diary")
    ws.server.routes["/x"] = lambda request: f"You sent {request.query}"
    ws.workflow(
        node("notes", "files", {"folder": "${input.folder}"}),
        node("get", "http", {"url": ws.server.url + "/x?k=${secret.TOKEN}"}),
        llm("ask", "${notes} ${get.text}"),
        node("save", "write_file", {"path": "out.md", "content": "${ask.text}"}),
        inputs={"folder": {"type": "path"}},
    )
    assert ws.run(inputs={"folder": str(home / "notes")}).status == "succeeded"
    text = export(ws).read_text("utf-8")
    assert [word for word in ("sesame", str(tmp_path), "diary") if word in text] == []
    monkeypatch.undo()
    assert reports(clone(ws)) == [""]


@pytest.mark.parametrize(
    ("assertion", "said"),
    [
        ("${'two' in outputs.text and save.path == 'out.md'}", ""),
        ("outputs.text | length < 3", "does not hold"),
        ("${outputs.txt}", "cannot be worked out"),
        ("${outputs.text ==}", "cannot be worked out"),
        ("${outputs.text}", "true or false"),
    ],
)
def test_assertions_are_checked(ws, assertion, said):
    digest(ws)
    export(ws)
    ws.edit(FILE, "assert: []", f'assert:\n- "{assertion}"')
    [report] = reports(ws)
    assert said in report
    assert bool(report) == bool(said)


def test_recording_again_shows_the_diff_first_and_keeps_the_assertions(ws):
    digest(ws)
    export(ws)
    ws.edit(FILE, "assert: []", "assert:\n- ${'two' in outputs.text}")
    before = ws.read(FILE)
    digest(ws, "four")
    done = ws.cli("export")
    assert (done.code, ws.read(FILE)) == (1, before)
    assert any(line.startswith("+") and "four" in line for line in done.out.splitlines())
    assert ws.cli("export", "latest", FILE, "--yes").code == 0
    assert reports(ws) == ["the assertion does not hold: ${'two' in outputs.text}"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [("format: 1", "format: 2", "Upgrade orchestrator"), ("assert:", "asert:", "asert"), ("[]", "[", "not valid YAML")],
)
def test_a_newer_or_damaged_recording_is_refused(ws, old, new, said):
    digest(ws)
    export(ws)
    ws.edit(FILE, old, new)
    assert said in reports(ws)[0]


def test_another_file_is_never_replaced_and_no_tests_is_no_pass(ws):
    digest(ws)
    done = ws.cli("export", "latest", "workflows/flow.yaml", "--yes")
    assert (done.code, "is not a recording" in done.err) == (2, True)
    assert ws.cli("test").code == 2


def test_the_starters_pass_in_a_clone(ws):
    create(ws.root)
    assert ws.run("weekly_kb").status == "succeeded"
    export(ws)
    review(ws, False, True)
    export(ws)
    assert reports(clone(ws)) == ["", ""]


def test_an_edit_of_a_skill_is_named_at_the_node_that_it_reaches(ws):
    create(ws.root)
    assert ws.run("write_review_short", {"topic": "checkout outage"}).status == "succeeded"
    export(ws)
    other = clone(ws)
    assert reports(other) == [""]
    other.edit("skills/write-review/tasks/draft.md", "Write", "Compose")
    [report] = reports(other)
    assert report.startswith("draft, step 1")
    assert report.endswith("skills/write-review/tasks/draft.md:1")


def test_a_long_text_that_passes_many_nodes_is_written_once_beside_its_prompt(ws):
    ws.write("note.txt", "A line of the note.\n" * 100 + "The last line.\n")
    ws.server.respond = lambda request: "Fine."
    reading = [node(name, "read_file", {"path": "note.txt"}) for name in ("one", "two", "three")]
    ws.workflow(*reading, llm("sum", "Sum up: ${one.text}"))
    ws.run()
    assert ws.cli("export").code == 0
    assert ws.read(FILE).count("The last line.") == 2
    assert clone(ws).cli("test").code == 0


def test_every_starter_has_a_recording_of_a_real_model_that_passes_and_fails_on_a_one_word_edit(ws):
    create(ws.root)
    (ws.root / "orchestrator.yaml").unlink()
    recordings = shutil.copytree(REPOSITORY / "tests/recordings", ws.root / "tests/recordings")
    assert {file.name for file in recordings.iterdir()} == {file.name for file in ws.root.glob("workflows/*.yaml")}
    done = ws.cli("test")
    assert done.code == 0, done.text
    ws.edit("prompt_templates/weekly_digest.md", "one short bullet", "one long bullet")
    done = ws.cli("test")
    assert (done.code, "prompt_templates/weekly_digest.md:13" in done.text) == (1, True)
