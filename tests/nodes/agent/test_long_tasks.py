from unittest.mock import patch

from orchestrator import Context
from tests.audit.replaying import replay
from tests.nodes.agent.scripting import call, reader, run
from tests.scripted_server import Chat


def test_a_step_is_not_gone_through_again_for_every_later_one(ws):
    replies = [call("blob", size=size) for size in range(30)]
    with patch.object(Context, "chat", autospec=True, side_effect=Context.chat) as chat:
        assert run(ws, *replies, "ok", tools=[reader("blob")], max_steps=40).status == "succeeded"
    assert chat.call_count == 2 * 30 + 1


def test_going_on_from_a_bookmark_asks_the_same_as_going_through_the_record(ws):
    ws.configure(model={"context_window": 3000})
    sizes = [(1, 2), (2500, 2600, 2700, 2800), (3,), (9000,), (4,), (5,), (2400, 2500, 2600, 2700), (6,)]
    replies = [Chat(tool_calls=[("blob", {"size": size}) for size in step]) for step in sizes]
    script = iter([*replies, "ok"])
    ws.server.respond = lambda request: next(script) if "tools" in request.json else "A summary."
    assert run(ws, tools=[reader("blob")], context={"turns": 3}).status == "succeeded"
    assert "left out for lack of room" in str([one.json for one in ws.server.chats])
    with patch.object(Context, "skip_to_bookmark", return_value=None):
        assert replay(ws).divergences == []
