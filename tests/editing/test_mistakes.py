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
    assert findings(project, OPENING + 'Reply as {"ok": true}. {% raw %}{{ x }}{% endraw %}') == []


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
