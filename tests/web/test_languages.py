import ast
import re
from pathlib import Path

import yaml

from orchestrator.web import languages, rendering

WEB = Path(languages.__file__).parent


def english():
    """The texts of the pages, and those that the routes hand to `visit.t`."""
    for file in WEB.glob("templates/**/*.html"):
        for _, _, text in rendering.environment("en").extract_translations(file.read_text("utf-8")):
            yield text[0] if isinstance(text, tuple) else text
    for file in WEB.rglob("*.py"):
        for call in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(call, ast.Call) and getattr(call.func, "attr", "") == "t":
                yield getattr(call.args[0], "value", None) if isinstance(call.args[0], ast.Constant) else None


def test_every_text_has_its_chinese():
    assert sorted(set(filter(None, english())) - languages.chinese().keys()) == []


def test_no_chinese_is_left_over():
    sources = [ast.parse(file.read_bytes()) for file in WEB.parent.rglob("*.py")]
    written = {node.value for tree in sources for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    assert sorted(languages.chinese().keys() - {*english(), *written}) == []


def test_a_translation_fills_in_no_field_that_its_english_lacks():
    for text, chinese in languages.chinese().items():
        assert set(re.findall(r"%\((\w+)\)", chinese)) <= {"num", *re.findall(r"%\((\w+)\)", text)}, text


def test_no_text_is_translated_in_two_files():
    texts = [text for file in WEB.glob("zh/*.yaml") for text in yaml.load(file.read_bytes(), yaml.BaseLoader)]
    assert sorted({text for text in texts if texts.count(text) > 1}) == []


def test_a_stale_link_is_explained_in_the_readers_language(web):
    answer = web.client().get("/runs/absent", headers={"Accept-Language": "zh-CN"})
    assert (answer.status_code, "可能已被改名或删除" in answer.text) == (404, True)
