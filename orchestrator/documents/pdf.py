"""The text of a PDF file."""

import re
from collections.abc import Callable
from io import BytesIO

from ..errors import NodeError
from ..text import well_formed

# Ligatures and radicals, which PDF fonts give for ordinary letters and characters, so that a search would miss them.
_LOOKALIKES = "[\ufb00-\ufb06\u2f00-\u2fd5]"


def pdf_text(data: bytes, name: str, check_stop: Callable[[], None]) -> tuple[str, list[int]]:
    """And the numbers of the pages that are only pictures."""
    import logging
    from unicodedata import normalize

    from pypdf import PdfReader

    if not (logger := logging.getLogger("pypdf")).handlers:  # it would print a line for each flaw that it mends
        logger.addHandler(logging.NullHandler())
    reader = PdfReader(BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise NodeError(f"{name} is encrypted. Save a copy with no password.")
    pages, scanned = [], []
    for number, page in enumerate(reader.pages, 1):
        check_stop()
        if text := page.extract_text().replace("\0", "").strip():
            pages.append(text)
        elif len(page.images):
            scanned.append(number)
    if not pages:
        raise NodeError(f"{name} has no text: its pages are scanned or blank. Run it through OCR first.")
    text = re.sub(_LOOKALIKES, lambda found: normalize("NFKC", found[0]), "\n\n".join(pages))
    return well_formed(text), scanned
