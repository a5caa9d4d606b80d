import sqlite3
import threading
from contextlib import closing
from unittest.mock import Mock

import pytest

from orchestrator.models.embedded import server as embedded
from tests.scripted_server import Stall
from tests.triggers.serving import DAILY, approval, daily, ended, instant
from tests.workspace import eventually, llm

MISSED = "no server was running"


def test_a_slot_fires_once_with_its_instant_in_its_zone_as_the_runs_clock(ws, serving):
    daily(serving, cron="0 16 * * MON", timezone="Asia/Shanghai")
    assert serving.at("2027-03-01 07:59:59").once() == []
    assert serving.at("2027-03-01 08:00:40").statuses() == ["succeeded"]
    assert serving.once() == []
    assert ws.server.prompts == ["2027-03-01T16:00:00+08:00"]
    start = list(ws.project.log())[0]["data"]  # noqa: RUF015
    assert (start["user"], start["trigger"]["kind"]) == ("cron", "cron")


@pytest.mark.parametrize(
    ("day", "times"),
    [
        ("2027-03-13", ["13T01:30-05", "13T02:30-05", "14T01:30-05", "14T03:00-04", "15T01:30-04", "15T02:30-04"]),
        ("2027-11-06", ["06T01:30-04", "06T02:30-04", "07T01:30-04", "07T02:30-05", "08T01:30-05", "08T02:30-05"]),
    ],
)
def test_half_past_one_and_two_in_new_york_fire_once_a_day_across_a_clock_change(ws, serving, day, times):
    triggers = [{"cron": f"30 {hour} * * *", "timezone": "America/New_York"} for hour in (1, 2)]
    ws.workflow(llm("it", "${run.now}"), triggers=triggers)
    for hours in (24 * days + half / 2 for days in range(3) for half in range(10, 17)):
        serving.now = instant(day) + hours * 3600 + 5
        serving.once()
    assert [prompt[8:16] + prompt[19:22] for prompt in ws.server.prompts] == times


def test_five_missed_slots_and_two_servers_make_one_run_and_an_edit_fires_nothing(ws, serving):
    daily(serving)
    serving.at("2027-03-05 12:00")
    assert [process.wait() for process in [serving.process(), serving.process()]] == [0, 0]
    assert ws.server.prompts == ["2027-03-05T08:00:00+00:00"]
    assert serving.slots() == [MISSED] * 4 + ["fired"]
    for old, new in (("0 8", "0 12"), ("0 12", "0 9"), ("0 9", "0 8")):
        ws.edit("workflows/flow.yaml", old, new)
        assert serving.once() == []
    assert serving.at("2027-03-06 08:00").statuses() == ["succeeded"]


@pytest.mark.parametrize(
    ("catch_up", "time", "days"),
    [("all", "12:00", ["01", "02", "03"]), ("none", "12:00", []), ("none", "08:01", ["03"])],
)
def test_catching_up_follows_its_setting(ws, serving, catch_up, time, days):
    daily(serving, catch_up=catch_up)
    serving.at(f"2027-03-03 {time}").once()
    assert [prompt[8:10] for prompt in ws.server.prompts] == days
    assert serving.slots() == [MISSED] * (3 - len(days)) + ["fired"] * len(days)


def test_a_first_start_fires_the_present_minute_but_no_history(ws, serving):
    ws.workflow(llm("it", "${run.now}"), triggers=[{"cron": "* * * * *", "timezone": "UTC"}])
    serving.at("2027-03-01 07:00:02").once()
    assert (ws.server.prompts, serving.slots()) == (["2027-03-01T07:00:00+00:00"], ["fired"])


def test_a_clock_that_is_set_back_repeats_nothing(serving):
    daily(serving)
    assert serving.at("2027-03-01 08:00").once()
    assert serving.at("2027-02-28 08:00").once() == serving.at("2027-03-01 08:00").once() == []


def test_the_schedule_goes_on_after_a_clock_that_was_years_ahead_is_put_right(serving):
    daily(serving)
    assert len(serving.at("2037-03-01 08:00").once()) == 1
    assert len(serving.at("2027-03-02 08:00").once()) == 1


def test_pruning_bounds_the_slots_and_makes_none_fire_again(ws, serving):
    daily(serving, cron="1-59 * * * *")
    for year in (2028, 2029):
        assert len(serving.at(f"{year}-03-01 08:30").once()) == 1
    assert len(ws.project.prune(keep=0).removed) == 2
    assert serving.once() == []
    assert serving.schedule()[0].recent[0].state == "fired"
    with closing(sqlite3.connect(ws.root / ".orchestrator/journal.db")) as journal:
        assert journal.execute("SELECT count(*) FROM slots").fetchone() == (100,)


def test_two_triggers_at_one_time_each_fire_with_their_own_inputs(ws, serving):
    ws.workflow(llm("it", "${input.team}"), triggers=[DAILY | {"inputs": {"team": team}} for team in "甲乙"])
    serving.once()
    serving.at("2027-03-01 08:00").once()
    assert ws.server.prompts == ["甲", "乙"]


@pytest.mark.parametrize(
    ("overlap", "second", "runs"),
    [("queue", "queued", 2), ("skip", "an earlier run had not ended", 1), ("allow", "fired", 2)],
)
def test_a_slot_that_comes_during_a_run_follows_overlap(ws, serving, overlap, second, runs):
    release = threading.Event()
    ws.server.script(lambda request: release.wait(60) and "first")
    daily(serving, overlap=overlap)
    with serving.at("2027-03-01 08:00").service():
        ws.server.wait_for(1)
        serving.at("2027-03-02 08:00")
        eventually(lambda: serving.slots() == ["fired", second])
        release.set()
        assert eventually(lambda: ended(ws, runs)) == ["succeeded"] * runs


def test_a_run_that_a_person_started_counts_as_overlap(ws, serving):
    daily(serving)
    ws.server.script(Stall())
    ws.start("run", "flow")
    ws.server.wait_for(1)
    assert serving.at("2027-03-01 08:00").once() == []
    ws.project.cancel()
    assert serving.statuses() == ["succeeded"]


def test_an_unanswered_question_does_not_hold_up_the_next_slot(serving):
    daily(serving, approval(), overlap="skip")
    assert [serving.at(f"2027-03-0{day} 08:00").statuses() for day in (1, 2)] == [["waiting"]] * 2


def test_the_embedded_model_is_loaded_once_for_all_the_runs_of_a_server(ws, serving, monkeypatch):
    child = Mock(address=ws.server.url, key="fictional", error="", **{"process.poll.return_value": None})
    monkeypatch.setattr(embedded, "Server", started := Mock(return_value=child))
    ws.write("orchestrator.yaml", "")
    daily(serving, catch_up="all")
    assert serving.at("2027-03-03 08:00").statuses() == ["succeeded"] * 3
    assert (started.call_count, child.close.call_count) == (1, 1)


def test_serve_once_runs_what_is_due_from_the_command_line(ws):
    ws.workflow(llm("it", "hi"), triggers=[{"cron": "* * * * *"}])
    done = ws.cli("serve", "--once", "--json")
    assert (done.code, [run["status"] for run in done.json]) == (0, ["succeeded"])
