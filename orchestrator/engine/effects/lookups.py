"""Operations on what the project and the run already have: the clock, secrets, templates, skills, cache, marks."""

from typing import TYPE_CHECKING

from ...journal import marks
from ...paths import node_of
from ...values import Json, copy, digest, plain
from ..gateway import Intent, Nature
from ..planner import Mode

if TYPE_CHECKING:
    from ..caller import Caller

__all__ = [
    "cache_get",
    "cache_set",
    "describe_template",
    "now",
    "render",
    "secret",
    "skill",
    "skill_file",
    "skills",
    "unseen",
    "upstream",
    "use_function",
]


def now(caller: "Caller") -> str:
    caller.uses["clock"] = caller.job.run.now
    return caller.job.run.now


def upstream(caller: "Caller") -> Json:
    return copy(caller.execution.request.upstream)


def secret(caller: "Caller", name: str) -> str:
    caller.uses[f"secret {name}"] = ""
    return caller.job.run.catalog.secrets.get(name)


def render(caller: "Caller", template: str, variables: dict[str, Json]) -> Json:
    catalog = caller.job.run.catalog
    rendered = catalog.templates.render(template, variables)
    caller.uses.update({f"template {name}": fingerprint[:16] for name, fingerprint in rendered.fingerprints.items()})
    for name in rendered.fingerprints:
        caller.uses.update(catalog.uses.of_filters(f"prompt_templates/{name}"))
    return {"system": rendered.system, "text": rendered.text}


def describe_template(caller: "Caller", template: str) -> Json:
    _use(caller, f"variables {template}")
    return caller.job.run.catalog.templates.describe(template)


def skills(caller: "Caller") -> Json:
    _use(caller, "skills on offer")
    return copy(caller.job.run.catalog.skills.offered)


def skill(caller: "Caller", name: str) -> Json:
    _use(caller, f"skill {name}")
    return copy(caller.job.run.catalog.skills.find(name).value)


def skill_file(caller: "Caller", name: str, path: str) -> str:
    _use(caller, f"skill {name}")
    return caller.job.run.catalog.skills.file(name, path)


def use_function(caller: "Caller", reference: str) -> None:
    caller.uses.update(caller.job.run.catalog.uses.of_function(reference))


def cache_get(caller: "Caller", key: Json) -> Json:
    def look_up(_: object) -> Json:
        run = caller.job.run
        is_fresh = run.options.no_cache or caller.job.directive.mode is Mode.FRESH
        entry = None if is_fresh else run.cache.get(_cache_key(key))
        return [True, entry["value"]] if isinstance(entry, dict) and "value" in entry else [False, None]

    caller.keep_at_most("never")
    return caller.gateway.perform(Intent("cache_get", Nature.READ, {"key": key}, look_up))


def cache_set(caller: "Caller", key: Json, value: Json, ttl: float | None) -> None:
    def store(_: object) -> None:
        run = caller.job.run
        run.cache.set(_cache_key(key), {"value": plain(value, run.catalog.secrets.scrub)}, ttl)

    caller.keep_at_most("never")
    caller.gateway.perform(Intent("cache_set", Nature.CHANGE, {"key": key, "value": value, "ttl": ttl}, store))


def unseen(caller: "Caller", keys: list[Json]) -> Json:
    job, digests = caller.job, [digest(_in_order(key)) for key in keys]
    caller.keep_at_most("never")
    caller.uses["unseen"] = ""
    return caller.gateway.perform(
        Intent(
            "unseen",
            Nature.CHANGE,
            digests,
            lambda _: marks.take(job.run.store, job.run.row, node_of(job.path), digests),
        )
    )


def _use(caller: "Caller", use: str) -> None:
    """Noted even if it is missing, since a node may go on without it, and is stale once it is there."""
    caller.uses[use] = caller.job.run.catalog.uses.fingerprint(use) or ""


def _cache_key(key: Json) -> str:
    return f"value {digest(_in_order(key))}"


def _in_order(key: Json) -> Json:
    """The order of an object's fields does not make it another key."""
    if isinstance(key, dict):
        return {name: _in_order(key[name]) for name in sorted(key)}
    return [_in_order(item) for item in key] if isinstance(key, list) else key
