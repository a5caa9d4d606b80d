"""PDF, Word and HTML files, through `files` and `read_file`."""

import sys
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pypdf import PageObject, PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from orchestrator import limits
from tests.nodes.single import error_of, run_one, value_of

SCAN = None
OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)


def pdf(*pages, password=None):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = PdfWriter()
    font = names(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page, stream = writer.add_blank_page(200, 200), DecodedStreamObject()
        stream.set_data(b"BI /W 1 /H 1 /BPC 8 /CS /G ID x EI\n" if text is SCAN else b"BT /F 9 Tf (%b) Tj ET" % text)
        page[NameObject("/Resources")] = names(Font=names(F=font))
        page.replace_contents(stream)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(out := BytesIO())
    return out.getvalue()


def saved(document):
    document.save(out := BytesIO())
    return out.getvalue()


def text_of(ws, name, content, **params):
    ws.write(name, content)
    return value_of(ws, "read_file", {"path": name, **params})["text"]


@pytest.mark.parametrize("password", [None, ""])
def test_a_pdf_that_opens_without_a_password_gives_its_pages(ws, password):
    assert text_of(ws, "年度 报告.PDF", pdf(b"One", b"", b"\\256nal", password=password)) == "One\n\nfinal"


def test_scanned_pages_among_others_are_named(ws):
    ws.write("a.pdf", pdf(b"One", SCAN))
    result = run_one(ws, "read_file", {"path": "a.pdf"})
    assert result.outputs["value"] == {"text": "One"}
    assert "a.pdf has only pictures on pages [2]" in result.notices[0]


def test_word_gives_headings_lists_and_tables_in_place(ws):
    document = docx.Document()
    document.add_heading("周报", 1)
    document.styles.add_style("我的标题", 1).base_style = document.styles["Heading 2"]
    document.add_paragraph("进展", "我的标题")
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "名称"
    for place, text in {(0, 2): "数量", (1, 0): "a|b", (1, 1): "x\ny", (1, 2): "007"}.items():
        table.cell(*place).text = text
    document.add_paragraph("下周", "List Bullet")
    rows = "| 名称 |  | 数量 |\n| --- | --- | --- |\n| a\\|b | x y | 007 |"
    assert text_of(ws, "a.docx", saved(document)) == f"# 周报\n\n## 进展\n\n{rows}\n\n- 下周"


def test_a_row_that_starts_late_in_word_keeps_its_columns(ws):
    document = docx.Document()
    table = document.add_table(2, 2)
    for place, text in {(0, 0): "a", (0, 1): "b", (1, 1): "2"}.items():
        table.cell(*place).text = text
    row = table.rows[1]._tr
    row.replace(row.tc_lst[0], parse_xml(f'<w:trPr {nsdecls("w")}><w:gridBefore w:val="1"/></w:trPr>'))
    assert text_of(ws, "a.docx", saved(document)) == "| a | b |\n| --- | --- |\n|  | 2 |"


def test_word_reads_as_if_changes_were_accepted_and_keeps_fields_and_footnotes(ws):
    document, run = docx.Document(), "<w:r><w:t>{}</w:t></w:r>".format
    old = "<w:del><w:r><w:delText>May</w:delText></w:r></w:del>"
    line = f'<w:p>{run("Due ")}{old}<w:ins>{run("June")}</w:ins><w:r><w:footnoteReference w:id="2"/></w:r></w:p>'
    document.element.body.insert(0, parse_xml(f"<w:sdt {nsdecls('w')}><w:sdtContent>{line}</w:sdtContent></w:sdt>"))
    notes = f'<w:footnotes {nsdecls("w")}><w:footnote w:id="2"><w:p>{run("Or July")}</w:p></w:footnote></w:footnotes>'
    part = Part(PackURI("/word/footnotes.xml"), "application/xml", notes.encode())
    document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    assert text_of(ws, "a.docx", saved(document)) == "Due June[^2]\n\n[^2]: Or July"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<style>p{}</style><nav>Home</nav><h2>A &amp;\n B</h2><p>x<b>y</b> z<script>1<2</script>", "## A & B\n\nxy z"),
        ("<ol start=3><li><p>a<ul><li>b</ul><li>c</ol>d<br>10<sup>3</sup>", "3. a\n  - b\n4. c\n\nd\n10^3"),
        ("a<pre>if x:\n    y &lt; 1\n</pre>b", "a\n\n```\nif x:\n    y < 1\n```\n\nb"),
        (
            "<table><tr><th colspan=2>a<th>b<tr><td>1<td><td>3</table>",
            "| a |  | b |\n| --- | --- | --- |\n| 1 |  | 3 |",
        ),
        (
            "<table><tr><th rowspan=2>a<th>b<th rowspan=3 colspan=2>c<th>d<tr><td>1<td>2<tr><td>3<td>4<td>5</table>",
            "| a | b | c |  | d |\n" + "| --- " * 5 + "|\n|  | 1 |  |  | 2 |\n| 3 | 4 |  |  | 5 |",
        ),
        ("<table><tr><td>menu<td><h1>Title</h1><p>Text</table>", "menu\n\n# Title\n\nText"),
        ("<div>" * 5000 + "deep", "deep"),
        ("<p>R&D: if a<b then &lt;c", "R&D: if a<b then <c"),
    ],
    ids=["hidden", "lists", "code", "table", "merged rows", "layout", "deep", "unfinished"],
)
def test_html_gives_its_text_as_markdown(ws, html, expected):
    assert text_of(ws, "a.html", html) == expected


@pytest.mark.parametrize(("declared", "encoding"), [("koi8-r", "koi8-r"), ("gb2312", "utf-8"), ("utf-8", "utf-16")])
def test_html_is_read_in_its_real_encoding(ws, declared, encoding):
    assert text_of(ws, "a.htm", f'<meta charset="{declared}"><p>Привет, мир'.encode(encoding)) == "Привет, мир"


def test_raw_gives_the_source_of_html(ws):
    assert text_of(ws, "site/a.html", "<p>a</p>", raw=True) == "<p>a</p>"
    texts = [value_of(ws, "files", {"folder": "site", "raw": raw})[0]["text"] for raw in (True, False)]
    assert texts == ["<p>a</p>", "a"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", pdf(SCAN), "has no text: its pages are scanned"),
        ("a.pdf", pdf(b"One", password="secret"), "is encrypted"),
        ("a.pdf", pdf(b"One")[:300], "is damaged"),
        ("a.pdf", b"", "is empty"),
        ("a.doc", OLD_OFFICE, "is in Word's old .doc format"),
        ("a.docx", OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "is encrypted"),
        ("a.docx", saved(docx.Document())[:900], "is damaged"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "is not a text file"),
    ],
    ids=["scan", "password", "cut", "empty", "doc", "docx password", "docx cut", "picture"],
)
def test_an_unreadable_file_fails_by_name_or_is_listed_and_left_out(ws, name, content, cause):
    ws.write(f"notes/{name}", content)
    ws.write("notes/b.md", "fine")
    assert f"notes/{name} {cause}" in error_of(ws, "files", {"folder": "notes"})
    result = run_one(ws, "files", {"folder": "notes", "skip_unreadable": True})
    assert [file["name"] for file in result.outputs["value"]] == ["b.md"]
    assert f"left out: notes/{name} {cause}" in result.notices[0]


def test_a_zip_that_expands_past_the_limit_is_refused(ws, monkeypatch):
    monkeypatch.setattr(limits, "READ_BYTES", limits.MB)
    with ZipFile(ws.root / "a.docx", "w", ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(2 * limits.MB))
    assert "a.docx expands past the limit of 1 MB" in error_of(ws, "read_file", {"path": "a.docx"})


def test_a_cached_node_notices_that_a_file_it_left_out_was_mended(ws):
    def run():
        result = run_one(ws, "files", {"folder": "notes", "skip_unreadable": True}, cache=True)
        return result.nodes["one"]["origin"], len(result.outputs["value"])

    ws.write("notes/a.pdf", pdf(SCAN))
    assert [run(), run()] == [("executed", 0), ("cached", 0)]
    ws.write("notes/a.pdf", pdf(b"One"))
    assert run() == ("executed", 1)


def test_a_missing_extra_is_not_taken_for_an_unreadable_file(ws, monkeypatch):
    ws.write("notes/a.pdf", pdf(b"One"))
    monkeypatch.setitem(sys.modules, "pypdf", None)
    assert '"documents" extra' in error_of(ws, "files", {"folder": "notes", "skip_unreadable": True})


def test_a_document_is_parsed_once_until_its_content_changes(ws, monkeypatch):
    parsed, extract_text = [], PageObject.extract_text
    monkeypatch.setattr(PageObject, "extract_text", lambda page: parsed.append(page) or extract_text(page))
    first, second = pdf(b"One"), pdf(b"Two")
    texts = [text_of(ws, *file) for file in [("a.pdf", first), ("moved.pdf", first), ("a.pdf", second)]]
    assert (texts, len(parsed)) == (["One", "One", "Two"], 2)


def test_the_lock_file_of_an_open_document_is_not_listed(ws):
    ws.write("notes/周报.docx", saved(docx.Document()))
    ws.write("notes/~$周报.docx", b"\x05owner\0\0")
    assert [file["name"] for file in value_of(ws, "files", {"folder": "notes", "glob": "*.docx"})] == ["周报.docx"]
