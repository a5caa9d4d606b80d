"""Values of `.env` that a run never asks for, but meets in its data."""

import pytest

from orchestrator import UsageError
from tests.audit.replaying import digest, export, replay, reports
from tests.audit.test_export import clone
from tests.workspace import llm, node

CREDENTIALS = [
    ("STRIPE_KEY=made-up-0001", "made-up-0001"),
    ("ACCESS_KEY_ID=MADEUPACCESS", "MADEUPACCESS"),
    ("db_password=correct horse", "correct horse"),
    ("OPENAI=sk-a1B2c3D4e5F6g7H8i9J0", "sk-a1B2c3D4e5F6g7H8i9J0"),
    ("DATABASE_URL=postgres://app:made-up-0002@db/shop", "made-up-0002"),
    ("TEAM_URL=https://chat.example/hook/abcdefgh", "https://chat.example/hook/abcdefgh"),
]
DOUBTFUL = [("PASSWORD=swordfish", "swordfish"), ("SHOP=open-sesame", "open-sesame"), ("保险箱=13572468", "13572468")]
SETTINGS = ["MODEL=qwen3:14b", "BASE_URL=http://127.0.0.1:11434/v1", "KEY_FILE=keys/a.pem", "ROLE=assistant"]
SETTINGS += ["SORT_KEY=created_at", "APP_ID=com.example.shop"]


@pytest.mark.parametrize(("line", "value"), CREDENTIALS + DOUBTFUL)
def test_an_export_holds_none_that_may_be_private_and_passes_with_and_without_the_file(ws, line, value):
    ws.write(".env", line)
    digest(ws, f"It is {value} today.")
    assert value not in export(ws).read_text("utf-8")
    assert (reports(ws), reports(clone(ws))) == ([""], [""])


@pytest.mark.parametrize(("line", "value"), CREDENTIALS)
def test_a_credential_reaches_neither_the_journal_nor_the_model(ws, line, value):
    ws.write(".env", line)
    digest(ws, f"It is {value} today.")
    assert "[secret:" in ws.server.prompts[0]
    assert value not in str([*ws.project.log(), *ws.server.prompts])


def test_a_run_keeps_what_is_not_plainly_a_credential_and_an_export_keeps_settings(ws):
    ws.write(".env", "\n".join([*SETTINGS, *(line for line, _ in DOUBTFUL), "STYLE=Summarize it"]))
    settings = " ".join(line.partition("=")[2] for line in SETTINGS)
    digest(ws, text := f"{settings} {' '.join(value for _, value in DOUBTFUL)}")
    assert text in ws.read("out.md")
    assert f"{settings} [secret:PASSWORD]" in export(ws).read_text("utf-8")
    assert reports(clone(ws)) == [""]


def test_one_that_was_added_after_the_run_is_masked_too(ws):
    digest(ws, "It is made-up-0001.")
    ws.write(".env", "STRIPE_KEY=made-up-0001")
    assert (replay(ws).divergences, "made-up" in export(ws).read_text("utf-8")) == ([], False)
    assert reports(clone(ws)) == [""]


def test_an_export_that_masking_would_break_is_refused_by_name(ws):
    ws.write(".env", "SHOP=open-sesame")
    ws.write("note.txt", "open-sesame")
    ws.workflow(node("note", "read_file", {"path": "note.txt"}), llm("say", "Size: ${note.text | length}"))
    ws.run()
    with pytest.raises(UsageError, match="value of SHOP from"):
        export(ws)


def test_an_edit_of_a_file_that_holds_one_keeps_it_and_a_copy_does_not_get_it(ws):
    ws.write(".env", "STRIPE_KEY=made-up-0001")
    ws.write("app.ini", "key = made-up-0001\nmode = a\n")
    ws.workflow(
        node("old", "read_file", {"path": "app.ini"}),
        node("copy", "write_file", {"path": "copy.ini", "content": "${old.text}"}),
        node("edit", "edit_file", {"path": "app.ini", "old": "= a", "new": "= b"}),
        edges=[{"from": "copy", "to": "edit"}],
    )
    ws.run()
    assert ws.read("app.ini") == "key = made-up-0001\nmode = b\n"
    assert ws.read("copy.ini") == "key = [secret:STRIPE_KEY]\nmode = a\n"


def test_each_spelling_of_one_survives_an_edit_and_a_rollback(ws):
    ws.write(".env", "DB_PASSWORD=made up/0001")
    before = "plain = made up/0001\nurl = made%20up%2F0001\nsee = [secret:DB_PASSWORD]\nmode = a\n"
    ws.write("app.ini", before)
    ws.workflow(node("edit", "edit_file", {"path": "app.ini", "old": "= a", "new": "= b"}))
    ws.run()
    assert ws.read("app.ini") == before.replace("= a", "= b")
    assert ws.cli("rollback", "latest").code == 0
    assert ws.read("app.ini") == before


def test_an_edit_that_leaves_its_spellings_unclear_is_refused(ws):
    ws.write(".env", "DB_PASSWORD=made up/0001")
    ws.write("app.ini", before := "plain = made up/0001\nurl = made%20up%2F0001\n")
    ws.workflow(node("save", "write_file", {"path": "app.ini", "content": "url = [secret:DB_PASSWORD]"}))
    assert "in several ways" in ws.run().nodes["save"]["error"]
    assert ws.read("app.ini") == before


@pytest.mark.parametrize("line", ["KEYWORDS=machine-learning", "TURKEY=roast-2026-menu", "SSH_KEY=~/.ssh/id_ed25519"])
def test_a_name_that_only_resembles_a_credentials_changes_no_text(ws, line):
    ws.write(".env", line)
    digest(ws, text := f"On {line.partition('=')[2]} today.")
    assert text in ws.read("out.md")
