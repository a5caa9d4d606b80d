"""Who may use the server. Only a token's hash is kept."""

import json
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Literal, get_args

from filelock import FileLock

from ..atomic import replace_file
from ..errors import StoreError, UsageError, suggest
from ..state import FOLDER, state_folder

Role = Literal["viewer", "editor", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)  # each may do all that those before it may
_FILE = f"{FOLDER}/tokens.json"
_NAME_CHARACTERS = 80


@dataclass(frozen=True)
class Person:
    name: str
    role: Role
    since: float

    def can(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


class Tokens:
    """The file is read at each request, so a running server notices a change at once."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._passing: dict[str, Person] = {}

    def find(self, token: str) -> Person | None:
        return (self._kept() | self._passing).get(_hash(token))

    def people(self) -> list[Person]:
        return list(self._kept().values())

    def lend(self, name: str) -> str:
        """An admin's token that is kept nowhere, and so ends with this process."""
        return _issue(self._passing, name, "admin")

    def add(self, name: str, role: Role) -> str:
        if not (name := name.strip()) or len(name) > _NAME_CHARACTERS or not name.isprintable():
            raise UsageError(f"a token's name is one line of up to {_NAME_CHARACTERS} characters, such as a person's.")
        with self._changing() as kept:
            if _named(kept, name):
                raise UsageError(f'"{name}" has a token. To replace it, first: orchestrator tokens remove "{name}"')
            return _issue(kept, name, role)

    def remove(self, name: str) -> None:
        with self._changing() as kept:
            if not (key := _named(kept, name)):
                raise UsageError(f'"{name}" has no token. {suggest(name, [one.name for one in kept.values()])}')
            del kept[key]

    def _kept(self) -> dict[str, Person]:
        try:
            return {key: Person(**one) for key, one in json.loads((self._root / _FILE).read_bytes()).items()}
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, TypeError, AttributeError) as error:
            raise StoreError(f"{_FILE} cannot be read: {error}. Delete it, and add the tokens again.") from None

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Person]]:
        with FileLock(state_folder(self._root) / "tokens.lock"):
            yield (kept := self._kept())
            data = json.dumps({key: asdict(person) for key, person in kept.items()}, indent=1)
            replace_file(self._root / _FILE, _FILE, data.encode())


def _issue(people: dict[str, Person], name: str, role: Role) -> str:
    token = secrets.token_hex(24)
    people[_hash(token)] = Person(name, role, time.time())
    return token


def _named(people: dict[str, Person], name: str) -> str | None:
    return next((key for key, one in people.items() if one.name.casefold() == name.strip().casefold()), None)


def _hash(token: str) -> str:
    return sha256(token.strip().encode()).hexdigest()
