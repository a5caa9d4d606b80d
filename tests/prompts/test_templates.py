import pytest

from tests.workflow.checking import error_of, fill, marked, problems, value_of
from tests.workspace import node, origins


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hello {{ name }}.\n", "Hello Ada."),
        ("{{ tags }} <b>", '["周", null] <b>'),
        ("{% for tag in tags %}\n- {{ loop.index }}\n  {% endfor %}\nEnd", "- 1\n- 2\nEnd"),
        ("{% for tag in tags %} \n- {{ loop.index }}  \n{% endfor %}\t\nEnd", "- 1  \n- 2  \nEnd"),
        ("Tone: {% if name %}dry{% endif %}\nNext", "Tone: dry\nNext"),
        ("Tone: {% if name %}dry{% endif -%}\n.", "Tone: dry."),
        ("{% include 'parts/rule.md' %}\nNext", "Be kind to Ada.\nNext"),
        ("First: {% include 'parts/rule.md' %} Then go.", "First: Be kind to Ada. Then go."),
        ("{{ tone | default('plain') }}{% if mood is defined %}{{ mood }}{% endif %}", "plain"),
        ("{% set who = name | upper %}\n{% macro hi(x) %}Hi {{ x }}{% endmacro %}\n{{ hi(who) }}", "Hi ADA"),
        ("{% raw %}${HOME} {{ x }}{% endraw %}\n{ok}", "${HOME} {{ x }}\n{ok}"),
        ("---\ndescription:\nvariables:\n  name: who it is for\n---\n\nHello\n", "Hello"),
        ("---\n---\nHello", "Hello"),
        ("---\n\nHello {{ name }}", "---\n\nHello Ada"),
        ("---\n# Rules\nBe brief.\n---\nHello", "---\n# Rules\nBe brief.\n---\nHello"),
        ("---\nNote: be brief\n---\nHello", "---\nNote: be brief\n---\nHello"),
        ("---\ntitle: {{ name }}\n---\nHello", "---\ntitle: Ada\n---\nHello"),
        ("{# a page #}\n---\ndescription: {{ name }}\n---", "---\ndescription: Ada\n---"),
    ],
)
def test_a_template_gives_the_text_that_its_author_sees(ws, text, expected):
    ws.write("prompt_templates/parts/rule.md", "---\ndescription: a rule\n---\nBe kind to {{ name }}.\n")
    fill(ws, text, name="Ada", tags=["周", None])
    assert value_of(ws.run()) == expected


def test_front_matter_gives_the_system_prompt(ws):
    ws.write("prompt_templates/t.md", "---\nsystem: You write for {{ reader }}.\n---\nHello\n")
    ws.workflow(node("ask", "llm", {"template": "t.md", "vars": {"reader": "children"}}))
    ws.run()
    sent = [(message["role"], message["content"]) for message in ws.server.chats[0].json["messages"]]
    assert sent == [("system", "You write for children."), ("user", "Hello")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_template_saved_on_windows_reads_the_same(ws, encoding):
    fill(ws, "", 读者="团队")
    text = "---\r\ndescription: 每周的工作总结\r\n---\r\n请为{{ 读者 }}写一份本周的工作总结。\r\n不要超过三句话。\r\n"
    ws.write("prompt_templates/t.md", text.encode(encoding))
    assert value_of(ws.run()) == "请为团队写一份本周的工作总结。\n不要超过三句话。"


@pytest.mark.parametrize(
    ("text", "line", "message", "hint"),
    [
        ("---\ndescription: x\n---\n\n{{ nme }}", 5, '"nme" is not passed', 'Did you mean "name"?'),
        ("---\nsystem: |\n  One\n  {{ two }}\n---\nx", 4, '"two" is not passed', "vars"),
        ("---\nsystem: {{ name }}\n---\nx", 2, "needs quotes", '"{{ name }}"'),
        ("---\nsytem: x\n---\nx", 2, 'unknown key "sytem"', '"system"'),
        ("---\nmodel: big\n---\nx", 2, 'unknown key "model"', "description, system, variables"),
        ("---\nsystem：简短\ndescription: x\n---\nx", 2, "full-width colon", "plain colon"),
        ("---\nsystem: x\n\nHello", 1, "never closed", "---"),
        ("a\n{{ name | uper }}", 2, 'no filter "uper"', '"upper"'),
        ("a\n{{ first name }}", 2, "expected '}}'", "one name"),
        ("a\n{% if name %}b", 2, "{% if %} is never closed", "{% endif %}"),
        ("a\n{% include “x.md” %}", 2, "unexpected char", "curly"),
        ("a\n{% include 'gone.md' %}", 2, 'no template "gone.md"', "t.md"),
        ("a\n{% include '../orchestrator.yaml' %}", 2, "no template", "t.md"),
        ("a\nb ${name}", 2, "workflow syntax", "{{ name }}"),
        ("a\n｛｛name｝｝", 2, "full-width braces", "{{ name }}"),
        ("a\nHello {name}", 2, "{name} is not filled in", "{{ name }}"),
    ],
)
def test_a_mistake_is_reported_once_at_its_line_before_anything_runs(ws, text, line, message, hint):
    fill(ws, text, name="Ada")
    (found,) = problems(ws)
    assert (found.place.file, found.place.line) == ("prompt_templates/t.md", line)
    assert message in found.message
    assert hint in found.hint


def test_the_variables_of_an_included_template_are_checked(ws):
    ws.write("prompt_templates/part.md", "{{ tag }} in one tone: {{ tone }}")
    fill(ws, "{% for tag in tags %}{% include 'part.md' %}{% endfor %}", tags=[])
    (found,) = problems(ws)
    assert (str(found.place), marked(found)) == ("prompt_templates/part.md:1:27", "tone")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("---\ndescription: x\n---\n{# a\nb #}\n{{ note.titel }}", 't.md:6: there is no field "titel"'),
        ("---\nsystem: |\n  One\n  {{ note.x }}\n---\nx", "t.md:4: "),
        ("a\n{% for x in note.gone %}{% endfor %}", "t.md:2: "),
        ("a\n\n{{ note.title | date }}", "t.md:3: date needs"),
        ("a\n\n{{ note.title * 100000000 }}", "t.md:3: the result is over"),
        ("a\n{{ note.title.title }}", "t.md:2: the value is text"),
        ("a\n{% include 'part.md' %}", "part.md:3: "),
        ("a\n{% include note.title %}", 't.md:2: there is no template "Plan"'),
        ("{% include 't.md' %}", "itself without end"),
        ("{{ cycler.__init__.__globals__ }}", "unsafe"),
    ],
)
def test_a_fault_while_filling_in_names_its_line(ws, text, message):
    ws.write("prompt_templates/part.md", "a\nb\n{{ 1 // 0 }}")
    fill(ws, text, note={"title": "Plan"})
    assert message in error_of(ws.run())


def test_comments_and_help_change_nothing_but_a_word_in_an_include_does(ws):
    ws.write("prompt_templates/part.md", "Be brief.")
    fill(ws, "Hello {{ name }}.\nOne more line.\n{% include 'part.md' %}\n", name="Ada")
    before = value_of(ws.run())
    ws.write(
        "prompt_templates/t.md",
        """
        ---
        description: A greeting
        ---
        {# top #}

        Hello {{name}}.  {# at the end #}
          {# two
             lines #}
        One {# inside #} more line.
        {% include "part.md" %}

        {# bottom #}
        """,
    )
    assert origins(ws.project.rerun()) == {"page": "reused"}
    ws.edit("prompt_templates/part.md", "brief", "kind")
    assert value_of(ws.project.rerun()) == before.replace("brief", "kind")
