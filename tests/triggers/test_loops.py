import sys

import pytest

from tests.triggers.test_watch import watching
from tests.workspace import node, python

STEPS = """
import pathlib
ROOT = pathlib.Path(__file__).parent

def write(path):
    with open(ROOT / path, "a") as file:
        file.write("x")

def meanwhile(path):
    "Stands for a person, whose next file happens to come during this run."
    for file in sorted(ROOT.glob("desk/*"))[:1]:
        file.rename(ROOT / "inbox" / file.name)
"""
COPY = "import shutil, sys; shutil.copy(sys.argv[1], sys.argv[1] + '.md')"
NEW_FILE = python("it", "write", {"path": "${input.file}.md"})


@pytest.fixture(autouse=True)
def steps(ws):
    ws.write("steps.py", STEPS)


def runs_until_quiet(serving, *, after=0):
    serving.now += after
    count = 0
    while ran := serving.once():
        count += len(ran)
        assert {run.status for run in ran} == {"succeeded"} and count < 20
    return count


def copier(name, source, target):
    write = node("it", "write_file", {"path": target + "/${run.id}.md", "content": "text"})
    return write, {"name": name, "triggers": [{"watch": f"{source}/*.md", "settle": "1ms"}]}


@pytest.mark.parametrize(
    "writer",
    [
        NEW_FILE,
        python("it", "write", {"path": "inbox/a.md"}),
        python("it", "write", {"path": "inbox/${run.id}.md"}, timeout=60),
        node("it", "shell", {"command": [sys.executable, "-c", COPY, "${input.file}"]}, repeatable=True),
    ],
    ids=["new file", "same file", "child process", "command"],
)
def test_code_that_feeds_its_own_watch_is_put_off_for_ever_longer(ws, serving, writer):
    watching(serving, writer)
    ws.write("inbox/a.md", "x")
    assert [runs_until_quiet(serving, after=seconds) for seconds in (0, 50, 20, 500, 200)] == [3, 0, 1, 0, 1]
    assert "put off" in serving.schedule()[0].recent[0].reason and len(serving.said("waits until")) == 3


def test_an_old_loop_holds_up_no_new_file_is_not_stirred_by_it_and_ends_with_its_file(ws, serving):
    watching(serving, NEW_FILE)
    ws.write("inbox/a.md", "x")
    assert sum(runs_until_quiet(serving, after=seconds) for seconds in (0, 70, 700, 7000)) == 6
    ws.write("inbox/b.md", "x")
    assert runs_until_quiet(serving) == 3
    for file in ws.root.glob("inbox/*"):
        file.unlink()
    assert runs_until_quiet(serving) == runs_until_quiet(serving, after=1e6) == 0


def test_two_workflows_that_feed_each_other_are_put_off(ws, serving):
    for write, keys in (copier("ping", "a", "b"), copier("pong", "b", "a")):
        ws.workflow(write, **keys)
    serving.once()
    ws.write("a/first.md", "x")
    assert runs_until_quiet(serving) == 6


def test_a_long_chain_of_workflows_is_not_put_off(ws, serving):
    for stage in range(6):
        write, keys = copier(f"stage{stage}", f"in{stage}", f"in{stage + 1}")
        ws.workflow(write, **keys)
    serving.once()
    ws.write("in0/first.md", "x")
    assert runs_until_quiet(serving) == 6


@pytest.mark.parametrize("then", ["a minute passes", "another file comes"])
def test_a_persons_files_that_each_come_during_a_run_all_get_theirs(ws, serving, then):
    watching(serving, python("it", "meanwhile", {"path": "${input.file}"}))
    for name in ("inbox/1.md", "desk/2.md", "desk/3.md", "desk/4.md"):
        ws.write(name, name)
    assert runs_until_quiet(serving) == 3
    if then == "another file comes":
        ws.write("inbox/5.md", "late")
    runs_until_quiet(serving, after=70 * (then == "a minute passes"))
    fired = sorted(slot.about for slot in serving.schedule()[0].recent if slot.status == "succeeded")
    assert fired == sorted(f"inbox/{file.name}" for file in ws.root.glob("inbox/*")) and "inbox/4.md" in fired
