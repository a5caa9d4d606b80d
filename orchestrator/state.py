"""The folder that holds a project's state."""

from pathlib import Path

FOLDER = ".orchestrator"
WORKSPACES = "workspaces"  # within it: the copies that unfinished agents keep, in folders named RUN-...


def state_folder(root: Path) -> Path:
    """Made if need be: for its owner only, and ignored by git."""
    folder = root / FOLDER
    if not (folder / ".gitignore").exists():
        folder.mkdir(mode=0o700, exist_ok=True)
        (folder / ".gitignore").write_bytes(b"*\n")
    return folder
