"""The package as a user gets it: built from the files that git would keep, in an environment of its own."""

import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests import workspace
from tests.models.driver import unavailable

ROOT = Path(__file__).parents[2]
PINNED = ("--constraint", ROOT / "constraints.txt")
_CLASSIFIERS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["classifiers"]
OLDEST, *_, NEWEST = [one.rpartition(" ")[2] for one in _CLASSIFIERS if ":: Python :: 3." in one]


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(*arguments):
    from uv import find_uv_bin

    return output(find_uv_bin(), "--no-python-downloads", *arguments)


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A repository of the working tree, so that what is not yet committed is tested too."""
    copy = tmp_path_factory.mktemp("repository")
    for name in output("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        output("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *step, cwd=copy)
    return copy


@pytest.fixture(scope="session")
def wheel(repository, tmp_path_factory):
    """Built by way of the source distribution, which is thereby tested."""
    folder = tmp_path_factory.mktemp("dist")
    uv("build", repository, "--out-dir", folder)
    return next(folder.glob("*.whl"))


class Environment:
    """An empty virtual environment, whose command `ws.cli` calls from now on."""

    def __init__(self, folder, monkeypatch):
        self.folder = folder
        programs = folder / ("Scripts" if os.name == "nt" else "bin")
        self.python = programs / "python"
        monkeypatch.setattr(workspace, "COMMAND", [programs / "orchestrator"])
        for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
            monkeypatch.delenv(name, raising=False)

    def install(self, requirement, *options, python=None):
        """From wheels alone: a user should not need a compiler."""
        if python and python not in uv("python", "list", "--only-installed", python):
            unavailable(f"it needs python{python} on PATH")
        uv("venv", self.folder, *(["--python", python] if python else []))
        uv("pip", "install", "--python", self.folder, requirement, "--only-binary", ":all:", *options)


@pytest.fixture
def environment(tmp_path, monkeypatch):
    yield Environment(tmp_path / "venv", monkeypatch)
    shutil.rmtree(tmp_path / "venv", ignore_errors=True)
