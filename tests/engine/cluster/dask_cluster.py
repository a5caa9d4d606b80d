"""Real `dask scheduler` and `dask worker` processes on loopback, each in a folder of its own."""

import json
import os
import subprocess
import sys
from itertools import count

from distributed import Client

from orchestrator.engine.processes import kill_tree
from tests.workspace import eventually

DASK = [sys.executable, "-P", "-m", "dask"]
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class DaskCluster:
    def __init__(self, folder, *options, security=None, **env):
        self.folder, self._options, self._security = folder, options, security
        self._env = env  # of the scheduler
        self.workers, self._numbers = {}, count()

    def __enter__(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "scheduler", "--port", "0", "--scheduler-file", file, **self._env)
        self.address = json.loads(eventually(lambda: file.exists() and file.read_text()))["address"]
        self.client = Client(self.address, security=self._security, set_as_default=False, timeout=60)
        return self

    def __exit__(self, *exception):
        self.client.close()
        for process in (*self.workers.values(), self.scheduler):
            kill_tree(process.pid)
            process.wait()

    def staffed(self, size, **env):
        """A function can tell from the variable WORKER that it is on a worker, and on which."""
        self.workers = {name: process for name, process in self.workers.items() if process.poll() is None}
        while len(self.workers) < size:
            name = f"worker{next(self._numbers)}"
            own = ["--name", name, "--nthreads", "1", "--no-nanny", "--local-directory", self.folder / name]
            self.workers[name] = self._start(name, "worker", self.address, *own, WORKER=name, **env)
        eventually(lambda: {one["name"] for one in self._known().values()} == set(self.workers))
        return self

    def kill(self, name):
        """Only the worker's own process, as a crash would."""
        self.workers[name].kill()
        self.workers[name].wait()

    def busy(self):
        """The workers that have a task."""
        known = self._known()
        return [known[address]["name"] for address, tasks in self.client.processing().items() if tasks]

    def queues(self):
        return self.client.run_on_scheduler(lambda dask_scheduler: set(dask_scheduler.extensions["queues"].queues))

    def give_up_on(self, name):
        """What the scheduler does when a worker has been silent for `worker-ttl`."""
        self.client.sync(self.client.scheduler.unregister, address=name, stimulus_id="silent")

    def shipped(self, name):
        """The files that a worker has been sent: each one's content, and when it came."""
        files = (self.folder / name).glob("**/orchestrator/files/*")
        return {file.read_bytes(): file.stat().st_mtime_ns for file in files if file.name != "lock"}

    def _known(self):
        return self.client.sync(self.client.scheduler.identity)["workers"]

    def _start(self, name, *arguments, **env):
        (home := self.folder / name).mkdir()
        with (home / "log").open("w") as log:
            command = [*DASK, *map(str, [*arguments, *LOCAL, *self._options])]
            options = {"cwd": home, "env": os.environ | env, "start_new_session": True}
            return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options)
