"""The methods of `Project` that edit templates. The editor is imported when one of them is first called."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..environment import Environment
    from .editor import Editor
    from .shapes import Change, Checked, Consequences, Draft, Listed, Opened, Version
    from .trial import Trial


class Editing(ABC):
    """A template's `name` is its path in `prompt_templates/`. A `draft` is its fields, as `template` gives them."""

    root: Path

    @abstractmethod
    def environment(self) -> "Environment": ...

    def templates(self) -> "list[Listed]":
        return self._editor.listed()

    def template(self, name: str, item: str | None = None) -> "Opened":
        """Its fields and version, the nodes that use it, and their recorded items. `item`, as RUN:NODE, goes first."""
        return self._editor.open(name, item)

    def check_template(self, name: str, draft: "Draft", item: str | None = None) -> "Checked":
        """A draft's mistakes, and its prompt and variables on a recorded item: by default the first."""
        return self._editor.check(name, draft, item)

    def try_template(self, name: str, draft: "Draft", items: Sequence[str] = (), *, user: str | None = None) -> "Trial":
        """Start a draft on up to three recorded items of one node. It pays for the model and publishes nothing."""
        return self._editor.start_try(name, draft, items, _named(user))

    def template_try(self, trial_id: str) -> "Trial":
        """A recent try of this object's."""
        return self._editor.trial(trial_id)

    def template_impact(self, name: str, draft: "Draft") -> "Consequences":
        """What saving would change in the file, and what a rerun of each workflow's latest run would then execute."""
        return self._editor.impact(name, draft)

    def save_template(self, name: str, draft: "Draft", base: str, *, comment: str = "", user: str | None = None) -> str:
        """Returns the new version. Raises BrokenTemplate, or EditConflict if the file is no longer version `base`."""
        return self._editor.save(name, draft, base, _named(user), comment)

    def template_change(self, name: str, since: str) -> "Change":
        """What has become of the file since a version."""
        return self._editor.change(name, since)

    def template_history(self, name: str, limit: int = 50) -> "list[Version]":
        """Newest first."""
        return self._editor.versions(name, limit)

    def restore_template(
        self, name: str, version: str, base: str, *, comment: str = "", user: str | None = None
    ) -> str:
        """Save an earlier version as the newest, under the same checks as any other text."""
        return self._editor.save(name, self._editor.text(name, version), base, _named(user), comment)

    @cached_property
    def _editor(self) -> "Editor":
        from .editor import Editor

        return Editor(self.root, self.environment)


def _named(given: str | None) -> str:
    from ..launcher import user

    return given or user()
