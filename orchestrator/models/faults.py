"""What went wrong with one try, and whether another may do better."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress

_OVERFLOW = re.compile(
    r"context.{0,20}(size|length|window)|prompt is too long|maximum (context|model length)|too large to process", re.I
)
_NO_CREDIT = re.compile(r"insufficient_quota|billing_hard_limit|credit_balance_exhausted|(spend|usage)_limit_exceeded")
_DASHSCOPE_RATE = "error-code#token-limit"  # its limit by the minute has OpenAI's code for no credit, and this link
TOO_LONG = "Shorten or split the input, or use a model with a larger context window."


class Fault(Exception):
    """`passing`: worth another try, after `wait` seconds if the server said so. `unreachable`: nothing answered.

    `stale`: a pooled connection had died. `judged`: the model did answer, so no fallback is asked in its place.
    """

    def __init__(
        self,
        message: str,
        *,
        passing: bool = False,
        wait: float | None = None,
        unreachable: bool = False,
        stale: bool = False,
        judged: bool = False,
    ) -> None:
        super().__init__(message)
        self.passing, self.wait, self.unreachable, self.stale, self.judged = passing, wait, unreachable, stale, judged


def rejected(status: int, headers: Mapping[str, str], body: str) -> Fault:
    """The fault for an HTTP status that is not success."""
    if 300 <= status < 400:
        target = headers.get("location", "").split("?")[0]
        return Fault(f"the server redirects to {target} (HTTP {status}). Put the final address in base_url.")
    return _classified(status, *_details(body), retry_after(headers))


def reported(error: object) -> Fault:
    """The fault for an error inside a response with status 200."""
    message, codes = _details(error)
    status = next((int(code) for code in codes if re.fullmatch(r"[45]\d\d", code)), None)
    if status is None:
        status = 400 if _OVERFLOW.search(message) or "invalid_request_error" in codes else 500
    return _classified(status, message, codes, None)


def retry_after(headers: Mapping[str, str]) -> float | None:
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) * scale):
                return max(0.0, seconds)
    from email.utils import mktime_tz, parsedate_tz

    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(headers.get("retry-after", "")):
            return max(0.0, mktime_tz(date) - time.time())
    return None


def _classified(status: int, message: str, codes: list[str], wait: float | None) -> Fault:
    said = f"HTTP {status}: {message}" if message else f"HTTP {status}"
    if status == 401:
        return Fault(f"the API key is wrong or missing ({said}). Check api_key and the secret that it names.")
    if status == 403:
        return Fault(f"the server denies access ({said}). Check that api_key is right and may use this model.")
    if status == 402 or (any(map(_NO_CREDIT.search, codes)) and _DASHSCOPE_RATE not in message):
        return Fault(f"the account has no credit or quota left ({said}).")
    if status in (400, 413, 422, 500) and _OVERFLOW.search(" ".join([message, *codes])):
        return Fault(f"the prompt does not fit the context window ({said}). {TOO_LONG}")
    if status == 429 and message.startswith("Request too large"):
        return Fault(f"the request alone is over the account's limit ({said}). Shorten the input, or lower max_tokens.")
    if status == 429:
        return Fault(f"the server's rate limit is reached ({said})", passing=True, wait=wait)
    if status in (408, 409) or (status >= 500 and status != 501):
        return Fault(f"the server failed ({said})", passing=True, wait=wait)
    return Fault(f"the server rejected the request ({said}).")


def _details(error: object) -> tuple[str, list[str]]:
    """The message and the codes, from any of the shapes that servers use."""
    if isinstance(error, str):
        with suppress(ValueError, RecursionError):
            error = json.loads(error)
    if isinstance(error, list) and error:
        error = error[0]
    codes = []
    if isinstance(error, dict):
        error = error.get("error") or error
    if isinstance(error, dict):
        codes = [str(error[key]) for key in ("code", "type") if error.get(key)]
        error = error.get("message") or error.get("detail") or error
    text = " ".join(str(error).split())
    # Cut between words: half of an echoed secret would escape scrubbing.
    return (text if len(text) <= 600 else text[:600].rpartition(" ")[0] + " ..."), codes
