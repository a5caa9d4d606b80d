import re
from typing import Annotated, Literal

from orchestrator import Context, Doc, Json, NodeError, missing_extra, node, parse_json

from .files import check_readable

_TOTAL = re.compile(r"((grand )?totals?|sum|[合总總]\s*[计計])[:：]?", re.IGNORECASE)


@node("table", version="2", effects="reads", check=check_readable)
def table(
    ctx: Context,
    path: Annotated[str, Doc("A .csv, .tsv, .xlsx or .jsonl file")],
    types: Annotated[
        dict[str, Literal["number", "boolean", "json"]] | None, Doc("The columns to read as other than text")
    ] = None,
    decimal: Annotated[Literal[".", ","] | None, Doc("The decimal mark, where numbers leave it in doubt")] = None,
    sheet: Annotated[str | None, Doc("The sheet's name, if the workbook has several")] = None,
    header_line: Annotated[int | None, Doc("The line or row, from 1, that names the columns; found by default")] = None,
    delimiter: Annotated[str | None, Doc("The character between columns; found by default")] = None,
) -> list[dict[str, Json]]:
    """The rows of a table, as objects named by its header. A cell is text unless `types` says otherwise."""
    from .. import delimited
    from .grid import Grid, convert, header_position, rows_under

    suffix = path.rpartition(".")[2].lower()
    if suffix in ("xls", "xlsb", "ods", "numbers", "et", "json"):
        raise NodeError(f"{path} is a .{suffix} file, which table does not read. Save it as .xlsx, .csv or .jsonl.")
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n '):
        raise NodeError('delimiter must be one character, such as ";" or "\\t", and not a quote or a space.')
    if suffix in ("jsonl", "ndjson"):
        grid, rows = Grid(f"{path} line", []), _json_lines(ctx.read_text(path), path)
    else:
        if suffix in ("xlsx", "xlsm"):
            try:
                from .. import workbook
            except ImportError:
                raise NodeError(missing_extra(f"reading {path}", "documents")) from None
            grid = workbook.read(ctx.read_bytes(path), path, sheet)
        else:
            grid = delimited.read(ctx.read_text(path), path, delimiter)
        if not grid.lines:
            return []
        position = header_position(grid, header_line)
        rows = rows_under(grid, position)
        if position and header_line is None:
            ctx.notice(f"{grid.place} {grid.lines[position].number} is the header; what is above it was left out.")
        if rows and _TOTAL.fullmatch(next(filter(str.strip, grid.lines[-1].cells)).strip()):
            ctx.notice(f"{grid.place} {rows[-1][0]} looks like a total, and is among the rows. To drop it, use [:-1].")
    convert(grid, rows, types or {}, decimal)
    return [row for _, row in rows]


def _json_lines(text: str, path: str) -> list[tuple[int, dict[str, Json]]]:
    rows = []
    for number, line in enumerate(text.split("\n"), 1):  # splitlines would also cut inside a string, at U+2028
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        if line.startswith("["):
            raise NodeError(
                f"{path} line {number} starts a JSON list. Put one object on each line, with no [ ] or commas."
            )
        try:
            row = parse_json(line)
        except ValueError as error:
            cause = str(error).replace("line 1 ", "")
            raise NodeError(f"{path} line {number} is not JSON ({cause}). Put one whole object on each line.") from None
        if not isinstance(row, dict):
            raise NodeError(f"{path} line {number} is not an object. Put one {{...}} on each line.")
        rows.append((number, row))
    return rows
