import os

import pytest

from orchestrator.triggers.watch import Watch
from tests.triggers.serving import ended
from tests.workspace import eventually, llm, node

READ = node("note", "read_file", {"path": "${input.file}"}), llm("it", "${input.file}: ${note.text}")


def watching(serving, *nodes, watch="inbox/*.md", **options):
    serving.ws.workflow(*nodes or READ, triggers=[{"watch": watch, "settle": "1ms", **options}])
    return serving.once()


@pytest.fixture
def looks(monkeypatch):
    """The times at which a watch has looked."""
    times, look = [], Watch.queue_due
    monkeypatch.setattr(Watch, "queue_due", lambda *given: (look(*given), times.append(given[-1]))[0])
    return times


def test_a_file_that_is_written_slowly_makes_one_run_with_all_of_it(ws, serving, looks):
    watching(serving, settle=3)
    with serving.service(), ws.write("inbox/a.md", "").open("a") as file:
        for number in range(3):
            print(number, end="", file=file, flush=True)
            for seconds in (0.5, 2):
                serving.now += seconds
                eventually(lambda: serving.now in looks)
        assert serving.slots() == []
        serving.now += 3
        eventually(lambda: ended(ws))
    assert (ws.server.prompts, serving.slots()) == (["inbox/a.md: 012"], ["fired"])


def test_files_that_came_or_changed_while_no_server_ran_fire_once_each(ws, serving):
    ws.write("inbox/old.md", "old")
    ws.write("inbox/edited.md", "before")
    assert watching(serving) == []
    ws.write("inbox/edited.md", "after")
    ws.write("inbox/周报 1.MD", "new")
    os.utime(ws.write("inbox/copied.md", "dated"), (1e9, 1e9))
    os.utime(ws.root / "inbox/old.md", (2e9, 2e9))
    serving.once()
    assert ws.server.prompts == ["inbox/copied.md: dated", "inbox/edited.md: after", "inbox/周报 1.MD: new"]
    assert serving.once() == []


def test_existing_files_fire_only_if_asked(ws, serving):
    ws.write("inbox/old.md", "old")
    assert len(watching(serving, existing=True)) == 1


def test_a_file_that_is_taken_away_and_dropped_again_fires_again(ws, serving):
    file = ws.write("inbox/a.md", "same")
    watching(serving)
    file.unlink()
    assert serving.once() == []
    ws.write("inbox/a.md", "same")
    assert len(serving.once()) == 1


def test_a_folder_that_was_away_does_not_come_back_as_new(ws, serving):
    folder = ws.write("inbox/a.md", "old").parent
    watching(serving)
    away = folder.rename(ws.root / "away")
    assert serving.once() == [] and "does not exist" in serving.schedule()[0].warning
    assert "不存在" in serving.schedule()[0].why("zh")
    away.rename(folder)
    assert serving.once() == []


def test_without_an_input_for_the_path_files_that_come_together_make_one_run(ws, serving):
    watching(serving, llm("it", "all"), watch="inbox/")
    for name in "abc":
        ws.write(f"inbox/{name}.txt", name)
    assert len(serving.once()) == 1


def test_hidden_empty_and_half_downloaded_files_fire_nothing(ws, serving):
    watching(serving, watch="inbox/*")
    for name in (".a.md.swp", "~$a.docx", "a.pdf.crdownload", "a.md~"):
        ws.write(f"inbox/{name}", "x")
    ws.write("inbox/empty.md", "")
    assert serving.once() == []


@pytest.mark.parametrize("path", ["${input.file}", "${input.file}.out.md"])
def test_the_workflows_own_writes_fire_nothing_but_a_persons_edit_of_them_does(ws, serving, path):
    watching(serving, *READ, node("save", "write_file", {"path": path, "content": "${it.text * 500}"}))
    ws.write("inbox/a.md", "mine")
    (run,) = serving.once()
    assert serving.once() == []
    ws.write(run.nodes["save"]["wrote"][0], "edited")
    assert len(serving.once()) == 1


def test_a_rollback_fires_nothing_but_an_edit_after_it_does(ws, serving):
    ws.workflow(*READ, name="reader", triggers=[{"watch": "inbox/*.md", "settle": "1ms"}])
    watching(serving, node("save", "write_file", {"path": "${input.file}", "content": "tidy"}))
    ws.write("inbox/a.md", "mine")
    serving.once()
    serving.once()
    assert ws.project.rollback("flow")["applied"] and ws.read("inbox/a.md") == "mine"
    assert serving.once() == []
    ws.write("inbox/a.md", "edited")
    assert len(serving.once()) == 2


def test_a_file_that_is_gone_for_a_moment_as_it_is_saved_unchanged_fires_nothing(ws, serving, looks):
    file = ws.write("inbox/a.md", "same")
    watching(serving, settle=3)
    with serving.service():
        for step in (file.unlink, lambda: file.write_text("same"), lambda: None, lambda: None):
            step()
            for seconds in (0.5, 1):
                serving.now += seconds
                eventually(lambda: serving.now in looks)
    assert serving.slots() == []


def test_a_new_pattern_does_not_fire_the_existing_files_again(ws, serving):
    ws.write("inbox/a.md", "done")
    ws.write("inbox/b.txt", "left")
    watching(serving, existing=True)
    watching(serving, watch="inbox/*", existing=True)
    assert ws.server.prompts == ["inbox/a.md: done", "inbox/b.txt: left"]


def test_a_watch_sees_only_what_the_project_may_read(ws, serving):
    watching(serving, watch="../outside/*.md")
    assert serving.said("fs.read") and "fs.read" in serving.schedule()[0].warning
    ws.configure(permissions={"fs.read": ["../outside"]})
    serving.once()
    ws.write("../outside/a.md", "granted")
    (ws.root / "../outside/link.md").symlink_to(ws.write("../private.md", "closed"))
    serving.once()
    assert [prompt.split(": ")[1] for prompt in ws.server.prompts] == ["granted"]
