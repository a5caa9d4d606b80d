import codecs
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.editing.fields import compose, split
from orchestrator.editing.shapes import BrokenTemplate, EditConflict
from tests.editing.drafts import FILE, NAME, TEXT, draft, letters, save
from tests.scripted_server import Chat, Raw
from tests.workspace import llm, node

WRITTEN = """\
---
# Ask Ada before changing this.
variables:
    tone: 'How it sounds.'   # from the workflow
    # the customer
    person: Who it is for.
system: >
  Be
  brief.

description: "Writes a letter."
---

Write to {{ person }} in a {{ tone }} tone."""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_an_unchanged_save_changes_no_byte_and_makes_no_version(ws, encoding):
    data = (WRITTEN + "请用中文写一封简短的信，不要超过三句话。").replace("\n", "\r\n").encode(encoding)
    project = letters(ws, data)
    assert save(project) == project.template(NAME)["version"]
    assert ((ws.root / FILE).read_bytes(), len(project.template_history(NAME))) == (data, 1)


@pytest.mark.parametrize(
    ("fields", "old", "new"),
    [
        ({"body": "\nWrite to {{ person }}."}, " in a {{ tone }} tone", ""),
        ({"description": "写信: 简短"}, '"Writes a letter."', '"写信: 简短"'),
        ({"description": ""}, 'description: "Writes a letter."\n', ""),
        ({"help": {"tone": "Dry.", "person": "Who it is for."}}, "'How it sounds.'", "Dry."),
        ({"help": {"tone": "How it sounds.", "person": "Who it is for.", "x": "1"}}, "for.\n", 'for.\n    x: "1"\n'),
        ({"system": "One.\nTwo.\n"}, ">\n  Be\n  brief.\n", "|\n  One.\n  Two.\n"),
    ],
)
def test_a_save_rewrites_only_the_field_that_was_changed(ws, fields, old, new):
    project = letters(ws, codecs.BOM_UTF8 + WRITTEN.replace("\n", "\r\n").encode())
    save(project, **fields)
    assert (ws.root / FILE).read_bytes() == codecs.BOM_UTF8 + WRITTEN.replace(old, new).replace("\n", "\r\n").encode()


texts = st.lists(st.sampled_from([*"a中 \n\t:#'\"|\\\x85\u2028\x1b", "---", "{{ x }}", "- ", "1e-5", "null"])).map(
    "".join
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.sampled_from([WRITTEN, TEXT, "Hi", "---\n{system: a}\n---\n", "---\nsystem: &a a\ndescription: *a\n---"]),
    texts,
    texts,
    texts,
)
def test_any_text_in_a_field_comes_back_as_it_was_typed(saved, description, system, about):
    typed = {"description": description, "system": system, "help": {"tone": about} if about else {}, "body": "Hello"}
    assert split(compose(saved, typed)) == typed


def test_the_next_run_sends_what_was_saved(ws):
    save(letters(ws), "Greet {{ person.name }}.", system="Tone: {{ tone }}")
    ws.run(inputs={"people": [{"name": "Bo"}]})
    assert [message["content"] for message in ws.server.chats[0].json["messages"]] == ["Tone: warm", "Greet Bo."]


def test_a_broken_template_is_not_saved(ws):
    with pytest.raises(BrokenTemplate, match=r'letter\.md:1: "tnoe" is not passed by node "write"'):
        save(letters(ws), "{{ tnoe }}")
    assert ws.read(FILE) == TEXT


def test_an_edit_on_disk_is_not_overwritten_and_can_be_looked_at(ws):
    project = letters(ws)
    opened = project.template(NAME)
    ws.edit(FILE, "Write to", "Call")
    with pytest.raises(EditConflict):
        project.save_template(NAME, opened["draft"] | {"body": "Mine"}, opened["version"])
    change = project.template_change(NAME, opened["version"])
    assert (change["user"], change["changes"][-1]) == (None, "+Call {{ person.name }} in a {{ tone }} tone.")
    project.save_template(NAME, opened["draft"] | {"body": "Mine"}, change["version"])
    assert ws.read(FILE).endswith("---\nMine")
    assert len(project.template_history(NAME)) == 3


def test_of_saves_from_one_version_by_two_servers_exactly_one_goes_through(ws):
    projects = [letters(ws), ws.project]
    opened = projects[0].template(NAME)

    def attempt(number):
        try:
            projects[number % 2].save_template(NAME, opened["draft"] | {"body": f"Text {number}"}, opened["version"])
        except EditConflict:
            return None
        return f"Text {number}"

    with ThreadPoolExecutor(4) as pool:
        assert list(filter(None, pool.map(attempt, range(4)))) == [draft(projects[0])["body"]]
    assert [file.name for file in (ws.root / "prompt_templates").iterdir()] == [NAME]


def test_what_saving_would_recompute_is_told_with_last_times_cost(ws):
    ws.configure({"price": {"input": 1000, "output": 2000}})
    project = letters(ws, TEXT, llm("digest", "${write[0].text}"), llm("apart", "Hello"))
    ws.workflow(node("inner", "workflow", {"name": "flow"}), name="outer")
    run = ws.run()
    flow, outer = project.template_impact(NAME, draft(project, "Reply to {{ person.name }} in a warm tone."))[
        "workflows"
    ]
    assert [(one["node"], one["is_certain"], one["items"]) for one in flow["nodes"]] == [
        ("write", True, 4),
        ("digest", False, None),
    ]
    assert (flow["run"], flow["usage"]["cost"]) == (run.run_id, pytest.approx(0.08))
    assert (flow["usage_at_most"]["model_calls"], outer["run"]) == (5, None)
    assert (ws.read(FILE), len(ws.server.chats)) == (TEXT, 6)
    assert project.template_impact(NAME, draft(project, description="New"))["workflows"][0]["nodes"] == []


def test_the_estimate_follows_a_prompt_that_has_grown(ws):
    ws.configure({"price": {"input": 1000, "output": 2000}})
    ws.server.respond = lambda request: Chat("Fine", usage=(len(request.prompt) // 4, 5))
    project, body = letters(ws), "{{ person.name }}" + " Follow the house style." * 100
    ws.run()
    estimate = project.template_impact(NAME, draft(project, body))["workflows"][0]["usage"]
    save(project, body)
    assert project.rerun().usage == pytest.approx(estimate, rel=0.02)


def test_a_node_that_did_not_run_last_time_is_not_taken_to_be_free(ws):
    project = letters(ws, TEXT, llm("digest", "${write[0].text}"))
    ws.server.script(Raw(400))
    ws.run()
    (flow,) = project.template_impact(NAME, draft(project, "Greet {{ person }}"))["workflows"]
    assert {one["node"]: one["has_run"] for one in flow["nodes"]} == {"write": True, "digest": False}
