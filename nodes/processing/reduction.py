"""The rounds of `condense`. A request depends on its own group alone, so an edit elsewhere leaves it cached."""

from collections.abc import Callable

from orchestrator import NodeError, estimate_tokens

from .chunks import chunks
from .grouping import Piece, groups, lot_of

# Takes texts, each with the most words that it should keep. A reply is empty if the model gave no usable one.
Shorten = Callable[[list[tuple[str, int]]], list[str]]

SEPARATOR = "\n\n"
_ENOUGH_PROGRESS = 0.8
# A round asks for a quarter of the length, and for a twelfth if that did not help.
_RATIOS = (1, 3)


def fits(texts: list[str], budget: int) -> bool:
    return estimate_tokens(SEPARATOR.join(texts)) <= budget


def reduced(texts: list[str], budget: int, limit: int, shorten: Shorten) -> list[str]:
    """Texts that fit `budget` together, from requests of at most `limit` tokens. Every round shrinks them or fails."""
    pieces = [_piece(text, lot_of(text)) for text in texts]
    while not fits(texts := [piece.text for piece in pieces], budget):
        pieces = _round([part for piece in pieces for part in _within(piece, limit)], budget, limit, shorten)
    return texts


def _round(pieces: list[Piece], budget: int, limit: int, shorten: Shorten) -> list[Piece]:
    # A group hands its first lot on to its summary, so that a new summary does not move the next round's groups.
    batches = [
        _piece(SEPARATOR.join(piece.text for piece in pieces[group]), pieces[group.start].lot)
        for group in groups(pieces, limit)
    ]
    worth_a_call = [at for at, batch in enumerate(batches) if batch.tokens > min(budget, limit) // 8]
    before = sum(batch.tokens for batch in batches)
    for ratio in _RATIOS:
        requests = [(batches[at].text, _words(min(budget, batches[at].tokens // 4) // ratio)) for at in worth_a_call]
        replies = dict(zip(worth_a_call, shorten(requests), strict=True))
        shorter = [_piece((replies.get(at) or batch.text).strip(), batch.lot) for at, batch in enumerate(batches)]
        after = sum(piece.tokens for piece in shorter)
        if after <= before * _ENOUGH_PROGRESS or fits([piece.text for piece in shorter], budget):
            return shorter
    raise NodeError(
        f"the model did not shorten the text to {budget:,} tokens: asked twice, it made {after:,} of {before:,}. "
        "Allow more tokens, ask for less in the template (prompt_templates/condense.md), or use a stronger model."
    )


def _words(tokens: int) -> int:
    return max(3, tokens * 3 // 5)


def _piece(text: str, lot: bytes) -> Piece:
    return Piece(text, estimate_tokens(text) + estimate_tokens(SEPARATOR), lot)


def _within(piece: Piece, limit: int) -> list[Piece]:
    if piece.tokens <= limit:
        return [piece]
    parts = (chunk.text.strip("\r\n") for chunk in chunks(piece.text, limit - estimate_tokens(SEPARATOR)))
    return [_piece(part, lot_of(part[:80])) for part in parts if part.strip()]
