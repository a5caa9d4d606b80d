import pytest

from orchestrator import InvalidProject
from tests.nodes.single import run_one


@pytest.mark.parametrize("plugin", ["llm", "agent"])
def test_vars_beside_a_plain_prompt_are_a_mistake(ws, plugin):
    with pytest.raises(InvalidProject, match="vars are for a template"):
        run_one(ws, plugin, {"prompt": "Write about {topic}", "vars": {"topic": "rice"}})
