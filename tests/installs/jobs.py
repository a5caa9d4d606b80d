"""A small real job for the core and for each extra, through the installed command alone."""

import json
from subprocess import DEVNULL, Popen

import httpx

from tests import workspace
from tests.models.driver import SMALLEST, free_port
from tests.nodes.agent.scripting import call, prepare
from tests.nodes.agent.test_mcp import TIME
from tests.nodes.test_documents import pdf, saved
from tests.scripted_server import Raw
from tests.workspace import eventually, llm, node, python


def succeeded(ws, *arguments):
    done = ws.cli(*arguments, "--json")
    assert done.code == 0, done.text
    return done.json


def value(ws, name):
    return succeeded(ws, "show", "latest", name)["output"]


def core(ws):
    ws.server.respond = lambda request: "All went well."
    succeeded(ws, "init")
    run = succeeded(ws, "run", "weekly_kb")
    assert "All went well." in ws.read(run["outputs"]["page"])
    ws.edit("prompt_templates/weekly_digest.md", "a weekly digest", "a cheerful digest")
    assert succeeded(ws, "rerun", "--from", "draft")["usage"]["model_calls"] == 1


def documents(ws):
    import docx

    (letter := docx.Document()).add_paragraph("in Word")
    ws.write("in/a.docx", saved(letter))
    ws.write("in/b.pdf", pdf(b"in PDF", password=""))
    ws.server.routes["/feed"] = lambda _: Raw(200, "<rss><channel><item><title>in RSS</title></item></channel></rss>")
    page = "<html><body><article><p>in HTML</p></article></body></html>"
    ws.server.routes["/page"] = lambda _: Raw(200, page, {"Content-Type": "text/html"})
    ws.workflow(
        node("files", "files", {"folder": "in"}),
        node("feed", "feed", {"url": f"{ws.server.url}/feed"}),
        node("page", "http", {"url": f"{ws.server.url}/page", "main_text": True}),
        node("sheet", "write_table", {"path": "out/a.xlsx", "rows": [{"cell": "in Excel"}]}),
        node("rows", "table", {"path": "${sheet.path}"}),
        outputs={"all": "${[files, feed, page, rows]}"},
    )
    found = str(succeeded(ws, "run", "flow")["outputs"])
    assert all(f"in {kind}" in found for kind in ("Word", "PDF", "RSS", "HTML", "Excel")), found


def sql(ws):
    ws.workflow(node("sum", "sql", {"database": "${secret.DATABASE_URL}", "query": "SELECT 1 + 1 AS two"}))
    succeeded(ws, "run", "flow")
    assert value(ws, "sum")["rows"] == [{"two": 2}]


def otel(ws):
    ws.server.routes["/v1/traces"] = lambda _: Raw(200)
    ws.configure(traces={"endpoint": ws.server.url}, strict_subscribers=True)
    ws.workflow(llm("ask", "Hello"))
    succeeded(ws, "run", "flow")
    assert any(b"chat scripted" in request.body for request in ws.server.received("/v1/traces"))


def mcp(ws):
    tools = [{"plugin": "mcp", "params": TIME, "effects": "reads"}]
    noon = call("convert_time", source_timezone="UTC", time="12:00", target_timezone="Asia/Shanghai")
    prepare(ws, noon, "done", tools=tools)
    succeeded(ws, "run", "flow")
    assert "T20:00" in ws.server.prompts[-1]


def local(ws):
    ws.configure(models={"default": {"provider": "embedded", "model": SMALLEST}})
    ws.workflow(llm("ask", "What is the capital of France? Answer in one word."))
    succeeded(ws, "run", "flow")
    assert "Paris" in value(ws, "ask")["text"]


def web(ws):
    ws.workflow(llm("ask", "Hello"), name="greeting")
    run = succeeded(ws, "run", "greeting")["run_id"]
    served = ws.start("serve", "--port", 0, "--json")
    server = json.loads(served.stdout.readline() or served.stderr.read())
    headers = {"Authorization": f"Bearer {server['token']}"}
    with httpx.Client(base_url=server["url"], headers=headers, trust_env=False, timeout=60) as client:
        assert "greeting" in client.get("/").text
        for path in (f"/runs/{run}", "/templates", "/static/app.js"):
            client.get(path, headers={"Accept-Language": "zh-CN"}).raise_for_status()
    served.terminate()
    served.communicate()


def dask(ws):
    program, address = workspace.COMMAND[0].with_name("dask"), f"tcp://127.0.0.1:{(port := free_port())}"
    ws.write(
        "steps.py", "import psutil\n\ndef parents():\n    return [one.pid for one in psutil.Process().parents()]\n"
    )
    ws.workflow(python("where", "parents"))
    quiet = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")
    commands = (["scheduler", "--port", str(port)], ["worker", address, "--no-nanny"])
    cluster = [Popen([program, *words, *quiet], cwd=ws.root.parent, stderr=DEVNULL) for words in commands]
    try:
        eventually(lambda: ws.cli("run", "flow", "--dask", address).code == 0)
        assert cluster[1].pid in value(ws, "where")
    finally:
        for process in cluster:
            process.kill()
            process.wait()


EXTRAS = {job.__name__: job for job in (dask, documents, local, mcp, otel, sql, web)}
