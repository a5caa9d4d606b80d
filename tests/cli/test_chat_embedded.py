"""`chat` on the embedded model, with llama.cpp replaced by bindings that lead to the scripted server."""

import os

from tests.cli.test_chat import heard
from tests.engine.stopping import all_end

BINDINGS = """
    import os, pathlib, types

    def CommonParams():
        return types.SimpleNamespace(model=types.SimpleNamespace())

    def Server(params):
        loads = pathlib.Path(params.model.path).with_name("loads")
        is_first = not loads.exists()
        with loads.open("a") as file:
            print(os.getpid(), file=file)
        if is_first and "FAILS_ONCE" in os.environ:
            raise RuntimeError
        return types.SimpleNamespace(listening_address=os.environ["ADDRESS"])
"""


def three_turns(ws, **variables):
    """What the chat printed, and the processes that loaded the model."""
    ws.write("orchestrator.yaml", "models: {default: {provider: embedded, path: model.gguf}}")
    ws.write("model.gguf", "weights")
    bindings = ws.write("../bindings/xllamacpp.py", BINDINGS).parent
    path = os.pathsep.join(filter(None, [str(bindings), os.environ.get("PYTHONPATH")]))
    env = os.environ | {"PYTHONPATH": path, "ADDRESS": ws.server.url, **variables}
    done = ws.cli("chat", stdin=None, input="one\ntwo\nthree\n", env=env)
    return done, [int(pid) for pid in ws.read("loads").split()]


def test_the_model_is_loaded_once_for_all_turns_and_ends_with_the_chat(ws):
    done, loads = three_turns(ws)
    assert (done.code, heard(ws), len(loads)) == (0, ["one", "two", "three"], 1)
    assert done.err.count("it runs on this machine") == 1
    assert all_end(loads)


def test_a_model_that_could_not_be_loaded_is_tried_again_at_the_next_turn(ws):
    done, loads = three_turns(ws, FAILS_ONCE="1")
    assert "llama.cpp cannot load" in done.err
    assert (heard(ws), len(loads)) == (["two", "three"], 2)
