"""The manual's examples: the walk-throughs are followed, and the rest are checked as far as they stand alone."""

import re
import shlex
from pathlib import Path

import click
import pytest
import yaml
from markdown_it import MarkdownIt

from orchestrator import Project
from orchestrator.cli.app import orchestrator
from orchestrator.starter import create

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks(page, *languages):
    """Each fenced block's language and text, with the paragraph before it."""
    before = ""
    for token in tokens(page):
        if token.type == "fence" and token.info in languages:
            yield token.info, token.content, before
        before = token.content if token.type == "inline" else before


def commands(text):
    for line in re.findall(r"^(?:\$ )?orchestrator (.*)", text.replace("\\\n", " "), re.MULTILINE):
        yield shlex.split(re.split(r" [>|&]", line)[0], comments=True)


def anchors(page):
    parsed = tokens(page)
    titles = [parsed[at + 1].content for at, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize(("page", "written"), [("tutorial.md", "out/newsletter.md"), ("quickstart.zh.md", "out/kb")])
def test_a_walk_through_works_as_written(ws, page, written):
    for language, text, before in blocks(ROOT / "docs" / page, "console", "yaml", "markdown"):
        if saved := re.search(r"Save this as `(.+)`", before):
            ws.write(saved[1], text)
        for words in commands(text) if language == "console" else ():
            if words[0] == "init":  # here, where the scripted model is named already
                words = ["init"]
            if words[0] == "serve":
                assert any("token=" in line for line in ws.start(*words, "--port", 0).stdout)
            else:
                done = ws.cli(*words)
                assert done.code == (3 if "--no-ask" in words else 0), (words, done.text)
    assert (ws.root / written).exists()


def test_the_readmes_commands_and_workflow_run(ws):
    for _, text, _ in blocks(ROOT / "README.md", "console"):
        for words in commands(text.replace("init my-kb", "init").replace("~/notes", "workflows/samples/notes")):
            assert ws.cli(*words).code == 0, words
    ((_, workflow, _),) = blocks(ROOT / "README.md", "yaml")
    ws.write("workflows/example.yaml", workflow)
    assert ws.cli("run", "example").code == 0
    assert ws.read("out/summaries.md").count("Summarize this in one line") == 3


@each_page
def test_each_command_and_option_exists(page):
    group = click.Context(orchestrator)
    for _, text, _ in blocks(page, "console", "sh", ""):
        for words in commands(text):
            name, *rest = words[2:] if words[0] == "-C" else words
            if not name.startswith("--"):
                assert name in orchestrator.list_commands(group)
                command = orchestrator.get_command(group, name)
                command.make_parser(click.Context(command, group)).parse_args(rest)


@each_page
def test_each_yaml_example_is_valid(ws, page):
    """A mistake may only be about a file or node that the example leaves out."""
    create(ws.root)
    for language, text, before in blocks(page, "yaml", "markdown"):
        if saved := re.search(r"Save this as `(.+)`", before):
            ws.write(saved[1], text)
        if language != "yaml":
            continue
        example = yaml.safe_load(text)
        if isinstance(example, list):
            text = "workflow:\n  nodes:\n" + re.sub(r"(?m)^", "    ", text)
        elif "api_version" not in example and example.keys() & {
            "models",
            "permissions",
            "traces",
            "skills",
            "serve",
            "dask",
        }:
            ws.write("orchestrator.yaml", text)
            with ws.project.environment():
                ws.configure()
            continue
        elif "workflow" not in example:
            continue
        elif "nodes" not in example["workflow"]:
            text += "  nodes: [{id: a, plugin: llm, params: {prompt: Hello}}]\n"
        ws.write("workflows/example.yaml", text)
        problems = Project(ws.root).overview("example").problems
        assert [
            str(one) for one in problems if not re.search("does not exist|there is no (file|template)", one.message)
        ] == []


@each_page
def test_each_python_example_compiles_and_imports_what_exists(page):
    for _, text, _ in blocks(page, "python"):
        compile(text, page.name, "exec")
        exec("\n".join(re.findall(r"^from orchestrator.*", text, re.MULTILINE)), {})


@each_page
def test_each_link_leads_somewhere(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    for link in filter(None, (child.attrs.get("href") or child.attrs.get("src") for child in inline)):
        if "://" not in link:
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            assert target.exists() and (not anchor or anchor in anchors(target)), link


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name}" not in readme] == []
