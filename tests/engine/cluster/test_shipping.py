"""What workers get of a project, and what happens when a function needs more."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.engine.cluster.work import output, workers_of
from tests.nodes.agent.scripting import call
from tests.plugins.making import plugin
from tests.scripted_server import Raw
from tests.workspace import Workspace, llm, node, python

PLUGIN = """
    import os
    from pathlib import Path

    KEY = []

    def setup(plugin):
        KEY.append(plugin.config["key"][::-1])
        KEY.append(plugin.dependencies["base"].NAME)

    @node("look", remote=True)
    def look(ctx: Context):
        here = Path(__file__).with_name("words.txt").read_text()
        return [os.environ.get("WORKER"), here, *KEY, open("prompt_templates/a.md").read(), os.listdir("skills/s")]

    @node("stay")
    def stay(ctx: Context):
        return os.environ.get("WORKER")
"""


def with_plugin(ws):
    plugin(ws, "base", "NAME = 'base'")
    plugin(ws, "mine", PLUGIN, dependencies=["base"])
    plugin(ws, "local")
    ws.write("plugins/local/data.txt", "PRIVATE")
    ws.write("plugins/mine/words.txt", "words")
    ws.write("prompt_templates/a.md", "a template")
    ws.write("skills/s/SKILL.md", "---\nname: s\ndescription: A skill.\n---\nDo it.")
    ws.write(".env", "KEY=0123456789\nOTHER=another-secret")
    ws.configure(plugins={"base": {}, "local": {}, "mine": {"key": "${secret.KEY}"}})
    ws.workflow(node("look", "look"), node("stay", "stay"))


def test_a_plugin_runs_on_a_worker_with_its_files_settings_and_dependencies(ws, cluster):
    with_plugin(ws)
    result = ws.run(dask=cluster.address)
    worker, *seen = output(ws, result, "look")
    assert worker in cluster.workers and output(ws, result, "stay") is None
    assert seen == ["words", "9876543210", "base", "a template", ["SKILL.md"]]


def test_secrets_the_journal_and_unneeded_files_are_not_shipped(ws, cluster):
    with_plugin(ws)
    ws.write("plugins/mine/.env", "INNER=another-secret")
    ws.write("notes/diary.md", "PRIVATE")
    ws.run()
    (ws.root / "prompt_templates/keys.txt").symlink_to(ws.root / ".env")
    (ws.root / "prompt_templates/runs.db").symlink_to(ws.root / ".orchestrator/journal.db")
    shipped = b"".join(cluster.shipped(output(ws, ws.run(dask=cluster.address), "look")[0]))
    assert b"a template" in shipped
    assert not [word for word in (b"another-secret", b"SQLite", b"PRIVATE") if word in shipped]


def test_a_worker_is_sent_a_file_once_and_again_only_if_its_copy_is_damaged(ws, cluster):
    source = ws.write("steps.py", "def once(x):\n    return x  # sent once").read_bytes()
    ws.workflow(python("it", "once", {"x": "${item}"}, foreach=[1, 2, 3]), outputs={"it": "${it}"})

    def arrivals():
        assert ws.run(dask=cluster.address).outputs == {"it": [1, 2, 3]}
        return {(name, came) for name in cluster.workers if (came := cluster.shipped(name).get(source))}

    first = arrivals()
    assert first and first <= arrivals()
    for file in cluster.folder.glob("**/orchestrator/files/*"):
        if file.read_bytes() == source:
            file.write_text("def once(x):\n    return 0")
    assert arrivals()


def test_two_projects_with_the_same_module_names_do_not_mix(ws, cluster, tmp_path):
    projects = {"one": ws, "two": Workspace(tmp_path / "other", ws.server)}
    for name, one in projects.items():
        one.write("lib/names.py", f"NAME = {name!r}")
        one.write("steps.py", "def name(n):\n    from lib import names\n    return names.NAME")
        one.workflow(python("it", "name", {"n": "${item}"}, foreach=list(range(20))), outputs={"it": "${it}"})
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda one: one.run(dask=cluster.address), projects.values()))
    assert [(result.outputs["it"], result.notices) for result in results] == [(["one"] * 20, []), (["two"] * 20, [])]


def test_a_worker_runs_the_code_that_was_fingerprinted_and_not_what_is_on_the_disk(ws, cluster):
    def edit(request):
        ws.write("steps.py", "def value(after):\n    return 'edited'")
        return Raw(200)

    ws.server.routes["/edit"] = edit
    ws.write("steps.py", "def value(after):\n    return 'as checked'")
    ws.workflow(node("edit", "http", {"url": f"{ws.server.url}/edit"}), python("it", "value", {"after": "${edit}"}))
    result = ws.run(dask=cluster.address)
    assert output(ws, result, "it") == "as checked" and workers_of(ws, result)["it"]


def test_code_that_only_the_run_names_is_shipped_when_it_is_needed(ws, cluster):
    ws.write("steps.py", "def pick(ctx):\n    return ctx.function('late' + '.py:late', {})")
    ws.write("late.py", "import later\ndef late():\n    return later.VALUE")
    ws.write("later.py", "VALUE = 7")
    ws.workflow(python("it", "pick"))
    result = ws.run(dask=cluster.address)
    assert output(ws, result, "it") == 7 and workers_of(ws, result)["it"]


HOMEBODIES = {
    "reads": ("open('notes/a.txt').read()", "looks at notes/a.txt"),
    "reads_beside_itself": ("Path(__file__).with_name('notes').joinpath('a.txt').read_text()", "looks at notes/a.txt"),
    "lists": ("[file.name for file in Path('notes').glob('*')]", "looks at notes"),
    "probes": ("os.path.exists('notes/a.txt')", "looks at notes/a.txt"),
    "globs_a_name": ("glob.glob('notes/a.txt')", "looks at notes/a.txt"),
    "measures": ("swallowed(lambda: os.path.getsize('notes/a.txt'), OSError)", "looks at notes/a.txt"),
    "asks_for_access": ("os.access('notes/a.txt', os.R_OK)", "looks at notes/a.txt"),
    "writes_outside": ("Path(os.path.abspath('../outside.txt')).write_text('made')", "outside.txt without"),
    "names_a_file_to_a_program": (
        "subprocess.call([sys.executable, os.path.abspath('steps.py')], cwd=tempfile.gettempdir())",
        "steps.py without",
    ),
    "spawns": ("ProcessPoolExecutor(1, get_context('spawn')).submit(abs, -1).result()", "more Python processes"),
    "writes": ("Path('made.txt').write_text('made')", "changes made.txt"),
    "starts": (
        "subprocess.check_output([sys.executable, '-c', 'import os; print(sorted(os.listdir(\"notes\")))'], text=True)",
        "starts a program",
    ),
    "stores": ("ctx.storage.name", "this machine's files"),
    "acts": ("ctx.effect('act', 1, lambda: os.environ.get('WORKER'), irreversible=True)", "acts irreversibly"),
    "hides_it": ("swallowed(lambda: open('notes/a.txt').read())", "looks at notes/a.txt"),
    "uses_a_thread": ("ThreadPoolExecutor().submit(swallowed, lambda: os.listdir('notes')).result()", "looks at notes"),
}
PORTABLE = {
    "paths": "[os.getcwd(), __file__, os.path.relpath('/elsewhere/a', 'out'), str(Path('notes').resolve())]",
    "through_ctx": "ctx.read_text(Path(__file__).parent / 'notes/a.txt')",
    "temporary": "scratch()",
    "misses": "[os.path.exists('override.json'), swallowed(lambda: open('absent.txt'), OSError)]",
    "parses": "swallowed(lambda: compile('x = = 1', 'draft.py', 'exec'), SyntaxError)",
    "inspects": "[inspect.stack()[0].function, platform.processor(), importlib.metadata.version('click')]",
    "extends_the_path": "[helper.VALUE, __import__('wave').__name__]",
    "reads_a_shared_disk": "Path(os.path.abspath('../shared.txt')).read_text()",
}
PRELUDE = """
import glob, importlib.metadata, inspect, os, platform, shutil, subprocess, sys, tempfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

sys.path.insert(0, os.path.join(os.path.dirname(__file__), "lib"))
import helper

def swallowed(work, kind=BaseException):
    try:
        return work()
    except kind:
        return "nothing"

def scratch():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "inner").mkdir()
        Path(folder, "inner/file").write_text("text")
        shutil.copytree(Path(folder, "inner"), Path(folder, "notes"))
        command = [sys.executable, "-c", "print(open('notes/file').read())"]
        return subprocess.check_output(command, cwd=folder, text=True)
"""


@pytest.fixture
def on_both(ws, cluster, monkeypatch):
    """Runs expressions as nodes, and checks that the cluster gives what threads give."""

    def run(expressions):
        functions = (f"def {name}(ctx):\n    return {code}\n" for name, code in expressions.items())
        ws.write("steps.py", PRELUDE + "".join(functions))
        ws.write("notes/a.txt", "a note")
        ws.write("../shared.txt", "on every machine")
        ws.write("lib/helper.py", "VALUE = 2")
        ws.workflow(*(python(name, name) for name in expressions), outputs={one: f"${{{one}}}" for one in expressions})
        monkeypatch.chdir(ws.root)
        monkeypatch.setattr(sys, "path", [*sys.path])
        result = ws.run(dask=cluster.address)
        assert result.status == "succeeded" and (ws.root / "made.txt").exists() == ("writes" in expressions)
        assert result.outputs == ws.run().outputs
        return result

    return run


def test_a_function_that_needs_the_coordinators_disk_runs_there_and_the_run_says_why(on_both):
    result = on_both({name: code for name, (code, _) in HOMEBODIES.items()})
    reasons = dict(notice.split(" runs here and not on the cluster") for notice in result.notices)
    assert {name: why for name, (_, why) in HOMEBODIES.items() if why not in reasons[name]} == {}


def test_what_is_the_same_everywhere_does_not_keep_a_function_off_the_workers(ws, on_both):
    result = on_both(PORTABLE)
    assert result.notices == [] and all(workers_of(ws, result).values())


@pytest.mark.parametrize(
    "start", ["from only_here import VALUE", "try: from only_here import VALUE\nexcept ImportError: VALUE = 0"]
)
def test_a_function_whose_library_the_workers_lack_runs_on_the_coordinator(ws, cluster, tmp_path, monkeypatch, start):
    (tmp_path / "only_here.py").write_text("VALUE = 5")
    monkeypatch.syspath_prepend(tmp_path)
    ws.write("steps.py", f"{start}\ndef value():\n    return VALUE")
    ws.workflow(python("it", "value"))
    result = ws.run(dask=cluster.address)
    assert output(ws, result, "it") == 5
    assert "the worker lacks something (No module named 'only_here')" in result.notices[0]


SETTINGS = """
    try: RATE = open("rate.txt").read()
    except: RATE = "none"

    def rate():
        return RATE
"""


def test_a_module_that_made_do_without_a_file_serves_no_other_node(ws, cluster, monkeypatch):
    monkeypatch.chdir(ws.root)
    ws.write("steps.py", SETTINGS)
    ws.write("rate.txt", "7")
    ws.workflow(*(python(name, "rate") for name in "abc"), outputs={"rates": "${[a, b, c]}"})
    assert ws.run(dask=cluster.address, workers=1).outputs == {"rates": ["7"] * 3}


def test_calls_that_shared_its_process_go_on_and_pay_for_nothing_twice(ws, cluster, monkeypatch):
    monkeypatch.chdir(ws.root)
    ws.write("steps.py", SETTINGS)
    ws.write("rate.txt", "7")
    tools = [{"plugin": "python", "params": {"function": "steps.py:rate"}, "effects": "reads"}]
    ws.server.respond = lambda request: call("rate") if request.prompt == "Go." else request.prompt
    agents = [node(name, "agent", {"prompt": "Go.", "tools": tools}) for name in "abc"]
    ws.workflow(*agents, llm("said", "n${item}", foreach=list(range(20))))
    result = ws.run(dask=cluster.address)
    assert [output(ws, result, name)["calls"][0]["result"] for name in "abc"] == ["7"] * 3
    assert (result.status, len(ws.server.chats)) == ("succeeded", 26)


@pytest.mark.skipif(sys.platform != "linux", reason="it calls the C library, and links into /proc")
def test_no_file_is_lost_on_a_worker_or_missed_there(ws, cluster, tmp_path, monkeypatch):
    ws.write(
        "steps.py",
        """
        import ctypes, glob, os, tempfile

        def in_c():
            os.close(ctypes.CDLL(None).creat(b"made.bin", 0o644))

        def temporary():
            return tempfile.mkdtemp()

        def outside(folder):
            return glob.glob("*.txt", root_dir=folder)
        """,
    )
    ws.write("notes/a.txt", "a note")
    (only_here := tmp_path / "only_here").symlink_to("/proc/self/cwd/notes")  # it leads nowhere on a worker
    monkeypatch.chdir(ws.root)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    ws.workflow(python("c", "in_c"), python("kept", "temporary"), python("seen", "outside", {"folder": str(only_here)}))
    result = ws.run(dask=cluster.address)
    assert (ws.root / "made.bin").exists() and Path(output(ws, result, "kept")).parent == tmp_path
    assert output(ws, result, "seen") == ["a.txt"]
