from tests.triggers.serving import ended
from tests.triggers.test_webhook import BODY, SECRET, TOKEN, signed
from tests.web.serving import Web
from tests.workspace import eventually, llm


def test_a_webhook_needs_its_own_secret_and_no_sign_in(ws):
    ws.write(".env", f"WEBHOOK_SECRET={SECRET}")
    ws.workflow(llm("it", "about ${input.topic}"), triggers=[{"webhook": "新闻"}])
    with Web(ws.project) as web:

        def post(body, headers, role=None):
            return web.client(role).post("/hooks/新闻", content=body, headers=headers)

        refused = [post(BODY, {}), post(BODY, {}, "admin"), post(b'{"topic": 7}', TOKEN), post(b" " * 1_000_001, TOKEN)]
        assert [answer.status_code for answer in refused] == [401, 401, 422, 413]
        answers = [post(BODY, signed(BODY) | {"X-GitHub-Delivery": "d-1"}) for _ in range(2)]
        assert [(one.status_code, one.json()["status"]) for one in answers] == [(202, "queued"), (202, "duplicate")]
        assert eventually(lambda: ended(ws)) == ["succeeded"]
    assert ws.server.prompts == ["about rain"]
