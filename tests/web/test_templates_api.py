import pytest

from tests.editing.drafts import FILE, NAME, TEXT, letters
from tests.workspace import eventually

API = f"/api/templates/{NAME}"


@pytest.fixture
def asked(ws, web):
    letters(ws).run("flow")
    opened = web.client("viewer").get(API).json()
    return {"draft": opened["draft"] | {"body": "Greet {{ person.name }}."}, "base": opened["version"]}


def test_an_editor_checks_tries_saves_and_restores(ws, web, asked):
    editor = web.client("editor")
    assert [one["name"] for one in editor.get("/api/templates").json()] == [NAME]
    assert editor.post(f"{API}/check", json=asked).json()["prompt"]["text"] == "Greet Ada."
    trial = f"/api/tries/{editor.post(f'{API}/tries', json=asked).json()['id']}"
    eventually(lambda: editor.get(trial).json()["status"] == "finished")
    assert editor.get(trial).json()["results"][0]["new"]["text"] == "echo: Greet Ada."
    assert editor.post(f"{API}/impact", json=asked).json()["workflows"][0]["usage"]["model_calls"] == 4
    assert editor.put(API, json=asked | {"draft": asked["draft"] | {"body": "{{ x }}"}}).status_code == 422
    version = editor.put(API, json=asked).json()["version"]
    assert editor.put(API, json=asked).status_code == 409
    assert editor.get(f"{API}/change", params={"since": asked["base"]}).json()["user"] == "editor"
    editor.post(f"{API}/restore", json={"version": asked["base"], "base": version}).raise_for_status()
    assert (ws.read(FILE), len(editor.get(f"{API}/history").json())) == (TEXT, 3)


def test_a_viewer_changes_and_pays_nothing(ws, web, asked):
    viewer = web.client("viewer")
    actions = [f"{prefix}/{action}" for prefix in (API, API[4:]) for action in ("check", "tries", "impact", "restore")]
    answers = [viewer.put(API, json=asked), *(viewer.post(action, json=asked) for action in actions)]
    assert {answer.status_code for answer in answers} == {403}
    assert (ws.read(FILE), len(ws.server.chats)) == (TEXT, 4)


def test_no_address_leads_out_of_the_templates(ws, web, asked):
    ws.write("notes.md", "private")
    editor = web.client("editor")
    for name in ("..%2Fnotes.md", "%2E%2E/notes.md", "..%5Cnotes.md", "%00"):
        answers = [editor.get(f"/templates/{name}"), editor.put(f"/api/templates/{name}", json=asked)]
        assert [answer.status_code for answer in answers] == [404, 404]


def test_a_template_is_text_on_its_pages(ws, web):
    letters(ws, '---\ndescription: <img src=x>\n---\n</textarea><script>"{{ person }}').run("flow")
    for path in ("/templates", f"/templates/{NAME}", f"/templates/{NAME}/history"):
        page = web.client().get(path).raise_for_status().text
        assert "<img src=x>" not in page and "<script>" not in page
