"""How one checked sample of each kind of job is taken."""

import json
import os
import shutil
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks import cluster, environments, notes, process, projects
from benchmarks.engines.catalog import OURS, Engine
from benchmarks.engines.measure import SECONDS_MARK
from benchmarks.loopback import Loopback
from benchmarks.process import Failure, Finished
from benchmarks.workloads import CLUSTER_VARIABLE, Case

CONSOLE_SCRIPT = Path(sysconfig.get_path("scripts")) / "orchestrator"
SHORT_ID = 6


@dataclass(frozen=True)
class Sample:
    seconds: float
    rss_mb: float
    disk_mb: float
    calls: int = 0
    cpu_seconds: float = 0  # of the engine's own process


@dataclass(frozen=True)
class Trial:
    """One engine and one case, whose store starts empty. `shelf` keeps filled stores between trials."""

    engine: Engine
    case: Case
    shelf: Path
    server: Loopback | None
    cluster: str = ""

    def sample(self, finished: Finished) -> Sample:
        stored = sum(path.stat().st_size for path in self.case.store.rglob("*") if path.is_file())
        return Sample(finished.seconds, finished.rss_mb, stored / 1e6)

    def script(self) -> Finished:
        """Run the engine's script, which checks its own result."""
        engine, case = self.engine, self.case
        python = sys.executable if engine == OURS else environments.interpreter(engine.name)
        settings = {name: value.format(store=case.store) for name, value in engine.settings.items()}
        settings[CLUSTER_VARIABLE] = self.cluster
        module = f"benchmarks.engines.run_{engine.name}"
        command: list[str | Path] = [python, "-m", module, case.workload, str(case.n), case.store, case.url]
        return process.run(command, environments.ROOT, settings)

    def command(self, *arguments: str, terminal: bool = False) -> Finished:
        return process.run([CONSOLE_SCRIPT, *arguments], self.case.store, terminal=terminal)

    def latest_run(self) -> Any:
        shown = process.run([CONSOLE_SCRIPT, "show", "latest", "--json"], self.case.store, keep_stderr=False)
        try:
            return json.loads(shown.output)
        except ValueError as error:
            raise Failure(f"`show --json` printed {shown.output[:200]!r}") from error

    def run_once_before(self) -> None:
        """Leave the store as one run of the script does. That is slow, so later trials get a copy."""
        kept = self.shelf / f"{self.engine.name}-{self.case.workload}-{self.case.n}"
        if kept.exists():
            shutil.copytree(kept, self.case.store, dirs_exist_ok=True)
        else:
            self.script()
            shutil.copytree(self.case.store, kept)
        os.sync()  # or the timed run's first fsync would pay for the copy


Method = Callable[[Trial], Sample]


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise Failure(f"wrong {what}: {found!r}, expected {wanted!r}")


def engine_time(trial: Trial) -> Sample:
    finished = trial.script()
    _, mark, rest = finished.output.rpartition(SECONDS_MARK)
    if not mark:
        raise Failure(f"the script gave no time:\n{finished.output[-2000:]}")
    seconds, cpu_seconds = map(float, rest.split()[:2])
    return replace(trial.sample(finished), seconds=seconds, cpu_seconds=cpu_seconds)


def on_cluster(trial: Trial) -> Sample:
    """Connecting, shipping and starting the workers' processes are part of the time."""
    with cluster.serve(trial.case.store.parent) as address:
        return engine_time(replace(trial, cluster=address))


def counting_calls(trial: Trial, wanted: int) -> Sample:
    assert trial.server is not None
    trial.server.take_calls()
    sample = replace(engine_time(trial), calls=trial.server.take_calls())
    expect("number of model calls", sample.calls, wanted)
    return sample


def model_calls(trial: Trial) -> Sample:
    return counting_calls(trial, trial.case.n)


def weekly_update(trial: Trial) -> Sample:
    notes.write(trial.case.store, trial.case.n)
    trial.run_once_before()
    return counting_calls(trial, notes.edit(trial.case.store))


def run_command(trial: Trial, *, terminal: bool = False) -> Sample:
    case = trial.case
    projects.write(case)
    finished = trial.command("run", projects.WORKFLOW, "-i", f"start={case.start}", terminal=terminal)
    expect("outputs", trial.latest_run()["outputs"], {"result": case.expected()})
    return trial.sample(finished)


def run_on_terminal(trial: Trial) -> Sample:
    return run_command(trial, terminal=True)


def cold_start(trial: Trial) -> Sample:
    """The second run on a store, so that neither its schema nor any bytecode is made."""

    def once() -> Sample:
        if trial.engine != OURS:
            return trial.sample(trial.script())
        return run_command(replace(trial, case=replace(trial.case)))  # a new case draws a new start value

    once()
    return once()


def validate(trial: Trial) -> Sample:
    projects.write(trial.case)
    return trial.sample(trial.command("validate", projects.WORKFLOW))


def after_a_run(trial: Trial, *arguments: str) -> tuple[Any, Finished]:
    """The latest run of a used store, and then the command on that store."""
    trial.run_once_before()
    return trial.latest_run(), trial.command(*arguments)


def look(trial: Trial, *arguments: str) -> Sample:
    before, finished = after_a_run(trial, *arguments)
    if before["run_id"][:SHORT_ID] not in finished.output:
        raise Failure(f"`{arguments[0]}` left out run {before['run_id']}:\n{finished.output[:2000]}")
    return trial.sample(finished)


def list_runs(trial: Trial) -> Sample:
    return look(trial, "runs")


def show_run(trial: Trial) -> Sample:
    return look(trial, "show", "latest")


def plan_rerun(trial: Trial) -> Sample:
    before, finished = after_a_run(trial, "rerun", "--plan")
    expect("latest run after a plan", trial.latest_run()["run_id"], before["run_id"])
    if "reuse" not in finished.output.lower():
        raise Failure(f"the plan reuses nothing:\n{finished.output[:2000]}")
    return trial.sample(finished)


def rerun(trial: Trial, only: str | None = None) -> Sample:
    before, finished = after_a_run(trial, "rerun", *(["--only", only] if only else []))
    after = trial.latest_run()
    expect("parent", after["parent"], before["run_id"])
    expect("outputs", after["outputs"], before["outputs"])
    executed = [name for name, node in after["nodes"].items() if node["origin"] != "reused"]
    expect("executed nodes", executed[:10], [only] if only else [])
    return trial.sample(finished)


def rerun_last_node(trial: Trial) -> Sample:
    return rerun(trial, only=projects.RESULT)
