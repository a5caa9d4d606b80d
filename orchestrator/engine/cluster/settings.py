"""`dask:` in orchestrator.yaml."""

from typing import Annotated

from pydantic import BeforeValidator

from ...validation import Strict, seconds


class Tls(Strict):
    """PEM files, from the project's folder."""

    ca_file: str
    cert: str
    key: str | None = None  # unless it is in the certificate's file


class Dask(Strict):
    address: str | None = None
    tls: Tls | None = None
    timeout: Annotated[float, BeforeValidator(seconds)] = 10  # for the scheduler to answer, and for a first worker
