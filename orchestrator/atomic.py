"""Writing a file whole or not at all."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from .errors import NodeError


def replace_file(real: Path, name: str, data: bytes) -> str:
    """Returns `name`, which is how messages call the file. Raises NodeError."""
    if real.exists() and not os.access(real, os.W_OK):  # which replacing it would not notice
        raise NodeError(f"{name} is read-only. Make it writable, or write another file.")
    temporary = real.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        with open(temporary, "xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(real, temporary)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, real)
    except OSError as error:
        with suppress(OSError):
            temporary.unlink()
        mend = " If another program has it open, close it there." * isinstance(error, PermissionError)
        raise NodeError(f"{name} cannot be written: {error.strerror}. It is as it was.{mend}") from None
    return name
