"""Running a program."""

import os
import shlex
import shutil
import threading
from contextlib import ExitStack, suppress
from typing import IO, TYPE_CHECKING

from ... import limits
from ...errors import NodeError, NotDelivered
from ...text import decode
from ...values import Json, preview
from ..gateway import Intent, Nature
from ..job import Job

if TYPE_CHECKING:
    from ..caller import Caller

__all__ = ["shell"]

# All that a command inherits: what programs need in order to start, and nothing that could be a credential.
_INHERITED = (
    *("PATH", "HOME", "USER", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "TEMP", "TMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA"),
)


def shell(caller: "Caller", command: list[str], stdin: str, cwd: str, env: dict[str, str]) -> Json:
    job, catalog = caller.job, caller.job.run.catalog
    if not command or not isinstance(command, list):
        raise NodeError('a command is a list of the program and its arguments, such as ["git", "status"].')
    caller.permissions.command(command[0])
    if not (folder := catalog.permissions.read(cwd)).is_dir():
        raise NodeError(f"there is no folder {cwd} to run {command[0]} in. `cwd` starts from the project.")
    program = shutil.which(catalog.root / command[0] if os.path.dirname(command[0]) else command[0])
    if not program:
        raise NodeError(f'the program "{command[0]}" was not found. Install it, or give its path.')
    if (
        os.name == "nt"
        and str(program).lower().endswith((".bat", ".cmd"))
        and set("".join(command[1:])) & set('"%&<>^|!\n')
    ):
        raise NodeError(f"Windows would read these arguments to {command[0]} as commands. Pass the text on stdin.")
    caller.keep_at_most("briefly" if job.frame.repeatable else "never")
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | env
    intent = Intent(
        "shell",
        Nature.REPLY if job.frame.repeatable else Nature.IRREVERSIBLE,
        {"command": command, "stdin": stdin, "cwd": cwd, "env": env},
        lambda _: _run(job, [str(program), *command[1:]], stdin.encode(), str(folder), environment),
        summary=f"`{preview(shlex.join(map(catalog.secrets.scrub, command)), 200)}`",
        is_refusal=lambda completed: completed["exit_code"] != 0,
        assumed={"stdout": "", "stderr": "", "exit_code": 0},
    )
    return caller.gateway.perform(intent)


def _run(job: Job, command: list[str], stdin: bytes, folder: str, environment: dict[str, str]) -> Json:
    from ..processes import PIPE, Child
    from ..watchdog import Watchdog

    outputs: dict[str, bytes] = {}

    def drain(name: str, pipe: IO[bytes]) -> None:
        outputs[name] = pipe.read(limits.FILE_BYTES + 1)
        if len(outputs[name]) > limits.FILE_BYTES:
            child.kill_all()

    def feed(pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:  # a program need not read its input
            pipe.write(stdin)

    with ExitStack() as stack:
        try:
            watchdog = stack.enter_context(Watchdog())
            child = stack.enter_context(Child(command, stderr=PIPE, cwd=folder, env=environment))
        except (OSError, ValueError) as error:
            raise NotDelivered(f"{command[0]} could not be started: {error}") from None
        watchdog.watch(child.pid)
        stack.enter_context(job.frame.stop.interrupting(child.kill_all))
        errors = threading.Thread(target=drain, args=("stderr", child.stderr), daemon=True)
        errors.start()
        threading.Thread(target=feed, args=(child.stdin,), daemon=True).start()
        assert child.stdout
        drain("stdout", child.stdout)
        errors.join()
        exit_code = child.wait()
    if child.was_killed:
        job.frame.stop.check()
        raise NodeError(f"its output is over the limit of {limits.megabytes(limits.FILE_BYTES)}. Have it write a file.")
    return {name: decode(outputs[name], "replace") for name in ("stdout", "stderr")} | {"exit_code": exit_code}
