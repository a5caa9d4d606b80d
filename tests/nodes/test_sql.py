"""`sql`: what holds for both databases, and what is particular to SQLite."""

# ruff: noqa: F811 (the fixtures are imported)
import re
import sqlite3
from contextlib import closing

import pytest

from orchestrator import InvalidProject
from tests.nodes.databases import cluster, database, postgres, sqlite  # noqa: F401
from tests.nodes.single import run_one

INSERT = "INSERT INTO notes VALUES (:id, :title)"


def test_values_are_data(database):
    title = "'); DROP TABLE notes; -- 100% :id $1 笔记"
    assert database.value(INSERT, args={"id": 3, "title": title}, write=True) == {"rows": [], "changed": 1}
    query = "SELECT title, ':no 5%' AS t /* :no */ FROM notes WHERE title = :标题 -- it's :no"
    assert database.rows(query, args={"标题": title}) == [{"title": title, "t": ":no 5%"}]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM notes",
        "WITH gone AS (SELECT 1) DELETE FROM notes RETURNING id",
        "CREATE TEMP TABLE scratch (id int)",
        "SELECT 1; COMMIT; DELETE FROM notes",
    ],
)
def test_it_only_reads_unless_told(database, query):
    assert re.search("write: true|as a list", database.error(query))
    assert database.ids() == [1, 2]


def test_a_result_over_the_limit_fails_and_is_not_cut(database):
    assert len(database.rows("SELECT id FROM notes", max_rows=2)) == 2
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
    assert "over 1,000 rows" in database.error(endless)
    assert "Nothing was changed" in database.error("DELETE FROM notes RETURNING id", write=True, max_rows=0)
    assert database.value("DELETE FROM notes", write=True)["changed"] == 2


def test_rows_go_in_together_or_not_at_all(database):
    rows = [{"id": number, "title": "new", "unused": None} for number in (3, 4, 1)]
    assert "rows[2]" in database.error(INSERT, rows=rows, write=True)
    assert database.ids() == [1, 2]
    value = database.value(["DELETE FROM notes", f"{INSERT} RETURNING id"], rows=rows, write=True)
    assert value == {"rows": [{"id": 3}, {"id": 4}, {"id": 1}], "changed": 5}
    assert database.value(INSERT, rows=[], write=True)["changed"] == 0


def test_a_read_runs_for_each_row(database):
    found = database.rows("SELECT title FROM notes WHERE id = :id", rows=[{"id": 2}, {"id": 9}, {"id": 1}])
    assert found == [{"title": "two"}, {"title": "one"}]


def test_a_row_that_lacks_a_value_is_named(database):
    rows = [{"id": 3, "title": "x"}, {"id": 4, "titel": "y"}]
    assert 'no value for :title in rows[1]. Did you mean "titel"?' in database.error(INSERT, rows=rows, write=True)


def test_columns_of_one_name_are_all_kept(database):
    assert database.rows("SELECT 1 AS id, 2 AS id, 3 AS id_2") == [{"id": 1, "id_3": 2, "id_2": 3}]


def test_a_refused_commit_is_a_plain_failure(database):
    create = "CREATE TABLE tags (note int REFERENCES notes (id) DEFERRABLE INITIALLY DEFERRED)"
    assert "Nothing was changed" in database.error([create, "INSERT INTO tags VALUES (9)"], write=True)


def test_a_rolled_back_write_can_be_resumed(ws, database):
    database.error(INSERT, args={"id": 2, "title": "again"}, write=True)
    failed = ws.project.show().run_id
    database.value("DELETE FROM notes WHERE id = 2", write=True)
    assert ws.project.resume(failed).outputs["value"]["changed"] == 1


def test_a_rerun_asks_before_it_writes_again(ws, database):
    database.value(INSERT, args={"id": 3, "title": "x"}, write=True)
    ws.edit("workflows/flow.yaml", "id: 3", "id: 4")
    assert ws.project.rerun().status == "waiting"
    assert database.ids() == [1, 2, 3]


def test_query_timeout_stops_it_and_rolls_back(database):
    error = database.error(["DELETE FROM notes", database.slow], write=True, query_timeout=0.3)
    assert "stopped after 0.3 s" in error
    assert database.ids() == [1, 2]


def test_a_read_is_cached_only_with_a_lifetime(ws, sqlite):
    params = sqlite.params("SELECT id FROM notes")
    assert [run_one(ws, "sql", params, cache="1h").nodes["one"]["origin"] for _ in "12"] == ["executed", "cached"]
    with pytest.raises(InvalidProject, match="needs a lifetime"):
        run_one(ws, "sql", params, cache=True)


@pytest.mark.parametrize("write", [False, True])
@pytest.mark.parametrize("query", ["ATTACH :path AS other", "VACUUM INTO :path", "PRAGMA journal_mode = OFF"])
def test_sqlite_reaches_no_other_file_and_keeps_its_settings(ws, sqlite, query, write):
    other = ws.root / "other.db"
    error = sqlite.error(query, args={"path": str(other)} if ":path" in query else {}, write=write)
    assert "cannot" in error and not other.exists()


def test_sqlite_describes_its_tables_and_searches_text(sqlite):
    assert [column["name"] for column in sqlite.rows("PRAGMA table_info(notes)")] == ["id", "title"]
    sqlite.value(["CREATE VIRTUAL TABLE words USING fts5(body)", "INSERT INTO words VALUES ('a cat')"], write=True)
    assert sqlite.rows("SELECT body FROM words('cat')") == [{"body": "a cat"}]


def test_sqlite_values_come_back_as_json(sqlite):
    query = "SELECT x'00ff' AS b, 9e999 AS f, 9007199254740993 AS i, '007' AS t, json_extract(:o, '$.k') AS k"
    expected = {"b": "AP8=", "f": "Infinity", "i": 9007199254740993, "t": "007", "k": "值"}
    assert sqlite.rows(query, args={"o": {"k": "值"}}) == [expected]


def test_a_read_makes_no_file(ws, sqlite):
    assert "no such file" in sqlite.error("SELECT 1", database="typo.db")
    assert not (ws.root / "typo.db").exists()


def test_a_file_outside_the_project_needs_permission(ws, sqlite, tmp_path):
    with closing(sqlite3.connect(tmp_path / "outside.db")) as outside:
        outside.execute("CREATE TABLE t (x)")
    ws.write(".env", f"PLACE={tmp_path / 'outside.db'}")
    assert "fs.read" in sqlite.error("SELECT * FROM t", database="${secret.PLACE}")
    ws.configure(permissions={"fs.read": [str(tmp_path)]})
    assert sqlite.rows("SELECT * FROM t", database="${secret.PLACE}") == []
    assert "fs.write" in sqlite.error("DROP TABLE t", database="${secret.PLACE}", write=True)


@pytest.mark.parametrize(
    ("params", "said"),
    [
        ({"query": "SELECT * FROM notes WHERE id = ${run.id}"}, "Write :name in the query"),
        ({"query": ["SELECT 1", "${run.id}"], "write": True}, "let data run as SQL"),
        ({"query": "SELECT :id"}, "no value for :id"),
        ({"query": "SELECT ':id'", "args": {"id": 1}}, "with no quotes"),
        ({"query": ["DELETE FROM notes", "/* now */ commit"], "write": True}, "COMMIT cannot be used"),
        ({"query": ["SELECT 1", "SELECT 2"]}, "has one statement"),
        ({"database": "postgresql://me:fictional@127.0.0.1:1/db"}, "database: ${secret.DATABASE_URL}"),
        ({"database": "postgresql://me@127.0.0.1:1/db?password=fictional"}, "holds a credential"),
        ({"password": "fictional"}, "password: ${secret.DB_PASSWORD}"),
    ],
)
def test_mistakes_are_found_before_anything_is_stored(ws, params, said):
    with pytest.raises(InvalidProject, match=re.escape(said)):
        run_one(ws, "sql", {"database": "notes.db", "query": "SELECT 1"} | params)
    assert not ws.project.runs()
