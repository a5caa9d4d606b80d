"""A workflow's `triggers`, with every mistake reported at its place."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo

from ..document import Document, Location
from ..errors import Problem, nearest, suggest
from ..plugins.registry import Registry
from ..secrets import REFERENCE
from ..validation import mend, read_model
from ..values import Json, dumps
from .inputs import Input
from .schema import Trigger

KINDS = ("cron", "watch", "webhook")
_ONLY_FOR = {
    "timezone": ("cron",),
    "catch_up": ("cron",),
    "settle": ("watch",),
    "existing": ("watch",),
    "secret": ("webhook",),
    "into": ("watch", "webhook"),
}
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * SUN",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_CRON_HINT = (
    'Write minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday (MON-SUN), as in "0 8 * * MON". '
    "A * stands for any."
)


@dataclass(frozen=True)
class Declared:
    """One entry of `triggers`."""

    kind: str  # one of KINDS, or the name of a plugin's trigger
    setting: Json
    options: Trigger
    into: str | None  # the input that takes a watch's path, or a webhook's whole body
    at: Location

    @property
    def cron(self) -> str:
        """In five fields."""
        return _NICKNAMES.get(self.setting.strip().lower()) or " ".join(self.setting.upper().split())

    @property
    def zone(self) -> tzinfo:
        from zoneinfo import ZoneInfo

        from tzlocal import get_localzone

        return ZoneInfo(self.options.timezone) if self.options.timezone else get_localzone()

    @property
    def secret(self) -> str:
        """Its name."""
        return str(REFERENCE.findall(self.options.secret)[0])


def declare(
    raw: Json, document: Document, at: Location, inputs: Mapping[str, Input], registry: Registry
) -> Declared | None:
    """None if it has a mistake."""
    before, known = len(document.problems), dict.fromkeys([*KINDS, *registry.triggers])
    if not isinstance(raw, dict):
        document.report(at, "a trigger must be a mapping", 'Write it as {cron: "0 8 * * MON"}.')
        return None
    if len(kinds := [key for key in raw if key in known]) != 1:
        if kinds:
            hint = 'Start each one with "- ".'
            document.report(
                (*at, kinds[1]), f'one trigger cannot be both "{kinds[0]}" and "{kinds[1]}"', hint, key=True
            )
        elif name := next((key for key in raw if key not in Trigger.model_fields), None):
            hint = registry.hint(name, known, "The triggers are")
            document.report((*at, name), f'there is no trigger "{name}"', hint, key=True)
        else:
            hint = f'Give it one of {", ".join(known)}. Only the first key of a trigger starts with "- ".'
            document.report(at, "this trigger does not say when it fires", hint)
        return None
    kind = kinds[0]
    options = read_model(Trigger, {key: raw[key] for key in raw if key not in registry.triggers}, document, at)
    for key in (key for key in raw if kind not in _ONLY_FOR.get(key, (kind,))):
        document.report((*at, key), f'"{key}" is only for {" and ".join(_ONLY_FOR[key])}', "Remove it.", key=True)
    if not options or (kind in KINDS and not getattr(options, kind)):
        return None
    is_whole = len(document.problems) == before
    into = options.into or (_taker(inputs, options) if kind == "watch" else None)
    declared = Declared(kind, raw[kind], options, into, at)
    if kind == "cron":
        _check_cron(declared, document)
        _check_zone(declared, document)
    elif kind == "webhook":
        _check_webhook(declared, document)
    if is_whole:
        _check_inputs(declared, document, inputs)
    return declared if len(document.problems) == before else None


def _taker(inputs: Mapping[str, Input], options: Trigger) -> str | None:
    free = [name for name in inputs if name not in options.inputs]
    named = [name for name in free if name in ("file", "path")]
    paths = [name for name in free if inputs[name].required and "path" in inputs[name].types]
    return named[0] if named else paths[0] if len(paths) == 1 else None


def _check_cron(declared: Declared, document: Document) -> None:
    from cronsim import CronSim, CronSimError

    fault = None
    if (count := len(declared.cron.split())) != 5:
        fault = f"needs 5 fields with spaces between them, but has {count}"
    else:
        try:
            if not next(CronSim(declared.cron, datetime.now(UTC)), None):
                fault = "names a day that never comes"
        except (CronSimError, ValueError) as error:
            fault = f"has a wrong {str(error).removeprefix('Bad ').replace('-', ' ')}"
    if fault:
        document.report((*declared.at, "cron"), f'the cron "{declared.setting}" {fault}', _CRON_HINT)


def _check_zone(declared: Declared, document: Document) -> None:
    try:
        declared.zone  # noqa: B018
    except (LookupError, ValueError, OSError):
        from zoneinfo import available_timezones

        name, zones = declared.options.timezone or "", available_timezones()
        cities = {zone.rpartition("/")[2]: zone for zone in sorted(zones) if not zone.startswith("Etc/")}
        cities = {city: zone for city, zone in cities.items() if "/" in zone} | {"Beijing": "Asia/Shanghai"}
        city = nearest(name.rpartition("/")[2], {*cities, "UTC"}) if not re.search("[0-9]", name) else None
        hint = f'Did you mean "{cities.get(city, city)}"?' if city else "Name one, as in timezone: Asia/Shanghai."
        fault = f'there is no time zone "{name}"' if name else "this machine's time zone has no name"
        document.report((*declared.at, "timezone"), fault, hint)


def _check_webhook(declared: Declared, document: Document) -> None:
    if not re.fullmatch(r"\w[\w.-]{0,99}", declared.setting):
        hint = "It becomes the address /hooks/NAME: use letters, digits, _ and -."
        document.report((*declared.at, "webhook"), f'"{declared.setting}" cannot be the name of a webhook', hint)
    if not REFERENCE.fullmatch(declared.options.secret):
        hint = 'Put HOOK_SECRET=... in .env, and write "${secret.HOOK_SECRET}" here.'
        place = document.place((*declared.at, "secret"), key=True)
        # Without the line, which may hold the secret itself.
        document.problems.append(Problem('"secret" must name a secret', hint, replace(place, text="")))


def _check_inputs(declared: Declared, document: Document, inputs: Mapping[str, Input]) -> None:
    at, fixed, into = declared.at, declared.options.inputs, declared.into
    before = len(document.problems)
    for name, value in fixed.items():
        if name not in inputs:
            hint = suggest(name, inputs, "Its inputs are")
            document.report((*at, "inputs", name), f'the workflow has no input "{name}"', hint, key=True)
        elif "${" in dumps(value):
            hint = "Write the value itself. Expressions, such as ${run.now}, belong in the params of a node."
            document.report((*at, "inputs", name), "a trigger's inputs cannot hold an expression", hint)
        elif (value is not None or inputs[name].required) and (breach := inputs[name].breach(value)):
            document.report((*at, "inputs", name), f'the input "{name}" {breach}', mend(breach, value))
    if into and into not in inputs:
        document.report((*at, "into"), f'the workflow has no input "{into}"', suggest(into, inputs, "Its inputs are"))
    elif into in fixed:
        document.report((*at, "into"), f'the input "{into}" is given twice', 'Remove it from "inputs".')
    elif into and declared.kind == "watch" and not {"path", "string"} & {*(inputs[into].types or ["path"])}:
        hint = f'Declare it as {{type: path}}, or give it here with "inputs: {{{into}: ...}}".'
        document.report((*at, "into"), f'a watch gives a path, which the input "{into}" does not take', hint)
    if len(document.problems) > before or not (declared.kind in ("cron", "watch") or into):
        return
    for name in (name for name, one in inputs.items() if one.required and name not in fixed and name != into):
        hint = f'Add "inputs: {{{name}: ...}}" to the trigger, or give the input a default.'
        hint += f' For the path of the file, add "into: {name}".' * (declared.kind == "watch" and not into)
        document.report((*at, declared.kind), f'this trigger cannot give the required input "{name}"', hint, key=True)
