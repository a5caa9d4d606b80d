"""`files`, `read_file` and `write_file`."""

import json
import os
import sys
from datetime import datetime
from hashlib import sha256

import pytest

from orchestrator import InvalidProject, limits
from tests.nodes.single import error_of, run_one, value_of
from tests.workspace import node

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes or pipes")
CHINESE = "本周完成了数据迁移。\n下周开始测试新的检索服务。\n"


def paths(ws, **params):
    return [file["path"] for file in value_of(ws, "files", params)]


def test_files_gives_each_file_with_its_fields(ws):
    os.utime(ws.write("notes/会议.md", CHINESE), (0, 1_700_000_000))
    (file,) = value_of(ws, "files", {"folder": "notes"})
    assert datetime.fromisoformat(file.pop("modified")).timestamp() == 1_700_000_000
    digest = sha256(CHINESE.encode()).hexdigest()
    assert file == {"path": "notes/会议.md", "name": "会议.md", "text": CHINESE, "digest": digest}


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({}, "B.MD a.md c.txt"),
        ({"glob": "**/*.md"}, "B.MD a.md deep/d.md deep/old/e.md"),
        ({"glob": ["*.txt", "c.*", "a.md"]}, "a.md c.txt"),
        ({"glob": "{a,c}.*"}, "a.md c.txt"),
        ({"glob": "**/*.md", "exclude": ["old", "~*", "b.md"]}, "a.md deep/d.md"),
        ({"glob": "deep/**", "exclude": "deep/old/"}, "deep/d.md"),
        ({"glob": ".*"}, ".hidden.md"),
        ({"glob": "*.pdf"}, ""),
    ],
)
def test_files_matches_patterns_and_sorts_by_path(ws, params, expected):
    for name in ("c.txt", "a.md", "B.MD", "~$a.md", ".hidden.md", "deep/d.md", "deep/old/e.md"):
        ws.write(f"n [1]/{name}", "text")
    assert paths(ws, folder="n [1]", **params) == [f"n [1]/{name}" for name in expected.split()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_file_reads_the_same_however_it_was_saved(ws, encoding):
    ws.write("a.txt", CHINESE.replace("\n", "\r\n").encode(encoding))
    assert value_of(ws, "read_file", {"path": "a.txt"}) == {"text": CHINESE}


@pytest.mark.parametrize(
    ("plugin", "params", "expected"),
    [
        ("files", {"folder": "note"}, 'no folder note. Did you mean "notes"?'),
        ("files", {"folder": "notes/a.md"}, "a folder is needed"),
        ("files", {"folder": "notes", "glob": "../*"}, "stays inside its folder"),
        ("files", {"folder": "notes"}, "notes/b.png is not a text file"),
        ("read_file", {"path": "notes/aa.md"}, 'no file notes/aa.md. Did you mean "a.md"?'),
        ("read_file", {"path": "notes", "default": ""}, "is not a file"),
        ("write_file", {"path": "notes", "content": "x"}, "names a folder"),
        ("write_file", {"path": "new/", "content": "x"}, "names a folder"),
        ("write_file", {"path": "notes/a.md/b", "content": "x"}, "notes/a.md/b cannot be"),
        ("write_file", {"path": "notes/a.md", "content": None}, "the content is null"),
    ],
)
def test_a_mistake_is_named(ws, plugin, params, expected):
    ws.write("notes/a.md", "text")
    ws.write("notes/b.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    assert expected in error_of(ws, plugin, params)
    assert ws.read("notes/a.md") == "text"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems hold names as Unicode")
def test_a_file_name_from_another_encoding_is_named(ws):
    ws.write(os.fsdecode("notes/会议.md".encode("gbk")), "text")
    assert "the name of notes/\\xbb" in error_of(ws, "files", {"folder": "notes"})


@pytest.mark.skipif(sys.platform != "linux", reason="other systems hold names as Unicode")
def test_such_a_name_and_a_link_that_leads_out_are_among_what_skip_unreadable_leaves_out(ws):
    ws.write(os.fsdecode("notes/会议/a.md".encode("gbk")), "text")
    ws.write("notes/z.md", "kept")
    (ws.root / "notes/link.md").symlink_to(ws.write("../outside.md", "private"))
    result = run_one(ws, "files", {"folder": "notes", "glob": "**/*.md", "skip_unreadable": True})
    [name] = result.nodes
    assert [file["text"] for file in ws.project.snapshot(result.run_id, name)["output"]] == ["kept"]
    link, odd = result.notices
    assert ("notes/link.md is a link" in link, "is not UTF-8" in odd) == (True, True)


@posix
def test_a_pipe_is_refused_and_not_waited_for(ws):
    os.mkfifo(ws.root / "pipe")
    assert "is not a file" in error_of(ws, "read_file", {"path": "pipe"})


@pytest.mark.parametrize("limit", ["FILE_BYTES", "READ_BYTES"])
def test_files_over_a_limit_are_refused(ws, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 10)
    ws.write("notes/a.md", "x" * 11)
    assert "over the limit" in error_of(ws, "files", {"folder": "notes"})


def test_only_a_missing_file_gives_the_default(ws):
    assert value_of(ws, "read_file", {"path": "a.md", "default": "none"}) == {"text": "none"}
    ws.write("a.md", "")
    assert value_of(ws, "read_file", {"path": "a.md", "default": "none"}) == {"text": ""}


def test_a_cached_listing_notices_an_edit_and_a_new_file(ws):
    def origin():
        return run_one(ws, "files", {"folder": "notes"}, cache=True).nodes["one"]["origin"]

    for name, text in (("a.md", "one"), ("a.md", "two"), ("b.md", "three")):
        ws.write(f"notes/{name}", text)
        assert (origin(), origin()) == ("executed", "cached")


@posix
@pytest.mark.parametrize(
    ("link", "target", "glob"),
    [("a.md", "../outside/a.md", "*"), ("a.md", ".env", "*"), ("more", "../outside", "*/*")],
)
def test_a_link_does_not_lead_files_to_what_it_may_not_read(ws, link, target, glob):
    ws.write("../outside/a.md", "private")
    ws.write(".env", "A=private")
    (ws.root / "notes").mkdir()
    (ws.root / "notes" / link).symlink_to(ws.root / target)
    assert "is not permitted" in error_of(ws, "files", {"folder": "notes", "glob": glob})


def test_write_file_makes_folders_and_writes_text_exactly(ws):
    text = "一\r\ntwo\n  "
    assert value_of(ws, "write_file", {"path": "out/./深/a.md", "content": text}) == {"path": "out/深/a.md"}
    assert (ws.root / "out/深/a.md").read_bytes() == text.encode()


def test_write_file_writes_other_values_as_json(ws):
    value_of(ws, "write_file", {"path": "a.json", "content": {"名": [1, None]}})
    assert (json.loads(ws.read("a.json")), "名" in ws.read("a.json")) == ({"名": [1, None]}, True)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(ws, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    ws.write("out/a.md", "old")
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in error_of(ws, "write_file", {"path": "out/a.md", "content": "new"})
    assert (os.listdir(ws.root / "out"), ws.read("out/a.md")) == (["a.md"], "old")


@posix
def test_a_write_goes_through_a_link_and_keeps_the_mode(ws):
    (target := ws.write("real.md", "old")).chmod(0o640)
    (ws.root / "link.md").symlink_to(target)
    value_of(ws, "write_file", {"path": "link.md", "content": "new"})
    assert ((ws.root / "link.md").is_symlink(), ws.read("real.md"), target.stat().st_mode & 0o777) == (
        True,
        "new",
        0o640,
    )


def test_a_protected_path_is_refused_before_the_run_or_when_it_is_known(ws):
    with pytest.raises(InvalidProject, match=r"fs\.write: \[steps\.py\]"):
        run_one(ws, "write_file", {"path": "steps.py", "content": "x"})
    path = "out/${'../steps.py'}"
    assert "is not permitted" in error_of(ws, "write_file", {"path": path, "content": "x"})
    assert not (ws.root / "steps.py").exists()


def test_items_that_would_overwrite_each_other_fail(ws):
    ws.workflow(node("save", "write_file", {"path": "a.md", "content": "${item}"}, foreach=["one", "two"]))
    assert "one would be lost" in ws.run(workers=1).nodes["save"]["error"]
    assert ws.read("a.md") == "one"
