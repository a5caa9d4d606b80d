"""One node alone, replayed on some of its recorded executions. Only a model can be reached from it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ..audit.playback import Playback, PlaybackCaller, Tape
from ..audit.recording import FORMAT, Portable, RecordedNode, Recording
from ..audit.replay import Names, Unchecked
from ..engine.job import Job
from ..engine.request import Request
from ..engine.run import Options
from ..engine.runner import Steps
from ..engine.session import Launch, Session
from ..environment import Environment
from ..errors import NodeError
from ..journal.content import Values
from ..journal.records import Answer, total
from ..journal.runs import RunRow
from ..journal.store import Store
from ..observer import Observer
from ..prompts.templates import Rendered, Templates
from ..values import Json
from ..workflow.calls import of_calls
from ..workflow.catalog import Catalog
from ..workflow.graph import Node, Shape


@dataclass(frozen=True)
class Take:
    """One execution, with all that is needed to go through it again."""

    node: str
    pure: bool
    plugin: str  # another than the node's, if this is a call that the node made
    params: dict[str, Json]
    upstream: dict[str, Json]
    recorded: dict[str, RecordedNode]  # it and its parts, by their steps from it
    now: str
    budget: Mapping[str, float]


class _Approving(PlaybackCaller):
    def request(self, operation: str, arguments: Mapping[str, Json], perform: Callable[[], Json] | None = None) -> Json:
        recorded = self.execution.recorded
        if operation == "ask" and not (recorded and any(effect.kind == "question" for effect in recorded.effects)):
            return Answer(approved=True, content=arguments["content"], by="a try", comment="")
        return super().request(operation, arguments, perform)


class _Rehearsal(Playback):
    """New wording leads an agent to calls that the recording lacks. Since none can act, none needs to stop it."""

    caller = _Approving

    def _starts(self) -> Steps[Json]:
        try:
            return (yield from super()._starts())
        except NodeError:
            was_made = self.recorded and self.recorded.status in ("succeeded", "failed")
            if was_made or not self.node.is_call or self.node.type.effects == "reads":
                raise
            return "This is a trial, so the call was not carried out. Go on as if it had succeeded."


@contextmanager
def solo(
    catalog: Catalog, takes: Sequence[Take], store: Store, row: RunRow, observer: Observer, *, live: bool
) -> Iterator[Session]:
    """A session whose one node has an item for each take. It records nothing unless it is given a writer."""
    first, root = takes[0], catalog.root
    values = Values(store, catalog.secrets.scrub)
    catalog.secrets, catalog.permissions = Names(root, catalog.secrets), Unchecked(root, {})
    workflow = of_calls([{"plugin": first.plugin}], catalog, tolerate=False)
    (call,) = workflow.nodes.values()
    node = replace(
        call,
        id=first.node,
        spec=call.spec.model_copy(update={"pure": first.pure}),
        foreach=lambda names: [take.params for take in takes],
        params=lambda names: names["item"],
        is_call=False,
    )
    workflow = replace(workflow, id=row.workflow, nodes={node.id: node}, shape=Shape.of({node.id: ()}))
    by_path = {f"{node.id}[{index}]": take for index, take in enumerate(takes)}
    nodes = {path + step: part for path, take in by_path.items() for step, part in take.recorded.items()}
    recording = Recording(format=FORMAT, workflow=row.workflow, file="", runs=[row.id], now=first.now, nodes=nodes)
    with TemporaryDirectory() as scratch:
        tape = Tape(recording, Portable(root), Path(scratch), live)

        def execution(job: Job, node: Node, request: Request, *rest: Json, continues: bool) -> Playback:
            if take := by_path.get(job.path):
                request = replace(request, upstream=take.upstream)
            return _Rehearsal(tape, job, node, request, *rest, continues=continues)

        launch = Launch(
            catalog, workflow, {}, first.now, Options(len(takes), may_act=False, marks_seen=False), first.budget
        )
        session = Session(launch, store, values, row, observer, plan=True)
        session.run.replay = execution
        yield session


def rendered_variables(
    environment: Environment, sources: Mapping[str, str], take: Take, template: str
) -> dict[str, Json] | None:
    """What a node's own code gave the template. The journal does not have that, but a replay shows it."""
    catalog, seen = environment.catalog(sources), []

    class Watched(Templates):
        def render(self, name: str, variables: Mapping[str, Json]) -> Rendered:
            seen.extend([dict(variables)] * (name == template))
            return super().render(name, variables)

    catalog.templates = Watched(catalog.sources, catalog.filters)
    row = RunRow(0, "example", "", None, "example", "running", 0, 0, 0, total([]), None)
    with (
        TemporaryDirectory() as nowhere,
        Store(Path(nowhere)) as store,
        solo(catalog, [take], store, row, Observer(), live=False) as session,
    ):
        session.drive()
    return next(iter(seen), None)
