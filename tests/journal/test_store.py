import sqlite3
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

from orchestrator import StoreError
from orchestrator.journal import store
from orchestrator.journal.migrations import MIGRATIONS
from tests.engine.stopping import stalled
from tests.workspace import llm, python

JOURNAL = ".orchestrator/journal.db"


def query(ws, sql):
    with closing(sqlite3.connect(ws.root / JOURNAL)) as db, db:
        return db.execute(sql).fetchall()


@pytest.fixture(autouse=True)
def flow(ws):
    ws.workflow(llm("each", "item ${item}", foreach="${[1, 2, 3, 4, 5]}", cache=True))


def test_many_processes_create_and_share_one_store(ws):
    processes = [ws.start("run", "flow", "--no-cache") for _ in range(6)]
    for process in processes:
        _, err = process.communicate(timeout=120)
        assert process.returncode == 0, err
    assert [(run.status, run.usage["model_calls"]) for run in ws.project.runs()] == [("succeeded", 5)] * 6
    assert query(ws, "PRAGMA integrity_check") == [("ok",)]


def test_connections_that_create_the_store_in_the_same_instant_all_get_it(tmp_path):
    together = Barrier(8, timeout=60)

    def create(root):
        together.wait()
        with store.Store(root, create=True) as made:
            return made.query("SELECT * FROM pragma_user_version, pragma_journal_mode, pragma_auto_vacuum")

    with ThreadPoolExecutor(8) as pool:
        for number in range(10):
            (root := tmp_path / str(number)).mkdir()
            assert list(pool.map(create, [root] * 8)) == [[(len(MIGRATIONS), "wal", 2)]] * 8


@pytest.mark.skipif(sys.platform == "win32", reason="it locks as on a POSIX network drive")
def test_a_drive_without_wal_mode_is_refused(ws, monkeypatch):
    connect = sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda name, **keys: connect(f"file:{name}?vfs=unix-dotfile", uri=True, **keys)
    )
    with pytest.raises(StoreError, match="local disk"):
        ws.run()


def test_a_sync_reaches_the_drive_on_macos_too(tmp_path):
    with store.Store(tmp_path, create=True) as made:
        assert made.query("PRAGMA fullfsync") == [(1,)]


def test_too_old_a_sqlite_is_refused_before_anything_runs(ws, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(StoreError, match=r"needs 3\.32 or later"):
        ws.run()
    assert not ws.server.requests


def test_looking_and_pruning_create_no_store(ws):
    assert ws.project.runs() == ws.project.approvals() == ws.project.prune(keep=0).removed == []
    assert not (ws.root / ".orchestrator").exists()


def test_migrations_are_applied_in_order_and_once(ws, monkeypatch):
    run = ws.run()
    steps = ("make", ("CREATE TABLE later (x)",)), ("fill", ("INSERT INTO later VALUES (1)",))
    monkeypatch.setattr(store, "MIGRATIONS", MIGRATIONS + steps)
    assert ws.project.show() == ws.project.show() == run
    assert query(ws, "SELECT * FROM later, pragma_user_version") == [(1, len(MIGRATIONS) + 2)]


def test_a_migration_that_fails_changes_nothing(ws, monkeypatch):
    run = ws.run()
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(store, "MIGRATIONS", (*MIGRATIONS, ("broken", ("DELETE FROM events", "NONSENSE"))))
        ws.project.show()
    assert ws.project.show() == run


def test_a_newer_format_is_refused_untouched(ws):
    ws.run()
    query(ws, f"PRAGMA user_version = {len(MIGRATIONS) + 1}")
    before = (ws.root / JOURNAL).read_bytes()
    for command in (["run", "flow"], ["prune", "--keep", 0]):
        refused = ws.cli(*command)
        assert refused.code == 1 and "Upgrade orchestrator" in refused.err
    assert (ws.root / JOURNAL).read_bytes() == before


def test_a_file_that_is_no_journal_is_named_and_left(ws):
    ws.write(JOURNAL, "not a database " * 100)
    with pytest.raises(StoreError, match=r"journal\.db.*Restore it from a backup"):
        ws.run()
    assert ws.read(JOURNAL) == "not a database " * 100


def test_a_lock_that_cannot_be_taken_is_not_mistaken_for_a_live_owner(ws):
    ws.write(f".orchestrator/locks/{ws.run().run_id}", "not a lock " * 100)
    with pytest.raises(StoreError, match="cannot be locked"):
        ws.project.resume()


@pytest.mark.skipif(sys.platform == "win32", reason="it reads POSIX modes")
def test_only_its_owner_can_read_it_and_git_ignores_it(ws):
    stalled(ws, umask=0)
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (ws.root / ".orchestrator").glob("journal.db*")}
    assert modes == dict.fromkeys(["journal.db", "journal.db-wal", "journal.db-shm"], 0o600)
    assert stat.S_IMODE((ws.root / ".orchestrator").stat().st_mode) == 0o700
    assert ws.read(".orchestrator/.gitignore") == "*\n"


@pytest.mark.parametrize(("value", "word"), [("{1, 2}", "set"), ("float('nan')", "nan"), ("'a\\ud800'", "surrogate")])
def test_a_value_that_is_not_json_becomes_data_or_an_error_of_its_node(ws, value, word):
    ws.write("steps.py", f"def odd():\n    return [{value}]\n")
    ws.workflow(python("odd", "odd"), outputs={"odd": "${odd}"})
    run = ws.run()
    assert run.outputs["odd"] in ([[1, 2]], ["a\ufffd"]) or word in run.nodes["odd"]["error"].lower()
    assert ws.project.show() == run


def test_a_value_that_looks_like_a_reference_stays_data(ws):
    values = [{"$s": "a" * 40}, {"$j": "b" * 40}, {"$d": ["$s", 1]}]
    ws.write("steps.py", f"def odd():\n    return {values}\n")
    ws.workflow(python("odd", "odd"), outputs={"odd": "${odd}"})
    ws.run()
    ws.project.prune(keep=1)
    assert ws.project.rerun().outputs == {"odd": values}


def test_a_cache_row_that_was_replaced_by_a_pickle_is_refused(ws, server):
    ws.run()
    marker = ws.root / "unpickled"
    pickled = b"cos\nmkdir\n(V%b\ntR." % marker.as_posix().encode()
    (cache,) = (ws.root / ".orchestrator").rglob("cache.db")
    with closing(sqlite3.connect(cache)) as db, db:
        assert db.execute("UPDATE Cache SET mode = 4, filename = NULL, value = ?", [pickled]).rowcount == 5
    assert ws.run().status == "succeeded"
    assert not marker.exists()
    assert len(server.prompts) == 10
