"""Running today's workflow against a recording. Nothing is written, and nothing outside the process is reached."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ..engine.planner import Directive, Mode, Pin, Target
from ..engine.run import Options
from ..engine.session import Launch, Session
from ..environment import Environment
from ..errors import NodeError
from ..journal import runs, seals
from ..journal.content import Values
from ..journal.history import Record
from ..journal.records import Snapshot, Usage, total
from ..journal.runs import RunRow
from ..journal.store import Store
from ..launcher import Launcher, Settings
from ..observer import Observer
from ..paths import parent, split
from ..plugins.permissions import Permissions
from ..secrets import Secrets, mask
from ..values import Json
from ..workflow.expressions import expression
from .divergence import Divergence, between
from .playback import Playback, Tape
from .recording import Portable, RecordedNode, Recording, flattened, recorded_node, recording_of, tolerated
from .trajectory import Trajectory


@dataclass(frozen=True)
class Replay:
    run_id: str
    workflow: str
    divergences: list[Divergence]  # the first is the first in the workflow; what follows each was not replayed
    nodes: dict[str, RecordedNode]  # as they went today, by path
    not_executed: list[str]  # those that gave their recorded value
    outputs: dict[str, Json]
    trajectories: dict[str, dict[str, Trajectory]]  # of a live replay: by path, "recorded" and "live"
    usage: Usage
    notices: list[str]

    @property
    def matches(self) -> bool:
        return not self.divergences

    def to_json(self) -> dict[str, Json]:
        fields = asdict(replace(self, nodes={}))
        return fields | {"matches": self.matches, "nodes": {path: node.status for path, node in self.nodes.items()}}


def replay(environment: Environment, run: str | None = None, *, live: bool = False) -> Replay:
    """With `live`, the models are really called, and all else comes from the record."""
    return play(environment, read_run(environment, run), live=live)


def read_run(environment: Environment, run: str | None) -> Recording:
    with Store(environment.root) as store:
        record = Record(store, Values(store), runs.find(store, run))
        used = [use for node in record.nodes.values() for use in node.get("uses", ()) if use.startswith("secret ")]
        for name in (seals.KEY, *record.start["secrets"], *(use.removeprefix("secret ") for use in used)):
            environment.secrets.find(name)  # so that it is scrubbed from now on
        return recording_of(record)


def play(environment: Environment, recording: Recording, *, live: bool = False) -> Replay:
    launch = _launch(environment, recording)
    run_id, portable = recording.runs[0], Portable(environment.root, recording.runs, environment.secrets.scrub)
    row = RunRow(0, run_id, recording.workflow, None, run_id, "running", 0, 0, 0, total([]), None)
    with TemporaryDirectory() as scratch, Store(Path(scratch)) as store:
        tape, values = Tape(recording, portable, Path(scratch), live), Values(store, environment.secrets.scrub)
        session = Session(launch, store, values, row, Observer(), plan=True)
        session.run.replay = partial(Playback, tape)
        if session.drive():
            raise KeyboardInterrupt
        top = {node.id: session.graph.parts[node.id] for node in launch.workflow.ordered}
        snapshots = dict(flattened(top, values))
        nodes = {path: recorded_node(snapshot, values) for path, snapshot in snapshots.items()}
        trajectories = _trajectories(tape, nodes) if live else {}
        found = [way["live"].against(way["recorded"], path) for path, way in trajectories.items()]
        found += _changed_ends(tape, {path: nodes[path] for path in top} if live else nodes, snapshots)
        found += () if live or tape.divergences else _changed_tolerance(recording, snapshots)
        by_node = {one.node: one for one in reversed(found) if one} | tape.divergences
        by_node = by_node or {one.node: one for one in _newly_blocked(recording, nodes)}
        order = {path: position for position, path in enumerate({**nodes, **recording.nodes})}
        paths = sorted(by_node, key=lambda path: [order[step] for step in reversed(list(_upward(path)))])
        divergences = [by_node[path] for path in paths]
        try:
            outputs = session.graph.outputs()
        except NodeError as error:
            outputs = {}
            if recording.outputs:
                divergences.append(Divergence("", str(error)))
        if not (divergences or live):
            divergences += filter(
                None, [between("", "the outputs differ", portable(outputs), portable(recording.outputs))]
            )
        if not divergences:
            names = session.graph.names(tuple(top)) | {"outputs": outputs}
            divergences += _broken(recording.assertions, names)
    given = [path for path, snapshot in snapshots.items() if snapshot.get("origin") == "reused"]
    # What the nodes have to say was said in the run, and would bury what the replay has.
    notices = [notice for notice in session.run.notices if live or notice.partition(": ")[0] not in snapshots]
    spent = session.run.meter.spent
    return Replay(run_id, recording.workflow, divergences, nodes, given, outputs, trajectories, spent, notices)


class Names(Secrets):
    """Each secret reads as the journal has it, whether or not it is set here."""

    def __init__(self, root: Path, real: Secrets) -> None:
        super().__init__(root)
        self._real = real

    def find(self, name: str) -> str:
        self.names.add(name)
        return mask(name)

    def scrub(self, text: str) -> str:
        return self._real.scrub(text)


class Unchecked(Permissions):
    """A write is the one effect that needs a path from the permissions in order to be looked up."""

    def write(self, path: str) -> Path:
        return self._resolve(path.replace("<project>", str(self.root)))


def _launch(environment: Environment, recording: Recording) -> Launch:
    launcher, root = Launcher(environment, Settings()), environment.root
    catalog = launcher.catalog()
    catalog.secrets, catalog.permissions = Names(root, environment.secrets), Unchecked(root, {})
    top = catalog.successor(recording.file, recording.workflow)
    for file, node, override in recording.overrides:
        catalog.override(top if file == recording.file else file, node, override)
    declared = catalog.reader(top).inputs
    given = {name: value for name, value in recording.inputs.items() if name in declared}
    workflow, inputs = launcher.check(catalog, top, given)
    options = Options(environment.config.workers, overrides=[override for _, _, override in recording.overrides])
    pins = [
        Target(split(path), Mode.OMIT, "", Pin("its recorded value", node.output))
        for path, node in recording.nodes.items()
        if node.pinned == "node"
    ]
    return Launch(catalog, workflow, inputs, recording.now, options, workflow.budget, Directive(targets=tuple(pins)))


def _changed_ends(
    tape: Tape, nodes: Mapping[str, RecordedNode], snapshots: Mapping[str, Snapshot]
) -> Iterator[Divergence]:
    """The nodes that end in another way, or are gone with their effects, unless another divergence is the cause."""
    recorded, explained = tape.recording.nodes, {up for path in tape.divergences for up in _upward(path)}
    for path in reversed({**recorded, **nodes}):  # parts before the nodes that hold them
        now, then = nodes.get(path), recorded.get(path)
        if path in explained or tape.is_left_out(path) or (now and now.status == "blocked"):
            continue
        if now and now.status != (then.status if then else "succeeded") and (then or now.status != "skipped"):
            message = f"it ends in another way{f' ({now.error})' * bool(now.error)}"
            yield Divergence(path, message, expected=now.status, recorded=then.status if then else None)
            explained.update(_upward(path))
        elif then and not now and not tape.live and then.status == "succeeded" and _is_missed(path, tape, snapshots):
            yield Divergence(path, "it is in the recording, but is no longer run")


def _changed_tolerance(recording: Recording, snapshots: Mapping[str, Snapshot]) -> Iterator[Divergence]:
    if recording.tolerated is not None:
        now, ways = set(tolerated(snapshots)), ("the failure stops what follows", "the run goes on")
        for path in now.symmetric_difference(recording.tolerated) & snapshots.keys() & recording.nodes.keys():
            if snapshots[path]["status"] == recording.nodes[path].status:
                message = "its failure is handled in another way"
                yield Divergence(path, message, expected=ways[path in now], recorded=ways[path not in now])


def _newly_blocked(recording: Recording, nodes: Mapping[str, RecordedNode]) -> Iterator[Divergence]:
    for path, now in nodes.items():
        if (
            now.status == "blocked"
            and (then := recording.nodes.get(path))
            and then.status not in ("blocked", "not_run")
        ):
            yield Divergence(path, "it ends in another way", expected=now.status, recorded=then.status)


def _upward(path: str) -> Iterator[str]:
    while path:
        yield path
        path = parent(path)


def _is_missed(path: str, tape: Tape, snapshots: Mapping[str, Snapshot]) -> bool:
    """Whether it would have been run by now, were it still asked for."""
    if not (holder := parent(path)):
        return True
    held = snapshots.get(holder)
    if not held or held["status"] != "succeeded" or held.get("origin") == "reused":
        return False
    optional = [effect.prefix for effect in tape.recording.nodes[holder].effects if effect.optional and effect.prefix]
    return not path.startswith(tuple(holder + prefix for prefix in optional))


def _trajectories(tape: Tape, nodes: Mapping[str, RecordedNode]) -> dict[str, dict[str, Trajectory]]:
    pairs = {path: (tape.recording.nodes.get(tape.place(path)), node) for path, node in nodes.items() if node.chats}
    return {
        path: {"recorded": Trajectory.of(then), "live": Trajectory.of(now)}
        for path, (then, now) in pairs.items()
        if then
    }


def _broken(assertions: list[str], names: Mapping[str, Json]) -> Iterator[Divergence]:
    for assertion in assertions:
        try:
            holds = expression(source[2:-1] if (source := assertion.strip()).startswith("${") else source)(names)
            if holds is not True:
                verdict = "does not hold" if holds is False else "must give true or false"
                yield Divergence("", f"the assertion {verdict}: {assertion}")
        except NodeError as error:
            yield Divergence("", f"the assertion {assertion} cannot be worked out: {error}")
