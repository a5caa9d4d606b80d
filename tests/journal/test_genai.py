"""Spans use OpenTelemetry's own names and values."""

import json

from opentelemetry.semconv._incubating.attributes import gen_ai_attributes as conventions

from tests.audit.test_traces import attributes, collect, named, spans
from tests.nodes.agent.scripting import reader, run
from tests.scripted_server import Chat


def test_names_and_values_are_those_of_the_conventions(ws):
    collect(ws, content=True)
    ws.edit("orchestrator.yaml", "    retries: 0", "    retries: 0\n    quirks: {profile: deepseek}")
    run(ws, Chat(reasoning="a sum", tool_calls=[("add", {"a": 1, "b": 2})]), "3", tools=[reader("add")])
    found = [attributes(span) for span in spans(ws)]
    known = {value for value in vars(conventions).values() if isinstance(value, str)}
    assert {name for one in found for name in one if name.startswith("gen_ai.")} <= known
    operations = {member.value for member in conventions.GenAiOperationNameValues}
    assert {one["gen_ai.operation.name"] for one in found} <= operations
    first = attributes(named(ws, "chat scripted")[0])
    assert first["gen_ai.provider.name"] == conventions.GenAiProviderNameValues.DEEPSEEK.value
    assert json.loads(first["gen_ai.output.messages"])[0]["parts"][0] == {"type": "reasoning", "content": "a sum"}
