"""Which files are templates. Whoever edits one can include any other, so no other file may pass for one."""

import os
from pathlib import Path

FOLDER = "prompt_templates"
_CODE = (".py", ".pyc", ".pyd", ".pyw", ".pth", ".so")


def is_template(root: Path, name: str) -> bool:
    """Whether this path stays inside the folder, with links followed, and is neither code nor hidden."""
    if "\0" in name or ":" in name or any(part.startswith(".") or not part for part in name.split("/")):
        return False
    folder = Path(os.path.realpath(root / FOLDER))
    real = Path(os.path.realpath(folder / name))
    last = real.name.rstrip(". ").casefold()  # as the laxest file system would read it
    return real.is_relative_to(folder) and not last.startswith(".") and not last.endswith(_CODE)


def template_names(root: Path) -> list[str]:
    names = (file.relative_to(root / FOLDER).as_posix() for file in (root / FOLDER).rglob("*.*") if file.is_file())
    return sorted(name for name in names if is_template(root, name))
