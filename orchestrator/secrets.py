"""Looking secrets up, and keeping their values out of all that is stored or shown."""

import json
import os
import re
import threading
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from io import StringIO
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, quote_plus, unquote

from .errors import NodeError, OrchestratorError
from .text import read_definition
from .values import Json, dumps, plain

if TYPE_CHECKING:
    from dotenv.parser import Binding

# Anything shorter is taken for a placeholder, whose scrubbing would eat ordinary words.
SHORTEST = 8
REFERENCE = re.compile(r"\$\{\s*secret\.(\w+)\s*\}")
MASKED = "[secret:"
_MASK = re.compile(r"\[secret:([\w.]+)\]")
_LITERAL = -1  # the spelling of a mask that stands for nothing: the text had it already

# What tells a credential from a setting in `.env`. Names are matched in capitals.
_PASSWORD = r"(SECRET|PASSWORD|PASSWD|(^|_)(PASS(PHRASE|CODE)?|PW|DSN)|_PWD)"
_KEY = (
    r"((^|_|API|APP|ACCESS|SECRET)KEYS?|TOKEN|CREDENTIALS?|COOKIE|HOOK|(^|_)(AUTH|BEARER|SALT|PAT|PIN|AK|SK)"
    r"|(KEY|SECRET)_ID)"
)
_PASSWORD_NAME, _KEY_NAME = (re.compile(rf"{word}_?\d*$") for word in (_PASSWORD, _KEY))
_NEAR_NAME = re.compile(rf"({_PASSWORD}|{_KEY})(_|\d|$)")
_SETTING_NAME = re.compile(
    r"(^|_)(MODELS?|PROVIDER|HOST|PORT|URL|URI|BASE|ENDPOINT|DOMAIN|PROXY|REGION|LANG(UAGE)?|LOCALE|TZ|(TIME)?ZONE"
    r"|LEVEL|ENV|MODE|TYPE|FORMAT|VERSION|DIR|FOLDER|PATH|FILE|NAME|BRANCH|COMMIT|SHA|HEADER|MAX_TOKENS|TIMEOUT|TTL"
    r"|(?<!KEY_)(?<!SECRET_)ID|(SORT|PRIMARY|PARTITION|CACHE|PROJECT|PUBLIC)_KEY)$"
)
_PASSWORD_IN_URL = re.compile(r"://[^/:@\s]*:([^/\s]+)@")
_KEY_IN_URL = re.compile(
    r"hooks?/\S{8}|://hooks\.|/bot\d+:|[?&;]\w*(key|token|sig(nature)?|secret|password|pwd)=", re.I
)
_RANDOM = re.compile(r"(?=[^\W_]{16})([a-z]*\d+[a-z]+){2}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-", re.I | re.A)
_ISSUED = re.compile(r"^([sr]k[-_]|gh[opsu]_|github_pat_|glpat-|xox\w-|hf_|AKIA|AIza|eyJ)\S{16}|PRIVATE KEY-")
_NOT_A_KEY = re.compile(r"[a-z_-]+$|.{,11}$|[~.]|.*[\\/].*\.\w{1,5}$|.*[^!-~]")  # words, short, a path, or prose


def mask(name: str) -> str:
    return f"{MASKED}{name}]"


class Secrets:
    """The environment, then the project's `.env`.

    A secret is scrubbed from the moment it is looked up. What is plainly a credential in `.env` is from the start.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._lock = threading.Lock()
        self.names: set[str] = set()  # of those that have been looked up
        self._known: dict[str, str] = {}  # each value's name
        self._presumed: set[str] = set()  # the values that nobody has named yet
        self._masks: list[tuple[str, str]] = []
        for name, value in self._listed():
            if _is_credential(name.upper(), value):
                self.conceal(name, value)
                self._presumed.add(value)

    def find(self, name: str) -> str | None:
        value = os.environ.get(name) or self._dotenv.get(name)
        if value:
            self.names.add(name)
            self.conceal(name, value)
        return value or None

    def get(self, name: str) -> str:
        if (value := self.find(name)) is None:
            raise NodeError(f'the secret "{name}" is not set. {self.how_to_set(name)}')
        return value

    def how_to_set(self, name: str) -> str:
        """The hint for a missing secret. It never quotes `.env`, whose lines hold the values."""
        for key, value, (written, line), _ in self._statements:
            line += written.removesuffix(written.lstrip()).count("\n")
            if value is None and re.search(rf"(?m)^[^#\n]*?\b{re.escape(name)}\b", written):
                return f"Line {line} of .env cannot be read: write it as NAME=VALUE, with a plain = and quotes closed."
            if key and key.casefold() == name.casefold():
                fault = "has no value" if key == name else f"spells it {key}"
                return f"Line {line} of .env {fault}: write it as {name}=..."
        return f"Set it in the environment, or add {name}=... to .env."

    def fill(self, value: Json) -> Json:
        """Settings with each `${secret.NAME}` in them replaced."""
        return plain(value, lambda text: REFERENCE.sub(lambda found: self.get(found[1]), text))

    def conceal(self, name: str, value: str) -> None:
        """Scrub `value` from now on."""
        if len(value) < SHORTEST:
            return
        with self._lock:
            if value not in self._known or value in self._presumed:
                self._presumed.discard(value)
                self._known[value] = name
                masks = dict(self._masks) | {form: mask(name) for form in _forms(value) if len(form) >= SHORTEST}
                self._masks = sorted(masks.items(), key=lambda pair: (-len(pair[0]), pair))

    def doubtful(self) -> dict[str, str]:
        """The other values of `.env` that may be private: too unsure to take out of a run's data, but not to share."""
        return {
            name: value
            for name, value in self._listed()
            if value not in self._known and _may_be_private(name.upper(), value)
        }

    def scrub_bytes(self, data: bytes) -> bytes:
        if not self._masks:
            return data
        return _encoded(self.scrub(_decoded(data)))

    def spellings(self, data: bytes) -> list[int]:
        """For each mask that the data has once it is scrubbed, the form of its secret that it stands for."""
        if not self._masks:
            return []
        values = {mask(name): value for value, name in self._known.copy().items()}
        return [
            next((at for at, one in enumerate(_forms(values[masked])) if one == form), _LITERAL)
            if masked in values
            else _LITERAL
            for masked, form in self._occurrences(data)
        ]

    def unmask(self, data: bytes, spellings: Iterable[int] = ()) -> bytes:
        """With today's secrets in place of their names: as `spellings` has them, or else plain."""
        order = iter(spellings)

        def spelt(found: re.Match[str]) -> str:
            at, known = next(order, 0), (value for value, name in self._known.copy().items() if name == found[1])
            value = at != _LITERAL and (self.find(found[1]) or next(known, None))
            return [*_forms(value)][at] if value else found[0]

        return _encoded(_MASK.sub(spelt, _decoded(data)))

    def unmask_like(self, data: bytes, old: bytes) -> bytes:
        """With the secrets that `old` holds, each spelt as it is there. Raises ValueError if that is ambiguous."""
        text, forms = _decoded(data), dict[str, list[str]]()
        for masked, form in self._occurrences(old):
            forms.setdefault(masked, []).append(form)
        for masked, found in forms.items():
            if (count := text.count(masked)) and count != len(found) and len(set(found)) > 1:
                raise ValueError(masked)
        orders = {masked: cycle(found) for masked, found in forms.items()}
        return _encoded(_MASK.sub(lambda found: next(orders[found[0]]) if found[0] in orders else found[0], text))

    def _occurrences(self, data: bytes) -> list[tuple[str, str]]:
        """Each mask of the scrubbed data, with the text that is in its place."""
        text = _decoded(data)
        masks = {form: masked for form, masked in self._masks if form in text}
        pattern = "|".join([*map(re.escape, masks), _MASK.pattern])
        return [(masks.get(found[0], found[0]), found[0]) for found in re.finditer(pattern, text)]

    def scrub(self, text: str) -> str:
        if len(text) < SHORTEST:
            return text
        for form, replacement in self._masks:
            if form in text:
                text = text.replace(form, replacement)
        return text

    def scrub_message(self, text: str) -> str:
        """An error may quote a value that was shortened, so the start of a secret before "..." goes too."""
        *shortened, last = self.scrub(text).split("...")
        for number, piece in enumerate(shortened):
            if (start := self._open_end(piece)) <= len(piece) - SHORTEST:
                shortened[number] = piece[:start] + "[secret]"
        return "...".join([*shortened, last])

    @contextmanager
    def streaming(self, show: Callable[[str], None]) -> Iterator[Callable[[str], None]]:
        """Scrub text that comes in pieces. What could be the start of a secret is held until the rest shows."""
        held = ""

        def take(piece: str) -> None:
            nonlocal held
            text = self.scrub(held + piece)
            start = self._open_end(text)
            held = text[start:]
            if start:
                show(text[:start])

        yield take if self._masks else show
        if held:
            show(held)

    def _open_end(self, text: str) -> int:
        """Where the longest end of `text` begins that is the start of a secret; its length if there is none."""
        first = len(text)
        for form, _ in self._masks:
            start = text.find(form[0], max(0, len(text) - len(form)), first)
            while start >= 0 and not form.startswith(text[start:]):
                start = text.find(form[0], start + 1, first)
            first = first if start < 0 else start
        return first

    def _listed(self) -> Iterator[tuple[str, str]]:
        with suppress(OrchestratorError):  # a look-up reports an `.env` that cannot be read
            for name, value in self._dotenv.items():
                if value and len(value) >= SHORTEST:
                    yield name, value
                    if (found := _PASSWORD_IN_URL.search(value)) and len(password := unquote(found[1])) >= SHORTEST:
                        yield f"{name}.password", password

    @cached_property
    def _dotenv(self) -> Mapping[str, str | None]:
        return {one.key: one.value for one in self._statements if one.key}

    @cached_property
    def _statements(self) -> "list[Binding]":
        path = self._root / ".env"
        if not path.is_file():
            return []
        from dotenv.parser import parse_stream  # `dotenv_values` would print its complaints, and not return them

        return list(parse_stream(StringIO(read_definition(path, ".env"))))


def _is_credential(name: str, value: str) -> bool:
    """Only if it is plain: masking an ordinary value would change people's notes, prompts and files."""
    if _is_word(value) or value.isdigit():
        return False
    if "://" in value:
        password = _PASSWORD_IN_URL.search(value)
        has_key = _KEY_IN_URL.search(value) or (_NEAR_NAME.search(name) and _RANDOM.search(value))
        return bool(has_key or (password and not _is_word(password[1])))
    if _SETTING_NAME.search(name):
        return False
    return bool(
        _PASSWORD_NAME.search(name.replace(".", "_"))
        or _ISSUED.search(value)
        or (_KEY_NAME.search(name) and not _NOT_A_KEY.match(value))
        or (_NEAR_NAME.search(name) and _RANDOM.search(value))
    )


def _may_be_private(name: str, value: str) -> bool:
    if _RANDOM.search(value) or _PASSWORD_IN_URL.search(value) or ("://" in value and _NEAR_NAME.search(name)):
        return True
    return not _SETTING_NAME.search(name) and (bool(_NEAR_NAME.search(name)) or not _is_word(value))


def _decoded(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _is_word(value: str) -> bool:
    """As in PASSWORD=postgres, whose scrubbing would change ordinary text."""
    return value.isalpha() and len(value) < 16 and value[1:] == value[1:].lower()


def _forms(value: str) -> Iterator[str]:
    """The ways in which a value comes back from servers, commands and tracebacks."""
    raw = _encoded(value)
    yield from (value, value.strip(), " ".join(value.split()), repr(value)[1:-1], repr(raw)[2:-1])
    for text in (dumps(value)[1:-1], json.dumps(value)[1:-1]):
        yield from (text, text.replace("/", "\\/"))
    for text in (quote(raw), quote(raw, safe=""), quote_plus(raw), quote(raw, safe="!$&'()*+,;=:@/?%")):
        yield from (text, re.sub("%[0-9A-F]{2}", lambda escape: escape[0].lower(), text))
    encoded = [b64encode(raw).decode()]
    # Inside a longer base64 text the value can start at any of three offsets, and its ends mix with its neighbours.
    for offset, start in enumerate((0, 2, 3)):
        encoded.append(b64encode(bytes(offset) + raw).decode()[start : (offset + len(raw)) * 4 // 3])
    for text in encoded:
        yield from (text, text.replace("+", "-").replace("/", "_"), quote(text, safe=""))
