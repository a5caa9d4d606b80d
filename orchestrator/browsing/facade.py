"""The methods of `Project` that give overviews of workflows and runs. Each imports its feature when it is called."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from ..journal import runs
from ..journal.history import Question
from ..journal.records import Answer
from ..journal.store import Store
from ..results import RunSummary, run_summary
from ..values import Json
from .inspecting import Inspecting

if TYPE_CHECKING:
    from ..environment import Environment
    from .health import Health
    from .inbox import Inbox
    from .listing import RunFilter
    from .workflows import WorkflowOverview


class Browsing(Inspecting, ABC):
    root: Path

    @abstractmethod
    def environment(self) -> "Environment": ...

    @abstractmethod
    def stats(
        self, workflow: str | None = None, *, by: Sequence[str] = ("workflow",), since: date | None = None
    ) -> list[dict[str, Json]]: ...

    def overviews(self) -> "list[WorkflowOverview]":
        """Every workflow in workflows/. A broken one is listed with its problems."""
        from .workflows import overviews

        with self.environment() as environment:
            return overviews(environment)

    def overview(self, workflow: str) -> "WorkflowOverview":
        """One of `overviews`, by its name or id, and never by a path."""
        from .workflows import overviews

        with self.environment() as environment:
            return overviews(environment, workflow)[0]

    def input_mistakes(self, workflow: str, inputs: Mapping[str, Json]) -> dict[str, str]:
        """What is wrong with each input, if they come from someone who may not have the project's files.

        A run may read the paths that it is given. So here each must be one that the permissions open anyway.
        """
        from .workflows import input_mistakes

        with self.environment() as environment:
            return input_mistakes(environment.catalog(), workflow, inputs)

    def runs(
        self, workflow: str | None = None, limit: int | None = 20, **filters: "Unpack[RunFilter]"
    ) -> list[RunSummary]:
        """Newest first. For the next page, give the last one's id as `before`."""
        from .listing import chosen

        with Store(self.root) as store:
            return [run_summary(row) for row in chosen(store, workflow, limit, filters)]

    def workflows_with_runs(self) -> list[str]:
        """Their ids, also of those whose files are gone."""
        with Store(self.root) as store:
            return runs.workflows(store)

    def inbox(self, run: str | None = None, *, offset: int = 0, limit: int = 20) -> "Inbox":
        """A page of the open questions, oldest first, and how many there are."""
        from .inbox import inbox

        with Store(self.root) as store:
            return inbox(store, run, offset, limit)

    def question(self, run: str | None, node: str, key: str) -> Question:
        """Raises Settled unless it is still open, with the content that it had under this key."""
        from .inbox import open_question

        with Store(self.root) as store:
            return open_question(store, runs.find(store, run), node, key)

    def answer_to(self, question: Question) -> Answer | None:
        """The answer that stands, once the run has recorded one."""
        from .inbox import recorded_answer

        with Store(self.root) as store:
            return recorded_answer(store, runs.find(store, question.run_id), question.node, question.key)

    def health(self, since: date, workflow: str | None = None) -> "Health":
        """Cost, savings and outcomes from a day until today."""
        from .health import health

        with Store(self.root) as store:
            return health(store, lambda by: self.stats(workflow, by=by, since=since), workflow, since)
