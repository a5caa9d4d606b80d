"""What is at a path, and how it is put back."""

import os
import stat
from base64 import b64decode
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path
from typing import TypeAlias

from ...atomic import replace_file
from ...secrets import Secrets
from ...values import Json

# "file DIGEST MODE", "link TARGET", "folder", or None for nothing. A write does not note the mode.
Entry: TypeAlias = str | None
FOLDER = "folder"


def entry_at(place: Path) -> Entry:
    try:
        mode = place.lstat().st_mode
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(mode):
        return f"link {os.readlink(place)}" if stat.S_ISLNK(mode) else FOLDER if stat.S_ISDIR(mode) else None
    with place.open("rb") as file:
        return f"file {file_digest(file, 'sha256').hexdigest()} {stat.S_IMODE(mode):o}"


def digest_of(entry: Entry) -> str | None:
    return entry.split()[1] if entry and entry.startswith("file ") else None


def content_of(kept: Json, digest: str, secrets: Secrets) -> bytes | None:
    """The real bytes of what `held` gave, with today's secrets in place of their names. None if they are lost."""
    with suppress(ValueError):  # scrubbing can break base64
        data: bytes = kept["text"].encode() if "text" in kept else b64decode(kept["base64"])
        if sha256(data).hexdigest() != digest:
            data = secrets.unmask(data, kept.get("spellings", ()))
        if sha256(data).hexdigest() == digest:
            return data
    return None


def is_direct(place: Path) -> bool:
    """Whether no folder on the way has become a link, which could lead anywhere."""
    return Path(os.path.realpath(place.parent)) == place.parent


def clear(place: Path, entry: Entry) -> None:
    """Make room for an entry. Inner paths come first. A folder that still holds anything stays."""
    if place.is_symlink() or (place.is_file() and not (digest_of(entry) and os.access(place, os.W_OK))):
        if os.name == "nt" and not place.is_symlink():  # where a read-only file cannot be deleted
            place.chmod(stat.S_IWRITE)
        place.unlink()
    elif place.is_dir() and entry != FOLDER:
        with suppress(OSError):
            place.rmdir()


def make(place: Path, name: str, entry: Entry, data: bytes) -> None:
    """After `clear`. Outer paths come first."""
    kind, _, detail = (entry or "").partition(" ")
    if kind == FOLDER:
        place.mkdir(parents=True, exist_ok=True)
    elif kind == "link":
        place.parent.mkdir(parents=True, exist_ok=True)
        place.symlink_to(detail)
    elif kind == "file":
        replace_file(place, name, data)
        if mode := detail.partition(" ")[2]:
            place.chmod(int(mode, 8))
