"""The text of PDF, Word and HTML files, with headings, lists and tables as Markdown."""

from collections.abc import Callable
from io import BytesIO
from typing import TypedDict

from .. import limits
from ..errors import NodeError
from ..text import file_text
from .page import html_text
from .pdf import pdf_text
from .word import word_text

__all__ = ["SUFFIXES", "VERSION", "check_office_file", "extract", "html_text"]

VERSION = 2  # of what is extracted: raising it retires the cached texts
SUFFIXES = (".pdf", ".docx", ".doc", ".html", ".htm", ".xhtml")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # the container of .doc and .xls, and of any Office file with a password


class Extracted(TypedDict):
    text: str
    scanned: list[int]  # the pages that are only pictures


def extract(data: bytes, name: str, check_stop: Callable[[], None]) -> Extracted:
    """Raises NodeError if the file cannot be read, and ImportError without the `documents` extra."""
    suffix = name.rpartition(".")[2].lower()
    if "htm" in suffix:
        return {"text": html_text(file_text(data, name)), "scanned": []}
    if not data:
        raise NodeError(f"{name} is empty (0 bytes). Save or download it again.")
    try:
        if suffix == "pdf":
            text, scanned = pdf_text(data, name, check_stop)
            return {"text": text, "scanned": scanned}
        if suffix == "doc" and not data.startswith(b"PK"):
            raise NodeError(f"{name} is in Word's old .doc format. Save it as .docx.")
        check_office_file(data, name)
        return {"text": word_text(data), "scanned": []}
    except (NodeError, ImportError):
        raise
    except Exception as error:  # the parsers raise every kind of error on a damaged file
        kind = "PDF" if suffix == "pdf" else "Word"
        cause = f" ({error})" if suffix == "pdf" else ""  # python-docx's own words name only its internals
        raise NodeError(f"{name} is damaged, or is not a {kind} file{cause}. Save or download it again.") from None


def check_office_file(data: bytes, name: str) -> None:
    """Refuse a .docx or .xlsx that cannot be opened, or that would fill the memory."""
    from zipfile import BadZipFile, ZipFile

    if data.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise NodeError(f"{name} is encrypted. Save a copy with no password.")
        raise NodeError(f"{name} is in an old Office format. Open it, and save it as .docx or .xlsx.")
    try:
        size = sum(part.file_size for part in ZipFile(BytesIO(data)).infolist())
    except BadZipFile:
        raise NodeError(f"{name} is damaged, or is not an Office file. Save or download it again.") from None
    if size > limits.READ_BYTES:
        raise NodeError(f"{name} expands past the limit of {limits.megabytes(limits.READ_BYTES)}. Split it.")
