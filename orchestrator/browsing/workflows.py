"""A project's workflows as their files stand, broken ones included."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from ..environment import Environment
from ..errors import InvalidProject, NodeError, NotFound, Problem, UsageError, suggest
from ..journal.store import Store
from ..prompts.folder import FOLDER
from ..readiness import unready
from ..results import RunSummary, run_summary
from ..values import Json, plain
from ..workflow.catalog import Catalog, declared_id, workflow_files
from ..workflow.graph import Workflow
from ..workflow.inputs import bind, check_open
from .listing import chosen


@dataclass(frozen=True)
class WorkflowOverview:
    name: str  # its file's, less the ending
    id: str  # which its runs are kept under
    file: str
    description: str
    workflow: Workflow | None  # None while it has problems
    problems: list[Problem]
    lacks: list[Problem]  # what this machine needs to run it: secrets, models, permissions
    templates: dict[str, str]  # with their descriptions; those that they include and its sub-workflows' too
    last_run: RunSummary | None


def overviews(environment: Environment, name: str | None = None) -> list[WorkflowOverview]:
    """Of all, or of the one with this name or id."""
    files = _files(environment.root)
    if name is not None:
        found = _known(environment.root, files, name)
        files = {found: files[found]}
    with Store(environment.root) as store:
        return [_overview(environment.catalog(), store, *named) for named in files.items()]


def input_mistakes(catalog: Catalog, name: str, given: Mapping[str, Json]) -> dict[str, str]:
    files = _files(catalog.root)
    declared, mistakes = catalog.reader(files[_known(catalog.root, files, name)]).inputs, {}
    for key in dict.fromkeys([*declared, *map(plain, given)]):
        if key not in declared:
            mistakes[key] = f'the workflow has no input "{key}". {suggest(key, declared, "Its inputs are")}'
            continue
        try:
            value = bind({key: declared[key]}, {key: given[key]} if key in given else {}, catalog.root)
            check_open(declared, value if key in given else {}, catalog.permissions)
        except InvalidProject as error:
            problem = error.problems[0]  # the hint of one that has a place is for the command line
            mistakes[key] = problem.message if problem.place else f"{problem.message}. {problem.hint}"
        except NodeError as error:
            mistakes[key] = str(error)
    return mistakes


def _files(root: Path) -> dict[str, str]:
    """By name. Of flow.yaml and flow.yml, each keeps its ending."""
    paths = [PurePosixPath(file) for file in workflow_files(root)]
    counts = Counter(path.stem for path in paths)
    return {path.stem if counts[path.stem] == 1 else path.name: str(path) for path in paths}


def _known(root: Path, files: Mapping[str, str], name: str) -> str:
    if name in files:
        return name
    for known, file in files.items():
        if (declared_id(root, file) or PurePosixPath(file).stem) == name:
            return known
    raise NotFound(f'there is no workflow "{name}". {suggest(name, files, "The workflows are")}')


def _overview(catalog: Catalog, store: Store, name: str, file: str) -> WorkflowOverview:
    workflow, problems, written = None, list[Problem](), dict[str, Json]()
    try:
        written = catalog.reader(file).document.value["workflow"]
        workflow = catalog.workflow(file)
    except InvalidProject as error:
        scrub = catalog.secrets.scrub_message  # an error of the project's code may quote one
        problems += [replace(one, message=scrub(one.message), hint=scrub(one.hint)) for one in error.problems]
    except UsageError as error:  # it was deleted since the folder was listed
        problems.append(Problem(str(error)))
    its_id = workflow.id if workflow else str(written.get("id") or PurePosixPath(file).stem)
    last = chosen(store, its_id, 1, {})
    return WorkflowOverview(
        *(name, its_id, file, str(written.get("description") or ""), workflow, problems),
        lacks=unready(catalog, workflow) if workflow else [],
        templates=_templates(catalog),
        last_run=run_summary(last[0]) if last else None,
    )


def _templates(catalog: Catalog) -> dict[str, str]:
    """Those that the checks have read."""
    found = {}
    for file in sorted(catalog.sources.texts):
        if (name := file.removeprefix(f"{FOLDER}/")) != file:
            with suppress(NodeError):
                found[name] = catalog.templates.find(name).front.description or ""
    return found
