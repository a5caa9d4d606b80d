"""Accepting a delivery: who sent it, whether its body fits the inputs, and whether it has come before."""

import hmac
import os
from collections.abc import Mapping
from hashlib import sha256

from .. import limits
from ..errors import NodeError
from ..journal import slots
from ..journal.slots import Slot
from ..journal.store import Store
from ..plugins.permissions import Permissions
from ..secrets import SHORTEST, Secrets
from ..values import Json, kind_of, parse_json, plain, preview
from . import Refused, inputs, queue
from .definitions import Armed

BODY_BYTES = limits.MB
_ID_HEADERS = ("x-github-delivery", "x-delivery-id", "idempotency-key")


def closed(armed: Armed, secrets: Secrets) -> str | None:
    """Why no delivery can be accepted, if that is so."""
    name = armed.declared.secret
    if len(value := secrets.find(name) or "") >= SHORTEST:
        return None
    fault = f"is shorter than {SHORTEST} characters" if value else "is not set"
    return f'its secret "{name}" {fault}, so every delivery is refused. Add {name}=A_LONG_RANDOM_TEXT to .env.'


def admit(armed: Armed | None, secrets: Secrets, body: bytes, headers: Mapping[str, str]) -> Armed:
    """A webhook that does not exist takes the same steps, and gives the same answer, as a wrong secret."""
    if len(body) > BODY_BYTES:
        raise Refused(413, f"the body is over the limit of {limits.megabytes(BODY_BYTES)}.")
    secret = secrets.get(armed.declared.secret) if armed and not closed(armed, secrets) else os.urandom(32).hex()
    signature = hmac.new(_bytes(secret), body, sha256).hexdigest()
    scheme, _, token = headers.get("authorization", "").strip().partition(" ")
    is_signed = _same(headers.get("x-hub-signature-256", "").strip().lower(), f"sha256={signature}")
    has_token = _same(token.strip(), secret) and scheme.lower() == "bearer"
    if not armed or not (is_signed or has_token):
        raise Refused(401, "this needs the webhook's secret, as an X-Hub-Signature-256 signature or as a Bearer token.")
    return armed


def read_inputs(armed: Armed, secrets: Secrets, permissions: Permissions, body: bytes) -> dict[str, Json]:
    into, fixed = armed.declared.into, armed.declared.options.inputs
    try:
        text = body.decode("utf-8-sig")
        is_text = into and armed.inputs[into].types == ["string"]
        value = plain(text if is_text else parse_json(text.strip() or "{}"), secrets.scrub)
    except (ValueError, RecursionError, NodeError) as error:
        raise Refused(400, f"the body must be JSON in UTF-8: {preview(str(error), 200)}") from None
    given = {into: value} if into else value
    if not isinstance(given, dict):
        raise Refused(422, f"the body must be an object with the workflow's inputs, not {kind_of(given)}.")
    if taken := given.keys() & fixed.keys():
        raise Refused(422, f'the input "{min(taken)}" is set by the trigger. Leave it out.')
    try:
        inputs.check(armed.inputs, given | fixed, permissions)
    except inputs.WrongInputs as error:
        raise Refused(422, preview(str(error).partition(" To allow it")[0], 2000)) from None
    return given | fixed


def enqueue(
    store: Store, armed: Armed, given: Mapping[str, Json], headers: Mapping[str, str], now: float
) -> tuple[Slot, bool]:
    """Its slot, which is on the disk by then, and whether an earlier delivery with its id made that."""
    delivery = next(filter(None, (headers.get(name, "").strip() for name in _ID_HEADERS)), None) or os.urandom(8).hex()
    origin, key = armed.origin, sha256(_bytes(delivery)).hexdigest()[:32]
    with store.transaction(sync=True):
        if earlier := slots.of(store, origin, "key = ?", [key]):
            return earlier[0], True
        if queue.room(store, origin) <= 0:
            raise Refused(429, f"{queue.LENGTH:,} deliveries are waiting already. Send it again later.")
        about = "".join(filter(str.isprintable, delivery[:100]))
        return slots.add(store, origin, key, now, about, given, queue.overlap(store, origin)), False


def _same(given: str, expected: str) -> bool:
    """By their digests, so that not even the length shows in the time."""
    return hmac.compare_digest(sha256(_bytes(given)).digest(), sha256(_bytes(expected)).digest())


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
