"""What saving a text would have recomputed: the rerun planner's answer, over the unsaved text."""

from collections.abc import Iterator, Mapping, Sequence

from ..engine.rerun import Asked
from ..environment import Environment
from ..errors import UsageError
from ..journal.records import Usage, total
from ..journal.store import Store
from ..launcher import Launcher, Settings
from ..results import PlannedNode
from ..workflow.catalog import Catalog
from .shapes import Impact, Redone
from .users import User, name_of, recent


class _Unsaved(Launcher):
    def __init__(self, environment: Environment, texts: Mapping[str, str]) -> None:
        super().__init__(environment, Settings())
        self._texts = texts

    def catalog(self, recorded: Mapping[str, str] | None = None) -> Catalog:
        return super().catalog({**(recorded or {}), **self._texts})


def impacts(
    environment: Environment, store: Store, texts: Mapping[str, str], users: Sequence[User]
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
    return Redone(node=name, is_certain=planned["action"] == "execute", items=count, usage=usage)
