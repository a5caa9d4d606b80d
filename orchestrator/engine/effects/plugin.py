"""What lets a plugin add effects of its own kinds, and reach its settings and storage."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...errors import NodeError, NotDelivered
from ...journal.records import WORKSPACE_KINDS
from ...values import Json, copy
from ..gateway import Intent, Nature
from ..planner import Mode

if TYPE_CHECKING:
    from ..caller import Caller

__all__ = ["config", "effect", "notice", "permit", "storage"]

# The engine and the read models give these kinds a meaning.
_RESERVED = ("chat", "embed", "note", "question", "unseen", "workflow", "write_file", *WORKSPACE_KINDS)


def effect(
    caller: "Caller",
    perform: Callable[[], Json],
    kind: str,
    request: Json,
    irreversible: bool,
    summary: str,
    assumed: Json,
) -> Json:
    if kind in _RESERVED:
        raise NodeError(f'"{kind}" is a kind of effect of the engine. Give yours another name.')
    acts = irreversible and not caller.job.frame.repeatable
    caller.keep_at_most("never" if acts else "briefly")
    nature = Nature.IRREVERSIBLE if acts else Nature.REPLY

    def act(_: object) -> Json:
        """A function makes effects of its own. If a rerun may make the whole call, it does not ask about each."""
        job, before = caller.job, caller.job.directive
        job.directive = before.at_least(Mode.FRESH) if acts else before
        try:
            return perform()
        finally:
            job.directive = before

    intent = Intent(kind, nature, request, act, summary=summary or kind, assumed=assumed)
    return caller.gateway.perform(intent)


def permit(caller: "Caller", kind: str, target: str) -> str:
    if kind != "network.http":
        return str(caller.permissions.require(kind, target) or target)
    import socket

    try:
        addresses = [str(entry[4][0]) for entry in socket.getaddrinfo(target, None, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError) as error:
        raise NotDelivered(f'the host "{target}" cannot be found ({error}). Check its name.') from None
    for address in addresses:
        caller.permissions.address(target, address)
    return min(addresses, key=lambda address: ":" in address)  # IPv4 if there is one: more servers listen there


def config(caller: "Caller") -> Json:
    return copy(caller.plugin.config)


def storage(caller: "Caller") -> str:
    caller.keep_at_most("briefly")  # what it reads there is not tracked
    return str(caller.plugin.storage)


def notice(caller: "Caller", text: str) -> None:
    run, said = caller.job.run, f"{caller.job.path}: {text}"
    if said not in run.notices:
        caller.execution.snapshot.setdefault("notices", []).append(run.catalog.secrets.scrub(text))
    run.notice(said)
