"""`Context`: a node's only way to the world."""

import inspect
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from os import PathLike, fspath
from pathlib import Path
from typing import Literal, Protocol

from ..errors import NodeError, NotDelivered
from ..values import Json, plain
from .code import Code
from .node_type import Description
from .shapes import (
    Call,
    Completed,
    Decision,
    FileText,
    Outcome,
    Prompt,
    Reply,
    Response,
    Skill,
    SkillSummary,
    TemplateInfo,
)
from .workspace import Workspace

File = str | PathLike[str]


class Rejected(BaseException):
    """Raise it when a person has said no: the node is `rejected`, whatever `retry` and `on_error` say."""


class Skipped(BaseException):
    """Raise it to end the node as `skipped`. An item of a `foreach` reads as null."""


class Host(Protocol):
    """The engine, in this process or at the other end of a pipe. Only JSON passes, and the call to `perform`."""

    def request(
        self, operation: str, arguments: Mapping[str, Json], perform: Callable[[], Json] | None = None
    ) -> Json: ...


class Context:
    """Each effect is checked against the permissions and recorded.

    After a crash, a retry or a wait, the node's function starts again from its top, and effects that succeeded
    are answered from the record. So it should do nothing lasting except through these methods.
    """

    def __init__(self, host: Host, code: Code, memo: dict[str, object] | None = None) -> None:
        """`memo` outlives a start of the node's function, where the host can arrange that."""
        self._host, self._code, self._memo = host, code, {} if memo is None else memo

    @property
    def now(self) -> datetime:
        """The run's clock, which a rerun keeps."""
        return datetime.fromisoformat(self._ask("now"))

    @property
    def upstream(self) -> dict[str, Json]:
        """The values of the nodes that `edges` lead from."""
        values: dict[str, Json] = self._ask("upstream")
        return values

    @property
    def config(self) -> dict[str, Json]:
        """The settings of the plugin that this node type belongs to."""
        settings: dict[str, Json] = self._ask("config")
        return settings

    @property
    def storage(self) -> Path:
        """That plugin's own folder. What a node does there is not recorded."""
        return Path(self._ask("storage"))

    def notice(self, text: str) -> None:
        """Tell the user something. It is kept with the run."""
        self._ask("notice", text=text)

    def note(self, kind: str, data: Json) -> None:
        """Keep something among the node's effects, for `show` and the log."""
        self._ask("note", kind=kind, data=data)

    def workspace(self, folder: File) -> Workspace:
        """A folder whose changes, by commands too, are recorded. They are taken back if the node fails."""
        return Workspace(self._ask, fspath(folder))

    def bookmark(self, state: object) -> None:
        """Offer the function's next start a short cut to here. `state` must not be changed afterwards."""
        self._ask("bookmark")
        self._memo["bookmark"] = state

    def skip_to_bookmark(self) -> object:
        """The state of the last bookmark, with all effects before it taken as made. None if there is none."""
        if "bookmark" in self._memo:
            self._ask("skip_to_bookmark")
        return self._memo.get("bookmark")

    def secret(self, name: str) -> str:
        """From the environment, then `.env`. Its value is scrubbed from all that is stored."""
        return str(self._ask("secret", name=name))

    def list_files(self, folder: File = ".", glob: Sequence[str] = ("*",), exclude: Sequence[str] = ()) -> list[str]:
        """Sorted paths. Patterns ignore letter case, and match hidden files only where they spell the dot."""
        paths: list[str] = self._ask("list_files", folder=fspath(folder), glob=_many(glob), exclude=_many(exclude))
        return paths

    def read_files(
        self, paths: Iterable[File], *, skip_unreadable: bool = False, extract: bool = True
    ) -> list[FileText]:
        """The text of many files, as one effect. Those that are skipped are named in a notice."""
        listed = [fspath(path) for path in paths]
        files: list[FileText] = self._ask("read_files", paths=listed, skip_unreadable=skip_unreadable, extract=extract)
        return files

    def read_text(self, path: File, default: str | None = None, *, extract: bool = False) -> str:
        """A text file in any common encoding. A missing file is an error unless there is a default.

        With `extract`, a PDF, Word or HTML file gives its text.
        """
        return str(self._ask("read_text", path=fspath(path), default=default, extract=extract))

    def read_bytes(self, path: File) -> bytes:
        return b64decode(self._ask("read_bytes", path=fspath(path)))

    def write_text(self, path: File, text: str) -> str:
        """Write UTF-8 atomically, making folders as needed. Returns the path from the project."""
        return str(self._ask("write_file", path=fspath(path), text=text))

    def write_bytes(self, path: File, data: bytes) -> str:
        return str(self._ask("write_file", path=fspath(path), base64=b64encode(data).decode()))

    def render(self, template: str, variables: Mapping[str, Json]) -> Prompt:
        """Fill in a file of `prompt_templates/`."""
        prompt: Prompt = self._ask("render", template=template, variables=variables)
        return prompt

    def skills(self) -> list[SkillSummary]:
        """The project's skills, without those that are broken."""
        skills: list[SkillSummary] = self._ask("skills")
        return skills

    def skill(self, name: str) -> Skill:
        """A skill, as it was when the run first used it. All its content becomes part of the node's fingerprint."""
        skill: Skill = self._ask("skill", name=name)
        return skill

    def skill_file(self, name: str, path: str) -> str:
        """The text of one of a skill's files, by its path from the skill's folder."""
        return str(self._ask("skill_file", name=name, path=path))

    def chat(
        self,
        messages: Sequence[Mapping[str, Json]],
        *,
        model: str = "default",
        temperature: float | None = None,
        max_tokens: int | None = None,
        schema: Mapping[str, Json] | None = None,
        tools: Sequence[Mapping[str, Json]] | None = None,
        shown: bool = True,
    ) -> Reply:
        """One model call. `schema` asks for JSON of that shape; the caller checks what comes.

        Unless `shown` is false, the reply is streamed to whoever watches the run.
        """
        options = {"temperature": temperature, "max_tokens": max_tokens, "schema": schema, "tools": tools}
        given = {name: value for name, value in options.items() if value is not None}
        reply: Reply = self._ask("chat", model=model, messages=messages, shown=shown, **given)
        return reply

    def embed(self, texts: Sequence[str], *, model: str) -> list[list[float]]:
        """A vector for each text, from an embedding model of the settings."""
        vectors: list[list[float]] = self._ask("embed", model=model, texts=texts)
        return vectors

    def context_window(self, model: str = "default") -> int | None:
        """In tokens, if the model's settings give it."""
        tokens: int | None = self._ask("context_window", model=model)
        return tokens

    def tool_calling(self, model: str = "default") -> Literal["native", "json"]:
        """Whether the model makes tool calls itself, or must be asked for them through a JSON schema."""
        return "json" if self._ask("tool_calling", model=model) == "json" else "native"

    def send(self, method: str, url: str, *, headers: Mapping[str, str], body: str, timeout: float = 60) -> Response:
        """Inside the `perform` of an effect of your own: an HTTP request that is permitted, but not recorded."""
        response: Response = self._ask("send", method=method, url=url, headers=headers, body=body, timeout=timeout)
        return response

    def http(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        body: str | None = None,
        timeout: float = 60,
    ) -> Response:
        """One request, with any status as its result. Any method but GET, HEAD and OPTIONS is irreversible."""
        request = {"method": method.upper(), "url": url, "headers": headers or {}, "body": body}
        response: Response = self._ask("http", timeout=timeout, **request)
        return response

    def shell(
        self, command: Sequence[str], *, stdin: str = "", cwd: File = ".", env: Mapping[str, str] | None = None
    ) -> Completed:
        """Run a program with these arguments, with no shell. It is irreversible, and any exit code is a result."""
        completed: Completed = self._ask("shell", command=command, stdin=stdin, cwd=fspath(cwd), env=env or {})
        return completed

    def ask(self, message: str, content: Json = None, *, remind: Mapping[str, Json] | None = None) -> Decision:
        """Wait for a person to approve, edit or reject this exact content. The wait holds no thread.

        `remind` is `{"after": SECONDS, NODE_TYPE: PARAMS}`: a call that `approvals --remind` makes once it is due.
        """
        decision: Decision = self._ask("ask", message=message, content=content, remind=remind)
        return decision

    def workflow(self, name: str, inputs: Mapping[str, Json]) -> dict[str, Json]:
        """Run another workflow as part of this run, and return its outputs."""
        outputs: dict[str, Json] = self._ask("workflow", name=name, inputs=inputs)
        return outputs

    def node(self, node_type: str, params: Mapping[str, Json]) -> Json:
        """Use another node type, whose effects become this node's."""
        return self._ask("node", node_type=node_type, params=params)

    def function(self, reference: str, arguments: Mapping[str, Json], *, irreversible: bool = False) -> object:
        """Call `file.py:name` of the project. If it has a parameter called `ctx`, it gets this context.

        `irreversible` makes the whole call one effect, which is never repeated unasked.
        """
        self._ask("use_function", reference=reference)  # first, since it brings the code to a worker
        function = self._code.function(reference)
        given = dict(arguments)
        if _takes_context(function):
            given["ctx"] = Context(_Unwaiting(self._host), self._code) if irreversible else self
        if not irreversible:
            return function(**given)

        def perform() -> object:
            try:
                return function(**given)
            except Exception as error:  # as with an exit code, the function has said that it failed
                raise NotDelivered(self._code.describe(error)) from error

        request = {"function": reference, "args": plain(arguments)}
        return self.effect("function", request, perform, irreversible=True, summary=f"the call of {reference}")

    def parallel(self, calls: Sequence[Call], *, tolerate: bool = False) -> list[Outcome]:
        """Run node types side by side as parts of this node, each with its own snapshot, cache entry and timeout.

        If one fails, the others finish and NodeError is raised; or, with `tolerate`, its outcome has the error.
        The wait holds no thread.
        """
        outcomes: list[Outcome] = self._ask("parallel", calls=calls, tolerate=tolerate) if calls else []
        return outcomes

    def effect(
        self,
        kind: str,
        request: Json,
        perform: Callable[[], Json],
        *,
        irreversible: bool = False,
        summary: str = "",
        assumed: Json = None,
    ) -> Json:
        """An effect of your own kind: `perform` is called unless this `request` already has a recorded result.

        `perform` makes no other effects, but may `send`. If an irreversible one raises, the node is uncertain, unless
        what it raises is NotDelivered. `summary` then tells a person what to check, and --assume-done gives
        `assumed`.
        """
        arguments = {"kind": kind, "request": request, "irreversible": irreversible, "summary": summary}
        return self._host.request("effect", {**arguments, "assumed": assumed}, perform)

    def permit(self, kind: str, target: File) -> str:
        """Check a permission for an effect of your own. Returns what to use: the real path, or the host's address."""
        return str(self._ask("permit", kind=kind, target=fspath(target)))

    def describe(self, node_type: str, params: Mapping[str, Json] | None = None) -> Description:
        """A node type, with the schema of the parameters that are not among these fixed ones."""
        described: Description = self._ask("describe", node_type=node_type, params=params or {})
        return described

    def describe_function(self, reference: str) -> Description:
        described: Description = self._ask("describe_function", reference=reference)
        return described

    def describe_template(self, template: str) -> TemplateInfo:
        described: TemplateInfo = self._ask("describe_template", template=template)
        return described

    def describe_workflow(self, name: str) -> Description:
        described: Description = self._ask("describe_workflow", name=name)
        return described

    def cache_get(self, key: Json) -> tuple[bool, Json]:
        """Whether the project's cache has this key, and its value."""
        hit, value = self._ask("cache_get", key=key)
        return hit, value

    def cache_set(self, key: Json, value: Json, ttl: float | None = None) -> None:
        self._ask("cache_set", key=key, value=value, ttl=ttl)

    def unseen(self, keys: Sequence[Json]) -> list[int]:
        """The positions of the keys that no earlier run has handled at this node. This run takes them."""
        positions: list[int] = self._ask("unseen", keys=keys)
        return positions

    def _ask(self, operation: str, /, **arguments: object) -> Json:
        return self._host.request(operation, arguments)


class _Unwaiting:
    """For an irreversible function, which a wait would start again from its top."""

    def __init__(self, host: Host) -> None:
        self._host = host

    def request(self, operation: str, arguments: Mapping[str, Json], perform: Callable[[], Json] | None = None) -> Json:
        if operation in ("ask", "chat", "embed", "node", "parallel", "workflow"):
            raise NodeError(
                f"an irreversible function cannot use ctx.{operation}: a wait would start it again. Do that in "
                "another node, or drop `irreversible` and put the act in ctx.effect(..., irreversible=True)."
            )
        return self._host.request(operation, arguments, perform)


def _many(patterns: Sequence[str]) -> list[str]:
    return [patterns] if isinstance(patterns, str) else list(patterns)


@lru_cache(maxsize=256)
def _takes_context(function: Callable[..., object]) -> bool:
    try:
        return "ctx" in inspect.signature(function).parameters
    except ValueError:
        return False
