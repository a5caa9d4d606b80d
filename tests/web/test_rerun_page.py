import re
from datetime import datetime
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.web.runs import article
from tests.workspace import llm, node, origins, python


def start(page, changed):
    expect(page.locator("#plan code")).to_have_text(changed)
    page.get_by_role("button", name="Start the rerun").click()
    expect(page.locator("#status")).to_have_text("Succeeded")


def test_a_rerun_with_a_changed_parameter_is_planned_started_and_compared(ws, visit):
    page = visit(f"/runs/{article(ws)}")
    page.locator("#box-draft").click()
    page.get_by_role("link", name="Rerun from here").click()
    expect(page.get_by_label("vars.outline")).to_have_value("echo: Outline bees")
    page.get_by_label("temperature").fill("hot")
    expect(page.locator("#plan")).to_contain_text('the parameter "temperature"')
    expect(page.get_by_role("button", name="Start the rerun")).to_have_count(0)

    page.get_by_label("temperature").fill("0.9")
    page.get_by_label("vars.tone").fill("1.10")
    expect(page.locator("#plan .badge")).to_have_text(["Will run", "Will run", "Reused"])
    assert len(ws.server.chats) == 3
    start(page, ["draft.vars.tone", "draft.temperature"])
    assert origins(ws.project.show()) == {"outline": "reused", "draft": "executed", "polish": "executed"}
    assert ws.server.chats[3].json["temperature"] == 0.9
    assert "Be 1.10." in ws.server.prompts[3]

    page.get_by_role("link", name="Compare").click()
    expect(page.locator(".notice")).to_contain_text(re.compile("First cause draft .*temperature"))


def test_untouched_fields_change_nothing(ws, visit):
    ws.write("steps.py", "def take(**given):\n    return 1\n")
    odd = {"lines": "\n a\r\nb\rc\0 ", "none": None, "empty": "", "deep": {"a.b": [1.0]}, "huge": "x" * 30_000}
    ws.workflow(python("each", "take", odd | {"item": "${item}"}, foreach=[1, 2]))
    page = visit(f"/runs/{ws.run().run_id}/rerun?node=each")
    expect(page.get_by_label("args.item")).to_have_attribute("placeholder", "${item}")
    start(page, [])
    assert ws.project.run_view()[0].overrides == {}


def test_a_whole_rerun_changes_inputs_and_drops_an_earlier_change(ws, visit):
    run = ws.project.rerun(article(ws), set={"draft.vars.tone": "dry"}).run_id
    page = visit(f"/runs/{run}/rerun")
    page.get_by_label("Drop the earlier change to draft.vars.tone").check()
    page.get_by_label("topic").fill("蚂蚁")
    start(page, ["topic"])
    assert ws.server.prompts[-2].strip() == "Write about echo: Outline 蚂蚁.\nBe kind."


def test_the_form_has_the_values_that_a_rerun_would_use(ws):
    run = ws.project.rerun(article(ws), set={"draft.vars.tone": "dry"}).run_id
    ws.edit("workflows/flow.yaml", "0.3", "0.5")
    fields = {field.name: field for field in ws.project.rerun_fields(run, "draft")}
    assert (fields["temperature"].text, fields["temperature"].last_time) == ("0.5", "0.3")
    assert fields["vars.tone"].text == "dry"
    assert (fields["model"].text, fields["model"].stands_for) == ("", "default")


def test_a_mistyped_list_is_refused_and_does_not_become_text(ws, web):
    ws.write("steps.py", "def take(rows):\n    return rows\n")
    ws.workflow(python("one", "take", {"rows": [1, 2]}))
    reply = web.client().post(f"/runs/{ws.run().run_id}/plan", data={"node": "one", "field:args.rows": "[1, 2"})
    assert reply.status_code == 422
    assert "args.rows is not valid JSON" in reply.text


def test_a_form_that_changed_after_its_plan_gets_a_new_plan_and_starts_nothing(ws, web):
    run, client = article(ws), web.client()
    seen = re.search(r'name="seen" value="(\w+)"', client.post(f"/runs/{run}/plan", data={"node": "draft"}).text)[1]
    reply = client.post(f"/runs/{run}/rerun", data={"node": "draft", "field:temperature": "1", "seen": seen})
    assert "<code>draft.temperature</code>" in reply.text
    assert len(ws.project.runs()) == 1


def test_comparing_shows_the_changed_template_lines_and_both_outputs(ws, visit):
    first = article(ws)
    page = visit(f"/compare?b={first}", role="viewer")
    expect(page.get_by_text("Nothing came before this run")).to_be_visible()
    ws.edit("prompt_templates/draft.md", "Write", "Sing")
    second = ws.project.rerun(first).run_id
    page.reload()
    page.get_by_label("Before").select_option(second)
    page.get_by_role("button", name="Compare").click()
    draft = page.locator("section", has=page.get_by_text("First cause"))
    expect(draft.locator("del").first).to_have_text("-Sing about {{ outline }}.")
    expect(draft.locator(".version")).to_contain_text(["Sing about echo", "Write about echo"])


def test_a_question_is_withdrawn_once_a_rerun_has_got_past_it(ws):
    ws.workflow(llm("draft", "a"), node("check", "approval", {"message": "Publish?", "content": "${draft.text}"}))
    first = ws.run().run_id
    ws.project.rerun(first, only="draft")
    second = ws.project.rerun(first, from_="draft").run_id
    assert [question.run_id for question in ws.project.approvals()] == [first, second]
    assert ws.project.approve(second).status == "succeeded"
    assert ws.project.approvals() == []
    withdrawn = ws.project.show(first)
    assert withdrawn.status == "cancelled"
    assert second in withdrawn.notices[-1]


def test_a_rerun_takes_no_path_that_the_permissions_keep_closed(ws, web, tmp_path_factory):
    (outside := tmp_path_factory.mktemp("outside") / "private.txt").write_text("private")
    ws.write("open.txt", "open")
    ws.workflow(node("read", "read_file", {"path": "${input.file}"}), inputs={"file": {"type": "path"}})
    first, client = ws.run(inputs={"file": "open.txt"}).run_id, web.client()
    for refused in (
        client.post(f"/api/runs/{first}/rerun", json={"inputs": {"file": str(outside)}}),
        client.post(f"/runs/{first}/plan", data={"field:file": str(outside)}),
    ):
        assert refused.is_client_error and "is not permitted" in refused.text
    assert len(ws.project.runs()) == 1
    typed = ws.run(inputs={"file": str(outside)}).run_id  # at the terminal
    assert client.post(f"/api/runs/{typed}/rerun", json={"from": ["read"], "plan": True}).status_code == 200


def test_the_runs_to_compare_are_offered_in_the_browsers_time_zone(ws, visit):
    started = datetime.fromisoformat(ws.project.show(article(ws)).started).astimezone(ZoneInfo("Asia/Kathmandu"))
    page = visit("/compare", timezone_id="Asia/Kathmandu")
    expect(page.locator("[name=b] option")).to_have_attribute("label", re.compile(f"{started:%H:%M}$"))
