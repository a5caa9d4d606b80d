"""Listing, reading and writing files."""

import json
import os
import re
import sys
import unicodedata
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from ... import documents, limits, text
from ...atomic import replace_file
from ...errors import NodeError, PermissionDenied, missing_extra, suggest
from ...paths import node_of
from ...plugins.permissions import Permissions
from ...secrets import MASKED, Secrets
from ...sources import project_path
from ...values import Json, digest, dumps, plain, preview
from ..gateway import Intent, Nature
from ..run import Run
from .plugin import notice

if TYPE_CHECKING:
    from ..caller import Caller

__all__ = ["list_files", "read_bytes", "read_files", "read_text", "write_file"]

_ABSENT = "absent"
_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_BYTE = re.compile(r"\\x[89a-f][0-9a-f]")  # as a listing spells a name that is not UTF-8

_LOCK_FILE = "~$"  # Office keeps one beside each file that is open


class _MissingExtra(NodeError):
    """No fault of the file's, so the file is never left out for it."""


def list_files(caller: "Caller", **request: Json) -> Json:
    intent = Intent("list_files", Nature.READ, request, lambda _: _list(caller.permissions, **request))
    paths = caller.gateway.perform(intent)
    caller.uses[f"listing {dumps(request)}"] = digest(paths)[:16]
    return paths


def read_files(caller: "Caller", paths: list[str], skip_unreadable: bool, extract: bool = True) -> Json:
    def read(_: object) -> Iterator[Json]:
        size, reals = 0, caller.permissions.read_many(paths)
        for path in paths:
            caller.job.frame.stop.check()
            data = b""
            try:
                data = _existing(real := next(reals), path)
                content = {"text": _text(caller, data, path, extract), "digest": _fingerprint(data)}
            except PermissionDenied:
                if not (skip_unreadable and (caller.permissions.root / path).is_symlink()):
                    raise
                yield {"unreadable": f"{path} is a link to a place that fs.read does not allow.", "digest": _ABSENT}
                continue
            except NodeError as error:
                if isinstance(error, _MissingExtra):
                    raise
                if not skip_unreadable:
                    raise NodeError(f"{error} To go on without such files, set skip_unreadable: true.") from None
                yield {"unreadable": str(error), "digest": _fingerprint(data)}
                continue
            if (size := size + len(data)) > limits.READ_BYTES:
                raise NodeError(f"these files are over the limit of {limits.megabytes(limits.READ_BYTES)}. Read fewer.")
            modified = _local_time(int(os.stat(real).st_mtime))
            yield {"path": path, "name": os.path.basename(path), **content, "modified": modified}

    request = {"paths": paths, "skip_unreadable": skip_unreadable, "extract": extract}
    files = caller.gateway.perform(Intent("read_files", Nature.READ, request, read))
    fingerprint = digest([file["digest"] for file in files])[:16]
    caller.uses[f"files {dumps(caller.job.run.values.pack(paths))}"] = fingerprint
    if not skip_unreadable:
        return files
    for file in files:
        if "unreadable" in file:
            notice(caller, f"left out: {file['unreadable']}")
    return [file for file in files if "unreadable" not in file]


def read_text(caller: "Caller", path: str, default: str | None, extract: bool = False) -> Json:
    kind = "read_document" if extract and _is_document(path) else "read_text"
    content = _read_one(caller, kind, path, lambda data: _text(caller, data, path, extract), default is None)
    return default if content is None else content


def read_bytes(caller: "Caller", path: str) -> Json:
    scrub = caller.job.run.catalog.secrets.scrub_bytes  # afterwards, it would break the base64
    return _read_one(caller, "read_bytes", path, lambda data: b64encode(scrub(data)).decode(), True)


def write_file(caller: "Caller", path: str, **content: str) -> Json:
    """`content` is `text` or `base64`. The effect's note is what the file held before."""
    job, run = caller.job, caller.job.run
    real = caller.permissions.write(path)
    name = project_path(run.catalog.root, real)
    if not os.path.basename(path) or real.is_dir():
        raise NodeError(f'the path "{path}" names a folder. Add the name of the file to write.')
    data = content["text"].encode() if "text" in content else b64decode(content["base64"])
    if len(data) > limits.FILE_BYTES:
        raise NodeError(f"{name} would be over the limit of {limits.megabytes(limits.FILE_BYTES)}. Split it.")
    mine = re.sub("[#~][0-9]+", "", job.path), _fingerprint(data)
    same = name if sys.platform == "linux" else unicodedata.normalize("NFC", name).casefold()  # as the disk compares
    other = run.written.setdefault(f"{node_of(job.path)} {same}", mine)
    if other[0] != mine[0] and other[1] != mine[1]:
        raise NodeError(f"{other[0]} wrote {name} too, and one would be lost. Put ${{index}} in the path.")
    caller.keep_at_most("never")
    secrets = run.catalog.secrets

    def whole() -> bytes:
        """A file that was read, edited and written back keeps the secrets that were scrubbed on the way."""
        try:
            return secrets.unmask_like(data, _optional(real, name) or b"") if MASKED.encode() in data else data
        except ValueError as masked:
            raise NodeError(
                f"{name} spells {masked} in several ways, and the new text has it another number of times, "
                "so it is unclear which goes where. Edit those lines by hand."
            ) from None

    return caller.gateway.perform(
        Intent(
            "write_file",
            Nature.CHANGE,
            {"path": name, **content},
            lambda _: replace_file(real, name, whole()),
            lambda _: _before(real, name, whole(), secrets),
        )
    )


def current(run: Run, use: str) -> str | None:
    """Today's fingerprint of a file, files or listing that a node read. None if the use is of something else."""
    kind, _, name = use.partition(" ")
    try:
        if kind == "file":
            data = _optional(run.catalog.permissions.read(name), name)
            return _ABSENT if data is None else _fingerprint(data)
        if kind == "files":
            paths = run.values.unpack(json.loads(name))
            contents = map(_existing, run.catalog.permissions.read_many(paths), paths)
            return digest(list(map(_fingerprint, contents)))[:16]
        return digest(_list(run.catalog.permissions, **json.loads(name)))[:16] if kind == "listing" else None
    except NodeError:
        return ""


def _read_one(caller: "Caller", kind: str, path: str, convert: Callable[[bytes], str], needed: bool) -> Json:
    def read(_: object) -> Json:
        data = (_existing if needed else _optional)(caller.permissions.read(path), path)
        return (
            {"content": None, "digest": _ABSENT}
            if data is None
            else {"content": convert(data), "digest": _fingerprint(data)}
        )

    result = caller.gateway.perform(Intent(kind, Nature.READ, {"path": path}, read))
    caller.uses[f"file {path}"] = result["digest"]
    return result["content"]


def _is_document(path: str) -> bool:
    return path.lower().endswith(documents.SUFFIXES)


def _text(caller: "Caller", data: bytes, path: str, extract: bool) -> str:
    if not (extract and _is_document(path)):
        return text.file_text(data, path)
    run = caller.job.run
    key = f"document {documents.VERSION} {path.rpartition('.')[2].lower()} {_fingerprint(data)}"
    if (found := None if run.options.no_cache else run.cache.get(key)) is None:
        try:
            found = plain(documents.extract(data, path, caller.job.frame.stop.check), run.catalog.secrets.scrub)
        except ImportError:
            raise _MissingExtra(missing_extra(f"reading {path}", "documents")) from None
        run.cache.set(key, found)
    if found["scanned"]:
        notice(caller, f"{path} has only pictures on pages {preview(found['scanned'], 200)}. To read them, use OCR.")
    return str(found["text"])


def _fingerprint(data: bytes) -> str:
    return sha256(data).hexdigest()


@lru_cache(maxsize=256)
def _local_time(seconds: int) -> str:
    return datetime.fromtimestamp(max(seconds, 0), UTC).astimezone().isoformat()  # Windows fails before 1970


def _optional(real: Path | str, path: str) -> bytes | None:
    try:
        return text.read_bytes(real, path, limits.FILE_BYTES)
    except FileNotFoundError:
        return None


def _existing(real: Path | str, path: str) -> bytes:
    if (data := _optional(real, path)) is None:
        raise _missing("file", path, Path(real))
    return data


def _missing(noun: str, path: str, real: Path) -> NodeError:
    if _ESCAPED_BYTE.search(path):
        return NodeError(f"the name of {path} is not UTF-8. Rename it.")
    near = [entry.name for entry in real.parent.glob("[!.]*")]
    start = "Check its spelling." if os.path.isabs(path) else "Paths in a workflow start from the project."
    hint = suggest(real.name, near, "Beside it are") if near else start
    return NodeError(f"there is no {noun} {path}. {hint}")


def _list(permissions: Permissions, folder: str, glob: list[str], exclude: list[str]) -> list[str]:
    from wcmatch import glob as matching

    real = permissions.read(folder)
    if not real.is_dir():
        raise (
            NodeError(f"{folder} is a file, but a folder is needed.")
            if real.exists()
            else _missing("folder", folder, real)
        )
    if any(os.path.isabs(pattern) or ".." in re.split(r"[/\\]", pattern) for pattern in glob):
        raise NodeError("a glob stays inside its folder. Put the start of the path in `folder`.")
    flags = matching.GLOBSTAR | matching.IGNORECASE | matching.BRACE | matching.NODIR
    # A name with no slash is left out at any depth, and so is all that is in a folder that is left out.
    anywhere = [
        pattern.rstrip("/") if "/" in pattern.rstrip("/") else f"**/{pattern.rstrip('/')}" for pattern in exclude
    ]
    left_out = [*anywhere, *(f"{pattern}/**" for pattern in anywhere)]
    base = project_path(permissions.root, real)
    prefix, paths = "" if base == "." else f"{base.rstrip('/')}/", []
    for found in matching.iglob(glob, flags=flags, root_dir=real, exclude=left_out or None):
        if _LOCK_FILE in found and os.path.basename(found).startswith(_LOCK_FILE):
            continue
        paths.append(prefix + found.replace(os.sep, "/"))
        if len(paths) > limits.ITEMS:
            raise NodeError(f"{folder} has over {limits.ITEMS:,} such files, which is the limit. Narrow the glob.")
    paths.sort()
    for inner in dict.fromkeys(path.rpartition("/")[0] for path in paths):  # a link or a brace can lead outside
        permissions.read(inner)
    return [os.fsencode(path).decode(errors="backslashreplace") if _SURROGATE.search(path) else path for path in paths]


def _before(real: Path, name: str, new: bytes, secrets: Secrets) -> Json:
    """The digests are of the real bytes, since the journal has contents with their secrets scrubbed."""
    note = {"written": _fingerprint(new), "new_folders": sum(not folder.exists() for folder in real.parents)}
    if (data := _optional(real, name)) is None:
        return note
    return note | {"digest": _fingerprint(data), **held(data, secrets)}


def held(data: bytes, secrets: Secrets) -> dict[str, Json]:
    """A file's content as the journal has it, with what it takes to put its secrets back as they were spelt."""
    spellings = {"spellings": found} if any(found := secrets.spellings(data)) else {}
    try:
        return {"text": data.decode(), **spellings}
    except UnicodeDecodeError:
        return {"base64": b64encode(secrets.scrub_bytes(data)).decode(), **spellings}
