import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest

from orchestrator import StoreError, UsageError
from tests.scripted_server import Raw
from tests.workspace import llm, node, origins


def write(name, path, content="new", **keys):
    return node(name, "write_file", {"path": path, "content": content}, **keys)


def undo(ws, *arguments, **options):
    return {one["path"]: one["action"] for one in ws.project.rollback("latest", *arguments, **options)["files"]}


def change_journal(ws, script):
    with closing(sqlite3.connect(ws.root / ".orchestrator/journal.db")) as db:
        db.executescript(script)


@pytest.mark.parametrize("old", [b"", b"\xef\xbb\xbfa\r\n" * 200, "旧".encode("gbk"), b"[secret:KEY]"], ids=range(4))
def test_a_file_comes_back_byte_for_byte_and_what_was_created_goes(ws, old):
    file = ws.write("out/old.txt", old)
    ws.workflow(write("a", "out/old.txt"), write("b", "out/x/y/${item}/new.txt", foreach="${[1, 2]}"))
    ws.run()
    assert sorted(undo(ws).values()) == ["delete", "delete", "restore"]
    assert (file.read_bytes(), list((ws.root / "out").iterdir())) == (old, [file])
    assert undo(ws) == {}


def test_a_preview_changes_nothing_and_an_edited_file_stops_all(ws):
    ws.workflow(write("a", "out/a.txt"), write("b", "out/b.txt"))
    seal = ws.run().seal
    assert "would delete  out/a.txt" in ws.cli("rollback", "flow", "--dry-run").out
    ws.write("out/b.txt", "mine")
    done = ws.cli("rollback", "flow")
    assert (done.code, "edited since" in done.out, ws.read("out/a.txt")) == (1, True, "new")
    assert ws.project.show().seal == seal
    assert undo(ws, partial=True) == {"out/a.txt": "delete", "out/b.txt": "refused"}
    assert [file.read_text() for file in (ws.root / "out").iterdir()] == ["mine"]


def test_a_file_written_twice_goes_back_node_by_node_or_at_once(ws):
    ws.write("f.txt", "zero")
    ws.workflow(write("a", "f.txt", "one"), write("b", "${a.path}", "two"))
    ws.run()
    assert undo(ws, "a") == {"f.txt": "refused"}
    assert (undo(ws, "b"), ws.read("f.txt")) == ({"f.txt": "restore"}, "one")
    assert (undo(ws), ws.read("f.txt")) == ({"f.txt": "restore"}, "zero")
    ws.run()
    assert (undo(ws), ws.read("f.txt")) == ({"f.txt": "restore"}, "zero")
    with pytest.raises(UsageError, match='no "c"'):
        undo(ws, "c")


def test_an_edit_between_two_writes_is_not_lost(ws):
    ask = node("ask", "approval", {"message": "On?", "content": "${a.path}"})
    ws.workflow(write("a", "f.txt", "one"), ask, write("b", "${ask.content}", "two"))
    ws.run()
    ws.write("f.txt", "mine")
    ws.project.approve()
    assert undo(ws) == {"f.txt": "refused"}
    assert (undo(ws, "b"), ws.read("f.txt")) == ({"f.txt": "restore"}, "mine")


@pytest.mark.parametrize(("left", "action"), [("new", "restore"), ("old", "unchanged")])
def test_a_crash_between_intent_and_result_is_rolled_back_either_way(ws, left, action):
    ws.write("f.txt", "old")
    ws.workflow(write("a", "f.txt"))
    ws.run()
    cut = "DELETE FROM events WHERE seq > (SELECT seq FROM events WHERE kind = 'effect_started')"
    change_journal(ws, f"{cut}; UPDATE runs SET status = 'running', seal = NULL")
    ws.write("f.txt", left)
    assert (undo(ws), ws.read("f.txt")) == ({"f.txt": action}, "old")
    assert (ws.project.resume().status, ws.read("f.txt"), ws.project.verify()["ok"]) == ("succeeded", "new", True)


def test_a_reused_node_wrote_nothing(ws):
    ws.workflow(write("a", "f.txt"))
    ws.run()
    ws.project.rerun()
    assert (undo(ws), ws.read("f.txt")) == ({}, "new")


@pytest.mark.parametrize("old", [b"key: fictional-key-123", b"\xff key: fictional-key-123"])
def test_old_content_that_held_a_secret_comes_back_only_while_the_secret_is_the_same(ws, old):
    ws.write(".env", "KEY=fictional-key-123")
    file = ws.write("had.txt", old)
    ws.workflow(write("a", "had.txt"), write("b", "has.txt", "${secret.KEY}"))
    ws.run()
    ws.edit(".env", "123", "456")
    had, has = ws.project.rollback("flow", partial=True)["files"]
    assert ("held a secret" in had["reason"], ws.read("had.txt"), has["action"]) == (True, "new", "delete")
    ws.edit(".env", "456", "123")
    assert (undo(ws), file.read_bytes()) == ({"had.txt": "restore"}, old)


def test_today_s_permissions_hold(ws, tmp_path):
    ws.configure(permissions={"fs.write": [str(tmp_path / "wiki")]})
    ws.workflow(write("a", str(page := tmp_path / "wiki/page.md")))
    ws.run()
    ws.configure()
    assert "fs.write" in ws.project.rollback("flow")["files"][0]["reason"]
    assert page.exists()


def test_a_damaged_record_is_not_restored_from(ws):
    ws.write("f.txt", "old")
    ws.workflow(write("a", "f.txt"))
    ws.run()
    change_journal(ws, "UPDATE events SET data = replace(data, 'old', 'odd')")
    with pytest.raises(StoreError, match="orchestrator verify"):
        undo(ws)


def test_it_is_journalled_and_a_rerun_writes_again_without_paying(ws):
    ws.workflow(llm("say", "hi"), write("save", "out/${item}.txt", "${say.text}", foreach="${[1, 2]}"))
    first = ws.run()
    undo(ws)
    assert [event["kind"] for event in ws.project.log()][-2:] == ["rollback_started", "rollback_finished"]
    assert ws.project.verify(seal=first.seal)["ok"]
    assert (ws.project.show().status, "rolled back" in ws.project.show().notices[0]) == ("succeeded", True)
    assert origins(ws.project.rerun()) == {"say": "reused", "save": "executed"}
    assert (ws.read("out/2.txt"), len(ws.server.chats)) == ("echo: hi", 1)


def test_an_edit_after_a_rollback_is_what_the_next_rollback_restores(ws):
    ws.workflow(write("a", "f.txt"))
    ws.run()
    undo(ws)
    ws.write("f.txt", "mine")
    assert ws.project.rerun().nodes["a"]["wrote"] == ["f.txt"]
    assert (undo(ws), ws.read("f.txt"), ws.project.diff()["cause"]) == ({"f.txt": "restore"}, "mine", None)


def test_a_write_that_failed_is_no_write_and_its_next_try_sees_the_file_anew(ws):
    ws.write("out/f.txt", "old")
    ws.workflow(write("a", "out/f.txt"))
    with patch("os.replace", side_effect=PermissionError(13, "It is open in another program")):
        assert "cannot be written" in ws.run().nodes["a"]["error"]
    ws.write("out/f.txt", "mine")
    assert undo(ws) == {}
    ws.project.resume()
    assert (undo(ws), ws.read("out/f.txt")) == ({"out/f.txt": "restore"}, "mine")


def test_a_resume_writes_again_also_inside_a_sub_workflow(ws):
    ws.workflow(write("save", "f.txt"), name="inner", outputs={"path": "${save.path}"})
    ws.workflow(node("sub", "workflow", {"name": "inner"}), llm("say", "${sub.path}"))
    ws.server.script(Raw(400))
    ws.run()
    assert undo(ws) == {"f.txt": "delete"}
    assert (ws.project.resume().status, ws.read("f.txt")) == ("succeeded", "new")
    assert (undo(ws), ws.project.verify()["ok"]) == ({"f.txt": "delete"}, True)
