"""`table`."""

import json
from datetime import date, datetime, time, timedelta
from io import BytesIO
from zipfile import ZipFile

import openpyxl
import pytest

from tests.nodes.single import error_of, run_one, value_of

CSV = '编号,名称,金额\n007,"茶, 绿色的那种",1.50\n010,"第一行\n第二行",\n'
ROWS = [
    {"编号": "007", "名称": "茶, 绿色的那种", "金额": "1.50"},
    {"编号": "010", "名称": "第一行\n第二行", "金额": ""},
]
CELLS = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]


def xlsx(**sheets):
    """A cell is a value, or a value with its number format."""
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for number, row in enumerate(rows, 1):
            for column, cell in enumerate(row, 1):
                made = sheet.cell(number, column, cell[0] if isinstance(cell, tuple) else cell)
                if isinstance(cell, tuple):
                    made.number_format = cell[1]
    book.save(out := BytesIO())
    return out.getvalue()


def edited(workbook, old, new):
    with ZipFile(BytesIO(workbook)) as source, ZipFile(out := BytesIO(), "w") as target:
        assert old in source.read("xl/worksheets/sheet2.xml")
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return out.getvalue()


def table(ws, name, content, outcome=value_of, **params):
    ws.write(name, content if isinstance(content, bytes) else content.encode())
    return outcome(ws, "table", {"path": name, **params})


SEMICOLONS = CSV.replace(",", ";").replace("茶;", "茶,")
FORMS = {
    "plain.csv": CSV,
    "semicolons.csv": SEMICOLONS,
    "tabs.TSV": SEMICOLONS.replace(";", "\t"),
    "sep.csv": "sep=:\n" + SEMICOLONS.replace(";", ":"),
    "blank rows.csv": "\n\n" + CSV.replace("\n010", "\n,,\n\n010") + " \n",
    "title.csv": "一月的订单\n" + CSV,
    "padded title.csv": "Orders, January;;\n;;\n" + SEMICOLONS,
    "typed.csv": CSV.replace(',"', ', "').replace(",金额", " , 金额"),
    "trailing commas.csv": CSV.replace("金额", "金额,").replace("1.50", "1.50,"),
    "protected zeros.csv": CSV.replace("007", '="007"'),
    "sheet.xlsx": xlsx(订单=CELLS),
    "offset.xlsx": xlsx(订单=[["一月的订单"], [], *([None, *row] for row in CELLS)]),
    "understated size.xlsx": edited(xlsx(订单=CELLS), b"A1:C3", b"A1:A1"),
    "lines.jsonl": "\n\n".join(map(json.dumps, ROWS)),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_table_gives_the_same_rows_in_every_form(ws, name):
    assert table(ws, name, FORMS[name]) == ROWS


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", []),
        ("a,b\n", []),
        ("a;b\nx;1,5\ny;2,5\n", [{"a": "x", "b": "1,5"}, {"a": "y", "b": "2,5"}]),
        ("Question\nWhy; how\nWhat\nWho\n", [{"Question": text} for text in ("Why; how", "What", "Who")]),
        ('a\tb\n"Hi" she said\t5"\n', [{"a": '"Hi" she said', "b": '5"'}]),
        ("a,b\n1," + "x" * 200_000, [{"a": "1", "b": "x" * 200_000}]),
    ],
    ids=["empty", "only a header", "decimal commas", "one column", "unquoted tabs", "long cell"],
)
def test_the_columns_are_found(ws, content, expected):
    assert table(ws, "a.csv", content) == expected


def test_a_title_that_is_left_out_is_reported(ws):
    assert "a.csv line 2 is the header" in table(ws, "a.csv", FORMS["title.csv"], run_one).notices[0]


def test_a_total_is_kept_and_reported(ws):
    result = table(ws, "a.csv", CSV + "合计,,1.50\n", run_one)
    assert (len(result.outputs["value"]), "line 5 looks like a total" in result.notices[0]) == (3, True)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.jsonl", '[\n{"a": 1}\n]', "a.jsonl line 1 starts a JSON list"),
        ("a.csv", "a,b,a\n1,2,3", 'a.csv line 1: columns 1 and 3 are both called "a"'),
        ("a.csv", 'a,b\n"x\ny",2\n1,2,3', "a.csv line 4 has 3 cells, but the header has 2"),
        ("a.csv", "sep=,\na,b,c\n1,2,3\n\n1,2", "a.csv line 5 has 2 cells, but the header has 3"),
        ("a.csv", "a,,c\n1,2,3", "a.csv line 2 has a value in column 2, which has no name"),
        ("a.csv", ",name\n0,x\n1,y", "Set header_line to 1 or 2"),
        ("a.csv", "tags\nx;y\nz;w", "Set header_line to 1 or 2"),
        ("a.csv", 'a,b\n1,2\n3,"open\n5,6', "a.csv line 3: a value opens with a quote"),
        ("a.csv", "Question\nHello, world\nHi, there", "Set header_line to 1 or 2"),
        ("a.csv", "a,b\n1,2\0", "line 2 holds a NUL byte"),
        ("a.csv", "a,b;c\n1,2;3", "Set delimiter"),
        ("a.jsonl", '{"a": 1}\n{"a": NaN}', "a.jsonl line 2 is not JSON"),
        ("a.jsonl", "1", "a.jsonl line 1 is not an object"),
        ("a.xls", "", "Save it as .xlsx"),
        ("a.xlsx", CSV, "a.xlsx is damaged"),
        ("a.xlsx", xlsx(一月=CELLS, 二月=CELLS), "Set sheet to one of: 一月, 二月"),
        ("a.xlsx", xlsx(S=[["a"], ["=1+1"]]), 'sheet "S" row 2: the formula in A2 was never calculated'),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_what_is_in_doubt_is_named_with_its_line(ws, name, content, expected):
    assert expected in table(ws, name, content, error_of)


def test_parameters_settle_a_doubt(ws):
    assert table(ws, "a.csv", "a,b;c\n1,2;3", delimiter=";") == [{"a,b": "1,2", "c": "3"}]
    assert table(ws, "a.csv", "Made,today\n" + CSV, header_line=2) == ROWS
    assert table(ws, "a.csv", "tags\nx;y\nz;w", header_line=1, delimiter=",") == [{"tags": "x;y"}, {"tags": "z;w"}]
    assert table(ws, "a.xlsx", xlsx(一月=[["a"]], 二月=CELLS), sheet="二月") == ROWS
    assert 'Did you mean "Orders"' in table(ws, "a.xlsx", xlsx(Orders=CELLS), error_of, sheet="order")


def test_the_cells_of_a_sheet_read_as_text(ws):
    cells = [
        *[((7, "000"), "007"), ((1.5, "0.00"), "1.50"), ((1.239, "0.00"), "1.239"), ((0.07, "0%"), "7%")],
        *[(0.1 + 0.2, "0.3"), (1e-7, "0.0000001"), (13800138000, "13800138000"), (True, "TRUE"), ("#N/A", "#N/A")],
        *[(date(2027, 1, 4), "2027-01-04"), (datetime(2027, 1, 4, 8, 30), "2027-01-04 08:30:00")],
        *[(time(8, 30), "08:30:00"), (timedelta(hours=26), "26:00:00"), ("a_x000D_\nb", "a\nb")],
    ]
    rows = table(ws, "a.xlsx", xlsx(S=[["a"], *([cell] for cell, _ in cells)]))
    assert [row["a"] for row in rows] == [text for _, text in cells]


def test_a_formula_gives_its_saved_result(ws):
    assert table(ws, "a.xlsx", edited(xlsx(S=[["a"], ["=1+1"]]), b"<v></v>", b"<v>2</v>")) == [{"a": "2"}]


@pytest.mark.parametrize(
    ("cell", "decimal", "expected"),
    [
        *[("007", None, 7), ("-1.5", None, -1.5), ("1e-3", None, 0.001), ("7%", None, 0.07), ("", None, None)],
        *[("1.234", ",", 1234), ("1.234", ".", 1.234), ("1 234,5", ",", 1234.5), ("1,234.5", ".", 1234.5)],
        *[("−2.25", None, -2.25), ("－１２．５％", None, -0.125), ("１，２３４", ".", 1234)],
    ],
)
def test_a_column_is_read_as_numbers_on_request(ws, cell, decimal, expected):
    rows = table(ws, "a.csv", f"id;n\n01;{cell}", types={"n": "number"}, decimal=decimal)
    assert rows == [{"id": "01", "n": expected}]


@pytest.mark.parametrize(
    ("cell", "params", "expected"),
    [
        ("1.234", {}, 'a.csv line 2: "1.234" in the column "n" depends on the decimal mark'),
        ("1,234", {}, "depends on the decimal mark"),
        ("1,5", {"decimal": "."}, "is not a number"),
        ("10²", {}, "is not a number"),
        ("１，２３４", {}, "depends on the decimal mark"),
        ("nan", {}, "is not a number"),
        ("1e999", {}, "is not a number"),
        ("maybe", {"types": {"n": "boolean"}}, "neither true nor false"),
        ("1", {"types": {"idd": "number"}}, 'Did you mean "id"'),
    ],
)
def test_a_number_is_never_guessed(ws, cell, params, expected):
    assert expected in table(ws, "a.csv", f"id;n\n01;{cell}", error_of, **{"types": {"n": "number"}, **params})


def test_json_lines_keep_their_own_types(ws):
    assert table(ws, "a.jsonl", '{"a": [1, null], "b": "x\u2028y"}') == [{"a": [1, None], "b": "x\u2028y"}]


@pytest.mark.parametrize(
    ("built_in", "serial", "text"), [(31, 46391, "2027-01-04"), (58, 46391, "2027-01-04"), (32, 0.5, "12:00:00")]
)
def test_a_date_in_a_built_in_format_of_chinese_excel_is_a_date(ws, built_in, serial, text):
    with ZipFile(BytesIO(xlsx(s=[["日期"], [(serial, "mm-dd-yy")]]))) as source, ZipFile(out := BytesIO(), "w") as book:
        for name in source.namelist():
            book.writestr(name, source.read(name).replace(b'numFmtId="14"', b'numFmtId="%d"' % built_in))
    assert table(ws, "a.xlsx", out.getvalue()) == [{"日期": text}]


def test_colours_locales_and_forms_for_negatives_do_not_hide_a_format(ws):
    cells = [(7, "000;@"), (1.5, r"0.00_);[Red]\(0.00\)"), (0.07, "0%_);[Red]0%"), (46391, "[$-zh-CN]yyyy/m/d")]
    [row] = table(ws, "a.xlsx", xlsx(s=[list("abcd"), cells]))
    assert list(row.values()) == ["007", "1.50", "7%", "2027-01-04"]


@pytest.mark.parametrize(
    ("content", "cause", "mend"),
    [
        ("客户名单\n\n姓名\n张三\n", "Set header_line to 1 or 3", {"header_line": 3}),
        ("编号，姓名\n007，张三\n", "full-width commas", {"delimiter": "，"}),
    ],
)
def test_a_title_over_one_column_and_full_width_commas_are_asked_about(ws, content, cause, mend):
    assert cause in table(ws, "a.csv", content, error_of)
    assert [row["姓名"] for row in table(ws, "a.csv", content, **mend)] == ["张三"]


def test_the_second_header_of_joined_files_is_not_taken_for_a_row(ws):
    assert "line 3 repeats the header" in table(ws, "a.csv", "\ufeffa,b\r\n1,2\r\n" * 2, error_of)
