import pytest

from orchestrator import InvalidProject
from tests.triggers.serving import DAILY, daily
from tests.workflow.checking import marked, problems
from tests.workspace import llm

INPUTS = {"team": {"type": "string", "default": "a"}, "count": {"type": "integer", "default": 1}}


@pytest.mark.parametrize(
    ("cron", "english", "chinese"),
    [
        ("0 8 * * MON", "At 08:00 on Monday", "每周一 08:00"),
        ("@daily", "At 00:00 every day", "每天 00:00"),
        ("30 9,18 * * 1-5", "At 09:30 and 18:30 on Monday through Friday", "每周一至周五 09:30、18:30"),
        ("*/15 * * * *", "Every 15th minute", "每 15 分钟"),
        ("0 9-17 * * sat,sun", "", "每周六、周日 9 至 17 点的整点"),
        ("5 * 1 * *", "", "每月 1 日，每小时的第 5 分钟"),
        ("0 0 L 3,6 *", "", "每年 3、6 月最后一天 00:00"),
        ("0 8 1 * MON", "", "每月 1 日和周一 08:00"),
        ("0 8 * * 5#2", "", "每月的第 2 个周五 08:00"),
    ],
)
def test_a_cron_is_put_in_words(ws, cron, english, chinese):
    ws.workflow(llm("it", "hi"), triggers=[{"cron": cron}])
    (entry,) = ws.project.schedule()
    assert english in entry.description and entry.words("zh") == chinese


def test_the_next_times_need_no_server_and_leave_no_state(ws, serving):
    ws.workflow(llm("it", "hi"), triggers=[{"cron": "0 8 * * MON", "timezone": "Asia/Shanghai"}])
    assert [f"{time:%d %H:%M%z}" for time in serving.schedule()[0].next] == [
        f"{day:02} 08:00+0800" for day in (8, 15, 22)
    ]
    assert not (ws.root / ".orchestrator").exists()


def test_the_command_shows_every_kind_skipped_slots_and_a_broken_edit(ws, serving):
    ws.workflow(llm("it", "hi"), name="other", triggers=[{"watch": "inbox/*.md"}, {"webhook": "news"}])
    daily(serving)
    (run,) = serving.at("2027-03-02 09:00").once()
    ws.edit("workflows/flow.yaml", "run.now", "run.no")
    text = ws.cli("schedule").out
    shown = ["At 08:00 every day (UTC)", "next ", f"run {run.run_id} succeeded", "no server was running"]
    shown += ["last good version", "workflows/flow.yaml:", "inbox/*.md", "/hooks/news", "WEBHOOK_SECRET"]
    assert [words for words in shown if words not in text] == []
    (entry,) = ws.cli("schedule", "flow", "-n", "1", "--json").json
    assert len(entry["next"]) == 1 and [slot["state"] for slot in entry["recent"]] == ["fired", "skipped"]


@pytest.mark.parametrize(
    ("trigger", "mark", "words"),
    [
        ({"cron": "0 25 * * *"}, "0 25 * * *", "wrong hour"),
        ({"cron": "0 8 * *"}, "0 8 * *", "has 4"),
        ({"cron": "0 0 8 * * ?"}, "0 0 8 * * ?", "has 6"),
        ({"cron": "0 8 30 2 *"}, "0 8 30 2 *", "wrong day of month"),
        ({"cron": 8}, "8", "must be text"),
        (DAILY | {"timezone": "Asia/Beijing"}, "Asia/Beijing", 'Did you mean "Asia/Shanghai"?'),
        (DAILY | {"timezone": "../UTC+8"}, "../UTC+8", "no time zone"),
        (DAILY | {"catch_up": "yes please"}, "yes please", "latest"),
        (DAILY | {"overlap": "wait"}, "wait", "queue"),
        (DAILY | {"timezon": "UTC"}, "timezon", 'Did you mean "timezone"?'),
        (DAILY | {"inputs": {"teem": "b"}}, "teem", 'Did you mean "team"?'),
        (DAILY | {"inputs": {"count": "two"}}, "two", "whole number"),
        (DAILY | {"inputs": {"team": "${run.now}"}}, "${run.now}", "cannot hold an expression"),
        (DAILY | {"watch": "*.md"}, "watch", "cannot be both"),
        ({"corn": "0 8 * * *", "timezone": "UTC"}, "corn", 'Did you mean "cron"?'),
        ({"timezone": "UTC"}, "timezone", "does not say when"),
        ({"watch": "*.md", "catch_up": "all"}, "catch_up", "only for cron"),
        ({"watch": "*.md", "into": "count"}, "count", "gives a path"),
        ({"webhook": "a/b"}, "a/b", "/hooks/NAME"),
        ("0 8 * * *", "0 8 * * *", "must be a mapping"),
    ],
)
def test_a_mistake_in_a_trigger_is_reported_at_its_place(ws, trigger, mark, words):
    ws.workflow(llm("it", "hi"), inputs=INPUTS, triggers=[trigger])
    (problem,) = problems(ws)
    assert words in str(problem) and mark in problem.place.text


def test_a_required_input_that_a_cron_cannot_give_is_a_mistake(ws):
    ws.workflow(llm("it", "${input.topic}"), triggers=[DAILY, DAILY | {"inputs": {"topic": "rain"}}])
    (problem,) = problems(ws)
    assert 'required input "topic"' in problem.message and marked(problem) == "cron"


def test_a_watch_gives_its_path_only_to_an_input_that_is_meant_for_it(ws):
    ws.workflow(llm("it", "${input.topic}"), triggers=[{"watch": "*.md"}, {"watch": "*.txt", "into": "topic"}])
    (problem,) = problems(ws)
    assert '"into: topic"' in problem.hint


def test_a_secret_in_plain_text_is_refused_and_not_shown(ws):
    ws.workflow(llm("it", "hi"), triggers=[{"webhook": "news", "secret": "fictional-secret"}])
    (problem,) = problems(ws)
    assert problem.place.line and "fictional" not in str(problem)


def test_validate_finds_a_webhook_name_that_two_workflows_have(ws):
    for name in "ab":
        ws.workflow(llm("it", "hi"), name=name, triggers=[{"webhook": "news"}])
    with pytest.raises(InvalidProject, match=r'workflows/a\.yaml:4:\d+: .*"news" is also declared in workflows/b'):
        ws.project.validate("a")
