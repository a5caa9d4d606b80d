import hmac
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from orchestrator.triggers import Refused, queue
from tests.triggers.serving import ended
from tests.workspace import eventually, llm

SECRET = "fictional-hook-secret"
TOKEN = {"authorization": f"Bearer {SECRET}"}
BODY = b'{"topic": "rain"}'
INPUTS = {"topic": {"type": "string"}, "file": {"type": "path", "default": "a.md"}, "team": {"default": ""}}


def signed(body, secret=SECRET):
    return {"x-hub-signature-256": f"sha256={hmac.new(secret.encode(), body, 'sha256').hexdigest()}"}


def hooked(serving, inputs=INPUTS, **options):
    serving.ws.write(".env", f"HOOK={SECRET}")
    trigger = {"webhook": "news", "secret": "${secret.HOOK}", **options}
    serving.ws.workflow(llm("it", "about ${input.topic}"), inputs=inputs, triggers=[trigger])
    return serving.service()


def refusal(service, body=BODY, headers=TOKEN, name="news"):
    with pytest.raises(Refused) as caught:
        service.hook(name, body, headers)
    return caught.value.status, str(caught.value)


def test_a_signed_delivery_and_one_with_a_token_run_with_their_bodies_as_data(ws, serving):
    odd = "\ufeff".encode() + json.dumps({"topic": "雨 ${secret.HOOK}"}, ensure_ascii=False).encode()
    with hooked(serving) as service:
        assert service.hook("news", BODY, signed(BODY))["status"] == "queued"
        service.hook("news", odd, TOKEN)
        assert eventually(lambda: ended(ws, 2)) == ["succeeded"] * 2
    assert ws.server.prompts == ["about rain", "about 雨 ${secret.HOOK}"]


def test_a_stranger_gets_one_answer_whether_or_not_the_webhook_exists(serving):
    service = hooked(serving)
    wrong = [{}, signed(BODY, "another"), signed(b"{}"), {"authorization": "Bearer 密码"}, {"authorization": SECRET}]
    answers = {refusal(service, BODY, headers, name) for headers in wrong for name in ("news", "none")}
    assert answers == {refusal(service, b"not json", {})} and answers.pop()[0] == 401
    assert serving.once() == []


@pytest.mark.parametrize("value", ["", "short"])
def test_a_webhook_without_a_usable_secret_is_closed_and_says_so(ws, serving, value):
    ws.write(".env", f"WEBHOOK_SECRET={value}")
    ws.workflow(llm("it", "hi"), triggers=[{"webhook": "news"}])
    for headers in ({}, signed(b"", value), {"authorization": f"Bearer {value}"}):
        assert refusal(serving.service(), b"", headers)[0] == 401
    assert serving.said("WEBHOOK_SECRET") and "WEBHOOK_SECRET" in serving.schedule()[0].warning


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b"topic=rain", 400, "must be JSON"),
        (b'{"topic": NaN}', 400, "must be JSON"),
        (b"[" * 100_000, 400, "must be JSON"),
        (b"\xff\xfe", 400, "UTF-8"),
        (b"[1]", 422, "must be an object"),
        (b"", 422, '"topic" is missing'),
        (b'{"topic": 7}', 422, "must be text"),
        (b'{"topic": "a", "other": 1}', 422, 'no input "other"'),
        (b'{"topic": "a", "team": "b"}', 422, "set by the trigger"),
        (b'{"topic": "a", "file": ".env"}', 422, "not permitted"),
        (b" " * 1_000_001, 413, "1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_body_is_refused_with_its_cause(serving, body, status, words):
    hooked(serving)
    serving.ws.edit("workflows/flow.yaml", "- webhook: news", "- inputs: {team: a}\n    webhook: news")
    found = refusal(serving.service(), body)
    assert found[0] == status and words in found[1]


def test_into_takes_a_body_of_any_shape(ws, serving):
    hooked(serving, {"topic": {"type": "object"}}, into="topic").hook("news", b'{"ref": "main"}', TOKEN)
    assert serving.once()[0].inputs == {"topic": {"ref": "main"}}


def test_a_repeated_delivery_fires_once_also_after_a_restart_and_a_prune(ws, serving):
    services, headers = [hooked(serving), serving.service()], TOKEN | {"x-github-delivery": "d-1"}
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda service: service.hook("news", BODY, headers)["status"], services * 2)
    assert sorted(answers) == ["duplicate"] * 3 + ["queued"]
    (run,) = serving.once()
    ws.project.prune(keep=0)
    assert serving.service().hook("news", BODY, headers)["run_id"] == run.run_id
    assert serving.once() == []


def test_a_full_queue_refuses_and_what_was_accepted_runs_after_a_restart(serving, monkeypatch):
    monkeypatch.setattr(queue, "LENGTH", 2)
    service = hooked(serving)
    for _ in range(2):
        service.hook("news", BODY, TOKEN)
    assert refusal(service)[0] == 429
    assert serving.statuses() == ["succeeded"] * 2


def test_the_secret_is_not_stored_even_if_the_body_holds_it(ws, serving):
    hooked(serving).hook("news", json.dumps({"topic": SECRET}).encode(), TOKEN)
    serving.once()
    assert not [file for file in (ws.root / ".orchestrator").glob("journal*") if SECRET.encode() in file.read_bytes()]


def test_a_copy_of_a_workflow_does_not_take_its_webhook(ws, serving):
    hooked(serving).once()
    ws.write("workflows/a_copy.yaml", ws.read("workflows/flow.yaml").replace("id: flow", "id: a_copy"))
    assert serving.service().hook("news", BODY, TOKEN)["workflow"] == "flow"
    assert serving.said('the webhook "news" is also declared in workflows/flow.yaml')
