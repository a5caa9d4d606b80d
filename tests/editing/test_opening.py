from tests.editing.drafts import FILE, NAME, TEXT, draft, findings, letters, uses
from tests.workspace import node, python


def test_templates_are_listed_with_their_descriptions_and_users(ws):
    project = letters(ws)
    ws.write("prompt_templates/parts/spare.md", "{% if x %}")
    letter, spare = project.templates()
    assert (letter["name"], letter["description"], letter["is_broken"]) == (NAME, "Writes to a customer.", False)
    assert [(use["workflow"], use["node"]) for use in letter["uses"]] == [("flow", "write")]
    assert (spare["name"], spare["uses"], spare["is_broken"]) == ("parts/spare.md", [], True)


def test_a_part_is_used_through_includes_and_sub_workflows(ws):
    project = letters(ws, TEXT + '{% include "style.md" %}')
    ws.write("prompt_templates/style.md", "Be {{ tone }}.")
    ws.workflow(node("inner", "workflow", {"name": "flow"}), name="outer")
    ws.run("outer")
    assert uses(project, "style.md") == [("flow", "write"), ("outer", "inner/write")]
    opened = project.template("style.md")
    assert (opened["included_by"], opened["items"][1]["node"]) == ([NAME], "inner/write[1]")
    checked = project.check_template("style.md", draft(project, "Stay {{ tone }}.", "style.md"))
    assert checked["prompt"]["text"] == "Write to Ada in a warm tone.\nStay warm."


def test_every_node_type_that_takes_a_template_counts(ws):
    for name in ("t.md", "tasks/t.md", "condense.md"):
        ws.write(f"prompt_templates/{name}", "Hello")
    ws.workflow(
        *(node(plugin, plugin, {"template": "t.md"}) for plugin in ("template", "llm", "agent")),
        node("task", "prompt_optimizer", {"task": "t"}),
        node("named", "condense", {"text": "a", "template": "t.md"}),
        node("usual", "condense", {"text": "a"}),
    )
    found = {one["name"]: [use["node"] for use in one["uses"]] for one in ws.project.templates()}
    assert found == {"t.md": ["template", "llm", "agent", "named"], "tasks/t.md": ["task"], "condense.md": ["usual"]}


def test_the_variables_that_code_gives_are_found_by_replaying_it(ws):
    ws.write("prompt_templates/page.md", "# {{ title }}")
    ws.write("steps.py", "def page(ctx):\n    return ctx.render('page.md', {'title': 'Plan', 'year': 2027})")
    ws.workflow(python("layout", "page", pure=True))
    project = ws.project
    assert uses(project, "page.md") == []
    ws.run()
    assert uses(project, "page.md") == [("flow", "layout")]
    assert project.check_template("page.md", draft(project, "{{ year }}", "page.md"))["prompt"]["text"] == "2027"
    assert findings(project, "{{ title }} {{ yaer }}", "page.md")[0]["fix"] == "year"


def test_the_calls_that_a_node_makes_are_items_too(ws):
    ws.server.respond = lambda request: "short"
    ws.write("prompt_templates/condense.md", "Shorten to {{ words }} words: {{ text }}")
    ws.workflow(node("material", "condense", {"text": "A long story. " * 50, "tokens": 20}))
    ws.run()
    project = ws.project
    project.try_template("condense.md", draft(project, "For {{ focus }}", "condense.md")).wait()
    assert ws.server.prompts[-1] == "For a general summary"


def test_variables_come_with_help_and_real_values_down_to_their_fields(ws):
    project = letters(ws)
    ws.run()
    second = project.template(NAME)["items"][1]
    assert second["label"] == "张伟"
    checked = project.check_template(NAME, draft(project), second["id"])
    assert checked["prompt"] == {"system": "", "text": "Write to 张伟 in a warm tone.", "is_cut": False}
    assert {one["name"]: (one["help"], one["example"]) for one in checked["variables"]} == {
        "person": ("Who the letter is for.", None),
        "person.name": ("", "张伟"),
        "person.pets": ("", None),
        "person.pets.kind": ("", "cat"),
        "tone": ("", "warm"),
    }
    everything = draft(project, "".join(one["insert"] for one in checked["variables"]))
    assert project.check_template(NAME, everything)["prompt"]["text"].endswith("\ncat\nwarm")


def test_without_a_run_there_are_variables_and_checks_but_no_prompt(ws):
    project = letters(ws)
    checked = project.check_template(NAME, draft(project, "{{ person }} {{ tnoe }}"))
    assert (project.template(NAME)["items"], checked["prompt"]) == ([], None)
    assert [(one["name"], one["example"]) for one in checked["variables"]] == [("person", None), ("tone", None)]
    assert [one["fix"] for one in checked["findings"]] == ["tone"]


def test_a_node_with_one_item_offers_those_of_earlier_runs_that_differ(ws):
    project = letters(ws)
    for name in ("Ada", "Bo", "Bo"):
        ws.run(inputs={"people": [{"name": name}]})
    assert [item["label"] for item in project.template(NAME)["items"]] == ["Bo", "Ada"]


def test_an_item_stays_valid_after_later_runs_have_pushed_it_off_the_list(ws):
    project = letters(ws)
    ws.run(inputs={"people": [{"name": "Zed"}]})
    (old,) = project.template(NAME)["items"]
    ws.run()
    assert "Zed" in project.check_template(NAME, draft(project), old["id"])["prompt"]["text"]


def test_any_recorded_item_can_be_asked_for(ws):
    project = letters(ws, plugin="template")
    run = ws.run(inputs={"people": [{"name": f"P{number}"} for number in range(12)]}).run_id
    asked = (f"{run}:write[11]", f"{run}:write", "gone:write")
    assert [project.template(NAME, item)["items"][0]["label"] for item in asked] == ["P11", "P0", "P0"]


def test_a_system_message_that_the_node_replaces_is_not_shown_as_sent(ws):
    project = letters(ws, params={"system": "The node's own"})
    ws.run()
    checked = project.check_template(NAME, draft(project, system="Be brief."))
    assert (checked["prompt"]["system"], [one["code"] for one in checked["findings"]]) == ("", ["system_unused"])


def test_a_variable_that_the_workflow_has_gained_since_the_run_may_be_used(ws):
    project = letters(ws)
    ws.run()
    ws.edit("workflows/flow.yaml", "tone: warm", "tone: dry\n        place: ${index}")
    assert project.check_template(NAME, draft(project))["prompt"]["text"] == "Write to Ada in a dry tone."
    (found,) = findings(project, "{{ person }} {{ tone }} {{ place }}")
    assert (found["code"], found["blocks"]) == ("no_example", False)


def test_a_template_that_failed_its_run_is_mended_on_that_runs_values(ws):
    project = letters(ws, "{{ person.nmae }}")
    assert ws.run().status == "failed"
    assert [(one["code"], one["fix"]) for one in findings(project)] == [("unknown_field", "name")]


def test_settings_with_a_mistake_stay_in_the_text_where_they_can_be_mended(ws):
    project = letters(ws, "---\nsytem: Be brief.\n---\nHello")
    assert project.template(NAME)["draft"]["body"] == ws.read(FILE)
    assert [(one["code"], one["line"]) for one in findings(project)] == [("settings", 2)]
    assert uses(project) == [("flow", "write")]


def test_an_agents_items_with_one_prompt_are_told_apart_by_what_their_tools_get(ws):
    tool = {"plugin": "read_file", "params": {"path": "${item.name}.md"}}
    project = letters(ws, "Screen it.", plugin="agent", params={"vars": {"job": "Cook"}, "tools": [tool]})
    ws.run()
    assert [item["label"] for item in project.template(NAME)["items"]] == ["Ada.md", "张伟.md", "Cy.md", "Di.md"]
