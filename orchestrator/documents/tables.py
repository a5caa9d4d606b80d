"""A table as Markdown."""


def markdown_table(rows: list[list[str]]) -> str:
    cells = [[" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows if any(map(str.strip, row))]
    if not cells:
        return ""
    width = max(map(len, cells))
    lines = [cells[0] + [""] * (width - len(cells[0])), ["---"] * width, *cells[1:]]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
