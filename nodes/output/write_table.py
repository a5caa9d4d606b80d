from typing import Annotated

from orchestrator import Check, Context, Doc, Json, NodeError, as_text, missing_extra, node, suggest

from .write_file import Written, check_writable

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")
_MEND = "End it with .csv, .tsv, .xlsx or .jsonl."


def _check(check: Check) -> None:
    check_writable(check)
    if (path := check.literal("path")) is not None and not path.lower().endswith(_SUFFIXES):
        check.problem("path", "the path does not say which format to write", _MEND)


@node("write_table", version="1", cooperative=True, effects="undoable", check=_check)
def write_table(
    ctx: Context,
    path: Annotated[str, Doc("A .csv, .tsv, .xlsx or .jsonl file")],
    rows: Annotated[
        list[dict[str, Json] | None], Doc("An object for each row; a null, as from a failed item, has none")
    ],
    columns: Annotated[list[str] | None, Doc("Which to write, in order; by default all, as they first appear")] = None,
) -> Written:
    """Write rows as a table, atomically. Text never becomes a formula."""
    from .. import delimited

    if not path.lower().endswith(_SUFFIXES):
        raise NodeError(f"the path {path} does not say which format to write. {_MEND}")
    present = [row for row in rows if row is not None]
    if len(present) < len(rows):
        ctx.notice(f"{len(rows) - len(present)} of {len(rows)} rows are null, and are not in {path}.")
    known = dict.fromkeys(name for row in present for name in row)
    names = list(known if columns is None else dict.fromkeys(columns))
    if present and not known.keys() & names:
        raise NodeError(
            f"the rows have none of the columns to write. {suggest(''.join(names[:1]), known, 'They have')}"
        )
    if present and (absent := [name for name in names if name not in known]):
        ctx.notice(f"no row has {', '.join(absent)}, so {path} is empty there.")
    suffix = path.rpartition(".")[2].lower()
    if suffix == "jsonl":
        lines = (as_text({name: row[name] for name in names if name in row}) + "\n" for row in present)
        return {"path": ctx.write_text(path, "".join(lines))}
    if not all(map(str.strip, names)):
        raise NodeError("a column has no name, so it could not be read back. Name it, or leave it out of `columns`.")
    table = [names, *([_flat(row.get(name)) for name in names] for row in present)]
    if suffix != "xlsx":
        return {"path": ctx.write_bytes(path, delimited.write(table, "\t" if suffix == "tsv" else ","))}
    try:
        from .. import workbook
    except ImportError:
        raise NodeError(missing_extra(f"writing {path}", "documents")) from None
    return {"path": ctx.write_bytes(path, workbook.write(table))}


def _flat(value: Json) -> Json:
    return as_text(value) if isinstance(value, list | dict) else value
