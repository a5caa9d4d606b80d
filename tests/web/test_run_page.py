import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from orchestrator.web.drawing import HEIGHT, Box, draw
from tests.scripted_server import Chat
from tests.web.runs import article, held, in_doubt
from tests.workspace import llm, node, python


def test_the_page_follows_a_run_of_another_process_and_keeps_what_the_reader_folded(ws, visit):
    run, gate = held(ws)
    page = visit(f"/runs/{run}", role="viewer")
    expect(page.locator("#box-second")).to_have_class(re.compile("is-running"))
    page.locator("#box-first").click()
    page.get_by_text("Prompt", exact=True).click()
    gate.set()
    expect(page.locator("#status")).to_have_text("Succeeded")
    expect(page.locator("#box-second")).to_have_class(re.compile("is-executed"))
    expect(page.get_by_text("The whole request")).to_be_hidden()
    page.go_back()
    expect(page.locator("#detail")).to_contain_text("two")


def test_a_run_is_cancelled_and_resumed_from_its_page(ws, visit):
    run, gate = held(ws)
    page = visit(f"/runs/{run}")
    page.get_by_role("button", name="Cancel the run").click()
    expect(page.locator("#status")).to_have_text("Cancelled")
    gate.set()
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#status")).to_have_text("Succeeded")


def test_each_uncertain_item_is_settled_by_itself(ws, web, visit):
    run = in_doubt(ws)
    assert web.client().post(f"/runs/{run}/resume", data={"happened:send[1]": "no"}).status_code == 409
    page = visit(f"/runs/{run}")
    page.get_by_role("radiogroup", name="send[0]").get_by_label("It happened").check()
    page.locator("#box-send").click()
    expect(page.locator("#detail")).to_contain_text("2 items")
    page.get_by_role("radiogroup", name="send[1]").get_by_label("It did not").check()
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#status")).to_have_text("Succeeded")
    assert [order.json for order in ws.server.received("/orders")[2:]] == [{"n": 1}]


def test_a_run_over_its_budget_is_resumed_with_a_higher_one(ws, visit):
    ws.workflow(llm("first", "a"), llm("second", "${first.text}"), budget={"calls": 1})
    page = visit(f"/runs/{ws.run().run_id}")
    page.get_by_label("Most model calls").fill("2")
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#status")).to_have_text("Succeeded")


def test_markup_from_a_model_stays_text(ws, visit):
    script = "<script>document.title = 'taken'</script>"
    picture = f"{ws.server.url}/picture.png"
    text = f"**bold** {script} </textarea><img src='{picture}'> ![leak]({picture}) [go](javascript:alert(1))"
    first = article(ws)
    ws.server.respond = lambda request: Chat(text, reasoning=text)
    run = ws.project.rerun(first, from_="outline").run_id
    page = visit("/runs/latest")
    expect(page.locator("#detail .prose strong")).to_have_text("bold")
    for path in (f"/runs/{run}", f"/runs/{run}?node=draft", f"/compare?b={run}", f"/runs/{run}/rerun?node=draft"):
        page.goto(path)
        expect(page.locator("main")).to_contain_text(script)
        assert page.locator("main :is(img, script:not([src]), [href^=javascript])").count() == 0
    assert not ws.server.received("/picture.png")


def test_the_arrow_keys_walk_the_graph_that_the_run_recorded(ws, visit):
    run = article(ws)
    ws.workflow(llm("another", "a"))
    page = visit(f"/runs/{run}")
    expect(page.locator("#graph path")).to_have_count(2)
    page.locator("#box-outline").focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator("#detail")).to_contain_text("Write about echo: Outline bees.")
    expect(page.get_by_role("link", name="draft.md")).to_have_attribute("href", re.compile(r"^/templates/draft\.md"))
    expect(page.locator("#box-draft")).to_be_focused()


def test_boxes_never_overlap_and_edges_point_right():
    needs = {f"n{at}": [f"n{other}" for other in range(at) if (at * 7 + other * 3) % 23 == 0] for at in range(80)}
    boxes = {one.box.id: one for one in draw([Box(name, "llm", needed) for name, needed in needs.items()]).boxes}
    assert all(a.x != b.x or abs(a.y - b.y) > HEIGHT for a, b in combinations(boxes.values(), 2))
    assert all(boxes[need].x + boxes[need].width < boxes[name].x for name in needs for need in needs[name])


def test_items_are_paged_with_the_failed_ones_first(ws, web):
    ws.write("steps.py", "def invert(n):\n    return 1 / (n - 110)\n")
    ws.workflow(python("each", "invert", {"n": "${item}"}, foreach=list(range(120))))
    run, client = ws.run().run_id, web.client()

    def listed(**query):
        text = client.get(f"/runs/{run}", params={"node": "each", **query}).text
        return [int(index) for index in re.findall(r'"mono">\[(\d+)\]<', text)]

    assert listed() == [110, *range(49)]
    assert listed(page=99) == [*range(99, 110), *range(111, 120)]
    assert listed(having="failed") == [110]


def test_a_huge_value_is_cut_and_can_be_read_in_full(ws, visit):
    ws.write("steps.py", "def huge():\n    return {'a/b & c': 'word ' * 100_000 + 'END'}\n")
    ws.workflow(python("big", "huge"))
    page = visit(f"/runs/{ws.run().run_id}?node=big")
    assert len(page.content()) < 50_000
    whole = page.request.get(page.get_by_role("link", name="See all").get_attribute("href"))
    assert (whole.text(), whole.headers["content-type"]) == ("word " * 100_000 + "END", "text/plain; charset=utf-8")


def test_a_long_list_shows_its_start_and_counts_the_rest(ws, web):
    ws.write("steps.py", "def rows():\n    return [f'row {n} ' * 50 for n in range(100)]\n")
    ws.workflow(python("table", "rows"), outputs={"all": "${table}"})
    run = ws.run().run_id
    for shown in ("", "table"):
        text = web.client().get(f"/runs/{run}?node={shown}").text
        assert ("row 29 " in text, "row 30 " in text, "70 more are not shown" in text) == (True, False, True)


def test_an_agent_shows_its_steps_and_is_rerun_after_one(ws, visit):
    ws.write("data/note.txt", "the note")
    ws.server.script(Chat(reasoning="Read it first", tool_calls=[("read_file", {"path": "note.txt"})]), "old", "new")
    ws.workflow(node("helper", "agent", {"prompt": "Go", "tools": ["read_file"], "workspace": "data"}))
    page = visit(f"/runs/{ws.run().run_id}?node=helper")
    expect(page.get_by_text("Read it first")).to_be_visible()
    expect(page.get_by_role("listitem").filter(has_text="Step 1")).to_contain_text("the note")
    page.get_by_role("link", name="Rerun after this step").first.click()
    page.get_by_role("button", name="Start the rerun").click()
    expect(page.locator("#status")).to_have_text("Succeeded")
    assert (ws.project.snapshot(None, "helper")["output"]["text"], len(ws.server.chats)) == ("new", 3)


@pytest.mark.parametrize(
    "step",
    [{"number": 1, "attempts": 345}, {"number": 1, "attempts": [{"tool": 345}]}, {"number": [345], "attempts": []}],
)
def test_a_note_that_is_only_called_a_step_is_shown_as_a_note(ws, web, step):
    ws.write("steps.py", f"def count(ctx):\n    ctx.note('step', {step})\n")
    ws.workflow(python("one", "count"))
    page = web.client().get(f"/runs/{ws.run().run_id}?node=one")
    assert (page.status_code, "345" in page.text) == (200, True)
    assert "No node differs" in web.client().get(f"/compare?b={ws.run().run_id}").text


def test_markdown_keeps_lines_sources_and_chinese_bold_and_links_to_no_file(ws, visit):
    ws.server.script(
        "**要点：**内容，**a**，然后：**“乙”**丙\nRegards\n\n[1]: notes.md\n\n[here](a.md) [there](https://b.test)"
    )
    ws.workflow(llm("one", "a"))
    prose = visit(f"/runs/{ws.run().run_id}?node=one").locator(".prose")
    assert prose.inner_text() == "要点：内容，a，然后：“乙”丙\nRegards\n\n[1]: notes.md\n\nhere there"
    expect(prose.locator("strong")).to_have_text(["要点：", "a", "“乙”"])
    expect(prose.get_by_role("link")).to_have_text(["there"])


def test_an_answered_question_is_listed_once(ws, visit):
    ws.workflow(node("check", "approval", {"message": "Publish?", "content": "x"}))
    ws.run()
    expect(visit(f"/runs/{ws.project.approve().run_id}?node=check").locator(".effects > li")).to_have_count(1)


def test_the_page_says_what_started_the_run(ws, web):
    ws.workflow(llm("one", "a"))
    for trigger, words in [
        (None, "mei"),
        ({"kind": "cron", "name": "0 8 * * *", "about": "2027-01-04T08:00:00+08:00"}, "Schedule 0 8 * * *"),
        ({"kind": "watch", "name": "inbox/*.md", "about": "inbox/a.md"}, "File change inbox/a.md"),
    ]:
        page = web.client().get(f"/runs/{ws.run(user='mei', trigger=trigger).run_id}").text
        assert f"Started by {words}" in " ".join(re.sub("<.*?>", " ", page).split())


def test_a_question_leads_to_the_approvals(ws, web):
    ws.workflow(node("check", "approval", {"message": "Publish?", "content": "x"}), llm("after", "${check.content}"))
    run = ws.run().run_id
    for shown in ("", "check", "after"):
        assert f'href="/approvals?run={run}"' in web.client("viewer").get(f"/runs/{run}?node={shown}").text
