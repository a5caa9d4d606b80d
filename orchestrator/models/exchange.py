"""What every try at an OpenAI-compatible server has in common: sending, and naming what went wrong."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from .. import net
from ..errors import suggest
from ..stop import Stop
from .chat import JsonObject
from .endpoint import Endpoint
from .faults import Fault, rejected
from .listings import Listings
from .response import Tokens

MAX_RESPONSE_BYTES = 128 * 2**20


class Exchange:
    """Afterwards, also when it failed, `tokens` is what it was charged and `answered` whether a server was there."""

    def __init__(self, endpoint: Endpoint, stop: Stop, timeout: float, fresh: bool) -> None:
        self.endpoint, self.stop, self.fresh = endpoint, stop, fresh
        self.tokens: Tokens | None = None
        self.answered = False
        self._listings = Listings(endpoint, stop)
        self._deadline = monotonic() + timeout

    @contextmanager
    def _post(self, url: str, body: JsonObject) -> Iterator[net.Response]:
        """A response that claims success. Whatever goes wrong, also while it is read, is a `Fault`."""
        try:
            with net.send(
                "POST",
                url,
                headers=self.endpoint.headers,
                content=json.dumps(body, ensure_ascii=False).encode("utf-8", "replace"),
                timeout=self._deadline - monotonic(),
                stop=self.stop,
                max_bytes=MAX_RESPONSE_BYTES,
                fresh=self.fresh,
            ) as response:
                self.answered = True
                if response.status >= 300 or "html" in response.headers.get("content-type", ""):
                    raise self._rejection(response)
                yield response
        except net.NetError as error:
            if error.sent or error.final:
                raise Fault(str(error), passing=not error.final, stale=error.stale) from None
            message = f"the server is unreachable: {error}. Check that it is running and that base_url is right."
            raise Fault(message, passing=True, unreachable=True) from None
        except Fault as fault:
            # LM Studio answers a wrong path with status 200.
            raise (self._wrong_address() if "Unexpected endpoint" in str(fault) else None) or fault from None

    def _rejection(self, response: net.Response) -> Fault:
        text = response.read().decode("utf-8", "replace")
        if response.status < 300:
            return self._wrong_address() or Fault("base_url leads to a web page, not to an OpenAI-compatible API.")
        fault = rejected(response.status, response.headers, text)
        if response.status in (404, 405) or (response.status in (400, 422) and "model" in text.lower()):
            return (None if "context window" in str(fault) else self._wrong_address()) or fault
        return fault

    def _wrong_address(self) -> Fault | None:
        """Tell an unknown model from a missing /v1 by where the server lists its models."""
        base, model = self.endpoint.base, self.endpoint.model
        served = self._listings.models()
        if served is None and not base.endswith("/v1"):
            if self._listings.models("v1/models") is not None:
                return Fault(f"base_url lacks /v1. Set it to {net.shown(base)}/v1")
        elif served is not None and not self._listings.own(served):
            names = [str(entry.get("id")) for entry in served]
            listing, near = suggest("", names, "Its models"), suggest(model, names, "Its models")
            return Fault(f'the server has no model "{model}". {listing}' + ("" if near == listing else f" {near}"))
        return None
