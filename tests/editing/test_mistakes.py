import pytest

from tests.editing.drafts import NAME, TEXT, draft, findings, letters
from tests.scripted_server import ScriptedServer
from tests.workspace import Workspace, node

OPENING = "To {{ person.name }}, in a {{ tone }} tone.\n\n"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with ScriptedServer() as server, Workspace(tmp_path_factory.mktemp("mistakes"), server) as ws:
        made = letters(ws)
        ws.write("prompt_templates/style.md", "Be brief.")
        ws.run()
        yield made


@pytest.mark.parametrize(
    ("wrong", "code", "mended"),
    [
        ("a tnoe is {{ tnoe }}", "unknown_variable", "a tnoe is {{ tone }}"),
        ("😀 {{ Tone }}", "unknown_variable", "😀 {{ tone }}"),
        ("{{ weather }}", "unknown_variable", None),
        ("{{ person.nmae }}", "unknown_field", "{{ person.name }}"),
        ("{{ person.pets.kind }}", "no_fields", None),
        ("{{ tone | uper }}", "unknown_filter", "{{ tone | upper }}"),
        ('{% include "stlye.md" %}', "no_template", '{% include "style.md" %}'),
        ("{{ tone } please", "unclosed_tag", "{{ tone }} please"),
        ("{{ tone\n\nand more", "unclosed_tag", "{{ tone }}\n\nand more"),
        ("请{{ tone｝｝回答", "unclosed_tag", "请{{ tone }}回答"),
        ("{% if tone %}\nYes\nand more", "unclosed_block", None),
        ("{% endfor %}", "stray_tag", None),
        ("{% iff tone %}a{% endif %}", "unknown_tag", "{% if tone %}a{% endif %}"),
        ("{# a note", "unclosed_note", None),
        ("{{ }}", "empty_tag", None),
        ("{{ per son }}", "spaced_name", "{{ person }}"),
        ("{{ tone ｜ default（“干”） }}", "punctuation", '{{ tone | default("干") }}'),
        ("｛｛tone｝｝", "full_width", "{{ tone }}"),
        ("{{ person.pets | join（“、”） }}", "punctuation", '{{ person.pets | join("、") }}'),
        ('{{ tone ~ "，" }}{{ tone ｜ upper }}', "punctuation", '{{ tone ~ "，" }}{{ tone | upper }}'),
        ("｛｛ tone }}", "full_width", "{{ tone }}"),
        ("{｛tone｝}", "full_width", "{{ tone }}"),
        ("｛％ set a = 1 ％｝", "full_width", "{% set a = 1 %}"),
        ("{{ ｔｏｎｅ }}", "unknown_variable", "{{ tone }}"),
        ("{{{tone}}}", "stray_marks", "{{ tone }}"),
        ("{{ tone\u200b }}", "stray_marks", "{{ tone }}"),
        ("{{ “tone” }}", "stray_marks", "{{ tone }}"),
        ("{{ person.name。}}", "stray_marks", "{{ person.name }}"),
        ("{% if tone %}a{% end if %}", "unknown_tag", "{% if tone %}a{% endif %}"),
        ("{% for a in person %}a{% end %}", "unknown_tag", "{% for a in person %}a{% endfor %}"),
        ("${tone}", "workflow_syntax", "{{ tone }}"),
        ("{{ tone + }}", "syntax", None),
        ("{{ tone + 1 }}", "fault", None),
    ],
)
def test_a_mistake_has_a_code_its_line_and_a_fix_that_mends_it(project, wrong, code, mended):
    (found,) = findings(project, OPENING + wrong)
    assert (found["code"], found["field"], found["line"], found["blocks"]) == (code, "body", 3, True)
    fixed = found["fix"] and wrong[: found["start"]] + found["fix"] + wrong[found["end"] :]
    assert (fixed or None) == mended
    assert not mended or findings(project, OPENING + mended) == []


@pytest.mark.parametrize("system", ["Be {{ tnoe }}.", "Rule: one.\n  Be {{ tnoe }}.\n", '{{ tnoe }} is "it"'])
def test_a_mistake_in_the_system_message_is_placed_in_that_field(project, system):
    (found,) = findings(project, system=system)
    assert found["field"] == "system"
    assert system.split("\n")[found["line"] - 1][found["start"] : found["end"]] == "tnoe"


@pytest.mark.parametrize(
    ("body", "code", "blocks"),
    [
        ("{{ person }} {tone}", "half_braced", True),
        (OPENING + "{tone}", "half_braced", False),
        ("{{ person }} {{ mood }}", "unknown_variable", True),
        ("{{ person }}", "unused", False),
        ("{{ person }} {{ tnoe | default('dry') }}", "never_given", False),
        (OPENING + '{% include "letter.md" %}', "endless", True),
        ("{# {{ person }} #}{% if person and not tone %}a{% endif %}", "empty", True),
        ("a\0", "not_text", True),
        ("a\ud800", "not_text", True),
    ],
)
def test_what_would_go_wrong_blocks_and_what_is_only_odd_does_not(project, body, code, blocks):
    assert [(one["code"], one["blocks"]) for one in findings(project, body)] == [(code, blocks)]


def test_braces_that_are_plainly_text_are_no_mistake(project):
    assert findings(project, OPENING + 'Reply as {"ok": {"a": true}}. {% raw %}{{ x }}{% endraw %}') == []


def test_a_variable_must_be_given_by_every_node_that_uses_the_template(ws):
    project = letters(ws, "{{ person }}", node("other", "template", {"template": NAME, "vars": {"person": "Bo"}}))
    (found,) = findings(project, "{{ person }} {{ tone }}")
    assert (found["code"], found["node"]) == ("unknown_variable", "other")
    assert [one["name"] for one in project.check_template(NAME, draft(project))["variables"]] == ["person"]


def test_an_edit_of_a_part_that_breaks_its_includer_is_a_mistake(ws):
    project = letters(ws, TEXT + '{% from "parts.md" import sign %}{{ sign() }}')
    ws.write("prompt_templates/parts.md", "{% macro sign() %}Yours{% endmacro %}")
    ws.run()
    (found,) = findings(project, "{% macro signed() %}Yours{% endmacro %}", "parts.md")
    assert (found["template"], found["blocks"]) == (NAME, True)


def test_a_template_that_no_workflow_uses_is_still_checked(ws):
    ws.write("prompt_templates/spare.md", "Hello")
    assert [one["code"] for one in findings(ws.project, "{% for a in b %}", "spare.md")] == ["unclosed_block"]


@pytest.mark.parametrize("wrong", ["{tone}}", "{ { tone } }", "｛tone｝", "tone }}"])
def test_a_variable_with_too_few_braces_is_mended_whole(project, wrong):
    (found,) = findings(project, "{{ person }}\n" + wrong)
    assert (found["blocks"], wrong[found["start"] : found["end"]], found["fix"]) == (True, wrong, "{{ tone }}")


def test_an_item_outside_its_loop_is_a_mistake_even_before_any_run(ws):
    project, loop = letters(ws), "{% for pet in person.pets %}{{ pet }} {{ tone }}{% endfor %}\n"
    assert [(one["code"], one["line"]) for one in findings(project, loop + "{{ pet }}")] == [("outside_loop", 2)]
    ws.write("prompt_templates/pet.md", "{{ pet }}")
    assert findings(project, loop.replace("{{ pet }}", '{% include "pet.md" %}')) == []


def test_where_nothing_shows_a_nodes_variables_only_those_of_the_saved_text_pass(ws):
    ws.write("prompt_templates/condense.md", "---\nvariables: {focus: Why}\n---\nShorten {{ text }}")
    ws.workflow(node("material", "condense", {"text": "a"}))
    project = ws.project
    assert findings(project, "{{ text }} {{ focus }}", "condense.md") == []
    for body, code in {"{{ txet }}": "unchecked_variable", "{text}": "half_braced", " ": "empty"}.items():
        assert [(one["code"], one["blocks"]) for one in findings(project, body, "condense.md")] == [(code, True)]


def test_a_new_variable_in_a_template_that_no_workflow_uses_gets_a_remark(ws):
    ws.write("prompt_templates/spare.md", "{{ text }}")
    (found,) = findings(ws.project, "{{ txet }}", "spare.md")
    assert (found["code"], found["fix"], found["blocks"]) == ("new_variable", "text", False)
