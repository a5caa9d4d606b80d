"""What each service takes: its message, length, signature and answer."""

import hmac
import html
import re
from base64 import b64encode
from bisect import bisect_right
from dataclasses import dataclass, field

from orchestrator import Json, NodeError, as_text, parse_json

# DingTalk and WeCom take 20 messages a minute, and DingTalk then shuts a robot out for 10 minutes.
MOST_PARTS = 10
_TAG = re.compile(r"<(?=\s*(@|/?at?\b))", re.IGNORECASE)  # a mention, or a link with a text of its own


@dataclass
class Post:
    body: dict[str, Json]
    query: dict[str, str] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)


class Service:
    """A plain webhook."""

    name = "the webhook"
    pause = 0.0  # between parts, in seconds

    def bodies(self, subject: str, text: str, data: Json) -> list[dict[str, Json]]:
        return [{"subject": subject, "text": text, "data": data}]

    def sign(self, post: Post, key: str, now: float) -> None:
        signature = hmac.digest(key.encode(), f"{now:.0f}.{as_text(post.body)}".encode(), "sha256").hex()
        post.headers |= {"X-Timestamp": f"{now:.0f}", "X-Signature": f"sha256={signature}"}

    def refusal(self, status: int, answer: str) -> str | None:
        """Why an answer below status 400 says that nothing was posted. Raises ValueError if it cannot be told."""
        return None if status < 300 or status == 303 else "it redirects. Use the final address"


class Chat(Service):
    limit: int  # of `size`
    pause = 0.25
    code, message = "errcode", "errmsg"
    mend = "Check the robot's URL"

    def body(self, text: str) -> dict[str, Json]:
        return {"msgtype": "text", "text": {"content": text}}

    def escaped(self, text: str) -> str:
        return _TAG.sub("<\N{ZERO WIDTH SPACE}", text)

    def size(self, text: str) -> int:
        """As it is in the request, with room for the signature."""
        return len(as_text(self.body(text)).encode()) + 200

    def bodies(self, subject: str, text: str, data: Json) -> list[dict[str, Json]]:
        """Every part has the subject, since a robot may be set to take only messages with a keyword."""

        def message(part: str, count: str = "") -> str:
            return self.escaped("\n".join(filter(None, [f"{subject} {count}".strip(), part])))

        if len(text) <= self.limit and self.size(message(text)) <= self.limit:
            return [self.body(message(text))]
        parts: list[str] = []
        widest = f"({MOST_PARTS}/{MOST_PARTS})"
        while text or not parts:
            ends = range(1, min(len(text), self.limit) + 1)
            end = bisect_right(ends, self.limit, key=lambda n: self.size(message(text[:n], widest)))
            if not end or len(parts) == MOST_PARTS:
                raise NodeError(
                    f"the message does not fit {MOST_PARTS} messages of {self.name}, so nothing was sent. "
                    "Shorten its text and subject, or send it by email."
                )
            if end < len(text):
                end = next((at + 1 for gap in "\n。 " if (at := text.rfind(gap, end * 3 // 4, end)) >= 0), end)
            parts.append(text[:end])
            text = text[end:]
        return [self.body(message(part, f"({number}/{len(parts)})")) for number, part in enumerate(parts, 1)]

    def refusal(self, status: int, answer: str) -> str | None:
        return f"it redirects. {self.mend}" if status >= 300 else self.error(answer)

    def error(self, answer: str) -> str | None:
        fields = parse_json(answer)
        if not isinstance(fields, dict) or (code := fields.get(self.code, fields.get("StatusCode"))) is None:
            raise ValueError
        return None if code in (0, "0") else f"error {code}, {fields.get(self.message)}. {self.mend}"


class Slack(Chat):
    name, limit, pause = "Slack", 4000, 1.0

    def body(self, text: str) -> dict[str, Json]:
        # With no previews: fetching one would carry out whatever a model has put in a link.
        return {"text": text, "mrkdwn": False, "link_names": False, "unfurl_links": False, "unfurl_media": False}

    def escaped(self, text: str) -> str:
        return html.escape(text, quote=False)

    def size(self, text: str) -> int:
        return len(text)

    def error(self, answer: str) -> str | None:
        fields = {"ok": True} if answer.strip() == "ok" else parse_json(answer)
        if not isinstance(fields, dict) or "ok" not in fields:
            raise ValueError
        return None if fields["ok"] else f"{fields.get('error')}. {self.mend}"


class Feishu(Chat):
    name, limit = "Feishu", 20_000
    code, message = "code", "msg"
    mend = "Check the robot's URL, signing_key and keywords, and this machine's clock"

    def body(self, text: str) -> dict[str, Json]:
        return {"msg_type": "text", "content": {"text": text}}

    def sign(self, post: Post, key: str, now: float) -> None:
        signature = hmac.digest(f"{now:.0f}\n{key}".encode(), b"", "sha256")
        post.body |= {"timestamp": f"{now:.0f}", "sign": b64encode(signature).decode()}


class DingTalk(Chat):
    name, limit, mend = "DingTalk", 20_000, Feishu.mend

    def sign(self, post: Post, key: str, now: float) -> None:
        stamp = f"{now * 1000:.0f}"
        signature = hmac.digest(key.encode(), f"{stamp}\n{key}".encode(), "sha256")
        post.query |= {"timestamp": stamp, "sign": b64encode(signature).decode()}


class WeCom(Chat):
    name, limit = "WeCom", 2048

    def size(self, text: str) -> int:
        return len(text.encode())


SERVICES = {"webhook": Service(), "slack": Slack(), "feishu": Feishu(), "dingtalk": DingTalk(), "wecom": WeCom()}
