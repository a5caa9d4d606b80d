"""Times a page of `orchestrator serve` on a used store."""

import json
import subprocess
import time

import httpx

from benchmarks.process import LIMIT_SECONDS, Failure
from benchmarks.trials import CONSOLE_SCRIPT, SHORT_ID, Method, Sample, Trial


def page(address: str) -> Method:
    """The first request for it, after a small page has loaded the server's code. `{run}` is the latest run."""

    def take(trial: Trial) -> Sample:
        trial.run_once_before()
        run = trial.latest_run()["run_id"]
        command = [str(CONSOLE_SCRIPT), "serve", "--port", "0", "--json"]
        with subprocess.Popen(
            command, cwd=trial.case.store, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as serve:
            try:
                if not (line := serve.stdout and serve.stdout.readline()):
                    raise Failure("`serve` did not start")
                server = json.loads(line)
                headers = {"Authorization": f"Bearer {server['token']}"}
                with httpx.Client(base_url=server["url"], headers=headers, trust_env=False) as client:
                    client.get("/approvals")
                    began = time.perf_counter()
                    response = client.get(address.format(run=run), timeout=LIMIT_SECONDS)
                    seconds = time.perf_counter() - began
            finally:
                serve.terminate()
        if response.is_error or run[:SHORT_ID] not in response.text:
            raise Failure(f"{address} answered {response.status_code}, or left out run {run}")
        return Sample(seconds, 0, 0)

    return take
