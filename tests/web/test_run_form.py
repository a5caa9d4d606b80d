import re

import pytest
from playwright.sync_api import expect

from tests.workspace import llm

INPUTS = {
    "topic": {"type": "string", "description": "What it is about.", "examples": {"no": "list"}},
    "notes": {"type": "string", "default": "\nfirst\nsecond"},
    "count": {"type": "integer", "maximum": 9, "default": 3},
    "draft": {"type": "boolean", "default": True},
    "tone": {"enum": ["dry", 7]},
    "tags": {"type": "array", "items": {"type": "string"}, "default": ["a"]},
    "extra": {"type": "object", "default": {}},
    "folder": {"type": "path", "default": "workflows"},
}


def test_mistakes_show_at_their_fields_and_the_mended_form_leads_to_its_run(ws, visit):
    ws.workflow(llm("a", "${input.topic}"), inputs=INPUTS)
    page = visit("/")
    page.get_by_role("link", name="flow", exact=True).click()
    field, start = page.locator("form").get_by_label, page.get_by_role("button", name="Start the run")
    wrong = {
        "count": ("12", "the most is 9"),
        "extra": ("{a: 1}", "not valid JSON"),
        "folder": (".env", "may not read"),
    }
    for name, (text, _) in wrong.items():
        field(name).fill(text)
    field("tags").fill("007\n<b>, c\n")
    field("draft").uncheck()
    field("tone").select_option(label="7")
    start.click()
    expect(field("topic")).to_have_accessible_description("Fill this in. What it is about.")
    expect(field("topic")).to_be_focused()
    for name, (text, mistake) in wrong.items():
        expect(field(name)).to_have_value(text)
        expect(field(name)).to_have_accessible_description(re.compile(mistake))
    assert ws.project.runs() == []

    for name, text in {"topic": "周报\n${x}", "count": "4", "extra": '{"a": 1}', "folder": "notes"}.items():
        field(name).fill(text)
    start.click()
    page.wait_for_url("**/runs/*")
    run = page.url.rpartition("/")[2]
    typed = {"topic": "周报\n${x}", "count": 4, "draft": False, "tone": 7, "tags": ["007", "<b>, c"], "extra": {"a": 1}}
    assert ws.project.show(run).inputs == typed | {"folder": "notes", "notes": "\nfirst\nsecond"}
    assert "notes" not in next(ws.project.log(run))["data"]["given"]


def test_what_people_type_is_read_as_the_declared_type(ws, web):
    cases = [
        ({"type": "integer"}, " １２ ", 12),
        ({"type": "number"}, ".5", 0.5),
        ({"type": "number", "default": 2}, "", 2),
        ({"type": "string"}, "1.10\r\nNO", "1.10\nNO"),
        ({"type": "string", "default": "x"}, "", ""),
        ({"type": "string", "default": None}, "", None),
        ({"type": "boolean"}, "false", False),
        ({"type": "path"}, '"my notes" ', "my notes"),
        ({"type": "array", "items": {"type": "number"}}, "1\r\n\r\n2.5", [1, 2.5]),
        ({"type": "array"}, '["a", 1]', ["a", 1]),
        ({"type": "array", "default": ["a"]}, "", []),
        ({"type": "array", "items": {"type": "object"}}, '[{"a": 1}]', [{"a": 1}]),
        ({"type": ["integer", "string"]}, "5", 5),
        ({"type": "null"}, "null", None),
        ({}, "plain words", "plain words"),
    ]
    ws.workflow(llm("a", "a"), inputs={f"n{at}": case[0] for at, case in enumerate(cases)})
    sent = {f"input.n{at}": case[1] for at, case in enumerate(cases)}
    assert web.client().post("/workflows/flow", data=sent).status_code == 303
    assert list(ws.project.show().inputs.values()) == [case[2] for case in cases]


@pytest.mark.parametrize("text", ["1,5", "1e999", "NaN", "[1]"])
def test_what_is_no_number_is_not_guessed_at(ws, web, text):
    ws.workflow(llm("a", "a"), inputs={"n": {"type": "number"}})
    refused = web.client().post("/workflows/flow", data={"input.n": text})
    assert (refused.status_code, "is not a number" in refused.text) == (422, True)


def test_only_an_admin_starts_a_run(ws, web):
    ws.workflow(llm("a", "a"))
    assert "needs the role of an admin" in web.client("editor").get("/workflows/flow").text
    assert web.client("editor").post("/workflows/flow").status_code == 403
    assert ws.project.runs() == []
