"""The pages' languages. A text is written in English where it is used, and `zh/*.yaml` gives its Chinese."""

from functools import cache
from pathlib import Path
from typing import Literal

import yaml

Language = Literal["en", "zh"]


def choose(chosen: str | None, accepted: str) -> Language:
    """The visitor's choice, else the first language of their browser."""
    return "zh" if (chosen or accepted).lower().startswith("zh") else "en"


def translate(language: Language, text: str) -> str:
    return chinese().get(text, text) if language == "zh" else text


def plural(language: Language, one: str, many: str, count: int) -> str:
    """Chinese has one form, which is listed under the English singular."""
    english = one if count == 1 else many
    return chinese().get(one, english) if language == "zh" else english


@cache
def chinese() -> dict[str, str]:
    files = sorted((Path(__file__).parent / "zh").glob("*.yaml"))
    return {key: text for file in files for key, text in yaml.load(file.read_bytes(), yaml.CBaseLoader).items()}
