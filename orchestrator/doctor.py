"""Checking that a project can run on this machine. One broken part hides no other."""

import os
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from . import limits
from .config import FILE, Config, Settings
from .document import Document
from .engine.cache import Cache
from .engine.cluster.connection import connect
from .engine.cluster.settings import Dask
from .environment import Environment
from .errors import InvalidProject, OrchestratorError, UsageError, missing_extra
from .journal.store import Store
from .launcher import NO_CLUSTER
from .models.config import ModelConfig
from .models.embedded.source import DEFAULT_REPOSITORY, Repository, cache_folder
from .models.model import RemoteModel
from .models.pool import Gates, Models
from .models.probe import Probe, Status
from .plugins.code import Code
from .plugins.lifecycle import BUILT_IN, Choice, Plugins
from .plugins.permissions import Permissions
from .readiness import unready
from .secrets import REFERENCE, SHORTEST, Secrets
from .sources import Sources
from .state import FOLDER
from .stop import Stop
from .text import read_definition
from .values import Json, dumps
from .workflow.catalog import Catalog, workflow_files

Results = Iterable[tuple[Status, str]]

_EMBEDDED = ModelConfig(provider="embedded")
_UNTIL_MENDED = f"it cannot be checked until {FILE} is mended."
_PROBED = {"retries": 0, "fallback": None, "requests_per_minute": None, "tokens_per_minute": None}
_PATIENCE = 120  # in seconds; a local server may have to load the model first
_LOW_DISK = 200 * limits.MB
_FEATURES = {"local": "The embedded model", "documents": "Reading documents", "sql": "PostgreSQL", "mcp": "MCP"}


@dataclass(frozen=True)
class Finding:
    part: str
    status: Status
    message: str  # with the mend, unless it is ok


def examine(root: Path, *, offline: bool = False) -> Iterator[Finding]:
    """Findings as they are made. `offline` calls no model and no cluster."""
    with ExitStack() as stack:
        doctor = _Doctor(root, offline, stack)
        for part, check in doctor.parts():
            for status, message in _guarded(check):
                yield Finding(part, status, doctor.secrets.scrub_message(message))


def _guarded(check: Callable[[], Results]) -> Results:
    try:
        yield from check()
    except InvalidProject as error:
        yield from (("failed", str(problem)) for problem in error.problems)
    except (OrchestratorError, OSError) as error:
        yield "failed", str(error)


class _Doctor:
    def __init__(self, root: Path, offline: bool, stack: ExitStack) -> None:
        self._root, self._offline, self._stack = root, offline, stack
        self.secrets = Secrets(root)
        self._written = _values(root, FILE)
        self._is_unreadable = self._written is None and (root / FILE).exists()
        self._settings = _valid_settings(self._written)
        self._models = {name: _valid_model(one) for name, one in (self._settings.models or {}).items()}
        self._grants = self._settings.permissions.model_dump(by_alias=True) if self._settings.permissions else {}
        self._catalog: Catalog | None = None
        self._reported = ""

    def parts(self) -> Iterator[tuple[str, Callable[[], Results]]]:
        yield from {"config": self._config, "plugins": self._plugins, "skills": self._skills}.items()
        files = workflow_files(self._root)
        yield from (("workflows", partial(self._workflow, file)) for file in files)
        if not files:
            yield (
                "workflows",
                lambda: [("warning", "there are none.\nName your project with -C, or: orchestrator init")],
            )
        yield from ((f"model {name}", partial(self._model, name)) for name in {"default": None, **self._models})
        if self._settings.dask:
            yield "cluster", self._cluster
        yield from {"secrets": self._secrets, "folders": self._folders, "extras": _extras}.items()
        yield from {"journal": partial(_journal, self._root), "cache": partial(_cache, self._root)}.items()

    def _config(self) -> Results:
        for name, model in self._models.items():
            if model and model.api_key and not REFERENCE.search(model.api_key):
                self.secrets.conceal(f"{name}.api_key", model.api_key)
                if len(model.api_key) >= SHORTEST:
                    mend = "Move it to .env as MODEL_KEY=..., and write api_key: ${secret.MODEL_KEY}"
                    yield "warning", f'the key of model "{name}" is in plain text.\n{mend}'
        Config(self._root)
        yield "ok", f"{FILE} is valid" if (self._root / FILE).exists() else f"there is no {FILE}, so defaults apply"

    def _plugins(self) -> Results:
        """Also makes the catalog, from as much of the settings and the plugins as can be used."""
        code, choice = Code(self._root), Choice(self._settings.plugins, self._grants, self._settings.skills)
        try:
            plugins = self._stack.enter_context(Environment(self._root, Gates())).plugins
        except OrchestratorError as error:
            if isinstance(error, UsageError) and not isinstance(error, InvalidProject):
                yield "failed", str(error)
            try:
                plugins = Plugins(code, choice, self.secrets)
            except UsageError as conflict:
                if str(conflict) != str(error):
                    yield "failed", str(conflict)
                plugins = Plugins(code, Choice({}, self._grants, choice.skills), self.secrets)
            self._stack.callback(plugins.close)
        permissions = Permissions(self._root, self._grants)
        models = self._pool({name: one or _EMBEDDED for name, one in self._models.items()}, plugins)
        self._catalog = Catalog(Sources(self._root, {}), code, plugins, models, self.secrets, permissions)
        registry = plugins.registry
        yield from (("failed", f'"{name}" was skipped: {reason}') for name, reason in registry.skipped.items())
        started = [f"{name} {one.version}" for name, one in registry.plugins.items() if name != BUILT_IN]
        yield ("skipped", _UNTIL_MENDED) if self._is_unreadable else ("ok", f"started: {', '.join(started) or 'none'}")

    def _pool(self, configs: dict[str, ModelConfig], plugins: Plugins) -> Models:
        providers = plugins.registry.providers
        return Models(configs, self._root, self.secrets.fill, lambda _: None, lambda *_: None, None, providers)

    @property
    def _usable(self) -> Catalog:
        if self._catalog is None:
            raise UsageError("it cannot be checked until the plugins start.")
        return self._catalog

    def _skills(self) -> Results:
        listed = self._usable.skills.listed()
        yield from (("failed", f'"{skill.name}": {skill.problem}') for skill in listed if skill.problem)
        yield "ok", f"loaded: {', '.join(skill.name for skill in listed if not skill.problem) or 'none'}"

    def _workflow(self, file: str) -> Results:
        lacks = [str(problem) for problem in unready(self._usable, self._usable.workflow(file))]
        self._reported += "".join(lacks)
        return [("failed", lack) for lack in lacks] or [("ok", f"{file} is valid")]

    def _model(self, name: str) -> Results:
        catalog, config = self._usable, self._models.get(name, _EMBEDDED)
        if config is None or self._is_unreadable:
            return [("skipped", _UNTIL_MENDED)]
        is_wanted = name in self._models or name in catalog.models_in_use
        if problem := catalog.models.check(name):
            self._reported += problem
            return [("failed" if is_wanted else "warning", problem.removeprefix(f'model "{name}": '))]
        if config.provider == "embedded" and not config.path:
            source = Repository.named(config.model or DEFAULT_REPOSITORY, config.revision, config.file)
            if not source.path.exists():
                mend = f"Its first call downloads it to {cache_folder()}; or name a server under models: in {FILE}."
                return [("warning", f"{source.name} is not on this machine yet, so it was not tried.\n{mend}")]
        if self._offline or not is_wanted:
            return [("skipped", f"{catalog.models.label(name)} was not called")]
        config = config.model_copy(update=_PROBED | {"request_timeout": min(config.request_timeout, _PATIENCE)})
        is_remote = config.provider == "openai_compatible"
        endpoint = RemoteModel(name, config, Gates(), self.secrets.fill).endpoint(Stop()) if is_remote else None
        with closing(self._pool({name: config}, catalog.plugins)) as models:
            return list(Probe(models, name, endpoint).findings())

    def _cluster(self) -> Results:
        try:
            settings = Dask.model_validate(self._settings.dask)
        except ValueError:
            return [("skipped", _UNTIL_MENDED)]
        if settings.address in (None, "", NO_CLUSTER) or self._offline:
            return [("skipped", f"{settings.address or 'no scheduler'} was not called")]
        with closing(connect(settings, self._root)) as client:
            address, threads = client.scheduler.address, client.nthreads()
        found: list[tuple[Status, str]] = [
            ("ok", f"{address}: workers: {len(threads)}, threads: {sum(threads.values())}")
        ]
        if not re.match(r"tls://|tcp://(127\.|localhost:|\[::1\])", address):
            found.append(
                ("warning", f"{address} is not encrypted, and secrets pass through it.\nSet up TLS, under dask.tls.")
            )
        return found

    def _secrets(self) -> Results:
        users: dict[str, list[str]] = defaultdict(list)
        for file in (FILE, *workflow_files(self._root)):
            for name in dict.fromkeys(re.findall(r"\$\{[^}]*?\bsecret\.(\w+)", dumps(_values(self._root, file)))):
                users[name].append(file)
        values = {name: self.secrets.find(name) for name in users}
        for name, value in values.items():
            if value is None and f'secret "{name}"' not in self._reported:
                yield "warning", f"{name}, which {users[name][0]} uses, is not set.\n{self.secrets.how_to_set(name)}"
            elif value and len(value) < SHORTEST:
                yield "warning", f"{name} is too short to be scrubbed from runs.\nUse {SHORTEST} characters or more."
        if os.name == "posix" and (dotenv := self._root / ".env").is_file() and dotenv.stat().st_mode & 0o044:
            yield "warning", "other users of this machine can read .env.\nRun: chmod 600 .env"
        yield "ok", f"set: {', '.join(name for name, value in values.items() if value) or 'none'}"

    def _folders(self) -> Results:
        faults = [_unwritable(self._root)]
        for entry in self._grants.get("fs.read", ()):
            if not os.access(self._root / os.path.expanduser(entry), os.R_OK):
                faults.append(f"{entry}, under fs.read, is missing or unreadable.\nCorrect it in {FILE}, or mount it.")
        faults += [_unwritable(self._root / os.path.expanduser(entry)) for entry in self._grants.get("fs.write", ())]
        for program in self._grants.get("shell.exec", ()):
            if not shutil.which(program) and not shutil.which(self._root / program):
                faults.append(f"{program}, under shell.exec, is not on PATH.\nInstall it, or take it out of {FILE}.")
        return [("failed", fault) for fault in faults if fault] or [("ok", "all that is permitted can be reached")]


def _values(root: Path, file: str) -> Json:
    """None if it cannot be read, which the check of that file reports."""
    with suppress(OrchestratorError, OSError):
        return Document(file, read_definition(root / file, file)).value or {}
    return None


def _valid_settings(written: Json) -> Settings:
    valid = {}
    for key, value in written.items() if isinstance(written, dict) else ():
        with suppress(ValueError):
            Settings.model_validate({key: value})
            valid[key] = value
    return Settings.model_validate(valid)


def _valid_model(written: Json) -> ModelConfig | None:
    with suppress(ValueError):
        return ModelConfig.model_validate(written)
    return None


def _unwritable(path: Path) -> str | None:
    existing = next((one for one in (path, *path.parents) if os.path.exists(one)), path)
    try:
        with path.open("r+b") if path.is_file() else tempfile.TemporaryFile(dir=existing):
            return None
    except OSError as error:
        return f"{path} cannot be written ({error.strerror}).\nCheck that {existing} is a folder that you may write to."


def _extras() -> Results:
    lacking: dict[str, bool] = defaultdict(bool)
    for line in metadata.requires("replay-orchestrator") or ():
        if (extra := re.search(r"extra == .([\w-]+)", line)) and extra[1] not in ("dev", "all"):
            lacking[extra[1]] |= not any(metadata.distributions(name=Requirement(line).name))
    for name in filter(lacking.__getitem__, lacking):
        yield "skipped", missing_extra(_FEATURES.get(name, name), name)
    yield "ok", f"installed: {', '.join(name for name, lacks in lacking.items() if not lacks) or 'none'}"


def _journal(root: Path) -> Results:
    if fault := _unwritable(root / FOLDER / "cache"):
        yield "failed", fault
        return
    if (free := shutil.disk_usage(root).free) < _LOW_DISK:
        yield "warning", f"its disk has {limits.megabytes(free)} free.\nMake room, or: orchestrator prune --keep 20"
    with Store(root) as store:
        if store.file.exists() and not os.access(store.file, os.W_OK):
            yield "failed", f"{store.file} is read-only.\nRun orchestrator as its owner, or change its owner."
        if (verdict := store.query("PRAGMA quick_check(1)")[0][0]) != "ok":
            mend = "Restore it from a backup, or move it away to start with an empty history."
            yield "failed", f"{store.file} is damaged: {' '.join(verdict.split())}.\n{mend}"
        else:
            yield "ok", f"it is sound; runs: {store.query('SELECT count(*) FROM runs')[0][0]:,}"


def _cache(root: Path) -> Results:
    yield "ok", f"entries: {Cache(root).report(clear=False)['entries']:,}"
