import re
import signal
import socket

import httpx
import pytest
from playwright.sync_api import expect

from orchestrator import limits
from tests.workspace import llm


def signed_in(web, role="admin"):
    """A client with a browser's cookie, and the CSRF token of its pages."""
    client = web.client(None)
    client.get("/sign-in", params={"token": web.token(role)})
    return client, re.search(r'name="csrf" content="(\w+)"', client.get("/runs").text)[1]


def operations(web):
    paths = web.client().get("/api/openapi.json").json()["paths"]
    found = [(method.upper(), re.sub(r"\{.*?\}", "x", path)) for path in paths for method in paths[path]]
    return [(method, path) for method, path in found if path.startswith("/api/")]


def test_serve_prints_a_link_that_signs_in_and_ends_at_ctrl_c(ws):
    process = ws.start("serve", "--port", 0)
    link = next(line for line in process.stdout if "token=" in line).strip()
    assert link.startswith("http://127.0.0.1:")
    with httpx.Client(base_url=link.partition("/sign-in")[0], trust_env=False, timeout=60) as client:
        assert client.get("/api/runs").status_code == 401
        cookie = client.get(link).headers["set-cookie"].lower()
        assert "httponly" in cookie and "samesite=lax" in cookie
        assert client.get("/api/runs").status_code == 200
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0 and "Traceback" not in process.stderr.read()


def test_a_busy_port_is_named(ws):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = ws.cli("serve", "--port", port := taken.getsockname()[1])
    assert done.code == 2 and f"port {port} is in use" in done.err and "--port" in done.err


def test_every_operation_of_the_api_needs_a_token(web):
    stranger = web.client(None)
    listed = operations(web)
    assert len(listed) > 10
    for method, path in [*listed, ("GET", "/api/openapi.json")]:
        assert stranger.request(method, path).status_code == 401, path
        assert stranger.request(method, path, headers={"Authorization": "Bearer wrong"}).status_code == 401, path


def test_a_viewer_may_do_nothing_but_read(web):
    viewer = web.client("viewer")
    assert (changes := [one for one in operations(web) if one[0] != "GET"])
    assert {viewer.request(method, path, json={}).status_code for method, path in changes} == {403}


def test_a_named_token_works_from_when_it_is_added_until_it_is_removed(ws, web):
    token = ws.cli("tokens", "add", "王 芳", "--role", "viewer", "--json").json["token"]
    client, headers = web.client(None), {"Authorization": f"Bearer {token}"}
    assert client.get("/api/runs", headers=headers).status_code == 200
    assert token not in ws.read(".orchestrator/tokens.json")
    assert [(one["name"], one["role"]) for one in ws.cli("tokens", "--json").json] == [("王 芳", "viewer")]
    assert "has a token" in ws.cli("tokens", "add", "王 芳").err
    assert ws.cli("tokens", "remove", "王 芳").code == 0
    assert client.get("/api/runs", headers=headers).status_code == 401


@pytest.mark.parametrize(("host", "status"), [("other.example", 400), ("", 400), ("localhost:1", 200), ("[::1]", 200)])
def test_only_the_servers_own_host_names_are_answered(web, host, status):
    assert web.client().get("/api/runs", headers={"Host": host}).status_code == status


def test_a_change_by_cookie_needs_the_pages_csrf_token_and_origin(ws, web):
    ws.workflow(llm("a", "hi"))
    client, csrf = signed_in(web)

    def status(**headers):
        return client.post("/api/runs", json={"workflow": "flow"}, headers=headers).status_code

    assert status() == status(**{"X-CSRF-Token": signed_in(web, "viewer")[1]}) == 403
    assert status(Origin="http://other.example", **{"X-CSRF-Token": csrf}) == 403
    assert status(Origin="null", **{"X-CSRF-Token": csrf}) == 403
    assert ws.project.runs() == []
    assert status(Origin=web.url, **{"X-CSRF-Token": csrf}) < 300


@pytest.mark.parametrize("then", ["//other.example", "/\\other.example", "https://other.example", "/\t/other.example"])
def test_signing_in_leads_to_no_other_site(web, then):
    assert (
        web.client(None).get("/sign-in", params={"token": web.token("admin"), "then": then}).headers["location"] == "/"
    )


def test_pages_allow_no_inline_script_and_nothing_remote(web):
    policy = web.client().get("/runs").headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy and "http" not in policy


def test_a_body_past_the_limit_is_refused(web):
    assert web.client().post("/api/runs", content=b" " * (limits.REQUEST_BYTES + 1)).status_code == 413


def test_a_pasted_link_signs_in_and_leads_on_to_the_page_that_was_asked_for(web, visit):
    page = visit("/runs?status=failed", role=None)
    page.get_by_label("Link or token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("no longer valid")
    page.get_by_label("Link or token").fill(f"{web.url}/sign-in?token={web.token('viewer')}")
    page.keyboard.press("Enter")
    expect(page).to_have_url("/runs?status=failed")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_the_language_follows_the_browser_and_both_choices_are_remembered(visit):
    page = visit("/runs", locale="zh-CN")
    expect(page.get_by_role("link", name="工作流", exact=True)).to_be_visible()
    page.get_by_role("button", name="切换浅色或深色").click()
    page.get_by_role("button", name="English").click()
    expect(page.get_by_role("link", name="Workflows", exact=True)).to_be_visible()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
