"""`serve:` in orchestrator.yaml."""

import re
from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator, Field

from ..environment import Environment
from ..errors import InvalidProject, Problem
from ..validation import Duration, Strict, read_model
from ..values import Json, dumps

NOTIFIER = "workflows/serve_notify.yaml"
_MESSAGE = {"subject": "${input.subject}", "text": "${input.text}"}


def _address(value: str) -> str:
    if not re.fullmatch(r"https?://[^/\s?#@$]+(/[^\s?#]*)?", value):
        raise ValueError("must be the address at which people reach the server, such as https://flows.example.com")
    return value


class Serve(Strict):
    url: Annotated[str, AfterValidator(_address)] | None = None
    notify: Annotated[dict[str, Json], Field(min_length=1)] | None = None
    remind_after: Duration = 86_400

    @property
    def notifier(self) -> dict[str, str]:
        """The source of a workflow that sends one message."""
        written = self.notify or {}
        params = _MESSAGE | written | ({"data": "${input.data}"} if written.get("channel") == "webhook" else {})
        if "subject" in written:  # a robot may insist on a keyword
            params["subject"] = f"{written['subject']} {_MESSAGE['subject']}"
        inputs: dict[str, Json] = {"subject": {}, "text": {}, "data": {}}
        nodes = [{"id": "notify", "plugin": "notify", "params": params}]
        return {NOTIFIER: dumps({"workflow": {"inputs": inputs, "nodes": nodes}})}


def read(environment: Environment) -> Serve:
    """Raises InvalidProject."""
    written, document = environment.config.serve, environment.config.document
    if not written or not document:
        return Serve()
    settings = read_model(Serve, written, document, ("serve",)) or Serve()
    at = "serve", "notify"
    for key in {"text", "data"} & {*(settings.notify or ())}:
        document.report((*at, key), f'the server writes the "{key}" of its messages itself', "Remove it.", key=True)
    if settings.notify:
        try:
            environment.catalog(settings.notifier).workflow(NOTIFIER)
        except InvalidProject as error:
            for problem in error.problems:
                document.report(at, problem.message.replace('node "notify"', "notify"), problem.hint, key=True)
    if document.problems:
        raise InvalidProject(map(_without_line, document.problems))
    return settings


def lacks(environment: Environment, settings: Serve) -> list[str]:
    """What keeps this machine from notifying. It is better known now than at the first failure."""
    unready = environment.catalog(settings.notifier).workflow(NOTIFIER).unready if settings.notify else ()
    return [f"{problem.message.partition(': ')[2]}. {problem.hint}" for problem in unready]


def problems(environment: Environment) -> list[Problem]:
    try:
        read(environment)
    except InvalidProject as error:
        return list(error.problems)
    return []


def _without_line(problem: Problem) -> Problem:
    """It may hold a robot's address in plain text."""
    return replace(problem, place=problem.place and replace(problem.place, text=""))
