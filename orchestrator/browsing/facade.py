"""The methods of `Project` that give overviews of workflows and runs. Each imports its feature when it is called."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..environment import Environment


class Browsing(ABC):
    root: Path

    @abstractmethod
    def environment(self) -> "Environment": ...
