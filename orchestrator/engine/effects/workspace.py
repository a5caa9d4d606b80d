"""The operations behind `Context.workspace`."""

from typing import TYPE_CHECKING

from ...errors import NodeError
from ..workspace.keeper import Keeper

if TYPE_CHECKING:
    from ..caller import Caller

__all__ = ["close_workspace", "open_workspace", "record_changes", "watch"]


def open_workspace(caller: "Caller", folder: str) -> None:
    execution = caller.execution
    if _key(folder) in execution.waits:
        return
    if not (real := caller.permissions.read(folder)).is_dir():
        raise NodeError(f"the workspace {folder} is not a folder. Make it, or correct `workspace`.")
    keeper = Keeper(execution, folder, real)
    execution.undo = None  # an earlier try's has been done
    keeper.catch_up()
    execution.waits[_key(folder)], execution.undo = keeper, keeper.undo
    execution.cleanups.append(keeper.record_doubtful)


def watch(caller: "Caller", folder: str, only: str | None) -> str:
    caller.keep_at_most("briefly")
    return _keeper(caller, folder).watch(only)


def record_changes(caller: "Caller", folder: str, only: str | None, scan: str) -> None:
    if _keeper(caller, folder).record(scan, only):
        caller.keep_at_most("never")


def close_workspace(caller: "Caller", folder: str) -> None:
    _keeper(caller, folder).close()


def _keeper(caller: "Caller", folder: str) -> Keeper:
    keeper: Keeper = caller.execution.waits[_key(folder)]
    return keeper


def _key(folder: str) -> str:
    return f"workspace {folder}"
