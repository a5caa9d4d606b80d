import pytest

from orchestrator import InvalidProject
from tests.nodes.agent.scripting import call, run, tool
from tests.scripted_server import Raw, Reset
from tests.triggers.serving import URL, approval, daily
from tests.triggers.test_loops import NEW_FILE, STEPS, runs_until_quiet
from tests.triggers.test_watch import watching
from tests.workspace import eventually, llm, node


@pytest.fixture(autouse=True)
def notified(ws):
    ws.write(".env", f"ROBOT={ws.server.url}/robot")
    ws.server.routes["/robot"] = lambda request: Raw()
    configure(ws)


def configure(ws, **settings):
    ws.configure(serve={"notify": {"channel": "webhook", "url": "${secret.ROBOT}"}, **settings})


def told(ws):
    return [request.json for request in ws.server.received("/robot")]


def fail(ws, serving):
    daily(serving)
    ws.server.script(Raw(400, "no such model"))
    return serving.at("2027-03-01 08:00").once()[0].run_id


def test_a_failure_is_told_once_with_a_link_and_stays_the_latest_run(ws, serving):
    run_id = fail(ws, serving)
    serving.once()
    (message,) = told(ws)
    assert message["subject"] == "flow failed" and "no such model" in message["text"]
    assert message["text"].endswith(f"\n{URL}/runs/{run_id}") and message["data"]["event"] == "failed"
    assert [run.run_id for run in ws.project.runs()] == [run_id]


def test_a_success_and_a_failure_at_the_terminal_are_not_told(ws, serving):
    daily(serving)
    ws.server.script(Raw(400))
    assert ws.run().status == "failed"
    assert (serving.at("2027-03-01 08:00").statuses(), told(ws)) == (["succeeded"], [])


def test_a_runs_questions_are_one_message_and_one_reminder(ws, serving):
    configure(ws, url="https://flows.example.com/", remind_after="2h")
    daily(serving, approval(foreach=[1, 2, 3]))
    counts = []
    for time in ("08:00", "09:59", "10:00", "23:00"):
        serving.at(f"2027-03-01 {time}").once()
        counts.append(len(told(ws)))
    assert counts == [1, 1, 2, 2]
    assert [message["data"]["event"] for message in told(ws)] == ["question", "reminder"]
    assert all(message["text"].endswith("Publish?\nhttps://flows.example.com/approvals") for message in told(ws))


def test_a_failure_after_an_answer_in_another_process_is_told_by_a_running_server(ws, serving):
    daily(serving, approval(), llm("it", "${ask.content}"))
    ws.server.script(Raw(400))
    with serving.at("2027-03-01 08:00").service():
        eventually(lambda: told(ws))
        ws.project.approve()
        eventually(lambda: len(told(ws)) == 2)
    assert [message["data"]["event"] for message in told(ws)] == ["question", "failed"]


def test_an_agents_own_reminder_is_sent_by_the_service(ws, serving):
    ws.configure()
    reminder = {"after": "1ms", "notify": {"channel": "webhook", "url": "${secret.ROBOT}"}}
    run(ws, call("send", to="a"), tools=[tool("send")], reminder=reminder)
    serving.once()
    serving.once()
    assert len(told(ws)) == 1


def test_a_broken_edit_is_told_once_and_again_if_it_comes_back(ws, serving):
    daily(serving)
    for old, new in (
        ("run.now", "run.no"),
        ("workflow:", "# moved\nworkflow:"),
        ("run.no", "run.now"),
        (".now", ".no"),
    ):
        ws.edit("workflows/flow.yaml", old, new)
        serving.once()
    assert [message["subject"] for message in told(ws)] == ["flow has a mistake"] * 2
    assert "workflows/flow.yaml:" in told(ws)[0]["text"]


def test_a_loop_is_told_once_and_only_when_it_has_outlasted_a_pause(ws, serving):
    ws.write("steps.py", STEPS)
    watching(serving, NEW_FILE)
    ws.write("inbox/a.md", "x")
    for seconds, messages in ((0, 0), (70, 1), (700, 1)):
        assert runs_until_quiet(serving, after=seconds) and len(told(ws)) == messages
    assert "keeps firing itself" in str(told(ws))


def test_a_link_never_holds_a_token(ws):
    ws.workflow(approval())
    ws.run()
    ws.project.service(f"{URL}/?token=fictional").once()
    assert told(ws)[0]["data"]["link"] == f"{URL}/approvals"


@pytest.mark.parametrize(("fault", "sent"), [(Raw(503), 2), (Reset(), 1)])
def test_a_message_is_sent_again_only_if_it_surely_did_not_arrive(ws, serving, fault, sent):
    ws.server.script(fault, path="/robot")
    fail(ws, serving)
    for time in ("08:00:30", "08:02", "12:00"):
        serving.at(f"2027-03-01 {time}").once()
    assert len(told(ws)) == sent and serving.said('"flow failed" failed')


def test_a_missing_secret_of_notify_is_reported_at_the_start(ws, serving):
    ws.write(".env", "")
    serving.once()
    assert serving.said('serve.notify: the secret "ROBOT" is not set')


def test_a_failure_of_a_run_from_the_web_app_is_told(ws, serving):
    ws.workflow(llm("it", "hi"))
    ws.server.script(Raw(400))
    run_id = ws.run(trigger={"kind": "web"}).run_id
    serving.once()
    assert [message["data"]["run_id"] for message in told(ws)] == [run_id]


def test_turning_notify_on_brings_no_old_news(ws, serving):
    ws.configure()
    fail(ws, serving)
    configure(ws)
    serving.once()
    assert told(ws) == []


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"url": "flows.example.com"}, "must be the address"),
        ({"notfy": {}}, 'Did you mean "notify"?'),
        ({"notify": {"channel": "pigeon", "url": "${secret.ROBOT}"}}, "channel"),
        ({"notify": {"channel": "slack", "url": "https://example.com/fictional0123456789abcdef"}}, "secret"),
    ],
)
def test_a_mistake_in_the_settings_is_located_and_shows_no_address(ws, settings, words):
    ws.workflow(node("it", "llm", {"prompt": "hi"}))
    ws.configure(serve=settings)
    for action in (ws.project.service, ws.project.validate):
        with pytest.raises(InvalidProject, match=r"orchestrator\.yaml:\d+") as caught:
            action()
        assert words in str(caught.value) and "fictional" not in str(caught.value)
