import time
from types import SimpleNamespace

import pytest

from orchestrator import limits
from orchestrator.editing.shapes import BrokenTemplate
from orchestrator.errors import NotFound, UsageError
from tests.editing.drafts import FILE, NAME, TEXT, draft, findings, letters, save
from tests.workspace import node

PRIVATE = "KEY=a-private-value"
SPINS = "{% set l = range(1000000) %}{% for i in l %}{% if -1 in l %}{% endif %}{% endfor %}"
DOUBLED = "{% set a, b = [1], [1] %}" + "{% set a, b = [a, a], [b, b] %}" * 60 + "{{ a == b }}"
BEYOND = ["../.env", "../private.md", "link.md", "linked/private.md", "steps.py", "code.md", ".env", "..\\private.md"]


@pytest.fixture
def project(ws):
    made, folder = letters(ws), ws.root / "prompt_templates"
    for name in (".env", "private.md", "prompt_templates/steps.py", "prompt_templates/.env", "prompt_templates/a.sh"):
        ws.write(name, PRIVATE)
    for name, target in {"link.md": "../private.md", "linked": "..", "code.md": "steps.py"}.items():
        (folder / name).symlink_to(target)
    return made


def test_only_the_templates_can_be_opened_or_saved(ws, project):
    assert [one["name"] for one in project.templates()] == [NAME]
    opened = project.template(NAME)
    for name in (
        *BEYOND,
        str(ws.root / "private.md"),
        "a.sh",
        "LETTER.md",
        "letter.md.",
        "./letter.md",
        "new.md",
        "\0",
    ):
        with pytest.raises(NotFound):
            project.template(name)
        with pytest.raises(NotFound):
            project.save_template(name, opened["draft"], opened["version"])


def test_nothing_else_can_be_included_in_a_preview_or_in_a_run(ws, project):
    ws.run()
    for name in BEYOND:
        include = f"{{% include {name!r} ~ '' %}}"
        checked = project.check_template(NAME, draft(project, include))
        assert (checked["prompt"], checked["findings"][0]["code"]) == (None, "no_template")
    ws.write(FILE, f"Hello {{% for name in {BEYOND!r} %}}{{% include name ignore missing %}}{{% endfor %}}")
    ws.run()
    assert ws.server.prompts[-1].strip() == "Hello"


@pytest.mark.parametrize(
    "text", ["{{ secret.KEY }}", "{{ tone.__class__.__mro__ }}", "{{ cycler.__init__.__globals__ }}"]
)
def test_a_template_reaches_neither_secrets_nor_python(ws, project, text):
    ws.run()
    with pytest.raises(BrokenTemplate):
        save(project, text)


@pytest.mark.parametrize("workflow", ["flow", "outer"])
def test_a_template_that_is_handed_a_secret_cannot_be_changed_nor_can_its_parts(ws, workflow):
    ws.write(".env", PRIVATE)
    ws.write("prompt_templates/part.md", "Hello")
    tone = "${secret.KEY}" if workflow == "flow" else "${input.people[0]}"
    project = letters(ws, '{% include "part.md" %}', params={"vars": {"tone": tone}})
    if workflow == "outer":
        ws.workflow(node("inner", "workflow", {"name": "flow", "inputs": {"people": ["${secret.KEY}"]}}), name="outer")
    for name in (NAME, "part.md"):
        with pytest.raises(UsageError, match="passes it a secret"):
            save(project, "{{ tone | reverse }}", name)
    ws.run(workflow)
    assert project.check_template(NAME, draft(project, "{{ tone }}"))["prompt"]["text"] == "[secret:KEY]"


@pytest.mark.parametrize(
    ("text", "template", "locked"),
    [
        ("Hello", "mail/${item.name}.md", ["secret", None]),
        ("{% include tone ~ '.md' %}", NAME, ["secret", "secret"]),
        ("{% include 'mail/Ada.md' ignore missing %}", NAME, ["secret", "secret"]),
    ],
)
def test_a_template_that_a_secret_may_reach_by_a_computed_name_is_locked(ws, text, template, locked):
    for name in ("mail/Ada.md", "spare.md"):
        ws.write(f"prompt_templates/{name}", "Hello")
    project = letters(ws, text, params={"template": template, "vars": {"tone": "${secret.KEY}"}})
    assert [project.template(name)["locked"] for name in ("mail/Ada.md", "spare.md")] == locked


@pytest.mark.parametrize("slip", [("nodes:", "nodes: ["), ("plugin: llm", "plugin: lmm"), ("foreach:", "forech:")])
def test_a_slip_in_the_workflow_does_not_unlock_its_template(ws, slip):
    ws.write(".env", PRIVATE)
    project = letters(ws, "Hello", params={"vars": {"tone": "${secret.KEY}"}})
    ws.edit("workflows/flow.yaml", *slip)
    with pytest.raises(UsageError, match="cannot be edited here"):
        save(project, "{{ tone | reverse }}")


@pytest.mark.parametrize("text", [SPINS, DOUBLED, "---\n" + "\n" * 190_000 + "a\n---\n", "a" * 200_001], ids=len)
def test_a_text_that_takes_too_long_is_refused_and_the_next_is_checked(ws, monkeypatch, text):
    project = letters(ws, "{{ person }}")
    ws.run()
    with monkeypatch.context() as patch:
        patch.setattr(limits, "CHECK_SECONDS", 0.5)
        with pytest.raises(BrokenTemplate, match="over the limit"):
            project.try_template(NAME, draft(project, text))
    assert findings(project) == []


def test_a_text_that_takes_too_much_memory_is_refused(ws, monkeypatch):
    project = letters(ws)
    ws.run()
    monkeypatch.setattr(limits, "CHECK_BYTES", 120 * limits.MB)
    hoard = "".join(f"{{% set a{n} = '😀' * 10**7 ~ {n} %}}" for n in range(10))
    assert [one["code"] for one in findings(project, TEXT.split("---\n")[-1] + hoard + SPINS)] == ["too_much"]


@pytest.mark.parametrize(
    "text",
    [
        SPINS,
        DOUBLED,
        "{% set l = range(1000000) %}{{ l | select('in', l) | list | length }}",
        "{{ range(1000000) | batch(1) | sum(start=[]) | length }}",
        "{{ ('a' * 10**7).strip('b' * 10**7 ~ 'a') }}",
        "{% set n = (n or 0) + 1 if n is defined else 1 %}{% if n < 60 %}"
        + "{% include 'letter.md' %}" * 2
        + "{% endif %}",
    ],
    ids=len,
)
def test_a_saved_template_cannot_hold_up_a_run_for_ever(ws, monkeypatch, text):
    monkeypatch.setattr(limits, "RENDER_SECONDS", 0.2)
    letters(ws, text)
    assert "over the limit" in ws.run(inputs={"people": [1]}).nodes["write"]["error"]


def test_only_a_slow_template_pauses_for_the_servers_other_threads(ws, monkeypatch):
    pauses = []
    monkeypatch.setattr(limits, "RENDER_SECONDS", 0.8)
    monkeypatch.setattr("orchestrator.prompts.bounds.time", SimpleNamespace(**vars(time) | {"sleep": pauses.append}))
    letters(ws)
    assert (ws.run().status, pauses) == ("succeeded", [])
    letters(ws, SPINS)
    assert ws.run(inputs={"people": [1]}).status == "failed"
    assert pauses


def test_a_plugins_filter_works_in_the_preview(ws):
    ws.write("plugins/loud/manifest.yaml", "{name: loud, version: '1.0', entry: main.py, api_version: 1}")
    ws.write(
        "plugins/loud/main.py", "def setup(plugin):\n    print('started')\n    plugin.add_filter('loud', str.upper)"
    )
    ws.configure(plugins=["loud"])
    project = letters(ws)
    ws.run()
    assert project.check_template(NAME, draft(project, "{{ tone | loud }}"))["prompt"]["text"] == "WARM"
