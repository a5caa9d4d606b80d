"""Laying a graph out in columns, left to right, for the `graph` macro to draw."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from statistics import fmean
from unicodedata import east_asian_width

HEIGHT = 48
_ROW, _LANE = 62, 14  # the room that a box, and a line passing by, take in a column
_GAP, _MARGIN = 44, 16
_LETTER, _PADDING, _LETTERS = 7.8, 42, 30
_SWEEPS = 4
_MOST = 1000  # boxes

# A box's id, or the bundle of lines and the column that it passes through.
_Spot = str | tuple[str, int]


@dataclass(frozen=True)
class Box:
    id: str
    caption: str
    needs: Sequence[str]
    status: str | None = None
    link: str | None = None
    many: bool = False  # it has items


@dataclass(frozen=True)
class Placed:
    box: Box
    label: str
    caption: str
    x: int
    y: int
    width: int


@dataclass(frozen=True)
class Line:
    source: str
    target: str
    path: str


@dataclass(frozen=True)
class Drawing:
    boxes: list[Placed]
    lines: list[Line]
    width: int
    height: int


def draw(boxes: Sequence[Box]) -> Drawing | None:
    """Each box comes after those that it needs. None if there are too many to take in."""
    if len(boxes) > _MOST:
        return None
    columns, routes, middles = _layout(tuple((box.id, tuple(box.needs)) for box in boxes))
    labels = {box.id: (_cut(box.id), _cut(box.caption)) for box in boxes}
    widths = [120] * (max(columns.values(), default=0) + 1)
    for name, (label, caption) in labels.items():
        letters = max(_letters(label), _letters(caption) * 0.85)
        widths[columns[name]] = max(widths[columns[name]], round(letters * _LETTER + _PADDING))
    lefts = list(accumulate((width + _GAP for width in widths), initial=_MARGIN))

    def path(route: Sequence[_Spot]) -> str:
        first = columns[route[0]]
        pieces = [f"M{lefts[first] + widths[first]} {middles[route[0]]}"]
        for column, (before, after) in enumerate(pairwise(route), first + 1):
            x, start, end = lefts[column], middles[before], middles[after]
            if start != end:
                pieces.append(f"H{x - _GAP}C{x - 20} {start} {x - 28} {end} {x - 6} {end}")
        return "".join([*pieces, f"H{lefts[columns[route[-1]]]}m-6 -4l6 4l-6 4"])

    return Drawing(
        boxes=[
            Placed(box, *labels[box.id], lefts[at := columns[box.id]], middles[box.id] - HEIGHT // 2, widths[at])
            for box in boxes
        ],
        lines=[Line(source, target, path(route)) for (source, target), route in routes.items()],
        width=lefts[-1] - _GAP + _MARGIN,
        height=max(middles.values(), default=0) + HEIGHT // 2 + _MARGIN,
    )


@lru_cache(maxsize=16)  # a live page asks for the same graph every second
def _layout(
    graph: tuple[tuple[str, tuple[str, ...]], ...],
) -> tuple[dict[_Spot, int], dict[tuple[str, str], list[_Spot]], dict[_Spot, int]]:
    """The column of each spot, the spots that each edge passes, and how far down the middle of each spot is."""
    columns: dict[_Spot, int] = {}
    for name, needs in graph:
        columns[name] = max((columns[need] + 1 for need in needs), default=0)
    users = defaultdict(list)
    for name, needs in graph:
        for need in needs:
            users[need].append(columns[name])
    columns |= {name: min(users[name]) - 1 for name, needs in graph if not needs and name in users}
    routes: dict[tuple[str, str], list[_Spot]] = {}
    for name, needs in graph:
        for need in needs:
            # Long edges share a lane at their busier end, or a chain that all leads to one node would be quadratic.
            bundle = f"from {need}" if len(users[need]) >= len(needs) else f"to {name}"
            lane = [(bundle, column) for column in range(columns[need] + 1, columns[name])]
            routes[need, name] = [need, *lane, name]
            columns.update((spot, spot[1]) for spot in lane)
    middles = _arrange(columns, Counter(pair for route in routes.values() for pair in pairwise(route)))
    top = min(middles.values(), default=0) - HEIGHT // 2 - _MARGIN
    return columns, routes, {spot: round(middle - top) for spot, middle in middles.items()}


def _arrange(columns: dict[_Spot, int], links: Counter[tuple[_Spot, _Spot]]) -> dict[_Spot, float]:
    """Sweep right and left, moving each spot towards its neighbours in the column just placed."""
    before, after, stacks = defaultdict(list), defaultdict(list), defaultdict(list)
    for source, target in links:
        before[target].append(source)
        after[source].append(target)
    for spot, column in columns.items():
        stacks[column].append(spot)
    middles = dict.fromkeys(columns, 0.0)
    for sweep in range(2 * _SWEEPS + 1):
        neighbours = after if sweep % 2 else before
        for column in sorted(stacks, reverse=bool(sweep % 2)):
            near = {spot: neighbours[spot] or [spot] for spot in stacks[column]}
            wishes = {spot: fmean(map(middles.__getitem__, ones), [*map(_weight, ones)]) for spot, ones in near.items()}
            stacks[column].sort(key=wishes.__getitem__)
            middles.update(_spread(stacks[column], wishes))
    return middles


def _spread(stack: Sequence[_Spot], wishes: dict[_Spot, float]) -> dict[_Spot, float]:
    """As near to their wishes as they can be without overlapping: spots that collide move as one block."""
    rooms = [_ROW if isinstance(spot, str) else _LANE for spot in stack]
    offsets = list(accumulate(((above + below) / 2 for above, below in pairwise(rooms)), initial=0.0))
    blocks: list[tuple[float, float, int]] = []
    for spot, offset in zip(stack, offsets, strict=True):
        top, weight, size = wishes[spot] - offset, _weight(spot), 1
        while blocks and blocks[-1][0] > top:
            other, pull, more = blocks.pop()
            top, weight, size = (top * weight + other * pull) / (weight + pull), weight + pull, size + more
        blocks.append((top, weight, size))
    tops = (top for top, _, size in blocks for _ in range(size))
    return {spot: top + offset for spot, top, offset in zip(stack, tops, offsets, strict=True)}


def _weight(spot: _Spot) -> float:
    """Lines give way, so that a chain of boxes stays straight."""
    return 1 if isinstance(spot, str) else 0.001


def _letters(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def _cut(text: str) -> str:
    """The end is kept too, since that is where long names tend to differ."""
    if (letters := _letters(text)) <= _LETTERS:
        return text
    half = len(text) * _LETTERS // letters // 2
    return f"{text[:half]}…{text[1 - half :]}"
