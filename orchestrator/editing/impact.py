"""What saving a text would have recomputed: the rerun planner's answer, over the unsaved text."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from ..engine.rerun import Asked
from ..environment import Environment
from ..errors import OrchestratorError, UsageError
from ..journal.records import Usage, total
from ..journal.store import Store
from ..launcher import Launcher, Settings
from ..models.chat import estimate_tokens
from ..results import PlannedNode
from ..workflow.catalog import Catalog
from .examples import Example
from .shapes import Impact, Redone
from .users import User, name_of, recent


class _Unsaved(Launcher):
    def __init__(self, environment: Environment, texts: Mapping[str, str]) -> None:
        super().__init__(environment, Settings())
        self._texts = texts

    def catalog(self, recorded: Mapping[str, str] | None = None) -> Catalog:
        return super().catalog({**(recorded or {}), **self._texts})


def impacts(
    environment: Environment, store: Store, texts: Mapping[str, str], users: Sequence[User], examples: Sequence[Example]
) -> Iterator[Impact]:
    launcher = _Unsaved(environment, texts)
    for workflow in dict.fromkeys(user.workflow for user in users):
        record, nodes, error = next(recent(store, workflow, 1), None), [], None
        try:
            if record:
                launch = launcher.rerun(store, record, Asked(), {}, no_cache=False, repeat_effects=True)
                own = {user.path.partition("/")[0] for user in users if user.workflow == workflow}
                plan = launcher.plan(store, launch).nodes
                touched = own.union(
                    launch.workflow.descendants(name for name in own if plan[name]["action"] != "reuse")
                )
                redone = (
                    name for name, node in plan.items() if name in touched and node["action"] in ("execute", "may")
                )
                nodes = [_redone(name, plan[name]) for name in redone]
                then, now = environment.catalog(record.values.unpack(record.start["sources"])), launcher.catalog()
                for node in nodes:
                    inside = (one for one in examples if one.user.path.partition("/")[0] == node["node"])
                    if node["usage"] and (
                        example := next((one for one in inside if one.user.workflow == workflow), None)
                    ):
                        node["usage"] = _regrown(node["usage"], example, then, now)
        except UsageError as fault:
            error = str(fault)
        yield Impact(
            workflow=name_of(workflow),
            run=record.run.id if record else None,
            nodes=nodes,
            usage=total(node["usage"] for node in nodes if node["is_certain"]),
            usage_at_most=total(node["usage"] for node in nodes),
            error=error,
        )


def _regrown(usage: Usage, example: Example, then: Catalog, now: Catalog) -> Usage:
    """Last time's usage, with each call's prompt as much longer or shorter as the example's has become."""
    with suppress(OrchestratorError):  # as when that run failed on the template
        old, new = (one.templates.render(example.user.template, example.variables) for one in (then, now))
        old_size, new_size = (estimate_tokens(one.system * example.user.sends_system + one.text) for one in (old, new))
        more = max((new_size - old_size) * usage["model_calls"], -usage["prompt_tokens"])
        price = now.models.cost(example.take.params.get("model", "default"), abs(more), 0) or 0
        cost = None if usage["cost"] is None else max(0, usage["cost"] + (price if more > 0 else -price))
        return {**usage, "prompt_tokens": usage["prompt_tokens"] + more, "cost": cost}
    return usage


def _redone(name: str, planned: PlannedNode) -> Redone:
    items, usage = planned["items"], planned["last_usage"]
    count = items.get("executed", items["total"]) if items else None
    if usage and items and count:
        share = count / items["total"]
        usage = Usage(
            model_calls=round(usage["model_calls"] * share),
            prompt_tokens=round(usage["prompt_tokens"] * share),
            completion_tokens=round(usage["completion_tokens"] * share),
            cost=None if usage["cost"] is None else usage["cost"] * share,
        )
    is_certain, has_run = planned["action"] == "execute", planned["last_seconds"] is not None
    return Redone(node=name, is_certain=is_certain, has_run=has_run, items=count, usage=usage)
