from tests.triggers.serving import DAILY, daily, ended
from tests.workspace import eventually, llm, node, python

FLOW = "workflows/flow.yaml"


def test_edits_apply_to_the_next_run_of_a_server_that_keeps_running(ws, serving):
    ws.write("prompt_templates/p.md", "old")
    daily(serving, node("it", "llm", {"template": "p.md"}))
    with serving.service():
        ws.write("prompt_templates/p.md", "newer")
        ws.edit(FLOW, "0 8", "30 7")
        eventually(lambda: serving.said("flow.yaml: reloaded"))
        serving.at("2027-03-01 07:30")
        assert eventually(lambda: ended(ws)) == ["succeeded"]
    assert ws.server.prompts == ["newer"]


def test_after_a_broken_edit_the_last_good_version_keeps_its_schedule_across_restarts(ws, serving):
    ws.write("prompt_templates/p.md", "good")
    daily(serving, node("it", "llm", {"template": "p.md"}))
    workflow = ws.read(FLOW)
    for day, (file, text) in enumerate([("prompt_templates/p.md", "{% if"), (FLOW, "workflow: [")], 1):
        ws.write(file, text)
        service = serving.at(f"2027-03-0{day} 08:00").service()
        assert [run.status for run in service.once()] == ["succeeded"] and service.stuck
        (entry,) = serving.schedule()
        assert entry.kind == "cron" and entry.next and not entry.warning and file in entry.broken
    ws.write(FLOW, workflow)
    ws.write("prompt_templates/p.md", "mended")
    serving.at("2027-03-03 08:00").once()
    assert (ws.server.prompts, serving.schedule()[0].broken) == (["good", "good", "mended"], None)


def test_a_workflow_that_was_never_valid_is_shown_and_stops_no_other(ws, serving):
    ws.workflow(llm("it", "${nothing}"), name="bad", triggers=[DAILY])
    daily(serving)
    assert [run.workflow for run in serving.at("2027-03-01 08:00").once()] == ["flow"]
    assert [entry.kind for entry in serving.schedule()] == ["broken", "cron"]


def test_a_slot_that_cannot_start_waits_for_the_mend_and_only_the_latest_then_runs(ws, serving):
    ws.write("steps.py", "def day(now):\n    return now")
    daily(serving, python("it", "day", {"now": "${run.now}"}))
    ws.edit("steps.py", "def", "dev")
    assert serving.at("2027-03-01 08:00").once() == serving.at("2027-03-02 08:00").once() == []
    assert "SyntaxError" in serving.slots()[0] and serving.slots()[1] == "queued"
    assert "slots wait" in serving.schedule()[0].warning and not serving.said("keeps its schedule")
    with serving.service():
        ws.edit("steps.py", "dev", "def")
        assert eventually(lambda: ended(ws)) == ["succeeded"]
    assert ws.project.snapshot(None, "it")["output"].startswith("2027-03-02")


def test_broken_settings_lose_no_slot(ws, serving):
    daily(serving)
    with serving.service():
        ws.write("orchestrator.yaml", "models: [")
        eventually(lambda: serving.said("The settings have a mistake"))
        serving.at("2027-03-01 08:00")
        eventually(lambda: serving.said("cannot start"))
        ws.configure()
        assert eventually(lambda: ended(ws)) == ["succeeded"]


def test_removing_a_trigger_ends_its_schedule_and_its_queue(ws, serving):
    daily(serving, llm("it", "${secret.LATER}"))
    assert serving.at("2027-03-01 08:00").once() == []
    ws.workflow(llm("it", "hi"))
    assert serving.at("2027-03-02 08:00").once() == serving.schedule() == []
    assert serving.said("its trigger was removed")


def test_a_skills_edit_applies_and_a_broken_skill_leaves_the_last_good_one(ws, serving):
    ws.write("skills/tone/SKILL.md", "---\nname: tone\ndescription: A tone.\n---\nBe dry.")
    daily(serving, node("it", "llm", {"skill": "tone", "prompt": "hi"}))
    for day, edit in enumerate([("dry", "warm"), ("description: A tone.\n---\nBe warm", "---\nBe odd")], 1):
        ws.edit("skills/tone/SKILL.md", *edit)
        assert serving.at(f"2027-03-0{day} 08:00").statuses() == ["succeeded"]
    assert ["Be warm." in chat.json["messages"][0]["content"] for chat in ws.server.chats] == [True, True]
    assert "tone" in serving.schedule()[0].broken


def test_a_renamed_workflow_keeps_its_history_and_misses_nothing(ws, serving):
    ws.workflow(llm("it", "hi"), triggers=[DAILY, {"watch": "inbox/", "settle": "1ms"}])
    serving.once()
    serving.at("2027-03-01 08:00").once()
    ws.edit(FLOW, "id: flow", "id: news")
    (ws.root / FLOW).rename(ws.root / "workflows/news.yaml")
    assert serving.once() == [] and serving.slots() == ["fired"]
    (ws.root / "workflows/news.yaml").rename(ws.root / "workflows/daily.yaml")
    ws.write("inbox/a.md", "came meanwhile")
    assert serving.at("2027-03-02 09:00").statuses() == ["succeeded"] * 2


def test_another_workflow_with_the_same_cron_inherits_nothing(ws, serving):
    daily(serving)
    (ws.root / FLOW).unlink()
    ws.workflow(*[llm(f"part{n}", f"Write part {n} of the report.") for n in range(4)], name="other", triggers=[DAILY])
    assert serving.at("2027-03-01 09:00").once() == []
