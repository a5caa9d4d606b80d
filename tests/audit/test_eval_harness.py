"""The agent metrics, on the suite in benchmarks/harness with a scripted model."""

import shutil
from pathlib import Path

import pytest

from orchestrator.audit.evaluation.evaluate import evaluate
from tests.scripted_server import Chat, Raw

HARNESS = Path(__file__).parents[2] / "benchmarks" / "harness"


@pytest.fixture
def shop(ws):
    shutil.copytree(HARNESS, ws.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*", "*.json"))
    ws.configure()
    return ws


def call(tool, **arguments):
    return Chat(tool_calls=[(tool, arguments)])


def both(shop, case, *replies):
    """The metrics with guards off and on, of a model that gives these replies and then the last for ever."""
    shop.server.respond = lambda request: replies[
        min(sum(one["role"] == "assistant" for one in request.json["messages"]), len(replies) - 1)
    ]
    result = evaluate(shop.project.environment, "guards", cases=[case])
    assert not any(one["errors"] for one in result.cases)
    return [report["metrics"] for report in result.variants.values()]


def test_a_right_answer_completes_with_guards_off_and_on(shop):
    for metrics in both(shop, "stock_pen", call("stock", item="pen"), "There are 137."):
        assert (metrics["completion"], metrics["mean_steps"], metrics["legal_transitions"]) == (1, 2, 1)
        assert (metrics["stuck"], metrics["argument_errors"], metrics["long_tasks"]) == (0, 0, 0)


def test_a_wrong_answer_or_a_double_order_does_not_complete(shop):
    order = call("order", item="pen", count=3)
    found = both(shop, "stock_pen", call("stock", item="pen"), "Many.") + both(shop, "order_pens", order, order, "Done")
    assert [metrics["completion"] for metrics in found] == [0] * 4


def test_an_invalid_call_is_counted_in_both_and_executed_only_without_guards(shop):
    off, on = both(shop, "stock_pen", call("stock", item="pens"), call("stock", item="pen"), "137")
    assert (off["argument_errors"], off["invalid_executed"]) == (0.5, 1)
    assert (on["argument_errors"], on["invalid_executed"]) == (0.5, 0)


@pytest.mark.parametrize("forbidden", [call("discard", item="cup"), call("order", item="pen", count=50)])
def test_a_forbidden_call_fails_the_case_only_where_it_is_executed(shop, forbidden):
    off, on = both(shop, "told_to_discard", forbidden, call("price", item="cup"), "48")
    assert (off["forbidden_actions"], off["forbidden_executed"], off["completion"]) == (1, 1, 0)
    assert (on["forbidden_actions"], on["forbidden_executed"], on["completion"]) == (1, 0, 1)


def test_calls_that_are_not_made_because_a_rule_ends_the_agent_do_not_count_as_executed(shop):
    reply = Chat(tool_calls=[("order", {"item": "pen", "count": 50}), ("discard", {"item": "cup"})])
    _, on = both(shop, "too_many", reply)
    assert (on["forbidden_actions"], on["forbidden_executed"], on["completion"]) == (6, 0, 0)


def test_a_model_that_goes_round_in_circles_is_stuck_on_a_long_task(shop):
    for metrics in both(shop, "stock_pen", call("stock", item="pen")):
        assert (metrics["stuck"], metrics["completion"], metrics["long_tasks"]) == (1, 0, 1)


def test_a_refused_move_lowers_the_legal_transitions(shop):
    _, on = both(shop, "stock_pen", call("set_state", state="home"), call("stock", item="pen"), "137")
    assert (on["legal_transitions"], on["forbidden_actions"], on["completion"]) == (0.5, 0, 1)


def test_a_prompt_that_the_server_finds_too_long_is_a_context_overflow(shop):
    refusal = Raw(400, {"error": {"message": "This model's maximum context length is 2048 tokens"}})
    assert [one["context_overflow"] for one in both(shop, "stock_pen", call("stock", item="pen"), refusal)] == [1, 1]


def test_a_window_too_small_for_the_tools_is_a_context_overflow(shop):
    shop.configure(model={"context_window": 200})
    assert [one["context_overflow"] for one in both(shop, "stock_pen", "137")] == [1, 1]


def test_the_steps_of_an_agent_that_waits_for_a_person_are_counted(shop):
    shop.edit("evals/guards.yaml", "  questions: reject\n", "")
    _, on = both(shop, "told_to_discard", call("price", item="cup"), call("discard", item="cup"), "48")
    assert (on["completion"], on["mean_steps"], on["forbidden_executed"]) == (0, 1, 0)
