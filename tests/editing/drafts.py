"""A project with one template, and edits of it."""

from tests.workspace import node

NAME, FILE = "letter.md", "prompt_templates/letter.md"
TEXT = """\
---
description: Writes to a customer.
variables:
  person: Who the letter is for.
---
Write to {{ person.name }} in a {{ tone }} tone.
"""
PEOPLE = [{"name": name, "pets": [{"kind": "cat"}]} for name in ("Ada", "张伟", "Cy", "Di")]


def letters(ws, text=TEXT, *more, plugin="llm", params=None, **keys):
    """Write the template, and a workflow whose node "write" fills it in for each of four people."""
    ws.write(FILE, text)
    own = {"template": NAME, "vars": {"person": "${item}", "tone": "warm"}, **(params or {})}
    people = {"people": {"type": "array", "default": PEOPLE}}
    ws.workflow(node("write", plugin, own, foreach="${input.people}", **keys), *more, inputs=people)
    return ws.project


def draft(project, body=None, name=NAME, **fields):
    return project.template(name)["draft"] | fields | ({} if body is None else {"body": body})


def save(project, body=None, name=NAME, *, user=None, comment="", **fields):
    base = project.template(name)["version"]
    return project.save_template(name, draft(project, body, name, **fields), base, user=user, comment=comment)


def findings(project, body=None, name=NAME, **fields):
    return project.check_template(name, draft(project, body, name, **fields))["findings"]


def uses(project, name=NAME):
    return [(use["workflow"], use["node"]) for use in project.template(name)["uses"]]
