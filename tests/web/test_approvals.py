import threading
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.nodes.agent.scripting import call, prepare, tool, trace
from tests.workspace import eventually, llm, node


def ask(ws, content="Draft", *others, **keys):
    asking = node("ok", "approval", {"message": "Publish?", "content": content}, **keys)
    ws.workflow(asking, *others, outputs={"ok": "${ok}"})
    return ws.run()


def place(question):
    return {"run_id": question.run_id, "node": question.node, "key": question.key}


def ended(ws, status="succeeded"):
    eventually(lambda: ws.project.show().status == status)
    return ws.project.show()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def test_an_approval_is_recorded_under_the_tokens_name_and_the_run_goes_on_afterwards(ws, web):
    run, release = ask(ws, "Draft", llm("after", "${ok.content}")), threading.Event()
    ws.server.respond = lambda request: release.wait(60) and "done"
    body = place(run.questions[0]) | {"content": "Better", "comment": "Shorter."}
    assert web.client("viewer").post("/api/approvals/approve", json=body).status_code == 403
    assert web.client("editor").post("/api/approvals/approve", json=body).json()["by"] == "editor"
    assert web.client("viewer").get("/api/approvals").json() == {"questions": [], "total": 0}
    release.set()
    assert ended(ws).outputs["ok"] == {"content": "Better", "by": "editor", "comment": "Shorter."}


def test_of_answers_given_at_once_one_stands_and_the_others_are_told(ws, web):
    body, client = place(ask(ws).questions[0]), web.client("editor")
    with ThreadPoolExecutor(4) as pool:
        replies = list(
            pool.map(lambda text: client.post("/api/approvals/approve", json=body | {"content": text}), "abcd")
        )
    winner, *losers = sorted(replies, key=lambda reply: reply.status_code)
    assert ended(ws).outputs["ok"]["content"] == winner.json()["content"]
    assert [(one.status_code, "editor has already approved" in one.text) for one in losers] == [(409, True)] * 3


def test_a_run_that_is_still_at_work_takes_its_answer(ws, web):
    ws.workflow(node("ok", "approval", {"message": "Go?"}), llm("slow", "slow"))
    release, client = threading.Event(), web.client()
    ws.server.respond = lambda request: release.wait(60) and "done"
    client.post("/api/runs", json={"workflow": "flow"})
    (question,) = eventually(lambda: ws.project.inbox().questions)
    assert client.post("/api/approvals/reject", json=place(question)).json()["approved"] is False
    release.set()
    assert ended(ws, "rejected").nodes["slow"]["status"] == "succeeded"


def test_an_answer_for_other_content_or_a_cancelled_run_is_refused(ws, web):
    old, new, client = ask(ws, "Old").questions[0], ask(ws, "New").questions[0], web.client("editor")
    ws.project.cancel(old.run_id)
    for body in (place(new) | {"key": old.key}, place(old)):
        assert client.post("/api/approvals/approve", json=body).status_code == 409
    assert client.post("/api/approvals/approve", json=place(new) | {"contents": "x"}).status_code == 422
    assert ws.project.approvals() == [new]


def test_a_person_reads_edits_and_approves(ws, visit):
    ask(ws, "\n# Title\n\n**bold** <b>tag</b> ![](https://example.com/a.png)")
    page = visit("/approvals", role="editor")
    expect(page.locator(".prose strong")).to_have_text("bold")
    expect(page.locator(".prose")).to_contain_text("<b>tag</b>")
    expect(page.get_by_role("link", name="Approvals")).to_contain_text("1")
    page.get_by_label("Comment").fill("改短了")
    press(page, "Edit first")
    expect(page.get_by_label("Content")).to_have_value(ws.project.approvals()[0].content)
    page.get_by_label("Content").fill(" ")
    press(page, "Approve as edited")
    expect(page.get_by_text("The text is empty")).to_be_visible()
    page.get_by_label("Content").fill("# 标题\nText")
    press(page, "Approve as edited")
    expect(page.get_by_role("status")).to_contain_text("Approved.")
    expect(page.get_by_role("link", name="Approvals")).to_have_text("Approvals")
    assert ended(ws).outputs["ok"] == {"content": "# 标题\nText", "by": "editor", "comment": "改短了"}


def test_an_agents_call_is_shown_and_edited_argument_by_argument(ws, visit):
    prepare(ws, call("send", to="ann", text="**as is**\r\n"), "done", tools=[tool("send")])
    ws.run()
    page = visit("/approvals", role="editor", locale="zh-CN")
    expect(page.locator(".question")).to_contain_text("是否允许智能体用以下参数调用 send")
    expect(page.locator(".content pre")).to_have_text(["ann", "**as is**"])
    press(page, "先修改")
    page.get_by_role("textbox", name="to", exact=True).fill("bo")
    press(page, "批准修改后的内容")
    ended(ws)
    assert trace(ws) == [["send", "bo", "**as is**\r\n"]]


def test_a_stale_page_says_who_answered_and_keeps_what_was_typed(ws, visit):
    ask(ws)
    page = visit("/approvals", role="editor")
    page.get_by_label("Comment").fill("My reasons")
    ws.project.approve(by="ann")
    press(page, "Reject")
    expect(page.get_by_role("status")).to_contain_text("ann has already approved this")
    expect(page.get_by_role("status")).to_contain_text("My reasons")


def test_the_next_page_skips_nothing_after_an_answer(ws, visit):
    ask(ws, "item ${item}", foreach=list(range(22)))
    page = visit("/approvals", role="editor")
    press(page, "Approve")
    expect(page.get_by_role("status")).to_be_visible()
    eventually(lambda: ws.project.show().status == "waiting")
    press(page, "Next page")
    expect(page.locator(".content")).to_have_text(["item 20", "item 21"])


def test_the_second_half_of_a_double_click_answers_nothing(ws, visit):
    ask(ws)
    page = visit("/approvals", role="editor")
    page.get_by_role("button", name="Approve").dispatch_event("click", {"detail": 2})
    press(page, "Reject")
    expect(page.get_by_role("status")).to_contain_text("You rejected it.")
    ended(ws, "rejected")


def test_a_viewer_can_read_all_of_a_long_patch_but_not_answer(ws, visit):
    ask(ws, "@@ -1 +1 @@\n- old\n" + "+ new\n" * 5000 + "+ last")
    page = visit("/approvals", role="viewer")
    expect(page.locator(".content")).not_to_contain_text("last")
    press(page, "Show all of it")
    expect(page.locator(".content")).to_contain_text("+ last")
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)


def test_an_empty_inbox_shows_a_new_question_with_the_addresses_of_its_links(ws, visit):
    page = visit("/approvals", role="editor")
    ask(ws, "See [our site](https://elsewhere.test/x)")
    expect(page.locator(".content a")).to_have_accessible_name("our site (https://elsewhere.test/x)")
    press(page, "Approve")
    expect(page.get_by_role("status")).to_contain_text("Approved.")
