"""From the cells of a CSV file or a sheet to rows: finding the header, and reading cells as the types asked for."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from orchestrator import Json, NodeError, parse_json, suggest

_TITLE_LINES = 10
_EXPONENT = r"[eE](?:-\d{1,3}|\+?[0-2]?\d{1,2})"  # within the range of a float
# Not NFKC, which would read 10² as 102.
_PLAIN_SIGNS = str.maketrans("０１２３４５６７８９．，％＋－−", "0123456789.,%+--")
_BOOLEANS = {"true": True, "false": False}


class Line(NamedTuple):
    number: int
    cells: list[str]


class Grid(NamedTuple):
    place: str  # followed by a line's number in a message
    lines: list[Line]  # those that are not blank
    delimiter: str = ""  # a sheet has none, and its lines end at their last value


class Number(str):
    """The text of a cell that a sheet holds as a number, so that no decimal mark has to be known."""

    value: float


def header_position(grid: Grid, header_line: int | None) -> int:
    """Lines of one cell above a wider table are its title."""
    numbers = [line.number for line in grid.lines]
    if header_line is not None:
        if header_line not in numbers:
            raise NodeError(f"{grid.place} {header_line} is blank, but header_line names it.")
        return numbers.index(header_line)
    filled = [[column for column, cell in enumerate(line.cells) if cell.strip()] for line in grid.lines[:200]]
    first = next((position for position, columns in enumerate(filled[:_TITLE_LINES]) if len(columns) > 1), 0)
    below = filled[first + 1 :]
    is_one_column = all(len(columns) == 1 for columns in filled)
    if is_one_column and len(numbers) > 2 and numbers[0] + 1 < numbers[1] == numbers[2] - 1:
        raise _in_doubt(grid, 1)
    if not first or sum(len(columns) > 1 for columns in below) * 2 < len(below):
        return 0
    top, is_narrow = "".join(grid.lines[0].cells), len(filled[first]) == 2 and len(grid.lines[0].cells) == 1
    looks_like_a_name = numbers[first] == numbers[0] + 1 and (
        not below or re.fullmatch(r"\w+" if is_narrow else "[a-z0-9_]+", top, re.ASCII)
    )
    if looks_like_a_name or any(re.fullmatch(r"[-\d.,]+", cell) for cell in grid.lines[first].cells):
        raise _in_doubt(grid, first)
    return first


def _in_doubt(grid: Grid, position: int) -> NodeError:
    top, other = grid.lines[0].number, grid.lines[position].number
    return NodeError(
        f"{grid.place} {top} could be the header, or a title above it. Set header_line to {top} or {other}."
    )


def rows_under(grid: Grid, position: int) -> list[tuple[int, dict[str, Json]]]:
    """Each row with its line's number."""
    header = grid.lines[position]
    names = [cell.strip() for cell in header.cells]
    mend = f"If the header is not line {header.number}, set header_line."
    columns: dict[str, int] = {}
    for column, name in enumerate(names):
        if name and columns.setdefault(name, column) != column:
            raise NodeError(
                f'{grid.place} {header.number}: columns {columns[name] + 1} and {column + 1} are both called "{name}". '
                f"Rename one. {mend}"
            )
    width, named = max(columns.values()) + 1, set(columns.values())
    rows = []
    for number, cells in grid.lines[position + 1 :]:
        if len(columns) > 1 and [cell.lstrip("\ufeff") for cell in cells] == header.cells:
            raise NodeError(f"{grid.place} {number} repeats the header, as where files were joined. Delete that line.")
        stray = next((column for column, cell in enumerate(cells) if column not in named and cell.strip()), None)
        if grid.delimiter and (len(cells) < width or (stray is not None and stray >= len(names))):
            raise NodeError(
                f"{grid.place} {number} has {len(cells)} cell{'s' * (len(cells) > 1)}, but the header has {width}. "
                f"Give every column a cell, and put quotes around a value that holds {grid.delimiter!r}. {mend}"
            )
        if stray is not None:
            raise NodeError(
                f"{grid.place} {number} has a value in column {stray + 1}, which has no name in the header. "
                f"Name the column. {mend}"
            )
        rows.append((number, {name: cells[column] if column < len(cells) else "" for name, column in columns.items()}))
    return rows


def convert(grid: Grid, rows: list[tuple[int, dict[str, Json]]], types: Mapping[str, str], decimal: str | None) -> None:
    """Change the text in the columns of `types`, in place. An empty cell becomes null."""
    for name, kind in types.items():
        if rows and not any(name in row for _, row in rows):
            raise NodeError(f'`types` names the column "{name}", which the table lacks. {suggest(name, rows[0][1])}')
        for number, row in rows:
            if not isinstance(cell := row.get(name), str):
                continue
            try:
                row[name] = _typed(cell, kind, decimal, grid.delimiter) if cell.strip() else None
            except ValueError as error:
                raise NodeError(f'{grid.place} {number}: "{cell[:60]}" in the column "{name}" {error}') from None


def _typed(cell: str, kind: str, decimal: str | None, delimiter: str) -> Json:
    if kind == "number":
        return (
            cell.value
            if isinstance(cell, Number)
            else _number(cell.strip().translate(_PLAIN_SIGNS), decimal, delimiter)
        )
    if kind == "boolean":
        if (flag := _BOOLEANS.get(cell.strip().lower())) is None:
            raise ValueError("is neither true nor false. Correct it, or read the column as text.")
        return flag
    try:
        return parse_json(cell)
    except ValueError as error:
        raise ValueError(f"is not JSON ({error}). Correct it, or read the column as text.") from None


def _number(text: str, decimal: str | None, delimiter: str) -> float:
    # Semicolons come from countries where 1.234 is over a thousand.
    in_doubt = "," in text or (delimiter == ";" and re.fullmatch(r"[-+]?[1-9]\d{0,2}(\.\d{3})+", text))
    if decimal is None and in_doubt:
        raise ValueError('depends on the decimal mark. Set decimal to "." or ",".')
    mark, group = (",", r"[.\s']") if decimal == "," else (r"\.", r"[,\s']")
    whole = rf"\d{{1,300}}|[1-9]\d{{0,2}}(?:{group}\d{{3}}){{1,99}}"
    found = re.fullmatch(rf"([-+]?(?={mark}?\d)(?:{whole})?)({mark}\d+)?({_EXPONENT})?\s?(%?)", text)
    if not found:
        raise ValueError("is not a number. Correct it, or read the column as text.")
    digits = re.sub(group, "", found[1])
    if not any(found.groups()[1:]):
        return int(digits)
    return float(Decimal(f"{digits}.{(found[2] or '.0')[1:]}{found[3] or ''}") / (100 if found[4] else 1))
