"""What an agent's commands change in its workspace, under rollbacks, forks and reruns."""

import os
import sys

import pytest

from tests.audit.replaying import export, reports
from tests.nodes.agent.scripting import call, error, prepare, run, script
from tests.scripted_server import Raw
from tests.workspace import node

MESS = """import os, shutil
os.remove('gone.bin'); shutil.rmtree('old'); os.makedirs('new/deep'); open('new/deep/c.bin', 'wb').write(b'\\xfe')
open('a.py', 'ab').write(b'!')"""
ORIGINAL = {"a.py": b"one\r\n", "gone.bin": b"\0\xff" * 300, "old": False, "old/empty": False, "old/x.txt": b"x"}
MESSED = {"a.py": b"one\r\n!", "new": False, "new/deep": False, "new/deep/c.bin": b"\xfe"}
STEP = "n = input(); open('log.txt', 'a').write(n); open(n + '.txt', 'w').write(n)"
STDIN = {"properties": {"stdin": {"type": "string"}}}
TOOLS = ["write_file", script("mess", MESS), script("step", STEP, parameters=STDIN, repeatable=True)]
DOWN = Raw(400, "down")


@pytest.fixture(autouse=True)
def repository(ws):
    for name, content in ORIGINAL.items():
        ws.write(f"repo/{name}", content) if content else (ws.root / "repo" / name).mkdir()


def contents(ws):
    top = ws.root / "repo"
    return {path.relative_to(top).as_posix(): path.is_file() and path.read_bytes() for path in top.rglob("*")}


def after(steps):
    return ORIGINAL | {"log.txt": steps.encode()} | {f"{one}.txt": one.encode() for one in steps}


def steps(names):
    return [call("step", stdin=name) for name in names]


def work(ws, *replies, tools=TOOLS, **params):
    return run(ws, *replies, tools=tools, workspace="repo", **params)


def undo(ws, run="latest", *arguments, **options):
    return {one["path"]: one["action"] for one in ws.project.rollback(run, *arguments, **options)["files"]}


def test_a_rollback_previews_and_restores_what_a_command_made_changed_and_deleted(ws):
    work(ws, call("mess"), "ok")
    preview = ws.cli("rollback", "flow", "--dry-run").out
    assert "would delete   repo/new/deep/c.bin" in preview and "would restore  repo/gone.bin" in preview
    assert contents(ws) == MESSED
    assert "Changed in the workspace: repo/a.py, repo/gone.bin" in ws.cli("show", "flow", "bot").out
    [command] = ws.project.rollback("flow")["cannot_undo"]
    assert (contents(ws), command["node"], undo(ws)) == (ORIGINAL, "bot/mess", {})
    assert ws.project.verify()["ok"]


def test_a_file_edited_since_is_refused_and_a_new_folder_keeps_what_a_person_put_there(ws):
    work(ws, call("mess"), "ok")
    mine = {"a.py": b"mine", "new/mine.txt": b"too"}
    for name, content in mine.items():
        ws.write(f"repo/{name}", content)
    assert (undo(ws)["repo/a.py"], contents(ws)) == ("refused", MESSED | mine)
    undo(ws, partial=True)
    assert contents(ws) == ORIGINAL | mine | {"new": False}


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_links_modes_and_a_file_that_became_a_folder_come_back(ws):
    top = ws.root / "repo"
    (top / "gone.bin").chmod(0o755)
    (top / "link").symlink_to("a.py")
    code = """import os, shutil
os.remove('gone.bin'); os.mkdir('gone.bin'); open('gone.bin/in', 'w'); shutil.rmtree('old'); open('old', 'w')
os.remove('link'); os.symlink('old', 'link'); os.chmod('a.py', 0o400)"""
    work(ws, call("turn"), "ok", tools=[script("turn", code)])
    assert set(undo(ws).values()) == {"restore", "delete"}
    assert contents(ws) == ORIGINAL | {"link": ORIGINAL["a.py"]}
    assert ((top / "gone.bin").stat().st_mode & 0o777, os.readlink(top / "link")) == (0o755, "a.py")
    assert (top / "a.py").stat().st_mode & 0o200


def test_a_rerun_after_a_rollback_brings_all_back_without_paying_or_acting(ws, server):
    work(ws, call("write_file", path="log.txt", content="0"), *steps("1"), call("mess"), "ok")
    final = contents(ws)
    undo(ws)
    assert contents(ws) == ORIGINAL
    assert (ws.project.rerun().status, len(server.chats), contents(ws)) == ("succeeded", 4, final)
    undo(ws)
    assert contents(ws) == ORIGINAL


def test_one_write_of_an_agent_can_be_rolled_back_by_itself(ws):
    work(ws, *steps("1"), call("write_file", path="log.txt", content="0"), "ok")
    assert (undo(ws, "latest", "bot~2/write_file"), contents(ws)) == ({"repo/log.txt": "restore"}, after("1"))
    undo(ws)
    assert contents(ws) == ORIGINAL


def test_a_failed_run_has_nothing_left_to_restore_and_its_resume_has(ws):
    work(ws, call("mess"), DOWN, "ok")
    assert set(undo(ws, dry_run=True).values()) == {"unchanged"}
    ws.project.resume()
    assert contents(ws) == MESSED
    undo(ws)
    assert contents(ws) == ORIGINAL


def test_what_a_command_changed_before_it_timed_out_is_restored(ws):
    slow = script("slow", f"{MESS}; import time; time.sleep(60)", timeout=3)
    assert work(ws, call("slow"), tools=[slow]).nodes["bot"]["status"] == "uncertain"
    undo(ws)
    assert contents(ws) == ORIGINAL


def test_a_plain_command_is_only_listed(ws):
    ws.workflow(node("sh", "shell", {"command": [sys.executable, "-c", MESS], "cwd": "repo"}))
    ws.run()
    result = ws.project.rollback("flow")
    assert (result["files"], [one["node"] for one in result["cannot_undo"]], contents(ws)) == ([], ["sh"], MESSED)


def test_an_export_holds_nothing_that_a_command_replaced(ws):
    work(ws, call("mess"), "ok")
    assert "one" not in export(ws).read_text("utf-8").split()
    assert (reports(ws), contents(ws)) == ([""], MESSED)


def test_each_fork_starts_from_the_files_of_its_step_and_can_be_rolled_back(ws):
    first = work(ws, *steps("123"), "ok").run_id
    ws.server.script(*steps("4"), "ok", *steps("5"), "ok", "ok")
    made = [(first, "123")]
    for parent, step, expected in ((first, 1, "14"), (first, 2, "125"), (None, 1, "1")):
        made.append((ws.project.rerun(parent, from_=f"bot@{step}").run_id, expected))
        assert contents(ws) == after(expected)
    for run_id, expected in reversed(made):
        assert contents(ws) == after(expected)
        undo(ws, run_id)
    assert contents(ws) == ORIGINAL


@pytest.mark.parametrize("end", ["failed", "rolled back"])
def test_a_fork_brings_back_the_kept_steps_of_a_run_that_was_undone(ws, end):
    work(ws, *steps("12"), DOWN if end == "failed" else "ok", "ok")
    if end == "rolled back":
        undo(ws)
    assert (ws.project.rerun(from_="bot@1").status, contents(ws)) == ("succeeded", after("1"))


def test_a_fork_never_loses_a_later_edit(ws, server):
    work(ws, *steps("12"), "ok", "ok")
    mine = {"1.txt": b"mine", "2.txt": b"mine", "a.py": b"mine"}
    for name, content in mine.items():
        ws.write(f"repo/{name}", content)
    assert error(ws.project.rerun(from_="bot@1")).startswith("repo/2.txt changed since")
    assert (contents(ws), len(server.chats)) == (after("12") | mine, 3)
    ws.write("repo/2.txt", "2")
    assert ws.project.resume().status == "succeeded"
    assert contents(ws) == after("1") | {"1.txt": b"mine", "a.py": b"mine"}


def test_a_kept_call_that_the_fork_alters_has_its_changes_recorded(ws):
    work(ws, *steps("12"), "ok", "ok")
    other = script("step", "open('other.txt', 'w')", parameters=STDIN, repeatable=True)
    ws.project.rerun(from_="bot@1", set={"bot.tools": [other]})
    assert (undo(ws)["repo/other.txt"], contents(ws)) == ("delete", after("12"))


def test_each_retry_goes_on_from_the_changes_of_the_try_before(ws):
    result = work(ws, *steps("1"), DOWN, *steps("2"), DOWN, "ok", keys={"retry": 2})
    assert (result.status, contents(ws)) == ("succeeded", after("12"))
    undo(ws)
    assert contents(ws) == ORIGINAL


def test_a_fork_that_waits_is_not_rewound_again(ws):
    work(ws, *steps("1"), call("mess"), "ok", *steps("2"), call("mess"), "ok")
    assert (ws.project.rerun(from_="bot@1").status, contents(ws)) == ("waiting", after("12"))
    assert ws.project.approve().status == "succeeded"
    assert contents(ws) == MESSED | {name: after("12")[name] for name in ("1.txt", "2.txt", "log.txt")}


@pytest.mark.parametrize("how", ["set", "edit"])
def test_a_higher_max_steps_goes_on_from_the_steps_made(ws, server, how):
    assert "max_steps" in error(work(ws, *steps("123"), "ok", max_steps=2))
    if how == "edit":
        ws.edit("workflows/flow.yaml", "max_steps: 2", "max_steps: 9")
    result = ws.project.rerun(set={"bot.max_steps": 9} if how == "set" else {})
    assert (result.status, result.usage["model_calls"], contents(ws)) == ("succeeded", 2, after("123"))


def test_a_higher_max_steps_does_not_pay_again_for_the_items_that_finished(ws):
    replies = "A", *steps("12"), "B"
    prepare(ws, *replies, tools=TOOLS, workspace="repo", max_steps=2, keys={"foreach": [1, 2], "concurrency": 1})
    ws.run()
    result = ws.project.rerun(set={"bot.max_steps": 3})
    assert ([one["text"] for one in result.outputs["bot"]], result.usage["model_calls"]) == (["A", "B"], 1)


def test_with_another_change_besides_max_steps_it_starts_anew(ws):
    work(ws, *steps("12"), "ok", max_steps=2)
    result = ws.project.rerun(set={"bot.max_steps": 9, "bot.prompt": "Another goal."})
    assert (result.outputs["bot"]["calls"], contents(ws)) == ([], ORIGINAL)
