"""The starter workflows, as `init` hands them out."""

import json
import re
import sys
from datetime import date
from importlib.util import find_spec
from types import SimpleNamespace
from urllib.parse import unquote

import docx
import pytest
from markdown_it import MarkdownIt

from orchestrator import estimate_tokens
from orchestrator.starter import create
from tests.models.driver import SMALLEST, unavailable
from tests.nodes.test_documents import pdf
from tests.scripted_server import Chat, Raw
from tests.workspace import origins

SAMPLES = ["checkout-incident.md", "meetings/release-planning.md", "search-speed.md", "support.txt"]


@pytest.fixture
def ws(ws):
    create(ws.root)
    ws.server.respond = lambda request: f"Reply {len(request.prompt)}."
    return ws


class Page:
    """A run's page as a Markdown viewer reads it."""

    def __init__(self, ws, result):
        assert result.status == "succeeded", result.nodes
        self.file = ws.root / result.outputs["page"]
        self.text = self.file.read_text("utf-8")
        markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
        self.html = markdown.render(self.text)
        self.tags = set(re.findall(r"<([^\s/>]+)", self.html))
        self.headings = re.findall(r"<(h\d)>(.*?)</h", self.html)
        links = re.findall(r'<a href="(.*?)">(.*?)</a>', self.html)
        self.targets = [(self.file.parent / unquote(address)).resolve() for address, _ in links]
        self.labels = [label for _, label in links]


def digest(ws, **inputs):
    return Page(ws, ws.run("weekly_kb", inputs))


def quoted(ws, tag):
    """What the prompts so far held between these tags."""
    return [text for prompt in ws.server.prompts for text in re.findall(f"<{tag}>\n(.*?)\n</{tag}>", prompt, re.S)]


def test_the_digest_is_this_weeks_page_and_links_every_sample_note(ws):
    before = date.today()
    page = digest(ws, audience="the board")
    assert page.file in {ws.root / f"out/kb/{day:%G-W%V}.md" for day in (before, date.today())}
    assert page.labels == SAMPLES
    assert page.targets == [(ws.root / "workflows/samples/notes" / name).resolve() for name in SAMPLES]
    *notes, draft = ws.server.prompts
    assert len(notes) == len(SAMPLES)
    assert "the board" in draft
    for prompt in notes:
        assert f"Reply {len(prompt)}." in draft
    for prompt in [*notes, draft]:
        assert f"Reply {len(prompt)}." in page.text


def test_a_second_digest_pays_only_for_the_edited_note_and_the_draft(ws):
    digest(ws)
    assert ws.run("weekly_kb").usage["model_calls"] == 0
    ws.edit("workflows/samples/notes/support.txt", "186", "1,860")
    assert ws.run("weekly_kb").usage["model_calls"] == 2


@pytest.mark.parametrize("runs", [1, 2])
def test_after_a_template_edit_rerun_from_draft_executes_only_the_draft_and_what_follows(ws, runs):
    page = [digest(ws) for _ in range(runs)][-1]
    ws.edit("prompt_templates/weekly_digest.md", "a weekly digest", "a cheerful digest")
    rerun = ws.cli("rerun", "--from", "draft", "--json").json
    executed = [name for name, origin in origins(rerun).items() if origin != "reused"]
    assert executed == ["draft", "layout", "publish", "index_page"]
    assert f"Reply {len(ws.server.prompts[-1])}." in page.file.read_text("utf-8").replace(page.text, "")
    assert rerun["usage"]["model_calls"] == 1
    assert "a cheerful digest" in ws.server.prompts[-1]


def test_links_reach_oddly_named_files_outside_the_project(ws, tmp_path):
    folder = tmp_path / "我的 笔记 (2027)"
    names = ["# 100% [a](b) `c`.md", "a&amp;b _c_.MD", "会议/第 1 周 [草稿].txt", "会议/纪要.markdown"]
    for name in names:
        ws.write(folder / name, f"周会记录：{name}".encode("gb18030"))
    ws.write(folder / "photo.png", b"\x89PNG\0")
    done = ws.cli("-C", ws.root, "run", "weekly_kb", "-i", f"folder={folder.name}", "--json", cwd=tmp_path)
    page = Page(ws, SimpleNamespace(**done.json))
    assert page.targets == [(folder / name).resolve() for name in names]
    assert page.labels == [name.replace("&", "&amp;") for name in names]


@pytest.mark.parametrize(
    "reply",
    [
        "```python\nnever closed",
        "<!-- never closed\n\n<script>alert(1)</script>",
        "Title\n===\n\nOther\n---\n\n    indented",
        "![a](http://127.0.0.1/pixel.png) [b](http://127.0.0.1) <http://127.0.0.1>\n\n[c]: http://127.0.0.1\n\n[c]",
        "- # heading\n- > quote\n- ```\n\n| a |\n|---|\n| b |",
        "`a\n`<img src=x>` ``<img src=x>` **<img src=x>** \\<img src=x>",
    ],
)
def test_a_reply_cannot_change_the_pages_structure(ws, reply):
    ws.server.respond = lambda request: reply
    page = digest(ws)
    assert page.headings == [("h1", f"Weekly digest {page.file.stem}"), ("h2", "Sources")]
    assert page.labels == SAMPLES
    assert page.tags <= {"h1", "h2", "p", "ul", "li", "a", "code", "strong"}


def test_a_reply_keeps_its_lists_bold_and_code_and_its_headings_go_below_the_title(ws):
    ws.server.respond = lambda request: "# News\n\n* **Search:** `a<b` in my_index\n  - 2 < 3\n\n1. Next"
    page = digest(ws)
    assert page.headings[1] == ("h2", "News")
    assert "<li><strong>Search:</strong> <code>a&lt;b</code> in my_index\n<ul>\n<li>2 &lt; 3</li>" in page.html
    assert "<ol>\n<li>Next</li>" in page.html


def test_the_prompts_tags_that_a_model_echoes_stay_off_the_page(ws):
    ws.server.respond = lambda request: "<note>\nFine.\n</note>"
    assert "note>" not in digest(ws).text


def test_a_reply_keeps_its_italics_and_its_table_becomes_a_list(ws):
    ws.server.respond = lambda request: "*Note <b>*: 2*3*4\n\n| Team | Tickets |\n|---|--:|\n| Shop | **186** |"
    html = digest(ws).html
    assert "<p><em>Note &lt;b&gt;</em>: 2*3*4</p>" in html
    assert "<li>Team · Tickets</li>\n<li>Shop · <strong>186</strong></li>" in html


@pytest.mark.parametrize("name", ["photo.png", "blank.md"])
def test_a_folder_without_text_fails_at_first_and_later_leaves_the_page_alone(ws, name):
    ws.write(f"inbox/{name}", b" \n")
    assert "inbox has no notes" in ws.run("weekly_kb", {"folder": "inbox"}).nodes["news"]["error"]
    assert "inbox has no sources" in ws.run("write_review", {"folder": "inbox", "topic": "x"}).nodes["sources"]["error"]
    page = digest(ws)
    done = ws.cli("run", "weekly_kb", "-i", "folder=inbox")
    assert (done.code, "inbox has no notes" in done.text) == (0, True)
    assert len(ws.server.prompts) == len(SAMPLES) + 1
    assert page.file.read_text("utf-8") == page.text


def a_week_passes(ws, page, name="2020-W01"):
    """Make this week's page an earlier week's."""
    page.file.rename(page.file.with_stem(name))
    ws.edit("out/kb/weeks.json", page.file.stem, name)


def test_a_week_with_nothing_new_says_so_pays_nothing_and_writes_nothing(ws):
    a_week_passes(ws, digest(ws))
    before = {file: file.read_bytes() for file in (ws.root / "out/kb").iterdir()}
    done = ws.cli("run", "weekly_kb")
    assert (done.code, "Nothing new" in done.text) == (0, True)
    assert len(ws.server.prompts) == len(SAMPLES) + 1
    assert {file: file.read_bytes() for file in (ws.root / "out/kb").iterdir()} == before


def test_a_later_week_covers_only_what_is_new_and_the_index_lists_every_week(ws):
    a_week_passes(ws, digest(ws))
    ws.edit("workflows/samples/notes/support.txt", "186", "187")
    (notes := ws.root / "workflows/samples/notes").joinpath("search-speed.md").rename(notes / "moved.md")
    assert digest(ws).labels == ["support.txt"]
    ws.write("workflows/samples/notes/added.md", "More")
    page = digest(ws)
    assert page.labels == ["added.md", "support.txt"]
    week = page.file.stem
    assert ws.read("out/kb/index.md").endswith(
        f"\n- [{week}]({week}.md) (sources: 2)\n- [2020-W01](2020-W01.md) (sources: 4)\n"
    )


def test_a_failed_draft_leaves_the_notes_new_and_a_damaged_record_is_named(ws):
    ws.server.script(*["Fine."] * len(SAMPLES), Raw(400))
    assert ws.run("weekly_kb").status == "failed"
    assert not (ws.root / "out").exists()
    assert digest(ws).labels == SAMPLES
    ws.write("out/kb/weeks.json", "[1")
    assert "weeks.json is damaged" in ws.run("weekly_kb").nodes["news"]["error"]


@pytest.mark.parametrize("reason", ["length", "content_filter"])
def test_a_note_that_the_model_cannot_summarize_is_listed_and_tried_again_by_the_next_run(ws, reason):
    ws.server.respond = lambda request: Chat("Junk", finish_reason=reason) if "186" in request.prompt else "Fine."
    page = Page(ws, result := ws.run("weekly_kb"))
    assert page.labels == SAMPLES
    assert page.text.endswith("support.txt): (no summary)\n")
    assert quoted(ws, "summary") == ["Fine."] * 3
    assert [notice.partition(":")[0] for notice in result.notices] == ["summaries[3]"]
    assert ((replay := ws.project.replay()).matches, replay.notices) == (True, [])
    ws.server.respond = lambda request: "Mended."
    assert digest(ws).text.endswith("support.txt): Mended.\n")


def test_no_page_is_written_without_any_summary(ws):
    ws.server.script(*[Chat("Junk", finish_reason="length")] * len(SAMPLES))
    assert "no usable summary" in ws.run("weekly_kb").nodes["layout"]["error"]
    assert not (ws.root / "out").exists()


def test_a_server_that_fails_for_one_note_fails_the_run_and_resume_asks_for_that_one(ws):
    ws.server.script(Raw(503))
    assert ws.run("weekly_kb").status == "failed"
    assert "no summary" not in Page(ws, ws.project.resume()).text
    assert len(ws.server.prompts) == len(SAMPLES) + 2


def rss(*entries):
    items = "".join(f"<item><title>{title}</title><link>{link}</link></item>" for title, link in entries)
    return f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>'


def test_feed_entries_are_linked_and_stay_on_the_page_when_the_feed_moves_on_or_fails(ws):
    first, second = ("First [x]", f"{ws.server.url}/a (1)"), ("Second", "javascript:alert(1)")
    ws.server.script(rss(first), rss(second), Raw(503), path="/feed")
    pages = [digest(ws, feeds=[f"{ws.server.url}/feed"]) for _ in range(3)]
    assert pages[0].labels == pages[1].labels == [*SAMPLES, "First [x]"]
    assert f'href="{ws.server.url}/a%20%281%29"' in pages[1].html
    assert "<li>Second: Reply" in pages[1].html
    assert pages[2].text == pages[1].text
    assert len(ws.server.prompts) == len(SAMPLES) + 4


def test_markdown_pdf_word_and_html_are_read_together_and_an_unreadable_file_is_named(ws):
    word = docx.Document()
    word.add_paragraph("From Word")
    ws.write("inbox/a.md", "From Markdown")
    ws.write("inbox/b.pdf", pdf(b"From PDF"))
    word.save(ws.root / "inbox/c.docx")
    ws.write("inbox/d.html", "<html><body><p>From HTML</p></body></html>")
    ws.write("inbox/e.rst", "From reST")
    ws.write("inbox/old.doc", b"\xd0\xcf\x11\xe0")
    ws.write("inbox/broken.pdf", b"%PDF-1.4 cut")
    done = ws.cli("run", "weekly_kb", "-i", "folder=inbox", "--json")
    assert Page(ws, SimpleNamespace(**done.json)).labels == ["a.md", "b.pdf", "c.docx", "d.html", "e.rst"]
    assert sorted(text.split()[-1] for text in quoted(ws, "note")) == ["HTML", "Markdown", "PDF", "Word", "reST"]
    assert "broken.pdf" in done.err
    assert "old.doc" in done.err


def test_markdown_needs_no_documents_extra(ws, monkeypatch):
    for module in ("docx", "feedparser", "pypdf", "trafilatura"):
        monkeypatch.setitem(sys.modules, module, None)
    assert digest(ws).labels == SAMPLES


def test_a_pdf_of_200_pages_is_read_whole_in_prompts_that_fit(ws):
    ws.server.respond = lambda request: "Short." if "<material>" in request.prompt else request.prompt[7:700]
    ws.write(
        "inbox/book.pdf",
        pdf(b"# a comment", *(b"Leaf%d " % number + b"of a long report " * 100 for number in range(200))),
    )
    page = digest(ws, folder="inbox")
    assert page.labels == ["book.pdf"]
    assert sorted(re.findall(r"Leaf(\d+)", "".join(quoted(ws, "note"))), key=int) == list(map(str, range(200)))
    assert page.html.count("<li><strong>Part ") == len(quoted(ws, "note"))
    assert quoted(ws, "material")
    assert max(map(estimate_tokens, ws.server.prompts)) < 3200


def test_empty_notes_and_earlier_pages_are_not_sources(ws):
    for name, text in {"a.md": "Note", "blank.md": "", "out/kb/old.md": "Page"}.items():
        ws.write(f"inbox/{name}", text)
    assert digest(ws, folder="inbox").labels == ["a.md"]
    assert quoted(ws, "note") == ["Note"]


@pytest.mark.parametrize("unit", ["Fact {}.\n\n", "第{}条记录。", "{},"])
def test_a_long_note_is_read_whole_in_parts_and_linked_once(ws, unit):
    text = "".join(map(unit.format, range(2000)))
    ws.write("inbox/long.md", text)
    assert digest(ws, folder="inbox", prompt_tokens=1000).labels == ["long.md"]
    parts = sorted(quoted(ws, "note"), key=text.index)
    assert max(map(estimate_tokens, parts)) <= 1000
    assert "".join("".join(parts).split()) == "".join(text.split())


def test_summaries_that_overflow_the_draft_are_all_condensed_first(ws):
    ws.server.respond = lambda request: "Short." if "<material>" in request.prompt else request.prompt[:12] * 100
    for number in range(6):
        ws.write(f"inbox/{number}.md", f"N{number}")
    assert len(digest(ws, folder="inbox", prompt_tokens=1000).labels) == 6
    assert set(re.findall(r"N\d", "".join(quoted(ws, "material")))) == {f"N{number}" for number in range(6)}
    assert quoted(ws, "summary") == ["Short."] * len(quoted(ws, "material"))


def test_a_model_that_does_not_condense_is_not_asked_for_ever(ws):
    ws.server.respond = lambda request: "word " * 700
    result = ws.run("weekly_kb", {"prompt_tokens": 1000})
    assert "did not shorten" in result.nodes["material"]["error"]
    assert origins(result)["publish"] == "blocked"


def review(ws, *verdicts):
    """Run write_review with a judge that gives these verdicts in turn."""
    rounds = iter(enumerate(verdicts, 1))

    def respond(request):
        prompt = request.prompt
        if "Plan a short review" in prompt:
            return json.dumps({"title": "Our week", "headings": ["Outage", "Delivery"]})
        if "Check the review" in prompt:
            number, passed = next(rounds)
            return json.dumps({"feedback": f"Objection {number}", "passed": passed})
        if objection := re.search(r"Objection \d", prompt):
            return f"Rewritten after {objection[0].lower()}"
        if heading := re.search('say about "(.*)"', prompt):
            return f"About {heading[1]}."
        return quoted(ws, "review")[-1] + "Polished."

    ws.server.respond = respond
    result = ws.run("write_review", {"topic": "客户 problems?"})
    assert re.fullmatch(r"out/reviews/\d{8}-\d{6}-客户-problems.md", result.outputs["page"])
    assert result.outputs["passed"] == verdicts[-1]
    return Page(ws, result)


def test_a_review_that_passes_at_once_is_published_as_polished(ws):
    page = review(ws, True)
    assert page.headings == [("h1", "Our week"), ("h2", "Outage"), ("h2", "Delivery"), ("h2", "Sources")]
    assert "## Outage\n\nAbout Outage.\n\n## Delivery\n\nAbout Delivery.\nPolished." in page.text
    assert page.labels == SAMPLES
    assert ["310 orders" in prompt for prompt in ws.server.prompts] == [True, True, True, False, True]


def test_a_review_is_rewritten_from_the_judges_feedback_until_it_passes(ws):
    page = review(ws, False, True)
    assert quoted(ws, "review")[-1] == "Rewritten after objection 1"
    assert "Rewritten after objection 1" in page.text
    assert "blockquote" not in page.tags


def test_a_review_that_never_passes_is_kept_with_the_last_objection(ws):
    page = review(ws, False, False)
    assert "Rewritten after objection 2" in page.text
    assert re.search("<blockquote>.*did not pass.*Objection 2.*</blockquote>", page.html, re.S)


def test_the_digest_runs_on_a_real_model(ws):
    if not find_spec("xllamacpp"):
        unavailable('the "local" extra is not installed')
    # A model this small repeats itself until it is cut off, so a grammar ends each reply.
    brief = {"grammar": "root ::= [A-Z] [a-z ]{20,80}"}
    ws.configure(models={"default": {"provider": "embedded", "model": SMALLEST, "extra_body": brief}})
    result = ws.run("weekly_kb")
    page = Page(ws, result)
    assert page.labels == SAMPLES
    assert result.usage["model_calls"] == len(SAMPLES) + 1
    assert len(re.findall("(?:</a>: |<p>)[A-Z][a-z ]+<", page.html)) == len(SAMPLES) + 1
