"""Values as the journal holds them: large strings, lists and objects stored once, by the hash of their content."""

import json
import re
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from hashlib import sha256

from ..errors import StoreError
from ..values import Json, dumps
from .records import Packed
from .store import Statement, Store, inserts

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# In a packed value, {"$s": hash} is a string, {"$j": hash} is a packed list or object, and {"$d": [key, value]}
# is an object of the user's that would look like one of these.
REFERENCE = re.compile(r'\{"\$([sj])":"([0-9a-f]{40})"\}')

_LONG_STRING = 256
_LARGE_CONTAINER = 2048
_REFERENCE_SIZE = 50
_REMEMBERED_CHARACTERS = 64_000_000


def address(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:40]


class Values:
    """Packs and unpacks. What it unpacks is shared, so it must be copied before it goes to a node."""

    def __init__(self, store: Store, scrub: Callable[[str], str] = str) -> None:
        self._store, self._scrub = store, scrub
        self._unsaved: dict[str, str] = {}
        self._queue: deque[tuple[str, str]] = deque()
        self._forget()

    def pack(self, value: Json) -> Packed:
        """Equal values give equal packed forms, with secrets scrubbed."""
        return self._pack(value)[0]

    def unpack(self, packed: Packed) -> Json:
        if type(packed) is list:
            return [self.unpack(item) for item in packed]
        if type(packed) is not dict:
            return packed
        if len(packed) == 1:
            if "$s" in packed:
                return self._text(packed["$s"])
            if "$j" in packed:
                return self._container(packed)
            if "$d" in packed:
                return {packed["$d"][0]: self.unpack(packed["$d"][1])}
        return {key: self.unpack(item) for key, item in packed.items()}

    def shelve(self, packed: Packed) -> Packed:
        """Store a structure of the journal's own, whose values are packed already."""
        text = dumps(packed)
        return {"$j": self._save(text)} if len(text) >= _LARGE_CONTAINER else packed

    def unshelve(self, shelved: Packed) -> Packed:
        return json.loads(self._text(shelved["$j"])) if "$j" in shelved else shelved

    def bundle(self, text: str) -> dict[str, str]:
        """All the content that some packed JSON refers to, for keeping it outside the journal."""
        found: dict[str, str] = {}
        for holder in (queue := [text]):
            for kind, key in REFERENCE.findall(holder):
                if key not in found:
                    found[key] = self._text(key)
                    if kind == "j":
                        queue.append(found[key])
        return found

    def adopt(self, bundle: Mapping[str, str]) -> bool:
        """Take in a bundle. Returns whether it was intact."""
        return all(self._save(text) == key for key, text in bundle.items())

    def take_unsaved(self) -> dict[str, str]:
        return dict([self._queue.popleft() for _ in range(len(self._queue))])

    def saving(self, texts: Mapping[str, str]) -> Iterator[Statement]:
        """The statements that store these, to be run in the transaction in which they are asked for."""
        query = "SELECT group_concat(value) FROM json_each(?) WHERE value NOT IN (SELECT hash FROM blobs)"
        absent = self._store.query(query, [dumps(list(texts))])[0][0]
        if absent:
            compress = zstd.ZstdCompressor(level=1).compress
            rows = [(key, compress(texts[key].encode(), zstd.ZstdCompressor.FLUSH_FRAME)) for key in absent.split(",")]
            yield from inserts("INSERT INTO blobs", rows)

    def saved(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._unsaved.pop(key, None)

    def _forget(self) -> None:
        self._size = 0
        self._texts: dict[str, str] = {}
        self._keys: dict[str, str] = {}
        self._containers: dict[str, Json] = {}
        self._references: dict[int, tuple[Json, Packed]] = {}

    def _remember(self, key: str, text: str) -> None:
        if self._size > _REMEMBERED_CHARACTERS:
            self._forget()
        self._size += len(text) + 200
        self._texts[key] = text

    def _save(self, text: str) -> str:
        key = address(text)
        if key not in self._texts:
            self._unsaved[key] = text
            self._queue.append((key, text))
            self._remember(key, text)
        return key

    def _text(self, key: str) -> str:
        if (text := self._texts.get(key) or self._unsaved.get(key)) is None:
            self._remember(key, text := read_blob(self._store, key))
            self._keys[text] = key
        return text

    def _container(self, reference: Packed) -> Json:
        if (value := self._containers.get(reference["$j"])) is None:
            value = self.unpack(json.loads(self._text(reference["$j"])))
            self._containers[reference["$j"]] = value
            self._references[id(value)] = value, reference
        return value

    def _pack(self, value: Json) -> tuple[Packed, int]:
        kind = type(value)
        if kind is str:
            if len(value) < _LONG_STRING:
                value = self._scrub(value)
                return value, len(value) + 3
            if (key := self._keys.get(value)) is None:
                key = self._keys[value] = self._save(self._scrub(value))
            return {"$s": key}, _REFERENCE_SIZE
        if kind is not dict and kind is not list:
            return value, 6
        if known := self._references.get(id(value)):
            return known[1], _REFERENCE_SIZE
        packed: Packed
        size = 2
        if kind is list:
            packed = []
            for item in value:
                item, more = self._pack(item)
                packed.append(item)
                size += more
        else:
            packed = {}
            for name, item in value.items():
                packed[self._scrub(name)], more = self._pack(item)
                size += more + len(name)
            if len(packed) == 1 and name in ("$s", "$j", "$d"):
                packed = {"$d": [name, packed[name]]}
        return (packed, size) if size < _LARGE_CONTAINER else ({"$j": self._save(dumps(packed))}, _REFERENCE_SIZE)


def read_blob(store: Store, key: str) -> str:
    try:
        text = zstd.decompress(store.query("SELECT data FROM blobs WHERE hash = ?", [key])[0][0]).decode()
    except (IndexError, TypeError, UnicodeDecodeError, zstd.ZstdError):
        text = ""
    if address(text) != key:
        raise StoreError(f"the stored value {key} is missing or damaged. Restore {store.file}, or start a new run.")
    return text
