"""What Windows does differently. Elsewhere, the module under test is told that it is on Windows."""

from types import SimpleNamespace

import pytest

from orchestrator import InvalidProject, errors
from orchestrator.plugins import permissions
from tests.nodes.single import value_of


@pytest.fixture
def windows(monkeypatch):
    for module in (errors, permissions):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform="win32"))


@pytest.mark.parametrize(
    ("path", "cause"),
    [("out/nul", "nul"), ("out/Con.md", "Con"), ("aux/a.md", "aux"), ("out/08:30.md", ":"), ("out/why?.md", "?")],
)
def test_a_name_that_windows_would_not_keep_as_a_file_is_refused(ws, windows, path, cause):
    with pytest.raises(InvalidProject) as refusal:
        value_of(ws, "write_file", {"path": path, "content": "x"})
    assert f'Windows allows no "{cause}"' in str(refusal.value)
    assert not (ws.root / "out").exists()


@pytest.mark.parametrize("path", ["out/console.md", "out/../out/周报 #1.md", "out/build.bat"])
def test_names_that_only_resemble_those_are_written(ws, windows, path):
    value_of(ws, "write_file", {"path": path, "content": "x"})
    assert ws.read(path) == "x"


def test_a_program_that_windows_would_find_in_place_of_a_permitted_one_cannot_be_written(ws, windows):
    with pytest.raises(InvalidProject, match="not permitted"):
        value_of(ws, "write_file", {"path": "git.BAT", "content": "echo"})


def test_a_date_may_have_chinese_text_and_numbers_without_zeros(ws):
    pattern = "%Y年%-m月%-d日 %-H:%M, 100%%d"
    value_of(ws, "write_file", {"path": "out/day", "content": f"${{'2027-01-10T00:05' | date('{pattern}')}}"})
    assert ws.read("out/day") == "2027年1月10日 0:05, 100%d"


def test_a_suggested_command_has_no_single_quotes_on_windows(windows):
    words = ["draft[3]", r"C:\kb\知识库", r"C:\My notes"]
    assert list(map(errors.shell_word, words)) == [*words[:2], r'"C:\My notes"']
