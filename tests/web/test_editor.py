"""The template editor in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.editing.drafts import FILE, NAME, TEXT, letters, save
from tests.scripted_server import Chat, Stall
from tests.workspace import llm

PAGE = f"/templates/{NAME}"
BODY = "Write to {{ person.name }} in a {{ tone }} tone.\n"


@pytest.fixture
def run(ws):
    ws.configure({"price": {"input": 1000, "output": 2000}})
    letters(ws, TEXT, llm("digest", "${write[0].text}"))
    return ws.run()


def button(page, name):
    return page.get_by_role("button", name=name, exact=isinstance(name, str))


def save_in(page, comment=""):
    button(page, "Save…").click()
    page.get_by_label("What did you change, and why?").fill(comment)
    button(page, "Save").click()


def test_the_five_steps(ws, run, visit):
    ws.write("prompt_templates/other.md", "Another")
    page = visit("/templates", role="editor")
    page.get_by_role("searchbox").fill("customer")
    expect(page.get_by_role("link", name="other.md")).to_be_hidden()
    page.get_by_role("link", name="Writes to a customer.").click()
    expect(page.get_by_role("link", name="flow › write")).to_be_visible()

    text = page.get_by_label("Text of the template")
    text.fill("Greet  in a {{ tnoe }} way.")
    expect(page.locator("#findings")).to_contain_text("Line 1 There is no variable called tnoe")
    expect(button(page, "Save…")).to_be_disabled()
    button(page, "Change to tone").click()
    text.evaluate("area => area.setSelectionRange(6, 6)")
    expect(button(page, "Insert person")).to_contain_text("Who the letter is for.")
    expect(button(page, "Insert person.name")).to_contain_text("Example: Ada")
    button(page, "Insert person.name").click()
    expect(text).to_have_value("Greet {{ person.name }} in a {{ tone }} way.")

    page.get_by_label("Example from a past run").select_option(label="write[1] · 张伟")
    expect(page.locator("#preview")).to_have_text("Greet 张伟 in a warm way.")

    button(page, "Try it").click()
    expect(page.locator("#tried")).to_contain_text("The try is done")
    expect(page.locator("#tried")).to_contain_text("3 calls of the model · 45 tokens · cost 0.06")
    sides = page.locator(".compared").first.locator(".prose")
    expect(sides).to_have_text(["echo: Write to Ada in a warm tone.", "echo: Greet Ada in a warm way."])
    assert ws.read(FILE) == TEXT

    button(page, "Save…").click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"write for 4 items.*cost 0\.07.*also: digest", re.S))
    expect(page.locator("#impact ins mark")).to_have_text(["Greet", "way"])
    page.get_by_label("What did you change, and why?").fill("Friendlier")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert ws.read(FILE) == TEXT.replace(BODY, "Greet {{ person.name }} in a {{ tone }} way.")
    page.get_by_role("link", name="Version history").click()
    expect(page.locator(".version").first).to_contain_text(re.compile(r"editor.*Friendlier.*\+Greet", re.S))
    expect(page.locator(".version").last.get_by_role("link", name=run.run_id)).to_be_visible()
    page.on("dialog", lambda question: question.accept())
    button(page, "Restore this version").click()
    expect(page.locator(".version")).to_have_count(3)
    assert ws.read(FILE) == TEXT


def test_chinese_is_typed_through_an_input_method_and_mistakes_are_told_in_chinese(run, visit):
    page = visit(PAGE, role="editor", locale="zh-CN")
    text, browser = page.get_by_label("模板正文"), page.context.new_cdp_session(page)
    text.focus()
    browser.send("Input.imeSetComposition", {"text": "nihao", "selectionStart": 5, "selectionEnd": 5})
    browser.send("Input.insertText", {"text": "你好"})
    page.keyboard.insert_text("😀｛｛tone｝｝")
    expect(page.locator("#findings")).to_contain_text("第 2 行 ｛｛tone｝｝ 用的是全角花括号")
    button(page, re.compile("改为")).press("Enter")
    expect(page.locator("#preview")).to_contain_text("你好😀warm")
    page.keyboard.press("ControlOrMeta+z")
    expect(text).to_have_value(BODY + "你好😀｛｛tone｝｝")


def test_a_field_of_a_list_is_inserted_with_its_loop_unless_the_cursor_is_in_one(run, visit):
    page = visit(PAGE, role="editor")
    text = page.get_by_label("Text of the template")
    text.fill("Pets:")
    button(page, "Insert person.pets.kind").click()
    expect(text).to_have_value("Pets:\n{% for item in person.pets %}\n{{ item.kind }}\n{% endfor %}\n")
    text.fill("{% for pet in person.pets %}A ")
    button(page, "Insert person.pets.kind").click()
    expect(text).to_have_value("{% for pet in person.pets %}A {{ pet.kind }}")


def test_unsaved_fields_survive_a_reload_and_are_saved_without_any_run(ws, visit):
    letters(ws)
    page = visit(PAGE, role="editor")
    expect(page.get_by_text("No run has needed this template yet.")).to_be_visible()
    page.get_by_text("Standing instructions").click()
    page.get_by_label("System message").fill("Be ")
    button(page, "Insert tone").click()
    page.get_by_text("Description and help").click()
    page.get_by_label("Help for tone").fill("<b>How</b> it sounds")
    page.reload()
    expect(page.get_by_label("System message")).to_have_value("Be {{ tone }}")
    expect(button(page, "Insert tone")).to_contain_text("<b>How</b> it sounds")
    save_in(page)
    expect(page.get_by_text("No unsaved changes")).to_be_visible()
    assert ws.read(FILE) == TEXT.replace("for.\n", "for.\n  tone: <b>How</b> it sounds\nsystem: Be {{ tone }}\n")


def test_a_change_made_meanwhile_is_shown_and_the_person_keeps_their_text(ws, run, visit):
    page = visit(PAGE, role="editor")
    text = page.get_by_label("Text of the template")
    text.fill(BODY + "Mine.")
    expect(page.locator("#preview")).to_contain_text("Mine.")
    button(page, "Save…").click()
    expect(page.get_by_role("dialog")).to_contain_text("Roughly")
    save(ws.project, BODY + "Theirs.", description="Better said.", user="mei")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"mei changed this template.*\+Theirs\.", re.S))
    assert "Theirs." in ws.read(FILE)
    page.reload()
    button(page, "Keep my text").click()
    save_in(page)
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert ws.read(FILE) == TEXT.replace("Writes to a customer.", "Better said.") + "Mine."


def test_a_change_on_disk_is_shown_before_the_person_is_asked_to_save(ws, run, visit):
    page = visit(PAGE, role="editor")
    page.get_by_label("Text of the template").fill("{{ tone }} for {{ person.name }}")
    expect(page.locator("#preview")).to_have_text("warm for Ada")
    expect(page.locator(".variable .name").first).to_have_text("person")
    ws.edit(FILE, "Write to", "Call")
    page.keyboard.press("ControlOrMeta+s")
    expect(page.get_by_role("alert")).to_contain_text("The file of this template was changed")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.locator("#conflict")).to_be_focused()


def test_the_keyboard_keeps_its_place_when_the_variables_are_drawn_again(run, visit):
    page = visit(PAGE, role="editor")
    button(page, "Insert person.name").focus()
    page.evaluate("item.selectedIndex = 1, item.dispatchEvent(new Event('change'))")
    expect(button(page, "Insert person.name")).to_contain_text("张伟")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Text of the template")).to_have_value(BODY + "{{ person.name }}")


def test_the_page_stays_usable_during_a_slow_try_which_outlasts_a_reload(ws, run, visit):
    ws.server.respond = lambda request: Stall() if "Cy" in request.prompt else "Quick"
    page = visit(PAGE, role="editor")
    button(page, "Try it").click()
    expect(page.locator("#tried")).to_contain_text("Trying: 2 of 3 done")
    page.get_by_label("Text of the template").fill(BODY + "More")
    expect(page.locator("#preview")).to_contain_text("More")
    page.reload()
    expect(page.get_by_text("You have changed the text since this try.")).to_be_visible()
    button(page, "Stop the try").click()
    expect(page.locator("#tried")).to_contain_text("The try was stopped")


def test_a_viewer_sees_the_template_on_any_item_but_cannot_change_it(run, visit):
    page = visit(PAGE, role="viewer")
    expect(page.get_by_label("Text of the template")).not_to_be_editable()
    expect(button(page, "Save…")).to_have_count(0)
    page.get_by_label("Example from a past run").select_option(label="write[2] · Cy")
    expect(page.locator("#preview")).to_have_text("Write to Cy in a warm tone.")


def test_a_try_opens_an_agents_changed_calls_and_says_what_stayed_the_same(ws, visit):
    def respond(request):
        if request.json["messages"][-1]["role"] == "tool":
            return "Done."
        name = request.prompt.split()[2]
        words = "<b>Hi</b>" if request.prompt == "Say hi Ada" else "Dear"
        return Chat(tool_calls=[("write_file", {"path": f"{name}.md", "content": words})])

    ws.server.respond = respond
    letters(ws, plugin="agent", params={"tools": ["write_file"], "workspace": "work"})
    ws.write("work/Ada.md", "")
    ws.run()
    page = visit(PAGE, role="editor")
    page.get_by_label("Text of the template").fill("Say hi {{ person.name }}")
    button(page, "Try it").click()
    expect(page.locator("#tried")).to_contain_text("The try is done")
    expect(page.locator(".compared").first.get_by_text("<b>Hi</b>")).to_be_visible()
    expect(page.get_by_text("The same as before")).to_have_count(2)
    assert ws.read("work/Ada.md") == "Dear"
