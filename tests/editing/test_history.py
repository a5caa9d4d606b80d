import pytest

from orchestrator.editing.shapes import BrokenTemplate, EditConflict
from orchestrator.errors import NotFound
from tests.editing.drafts import FILE, NAME, TEXT, letters, save
from tests.workspace import python

ONE = {"people": [{"name": "Bo"}]}


def test_the_history_has_who_changed_what_and_which_runs_used_it(ws):
    project = letters(ws)
    first = ws.run(inputs=ONE).run_id
    save(project, "Greet {{ person }}.\n" + "At length. " * 40, user="mei", comment="更简短")
    later = [ws.run(inputs=ONE).run_id for _ in range(2)]
    new, old = project.template_history(NAME)
    assert (new["user"], new["comment"], new["runs"], new["is_current"]) == ("mei", "更简短", later[::-1], True)
    assert {"-Write to {{ person.name }} in a {{ tone }} tone.", "+Greet {{ person }}."} < {*new["changes"]}
    assert (old["user"], old["runs"], old["is_current"]) == (None, [first], False)


def test_a_version_that_only_a_run_has_seen_is_listed_and_can_be_restored(ws):
    project = letters(ws)
    run = ws.run(inputs=ONE).run_id
    ws.write(FILE, "Other")
    now, lost = project.template_history(NAME)
    assert lost["runs"] == [run]
    project.restore_template(NAME, lost["version"], now["version"], user="mei")
    assert ws.read(FILE) == TEXT
    again = ws.run(inputs=ONE).run_id
    history = project.template_history(NAME)
    assert [(one["user"], one["runs"]) for one in history] == [("mei", [again]), (None, []), (None, [run])]


def test_a_run_whose_code_reads_the_template_on_its_way_counts_too(ws):
    ws.write(FILE, "Hello")
    ws.write("steps.py", "def page(ctx):\n    return ctx.render('letter.md', {})")
    ws.workflow(python("layout", "page"))
    run = ws.run().run_id
    assert ws.project.template_history(NAME)[0]["runs"] == [run]


def test_saved_versions_outlive_the_pruning_of_runs(ws):
    project = letters(ws)
    ws.run(inputs=ONE)
    save(project, "New")
    project.prune(keep=0)
    assert [one["run_count"] for one in project.template_history(NAME)] == [0, 0]


def test_a_restore_is_refused_like_any_save(ws):
    project = letters(ws)
    old, new = project.template(NAME)["version"], save(project, "{{ person }}")
    with pytest.raises(EditConflict):
        project.restore_template(NAME, old, old)
    with pytest.raises(NotFound):
        project.restore_template(NAME, "0" * 40, new)
    ws.edit("workflows/flow.yaml", "tone: warm", "mood: warm")
    with pytest.raises(BrokenTemplate, match="tone"):
        project.restore_template(NAME, old, new)
    assert project.template(NAME)["version"] == new
