"""This product through its Python API. Creating the store and loading the YAML are part of the time."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks import projects
from benchmarks.engines.measure import Work, measure, parse_case
from benchmarks.workloads import CLUSTER_VARIABLE, Case
from orchestrator import Project


def run(case: Case) -> object:
    project, cluster = Project(case.store), os.environ.get(CLUSTER_VARIABLE)

    def once(start: object) -> object:
        result = project.run(projects.WORKFLOW, inputs={"start": start}, workers=case.workers, dask=cluster)
        if result.status != "succeeded":
            raise SystemExit(f"run {result.run_id} ended as {result.status}: {str(result.nodes)[:1000]}")
        return result.outputs["result"]

    return [once(start) for start in range(case.n)] if case.workload == "history" else once(case.start)


@contextmanager
def session(case: Case) -> Iterator[Work]:
    projects.write(case)
    yield lambda: run(case)


if __name__ == "__main__":
    measure(parse_case(), session)
