"""Takes the samples of a set of jobs, interleaved so that a slow minute hits every engine alike."""

import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from benchmarks import loopback
from benchmarks.engines.catalog import OURS, Engine
from benchmarks.process import Failure
from benchmarks.trials import Method, Sample, Trial, engine_time
from benchmarks.workloads import Case


@dataclass(frozen=True)
class Job:
    """Something to time, on our engine and on `peers`. With a `model_delay` it gets a model server."""

    title: str
    workload: str
    n: int
    method: Method = engine_time
    peers: tuple[Engine, ...] = ()
    model_delay: float | None = None


@dataclass
class Results:
    samples: dict[tuple[Job, Engine], list[Sample]] = field(default_factory=dict)
    failures: dict[tuple[Job, Engine], str] = field(default_factory=dict)

    def median(self, job: Job, engine: Engine = OURS) -> Sample | None:
        """The median time with the worst memory and disk; None if it did not run or any run failed."""
        samples = self.samples.get((job, engine))
        if not samples or (job, engine) in self.failures:
            return None
        return Sample(
            median(sample.seconds for sample in samples),
            max(sample.rss_mb for sample in samples),
            max(sample.disk_mb for sample in samples),
            max(sample.calls for sample in samples),
            median(sample.cpu_seconds for sample in samples),
        )


@dataclass
class Sampler:
    engines: Sequence[Engine]
    repeats: int
    patience: float
    scratch: Path
    results: Results = field(default_factory=Results)

    def take(self, jobs: Sequence[Job]) -> None:
        jobs = [job for job in jobs if (job, OURS) not in self.results.samples]
        with ExitStack() as stack:
            shelf = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=self.scratch)))
            delays = {job.model_delay for job in jobs if job.model_delay is not None}
            servers = {delay: stack.enter_context(loopback.serve(delay)) for delay in delays}
            for _ in range(self.repeats):
                for job in jobs:
                    server = None if job.model_delay is None else servers[job.model_delay]
                    for engine in self.engines:
                        if self.wanted(job, engine):
                            self.take_one(job, engine, shelf, server)

    def wanted(self, job: Job, engine: Engine) -> bool:
        if (job, engine) in self.results.failures:
            return False
        earlier = self.results.samples.get((job, engine), [])
        return engine == OURS or (engine in job.peers and all(each.seconds <= self.patience for each in earlier))

    def take_one(self, job: Job, engine: Engine, shelf: Path, server: loopback.Loopback | None) -> None:
        samples = self.results.samples.setdefault((job, engine), [])
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            case = Case(job.workload, job.n, Path(folder) / "store", server.url if server else "")
            case.store.mkdir()
            try:
                samples.append(job.method(Trial(engine, case, shelf, server)))
                outcome = f"{samples[-1].seconds:.3f} s"
            except Failure as failure:
                self.results.failures[job, engine] = str(failure)
                outcome = f"FAILED: {failure}"
        print(f"{job.title}: {engine.title} {outcome}", file=sys.stderr)
