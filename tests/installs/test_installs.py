"""Installing outside the checkout, and doing real work with only what was installed."""

# ruff: noqa: F811 (the fixture is imported)
import re
import shlex
import sys
import zipfile

import pytest

from orchestrator import __version__
from tests.installs import jobs
from tests.installs.conftest import NEWEST, OLDEST, PINNED, output, uv
from tests.nodes.databases import cluster  # noqa: F401
from tests.workspace import node

pytestmark = pytest.mark.installs


@pytest.fixture
def ws(ws, cluster):
    ws.write(".env", f"DATABASE_URL={cluster}\n")
    return ws


def test_the_wheel_holds_every_file_of_the_product_and_no_other(repository, wheel):
    folders = ["orchestrator", "nodes", "workflows", "prompt_templates", "skills"]
    kept = output("git", "ls-files", "-z", *folders, cwd=repository).split("\0")[:-1]
    with zipfile.ZipFile(wheel) as archive:
        shipped = [name.removeprefix("orchestrator_") for name in archive.namelist() if ".dist-info/" not in name]
    assert sorted(shipped) == sorted(kept)


def test_the_wheel_runs_the_main_job_and_its_files_stay_under_60_mb(ws, environment, wheel):
    environment.install(wheel, *PINNED)
    assert sum(file.stat().st_size for file in environment.folder.glob("[lL]ib/**/*") if file.is_file()) < 60e6
    assert ws.cli("--version").out == f"orchestrator {__version__}\n"
    assert f"-{__version__}-" in wheel.name
    jobs.core(ws)


def test_pip_installs_a_git_url_and_then_the_extra_that_an_error_names(ws, environment, repository):
    output(sys.executable, "-m", "venv", environment.folder)
    output(environment.python, "-m", "pip", "install", "--no-compile", *PINNED, f"git+{repository.as_uri()}")
    jobs.core(ws)
    ws.workflow(node("sum", "sql", {"database": "${secret.DATABASE_URL}", "query": "SELECT 1"}))
    error = ws.cli("run", "flow", "--json").json["nodes"]["sum"]["error"]
    output(*shlex.split(error.partition("Install it with: ")[2]), "--no-compile", *PINNED)
    jobs.sql(ws)


@pytest.mark.parametrize("extra", jobs.EXTRAS)
def test_an_extra_works_when_added_alone(ws, environment, wheel, extra):
    environment.install(f"{wheel}[{extra}]", *PINNED)
    jobs.EXTRAS[extra](ws)


def test_the_newest_python_runs_every_job_on_pinned_versions(ws, environment, wheel):
    environment.install(f"{wheel}[all]", *PINNED, python=NEWEST)
    installed = uv("pip", "freeze", "--python", environment.folder).splitlines()
    pins = re.findall(r"^\S+==\S+", PINNED[1].read_text("utf-8"), re.MULTILINE)
    assert [one for one in installed if one not in pins and "replay" not in one] == [], "run: make constraints"
    for job in (jobs.core, *jobs.EXTRAS.values()):
        ws.configure()
        job(ws)


def test_the_oldest_python_runs_every_job_on_the_lowest_versions_declared(ws, environment, repository, wheel):
    lowest = environment.folder.with_name("lowest.txt")
    options = ("--extra", "all", "--resolution", "lowest-direct", "--python-version", OLDEST, "--only-binary", ":all:")
    uv("pip", "compile", repository / "pyproject.toml", *options, "--output-file", lowest)
    environment.install(f"{wheel}[all]", "--constraint", lowest, python=OLDEST)
    for job in (jobs.core, *jobs.EXTRAS.values()):
        ws.configure()
        job(ws)


def test_every_extra_has_a_job(wheel):
    with zipfile.ZipFile(wheel) as archive:
        metadata = archive.read(f"replay_orchestrator-{__version__}.dist-info/METADATA").decode()
    assert set(re.findall(r"^Provides-Extra: (\w+)", metadata, re.MULTILINE)) == {*jobs.EXTRAS, "all", "dev"}
