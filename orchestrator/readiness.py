"""What must hold before a run starts or goes on."""

from collections.abc import Sequence

from .engine.handled import taken
from .errors import Problem, UsageError
from .journal import marks
from .journal.history import Record
from .journal.records import is_over
from .journal.store import Store
from .paths import covers, node_of, split
from .workflow.catalog import Catalog
from .workflow.graph import Workflow


def unready(catalog: Catalog, workflow: Workflow) -> list[Problem]:
    """What this machine lacks to run the workflow."""
    certain = [node for node in workflow.nodes.values() if node.workflow and not node.when]
    problems = [problem for one in (workflow, *catalog.family(certain)) for problem in one.unready]
    # Each lack once, at the first node that has it.
    return list({problem.message.partition(": ")[2]: problem for problem in reversed(problems)}.values())[::-1]


def use_rerun(own: Record) -> str:
    return f"To go on with today's files, keeping all that finished: orchestrator rerun {own.run.id}"


def check_code(catalog: Catalog, workflow: Workflow, own: Record) -> None:
    for node in workflow.nodes.values():
        if node.id in own.nodes and is_over(own.nodes[node.id]):
            continue
        inner = [inner for family in catalog.family([node]) for inner in family.nodes.values()]
        uses = {use: own.start["code"].get(use, "") for one in (node, *inner) for use in one.code}
        if changed := catalog.uses.changed(uses):
            raise UsageError(f"{node.id} is unfinished, and its code has changed ({changed[0]}). {use_rerun(own)}")


def check_selection(store: Store, own: Record, chosen_anew: Sequence[str] = ()) -> None:
    """While a run lies failed or interrupted, a later one may take over its `unseen` items."""
    for path, effect in own.effects("unseen"):
        if any(covers(split(pattern), path) for pattern in chosen_anew):
            continue
        if others := marks.held_by_others(store, own.run, node_of(path), taken(effect, own.values)):
            raise UsageError(
                f"run {next(iter(others.values()))} has since taken over {len(others)} of the items that {path} "
                "selected, so going on would handle them twice. Start a new run: it takes what is still unhandled."
            )
