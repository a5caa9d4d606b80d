"""Starts a Dask scheduler and its workers on loopback, with the commands that a user would type."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.loopback import HOST
from benchmarks.process import Failure, kill_group

WORKERS = 2
PATIENCE = 60


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    """Gives the scheduler's address once every worker has joined."""
    from distributed import Client

    file, log = folder / "scheduler.json", folder / "cluster.log"
    with ExitStack() as stack, log.open("w") as output:

        def start(*arguments: str) -> None:
            command = [sys.executable, "-P", "-m", "dask", *arguments, "--scheduler-file", str(file), "--host", HOST]
            command += ["--no-dashboard", "--dashboard-address", f"{HOST}:0"]
            child = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, start_new_session=True)
            stack.callback(child.wait)
            stack.callback(kill_group, child.pid)

        start("scheduler", "--port", "0")
        start("worker", "--nworkers", str(WORKERS), "--nthreads", "1", "--local-directory", str(folder))
        deadline = time.monotonic() + PATIENCE
        while not (file.exists() and file.read_text()):
            if time.monotonic() > deadline:
                raise Failure(f"the scheduler did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        with Client(address) as client:
            client.wait_for_workers(WORKERS, timeout=PATIENCE)
        yield address
