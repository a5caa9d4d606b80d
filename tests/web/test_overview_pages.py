import pytest
from playwright.sync_api import expect

from tests.browsing.history import age
from tests.nodes.agent.scripting import call, prepare, reader
from tests.scripted_server import Raw
from tests.triggers.serving import Serving
from tests.web.serving import Web
from tests.workspace import llm, node


def test_a_new_project_has_helpful_empty_pages(web):
    texts = {
        "/": "No workflows yet",
        "/runs": "No runs yet",
        "/approvals": "Nothing is waiting",
        "/health": "No runs in",
    }
    for path, text in texts.items():
        assert text in web.client("viewer").get(path).text


def test_a_broken_edit_is_shown_at_its_place_and_the_schedule_stays(ws, web):
    ws.workflow(llm("a", "a"), llm("b", "${a.text}"), description="<i>Leap</i>", triggers=[{"cron": "0 8 29 2 *"}])
    ws.project.service().once()
    ws.edit("workflows/flow.yaml", "a.text", "aa.text")
    line = ws.read("workflows/flow.yaml").partition("aa.text")[0].count("\n") + 1
    for path in ("/", "/workflows/flow"):
        text = web.client("viewer").get(path).text
        for part in (f"workflows/flow.yaml:{line}:", "^^", "keeps the schedule", "-02-29T08:00", "&lt;i&gt;Leap"):
            assert part in text


def test_a_skipped_slot_is_shown_with_its_reason(ws):
    ws.workflow(llm("a", "a"), triggers=[{"cron": "0 8 29 2 *", "timezone": "UTC", "catch_up": "none"}])
    for day in ("2024-02-01", "2024-03-02"):
        Serving(ws).at(f"{day} 00:00").once()
    reason = ws.project.schedule()[0].recent[0].why("zh")
    with Web(ws.project) as web:
        text = web.client("viewer").get("/workflows/flow", headers={"Accept-Language": "zh"}).text
    assert ("已跳过" in text, reason in text) == (True, True)


def test_runs_are_filtered_and_two_from_different_lists_are_compared(ws, visit):
    ws.workflow(llm("a", "a"))
    ws.server.script(Raw(400))
    failed, good = ws.run().run_id, ws.run().run_id
    age(ws, failed, 1)
    page = visit("/runs", role="viewer")
    page.get_by_label(f"Compare run {good}").check()
    page.get_by_label("Status").select_option("failed")
    expect(page.get_by_role("rowheader")).to_contain_text([failed])
    expect(page.get_by_role("rowheader")).to_have_count(1)
    page.reload()
    page.get_by_label(f"Compare run {failed}").check()
    page.get_by_label("Id starts with").fill("none")
    expect(page.get_by_text("No run fits these filters")).to_be_visible()
    page.get_by_role("button", name="Compare").click()
    page.wait_for_url(f"**/compare?a={failed}&b={good}")


def test_older_and_newer_keep_the_filters(ws, visit):
    ws.workflow(node("a", "files", {"glob": "none"}))
    oldest, *_, newest = [ws.run().run_id for _ in range(51)]
    page = visit("/runs?workflow=flow&since=", role="viewer")
    page.get_by_role("link", name="Older").click()
    expect(page.get_by_role("rowheader").get_by_role("link")).to_have_text([oldest])
    expect(page.get_by_role("link", name="Older")).to_have_count(0)
    page.get_by_role("link", name="Newer").click()
    expect(page.get_by_role("rowheader").first).to_contain_text(newest)
    expect(page.get_by_role("link", name="Newer")).to_have_count(0)
    expect(page.get_by_label("Workflow")).to_have_value("flow")


def test_health_shows_an_unknown_cost_as_unknown_and_how_agents_failed(ws, visit):
    prepare(ws, *[call("add", a=1, b=2)] * 2, tools=[reader("add")], max_steps=2)
    ws.run()
    ws.configure(model={"price": {"input": 1_000_000, "output": 2_000_000}})
    ws.workflow(llm("a", "a"), name="priced")
    ws.run("priced")
    page = visit("/health", role="viewer")
    expect(page.locator(".agent")).to_contain_text("had not finished after max_steps")
    for workflow, cost in {"": "20.00 + unknown", "flow": "unknown", "priced": "20.00"}.items():
        page.get_by_label("Workflow").select_option(workflow)
        expect(page.locator(".tiles strong").nth(1)).to_have_text(cost)
    page.locator("#chart-tokens summary").click()
    expect(page.get_by_role("table", name="Tokens").get_by_role("cell")).to_have_text(["10", "5"])


@pytest.mark.parametrize("width", [360, 1120])
def test_the_tables_of_runs_fit_the_screen(ws, visit, width):
    ws.workflow(llm("a", "a"), name="weekly_knowledge_base")
    age(ws, ws.run("weekly_knowledge_base").run_id, 400)
    for path in ("/runs", "/workflows/weekly_knowledge_base"):
        page = visit(path, locale="zh-CN", viewport={"width": width, "height": 800})
        assert page.locator(".card:has(.runs)").evaluate("card => card.scrollWidth - card.clientWidth") == 0, path
