from contextlib import ExitStack

import pytest

from tests.plugins.making import lines, only_plugin
from tests.workspace import eventually, llm, node

TRIGGERS = """
import threading

def setup(plugin):
    def each(settings, fire, stop):
        for inputs in settings:
            run = fire(inputs)
            with open(plugin.project / "fired", "a") as file:
                file.write(f"{run and run['status']} ")

    def until_stopped(settings, fire, stop):
        each([settings], fire, stop)
        stop.wait()
        each([settings], fire, stop)

    both = threading.Barrier(2, timeout=60)
    plugin.add_trigger("each", each)
    plugin.add_trigger("until_stopped", until_stopped)
    plugin.add_trigger("together", lambda settings, fire, stop: (both.wait(), each([settings], fire, stop)))
    plugin.add_trigger("crashes", lambda settings, fire, stop: int(settings))
"""
RELOADED = """
def setup(plugin):
    def log(what):
        with open(plugin.project / "log", "a") as file:
            print("old", what, sep=":", file=file)

    def idle(settings, fire, stop):
        plugin.on_cleanup(lambda: log("cleaned"))
        log("listening")
        stop.wait()
        log("stopped")

    plugin.add_trigger("idle", idle)
    plugin.subscribe(lambda event: log(f"{event['kind']}:{event['data']['plugin']}"), "plugin.reloaded")
"""


@pytest.fixture(autouse=True)
def triggers(ws):
    only_plugin(ws, TRIGGERS)


def listen(ws, firings):
    """What went wrong by the time that so many firings have returned."""
    reports = []
    with ws.project.service(report=reports.append):
        eventually(lambda: len(lines(ws, "fired")) >= firings)
    return [line for line in reports if ": run " not in line]


def test_each_firing_starts_a_run_with_its_inputs_as_data(ws):
    ws.workflow(llm("it", "${input.word}"), triggers=[{"each": [{"word": "a"}, {"word": "${7 * 7}"}]}])
    assert listen(ws, 2) == []
    assert ws.server.prompts == ["a", "${7 * 7}"]
    assert lines(ws, "fired") == ["succeeded", "succeeded"]


def test_each_trigger_has_a_thread_of_its_own(ws):
    for name in "ab":
        ws.workflow(llm("it", "hi"), name=name, triggers=[{"together": {}}])
    assert listen(ws, 2) == []
    assert sorted(run.workflow for run in ws.project.runs()) == ["a", "b"]


def test_listening_ends_at_the_stop_and_nothing_fires_after_it(ws):
    ws.workflow(llm("it", "hi"), triggers=[{"until_stopped": {}}])
    listen(ws, 1)
    assert lines(ws, "fired") == ["succeeded", "None"]


def test_of_two_servers_one_has_the_trigger_and_the_other_takes_it_over(ws):
    ws.workflow(llm("it", "hi"), triggers=[{"until_stopped": {}}])
    with ExitStack() as first:
        first.enter_context(ws.project.service())
        eventually(lambda: lines(ws, "fired"))
        with ws.project.service():
            first.close()
            eventually(lambda: len(lines(ws, "fired")) == 3)
    assert lines(ws, "fired") == ["succeeded", "None"] * 2


def test_a_firing_with_wrong_inputs_is_reported_and_the_next_one_runs(ws):
    firings = [{"n": "seven"}, {"n": 1, "other": 2}, {"n": 7}]
    ws.workflow(llm("it", "n=${input.n}"), inputs={"n": {"type": "integer"}}, triggers=[{"each": firings}])
    wrong, unknown = listen(ws, 3)
    assert "must be a whole number" in wrong and 'no input "other"' in unknown
    assert ws.server.prompts == ["n=7"]


@pytest.mark.parametrize("path", ["../outside.txt", ".env", "link.txt"])
def test_a_path_that_a_trigger_gives_is_granted_nothing(ws, path):
    ws.write(".env", "A=closed")
    ws.write("inside.txt", "open")
    (ws.root / "link.txt").symlink_to(ws.write("../outside.txt", "closed"))
    firings = [{"file": path}, {"file": "inside.txt"}]
    it = node("it", "read_file", {"path": "${input.file}"})
    ws.workflow(it, inputs={"file": {"type": "path"}}, triggers=[{"each": firings}])
    (report,) = listen(ws, 2)
    assert f"reading {path} is not permitted" in report
    assert lines(ws, "fired") == ["None", "succeeded"]


def test_a_crashing_trigger_and_an_invalid_workflow_are_logged_without_secrets_and_the_rest_goes_on(ws, caplog):
    ws.write(".env", "KEY=sk-fictional-12345")
    ws.workflow(llm("it", "${nothing}"), name="broken", triggers=[{"each": [{}]}])
    ws.workflow(llm("it", "hi"), triggers=[{"crashes": "${secret.KEY}"}, {"each": [{}]}])
    with ws.project.service():
        eventually(lambda: lines(ws, "fired") and "has stopped" in caplog.text)
    assert "workflows/broken.yaml has a mistake" in caplog.messages[0]
    assert "[secret:KEY]" in caplog.text and "fictional" not in caplog.text
    assert lines(ws, "fired") == ["succeeded"]


def test_an_edited_plugin_is_cleaned_up_started_anew_and_announced(ws):
    only_plugin(ws, RELOADED)
    ws.workflow(llm("it", "hi"), triggers=[{"idle": {}}])
    with ws.project.service():
        eventually(lambda: lines(ws, "log"))
        ws.edit("plugins/mine/main.py", '"old"', '"newer"')
        eventually(lambda: "newer:listening" in lines(ws, "log"))
    assert lines(ws, "log") == [
        *("old:listening", "old:stopped", "old:cleaned"),
        *("newer:plugin.reloaded:mine", "newer:listening", "newer:stopped", "newer:cleaned"),
    ]
