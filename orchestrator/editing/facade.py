"""The methods of `Project` that edit templates. Each imports its feature when it is called."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..environment import Environment


class Editing(ABC):
    root: Path

    @abstractmethod
    def environment(self) -> "Environment": ...
