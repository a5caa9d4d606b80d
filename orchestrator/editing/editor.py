"""The editor of one project. It keeps what a check at every keystroke cannot wait for, and the tries."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from .. import limits
from ..environment import Environment
from ..errors import NotFound, UsageError
from ..journal import runs
from ..journal.content import Values
from ..journal.history import Record
from ..journal.store import Store
from ..paths import split
from ..prompts.folder import FOLDER
from ..values import Json
from . import examples, fields, history
from .checker import Checker
from .checking import Answer, Asked, Giver
from .examples import Example
from .files import File, editable_names, version_of
from .impact import impacts
from .shapes import BrokenTemplate, Change, Checked, Consequences, Draft, EditConflict, Listed, Opened, Version, finding
from .trial import Trial
from .users import Survey, User
from .variables import variables

_TRIES_KEPT = 50
_CHECKED_CHARACTERS = 2_000_000  # of example values, beyond those that were chosen
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_LOCKS = {
    "secret": "a workflow passes it a secret, which an edit could disclose. Edit its file instead.",
    "in_doubt": "a workflow that names it cannot be read, so no edit can be checked. Run: orchestrator validate",
    "read_only": "its file is read-only.",
    "too_long": f"it is over the limit of {limits.EDITED_CHARACTERS:,} characters. Edit its file instead.",
}


@dataclass(frozen=True)
class _Setting:
    """What surrounds a template."""

    stamp: object  # of the files that it was read from
    survey: Survey
    users: list[User]
    examples: list[Example]
    plugins: Json


class Editor:
    def __init__(self, root: Path, environment: Callable[[], Environment]) -> None:
        self._root, self._environment = root, environment
        self._checker = Checker(root)
        self._settings: dict[str, _Setting] = {}
        self._trials: dict[str, Trial] = {}
        self._lock = threading.Lock()

    def listed(self) -> list[Listed]:
        with self._environment() as environment, Store(self._root) as store:
            survey = Survey(environment.catalog(), store)
        return [survey.listed(name) for name in editable_names(self._root)]

    def open(self, name: str, item: str | None) -> Opened:
        file, setting = self._read(name), self._setting(name, anew=True)
        listed = list(setting.examples)
        with suppress(UsageError):  # a link to a run that has been pruned still opens the template
            if item:
                first = self._example(setting, item)
                listed = [first, *(one for one in listed if one is not first)]
        return Opened(
            **setting.survey.listed(name),
            version=file.version,
            draft=fields.split(file.text),
            includes=setting.survey.families[name][1:],
            items=[example.item for example in listed],
            locked=_locked(file, setting),
        )

    def check(self, name: str, draft: Draft, item: str | None) -> Checked:
        file, setting = File.read(self._root, name), self._setting(name)
        chosen = [self._example(setting, item)] if item else setting.examples[:1]
        answer = self._check(file, draft, setting, chosen)
        values = {key: value for one in (*setting.examples[::-1], *chosen) for key, value in one.variables.items()}
        listed = list(variables(answer["helps"], answer["helps"], values))
        return Checked(findings=answer["findings"], prompt=answer["prompt"], variables=listed, version=file.version)

    def start_try(self, name: str, draft: Draft, items: Sequence[str], user: str) -> Trial:
        file, setting = File.read(self._root, name), self._setting(name)
        if not setting.examples:
            raise UsageError(f"no run has used {name} yet, so there is nothing to try it on. Run its workflow once.")
        alike = [one for one in setting.examples if _node(one) == _node(setting.examples[0])]
        chosen = [self._example(setting, item) for item in dict.fromkeys(items)] or alike[: limits.TRIED_ITEMS]
        if len(chosen) > limits.TRIED_ITEMS or len(set(map(_node, chosen))) > 1:
            raise UsageError(f"a try takes up to {limits.TRIED_ITEMS} items, all of one node.")
        text = self._sound(file, draft, setting, chosen)
        with self._lock:
            if sum(trial.is_running for trial in self._trials.values()) >= limits.TRIES_AT_ONCE:
                raise UsageError(f"{limits.TRIES_AT_ONCE} tries are under way already. Wait for one, or stop it.")
            for over in [key for key, trial in self._trials.items() if not trial.is_running][:-_TRIES_KEPT]:
                del self._trials[over]
            trial = Trial(self._environment, f"{FOLDER}/{name}", text, chosen, user)
            self._trials[trial.id] = trial
        return trial

    def trial(self, trial_id: str) -> Trial:
        if not (trial := self._trials.get(trial_id)):
            raise NotFound(f'there is no try "{trial_id}". Tries are kept only until the server stops.')
        return trial

    def impact(self, name: str, draft: Draft) -> Consequences:
        file, setting = File.read(self._root, name), self._setting(name, anew=True)
        text = self._sound(file, draft, setting)
        with self._environment() as environment, Store(self._root) as store:
            workflows = list(impacts(environment, store, {f"{FOLDER}/{name}": text}, setting.users, setting.examples))
        return Consequences(changes=history.changes(file.text, text), workflows=workflows)

    def save(self, name: str, draft: Draft | str, base: str, user: str, comment: str) -> str:
        if (file := File.read(self._root, name)).version != base:
            raise EditConflict(name)
        if (text := self._sound(file, draft, self._setting(name, anew=True))) != file.text:
            with self._noted(name) as (store, now):
                if now.version != base:
                    raise EditConflict(name)
                history.record(store, name, text, user, _NOT_TEXT.sub("", comment), time.time())
                now.replace(text)
        return version_of(text)

    def versions(self, name: str, limit: int) -> list[Version]:
        return history.versions(self._entries(name), limit)

    def text(self, name: str, version: str) -> str:
        if (entry := next((one for one in self._entries(name) if version_of(one.text) == version), None)) is None:
            raise NotFound(f'{name} has no version "{version}".')
        return entry.text

    def change(self, name: str, since: str) -> Change:
        entries = self._entries(name)
        before, last = next((one.text for one in entries if version_of(one.text) == since), ""), entries[-1]
        changes, draft = history.changes(before, last.text), fields.split(last.text)
        return Change(version=version_of(last.text), draft=draft, user=last.user, comment=last.comment, changes=changes)

    def _entries(self, name: str) -> list[history.Entry]:
        file = self._read(name)
        with Store(self._root) as store:
            return history.entries(store, file)

    def _read(self, name: str) -> File:
        with self._noted(name) as (_, file):
            return file

    @contextmanager
    def _noted(self, name: str) -> Iterator[tuple[Store, File]]:
        """The file, with its text in the history. The journal's write lock keeps every other editor out meanwhile."""
        with Store(self._root, create=True) as store, store.transaction(sync=True):
            history.note(store, file := File.read(self._root, name))
            yield store, file

    def _setting(self, name: str, *, anew: bool = False) -> _Setting:
        """New runs are noticed only `anew`, so that a busy project does not slow the typing down."""
        files = [*(self._root / FOLDER).rglob("*.*"), *(self._root / "workflows").rglob("*.y*ml")]
        stamp = [
            (file, file.stat().st_mtime_ns) for file in (*files, self._root / "orchestrator.yaml") if file.exists()
        ]
        if anew or not (setting := self._settings.get(name)) or setting.stamp != stamp:
            with self._environment() as environment, Store(self._root) as store:
                users = (survey := Survey(environment.catalog(), store)).users(name)
                plugins = vars(environment.plugins.choice) if environment.registry.filters else None
                setting = _Setting(stamp, survey, users, examples.gather(environment, store, users), plugins)
            self._settings[name] = setting
        return setting

    def _example(self, setting: _Setting, item: str) -> Example:
        """Or the first under that path. It need not be on the list, off which later runs may have pushed it."""
        if found := next((one for one in setting.examples if one.item["id"] == item), None):
            return found
        run, _, path = item.partition(":")
        with self._environment() as environment, Store(self._root) as store:
            record = Record(store, Values(store), row) if (row := runs.get(store, run)) else None
            for user in setting.users:
                if record and user.workflow.file == record.start["file"]:
                    for example in examples.labelled(list(examples.of_run(environment, record, user, split(path)))):
                        if all(one.item["id"] != example.item["id"] for one in setting.examples):
                            setting.examples.append(example)
                        return self._example(setting, example.item["id"])
        raise NotFound(f'the item "{item}" is no longer in the journal. Open the template again.')

    def _sound(self, file: File, draft: Draft | str, setting: _Setting, chosen: Sequence[Example] = ()) -> str:
        """The whole text, which this process may now parse and fill in itself. Raises BrokenTemplate."""
        if lock := _locked(file, setting):
            raise UsageError(f"{file.name} cannot be edited here: {_LOCKS[lock]}")
        answer = self._check(file, draft, setting, chosen)
        if any(one["blocks"] for one in answer["findings"]):
            raise BrokenTemplate(file.name, answer["findings"])
        return answer["text"]

    def _check(self, file: File, draft: Draft | str, setting: _Setting, chosen: Sequence[Example]) -> Answer:
        whole = [draft] if isinstance(draft, str) else _texts(draft)
        if sum(map(len, whole)) > limits.EDITED_CHARACTERS:
            return _refused("too_long", f"it is over the limit of {limits.EDITED_CHARACTERS:,} characters. Shorten it.")
        if any(map(_NOT_TEXT.search, whole)):
            return _refused("not_text", "it holds a NUL or half a character, which no text file can. Paste plain text.")
        shown, room = list(chosen), _CHECKED_CHARACTERS
        for example in (one for one in setting.examples if all(one is not other for other in chosen)):
            if room > 0:
                shown.append(example)
                room -= example.size
        givers = [
            Giver(
                node=user.path,
                template=user.template,
                passed=None if user.passed is None else list(user.passed),
                asks_model="model" in user.node.type.parameters and user.passed is not None,
                sends_system=user.sends_system,
                examples=[one.variables for one in shown if one.user.use == user.use],
            )
            for user in sorted(setting.users, key=lambda user: not shown or user.use != shown[0].user.use)
        ]
        return self._checker.check(Asked(name=file.name, saved=file.text, draft=draft, givers=givers), setting.plugins)


def _locked(file: File, setting: _Setting) -> Json:
    handed = [*(user.has_secret for user in setting.users), *(one.has_secret for one in setting.examples)]
    if file.name in setting.survey.near_secrets or any(handed):
        return "secret"
    if file.name in setting.survey.in_doubt:
        return "in_doubt"
    if len(file.text) > limits.EDITED_CHARACTERS:
        return "too_long"
    return None if os.access(file.path, os.W_OK) else "read_only"


def _node(example: Example) -> tuple[str, str, str]:
    return example.user.workflow.file, example.user.path, example.take.plugin


def _texts(draft: Draft) -> list[str]:
    return [draft["description"], draft["system"], draft["body"], *draft["help"], *draft["help"].values()]


def _refused(code: str, message: str) -> Answer:
    return Answer(text="", findings=[finding(code, message)], prompt=None, helps={})
