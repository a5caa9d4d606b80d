"""`sql`: what is particular to PostgreSQL."""

# ruff: noqa: F811 (the fixtures are imported)
import json
import sys
from contextlib import suppress

import pytest

from orchestrator import UsageError
from tests.nodes.databases import PASSWORD, cluster, postgres  # noqa: F401
from tests.nodes.single import error_of, run_one
from tests.workspace import eventually, node


def stored(ws):
    return json.dumps([list(ws.project.log(run.run_id)) for run in ws.project.runs()])


def test_values_come_back_without_loss(postgres):
    expected = {
        "12345678901234567890.10": "12345678901234567890.10",
        "9007199254740993": 9007199254740993,
        "'NaN'::float8": "NaN",
        "date '2027-01-02'": "2027-01-02",
        "timestamptz '2027-01-02 08:00:00.5+08'": "2027-01-02T00:00:00.500000+00:00",
        "timestamp 'infinity'": "infinity",
        "interval '1 month 2 hours'": "P1MT2H",
        "'\\x00ff'::bytea": "AP8=",
        "ARRAY[1.50, NULL]": ["1.50", None],
        "int4range(1, 5)": "[1,5)",
        "true": True,
        "$$it's :no$$": "it's :no",
        ":object::jsonb": {"k": ["值", 1]},
    }
    [row] = postgres.rows(f"SELECT {', '.join(expected)};", args={"object": {"k": ["值", 1]}})
    assert list(row.values()) == list(expected.values())


def test_text_is_bound_to_the_type_of_its_column(postgres):
    query = ["CREATE TABLE sales (day date, sum numeric)", "INSERT INTO sales VALUES (:day, :sum) RETURNING *"]
    sale = {"day": "2027-01-02", "sum": "0.10"}
    assert postgres.rows(query, args=sale, write=True) == [sale]


@pytest.mark.parametrize("query", ["SELECT wipe()", "DO $$ BEGIN PERFORM wipe(); END $$", "SET TRANSACTION READ WRITE"])
def test_the_server_refuses_a_hidden_write(postgres, query):
    postgres.value("CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM notes'", write=True)
    assert "write: true" in postgres.error(query)
    assert postgres.ids() == [1, 2]


def test_a_write_cannot_commit_halfway(postgres):
    assert "as a list" in postgres.error("DELETE FROM notes; COMMIT; SELECT 1 / 0", write=True)
    assert postgres.ids() == [1, 2]


def test_a_connection_lost_before_the_commit_is_a_plain_failure(postgres):
    query = ["DELETE FROM notes", "SELECT pg_terminate_backend(pg_backend_pid())"]
    assert "Nothing was changed" in postgres.error(query, write=True)


def test_a_connection_lost_in_the_commit_is_uncertain(ws, postgres):
    query = [
        "CREATE FUNCTION leave() RETURNS trigger LANGUAGE plpgsql AS "
        "$$ BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(60); RETURN NULL; END $$",
        "CREATE CONSTRAINT TRIGGER t AFTER DELETE ON notes INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION leave()",
        "DELETE FROM notes",
    ]
    assert run_one(ws, "sql", postgres.params(query, write=True), retry=2).nodes["one"]["status"] == "uncertain"


def test_a_timeout_of_the_node_stops_the_query_on_the_server(ws, postgres):
    assert "timed out" in error_of(ws, "sql", postgres.params(postgres.slow), timeout=2)
    eventually(lambda: not postgres.rows("SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))


def test_a_cached_read_is_not_given_to_other_credentials(ws, postgres, monkeypatch):
    params = postgres.params("SELECT id FROM notes")
    assert [run_one(ws, "sql", params, cache="1h").nodes["one"]["origin"] for _ in "12"] == ["executed", "cached"]
    ws.edit(".env", PASSWORD, "another-password")
    assert "authentication failed" in error_of(ws, "sql", params, cache="1h")
    ws.edit(".env", ":another-password", "")
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert "no password" in error_of(ws, "sql", params, cache="1h")
    assert postgres.rows("SELECT 1 AS n", password="${secret.PGPASSWORD}") == [{"n": 1}]


@pytest.mark.parametrize("password", ["with@fictional", "with/fictional", "with%fictional"])
def test_a_url_that_a_password_breaks_is_not_quoted(ws, postgres, password):
    ws.edit(".env", PASSWORD, password)
    assert "not a valid URL" in postgres.error("SELECT 1")
    assert "fictional" not in stored(ws)


def test_a_password_in_an_input_is_not_stored(ws, cluster):
    ws.workflow(node("one", "sql", {"database": "${input.db}", "query": "SELECT 1"}))
    with suppress(UsageError):
        ws.run(inputs={"db": cluster})
    assert PASSWORD not in stored(ws)


def test_a_private_server_needs_permission(ws, postgres):
    ws.configure(permissions={"network.http": []})
    assert "network.http: [127.0.0.1]" in postgres.error("SELECT 1")


def test_the_missing_extra_is_named(postgres, monkeypatch):
    monkeypatch.delitem(sys.modules, "orchestrator_nodes.output.postgres")
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert "replay-orchestrator[sql]" in postgres.error("SELECT 1")
