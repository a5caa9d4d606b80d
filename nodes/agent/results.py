"""A tool's result as the model sees it: labelled, and paged or summarised if it is large."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from orchestrator import Context, Json, as_text, estimate_tokens, suggest

from .attempts import Attempt, Refused
from .specs import ContextSpec
from .wording import say

ASSUMED_WINDOW = 32_000  # of a model whose settings give none
_SUMMARY_CALLS = 8
# Not `mimetypes`, whose answers differ between machines: a recorded request must come out the same everywhere.
_MEDIA = {".md": "text/markdown", ".csv": "text/csv", ".html": "text/html", ".json": "application/json"}
_MEDIA |= {".py": "text/x-python", ".xml": "application/xml", ".yaml": "application/yaml", ".yml": "application/yaml"}


@dataclass(frozen=True, slots=True)
class Source:
    media_type: str
    text: str
    rows: list[Json] | None = None  # if they are paged


class Results:
    """Keeps every result under a `source_id`."""

    def __init__(self, ctx: Context, spec: ContextSpec, model: str, window: int) -> None:
        self._ctx, self._spec, self._model = ctx, spec, spec.summary_model or model
        self._limit = min(spec.result_tokens, window // 4)
        self._sources: dict[str, Source] = {}
        self.withheld: set[str] = set()  # the sources of which the model does not see all

    def collections(self) -> list[object]:
        return [self._sources, self.withheld]

    def show(self, attempt: Attempt) -> None:
        attempt.source_id = name = f"r{len(self._sources) + 1}"
        source, rest = self._source(attempt)
        self._sources[name] = source
        if source.rows is not None and (page := self._rows(name, 0)) and self._fits(rest + page):
            self.withheld.add(name)
            attempt.shown = f"{page}\n{rest}".strip()
        elif self._fits(source.text):
            attempt.shown = f"[{source.media_type}]\n{source.text}"
        else:
            self._sources[name] = Source(source.media_type, source.text)
            self.withheld.add(name)
            label = f"summary of {source.media_type}, {len(source.text):,} characters; source_id: {name}"
            attempt.shown = f"[{label}; open_source has the original]\n{self._summary(source.text)}"
        if attempt.error is not None:
            attempt.shown = f"{'Refused' if attempt.refused_by else 'Error'}: {attempt.shown}"

    def open(self, source_id: str, offset: int = 0) -> str:
        if source_id not in self._sources:
            raise Refused("arguments", f'There is no source "{source_id}". {suggest(source_id, self.withheld)}')
        source, offset = self._sources[source_id], int(offset)
        if source.rows is not None:
            return self._rows(source_id, offset)
        page = clip(source.text[offset:], self._limit)
        return _page(source_id, source.media_type, "characters", offset, len(page), len(source.text), page)

    def _fits(self, text: str) -> bool:
        return estimate_tokens(text) <= self._limit

    def _source(self, attempt: Attempt) -> tuple[Source, str]:
        """And, if rows are paged out of an object, its other fields."""
        value = attempt.value if attempt.error is None else attempt.error
        if isinstance(value, dict) and value.keys() == {"status", "headers", "text", "json"}:
            media_type = value["headers"].get("content-type", "text/plain").partition(";")[0][:80]
            if value["json"] is None:
                return Source(media_type, f"status {value['status']}\n{value['text']}"), ""
            value = {"status": value["status"], "json": value["json"]}
        if isinstance(value, dict) and value.keys() == {"text"} and isinstance(value["text"], str):
            suffix = PurePosixPath(str(attempt.arguments.get("path", ""))).suffix.lower()
            return Source(_MEDIA.get(suffix, "text/plain"), value["text"]), ""
        if isinstance(value, str):
            return Source("text/plain", value), ""
        for key, rows in value.items() if isinstance(value, dict) else [(None, value)]:
            if isinstance(rows, list) and len(rows) > self._spec.rows:
                rest = as_text(value | {key: "(the rows above)"}) if key is not None else ""
                return Source("application/json", as_text(value), rows), rest
        return Source("application/json", as_text(value)), ""

    def _rows(self, name: str, offset: int) -> str:
        rows = self._sources[name].rows or []
        page = rows[offset : offset + self._spec.rows]
        while len(page) > 1 and estimate_tokens(as_text(page)) > self._limit * 0.8:
            page = page[: len(page) * 3 // 4]
        text = as_text(page)
        if not self._fits(text):
            text = f"{clip(text, self._limit)} (this row is cut off)"
        return _page(name, "application/json", "rows", offset, len(page), len(rows), text)

    def _summary(self, text: str) -> str:
        room = (self._ctx.context_window(self._model) or ASSUMED_WINDOW) // 2
        pieces: list[str] = []
        while text and len(pieces) < _SUMMARY_CALLS:
            pieces.append(clip(text, room))
            text = text[len(pieces[-1]) :]
        share = self._limit // 2 // len(pieces)
        system = {"role": "system", "content": say("summary", words=max(10, min(300, share // 2)))}
        summaries = [
            clip(
                self._ctx.chat([system, {"role": "user", "content": one}], model=self._model, shown=False)["text"],
                share,
            )
            for one in pieces
        ]
        return "\n".join([*summaries, f"(The last {len(text):,} characters are not in this summary.)" * bool(text)])


def clip(text: str, tokens: int) -> str:
    """The start of a text that has at most so many tokens."""
    text = text[: tokens * 4]
    while (size := estimate_tokens(text)) > tokens:
        text = text[: len(text) * tokens // size]
    return text


def _page(name: str, media_type: str, unit: str, offset: int, count: int, total: int, text: str) -> str:
    end = min(offset + count, total)
    more = f"{total - end} remain: open_source with offset {end}" if end < total else "none remain"
    return f"[{media_type}; source_id: {name}; {unit} {min(offset, total)} to {end} of {total}; {more}]\n{text}"
