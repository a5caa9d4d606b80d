"""The pages' Jinja, in which everything is escaped."""

import json
from collections.abc import Mapping
from datetime import datetime
from functools import cache, partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from .. import __version__, figures
from ..values import Json, preview
from . import languages
from .prose import code_spans, markdown


def render(language: languages.Language, template: str, values: Mapping[str, object]) -> str:
    return environment(language).get_template(template).render(values)


@cache
def environment(language: languages.Language) -> Environment:
    made = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.i18n"],
    )
    made.install_gettext_callables(  # type: ignore[attr-defined]
        partial(languages.translate, language), partial(languages.plural, language), newstyle=True
    )
    made.policies["ext.i18n.trimmed"] = True
    made.globals |= {"language": language, "version": __version__}
    made.filters |= {
        "markdown": markdown,
        "code_spans": code_spans,
        "when": when,
        "pretty": pretty,
        "preview": preview,
        "duration": figures.duration,
        "money": lambda cost: languages.translate(language, "unknown") if cost is None else figures.money(cost),
        "number": "{:,}".format,
    }
    return made


def when(instant: datetime | str | float) -> Markup:
    """A script of the page puts it into the reader's own time zone."""
    if not isinstance(instant, datetime):
        instant = datetime.fromisoformat(instant) if isinstance(instant, str) else datetime.fromtimestamp(instant)
    local = instant.astimezone()
    return Markup('<time datetime="{}">{}</time>').format(local.isoformat(), f"{local:%Y-%m-%d %H:%M}")


def pretty(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
