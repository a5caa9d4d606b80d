"""The files that the editor may open, and how it replaces one."""

import codecs
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from .. import limits
from ..atomic import replace_file
from ..errors import NodeError, NotFound, UsageError, suggest
from ..journal.content import address
from ..prompts.folder import FOLDER, template_names
from ..text import file_text, read_bytes
from .shapes import EditConflict

# Whatever else lies in the folder may be a script or settings that something runs.
_SUFFIXES = (".md", ".markdown", ".txt", ".html", ".j2", ".jinja", ".jinja2")


def editable_names(root: Path) -> list[str]:
    return [name for name in template_names(root) if (root / FOLDER / name).resolve().suffix.lower() in _SUFFIXES]


def version_of(text: str) -> str:
    """The address under which the journal keeps a text, so runs can be matched with no text being read."""
    return address(text)


@dataclass(frozen=True)
class File:
    name: str
    path: Path
    data: bytes
    text: str
    modified: float

    @classmethod
    def read(cls, root: Path, name: str) -> "File":
        """Only a name as the listing spells it is a template, which leaves no other way to write a path."""
        if name not in (names := editable_names(root)):
            raise NotFound(f'there is no template "{name}" in {FOLDER}/. {suggest(name, names, "The templates are")}')
        path, shown = (root / FOLDER / name).resolve(), f"{FOLDER}/{name}"
        try:
            data = read_bytes(path, shown, limits.DEFINITION_BYTES)
            return cls(name, path, data, file_text(data, shown), path.stat().st_mtime)
        except (NodeError, OSError) as error:
            raise UsageError(str(error)) from None

    @property
    def version(self) -> str:
        return version_of(self.text)

    def replace(self, text: str) -> None:
        """All or nothing, in UTF-8 with the file's own line ends. Raises EditConflict if it has changed since."""
        plain = self.data.replace(b"\0", b"")  # so that UTF-16 counts too
        ending = "\r\n" if plain.count(b"\r\n") * 2 > plain.count(b"\n") else "\n"
        mark = codecs.BOM_UTF8 if self.data.startswith(codecs.BOM_UTF8) else b""
        staged = self.path.with_name(f".{os.urandom(6).hex()}.new")
        try:
            replace_file(staged, self.name, mark + text.replace("\n", ending).encode())
            shutil.copymode(self.path, staged)
            # A text editor takes no lock, so this look comes last, after the slow write.
            if self.path.read_bytes() != self.data:
                raise EditConflict(self.name)
            os.replace(staged, self.path)
        except NodeError as error:
            raise UsageError(str(error)) from None
        except OSError as error:
            raise UsageError(f"{self.name} cannot be written: {error.strerror}. It is as it was.") from None
        finally:
            staged.unlink(missing_ok=True)
