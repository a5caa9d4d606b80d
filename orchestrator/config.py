"""`orchestrator.yaml`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from . import limits
from .document import Document
from .errors import InvalidProject, NodeError, Place, Problem, message_and_hint
from .models.config import ModelConfig
from .secrets import REFERENCE, Secrets
from .text import read_definition
from .validation import Strict, read_model
from .values import Json

if TYPE_CHECKING:
    from .engine.cluster.settings import Dask

FILE = "orchestrator.yaml"
# Workers mostly wait on models, so their number has nothing to do with the number of cores.
DEFAULT_WORKERS = 64

Entries = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value or [])]


def _by_name(value: Json) -> Json:
    """Plugins as a list of names, or with settings for each. `false` turns an installed one off."""
    entries = [value] if isinstance(value, str | dict) else value or []
    if not isinstance(entries, list):
        raise ValueError("must be a list of names, or a mapping from each name to its settings")
    merged: dict[str, Json] = {}
    for entry in entries:
        merged |= entry if isinstance(entry, dict) else {str(entry): {}}
    return {name: None if one is False else {} if one is True or one is None else one for name, one in merged.items()}


class Grants(Strict):
    read: Entries = Field([], alias="fs.read")
    write: Entries = Field([], alias="fs.write")
    http: Entries = Field([], alias="network.http")
    shell: Entries = Field([], alias="shell.exec")


def _address(value: str) -> str:
    if not re.match(r"https?://[^/\s]", value) and not REFERENCE.match(value):
        raise ValueError("must be the address of an OTLP/HTTP collector, such as http://127.0.0.1:4318")
    return value


class Tracing(Strict):
    endpoint: Annotated[str, AfterValidator(_address)]
    headers: dict[str, str] = Field({})
    service_name: str = "orchestrator"
    content: bool = False
    timeout: Annotated[float, Field(gt=0, le=60)] = 2


def _as_cluster(value: Json) -> Json:
    return {"address": value} if isinstance(value, str) else value or None


class Settings(Strict):
    """The parts that are plain mappings here are read by themselves, so a project pays only for those it has."""

    dask: Annotated[dict[str, Json] | None, BeforeValidator(_as_cluster)] = None
    models: dict[str, Json] | None = None
    permissions: Grants | None = None
    plugins: Annotated[dict[str, dict[str, Json] | None], BeforeValidator(_by_name)] = Field({})
    strict_subscribers: bool = False
    skills: Entries = Field([])
    serve: dict[str, Json] | None = None
    traces: dict[str, Json] | None = None
    workers: Annotated[int, Field(ge=1, le=limits.WORKERS, strict=True)] = DEFAULT_WORKERS


class Config:
    """Raises InvalidProject with every mistake in the file."""

    def __init__(self, root: Path) -> None:
        self.models: dict[str, ModelConfig] = {}
        self.permissions: dict[str, list[str]] = {}
        self.plugins: dict[str, dict[str, Json] | None] = {}
        self.skills: list[str] = []
        self.dask: Dask | None = None
        self.traces: Tracing | None = None
        self.serve: dict[str, Json] | None = None  # as written, at ("serve",) in the document
        self.document: Document | None = None
        self.workers, self.strict_subscribers = DEFAULT_WORKERS, False
        try:
            self.document = document = Document(FILE, read_definition(root / FILE, FILE))
        except FileNotFoundError:
            return
        except NodeError as error:
            raise InvalidProject([Problem(*message_and_hint(error), Place(FILE))]) from None
        except InvalidProject as error:
            raise InvalidProject(map(_without_keys, error.problems)) from None
        if document.value and (settings := read_model(Settings, document.value, document)):
            self.workers, self.strict_subscribers = settings.workers, settings.strict_subscribers
            self.plugins, self.skills, self.serve = settings.plugins, settings.skills, settings.serve
            _check_expressions(self.plugins, document, ("plugins",))
            self.permissions = settings.permissions.model_dump(by_alias=True) if settings.permissions else {}
            if settings.traces is not None:
                _check_expressions(settings.traces, document, ("traces",))
                self.traces = read_model(Tracing, settings.traces, document, ("traces",))
            if settings.dask is not None:
                from .engine.cluster import settings as cluster

                self.dask = read_model(cluster.Dask, settings.dask, document, ("dask",))
            for name, written in (settings.models or {}).items():
                _check_expressions(written, document, ("models", name))
                if model := read_model(ModelConfig, written, document, ("models", name)):
                    self.models[name] = model
        if document.problems:
            raise InvalidProject(map(_without_keys, document.problems))

    def conceal(self, secrets: Secrets) -> None:
        """Have the models' keys scrubbed from the start, whether or not the run calls them."""
        for name, model in self.models.items():
            for secret in REFERENCE.findall(model.model_dump_json()):
                secrets.find(secret)
            if model.api_key and not REFERENCE.search(model.api_key):
                secrets.conceal(f"{name}.api_key", model.api_key)


def _check_expressions(value: Json, document: Document, at: tuple[str, ...]) -> None:
    if isinstance(value, dict):
        for key, item in value.items():
            _check_expressions(item, document, (*at, key))
    elif isinstance(value, str) and (found := re.search(r"\$\{(?:env\.)?([^}]*)\}", REFERENCE.sub("", value))):
        hint = f"Write ${{secret.{found[1]}}}: it is read from the environment, then from .env."
        document.report(at, "the only expression that settings can hold is a secret", hint, word=found[0])


def _without_keys(problem: Problem) -> Problem:
    """A line that may hold a key in plain text is not shown."""
    place = problem.place
    if place and re.search("key|token(?!s)|auth|://[^/]*@", place.text, re.IGNORECASE) and "${" not in place.text:
        message = re.sub(r', not .*|(?<=^unknown key) "[^"]*[:：=].*', "", problem.message)
        return Problem(message, problem.hint, Place(place.file, place.line, place.column))
    return problem
