"""Bytes to text, in the encodings that people save files in."""

import os
import re
import stat
from pathlib import Path

from . import limits
from .errors import NodeError, UsageError

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("gb18030", "big5", "cp932", "cp949", "cp1251", "cp1252"),
)
# These read alike in every encoding, and in an English workflow they would outweigh its few words of Chinese.
_PLAIN_STRETCH = re.compile(rb"(?<![^\t-\r -~])[\t-\r -~]{4,}(?![^\t-\r -~])")
_DECLARATION = re.compile(rb"""\s*<.*?(?:\?xml[^>]*encoding|meta[^>]*charset)=["']?([-\w]+)""", re.I | re.S)


def declared_encoding(data: bytes) -> str | None:
    """What an XML or HTML file says that it is in."""
    if not (found := _DECLARATION.match(data, 0, 1024)):
        return None
    from chardet.registry import lookup_encoding

    return lookup_encoding(found[1].decode())


def decode(data: bytes, errors: str = "strict") -> str:
    import chardet

    # Markup names its encoding, but a file that was saved again often keeps the old name.
    named = declared_encoding(data)
    encodings = ("utf-8", "utf-8-sig", "utf-16", named) if named and named != "utf-8" else _ENCODINGS
    telling = _PLAIN_STRETCH.sub(b"", data)
    found = chardet.detect(telling, include_encodings=encodings, no_match_encoding="utf-8", max_bytes=len(telling) + 1)
    return data.decode(found["encoding"] or "utf-8", errors)


def file_text(data: bytes, name: str) -> str:
    """A text file's content, with its line ends as `\\n`."""
    try:
        text = decode(data)
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        line = data.count(b"\n", 0, data.find(0)) + 1
        cause = f"line {line} holds a NUL byte" if 0 in data else "its encoding is unknown or mixed"
        raise NodeError(f"{name} is not a text file: {cause}. Save it as UTF-8 text, or leave it out.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def well_formed(text: str) -> str:
    """Joins a surrogate pair that came as two characters, and replaces half of one, which could not be stored."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def read_bytes(path: Path | str, name: str, limit: int) -> bytes:
    """A regular file's content. Raises FileNotFoundError, or NodeError for any other fault."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise NodeError(f"{name} is not a file. Name a file, not a folder or a device.")
        if status.st_size > limit:
            raise NodeError(f"{name} is over the limit of {limits.megabytes(limit)}. Split it, or leave it out.")
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except FileNotFoundError:
        raise
    except OSError as error:
        raise NodeError(f"{name} cannot be read: {error.strerror}.") from None


def read_definition(path: Path, name: str) -> str:
    """The text of a workflow, a template or a file of settings."""
    return file_text(read_bytes(path, name, limits.DEFINITION_BYTES), name)


def read_named(file: Path) -> str:
    """The text of a file that the user named to a command. Raises UsageError."""
    try:
        return file_text(read_bytes(file, str(file), limits.FILE_BYTES), str(file))
    except FileNotFoundError:
        raise UsageError(f"there is no file {file}.") from None
    except NodeError as error:
        raise UsageError(str(error)) from None
