"""Input past a limit is refused with a message, by a process that has far too little memory to take it in."""

import os
import subprocess
import sys
import zlib

import pytest

from orchestrator import limits
from tests.scripted_server import Raw
from tests.workflow.checking import echo, error_of, fill, problems
from tests.workspace import llm, node, python

CAPPED = (
    "import resource, runpy; resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)); "
    "runpy.run_module('orchestrator', run_name='__main__')"
)
capped = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")


def refusal(ws, code):
    # glibc reserves 64 MB of address space for each thread's arena, which the cap would count.
    command = [sys.executable, "-P", "-c", CAPPED, "run", "flow", "--workers", "2"]
    environment = {**os.environ, "MALLOC_ARENA_MAX": "1"}
    done = subprocess.run(command, cwd=ws.root, env=environment, capture_output=True, text=True, timeout=120)
    text = " ".join((done.stdout + done.stderr).split())
    assert (done.returncode, "Traceback" in text, len(text) < 3000) == (code, False, True), text[:3000]
    return text


def sparse(ws, name, size):
    os.truncate(ws.write(name, ""), size)


def gzipped(megabytes):
    packer = zlib.compressobj(wbits=31)
    first, later = (packer.compress(bytes(limits.MB)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + later * megabytes


def aliases(first, form, count):
    return f"a0: &a0 {first}\n" + "".join(f"a{n + 1}: &a{n + 1} {form.replace('*', f'*a{n}')}\n" for n in range(count))


DOCUMENTS = {
    "nesting": ("[" * 1_000_000, "limit of 100 levels"),
    "nesting by aliases": (aliases("1", "[" * 90 + "*" + "]" * 90, 50), "limit of 100 levels"),
    "aliased values": (aliases("1", "[*, *, *, *, *, *, *, *, *]", 20), "limit of 1,000,000 values"),
    "aliased text": (aliases("x" * 1_000_000, "[*, *, *, *, *, *, *, *, *]", 4), "or 20 MB"),
}


@capped
@pytest.mark.parametrize("kind", DOCUMENTS)
def test_yaml(ws, kind):
    ws.write("workflows/flow.yaml", DOCUMENTS[kind][0].encode())
    assert DOCUMENTS[kind][1] in refusal(ws, 2)


@capped
@pytest.mark.parametrize("name", ["workflows/flow.yaml", "prompt_templates/t.md", "orchestrator.yaml"])
def test_the_size_of_a_definition(ws, name):
    fill(ws, "text")
    sparse(ws, name, 4_000 * limits.MB)
    assert f"{name} is over the limit of 10 MB" in refusal(ws, 2)


@capped
def test_the_size_and_work_of_expressions_and_templates(ws):
    big, loop = "('x' * 1000000)", "{% for a in range(100000) %}"
    sized = [
        *("'x' * 10**10", f"[{big}] * 10000", "9 ** (9 ** 9)", "1 | round(10**9, 'ceil')", "'x'.ljust(10**10)"),
        *(f"{big} | replace('x', {big})", f"{big} | join({big})", f"{big}.join({big})", "[1] | slice(10**9)"),
        *(f"('{{0}}' * 10000).format({big})", f"('a\\n' * 10000) | indent({big})"),
    ]
    expressions = dict.fromkeys(sized, "limit of 50 MB") | {
        "range(10**9)": "limit of 1,000,000 items",
        "'%9999999999d' % 1": "too large",
        "range(10000) | map('center', 10**7)": "limit of 5,000,000 steps",
    }
    templates = {
        loop + "x" * 100_000 + "{% endfor %}": "limit of 50 MB",
        "{% set all %}" + loop + "x" * 100_000 + "{% endfor %}{% endset %}": "limit of 50 MB",
        "{% set n = namespace(s='x') %}" + loop + "{% set n.s = n.s ~ n.s %}{% endfor %}": "limit of 50 MB",
        "{% set a = " + big + " %}" + "{% set a = [a, a, a] %}" * 20 + "{{ a }}": "limit of 500 MB",
        loop * 3 + "{% endfor %}" * 3: "limit of 5,000,000 steps",
    }
    nodes = [llm(f"e{n}", f"${{{source}}}") for n, source in enumerate(expressions)]
    for n, text in enumerate(templates):
        ws.write(f"prompt_templates/t{n}.md", text)
        nodes.append(node(f"t{n}", "template", {"template": f"t{n}.md"}))
    ws.workflow(*nodes, llm("text", "${'x' * 10**7}" * 500))
    refusal(ws, 1)
    ended = ws.project.show().nodes
    for one, words in zip(nodes, (expressions | templates).values(), strict=True):
        assert words in ended[one["id"]]["error"]
    assert "limit of 50 MB" in ended["text"]["error"]


@capped
@pytest.mark.parametrize(
    ("step", "words"),
    [
        (llm("many", "${item}", foreach="${[0] * 1000001}"), "limit of 1,000,000"),
        (python("endless", "count"), "over 10,000,000 parts"),
        (node("file", "read_file", {"path": "big.txt"}), "limit of 100 MB"),
        (node("loud", "shell", {"command": [sys.executable, "-c", "while 1: print('x' * 9999)"]}), "limit of 100 MB"),
        (node("response", "http", {"url": "${input.url}"}), "response is over the limit of 100"),
        (node("again", "workflow", {"name": "flow"}), "limit of 16"),
    ],
    ids=lambda value: value["id"] if isinstance(value, dict) else "",
)
def test_what_a_node_takes_in(ws, step, words):
    ws.write("steps.py", "import itertools\ndef count():\n    return itertools.repeat(0)\n")
    sparse(ws, "big.txt", 4_000 * limits.MB)
    ws.server.routes["/huge"] = lambda request: Raw(body=gzipped(2_000), headers={"content-encoding": "gzip"})
    ws.workflow(step, inputs={"url": {"default": f"{ws.server.url}/huge"}})
    assert words in refusal(ws, 1)


def test_all_the_files_of_one_node(ws, monkeypatch):
    monkeypatch.setattr(limits, "READ_BYTES", 2 * limits.MB)
    for name in "abc":
        ws.write(f"notes/{name}.md", name.encode() * limits.MB)
    ws.workflow(node("notes", "files", {"folder": "notes"}))
    assert "these files are over the limit of 2 MB" in error_of(ws.run())


def test_the_length_of_an_expression_and_the_number_of_rounds(ws):
    ws.workflow(llm("long", "${1" + " + 1" * 3000 + "}"), llm("loop", "x", repeat={"until": True, "max": 1001}))
    long, loop = problems(ws)
    assert "limit of 10,000 characters" in long.message
    assert "less than or equal to 1000" in loop.message


def test_real_use_is_well_within_the_limits(ws):
    echo(ws, "${range(200000) | map('string') | join(',') | length}")
    assert ws.run().outputs["value"] == len(",".join(map(str, range(200_000))))
