"""Reaching a scheduler, and making sure that its workers can serve this program."""

import asyncio
import logging
import os
import re
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import UsageError, missing_extra
from .relay import release
from .settings import Dask

if TYPE_CHECKING:
    from distributed import Client, Security

# Workers are sent an expression for `eval`, since a function would have to be unpickled by the scheduler too,
# which then needed this package.
RELAY = "__import__('importlib').import_module('orchestrator.engine.cluster.relay')"

_ADDRESS = re.compile(r"((tcp|tls)://)?(\[[\da-fA-F:.]+\]|[\w.-]+):\d{1,5}")


def connect(settings: Dask, root: Path) -> "Client":
    """A client of a cluster that has workers, all of them fit. Raises UsageError."""
    address = (settings.address or "").strip().rstrip("/")
    if not _ADDRESS.fullmatch(address) or int(address.rpartition(":")[2]) > 65535:
        raise UsageError(f'"{address}" is not the address of a Dask scheduler. Write it as tcp://HOST:8786.')
    try:
        from distributed import Client
    except ImportError:
        raise UsageError(missing_extra("Running on a cluster", "dask")) from None
    for part in ("client", "batched", "comm", "core"):  # what they would print is raised too, and reported once
        logging.getLogger(f"distributed.{part}").setLevel(logging.CRITICAL)
    security = _security(settings, root)
    if "://" not in address:
        address = f"{'tls' if security.require_encryption else 'tcp'}://{address}"
    if security.require_encryption and address.startswith("tcp"):
        raise UsageError(f"TLS is set up, but {address} is not encrypted. Write it as tls{address[3:]}.")
    if address.startswith("tls") and not (security.tls_ca_file and security.tls_client_cert):
        raise UsageError(f"{address} needs certificates. In orchestrator.yaml: dask: {{tls: {{ca_file, cert, key}}}}")
    try:
        with ThreadPoolExecutor(1) as pool:  # this thread may have an event loop already
            pool.submit(asyncio.run, _knock(address, security, settings.timeout)).result()
        client = Client(address, timeout=settings.timeout, security=security, set_as_default=False)
    except Exception as error:
        cause = str(error.__cause__ or error).rpartition(">: ")[2] or "no answer"
        raise UsageError(
            f"the Dask scheduler at {address} cannot be reached ({cause}). Check the address, that `dask scheduler` "
            "runs there, and that both sides use the same TLS settings; or run without it: --dask off"
        ) from None
    try:
        _check_workers(client, settings.timeout)
    except BaseException:
        client.close()
        raise
    return client


def no_workers(client: "Client", waited: float) -> str:
    address = client.scheduler.address
    return f"the Dask cluster at {address} has had no workers for {waited:g} s. Start one: dask worker {address}"


def unfit(worker: str, found: object) -> str | None:
    """What is wrong with a worker, from its release or from the error that asking for it gave."""
    if found == release():
        return None
    if isinstance(found, ModuleNotFoundError) and str(found.name).partition(".")[0] == "orchestrator":
        has = "does not have orchestrator"
    elif isinstance(found, BaseException):
        has = f"has an orchestrator that cannot serve ({type(found).__name__}: {found})"
    else:
        has = f"has orchestrator {found}"
    return f"{worker} {has}, and this is {release()}. Install the same one there, and restart the worker."


async def _knock(address: str, security: "Security", patience: float) -> None:
    """A client would wait for ever on a port that is open but silent, such as the dashboard's."""
    from distributed.comm import connect as open_channel

    opening = open_channel(address, timeout=patience, **security.get_connection_args("client"))
    await (await asyncio.wait_for(opening, patience + 1)).close()


def _check_workers(client: "Client", patience: float) -> None:
    deadline = time.monotonic() + patience
    try:
        while not (found := client.run(eval, f"{RELAY}.release()", {}, on_error="return", callback_timeout=patience)):
            if time.monotonic() > deadline:
                raise UsageError(no_workers(client, patience))
            time.sleep(0.2)
    except TimeoutError:  # a worker is too busy to say; each says so again when it takes a seat
        return
    except OSError as error:
        raise UsageError(f"the Dask scheduler stopped answering ({error}). Start it again.") from None
    # One that cannot be reached has just died, and gets no work.
    alive = {worker: one for worker, one in found.items() if not isinstance(one, OSError)}
    if faults := list(filter(None, (unfit(f"the Dask worker {worker}", one) for worker, one in alive.items()))):
        raise UsageError("\n".join(faults[:5]))


def _security(settings: Dask, root: Path) -> "Security":
    """Without `tls`, Dask's own configuration counts."""
    from distributed import Security

    written = settings.tls.model_dump() if settings.tls else {}
    files = {key: str(root / os.path.expanduser(path)) for key, path in written.items() if path}
    for key in (key for key, file in files.items() if not os.path.isfile(file)):
        raise UsageError(f"there is no file {written[key]}. Correct dask.tls.{key} in orchestrator.yaml.")
    security = Security(**{f"tls_{key}" if key == "ca_file" else f"tls_client_{key}": files[key] for key in files})
    try:
        security.get_connection_args("client")
    except (OSError, ssl.SSLError) as error:
        raise UsageError(
            f"the TLS files for Dask cannot be used ({error}). They must be PEM, and the key the certificate's."
        ) from None
    return security
