"""Sending the notices that are due, through the `notify` node type."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import InvalidProject, UsageError
from ..journal.content import Values
from ..journal.store import Store
from ..launcher import NO_CLUSTER, Settings
from ..values import Json
from .firing import Unattended
from .settings import NOTIFIER
from .shared import Shared

_PAUSES = (60, 300, 1800, 7200, 43_200)  # seconds before each further try


def send_due(store: Store, shared: Shared) -> None:
    """A message is struck off before it leaves, and put back only if it surely did not arrive."""
    due = "SELECT rowid, tries, message FROM notices WHERE due <= ? ORDER BY due, rowid LIMIT 1"
    while shared.settings.notify and not shared.stopping.is_set() and store.query(due, [shared.clock()]):
        with store.transaction():
            if not (rows := store.query(due, [shared.clock()])):
                return
            number, tries, text = rows[0]
            store.query("UPDATE notices SET due = NULL, message = NULL WHERE rowid = ?", [number])
        message = json.loads(text)
        status, error = _send(shared, message)
        if status == "succeeded":
            shared.report(f"Notified: {message['subject']}")
            continue
        again = status != "uncertain" and tries < len(_PAUSES)
        if again:
            sql = "UPDATE notices SET due = ?, message = ?, tries = tries + 1 WHERE rowid = ?"
            store.query(sql, [shared.clock() + _PAUSES[tries], text, number])
        then = "It will be tried again." if again else "It is not sent again."
        shared.report(f'The notification "{message["subject"]}" failed. {then}\n{error or status}')


def _send(shared: Shared, message: dict[str, Json]) -> tuple[str, str | None]:
    """A run with a journal of its own: in the project's, it would take the place of its subject as `latest`."""
    try:
        with shared.environment() as environment, TemporaryDirectory() as folder:
            for plugin in environment.registry.plugins.values():
                plugin.subscribers.clear()
            launcher = Unattended(environment, Settings(dask=NO_CLUSTER, stop=shared.how.stop))
            launcher.sources = shared.settings.notifier
            launch = launcher.new(NOTIFIER, message, no_cache=True)
            with Store(Path(folder), create=True) as store:
                node = launcher.start(store, Values(store, launcher.secrets.scrub), launch).nodes["notify"]
            return node["status"], node["error"]
    except InvalidProject as error:
        return "failed", "\n".join(f"{problem.message}. {problem.hint}" for problem in error.problems)
    except UsageError as error:
        return "failed", str(error)
